#include "world/animator.h"

#include "world/deformer.h"
#include "world/internal.h"

// Where a property's value comes from: a sample of a track, or with no track the node's rest.
static TrackSample sample_or_rest(const Track *track, double seconds) {
    return track ? sample_track(track, seconds) : (TrackSample){0};
}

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

// Sets whatever either clip animates to a mix of the two. Where one has no track, or is null, it stands for the rest.
static void cross_fade(World *world, const Model *model, const lx_animator *from, const lx_animator *to, double share) {
    const Clip *a = &model->asset->clips.at[from->clip], *b = to ? &model->asset->clips.at[to->clip] : &(Clip){0};
    for (size_t i = 0, k = 0; i < a->tracks.count || k < b->tracks.count;) {
        uint64_t rank_a = i < a->tracks.count ? track_rank(&a->tracks.at[i]) : UINT64_MAX;
        uint64_t rank_b = k < b->tracks.count ? track_rank(&b->tracks.at[k]) : UINT64_MAX;
        const Track *subject = rank_a <= rank_b ? &a->tracks.at[i] : &b->tracks.at[k];
        const Track *older = rank_a <= rank_b ? &a->tracks.at[i++] : NULL;
        const Track *newer = rank_b <= rank_a ? &b->tracks.at[k++] : NULL;
        if (share < 1) mix_property(world, model, subject, sample_or_rest(older, from->seconds), 1);
        mix_property(world, model, subject, sample_or_rest(newer, to ? to->seconds : 0), share);
    }
}

static void advance(const Model *model, lx_animator *head, double seconds) {
    double length = model->asset->clips.at[head->clip].seconds, at = head->seconds + seconds * head->speed;
    if (head->loop && length > 0) at = fmod(at, length) + (at < 0 ? length : 0);
    head->seconds = fmin(fmax(at, 0), length);
}

static void play(World *world, const Entity *owner, double seconds) {
    Animator *animator = owner->animator;
    const Model *model = animated_model(world, owner);
    if (!model) return; // A node has outlived its model.
    advance(model, &animator->playing, seconds);
    if (isinf(animator->faded_seconds)) {
        world_apply_clip(world, owner, animator->playing.clip, animator->playing.seconds, 1);
        return;
    }
    advance(model, &animator->fading, seconds);
    animator->faded_seconds += seconds;
    bool over = animator->faded_seconds >= animator->playing.fade_seconds;
    cross_fade(world, model, &animator->fading, &animator->playing,
               over ? 1 : animator->faded_seconds / animator->playing.fade_seconds);
    if (over) animator->faded_seconds = INFINITY;
}

void world_animate(World *world, double seconds) {
    for (size_t i = 0; i < world->animators.count; i++) play(world, world->animators.at[i], seconds);
}

void world_remove_animator(World *world, Entity *entity) {
    if (!entity->animator) return;
    world_unlist(&world->animators, entity);
    mem_free(TAKE(entity->animator));
}

bool world_restore_animator(Context *cx, World *world, Entity *owner, const Animator *state) {
    OWNED Animator *added = COPY(cx, state, 1);
    if (!added || !array_push(cx, &world->animators, owner)) return false;
    owner->animator = TAKE(added);
    return true;
}

bool world_set_animator(Context *cx, World *world, Entity *owner, const lx_animator *settings) {
    Animator *animator = owner->animator;
    const Model *model = animated_model(world, owner);
    if (animator && model && (!settings || settings->clip != animator->playing.clip)) {
        if (!isinf(animator->faded_seconds)) cross_fade(world, model, &animator->fading, NULL, 1);
        if (!settings) cross_fade(world, model, &animator->playing, NULL, 1);
        animator->fading = animator->playing;
        animator->faded_seconds = 0;
    }
    if (!settings) {
        world_remove_animator(world, owner);
        return true;
    }
    if (!animator && !world_restore_animator(cx, world, owner, &(Animator){.faded_seconds = INFINITY})) return false;
    owner->animator->playing = *settings;
    play(world, owner, 0);
    return true;
}
