// The scene's emitters: its emissive triangles and voxel faces.
#include "gpu_scene/store.h"

#include <stdlib.h>

// How many pieces emissive textures may add to a scene.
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
    EmissiveTriangle emitter = {source->instance, piece.triangle, .area_share = piece.area_share,
                                .flags = (material->double_sided ? EMITTER_DOUBLE_SIDED : 0) |
                                         (material->alpha_mode != LX_ALPHA_OPAQUE ? EMITTER_HAS_ALPHA : 0),
                                .leaf = NONE};
    LightBound bound = {.box = BOUNDS_EMPTY, .range = FAR_AWAY, .wanders = source->deformed != NULL};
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

    if (!(bound.power > 0) && !source->deformed) return true;
    store->emitters_written++;
    return emitter_runs_add(cx, &store->emitters, &emitter, &bound);
}

// ---- Meshes ----

// The host does not know what a render texture shows, so all of it is sampled alike.
static const TextureUse *emission_map(const InstanceState *state) {
    const TextureUse *use = state->emits ? &state->material->textures[TEXTURE_EMISSION] : NULL;
    return use && use->image && !use->image->is_render_texture ? use : NULL;
}

// The host knows the vertices of one that is only refitted.
static bool is_deformed(const SceneStore *store, uint32_t instance) {
    return store->traced.at[instance].deformed.stamp && !store->states.at[instance].is_refitted;
}

// A hit on a deformed instance finds its emitter by its triangle's index, so those are not split.
static const TrianglePieces *pieces_of(Context *cx, SceneStore *store, uint32_t instance, uint32_t max_splits) {
    const InstanceState *state = &store->states.at[instance];
    return emission_map_pieces(cx, &store->emission_maps, state->geometry, emission_map(state),
                               is_deformed(store, instance) ? 0 : max_splits);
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
    for (size_t k = 0; k < store->changed_emitters.count; k++) {
        uint32_t i = store->changed_emitters.at[k];
        const TextureUse *use = emission_map(&store->states.at[i]);
        if (use && !array_push(cx, &mapped, (MappedInstance){pointer_key(use->image), i})) return false;
    }
    // Halving keeps the share, and so the cache, the same while a few instances come and go.
    *max_splits = (store->options.for_bake ? MAX_SPLITS_IN_BAKE : MAX_SPLITS_IN_FRAME) / LEAST_SHARES;
    for (size_t shares = LEAST_SHARES; shares < store->mapped_emitters.count + mapped.count; shares *= 2)
        *max_splits /= 2;
    if (mapped.count) qsort(mapped.at, mapped.count, sizeof(MappedInstance), by_image);
    for (size_t i = 0; i < mapped.count; i++)
        if (!pieces_of(cx, store, mapped.at[i].instance, *max_splits)) return false;
    return true;
}

static bool add_mesh(Context *cx, SceneStore *store, uint32_t instance, uint32_t max_splits) {
    const InstanceState *state = &store->states.at[instance];
    const AccelInstance *traced = &store->traced.at[instance];
    if (!state->emits || !state->material) return true;
    if (!bulbs_note_glow(cx, &store->bulbs, state->bounds)) return false;
    EmitterGroup group = {instance, .owner = instance, .is_deformed = is_deformed(store, instance)};
    if (!emitter_runs_add_group(cx, &store->emitters, group) ||
        (emission_map(state) && !image_users_add(cx, &store->mapped_emitters, emission_map(state)->image, instance)))
        return false;

    const TrianglePieces *pieces = emission_map(state) ? pieces_of(cx, store, instance, max_splits) : NULL;
    if (emission_map(state) && !pieces) return false;
    EmitterSource source = {instance, &traced->world_from_local, state->material,
                            is_deformed(store, instance) ? &traced->deformed : NULL};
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

bool scene_note_emitter(Context *cx, SceneStore *store, uint32_t instance) {
    InstanceState *state = &store->states.at[instance];
    if (state->is_listed_emitter) return true;
    state->is_listed_emitter = true;
    return array_push(cx, &store->changed_emitters, instance);
}

bool scene_note_emission_edit(Context *cx, SceneStore *store, const Image *image) {
    const ImageUsers *users = &store->mapped_emitters;
    for (uint32_t i = image_users_first(users, image); i != NONE; i = users->links.at[i].next)
        if (!scene_note_emitter(cx, store, i)) return false;
    return true;
}

static bool set_first_deformed(Context *cx, SceneStore *store, uint32_t instance, uint32_t first) {
    if (store->instances.at[instance].first_deformed_emitter == first) return true;
    store->instances.at[instance].first_deformed_emitter = first;
    return table_mark_dirty(cx, &store->instance_table, instance);
}

static bool follow_meshes(Context *cx, SceneStore *store) {
    Indices *changed = &store->changed_emitters;
    if (changed->count) qsort(changed->at, changed->count, sizeof *changed->at, compare_indices);
    for (size_t i = 0; i < changed->count; i++) {
        EmitterGroup *group = emitter_runs_find(&store->emitters, changed->at[i]);
        image_users_remove(&store->mapped_emitters, changed->at[i]);
        store->states.at[changed->at[i]].is_listed_emitter = false;
        if ((group && !emitter_runs_remove(cx, &store->emitters, group)) ||
            !set_first_deformed(cx, store, changed->at[i], NONE))
            return false;
    }
    uint32_t max_splits;
    if (!split_mapped_instances(cx, store, &max_splits)) return false;
    for (size_t i = 0; i < changed->count; i++)
        if (!add_mesh(cx, store, changed->at[i], max_splits)) return false;
    changed->count = 0;
    return true;
}

// ---- Voxels ----

static bool note_glow(Context *cx, SceneStore *store, const EmitterGroup *group) {
    return bulbs_note_glow(cx, &store->bulbs, emitter_group_bounds(&store->emitters, group));
}

static bool add_patch(Context *cx, SceneStore *store, uint32_t volume, uint64_t key, const VoxelPatch *patch) {
    const PlacedGrid *placed = &store->volumes.placed.at[volume];
    if (!emitter_runs_add_group(cx, &store->emitters, (EmitterGroup){key, volume, .is_patch = true})) return false;
    const GpuVoxels *grid = placed->palette->grid;
    for (size_t i = 0; i < 2 * (size_t)patch->count; i++) {
        const VoxelFace *face = &grid->emissive.faces.at[patch->first + i / 2];
        EmitterSource source = {placed->instances.first, &placed->scene_from_cell,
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
    return note_glow(cx, store, emitter_runs_find(&store->emitters, key));
}

// A patch's key is a hash of all that its emitters depend on, and too large to be an instance's.
static uint64_t key_of_patch(const PlacedGrid *placed, uint32_t index, const VoxelPatch *patch) {
    uint64_t hash = hash_u64(pointer_key(placed->palette->voxels)) + ((uint64_t)index << 32 | placed->instances.first);
    return hash_u64(HASH(placed->scene_from_cell) ^ patch->hash) | (uint64_t)1 << 63;
}

// Its patches that are as they were stay where they are.
static bool follow_volume(Context *cx, SceneStore *store, uint32_t index) {
    PlacedGrid *placed = &store->volumes.placed.at[index];
    const EmissiveVoxels *emissive = placed->emitters_hash ? &placed->palette->grid->emissive : NULL;
    size_t former = placed->patches.count, count = emissive ? emissive->patches.count : 0;
    placed->is_listed_emitter = false;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of_patch(placed, index, &emissive->patches.at[i]);
        EmitterGroup *group = emitter_runs_find(&store->emitters, key);
        if (group) group->is_kept = true;
        if (!array_push(cx, &placed->patches, key) ||
            (!group && !add_patch(cx, store, index, key, &emissive->patches.at[i])))
            return false;
    }
    for (size_t i = 0; i < former; i++) {
        EmitterGroup *group = emitter_runs_find(&store->emitters, placed->patches.at[i]);
        if (group->is_kept)
            group->is_kept = false;
        else if (!note_glow(cx, store, group) || !emitter_runs_remove(cx, &store->emitters, group))
            return false;
    }
    for (size_t i = 0; i < count; i++) placed->patches.at[i] = placed->patches.at[former + i];
    placed->patches.count = count;
    return true;
}

bool scene_note_volume_emitters(Context *cx, VolumeStore *store, uint32_t index) {
    if (store->placed.at[index].is_listed_emitter) return true;
    store->placed.at[index].is_listed_emitter = true;
    return array_push(cx, &store->changed_emitters, index);
}

static bool follow_volumes(Context *cx, SceneStore *store) {
    Indices *changed = &store->volumes.changed_emitters;
    if (changed->count) qsort(changed->at, changed->count, sizeof *changed->at, compare_indices);
    for (size_t i = 0; i < changed->count; i++)
        if (!follow_volume(cx, store, changed->at[i])) return false;
    changed->count = 0;
    return true;
}

// ---- All of them ----

void scene_drop_emitters(SceneStore *store) {
    for (size_t i = 0; i < store->emitters.groups.count; i++)
        if (!store->emitters.groups.at[i].is_patch)
            image_users_remove(&store->mapped_emitters, store->emitters.groups.at[i].owner);
    emitter_runs_empty(&store->emitters);
    store->emitters_changed = true;
}

// Emitters with no top tree come in the order of their instances and volumes, whatever has happened before.
static bool start_afresh(Context *cx, SceneStore *store) {
    for (size_t i = 0; i < store->emitters.groups.count; i++) {
        const EmitterGroup *group = &store->emitters.groups.at[i];
        if (group->is_patch) store->volumes.placed.at[group->owner].patches.count = 0;
        if (group->is_patch
                ? !note_glow(cx, store, group) || !scene_note_volume_emitters(cx, &store->volumes, group->owner)
                : !scene_note_emitter(cx, store, group->owner))
            return false;
    }
    scene_drop_emitters(store);
    return true;
}

#define SEND_ROWS(table, rows) \
    table_send(cx, scene->device, &store->scatter, &runs->table, runs->rows.at, runs->rows.count, sizeof *runs->rows.at)

bool scene_find_emitters(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    EmitterRuns *runs = &store->emitters;
    if (!store->emitters_changed && !store->changed_emitters.count && !store->volumes.changed_emitters.count)
        return true;
    emitter_runs_begin(runs);
    bool afresh = !runs->has_top_tree;
    if ((afresh && !start_afresh(cx, store)) || !follow_meshes(cx, store) || !follow_volumes(cx, store) ||
        !emitter_runs_place(cx, runs, store->options.for_bake))
        return false;
    store->emitters_changed = false;
    emission_map_cache_sweep(&store->emission_maps, afresh);
    for (size_t i = 0; i < runs->arrivals.count; i++) {
        const EmitterGroup *group = emitter_runs_find(runs, runs->arrivals.at[i]);
        if (group->is_deformed && !set_first_deformed(cx, store, group->owner, group->first)) return false;
    }
    if (!SEND_ROWS(emitter_table, emitters) || !SEND_ROWS(node_table, nodes)) return false;
    scene->root.emitters = runs->live ? runs->emitter_table.buffer.address : NULL;
    scene->root.emitter_tree = runs->has_tree ? runs->node_table.buffer.address : NULL;
    return true;
}
