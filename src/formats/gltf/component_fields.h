// The members that a component has in a file. A field that is added to one of these structs needs its row.
#pragma once

#include "formats/gltf/fields.h"
#include "world/world.h"

#define MOST 1e15 // As for the public calls.

extern const Field CAMERA_FIELDS[], LIGHT_FIELDS[], BAKE_FIELDS[], POST_PROCESS_FIELDS[];
extern const Field VOLUME_FIELDS[], VOXEL_MATERIAL_FIELDS[];
extern const Field RENDERER_FIELDS[], MODEL_FIELDS[]; // Of a MeshRenderer and a Model.

// "position", "rotation" and "scale".
void write_pose_members(Writer *writer, json_t *object, const Pose *pose);
bool read_pose_members(Context *cx, Json object, Pose *pose);

// The member "pointLights".
void write_point_lights(Writer *writer, json_t *extension, const World *world);
bool read_point_lights(Context *cx, Json extension, PointLights *lights);
