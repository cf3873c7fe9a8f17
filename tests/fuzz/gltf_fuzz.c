// Loads any bytes as a glTF. A failure must be one line, and a model must keep the promises of src/asset/.
// A saved world must add all or nothing, hold only what the public calls accept, and save and load again.
#include "input_file.h"

#include "formats/gltf.h"
#include "world/animator.h"
#include "world/deformer.h"
#include "world/describe.h"

#include <string.h>

static Context context;
static const char *path;

__attribute__((constructor)) static void start(void) {
    REQUIRE(context_open(&context, &LX_DESC(lx_app_desc, .threads = 1)));
}

static void check_finite(const void *values, size_t count) {
    for (size_t i = 0; values && i < count; i++) REQUIRE(isfinite(((const float *)values)[i]));
}

static void check_geometry(const Geometry *geometry) {
    size_t count = geometry->vertex_count;
    REQUIRE(geometry->triangle_count > 0);
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++) REQUIRE(geometry->indices[i] < count);
    check_finite(geometry->positions, 3 * count);
    check_finite(geometry->normals, 3 * count);
    check_finite(geometry->tangents, 4 * count);
    check_finite(geometry->colors, 4 * count);
    check_finite(geometry->lightmap_uvs, 2 * count);
    for (int set = 0; set < MAX_UV_SETS; set++) check_finite(geometry->uvs[set], 2 * count);
}

static void check_material(const Material *material) {
    check_finite(&material->base_color, 3);
    check_finite(&material->emission_nits, 3);
    REQUIRE(material->metallic >= 0 && material->metallic <= 1 && (material->ior == 0 || material->ior >= 1));
    for (int role = 0; role < TEXTURE_ROLES; role++) {
        const TextureUse *texture = &material->textures[role];
        check_finite(texture->transform, 6);
        REQUIRE(texture->uv_set < MAX_UV_SETS && (!texture->image || texture->image->format == LX_PIXELS_RGBA8));
    }
}

static void check_model(const ModelAsset *model) {
    for (size_t i = 0; i < model->nodes.count; i++) {
        const ModelNode *node = &model->nodes.at[i];
        Affine affine = affine_from_pose(&node->pose);
        for (int k = 0; k < 12; k++) REQUIRE(isfinite(affine.m[k / 4][k % 4]));
        REQUIRE(node->parent == NO_INDEX || node->parent < i);
        REQUIRE(isfinite(node->light.intensity) && node->camera.near_plane < node->camera.far_plane);
        if (!node->mesh || (node->source_instance != NO_INDEX && node->source_instance > 0)) continue;
        for (uint32_t k = 0; k < node->mesh->primitive_count; k++) {
            check_geometry(node->mesh->primitives[k].geometry);
            if (node->mesh->primitives[k].material) check_material(node->mesh->primitives[k].material);
        }
    }
}

// Rays find a posed vertex only if it lies in the box that the host has worked out for it.
static void check_pose(const Rig *rig, const SkinPose *skin_pose) {
    Bounds box = rig_bounds(rig, skin_pose);
    OWNED Float3 *positions = bounds_empty(box) ? NULL : NEW(&context, Float3, rig->vertex_count);
    if (positions) rig_pose(rig, skin_pose, (Vertices){.positions = positions});
    for (size_t i = 0; positions && i < 3 * (size_t)rig->vertex_count; i++) {
        float value = unpack3(positions[i / 3])[i % 3];
        REQUIRE(value >= box.min[i % 3] && value <= box.max[i % 3]);
    }
}

static void play_clips(ModelAsset *model) {
    World *world = world_create(&context);
    Entity *owner = world ? world_spawn(&context, world, "model") : NULL;
    REQUIRE(owner && world_set_model(&context, world, owner, &(Model){.asset = model}));
    REQUIRE(world_animate(&context, world, 0.6));
    for (uint32_t clip = 0; clip < model->clips.count && clip < 3; clip++) {
        REQUIRE(world_set_animator(&context, world, owner, &LX_DESC(lx_animator, .clip = clip, .fade_seconds = 1)));
        REQUIRE(world_animate(&context, world, 0.6));
    }
    world_update_skin_poses(world);
    for (const Entity *at = owner; at; at = entity_next_within(at, owner)) {
        const SkinPose *skin_pose = at->renderer ? entity_skin_pose(world, at) : NULL;
        for (uint32_t i = 0; skin_pose && i < at->renderer->mesh->primitive_count; i++) {
            const Rig *rig = at->renderer->mesh->primitives[i].geometry->rig;
            if (rig) check_pose(rig, skin_pose);
        }
    }
    world_destroy(world);
}

// Returns how many entities it has.
static size_t check_world(World *world) {
    size_t count = 0;
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer, count++) {
        for (int i = 0; i < 3; i++)
            REQUIRE(fabs(entity->pose.position[i]) <= 1e15 && fabs(entity->pose.scale[i]) <= 1e15);
        REQUIRE(!entity->key || world_find_key(world, entity->key) == entity);
        REQUIRE(!entity->post_process || entity->post_process->smaa_search_pixels >= 1);
        if (!entity->light) continue;
        const lx_light *light = &entity->light->settings;
        REQUIRE(light->spot_inner_degrees <= light->spot_degrees);
        REQUIRE(light->type == LX_LIGHT_DISC ? light->radius > 0
                                             : light->type != LX_LIGHT_DIRECTIONAL || light->radius <= 90);
    }
    SceneDesc snapshot = {0};
    REQUIRE(world_describe(&context, world, &snapshot));
    scene_desc_free(&snapshot);
    return count;
}

static void load_as_world(void) {
    World *world = world_create(&context), *again = world_create(&context);
    REQUIRE(world && again);
    context.error = (lx_error){0};
    bool loaded = gltf_load_world(&context, world, &(lx_source){.path = path});
    size_t count = check_world(world);
    REQUIRE(world_animate(&context, world, 0.6));
    REQUIRE(loaded || (context.error.status != LX_OK && !count));
    if (loaded && gltf_save_world(&context, world, path)) {
        if (!gltf_load_world(&context, again, &(lx_source){.path = path}))
            fprintf(stderr, "%s\n", context.error.message);
        REQUIRE(check_world(again) == count);
    }

    // Each model goes by itself, as a program may take it away.
    for (Entity *entity = world_oldest(world); entity; entity = entity->newer)
        REQUIRE(world_set_model(&context, world, entity, NULL));
    world_destroy(world);
    world_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    path = write_input(data, size);
    size_t live_bytes = mem_live_bytes(&context);
    context.error = (lx_error){0};

    ModelAsset *model = gltf_load(&context, path, NULL);
    if (model) check_model(model);
    if (model) play_clips(model);
    REQUIRE(model || (context.error.status != LX_OK && !strncmp(context.error.message, path, strlen(path))));
    if (model && memmem(data, size, "LUXEL_world", strlen("LUXEL_world"))) load_as_world();
    release(model);
    REQUIRE(mem_live_bytes(&context) == live_bytes);
    return 0;
}
