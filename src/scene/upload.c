#include "scene/upload.h"

static Buffer *next_buffer(Context *cx, DeviceScene *scene) {
    return array_push(cx, &scene->buffers, (Buffer){0}) ? &scene->buffers.at[scene->buffers.count - 1] : NULL;
}

static bool set_address(void *member, const void *address) {
    memcpy(member, &address, sizeof address);
    return true;
}

bool scene_upload(Context *cx, DeviceScene *scene, const void *data, size_t size, void *member) {
    if (!data || !size) return set_address(member, NULL);
    Buffer *buffer = next_buffer(cx, scene);
    return buffer && buffer_upload(cx, scene->device, data, size, buffer) && set_address(member, buffer->address);
}

bool scene_borrow(Context *cx, DeviceScene *scene, const void *data, size_t size, void *member) {
    if (!data) return set_address(member, NULL);
    uint32_t index = map_get(&scene->buffer_by_source, pointer_key(data));
    if (index != MAP_ABSENT) return set_address(member, scene->buffers.at[index].address);
    Buffer *buffer = next_buffer(cx, scene);
    return buffer && buffer_borrow(cx, scene->device, data, size, buffer) &&
           map_put(cx, &scene->buffer_by_source, pointer_key(data), (uint32_t)scene->buffers.count - 1) &&
           set_address(member, buffer->address);
}

bool scene_allocate(Context *cx, DeviceScene *scene, size_t size, Buffer *buffer) {
    Buffer *kept = next_buffer(cx, scene);
    if (!kept || !buffer_create(cx, scene->device, size, kept)) return false;
    *buffer = *kept;
    return true;
}

uint32_t bake_index(const DeviceScene *scene, const BakedLighting *lighting) {
    for (uint32_t i = 0; i < scene->bakes.count; i++)
        if (scene->bakes.at[i] == lighting) return i;
    return NONE;
}

static Float3 column_of(const Affine *affine, int column) {
    return (Float3){(float)affine->m[0][column], (float)affine->m[1][column], (float)affine->m[2][column]};
}

Transform transform_from(const Affine *affine) {
    return (Transform){column_of(affine, 0), column_of(affine, 1), column_of(affine, 2), column_of(affine, 3)};
}
