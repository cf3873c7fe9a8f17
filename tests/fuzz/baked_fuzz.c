// Loads any bytes as a baked file. Its lighting must be safe to draw with, and must save and load again.
#include "fuzz.h"

#include "formats/gltf.h"
#include "world/world.h"

#include <unistd.h>

// The input is alone in its folder, so no URI can lead anywhere else.
static char folder[] = "/tmp/luxel-fuzz-XXXXXX", path[64];
static Context context;

__attribute__((constructor)) static void open_folder(void) {
    REQUIRE(mkdtemp(folder));
    open_small_context(&context);
    snprintf(path, sizeof path, "%s/input", folder);
}

__attribute__((destructor)) static void remove_folder(void) {
    unlink(path);
    rmdir(folder);
}

// Stands in for the C library's: waiting for the disk would take most of a run.
int fsync(int fd) { return (void)fd, 0; }

static void check_region(const Region *region, const Geometry *geometry, const BakedLighting *lighting) {
    REQUIRE(region->page < lighting->page_count);
    const LightmapPage *page = &lighting->pages[region->page];
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        vec2 uv = unpack2(geometry->lightmap_uvs[i]) * unpack2(region->scale) + unpack2(region->offset);
        REQUIRE(fabsf(uv[0]) * (float)page->width < 0x1p31f && fabsf(uv[1]) * (float)page->height < 0x1p31f);
    }
}

static void check_cell(const ProbeField *field, uint32_t index, int depth) {
    REQUIRE(index < field->cell_count && depth <= MAX_PROBE_DEPTH);
    const ProbeCell *cell = &field->cells[index];
    for (uint32_t k = 0; k < 8; k++) {
        if (cell->children) check_cell(field, cell->children + k, depth + 1);
        if (cell->corners[k] != NO_PROBE)
            REQUIRE(isfinite(half_to_float(field->probes[cell->corners[k]].light[0][0]) * field->scale));
    }
}

// Returns how many primitives are baked.
static size_t check_lighting(const ModelAsset *model) {
    size_t baked = 0;
    if (model->lighting && model->lighting->probes.cells) check_cell(&model->lighting->probes, 0, 0);
    for (uint32_t i = 0; model->lighting && i < model->lighting->page_count; i++) {
        const LightmapPage *page = &model->lighting->pages[i];
        for (size_t k = 0; k < (size_t)4 * page->width * page->height; k++)
            REQUIRE(page->light[k] < 0x7c00 && isfinite(half_to_float(page->light[k]) * page->scale));
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        const Lightmap *lightmap = model->nodes.at[i].lightmap;
        for (uint32_t k = 0; lightmap && k < lightmap->mesh->primitive_count; k++) {
            const PrimitiveLightmap *primitive = &lightmap->primitives[k];
            const Geometry *geometry = lightmap->mesh->primitives[k].geometry;
            REQUIRE(!primitive->baked || geometry->lightmap_uvs);
            baked += primitive->baked;
            for (int side = 0; side < SIDES; side++)
                if (primitive->sides[side].lit) check_region(&primitive->sides[side], geometry, lightmap->lighting);
        }
    }
    return baked;
}

static void save_and_load(ModelAsset *model, size_t baked) {
    World *world = world_create(&context);
    Entity *entity = world ? world_spawn(&context, world, "model") : NULL;
    bool saved = entity && world_set_model(&context, world, entity, &(Model){true, true, true, model}) &&
                 gltf_save(&context, world, path);
    world_destroy(world);
    // Saving reads attributes that loading has no use for, and may find them broken.
    REQUIRE(saved || context.error.status != LX_OK);
    if (!saved) return;
    HELD ModelAsset *again = gltf_load(&context, path, NULL);
    if (!again) fprintf(stderr, "%s\n", context.error.message);
    REQUIRE(again && check_lighting(again) == baked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(data, 1, size, file) == size && !fclose(file));
    size_t live_bytes = mem_live_bytes(&context);
    context.error = (lx_error){0};

    ModelAsset *model = gltf_load(&context, path, NULL);
    REQUIRE(model || context.error.status != LX_OK);
    if (model) save_and_load(model, check_lighting(model));
    release(model);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
