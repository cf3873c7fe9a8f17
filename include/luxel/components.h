// What an entity can be. It has at most one component of each kind: lx_set_* adds or replaces it, and removes it when
// given null; lx_get_* reads it back, or returns LX_ERROR_NOT_FOUND.
//
// Units: metres and degrees; candela, lux or nits, as each field says. Colours are linear RGB.
// Ownership: a component is copied, goes with its entity, and keeps alive the assets that it uses.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_COMPONENTS_H
#define LUXEL_COMPONENTS_H

#include <luxel/core.h>

// How a camera projects.
typedef enum lx_projection LX_32_BITS {
    LX_PROJECTION_PERSPECTIVE = 0,  // With the angle of `fov_degrees`.
    LX_PROJECTION_ORTHOGRAPHIC = 1, // With parallel rays, and the height of `orthographic_size`.
} lx_projection;

// A rectangle of the frame.
typedef struct lx_viewport {
    float x, y, width, height; // Fractions of the frame, from its bottom left corner.
} lx_viewport;

// A frame is drawn from the main camera: the enabled one of highest priority, and of equals the oldest.
typedef struct lx_camera {
    uint32_t struct_size;     // Set by LX_DESC.
    bool enabled;             // False leaves it out of frames. Default: true.
    lx_projection projection; // Default: LX_PROJECTION_PERSPECTIVE.
    float fov_degrees;        // The vertical field of view, from 1 to 179. Default: 60.
    float orthographic_size;  // Half the view's height, in metres. Default: 5.
    // The clipping distances, in metres. The far one may be infinite. Default: 0.1 and 1000.
    float near_plane, far_plane;
    int32_t priority;     // The highest is the main camera.
    lx_viewport viewport; // Where in the frame it draws. Default: {0, 0, 1, 1}.
    bool always_drawn; // Draws it even if it is not the main camera, over that one, with the highest priority on top.
    // Shows `clear_color` in place of the environment's sky and clear colour, and the render options'.
    bool has_clear_color;
    lx_vec4 clear_color; // Linear, with alpha. Neither exposed nor tone-mapped. Default: {0, 0, 0, 1}.
} lx_camera;
#define lx_camera_DEFAULTS                                                                               \
    LX_SIZED(lx_camera), .enabled = true, .fov_degrees = 60, .orthographic_size = 5, .near_plane = 0.1f, \
                         .far_plane = 1000, .viewport = {0, 0, 1, 1}, .clear_color = {0, 0, 0, 1}

// Adds or replaces the entity's camera. Null removes it.
LX_API lx_status lx_set_camera(lx_app *app, lx_entity entity, const lx_camera *camera);

// Reads the entity's camera. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_camera(lx_app *app, lx_entity entity, lx_camera *camera);

// The name that its file gives the entity's camera, which may differ from its node's, or else "". It lasts as long as
// the entity. Null if the entity has no camera.
LX_API const char *lx_get_camera_name(lx_app *app, lx_entity entity);

// The entity that has the main camera, or null.
LX_API lx_entity lx_find_main_camera(lx_app *app);

// The shape of a light, which also decides the unit of its intensity.
typedef enum lx_light_type LX_32_BITS {
    LX_LIGHT_DIRECTIONAL = 0, // `intensity` is in lux.
    LX_LIGHT_POINT = 1,       // Candela.
    LX_LIGHT_SPOT = 2,        // Candela, along the axis.
    LX_LIGHT_RECTANGLE = 3,   // Nits, from the forward side of `width` by `height` metres.
    LX_LIGHT_DISC = 4,        // Nits, from the forward side of a disc of `radius`.
    LX_LIGHT_HEMISPHERIC = 5, // Lux: `color` from the half of the sky about its +Y, and `ground_color` from the other.
} lx_light_type;

// How much of a light goes into a bake. A frame adds what a bake does not hold.
typedef enum lx_light_mode LX_32_BITS {
    LX_LIGHT_MODE_BAKED = 0,    // Its direct and its bounced light.
    LX_LIGHT_MODE_MIXED = 1,    // Only its bounced light.
    LX_LIGHT_MODE_REALTIME = 2, // None.
} lx_light_mode;

// A light, which points along its entity's +Z. The entity's scale changes neither its size nor its strength.
typedef struct lx_light {
    uint32_t struct_size;     // Set by LX_DESC.
    bool enabled;             // False turns it off. Default: true.
    bool cast_shadows;        // Whether geometry blocks it. Default: true.
    lx_light_type type;       // Its shape. Default: LX_LIGHT_DIRECTIONAL.
    lx_light_mode mode;       // How much of it goes into a bake. Default: LX_LIGHT_MODE_BAKED.
    lx_vec3 color;            // Multiplies `intensity`. Default: {1, 1, 1}.
    float intensity;          // In the unit of its type. Default: 1.
    float range;              // Metres at which the light has faded to nothing. 0 is no limit.
    float radius;             // Softens shadows: metres, or for a directional light degrees.
    float spot_degrees;       // The full angle of a spot light's cone, up to 180. Default: 45.
    float spot_inner_degrees; // The full angle of the inner cone, which has full strength.
    float width, height;      // Of a rectangle, in metres. Default: 1.
    lx_vec3 ground_color;     // Of a hemispheric light.
    float glow;               // Of a point or spot light: the radius, in metres, of a halo that frames show. 0 is none.
    // From 1000 to 20000: multiplies `color` by a black body's, whose luminance is 1. 0 is none.
    float temperature_kelvin;
    // Of a point, spot, rectangle or disc light. The profile then gives its candela in each direction, and `intensity`
    // multiplies that. Its nadir is along +Z, and its planes of 0 and 90 degrees along -X and +Y. May be null.
    lx_light_profile profile;
} lx_light;
#define lx_light_DEFAULTS                                                                                              \
    LX_SIZED(lx_light), .enabled = true, .cast_shadows = true, .color = {1, 1, 1}, .intensity = 1, .spot_degrees = 45, \
                        .width = 1, .height = 1

// Adds or replaces the entity's light. Null removes it.
LX_API lx_status lx_set_light(lx_app *app, lx_entity entity, const lx_light *light);

// Reads the entity's light. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_light(lx_app *app, lx_entity entity, lx_light *light);

// A point light that has no entity. Its fields are as lx_light's, and no bake takes it.
typedef struct lx_point_light {
    uint32_t struct_size; // Set by LX_DESC.
    bool cast_shadows;    // Whether geometry blocks it. Default: true.
    lx_vec3 position;     // In world space, in metres.
    lx_vec3 color;        // Multiplies `intensity`. Default: {1, 1, 1}.
    // Candela, and then three lengths in metres, as in lx_light. Default: 1, 0, 0 and 0.
    float intensity, range, radius, glow;
} lx_point_light;
#define lx_point_light_DEFAULTS LX_SIZED(lx_point_light), .cast_shadows = true, .color = {1, 1, 1}, .intensity = 1

// Replaces the world's one list of them, which may be of any length. They lie `stride` bytes apart, for which
// 0 means the first one's `struct_size`. A baked file's lights join the list, until it is replaced or the model goes.
LX_API lx_status lx_set_point_lights(lx_app *app, const lx_point_light *lights, uint32_t count, size_t stride);

// Reads one light of that list, from 0. LX_ERROR_NOT_FOUND past the last.
LX_API lx_status lx_get_point_light(lx_app *app, uint32_t index, lx_point_light *light);

// Light linking: which entities a light shines on. A listed entity includes its descendants. What is not lit still
// casts shadows.
typedef struct lx_light_lists {
    uint32_t struct_size;                  // Set by LX_DESC.
    uint32_t include_count, exclude_count; // The lengths of the two lists.
    // The only entities that are lit. If there are any, `exclude` is not used. May be null.
    const lx_entity *include_only;
    const lx_entity *exclude; // Entities that are not lit. May be null.
} lx_light_lists;
#define lx_light_lists_DEFAULTS LX_SIZED(lx_light_lists)

// Sets the lists of the entity's light, which it must have. Null empties both.
LX_API lx_status lx_set_light_lists(lx_app *app, lx_entity entity, const lx_light_lists *lists);

// Reads them. Both arrays are the app's, and last until the lists change.
LX_API lx_status lx_get_light_lists(lx_app *app, lx_entity entity, lx_light_lists *lists);

// Draws a mesh with its entity's transform.
typedef struct lx_mesh_renderer {
    uint32_t struct_size;    // Set by LX_DESC.
    bool enabled;            // False leaves it out of frames and bakes. Default: true.
    bool cast_shadows;       // Whether it blocks light. Default: true.
    bool receive_shadows;    // Whether frames show shadows on it. Default: true.
    bool pickable;           // Whether picks and raycasts find it. Default: true.
    lx_mesh mesh;            // The mesh to draw.
    uint32_t material_count; // The length of `materials`.
    // One for each of the mesh's primitives, or null. Where the list has none, a primitive keeps the material of its
    // file, or else is diffuse light grey. When read back, the list is the app's and lasts until the component changes.
    const lx_material *materials;
} lx_mesh_renderer;
#define lx_mesh_renderer_DEFAULTS \
    LX_SIZED(lx_mesh_renderer), .enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true

// Adds or replaces the entity's mesh renderer. Null removes it.
LX_API lx_status lx_set_mesh_renderer(lx_app *app, lx_entity entity, const lx_mesh_renderer *renderer);

// Reads the entity's mesh renderer. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_mesh_renderer(lx_app *app, lx_entity entity, lx_mesh_renderer *renderer);

// A loaded file in the world. Its nodes become descendants of the entity, with their meshes, lights and cameras, and
// go when the component does. A baked file brings its lightmaps, and its sky and sun as an environment.
typedef struct lx_model {
    uint32_t struct_size; // Set by LX_DESC.
    bool enabled;         // False leaves its nodes out of frames and bakes. Default: true.
    bool cast_shadows;    // Whether its meshes block light. Default: true.
    bool receive_shadows; // Whether frames show shadows on them. Default: true.
    bool pickable;        // Whether picks and raycasts find them. Default: true.
    lx_model_asset asset; // The file, from lx_load_model().
} lx_model;
#define lx_model_DEFAULTS \
    LX_SIZED(lx_model), .enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true

// Adds or replaces the entity's model. Null removes it.
LX_API lx_status lx_set_model(lx_app *app, lx_entity entity, const lx_model *model);

// Reads the entity's model. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_model(lx_app *app, lx_entity entity, lx_model *model);

// Draws the model's nodes with `material` wherever their file has the material of that name. The null material undoes
// that.
LX_API lx_status lx_set_material_override(lx_app *app, lx_entity model, const char *name, lx_material material);

// Reads the override for that name, or the null material if there is none.
LX_API lx_status lx_get_material_override(lx_app *app, lx_entity model, const char *name, lx_material *material);

// The entity of the model's first node of that name, or null.
LX_API lx_entity lx_find_node(lx_app *app, lx_entity model, const char *name);

// Makes `entity` a child of that node. Like any descendant, it is despawned with it.
LX_API lx_status lx_attach_to_node(lx_app *app, lx_entity model, const char *name, lx_entity entity);

// The curve that maps exposed radiance to the display's range.
typedef enum lx_tone_map LX_32_BITS {
    LX_TONE_MAP_NONE = 0,     // Clips at white.
    LX_TONE_MAP_NEUTRAL = 1,  // Khronos PBR Neutral: keeps base colours and rolls highlights off.
    LX_TONE_MAP_ACES = 2,     // Filmic, with more contrast.
    LX_TONE_MAP_STANDARD = 3, // An exponential curve that approaches white.
    LX_TONE_MAP_AGX = 4,      // AgX, as three.js has it: a long shoulder, on which bright colours fade to white.
} lx_tone_map;

// How much fog hides of a surface that is d metres from the camera. It leaves the sky alone.
typedef enum lx_fog_mode LX_32_BITS {
    LX_FOG_NONE = 0,   // No fog.
    LX_FOG_LINEAR = 1, // Nothing up to `fog_start`, and all from `fog_end`.
    LX_FOG_EXP = 2,    // 1 - exp(-fog_density d).
    LX_FOG_EXP2 = 3,   // 1 - exp(-(fog_density d)^2).
} lx_fog_mode;

// The sky, the sun, fog, exposure, white balance and tone mapping. The newest enabled one is used; with none, the sky
// is black.
typedef struct lx_environment {
    uint32_t struct_size; // Set by LX_DESC.
    bool enabled;         // False passes it over. Default: true.

    lx_vec3 sky_nits;           // The radiance of a uniform sky, or a multiplier for `sky_texture`.
    float sky_intensity;        // Multiplies the sky, the ground and the procedural background. Default: 1.
    lx_texture sky_texture;     // Equirectangular, top row up, u = atan2(z, x) / 2 pi + 0.5. May be null.
    float sky_blur;             // From 0 to 1: softens the texture, as frames show and reflect it.
    bool has_ground;            // With no texture, `ground_nits` then takes the place of `sky_nits` below the horizon.
    lx_vec3 ground_nits;        // The radiance from below the horizon, where `has_ground` is set.
    float sky_rotation_degrees; // Turns the sky about +Y.

    lx_vec3 toward_sun;       // The direction toward the sun, of any length but 0. Default: {0, 1, 0}.
    lx_vec3 sun_color;        // Multiplies `sun_lux`. Default: {1, 1, 1}.
    float sun_lux;            // The sun's illuminance. 0 is no sun.
    float sun_radius_degrees; // Its angular radius, up to 90, which softens shadows.
    lx_light_mode sun_mode;   // How much of it goes into a bake. Default: LX_LIGHT_MODE_BAKED.
    bool show_sun;            // Cameras see its disc in the sky, if it has a radius. The disc adds no light.

    bool show_sky;        // False leaves the render options' clear colour behind the scene. Default: true.
    bool has_clear_color; // Shows `clear_color` in place of the sky, which still lights the scene.
    lx_vec4 clear_color;  // Linear, with alpha, each from 0 to 1. Default: {0, 0, 0, 1}.

    bool painted; // Cameras and mirrors see the procedural background that the next fields describe. It lights nothing.
    // The radiance of its zenith, its horizon and its two discs, in nits.
    lx_vec3 painted_top, painted_horizon, painted_sun, painted_moon;
    float painted_stars; // The radiance of its stars, in nits.
    // The directions of the two discs. Default: {0, 1, 0} and {0, -1, 0}.
    lx_vec3 toward_painted_sun, toward_painted_moon;

    lx_fog_mode fog_mode;     // Default: LX_FOG_NONE.
    lx_vec3 fog_nits;         // The fog's radiance. Default: {0.578, 0.578, 0.578}.
    float fog_density;        // Of exponential fog, for each metre. Default: 0.01.
    float fog_start, fog_end; // Of linear fog, in metres from the camera. Default: 10 and 100.
    // Height fog: it thins by a factor of e for each 1 / this metres above y = 0, and then covers the sky too. 0 is
    // uniform fog.
    float fog_falloff;

    float exposure;     // Multiplies radiance before tone mapping. Default: 1.
    bool auto_exposure; // Meters each frame, adapts over time, and applies `exposure` on top.
    // Local exposure, from 0 to 1: how far `auto_exposure` darkens regions that would clip. Default: 1.
    float highlight_recovery;
    float contrast;       // An exponent about middle grey, up to 4. Default: 1.
    lx_tone_map tone_map; // Default: LX_TONE_MAP_NONE.

    // The colour temperature of the light that is to look white, from 1000 to 20000. 0 is no white balance.
    float white_balance_kelvin;
    // How much greener than a black body that light is, from -150 to 150, in steps of 1/3000 in CIE 1960 uv.
    float white_balance_tint;
    bool auto_white_balance; // Meters the light in each frame, and adapts to it in place of those two.
} lx_environment;
#define lx_environment_DEFAULTS                                                                                     \
    LX_SIZED(lx_environment), .enabled = true, .sky_intensity = 1, .toward_sun = {0, 1, 0}, .sun_color = {1, 1, 1}, \
                              .exposure = 1, .clear_color = {0, 0, 0, 1}, .show_sky = true, .contrast = 1,          \
                              .highlight_recovery = 1, .fog_nits = {0.578f, 0.578f, 0.578f}, .fog_density = 0.01f,  \
                              .fog_start = 10, .fog_end = 100, .toward_painted_sun = {0, 1, 0},                     \
                              .toward_painted_moon = {0, -1, 0}

// Adds or replaces the entity's environment. Null removes it.
LX_API lx_status lx_set_environment(lx_app *app, lx_entity entity, const lx_environment *environment);

// Reads the entity's environment. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_environment(lx_app *app, lx_entity entity, lx_environment *environment);

// The entity whose environment is in use, or null.
LX_API lx_entity lx_find_main_environment(lx_app *app);

#endif
