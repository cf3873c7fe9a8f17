// Loads any bytes as a baked file. Its lighting must be safe to draw with, and it must save and load again,
// as it is or after another bake.
#include "input_file.h"

#include "formats/gltf.h"
#include "support/mock_bake.h"

static Context context;
static const char *path;

__attribute__((constructor)) static void start(void) { open_small_context(&context); }

static void check_rect(const AtlasRect *rect, const Geometry *geometry, const BakedLighting *lighting) {
    REQUIRE(rect->page < lighting->page_count);
    const LightmapPage *page = &lighting->pages[rect->page];
    for (size_t i = 0; i < geometry->vertex_count; i++) {
        vec2 uv = unpack2(geometry->lightmap_uvs[i]) * unpack2(rect->scale) + unpack2(rect->offset);
        REQUIRE(fabsf(uv[0]) * (float)page->width < 0x1p31f && fabsf(uv[1]) * (float)page->height < 0x1p31f);
    }
}

static void check_cell(const ProbeVolume *volume, uint32_t index, int depth) {
    REQUIRE(index < volume->cell_count && depth <= MAX_PROBE_DEPTH);
    const ProbeCell *cell = &volume->cells[index];
    for (uint32_t k = 0; k < 8; k++) {
        if (cell->children) check_cell(volume, cell->children + k, depth + 1);
        if (cell->corners[k] != NO_PROBE)
            REQUIRE(isfinite(half_to_float(volume->probes[cell->corners[k]].light[0][0]) * volume->scale));
    }
}

static void check_halves(const uint16_t *halves, size_t texels, float scale) {
    for (size_t i = 0; halves && i < 4 * texels; i++)
        REQUIRE(halves[i] < 0x7c00 && isfinite(half_to_float(halves[i]) * scale));
}

static void check_images(const BakedLighting *lighting) {
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        size_t texels = (size_t)page->width * page->height;
        REQUIRE(page->light);
        check_halves(page->light, texels, page->scale);
        for (uint32_t k = 0; page->groups && k < lighting->group_count; k++)
            check_halves(page->groups[k].light, texels, page->groups[k].scale);
    }
    const Reflections *reflections = &lighting->probes.reflections;
    for (uint32_t i = 0; i < reflections->image_count; i++)
        check_halves(reflections->images[i].radiance, (size_t)reflections->width * reflections->height,
                     reflections->images[i].scale);
    for (uint32_t i = 0; i < reflections->probe_count; i++) {
        ReflectionLevel last = reflection_level(reflections, i, LX_REFLECTION_LEVELS - 1);
        REQUIRE(last.x + last.side <= reflections->width && last.y + last.side <= reflections->height);
    }
}

// Returns how many primitives are baked.
static size_t check_lighting(const ModelAsset *model) {
    size_t baked = 0;
    if (model->lighting && model->lighting->probes.cells) check_cell(&model->lighting->probes, 0, 0);
    if (model->lighting) check_images(model->lighting);
    for (size_t i = 0; i < model->nodes.count; i++) {
        const Lightmap *lightmap = model->nodes.at[i].lightmap;
        for (uint32_t k = 0; lightmap && k < lightmap->layout->mesh->primitive_count; k++) {
            const PrimitiveLayout *primitive = &lightmap->layout->primitives[k];
            const Geometry *geometry = lightmap->layout->mesh->primitives[k].geometry;
            REQUIRE(!primitive->baked || geometry->lightmap_uvs);
            baked += primitive->baked;
            for (int side = 0; side < SIDES; side++)
                if (has_place(&primitive->sides[side]))
                    check_rect(&primitive->sides[side], geometry, lightmap->lighting);
        }
    }
    return baked;
}

static size_t baked_in_world(const World *world) {
    size_t baked = 0;
    for (const Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        const Lightmap *lightmap = entity_lightmap(entity);
        for (uint32_t k = 0; lightmap && k < lightmap->layout->mesh->primitive_count; k++)
            baked += lightmap->layout->primitives[k].baked;
    }
    return baked;
}

static void save_and_load(World *world) {
    context.error = (lx_error){0};
    if (!gltf_save(&context, world, path)) { // It reads attributes that loading has no use for, which may be broken.
        REQUIRE(context.error.status != LX_OK);
        return;
    }
    HELD ModelAsset *again = gltf_load(&context, path, NULL);
    if (!again) fprintf(stderr, "%s\n", context.error.message);
    REQUIRE(again && check_lighting(again) == baked_in_world(world));
}

// Half of the inputs are baked first, on pages so small that triangles are cut.
static void put_to_use(ModelAsset *model, bool bake) {
    World *world = world_create(&context);
    Entity *entity = world ? world_spawn(&context, world, "model") : NULL;
    lx_bake_options options = LX_DESC(lx_bake_options, .texels_per_meter = 70, .page_size = 64, .max_texels = 1 << 15);
    if (entity && world_set_model(&context, world, entity, &(Model){true, true, true, true, .asset = model}) &&
        (!bake || mock_bake_world(&context, world, &options)))
        save_and_load(world);
    world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    path = write_input(data, size);
    size_t live_bytes = mem_live_bytes(&context);
    context.error = (lx_error){0};

    ModelAsset *model = gltf_load(&context, path, NULL);
    REQUIRE(model || context.error.status != LX_OK);
    if (model) {
        check_lighting(model);
        put_to_use(model, size & 1);
    }
    release(model);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
