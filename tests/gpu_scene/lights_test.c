// Among many lights, a change writes only the lights that it touches, and kernels then find what a fresh scene has.
#include "support/bake.h"
#include "support/frame.h"
#include "support/gpu_scene.h"

#include "api/app.h"
#include "gpu_scene/store.h"
#include "render/scene_sync.h"

#include "shaders/light/light_tree.h"

#define CPU_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))

enum { LAMPS = 400, ROW = 20 };

static float random_unit(uint64_t *state) { return (float)(hash_u64(++*state) >> 40) * 0x1p-24f; }

static lx_vec3 somewhere(uint64_t *state) {
    float x = random_unit(state), y = random_unit(state), z = random_unit(state);
    return (lx_vec3){ROW * x, 1 + y, ROW * z};
}

static void add_lamps(lx_app *app, lx_entity lamps[LAMPS]) {
    for (int i = 0; i < LAMPS; i++) {
        int row = i / ROW;
        lamps[i] = add_light(app, vec3((float)(i % ROW), 1, (float)row), DOWN,
                             &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .range = 2));
    }
}

// A sync of the test's own, in place of the frames'. Returns how many rows of lights it wrote.
static uint64_t rows_written(lx_app *app, Sync *sync) {
    uint64_t before = gpu_scene_counts(&sync->scene).lights_written;
    assert_true(sync_run(&app->cx, app->device, app->world, NULL, sync));
    return gpu_scene_counts(&sync->scene).lights_written - before;
}

// ---- What kernels find ----

// Of the lights, whatever their rows are.
static uint64_t hash_light(const Scene *root, uint32_t row) {
    GpuLight light = root->lights[row];
    uint64_t listed = 0;
    for (uint32_t i = 0; i < light.listed_count; i++)
        listed = hash_u64(listed + 1 + root->listed[light.first_listed + i]);
    light.first_listed = 0;
    return hash_bytes(listed + (row < root->directional_count), &light, sizeof light);
}

static uint64_t hash_all(const Scene *root) {
    uint64_t sum = 0;
    for (uint32_t row = 0; row < root->light_count; row++) sum += hash_light(root, row);
    return sum;
}

static uint64_t hash_boxes_at(const Scene *root, BoxNodes tree, vec3 point) {
    uint64_t sum = 0;
    for (uint32_t at = tree ? 0 : NONE; at != NONE;) {
        bool within = box_holds(tree[at], point);
        if (within && is_leaf_box(tree[at])) sum += hash_light(root, tree[at].item);
        at = next_box(tree[at], within);
    }
    return sum;
}

// Each light that is not distant has one leaf with its own power, and can be chosen from just below itself.
static void check_light_tree(const Scene *root) {
    LightNodes tree = root->light_tree;
    uint32_t found = 0, stack[256] = {0};
    for (uint32_t top = 1; top;) {
        uint32_t node = stack[--top];
        for (uint32_t lane = 0; lane < 4; lane++) {
            uint32_t child = tree[node].children[lane];
            float power = unpack4(tree[node].power)[lane];
            if (child == NONE) assert_true(power == 0);
            if (child == NONE) continue;
            if (!has(child, LIGHT_LEAF)) {
                assert_near(power, light_tree_power(&tree[child]), 1e-4 * power);
                stack[top++] = child;
                continue;
            }
            const GpuLight *light = &root->lights[child - LIGHT_LEAF];
            assert_in_range(child - LIGHT_LEAF, root->directional_count, root->light_count - 1);
            assert_true(power == light_power(light));
            vec3 forward = unpack3(light->forward);
            assert_true(light_tree_pmf(tree, 4 * node + lane, unpack3(light->position) + forward * 0.1f, -forward) > 0);
            found++;
        }
    }
    assert_int_equal(found, root->light_count - root->directional_count);
}

static void check_against_fresh(lx_app *app, const Sync *sync, uint64_t *random) {
    SCOPED(sync_free) Sync fresh = {0};
    rows_written(app, &fresh);
    const Scene *root = &sync->scene.root, *wanted = &fresh.scene.root;
    assert_true(root->light_count == wanted->light_count && root->directional_count == wanted->directional_count);
    assert_true(root->lights_bake == wanted->lights_bake && root->flags == wanted->flags);
    assert_int_equal(hash_all(root), hash_all(wanted));
    for (int i = 0; i < 20; i++) {
        vec3 point = vec3_from(somewhere(random));
        assert_int_equal(hash_boxes_at(root, root->range_tree, point),
                         hash_boxes_at(wanted, wanted->range_tree, point));
        assert_int_equal(hash_boxes_at(root, root->halo_tree, point), hash_boxes_at(wanted, wanted->halo_tree, point));
    }
    check_light_tree(root);
}

// ---- Cases ----

CPU_TEST(one_light_that_changes_leaves_the_others_alone) {
    lx_entity lamps[LAMPS], sky = lx_spawn(app, "sky"), crate = add_plane(app, 1, (lx_vec3){0}, (lx_material){0});
    add_lamps(app, lamps);
    assert_done(lx_set_light_lists(app, lamps[9], &LX_DESC(lx_light_lists, .exclude_count = 1, .exclude = &crate)));
    SCOPED(sync_free) Sync sync = {0};
    assert_int_equal(rows_written(app, &sync), LAMPS);

    assert_done(lx_set_position(app, lamps[7], (lx_vec3){3, 2, 9}));
    uint64_t sent = device_counts(app->device).bytes_sent;
    assert_int_equal(rows_written(app, &sync), 1);
    assert_true(device_counts(app->device).bytes_sent - sent < LAMPS * sizeof(GpuLight) / 4);
    assert_done(lx_despawn(app, lamps[8]));
    assert_in_range(rows_written(app, &sync), 1, 2);
    assert_done(lx_set_position(app, crate, (lx_vec3){1, 0, 0}));
    assert_int_equal(rows_written(app, &sync), 0);
    for (int hour = 0; hour < 4; hour++) { // The sun rises, moves, and sets.
        assert_done(lx_set_environment(
            app, sky, &LX_DESC(lx_environment, .toward_sun = {(float)hour, 1, 0}, .sun_lux = hour < 3 ? 5 : 0)));
        assert_in_range(rows_written(app, &sync), 1, 2);
    }
    check_against_fresh(app, &sync, &(uint64_t){0});
}

static void edit_at_random(lx_app *app, lx_entity *lamp, lx_entity shelf, uint64_t *random) {
    static const lx_light_type TYPES[] = {LX_LIGHT_POINT, LX_LIGHT_POINT, LX_LIGHT_SPOT, LX_LIGHT_DISC,
                                          LX_LIGHT_DIRECTIONAL};
    uint64_t bits = hash_u64(++*random);
    lx_light light = LX_DESC(lx_light);
    assert_done(lx_get_light(app, *lamp, &light));
    switch (bits % 8) {
    case 0:
        assert_done(lx_despawn(app, *lamp));
        *lamp = add_light(app, vec3_from(somewhere(random)), DOWN, &light);
        return;
    case 1: light.intensity = (float)(bits >> 8 & 3); break;
    case 2: light.type = TYPES[(bits >> 8) % COUNT_OF(TYPES)], light.radius = 0.1f; break;
    case 3: light.range = (float)(bits >> 8 & 3), light.glow = (float)(bits >> 12 & 1); break;
    case 4: assert_done(lx_set_active(app, *lamp, bits >> 8 & 1)); return;
    case 5:
        assert_done(lx_set_light_lists(
            app, *lamp, &LX_DESC(lx_light_lists, .include_count = bits >> 8 & 1, .include_only = &shelf)));
        return;
    default: assert_done(lx_set_position(app, *lamp, somewhere(random))); return;
    }
    assert_done(lx_set_light(app, *lamp, &light));
}

CPU_TEST(lights_that_were_edited_at_random_are_those_of_a_fresh_scene) {
    lx_entity lamps[LAMPS], shelf = lx_spawn(app, "shelf"), jar = add_plane(app, 1, (lx_vec3){0}, (lx_material){0});
    add_lamps(app, lamps);
    SCOPED(sync_free) Sync sync = {0};
    uint64_t random = 0;
    for (uint32_t round = 0; round < 600; round++) {
        for (uint32_t i = 0; i < round % 7; i++)
            edit_at_random(app, &lamps[hash_u64(++random) % LAMPS], shelf, &random);
        lx_point_light points[4];
        for (size_t i = 0; i < COUNT_OF(points); i++)
            points[i] = LX_DESC(lx_point_light, .position = somewhere(&random));
        if (round % 11 == 0) assert_done(lx_set_point_lights(app, points, round % 5, 0));
        if (round % 13 == 0) assert_done(lx_set_parent(app, jar, round % 2 ? shelf : (lx_entity){0}));
        assert_in_range(rows_written(app, &sync), 0, round ? LAMPS / 3 : LAMPS);
        if (round % 13 == 0) check_against_fresh(app, &sync, &random);
    }
}

CPU_TEST(a_groups_weight_writes_its_own_lights_and_a_bake_that_goes_frees_its_lights) {
    lx_entity lamps[LAMPS], tile = add_tile(app, "tile", 1, (lx_vec3){0});
    add_lamps(app, lamps);
    for (int i = 0; i < 3; i++)
        assert_done(lx_set_bake_settings(app, lamps[i], &LX_DESC(lx_bake_settings, .light_group = "porch")));
    bake_with(app, QUICK(.texels_per_meter = 2, .samples = 1));
    SCOPED(sync_free) Sync sync = {0};
    rows_written(app, &sync);
    assert_int_not_equal(sync.scene.root.lights_bake, NONE);
    for (int i = 0; i < 2; i++) {
        assert_done(lx_set_light_group_weight(app, "porch", (lx_vec3){(float)i + 2, 1, 1}));
        uint64_t instances = gpu_scene_counts(&sync.scene).instances_written;
        assert_int_equal(rows_written(app, &sync), 3);
        assert_int_equal(gpu_scene_counts(&sync.scene).instances_written, instances);
        check_against_fresh(app, &sync, &(uint64_t){0});
    }
    assert_done(lx_despawn(app, tile));
    rows_written(app, &sync);
    for (uint32_t row = 0; row < LAMPS; row++) assert_int_equal(sync.scene.root.lights[row].bake, NONE);
}

static float bulb_radius_at(const Sync *sync, float x, float z) {
    const GpuLight *light = sync->scene.root.lights;
    while (light->position.x != x || light->position.z != z) light++;
    return light->bulb_radius;
}

CPU_TEST(a_bulb_is_found_where_it_or_its_light_arrives_and_forgotten_where_it_goes) {
    lx_entity lamps[LAMPS];
    add_lamps(app, lamps);
    add_plane(app, 40, (lx_vec3){0}, (lx_material){0});
    lx_entity bulb = add_sphere(app, (lx_vec3){3, 1, 4}, 0.2f, UNLIT(app, 1, 1, 1));
    SCOPED(sync_free) Sync sync = {0};
    rows_written(app, &sync);
    assert_true(bulb_radius_at(&sync, 3, 4) > 0 && bulb_radius_at(&sync, 9, 9) == 0);
    assert_done(lx_set_position(app, bulb, (lx_vec3){9, 1, 9}));
    assert_int_equal(rows_written(app, &sync), 0);
    assert_true(bulb_radius_at(&sync, 3, 4) == 0 && bulb_radius_at(&sync, 9, 9) > 0);
    assert_done(lx_set_position(app, lamps[0], (lx_vec3){9.01f, 1, 9}));
    rows_written(app, &sync);
    assert_true(bulb_radius_at(&sync, 9.01f, 9) > 0 && bulb_radius_at(&sync, 9, 9) > 0);
}

CPU_TEST(a_bulb_that_came_before_its_level_is_found_once_that_has) {
    lx_entity lamps[LAMPS];
    add_lamps(app, lamps);
    add_mesh(app, "bulb", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 0.2f)), UNLIT(app, 1, 1, 1));
    assert_done(lx_set_position(app, lamps[0], (lx_vec3){0}));
    SCOPED(sync_free) Sync sync = {0};
    rows_written(app, &sync);
    add_plane(app, 40, (lx_vec3){0, -1, 0}, (lx_material){0});
    rows_written(app, &sync);
    assert_true(bulb_radius_at(&sync, 0, 0) > 0);
}

CPU_TEST(a_sky_dome_that_follows_the_camera_has_no_light_look_for_its_bulb) {
    lx_entity lamps[LAMPS];
    add_lamps(app, lamps);
    add_plane(app, 40, (lx_vec3){0}, (lx_material){0});
    lx_entity dome = add_sphere(app, (lx_vec3){0}, 1000, UNLIT(app, 1, 1, 1));
    SCOPED(sync_free) Sync sync = {0};
    rows_written(app, &sync);
    uint64_t searches = sync.scene.store->bulbs.searches;
    assert_done(lx_set_position(app, dome, (lx_vec3){1, 0, 0}));
    rows_written(app, &sync);
    assert_int_equal(sync.scene.store->bulbs.searches, searches);
}

static uint32_t unbaked_near(const Scene *root, vec3 point) {
    uint32_t count = 0;
    BoxNodes tree = root->unbaked_tree;
    for (uint32_t at = tree ? 0 : NONE; at != NONE;) {
        bool within = box_holds(tree[at], point);
        if (within && is_leaf_box(tree[at])) count += length(unpack3(root->unbaked[tree[at].item].low) - point) < 0.5f;
        at = next_box(tree[at], within);
    }
    return count;
}

CPU_TEST(what_no_bake_saw_is_listed_a_little_at_a_time_and_then_followed_singly) {
    enum { CRATES = 3000 };
    add_tile(app, "tile", 1, (lx_vec3){0});
    add_point_light(app, "lamp", (lx_vec3){0, 0.5f, 0}, 1);
    bake_with(app, QUICK(.texels_per_meter = 2, .samples = 1));
    const char *path = fixture_path(fixture, "tile.glb");
    assert_done(lx_save_baked(app, path) || lx_clear_world(app));
    lx_mesh box = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 0.1f));
    lx_entity crate;
    for (int i = 0; i < CRATES; i++) {
        crate = add_mesh(app, "crate", box, (lx_material){0});
        assert_done(lx_set_position(app, crate, (lx_vec3){(float)i, 5, 0}));
    }
    SCOPED(sync_free) Sync sync = {0};
    const Scene *root = &sync.scene.root;
    rows_written(app, &sync);
    assert_done(lx_set_model(app, lx_spawn(app, NULL), &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    for (int step = 0; step < 3; step++) {
        rows_written(app, &sync);
        assert_true(step < 2 ? root->unbaked_lux > 1e10f : root->unbaked_lux == 0);
    }
    for (int i = 0; i < CRATES; i += 37) assert_int_equal(unbaked_near(root, vec3((float)i, 5, 0)), 1);

    assert_done(lx_set_position(app, crate, (lx_vec3){7, 9, 0}));
    uint64_t sent = device_counts(app->device).bytes_sent;
    rows_written(app, &sync);
    assert_true(device_counts(app->device).bytes_sent - sent < CRATES * sizeof(BoxNode) / 10);
    assert_true(unbaked_near(root, vec3(7, 9, 0)) == 1 && unbaked_near(root, vec3(CRATES - 1, 5, 0)) == 0);
    assert_done(lx_despawn(app, crate));
    rows_written(app, &sync);
    assert_int_equal(unbaked_near(root, vec3(7, 9, 0)), 0);
}

CPU_TEST(a_node_that_outlives_its_baked_model_is_unbaked) {
    add_tile(app, "tile", 1, (lx_vec3){0});
    add_point_light(app, "torch", (lx_vec3){0, 0.5f, 0}, 1);
    bake_with(app, QUICK(.texels_per_meter = 2, .samples = 1));
    const char *path = fixture_path(fixture, "tile.glb");
    assert_done(lx_save_baked(app, path) || lx_clear_world(app));
    lx_entity lamps[LAMPS];
    add_lamps(app, lamps);
    add_plane(app, 40, (lx_vec3){0}, (lx_material){0});
    SCOPED(sync_free) Sync sync = {0};
    for (int despawns = 0; despawns < 2; despawns++) {
        lx_entity level = add_model(app, "level", path), torch = lx_find_entity(app, "torch");
        assert_done(lx_set_parent(app, torch, (lx_entity){0}));
        rows_written(app, &sync);
        assert_done(despawns ? lx_despawn(app, level) : lx_set_model(app, level, NULL));
        rows_written(app, &sync);
        check_against_fresh(app, &sync, &(uint64_t){0});
        assert_done(lx_despawn(app, torch));
    }
}

// Whichever allocation it was, and whatever is edited before the next sync.
CPU_TEST(a_sync_that_runs_out_of_memory_leaves_nothing_wrong_behind) {
    lx_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    lx_mesh triangle = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = corners));
    bool synced = false;
    for (long allocation = 1; !synced; allocation++) {
        assert_done(lx_clear_world(app));
        lx_entity lamp = add_light(app, vec3(-9, 1, 0), DOWN,
                                   &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 1, .range = 8));
        lx_material glow = EMISSIVE(app, 1, 1, 1);
        SCOPED(sync_free) Sync sync = {0};
        rows_written(app, &sync);
        assert_done(lx_set_position(app, lamp, (lx_vec3){10, 1, 10}));
        for (int i = 0; i < 20; i++) add_mesh(app, "spark", triangle, glow);
        fixture->allocations_until_failure = allocation;
        sync_run(&app->cx, app->device, app->world, NULL, &sync);
        synced = fixture->allocations_until_failure > 0;
        fixture->allocations_until_failure = 0;
        assert_done(lx_set_material(
            app, glow, &LX_DESC(lx_material_desc, .metallic = 0, .specular = 0, .emission_nits = {2, 2, 2})));
        rows_written(app, &sync);
        check_against_fresh(app, &sync, &(uint64_t){0});
    }
}

RUN_TESTS(CASE(a_sync_that_runs_out_of_memory_leaves_nothing_wrong_behind),
          CASE(one_light_that_changes_leaves_the_others_alone),
          CASE(lights_that_were_edited_at_random_are_those_of_a_fresh_scene),
          CASE(a_groups_weight_writes_its_own_lights_and_a_bake_that_goes_frees_its_lights),
          CASE(a_bulb_is_found_where_it_or_its_light_arrives_and_forgotten_where_it_goes),
          CASE(a_bulb_that_came_before_its_level_is_found_once_that_has),
          CASE(a_sky_dome_that_follows_the_camera_has_no_light_look_for_its_bulb),
          CASE(a_node_that_outlives_its_baked_model_is_unbaked),
          CASE(what_no_bake_saw_is_listed_a_little_at_a_time_and_then_followed_singly))
