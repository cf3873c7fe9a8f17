// Leaks, halos and seams, on geometry as people really build it.
#include "support/bake.h"

typedef enum Winding { OUTWARD, INWARD, TWO_SIDED, WINDINGS } Winding;

static lx_entity add_solid(lx_app *app, vec3 centre, vec3 half, Winding winding, float grey) {
    return add_box(app, "solid", centre, half, winding == INWARD,
                   DIFFUSE(app, grey, .double_sided = winding == TWO_SIDED));
}

static void clear_world(lx_app *app) {
    for (lx_entity entity; !LX_IS_NULL(entity = lx_next_entity(app, (lx_entity){0}));)
        assert_done(lx_despawn(app, entity));
}

// A turn about the vertical, so that walls cross the floor's texels at a slant.
static vec3 turned(vec3 v, float degrees) {
    float c = cosf(radians_from(degrees)), s = sinf(radians_from(degrees));
    return vec3(c * v[0] + s * v[2], v[1], c * v[2] - s * v[0]);
}

static void turn(lx_app *app, lx_entity entity, float degrees) {
    assert_done(lx_set_rotation(app, entity, lx_quat_from_axis((lx_vec3){0, 1, 0}, degrees)));
}

// The least and the most that the floor reads round a square.
static void read_round(lx_app *app, float half, float degrees, int channel, float *least, float *most) {
    *least = INFINITY;
    *most = 0;
    for (int side = 0; side < 4; side++) {
        for (int i = 0; i < 25; i++) {
            float light = baked_at(app, turned(vec3(half, 0, half * ((float)i / 12 - 1)), degrees + 90 * (float)side),
                                   UP)[channel];
            *least = minf(*least, light);
            *most = maxf(*most, light);
        }
    }
}

// One floor runs under four walls, whose inner faces are 1 m from the middle.
static void add_hut(lx_app *app, float thickness, Winding winding, float degrees, float grey) {
    float middle = 1 + thickness / 2, outer = 1 + thickness;
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, grey));
    for (int side = 0; side < 5; side++) {
        lx_entity solid = side < 4
                              ? add_solid(app, vec3(middle, 1, 0), vec3(thickness / 2, 1.05f, outer), winding, grey)
                              : add_solid(app, vec3(0, 2.1f, 0), vec3(outer, 0.1f, outer), winding, grey);
        turn(app, solid, degrees + 90 * (float)side);
        assert_done(lx_set_bake_settings(app, solid, &LX_DESC(lx_bake_settings, .density = 0.15f)));
    }
}

BAKE_TEST(no_light_gets_under_a_wall_of_any_thickness_winding_or_slant) {
    const float thicknesses[] = {0.01f, 0.0625f, 0.1f, 0.25f};
    for (int i = 0; i < 4 * WINDINGS * 2; i++) {
        float thickness = thicknesses[i % 4], degrees = i < 4 * WINDINGS ? 0 : 17, least, most;
        Winding winding = i / 4 % WINDINGS;
        clear_world(app);
        add_hut(app, thickness, winding, degrees, 0);
        set_sky(app, vec3(100, 100, 100), UP, 0);
        BAKE(app, .samples = 8);
        read_round(app, 0.995f, degrees, 0, &least, &most);
        if (most > 0.1f)
            fail_msg("%g leaks under a wall of %g m, wound %d, at %g degrees", most, thickness, winding, degrees);

        read_round(app, 1.005f + thickness, degrees, 0, &least, &most);
        if (least < 35)
            fail_msg("the floor reads %g outside a wall that is wound %d, at %g degrees", least, winding, degrees);
    }
}

BAKE_TEST(a_red_room_under_a_green_sky_has_no_green_denoised_or_not) {
    for (int thin = 0; thin < 2; thin++) {
        clear_world(app);
        if (thin) {
            add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.5f));
            add_box(app, "room", vec3(0, 0.9f, 0), vec3(1, 1, 1), true, DIFFUSE(app, 0.5f));
        } else {
            add_hut(app, 0.05f, OUTWARD, 0, 0.5f);
        }
        add_light(app, vec3(0, 1, 0), DOWN,
                  &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = {1, 0, 0}, .intensity = 5));
        set_sky(app, vec3(0, 1, 0), UP, 0);
        for (lx_denoiser denoise = LX_DENOISE_BUILTIN; denoise <= LX_DENOISE_OFF; denoise++) {
            assert_done(lx_bake_all(app, &BAKE_OPTIONS(.samples = 4, .denoise = denoise), NULL));
            float least, most;
            read_round(app, 0.995f, 0, 1, &least, &most);
            assert_near(most, 0, 1e-3);
            read_round(app, 0.9f, 0, 0, &least, &most);
            assert_true(least > 0.2f);
        }
    }
}

BAKE_TEST(a_box_has_no_dark_halo_standing_sunk_or_just_above_the_floor) {
    const float lifts[] = {0, -0.1f, 0.001f}, halves[] = {0.25f, 0.9f};
    for (int i = 0; i < 3 * WINDINGS * 2; i++) {
        float lift = lifts[i % 3], half = halves[i / (3 * WINDINGS)], degrees = i % 2 ? 0 : 30, least, most;
        Winding winding = i / 3 % WINDINGS;

        clear_world(app);
        add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0));
        lx_entity box = add_solid(app, vec3(0, half + lift, 0), vec3(half, half, half), winding, 0);
        turn(app, box, degrees);
        assert_done(lx_set_bake_settings(app, box, &LX_DESC(lx_bake_settings, .density = 0.2f)));
        set_sky(app, vec3(1, 1, 1), UP, 0);
        BAKE(app, .samples = 16);
        read_round(app, half + 0.003f, degrees, 0, &least, &most); // The box hides at most half of the sky.
        if (least < 0.4f)
            fail_msg("the floor reads %g by a box of %g m, lifted %g, wound %d, at %g degrees", least, 2 * half, lift,
                     winding, degrees);
    }
}

BAKE_TEST(authored_uvs_let_no_light_under_a_wall_and_leave_no_halo_round_a_thick_one) {
    const lx_vec3 corners[] = {{-2, 0, -2}, {-2, 0, 2}, {2, 0, 2}, {-2, 0, -2}, {2, 0, 2}, {2, 0, -2}};
    const lx_vec2 uvs[] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    const float thicknesses[] = {0, 0.01f, 0.0625f, 0.25f};
    for (int i = 0; i < 8; i++) {
        float thickness = thicknesses[i / 2], least, most;
        clear_world(app);
        if (thickness > 0) {
            add_hut(app, thickness, i % 2 ? TWO_SIDED : OUTWARD, 17, 0);
            assert_done(lx_despawn(app, lx_find_entity(app, "floor")));
        } else {
            turn(app, add_solid(app, vec3(0, 0.9f, 0), vec3(1, 1, 1), i % 2 ? TWO_SIDED : INWARD, 0), 17);
            if (i % 2) add_point_light(app, "glimmer", (lx_vec3){0, 1, 0}, 0.01f);
        }
        add_mesh(
            app, "floor",
            lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 6, .positions = corners, .lightmap_uvs = uvs)),
            DIFFUSE(app, 0));
        set_grey_sky(app, 100);
        BAKE(app, .samples = 8, .keep_uvs = true);
        assert_true(lightmap_of(app, "floor")->cache_key.own_uvs);
        read_round(app, 0.995f, 17, 0, &least, &most);
        if (most > 0.1f) fail_msg("%g leaks under a wall of %g m, in case %d", most, thickness, i);
        for (int step = -10; step <= 10 && thickness > 0.2f; step++)
            assert_true(baked_at(app, turned(vec3(1.005f + thickness, 0, 0.08f * (float)step), 17), UP)[0] > 35);
    }
}

BAKE_TEST(a_floor_is_evenly_lit_round_rugs_and_under_decals_and_overlapping_tiles) {
    uint8_t stripes[40][4];
    for (int i = 0; i < 40; i++) memcpy(stripes[i], (uint8_t[]){255, 255, 255, i % 2 ? 255 : 0}, 4);
    lx_texture lettering =
        lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = stripes, .width = 40, .height = 1));
    const struct {
        float height, thickness;
        lx_material material;
        bool shows_through;
    } covers[] = {{0, 0, DIFFUSE(app, 0), true},
                  {1e-4f, 0, DIFFUSE(app, 0, .double_sided = true), true},
                  {0.004f, 0, DIFFUSE(app, 0), false},
                  {0.004f, 0.004f, DIFFUSE(app, 0, .double_sided = true), false},
                  {0.001f, 0, DIFFUSE(app, 0, .alpha_mode = LX_ALPHA_BLEND, .alpha = 0.7f), true},
                  {0.001f, 0, DIFFUSE(app, 0, .alpha_mode = LX_ALPHA_MASK, .base_color_texture = lettering), true}};
    for (size_t i = 0; i < COUNT_OF(covers); i++) {
        clear_world(app);
        add_floor(app, vec3(0, 0, 0), 1.5f, DIFFUSE(app, 0));
        vec3 centre = vec3(0, covers[i].height, 0);
        lx_entity cover = covers[i].thickness > 0 ? add_box(app, "mat", centre, vec3(0.8f, covers[i].thickness, 0.8f),
                                                            false, covers[i].material)
                                                  : add_floor(app, centre, 0.8f, covers[i].material);
        turn(app, cover, 20);
        assert_done(lx_set_bake_settings(app, cover, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
        set_sky(app, vec3(0, 0, 0), UP, PI);
        BAKE(app, .samples = 0);
        for (int ring = covers[i].shows_through ? 1 : 8; ring <= 8; ring++) {
            float least, most;
            read_round(app, 0.1f * (float)ring + 0.003f, 20, 0, &least, &most);
            if (least < 0.98f) fail_msg("the floor reads %g by cover %zu, on ring %d", least, i, ring);
        }
    }
}

BAKE_TEST(the_inside_of_a_two_sided_solid_costs_no_texels_unless_a_light_is_in_it) {
    add_solid(app, vec3(0, 0, 0), vec3(1, 1, 1), TWO_SIDED, 0);
    set_sky(app, vec3(1, 1, 1), UP, 0);
    assert_near(BAKE(app, .samples = 1).surface_area, 24, 0.01);
    add_light(app, vec3(0, 0, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 3 * PI));
    assert_near(BAKE(app, .samples = 1).surface_area, 48, 0.01);
    assert_near(baked_at(app, vec3(0, 1, 0), UP)[0], 1, 0.01);
    assert_near(baked_at(app, vec3(0, 1, 0), DOWN)[0], 3, 0.03);
}

BAKE_TEST(a_sealed_room_gets_its_texels_once_light_can_enter) {
    for (int way = 0; way < 3; way++) {
        clear_world(app);
        add_solid(app, vec3(0, 0, 0), vec3(1, 1, 1), TWO_SIDED, 0);
        set_sky(app, vec3(1, 1, 1), UP, 0);
        BAKE(app, .samples = 1, .texels_per_meter = 4);
        if (way == 1) add_light(app, vec3(0, 5, 0), DOWN, &LX_DESC(lx_light, .intensity = PI, .cast_shadows = false));
        BAKE(app, .samples = 1, .texels_per_meter = 4, .ray_max = way == 2 ? 1e-4f : 0);
        assert_near(baked_at(app, vec3(0, -1, 0), UP)[0], way > 0, 0.01);
    }
}

BAKE_TEST(a_coarse_smooth_sphere_has_no_stepped_terminator) {
    lx_entity ball = add_mesh(
        app, "ball", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .diameter = 2, .segments = 8)), DIFFUSE(app, 1));
    assert_false(LX_IS_NULL(ball));
    vec3 sun = normalize(vec3(1, 0.3f, 0.2f));
    set_sky(app, vec3(0, 0, 0), sun, PI);
    BAKE(app, .samples = 0);
    vec3 side = normalize(cross(sun, UP)), over = cross(side, sun);
    for (int i = 0; i < 60; i++) {
        float cosine = 0.1f + 0.05f * (float)(i % 3), turn = 0.1047f * (float)i;
        vec3 normal = sun * cosine + (side * cosf(turn) + over * sinf(turn)) * sqrtf(1 - cosine * cosine);
        assert_near(seen_from(app, normal * 2, normal, &LX_DESC(lx_render_options))[0], cosine, 0.04);
    }
}

BAKE_TEST(tiles_that_are_turned_and_unlike_in_density_meet_without_a_line) {
    add_floor(app, vec3(-0.5f, 0, 0), 0.5f, DIFFUSE(app, 0));
    lx_entity other = add_quad(app, "tile", vec3(0.5f, 0, 0.13f), vec3(0, 0, 0.5f), vec3(0.5f, 0, 0), DIFFUSE(app, 0));
    assert_done(lx_set_bake_settings(app, other, &LX_DESC(lx_bake_settings, .density = 0.7f)));
    add_quad(app, "roof", vec3(0.3f, 0.7f, 0), vec3(1, 0, 0), vec3(0, 0, 1), DIFFUSE(app, 0));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    BAKE(app, .samples = 8);
    for (int i = 0; i < 40; i++) {
        float z = -0.33f + 0.02f * (float)i, left = baked_at(app, vec3(-1e-4f, 0, z), UP)[0];
        assert_near(baked_at(app, vec3(1e-4f, 0, z), UP)[0], left, 0.015 * left);
    }
}

BAKE_TEST(tiles_that_meet_under_a_thin_wall_are_not_joined) {
    add_floor(app, vec3(-1, 0, 0), 1, DIFFUSE(app, 0));
    add_floor(app, vec3(1, 0, 0), 1, DIFFUSE(app, 0));
    add_quad(app, "wall", vec3(0, 1, 0), vec3(0, 0, 1.5f), vec3(0, 1.1f, 0), DIFFUSE(app, 0, .double_sided = true));
    set_sky(app, vec3(0, 0, 0), vec3(1, 1, 0), PI * sqrtf(2));
    BAKE(app);
    assert_near(baked_at(app, vec3(0.002f, 0, 0.3f), UP)[0], 1, 0.01);
    assert_near(baked_at(app, vec3(-0.002f, 0, 0.3f), UP)[0], 0, 0.001);
}

BAKE_TEST(warnings_name_what_is_inside_geometry_and_a_room_with_no_light) {
    add_box(app, "Rock", vec3(5, 0, 0), vec3(1, 1, 1), false, DIFFUSE(app, 0.5f));
    add_box(app, "Fossil", vec3(5, 0, 0), vec3(0.4f, 0.4f, 0.4f), false, DIFFUSE(app, 0.5f));
    add_box(app, "Cellar", vec3(0, 0, 0), vec3(1, 1, 1), true, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    assert_true(BAKE(app, .samples = 1, .texels_per_meter = 8).buried_texels > 0);
    assert_contains(fixture->log, "\"Fossil\" is mostly inside other geometry");
    assert_contains(fixture->log, "\"Cellar\" is in a room that no light reaches");
    assert_null(strstr(fixture->log, "Rock"));
}

// Over each wall the ceiling is black, and looks down through the wall at the floor, in which the wall stands.
BAKE_TEST(a_lit_ceiling_that_rests_on_thick_walls_is_in_no_dark_room) {
    add_box(app, "Floor", vec3(0, -0.1f, 0), vec3(2, 0.1f, 2), false, DIFFUSE(app, 0.5f));
    add_box(app, "Ceiling", vec3(0, 2.6f, 0), vec3(2, 0.1f, 2), false, DIFFUSE(app, 0.5f));
    for (int side = -1; side <= 1; side += 2)
        add_box(app, "Wall", vec3(1.7f * (float)side, 1.25f, 0), vec3(0.25f, 1.3f, 1.9f), false, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    assert_true(BAKE(app, .samples = 16, .texels_per_meter = 8).buried_texels > 0);
    assert_null(strstr(fixture->log, "no light reaches"));
}

RUN_TESTS(CASE(a_lit_ceiling_that_rests_on_thick_walls_is_in_no_dark_room),
          CASE(no_light_gets_under_a_wall_of_any_thickness_winding_or_slant),
          CASE(a_red_room_under_a_green_sky_has_no_green_denoised_or_not),
          CASE(a_box_has_no_dark_halo_standing_sunk_or_just_above_the_floor),
          CASE(authored_uvs_let_no_light_under_a_wall_and_leave_no_halo_round_a_thick_one),
          CASE(a_floor_is_evenly_lit_round_rugs_and_under_decals_and_overlapping_tiles),
          CASE(the_inside_of_a_two_sided_solid_costs_no_texels_unless_a_light_is_in_it),
          CASE(a_sealed_room_gets_its_texels_once_light_can_enter),
          CASE(a_coarse_smooth_sphere_has_no_stepped_terminator),
          CASE(tiles_that_are_turned_and_unlike_in_density_meet_without_a_line),
          CASE(tiles_that_meet_under_a_thin_wall_are_not_joined),
          CASE(warnings_name_what_is_inside_geometry_and_a_room_with_no_light))
