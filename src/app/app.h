// The inside of an app, and what every public call shares.
#pragma once

#include "app/check.h"
#include "app/descriptor.h"
#include "app/registry.h"
#include "device/device.h"
#include "world/world.h"

struct lx_app {
    Context cx;
    World *world;
    Device *device; // Null for LX_DEVICE_NONE.
    struct Renderer *renderer;
    struct Stepping *stepping; // The bake that is being stepped, or null.
    bool validate_gpu;
    uint32_t width, height;
    lx_render_options render_options;
    Registry meshes, materials, textures, models;
};

#define MAX_FRAME_SIDE 16384
#define MAX_SAMPLES (1 << 20)
#define MAX_BOUNCES 64

// What a public call returns. `succeeded` is false for a null app.
static inline lx_status status_of(const lx_app *app, bool succeeded) {
    return succeeded ? LX_OK : app ? app->cx.error.status : LX_ERROR_INVALID_ARGUMENT;
}

// False for a null app too.
static inline bool has_device(lx_app *app) {
    return app && (app->device || fail(&app->cx, LX_ERROR_NO_DEVICE, "the app was created with LX_DEVICE_NONE"));
}

// Null for a null app too, so that it can be a public call's first check. `name` is the argument's.
Entity *find_entity(lx_app *app, const char *name, lx_entity id);

static inline lx_entity id_or_null(const Entity *entity) { return entity ? entity->id : (lx_entity){0}; }

// The public id of an asset that the caller has made. Null on failure, and for a null asset.
#define PUBLISH(app, registry, type, ...)                                       \
    ({                                                                          \
        Id id_;                                                                 \
        registry_add(&(app)->cx, &(app)->registry, (Entry){__VA_ARGS__}, &id_); \
        (type){id_.index, id_.generation};                                      \
    })

// Reads back the public id of an asset that is in use, or the null id for none.
#define LEND(app, registry, public_id, ...)                                                                \
    ({                                                                                                     \
        Id id_;                                                                                            \
        bool lent_ = registry_add(&(app)->cx, &(app)->registry, (Entry){.lent = true, __VA_ARGS__}, &id_); \
        (public_id)->index = id_.index;                                                                    \
        (public_id)->generation = id_.generation;                                                          \
        lent_;                                                                                             \
    })

#define FIND(app, registry, public_id) registry_find(&(app)->cx, &(app)->registry, #public_id, ID_OF(public_id))

// A mesh of one primitive, with its id. Null on failure, and for a null geometry.
lx_mesh publish_geometry(lx_app *app, const char *name, const Geometry *geometry);
