#include "gpu_scene/prebuilt_accels.h"

enum { TRIANGLES_PER_STEP = 2048 }; // In the meshes that get trees, besides as many as have come since the last step.

static const AccelInstance NO_INSTANCE;

bool prebuilt_add(Context *cx, PrebuiltAccels *prebuilt, const AccelInstance *instance, AccelKind kind,
                  bool *is_left_out) {
    *is_left_out = instance->mask && (instance->deformed.stamp || (kind != ACCEL_OPAQUE && !prebuilt->has_non_opaque));
    if (*is_left_out || !instance->mask) instance = &NO_INSTANCE;
    AccelInstance listed = *instance;
    listed.in_haste = false;
    for (AccelKind other = 0; other < (prebuilt->has_non_opaque ? ACCEL_KINDS : 1); other++)
        if (!array_push(cx, &prebuilt->instances[other], other == kind ? listed : NO_INSTANCE)) return false;
    return accels_add_built(cx, &prebuilt->accels, instance, kind);
}

const AccelInstance *prebuilt_instance(const PrebuiltAccels *prebuilt, uint32_t index) {
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++)
        if (index < prebuilt->instances[kind].count && prebuilt->instances[kind].at[index].mask)
            return &prebuilt->instances[kind].at[index];
    return &NO_INSTANCE;
}

// ---- The thread ----

static void start_thread(PrebuiltAccels *prebuilt, void (*run)(void *user)) {
    os_thread_join(&prebuilt->thread);
    prebuilt->is_busy = true;
    if (!os_thread_start(&prebuilt->thread, run, prebuilt)) run(prebuilt);
}

static void build(void *user) {
    PrebuiltAccels *prebuilt = user;
    prebuilt->built = true;
    for (AccelKind kind = 0; kind < ACCEL_KINDS && prebuilt->built; kind++)
        prebuilt->built = accel_prebuild(&prebuilt->cx, prebuilt->device, prebuilt->instances[kind].at,
                                         (uint32_t)prebuilt->instances[kind].count, &prebuilt->accels.accels[kind]);
    prebuilt->is_busy = false;
}

void prebuilt_build(Context *cx, PrebuiltAccels *prebuilt, bool in_background) {
    prebuilt->cx = context_fork(cx);
    if (in_background) {
        prebuilt->cx.task = &prebuilt->task;
        start_thread(prebuilt, build);
    } else {
        build(prebuilt);
    }
}

static void free_contents(void *user) {
    PrebuiltAccels *prebuilt = user;
    accels_free(&prebuilt->accels);
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) array_free(&prebuilt->instances[kind]);
    array_free(&prebuilt->wanted);
    mem_free(TAKE(prebuilt->task.log));
    prebuilt->is_busy = false;
}

void prebuilt_free_later(PrebuiltAccels *prebuilt) {
    for (AccelKind kind = 0; kind < ACCEL_KINDS && device_info(prebuilt->device)->kind != LX_DEVICE_CPU; kind++)
        accel_free(&prebuilt->accels.accels[kind]);
    start_thread(prebuilt, free_contents);
}

void prebuilt_free(PrebuiltAccels *prebuilt) {
    prebuilt->task.cancelled = true;
    os_thread_join(&prebuilt->thread);
    free_contents(prebuilt);
}

// ---- Meshes' trees ----

// Of a HeldGeometry's `trees`. Each structure has its own, and another for deformed instances.
static uint8_t tree_bit(const AccelInstance *traced, AccelKind kind) {
    return (uint8_t)(1u << (kind + (traced->deformed.stamp ? ACCEL_KINDS : 0)));
}

static uint8_t wanted_bit(const AccelInstance *traced, AccelKind kind) {
    return (uint8_t)(tree_bit(traced, kind) << 4);
}

bool prebuilt_want_tree(Context *cx, PrebuiltAccels *prebuilt, uint32_t index, const AccelInstance *traced,
                        AccelKind kind) {
    if (!traced->mask) return true;
    HeldGeometry *held = accels_hold(cx, &prebuilt->accels, traced->geometry);
    if (!held) return false;
    if (held->trees & wanted_bit(traced, kind)) return true;
    held->trees |= wanted_bit(traced, kind);
    prebuilt->wanted_triangles += traced->triangle_count;
    return array_push(cx, &prebuilt->wanted, (WantedTree){index, kind});
}

// A structure keeps the tree of a mesh that has been dynamic, so the instances come and go.
static bool visit_structure(Context *cx, Accel *accel, const AccelInstance *traced, const Indices *visitors) {
    uint32_t count = (uint32_t)visitors->count;
    InstanceChanges coming = {.instances = traced, .dynamic = visitors->at, .dynamic_count = count};
    InstanceChanges going = {.instances = traced, .gone = visitors->at, .gone_count = count};
    return !count || (accel_update(cx, accel, &coming) && accel_update(cx, accel, &going));
}

// An instance may have changed since it was wanted, and is taken as it is now.
static bool build_some_trees(Context *cx, PrebuiltAccels *prebuilt, const AccelInstance *traced, size_t instance_count,
                             uint64_t budget) {
    OWNED Indices opaque = {0};
    OWNED Indices non_opaque = {0};
    for (uint64_t spent = 0; prebuilt->wanted.count && spent < budget;) {
        WantedTree next = prebuilt->wanted.at[--prebuilt->wanted.count];
        const AccelInstance *instance = next.index < instance_count ? &traced[next.index] : &NO_INSTANCE;
        if (!instance->mask) continue;
        HeldGeometry *held = accels_hold(cx, &prebuilt->accels, instance->geometry);
        if (!held) return false;
        if (held->trees & tree_bit(instance, next.kind)) continue;
        held->trees |= tree_bit(instance, next.kind);
        spent += instance->triangle_count;
        if (!array_push(cx, next.kind == ACCEL_OPAQUE ? &opaque : &non_opaque, next.index)) return false;
    }
    return visit_structure(cx, &prebuilt->accels.accels[ACCEL_OPAQUE], traced, &opaque) &&
           visit_structure(cx, &prebuilt->accels.accels[ACCEL_NON_OPAQUE], traced, &non_opaque);
}

bool prebuilt_step(Context *cx, PrebuiltAccels *prebuilt, const AccelInstance *traced, size_t instance_count,
                   size_t *allowance, bool *ready) {
    uint64_t budget = TRIANGLES_PER_STEP + prebuilt->wanted_triangles;
    prebuilt->wanted_triangles = 0;
    *ready = false;
    if (prebuilt->is_busy) return true;
    if (!prebuilt->built) {
        cx->error = prebuilt->cx.error;
        return false;
    }
    for (Accel *accel = prebuilt->accels.accels; accel < prebuilt->accels.accels + ACCEL_KINDS; accel++) {
        if (!accel_send(cx, accel, allowance)) return false;
        if (!accel->address) return true;
    }
    if (!build_some_trees(cx, prebuilt, traced, instance_count, budget)) return false;
    *ready = !prebuilt->wanted.count;
    return true;
}
