// What every public call keeps to: descriptors, null arguments, and failed allocations.
#include "support/files.h"
#include "support/scene.h"

#include "api/descriptor.h"

APP_TEST(a_descriptor_of_another_size_is_refused) {
    lx_entity light = lx_spawn(app, "light");
    assert_done(lx_set_light(app, light, &LX_DESC(lx_light)));
    assert_refused(lx_set_light(app, light, &(lx_light){.intensity = 1}), LX_ERROR_INVALID_ARGUMENT,
                   "start from LX_DESC");
    assert_refused(lx_set_light(app, light, &LX_DESC(lx_light, .struct_size = sizeof(lx_light) + 8)),
                   LX_ERROR_INVALID_ARGUMENT, "this release's headers");
    assert_refused(lx_get_light(app, light, &LX_DESC(lx_light, .struct_size = sizeof(lx_light) - 4)),
                   LX_ERROR_INVALID_ARGUMENT, "this release's headers");
    assert_refused(lx_get_world_info(app, &(lx_world_info){0}), LX_ERROR_INVALID_ARGUMENT, "lx_world_info.struct_size");
    assert_refused(lx_get_world_info(app, NULL), LX_ERROR_INVALID_ARGUMENT, "is null");
}

APP_TEST(an_array_of_descriptors_has_its_stride) {
    struct {
        lx_point_light light;
        double fuel;
    } torches[] = {{LX_DESC(lx_point_light), 0}, {LX_DESC(lx_point_light, .intensity = 7), 0}};
    const lx_point_light packed[] = {torches[0].light, torches[1].light};
    for (int apart = 0; apart < 2; apart++) {
        lx_point_light second = LX_DESC(lx_point_light);
        assert_done(lx_set_point_lights(app, apart ? &torches->light : packed, 2, apart ? sizeof *torches : 0));
        assert_done(lx_get_point_light(app, 1, &second));
        assert_true(second.intensity == 7);
    }
    assert_refused(lx_set_point_lights(app, packed, 2, 8), LX_ERROR_INVALID_ARGUMENT, "the stride of lights is 8");
    assert_refused(lx_set_point_lights(app, packed, 1, sizeof *packed + 1), LX_ERROR_INVALID_ARGUMENT, "multiple of 4");
}

APP_TEST(an_app_is_read_back) {
    lx_app_desc desc = LX_DESC(lx_app_desc);
    assert_done(lx_set_size(app, 30, 20));
    assert_done(lx_get_app_desc(app, &desc));
    assert_true(desc.device == LX_DEVICE_NONE && desc.width == 30 && desc.height == 20 && !desc.pipeline_cache_path);
    assert_ptr_equal(desc.allocate, fixture->app_desc.allocate);
    assert_string_equal(lx_get_version(), LX_VERSION);

    uint32_t width, height;
    lx_render_options options = LX_DESC(lx_render_options);
    assert_done(lx_set_render_options(app, &LX_DESC(lx_render_options, .samples = 3, .srgb = false)));
    assert_done(lx_get_size(app, &width, &height) | lx_get_render_options(app, &options));
    assert_true(width == 30 && height == 20 && options.samples == 3 && !options.srgb);
}

APP_TEST(what_is_not_found_says_so_until_the_next_failure) {
    assert_int_equal(lx_last_error(app)->status, LX_OK);
    assert_refused(lx_get_window(app, &LX_DESC(lx_window)), LX_ERROR_NOT_FOUND, "no window");
    assert_refused(STATUS_OF(lx_find_main_camera(app)), LX_ERROR_NOT_FOUND, "no camera");
    assert_refused(STATUS_OF(lx_find_main_environment(app)), LX_ERROR_NOT_FOUND, "no environment");
    assert_done(lx_set_size(app, 1, 1));
    assert_contains(lx_last_error(app)->message, "no environment");
}

static void check_defaults(const char *name, const void *from_macro, size_t size) {
    uint64_t words[64];
    memset(words, 0xff, sizeof words);
    assert_int_equal(lx_get_defaults(name, words, size), LX_OK);
    if (!strcmp(name, "lx_bake_progress")) { // Equal strings need not have one address.
        const lx_bake_progress *expected = from_macro;
        lx_bake_progress progress;
        memcpy(&progress, words, sizeof progress);
        assert_string_equal(progress.stage, expected->stage);
        memcpy((char *)words + offsetof(lx_bake_progress, stage), &expected->stage, sizeof expected->stage);
    }
    assert_memory_equal(words, from_macro, size);
    assert_int_equal(((uint8_t *)words)[size], 0xff);
    assert_int_equal(lx_get_defaults(name, words, size + 8), LX_ERROR_INVALID_ARGUMENT);
}

TEST(the_function_and_the_macro_give_the_same_defaults) {
#define CHECK_DEFAULTS(type)                            \
    static const type type##_value = {type##_DEFAULTS}; \
    check_defaults(#type, &type##_value, sizeof(type));
    DESCRIPTORS(CHECK_DEFAULTS)
    assert_int_equal(lx_get_defaults("lx_vec3", &(lx_vec3){0}, sizeof(lx_vec3)), LX_ERROR_INVALID_ARGUMENT);
    assert_int_equal(lx_get_defaults(NULL, NULL, 0), LX_ERROR_INVALID_ARGUMENT);
}

TEST(every_status_has_its_name) {
#define CHECK_NAME(name, number, meaning) assert_string_equal(lx_status_name(number), #name);
    LX_STATUSES(CHECK_NAME)
    assert_non_null(lx_status_name(-1));
}

TEST(an_app_that_cannot_be_made_says_why) {
    lx_error error;
    assert_null(lx_app_create(&LX_DESC(lx_app_desc, .height = 0), &error));
    assert_int_equal(error.status, LX_ERROR_INVALID_ARGUMENT);
    assert_contains(error.message, "desc.height is 0");
    assert_null(lx_app_create(&LX_DESC(lx_app_desc, .device = 9), NULL));
}

APP_TEST(an_app_with_no_device_does_not_render) { assert_refused(lx_render(app), LX_ERROR_NO_DEVICE, ""); }

TEST(a_null_app_is_an_error) {
    lx_app *app = NULL;
    const lx_entity entity = {0, 1};
    const lx_status statuses[] = {STATUS_OF(lx_spawn(app, "")),
                                  STATUS_OF(lx_find_entity(app, "")),
                                  STATUS_OF(lx_next_entity(app, (lx_entity){0})),
                                  STATUS_OF(lx_find_main_camera(app)),
                                  STATUS_OF(lx_find_main_environment(app)),
                                  STATUS_OF(lx_create_mesh(app, NULL)),
                                  STATUS_OF(lx_create_texture(app, NULL)),
                                  STATUS_OF(lx_load_texture(app, "")),
                                  STATUS_OF(lx_create_material(app, NULL)),
                                  STATUS_OF(lx_load_model(app, "")),
                                  STATUS_OF(lx_create_torus(app, NULL)),
                                  lx_despawn(app, entity),
                                  lx_set_parent(app, entity, entity),
                                  lx_set_position(app, entity, (lx_vec3){0}),
                                  lx_get_bounds(app, (lx_entity){0}, NULL),
                                  lx_set_camera(app, entity, NULL),
                                  lx_get_mesh_renderer(app, entity, NULL),
                                  lx_get_model(app, entity, NULL),
                                  lx_set_material(app, (lx_material){0}, NULL),
                                  lx_release_model(app, (lx_model_asset){0}),
                                  lx_get_app_info(app, NULL),
                                  lx_get_world_info(app, NULL),
                                  lx_set_size(app, 1, 1),
                                  lx_render(app),
                                  lx_save_screenshot(app, "a.png")};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) assert_int_equal(statuses[i], LX_ERROR_INVALID_ARGUMENT);
    assert_false(lx_is_alive(app, entity));
    lx_app_destroy(app);
}

#define MADE(id) !LX_IS_NULL(id)
#define DONE(call) ((call) == LX_OK)

static bool make_one_of_each(lx_app *app, const char *path) {
    const lx_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    lx_texture texture = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = "RGBA", .width = 1, .height = 1));
    if (!MADE(texture)) return false;
    lx_material material = lx_create_material(app, &LX_DESC(lx_material_desc, .name = "a", .normal_texture = texture));
    if (!MADE(material) || !MADE(lx_create_cylinder(app, NULL))) return false;
    lx_mesh mesh =
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = corners, .normals = corners));
    if (!MADE(mesh)) return false;
    lx_model_asset asset = lx_load_model(app, path);
    if (!MADE(asset)) return false;
    lx_entity entity = lx_spawn(app, "all");
    return MADE(entity) && DONE(lx_set_camera(app, entity, &LX_DESC(lx_camera))) &&
           DONE(lx_set_light(app, entity, &LX_DESC(lx_light))) &&
           DONE(lx_set_environment(app, entity, &LX_DESC(lx_environment, .sky_texture = texture))) &&
           DONE(lx_set_mesh_renderer(
               app, entity, &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material))) &&
           DONE(lx_set_model(app, entity, &LX_DESC(lx_model, .asset = asset))) &&
           DONE(lx_get_mesh_renderer(app, lx_find_entity(app, "floor"), &LX_DESC(lx_mesh_renderer))) &&
           DONE(lx_get_world_info(app, &LX_DESC(lx_world_info)));
}

static lx_status live_a_short_life(Fixture *fixture, void *path) {
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_NONE;
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (app && !make_one_of_each(app, path)) error = *lx_last_error(app);
    lx_app_destroy(app);
    return error.status;
}

static const char *write_lit_floor(Fixture *fixture) {
    return write_squares(
        fixture, "floor.gltf", "0, 1",
        "'nodes': [{'name': 'floor', 'mesh': 0}, {'camera': 0, 'extensions': {'KHR_lights_punctual': {'light': 0}}}],"
        "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}],"
        "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}}");
}

TEST(each_allocation_may_fail) { fail_each_allocation(fixture, live_a_short_life, (void *)write_lit_floor(fixture)); }

APP_TEST(a_model_that_fails_to_spawn_leaves_the_one_before) {
    const char *path = write_lit_floor(fixture);
    lx_entity holder = lx_spawn(app, "holder");
    assert_done(lx_set_model(app, holder, &LX_DESC(lx_model, .asset = lx_load_model(app, path))));
    const lx_model other = LX_DESC(lx_model, .asset = lx_load_model(app, path));
    const lx_entity floor = lx_find_entity(app, "floor");
    const uint32_t entities = world_info(app).entities;
    for (long nth = 1;; nth++) {
        fixture->allocations_until_failure = nth;
        lx_status status = lx_set_model(app, holder, &other);
        fixture->allocations_until_failure = 0;
        assert_int_equal(world_info(app).entities, entities);
        assert_int_equal(lx_is_alive(app, floor), status != LX_OK);
        if (status == LX_OK) break;
    }
}

RUN_TESTS(CASE(a_descriptor_of_another_size_is_refused), CASE(the_function_and_the_macro_give_the_same_defaults),
          CASE(an_array_of_descriptors_has_its_stride), CASE(an_app_is_read_back),
          CASE(what_is_not_found_says_so_until_the_next_failure), CASE(every_status_has_its_name),
          CASE(an_app_that_cannot_be_made_says_why), CASE(an_app_with_no_device_does_not_render),
          CASE(a_null_app_is_an_error), CASE(each_allocation_may_fail),
          CASE(a_model_that_fails_to_spawn_leaves_the_one_before))
