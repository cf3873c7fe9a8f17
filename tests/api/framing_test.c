// lx_find_framing(): what it takes for the subject, and that the view shows it.
#include "support/scene.h"

#include "shaders/layout/math.h"

static lx_entity add_block(lx_app *app, vec3 center, vec3 half) {
    return add_box(app, "block", center, half, false, DIFFUSE(app, 0.5f));
}

// It reaches from (-1, 0, -1) to (1, 3, 1), times `unit`.
static void add_statue(lx_app *app, float unit) {
    add_block(app, vec3(0, 1, 0) * unit, splat3(unit));
    add_block(app, vec3(0, 2.5f, 0) * unit, splat3(unit / 2));
}

static lx_framing framing_of(lx_app *app) {
    lx_framing framing = LX_DESC(lx_framing);
    assert_done(lx_find_framing(app, NULL, &framing));
    return framing;
}

static void assert_subject(lx_app *app, vec3 min, vec3 max) {
    lx_framing framing = framing_of(app);
    assert_near(length(vec3_of(framing.subject.min) - min) + length(vec3_of(framing.subject.max) - max), 0,
                1e-4 * length(max - min));
    assert_false(framing.inside);
}

static void assert_statue(lx_app *app, float unit) {
    assert_subject(app, vec3(-1, 0, -1) * unit, vec3(1, 3, 1) * unit);
}

static void assert_whole(lx_app *app) {
    lx_bounds all;
    assert_done(lx_get_bounds(app, (lx_entity){0}, &all));
    assert_subject(app, vec3_of(all.min), vec3_of(all.max));
}

TEST(a_large_ground_is_left_out_in_any_unit) {
    static const float units[] = {1e-4f, 1, 1e4f};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        APP lx_app *app = open_deviceless_app(fixture);
        add_statue(app, units[i]);
        vec3 eye = vec3_of(framing_of(app).eye);
        lx_entity sheet = add_floor(app, splat3(0), 500 * units[i], DIFFUSE(app, 0.5f));
        assert_statue(app, units[i]);
        assert_near(length(vec3_of(framing_of(app).eye) - eye), 0, 1e-3 * units[i]);
        assert_done(lx_despawn(app, sheet));
        add_block(app, vec3(0, -1, 0) * units[i], vec3(40, 1, 40) * units[i]);
        assert_statue(app, units[i]);
    }
}

APP_TEST(paving_of_blocks_is_a_ground) {
    add_statue(app, 1);
    for (int x = -8; x < 8; x++)
        for (int z = -8; z < 8; z++) add_block(app, vec3(2.0f * (float)x, -1, 2.0f * (float)z), vec3(0.95f, 1, 0.95f));
    assert_statue(app, 1);
}

// Hills 8 high, with far more triangles than the pyramid that stands among them, and in one mesh with it.
APP_TEST(terrain_is_a_ground_even_in_the_subjects_own_mesh) {
    enum { CELLS = 24, CORNERS = 6 * CELLS * CELLS };
    static lx_vec3 positions[CORNERS + 12] = {{-1, 0, 1}, {1, 0, 1},   {0, 3, 0}, {1, 0, 1},   {1, 0, -1}, {0, 3, 0},
                                              {1, 0, -1}, {-1, 0, -1}, {0, 3, 0}, {-1, 0, -1}, {-1, 0, 1}, {0, 3, 0}};
    for (int i = 0; i < CORNERS; i++) {
        int column = i / 6 % CELLS + "001011"[i % 6] - '0', row = i / 6 / CELLS + "011010"[i % 6] - '0';
        float x = 8 * (float)column - 96, z = 8 * (float)row - 96;
        positions[12 + i] = (lx_vec3){x, 8 * sinf(x / 17) * sinf(z / 13), z};
    }
    lx_mesh mesh = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .positions = positions, .vertex_count = CORNERS + 12));
    add_mesh(app, "all", mesh, DIFFUSE(app, 0.5f));
    assert_statue(app, 1);
}

APP_TEST(a_backdrop_and_strays_are_left_out) {
    add_statue(app, 1);
    add_block(app, vec3(90, 10, 0), splat3(1));
    assert_statue(app, 1);
    add_box(app, "sky", splat3(0), splat3(200), true, UNLIT(app, 0.3f, 0.5f, 1));
    assert_statue(app, 1);
    add_floor(app, splat3(0), 30, DIFFUSE(app, 0.5f));
    assert_statue(app, 1);
}

APP_TEST(a_pole_or_a_rug_on_a_plain_is_the_subject) {
    add_floor(app, splat3(0), 100, DIFFUSE(app, 0.5f));
    assert_whole(app);
    lx_entity pole = add_block(app, vec3(0, 10, 0), vec3(0.1f, 10, 0.1f));
    assert_subject(app, vec3(-0.1f, 0, -0.1f), vec3(0.1f, 20, 0.1f));
    assert_done(lx_despawn(app, pole));
    add_floor(app, vec3(5, 0.01f, 0), 1, DIFFUSE(app, 0.5f));
    assert_subject(app, vec3(4, 0.01f, -1), vec3(6, 0.01f, 1));
}

TEST(what_belongs_together_is_framed_whole) {
    static const vec3 scenes[][3][2] = {
        {{{0, 1, 0}, {1, 1, 1}}, {{0, -0.1f, 0}, {2, 0.1f, 2}}},                    // A model on its base.
        {{{0, 0, 0}, {7, 0.4f, 3.5f}}, {{6, 0.45f, 2}, {0.6f, 0.05f, 0.6f}}},       // A phone and its lens.
        {{{0, 1, 0}, {0.5f, 1, 0.02f}}, {{0.4f, 1, 0.04f}, {0.02f, 0.02f, 0.02f}}}, // A door and its knob.
        {{{0, 0, 0}, {1, 1, 1}}, {{0, 0, 0}, {0.01f, 0.01f, 0.01f}}},               // A crate with a screw in it.
        {{{0, 0, 0}, {1, 1, 1}}, {{6, 0, 0}, {1, 1, 1}}, {{-6, 0, 0}, {1, 1, 1}}}}; // A row.
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        APP lx_app *app = open_deviceless_app(fixture);
        for (int k = 0; k < 3 && scenes[i][k][1][0] > 0; k++) add_block(app, scenes[i][k][0], scenes[i][k][1]);
        assert_whole(app);
    }
}

APP_TEST(the_subject_fits_and_fills_wide_and_tall_frames) {
    add_block(app, vec3(50, 3, -20), vec3(1, 3, 2));
    lx_entity camera = lx_spawn(app, "camera");
    static const uint32_t sizes[][2] = {{1000, 100}, {100, 1000}, {300, 300}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        assert_done(lx_set_size(app, sizes[i][0], sizes[i][1]));
        lx_framing framing = framing_of(app);
        aim(app, camera, vec3_of(framing.eye), vec3_of(framing.target));
        assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = framing.fov_degrees)));
        float reach = 0; // From the middle of the frame, where its edges are at 1.
        for (int k = 0; k < 8; k++) {
            lx_vec3 screen;
            assert_done(
                lx_world_to_screen(app, camera, (lx_vec3){k & 1 ? 49 : 51, k & 2 ? 0 : 6, k & 4 ? -22 : -18}, &screen));
            reach = maxf(reach, maxf(fabsf(2 * screen.x / (float)sizes[i][0] - 1),
                                     fabsf(2 * screen.y / (float)sizes[i][1] - 1)));
        }
        assert_near(reach, 1 / 1.1, 1e-3);
    }
}

APP_TEST(a_sheet_is_seen_from_the_side_that_is_drawn) {
    add_quad(app, "card", splat3(0), vec3(-1, 0, 0), UP, DIFFUSE(app, 0.5f));
    assert_true(framing_of(app).eye.z < 0);
}

APP_TEST(another_axis_may_be_up) {
    add_quad(app, "ground", splat3(0), vec3(100, 0, 0), vec3(0, 100, 0), DIFFUSE(app, 0.5f));
    add_block(app, vec3(0, 0, 1), splat3(1));
    lx_framing framing = LX_DESC(lx_framing);
    assert_done(lx_find_framing(app, &LX_DESC(lx_framing_options, .up = {0, 0, 5}, .fov_degrees = 50), &framing));
    assert_vec3(framing.subject.max, 1, 1, 2);
    assert_true(framing.eye.z > 2 && framing.fov_degrees == 50);
}

APP_TEST(a_closed_room_is_seen_from_inside_if_it_is_lit_there) {
    set_grey_sky(app, 1);
    add_box(app, "room", vec3(0, 1.5f, 0), vec3(4, 1.5f, 3), true, DIFFUSE(app, 0.5f));
    add_block(app, vec3(0, 1.5f, 0), vec3(4.2f, 1.7f, 3.2f));
    add_block(app, vec3(1, 0.4f, -1), vec3(0.8f, 0.4f, 0.5f));
    assert_whole(app);
    add_point_light(app, "lamp", (lx_vec3){0, 2.5f, 0}, 10);
    lx_framing framing = framing_of(app);
    assert_true(framing.inside);
    assert_true(largest(abs3(vec3_of(framing.eye) - vec3(0, 1.5f, 0)) - vec3(4, 1.5f, 3)) < 0);
}

APP_TEST(an_empty_world_and_bad_options_are_refused) {
    lx_framing framing = LX_DESC(lx_framing);
    assert_refused(lx_find_framing(app, NULL, &framing), LX_ERROR_NOT_FOUND, "nothing is drawn");
    assert_refused(lx_find_framing(app, &LX_DESC(lx_framing_options, .up = {0}), &framing), LX_ERROR_INVALID_ARGUMENT,
                   "up");
    assert_refused(lx_find_framing(app, &LX_DESC(lx_framing_options, .fov_degrees = 200), &framing),
                   LX_ERROR_INVALID_ARGUMENT, "fov_degrees");
    assert_refused(lx_find_framing(app, NULL, NULL), LX_ERROR_INVALID_ARGUMENT, "null");
}

APP_TEST(a_point_gets_a_finite_view) {
    lx_vec3 positions[3] = {{1, 2, 3}, {1, 2, 3}, {1, 2, 3}};
    lx_mesh mesh = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .positions = positions, .vertex_count = 3));
    add_mesh(app, "point", mesh, DIFFUSE(app, 0.5f));
    add_mesh(app, "twin", mesh, DIFFUSE(app, 0.5f));
    assert_near(length(vec3_of(framing_of(app).eye) - vec3(1, 2, 3)), 0, 1e-5);
}

RUN_TESTS(CASE(a_large_ground_is_left_out_in_any_unit), CASE(paving_of_blocks_is_a_ground),
          CASE(terrain_is_a_ground_even_in_the_subjects_own_mesh), CASE(a_backdrop_and_strays_are_left_out),
          CASE(a_pole_or_a_rug_on_a_plain_is_the_subject), CASE(what_belongs_together_is_framed_whole),
          CASE(the_subject_fits_and_fills_wide_and_tall_frames), CASE(a_sheet_is_seen_from_the_side_that_is_drawn),
          CASE(another_axis_may_be_up), CASE(a_closed_room_is_seen_from_inside_if_it_is_lit_there),
          CASE(an_empty_world_and_bad_options_are_refused), CASE(a_point_gets_a_finite_view))
