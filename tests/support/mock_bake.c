#include "support/mock_bake.h"

#include "bake/unwrap/layout.h"
#include "base/map.h"
#include "world/describe.h"

#include <string.h>

// Read as halves, they are finite and not negative.
static void *new_noise(Context *cx, size_t size, uint64_t seed) {
    uint16_t *noise = mem_alloc(cx, size, 1);
    for (size_t i = 0; noise && i < size / 2; i++)
        noise[i] = i < 251 ? hash_u64(seed << 32 | i) % 0x7c00 : noise[i - 251];
    return noise;
}

// A root and its eight leaves.
static bool fill_probes(Context *cx, uint32_t seed, ProbeVolume *volume) {
    enum { PROBES = 5, CELLS = 9 };
    *volume = (ProbeVolume){
        .origin = {-1, 0.1f, 3}, .size = 8, .low = {1, 2, 0.5f}, .high = {7, 6, 8}, .scale = 0.3f, PROBES, CELLS};
    volume->probes = new_noise(cx, PROBES * sizeof(Probe), seed);
    volume->cells = NEW(cx, ProbeCell, CELLS);
    volume->lobes = new_noise(cx, PROBES * sizeof(ProbeLobes), seed + 1);
    if (!volume->probes || !volume->cells || !volume->lobes) return false;
    for (uint32_t i = 0; i < 8 * CELLS; i++) volume->cells[i / 8].corners[i % 8] = i % 7 < PROBES ? i % 7 : NO_PROBE;
    volume->cells[0].children = 1;
    return true;
}

static bool fill_pages(Context *cx, BakedLighting *lighting) {
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        LightmapPage *page = &lighting->pages[i];
        page->scale = 0.1f + (float)i;
        size_t texels = (size_t)page->width * page->height;
        page->light = new_noise(cx, 8 * texels, lighting->options.seed + i);
        if (lighting->options.directional) page->direction = new_noise(cx, 4 * texels, ~(lighting->options.seed + i));
        if (!page->light || (lighting->options.directional && !page->direction)) return false;
    }
    return true;
}

static bool receives(const MeshInstance *placed) { return !placed->movable && placed->role == LX_ROLE_RECEIVER; }

static bool lay_out(Context *cx, const SceneDesc *desc, const lx_bake_options *options, Layout *layout) {
    size_t primitive_count = 0, count = 0;
    uint32_t most_triangles = 0;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const Mesh *mesh = desc->meshes.at[i].mesh;
        primitive_count += mesh->primitive_count;
        for (uint32_t k = 0; k < mesh->primitive_count; k++)
            most_triangles = maxu(most_triangles, mesh->primitives[k].geometry->triangle_count);
    }
    OWNED uint8_t *both = NEW(cx, uint8_t, most_triangles);
    OWNED Receiver *receivers = NEW(cx, Receiver, desc->meshes.count);
    OWNED ReceiverPrimitive *primitives = NEW(cx, ReceiverPrimitive, primitive_count);
    if (!both || !receivers || !primitives) return false;
    memset(both, FRONT_BIT | BACK_BIT, most_triangles);

    ReceiverPrimitive *next = primitives;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *placed = &desc->meshes.at[i];
        if (!receives(placed)) continue;
        receivers[count++] = (Receiver){placed->name, placed->mesh, placed->world_from_local, next, placed->lod};
        for (uint32_t k = 0; k < placed->mesh->primitive_count; k++) {
            const Material *material = placed->materials[placed->mesh->primitives[k].slot];
            *next++ = (ReceiverPrimitive){material->unlit ? 0 : 1, material->double_sided ? both : NULL};
        }
    }
    return !count || layout_build(cx, receivers, count, NULL, options, options->max_texels, layout);
}

bool mock_bake_world(Context *cx, World *world, const lx_bake_options *options) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    SCOPED(layout_free) Layout layout = {0};
    if (!world_describe(cx, world, &desc) || !lay_out(cx, &desc, options, &layout)) return false;

    HELD LightmapLayout *whole = lightmap_layout_create(cx, (uint32_t)layout.pages.count);
    if (!whole) return false;
    for (size_t i = 0; i < layout.pages.count; i++) whole->pages[i] = layout.pages.at[i];
    for (size_t i = 0; i < layout.lightmaps.count; i++) lightmap_layout_add(whole, layout.lightmaps.at[i]);
    HELD BakedLighting *lighting = baked_lighting_create(cx, whole);
    if (!lighting) return false;
    lighting->options = *options;
    lighting->environment = (Environment){desc.environment.settings, retain(desc.environment.sky)};
    if (!fill_pages(cx, lighting) || (options->probes && !fill_probes(cx, options->seed, &lighting->probes)))
        return false;

    SCOPED(bake_result_free) BakeResult result = {.lighting = retain(lighting)};
    for (size_t i = 0, next = 0; i < desc.meshes.count; i++) {
        const MeshInstance *mesh = &desc.meshes.at[i];
        if (!receives(mesh) || next == layout.lightmaps.count) continue;
        HELD Lightmap *lightmap = lightmap_create(cx, layout.lightmaps.at[next++], lighting);
        if (!lightmap || !bake_result_add_mesh(cx, &result, mesh->entity, mesh->mesh, lightmap)) return false;
    }
    for (size_t i = 0; i < desc.lights.count; i++) {
        const LightInstance *light = &desc.lights.at[i];
        if (light->light.mode == LX_LIGHT_MODE_BAKED && !light->movable &&
            !bake_result_add_light(cx, &result, light->entity, lighting))
            return false;
    }
    world_apply_bake(world, &result);
    return true;
}
