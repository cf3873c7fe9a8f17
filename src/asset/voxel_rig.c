#include "asset/voxel_rig.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_KEYS (1u << 26) // And events.

static void rig_clear(void *object) {
    VoxelRig *rig = object;
    array_free(&rig->bones);
    array_free(&rig->pivots);
    array_free(&rig->clips);
    array_free(&rig->keys);
    array_free(&rig->events);
}

#define APPEND(cx, array, items, added)                     \
    (!(added) ||                                            \
     (array_reserve(cx, array, (array)->count + (added)) && \
      memcpy((array)->at + (array)->count, items, (added) * sizeof *(items)) && ((array)->count += (added))))

static bool check_parents(Context *cx, const lx_bone *bones, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (bones[i].parent >= count)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "bones[%u].parent is %u, and there are %u bones", i,
                        bones[i].parent, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = i;
        for (uint32_t steps = 0; steps < count && bones[at].parent != at; steps++) at = bones[at].parent;
        if (bones[at].parent != at)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "the parents of bones[%u] close a cycle", i);
    }
    return true;
}

VoxelRig *voxel_rig_create(Context *cx, const lx_bone *bones, uint32_t count, const VoxelRig *former) {
    HELD VoxelRig *rig = check_parents(cx, bones, count) ? ref_counted_create(cx, sizeof(VoxelRig), rig_clear) : NULL;
    if (!rig || !APPEND(cx, &rig->bones, bones, count)) return NULL;
    for (uint32_t i = 0; i < count; i++)
        if (!array_push(cx, &rig->pivots,
                        (Pivot){pack3(bone_point(bones[i].head)), bones[i].parent == i ? NONE : bones[i].parent}))
            return NULL;
    if (former) memcpy(rig->longest_offsets, former->longest_offsets, sizeof rig->longest_offsets);
    bool ok = !former || (APPEND(cx, &rig->clips, former->clips.at, former->clips.count) &&
                          APPEND(cx, &rig->keys, former->keys.at, former->keys.count) &&
                          APPEND(cx, &rig->events, former->events.at, former->events.count));
    return ok ? TAKE(rig) : NULL;
}

static int compare_keys(const void *left, const void *right) {
    const BoneKey *a = left, *b = right;
    if (a->bone != b->bone) return a->bone < b->bone ? -1 : 1;
    return (a->seconds > b->seconds) - (a->seconds < b->seconds);
}

// A rotation that is of unit length already keeps its bits, so that a clip is the same after it is saved and loaded.
static BoneKey key_from(const lx_bone_key *key) {
    double q[4] = {key->rotation.x, key->rotation.y, key->rotation.z, key->rotation.w};
    if (fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) > 1e-6) normalize_rotation(q);
    return (BoneKey){
        key->bone, key->seconds, {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}, pack3(bone_point(key->offset))};
}

bool voxel_rig_add_clip(Context *cx, VoxelRig *rig, const lx_voxel_clip *clip) {
    if (rig->keys.count + clip->key_count > MOST_KEYS || rig->events.count + clip->event_count > MOST_KEYS)
        return fail(cx, LX_ERROR_LIMIT, "a grid's clips may have %u keys, and as many events", MOST_KEYS);
    VoxelClip added = {.seconds = clip->seconds,
                       .is_stepped = clip->stepped,
                       .first_key = (uint32_t)rig->keys.count,
                       .key_count = clip->key_count,
                       .first_event = (uint32_t)rig->events.count,
                       .event_count = clip->event_count};
    snprintf(added.name, sizeof added.name, "%s", clip->name ? clip->name : "");
    for (uint32_t i = 0; i < clip->key_count; i++) {
        if (!array_push(cx, &rig->keys, key_from(&clip->keys[i]))) return false;
        added.seconds = maxf(added.seconds, clip->keys[i].seconds);
        float *longest = &rig->longest_offsets[clip->keys[i].bone];
        *longest = maxf(*longest, length(bone_point(clip->keys[i].offset)));
    }
    if (clip->key_count) qsort(&rig->keys.at[added.first_key], clip->key_count, sizeof(BoneKey), compare_keys);
    for (size_t i = added.first_key + 1; i < rig->keys.count; i++)
        if (!compare_keys(&rig->keys.at[i - 1], &rig->keys.at[i]))
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "bone %u has two keys at %g seconds", rig->keys.at[i].bone,
                        rig->keys.at[i].seconds);

    if (!APPEND(cx, &rig->events, clip->events, clip->event_count)) return false;
    if (clip->event_count) {
        sort_clip_events(&rig->events.at[added.first_event], clip->event_count);
        added.seconds = maxf(added.seconds, rig->events.at[rig->events.count - 1].seconds);
    }
    return array_push(cx, &rig->clips, added);
}

void voxels_set_rig(Voxels *voxels, const VoxelRig *rig) {
    REPLACE_HELD(voxels->rig, rig);
    voxels->bone_edits++;
}

bool voxels_fill_bone(Context *cx, Voxels *voxels, CellBox box, uint8_t bone) {
    _Static_assert((uint8_t)(LX_NEAREST_BONE + 1) == 0, "it empties the cells");
    if (!voxels->bones) voxels->bones = voxels_create(cx, NULL);
    voxels->bone_edits++;
    return voxels->bones && voxels_fill(cx, voxels->bones, box, (uint8_t)(bone + 1));
}

// Negative within it.
static float distance_to_capsule(const lx_bone *bone, vec3 point) {
    vec3 along = bone_point(bone->tail) - bone_point(bone->head), offset = point - bone_point(bone->head);
    return length(offset - along * saturate(dot(offset, along) / maxf(dot(along, along), 1e-12f))) - bone->radius;
}

uint32_t voxels_bone_at(const Voxels *voxels, ivec3 cell) {
    uint32_t count = voxel_bone_count(voxels), given = voxels->bones ? voxels_get(voxels->bones, cell) : 0, nearest = 0;
    if (given && given <= count) return given - 1;
    float least = INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        float distance = distance_to_capsule(&voxels->rig->bones.at[i], to_floats(cell) + 0.5f);
        if (distance < least) least = distance, nearest = i;
    }
    return nearest;
}

bool bone_is_within(const VoxelRig *rig, uint32_t bone, uint32_t ancestor) {
    while (bone != NONE && bone != ancestor) bone = rig->pivots.at[bone].parent;
    return bone != NONE;
}
