#include "scene/scene_desc.h"

#include "asset/voxels.h"
#include "base/map.h"

void mesh_instance_free(MeshInstance *instance) {
    for (uint32_t slot = 0; slot < instance->material_count; slot++) release(instance->materials[slot]);
    mem_free(instance->materials);
    mem_free(instance->name);
    release(instance->mesh);
    release(instance->lightmap);
    *instance = (MeshInstance){0};
}

void light_instance_free(LightInstance *instance) {
    release(TAKE(instance->profile));
    release(TAKE(instance->baked_in));
}

void scene_desc_free(SceneDesc *desc) {
    for (size_t i = 0; i < desc->meshes.count; i++) mesh_instance_free(&desc->meshes.at[i]);
    for (size_t i = 0; i < desc->lights.count; i++) light_instance_free(&desc->lights.at[i]);
    for (size_t i = 0; i < desc->volumes.count; i++) release(desc->volumes.at[i].voxels);
    array_free(&desc->volumes);
    array_free(&desc->meshes);
    array_free(&desc->lights);
    map_free(&desc->light_places.by_entity);
    array_free(&desc->light_places.of_point_lights);
    array_free(&desc->light_places.vacant);
    array_free(&desc->light_places.changed);
    array_free(&desc->listed);
    array_free(&desc->bakes);
    array_free(&desc->bake_users);
    array_free(&desc->groups);
    release(TAKE(desc->environment.sky));
    scene_desc_drop_probes(desc);
    array_free(&desc->probes);
    array_free(&desc->reflection_probes);
}

void scene_desc_drop_probes(SceneDesc *desc) {
    while (desc->probes.count) release(desc->probes.at[--desc->probes.count].lighting);
}

// ---- Bakes and the sun ----

static size_t place_of_bake(const SceneDesc *desc, const BakedLighting *lighting) {
    size_t place = 0;
    while (place < desc->bakes.count && desc->bakes.at[place] != lighting) place++;
    return place;
}

bool scene_desc_swap_lightmap(Context *cx, SceneDesc *desc, const Lightmap *former, const Lightmap *lightmap) {
    if (lightmap) {
        size_t place = place_of_bake(desc, lightmap->lighting);
        if (place == desc->bakes.count &&
            !(array_push(cx, &desc->bake_users, 0) && array_push(cx, &desc->bakes, lightmap->lighting)))
            return false;
        desc->bake_users.at[place]++;
    }
    size_t place = former ? place_of_bake(desc, former->lighting) : 0;
    if (!former || --desc->bake_users.at[place]) return true;
    for (desc->bake_users.count = --desc->bakes.count; place < desc->bakes.count; place++) {
        desc->bakes.at[place] = desc->bakes.at[place + 1];
        desc->bake_users.at[place] = desc->bake_users.at[place + 1];
    }
    return true;
}

bool scene_desc_list_bakes(Context *cx, SceneDesc *desc) {
    desc->bakes.count = desc->bake_users.count = 0;
    for (size_t i = 0; i < desc->meshes.count; i++)
        if (!scene_desc_swap_lightmap(cx, desc, NULL, desc->meshes.at[i].lightmap)) return false;
    return true;
}

// The sun has no entity to remember its bakes. This is the first of them.
static const BakedLighting *bake_of_sun(const SceneDesc *desc) {
    for (size_t i = 0; i < desc->bakes.count; i++)
        if (bake_holds_sun(desc->bakes.at[i])) return desc->bakes.at[i];
    return NULL;
}

LightInstance scene_desc_sun(const SceneDesc *desc) {
    if (!scene_desc_has_sun(desc)) return (LightInstance){0};
    const lx_environment *environment = &desc->environment.settings;
    lx_vec3 toward = environment->toward_sun;
    return (LightInstance){.world_from_local = {{{1, 0, -toward.x, 0}, {0, 1, -toward.y, 0}, {0, 0, -toward.z, 0}}},
                           .light = LX_DESC(lx_light, .type = LX_LIGHT_DIRECTIONAL, .mode = environment->sun_mode,
                                            .color = environment->sun_color, .intensity = environment->sun_lux,
                                            .radius = environment->sun_radius_degrees),
                           .is_unbaked = environment->sun_mode == LX_LIGHT_MODE_REALTIME,
                           .baked_in = retain(bake_of_sun(desc))};
}

bool scene_desc_begin_lights(Context *cx, SceneDesc *desc) {
    while (desc->lights.count) light_instance_free(&desc->lights.at[--desc->lights.count]);
    desc->listed.count = 0;
    return !scene_desc_has_sun(desc) || array_push(cx, &desc->lights, scene_desc_sun(desc));
}

// ---- Bounds and transforms ----

Bounds primitive_bounds(const Geometry *geometry, const SkinPose *skin_pose, const Affine *world_from_local) {
    Bounds local = geometry->rig && skin_pose ? rig_bounds(geometry->rig, skin_pose) : geometry->bounds;
    return bounds_empty(local) ? BOUNDS_EMPTY : affine_bounds(world_from_local, local);
}

Bounds scene_desc_bounds(const SceneDesc *desc) {
    Bounds bounds = BOUNDS_EMPTY;
    for (size_t i = 0; i < desc->meshes.count; i++) {
        const MeshInstance *instance = &desc->meshes.at[i];
        for (uint32_t k = 0; instance->shown && k < instance->mesh->primitive_count; k++) {
            const Primitive *primitive = &instance->mesh->primitives[k];
            if (instance->materials[primitive->slot]->role != LX_ROLE_IGNORE)
                bounds = bounds_join(
                    bounds, primitive_bounds(primitive->geometry, instance->skin_pose, &instance->world_from_local));
        }
    }
    for (size_t i = 0; i < desc->volumes.count; i++)
        if (desc->volumes.at[i].voxels) bounds = bounds_join(bounds, volume_instance_bounds(&desc->volumes.at[i]));
    return bounds;
}

bool fits_floats(const Affine *affine) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            if (!(fabs(affine->m[row][column]) < 1e30)) return false;
    return true;
}

// Nearly all are plainly so, with no need to invert them: each number of the inverse is then under 1e29.
bool is_traceable(const Affine *affine) {
    double sum = 0;
    for (int row = 0; row < 3; row++)
        sum += fabs(affine->m[row][0]) + fabs(affine->m[row][1]) + fabs(affine->m[row][2]) + fabs(affine->m[row][3]);
    if (sum < 1e6 && fabs(affine_determinant(affine)) > 1e-10) return true;
    Affine inverse;
    return fits_floats(affine) && affine_invert(affine, &inverse) && fits_floats(&inverse);
}
