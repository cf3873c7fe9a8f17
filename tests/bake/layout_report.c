// Lays out the fronts of a glTF scene, checks the result by brute force, and prints its figures. It can also draw the
// pages, with a colour for each chart.
#include "support/layout_check.h"
#include "support/test.h"

#include "formats/gltf.h"
#include "os/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef ARRAY(Receiver) Receivers;

static void list_receivers(Context *cx, const ModelAsset *model, const ReceiverPrimitive *fronts,
                           Receivers *receivers) {
    OWNED Affine *world_from_node = model_node_transforms(cx, model);
    assert_non_null(world_from_node);
    for (size_t i = 0; i < model->nodes.count; i++) {
        const ModelNode *node = &model->nodes.at[i];
        if (node->mesh)
            assert_ok(cx,
                      array_push(cx, receivers, (Receiver){node->name, node->mesh, world_from_node[i], fronts, {0}}));
    }
}

static ReceiverPrimitive *enough_fronts(Context *cx, const ModelAsset *model) {
    uint32_t count = 0;
    for (size_t i = 0; i < model->nodes.count; i++)
        if (model->nodes.at[i].mesh) count = maxu(count, model->nodes.at[i].mesh->primitive_count);
    ReceiverPrimitive *fronts = NEW(cx, ReceiverPrimitive, count);
    assert_non_null(fronts);
    for (uint32_t i = 0; i < count; i++) fronts[i].density = 1;
    return fronts;
}

static void report(Context *cx, const char *path, const lx_bake_options *options, const char *image_prefix) {
    HELD ModelAsset *model = gltf_load(cx, path, &LX_DESC(lx_load_options));
    assert_ok(cx, model);
    OWNED ReceiverPrimitive *fronts = enough_fronts(cx, model);
    OWNED Receivers receivers = {0};
    list_receivers(cx, model, fronts, &receivers);

    SCOPED(layout_free) Layout layout = {0};
    double start = os_clock_seconds();
    clock_t cpu_start = clock();
    assert_ok(cx, layout_build(cx, receivers.at, receivers.count, NULL, options, UINT64_MAX, &layout));
    double seconds = os_clock_seconds() - start, cpu_seconds = (double)(clock() - cpu_start) / CLOCKS_PER_SEC;
    size_t peak = mem_peak_bytes(cx);

    LayoutStats stats = check_and_draw_layout(cx, receivers.at, receivers.count, &layout, image_prefix);
    double texels = fmax((double)stats.page_texels, 1), density = layout.texels_per_meter;
    printf("%u triangles, %u charts, %.1f texels/m, %zu pages, %.2f M texels, %.1f %% surface, %.1f %% read, "
           "skew %.3f (worst %.2f), reach %.1f, muddled %.3f %%, %.2f s (%.2f s CPU), %zu MiB\n",
           stats.triangles, layout.chart_count, density, layout.pages.count, texels / 1e6,
           100 * stats.area * density * density / texels, 100 * (double)stats.footprint_texels / texels,
           stats.mean_skew, stats.worst_skew, stats.worst_reach * density, 100 * stats.mixed_normal_area / stats.area,
           seconds, cpu_seconds, peak >> 20);
}

static void print_line(void *user, lx_log_level level, const char *line) {
    (void)level;
    fprintf(user, "%s\n", line);
}

int main(int argc, char **argv) {
    lx_bake_options options = LX_DESC(lx_bake_options);
    if (argc > 2) options.texels_per_meter = strtof(argv[2], NULL);
    if (argc > 3) options.page_size = (uint32_t)strtoul(argv[3], NULL, 10);
    if (argc < 2 || argc > 5 || !(options.texels_per_meter >= 0) || options.page_size < 64 ||
        options.page_size > 16384) {
        fputs("usage: layout_report SCENE [TEXELS_PER_METER [PAGE_SIZE [IMAGE_PREFIX]]]\n", stderr);
        return 2;
    }
    Context cx;
    assert_ok(&cx, context_open(&cx, &LX_DESC(lx_app_desc, .log = print_line, .log_user = stderr)));
    report(&cx, argv[1], &options, argc > 4 ? argv[4] : NULL);
    context_close(&cx);
    return 0;
}
