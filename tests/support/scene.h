// The scene builder: the materials, shapes, lights and cameras that tests build their worlds from.
#pragma once

#include "support/app.h"

#include "base/vector.h"

#define UP vec3(0, 1, 0)
#define DOWN vec3(0, -1, 0)

static inline vec3 vec3_of(lx_vec3 v) { return vec3(v.x, v.y, v.z); }
static inline lx_vec3 lx_vec3_of(vec3 v) { return (lx_vec3){v[0], v[1], v[2]}; }

// ---- Materials. Further arguments are fields of lx_material_desc. ----

#define PBR(app, ...) add_material(app, &(lx_material_desc){lx_material_desc_DEFAULTS, __VA_ARGS__})
#define DIFFUSE(app, grey, ...) PBR(app, .base_color = {grey, grey, grey}, .metallic = 0, .specular = 0, __VA_ARGS__)
#define METAL(app, grey, rough) PBR(app, .base_color = {grey, grey, grey}, .roughness = (rough))
#define UNLIT(app, r, g, b) DIFFUSE(app, 1, .base_color = {r, g, b}, .unlit = true)
#define EMISSIVE(app, r, g, b) DIFFUSE(app, 0, .emission_nits = {r, g, b})
lx_material add_material(lx_app *app, const lx_material_desc *desc);

// ---- Entities ----

lx_entity add_child(lx_app *app, lx_entity parent, const char *name);
lx_entity add_mesh(lx_app *app, const char *name, lx_mesh mesh, lx_material material);
lx_entity add_model(lx_app *app, const char *name, const char *path);

void aim(lx_app *app, lx_entity entity, vec3 position, vec3 target);
void make_movable(lx_app *app, lx_entity entity);

// ---- Shapes whose vertices are in world space ----

// A quad faces along u x v, and reaches as far as each from its centre.
lx_entity add_quad(lx_app *app, const char *name, vec3 centre, vec3 u, vec3 v, lx_material material);
lx_entity add_floor(lx_app *app, vec3 centre, float half, lx_material material);
lx_entity add_box(lx_app *app, const char *name, vec3 centre, vec3 half, bool inward, lx_material material);

// ---- Shapes that are centred on their entity, which is at `position` ----

lx_entity add_plane(lx_app *app, float side, lx_vec3 position, lx_material material); // A square that faces up.
lx_entity add_tile(lx_app *app, const char *name, float side, lx_vec3 position);      // The same, of albedo 0.5.
lx_entity add_room(lx_app *app, const char *name, lx_vec3 position); // A sealed, double-sided 2 m box of albedo 0.5.
lx_entity add_sphere(lx_app *app, lx_vec3 position, float diameter, lx_material material);

// A rectangle that faces +Z, and is turned anticlockwise.
lx_entity add_card(lx_app *app, lx_vec3 position, float width, float height, float degrees, lx_material material);

// ---- Lights ----

lx_entity add_light(lx_app *app, vec3 position, vec3 toward, const lx_light *light);
lx_entity add_point_light(lx_app *app, const char *name, lx_vec3 position, float candela);

// These replace the main environment, or else add one.
#define SET_ENVIRONMENT(app, ...) set_environment(app, &LX_DESC(lx_environment, __VA_ARGS__))
void set_environment(lx_app *app, const lx_environment *environment);
void set_sky(lx_app *app, vec3 nits, vec3 toward_sun, float sun_lux);
void set_grey_sky(lx_app *app, float nits);

// ---- Cameras ----

lx_entity add_orthographic_camera(lx_app *app, vec3 position, vec3 up, float view_height); // It looks at the origin.
lx_entity add_top_camera(lx_app *app); // 10 m up. It sees 4 m square, with +X to the right and +Z downward.

// ---- Whole scenes ----

// The top camera, a floor of albedo 0.5, and a sun of 2 pi lux at 45 degrees from -X, which gives it SUNLIT nits.
typedef struct SunlitFloor {
    lx_entity camera, floor, sun;
} SunlitFloor;
SunlitFloor add_sunlit_floor(lx_app *app);
#define SUNLIT M_SQRT1_2

// A black room 3 m square and 2 m high, which stands on the origin. Its roof has a square hole in the middle.
#define SKYLIGHT 0.2f // Its side.
void add_room_with_skylight(lx_app *app, lx_material floor);

// The same with a white floor, a mirror on its -X wall, a sun from above and a lamp: work for the guide and for
// photons.
void add_hall_of_hard_light(lx_app *app);

// A floor, a wall and a block, under a sky, a sun, a soft point light and an emissive panel: work for every kernel.
void add_corner(lx_app *app);
