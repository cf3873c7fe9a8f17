// The state of an app, and the helpers that the public calls share.
#pragma once

#include "api/check.h"
#include "api/descriptor.h"
#include "api/registry.h"
#include "bake/stepping.h"
#include "device/import.h"
#include "device/opening.h"
#include "render/overlay.h"
#include "render/picker.h"
#include "world/world.h"

typedef struct Extension {
    lx_extension hooks;
    char *name;
} Extension;

typedef struct Pick {
    bool pending, lost;
    WorldRay ray;
} Pick;

// What draws into a render texture, and keeps its history.
typedef struct TextureView {
    lx_texture texture;
    struct Frame *frame;
    lx_entity camera; // These two are of its latest picture.
    bool has_overlay;
} TextureView;

typedef enum BakePhase {
    BAKE_STARTING, // The world is being captured.
    BAKE_RUNNING,
    BAKE_ARRIVING, // The world has its result, and the entities and the renderer are getting ready for that.
} BakePhase;

struct lx_app {
    Context cx;
    World *world;
    Device *device; // Null for LX_DEVICE_NONE.
    DeviceOpening opening;
    bool awaits_device;   // `opening` has it, or its error, and `device` is null.
    lx_app_desc desc;     // As it was made, with its own copy of the path. Its features are the current ones.
    ImportedGpu imported; // All zeros unless the device is the program's.
    ARRAY(Extension) extensions;
    struct Frame *frame; // Null until the renderer has started on this device.
    ARRAY(TextureView) texture_views;
    bool started, drawing, has_frame, logged_no_camera;
    bool logged_several_environments, logged_unused_post_process;
    uint64_t cached_compiles; // How many kernels the device had compiled when its cache was last saved.
    SecondDevice second_device;
    Stepping *stepping;      // The bake that is being stepped, or null.
    BakePhase bake_phase;    // Of that.
    bool bake_is_done;       // Its next step ends it.
    bool is_animated;        // lx_animate() has been called since the latest frame,
    double animated_seconds; // and has let this much time pass.
    uint32_t width, height;
    lx_render_options render_options;
    Raycaster *raycaster; // From the first raycast, or lx_warm_up().
    Picker picker;
    Pick picks[LX_MAX_PICKS];
    IdTable pick_ids;
    lx_window window;            // Its display is null where there is none.
    struct Presenter *presenter; // Null until the window is opened on this device.
    Overlay overlay;
    Image *brdf_table; // Held, or null.
    Registry meshes, materials, textures, profiles, models, grids, fonts;
    struct LoadQueue *loads;          // From the first load in the background.
    struct BakedArrays *baked_arrays; // Held, or null.
};

#define MAX_FRAME_SIDE 16384
#define MAX_SAMPLES (1 << 20)
#define MAX_BOUNCES 64

// What a public call returns. `succeeded` is false for a null app.
static inline lx_status status_of(const lx_app *app, bool succeeded) {
    return succeeded ? LX_OK : app ? app->cx.error.status : LX_ERROR_INVALID_ARGUMENT;
}

// False for a null app too. A device that has been lost is replaced first, where the app has that feature.
bool has_device(lx_app *app);

// As lx_app_create(). `imported` may be null.
lx_app *create_app(const lx_app_desc *desc, const ImportedGpu *imported, lx_error *error);

// Opens the device that the app's descriptor asks for.
bool open_device(lx_app *app);
void start_opening_device(lx_app *app);  // The same, on another thread.
bool finish_opening_device(lx_app *app); // Waits for that, if it was started.
void close_device(lx_app *app);          // With all that is on it. Accepts an app that has none.

// Starts the renderer if need be, and gives its frame the app's world. Null on failure.
struct Frame *ready_frame(lx_app *app);
const struct Frame *latest_frame(lx_app *app);  // Null, with an error, if none has been drawn. Accepts a null app.
double frame_seconds(const lx_app *app);        // Since the latest frame.
void free_texture_views(lx_app *app, bool all); // Or else those whose textures have been released.
void frame_size(const lx_app *app, uint32_t *width, uint32_t *height);
void scaled_size(const lx_app *app, float resolution_scale, uint32_t *width, uint32_t *height); // At another scale.

bool warm_up_raycasts(lx_app *app);
void step_loads(lx_app *app); // After a frame: sends the device a little of what has loaded in the background.

// Writes the pipeline cache if it has grown. A failure is only a warning.
void save_pipeline_cache(lx_app *app);

// Null for a null app too, so that it can be a public call's first check. `name` is the argument's.
Entity *find_entity(lx_app *app, const char *name, lx_entity id);

// `component` is one of the entity's pointers, and `kind` names it for the error.
static inline bool has_component(lx_app *app, const Entity *entity, const void *component, const char *kind) {
    return component || fail(&app->cx, LX_ERROR_NOT_FOUND, "\"%s\" has no %s", entity->name, kind);
}

// For a use of an image that reads the host's copy of it. Accepts null.
static inline bool check_host_pixels(Context *cx, const char *name, const Image *image) {
    return !image || !image->is_render_texture ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is a render texture, which only materials and the overlay can show",
                name);
}

static inline lx_entity id_or_null(const Entity *entity) { return entity ? entity->id : (lx_entity){0}; }

// The public id of an asset that the caller has made. Null on failure, and for a null asset.
#define PUBLISH(app, registry, type, ...)                                               \
    ({                                                                                  \
        Id id_;                                                                         \
        registry_add(&(app)->cx, &(app)->registry, (RegistryEntry){__VA_ARGS__}, &id_); \
        (type){id_.index, id_.generation};                                              \
    })

// Reads back the public id of an asset that is in use, or the null id for none.
#define READ_BACK_ID(app, registry, public_id, ...)                                                           \
    ({                                                                                                        \
        Id id_;                                                                                               \
        bool added_ =                                                                                         \
            registry_add(&(app)->cx, &(app)->registry, (RegistryEntry){.implicit = true, __VA_ARGS__}, &id_); \
        (public_id)->index = id_.index;                                                                       \
        (public_id)->generation = id_.generation;                                                             \
        added_;                                                                                               \
    })

#define FIND(app, registry, public_id) registry_find(&(app)->cx, &(app)->registry, #public_id, ID_OF(public_id))

// Each checks what a caller gave, and fills in what follows it. Neither the profile nor the environment's sky is held.
bool read_light_desc(lx_app *app, const lx_light *given, lx_light *whole, LightProfile **profile);
bool read_environment_desc(lx_app *app, const lx_environment *given, Environment *whole);
bool read_rotation(Context *cx, lx_quat rotation, double unit[4]);

// Reads a caller's descriptor into `desc`, checks it, and copies its arrays. Null on failure.
Geometry *read_geometry(Context *cx, const lx_mesh_desc *given, lx_mesh_desc *desc);

void sweep_implicit_ids(lx_app *app); // Of a large app's, a part at each call.

Material *read_material(lx_app *app, const lx_material_desc *desc); // Likewise.

// A mesh of one primitive, with its id. Null on failure, and for a null geometry.
lx_mesh publish_geometry(lx_app *app, const char *name, const Geometry *geometry);
