// A snapshot that is taken in slices, while the world changes in any way, is that of the world at the start.
#include "support/devices.h"
#include "support/scene.h"

#include "api/app.h"
#include "asset/voxels.h"
#include "world/capture.h"
#include "world/changes.h"
#include "world/identity.h"

enum { ROUNDS = 300 };

typedef struct Yard {
    lx_app *app;
    lx_model_asset model;
    lx_mesh mesh;
    lx_material paint;
    lx_texture texture;
    lx_voxels cliff, limb;
    lx_entity rocks, joints[2];
} Yard;

static void save_rocks(Fixture *fixture, const char *path) {
    APP lx_app *app = open_app(test_app_desc(fixture, LX_DEVICE_NONE));
    for (int level = 0; level < 3; level++)
        add_box(app, (char[]){'r', '_', 'L', 'O', 'D', (char)('0' + level), 0}, splat3(0), splat3(1), false,
                DIFFUSE(app, 0.5f, .name = "stone"));
    assert_done(lx_save_baked(app, path));
}

static lx_entity add_static_volume(lx_app *app, lx_voxels grid) {
    lx_entity entity = lx_spawn(app, "volume");
    assert_done(lx_set_volume(app, entity, &LX_DESC(lx_volume, .voxels = grid)) ||
                lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_STATIC)));
    return entity;
}

static void add_volumes(Yard *yard) {
    lx_app *app = yard->app;
    const lx_bone bones[] = {{.tail = {0, 2, 0}}, {.head = {0, 2, 0}, .tail = {0, 4, 0}}};
    const lx_bone_key keys[] = {{0}, {0, 9, .offset = {9, 0, 0}}};
    assert_done(lx_fill_voxels(app, yard->cliff, (lx_cell){0}, (lx_cell){63, 0, 63}, 1) ||
                lx_fill_voxels(app, yard->limb, (lx_cell){0}, (lx_cell){0, 3, 0}, 1) ||
                lx_set_voxel_bones(app, yard->limb, bones, 2) ||
                lx_add_voxel_clip(app, yard->limb, &LX_DESC(lx_voxel_clip, .key_count = 2, .keys = keys), NULL));
    yard->joints[0] = lx_spawn(app, "hip");
    yard->joints[1] = add_child(app, yard->joints[0], "knee");
    for (int i = 0; i < 2; i++) add_static_volume(app, yard->cliff);
    assert_done(lx_set_animator(app, add_static_volume(app, yard->limb), &LX_DESC(lx_animator)) ||
                lx_set_skeleton(app, add_static_volume(app, yard->limb),
                                &LX_DESC(lx_skeleton, .joint_count = 2, .joints = yard->joints)));
    add_static_volume(app, yard->limb);
}

static Yard open_yard(lx_app *app, lx_model_asset model) {
    Yard yard = {app,
                 model,
                 lx_create_plane(app, NULL),
                 .cliff = lx_create_voxels(app),
                 .limb = lx_create_voxels(app),
                 .texture = lx_create_texture(
                     app, &LX_DESC(lx_texture_desc, .pixels = &(uint32_t){~0u}, .width = 1, .height = 1))};
    yard.paint = DIFFUSE(app, 0.5f, .base_color_texture = yard.texture);
    yard.rocks = lx_spawn(app, "rocks");
    assert_done(lx_set_model(app, yard.rocks, &LX_DESC(lx_model, .asset = model)));
    add_volumes(&yard);
    lx_entity tiles[8];
    for (int i = 0; i < 8; i++) tiles[i] = add_mesh(app, "tile", yard.mesh, yard.paint);
    for (int i = 7; i > 1; i--) assert_done(lx_set_parent(app, tiles[i], tiles[i / 3]));
    assert_done(lx_set_light_lists(app, add_point_light(app, "lamp", (lx_vec3){0}, 1),
                                   &LX_DESC(lx_light_lists, .exclude = tiles, .exclude_count = 1)));
    SET_ENVIRONMENT(app, .sky_texture = yard.texture, .sun_lux = 1);
    return yard;
}

static lx_entity any_entity(lx_app *app, uint64_t rng) {
    const Entity *entity = world_entity_at(app->world, (uint32_t)(rng % world_index_limit(app->world)));
    return entity ? entity->id : lx_spawn(app, "new");
}

// Many of these are refused, as when an entity has no light or a parent would close a cycle.
static lx_status edit_at_random(const Yard *yard, uint64_t rng) {
    lx_app *app = yard->app;
    lx_entity entity = any_entity(app, rng >> 8), other = any_entity(app, rng >> 32);
    const lx_vec3 corners[] = {{0}, {1, 0, 0}, {0, 1, 0}};
    switch (rng % 20) {
    case 0: return lx_despawn(app, entity);
    case 1: return lx_set_position(app, entity, (lx_vec3){1, 2, 3});
    case 2: return lx_set_active(app, entity, false);
    case 3: return lx_set_parent(app, entity, other);
    case 4: return lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .role = LX_ROLE_IGNORE));
    case 5: return lx_set_mesh_renderer(app, entity, &LX_DESC(lx_mesh_renderer, .mesh = yard->mesh));
    case 6: return lx_set_light(app, entity, &LX_DESC(lx_light, .intensity = 7));
    case 7: return lx_set_light_lists(app, entity, &LX_DESC(lx_light_lists, .exclude = &other, .exclude_count = 1));
    case 8: return lx_set_key(app, entity, "key");
    case 9: return lx_set_volume(app, entity, &LX_DESC(lx_volume, .voxels = yard->cliff, .voxel_size = 2));
    case 10: return lx_set_model(app, yard->rocks, &LX_DESC(lx_model, .asset = yard->model, .enabled = false));
    case 11: return lx_set_material_override(app, yard->rocks, "stone", yard->paint);
    case 12: return lx_set_material(app, yard->paint, &LX_DESC(lx_material_desc));
    case 13: return lx_update_texture(app, yard->texture, &LX_DESC(lx_texture_update, .pixels = &(uint32_t){1}));
    case 14: return lx_update_mesh(app, yard->mesh, 0, &LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = corners));
    case 15: return lx_set_voxel(app, yard->cliff, (lx_cell){(int)(rng >> 8 & 63), 0, 63}, 0);
    case 16: return lx_fill_voxel_bone(app, yard->limb, (lx_cell){0}, (lx_cell){0, 3, 0}, 1);
    case 17: return lx_set_animator(app, entity, &LX_DESC(lx_animator, .seconds = 5));
    case 18: return lx_set_skeleton(app, entity, &LX_DESC(lx_skeleton, .joint_count = 2, .joints = yard->joints));
    default: return lx_animate(app, 1);
    }
}

static uint64_t hash_image(uint64_t hash, const Image *image) {
    return image ? hash_bytes(hash, image->pixels, image_size(image)) : hash;
}

static uint64_t hash_mesh(uint64_t hash, const MeshInstance *mesh) {
    HASH_RUN(mesh, entity, world_from_local);
    HASH(mesh->mesh->revision);
    HASH_RUN(mesh, shown, movable);
    HASH(mesh->lod.level);
    HASH(mesh->identity);
    HASH(mesh->selected);
    HASH(mesh->materials[0]->base_color);
    return hash_image(hash, mesh->materials[0]->textures[TEXTURE_BASE_COLOR].image);
}

static uint64_t hash_snapshot(lx_app *app, Snapshot *snapshot, const Identities *identities) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    assert_ok(&app->cx, snapshot_describe(&app->cx, snapshot, &desc));
    assert_true(desc.meshes.count == 11 && desc.volumes.count >= 6 && desc.lights.count == 2 && desc.listed.count == 4);
    uint64_t hash = hash_bytes(hash_image(0, desc.environment.sky), desc.listed.at, 4 * sizeof(uint32_t));
    for (const MeshInstance *mesh = desc.meshes.at; mesh < desc.meshes.at + desc.meshes.count; mesh++) {
        hash = hash_mesh(hash, mesh);
        if (identities) assert_int_equal(mesh->identity, identity_of(identities, world_find(app->world, mesh->entity)));
    }
    for (const VolumeInstance *volume = desc.volumes.at; volume < desc.volumes.at + desc.volumes.count; volume++) {
        HASH(volume->world_from_cell);
        hash = hash_bytes(hash, volume->voxels->bricks.at, volume->voxels->bricks.count * sizeof(Brick));
    }
    HASH(desc.lights.at[1].world_from_local);
    return HASH(desc.lights.at[1].light.intensity);
}

TEST_WITH_APP(no_run_of_edits_reaches_a_snapshot_that_has_begun, open_app(test_app_desc(fixture, LX_DEVICE_NONE))) {
    save_rocks(fixture, fixture_path(fixture, "rocks.glb"));
    lx_model_asset model = lx_load_model(app, fixture_path(fixture, "rocks.glb"));
    uint64_t edits = 0, accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Yard yard = open_yard(app, model);
        const lx_bake_options options = LX_DESC(lx_bake_options, .only = &yard.rocks, .only_count = round % 2);
        SCOPED(identities_free) Identities identities = {0};
        Snapshot *whole = NULL, *sliced = NULL;
        assert_ok(&app->cx, world_begin_capture(&app->cx, app->world, &options) &&
                                world_step_capture(&app->cx, app->world, SIZE_MAX, &whole) &&
                                identities_find(&app->cx, app->world, &identities));
        uint64_t wanted = hash_snapshot(app, whole, &identities);
        assert_ok(&app->cx, world_begin_capture(&app->cx, app->world, &options));
        for (int step = 0; !sliced; step++) {
            for (int i = 0; i < (step ? 1 : 3); i++) accepted += edit_at_random(&yard, hash_u64(++edits)) == LX_OK;
            assert_ok(&app->cx, world_step_capture(&app->cx, app->world, 4, &sliced));
        }
        assert_int_equal(hash_snapshot(app, sliced, NULL), wanted);
        assert_done(lx_clear_world(app));
    }
    assert_true(accepted > edits / 2 && edits > 10 * ROUNDS);
}

RUN_TESTS(CASE(no_run_of_edits_reaches_a_snapshot_that_has_begun))
