// What the files that build a DeviceScene share. Every buffer that they make goes with the scene.
#pragma once

#include "scene/device_scene.h"

// Each sets the device address at `member`, to null when there is no data.
bool scene_upload(Context *cx, DeviceScene *scene, const void *data, size_t size, void *member);
// For an asset's array, which is sent once however many parts use it.
bool scene_borrow(Context *cx, DeviceScene *scene, const void *data, size_t size, void *member);
bool scene_allocate(Context *cx, DeviceScene *scene, size_t size, Buffer *buffer);

#define UPLOAD_ARRAY(cx, scene, array, member) \
    scene_upload(cx, scene, (array).at, (array).count * sizeof *(array).at, member)

// A part, with what it was made from.
typedef struct PartSource {
    const Geometry *geometry;
    const Material *material;
    Affine scene_from_local;
} PartSource;

// Sets each part's `finish`.
bool upload_materials(Context *cx, DeviceScene *scene, const PartSource *sources, Part *parts);
// Sets each part's `first_emitter`.
bool upload_emitters(Context *cx, DeviceScene *scene, const PartSource *sources, Part *parts);
bool upload_lamps(Context *cx, DeviceScene *scene, const Snapshot *snapshot, const SceneOptions *options);
bool upload_sky(Context *cx, DeviceScene *scene, const Environment *environment);
bool upload_field(Context *cx, DeviceScene *scene, const Snapshot *snapshot);

Transform transform_from(const Affine *affine);

// NONE if no part is lit by it.
uint32_t bake_index(const DeviceScene *scene, const BakedLighting *lighting);

// 1 - cos, without the cancellation.
static inline float cone_height(float degrees) { return 2 * square(sinf(radians_from(degrees) / 2)); }
