// Clips as glTF animations, and the state of what plays them.
#include "formats/gltf/component_fields.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/playback.h"
#include "formats/gltf/save/steps.h"
#include "world/animator.h"
#include "world/deformer.h"
#include "world/volumes.h"

typedef struct ClipWriter {
    Writer *writer;
    const World *world;
    const SavedNodes *nodes;
    Map accessor_by_keys; // Models of one asset share their keys. Times and values are apart, since times have bounds.
} ClipWriter;

static const SavedNode *node_of_model(const ClipWriter *clips, const Model *model, uint32_t node) {
    return saved_node_of(clips->nodes, world_find(clips->world, model->nodes[node]));
}

static uint32_t target_count(const SavedNode *node) {
    return node->entity->renderer ? mesh_target_count(node->entity->renderer->mesh) : 0;
}

// The node that a track moves. NO_INDEX once its entity has gone, or has no morph targets for weights.
static uint32_t target_of(const ClipWriter *clips, const Model *model, const Track *track) {
    const SavedNode *node = node_of_model(clips, model, track->node);
    if (!node) return NO_INDEX;
    if (track->property != PROPERTY_WEIGHTS) return node->index;
    return target_count(node) ? node->mesh_node : NO_INDEX;
}

static json_t *add_keys(ClipWriter *clips, const float *keys, uint32_t count, uint32_t width, bool are_times) {
    Writer *writer = clips->writer;
    uint64_t key = pointer_key(keys) + are_times;
    uint32_t known = map_get(&clips->accessor_by_keys, key);
    if (known != MAP_ABSENT) return new_index(writer, known);
    succeeds(writer, map_put(writer->cx, &clips->accessor_by_keys, key, count_in(writer, "accessors")));
    GltfElements elements = float_elements(keys, count, width);
    return add_accessor(writer, &elements, TARGET_NONE, are_times);
}

// glTF has a channel with no node ignored, which is what NO_INDEX gives.
static void add_channel(ClipWriter *clips, json_t *animation, const Track *track, uint32_t node) {
    Writer *writer = clips->writer;
    json_t *samplers = list_in(writer, animation, "samplers");
    json_t *channel = push(writer, list_in(writer, animation, "channels"), json_object());
    put(writer, channel, "sampler", json_integer((json_int_t)json_array_size(samplers)));
    json_t *target = object_in(writer, channel, "target"), *sampler = push(writer, samplers, json_object());
    if (node != NO_INDEX) put(writer, target, "node", json_integer(node));
    put(writer, target, "path", new_choice("translation, rotation, scale, weights", track->property));

    uint32_t width = track->property == PROPERTY_WEIGHTS ? 1 : track->width;
    uint32_t outputs = track->key_count * (track->width / width) * (track->interpolation == INTERPOLATE_CUBIC ? 3 : 1);
    put(writer, sampler, "input", add_keys(clips, track->times, track->key_count, 1, true));
    put(writer, sampler, "output", add_keys(clips, track->values, outputs, width, false));
    put(writer, sampler, "interpolation", new_choice("LINEAR, STEP, CUBICSPLINE", track->interpolation));
}

// A program may have given the node a mesh with another number of morph targets, and glTF needs a weight for each.
// Those that `values` lacks hold still. With tangents, each key has three values, of which the second is its own.
static float *fit_weights(Writer *writer, const SavedNode *node, const float *values, size_t count, uint32_t width,
                          bool has_tangents) {
    const SkinPose *now = &node->entity->deformer->skin_pose;
    size_t wanted = target_count(node);
    float *fitted = NEW(writer->cx, float, count *wanted);
    if (!keep_block(writer, fitted)) return NULL;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < wanted; k++) {
            bool holds = k < now->weight_count && (!has_tangents || i % 3 == 1);
            fitted[i * wanted + k] = k < width ? values[i * width + k] : holds ? now->weights[k] : 0;
        }
    return fitted;
}

static bool needs_fitting(const SavedNode *node, const Track *track) {
    return track->property == PROPERTY_WEIGHTS && track->width != target_count(node);
}

// The source's animations have the tracks already, but for those that no longer fit.
static void write_track(ClipWriter *clips, const Model *model, Track track, json_t *animation, bool is_in_source) {
    uint32_t target = target_of(clips, model, &track);
    if (target == NO_INDEX) return;
    const SavedNode *node = node_of_model(clips, model, track.node);
    if (needs_fitting(node, &track)) {
        bool cubic = track.interpolation == INTERPOLATE_CUBIC;
        track.values = fit_weights(clips->writer, node, track.values, (size_t)track.key_count * (cubic ? 3 : 1),
                                   track.width, cubic);
        track.width = target_count(node);
    } else if (is_in_source) {
        return;
    }
    if (track.values) add_channel(clips, animation, &track, target);
    if (!node->entity->settings.mobility) keep_mobility(clips->writer, target);
}

static void write_clip(ClipWriter *clips, const Model *model, const Clip *clip, json_t *animation, bool is_in_source) {
    static const float ZEROS[3] = {0};
    for (size_t i = 0; i < clip->tracks.count && !clips->writer->failed; i++)
        write_track(clips, model, clip->tracks.at[i], animation, is_in_source);
    if (!is_in_source && !json_object_get(animation, "channels")) // glTF allows no animation without one.
        add_channel(clips, animation, &(Track){.key_count = 1, .width = 3, .times = ZEROS, .values = ZEROS}, NO_INDEX);
}

// A clip keeps its length though its longest track has lost its node.
static void write_length(const ClipWriter *clips, const Model *model, const Clip *clip, json_t *animation) {
    float seconds = 0;
    for (const Track *track = clip->tracks.at; track && track < clip->tracks.at + clip->tracks.count; track++)
        if (target_of(clips, model, track) != NO_INDEX) seconds = maxf(seconds, track->times[track->key_count - 1]);
    if (seconds < clip->seconds)
        put(clips->writer, extension_in(clips->writer, animation, LIGHTMAP_EXTENSION), "seconds",
            json_real(clip->seconds));
}

// The node whose weights a channel of the source animates, or NO_INDEX.
static uint32_t morphed_node(Json channel) {
    Json target = member_of(channel, "target");
    uint32_t node = index_from(member_of(target, "node").value);
    const char *path = node == NO_INDEX ? gltf_pointer_within(gltf_channel_pointer(channel), "nodes", &node)
                                        : json_string_value(member_of(target, "path").value);
    return path && !strcmp(path, "weights") ? node : NO_INDEX;
}

// A channel of weights follows its mesh to the node that now has it, and must name no node whose mesh it does not fit.
static void retarget_source_weights(const ClipWriter *clips) {
    Writer *writer = clips->writer;
    OWNED Map saved_by_index = {0};
    for (uint32_t i = 0; i < clips->nodes->count; i++)
        if (clips->nodes->at[i].original && clips->nodes->at[i].original->weight_count)
            succeeds(writer, map_put(writer->cx, &saved_by_index, clips->nodes->at[i].index, i));
    for (uint32_t i = 0; i < count_in(writer, "animations"); i++) {
        Json channels = member_of((Json){item_in(writer, "animations", i), writer->root}, "channels");
        for (size_t k = 0; k < length_of(channels); k++) {
            uint32_t place = map_get(&saved_by_index, morphed_node(item_of(channels, k)));
            if (place == MAP_ABSENT) continue;
            const SavedNode *node = &clips->nodes->at[place];
            bool fits = target_count(node) == node->original->weight_count;
            if (fits && node->mesh_node == node->index) continue;
            json_t *target = put(writer, item_of(channels, k).value, "target", json_pack("{ss}", "path", "weights"));
            if (fits) put(writer, target, "node", json_integer(node->mesh_node));
        }
    }
}

// A node is saved as it stands. Where a clip can move it, the pose to which it returns is kept too.
static void write_rest(const ClipWriter *clips, const Model *model, const Track *track) {
    Writer *writer = clips->writer;
    uint32_t target = target_of(clips, model, track);
    if (target == NO_INDEX) return;
    const SavedNode *saved = node_of_model(clips, model, track->node);
    const ModelNode *original = &model->asset->nodes.at[track->node];
    const float *weights = node_rest_weights(original);
    bool morphs = track->property == PROPERTY_WEIGHTS;
    if (morphs ? same_bits(weights, saved->entity->deformer->skin_pose.weights, track->width * sizeof *weights)
               : same_bits(node_rest_pose(original), &saved->entity->pose, sizeof(Pose)))
        return;
    json_t *rest = object_in(writer, members_of(writer, target), "rest");
    if (target == saved->index && !json_object_get(rest, "position"))
        write_pose_members(writer, rest, node_rest_pose(original));
    if (morphs) weights = fit_weights(writer, saved, weights, 1, track->width, false);
    if (morphs && weights) put(writer, rest, "weights", new_floats(weights, target_count(saved)));
}

// They replace any that the source has.
static void write_events(Writer *writer, const Clip *clip, json_t *animation) {
    remove_member(animation, "events");
    if (clip->events.count)
        write_clip_events(writer, extension_in(writer, animation, LIGHTMAP_EXTENSION), clip->events.at,
                          clip->events.count);
}

static void write_model(ClipWriter *clips, const Model *model, uint32_t first_clip, bool is_in_source) {
    Writer *writer = clips->writer;
    for (size_t i = 0; i < model->asset->clips.count && !writer->failed; i++) {
        const Clip *clip = &model->asset->clips.at[i];
        json_t *animations = list_in(writer, writer->root, "animations");
        if (!is_in_source) put_name(writer, push(writer, animations, json_object()), clip->name);
        write_clip(clips, model, clip, json_array_get(animations, first_clip + i), is_in_source);
        write_length(clips, model, clip, json_array_get(animations, first_clip + i));
        write_events(writer, clip, json_array_get(animations, first_clip + i));
        for (size_t k = 0; k < clip->tracks.count; k++) write_rest(clips, model, &clip->tracks.at[k]);
    }
}

static void write_playback_state(const ClipWriter *clips, const SavedNode *node) {
    Writer *writer = clips->writer;
    const Entity *entity = node->entity;
    if (entity->controlled) {
        put(writer, members_of(writer, node->index), "boneControl", json_integer(entity->controlled));
        put(writer, members_of(writer, node->mesh_node), "boneControl", json_integer(entity->controlled));
    }
    const Model *model =
        entity->animator && !entity->animator->is_of_volume ? animated_model(clips->world, entity) : NULL;
    if (model || volume_animator(entity))
        write_animator(writer, object_in(writer, members_of(writer, node->index), "animator"), entity->animator,
                       model ? map_get(&clips->nodes->first_clip_by_model, pointer_key(model)) : 0);
}

void write_animations(Writer *writer, World *world, const Entity *model, SavedNodes *nodes) {
    ClipWriter clips = {.writer = writer, .world = world, .nodes = nodes};
    retarget_source_weights(&clips);
    for (const Entity *entity = world_oldest(world); entity && !writer->failed; entity = entity->newer) {
        if (!entity->model) continue;
        uint32_t first = entity == model ? 0 : count_in(writer, "animations");
        succeeds(writer, map_put(writer->cx, &nodes->first_clip_by_model, pointer_key(entity->model), first));
        write_model(&clips, entity->model, first, entity == model);
    }
    for (size_t i = 0; i < nodes->count && !writer->failed; i++) write_playback_state(&clips, &nodes->at[i]);
    map_free(&clips.accessor_by_keys);
}
