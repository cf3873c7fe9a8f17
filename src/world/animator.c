#include "world/animator.h"

#include "world/deformer.h"
#include "world/internal.h"
#include "world/volumes.h"

#include <stdlib.h>

// ---- Models ----

// In these, a sample with no track stands for the node's rest.
static void mix_vector(double vector[3], const TrackSample *toward, const double rest[3], double share) {
    for (uint32_t i = 0; i < 3; i++)
        vector[i] = (1 - share) * vector[i] + share * (toward->track ? track_sample_value(toward, i) : rest[i]);
}

static void mix_rotation(double rotation[4], const TrackSample *toward, const double rest[4], double share) {
    double sampled[4];
    if (toward->track) track_sample_rotation(toward, sampled);
    slerp(rotation, toward->track ? sampled : rest, share);
}

static void mix_weights(World *world, Entity *entity, const ModelNode *node, const TrackSample *toward, double share) {
    bool changed = false;
    for (uint32_t i = 0; i < node->weight_count; i++) {
        float *weight = &entity->deformer->skin_pose.weights[i];
        double wanted = toward->track ? track_sample_value(toward, i) : node_rest_weights(node)[i];
        float mixed = (float)fmin(fmax((1 - share) * *weight + share * wanted, -1e30), 1e30);
        changed |= mixed != *weight;
        *weight = mixed;
    }
    if (changed) world_mark_weights_edited(world, entity);
}

// Moves the property that `subject` names, unless its node has gone or a program controls it.
static void mix_property(World *world, const Model *model, const Track *subject, TrackSample toward, double share) {
    _Static_assert(LX_CONTROL_WEIGHTS == 1 << PROPERTY_WEIGHTS && LX_CONTROL_SCALE == 1 << PROPERTY_SCALE, "in step");
    Entity *entity = world_find(world, model->nodes[subject->node]);
    if (!entity || entity->controlled >> subject->property & 1) return;
    const ModelNode *node = &model->asset->nodes.at[subject->node];
    const Pose *rest = node_rest_pose(node);
    Pose pose = entity->pose;
    switch (subject->property) {
    case PROPERTY_POSITION: mix_vector(pose.position, &toward, rest->position, share); break;
    case PROPERTY_ROTATION: mix_rotation(pose.rotation, &toward, rest->rotation, share); break;
    case PROPERTY_SCALE: mix_vector(pose.scale, &toward, rest->scale, share); break;
    case PROPERTY_WEIGHTS: mix_weights(world, entity, node, &toward, share); return;
    }
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a needless change does no harm
    if (memcmp(&pose, &entity->pose, sizeof pose) != 0) world_set_pose(world, entity, &pose);
}

const Model *animated_model(const World *world, const Entity *entity) {
    if (entity->model) return entity->model;
    const Entity *owner = world_find(world, entity->origin.owner);
    return owner && owner->model && owner->model->asset == entity->origin.asset ? owner->model : NULL;
}

void world_apply_clip(World *world, const Entity *owner, uint32_t clip, double seconds, double share) {
    const Model *model = animated_model(world, owner);
    const Clip *applied = &model->asset->clips.at[clip];
    for (size_t i = 0; i < applied->tracks.count; i++) {
        const Track *track = &applied->tracks.at[i];
        mix_property(world, model, track, sample_track(track, seconds), share);
    }
}

static const Clip *clip_of(const Model *model, const Playback *playback) {
    return &model->asset->clips.at[playback->settings.clip];
}

// Sets whatever any playback animates to a mix of them all. Where one has no track, it stands for the rest.
static void pose_model(World *world, const Model *model, const Animator *animator) {
    size_t done[MAX_PLAYBACKS]; // Of each one's tracks.
    memset(done, 0, animator->count * sizeof *done);
    for (;;) {
        const Track *subject = NULL;
        for (uint32_t i = 0; i < animator->count; i++) {
            const Clip *clip = clip_of(model, &animator->playbacks[i]);
            if (done[i] < clip->tracks.count &&
                (!subject || track_rank(&clip->tracks.at[done[i]]) < track_rank(subject)))
                subject = &clip->tracks.at[done[i]];
        }
        if (!subject) return;
        for (uint32_t i = animator->count; i--;) {
            const Clip *clip = clip_of(model, &animator->playbacks[i]);
            bool has_it = done[i] < clip->tracks.count && track_rank(&clip->tracks.at[done[i]]) == track_rank(subject);
            TrackSample toward =
                has_it ? sample_track(&clip->tracks.at[done[i]++], animator->playbacks[i].settings.seconds)
                       : (TrackSample){0};
            mix_property(world, model, subject, toward, playback_share(animator, i, 0));
        }
    }
}

// ---- Sleep ----

// The block that an entity's `animator` points into.
typedef struct OwnedAnimator {
    Entity *entity;
    uint64_t serial;
    uint32_t place;   // In the list of those awake, or NONE. One that falls asleep stays there until the next step.
    bool is_running;  // Its clock moved in the latest step.
    ListLink sleeper; // Among those of its model.
    Animator animator;
} OwnedAnimator;

static OwnedAnimator *owned_by(const Entity *entity) { return LINKED(entity->animator, OwnedAnimator, animator); }

static void wake(World *world, OwnedAnimator *owned) {
    AwakeAnimators *awake = &world->animators;
    if (!owned->entity->animator_sleeps) return;
    owned->entity->animator_sleeps = false;
    link_remove(&owned->sleeper);
    if (owned->place != NONE) return;
    owned->place = (uint32_t)awake->list.count++;
    awake->list.at[owned->place] = (AwakeAnimator){owned->serial, owned, owned->entity};
    awake->is_shuffled |= owned->place && awake->list.at[owned->place - 1].serial > owned->serial;
}

static void wake_sleepers(World *world, const Entity *owner) {
    while (owner && owner->sleepers) wake(world, LINKED(owner->sleepers, OwnedAnimator, sleeper));
}

void world_wake_animators(World *world, const Entity *changed) {
    if (changed->animator_sleeps) wake(world, owned_by(changed));
    wake_sleepers(world, changed);
    if (changed->origin.asset) wake_sleepers(world, world_find(world, changed->origin.owner));
}

static void fall_asleep(World *world, OwnedAnimator *owned) {
    Entity *owner = owned->entity->model ? owned->entity : world_find(world, owned->entity->origin.owner);
    owned->entity->animator_sleeps = world->animators.has_sleepers = true;
    if (owner && !owned->animator.is_of_volume) link_insert(&owner->sleepers, &owned->sleeper);
}

static int by_serial(const void *left, const void *right) {
    const AwakeAnimator *a = left, *b = right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

// Leaves those that are awake, in order.
static void tidy(AwakeAnimators *awake) {
    if (!awake->is_shuffled && !awake->has_sleepers) return;
    if (awake->is_shuffled) qsort(awake->list.at, awake->list.count, sizeof *awake->list.at, by_serial);
    awake->is_shuffled = awake->has_sleepers = false;
    uint32_t kept = 0;
    for (size_t i = 0; i < awake->list.count; i++) {
        OwnedAnimator *owned = awake->list.at[i].owned;
        owned->place = owned->entity->animator_sleeps ? NONE : kept;
        if (!owned->entity->animator_sleeps) awake->list.at[kept++] = awake->list.at[i];
    }
    awake->list.count = kept;
}

// ---- Animators ----

// Null for a volume's, and for that of a node that has outlived its model.
static const Model *model_played(const World *world, const Entity *owner) {
    return owner->animator->is_of_volume ? NULL : animated_model(world, owner);
}

static Timeline timeline_of(const Entity *owner, const Model *model, const Playback *playback) {
    if (model) {
        const Clip *clip = clip_of(model, playback);
        return (Timeline){clip->seconds, clip->events.at, clip->events.count};
    }
    const VoxelRig *rig = owner->volume->voxels->rig;
    const VoxelClip *clip = &rig->clips.at[playback->settings.clip];
    return (Timeline){clip->seconds, voxel_clip_events(rig, clip), clip->event_count};
}

// What its clip moved in a model returns to rest, until the model is next posed.
static void drop_playback(World *world, const Entity *owner, uint32_t index) {
    const Model *model = model_played(world, owner);
    const Clip *clip = model ? clip_of(model, &owner->animator->playbacks[index]) : &(Clip){0};
    for (size_t i = 0; i < clip->tracks.count; i++)
        mix_property(world, model, &clip->tracks.at[i], (TrackSample){0}, 1);
    animator_drop(owner->animator, index);
}

// Returns whether its clock has moved.
static bool play(World *world, Entity *owner, double seconds) {
    Animator *animator = owner->animator;
    const Model *model = model_played(world, owner);
    if (!model && !volume_animator(owner)) return false;
    if (!model) world_capture_entity(world, owner);
    bool has_moved = animator->count > 1 && seconds > 0;
    for (Playback *playback = animator->playbacks; playback < animator->playbacks + animator->count; playback++) {
        double at = playback_time_after(playback, timeline_of(owner, model, playback).seconds, seconds);
        has_moved |= at != playback->settings.seconds;
        playback->settings.seconds = at;
        playback->is_starting &= seconds * playback->settings.speed == 0;
    }
    animator->playbacks[0].faded_seconds += seconds;
    for (uint32_t live = animator_live_count(animator); animator->count > live;) drop_playback(world, owner, live);
    if (model) {
        pose_model(world, model, animator);
    } else {
        if (has_moved) world_mark_posed(world, owner);
        world_pose_joints(world, owner, animator);
    }
    return has_moved;
}

static bool list_events(Context *cx, World *world, const Entity *owner, double seconds) {
    const Animator *animator = owner->animator;
    const Model *model = model_played(world, owner);
    if (!model && !volume_animator(owner)) return true;
    for (uint32_t i = animator->count; i--;) {
        Timeline timeline = timeline_of(owner, model, &animator->playbacks[i]);
        if (!playback_list_events(cx, animator, i, &timeline, seconds, owner->id, &world->animation_events))
            return false;
    }
    return true;
}

static bool has_stopped(const World *world, const Entity *owner) {
    const Model *model = model_played(world, owner);
    const Playback *playback = owner->animator->playbacks;
    if (!model && !volume_animator(owner)) return true;
    if (owner->animator->count > 1) return false;
    if (playback->settings.speed == 0) return true;
    double length = timeline_of(owner, model, playback).seconds;
    return !(playback->settings.loop && length > 0) && !playback->is_starting &&
           playback->settings.seconds == (playback->settings.speed < 0 ? 0 : length);
}

// One that has stopped plays once more as it falls asleep, and so wakes itself if it has a pose to put right.
bool world_animate(Context *cx, World *world, double seconds) {
    AwakeAnimators *awake = &world->animators;
    tidy(awake);
    size_t count = awake->list.count;
    world->animation_events.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_AHEAD < count) {
            entity_prefetch(awake->list.at[i + PREFETCH_AHEAD].entity);
            prefetch_bytes(awake->list.at[i + PREFETCH_AHEAD].owned, offsetof(OwnedAnimator, animator.playbacks[1]));
        }
        if (list_events(cx, world, awake->list.at[i].entity, seconds)) continue;
        world->animation_events.count = 0;
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        OwnedAnimator *owned = awake->list.at[i].owned;
        if (!owned->is_running && has_stopped(world, owned->entity)) fall_asleep(world, owned);
        owned->is_running = play(world, owned->entity, seconds);
    }
    return true;
}

void world_set_bone_control(World *world, Entity *bone, uint32_t controlled) {
    bone->controlled = controlled;
    world_wake_animators(world, bone);
    world_outdate_skin_poses(world, bone);
}

const lx_animation_event *world_animation_events(const World *world, size_t *count) {
    *count = world->animation_events.count;
    return world->animation_events.at;
}

void world_remove_animator(World *world, Entity *entity) {
    if (!entity->animator) return;
    if (entity->animator->is_of_volume) world_mark_dirty(world, entity);
    AwakeAnimators *awake = &world->animators;
    OwnedAnimator *owned = owned_by(entity);
    link_remove(&owned->sleeper);
    if (owned->place != NONE) {
        AwakeAnimator last = awake->list.at[--awake->list.count];
        awake->is_shuffled |= last.owned != owned;
        awake->list.at[last.owned->place = owned->place] = last;
    }
    awake->total--;
    entity->animator = NULL;
    entity->animator_sleeps = false;
    mem_free(owned);
}

bool world_restore_animator(Context *cx, World *world, Entity *owner, const Animator *state) {
    AwakeAnimators *awake = &world->animators;
    OwnedAnimator *added = array_reserve(cx, &awake->list, awake->total + 1) ? NEW(cx, OwnedAnimator, 1) : NULL;
    if (!added) return false;
    *added = (OwnedAnimator){owner, awake->next_serial++, NONE, .animator = *state};
    awake->total++;
    owner->animator = &added->animator;
    owner->animator_sleeps = true;
    wake(world, added);
    if (state->is_of_volume) world_mark_dirty(world, owner);
    return true;
}

static void stop(World *world, Entity *owner) {
    if (volume_animator(owner)) world_pose_joints(world, owner, NULL);
    while (owner->animator && owner->animator->count) drop_playback(world, owner, 0);
    world_remove_animator(world, owner);
}

bool world_set_animator(Context *cx, World *world, Entity *owner, const lx_animator *settings) {
    world_capture_entity(world, owner);
    bool is_of_volume = owner->volume && voxel_clip_count(owner->volume->voxels);
    if (settings && is_of_volume && !voxels_check_posable(cx, owner->volume->voxels)) return false;
    bool suits = owner->animator && (is_of_volume ? volume_animator(owner) != NULL : !owner->animator->is_of_volume);
    if (!settings || !suits) stop(world, owner);
    if (!settings) return true;
    if (!suits && !world_restore_animator(cx, world, owner, &(Animator){.is_of_volume = is_of_volume})) return false;
    Animator *animator = owner->animator;
    if (animator->count == MAX_PLAYBACKS && settings->clip != animator->playbacks[0].settings.clip)
        drop_playback(world, owner, animator_faintest(animator));
    animator_play(animator, settings);
    if (is_of_volume) world_mark_posed(world, owner);
    wake(world, owned_by(owner));
    play(world, owner, 0);
    return true;
}
