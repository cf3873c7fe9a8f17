#include "gpu_scene/staged_upload.h"

#include "gpu_scene/sources.h"

#define BYTES_A_STEP ((size_t)2 << 20)
#define BYTES_LIKE_A_BUFFER ((size_t)16 << 10) // Making one takes about as long as sending this many.

static bool add_instance(Context *cx, StagedUpload *staged, const GpuScene *scene, const InstanceDesc *source) {
    MaterialTraits traits = material_traits(source->material);
    AccelInstance traced = accel_instance_from(scene, source, traits);
    bool built = traced.mask && !source->skin_pose;
    return array_push(cx, &staged->drafts.instances[ACCEL_OPAQUE],
                      built && !traits.non_opaque ? traced : (AccelInstance){0}) &&
           array_push(cx, &staged->drafts.instances[ACCEL_NON_OPAQUE],
                      built && traits.non_opaque ? traced : (AccelInstance){0}) &&
           uploads_add_geometry(cx, &staged->uploads, scene, source->geometry);
}

static bool add_entity(Context *cx, StagedUpload *staged, const GpuScene *scene, World *world, Entity *entity,
                       const PlacedMesh *baked) {
    bool lit = baked && world_find(world, baked->entity) == entity && baked->mesh == entity->renderer->mesh;
    EntityInstances instances = entity_instances(world, entity, lit ? baked->lightmap : NULL);
    if (!array_reserve(cx, &staged->entities, staged->entities.count + 1)) return false;
    staged->entities.at[staged->entities.count++] = (StagedEntity){entity->id.index, retain(instances.mesh)};
    for (uint32_t i = 0; i < instances.mesh->primitive_count; i++)
        if (!add_instance(cx, staged, scene, entity_instance(&instances, i))) return false;
    return true;
}

static bool add_entities(Context *cx, StagedUpload *staged, const GpuScene *scene, World *world,
                         const Snapshot *baked) {
    OWNED Map baked_by_index = {0};
    for (uint32_t i = 0; i < baked->meshes.count; i++)
        if (!map_put(cx, &baked_by_index, baked->meshes.at[i].entity.index, i)) return false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        uint32_t place = map_get(&baked_by_index, entity->id.index);
        if (entity->renderer &&
            !add_entity(cx, staged, scene, world, entity, place == MAP_ABSENT ? NULL : &baked->meshes.at[place]))
            return false;
    }
    return true;
}

static void *prebuild_accels(void *user) {
    StagedUpload *staged = user;
    PrebuiltAccels *drafts = &staged->drafts;
    staged->drafted = true;
    for (AccelKind kind = 0; kind < ACCEL_KINDS && staged->drafted; kind++)
        staged->drafted = accel_prebuild(&staged->cx, staged->device, drafts->instances[kind].at,
                                         (uint32_t)drafts->instances[kind].count, &drafts->accels[kind]);
    staged->thread_done = true;
    return NULL;
}

StagedUpload *staged_upload_start(Context *cx, const GpuScene *scene, World *world, const Snapshot *baked,
                                  const BakedLighting *lighting) {
    StagedUpload *staged = NEW(cx, StagedUpload, 1);
    if (!staged) return NULL;
    *staged = (StagedUpload){.lighting = retain(lighting), .device = scene->device, .cx = context_fork(cx)};
    memcpy(staged->origin, scene->origin, sizeof staged->origin);
    if (add_entities(cx, staged, scene, world, baked) && uploads_add_lighting(cx, &staged->uploads, lighting)) {
        staged->joinable = pthread_create(&staged->thread, NULL, prebuild_accels, staged) == 0;
        if (!staged->joinable) prebuild_accels(staged);
        return staged;
    }
    staged_upload_free(staged);
    return NULL;
}

// The sync may send the same array meanwhile, so it is looked for at each step.
static bool send_upload(Context *cx, StagedUpload *staged, GpuScene *scene, size_t *allowance) {
    Upload upload = staged->uploads.at[staged->next_upload];
    Residents *residents = &scene->store->residents;
    Buffer *partial = &staged->partial;
    if (residents_find(residents, upload.asset, pointer_key(upload.data))) {
        buffer_free(partial);
    } else if (!partial->device && upload.size <= *allowance) {
        *allowance -= smaller_size(upload.size + BYTES_LIKE_A_BUFFER, *allowance);
        if (!scene_borrow(cx, scene, upload.asset, upload.data, upload.size, &(void *){0})) return false;
    } else {
        if ((!partial->device && !buffer_create(cx, scene->device, upload.size, partial)) ||
            !buffer_write_some(cx, partial, 0, (Span){upload.data, upload.size}, &staged->sent_bytes, allowance))
            return false;
        if (staged->sent_bytes < upload.size) return true;
        Buffer whole = *partial;
        *partial = (Buffer){0};
        if (!residents_add(cx, residents, upload.asset, pointer_key(upload.data), whole)) return false;
    }
    staged->sent_bytes = 0;
    staged->next_upload++;
    return true;
}

bool staged_upload_advance(Context *cx, StagedUpload *staged, GpuScene *scene) {
    size_t allowance = device_info(scene->device)->kind == LX_DEVICE_CPU ? SIZE_MAX : BYTES_A_STEP;
    while (allowance && staged->next_upload < staged->uploads.count)
        if (!send_upload(cx, staged, scene, &allowance)) return false;
    if (!allowance || !staged->thread_done) return true;
    if (!staged->drafted) {
        cx->error = staged->cx.error;
        return false;
    }
    for (Accel *accel = staged->drafts.accels; accel < staged->drafts.accels + ACCEL_KINDS; accel++) {
        if (!accel_send(cx, accel, &allowance)) return false;
        if (!accel->address) return true;
    }
    staged->ready = true;
    return true;
}

void staged_upload_free(StagedUpload *staged) {
    if (!staged) return;
    if (staged->joinable) pthread_join(staged->thread, NULL);
    for (AccelKind kind = 0; kind < ACCEL_KINDS; kind++) {
        accel_free(&staged->drafts.accels[kind]);
        array_free(&staged->drafts.instances[kind]);
    }
    for (size_t i = 0; i < staged->entities.count; i++) release(staged->entities.at[i].mesh);
    array_free(&staged->entities);
    array_free(&staged->uploads);
    buffer_free(&staged->partial);
    release(staged->lighting);
    mem_free(staged);
}
