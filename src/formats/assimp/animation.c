// Clips that move, turn and scale nodes.
#include "formats/assimp/converter.h"

typedef enum TargetPath { TRANSLATION, ROTATION, SCALE, TARGET_PATHS } TargetPath;

typedef struct Key {
    double ticks;
    float value[4];
} Key;

static unsigned key_count(const struct aiNodeAnim *channel, TargetPath path) {
    return path == TRANSLATION ? channel->mNumPositionKeys
           : path == ROTATION  ? channel->mNumRotationKeys
                               : channel->mNumScalingKeys;
}

static Key key_at(const struct aiNodeAnim *channel, TargetPath path, unsigned index) {
    if (path == ROTATION) {
        struct aiQuatKey key = channel->mRotationKeys[index];
        double q[] = {key.mValue.x, key.mValue.y, key.mValue.z, key.mValue.w};
        normalize_rotation(q);
        return (Key){key.mTime, {(float)q[0], (float)q[1], (float)q[2], (float)q[3]}};
    }
    struct aiVectorKey key = (path == TRANSLATION ? channel->mPositionKeys : channel->mScalingKeys)[index];
    return (Key){key.mTime, {key.mValue.x, key.mValue.y, key.mValue.z}};
}

static bool varies(const struct aiNodeAnim *channel) {
    for (TargetPath path = 0; path < TARGET_PATHS; path++)
        for (unsigned i = 1; i < key_count(channel, path); i++) {
            Key first = key_at(channel, path, 0), key = key_at(channel, path, i);
            for (int c = 0; c < 4; c++)
                if (fabsf(key.value[c] - first.value[c]) > 1e-6f * maxf(fabsf(first.value[c]), 1)) return true;
        }
    return false;
}

// Exporters key objects that never move. Those are left out of the clips, so that they stay static and are baked. A
// bone is never left out, since one key can be a pose.
void find_animated_nodes(Converter *converter) {
    const struct aiScene *scene = converter->scene;
    OWNED Map bones = {0};
    for (unsigned m = 0; m < scene->mNumMeshes; m++)
        for (unsigned b = 0; b < scene->mMeshes[m]->mNumBones; b++)
            remember(converter, &bones, name_key(&scene->mMeshes[m]->mBones[b]->mName), 0);
    for (unsigned a = 0; a < scene->mNumAnimations; a++)
        for (unsigned c = 0; c < scene->mAnimations[a]->mNumChannels; c++) {
            const struct aiNodeAnim *channel = scene->mAnimations[a]->mChannels[c];
            if (varies(channel) || map_get(&bones, name_key(&channel->mNodeName)) != MAP_ABSENT)
                remember(converter, &converter->animated_by_name, name_key(&channel->mNodeName), 0);
        }
}

static void convert_channel(Converter *converter, json_t *clip, double ticks_per_second,
                            const struct aiNodeAnim *channel, uint32_t node, TargetPath path) {
    Writer *writer = converter->writer;
    size_t given = key_count(channel, path), width = path == ROTATION ? 4 : 3, count = 0;
    OWNED float *times = NEW(converter->cx, float, given);
    OWNED float *values = NEW(converter->cx, float, width *given);
    if (!succeeds(writer, times && values) || !given) return;
    for (unsigned i = 0; i < given; i++) {
        Key key = key_at(channel, path, i);
        float seconds = maxf((float)(key.ticks / ticks_per_second), 0);
        if (count && seconds <= times[count - 1]) seconds = times[--count]; // glTF's times rise from 0.
        memcpy(values + width * count, key.value, width * sizeof(float));
        times[count++] = seconds;
    }
    const char *name = channel->mNodeName.data;
    if (!check_finite(converter, times, count, name) || !check_finite(converter, values, width * count, name)) return;

    json_t *samplers = list_in(writer, clip, "samplers");
    push(writer, list_in(writer, clip, "channels"),
         json_pack("{sis{siso}}", "sampler", (int)json_array_size(samplers), "target", "node", (int)node, "path",
                   new_choice("translation, rotation, scale", path)));
    json_t *sampler = push(writer, samplers, json_object());
    json_t *input =
        put_elements(writer, sampler, "input", (Elements){times, sizeof(float), count, GLTF_FLOAT, 1}, TARGET_NONE);
    put(writer, input, "min", new_floats(times, 1));
    put(writer, input, "max", new_floats(times + count - 1, 1));
    put_elements(writer, sampler, "output",
                 (Elements){values, width * sizeof(float), count, GLTF_FLOAT, (uint32_t)width}, TARGET_NONE);
}

void convert_clips(Converter *converter) {
    for (unsigned a = 0; a < converter->scene->mNumAnimations; a++) {
        const struct aiAnimation *given = converter->scene->mAnimations[a];
        double ticks_per_second = given->mTicksPerSecond > 0 ? given->mTicksPerSecond : 25;
        json_t *clip = NULL;
        for (unsigned c = 0; c < given->mNumChannels; c++) {
            uint64_t key = name_key(&given->mChannels[c]->mNodeName);
            uint32_t node = map_get(&converter->nodes_by_name, key), index;
            if (node == MAP_ABSENT || map_get(&converter->animated_by_name, key) == MAP_ABSENT) continue;
            if (!clip) clip = add_named(converter->writer, "animations", given->mName.data, &index);
            for (TargetPath path = 0; path < TARGET_PATHS; path++)
                convert_channel(converter, clip, ticks_per_second, given->mChannels[c], node, path);
        }
    }
}
