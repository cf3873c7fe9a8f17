#include "advice.h"

#include "scene.h"
#include "vector.h"

#include <string.h>

// Few scenes are as tall as a person is in centimetres, or as wide as a room is. Some are, so this is no warning.
static void hint_at_scale(Run *run) {
    lx_bounds bounds;
    if (lx_get_bounds(run->app, (lx_entity){0}, &bounds) != LX_OK) return;
    vec3 size = size_of(bounds);
    float width = fmaxf(size[0], size[2]);
    if (size[1] < 100 && width < 300) return;
    double unit = run->options->load.meters_per_unit;
    if (unit > 1)
        note(run, "The scene is now %.0f x %.0f x %.0f metres; if it was to shrink, use --scale %g", size[0], size[1],
             size[2], 1 / unit);
    if (unit > 0) return;
    bool millimetres = size[1] > 1500 || width > 5000;
    note(run, "The scene is %.0f x %.0f x %.0f metres; if those are %s, add --scale %s", size[0], size[1], size[2],
         millimetres ? "millimetres" : "centimetres", millimetres ? "0.001" : "0.01");
}

// A few of the names that one warning is about.
typedef struct Names {
    char text[400];
    bool full;
} Names;

static void add_name(Names *names, const char *name) {
    char quoted[64];
    snprintf(quoted, sizeof quoted, "\"%.60s\"", name);
    if (names->full || strstr(names->text, quoted)) return;
    size_t used = strlen(names->text);
    names->full = used > 120;
    snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", names->full ? "..." : quoted);
}

// Blender writes a shader that it cannot convert as glTF's default material.
static bool is_blank(const lx_material_desc *material) {
    lx_vec3 color = material->base_color;
    return color.x == 1 && color.y == 1 && color.z == 1 && material->metallic == 1 && material->roughness == 1 &&
           material->alpha_mode == LX_ALPHA_OPAQUE && !material->unlit && material->anisotropy == 0 &&
           material->clearcoat == 0 && material->iridescence == 0 &&
           length(from_public(material->emission_nits)) == 0 && LX_IS_NULL(material->base_color_texture) &&
           LX_IS_NULL(material->metallic_roughness_texture);
}

typedef struct Findings {
    Names lost_lights, blank_materials;
    float brightest_light;
} Findings;

static void inspect(lx_app *app, lx_entity entity, Findings *findings) {
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    lx_light light = LX_DESC(lx_light, .intensity = 0);
    lx_get_light(app, entity, &light);
    if (light.type <= LX_LIGHT_SPOT) findings->brightest_light = fmaxf(findings->brightest_light, light.intensity);
    if (lx_resolve_bake_settings(app, entity, &settings) != LX_OK || settings.role == LX_ROLE_IGNORE) return;

    lx_get_mesh_renderer(app, entity, &renderer);
    for (uint32_t slot = 0; slot < renderer.material_count; slot++) {
        lx_material_desc material = LX_DESC(lx_material_desc);
        if (lx_get_material(app, renderer.materials[slot], &material) == LX_OK && is_blank(&material))
            add_name(&findings->blank_materials, material.name);
    }

    // All that is left of an area light is an empty node. A model's children come right after their parent.
    const char *name = lx_get_name(app, entity);
    lx_entity parent = {0};
    lx_get_parent(app, lx_next_entity(app, entity), &parent);
    bool has_children = !memcmp(&parent, &entity, sizeof entity);
    if (!strncmp(name, "Area", 4) && LX_IS_NULL(renderer.mesh) && light.intensity == 0 && !has_children)
        add_name(&findings->lost_lights, name);
}

static void advise_on_blender(Run *run, lx_entity root) {
    // In Blender's own units a light needs 2500 W for this, and as it exports them 4 W.
    const float suspect_intensity = 200;
    const Options *options = run->options;
    Findings findings = {0};
    for (lx_entity at = root; !LX_IS_NULL(at); at = lx_next_entity(run->app, at)) inspect(run->app, at, &findings);

    if (findings.brightest_light > suspect_intensity && !GIVEN(options, load.light_scale))
        warn(run,
             "%s: Blender exports lights 683 times brighter than emission and sky; --light-scale 0.001464 undoes that, "
             "and --light-scale 1 keeps it",
             options->scene);
    if (*findings.lost_lights.text)
        warn(run,
             "%s: Blender drops area lights, and left these nodes empty: %s; export with tools/blender/export.py, or "
             "give each luxel_light_shape and luxel_light_nits",
             options->scene, findings.lost_lights.text);
    if (*findings.blank_materials.text)
        warn(run,
             "%s: Blender exports a shader that it cannot convert, such as glass, as opaque white metal: %s; export "
             "with tools/blender/export.py, or give glass luxel_glass",
             options->scene, findings.blank_materials.text);
    lx_environment light;
    if (!GIVEN(options, sky) && get_environment(run, &light) && length(from_public(light.sky_nits)) == 0)
        note(run, "Blender does not export the world, so the sky is black; --sky gives one");
}

// A flag that is in range may still do nothing, or not what was meant.
static void advise_on_flags(Run *run, const lx_model_info *model, const lx_world_info *world) {
    const Options *options = run->options;
    if (!model->voxel_frames && (GIVEN(options, load.voxel_size) || GIVEN(options, load.voxel_frame)) && !model->baked)
        warn(run, "--voxel-size and --frame do nothing, since %s is not a .vox file", options->scene);
    if (GIVEN(options, bake.resolution) && GIVEN(options, bake.texels_per_meter))
        warn(run, "--texels-per-meter does nothing, since --resolution sets the size of the lightmaps");
    bool is_linear =
        options->output && (has_extension(options->output, ".exr") || has_extension(options->output, ".pfm"));
    if (is_linear && (GIVEN(options, exposure) || GIVEN(options, tone_map) || GIVEN(options, white_balance)))
        note(run, "%s holds linear radiance, which --exposure, --white-balance and --tone-map do not change",
             options->output);
    if (options->load.light_scale > 0 && !world->lights)
        note(run, "--light-scale multiplies lights, and the scene has none");
    if (options->sun.lux > 0 && options->sun.toward.y < 0)
        note(run, "The sun is below the horizon, since --sun points toward it and +Y is up");
    if (options->bake.memory_budget < 1 << 20)
        note(run, "--memory-budget is only %s; a unit follows the number, as in 512M",
             format_bytes((double)options->bake.memory_budget).text);
}

bool advise(Run *run, lx_entity root, lx_model_asset asset, const lx_world_info *world) {
    lx_model_info model = LX_DESC(lx_model_info);
    if (!succeeded(run, lx_get_model_info(run->app, asset, &model))) return false;
    advise_on_flags(run, &model, world);
    if (model.baked) return true;
    hint_at_scale(run);
    if (strstr(model.generator, "Blender")) advise_on_blender(run, root);
    return true;
}
