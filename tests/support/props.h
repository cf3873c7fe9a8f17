// What the tests build their scenes from.
#pragma once

#include "support/calls.h"

#include "base/vector.h"

#define UP vec3(0, 1, 0)
#define DOWN vec3(0, -1, 0)

#define MATT(app, grey, ...)                                                                                 \
    lx_create_material(app, &(lx_material_desc){lx_material_desc_DEFAULTS, .base_color = {grey, grey, grey}, \
                                                .metallic = 0, .specular = 0, __VA_ARGS__})

// It releases the mesh, which then goes with the entity.
lx_entity spawn_at(lx_app *app, const char *name, lx_mesh mesh, lx_material material, lx_vec3 position);

// These are moved to their places by their transforms. The first two are squares that face up, and the last two grey.
lx_entity spawn_floor(lx_app *app, float side, lx_vec3 position, lx_material material);
lx_entity add_tile(lx_app *app, const char *name, float side, lx_vec3 position);
lx_entity add_room(lx_app *app, const char *name, lx_vec3 position); // A sealed, double-sided box of 2 m.

// These have their vertices in world space. A quad faces along u x v, and reaches as far as each from its centre.
lx_entity add_quad(lx_app *app, const char *name, vec3 centre, vec3 u, vec3 v, lx_material material);
lx_entity add_floor(lx_app *app, vec3 centre, float half, lx_material material);
lx_entity add_box(lx_app *app, const char *name, vec3 centre, vec3 half, bool inward, lx_material material);

lx_entity add_light(lx_app *app, vec3 position, vec3 toward, const lx_light *light);
lx_entity add_lamp(lx_app *app, const char *name, lx_vec3 position, float candela); // A point.

// These replace the main environment, or else add one.
void set_sky(lx_app *app, vec3 nits, vec3 toward_sun, float sun_lux);
void set_grey_sky(lx_app *app, float nits);

void aim(lx_app *app, lx_entity entity, vec3 position, vec3 target);
void make_movable(lx_app *app, lx_entity entity);

// A floor, a wall and a block, under a sky, a sun, a soft lamp and a glowing panel: something for every kernel.
void add_corner(lx_app *app);
