// Makes things from simple shapes. It keeps the first error, so that a list of meshes need not check each one.
#pragma once

#include "vector.h"

#include <luxel/luxel.h>

typedef struct Builder {
    lx_app *app;
    lx_error error;
    lx_entity object; // What meshes are added to, and placed within.
    const char *object_name;
} Builder;

void check(Builder *builder, lx_status status);
#define CHECKED(builder, call)                                                      \
    ({                                                                              \
        __auto_type id_ = (call);                                                   \
        if (LX_IS_NULL(id_)) check(builder, lx_last_error((builder)->app)->status); \
        id_;                                                                        \
    })

#define V(x, y, z) vec3((float)(x), (float)(y), (float)(z))

// A material that is no metal, unless its fields say so.
#define MATERIAL(builder, ...) \
    CHECKED(builder, lx_create_material((builder)->app, &LX_DESC(lx_material_desc, .metallic = 0, __VA_ARGS__)))

// Starts an object that stands at `position`, turned about +Y. Its front is +Z.
void begin_object(Builder *builder, const char *name, vec3 position, float degrees);

lx_entity add_empty(Builder *builder, vec3 position);
lx_entity add_mesh(Builder *builder, lx_mesh mesh, lx_material material, vec3 position);
lx_entity add_box(Builder *builder, lx_material material, vec3 min, vec3 max, float edge_radius);
lx_entity add_rod(Builder *builder, lx_material material, vec3 from, vec3 to, float diameter_from, float diameter_to);

// A rectangle that faces the viewer for whom `right` and `down` are as they say. A texture covers it once.
lx_entity add_panel(Builder *builder, lx_material material, vec3 top_left, vec3 right, vec3 down);

// Turns an entity about its own origin, after any earlier turn.
void turn(Builder *builder, lx_entity entity, vec3 axis, float degrees);

// The point at (u, v), each from 0 to 1. From the front, u runs right and v down.
typedef vec3 Surface(float u, float v);
lx_mesh create_surface(Builder *builder, Surface surface, uint32_t columns, uint32_t rows);

// The linear colour at (u, v).
typedef vec3 Pattern(float u, float v);
lx_texture create_pattern(Builder *builder, const char *name, Pattern pattern, uint32_t side);
