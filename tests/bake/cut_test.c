// Cutting charts along walls: what is cut, what is left whole, and what a rebake does with the cuts.
#include "support/bake.h"

#include "bake/unwrap/welded_mesh.h"

static const Mesh *baked_mesh(lx_app *app, const char *name) { return lightmap_of(app, name)->layout->mesh; }

static uint32_t triangles_of(lx_app *app, const char *name) {
    uint32_t count = 0;
    for (uint32_t k = 0; k < baked_mesh(app, name)->primitive_count; k++)
        count += baked_mesh(app, name)->primitives[k].geometry->triangle_count;
    return count;
}

// Upright, through x = 0.1 at z = 0 and at a slant to the floor's texels. The sun is on its +X side.
#define SHEET_X(z) (0.1f + 0.3f * (z))

static lx_entity add_sunlit_sheet(lx_app *app, float bottom, float half_length) {
    set_sky(app, vec3(0, 0, 0), vec3(1, 1, 0), PI * sqrtf(2));
    return add_quad(app, "sheet", vec3(0.1f, bottom + 0.5f, 0), vec3(0.3f, 0, 1) * half_length, vec3(0, 0.5f, 0),
                    DIFFUSE(app, 0, .double_sided = true));
}

static void check_both_sides(lx_app *app, float gap, float shift) {
    for (int i = 0; i <= 20; i++) {
        float z = 0.04f * (float)(i - 10);
        assert_near(baked_at(app, vec3(SHEET_X(z) + shift + gap, 0, z), UP)[0], 1, 0.02);
        assert_near(baked_at(app, vec3(SHEET_X(z) + shift - gap, 0, z), UP)[0], 0, 0.02);
    }
}

BAKE_TEST(a_sheet_parts_a_floor_whether_it_is_sunk_stands_or_hovers) {
    const float bottoms[] = {-0.1f, 0, 1e-5f, 1e-3f};
    for (uint32_t i = 0; i < 2 * COUNT_OF(bottoms); i++) {
        lx_mesh ground =
            lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 3, .height = 3, .subdivisions = i % 2 ? 70 : 1));
        lx_entity floor = add_mesh(app, "floor", ground, DIFFUSE(app, 0));
        lx_entity sheet = add_sunlit_sheet(app, bottoms[i / 2], 0.8f);
        BAKE(app, .samples = 0);
        check_both_sides(app, 0.003f, 0);
        assert_done(lx_despawn(app, floor));
        assert_done(lx_despawn(app, sheet));
    }
}

BAKE_TEST(the_seam_past_the_end_of_a_sheet_does_not_show) {
    add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0));
    add_sunlit_sheet(app, -0.1f, 0.5f);
    set_grey_sky(app, 1);
    BAKE(app, .samples = 8);
    assert_true(triangles_of(app, "floor") > 2);
    for (int ring = 0; ring < 8; ring++) {
        float z = 0.7f + 0.1f * (float)ring, last = baked_at(app, vec3(-1.4f, 0, z), UP)[0];
        for (int i = 1; i < 1400; i++) {
            float light = baked_at(app, vec3(-1.4f + 0.002f * (float)i, 0, z), UP)[0];
            assert_near(light, last, 0.01);
            last = light;
        }
    }
}

BAKE_TEST(a_pinned_resolution_is_cut_too) {
    add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0));
    add_sunlit_sheet(app, 0, 0.8f);
    BAKE(app, .samples = 0, .texels_per_meter = 0, .resolution = 32);
    check_both_sides(app, 0.003f, 0);
}

BAKE_TEST(a_wall_of_voxels_cuts_a_mesh) {
    add_floor(app, vec3(0.013f, 0, 0), 1, DIFFUSE(app, 0));
    lx_voxels voxels = lx_create_voxels(app);
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){0, -2, -40}, (lx_cell){0, 30, 40}, 1));
    assert_done(lx_set_volume(app, lx_spawn(app, "wall"), &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 0.02f)));
    set_sky(app, vec3(0, 0, 0), vec3(1, 1, 0), PI * sqrtf(2));
    BAKE(app, .samples = 0);
    assert_near(baked_at(app, vec3(0.022f, 0, 0.1f), UP)[0], 1, 0.02);
    assert_near(baked_at(app, vec3(-0.002f, 0, 0.1f), UP)[0], 0, 0.001);
}

BAKE_TEST(a_finely_divided_dome_that_is_sunk_in_the_ground_is_dark_inside) {
    add_floor(app, vec3(0, 0, 0), 1.2f, DIFFUSE(app, 0));
    lx_mesh ball = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 2, .segments = 64));
    assert_done(lx_set_position(app, add_mesh(app, "dome", ball, DIFFUSE(app, 0)), (lx_vec3){0, -0.6f, 0}));
    set_grey_sky(app, 1);
    BAKE(app, .samples = 8, .texels_per_meter = 8);
    for (int i = 0; i < 100; i++) {
        vec3 outward = vec3(cosf((float)i), 0, sinf((float)i));
        assert_near(baked_at(app, outward * 0.797f, UP)[0], 0, 1e-4);
        assert_true(baked_at(app, outward * 0.802f, UP)[0] > 0.6f);
    }
}

BAKE_TEST(a_cut_mesh_stays_watertight_and_keeps_its_area) {
    lx_mesh box = lx_create_box(app, &LX_DESC(lx_box_desc, .size = 2));
    add_mesh(app, "block", box, DIFFUSE(app, 0));
    for (int i = 0; i < 12; i++) {
        vec3 at = vec3(sinf(1.7f * (float)i), cosf(2.3f * (float)i), sinf(0.9f * (float)i + 1));
        lx_entity other = i % 2 ? add_sphere(app, lx_vec3_of(at), 1.3f, DIFFUSE(app, 0))
                                : add_mesh(app, "crate", box, DIFFUSE(app, 0));
        aim(app, other, at, vec3(0, 0, 0.1f));
    }
    BAKE(app, .samples = 0, .texels_per_meter = 8);
    const Geometry *geometry = baked_mesh(app, "block")->primitives[0].geometry;
    assert_true(geometry->triangle_count > 200 && geometry->triangle_count == triangles_of(app, "block"));
    uint64_t unpaired = 0;
    double area = 0;
    for (uint32_t t = 0; t < geometry->triangle_count; t++) {
        area += world_area(geometry, t, &AFFINE_IDENTITY);
        for (int k = 0; k < 3; k++) {
            uint64_t from = position_key(corner_position(geometry, t, k));
            uint64_t to = position_key(corner_position(geometry, t, (k + 1) % 3));
            unpaired += hash_u64(hash_u64(from) + to) - hash_u64(hash_u64(to) + from);
            vec3 corner = abs3(corner_position(geometry, t, k));
            assert_true(maxf(maxf(corner[0], corner[1]), corner[2]) == 1);
        }
    }
    assert_true(unpaired == 0);
    assert_near(area, 24, 1e-4);
    check_page_ownership(app);
}

// A square, and a triangle that has collapsed onto its diagonal.
static const lx_vec3 SQUARE[] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {1, 0, -1}};
static const uint32_t SQUARE_INDICES[] = {0, 1, 2, 0, 2, 3, 0, 2, 2};
#define SQUARE_DESC(count) \
    LX_DESC(lx_mesh_desc, .vertex_count = 4, .positions = SQUARE, .indices = SQUARE_INDICES, .index_count = 3 * (count))

BAKE_TEST(a_collapsed_triangle_stays_whole) {
    add_mesh(app, "floor", lx_create_mesh(app, &SQUARE_DESC(3)), DIFFUSE(app, 0));
    add_sunlit_sheet(app, -0.1f, 1.5f);
    BAKE(app, .samples = 0);
    const Geometry *geometry = baked_mesh(app, "floor")->primitives[0].geometry;
    uint32_t collapsed = 0;
    for (uint32_t t = 0; t < geometry->triangle_count; t++) collapsed += world_area(geometry, t, &AFFINE_IDENTITY) == 0;
    assert_true(geometry->triangle_count > 3);
    assert_int_equal(collapsed, 1);
}

BAKE_TEST(a_skinned_mesh_is_not_cut) {
    lx_rig_desc rig = LX_DESC(lx_rig_desc, .joints_per_vertex = 1, .joints = (uint16_t[]){0, 0, 1, 1},
                              .joint_weights = (float[]){1, 1, 1, 1});
    add_mesh(app, "floor", lx_create_rigged_mesh(app, &SQUARE_DESC(2), &rig), DIFFUSE(app, 0));
    add_sunlit_sheet(app, -0.1f, 1.5f);
    BAKE(app, .samples = 0);
    assert_int_equal(triangles_of(app, "floor"), 2);
}

BAKE_TEST(instances_share_a_mesh_unless_they_are_cut_differently) {
    const char *names[] = {"bare", "also bare", "crossed", "crossed alike", "crossed elsewhere"};
    lx_mesh tile = lx_create_ground(app, &LX_DESC(lx_ground_desc));
    for (int i = 0; i < 5; i++) {
        vec3 at = vec3(2 * (float)i, 0, 0);
        assert_done(lx_set_position(app, add_mesh(app, names[i], tile, DIFFUSE(app, 0)), lx_vec3_of(at)));
        if (i >= 2) add_quad(app, "wall", at + vec3(i < 4 ? 0.125f : -0.25f, 0, 0), vec3(0, 0, 1), UP, DIFFUSE(app, 0));
    }
    BAKE(app, .samples = 0);
    assert_int_equal(triangles_of(app, "bare"), 2);
    assert_ptr_equal(baked_mesh(app, "bare"), baked_mesh(app, "also bare"));
    assert_ptr_equal(baked_mesh(app, "crossed"), baked_mesh(app, "crossed alike"));
    assert_true(triangles_of(app, "crossed") > 2);
    assert_true(baked_mesh(app, "crossed") != baked_mesh(app, "crossed elsewhere"));
}

BAKE_TEST(grass_and_table_legs_cut_nothing_and_leave_no_dark_spots) {
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0));
    lx_material black = DIFFUSE(app, 0, .double_sided = true);
    for (int i = 0; i < 300; i++) {
        vec3 at = vec3(-1.5f + 0.3f * sinf((float)(i * i)), 0.1f, 0.3f * cosf((float)(3 * i * i)));
        add_quad(app, "blade", at, vec3(cosf((float)i), 0, sinf((float)i)) * 0.02f, vec3(0, 0.11f, 0), black);
    }
    add_box(app, "leg", vec3(1.01f, 0.4f, 0.02f), vec3(0.07f, 0.5f, 0.07f), true, DIFFUSE(app, 0));

    set_sky(app, vec3(0, 0, 0), UP, PI);
    BAKE(app, .samples = 0);
    assert_int_equal(triangles_of(app, "floor"), 2);
    for (int i = -7; i <= 7; i++) {
        assert_near(baked_at(app, vec3(1.082f, 0, 0.02f + 0.01f * (float)i), UP)[0], 1, 0.02);
        assert_near(baked_at(app, vec3(1.01f + 0.01f * (float)i, 0, -0.052f), UP)[0], 1, 0.02);
    }
}

BAKE_TEST(a_copy_of_a_concave_surface_does_not_cut_it) {
    lx_mesh ball = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 2, .segments = 8));
    add_mesh(app, "room", ball, DIFFUSE(app, 0, .double_sided = true));
    add_point_light(app, "light", (lx_vec3){0}, 1);
    uint32_t charts = BAKE(app, .samples = 0).charts, triangles = triangles_of(app, "room");
    add_mesh(app, "copy", ball, DIFFUSE(app, 0, .double_sided = true));
    assert_int_equal(BAKE(app, .samples = 0).charts, 2 * charts);
    assert_int_equal(triangles_of(app, "room"), triangles);
}

BAKE_TEST(a_heap_of_crossing_cards_is_not_shattered) {
    for (int i = 0; i < 200; i++) {
        vec3 u = normalize(vec3(sinf((float)(i * i)), cosf((float)(3 * i)), sinf((float)(7 * i) + 1)));
        add_quad(app, "card", u * 0.05f, u * 0.25f, normalize(cross(u, vec3(cosf((float)i), 1, 0.3f))) * 0.25f,
                 DIFFUSE(app, 0));
    }
    assert_int_equal(BAKE(app, .samples = 0).charts, 200);
}

BAKE_TEST(relighting_keeps_the_cuts_and_moving_a_wall_makes_them_anew) {
    lx_entity floor = add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0)), sheet = add_sunlit_sheet(app, -0.1f, 0.8f);
    BAKE(app, .samples = 0);
    add_point_light(app, "light", (lx_vec3){0, -5, 0}, 0);
    assert_int_equal(BAKE(app, .samples = 0).relit_receivers, 2);
    assert_done(lx_set_position(app, sheet, (lx_vec3){0.2f, 0, 0}));
    assert_int_equal(BAKE(app, .samples = 0).relit_receivers, 0);
    check_both_sides(app, 0.003f, 0.2f);

    assert_done(lx_set_position(app, sheet, (lx_vec3){-0.1f, 0, 0}));
    BAKE(app, .samples = 0, .only = &sheet, .only_count = 1);
    BAKE(app, .samples = 0, .only = &floor, .only_count = 1);
    check_both_sides(app, 0.003f, -0.1f);
    assert_int_equal(BAKE(app, .samples = 0).relit_receivers, 2);
}

BAKE_TEST(a_baked_file_is_not_cut_again) {
    add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0));
    add_sunlit_sheet(app, -0.1f, 0.8f);
    add_sphere(app, (lx_vec3){-1, 0.1f, 0.9f}, 0.7f, DIFFUSE(app, 0));
    BAKE(app, .samples = 0);
    assert_done(lx_save_baked(app, fixture_path(fixture, "cut.glb")));
    APP lx_app *other = open_file(fixture, "cut.glb");
    assert_int_equal(BAKE(other, .samples = 0).relit_receivers, 3);
    assert_int_equal(BAKE(other, .samples = 0, .texels_per_meter = 17).relit_receivers, 0);
    assert_int_equal(triangles_of(other, "floor"), triangles_of(app, "floor"));
    check_both_sides(other, 0.003f, 0);
}

RUN_TESTS(CASE(a_sheet_parts_a_floor_whether_it_is_sunk_stands_or_hovers),
          CASE(the_seam_past_the_end_of_a_sheet_does_not_show), CASE(a_pinned_resolution_is_cut_too),
          CASE(a_wall_of_voxels_cuts_a_mesh), CASE(a_finely_divided_dome_that_is_sunk_in_the_ground_is_dark_inside),
          CASE(a_cut_mesh_stays_watertight_and_keeps_its_area), CASE(a_collapsed_triangle_stays_whole),
          CASE(a_skinned_mesh_is_not_cut), CASE(instances_share_a_mesh_unless_they_are_cut_differently),
          CASE(grass_and_table_legs_cut_nothing_and_leave_no_dark_spots),
          CASE(a_copy_of_a_concave_surface_does_not_cut_it), CASE(a_heap_of_crossing_cards_is_not_shattered),
          CASE(relighting_keeps_the_cuts_and_moving_a_wall_makes_them_anew), CASE(a_baked_file_is_not_cut_again))
