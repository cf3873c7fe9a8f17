// include/luxel/arrays.h. The scene becomes a world of its own, which stands in for the app's while it is baked.
#include "api/app.h"

#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(lx_vertex_origin) == sizeof(VertexOrigin) && sizeof(lx_probe) == sizeof(Probe) &&
                   sizeof(lx_probe_cell) == sizeof(ProbeCell),
               "the public records are the bake's own");

typedef struct FlatMesh {
    uint32_t vertex_count;
    size_t index_count;
    uint32_t *indices;
    lx_vertex_origin *origins;
    lx_vec2 *uvs[SIDES];
    uint32_t *pages[SIDES];
} FlatMesh;

typedef struct BakedArrays {
    Shared shared;
    ARRAY(FlatMesh) meshes;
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
    release(arrays->lighting);
}

// ---- In ----

// The ids of the meshes that have been made, each once.
typedef struct Made {
    lx_app *app;
    Map index_by_desc;
    ARRAY(lx_mesh) meshes;
} Made;

static void made_free(Made *made) {
    for (size_t i = 0; i < made->meshes.count; i++) lx_release_mesh(made->app, made->meshes.at[i]);
    map_free(&made->index_by_desc);
    array_free(&made->meshes);
}

static lx_mesh mesh_for(lx_app *app, Made *made, const lx_mesh_desc *desc) {
    uint32_t index = map_get(&made->index_by_desc, pointer_key(desc));
    if (index < made->meshes.count) return made->meshes.at[index];
    if (!map_put(&app->cx, &made->index_by_desc, pointer_key(desc), (uint32_t)made->meshes.count) ||
        !array_reserve(&app->cx, &made->meshes, made->meshes.count + 1))
        return (lx_mesh){0};
    lx_mesh mesh = lx_create_mesh(app, desc);
    if (!LX_IS_NULL(mesh)) made->meshes.at[made->meshes.count++] = mesh;
    return mesh;
}

static bool add_mesh(lx_app *app, Made *made, const lx_array_mesh *given, uint32_t index) {
    lx_array_mesh item;
    lx_mesh_desc desc;
    if (!READ_DESCRIPTOR(&app->cx, lx_array_mesh, given, &item) || !CHECK_POINTER(&app->cx, item.mesh) ||
        !READ_DESCRIPTOR(&app->cx, lx_mesh_desc, item.mesh, &desc))
        return false;
    char number[24];
    snprintf(number, sizeof number, "meshes[%u]", index);
    lx_mesh mesh = mesh_for(app, made, item.mesh);
    lx_entity entity = LX_IS_NULL(mesh) ? (lx_entity){0} : lx_spawn(app, desc.name ? desc.name : number);
    if (LX_IS_NULL(entity)) return false;
    lx_material material = item.material ? lx_create_material(app, item.material) : (lx_material){0};
    if (item.material && LX_IS_NULL(material)) return false;
    lx_status status = lx_set_mesh_renderer(app, entity,
                                            &LX_DESC(lx_mesh_renderer, .mesh = mesh, .cast_shadows = item.cast_shadows,
                                                     .materials = &material, .material_count = item.material != NULL));
    if (item.material) lx_release_material(app, material);
    return status == LX_OK && lx_set_position(app, entity, item.position) == LX_OK &&
           lx_set_rotation(app, entity, item.rotation) == LX_OK && lx_set_scale(app, entity, item.scale) == LX_OK &&
           lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .role = item.role, .density = item.density)) ==
               LX_OK;
}

static bool add_light(lx_app *app, const lx_array_light *given) {
    lx_array_light item;
    if (!READ_DESCRIPTOR(&app->cx, lx_array_light, given, &item) || !CHECK_POINTER(&app->cx, item.light) ||
        !CHECK_DIRECTION(&app->cx, item.direction))
        return false;
    lx_entity entity = lx_spawn(app, NULL);
    return !LX_IS_NULL(entity) && lx_look_at(app, entity, item.direction, item.up) == LX_OK &&
           lx_set_position(app, entity, item.position) == LX_OK && lx_set_light(app, entity, item.light) == LX_OK;
}

// The meshes' entities come first, in order.
static bool build_world(lx_app *app, lx_array_scene scene) {
    Context *cx = &app->cx;
    if (!CHECK_DESCRIPTORS(cx, lx_array_mesh, scene.meshes, scene.mesh_count, scene.mesh_stride) ||
        !CHECK_DESCRIPTORS(cx, lx_array_light, scene.lights, scene.light_count, scene.light_stride))
        return false;
    SCOPED(made_free) Made made = {.app = app};
    for (uint32_t i = 0; i < scene.mesh_count; i++)
        if (!add_mesh(app, &made, descriptor_at(scene.meshes, scene.mesh_stride, i), i))
            return fail_within(cx, "scene.meshes[%u]", i);
    for (size_t i = 0; i < scene.light_count; i++)
        if (!add_light(app, descriptor_at(scene.lights, scene.light_stride, i)))
            return fail_within(cx, "scene.lights[%zu]", i);
    lx_entity sky = lx_spawn(app, NULL);
    return !LX_IS_NULL(sky) && lx_set_environment(app, sky, scene.environment) == LX_OK;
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

static bool flatten(Context *cx, const MeshRenderer *renderer, FlatMesh *flat) {
    const Mesh *mesh = renderer->lightmap ? renderer->lightmap->layout->mesh : renderer->mesh;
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
        append_piece(flat, mesh->primitives[i].geometry,
                     renderer->lightmap ? &renderer->lightmap->layout->primitives[i] : NULL);
    return true;
}

static bool gather_result(lx_app *app) {
    Context *cx = &app->cx;
    HELD BakedArrays *arrays = shared_create(cx, sizeof(BakedArrays), baked_arrays_clear);
    if (!arrays) return false;
    arrays->lighting = retain(world_lighting(app->world));
    for (const Entity *entity = world_oldest(app->world); entity && entity->renderer; entity = entity->newer)
        if (!array_push(cx, &arrays->meshes, (FlatMesh){0}) ||
            !flatten(cx, entity->renderer, &arrays->meshes.at[arrays->meshes.count - 1]))
            return false;
    release(app->baked_arrays);
    app->baked_arrays = TAKE(arrays);
    return true;
}

lx_status lx_bake_arrays(lx_app *app, const lx_array_scene *given, const lx_bake_options *given_options,
                         lx_bake_report *report) {
    lx_array_scene scene;
    lx_bake_options options;
    if (!has_device(app) || !check_pointer(&app->cx, "scene", given) ||
        !READ_DESCRIPTOR(&app->cx, lx_array_scene, given, &scene) ||
        !READ_DESCRIPTOR(&app->cx, lx_bake_options, given_options, &options) ||
        !CHECK_RANGE(&app->cx, options.only_count, 0, 0))
        return status_of(app, false);
    World *own = app->world;
    app->world = world_create(&app->cx);
    bool baked =
        app->world && build_world(app, scene) && lx_bake_all(app, &options, report) == LX_OK && gather_result(app);
    world_destroy(app->world);
    app->world = own;
    return status_of(app, baked);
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

lx_status lx_get_baked_page(lx_app *app, uint32_t index, lx_baked_page *result) {
    const BakedArrays *arrays = result_of(app);
    if (!arrays || !check_index(&app->cx, index, arrays->lighting->page_count, "pages")) return status_of(app, false);
    const LightmapPage *own = &arrays->lighting->pages[index];
    lx_baked_page page = {.width = own->width,
                          .height = own->height,
                          .scale = own->scale,
                          .light = own->light,
                          .direction = own->direction};
    return status_of(app, WRITE_RESULT(&app->cx, lx_baked_page, &page, result));
}

lx_status lx_get_baked_probes(lx_app *app, lx_baked_probes *result) {
    const BakedArrays *arrays = result_of(app);
    if (!arrays) return status_of(app, false);
    const ProbeVolume *field = &arrays->lighting->probes;
    lx_baked_probes probes = {.origin = {field->origin[0], field->origin[1], field->origin[2]},
                              .size = field->size,
                              .scale = field->scale,
                              .probe_count = field->probe_count,
                              .cell_count = field->cell_count,
                              .probes = (const lx_probe *)field->probes,
                              .cells = (const lx_probe_cell *)field->cells};
    return status_of(app, WRITE_RESULT(&app->cx, lx_baked_probes, &probes, result));
}
