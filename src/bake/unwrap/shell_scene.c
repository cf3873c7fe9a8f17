#include "bake/unwrap/shell_scene.h"

#include "base/map.h"
#include "base/pool.h"
#include "base/side_job.h"
#include "shaders/layout/math.h"

#define FEW_TRIANGLES 4096 // Over all instances of a mesh, up to which each has a set of its own.

bool emits_light(const Material *material) {
    return material->role != LX_ROLE_IGNORE && !material->unlit && largest(unpack3(material->emission_nits)) > 0;
}

bool blocks_light(const MeshInstance *instance, const Material *material) {
    return instance->cast_shadows && material->role != LX_ROLE_IGNORE && material->alpha_mode == LX_ALPHA_OPAQUE &&
           material->transmission == 0 && !material_is_translucent(material) && !material->unlit &&
           !emits_light(material) && !material->hidden_from_diffuse && !material->hidden_from_shadow;
}

static uint64_t shells_key(const MeshInstance *instance) {
    const Mesh *mesh = drawn_mesh(instance);
    uint64_t key = pointer_key(mesh) + instance->shown;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Material *material = instance->materials[mesh->primitives[i].slot];
        key = hash_u64(key) + 2 * (uint64_t)blocks_light(instance, material) + material->double_sided;
    }
    return key;
}

// Makes one set, and one entry of `shells`, for all instances that have the same shells.
static bool group_instances(Context *cx, ShellScene *scene) {
    OWNED Map set_of_key = {0};
    for (uint32_t i = 0; i < scene->desc->meshes.count; i++) {
        uint64_t key = shells_key(&scene->desc->meshes.at[i]);
        uint32_t set = map_get(&set_of_key, key);
        if (set == MAP_ABSENT) {
            set = (uint32_t)scene->sets.count;
            if (!array_push(cx, &scene->sets, (ShellSet){.shells = set}) ||
                !array_push(cx, &scene->shells, (Shells){0}) || !map_put(cx, &set_of_key, key, set))
                return false;
        }
        scene->set_of[i] = set;
        if (!array_push(cx, &scene->sets.at[set].instances, i)) return false;
    }
    return true;
}

static bool find_shells_job(Context *cx, void *user, size_t index) {
    const ShellScene *scene = user;
    const MeshInstance *instance = &scene->desc->meshes.at[scene->sets.at[index].instances.at[0]];
    const Mesh *mesh = drawn_mesh(instance);
    OWNED bool *included = NEW(cx, bool, mesh->primitive_count);
    if (!included) return false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        included[i] = blocks_light(instance, instance->materials[mesh->primitives[i].slot]);
    return shells_find(cx, mesh, included, &scene->shells.at[index]);
}

static bool split_small_sets(Context *cx, ShellScene *scene) {
    for (uint32_t i = 0; i < scene->shells.count; i++) {
        const Shells *shells = &scene->shells.at[i];
        if (scene->sets.at[i].instances.count * shells->first_triangles[shells->mesh->primitive_count] > FEW_TRIANGLES)
            continue;
        while (scene->sets.at[i].instances.count > 1) {
            uint32_t mesh = scene->sets.at[i].instances.at[--scene->sets.at[i].instances.count];
            scene->set_of[mesh] = (uint32_t)scene->sets.count;
            if (!array_push(cx, &scene->sets, (ShellSet){.shells = i}) ||
                !array_push(cx, &scene->sets.at[scene->set_of[mesh]].instances, mesh))
                return false;
        }
    }
    for (size_t i = 0; i < scene->sets.count; i++) {
        ShellSet *set = &scene->sets.at[i];
        set->lit = NEW(cx, bool, SIDES * scene->shells.at[set->shells].list.count);
        if (!set->lit) return false;
    }
    return true;
}

static bool build_accel(Context *cx, void *user) {
    ShellScene *scene = user;
    OWNED ARRAY(AccelInstance) traced = {0};
    for (uint32_t i = 0; i < scene->desc->meshes.count; i++) {
        const MeshInstance *instance = &scene->desc->meshes.at[i];
        const Mesh *mesh = drawn_mesh(instance);
        scene->scene_from_local[i] = instance->world_from_local;
        for (int axis = 0; axis < 3; axis++) scene->scene_from_local[i].m[axis][3] -= scene->origin[axis];
        scene->first_primitives[i] = (uint32_t)traced.count;
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            const Geometry *geometry = mesh->primitives[k].geometry;
            AccelInstance primitive = {.positions = geometry->positions,
                                       .indices = geometry->indices,
                                       .vertex_count = geometry->vertex_count,
                                       .triangle_count = geometry->triangle_count,
                                       .world_from_local = scene->scene_from_local[i],
                                       .mask = instance->shown &&
                                               blocks_light(instance, instance->materials[mesh->primitives[k].slot]),
                                       .two_sided = true};
            if (!array_push(cx, &traced, primitive) || !array_push(cx, &scene->mesh_of_primitive, i)) return false;
        }
    }
    scene->builder = builder_create(cx);
    if (scene->builder) scene->accel = cpu_accel_build(cx, scene->builder, traced.at, (uint32_t)traced.count);
    return scene->accel;
}

bool shell_scene_build(Context *cx, const SceneDesc *desc, ShellScene *scene) {
    Bounds bounds = scene_desc_bounds(desc);
    vec3 centre = (bounds.min + bounds.max) / 2;
    bool far_off = !bounds_empty(bounds) && length(centre) > length(bounds.max - bounds.min);
    *scene = (ShellScene){.desc = desc,
                          .origin = far_off ? centre : splat3(0),
                          .set_of = NEW(cx, uint32_t, desc->meshes.count),
                          .scene_from_local = NEW(cx, Affine, desc->meshes.count),
                          .first_primitives = NEW(cx, uint32_t, desc->meshes.count)};
    if (!scene->set_of || !scene->scene_from_local || !scene->first_primitives) return false;
    SCOPED(side_job_wait) SideJob building = {0};
    side_job_start(cx, &building, build_accel, scene);
    return group_instances(cx, scene) && parallel_for(cx, scene->shells.count, find_shells_job, scene) &&
           split_small_sets(cx, scene) && side_job_finish(cx, &building);
}

void shell_scene_free(ShellScene *scene) {
    cpu_accel_free(scene->accel);
    builder_destroy(scene->builder);
    for (size_t i = 0; i < scene->shells.count; i++) shells_free(&scene->shells.at[i]);
    for (size_t i = 0; i < scene->sets.count; i++) {
        array_free(&scene->sets.at[i].instances);
        mem_free(scene->sets.at[i].lit);
    }
    array_free(&scene->shells);
    array_free(&scene->sets);
    mem_free(scene->set_of);
    mem_free(scene->scene_from_local);
    mem_free(scene->first_primitives);
    array_free(&scene->mesh_of_primitive);
}

Facet facet_of(const ShellScene *scene, const Shells *shells, uint32_t mesh, uint32_t triangle, bool back) {
    const Affine *scene_from_local = &scene->scene_from_local[mesh];
    uint32_t front = shells->front_sides[triangle];
    Facet facet = {.mesh = mesh, .side = front == NONE ? NONE : front ^ back};
    shell_triangle_corners(shells, triangle, facet.corners);
    float magnitude = largest(abs3(unpack3(column_of(scene_from_local, 3))));
    for (int k = 0; k < 3; k++) {
        facet.corners[k] = affine_point(scene_from_local, facet.corners[k]);
        magnitude = maxf(magnitude, largest(abs3(facet.corners[k])));
    }
    vec3 normal = unit_or(cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0]), splat3(0));
    facet.normal = back != (affine_determinant(scene_from_local) < 0) ? -normal : normal;
    facet.rounding = 0x1p-20f * magnitude;
    return facet;
}

float trace_shells(const ShellScene *scene, vec3 origin, vec3 direction, float reach, Facet *met) {
    Hit hit = cpu_accel_trace(scene->accel, &(Ray){origin, direction, 0, reach, 1, 0});
    if (hit.instance == NONE) return INFINITY;
    uint32_t mesh = scene->mesh_of_primitive.at[hit.instance];
    const Shells *shells = shells_of(scene, mesh);
    *met = facet_of(scene, shells, mesh,
                    shells->first_triangles[hit.instance - scene->first_primitives[mesh]] + hit.element, false);
    if (dot(met->normal, direction) > 0) {
        met->normal = -met->normal;
        met->side ^= met->side != NONE;
    }
    return hit.distance;
}
