#include "asset/voxel_damage.h"

static ivec3 beside(ivec3 cell, uint32_t face) { return cell + floor_to_ints(face_normal(face)); }

// ---- Wounds ----

static bool is_in_wound(const lx_wound *wound, ivec3 cell) {
    return length(to_floats(cell - ivec3(wound->center.x, wound->center.y, wound->center.z))) <= wound->radius;
}

static bool is_laid_bare(VoxelTree tree, const lx_wound *wound, ivec3 cell) {
    for (uint32_t face = 0; face < 6; face++)
        if (is_in_wound(wound, beside(cell, face)) && slot_at(tree, beside(cell, face))) return true;
    return false;
}

Voxels *voxels_wounded(Context *cx, const Voxels *voxels, const lx_wound *wound) {
    HELD Voxels *wounded = voxels_check_posable(cx, voxels) ? voxels_copy(cx, voxels) : NULL;
    if (!wounded) return NULL;
    VoxelTree tree = voxels_tree(voxels);
    ivec3 center = ivec3(wound->center.x, wound->center.y, wound->center.z);
    int reach = (int)wound->radius + 1;
    CellBox near = {max_ints(center - reach, lowest_cell(tree)), min_ints(center + reach, highest_cell(tree))};
    bool has_carved = false;
    FOR_CELLS(cell, near) {
        if (!slot_at(tree, cell)) continue;
        bool carves = is_in_wound(wound, cell), paints = wound->rim_slot && is_laid_bare(tree, wound, cell);
        if ((carves || paints) && !voxels_set(cx, wounded, cell, carves ? 0 : wound->rim_slot)) return NULL;
        has_carved |= carves;
    }
    if (!has_carved) error_set(cx, LX_ERROR_NOTHING_TO_DO, "the wound holds no voxel");
    return has_carved ? TAKE(wounded) : NULL;
}

// ---- Limbs ----

typedef struct Limb {
    const Voxels *voxels;
    ivec3 origin;
    uint32_t count;
    uint32_t bones[LX_MAX_BONES];   // The body's bone for each of its own.
    uint32_t numbers[LX_MAX_BONES]; // The reverse, or NONE.
} Limb;

static Limb find_limb(const Voxels *voxels, uint32_t root) {
    VoxelTree tree = voxels_tree(voxels);
    ivec3 head = floor_to_ints(unpack3(voxels->rig->pivots.at[root].head));
    // A head that is far from the grid must not take the limb's cells out of range.
    ivec3 origin = min_ints(max_ints(head, highest_cell(tree) - LX_MAX_CELL), lowest_cell(tree) - LX_MIN_CELL);
    Limb limb = {voxels, origin, 1, {root}, {0}};
    for (uint32_t bone = 0; bone < voxel_bone_count(voxels); bone++) {
        if (bone == root) continue;
        limb.numbers[bone] = bone_is_within(voxels->rig, bone, root) ? limb.count++ : NONE;
        if (limb.numbers[bone] != NONE) limb.bones[limb.numbers[bone]] = bone;
    }
    return limb;
}

static lx_vec3 moved(lx_vec3 point, vec3 by) { return (lx_vec3){point.x + by[0], point.y + by[1], point.z + by[2]}; }

static bool add_clip(Context *cx, const Limb *limb, const VoxelClip *clip, VoxelRig *rig) {
    OWNED ARRAY(lx_bone_key) keys = {0};
    for (uint32_t i = 0; i < clip->key_count; i++) {
        BoneKey key = limb->voxels->rig->keys.at[clip->first_key + i];
        uint32_t bone = key.bone < voxel_bone_count(limb->voxels) ? limb->numbers[key.bone] : NONE;
        if (bone == NONE || bone == 0) continue;
        lx_bone_key kept = {bone,
                            key.seconds,
                            {key.rotation.x, key.rotation.y, key.rotation.z, key.rotation.w},
                            {key.offset.x, key.offset.y, key.offset.z}};
        if (!array_push(cx, &keys, kept)) return false;
    }
    return voxel_rig_add_clip(cx, rig,
                              &(lx_voxel_clip){.name = clip->name,
                                               .seconds = clip->seconds,
                                               .stepped = clip->is_stepped,
                                               .key_count = (uint32_t)keys.count,
                                               .keys = keys.at});
}

static bool add_held_pose(Context *cx, const Limb *limb, const VoxelPose *pose, VoxelRig *rig) {
    lx_bone_key keys[LX_MAX_BONES];
    for (uint32_t i = 1; i < limb->count; i++) {
        Pivot pivot = limb->voxels->rig->pivots.at[limb->bones[i]];
        Affine own = voxel_bone_affine(limb->voxels, pose, limb->bones[i]),
               parent = voxel_bone_affine(limb->voxels, pose, pivot.parent), undone;
        own = affine_invert(&parent, &undone) ? affine_multiply(&undone, &own) : AFFINE_IDENTITY;
        Pose turned = pose_from_affine(&own);
        const double *q = turned.rotation;
        keys[i - 1] = (lx_bone_key){i,
                                    0,
                                    {(float)q[0], (float)q[1], (float)q[2], (float)q[3]},
                                    moved((lx_vec3){0}, affine_point(&own, unpack3(pivot.head)) - unpack3(pivot.head))};
    }
    return voxel_rig_add_clip(cx, rig, &(lx_voxel_clip){.name = "severed", .key_count = limb->count - 1, .keys = keys});
}

static bool rig_limb(Context *cx, const Limb *limb, const VoxelPose *pose, Voxels *grid) {
    const VoxelRig *whole = limb->voxels->rig;
    lx_bone bones[LX_MAX_BONES];
    for (uint32_t i = 0; i < limb->count; i++) {
        bones[i] = whole->bones.at[limb->bones[i]];
        bones[i].parent = i ? limb->numbers[bones[i].parent] : 0;
        bones[i].head = moved(bones[i].head, -to_floats(limb->origin));
        bones[i].tail = moved(bones[i].tail, -to_floats(limb->origin));
    }
    HELD VoxelRig *rig = voxel_rig_create(cx, bones, limb->count, NULL);
    for (size_t i = 0; rig && i < whole->clips.count; i++)
        if (!add_clip(cx, limb, &whole->clips.at[i], rig)) return false;
    if (!rig || !add_held_pose(cx, limb, pose, rig)) return false;
    voxels_set_rig(grid, rig);
    return true;
}

// Moves a cell to the limb, with its bone where that is not the nearest.
static bool move_cell(Context *cx, const Limb *limb, ivec3 cell, uint8_t rim_slot, const Severed *severed) {
    const Voxels *voxels = limb->voxels;
    uint32_t bone = limb->numbers[voxels_bone_at(voxels, cell)];
    if (bone == NONE) return true;
    VoxelTree tree = voxels_tree(voxels);
    uint8_t slot = (uint8_t)slot_at(tree, cell);
    for (uint32_t face = 0; rim_slot && face < 6; face++) {
        ivec3 next = beside(cell, face);
        if (!slot_at(tree, next) || limb->numbers[voxels_bone_at(voxels, next)] != NONE) continue;
        slot = rim_slot;
        if (!voxels_set(cx, severed->body, next, rim_slot)) return false;
    }
    ivec3 place = cell - limb->origin;
    return voxels_set(cx, severed->body, cell, 0) && voxels_set(cx, severed->limb, place, slot) &&
           (voxels_bone_at(severed->limb, place) == bone ||
            voxels_fill_bone(cx, severed->limb, (CellBox){place, place}, (uint8_t)bone));
}

bool voxels_sever(Context *cx, const Voxels *voxels, const VoxelPose *pose, uint32_t bone, uint8_t rim_slot,
                  Severed *severed) {
    if (!voxels_check_posable(cx, voxels)) return false;
    Limb limb = find_limb(voxels, bone);
    *severed = (Severed){voxels_copy(cx, voxels), voxels_create(cx, voxels->palette), limb.origin};
    if (!severed->body || !severed->limb || !rig_limb(cx, &limb, pose, severed->limb)) return false;
    VoxelTree tree = voxels_tree(voxels);
    FOR_CELLS(cell, ((CellBox){lowest_cell(tree), highest_cell(tree)})) {
        if (slot_at(tree, cell) && !move_cell(cx, &limb, cell, rim_slot, severed)) return false;
    }
    return !voxels_are_empty(severed->limb) ||
           fail(cx, LX_ERROR_NOTHING_TO_DO, "bone %u and its descendants have no voxel", bone);
}

void severed_free(Severed *severed) {
    release(severed->body);
    release(severed->limb);
}
