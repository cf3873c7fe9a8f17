// The scene's emitters: its emissive triangles and voxel faces, in a light tree.
#include "gpu_scene/store.h"

#include <stdlib.h>

// How many pieces emissive textures may add to a scene. A frame's trees are built anew whenever an emitter moves.
#define MAX_SPLITS_IN_BAKE (1u << 18)
#define MAX_SPLITS_IN_FRAME (1u << 14)
#define LEAST_SHARES 16 // No instance takes more than one part in this many.

// What an emitter takes from its instance.
typedef struct EmitterSource {
    uint32_t instance;
    const Affine *scene_from_local;
    const Material *material;
    const DeformedVertices *deformed; // Or null.
} EmitterSource;

// `local` has the positions of the piece's corners, anticlockwise from its front.
static bool add_emitter(Context *cx, SceneStore *store, const EmitterSource *source, TrianglePiece piece,
                        const vec3 local[3]) {
    const Material *material = source->material;
    uint32_t index = (uint32_t)store->emitters.count;
    EmissiveTriangle emitter = {source->instance, piece.triangle, .area_share = piece.area_share,
                                .flags = (material->double_sided ? EMITTER_DOUBLE_SIDED : 0) |
                                         (material->alpha_mode != LX_ALPHA_OPAQUE ? EMITTER_HAS_ALPHA : 0),
                                .leaf = NONE};
    LightBound bound = {.box = BOUNDS_EMPTY, .range = FAR_AWAY, .light = index, .wanders = source->deformed != NULL};
    bool mirrored = affine_determinant(source->scene_from_local) < 0;
    vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        int corner = mirrored ? 2 - i : i;
        emitter.corners[i] = piece.corners[source->deformed ? i : corner];
        corners[i] = affine_point(source->scene_from_local, local[corner]);
        bound.box = bounds_add(bound.box, corners[i]);
    }
    emitter.a = pack3(corners[0]);
    emitter.b = pack3(corners[1]);
    emitter.c = pack3(corners[2]);

    vec3 across = cross(corners[1] - corners[0], corners[2] - corners[0]);
    bound.axis = unit_or(across, vec3(0, 1, 0));
    bound.power = 0.5f * length(across) * luminance(unpack3(material->emission_nits)) * piece.brightness;
    // Only the device knows where in its instance a deformed triangle lies, and which way it faces.
    bound.spread_radians = material->double_sided || source->deformed ? PI : 0;
    if (source->deformed) bound.box = affine_bounds(source->scene_from_local, source->deformed->bounds);

    if (!(bound.power > 0)) return !source->deformed || array_push(cx, &store->emitters, emitter);
    return array_push(cx, &store->emitters, emitter) && array_push(cx, &store->light_bounds, bound);
}

// ---- Meshes ----

// The host does not know what a render texture shows, so all of it is sampled alike.
static const TextureUse *emission_map(const InstanceState *state) {
    const TextureUse *use = state->emits ? &state->material->textures[TEXTURE_EMISSION] : NULL;
    return use && use->image && !use->image->is_render_texture ? use : NULL;
}

// A hit on a deformed instance finds its emitter by its triangle's index, so those are not split.
static const TrianglePieces *pieces_of(Context *cx, SceneStore *store, uint32_t instance, uint32_t max_splits) {
    const InstanceState *state = &store->states.at[instance];
    return emission_map_pieces(cx, &store->emission_maps, state->geometry, emission_map(state),
                               store->traced.at[instance].deformed.stamp ? 0 : max_splits);
}

typedef struct MappedInstance {
    uint64_t image;
    uint32_t instance;
} MappedInstance;

static int by_image(const void *left, const void *right) {
    const MappedInstance *a = left, *b = right;
    return (a->image > b->image) - (a->image < b->image);
}

// Fills the cache an image at a time, and sets how many splits each instance may have.
static bool split_mapped_instances(Context *cx, SceneStore *store, uint32_t *max_splits) {
    OWNED ARRAY(MappedInstance) mapped = {0};
    for (uint32_t i = 0; i < store->states.count; i++) {
        const TextureUse *use = emission_map(&store->states.at[i]);
        if (use && !array_push(cx, &mapped, (MappedInstance){pointer_key(use->image), i})) return false;
    }
    // Halving keeps the share, and so the cache, the same while a few instances come and go.
    *max_splits = (store->options.for_bake ? MAX_SPLITS_IN_BAKE : MAX_SPLITS_IN_FRAME) / LEAST_SHARES;
    for (size_t shares = LEAST_SHARES; shares < mapped.count; shares *= 2) *max_splits /= 2;
    if (mapped.count) qsort(mapped.at, mapped.count, sizeof(MappedInstance), by_image);
    for (size_t i = 0; i < mapped.count; i++)
        if (!pieces_of(cx, store, mapped.at[i].instance, *max_splits)) return false;
    return true;
}

static bool add_mesh(Context *cx, SceneStore *store, uint32_t instance, uint32_t max_splits) {
    const InstanceState *state = &store->states.at[instance];
    const AccelInstance *traced = &store->traced.at[instance];
    uint32_t first = state->emits && traced->deformed.stamp ? (uint32_t)store->emitters.count : NONE;
    if (store->instances.at[instance].first_deformed_emitter != first &&
        !table_mark_dirty(cx, &store->instance_table, instance))
        return false;
    store->instances.at[instance].first_deformed_emitter = first;
    if (!state->emits) return true;

    const TrianglePieces *pieces = emission_map(state) ? pieces_of(cx, store, instance, max_splits) : NULL;
    if (emission_map(state) && !pieces) return false;
    EmitterSource source = {instance, &traced->world_from_local, state->material,
                            traced->deformed.stamp ? &traced->deformed : NULL};
    for (uint32_t i = 0; i < (pieces ? pieces->count : state->geometry->triangle_count); i++) {
        TrianglePiece piece = pieces ? pieces->at[i] : whole_triangle(i);
        vec3 local[3];
        for (int k = 0; k < 3; k++) {
            Float2 at = piece.corners[k];
            local[k] = corner_position(state->geometry, piece.triangle, 0) * (1 - at.x - at.y) +
                       corner_position(state->geometry, piece.triangle, 1) * at.x +
                       corner_position(state->geometry, piece.triangle, 2) * at.y;
        }
        if (!add_emitter(cx, store, &source, piece, local)) return false;
    }
    return true;
}

// ---- Voxels ----

static bool add_volume(Context *cx, SceneStore *store, const PlacedGrid *placed) {
    const GpuVoxels *grid = &store->volumes.grids.at[placed->grid];
    for (size_t i = 0; i < 2 * grid->emissive.faces.count; i++) {
        const VoxelFace *face = &grid->emissive.faces.at[i / 2];
        EmitterSource source = {placed->instance, &placed->scene_from_cell,
                                grid->voxels->palette[slot_of(face->element)].material, NULL};
        // Its halves have their right angles at opposite corners. A face that looks against its axis winds backward.
        float side = i % 2 ? -face->side : face->side;
        vec2 corner = unpack2(face->low) + (i % 2 ? face->side : 0);
        bool backward = has(face_of(face->element), 1);
        TrianglePiece half = {face->element, {pack2(corner)}, 0.5f * square(side), 1};
        half.corners[backward ? 2 : 1] = pack2(corner + vec2(side, 0));
        half.corners[backward ? 1 : 2] = pack2(corner + vec2(0, side));
        vec3 local[3];
        for (int k = 0; k < 3; k++) local[k] = point_on_face(face->element, unpack2(half.corners[k]), 0);
        if (!add_emitter(cx, store, &source, half, local)) return false;
    }
    return true;
}

bool scene_find_emitters(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    store->emitters_changed = false;
    store->bulbs_changed = true;
    store->emitters.count = store->light_bounds.count = 0;
    uint32_t max_splits;
    if (!split_mapped_instances(cx, store, &max_splits)) return false;
    for (uint32_t instance = 0; instance < scene->instance_count; instance++)
        if (!add_mesh(cx, store, instance, max_splits)) return false;
    for (size_t i = 0; i < store->volumes.placed.count; i++)
        if (!add_volume(cx, store, &store->volumes.placed.at[i])) return false;
    emission_map_cache_sweep(&store->emission_maps);

    if (!scene_build_light_tree(cx, store)) return false;
    for (uint32_t place = 0; place < 4 * store->light_nodes.count; place++) {
        uint32_t child = store->light_nodes.at[place / 4].children[place % 4];
        if (child != NONE && has(child, LIGHT_LEAF)) store->emitters.at[child - LIGHT_LEAF].leaf = place;
    }
    return SEND_ARRAY(cx, scene, store->emitters, &store->emitter_buffer, &scene->root.emitters) &&
           SEND_ARRAY(cx, scene, store->light_nodes, &store->emitter_tree, &scene->root.emitter_tree);
}

bool scene_note_emission_edit(Context *cx, SceneStore *store, const Image *image) {
    (void)cx;
    for (size_t i = 0; i < store->emission_maps.entries.count; i++)
        store->emitters_changed |= store->emission_maps.entries.at[i].image == image;
    return true;
}
