// The file's animations, as clips.
#include "formats/gltf/load/loader.h"

#include "formats/gltf/extensions.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/playback.h"

#include <float.h>

#define KEY_BYTES 8.0 // For each number: as it is stored, and as a float.

typedef struct ClipReader {
    Loader *loader;
    const uint32_t *model_nodes;
    Map keys_by_accessor; // Places in the model's `keys`. Times and values are apart, since times are checked.
} ClipReader;

static bool check_times(Context *cx, Json sampler, const float *times, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        if (times[i] < times[i - 1])
            return fail_field(cx, sampler, "input", LX_ERROR_BAD_FILE, "key %u comes before key %u", i, i - 1);
    return true;
}

// Reads a sampler's "input" or "output". An accessor is read once, however many samplers use it.
static const float *read_keys(Context *cx, ClipReader *reader, Json sampler, bool times, uint32_t width,
                              uint32_t *count) {
    Loader *loader = reader->loader;
    const char *field = times ? "input" : "output";
    OWNED GltfElements elements = {0};
    if (!field_present(cx, sampler, field) || !gltf_describe_accessor(cx, loader->document, sampler, field, &elements))
        return NULL;
    *count = elements.count;
    if (elements.width != width) {
        error_set(cx, LX_ERROR_BAD_FILE, "has %u components, where %u are needed", elements.width, width);
        error_place(cx, sampler, field);
        return NULL;
    }
    uint64_t key = pointer_key(elements.accessor.value) + times;
    uint32_t known = map_get(&reader->keys_by_accessor, key);
    if (known != MAP_ABSENT) return loader->model->keys.at[known];

    if (!plan_bytes(cx, loader, sampler, KEY_BYTES * width * elements.count) ||
        !gltf_read_accessor(cx, loader->document, sampler, field, &elements))
        return NULL;
    OWNED float *keys = gltf_elements_to_floats(cx, &elements, width);
    uint32_t place = (uint32_t)loader->model->keys.count;
    if (!keys || (times && !check_times(cx, sampler, keys, *count)) || !array_push(cx, &loader->model->keys, keys))
        return NULL;
    const float *kept = TAKE(keys);
    return map_put(cx, &reader->keys_by_accessor, key, place) ? kept : NULL;
}

static bool read_sampler(Context *cx, ClipReader *reader, Json sampler, Track *track) {
    uint32_t interpolation = INTERPOLATE_LINEAR, outputs = 0;
    if (!field_choice(cx, sampler, "interpolation", "LINEAR, STEP, CUBICSPLINE", &interpolation)) return false;
    track->interpolation = interpolation;
    uint32_t stored_width = track->property == PROPERTY_WEIGHTS ? 1 : track->width;
    track->times = read_keys(cx, reader, sampler, true, 1, &track->key_count);
    track->values = track->times ? read_keys(cx, reader, sampler, false, stored_width, &outputs) : NULL;
    if (!track->values) return false;
    if (!track->key_count) return fail_field(cx, sampler, "input", LX_ERROR_BAD_FILE, "has no keys");
    uint64_t needed = (uint64_t)track->key_count * (track->width / stored_width);
    if (interpolation == INTERPOLATE_CUBIC) needed *= 3;
    return outputs == needed || fail_field(cx, sampler, "output", LX_ERROR_BAD_FILE,
                                           "has %u elements, where %.0f are needed", outputs, (double)needed);
}

// A channel that moves nothing of the model's is passed over: one of an extension's, or of a node in another scene.
static bool read_channel(Context *cx, ClipReader *reader, Json channel, Json samplers, Clip *clip) {
    const GltfDocument *document = reader->loader->document;
    Json target = member_of(channel, "target");
    uint32_t node, property = NO_INDEX, sampler = 0;
    if (!gltf_reference(cx, document, target, "node", "nodes", &node)) return false;
    const char *pointed = node == NO_INDEX ? gltf_pointer_within(gltf_channel_pointer(channel), "nodes", &node) : NULL;
    if (node >= gltf_count(document, "nodes") || reader->model_nodes[node] == NO_INDEX) return true;
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights"};
    for (uint32_t i = 0; pointed && i < COUNT_OF(PATHS); i++)
        if (!strcmp(pointed, PATHS[i])) property = i;
    if (!pointed && (!field_present(cx, target, "path") ||
                     !field_choice(cx, target, "path", "translation, rotation, scale, weights, pointer", &property)))
        return false;
    if (property > PROPERTY_WEIGHTS) return true;

    Track track = {.node = reader->model_nodes[node], .property = property};
    const uint32_t widths[] = {3, 4, 3, reader->loader->model->nodes.at[track.node].weight_count};
    track.width = widths[property];
    if (!track.width) return true;
    if (!field_present(cx, channel, "sampler") || !field_index(cx, channel, "sampler", length_of(samplers), &sampler) ||
        !read_sampler(cx, reader, item_of(samplers, sampler), &track))
        return false;
    clip->seconds = maxf(clip->seconds, track.times[track.key_count - 1]);
    return array_push(cx, &clip->tracks, track);
}

static bool read_tracks(Context *cx, ClipReader *reader, Json animation, Clip *clip) {
    Json channels = member_of(animation, "channels"), samplers;
    if (!field_objects(cx, animation, "samplers", &samplers) ||
        !field_float(cx, luxel_extension(animation), "seconds", 0, FLT_MAX, &clip->seconds))
        return false;
    for (uint32_t i = 0; i < length_of(channels); i++)
        if (!read_channel(cx, reader, item_of(channels, i), samplers, clip)) return false;
    clip_sort_tracks(clip);
    for (size_t i = 1; i < clip->tracks.count; i++)
        if (track_rank(&clip->tracks.at[i - 1]) == track_rank(&clip->tracks.at[i]))
            return fail_field(cx, animation, "channels", LX_ERROR_BAD_FILE, "two of them have the same target");
    return read_clip_events(cx, luxel_extension(animation), clip->seconds, &clip->events);
}

// A damaged clip is left empty, so that the scene can still be drawn and baked.
static bool read_clips(Context *cx, ClipReader *reader) {
    Loader *loader = reader->loader;
    ModelAsset *model = loader->model;
    uint32_t count = gltf_count(loader->document, "animations");
    if (!array_reserve(cx, &model->clips, count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        Json json = gltf_item(loader->document, "animations", i);
        Clip *clip = &model->clips.at[model->clips.count++];
        *clip = (Clip){.name = mem_string(cx, gltf_name(json))};
        if (!clip->name) return false;
        if (read_tracks(cx, reader, json, clip)) continue;
        if (cx->error.status != LX_ERROR_BAD_FILE) return false;
        if (!loader->damaged_clip.status) loader->damaged_clip = cx->error;
        array_free(&clip->tracks);
        array_free(&clip->events);
        clip->seconds = 0;
    }
    return true;
}

bool load_animation(Context *cx, Loader *loader) {
    uint32_t count = gltf_count(loader->document, "nodes");
    OWNED uint32_t *model_nodes = NEW(cx, uint32_t, count);
    if (!model_nodes) return false;
    for (uint32_t i = 0; i < count; i++) model_nodes[i] = NO_INDEX;
    // Of the nodes that one of the file's gives, the first has its transform.
    for (uint32_t i = (uint32_t)loader->model->nodes.count; i--;) {
        uint32_t source = loader->model->nodes.at[i].source_node;
        if (source != NO_INDEX) model_nodes[source] = i;
    }
    ClipReader reader = {.loader = loader, .model_nodes = model_nodes};
    bool ok = load_deformers(cx, loader, model_nodes) && read_clips(cx, &reader);
    map_free(&reader.keys_by_accessor);
    return ok;
}
