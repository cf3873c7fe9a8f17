// A frame: the sun's shadow map, then the sky, what is opaque and what is not, in linear light, and last the screen.
#include "level.h"

#include <stdlib.h>

enum { SHADOW_MAP_SIDE = 4096 };

// As in shaders/inputs.glsl.
typedef enum Pass { PASS_DEPTH, PASS_OPAQUE, PASS_TRANSMITTED, PASS_REFLECTED } Pass;

#define SET(shader, name, type, value) \
    SetShaderValue(shader, GetShaderLocation(shader, name), value, SHADER_UNIFORM_##type)
#define SET_ALL(shader, name, type, values, count) \
    SetShaderValueV(shader, GetShaderLocation(shader, name), values, SHADER_UNIFORM_##type, count)

static void set_int(Shader shader, const char *name, int value) { SET(shader, name, INT, &value); }
static void set_float(Shader shader, const char *name, float value) { SET(shader, name, FLOAT, &value); }
static void set_matrix(Shader shader, const char *name, Matrix value) {
    SetShaderValueMatrix(shader, GetShaderLocation(shader, name), value);
}

// A texture that is missing is white.
static void bind(Shader shader, const char *name, int unit, Texture2D texture) {
    set_int(shader, name, unit);
    rlActiveTextureSlot(unit);
    rlEnableTexture(texture.id ? texture.id : rlGetTextureIdDefault());
    rlActiveTextureSlot(0);
}

static Vector3 weight_of(const LuxelLevel *level, int group) {
    return group >= 0 && group < LUXEL_MAX_GROUPS ? level->weights[group] : Vector3One();
}

// ---- Parts ----

static Vector3 linear_from(Color color) {
    return (Vector3){powf(color.r / 255.0f, 2.2f), powf(color.g / 255.0f, 2.2f), powf(color.b / 255.0f, 2.2f)};
}

// raylib leaves a material's roughness at 0 unless it is given, and that is taken as matt.
static Part part_of(const LuxelObject *object, int mesh, float exposure) {
    const Model *model = &object->model;
    Material material = model->materials[model->meshMaterial[mesh]];
    const MaterialMap *maps = material.maps;
    Vector3 color = linear_from(maps[MATERIAL_MAP_ALBEDO].color);
    float alpha = maps[MATERIAL_MAP_ALBEDO].color.a / 255.0f, roughness = maps[MATERIAL_MAP_ROUGHNESS].value;
    Surface surface = {.color = {color.x, color.y, color.z, alpha},
                       .uv_transform = {1, 1, 0, 0},
                       .emission = Vector3Scale(linear_from(maps[MATERIAL_MAP_EMISSION].color), 1 / exposure),
                       .dielectric = {0.04f, 1},
                       .metallic = maps[MATERIAL_MAP_METALNESS].value,
                       .roughness = roughness > 0 ? roughness : 1,
                       .normal_scale = 1,
                       .blended = alpha < 1,
                       .page = LUXEL_NONE,
                       .emission_group = LUXEL_NONE};
    return (Part){
        model->meshes[mesh],  material, surface, MatrixMultiply(model->transform, object->transform), MatrixIdentity(),
        .casts_shadows = true};
}

static bool is_transparent(const Part *part) { return part->surface.blended || part->surface.transmission > 0; }

// What is opaque from near to far, and then the rest from far to near.
static int compare_parts(const void *a, const void *b) {
    const Part *left = a, *right = b;
    if (is_transparent(left) != is_transparent(right)) return is_transparent(left) ? 1 : -1;
    int order = (left->distance > right->distance) - (left->distance < right->distance);
    return is_transparent(left) ? -order : order;
}

// A new array, or null.
static Part *sorted_parts(const LuxelLevel *level, LuxelView view, const LuxelObject *objects, int object_count,
                          int *count) {
    int total = level->part_count;
    for (int i = 0; i < object_count; i++) total += objects[i].model.meshCount;
    Part *parts = MemAlloc((unsigned)((total + 1) * sizeof *parts));
    if (!parts) return NULL;
    for (*count = 0; *count < level->part_count; ++*count) parts[*count] = level->parts[*count];
    for (int i = 0; i < object_count; i++)
        for (int mesh = 0; mesh < objects[i].model.meshCount; mesh++)
            parts[(*count)++] = part_of(&objects[i], mesh, view.exposure);
    for (Part *part = parts; part < parts + total; part++)
        part->distance = Vector3DistanceSqr(Vector3Transform(part->center, part->transform), view.camera.position);
    qsort(parts, (size_t)total, sizeof *parts, compare_parts);
    return parts;
}

static void bind_surface(const LuxelLevel *level, const Part *part) {
    static const char *const MAPS[] = {"color_map",     "metallic_map",  "normal_map",
                                       "roughness_map", "occlusion_map", "emission_map"};
    Shader shader = level->surface_shader;
    const Surface *surface = &part->surface;
    for (int map = MATERIAL_MAP_ALBEDO; map <= MATERIAL_MAP_EMISSION; map++)
        bind(shader, MAPS[map], map, part->material.maps[map].texture);
    Vector3 emission = Vector3Multiply(surface->emission, weight_of(level, surface->emission_group));
    SET(shader, "surface.color", VEC4, &surface->color);
    SET(shader, "surface.uv_transform", VEC4, &surface->uv_transform);
    SET(shader, "surface.emission", VEC3, &emission);
    SET(shader, "surface.dielectric", VEC2, &surface->dielectric);
    set_float(shader, "surface.metallic", surface->metallic);
    set_float(shader, "surface.roughness", surface->roughness);
    set_float(shader, "surface.transmission", surface->transmission);
    set_float(shader, "surface.normal_scale",
              part->material.maps[MATERIAL_MAP_NORMAL].texture.id ? surface->normal_scale : 0);
    set_float(shader, "surface.alpha_cutoff", surface->alpha_cutoff);
    set_int(shader, "surface.blended", surface->blended);
    set_int(shader, "surface.unlit", surface->unlit);
    set_int(shader, "surface.has_normals", part->mesh.normals != NULL);
    set_int(shader, "surface.has_tangents", part->mesh.tangents != NULL);

    const LightImage *page = surface->page >= 0 ? &level->pages[surface->page] : &(LightImage){0};
    set_int(shader, "has_page", surface->page >= 0);
    set_int(shader, "has_directions", page->shown.direction.id != 0);
    set_float(shader, "page_scale", page->shown.scale);
    bind(shader, "page", 6, page->shown.light);
    bind(shader, "directions", 7, page->shown.direction);
    bind(shader, "shadowmask", 8, page->shadowmask);
}

static void draw_part(const LuxelLevel *level, const Part *part, Pass pass) {
    // raylib applies a node's transform to its vertices, but does not turn its triangles over where that mirrors them.
    bool mirrored = MatrixDeterminant(part->rest) * MatrixDeterminant(part->transform) < 0;
    rlSetCullFace(mirrored ? RL_CULL_FACE_FRONT : RL_CULL_FACE_BACK);
    (part->surface.double_sided || pass == PASS_DEPTH ? rlDisableBackfaceCulling : rlEnableBackfaceCulling)();
    set_int(level->surface_shader, "mirrored", mirrored);
    set_int(level->surface_shader, "pass", (int)pass);
    bind_surface(level, part);
    MaterialMap no_maps[32] = {0}; // More than raylib reads.
    DrawMesh(part->mesh, (Material){.shader = level->surface_shader, .maps = no_maps}, part->transform);
    rlSetCullFace(RL_CULL_FACE_BACK);
    rlEnableBackfaceCulling();
}

// ---- Passes ----

static Texture2D depth_texture(int width, int height) {
    return (Texture2D){.id = rlLoadTextureDepth(width, height, false), .width = width, .height = height, .mipmaps = 1};
}

// It is centred on the camera, and moves by whole texels so that its edges do not crawl.
static void draw_shadow_map(LuxelLevel *level, LuxelView view, const Part *parts, int count) {
    Shader shader = level->surface_shader;
    bool has_sun = level->light_count && level->lights[0].directional && view.shadow_distance > 0;
    float radius = view.shadow_distance, texel = 2 * radius / SHADOW_MAP_SIDE;
    set_float(shader, "shadow_texel", has_sun ? texel : 0);
    bind(shader, "shadow_map", 9, (Texture2D){0});
    if (!has_sun) return;
    if (!level->shadow_map.id)
        level->shadow_map = render_target((Texture2D){.width = SHADOW_MAP_SIDE, .height = SHADOW_MAP_SIDE},
                                          depth_texture(SHADOW_MAP_SIDE, SHADOW_MAP_SIDE));
    Vector3 forward = level->lights[0].forward;
    Matrix look = MatrixLookAt(Vector3Zero(), forward, Vector3Perpendicular(forward));
    Vector3 center = Vector3Transform(view.camera.position, look);
    float x = texel * roundf(center.x / texel), y = texel * roundf(center.y / texel);
    Matrix projection = MatrixOrtho(x - radius, x + radius, y - radius, y + radius, -center.z - rlGetCullDistanceFar(),
                                    -center.z + radius);

    BeginTextureMode(level->shadow_map);
    ClearBackground(WHITE);
    rlEnableDepthTest();
    rlSetMatrixProjection(projection);
    rlSetMatrixModelview(look);
    for (const Part *part = parts; part < parts + count; part++)
        if (part->casts_shadows && !is_transparent(part)) draw_part(level, part, PASS_DEPTH);
    rlDisableDepthTest();
    EndTextureMode();
    set_matrix(shader, "shadow_from_scene", MatrixMultiply(look, projection));
    bind(shader, "shadow_map", 9, level->shadow_map.depth);
}

static void bind_lighting(const LuxelLevel *level, LuxelView view) {
    Shader shader = level->surface_shader;
    Vector4 places[LUXEL_MAX_LIGHTS], intensities[LUXEL_MAX_LIGHTS], cones[LUXEL_MAX_LIGHTS];
    int kinds[LUXEL_MAX_LIGHTS][3], group_count = 0;
    for (int i = 0; i < level->light_count; i++) {
        const Light *light = &level->lights[i];
        Vector3 at = light->directional ? Vector3Negate(light->forward) : light->position;
        Vector3 intensity = Vector3Multiply(light->intensity, weight_of(level, light->group));
        Vector3 axis = Vector3Scale(light->forward, light->cone.x);
        places[i] = (Vector4){at.x, at.y, at.z, 0};
        intensities[i] = (Vector4){intensity.x, intensity.y, intensity.z, light->range > 0 ? 1 / light->range : 0};
        cones[i] = (Vector4){axis.x, axis.y, axis.z, light->cone.y};
        kinds[i][0] = light->directional, kinds[i][1] = light->baked, kinds[i][2] = light->channel;
    }
    set_int(shader, "light_count", level->light_count);
    SET_ALL(shader, "light_places", VEC4, places, level->light_count);
    SET_ALL(shader, "light_intensities", VEC4, intensities, level->light_count);
    SET_ALL(shader, "light_cones", VEC4, cones, level->light_count);
    SET_ALL(shader, "light_kinds", IVEC3, kinds, level->light_count);

    while (level->weighted && luxel_group_name(level, group_count)) group_count++;
    set_int(shader, "group_count", group_count);
    SET_ALL(shader, "group_weights", VEC3, level->weights, LUXEL_MAX_GROUPS);
    set_int(shader, "has_probes", level->table.id != 0);
    bind(shader, "table", 10, level->table);
    bind(shader, "reflections", 11, level->reflections.shown.light);
    set_float(shader, "reflection_scale", level->reflections.shown.scale);
    set_matrix(shader, "scene_from_bake", gltf_transform(level->manifest));
    SET(shader, "eye", VEC3, &view.camera.position);
    set_float(shader, "exposure", view.exposure);
}

static void draw_sky(const LuxelLevel *level, LuxelView view) {
    Shader shader = level->sky_shader;
    const json_t *environment = json_object_get(level->manifest, "environment");
    Vector3 nits =
        Vector3Multiply(gltf_vector3(environment, "skyNits", 0), weight_of(level, level_group(level, "sky")));
    Vector3 gain = Vector3Scale(nits, gltf_number(environment, "skyIntensity", 1) * view.exposure);
    Vector2 size = {(float)level->frame.texture.width, (float)level->frame.texture.height};
    SET(shader, "gain", VEC3, &gain);
    SET(shader, "size", VEC2, &size);
    set_float(shader, "slope", tanf(view.camera.fovy * DEG2RAD / 2));
    set_float(shader, "turn", gltf_number(environment, "skyRotationDegrees", 0) / 360);
    set_int(shader, "is_srgb", level->sky.format == PIXELFORMAT_UNCOMPRESSED_R8G8B8A8);
    set_matrix(shader, "view_from_scene", GetCameraMatrix(view.camera));
    bind(shader, "image", 6, level->sky);
    BeginShaderMode(shader);
    DrawRectangleV(Vector2Zero(), size, WHITE);
    EndShaderMode();
}

// A transparent surface multiplies what lies behind it by its tint, and then adds its own light.
static void draw_parts(const LuxelLevel *level, const Part *parts, int count) {
    for (const Part *part = parts; part < parts + count; part++) {
        if (!is_transparent(part)) {
            draw_part(level, part, PASS_OPAQUE);
            continue;
        }
        rlDisableDepthMask();
        BeginBlendMode(BLEND_MULTIPLIED);
        draw_part(level, part, PASS_TRANSMITTED);
        BeginBlendMode(BLEND_ADD_COLORS);
        draw_part(level, part, PASS_REFLECTED);
        EndBlendMode();
        rlEnableDepthMask();
    }
}

void luxel_draw(LuxelLevel *level, LuxelView view, const LuxelObject *objects, int object_count) {
    for (int i = 0; level->weights_changed && i <= level->page_count; i++)
        light_image_blend(i < level->page_count ? &level->pages[i] : &level->reflections, level->blend_shader,
                          level->weights);
    level->weights_changed = false;
    int width = GetRenderWidth(), height = GetRenderHeight(), count;
    if (level->frame.texture.width != width || level->frame.texture.height != height) {
        UnloadRenderTexture(level->frame);
        level->frame = render_target(float_texture(width, height), depth_texture(width, height));
    }
    Part *parts = sorted_parts(level, view, objects, object_count, &count);
    if (!parts) return;
    draw_shadow_map(level, view, parts, count);

    BeginTextureMode(level->frame);
    ClearBackground(BLACK);
    draw_sky(level, view);
    BeginMode3D(view.camera);
    bind_lighting(level, view);
    draw_parts(level, parts, count);
    EndMode3D();
    EndTextureMode();
    MemFree(parts);

    BeginShaderMode(level->output_shader);
    DrawTexturePro(level->frame.texture, (Rectangle){0, 0, (float)width, (float)-height},
                   (Rectangle){0, 0, (float)GetScreenWidth(), (float)GetScreenHeight()}, Vector2Zero(), 0, WHITE);
    EndShaderMode();
}
