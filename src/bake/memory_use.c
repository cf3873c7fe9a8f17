// How much memory a bake takes, and how many texels the machine can hold.
#include "bake/bake.h"
#include "bake/stages.h"
#include "os/machine.h"

#include <inttypes.h>

// Bytes, measured on the CPU device. tests/command/memory_test.c holds the estimate against real bakes.
enum {
    BYTES_A_TEXEL = 184,            // The peak, during filtering with directional pages.
    UNSPILLED_BYTES_A_TEXEL = 24,   // Of those, the layout and the finished pages, which the budget does not bound.
    BYTES_A_PAGE_TEXEL = 12,        // Of a light group's light and direction.
    BYTES_A_PROBE_GROUP = 25000000, // The sums of all probes for one light group, while they are traced.
    BYTES_A_BAKED_TRIANGLE = 12,    // In the atlas's tiles, for each instance.
    BYTES_A_TRACED_TRIANGLE = 80,   // In an acceleration structure, which instances share.
    BYTES_AN_INSTANCE = 5000,       // Of a primitive: mostly its JSON, while the result is saved.
    BYTES_A_GEOMETRY = 7000,        // Likewise, for its accessors.
};

// Texels are numbered in 30 bits, and may take half of the machine's memory.
uint64_t texel_limit(void) {
    uint64_t fitting = os_memory_limit() / 2 / BYTES_A_TEXEL;
    return fitting < MAX_ATLAS_TEXELS ? fitting : MAX_ATLAS_TEXELS;
}

// A size that was given warns for itself if it is cut. A chosen one fills whatever it may have.
void tell_of_texel_limit(Context *cx, const Bake *bake, bool size_is_chosen) {
    uint64_t limit = texel_limit();
    if (bake->report.page_texels <= limit / 2) return;
    double gibibytes = (double)os_memory_limit() / (1 << 30);
    if (!size_is_chosen)
        log_info(cx, "The limit is %" PRIu64 " texels on this machine, which has %.3g GiB of memory", limit, gibibytes);
    else if (bake->options.max_texels > limit)
        log_warning(cx,
                    "max_texels is cut from %" PRIu64 " to the limit of %" PRIu64 " on this machine, which has %.3g GiB"
                    " of memory; one with more would bake finer lightmaps",
                    bake->options.max_texels, limit, gibibytes);
}

// Sets `is_new`, and remembers the thing.
static bool note_seen(Context *cx, Map *seen, const void *thing, bool *is_new) {
    *is_new = thing && map_get(seen, pointer_key(thing)) == MAP_ABSENT;
    return !*is_new || map_put(cx, seen, pointer_key(thing), 0);
}

static bool add_primitive(Context *cx, Map *seen, const MeshInstance *placed, const Primitive *primitive,
                          uint64_t *bytes) {
    uint64_t triangles = primitive->geometry->triangle_count;
    bool is_new;
    *bytes += BYTES_AN_INSTANCE + (placed->lightmap ? triangles * BYTES_A_BAKED_TRIANGLE : 0);
    if (!note_seen(cx, seen, primitive->geometry, &is_new)) return false;
    if (is_new) *bytes += BYTES_A_GEOMETRY + triangles * BYTES_A_TRACED_TRIANGLE;
    for (int role = 0; role < TEXTURE_ROLES; role++) {
        const Image *image = placed->materials[primitive->slot]->textures[role].image;
        if (!note_seen(cx, seen, image, &is_new)) return false;
        if (is_new) *bytes += image_size(image) / 3; // Its mip levels.
    }
    return true;
}

bool estimate_memory(Context *cx, const Bake *bake, uint64_t *bytes) {
    uint64_t texels = bake->report.page_texels;
    // Beyond those of a plain bake. No group has more than four passes, unless it has every kind of source.
    uint64_t images = bake->shadowmask_count + (bake->options.occlusion_distance > 0);
    uint64_t working = ((BAKE_PASSES - 1) * (bake->group_count - (uint64_t)1) + images) * sizeof(Float4);
    uint64_t finished = light_group_count(bake) * (uint64_t)BYTES_A_PAGE_TEXEL + 4 * images;
    *bytes = smaller_size(texels * (BYTES_A_TEXEL + working),
                          bake->options.memory_budget + texels * UNSPILLED_BYTES_A_TEXEL) +
             texels * finished;
    if (bake->options.probes)
        *bytes += smaller_size(light_group_count(bake) * (uint64_t)BYTES_A_PROBE_GROUP, bake->spill.reserve);
    OWNED Map seen = {0};
    for (size_t i = 0; i < bake->desc.meshes.count; i++) {
        const MeshInstance *placed = &bake->desc.meshes.at[i];
        const Mesh *mesh = drawn_mesh(placed);
        for (uint32_t k = 0; k < mesh->primitive_count; k++)
            if (!add_primitive(cx, &seen, placed, &mesh->primitives[k], bytes)) return false;
    }
    return true;
}
