#include "scene/forecast.h"

#include "scene/sources.h"

#define BYTES_A_STEP ((size_t)2 << 20)
#define BYTES_LIKE_A_BUFFER ((size_t)16 << 10) // Making one takes about as long as sending this many.

static bool add_part(Context *cx, Forecast *forecast, const DeviceScene *scene, const PartSource *source) {
    MaterialTraits traits = material_traits(source->material);
    TracedPart traced = traced_part_from(scene, source, traits);
    bool built = traced.mask && !source->posture;
    return array_push(cx, &forecast->drafts.parts[TRACER_SOLID], built && !traits.sheer ? traced : (TracedPart){0}) &&
           array_push(cx, &forecast->drafts.parts[TRACER_SHEER], built && traits.sheer ? traced : (TracedPart){0}) &&
           loans_add_geometry(cx, &forecast->loans, scene, source->geometry);
}

static bool add_entity(Context *cx, Forecast *forecast, const DeviceScene *scene, World *world, Entity *entity,
                       const PlacedMesh *baked) {
    bool lit = baked && world_find(world, baked->entity) == entity && baked->mesh == entity->renderer->mesh;
    EntityParts parts = entity_parts(world, entity, lit ? baked->lightmap : NULL);
    if (!array_reserve(cx, &forecast->entities, forecast->entities.count + 1)) return false;
    forecast->entities.at[forecast->entities.count++] = (ForecastEntity){entity->id.index, retain(parts.mesh)};
    for (uint32_t i = 0; i < parts.mesh->primitive_count; i++)
        if (!add_part(cx, forecast, scene, entity_part(&parts, i))) return false;
    return true;
}

static bool add_entities(Context *cx, Forecast *forecast, const DeviceScene *scene, World *world,
                         const Snapshot *baked) {
    OWNED Map baked_by_index = {0};
    for (uint32_t i = 0; i < baked->meshes.count; i++)
        if (!map_put(cx, &baked_by_index, baked->meshes.at[i].entity.index, i)) return false;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        uint32_t place = map_get(&baked_by_index, entity->id.index);
        if (entity->renderer &&
            !add_entity(cx, forecast, scene, world, entity, place == MAP_ABSENT ? NULL : &baked->meshes.at[place]))
            return false;
    }
    return true;
}

static void *draft_tracers(void *user) {
    Forecast *forecast = user;
    TracerDrafts *drafts = &forecast->drafts;
    forecast->drafted = true;
    for (TracerKind kind = 0; kind < TRACER_KINDS && forecast->drafted; kind++)
        forecast->drafted = tracer_draft(&forecast->cx, forecast->device, drafts->parts[kind].at,
                                         (uint32_t)drafts->parts[kind].count, &drafts->tracers[kind]);
    forecast->thread_done = true;
    return NULL;
}

Forecast *forecast_start(Context *cx, const DeviceScene *scene, World *world, const Snapshot *baked,
                         const BakedLighting *lighting) {
    Forecast *forecast = NEW(cx, Forecast, 1);
    if (!forecast) return NULL;
    *forecast = (Forecast){.lighting = retain(lighting), .device = scene->device, .cx = context_fork(cx)};
    memcpy(forecast->origin, scene->origin, sizeof forecast->origin);
    if (add_entities(cx, forecast, scene, world, baked) && loans_add_lighting(cx, &forecast->loans, lighting)) {
        forecast->joinable = pthread_create(&forecast->thread, NULL, draft_tracers, forecast) == 0;
        if (!forecast->joinable) draft_tracers(forecast);
        return forecast;
    }
    forecast_free(forecast);
    return NULL;
}

// The sync may send the same array meanwhile, so it is looked for at each step.
static bool send_loan(Context *cx, Forecast *forecast, DeviceScene *scene, size_t *allowance) {
    Loan loan = forecast->loans.at[forecast->next_loan];
    Residents *residents = &scene->store->residents;
    Buffer *partial = &forecast->partial;
    if (residents_find(residents, loan.asset, pointer_key(loan.data))) {
        buffer_free(partial);
    } else if (!partial->device && loan.size <= *allowance) {
        *allowance -= smaller_size(loan.size + BYTES_LIKE_A_BUFFER, *allowance);
        if (!scene_borrow(cx, scene, loan.asset, loan.data, loan.size, &(void *){0})) return false;
    } else {
        if ((!partial->device && !buffer_create(cx, scene->device, loan.size, partial)) ||
            !buffer_write_some(cx, partial, 0, (Span){loan.data, loan.size}, &forecast->sent_bytes, allowance))
            return false;
        if (forecast->sent_bytes < loan.size) return true;
        Buffer whole = *partial;
        *partial = (Buffer){0};
        if (!residents_add(cx, residents, loan.asset, pointer_key(loan.data), whole)) return false;
    }
    forecast->sent_bytes = 0;
    forecast->next_loan++;
    return true;
}

bool forecast_advance(Context *cx, Forecast *forecast, DeviceScene *scene) {
    size_t allowance = device_info(scene->device)->kind == LX_DEVICE_CPU ? SIZE_MAX : BYTES_A_STEP;
    while (allowance && forecast->next_loan < forecast->loans.count)
        if (!send_loan(cx, forecast, scene, &allowance)) return false;
    if (!allowance || !forecast->thread_done) return true;
    if (!forecast->drafted) {
        cx->error = forecast->cx.error;
        return false;
    }
    for (Tracer *tracer = forecast->drafts.tracers; tracer < forecast->drafts.tracers + TRACER_KINDS; tracer++) {
        if (!tracer_send(cx, tracer, &allowance)) return false;
        if (!tracer->address) return true;
    }
    forecast->ready = true;
    return true;
}

void forecast_free(Forecast *forecast) {
    if (!forecast) return;
    if (forecast->joinable) pthread_join(forecast->thread, NULL);
    for (TracerKind kind = 0; kind < TRACER_KINDS; kind++) {
        tracer_free(&forecast->drafts.tracers[kind]);
        array_free(&forecast->drafts.parts[kind]);
    }
    for (size_t i = 0; i < forecast->entities.count; i++) release(forecast->entities.at[i].mesh);
    array_free(&forecast->entities);
    array_free(&forecast->loans);
    buffer_free(&forecast->partial);
    release(forecast->lighting);
    mem_free(forecast);
}
