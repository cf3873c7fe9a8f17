// The updates of meshes and textures in include/luxel/assets.h.
#include "api/app.h"

#include "world/capture.h"

static bool update_mesh(lx_app *app, lx_mesh mesh, uint32_t primitive, const lx_mesh_desc *given) {
    Context *cx = &app->cx;
    const RegistryEntry *entry = FIND(app, meshes, mesh);
    if (!entry) return false;
    HELD Mesh *former = retain(entry->asset);
    if (primitive >= former->primitive_count)
        return fail(cx, LX_ERROR_NOT_FOUND, "the mesh has no primitive %u", primitive);
    if (former->primitives[primitive].geometry->rig)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                    "primitive %u of \"%s\" has joints or morph targets, which desc lacks", primitive, former->name);
    lx_mesh_desc desc;
    HELD Geometry *geometry = read_geometry(cx, given, &desc);
    HELD Mesh *revised = geometry ? mesh_revise(cx, former, desc.name, primitive, geometry) : NULL;
    if (!revised || !registry_replace(cx, &app->meshes, ID_OF(mesh), revised)) return false;
    world_replace_mesh(app->world, former, revised);
    return true;
}

lx_status lx_update_mesh(lx_app *app, lx_mesh mesh, uint32_t primitive, const lx_mesh_desc *desc) {
    return status_of(app, app && update_mesh(app, mesh, primitive, desc));
}

// Fills in what the caller has left at 0.
static bool read_update(Context *cx, const Image *image, const lx_texture_update *given, lx_texture_update *whole) {
    lx_texture_update update;
    if (!READ_DESCRIPTOR(cx, lx_texture_update, given, &update) || !CHECK_POINTER(cx, update.pixels) ||
        !CHECK_RANGE(cx, update.x, 0, image->width - 1) || !CHECK_RANGE(cx, update.y, 0, image->height - 1) ||
        !CHECK_RANGE(cx, update.width, 0, image->width - update.x) ||
        !CHECK_RANGE(cx, update.height, 0, image->height - update.y))
        return false;
    if (!update.width) update.width = image->width - update.x;
    if (!update.height) update.height = image->height - update.y;
    uint32_t packed = update.width * (uint32_t)pixel_size(image->format);
    if (!update.row_bytes) update.row_bytes = packed;
    if (!CHECK_RANGE(cx, update.row_bytes, packed, UINT32_MAX)) return false;
    *whole = update;
    if (image->format == LX_PIXELS_RGBA8) return true;

    if (update.row_bytes % sizeof(float))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "update.row_bytes is %u, and must be a multiple of 4 for floats",
                    update.row_bytes);
    for (size_t row = 0; row < update.height; row++)
        if (!check_array(cx, "update.pixels", (const char *)update.pixels + row * update.row_bytes, update.width, 4, 0,
                         LARGEST))
            return fail_within(cx, "row %zu", row);
    return true;
}

static bool update_texture(lx_app *app, lx_texture texture, const lx_texture_update *given) {
    Context *cx = &app->cx;
    const RegistryEntry *entry = FIND(app, textures, texture);
    lx_texture_update update;
    if (entry && ((const Image *)entry->asset)->is_render_texture)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "texture is a render texture, whose pixels only a camera can draw");
    if (!entry || !read_update(cx, entry->asset, given, &update) || !world_reserve_edit(cx, app->world)) return false;
    ImageRect rect = {update.x, update.y, update.x + update.width, update.y + update.height};
    world_capture_image(app->world, entry->asset);
    if (!image_edit(cx, entry->asset, rect, update.pixels, update.row_bytes)) return false;
    world_mark_image_edited(app->world, entry->asset);
    return true;
}

lx_status lx_update_texture(lx_app *app, lx_texture texture, const lx_texture_update *update) {
    return status_of(app, app && update_texture(app, texture, update));
}
