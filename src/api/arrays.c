// Implements include/luxel/arrays.h. The arrays become a scene description for the baker, and its result becomes
// arrays.
#include "api/bake.h"
#include "api/reflections.h"

#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(lx_vertex_origin) == sizeof(VertexOrigin), "the public record is the bake's own");

typedef struct FlatMesh {
    uint32_t vertex_count;
    size_t index_count;
    uint32_t *indices;
    lx_vertex_origin *origins;
    lx_vec2 *uvs[SIDES];
    uint32_t *pages[SIDES];
} FlatMesh;

typedef struct BakedArrays {
    RefCounted ref;
    ARRAY(FlatMesh) meshes;
    Indices channels;        // For each of the scene's lights.
    BakedLighting *lighting; // Held.
} BakedArrays;

static void baked_arrays_clear(void *object) {
    BakedArrays *arrays = object;
    for (size_t i = 0; i < arrays->meshes.count; i++) {
        FlatMesh *mesh = &arrays->meshes.at[i];
        mem_free(mesh->indices);
        mem_free(mesh->origins);
        for (int side = 0; side < SIDES; side++) {
            mem_free(mesh->uvs[side]);
            mem_free(mesh->pages[side]);
        }
    }
    array_free(&arrays->meshes);
    array_free(&arrays->channels);
    release(arrays->lighting);
}

// ---- In ----

// The meshes of a scene, which its description may drop.
typedef struct SourceMeshes {
    ARRAY(Mesh *) list; // Held. One for each of the scene's items.
    Map index_by_desc;  // Items that share an lx_mesh_desc share their mesh.
} SourceMeshes;

static void source_meshes_free(SourceMeshes *meshes) {
    for (size_t i = 0; i < meshes->list.count; i++) release(meshes->list.at[i]);
    array_free(&meshes->list);
    map_free(&meshes->index_by_desc);
}

static Mesh *read_mesh(Context *cx, const lx_mesh_desc *given) {
    lx_mesh_desc desc;
    HELD Geometry *geometry = read_geometry(cx, given, &desc);
    Mesh *mesh = geometry ? mesh_create(cx, desc.name, 1) : NULL;
    if (mesh) mesh->primitives[0].geometry = retain(geometry);
    return mesh;
}

// The caller holds the result. Null on failure.
static Mesh *add_source_mesh(Context *cx, SourceMeshes *meshes, const lx_mesh_desc *given) {
    uint32_t known = map_get(&meshes->index_by_desc, pointer_key(given));
    HELD Mesh *mesh = known < meshes->list.count ? retain(meshes->list.at[known]) : read_mesh(cx, given);
    bool added = mesh && map_put(cx, &meshes->index_by_desc, pointer_key(given), (uint32_t)meshes->list.count) &&
                 array_push(cx, &meshes->list, retain(mesh));
    return added ? TAKE(mesh) : NULL;
}

static bool add_mesh(lx_app *app, SourceMeshes *meshes, const Material *neutral, const lx_array_mesh *given,
                     SceneDesc *desc) {
    Context *cx = &app->cx;
    lx_array_mesh item;
    if (!READ_DESCRIPTOR(cx, lx_array_mesh, given, &item)) return false;
    Pose pose = {.position = {item.position.x, item.position.y, item.position.z},
                 .scale = {item.scale.x, item.scale.y, item.scale.z}};
    if (!CHECK_POINTER(cx, item.mesh) || !CHECK_VECTOR(cx, item.position, -LARGEST, LARGEST) ||
        !read_rotation(cx, item.rotation, pose.rotation) || !CHECK_VECTOR(cx, item.scale, -LARGEST, LARGEST) ||
        !CHECK_ENUM(cx, item.role, LX_ROLE_IGNORE) || !CHECK_RANGE(cx, item.density, 0, LARGEST) ||
        !check_group_name(cx, "light_group", item.light_group))
        return false;

    uint32_t index = (uint32_t)desc->meshes.count;
    Affine world_from_local = affine_from_pose(&pose);
    if (!array_push(cx, &desc->meshes,
                    (MeshInstance){.entity = {index, 1},
                                   .serial = index,
                                   .world_from_local = world_from_local,
                                   .shown = item.role != LX_ROLE_IGNORE && is_traceable(&world_from_local),
                                   .role = item.role == LX_ROLE_INHERIT ? LX_ROLE_RECEIVER : item.role,
                                   .density = item.density > 0 ? item.density : 1,
                                   .cast_shadows = item.cast_shadows,
                                   .receive_shadows = true,
                                   .light_group = group_name_from(item.light_group)}))
        return false;
    MeshInstance *instance = &desc->meshes.at[index];
    instance->mesh = add_source_mesh(cx, meshes, item.mesh);
    if (!instance->mesh) return false;
    char number[24];
    snprintf(number, sizeof number, "meshes[%u]", index);
    instance->name = mem_string(cx, *instance->mesh->name ? instance->mesh->name : number);
    instance->materials = NEW(cx, Material *, 1);
    if (!instance->name || !instance->materials) return false;
    instance->material_count = 1;
    instance->materials[0] = item.material ? read_material(app, item.material) : retain(neutral);
    return instance->materials[0] != NULL;
}

static bool add_light(lx_app *app, const lx_array_light *given, uint32_t index, SceneDesc *desc) {
    Context *cx = &app->cx;
    LightProfile *profile;
    lx_array_light item;
    lx_light light;
    if (!READ_DESCRIPTOR(cx, lx_array_light, given, &item) || !CHECK_POINTER(cx, item.light) ||
        !CHECK_DIRECTION(cx, item.direction) || !CHECK_DIRECTION(cx, item.up) ||
        !CHECK_VECTOR(cx, item.position, -LARGEST, LARGEST) || !check_group_name(cx, "light_group", item.light_group) ||
        !read_light_desc(app, item.light, &light, &profile))
        return false;
    lx_vec3 up = item.up, forward = item.direction, at = item.position;
    Affine axes = {{{0, up.x, forward.x, at.x}, {0, up.y, forward.y, at.y}, {0, up.z, forward.z, at.z}}};
    return !light.enabled || array_push(cx, &desc->lights,
                                        (LightInstance){.entity = {index, 1},
                                                        .world_from_local = affine_rigid(&axes),
                                                        .light = light,
                                                        .profile = retain(profile),
                                                        .light_group = group_name_from(item.light_group)});
}

static bool describe_scene(lx_app *app, lx_array_scene scene, SourceMeshes *meshes, SceneDesc *desc) {
    Context *cx = &app->cx;
    Environment environment = {.settings = LX_DESC(lx_environment)};
    if (!CHECK_DESCRIPTORS(cx, lx_array_mesh, scene.meshes, scene.mesh_count, scene.mesh_stride) ||
        !CHECK_DESCRIPTORS(cx, lx_array_light, scene.lights, scene.light_count, scene.light_stride) ||
        (scene.environment && !read_environment_desc(app, scene.environment, &environment)))
        return false;
    desc->environment = environment.settings.enabled ? (Environment){environment.settings, retain(environment.sky)}
                                                     : (Environment){.settings = LX_DESC(lx_environment)};

    HELD Material *neutral = material_create_neutral(cx);
    if (!neutral || !scene_desc_begin_lights(cx, desc)) return false;
    for (uint32_t i = 0; i < scene.mesh_count; i++)
        if (!add_mesh(app, meshes, neutral, descriptor_at(scene.meshes, scene.mesh_stride, i), desc))
            return fail_within(cx, "scene.meshes[%u]", i);
    for (size_t i = 0; i < scene.light_count; i++)
        if (!add_light(app, descriptor_at(scene.lights, scene.light_stride, i), (uint32_t)i, desc))
            return fail_within(cx, "scene.lights[%zu]", i);
    return true;
}

// ---- Out ----

// `lightmap` is null for a primitive that has none.
static void append_piece(FlatMesh *flat, const Geometry *geometry, const PrimitiveLayout *lightmap) {
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++)
        flat->indices[flat->index_count++] = flat->vertex_count + geometry->indices[i];
    for (uint32_t i = 0; i < geometry->vertex_count; i++, flat->vertex_count++) {
        VertexOrigin origin = geometry->origins ? geometry->origins[i] : (VertexOrigin){{i, i, i}, {1, 0, 0}};
        memcpy(&flat->origins[flat->vertex_count], &origin, sizeof origin);
        for (int side = 0; side < SIDES; side++) {
            const AtlasRect *rect = lightmap && has_place(&lightmap->sides[side]) ? &lightmap->sides[side] : NULL;
            flat->pages[side][flat->vertex_count] = rect ? rect->page : LX_NO_PAGE;
            if (!rect) continue;
            vec2 uv = unpack2(geometry->lightmap_uvs[i]) * unpack2(rect->scale) + unpack2(rect->offset);
            flat->uvs[side][flat->vertex_count] = (lx_vec2){uv[0], uv[1]};
        }
    }
}

// `layout` is null for a mesh that has no lightmap.
static bool flatten(Context *cx, const Mesh *source, const MeshLayout *layout, FlatMesh *flat) {
    const Mesh *mesh = layout ? layout->mesh : source;
    size_t vertices = 0, corners = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        vertices += mesh->primitives[i].geometry->vertex_count;
        corners += 3 * (size_t)mesh->primitives[i].geometry->triangle_count;
    }
    flat->indices = NEW(cx, uint32_t, corners);
    flat->origins = NEW(cx, lx_vertex_origin, vertices);
    if (!flat->indices || !flat->origins) return false;
    for (int side = 0; side < SIDES; side++) {
        flat->uvs[side] = NEW(cx, lx_vec2, vertices);
        flat->pages[side] = NEW(cx, uint32_t, vertices);
        if (!flat->uvs[side] || !flat->pages[side]) return false;
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        append_piece(flat, mesh->primitives[i].geometry, layout ? &layout->primitives[i] : NULL);
    return true;
}

static bool keep_result(lx_app *app, const SourceMeshes *meshes, uint32_t light_count, const BakeResult *result) {
    Context *cx = &app->cx;
    HELD BakedArrays *arrays = ref_counted_create(cx, sizeof(BakedArrays), baked_arrays_clear);
    if (!arrays) return false;
    arrays->lighting = retain(result->lighting);
    for (size_t i = 0, next = 0; i < meshes->list.count; i++) { // The result has its meshes in the scene's order.
        bool baked = next < result->meshes.count && result->meshes.at[next].entity.index == i;
        const MeshLayout *layout = baked ? result->meshes.at[next++].lightmap->layout : NULL;
        if (!array_push(cx, &arrays->meshes, (FlatMesh){0}) ||
            !flatten(cx, meshes->list.at[i], layout, &arrays->meshes.at[i]))
            return false;
    }
    for (uint32_t i = 0; i < light_count; i++)
        if (!array_push(cx, &arrays->channels, LX_NO_CHANNEL)) return false;
    for (size_t i = 0; i < result->lights.count; i++) {
        const LightBinding *light = &result->lights.at[i];
        if (light->entity.generation && light->shadowmask_channel)
            arrays->channels.at[light->entity.index] = light->shadowmask_channel - 1;
    }
    release(app->baked_arrays);
    app->baked_arrays = TAKE(arrays);
    return true;
}

lx_status lx_bake_arrays(lx_app *app, const lx_array_scene *given, const lx_bake_options *given_options,
                         lx_bake_report *report) {
    lx_array_scene scene;
    lx_bake_options options;
    lx_bake_report whole;
    if (!check_bake_call(app, given_options, &options, report)) return status_of(app, false);
    Context *cx = &app->cx;
    SCOPED(source_meshes_free) SourceMeshes meshes = {0};
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    SCOPED(bake_result_free) BakeResult result = {0};
    return status_of(app, check_pointer(cx, "scene", given) && READ_DESCRIPTOR(cx, lx_array_scene, given, &scene) &&
                              CHECK_RANGE(cx, options.only_count, 0, 0) && describe_scene(app, scene, &meshes, &desc) &&
                              bake_scene(cx, app->device, &desc, &options, &result, &whole) &&
                              keep_result(app, &meshes, scene.light_count, &result) &&
                              write_report(app, &whole, report));
}

lx_status lx_release_baked_arrays(lx_app *app) {
    if (app) release(TAKE(app->baked_arrays));
    return status_of(app, app);
}

static const BakedArrays *result_of(lx_app *app) {
    if (app && !app->baked_arrays) error_set(&app->cx, LX_ERROR_NOT_FOUND, "lx_bake_arrays() has left no result");
    return app ? app->baked_arrays : NULL;
}

static bool check_index(Context *cx, uint32_t index, size_t count, const char *things) {
    return index < count ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "index is %u, and there are %zu %s", index, count, things);
}

lx_status lx_get_baked_mesh(lx_app *app, uint32_t index, lx_baked_mesh *result) {
    const BakedArrays *arrays = result_of(app);
    if (!arrays || !check_index(&app->cx, index, arrays->meshes.count, "meshes")) return status_of(app, false);
    const FlatMesh *flat = &arrays->meshes.at[index];
    lx_baked_mesh mesh = {.vertex_count = flat->vertex_count,
                          .index_count = flat->index_count,
                          .indices = flat->indices,
                          .origins = flat->origins,
                          .uvs = flat->uvs[SIDE_FRONT],
                          .pages = flat->pages[SIDE_FRONT],
                          .back_uvs = flat->uvs[SIDE_BACK],
                          .back_pages = flat->pages[SIDE_BACK]};
    return status_of(app, WRITE_RESULT(&app->cx, lx_baked_mesh, &mesh, result));
}

static bool write_page(Context *cx, const LightmapPage *own, lx_baked_page *result) {
    lx_baked_page page = {.width = own->width,
                          .height = own->height,
                          .scale = own->scale,
                          .light = own->light,
                          .direction = own->direction,
                          .occlusion = own->occlusion};
    for (int i = 0; i < MAX_SHADOWMASKS; i++) page.shadowmasks[i] = own->shadowmasks[i];
    return WRITE_RESULT(cx, lx_baked_page, &page, result);
}

lx_status lx_get_baked_page(lx_app *app, uint32_t index, lx_baked_page *result) {
    const BakedArrays *arrays = result_of(app);
    return status_of(app, arrays && check_index(&app->cx, index, arrays->lighting->page_count, "pages") &&
                              write_page(&app->cx, &arrays->lighting->pages[index], result));
}

lx_status lx_get_shadowmask_channel(lx_app *app, uint32_t light, uint32_t *channel) {
    const BakedArrays *arrays = result_of(app);
    bool found =
        arrays && CHECK_POINTER(&app->cx, channel) && check_index(&app->cx, light, arrays->channels.count, "lights");
    if (found) *channel = arrays->channels.at[light];
    return status_of(app, found);
}

static bool write_volume(Context *cx, const ProbeVolume *volume, lx_baked_probes *result) {
    lx_baked_probes probes = {.origin = {volume->origin[0], volume->origin[1], volume->origin[2]},
                              .size = volume->size,
                              .scale = volume->scale,
                              .probe_count = volume->probe_count,
                              .cell_count = volume->cell_count,
                              .probes = volume->probes,
                              .cells = volume->cells,
                              .lobes = volume->lobes};
    for (int i = 0; i < MAX_SHADOWMASKS; i++) probes.shadowmasks[i] = volume->shadowmasks[i];
    return WRITE_RESULT(cx, lx_baked_probes, &probes, result);
}

lx_status lx_get_baked_probes(lx_app *app, lx_baked_probes *result) {
    const BakedArrays *arrays = result_of(app);
    return status_of(app, arrays && write_volume(&app->cx, &arrays->lighting->probes, result));
}

// The result's lighting, if it has the group.
static const BakedLighting *lighting_with(lx_app *app, uint32_t group) {
    const BakedArrays *arrays = result_of(app);
    return arrays && check_index(&app->cx, group, arrays->lighting->group_count, "light groups") ? arrays->lighting
                                                                                                 : NULL;
}

lx_status lx_get_baked_group_name(lx_app *app, uint32_t group, const char **name) {
    const BakedLighting *lighting = lighting_with(app, group);
    bool found = lighting && CHECK_POINTER(&app->cx, name);
    if (found) *name = lighting->group_names[group].text;
    return status_of(app, found);
}

lx_status lx_get_baked_group_page(lx_app *app, uint32_t group, uint32_t index, lx_baked_page *result) {
    const BakedLighting *lighting = lighting_with(app, group);
    return status_of(app, lighting && check_index(&app->cx, index, lighting->page_count, "pages") &&
                              write_page(&app->cx, &lighting->pages[index].groups[group], result));
}

lx_status lx_get_baked_group_probes(lx_app *app, uint32_t group, lx_baked_probes *result) {
    const BakedLighting *lighting = lighting_with(app, group);
    const ProbeVolume *all = lighting ? &lighting->probes : NULL;
    return status_of(app, all && write_volume(&app->cx, all->groups ? &all->groups[group] : all, result));
}

lx_status lx_get_baked_reflections(lx_app *app, const char *group, lx_reflections *result) {
    const BakedArrays *arrays = result_of(app);
    return status_of(app, arrays && get_reflections(&app->cx, arrays->lighting, group, result));
}
