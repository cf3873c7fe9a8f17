// Picking: runs pick_ray, and reads its result back without waiting.
#include "render/picker.h"

#include "shaders/frame/pick_ray.h"

static bool send_rejected(Context *cx, Picker *picker, Device *device, World *world, const lx_pick_options *options) {
    Indices *words = &picker->rejected;
    words->count = 0;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer) {
        uint32_t index = entity->id.index;
        while (words->count <= index / 32)
            if (!array_push(cx, words, 0)) return false;
        if (!entity_can_be_picked(entity, options)) words->at[index / 32] |= 1u << index % 32;
    }
    size_t size = words->count * sizeof *words->at;
    return buffer_reserve(cx, device, size, 0, &picker->rejected_buffer) &&
           buffer_write(cx, &picker->rejected_buffer, 0, words->at, size);
}

bool picker_begin(Context *cx, Picker *picker, uint32_t slot, const GpuScene *scene, World *world, const WorldRay *ray,
                  const lx_pick_options *options) {
    Device *device = scene->device;
    if ((!picker->results.device && !readback_create(cx, device, LX_MAX_PICKS * sizeof(Picked), &picker->results)) ||
        (options->filter && !send_rejected(cx, picker, device, world, options)))
        return false;
    const double *from = ray->origin, *zero = scene->origin, *along = ray->direction;
    PickRayArgs args = {.scene = scene->address,
                        .rejected = options->filter ? picker->rejected_buffer.address : NULL,
                        .result = (Picked *)picker->results.address + slot,
                        .origin = {(float)(from[0] - zero[0]), (float)(from[1] - zero[1]), (float)(from[2] - zero[2])},
                        .direction = {(float)along[0], (float)along[1], (float)along[2]},
                        .max_distance = (float)fmin(ray->length, FAR_AWAY)};
    if (!RUN_KERNEL(cx, device, pick_ray, &args, 1)) return false;
    picker->marks[slot] = device_mark(device);
    return true;
}

bool picker_poll(Context *cx, const Picker *picker, uint32_t slot, bool *done, WorldHit *hit) {
    if (!device_has_reached(cx, picker->results.device, picker->marks[slot], done)) return false;
    const Picked *picked = (const Picked *)picker->results.contents + slot;
    if (*done)
        *hit = (WorldHit){{picked->entity, picked->generation},
                          picked->distance,
                          picked->normal,
                          picked->voxel,
                          picked->barycentrics};
    return true;
}

void picker_free(Picker *picker) {
    readback_free(&picker->results);
    array_free(&picker->rejected);
    buffer_free(&picker->rejected_buffer);
}
