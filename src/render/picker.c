// Picking: runs pick_ray, and reads its result back without waiting.
#include "render/picker.h"

#include "world/changes.h"

#include "shaders/frame/pick_ray.h"

static bool send_rejected(Context *cx, Picker *picker, Device *device, const World *world, const Indices *accepted) {
    Indices *words = &picker->rejected;
    size_t count = world_index_limit(world) / 32 + 1;
    if (!array_reserve(cx, words, count)) return false;
    words->count = count;
    memset(words->at, 0xff, words->count * sizeof *words->at);
    for (size_t i = 0; i < accepted->count; i++) words->at[accepted->at[i] / 32] &= ~(1u << accepted->at[i] % 32);
    size_t size = words->count * sizeof *words->at;
    return buffer_reserve(cx, device, size, 0, &picker->rejected_buffer) &&
           buffer_write(cx, &picker->rejected_buffer, 0, words->at, size);
}

bool picker_begin(Context *cx, Picker *picker, uint32_t slot, const GpuScene *scene, World *world, const WorldRay *ray,
                  const Indices *accepted) {
    Device *device = scene->device;
    if ((!picker->results.device && !readback_create(cx, device, LX_MAX_PICKS * sizeof(Picked), &picker->results)) ||
        (accepted && !send_rejected(cx, picker, device, world, accepted)))
        return false;
    const double *from = ray->origin, *zero = scene->origin, *along = ray->direction;
    PickRayArgs args = {.scene = scene->address,
                        .rejected = accepted ? picker->rejected_buffer.address : NULL,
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
