// Emissive triangles, as lights.
#include "gpu_scene/store.h"
#include "shaders/sampling/warps.h"

#include "shaders/material/texture.h"
#include "shaders/sampling/sampler.h"

#define MAP_PROBES 16

// About how much of a triangle its emission map leaves lit. Only the choice among emitters depends on it, and paths
// still find by chance what it takes for dark.
static float mapped_share(const InstanceState *source, uint32_t triangle) {
    const TextureUse *use = &source->material->textures[TEXTURE_EMISSION];
    const Float2 *uvs = source->geometry->uvs[use->uv_set];
    if (!use->image || !uvs) return 1;
    const uint32_t *corners = &source->geometry->indices[3 * (size_t)triangle];
    vec2 a = unpack2(uvs[corners[0]]), ab = unpack2(uvs[corners[1]]) - a, ac = unpack2(uvs[corners[2]]) - a;

    float sum = 0;
    for (uint32_t i = 0; i < MAP_PROBES; i++) {
        vec2 where = sample_triangle(sample_2d(sampler_for(0, 0, 0, i, 4), DIM_POSITION));
        vec2 uv = a + ab * where[0] + ac * where[1];
        const float *u = use->transform[0], *v = use->transform[1];
        float x = wrap_coordinate(u[0] * uv[0] + u[1] * uv[1] + u[2], use->wrap_u) * ONE_MINUS_EPSILON;
        float y = wrap_coordinate(v[0] * uv[0] + v[1] * uv[1] + v[2], use->wrap_v) * ONE_MINUS_EPSILON;
        size_t at =
            (size_t)(y * (float)use->image->height) * use->image->width + (size_t)(x * (float)use->image->width);
        sum += square(largest(unpack_bytes(((const uint32_t *)use->image->pixels)[at])));
    }
    // A triangle that covers many texels may have a bright spot between the probes.
    float texels = 0.5f * fabsf(cross2(ab, ac)) * (float)use->image->width * (float)use->image->height;
    return maxf(sum / MAP_PROBES, texels > 64 * MAP_PROBES ? 1e-3f : 0);
}

static LightBound bound_of(const InstanceState *source, const AccelInstance *traced, uint32_t triangle,
                           uint32_t emitter) {
    const Affine *scene_from_local = &traced->world_from_local;
    LightBound bound = {.box = BOUNDS_EMPTY, .range = FAR_AWAY, .light = emitter};
    vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = affine_point(scene_from_local, corner_position(source->geometry, triangle, i));
        bound.box = bounds_add(bound.box, corners[i]);
    }
    vec3 across = cross(corners[1] - corners[0], corners[2] - corners[0]);
    bound.axis = unit_or(affine_determinant(scene_from_local) < 0 ? -across : across, vec3(0, 1, 0));
    bound.spread_radians = source->material->double_sided || traced->deformed.stamp ? PI : 0;
    // Only the device knows where in its part a posed triangle lies, and which way it faces.
    if (traced->deformed.stamp) bound.box = affine_bounds(scene_from_local, traced->deformed.bounds);
    bound.power =
        0.5f * length(across) * luminance(unpack3(source->material->emission_nits)) * mapped_share(source, triangle);
    return bound;
}

bool scene_find_emitters(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    store->emitters_changed = false;
    store->emitters.count = store->light_bounds.count = 0;
    for (uint32_t instance = 0; instance < scene->instance_count; instance++) {
        const InstanceState *state = &store->states.at[instance];
        uint32_t first = state->emits ? (uint32_t)store->emitters.count : NONE;
        if (store->instances.at[instance].first_emitter != first &&
            !table_mark_dirty(cx, &store->instance_table, instance))
            return false;
        store->instances.at[instance].first_emitter = first;
        for (uint32_t triangle = 0; state->emits && triangle < state->geometry->triangle_count; triangle++) {
            LightBound bound = bound_of(state, &store->traced.at[instance], triangle, first + triangle);
            if (bound.power > 0 && !array_push(cx, &store->light_bounds, bound)) return false;
            if (!array_push(cx, &store->emitters, (EmissiveTriangle){instance, triangle, NONE})) return false;
        }
    }
    if (!scene_build_light_tree(cx, store)) return false;
    for (uint32_t i = 0; i < store->light_nodes.count; i++)
        if (store->light_nodes.at[i].second_child == NONE) store->emitters.at[store->light_nodes.at[i].light].leaf = i;
    return SEND_ARRAY(cx, scene, store->emitters, &store->emitter_buffer, &scene->root.emitters) &&
           SEND_ARRAY(cx, scene, store->light_nodes, &store->emitter_tree, &scene->root.emitter_tree);
}
