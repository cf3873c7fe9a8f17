// The members that a component has in a saved world. A field that is added to one of these structs needs its row.
#pragma once

#include "formats/gltf/fields.h"

#define MOST 1e15 // As for the public calls.

extern const Field CAMERA_FIELDS[], LIGHT_FIELDS[], POINT_LIGHT_FIELDS[], BAKE_FIELDS[], STACK_FIELDS[];
extern const Field VOLUME_FIELDS[], VOXEL_MATERIAL_FIELDS[];
extern const Field RENDERER_FIELDS[], MODEL_FIELDS[]; // Of a MeshRenderer and a Model.
