// What a frame shows, against closed forms.
#include "support/frame.h"

static const lx_vec3 origin = {0, 0, 0}, above = {0, 1, 0};

FRAME_TEST(each_kind_of_light_gives_its_closed_form_and_casts_a_shadow) {
    SET_NO_BOUNCES();
    SunlitFloor yard = add_sunlit_floor(app);
    lx_entity blind = add_plane(app, 40, (lx_vec3){0, 0.5f, 0}, (lx_material){0});
    assert_done(lx_set_rotation(app, blind, lx_quat_from_axis((lx_vec3){1, 0, 0}, 180))); // The camera sees through it.
    assert_done(lx_set_position(app, yard.sun, (lx_vec3){0.0625f, 2, 0.0625f}));
    assert_done(lx_look_at(app, yard.sun, (lx_vec3){0.0625f, 0, 0.0625f}, (lx_vec3){0, 0, 1}));
    const struct {
        lx_light light;
        double lux;
    } cases[] = {{LX_DESC(lx_light, .intensity = 3), 3},
                 {LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 8), 2},
                 {LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 8, .range = 4), 2 * 225.0 / 256},
                 {LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 8, .spot_inner_degrees = 10), 2},
                 {LX_DESC(lx_light, .type = LX_LIGHT_HEMISPHERIC, .intensity = 2, .ground_color = {1, 1, 1}), 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lx_light light = cases[i].light;
        for (int state = 0; state < 3; state++) { // In the open, under the blind, and under it with no shadows.
            light.cast_shadows = state < 2;
            assert_done(lx_set_light(app, yard.sun, &light));
            assert_done(lx_set_active(app, blind, state > 0));
            assert_near(RADIANCE_AT(render_frame(app), 0, 0).x, state == 1 ? 0 : cases[i].lux * 0.5 / M_PI, 1e-3);
        }
    }
}

FRAME_TEST(a_hemispheric_light_blends_its_colours_by_the_normal) {
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_rotation(app, yard.sun, lx_quat_from_axis((lx_vec3){1, 0, 0}, 60)));
    for (int shadows = 0; shadows < 2; shadows++) {
        assert_done(
            lx_set_light(app, yard.sun,
                         &LX_DESC(lx_light, .type = LX_LIGHT_HEMISPHERIC, .cast_shadows = shadows,
                                  .intensity = 2 * (float)M_PI, .color = {1, 0, 0}, .ground_color = {0, 1, 0})));
        Frame frame = render_frame(app);
        assert_near(mean_red(&frame), 0.75, shadows ? 0.02 : 1e-4);
        assert_near(RADIANCE_AT(frame, 1, 1).x + RADIANCE_AT(frame, 1, 1).y, 1, 1e-4);
    }
}

FRAME_TEST(a_lights_lists_choose_what_it_shines_on) {
    SunlitFloor yard = add_sunlit_floor(app);
    lx_entity group = lx_spawn(app, "group");
    assert_done(lx_set_light_lists(app, yard.sun, &LX_DESC(lx_light_lists, .exclude_count = 1, .exclude = &group)));
    assert_near(RADIANCE_AT(render_frame(app), 1, 1).x, SUNLIT, 1e-4);
    lx_entity mat = add_plane(app, 1, (lx_vec3){0, 0.01f, 0}, DIFFUSE(app, 1, .base_color = {0.5f, 0.5f, 0.5f}));
    assert_done(lx_set_parent(app, mat, group));
    Frame frame = render_frame(app);
    assert_near(RADIANCE_AT(frame, 0, 0).x, 0, 0);
    assert_near(RADIANCE_AT(frame, 1, 1).x, SUNLIT, 1e-4);

    lx_light_lists lists =
        LX_DESC(lx_light_lists, .include_count = 1, .include_only = &mat, .exclude_count = 1, .exclude = &group);
    assert_done(lx_set_light_lists(app, yard.sun, &lists));
    frame = render_frame(app);
    assert_near(RADIANCE_AT(frame, 0, 0).x, SUNLIT, 1e-4);
    assert_near(RADIANCE_AT(frame, 1, 1).x, 0, 0);

    assert_done(lx_despawn(app, mat));
    assert_near(RADIANCE_AT(render_frame(app), 0, 0).x, 0, 0);
    assert_refused(lx_set_light_lists(app, yard.sun, &lists), LX_ERROR_STALE_ID, "include_only[0]");
}

FRAME_TEST(shadows_follow_the_renderers_switches) {
    SET_NO_BOUNCES();
    SunlitFloor yard = add_sunlit_floor(app);
    lx_entity roof = add_plane(app, 0.5f, above, (lx_material){0});
    assert_near(RADIANCE_AT(render_frame(app), 1, 0).x, 0, 0);
    for (int which = 0; which < 3; which++) {
        lx_entity entity = which == 2 ? yard.floor : roof;
        lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
        assert_done(lx_get_mesh_renderer(app, entity, &renderer));
        bool *switches[] = {&renderer.cast_shadows, &renderer.enabled, &renderer.receive_shadows};
        for (int on = 0; on < 2; on++) {
            assert_done(lx_get_mesh_renderer(app, entity, &renderer));
            *switches[which] = on;
            assert_done(lx_set_mesh_renderer(app, entity, &renderer));
            assert_near(RADIANCE_AT(render_frame(app), 1, 0).x, on ? 0 : SUNLIT, 1e-4);
        }
    }
}

static lx_texture two_texels(lx_app *app, uint32_t left, uint32_t right) {
    return lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .pixels = (uint32_t[]){left, right}, .width = 2, .height = 1, .nearest = true));
}

FRAME_TEST(a_texture_is_decoded_and_an_alpha_mask_lets_camera_and_shadow_rays_through) {
    add_sunlit_floor(app);
    add_plane(app, 1, above,
              DIFFUSE(app, 1, .base_color_texture = two_texels(app, 0xff0000bc, 0), .alpha_mode = LX_ALPHA_MASK));
    Frame frame = render_frame(app);
    assert_near(RADIANCE_AT(frame, -0.3, 0).x, 2 * SUNLIT * 0.5029, 1e-3);
    assert_near(RADIANCE_AT(frame, -0.3, 0).y, 0, 0);
    assert_near(RADIANCE_AT(frame, 0.3, 0).y, SUNLIT, 1e-4);
    assert_near(RADIANCE_AT(frame, 0.7, 0).y, 0, 0);
    assert_near(RADIANCE_AT(frame, 1.3, 0).y, SUNLIT, 1e-4);
}

FRAME_TEST(transparent_layers_blend_in_order_and_dim_the_light) {
    SET_NO_BOUNCES();
    add_sunlit_floor(app);
    add_plane(app, 0.5f, above,
              DIFFUSE(app, 1, .base_color = {1, 0, 0}, .alpha = 0.5f, .alpha_mode = LX_ALPHA_BLEND, .unlit = true));
    add_plane(app, 0.5f, (lx_vec3){0, 1.01f, 0},
              DIFFUSE(app, 1, .base_color = {0, 1, 0}, .alpha = 0.25f, .alpha_mode = LX_ALPHA_BLEND, .unlit = true));
    Frame frame = render_frame(app);
    assert_near(RADIANCE_AT(frame, 0, 0).x, 0.375 + 0.375 * SUNLIT, 1e-4);
    assert_near(RADIANCE_AT(frame, 0, 0).y, 0.25 + 0.375 * SUNLIT, 1e-4);
    assert_near(RADIANCE_AT(frame, 1, 0).z, 0.375 * SUNLIT, 1e-4);
}

FRAME_TEST(reused_light_samples_come_near_the_converged_shadows_and_leave_a_closed_shed_dark) {
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_despawn(app, yard.sun));
    lx_point_light lights[16];
    for (int i = 0; i < 16; i++)
        lights[i] = LX_DESC(lx_point_light, .position = {3 * cosf(0.4f * (float)i), 2, 3 * sinf(0.4f * (float)i)},
                            .color = {1, (float)(i % 2), 0}, .range = 20);
    assert_done(lx_set_point_lights(app, lights, 16, sizeof *lights));
    add_plane(app, 1, above, DIFFUSE(app, 1));
    // Its walls are seen edge on, and its roof from behind.
    add_box(app, "shed", vec3(1.5f, 0.1f, 1.5f), vec3(0.25f, 0.2f, 0.25f), true, DIFFUSE(app, 1));
    SET_NO_BOUNCES(.samples = 64);
    Frame converged = render_frame(app);
    SET_NO_BOUNCES(.coverage_samples = 1);
    Frame pooled = render_frame(app);
    double error = 0;
    for (int i = 0; i < FRAME_PIXELS; i++)
        error += fabsf(pooled.radiance[i / SIDE][i % SIDE].x - converged.radiance[i / SIDE][i % SIDE].x) / FRAME_PIXELS;
    assert_near(error, 0, 0.05 * mean_red(&converged));
    assert_near(mean_red(&pooled), mean_red(&converged), 0.01 * mean_red(&converged));
    assert_near(RADIANCE_AT(pooled, 1.5, 1.5).x, 0, 1e-6);
}

// Each lit transparent layer takes a slot of its own, and these need several times as many as a frame has.
FRAME_TEST(a_deep_stack_of_lit_transparent_layers_loses_none) {
    SET_NO_BOUNCES();
    enum { LAYERS = 12 };
    SunlitFloor yard = add_sunlit_floor(app);
    lx_light sun = LX_DESC(lx_light);
    assert_done(lx_get_light(app, yard.sun, &sun));
    sun.cast_shadows = false;
    assert_done(lx_set_light(app, yard.sun, &sun));
    for (int i = 0; i < LAYERS; i++)
        add_plane(app, 4, (lx_vec3){0, 0.1f * (float)(i + 1), 0},
                  DIFFUSE(app, 1, .base_color = {0.5f, 0, 0.5f * (float)(i % 2)}, .alpha = 0.25f,
                          .alpha_mode = LX_ALPHA_BLEND));
    Frame frame = render_frame(app);
    double through = pow(0.75, LAYERS), blue = SUNLIT * (through + (1 - through) * 0.25 / (1 - 0.75 * 0.75));
    for (int i = 0; i < FRAME_PIXELS; i++) {
        assert_near(frame.radiance[i / SIDE][i % SIDE].x, SUNLIT, 1e-4);
        assert_near(frame.radiance[i / SIDE][i % SIDE].y, SUNLIT * through, 1e-4);
        assert_near(frame.radiance[i / SIDE][i % SIDE].z, blue, 1e-4);
    }
}

FRAME_TEST(a_mirrored_mesh_is_the_mirror_image_in_shading_shadows_and_picks) {
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_position(app, yard.sun, (lx_vec3){0, 1, -1}));
    assert_done(lx_look_at(app, yard.sun, origin, above));
    const lx_vec3 corners[] = {{0.21f, 0.3f, -1.03f}, {0.33f, 0.6f, 0.52f}, {1.71f, 1, -0.41f}};
    lx_mesh mesh = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .positions = corners, .vertex_count = 3));
    lx_entity sail = add_mesh(app, "sail", mesh, (lx_material){0});
    SET_NO_BOUNCES(.coverage_samples = 1);
    Frame plain = render_frame(app), wanted = plain;
    assert_true(fabs(RADIANCE_AT(plain, 0.7, -0.3).x - SUNLIT) > 0.1);
    for (int i = 0; i < FRAME_PIXELS; i++)
        wanted.radiance[i / SIDE][i % SIDE] = plain.radiance[i / SIDE][SIDE - 1 - i % SIDE];

    assert_done(lx_set_scale(app, sail, (lx_vec3){-1, 1, 1}));
    for (int rebuilt = 0; rebuilt < 2; rebuilt++) {
        Frame flipped = render_frame(app);
        assert_near(largest_difference(&flipped, &wanted), 0, 1e-4);
        lx_hit hit = LX_DESC(lx_hit);
        assert_done(lx_finish_pick(app, lx_start_pick(app, MIDDLE - 5.6f, MIDDLE - 2.4f, NULL), &hit));
        assert_same_id(hit.entity, sail);
        assert_done(lx_raycast(app, (lx_ray){{-0.7f, 5, -0.3f}, {0, -1, 0}, 9}, NULL, &hit));
        assert_same_id(hit.entity, sail);
        assert_true(hit.normal.x > 0 && hit.normal.y > 0);
        assert_done(lx_inject_device_loss(app));
    }
}

FRAME_TEST(a_lone_plane_under_a_grazing_light_never_shadows_itself) {
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_position(app, yard.sun, (lx_vec3){-1, 0.02f, 0.3f}));
    assert_done(lx_look_at(app, yard.sun, origin, above));
    lx_entity stage = lx_spawn(app, "stage");
    assert_done(lx_set_rotation(app, stage, lx_quat_from_axis((lx_vec3){1, 2, 3}, 40)));
    assert_done(lx_set_parent(app, yard.sun, stage) | lx_set_parent(app, yard.floor, stage) |
                lx_set_parent(app, yard.camera, stage));
    for (int power = -2; power <= 3; power++) {
        float scale = powf(10, (float)power);
        assert_done(lx_set_scale(app, stage, (lx_vec3){scale, scale, scale}));
        assert_done(lx_set_camera(app, yard.camera,
                                  &LX_DESC(lx_camera, .fov_degrees = 30, .near_plane = 0, .far_plane = INFINITY)));
        assert_done(lx_set_light(app, yard.sun, &LX_DESC(lx_light, .intensity = 100)));
        Frame with = render_frame(app);
        assert_done(lx_set_light(app, yard.sun, &LX_DESC(lx_light, .intensity = 100, .cast_shadows = false)));
        Frame without = render_frame(app);
        assert_true(mean_red(&with) > 0.2);
        assert_near(largest_difference(&with, &without), 0, 1e-5);
    }
}

FRAME_TEST(rays_along_axes_and_edges_see_what_is_there) {
    SunlitFloor yard = add_sunlit_floor(app);
    assert_done(lx_set_position(app, yard.sun, above));
    assert_done(lx_look_at(app, yard.sun, (lx_vec3){-0.0f, 0, -0.0f}, (lx_vec3){0, 0, 1}));
    // Every pixel's middle lies on an edge of these squares.
    lx_mesh grid = lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = 8, .height = 8, .subdivisions = 64));
    assert_done(lx_set_mesh_renderer(
        app, yard.floor,
        &LX_DESC(lx_mesh_renderer, .mesh = grid, .material_count = 1,
                 .materials = (lx_material[]){DIFFUSE(app, 1, .base_color = {0.5f, 0.5f, 0.5f})})));
    assert_done(lx_set_position(app, yard.floor, (lx_vec3){0.0625f, 0, 0}));
    SET_OPTIONS(.coverage_samples = 1);
    Frame frame = render_frame(app);
    for (int i = 0; i < FRAME_PIXELS; i++) assert_near(frame.radiance[i / SIDE][i % SIDE].x, 1, 1e-5);
}

FRAME_TEST(four_coverage_samples_measure_an_edge) {
    add_top_camera(app);
    lx_entity plane = add_plane(app, 2, origin, UNLIT(app, 1, 1, 1));
    for (int quarters = 0; quarters <= 4; quarters++) {
        assert_done(lx_set_position(app, plane, (lx_vec3){(float)quarters / 32, 0, 0}));
        SET_OPTIONS(.coverage_samples = 2);
        assert_near(RADIANCE_AT(render_frame(app), 1, 0).x, quarters / 4.0, 1e-6);
        SET_OPTIONS(.coverage_samples = 1);
        if (quarters != 2) assert_near(RADIANCE_AT(render_frame(app), 1, 0).x, quarters > 2, 0);
    }
}

// Inside a closed surface that emits 1 and reflects half, each bounce adds half as much again.
FRAME_TEST(the_reference_sums_the_bounces_of_an_emissive_room) {
    assert_done(lx_set_camera(app, lx_spawn(app, "camera"), &LX_DESC(lx_camera)));
    add_mesh(app, "room", lx_create_box(app, NULL),
             DIFFUSE(app, 1, .base_color = {0.5f, 0.5f, 0.5f}, .emission_nits = {1, 1, 1}, .double_sided = true));
    SET_OPTIONS(.reference = true, .bounces = 2, .samples = 4);
    Frame frame = render_frame(app);
    assert_near(mean_red(&frame), 1.875, 0.02);
}

FRAME_TEST(exposure_scales_the_image_and_metering_undoes_the_lights_strength) {
    add_top_camera(app);
    lx_entity sky = lx_spawn(app, "sky");
    assert_done(lx_set_environment(app, sky, &LX_DESC(lx_environment, .sky_nits = {2, 2, 2}, .exposure = 0.2514f)));
    Frame frame = render_frame(app);
    assert_near(mean_red(&frame), 2, 0);
    assert_bytes(frame.bytes[3][3], 188, 188, 188, 255);
    for (int power = -3; power <= 3; power += 3) {
        float nits = powf(10, (float)power);
        assert_done(lx_set_environment(
            app, sky, &LX_DESC(lx_environment, .sky_nits = {nits, nits, nits}, .auto_exposure = true)));
        assert_near(render_frame(app).report.exposure * nits, 0.2, 0.01);
    }
}

TEST(a_frame_matches_the_cpus_on_gpu) {
    Frame images[2];
    for (int i = 0; i < 2; i++) {
        lx_app *app = open_app(frame_app_desc(fixture, i ? LX_DEVICE_GPU : LX_DEVICE_CPU));
        add_sunlit_floor(app);
        assert_done(
            lx_set_environment(app, lx_spawn(app, "sky"), &LX_DESC(lx_environment, .sky_nits = {0.2f, 0.3f, 0.5f})));
        lx_entity ring = add_mesh(app, "ring", lx_create_torus(app, &LX_DESC(lx_torus_desc, .diameter = 2)),
                                  DIFFUSE(app, 1, .metallic = 1, .roughness = 0.5f));
        assert_done(lx_set_position(app, ring, (lx_vec3){0.03f, 0.5f, 0.01f}));
        SET_OPTIONS(.samples = 8);
        images[i] = render_frame(app);
        lx_app_destroy(app);
    }
    assert_near(mean_red(&images[0]), mean_red(&images[1]), 1e-3);
    assert_near(largest_difference(&images[0], &images[1]), 0, 0.05);
}

RUN_TESTS(DEVICE_CASES(each_kind_of_light_gives_its_closed_form_and_casts_a_shadow),
          DEVICE_CASES(a_hemispheric_light_blends_its_colours_by_the_normal),
          DEVICE_CASES(a_lights_lists_choose_what_it_shines_on), DEVICE_CASES(shadows_follow_the_renderers_switches),
          DEVICE_CASES(a_texture_is_decoded_and_an_alpha_mask_lets_camera_and_shadow_rays_through),
          DEVICE_CASES(transparent_layers_blend_in_order_and_dim_the_light),
          DEVICE_CASES(reused_light_samples_come_near_the_converged_shadows_and_leave_a_closed_shed_dark),
          DEVICE_CASES(a_deep_stack_of_lit_transparent_layers_loses_none),
          DEVICE_CASES(a_mirrored_mesh_is_the_mirror_image_in_shading_shadows_and_picks),
          DEVICE_CASES(a_lone_plane_under_a_grazing_light_never_shadows_itself),
          DEVICE_CASES(rays_along_axes_and_edges_see_what_is_there),
          DEVICE_CASES(four_coverage_samples_measure_an_edge),
          DEVICE_CASES(the_reference_sums_the_bounces_of_an_emissive_room),
          DEVICE_CASES(exposure_scales_the_image_and_metering_undoes_the_lights_strength),
          CASE(a_frame_matches_the_cpus_on_gpu))
