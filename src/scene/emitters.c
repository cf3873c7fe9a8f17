// Emissive triangles, as lights.
#include "scene/light_tree.h"
#include "scene/upload.h"

#include "kernels/dice.h"
#include "kernels/texture.h"

#define MAP_PROBES 16

// About how much of a triangle its emission map leaves lit. Only the choice among emitters depends on it, and paths
// still find by chance what it takes for dark.
static float mapped_share(const PartSource *source, uint32_t triangle) {
    const TextureUse *use = &source->material->textures[TEXTURE_EMISSION];
    const Float2 *uvs = source->geometry->uvs[use->uv_set];
    if (!use->image || !uvs) return 1;
    const uint32_t *corners = &source->geometry->indices[3 * (size_t)triangle];
    vec2 a = unpack2(uvs[corners[0]]), ab = unpack2(uvs[corners[1]]) - a, ac = unpack2(uvs[corners[2]]) - a;

    float sum = 0;
    for (uint32_t i = 0; i < MAP_PROBES; i++) {
        vec2 where = in_triangle(draw(dice_for(0, 0, 0, i, 4), DRAW_POSITION));
        vec2 uv = a + ab * where[0] + ac * where[1];
        const float *u = use->transform[0], *v = use->transform[1];
        float x = wrap_coordinate(u[0] * uv[0] + u[1] * uv[1] + u[2], use->wrap_u) * JUST_BELOW_ONE;
        float y = wrap_coordinate(v[0] * uv[0] + v[1] * uv[1] + v[2], use->wrap_v) * JUST_BELOW_ONE;
        size_t at =
            (size_t)(y * (float)use->image->height) * use->image->width + (size_t)(x * (float)use->image->width);
        sum += square(largest(unpack_bytes(((const uint32_t *)use->image->pixels)[at])));
    }
    // A triangle that covers many texels may have a bright spot between the probes.
    float texels = 0.5f * fabsf(cross2(ab, ac)) * (float)use->image->width * (float)use->image->height;
    return maxf(sum / MAP_PROBES, texels > 64 * MAP_PROBES ? 1e-3f : 0);
}

static LightBound bound_of(const PartSource *source, uint32_t triangle, uint32_t emitter) {
    LightBound bound = {.box = BOUNDS_EMPTY, .range = FAR_AWAY, .light = emitter};
    vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = affine_point(&source->scene_from_local, corner_position(source->geometry, triangle, i));
        bound.box = bounds_add(bound.box, corners[i]);
    }
    vec3 across = cross(corners[1] - corners[0], corners[2] - corners[0]);
    bound.axis = unit_or(affine_determinant(&source->scene_from_local) < 0 ? -across : across, vec3(0, 1, 0));
    bound.spread_radians = source->material->double_sided ? PI : 0;
    bound.power =
        0.5f * length(across) * luminance(unpack3(source->material->emission_nits)) * mapped_share(source, triangle);
    return bound;
}

bool upload_emitters(Context *cx, DeviceScene *scene, const PartSource *sources, Part *parts) {
    OWNED ARRAY(Emitter) emitters = {0};
    OWNED ARRAY(LightBound) bounds = {0};
    for (uint32_t part = 0; part < scene->part_count; part++) {
        const Material *material = sources[part].material;
        bool glows =
            !material->unlit && material->role != LX_ROLE_IGNORE && largest(unpack3(material->emission_nits)) > 0;
        parts[part].first_emitter = glows ? (uint32_t)emitters.count : NONE;
        for (uint32_t triangle = 0; glows && triangle < sources[part].geometry->triangle_count; triangle++) {
            LightBound bound = bound_of(&sources[part], triangle, (uint32_t)emitters.count);
            if (bound.power > 0 && !array_push(cx, &bounds, bound)) return false;
            if (!array_push(cx, &emitters, (Emitter){part, triangle, NONE})) return false;
        }
    }
    if (!emitters.count) return true;

    size_t node_count = light_tree_size(bounds.count);
    OWNED LightNode *nodes = NEW(cx, LightNode, node_count);
    if (!nodes) return false;
    light_tree_build(bounds.at, bounds.count, nodes);
    for (uint32_t i = 0; i < node_count; i++)
        if (nodes[i].second_child == NONE) emitters.at[nodes[i].light].leaf = i;
    return UPLOAD_ARRAY(cx, scene, emitters, &scene->root.emitters) &&
           scene_upload(cx, scene, nodes, node_count * sizeof *nodes, &scene->root.emitter_tree);
}
