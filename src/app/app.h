// The inside of an app, and what every public call shares.
#pragma once

#include "app/descriptor.h"
#include "base/ids.h"
#include "base/map.h"
#include "device/device.h"
#include "world/world.h"

// The assets of one kind that have ids. It holds them.
typedef struct Registry {
    IdTable ids;
    Map index_by_address;
} Registry;

typedef enum AssetKind { ASSET_MESH, ASSET_MATERIAL, ASSET_TEXTURE, ASSET_MODEL, ASSET_KINDS } AssetKind;

struct lx_app {
    Context cx;
    World *world;
    Device *device; // Null for LX_DEVICE_NONE.
    struct Renderer *renderer;
    uint32_t width, height;
    lx_render_options render_options;
    Registry assets[ASSET_KINDS];
    ARRAY(lx_material) material_list; // What lx_get_mesh_renderer() last returned.
};

#define MAX_FRAME_SIDE 16384

// A public call is `return app ? status_of(app, work(app, ...)) : LX_ERROR_INVALID_ARGUMENT`.
static inline lx_status status_of(const lx_app *app, bool succeeded) {
    return succeeded ? LX_OK : app->cx.error.status;
}
