#include "formats/gltf/voxel_rigs.h"

#include "formats/gltf/component_fields.h"
#include "formats/gltf/playback.h"

_Static_assert(sizeof(BoneKey) == 36 && sizeof(lx_bone_key) == 36, "the file format fixes both");

static const Field BONE_FIELDS[] = {
    {"parent", offsetof(lx_bone, parent), .type = FIELD_UINT, 0, LX_MAX_BONES},
    {"head", offsetof(lx_bone, head), .type = FIELD_VEC3, -3 * FARTHEST_BONE, 3 * FARTHEST_BONE},
    {"tail", offsetof(lx_bone, tail), .type = FIELD_VEC3, -MOST, MOST},
    {"radius", offsetof(lx_bone, radius), .type = FIELD_FLOAT, 0, FARTHEST_BONE},
    {0}};

void write_voxel_rig(Writer *writer, json_t *object, const VoxelRig *rig) {
    for (size_t i = 0; i < rig->bones.count; i++) {
        json_t *bone = push(writer, list_in(writer, object, "bones"), json_object());
        put_name(writer, bone, rig->bones.at[i].name);
        write_fields(writer, bone, BONE_FIELDS, &rig->bones.at[i]);
    }
    for (size_t i = 0; i < rig->clips.count; i++) {
        const VoxelClip *clip = &rig->clips.at[i];
        json_t *json = push(writer, list_in(writer, object, "clips"), json_object());
        put_name(writer, json, clip->name);
        put(writer, json, "seconds", json_real(clip->seconds));
        put(writer, json, "stepped", json_boolean(clip->is_stepped));
        if (clip->key_count)
            write_records(writer, json, "keys", &rig->keys.at[clip->first_key], clip->key_count, sizeof(BoneKey));
        write_clip_events(writer, json, voxel_clip_events(rig, clip), clip->event_count);
    }
}

static bool key_is_sound(lx_bone_key key) {
    float numbers[8];
    memcpy(numbers, &key.seconds, sizeof numbers);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!(fabsf(numbers[i]) <= (float)MOST)) return false;
    return key.bone < LX_MAX_BONES && key.seconds >= 0;
}

// What the rig refuses is the file's fault.
static bool fail_as_file(Context *cx, Json object) {
    if (cx->error.status == LX_ERROR_INVALID_ARGUMENT) cx->error.status = LX_ERROR_BAD_FILE;
    return fail_within_field(cx, object, NULL);
}

static bool read_clip(Context *cx, const GltfDocument *document, Json json, VoxelRig *rig) {
    char name[32];
    lx_voxel_clip clip = {.name = name};
    OWNED ClipEvents events = {0};
    if (!read_short_name(cx, json, name) || !field_float(cx, json, "seconds", 0, (float)MOST, &clip.seconds) ||
        !field_bool(cx, json, "stepped", &clip.stepped) || !read_clip_events(cx, json, clip.seconds, &events))
        return false;
    OWNED lx_bone_key *keys =
        has_field(json, "keys") ? read_records(cx, document, json, "keys", sizeof *keys, &clip.key_count) : NULL;
    if (has_field(json, "keys") && !keys) return false;
    for (uint32_t i = 0; keys && i < clip.key_count; i++)
        if (!key_is_sound(keys[i]))
            return fail_field(cx, json, "keys", LX_ERROR_BAD_FILE, "item %u is out of range", i);
    clip.keys = keys;
    clip.events = events.at;
    clip.event_count = (uint32_t)events.count;
    return voxel_rig_add_clip(cx, rig, &clip) || fail_as_file(cx, json);
}

VoxelRig *read_voxel_rig(Context *cx, const GltfDocument *document, Json object, double *bytes) {
    Json list, clips;
    if (!field_objects(cx, object, "bones", &list) || !field_objects(cx, object, "clips", &clips)) return NULL;
    if (length_of(list) > LX_MAX_BONES) {
        (void)fail_field(cx, object, "bones", LX_ERROR_BAD_FILE, "has over %d items", LX_MAX_BONES);
        return NULL;
    }
    lx_bone bones[LX_MAX_BONES];
    for (uint32_t i = 0; i < length_of(list); i++) {
        bones[i] = (lx_bone){0};
        if (!read_short_name(cx, item_of(list, i), bones[i].name) ||
            !read_fields(cx, item_of(list, i), BONE_FIELDS, &bones[i]))
            return NULL;
    }
    HELD VoxelRig *rig = voxel_rig_create(cx, bones, length_of(list), NULL);
    if (!rig) fail_as_file(cx, object);
    for (uint32_t i = 0; rig && i < length_of(clips); i++) {
        if (!read_clip(cx, document, item_of(clips, i), rig)) return NULL;
        *bytes += (double)rig->clips.at[i].key_count * sizeof(BoneKey); // Many clips may name one view.
        if (!gltf_check_expansion(cx, document, *bytes)) return NULL;
    }
    return TAKE(rig);
}
