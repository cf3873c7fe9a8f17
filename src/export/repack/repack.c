#include "export/repack/steps.h"

// Each further level doubles a cell's side, which small charts pay for. These are the most texels that an automatic
// number of levels may take, as a multiple of the bake's. Past the second, half floats would be nearly as small.
#define GROWTH_FOR_MORE_LEVELS 1.5
#define GROWTH_FOR_TWO_LEVELS 4

// The limit for any number. It has room for one level of any bake, even if each texel is a chart.
#define MAX_GROWTH (BLOCK_SIDE * BLOCK_SIDE)
#define MAX_EXTRA_TEXELS 0x1p24

static void repack_free(Repack *repack) {
    for (UvLayout *layout = repack->layouts.at; layout && layout < repack->layouts.at + repack->layouts.count;
         layout++) {
        mem_free(layout->triangles);
        mem_free(layout->vertex_charts);
        array_free(&layout->charts);
        array_free(&layout->copies);
        array_free(&layout->chart_runs);
        array_free(&layout->block_runs);
    }
    array_free(&repack->layouts);
    mem_free(repack->copy_by_rect);
    array_free(&repack->pages);
    array_free(&repack->source_pages);
}

static double texels_in(const BakedLighting *lighting) {
    double texels = 0;
    for (uint32_t i = 0; i < lighting->page_count; i++)
        texels += (double)lighting->pages[i].width * lighting->pages[i].height;
    return texels;
}

static bool choose_levels(Context *cx, Repack *repack, uint32_t wanted) {
    double baked = texels_in(repack->lighting);
    for (repack->levels = wanted ? wanted : MAX_MIP_LEVELS;; repack->levels--) {
        double texels, growth = repack->levels > 2 ? GROWTH_FOR_MORE_LEVELS : GROWTH_FOR_TWO_LEVELS;
        if (!draw_cells(cx, repack, &texels)) return false;
        if (!wanted && repack->levels > 1 && texels > growth * baked) continue;
        return texels <= MAX_GROWTH * baked + MAX_EXTRA_TEXELS ||
               fail(cx, LX_ERROR_LIMIT, "with room for %u mip levels, pages of %.0f texels would have %.0f; %s",
                    repack->levels, baked, texels, repack->levels > 1 ? "ask for fewer" : "their charts overlap");
    }
}

bool repack_bake(Context *cx, const ModelAsset *model, uint32_t levels, Repacked *repacked) {
    SCOPED(repack_free) Repack repack = {.model = model, .lighting = model->lighting};
    if (!find_layouts(cx, &repack) || !choose_levels(cx, &repack, levels) || !pack_cells(cx, &repack))
        return fail_within(cx, "%s", model->name);
    repacked->levels = repack.levels;
    repacked->pages = move_texels(cx, &repack);
    if (!repacked->pages) return false;
    repacked->lighting = *model->lighting;
    repacked->lighting.layout = repacked->pages->layout;
    repacked->lighting.pages = repacked->pages->pages;
    repacked->lighting.page_count = repacked->pages->page_count;

    writer_open(cx, model->source, &repacked->writer);
    rewrite_document(&repacked->writer, &repack, &repacked->lighting);
    if (repacked->writer.failed) return false;
    log_info(cx, "With room for %u mip level%s, the pages have %.2f times the bake's texels", repack.levels,
             repack.levels == 1 ? "" : "s", texels_in(repacked->pages) / fmax(texels_in(model->lighting), 1));
    return true;
}

void repacked_free(Repacked *repacked) {
    writer_close(&repacked->writer);
    release(repacked->pages);
}
