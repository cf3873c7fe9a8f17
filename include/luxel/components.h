// What an entity can be. It has at most one component of each kind: lx_set_* adds or replaces it, and removes it when
// given null; lx_get_* reads it back, or returns LX_ERROR_NOT_FOUND.
//
// Units: metres and degrees; candela, lux or nits, as each field says. Colours are linear RGB.
// Ownership: a component is copied, goes with its entity, and keeps alive the assets that it uses.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_COMPONENTS_H
#define LUXEL_COMPONENTS_H

#include <luxel/core.h>

typedef enum lx_projection LX_32_BITS {
    LX_PROJECTION_PERSPECTIVE = 0,
    LX_PROJECTION_ORTHOGRAPHIC = 1,
} lx_projection;

// Fractions of the frame, from its bottom left corner.
typedef struct lx_viewport {
    float x, y, width, height;
} lx_viewport;

// A frame is drawn from the main camera: the enabled one of highest priority, and of equals the oldest.
typedef struct lx_camera {
    uint32_t struct_size;
    bool enabled;
    lx_projection projection;
    float fov_degrees;           // Vertical, from 1 to 179.
    float orthographic_size;     // Half the view's height, in metres.
    float near_plane, far_plane; // Metres. The far one may be infinite.
    int32_t priority;
    lx_viewport viewport;
    bool always_drawn;    // Though it is not the main camera. These are drawn over it, the highest priority on top.
    bool has_clear_color; // It then outranks the environment's sky and clear colour, and the render options'.
    lx_vec4 clear_color;  // Linear, with alpha. Neither exposed nor tone-mapped.
} lx_camera;
#define lx_camera_DEFAULTS                                                                               \
    LX_SIZED(lx_camera), .enabled = true, .fov_degrees = 60, .orthographic_size = 5, .near_plane = 0.1f, \
                         .far_plane = 1000, .viewport = {0, 0, 1, 1}, .clear_color = {0, 0, 0, 1}

LX_API lx_status lx_set_camera(lx_app *app, lx_entity entity, const lx_camera *camera);
LX_API lx_status lx_get_camera(lx_app *app, lx_entity entity, lx_camera *camera);

// The entity that has the main camera, or null.
LX_API lx_entity lx_find_main_camera(lx_app *app);

typedef enum lx_light_type LX_32_BITS {
    LX_LIGHT_DIRECTIONAL = 0, // `intensity` is in lux.
    LX_LIGHT_POINT = 1,       // Candela.
    LX_LIGHT_SPOT = 2,        // Candela, along the axis.
    LX_LIGHT_RECTANGLE = 3,   // Nits, from the forward side of `width` by `height` metres.
    LX_LIGHT_DISC = 4,        // Nits, from the forward side of a disc of `radius`.
    LX_LIGHT_HEMISPHERIC = 5, // Lux: `color` from the whole half of the sky about its +Y, and `ground_color` from the
                              // other.
} lx_light_type;

// How much of a light goes into a bake. A frame adds whatever direct light a bake does not hold.
typedef enum lx_light_mode LX_32_BITS {
    LX_LIGHT_MODE_BAKED = 0,    // Its direct and its bounced light.
    LX_LIGHT_MODE_MIXED = 1,    // Only its bounced light.
    LX_LIGHT_MODE_REALTIME = 2, // None.
} lx_light_mode;

// An entity's scale changes neither a light's size nor its strength.
typedef struct lx_light {
    uint32_t struct_size;
    bool enabled;
    bool cast_shadows;
    lx_light_type type;
    lx_light_mode mode;
    lx_vec3 color;
    float intensity;          // In the unit of its type.
    float range;              // Metres at which the light has faded to nothing. 0 is no limit.
    float radius;             // Softens shadows: metres, or for a directional light degrees.
    float spot_degrees;       // The whole cone, up to 180.
    float spot_inner_degrees; // The whole cone that has full strength.
    float width, height;      // Of a rectangle, in metres.
    lx_vec3 ground_color;     // Of a hemispheric light.
    float glow;               // Of a point or spot light: the radius, in metres, of a halo that frames show. 0 is none.
} lx_light;
#define lx_light_DEFAULTS                                                                                              \
    LX_SIZED(lx_light), .enabled = true, .cast_shadows = true, .color = {1, 1, 1}, .intensity = 1, .spot_degrees = 45, \
                        .width = 1, .height = 1

LX_API lx_status lx_set_light(lx_app *app, lx_entity entity, const lx_light *light);
LX_API lx_status lx_get_light(lx_app *app, lx_entity entity, lx_light *light);

// A point light that has no entity. Its fields are as lx_light's, and no bake takes it.
typedef struct lx_point_light {
    uint32_t struct_size;
    bool cast_shadows;
    lx_vec3 position;
    lx_vec3 color;
    float intensity, range, radius, glow;
} lx_point_light;
#define lx_point_light_DEFAULTS LX_SIZED(lx_point_light), .cast_shadows = true, .color = {1, 1, 1}, .intensity = 1

// Replaces the world's one list of them, which may be of any length. They lie `stride` bytes apart, for which
// 0 means the first one's `struct_size`. A baked file's lights join the list, until it is replaced or the model goes.
LX_API lx_status lx_set_point_lights(lx_app *app, const lx_point_light *lights, uint32_t count, size_t stride);
LX_API lx_status lx_get_point_light(lx_app *app, uint32_t index, lx_point_light *light); // Or LX_ERROR_NOT_FOUND.

// What a light shines on. A listed entity stands for its descendants too. What is not lit still casts shadows.
typedef struct lx_light_lists {
    uint32_t struct_size;
    uint32_t include_count, exclude_count;
    const lx_entity *include_only; // Where it has any, `exclude` is not used.
    const lx_entity *exclude;      // When read back, both are the app's, and last until the lists change.
} lx_light_lists;
#define lx_light_lists_DEFAULTS LX_SIZED(lx_light_lists)

// The entity must have a light. Null empties both lists.
LX_API lx_status lx_set_light_lists(lx_app *app, lx_entity entity, const lx_light_lists *lists);
LX_API lx_status lx_get_light_lists(lx_app *app, lx_entity entity, lx_light_lists *lists);

typedef struct lx_mesh_renderer {
    uint32_t struct_size;
    bool enabled;
    bool cast_shadows;
    bool receive_shadows;
    bool pickable;
    lx_mesh mesh;
    uint32_t material_count;
    // One for each of the mesh's primitives. Where the list has none, a primitive keeps the material of its file, or
    // else is matt light grey. When read back, the list is the app's and lasts until the component changes.
    const lx_material *materials;
} lx_mesh_renderer;
#define lx_mesh_renderer_DEFAULTS \
    LX_SIZED(lx_mesh_renderer), .enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true

LX_API lx_status lx_set_mesh_renderer(lx_app *app, lx_entity entity, const lx_mesh_renderer *renderer);
LX_API lx_status lx_get_mesh_renderer(lx_app *app, lx_entity entity, lx_mesh_renderer *renderer);

// A loaded file in the world. Its nodes become descendants of the entity, with their meshes, lights and cameras, and
// go when the component does. A baked file brings its lightmaps, and its sky and sun as an environment.
typedef struct lx_model {
    uint32_t struct_size;
    bool enabled;
    bool cast_shadows;
    bool receive_shadows;
    bool pickable;
    lx_model_asset asset;
} lx_model;
#define lx_model_DEFAULTS \
    LX_SIZED(lx_model), .enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true

LX_API lx_status lx_set_model(lx_app *app, lx_entity entity, const lx_model *model);
LX_API lx_status lx_get_model(lx_app *app, lx_entity entity, lx_model *model);

// Draws the model's nodes with `material` wherever their file has the material of that name. The null material
// undoes that, and is what is read back where there is no override.
LX_API lx_status lx_set_material_override(lx_app *app, lx_entity model, const char *name, lx_material material);
LX_API lx_status lx_get_material_override(lx_app *app, lx_entity model, const char *name, lx_material *material);

// The entity of the model's first node of that name, or null.
LX_API lx_entity lx_find_node(lx_app *app, lx_entity model, const char *name);

// Makes `entity` a child of that node. Like any descendant, it is despawned with it.
LX_API lx_status lx_attach_to_node(lx_app *app, lx_entity model, const char *name, lx_entity entity);

typedef enum lx_tone_map LX_32_BITS {
    LX_TONE_MAP_NONE = 0,     // Clips at white.
    LX_TONE_MAP_NEUTRAL = 1,  // Khronos PBR Neutral: keeps base colours and rolls highlights off.
    LX_TONE_MAP_ACES = 2,     // Filmic, with more contrast.
    LX_TONE_MAP_STANDARD = 3, // Nears white as film does, exponentially.
} lx_tone_map;

// How much fog hides of a surface that is d metres from the camera. It leaves the sky alone.
typedef enum lx_fog_mode LX_32_BITS {
    LX_FOG_NONE = 0,
    LX_FOG_LINEAR = 1, // Nothing up to `fog_start`, and all from `fog_end`.
    LX_FOG_EXP = 2,    // 1 - exp(-fog_density d).
    LX_FOG_EXP2 = 3,   // 1 - exp(-(fog_density d)^2).
} lx_fog_mode;

// The sky, the sun, and how radiance becomes a picture. The newest enabled one is used; with none, the sky is black.
typedef struct lx_environment {
    uint32_t struct_size;
    bool enabled;

    lx_vec3 sky_nits;       // The whole sky, or with a texture its multiplier.
    float sky_intensity;    // Multiplies the sky, the ground and all that is painted.
    lx_texture sky_texture; // Equirectangular, top row up, u = atan2(z, x) / 2 pi + 0.5. May be null.
    float sky_blur;         // From 0 to 1: softens the texture, as frames show and reflect it.
    bool has_ground;        // With no texture, `ground_nits` then takes the place of `sky_nits` below the horizon.
    lx_vec3 ground_nits;
    float sky_rotation_degrees; // About +Y.

    lx_vec3 toward_sun;
    lx_vec3 sun_color;
    float sun_lux; // 0 is no sun.
    float sun_radius_degrees;
    lx_light_mode sun_mode;

    bool show_sky;        // False leaves the render options' clear colour behind the scene.
    bool has_clear_color; // It is then shown in place of the sky, which still lights the scene.
    lx_vec4 clear_color;

    bool painted; // Cameras and mirrors then see the sky that these describe. It lights nothing.
    lx_vec3 painted_top, painted_horizon, painted_sun, painted_moon; // Nits.
    float painted_stars;                                             // Nits.
    lx_vec3 toward_painted_sun, toward_painted_moon;

    lx_fog_mode fog_mode;
    lx_vec3 fog_nits;
    float fog_density;        // For each metre.
    float fog_start, fog_end; // Metres.
    float fog_falloff;        // The fog thins by e for each 1 / this metres above y = 0, and then veils the sky too.

    float exposure;           // A multiplier.
    bool auto_exposure;       // Meters each frame, and applies `exposure` on top.
    float highlight_recovery; // From 0 to 1: how far `auto_exposure` darkens regions that would burn out.
    float contrast;           // A power, about middle grey.
    lx_tone_map tone_map;
} lx_environment;
#define lx_environment_DEFAULTS                                                                                     \
    LX_SIZED(lx_environment), .enabled = true, .sky_intensity = 1, .toward_sun = {0, 1, 0}, .sun_color = {1, 1, 1}, \
                              .exposure = 1, .clear_color = {0, 0, 0, 1}, .show_sky = true, .contrast = 1,          \
                              .highlight_recovery = 1, .fog_nits = {0.578f, 0.578f, 0.578f}, .fog_density = 0.01f,  \
                              .fog_start = 10, .fog_end = 100, .toward_painted_sun = {0, 1, 0},                     \
                              .toward_painted_moon = {0, -1, 0}

LX_API lx_status lx_set_environment(lx_app *app, lx_entity entity, const lx_environment *environment);
LX_API lx_status lx_get_environment(lx_app *app, lx_entity entity, lx_environment *environment);

// The entity whose environment is in use, or null.
LX_API lx_entity lx_find_main_environment(lx_app *app);

#endif
