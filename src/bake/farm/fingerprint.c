// A hash of all that shapes a bake's result.
#include "bake/stages.h"

#include "asset/voxels.h"

#include <stdlib.h>

#define HASH_ARRAY(array, count) (hash = hash_bytes(hash, array, (array) ? (count) * sizeof *(array) : 0))

// Sets `first` to whether the object is new. One that was met before is hashed by its serial number. False on failure.
static bool first_visit(Context *cx, Map *seen, const void *object, uint64_t *hash, bool *first) {
    uint32_t number = map_get(seen, pointer_key(object));
    *hash = hash_u64(*hash ^ number) + (object != NULL);
    *first = object && number == MAP_ABSENT;
    return !*first || map_put(cx, seen, pointer_key(object), (uint32_t)seen->count);
}

static bool hash_image(Context *cx, Map *seen, const Image *image, uint64_t *running) {
    bool first;
    if (!first_visit(cx, seen, image, running, &first)) return false;
    if (first) *running = hash_bytes(*running + image->width, image->pixels, image_size(image));
    return true;
}

static bool hash_material(Context *cx, Map *seen, const Material *material, uint64_t *running) {
    uint64_t hash = *running;
    HASH_RUN(material, base_color, unlit);
    HASH_RUN(material, role, light_group);
    for (int role = 0; role < TEXTURE_ROLES; role++) {
        const TextureUse *use = &material->textures[role];
        HASH_RUN(use, wrap_u, nearest);
        HASH_RUN(use, uv_set, transform);
        if (!hash_image(cx, seen, use->image, &hash)) return false;
    }
    *running = hash;
    return true;
}

static bool hash_geometry(Context *cx, Map *seen, const Geometry *geometry, uint64_t *running) {
    bool first;
    if (!first_visit(cx, seen, geometry, running, &first)) return false;
    if (!first) return true;
    uint64_t hash = *running;
    HASH_ARRAY(geometry->indices, 3 * (size_t)geometry->triangle_count);
    HASH_ARRAY(geometry->positions, geometry->vertex_count);
    HASH_ARRAY(geometry->normals, geometry->vertex_count);
    HASH_ARRAY(geometry->tangents, geometry->vertex_count);
    HASH_ARRAY(geometry->colors, geometry->vertex_count);
    HASH_ARRAY(geometry->lightmap_uvs, geometry->vertex_count);
    for (int set = 0; set < MAX_UV_SETS; set++) HASH_ARRAY(geometry->uvs[set], geometry->vertex_count);
    *running = hash;
    return true;
}

// By the meshes' indices in the scene, since entities' ids may differ from one process to the next.
static uint64_t hash_list(const SceneDesc *scene, const LightInstance *light, uint64_t hash) {
    HASH(light->includes);
    for (size_t i = 0; light->listed_count && i < scene->meshes.count; i++)
        if (bsearch(&scene->meshes.at[i].entity.index, &scene->listed.at[light->first_listed], light->listed_count,
                    sizeof(uint32_t), compare_indices))
            HASH(i);
    return hash;
}

static uint64_t hash_lights(const SceneDesc *scene, uint64_t hash) {
    for (size_t i = 0; i < scene->lights.count; i++) {
        const lx_light *light = &scene->lights.at[i].light;
        HASH(scene->lights.at[i].world_from_local);
        HASH(light->cast_shadows);
        HASH_RUN(light, type, ground_color);
        HASH(light->temperature_kelvin);
        HASH(scene->lights.at[i].light_group);
        HASH(scene->lights.at[i].shadowmask_channel);
        if (scene->lights.at[i].profile) HASH(scene->lights.at[i].profile->hash);
        hash = hash_list(scene, &scene->lights.at[i], hash);
    }
    HASH_RUN(&scene->environment.settings, sky_nits, sky_intensity);
    if (scene->environment.settings.has_ground) HASH(scene->environment.settings.ground_nits);
    HASH(scene->environment.settings.sky_rotation_degrees);
    return hash;
}

static bool hash_block(void *running, const VoxelBlock *block) {
    uint64_t hash = *(uint64_t *)running;
    const int place[] = {block->low[0], block->low[1], block->low[2], block->side, block->brick ? 0 : block->slot};
    HASH(place);
    *(uint64_t *)running = HASH_ARRAY(block->brick, 1);
    return true;
}

static uint64_t hash_volumes(const SceneDesc *scene, uint64_t hash) {
    for (size_t i = 0; i < scene->volumes.count; i++) {
        const VolumeInstance *instance = &scene->volumes.at[i];
        HASH(instance->world_from_cell);
        HASH(instance->settings.cast_shadows);
        HASH(instance->light_group);
        for (int slot = 1; slot < VOXEL_SLOTS; slot++)
            HASH_RUN(&instance->voxels->palette[slot].settings, kind, attenuation);
        voxels_visit(instance->voxels, hash_block, &hash);
    }
    return hash;
}

bool fingerprint_bake(Context *cx, const Bake *bake, uint64_t *fingerprint) {
    const SceneDesc *scene = &bake->desc;
    uint64_t hash = hash_lights(scene, 0);
    hash = hash_volumes(scene, hash);
    HASH_RUN(&bake->options, samples, texels_per_meter);
    HASH_RUN(&bake->options, max_texels, probes);
    HASH(bake->options.occlusion_distance);
    HASH_ARRAY(scene->groups.at, scene->groups.count);
    HASH_ARRAY(bake->atlas.owners, bake->atlas.texel_count);

    OWNED Map seen = {0};
    for (size_t i = 0; i < scene->meshes.count; i++) {
        const MeshInstance *instance = &scene->meshes.at[i];
        const Mesh *mesh = drawn_mesh(instance);
        HASH(instance->world_from_local);
        HASH(bake->swaps.of_mesh[i]);
        HASH(instance->light_group);
        HASH_RUN(instance, role, cast_shadows);
        for (uint32_t k = 0; k < mesh->primitive_count; k++)
            if (!hash_geometry(cx, &seen, mesh->primitives[k].geometry, &hash) ||
                !hash_material(cx, &seen, instance->materials[mesh->primitives[k].slot], &hash))
                return false;
    }
    *fingerprint = hash;
    return hash_image(cx, &seen, scene->environment.sky, fingerprint);
}
