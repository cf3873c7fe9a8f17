// What the user has clicked on: its description, and its bounding box.
#include "viewer/viewer.h"

#include "vector.h"

static const char *name_of(lx_app *app, lx_entity entity) {
    const char *name = lx_get_name(app, entity);
    return name && *name ? name : "(no name)";
}

bool selection_choose(Viewer *viewer, lx_vec2 pointer) {
    Run *run = viewer->run;
    Size size = viewer->options.size;
    lx_hit *hit = &viewer->picked;
    if (!pick_at(run, (lx_vec2){(pointer.x + 0.5f) / (float)size.width, (pointer.y + 0.5f) / (float)size.height}, hit))
        return false;
    viewer->needs_frame = true;
    if (LX_IS_NULL(hit->entity))
        note(run, "Picked nothing");
    else
        note(run, "Picked %s at %.3f,%.3f,%.3f", name_of(run->app, hit->entity), hit->point.x, hit->point.y,
             hit->point.z);
    return true;
}

static void describe_mesh(lx_app *app, lx_entity entity, char *text, size_t size) {
    const uint32_t most_materials = 3;
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    lx_get_mesh_renderer(app, entity, &renderer);
    for (uint32_t i = 0; i < renderer.material_count && i < most_materials; i++) {
        lx_material_desc material = LX_DESC(lx_material_desc);
        if (lx_get_material(app, renderer.materials[i], &material) == LX_OK && *material.name)
            append_line(text, size, "material %.60s", material.name);
    }
    if (renderer.material_count > most_materials)
        append_line(text, size, "and %u more", renderer.material_count - most_materials);

    lx_lightmap_info lightmap = LX_DESC(lx_lightmap_info);
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    lx_resolve_bake_settings(app, entity, &settings);
    if (lx_get_lightmap_info(app, entity, &lightmap) == LX_OK)
        append_line(text, size, "%s texels at %.3g a metre, on page %u", format_count((double)lightmap.texels).text,
                    lightmap.texels_per_meter, lightmap.page);
    else
        append_line(text, size, "%s, with no lightmap",
                    settings.mobility == LX_MOBILITY_MOVABLE ? "movable"
                    : settings.role == LX_ROLE_OCCLUDER      ? "an occluder"
                                                             : "a receiver");
}

void selection_describe(const Viewer *viewer, char *text, size_t size) {
    lx_app *app = viewer->run->app;
    const lx_hit *hit = &viewer->picked;
    if (LX_IS_NULL(hit->entity)) return;
    append_line(text, size, "%.80s", name_of(app, hit->entity));
    append_line(text, size, "at %.3f, %.3f, %.3f", hit->point.x, hit->point.y, hit->point.z);
    if (hit->slot)
        append_line(text, size, "cell %d, %d, %d, of slot %u", hit->cell.x, hit->cell.y, hit->cell.z, hit->slot);
    else
        describe_mesh(app, hit->entity, text, size);
}

// What is hidden of it shows faintly.
bool selection_outline(Viewer *viewer) {
    Run *run = viewer->run;
    const lx_hit *hit = &viewer->picked;
    lx_bounds bounds;
    if (LX_IS_NULL(hit->entity) || viewer->hud.hidden || lx_get_bounds(run->app, hit->entity, &bounds) != LX_OK)
        return true;
    vec3 normal_tip = from_public(hit->point) + from_public(hit->normal) * (hit->distance / 25);
    lx_line lines[13] = {{.from = hit->point, .to = to_public(normal_tip)}};
    uint32_t count = 1;
    for (int corner = 0; corner < 8; corner++)
        for (int axis = 1; axis < 8; axis *= 2)
            if (!(corner & axis))
                lines[count++] = (lx_line){.from = to_public(corner_of(bounds, corner)),
                                           .to = to_public(corner_of(bounds, corner | axis))};
    for (int seen = 0; seen < 2; seen++) {
        for (uint32_t i = 0; i < count; i++) lines[i].color = (lx_vec4){1, 0.45f, 0.02f, seen ? 1 : 0.35f};
        lx_line_batch batch = LX_DESC(lx_line_batch, .lines = lines, .count = count, .depth_test = seen,
                                      .width_pixels = viewer->frames.reduced ? 1 : 2 * window_text_scale());
        if (!succeeded(run, lx_draw_lines(run->app, &batch))) return false;
    }
    return true;
}
