#include "gpu_scene/store.h"

#define SMALLEST_BACKDROP (1.0f / 64) // Of the size of the level, with its ground.
#define SLACK 0.02f                   // Of a backdrop's size. A half dome may start a little above the ground.
#define FAR_LARGER 4.0f // A backdrop that the ground runs out of is this many times the size of what it holds.
#define RESIZED 0.1f    // A candidate whose size changes by this share is judged again at once.

enum { SAMPLE_SIZE = 1024, MOST_CANDIDATES = 64 };

static float size_of(Bounds box) { return largest(box.max - box.min); }

void backdrop_store_empty(BackdropStore *store) {
    store->candidates.count = store->changes = store->new_changes = 0;
    store->other_unlit = store->reach = BOUNDS_EMPTY;
    store->least_candidate = 0;
    memset(store->farthest, 0xff, sizeof store->farthest);
}

void backdrop_store_free(BackdropStore *store) {
    array_free(&store->candidates);
    array_free(&store->lit);
    array_free(&store->unlit);
}

// ---- Following the scene ----

void backdrops_note_lit(BackdropStore *store, uint32_t thing, Bounds box) {
    if (!(largest(max3(store->reach.min - box.min, box.max - store->reach.max)) > 0)) return;
    for (int axis = 0; axis < 3; axis++) {
        if (box.min[axis] < store->reach.min[axis]) store->farthest[0][axis] = thing;
        if (box.max[axis] > store->reach.max[axis]) store->farthest[1][axis] = thing;
    }
    store->reach = bounds_join(store->reach, box);
}

static bool is_shown_unlit(const SceneStore *store, uint32_t instance) {
    return store->traced.at[instance].mask && store->states.at[instance].unlit;
}

// Makes room among the candidates for one of that size, unless none is smaller.
static bool make_room(SceneStore *store, float size) {
    Indices *candidates = &store->backdrops.candidates;
    if (candidates->count < MOST_CANDIDATES) return true;
    uint32_t *least = NULL;
    for (uint32_t *at = candidates->at; at < candidates->at + candidates->count; at++) {
        float its_size = is_shown_unlit(store, *at) ? size_of(store->states.at[*at].bounds) : 0;
        if (its_size < size && !store->states.at[*at].is_backdrop) least = at, size = its_size;
    }
    store->backdrops.least_candidate = size;
    if (!least) return false;
    store->states.at[*least].may_be_backdrop = false;
    if (size > 0)
        store->backdrops.other_unlit = bounds_join(store->backdrops.other_unlit, store->states.at[*least].bounds);
    *least = candidates->at[--candidates->count];
    return true;
}

static bool add_candidate(Context *cx, SceneStore *store, uint32_t instance) {
    if (store->states.at[instance].may_be_backdrop) return true;
    store->states.at[instance].may_be_backdrop = true;
    return array_push(cx, &store->backdrops.candidates, instance);
}

bool scene_note_unlit(Context *cx, GpuScene *scene, uint32_t instance, Bounds box, bool is_new) {
    SceneStore *store = scene->store;
    BackdropStore *backdrops = &store->backdrops;
    const InstanceState *state = &store->states.at[instance];
    float size = size_of(box), former_size = size_of(state->bounds);
    bool is_large = state->is_backdrop || size >= SMALLEST_BACKDROP * size_of(backdrops->reach);
    if (state->may_be_backdrop) {
        backdrops_note_change(backdrops, is_large && (is_new || fabsf(size - former_size) > RESIZED * former_size));
        return true;
    }
    // One that is small beside the level may not stay so.
    if ((is_new || size > former_size) && (is_large || size > backdrops->least_candidate) && make_room(store, size)) {
        backdrops_note_change(backdrops, is_large);
        return add_candidate(cx, store, instance);
    }
    backdrops->other_unlit = bounds_join(backdrops->other_unlit, box);
    return true;
}

// ---- Gathering ----

// Empty for a thing that is not shown, or not lit.
static Bounds lit_bounds(const SceneStore *store, uint32_t thing) {
    uint32_t index = thing & ~LIT_VOLUME;
    if (has(thing, LIT_VOLUME)) {
        const VolumeLeaf *leaf = index < store->volumes.placed.count ? &store->volumes.placed.at[index].leaf : NULL;
        return leaf && leaf->kind ? leaf->bounds : BOUNDS_EMPTY;
    }
    bool is_lit = index < store->states.count && store->traced.at[index].mask && !store->states.at[index].unlit;
    return is_lit ? store->states.at[index].bounds : BOUNDS_EMPTY;
}

static bool add_lit(Context *cx, SceneStore *store, uint32_t thing) {
    Bounds box = lit_bounds(store, thing);
    store->backdrops.visited++;
    if (bounds_empty(box)) return true;
    backdrops_note_lit(&store->backdrops, thing, box);
    return array_push(cx, &store->backdrops.lit, box);
}

// Whether what reached farthest has gone or come back, as a thing that falls out of the level does.
static bool may_have_shrunk(const SceneStore *store) {
    const BackdropStore *backdrops = &store->backdrops;
    Bounds now = BOUNDS_EMPTY;
    for (int i = 0; i < 6; i++) now = bounds_join(now, lit_bounds(store, backdrops->farthest[i / 3][i % 3]));
    return !bounds_empty(backdrops->reach) && size_of(now) < size_of(backdrops->reach) / 2;
}

// One thing from each run of `stride`. Levels are regular, so it is not always the first.
static bool sample_lit(Context *cx, SceneStore *store, uint32_t kind, size_t count, uint32_t stride) {
    for (uint32_t first = 0; first < count; first += stride)
        if (!add_lit(cx, store, kind | (first + (uint32_t)(hash_u64(first) % stride)))) return false;
    return true;
}

static bool gather(Context *cx, SceneStore *store, bool all) {
    BackdropStore *backdrops = &store->backdrops;
    uint32_t farthest[6],
        stride = all ? 1 : (uint32_t)((store->states.count + store->volumes.placed.count) / SAMPLE_SIZE) + 1;
    memcpy(farthest, backdrops->farthest, sizeof farthest);
    backdrops->lit.count = backdrops->unlit.count = 0;
    backdrops->reach = BOUNDS_EMPTY;
    for (size_t i = 0; !all && i < COUNT_OF(farthest); i++) {
        bool is_repeated = false;
        for (size_t k = 0; k < i; k++) is_repeated |= farthest[k] == farthest[i];
        if (!is_repeated && !add_lit(cx, store, farthest[i])) return false;
    }
    for (uint32_t i = 0; i < (all ? store->states.count : backdrops->candidates.count); i++) {
        uint32_t instance = all ? i : backdrops->candidates.at[i];
        if (is_shown_unlit(store, instance) && !array_push(cx, &backdrops->unlit, instance)) return false;
    }
    return sample_lit(cx, store, 0, store->states.count, stride) &&
           sample_lit(cx, store, LIT_VOLUME, store->volumes.placed.count, stride);
}

// ---- Judging ----

// It is open below, where a half dome has no floor.
static bool stands_within(Bounds inner, Bounds outer) {
    float slack = SLACK * size_of(outer);
    return inner.min[0] >= outer.min[0] && inner.max[0] <= outer.max[0] && inner.min[2] >= outer.min[2] &&
           inner.max[2] <= outer.max[2] && inner.max[1] < outer.max[1] - slack && inner.max[1] >= outer.min[1] - slack;
}

static bool surrounds_level(const BackdropStore *store, Bounds box) {
    Bounds held = BOUNDS_EMPTY;
    size_t outside = 0, count = store->lit.count;
    for (size_t i = 0; i < count && 2 * outside <= count; i++) {
        if (stands_within(store->lit.at[i], box))
            held = bounds_join(held, store->lit.at[i]);
        else
            outside++;
    }
    return count && (!outside || (2 * outside <= count && size_of(box) >= FAR_LARGER * size_of(held)));
}

static bool set_backdrop(Context *cx, SceneStore *store, uint32_t index, bool is_backdrop) {
    InstanceState *state = &store->states.at[index];
    if (state->is_backdrop == is_backdrop) return true;
    state->is_backdrop = is_backdrop;
    AccelInstance traced = store->traced.at[index];
    traced.mask = (traced.mask & ~state->shadow_mask) | (is_backdrop ? 0 : state->shadow_mask);
    return (is_backdrop || bulbs_note_glow(cx, &store->bulbs, state->bounds)) && add_candidate(cx, store, index) &&
           scene_follow_instance(cx, store, index, &traced, state->kind);
}

// A skybox may be a mesh for each face, so the largest unlit meshes are also tried as one. Returns the least size of
// those, or infinity if they are no skybox.
static float skybox_face_size(const SceneStore *store) {
    const Indices *unlit = &store->backdrops.unlit;
    float most = 0;
    for (size_t i = 0; i < unlit->count; i++) most = maxf(most, size_of(store->states.at[unlit->at[i]].bounds));
    Bounds skybox = BOUNDS_EMPTY;
    for (size_t i = 0; i < unlit->count; i++) {
        Bounds box = store->states.at[unlit->at[i]].bounds;
        if (size_of(box) >= most / 2) skybox = bounds_join(skybox, box);
    }
    return size_of(skybox) <= 2 * most && surrounds_level(&store->backdrops, skybox) ? most / 2 : INFINITY;
}

static bool judge(Context *cx, GpuScene *scene, bool all) {
    SceneStore *store = scene->store;
    const BackdropStore *backdrops = &store->backdrops;
    for (size_t i = 0; i < backdrops->candidates.count; i++) {
        uint32_t instance = backdrops->candidates.at[i];
        if (!store->states.at[instance].unlit && !set_backdrop(cx, store, instance, false)) return false;
    }
    float face_size = skybox_face_size(store), least_size = SMALLEST_BACKDROP * size_of(backdrops->reach);
    Bounds bounds = all ? backdrops->reach : bounds_join(backdrops->reach, backdrops->other_unlit);
    bool has_new_backdrop = false;
    for (size_t i = 0; i < backdrops->unlit.count; i++) {
        const InstanceState *state = &store->states.at[backdrops->unlit.at[i]];
        float size = size_of(state->bounds);
        bool is_backdrop = size >= face_size || (size >= least_size && surrounds_level(backdrops, state->bounds));
        if (!is_backdrop) bounds = bounds_join(bounds, state->bounds);
        has_new_backdrop |= is_backdrop && !state->is_backdrop;
        if (!set_backdrop(cx, store, backdrops->unlit.at[i], is_backdrop)) return false;
    }
    // Ray offsets follow the scene's bounds, so those shrink only to leave a backdrop out, and not whenever something
    // hides.
    scene->bounds = has_new_backdrop ? bounds : bounds_join(scene->bounds, bounds);
    return true;
}

bool scene_find_backdrops(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    BackdropStore *backdrops = &store->backdrops;
    if (backdrops->candidates.count && may_have_shrunk(store)) backdrops_note_change(backdrops, true);
    bool all = store->options.for_bake || scene->instance_count <= SAMPLE_SIZE ||
               backdrops->new_changes >= scene->instance_count / 2;
    backdrops->changes += backdrops->new_changes;
    backdrops->new_changes = 0;
    bool is_due = backdrops->changes && (all || backdrops->is_urgent || backdrops->changes >= SAMPLE_SIZE / 2);
    if (!is_due || !backdrops->candidates.count || store->stage == SCENE_FILLING) return true;
    backdrops->changes = 0;
    backdrops->is_urgent = false;
    return gather(cx, store, all) && judge(cx, scene, all);
}

bool gpu_scene_is_backdrop(const GpuScene *scene, uint32_t instance) {
    return scene->store->states.at[instance].is_backdrop;
}
