// A receiver's charts are cut along what touches it, so they hold only while that stays the same.
#include "asset/cache_key.h"
#include "asset/voxels.h"
#include "bake/stages.h"
#include "bake/unwrap/box_tree.h"

#define NEARBY 0.01f         // Of a receiver's diagonal: more than anything hovers and still cuts.
#define PLACEMENT_STEPS 8191 // Along that diagonal. A file's rounding seldom crosses one.

typedef struct Neighbour {
    const Affine *world_from_local;
    Bounds local_bounds;
    uint64_t shape; // 0 if it casts no shadow.
} Neighbour;

// Its shape is that from before any bake, so that laying it out again changes nothing for the others.
static bool describe_mesh(Context *cx, MeshHashes *hashes, const RebakeItem *item, Neighbour *neighbour) {
    const MeshInstance *instance = item->instance;
    *neighbour = (Neighbour){&instance->world_from_local, BOUNDS_EMPTY, 0};
    for (uint32_t k = 0; k < instance->mesh->primitive_count; k++)
        neighbour->local_bounds = bounds_join(neighbour->local_bounds, instance->mesh->primitives[k].geometry->bounds);
    if (!instance->cast_shadows) return true;
    MeshHash hash;
    if (item->former && item->former->cache_key.known) {
        if (!hash_mesh(cx, hashes, item->former->layout->mesh, &hash)) return false;
        neighbour->shape = item->former->cache_key.ancestor_hash;
        if (hash.shape == item->former->cache_key.shape_hash) return true;
    }
    if (!hash_mesh(cx, hashes, instance->mesh, &hash)) return false;
    neighbour->shape = is_receiver(instance) ? hash.whole : hash.shape;
    return true;
}

static bool hash_block(void *user, const VoxelBlock *block) {
    int place[4] = {block->low[0], block->low[1], block->low[2], block->side};
    uint64_t hash = hash_bytes(0, place, sizeof place);
    *(uint64_t *)user += block->brick ? hash_bytes(hash, block->brick, sizeof *block->brick) : hash + block->slot;
    return true;
}

static uint64_t hash_neighbour(const Neighbour *neighbour, const Affine *receiver_from_world, double diagonal) {
    Affine relative = affine_multiply(receiver_from_world, neighbour->world_from_local);
    uint64_t hash = neighbour->shape;
    for (int i = 0; i < 12; i++) {
        double value = relative.m[i / 4][i % 4] / (i % 4 == 3 ? diagonal : 1);
        // The offset keeps round numbers away from the steps.
        hash = hash_u64(hash + (uint64_t)llround(fmax(fmin(value, 1e12), -1e12) * PLACEMENT_STEPS + 0.0137));
    }
    return hash;
}

bool hash_surroundings(Context *cx, Bake *bake) {
    const SceneDesc *desc = &bake->desc;
    size_t mesh_count = desc->meshes.count, count = mesh_count + desc->volumes.count;
    SCOPED(mesh_hashes_free) MeshHashes hashes = {0};
    OWNED Neighbour *all = NEW(cx, Neighbour, count);
    OWNED Bounds *boxes = NEW(cx, Bounds, count);
    if (!all || !boxes) return false;
    for (size_t i = 0; i < mesh_count; i++)
        if (!describe_mesh(cx, &hashes, &bake->rebake.items.at[i], &all[i])) return false;
    for (size_t i = mesh_count; i < count; i++) {
        const VolumeInstance *volume = &desc->volumes.at[i - mesh_count];
        all[i] = (Neighbour){&volume->world_from_cell, voxels_bounds(volume->voxels), 0};
        if (volume->settings.cast_shadows) voxels_visit(volume->voxels, hash_block, &all[i].shape);
    }
    for (size_t i = 0; i < count; i++) boxes[i] = affine_bounds(all[i].world_from_local, all[i].local_bounds);

    SCOPED(box_tree_free) BoxTree tree = {0};
    OWNED Indices found = {0};
    if (!box_tree_build(cx, boxes, (uint32_t)count, &tree)) return false;
    for (size_t i = 0; i < mesh_count; i++) {
        RebakeItem *item = &bake->rebake.items.at[i];
        Affine local_from_world;
        if (!item->selected || takes_own_uvs(bake, item) || !affine_invert(all[i].world_from_local, &local_from_world))
            continue;
        BoxQuery query = {.box = bounds_widen(boxes[i], NEARBY * length(boxes[i].max - boxes[i].min))};
        if (!box_tree_query(cx, &tree, &query, &found)) return false;
        double diagonal = length(all[i].local_bounds.max - all[i].local_bounds.min);
        for (size_t k = 0; k < found.count; k++) {
            uint32_t other = found.at[k];
            if (other != i && all[other].shape && bounds_overlap(query.box, boxes[other]))
                item->surroundings_hash += hash_neighbour(&all[other], &local_from_world, diagonal);
        }
    }
    return true;
}
