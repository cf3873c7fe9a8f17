// Glass and cloth in frames, against closed forms.
#include "support/bake.h"
#include "support/frame.h"

#include "shaders/layout/math.h"

#define GLASS(app, ...) PBR(app, .metallic = 0, .roughness = 0, .transmission = 1, __VA_ARGS__)
#define SOLID(app, ...) GLASS(app, .thickness = 1, __VA_ARGS__)
// It reflects nothing, and each metre of it halves red and quarters green.
#define ABSORBER(app, ...) \
    SOLID(app, .specular = 0, .attenuation_color = {0.25f, 0.0625f, 1}, .attenuation_distance = 2, __VA_ARGS__)
#define CLOTH(app, ...) \
    DIFFUSE(app, 0.8f, .diffuse_transmission = 0.75f, .diffuse_transmission_color = {0.8f, 0.4f, 0}, __VA_ARGS__)

#define assert_color(color, r, g, b, tolerance) \
    do {                                        \
        vec3 found = color;                     \
        assert_near(found[0], r, tolerance);    \
        assert_near(found[1], g, tolerance);    \
        assert_near(found[2], b, tolerance);    \
    } while (0)

static vec3 seen_at(lx_app *app, float x, float z) {
    Frame frame = render_frame(app);
    return unpack4(RADIANCE_AT(frame, x, z));
}

// The top camera, over a floor of 1 nit under a black sky.
static lx_entity add_light_table(lx_app *app) {
    add_top_camera(app);
    set_grey_sky(app, 0);
    return add_floor(app, splat3(0), 20, EMISSIVE(app, 1, 1, 1));
}

static lx_entity add_slab(lx_app *app, float bottom, float top, lx_material material) {
    return add_box(app, "slab", UP * (bottom + top) / 2, vec3(8, (top - bottom) / 2, 8), false, material);
}

static void tilt(lx_app *app, lx_entity entity, float radians) {
    assert_done(lx_set_rotation(app, entity, (lx_quat){0, 0, sinf(radians / 2), cosf(radians / 2)}));
}

// Where along X the light table's edge is seen, when it ends at x = 0. The frame is 4 m wide.
static double edge_seen(lx_app *app) {
    Frame frame = render_frame(app);
    return 4 * mean_red(&frame) - 2;
}

static void add_half_table(lx_app *app) {
    add_top_camera(app);
    set_grey_sky(app, 0);
    add_floor(app, vec3(-20, 0, 0), 20, EMISSIVE(app, 1, 1, 1));
    SET_OPTIONS(.samples = 16);
}

FRAME_TEST(a_tilted_slab_shifts_the_view_and_a_thin_wall_does_not) {
    add_half_table(app);
    lx_material_desc desc = LX_DESC(lx_material_desc, .metallic = 0, .roughness = 0, .specular = 0, .transmission = 1);
    lx_material glass = add_material(app, &desc);
    lx_entity slab = add_box(app, "slab", splat3(0), vec3(4.5f, 1, 4), false, glass);
    assert_done(lx_set_position(app, slab, (lx_vec3){0, 5, 0}));
    tilt(app, slab, PI / 4);
    assert_near(edge_seen(app), 0, 0.01);
    desc.thickness = 1;
    assert_done(lx_set_material(app, glass, &desc));
    double inside = asin(M_SQRT1_2 / 1.5);
    assert_near(edge_seen(app), -2 * sin(M_PI / 4 - inside) / cos(inside), 0.01);
}

FRAME_TEST(a_solid_absorbs_by_its_depth_in_the_world_and_is_tinted_once) {
    add_light_table(app);
    lx_entity slab = add_slab(app, 1, 2, ABSORBER(app, .base_color = {1, 1, 0.49f}));
    assert_color(seen_at(app, 0, 0.5f), 0.5, 0.25, 0.49, 1e-3);
    assert_done(lx_set_scale(app, slab, (lx_vec3){-1, 3, 1}));
    SET_OPTIONS(.samples = 2, .reference = true);
    assert_color(seen_at(app, 0, 0.5f), 0.125, 1.0 / 64, 0.49, 1e-3);
}

FRAME_TEST(things_and_cameras_may_be_within_solids_that_overlap) {
    add_light_table(app);
    lx_entity slab = add_slab(app, -1, 2, ABSORBER(app));
    assert_color(seen_at(app, 0, 0.5f), 0.25, 0.0625, 1, 1e-3);
    assert_done(lx_set_position(app, slab, (lx_vec3){0, 1, 0})); // It stands on the table.
    assert_color(seen_at(app, 0, 0.5f), 0.125, 1.0 / 64, 1, 1e-3);
    assert_done(lx_despawn(app, slab));

    slab = add_slab(app, 9, 12, ABSORBER(app));
    assert_color(seen_at(app, 0, 0.5f), 0.5, 0.25, 1, 1e-3);
    assert_done(lx_despawn(app, slab));

    add_slab(app, 1, 2, ABSORBER(app));
    add_slab(app, 1.5f, 2.5f, ABSORBER(app));
    assert_color(seen_at(app, 0, 0.5f), 0.25, 0.0625, 1, 1e-3);
}

FRAME_TEST(an_open_mesh_is_a_wall_of_the_materials_thickness) {
    add_light_table(app);
    lx_entity pane = add_plane(app, 8, (lx_vec3){0, 5, 0}, ABSORBER(app));
    for (int side = 0; side < 2; side++) {
        tilt(app, pane, 1 + PI * (float)side); // Past the critical angle.
        assert_color(seen_at(app, 0, 0.5f), 0.5, 0.25, 1, 1e-3);
    }
}

// A prism's long face turns the view to +X, where a wall glows.
FRAME_TEST(a_prism_reflects_totally) {
    add_top_camera(app);
    set_grey_sky(app, 0);
    const lx_vec3 corners[] = {{-1, 3, -1}, {1, 3, -1}, {1, 1, -1}, {-1, 3, 1}, {1, 3, 1}, {1, 1, 1}};
    const uint32_t indices[] = {0, 1, 2, 3, 5, 4, 0, 3, 4, 0, 4, 1, 1, 4, 5, 1, 5, 2, 0, 2, 5, 0, 5, 3};
    add_mesh(app, "prism",
             lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .positions = corners, .vertex_count = 6, .indices = indices,
                                          .index_count = 24)),
             ABSORBER(app));
    add_quad(app, "wall", vec3(5, 2, 0), vec3(0, 0, 2), UP * 2, EMISSIVE(app, 1, 1, 1));
    assert_color(seen_at(app, 0.3f, 0.5f), 0.25, 0.0625, 1, 1e-3);
}

FRAME_TEST(smooth_glass_has_no_noise_at_one_sample) {
    add_light_table(app);
    add_slab(app, 1, 2, SOLID(app, .roughness = 0.05f));
    Frame frame = render_frame(app);
    for (int i = 0; i < FRAME_PIXELS; i++) assert_near(frame.radiance[i / SIDE][i % SIDE].x, 0.96, 0.002);
    SET_OPTIONS(.samples = 16, .reference = true); // The far face reflects too, and some of that comes back.
    frame = render_frame(app);
    assert_near(mean_red(&frame), 0.96 / 1.04, 0.003);
}

FRAME_TEST(rough_glass_blurs_unless_its_index_is_one) {
    add_half_table(app);
    SET_OPTIONS(.samples = 64);
    for (int i = 0; i < 4; i++) {
        bool thick = i & 1, air = i & 2;
        lx_material glass = GLASS(app, .roughness = 0.6f, .specular = 0, .thickness = thick, .ior = air ? 1 : 1.5f);
        lx_entity pane = thick ? add_slab(app, 4, 4.1f, glass) : add_floor(app, UP * 4, 8, glass);
        Frame frame = render_frame(app);
        float lit = RADIANCE_AT(frame, -0.3f, 0).x, dark = RADIANCE_AT(frame, 0.3f, 0).x;
        assert_true(air ? lit > 0.999f && dark == 0 : lit < 0.8f && lit > dark && dark > 0.2f);
        if (!thick || air) assert_near(mean_red(&frame), 0.5, 0.01); // A rough slab turns some rays back.
        assert_done(lx_despawn(app, pane));
    }
}

// Straight on, the lobe of a thin pane peaks at 1 / (4 pi alpha^2). More panes add nothing.
FRAME_TEST(frosted_glass_glows_with_a_light_behind_it) {
    add_top_camera(app);
    set_sky(app, splat3(0), DOWN, 4 * PI);
    double alpha = 0.25 * 0.5 * M_SQRT1_2;
    for (int panes = 0; panes < 2; panes++) {
        add_floor(app, DOWN * (float)panes, 8, GLASS(app, .roughness = 0.5f, .specular = 0));
        assert_near(seen_at(app, 0, 0)[0] * alpha * alpha, 1, 0.02);
    }
}

// The camera looks under the glass, from the side.
FRAME_TEST(sunlight_goes_straight_through_glass_less_its_reflection) {
    SET_NO_BOUNCES();
    add_orthographic_camera(app, vec3(0, 0.5f, 1), UP, 0.1f);
    add_floor(app, splat3(0), 1, DIFFUSE(app, 1));
    set_sky(app, splat3(0), UP, PI);
    lx_entity pane = add_floor(app, UP * 2, 8, GLASS(app, .base_color = {1, 0.5f, 0}));
    assert_color(seen_at(app, 0, 0), 0.96, 0.48, 0, 1e-3);
    assert_done(lx_despawn(app, pane));
    add_slab(app, 2, 3, ABSORBER(app, .specular = 1, .base_color = {1, 1, 0.49f}));
    assert_color(seen_at(app, 0, 0) / (0.96f * 0.96f), 0.5, 0.25, 0.49, 1e-3);
}

FRAME_TEST(cloth_glows_with_the_light_behind_it) {
    add_top_camera(app);
    add_floor(app, splat3(0), 8, CLOTH(app));
    set_sky(app, splat3(0), DOWN, PI);
    assert_color(seen_at(app, 0, 0), 0.6, 0.3, 0, 1e-3);
    set_sky(app, splat3(0), UP, PI);
    assert_color(seen_at(app, 0, 0), 0.2, 0.2, 0.2, 1e-3);
    set_grey_sky(app, 1);
    SET_OPTIONS(.samples = 4, .reference = true);
    assert_color(seen_at(app, 0, 0), 0.8, 0.5, 0.2, 1e-3);
}

FRAME_TEST(every_layer_reaches_the_frame_and_conserves_energy) {
    add_top_camera(app);
    set_grey_sky(app, 1);
    lx_entity tile = add_plane(app, 12, (lx_vec3){0},
                               PBR(app, .metallic = 0.7f, .roughness = 0.3f, .clearcoat = 1,
                                   .clearcoat_roughness = 0.2f, .sheen_color = {1, 1, 1}, .sheen_roughness = 0.7f,
                                   .anisotropy = 0.8f, .anisotropy_radians = 1, .diffuse_transmission = 0.5f));
    tilt(app, tile, 1.1f);
    for (uint32_t samples = 1; samples <= 8; samples *= 8) {
        SET_OPTIONS(.samples = samples, .reference = samples > 1);
        Frame frame = render_frame(app);
        assert_near(mean_red(&frame), 1, 0.012);
    }
}

// With the sun straight overhead, a lobe's peak is F D / 4, and D is 1 / (pi alpha_x alpha_y).
FRAME_TEST(highlights_have_the_peaks_of_their_lobes) {
    add_top_camera(app);
    set_sky(app, splat3(0), UP, 4 * PI);
    const lx_material materials[] = {DIFFUSE(app, 0, .clearcoat = 0.5f, .clearcoat_roughness = 0.5f),
                                     DIFFUSE(app, 0, .specular = 1, .roughness = 0.5f, .anisotropy = 0.5f)};
    const double peaks[] = {0.5 * 0.04 / (0.25 * 0.25), 0.04 / (0.25 * 0.4375)};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        lx_entity tile = add_plane(app, 8, (lx_vec3){0}, materials[i]);
        assert_near(seen_at(app, 0, 0)[0], peaks[i], 0.002);
        assert_done(lx_despawn(app, tile));
    }
}

BAKE_TEST(a_bake_lights_the_far_side_of_single_sided_cloth) {
    add_floor(app, splat3(0), 1, CLOTH(app));
    set_sky(app, splat3(0), DOWN, PI);
    BAKE(app, .texels_per_meter = 4);
    assert_color(baked_at(app, splat3(0), DOWN), 1, 1, 1, 0.01);
    assert_color(seen_from(app, vec3(0, 3, 1), splat3(0), &LX_DESC(lx_render_options)), 0.6, 0.3, 0, 0.01);
}

BAKE_TEST(what_is_sealed_in_cloth_gets_texels) {
    add_box(app, "shade", splat3(0), splat3(1), false, CLOTH(app));
    add_floor(app, splat3(0), 0.5f, DIFFUSE(app, 0.5f, .double_sided = true));
    set_grey_sky(app, 1);
    BAKE(app, .texels_per_meter = 4);
    const Lightmap *lightmap = lightmap_of(app, "floor");
    for (int side = 0; side < SIDES; side++) assert_true(has_place(&lightmap->layout->primitives[0].sides[side]));
}

RUN_TESTS(DEVICE_CASES(a_tilted_slab_shifts_the_view_and_a_thin_wall_does_not),
          DEVICE_CASES(a_solid_absorbs_by_its_depth_in_the_world_and_is_tinted_once),
          DEVICE_CASES(things_and_cameras_may_be_within_solids_that_overlap),
          DEVICE_CASES(an_open_mesh_is_a_wall_of_the_materials_thickness), DEVICE_CASES(a_prism_reflects_totally),
          DEVICE_CASES(smooth_glass_has_no_noise_at_one_sample),
          DEVICE_CASES(rough_glass_blurs_unless_its_index_is_one),
          DEVICE_CASES(sunlight_goes_straight_through_glass_less_its_reflection),
          DEVICE_CASES(frosted_glass_glows_with_a_light_behind_it), DEVICE_CASES(cloth_glows_with_the_light_behind_it),
          DEVICE_CASES(every_layer_reaches_the_frame_and_conserves_energy),
          DEVICE_CASES(highlights_have_the_peaks_of_their_lobes),
          CASE(a_bake_lights_the_far_side_of_single_sided_cloth), CASE(what_is_sealed_in_cloth_gets_texels))
