// Loads a level. raylib reads its meshes and textures, and the rest comes from its JSON.
#include "level.h"

#include <string.h>

#define ENGINE "LUXEL_engine"

typedef struct Node {
    Matrix transform; // To the scene.
    bool shown;
} Node;

static size_t count_of(const json_t *object, const char *list) {
    return json_array_size(json_object_get(object, list));
}

static bool is_ignored(const json_t *json) { return gltf_is(json_object_get(json, "extras"), "luxel_role", "ignore"); }

// raylib loads every node, and these are the ones to draw.
static void show_nodes(const Glb *glb, const json_t *list, Matrix parent, Node *nodes) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        int index = (int)json_integer_value(json_array_get(list, i));
        const json_t *json = glb_item(glb, "nodes", index);
        if (!json || nodes[index].shown) continue;
        if (json_is_false(json_object_get(gltf_extension(json, "KHR_node_visibility"), "visible"))) continue;
        nodes[index] = (Node){MatrixMultiply(gltf_transform(json), parent), true};
        show_nodes(glb, json_object_get(json, "children"), nodes[index].transform, nodes);
    }
}

// ---- Meshes ----

static Surface read_surface(const json_t *material, const json_t *node) {
    if (!material) // It was baked as matt grey.
        return (Surface){
            {0.8f, 0.8f, 0.8f, 1}, {1, 1, 0, 0}, .roughness = 1, .page = LUXEL_NONE, .emission_group = LUXEL_NONE};
    const json_t *pbr = json_object_get(material, "pbrMetallicRoughness"), *own = gltf_extension(material, ENGINE);
    const json_t *transform = gltf_extension(json_object_get(pbr, "baseColorTexture"), "KHR_texture_transform");
    Vector3 scale = gltf_vector3(transform, "scale", 1), offset = gltf_vector3(transform, "offset", 0);
    float ior = gltf_number(gltf_extension(material, "KHR_materials_ior"), "ior", 1.5f);
    float specular = gltf_number(gltf_extension(material, "KHR_materials_specular"), "specularFactor", 1);
    float strength = gltf_number(gltf_extension(material, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    int group = gltf_index(own, "emissionGroup");
    return (Surface){
        .color = gltf_vector(pbr, "baseColorFactor", Vector4One()),
        .uv_transform = {scale.x, scale.y, offset.x, offset.y},
        .emission = Vector3Scale(gltf_vector3(material, "emissiveFactor", 0), strength),
        .dielectric = {specular * powf((ior - 1) / (ior + 1), 2), specular},
        .metallic = gltf_number(pbr, "metallicFactor", 1),
        .roughness = gltf_number(pbr, "roughnessFactor", 1),
        .transmission = gltf_number(gltf_extension(material, "KHR_materials_transmission"), "transmissionFactor", 0),
        .normal_scale = gltf_number(json_object_get(material, "normalTexture"), "scale", 1),
        .alpha_cutoff = gltf_is(material, "alphaMode", "MASK") ? gltf_number(material, "alphaCutoff", 0.5f) : 0,
        .blended = gltf_is(material, "alphaMode", "BLEND"),
        .double_sided = json_is_true(json_object_get(material, "doubleSided")),
        .unlit = gltf_extension(material, "KHR_materials_unlit"),
        .page = gltf_index(own, "page"),
        .emission_group = group == LUXEL_NONE ? gltf_index(gltf_extension(node, ENGINE), "emissionGroup") : group};
}

// raylib moves tangents as if they were points. Those that are not floats are dropped, and then follow the UVs.
static void reload_tangents(const Glb *glb, const json_t *primitive, Matrix rest, Mesh *mesh) {
    int accessor = gltf_index(json_object_get(primitive, "attributes"), "TANGENT");
    if (!mesh->tangents || !glb_read_floats(glb, accessor, mesh->tangents, 4 * (size_t)mesh->vertexCount)) {
        MemFree(mesh->tangents);
        mesh->tangents = NULL;
        return;
    }
    for (float *t = mesh->tangents; t < mesh->tangents + 4 * mesh->vertexCount; t += 4) {
        Vector4 turned = QuaternionTransform((Vector4){t[0], t[1], t[2], 0}, rest);
        t[0] = turned.x, t[1] = turned.y, t[2] = turned.z;
    }
    UpdateMeshBuffer(*mesh, RL_DEFAULT_SHADER_ATTRIB_LOCATION_TANGENT, mesh->tangents,
                     mesh->vertexCount * (int)sizeof(Vector4), 0);
}

static Part read_part(const Model *model, int index, const json_t *material, const json_t *node, Matrix rest) {
    BoundingBox box = GetMeshBoundingBox(model->meshes[index]);
    return (Part){.mesh = model->meshes[index],
                  .material = model->materials[model->meshMaterial[index]],
                  .surface = read_surface(material, node),
                  .transform = MatrixIdentity(),
                  .rest = rest,
                  .center = Vector3Lerp(box.min, box.max, 0.5f),
                  .name = json_string_value(json_object_get(node, "name")),
                  .casts_shadows = !json_is_false(json_object_get(gltf_extension(node, ENGINE), "castShadows"))};
}

// raylib makes a mesh of each primitive of triangles, node by node. Returns what is wrong, or null.
static const char *read_parts(LuxelLevel *level, const Node *nodes) {
    enum { TRIANGLES = 4, MAX_VERTICES = 1 << 16 };
    const Glb *glb = &level->glb;
    int next = 0;
    for (int i = 0; glb_item(glb, "nodes", i); i++) {
        const json_t *node = glb_item(glb, "nodes", i), *mesh = glb_item(glb, "meshes", gltf_index(node, "mesh"));
        for (size_t k = 0; k < count_of(mesh, "primitives"); k++) {
            const json_t *primitive = json_array_get(json_object_get(mesh, "primitives"), k);
            const json_t *material = glb_item(glb, "materials", gltf_index(primitive, "material"));
            if (gltf_number(primitive, "mode", TRIANGLES) != TRIANGLES) continue;
            if (next == level->model.meshCount) return "raylib cannot read its meshes";
            reload_tangents(glb, primitive, nodes[i].transform, &level->model.meshes[next]);
            Part part = read_part(&level->model, next++, material, node, nodes[i].transform);
            if (part.mesh.vertexCount > MAX_VERTICES)
                return "raylib's indices have 16 bits; export with --short-indices";
            if (part.surface.page >= level->page_count) return "a material names a page that it lacks";
            if (nodes[i].shown && !is_ignored(node) && !is_ignored(material)) level->parts[level->part_count++] = part;
        }
    }
    return NULL;
}

// raylib reads no JPEG as it is usually built, and no samplers. glTF and rlgl number those as OpenGL does.
static void complete_texture(const Glb *glb, const json_t *info, Texture2D *texture) {
    const json_t *source = glb_item(glb, "textures", gltf_index(info, "index"));
    if (!texture->id || texture->id == rlGetTextureIdDefault())
        *texture = glb_jpeg_texture(glb, gltf_index(source, "source"));
    if (!texture->id) return;
    const json_t *json = glb_item(glb, "samplers", gltf_index(source, "sampler"));
    GenTextureMipmaps(texture);
    SetTextureFilter(*texture, TEXTURE_FILTER_TRILINEAR);
    if (gltf_index(json, "magFilter") == RL_TEXTURE_FILTER_NEAREST)
        rlTextureParameters(texture->id, RL_TEXTURE_MAG_FILTER, RL_TEXTURE_FILTER_NEAREST);
    else
        SetTextureFilter(*texture, TEXTURE_FILTER_ANISOTROPIC_8X);
    rlTextureParameters(texture->id, RL_TEXTURE_WRAP_S, (int)gltf_number(json, "wrapS", RL_TEXTURE_WRAP_REPEAT));
    rlTextureParameters(texture->id, RL_TEXTURE_WRAP_T, (int)gltf_number(json, "wrapT", RL_TEXTURE_WRAP_REPEAT));
}

// raylib's first material is its default, and the file's follow.
static void complete_textures(const Glb *glb, const Model *model) {
    for (int i = 1; i < model->materialCount; i++) {
        const json_t *material = glb_item(glb, "materials", i - 1),
                     *pbr = json_object_get(material, "pbrMetallicRoughness");
        const json_t *textures[] = {[MATERIAL_MAP_ALBEDO] = json_object_get(pbr, "baseColorTexture"),
                                    [MATERIAL_MAP_METALNESS] = json_object_get(pbr, "metallicRoughnessTexture"),
                                    [MATERIAL_MAP_NORMAL] = json_object_get(material, "normalTexture"),
                                    [MATERIAL_MAP_ROUGHNESS] = json_object_get(pbr, "metallicRoughnessTexture"),
                                    [MATERIAL_MAP_OCCLUSION] = json_object_get(material, "occlusionTexture"),
                                    [MATERIAL_MAP_EMISSION] = json_object_get(material, "emissiveTexture")};
        for (int map = 0; map <= MATERIAL_MAP_EMISSION; map++)
            complete_texture(glb, textures[map], &model->materials[i].maps[map].texture);
    }
}

// ---- Lights and the camera ----

static Vector3 position_of(Matrix transform) { return (Vector3){transform.m12, transform.m13, transform.m14}; }
static Vector3 forward_of(Matrix transform) {
    return Vector3Normalize((Vector3){-transform.m8, -transform.m9, -transform.m10});
}

static void add_light(LuxelLevel *level, Light light) {
    if (level->light_count < LUXEL_MAX_LIGHTS)
        level->lights[level->light_count++] = light;
    else
        TraceLog(LOG_WARNING, "LUXEL: A light past the first %d shows only as it was baked", LUXEL_MAX_LIGHTS);
}

static bool is_baked(const LuxelLevel *level, int node) {
    const json_t *list = json_object_get(level->manifest, "bakedLights");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (gltf_index(json_array_get(list, i), "node") == node) return true;
    return false;
}

static void read_lights(LuxelLevel *level, const Node *nodes, bool directional) {
    const json_t *list = json_object_get(gltf_extension(level->glb.json, "KHR_lights_punctual"), "lights");
    for (int i = 0; glb_item(&level->glb, "nodes", i); i++) {
        const json_t *node = glb_item(&level->glb, "nodes", i), *own = gltf_extension(node, ENGINE);
        const json_t *json =
            json_array_get(list, (size_t)gltf_index(gltf_extension(node, "KHR_lights_punctual"), "light"));
        if (!json || !nodes[i].shown || gltf_is(json, "type", "directional") != directional) continue;
        const json_t *spot = json_object_get(json, "spot");
        float outer = cosf(gltf_number(spot, "outerConeAngle", PI / 4));
        float slope = 1 / fmaxf(cosf(gltf_number(spot, "innerConeAngle", 0)) - outer, 0.001f);
        float intensity = gltf_number(json, "intensity", 1) * gltf_number(level->manifest, "lightScale", 1);
        add_light(level, (Light){.position = position_of(nodes[i].transform),
                                 .forward = forward_of(nodes[i].transform),
                                 .intensity = Vector3Scale(gltf_vector3(json, "color", 1), intensity),
                                 .cone = spot ? (Vector2){slope, -outer * slope} : (Vector2){0, 1},
                                 .range = gltf_number(json, "range", 0),
                                 .directional = directional,
                                 .baked = is_baked(level, i),
                                 .channel = gltf_index(own, "shadowmaskChannel"),
                                 .group = gltf_index(own, "lightGroup")});
    }
}

static void read_sun(LuxelLevel *level) {
    const json_t *environment = json_object_get(level->manifest, "environment");
    float lux = gltf_number(environment, "sunLux", 0);
    if (lux <= 0) return;
    add_light(level, (Light){.forward = Vector3Negate(Vector3Normalize(gltf_vector3(environment, "towardSun", 1))),
                             .intensity = Vector3Scale(gltf_vector3(environment, "sunColor", 1), lux),
                             .directional = true,
                             .baked = gltf_is(environment, "sunMode", "baked"),
                             .channel = gltf_index(level->manifest, "sunShadowmaskChannel"),
                             .group = level_group(level, "sun")});
}

static Camera3D read_camera(const LuxelLevel *level, const Node *nodes) {
    for (int i = 0; glb_item(&level->glb, "nodes", i); i++) {
        const json_t *camera =
            glb_item(&level->glb, "cameras", gltf_index(glb_item(&level->glb, "nodes", i), "camera"));
        float fov = gltf_number(json_object_get(camera, "perspective"), "yfov", 0);
        Matrix place = nodes[i].transform;
        if (nodes[i].shown && fov > 0)
            return (Camera3D){position_of(place),
                              Vector3Add(position_of(place), forward_of(place)),
                              {place.m4, place.m5, place.m6},
                              fov * RAD2DEG,
                              CAMERA_PERSPECTIVE};
    }
    BoundingBox box = GetModelBoundingBox(level->model);
    Vector3 center = Vector3Lerp(box.min, box.max, 0.5f);
    Vector3 away = Vector3Scale((Vector3){0.6f, 0.5f, 0.8f}, Vector3Distance(box.min, box.max));
    return (Camera3D){Vector3Add(center, away), center, {0, 1, 0}, 50, CAMERA_PERSPECTIVE};
}

// ---- The level ----

// The fragment shader is the files' texts, joined. Its id is 0 on failure.
static Shader load_shader(const char *engines, const char *vertex_file, const char *const *fragment_files) {
    char *vertex = vertex_file ? LoadFileText(TextFormat("%s/%s", engines, vertex_file)) : NULL;
    char *fragment = NULL;
    bool whole = vertex || !vertex_file;
    for (size_t size = 0; whole && *fragment_files; fragment_files++) {
        char *text = LoadFileText(TextFormat("%s/%s", engines, *fragment_files));
        char *longer = text ? MemRealloc(fragment, (unsigned)(size + strlen(text) + 1)) : NULL;
        whole = longer;
        if (longer) {
            fragment = longer;
            memcpy(fragment + size, text, strlen(text) + 1);
            size += strlen(text);
        }
        UnloadFileText(text);
    }
    Shader shader = whole ? LoadShaderFromMemory(vertex, fragment) : (Shader){0};
    UnloadFileText(vertex);
    MemFree(fragment);
    return shader.id == rlGetShaderIdDefault() ? (Shader){0} : shader;
}

static bool load_shaders(LuxelLevel *level, const char *engines) {
    level->surface_shader =
        load_shader(engines, "raylib/shaders/surface.vert",
                    (const char *[]){"raylib/shaders/inputs.glsl", "luxel_probes.glsl", "luxel_reflections.glsl",
                                     "luxel_shading.glsl", "raylib/shaders/surface.glsl", NULL});
    level->sky_shader = load_shader(engines, NULL, (const char *[]){"raylib/shaders/sky.frag", NULL});
    level->blend_shader = load_shader(engines, NULL, (const char *[]){"raylib/shaders/blend.frag", NULL});
    level->output_shader = load_shader(engines, NULL, (const char *[]){"raylib/shaders/output.frag", NULL});
    return level->surface_shader.id && level->sky_shader.id && level->blend_shader.id && level->output_shader.id;
}

static bool load_images(LuxelLevel *level) {
    const json_t *pages = json_object_get(level->manifest, "pages"),
                 *probes = json_object_get(level->manifest, "probes");
    const json_t *sky = json_object_get(json_object_get(level->manifest, "environment"), "skyImage");
    level->table = glb_texture(&level->glb, probes);
    level->sky = glb_texture(&level->glb, sky);
    level->pages = MemAlloc((unsigned)((json_array_size(pages) + 1) * sizeof *level->pages));
    if (!level->pages || (probes && !level->table.id) || (sky && !level->sky.id)) return false;
    for (size_t i = 0; i < json_array_size(pages); i++)
        if (!light_image_load(&level->glb, json_array_get(pages, i), &level->pages[level->page_count++])) return false;
    return light_image_load(&level->glb, json_object_get(probes, "reflections"), &level->reflections);
}

// Returns what is wrong, or null.
static const char *load(LuxelLevel *level, const char *path, const char *engines) {
    Glb *glb = &level->glb;
    if (!glb_open(path, glb)) return "it is missing, or not a whole .glb";
    level->manifest = gltf_extension(glb->json, ENGINE);
    if (!level->manifest &&
        gltf_is(json_object_get(json_object_get(glb->json, "asset"), "extras"), "luxel_light", ENGINE))
        return "its baked light was lost, when another tool dropped " ENGINE "; run such a tool before the bake";
    if (!level->manifest) return "it has no light; write it with luxel export --form engine --short-indices";
    if (gltf_index(level->manifest, "version") != 1) return "it is from a newer Luxel";
    if (!load_shaders(level, engines)) return "the shaders are missing, or do not compile";
    if (!load_images(level)) return "an image of its light is damaged, or too large";

    level->model = LoadModel(path);
    complete_textures(glb, &level->model);
    level->parts = MemAlloc((unsigned)((level->model.meshCount + 1) * sizeof *level->parts));
    Node *nodes = level->parts ? MemAlloc((unsigned)((count_of(glb->json, "nodes") + 1) * sizeof *nodes)) : NULL;
    if (!nodes) return "there is too little memory";
    const json_t *scene = glb_item(glb, "scenes", (int)gltf_number(glb->json, "scene", 0));
    show_nodes(glb, json_object_get(scene, "nodes"), MatrixIdentity(), nodes);
    read_sun(level);
    read_lights(level, nodes, true);
    read_lights(level, nodes, false);
    level->first_view = (LuxelView){read_camera(level, nodes), gltf_number(level->manifest, "exposure", 1), 15};
    const char *problem = read_parts(level, nodes);
    MemFree(nodes);
    UnloadFileData(glb->bytes);
    *glb = (Glb){.json = glb->json};
    return problem;
}

LuxelLevel *luxel_load(const char *path, const char *engines) {
    LuxelLevel *level = MemAlloc(sizeof *level);
    for (int i = 0; level && i < LUXEL_MAX_GROUPS; i++) level->weights[i] = Vector3One();
    const char *problem = level ? load(level, path, engines) : "there is too little memory";
    if (!problem) return level;
    TraceLog(LOG_ERROR, "LUXEL: [%s] Cannot be loaded: %s", path, problem);
    luxel_unload(level);
    return NULL;
}

void luxel_unload(LuxelLevel *level) {
    if (!level) return;
    for (int i = 0; i < level->model.materialCount; i++)
        UnloadMaterial(level->model.materials[i]); // With its textures.
    level->model.materialCount = 0;
    UnloadModel(level->model);
    for (int i = 0; i < level->page_count; i++) light_image_unload(&level->pages[i]);
    light_image_unload(&level->reflections);
    UnloadTexture(level->table);
    UnloadTexture(level->sky);
    UnloadShader(level->surface_shader);
    UnloadShader(level->sky_shader);
    UnloadShader(level->blend_shader);
    UnloadShader(level->output_shader);
    UnloadRenderTexture(level->frame);
    UnloadRenderTexture(level->shadow_map);
    glb_close(&level->glb);
    MemFree(level->pages);
    MemFree(level->parts);
    MemFree(level);
}

LuxelView luxel_first_view(const LuxelLevel *level) { return level->first_view; }

bool luxel_place_node(LuxelLevel *level, const char *name, Matrix transform) {
    bool found = false;
    for (Part *part = level->parts; part < level->parts + level->part_count; part++) {
        if (!part->name || strcmp(part->name, name) != 0) continue;
        part->transform = MatrixMultiply(MatrixInvert(part->rest), transform);
        found = true;
    }
    return found;
}

const char *luxel_group_name(const LuxelLevel *level, int group) {
    const json_t *json = json_array_get(json_object_get(level->manifest, "lightGroups"), (size_t)group);
    return group < LUXEL_MAX_GROUPS ? json_string_value(json_object_get(json, "name")) : NULL;
}

int level_group(const LuxelLevel *level, const char *name) {
    for (int i = 0; luxel_group_name(level, i); i++)
        if (strcmp(luxel_group_name(level, i), name) == 0) return i;
    return LUXEL_NONE;
}

bool luxel_set_group_weight(LuxelLevel *level, const char *name, Vector3 weight) {
    int group = level_group(level, name);
    if (group == LUXEL_NONE) return false;
    level->weights[group] = weight;
    level->weighted = level->weights_changed = true;
    return true;
}
