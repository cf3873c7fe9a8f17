// include/luxel/arrays.h, and lightmap UVs that a program brings.
#include "support/bake.h"

// Two level squares of 2 m with a gap between them, from x = -2.5 to 2.5.
static const lx_vec3 POSITIONS[] = {{-2.5f, 0, -1}, {-2.5f, 0, 1}, {-0.5f, 0, 1}, {-0.5f, 0, -1},
                                    {0.5f, 0, -1},  {0.5f, 0, 1},  {2.5f, 0, 1},  {2.5f, 0, -1}};
static const uint32_t INDICES[] = {0, 1, 2, 0, 2, 3, 4, 5, 6, 4, 6, 7};
#define SQUARES(...)                                                                                          \
    (&LX_DESC(lx_mesh_desc, .positions = POSITIONS, .vertex_count = 8, .indices = INDICES, .index_count = 12, \
              __VA_ARGS__))

static lx_status bake_under_a_light(lx_app *app, const lx_array_mesh *meshes, uint32_t count,
                                    const lx_bake_options *options, lx_bake_report *report) {
    const lx_array_light *light = &LX_DESC(lx_array_light, .position = {1, 3, 0},
                                           .light = &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 30,
                                                             .spot_degrees = 170, .spot_inner_degrees = 160));
    return lx_bake_arrays(
        app, &LX_DESC(lx_array_scene, .meshes = meshes, .mesh_count = count, .lights = light, .light_count = 1),
        options, report);
}

static float fetch(lx_app *app, uint32_t index, lx_vec2 uv) {
    lx_baked_page page = LX_DESC(lx_baked_page);
    assert_done(lx_get_baked_page(app, index, &page));
    float x = uv.x * (float)page.width - 0.5f, y = uv.y * (float)page.height - 0.5f, light = 0;
    for (int tap = 0; tap < 4; tap++) {
        float column = floorf(x) + (float)(tap & 1), row = floorf(y) + (float)(tap >> 1);
        size_t at = (size_t)clampf(row, 0, (float)page.height - 1) * page.width +
                    (size_t)clampf(column, 0, (float)page.width - 1);
        light += (1 - fabsf(x - column)) * (1 - fabsf(y - row)) * half_to_float(page.light[4 * at]);
    }
    return light * page.scale;
}

// Holds the middle of each triangle, as the remap places it, to the inverse square law. Returns the mesh.
static lx_baked_mesh check_light(lx_app *app, uint32_t index, float z_offset) {
    lx_baked_mesh mesh = LX_DESC(lx_baked_mesh);
    assert_done(lx_get_baked_mesh(app, index, &mesh));
    assert_true(mesh.index_count >= 12);
    for (size_t first = 0; first < mesh.index_count; first += 3) {
        lx_vec2 uv = {0};
        double x = -1, z = z_offset;
        for (size_t corner = first; corner < first + 3; corner++) {
            uint32_t vertex = mesh.indices[corner];
            assert_int_equal(mesh.pages[vertex], mesh.pages[mesh.indices[first]]);
            assert_int_equal(mesh.back_pages[vertex], LX_NO_PAGE);
            uv = (lx_vec2){uv.x + mesh.uvs[vertex].x / 3, uv.y + mesh.uvs[vertex].y / 3};
            for (int k = 0; k < 3; k++) {
                x += POSITIONS[mesh.origins[vertex].vertices[k]].x * mesh.origins[vertex].weights[k] / 3;
                z += POSITIONS[mesh.origins[vertex].vertices[k]].z * mesh.origins[vertex].weights[k] / 3;
            }
        }
        double expected = 30 * 3 / pow(x * x + z * z + 9, 1.5) / M_PI;
        assert_near(fetch(app, mesh.pages[mesh.indices[first]], uv), expected, 0.02 * expected);
    }
    return mesh;
}

BAKE_TEST(arrays_go_in_and_come_out) {
    add_tile(app, "roof", 20, (lx_vec3){0, 1, 0}); // Of the app's own world, so it casts nothing.
    const lx_mesh_desc *squares = SQUARES(.name = "squares");
    lx_array_mesh meshes[] = {
        LX_DESC(lx_array_mesh, .mesh = squares),
        LX_DESC(lx_array_mesh, .mesh = squares, .position = {0, 0, 3}, .material = &LX_DESC(lx_material_desc)),
        LX_DESC(lx_array_mesh, .mesh = squares, .position = {0, -1, 0}, .role = LX_ROLE_OCCLUDER)};
    lx_bake_report report = LX_DESC(lx_bake_report);
    assert_done(bake_under_a_light(app, meshes, 3, QUICK(.probes = true, .samples = 1), &report));
    assert_int_equal(report.receivers, 2);
    check_light(app, 0, 0);
    check_light(app, 1, 3);
    lx_baked_mesh occluder = LX_DESC(lx_baked_mesh);
    assert_done(lx_get_baked_mesh(app, 2, &occluder));
    assert_memory_equal(occluder.indices, INDICES, sizeof INDICES);
    assert_int_equal(occluder.pages[0], LX_NO_PAGE);

    lx_baked_probes probes = LX_DESC(lx_baked_probes);
    assert_done(lx_get_baked_probes(app, &probes));
    assert_int_equal(probes.probe_count, report.probes);
    assert_true(probes.probe_count > 0 && probes.cell_count > 0 && probes.probes[0].spacing > 0);
    assert_int_equal(world_info(app).entities, 1);
    assert_int_equal(world_info(app).lightmapped, 0);
    assert_refused(lx_get_baked_mesh(app, 3, &occluder), LX_ERROR_INVALID_ARGUMENT, "there are 3 meshes");
    assert_done(lx_release_baked_arrays(app));
    assert_refused(lx_get_baked_probes(app, &probes), LX_ERROR_NOT_FOUND, "no result");
}

BAKE_TEST(triangles_that_pass_a_page_are_cut) {
    lx_bake_report report = LX_DESC(lx_bake_report);
    assert_done(bake_under_a_light(app, &LX_DESC(lx_array_mesh, .mesh = SQUARES(.name = NULL)), 1,
                                   QUICK(.samples = 0, .texels_per_meter = 40, .page_size = 64), &report));
    assert_true(report.pages > 1);
    assert_true(check_light(app, 0, 0).index_count > 12);
}

static lx_status bake_with_uvs(lx_app *app, float second_begins, const lx_bake_options *options) {
    float u = second_begins;
    const lx_vec2 uvs[] = {{0, 0}, {0, 0.4f}, {0.4f, 0.4f},     {0.4f, 0},
                           {u, 0}, {u, 0.4f}, {u + 0.4f, 0.4f}, {u + 0.4f, 0}};
    lx_array_mesh meshes[] = {LX_DESC(lx_array_mesh, .mesh = SQUARES(.lightmap_uvs = uvs)),
                              LX_DESC(lx_array_mesh, .mesh = SQUARES(.name = "plain"), .position = {0, 0, 3})};
    return bake_under_a_light(app, meshes, 2, options, NULL);
}

BAKE_TEST(own_uvs_are_kept) {
    const lx_bake_options *sizes[] = {QUICK(.samples = 0, .keep_uvs = true),
                                      QUICK(.samples = 0, .keep_uvs = true, .resolution = 32),
                                      QUICK(.samples = 0, .keep_uvs = true, .texels_per_meter = 0, .max_texels = 5000)};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_done(bake_with_uvs(app, 0.6f, sizes[i]));
        check_light(app, 1, 3);
        lx_baked_mesh mesh = check_light(app, 0, 0);
        assert_int_equal(mesh.vertex_count, 8);
        assert_memory_equal(mesh.indices, INDICES, sizeof INDICES);
        assert_near((mesh.uvs[4].x - mesh.uvs[0].x) / (mesh.uvs[7].x - mesh.uvs[0].x), 0.6, 1e-5);
    }
    assert_null(strstr(fixture->log, "bleeds"));
}

BAKE_TEST(own_uvs_are_checked) {
    const lx_bake_options *keep = QUICK(.samples = 0, .keep_uvs = true);
    assert_refused(bake_with_uvs(app, 0.3f, keep), LX_ERROR_INVALID_ARGUMENT,
                   "meshes[0]: its own lightmap UVs overlap, in triangles");
    assert_refused(bake_with_uvs(app, 0.7f, keep), LX_ERROR_INVALID_ARGUMENT,
                   "must lie from 0 to 1, and triangle 2 has (1.1, 0.4)");
    assert_done(bake_with_uvs(app, 0.3f, QUICK(.samples = 0)));
    assert_done(bake_with_uvs(app, 0.41f, keep));
    assert_contains(fixture->log, "light bleeds");
}

BAKE_TEST(a_bad_item_is_named_and_the_last_result_stays) {
    lx_array_mesh meshes[] = {LX_DESC(lx_array_mesh, .mesh = SQUARES(.name = NULL)),
                              LX_DESC(lx_array_mesh, .mesh = SQUARES(.vertex_count = 7))};
    assert_done(bake_under_a_light(app, meshes, 1, QUICK(.samples = 0), NULL));
    assert_refused(bake_under_a_light(app, meshes, 2, QUICK(), NULL), LX_ERROR_INVALID_ARGUMENT,
                   "scene.meshes[1]: desc.indices[11] is 7");
    assert_refused(lx_bake_arrays(app, NULL, NULL, NULL), LX_ERROR_INVALID_ARGUMENT, "scene is null");
    check_light(app, 0, 0);
}

BAKE_TEST(running_out_of_memory_is_an_error) {
    const lx_bake_options *options =
        QUICK(.samples = 0, .texels_per_meter = 1, .keep_uvs = true, .denoise = LX_DENOISE_OFF);
    for (long allocation = 1;; allocation++) {
        fixture->allocations_until_failure = allocation;
        lx_status status = bake_with_uvs(app, 0.6f, options);
        if (status == LX_OK) break;
        assert_int_equal(status, LX_ERROR_OUT_OF_MEMORY);
    }
    assert_true(fixture->allocations_until_failure > 0);
    fixture->allocations_until_failure = 0;
}

RUN_TESTS(CASE(arrays_go_in_and_come_out), CASE(triangles_that_pass_a_page_are_cut), CASE(own_uvs_are_kept),
          CASE(own_uvs_are_checked), CASE(a_bad_item_is_named_and_the_last_result_stays),
          CASE(running_out_of_memory_is_an_error))
