// Reflection probes: where they are placed, what they hold, and that they last. They are read as the manual says.
#include "support/bake.h"

#include "base/map.h"
#include "base/transform.h"
#include "shaders/sampling/warps.h"

#define OPTIONS(...) BAKE_OPTIONS(.probes = true, .texels_per_meter = 6, __VA_ARGS__)
#define BAKE_PROBES(app, ...) (bake_with(app, &OPTIONS(__VA_ARGS__)), reflections_of(app))

static lx_reflections reflections_of(lx_app *app) {
    lx_reflections reflections = LX_DESC(lx_reflections);
    assert_done(lx_get_reflections(app, NULL, &reflections));
    return reflections;
}

static uint64_t hash_of(lx_reflections all) {
    return hash_bytes(hash_bytes(float_bits(all.scale), all.probes, all.probe_count * sizeof *all.probes), all.radiance,
                      8 * (size_t)all.width * all.height);
}

static vec3 level_light(const lx_reflections *all, uint32_t probe, uint32_t level, vec3 d) {
    static const float SQUARES[6][3] = {{0, 0, 1},         {1, 0, 0.5f},         {1, 0.5f, 0.25f}, {1.25f, 0.5f, 0.25f},
                                        {1, 0.75f, 0.25f}, {1.25f, 0.75f, 0.25f}};
    vec2 o = vec2(d[0], d[2]) / dot(abs3(d), splat3(1));
    if (d[1] < 0) o = vec2(copysignf(1 - fabsf(o[1]), o[0]), copysignf(1 - fabsf(o[0]), o[1]));
    uint32_t columns = all->width / (all->size * 3 / 2), row = probe / columns;
    const float *square = SQUARES[level], size = (float)all->size;
    vec2 at = (vec2(1.5f * (float)(probe % columns), (float)row) + vec2(square[0], square[1])) * size +
              (0.5f * o + 0.5f) * (square[2] * size - 1);
    vec3 light = {0};
    for (uint32_t i = 0; i < 4; i++) {
        uint32_t x = (uint32_t)at[0] + i % 2, y = (uint32_t)at[1] + i / 2;
        float weight = (1 - fabsf((float)x - at[0])) * (1 - fabsf((float)y - at[1]));
        const uint16_t *texel = &all->radiance[4 * ((size_t)y * all->width + x)];
        if (weight > 0)
            light += weight * vec3(half_to_float(texel[0]), half_to_float(texel[1]), half_to_float(texel[2]));
    }
    return light * all->scale;
}

static Basis axes_of_probe(const lx_reflection_probe *probe) {
    lx_quat q = probe->rotation;
    Affine turn = affine_from_pose(&(Pose){{0, 0, 0}, {q.x, q.y, q.z, q.w}, {1, 1, 1}});
    return (Basis){unpack3(column_of(&turn, 0)), unpack3(column_of(&turn, 1)), unpack3(column_of(&turn, 2))};
}

static float beyond(const lx_reflection_probe *probe, vec3 at) {
    return largest(max3((vec3_of(probe->min) - at) / vec3_of(probe->fade_min),
                        (at - vec3_of(probe->max)) / vec3_of(probe->fade_max)));
}

// What a mirror at `point` shows along `ray`.
static vec3 reflected(const lx_reflections *all, vec3 point, vec3 normal, vec3 ray) {
    vec3 sum = {0};
    float left = 1;
    for (uint32_t i = 0; i < all->probe_count; i++) {
        const lx_reflection_probe *probe = &all->probes[i];
        Basis axes = axes_of_probe(probe);
        vec3 low = vec3_of(probe->min), high = vec3_of(probe->max), way = into_basis(axes, ray);
        vec3 at = into_basis(axes, point - vec3_of(probe->position));
        vec3 q = at + into_basis(axes, normal) * probe->normal_bias;
        float weight = i + 1 == all->probe_count ? 1 : saturate(maxf(1 - beyond(probe, q), -16 * beyond(probe, at)));
        at = min3(max3(at, low), high);
        float t = -largest(-abs3(select3(way < 0, low, high) - at) / max3(abs3(way), splat3(1e-6f)));
        sum += left * weight * level_light(all, i, 0, from_basis(axes, at + way * t));
        left *= 1 - weight;
    }
    return sum;
}

static void assert_box(const lx_reflection_probe *probe, vec3 centre, vec3 half, float tolerance) {
    vec3 low = vec3_of(probe->min), high = vec3_of(probe->max);
    vec3 middle = vec3_of(probe->position) + from_basis(axes_of_probe(probe), (low + high) / 2);
    for (int axis = 0; axis < 3; axis++) {
        assert_near(middle[axis], centre[axis], tolerance);
        assert_near((high - low)[axis] / 2, half[axis], tolerance);
    }
}

// ---- What they hold ----

BAKE_TEST(a_furnace_reads_the_same_at_every_roughness) {
    add_box(app, "room", vec3(0, 0, 0), vec3(2, 1, 1.5f), true, DIFFUSE(app, 0.5f, .emission_nits = {1, 2, 3}));
    lx_reflections all = BAKE_PROBES(app, .samples = 64);
    assert_int_equal(all.probe_count, 1);
    for (uint32_t i = 0; i < 600; i++) {
        vec3 light = level_light(&all, 0, i % 6, fibonacci_sphere(i, 600));
        for (int k = 0; k < 3; k++) assert_within(light[k], 2 * (k + 1), i % 6 ? 0.02 : 0.05);
    }
}

// D(h) cos, but for a factor, where the normal and the view are both along the lobe's peak.
static double lobe(double roughness, double cosine) {
    double alpha2 = pow(roughness, 4);
    return fmax(cosine, 0) / pow((1 + cosine) / 2 * (alpha2 - 1) + 1, 2);
}

static void add_authored(lx_app *app, lx_vec3 position, lx_vec3 box) {
    lx_entity probe = lx_spawn(app, "probe");
    assert_done(lx_set_position(app, probe, position));
    assert_done(
        lx_set_bake_settings(app, probe, &LX_DESC(lx_bake_settings, .reflection_probe = true, .reflection_box = box)));
}

// The panel is 4.6 degrees wide, which sampling a lobe would find only now and then.
BAKE_TEST(a_small_bright_panel_spreads_as_the_ggx_lobe_does) {
    enum { STEPS = 10000 };
    vec3 toward = normalize(vec3(2, -1, 2)), across = normalize(vec3(1, 0, -1));
    add_box(app, "room", vec3(0, 0, 0), vec3(2, 2, 2), true, DIFFUSE(app, 0));
    add_quad(app, "panel", toward, 0.04f * cross(toward, across), 0.04f * across, EMISSIVE(app, 1e6f, 0, 0));
    add_authored(app, (lx_vec3){0, 0, 0}, (lx_vec3){0, 0, 0});
    lx_reflections all = BAKE_PROBES(app, .samples = 512, .texels_per_meter = 2, .bounces = 1, .reflection_size = 128);
    for (uint32_t level = 1; level < 6; level++) {
        double whole = 0;
        for (int i = 0; i < STEPS; i++) whole += 2 * M_PI / STEPS * lobe(level / 5.0, (i + 0.5) / STEPS);
        for (int step = level < 3 ? 2 : 0; step < 6; step++) {
            float angle = 0.25f * (float)step;
            vec3 direction = toward * cosf(angle) + across * sinf(angle);
            double wanted = 1e6 * square(0.08f) * lobe(level / 5.0, cosf(angle)) / whole;
            assert_within(level_light(&all, 0, level, direction)[0], wanted, 0.06);
        }
    }
}

BAKE_TEST(outdoors_one_probe_has_the_sky_and_the_ground) {
    add_floor(app, vec3(0, 1, 0), 20, DIFFUSE(app, 0.25f));
    add_box(app, "crate", vec3(8, 1.3f, 5), vec3(0.3f, 0.3f, 0.3f), false, DIFFUSE(app, 0.25f));
    SET_ENVIRONMENT(app, .sky_nits = {2, 2, 2}, .has_ground = true, .ground_nits = {0.5f, 0.5f, 0.5f});
    lx_reflections all = BAKE_PROBES(app, .texels_per_meter = 2, .reflection_size = 128);
    assert_int_equal(all.probe_count, 1);
    assert_near(all.probes->position.y + all.probes->min.y, 1, 1e-3);
    assert_true(all.probes->max.y > 1e4 && all.probes->min.x < -1e4);
    for (uint32_t i = 0; i < 200; i++) {
        vec3 direction = fibonacci_sphere(i, 200);
        assert_within(level_light(&all, 0, 5, direction)[0], 1.25 + 0.75 * direction[1], 0.02);
        if (fabsf(direction[1]) > 0.3f)
            assert_within(level_light(&all, 0, 0, direction)[0], direction[1] > 0 ? 2 : 0.5, 0.03);
    }
}

BAKE_TEST(a_light_counts_once_whether_it_is_baked_or_mixed) {
    add_floor(app, vec3(0, 0, 0), 4, DIFFUSE(app, 0.5f));
    for (lx_light_mode mode = LX_LIGHT_MODE_BAKED; mode <= LX_LIGHT_MODE_MIXED; mode++) {
        SET_ENVIRONMENT(app, .toward_sun = {0, 1, 0}, .sun_lux = 2 * PI, .sun_mode = mode, .show_sun = true);
        lx_reflections all = BAKE_PROBES(app);
        assert_within(level_light(&all, 0, 0, DOWN)[0], 1, 0.01);
        assert_near(level_light(&all, 0, 0, UP)[0], 0, 1e-6);
    }
}

// The backdrop is in no group, and goes with the sky.
BAKE_TEST(each_light_group_has_its_own_image_and_they_are_saved) {
    static const char *const NAMES[] = {"sun", "sky", "emissive"};
    add_floor(app, vec3(0, 0, 0), 4, DIFFUSE(app, 0.5f));
    add_quad(app, "sign", vec3(4, 1, 0), vec3(0, 0, 0.5f), vec3(0, 0.5f, 0), EMISSIVE(app, 0, 0, 5));
    add_quad(app, "poster", vec3(-4, 1, 0), vec3(0, 0.5f, 0), vec3(0, 0, 0.5f), UNLIT(app, 0.75f, 0, 0));
    add_authored(app, (lx_vec3){0, 1, 0}, (lx_vec3){0, 0, 0});
    SET_ENVIRONMENT(app, .sky_nits = {0, 2, 0}, .toward_sun = {0, 1, 0}, .sun_lux = 2 * PI, .sun_color = {1, 0, 0},
                    .sun_mode = LX_LIGHT_MODE_MIXED);
    BAKE_PROBES(app, .light_groups = true);
    assert_done(lx_save_baked(app, fixture_path(fixture, "a.glb")));
    APP lx_app *loaded = open_file(fixture, "a.glb");
    lx_reflections all = reflections_of(loaded), groups[3];
    for (int i = 0; i < 3; i++) {
        groups[i] = LX_DESC(lx_reflections);
        assert_int_equal(lx_get_reflections(loaded, NAMES[i], &groups[i]), LX_OK);
        assert_near(level_light(&groups[i], 0, 0, DOWN)[0], i == 0, 0.02);
        assert_near(level_light(&groups[i], 0, 0, DOWN)[1], i == 1, 0.03);
        assert_near(level_light(&groups[i], 0, 0, UP)[1], i == 1 ? 2 : 0, 0.01);
        assert_near(level_light(&groups[i], 0, 0, vec3(1, 0, 0))[2], i == 2 ? 5 : 0, 0.01);
        assert_near(level_light(&groups[i], 0, 0, vec3(-1, 0, 0))[0], i == 1 ? 0.75 : 0, 0.01);
    }
    for (uint32_t i = 0; i < 120; i++) {
        vec3 direction = fibonacci_sphere(i, 120), rest = level_light(&all, 0, i % 6, direction);
        for (int k = 0; k < 3; k++) rest -= level_light(&groups[k], 0, i % 6, direction);
        assert_near(length(rest), 0, 0.01);
    }
    assert_refused(lx_get_reflections(app, "lamps", &all), LX_ERROR_NOT_FOUND, "no light group \"lamps\"");
}

// ---- Where they are ----

BAKE_TEST(a_box_follows_the_walls_of_a_turned_room_and_not_its_furniture) {
    lx_entity house = lx_spawn(app, "house");
    lx_material white = DIFFUSE(app, 0.5f, .emission_nits = {1, 1, 1});
    lx_entity parts[] = {add_box(app, "room", vec3(0, 1.25f, 0), vec3(3, 1.25f, 2), true, white),
                         add_box(app, "table", vec3(0, 0.7f, 0), vec3(0.9f, 0.03f, 0.5f), false, white),
                         add_box(app, "wardrobe", vec3(-2, 1, -1.7f), vec3(0.7f, 1, 0.3f), false, white),
                         add_box(app, "pillar", vec3(0, 1.25f, 0), vec3(0.2f, 1.25f, 0.2f), false, white)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) assert_done(lx_set_parent(app, parts[i], house));
    assert_done(lx_set_rotation(app, house, (lx_quat){0, sinf(0.25f), 0, cosf(0.25f)}));
    assert_done(lx_set_position(app, house, (lx_vec3){500, 20, -300}));
    lx_reflections all = BAKE_PROBES(app, .samples = 4);
    assert_int_equal(all.probe_count, 1);
    assert_box(all.probes, vec3(500, 21.25f, -300), vec3(3, 1.25f, 2), 0.01f);
    assert_near(all.probes->rotation.y, sinf(0.25f), 1e-3);
    assert_true(length(vec3_of(all.probes->position) - vec3(500, 21.25f, -300)) > 0.4f);
}

// A red room and a green one under a blue sky, with a door in the wall between them, which has no thickness.
static void add_two_rooms(lx_app *app) {
    for (int i = 0; i < 2; i++) {
        float sign = i ? 1 : -1;
        lx_material walls = EMISSIVE(app, !i, i, 0);
        vec3 x = vec3(2, 0, 0), y = vec3(0, 1.25f, 0), z = vec3(0, 0, 1.5f), centre = y + sign * x;
        add_quad(app, i ? "green floor" : "red floor", centre - y, z, x, walls);
        add_quad(app, "ceiling", centre + y, x, z, walls);
        add_quad(app, "back", centre - z, x, y, walls);
        add_quad(app, "front", centre + z, y, x, walls);
        add_quad(app, "end", centre + sign * x, sign * z, y, walls);
        for (int side = -1; side <= 1; side += 2)
            add_quad(app, "jamb", y + vec3(sign * 1e-3f, 0, 0.95f * (float)side), y, vec3(0, 0, sign * 0.55f), walls);
    }
    add_box(app, "shell", vec3(0, 1.25f, 0), vec3(4.2f, 1.45f, 1.7f), false, DIFFUSE(app, 0));
    add_floor(app, vec3(0, -0.1f, 0), 7, DIFFUSE(app, 0));
    set_sky(app, vec3(0, 0, 1), UP, 0);
}

BAKE_TEST(each_room_reflects_itself_and_the_next_through_its_door) {
    add_two_rooms(app);
    lx_reflections all = BAKE_PROBES(app, .samples = 4, .reflection_size = 128);
    assert_int_equal(all.probe_count, 3);
    for (int i = 0; i < 2; i++)
        assert_box(&all.probes[i], vec3(copysignf(2, all.probes[i].position.x), 1.25f, 0), vec3(2, 1.25f, 1.5f), 0.01f);
    for (int room = 0; room < 2; room++) {
        float sign = room ? 1 : -1;
        vec3 corner = vec3(3.5f * sign, 0, 1.2f);
        assert_near(reflected(&all, corner, UP, UP)[room], 1, 0.01);
        assert_near(reflected(&all, vec3(0, 1, 1), vec3(sign, 0, 0), vec3(sign, 0, 0))[room], 1, 0.01);
        assert_near(reflected(&all, corner + 0.02f * UP, DOWN, DOWN)[room], 1, 0.01); // The underside of a ball.
        assert_near(reflected(&all, vec3(4.15f * sign, 1, 1), vec3(-sign, 0, 0), UP)[room], 1, 0.01); // A recess.
        for (int step = -14; step <= 14; step += 4) {
            vec3 target = vec3(0, 1.2f, 0.1f * (float)step);
            assert_near(reflected(&all, corner, UP, normalize(target - corner))[room], abs(step) > 4, 0.01);
        }
        assert_near(reflected(&all, vec3(4.2f * sign, 1, 0), vec3(sign, 0, 0), UP)[2], 1, 0.01);
    }
}

BAKE_TEST(a_booth_in_a_hall_has_its_own) {
    add_box(app, "hall", vec3(0, 2.5f, 0), vec3(6, 2.5f, 5), true, EMISSIVE(app, 1, 0, 0));
    add_box(app, "outside", vec3(2, 1.3f, 1), vec3(1.3f, 1.3f, 1.3f), false, EMISSIVE(app, 1, 0, 0));
    add_box(app, "booth", vec3(2, 1.3f, 1), vec3(1.2f, 1.2f, 1.2f), true, EMISSIVE(app, 0, 1, 0));
    lx_reflections all = BAKE_PROBES(app, .samples = 1, .texels_per_meter = 8);
    assert_int_equal(all.probe_count, 2);
    assert_box(&all.probes[0], vec3(2, 1.3f, 1), vec3(1.2f, 1.2f, 1.2f), 0.01f);
    assert_box(&all.probes[1], vec3(0, 2.5f, 0), vec3(6, 2.5f, 5), 0.01f);
}

BAKE_TEST(of_forty_rooms_thirty_one_get_a_probe_and_one_is_kept_for_outdoors) {
    lx_material walls = EMISSIVE(app, 1, 1, 1);
    for (int i = 0; i < 40; i++)
        add_box(app, "room", to_floats(ivec3(i % 5, i / 20, i / 5 % 4)) * 3.2f, vec3(1.5f, 1.5f, 1.5f), true, walls);
    lx_reflections all =
        BAKE_PROBES(app, .samples = 1, .bounces = 1, .texels_per_meter = 16, .denoise = LX_DENOISE_OFF);
    assert_in_range(all.probe_count, 31, 32);
    for (uint32_t i = 0; i < 31; i++) assert_box(&all.probes[i], vec3_of(all.probes[i].position), splat3(1.5f), 0.01f);
}

BAKE_TEST(a_shelter_has_a_box_that_ends_with_its_roof) {
    add_floor(app, vec3(0, 0, 0), 8, DIFFUSE(app, 0.5f));
    add_box(app, "roof", vec3(0, 2.1f, 0), vec3(5, 0.1f, 4), false, DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    lx_reflections all = BAKE_PROBES(app, .samples = 1, .texels_per_meter = 8);
    assert_int_equal(all.probe_count, 2);
    assert_box(all.probes, vec3(0, 1, 0), vec3(5, 1, 4), 1);
    assert_true(all.probes->fade_max.x > 10 * all.probes->fade_max.y);
    assert_near(all.probes[1].position.y + all.probes[1].min.y, 0, 1e-3);
}

BAKE_TEST(a_setting_places_a_probe_and_is_saved) {
    add_two_rooms(app);
    add_authored(app, (lx_vec3){-3, 1, 1}, (lx_vec3){0, 0, 0});
    add_authored(app, (lx_vec3){3, 1, 0}, (lx_vec3){1, 2, 0.5f});
    lx_reflections all = BAKE_PROBES(app, .samples = 1);
    assert_int_equal(all.probe_count, 4);
    assert_box(&all.probes[0], vec3(3, 1, 0), vec3(0.5f, 1, 0.25f), 1e-6f);
    const lx_reflection_probe *fitted = &all.probes[all.probes[1].position.x < 0 ? 1 : 2];
    assert_vec3(fitted->position, -3, 1, 1);
    assert_box(fitted, vec3(-2, 1.25f, 0), vec3(2, 1.25f, 1.5f), 0.01f);

    assert_done(lx_save_baked(app, fixture_path(fixture, "a.glb")));
    APP lx_app *loaded = open_file(fixture, "a.glb");
    assert_int_equal(hash_of(reflections_of(loaded)), hash_of(all));
    lx_reflections again = BAKE_PROBES(loaded, .samples = 1);
    assert_int_equal(again.probe_count, 4);
    assert_memory_equal(&again.probes[0], &all.probes[0], sizeof *all.probes);
}

BAKE_TEST(what_cannot_be_baked_is_refused) {
    lx_entity floor = add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0.5f));
    assert_refused(lx_set_bake_settings(app, floor, &LX_DESC(lx_bake_settings, .reflection_box = {1, 0, 1})),
                   LX_ERROR_INVALID_ARGUMENT, "reflection_box");
    assert_refused(lx_bake_all(app, &OPTIONS(.reflection_size = 100), NULL), LX_ERROR_INVALID_ARGUMENT,
                   "reflection_size");
    assert_int_equal(bake_with(app, &OPTIONS(.reflections = false)).reflection_probes, 0);
    assert_refused(lx_get_reflections(app, NULL, &LX_DESC(lx_reflections)), LX_ERROR_NOT_FOUND, "no reflection probes");
    for (int i = 0; i <= LX_MAX_REFLECTION_PROBES; i++) add_authored(app, (lx_vec3){0, 1, 0}, (lx_vec3){0, 0, 0});
    assert_refused(lx_bake_all(app, &OPTIONS(), NULL), LX_ERROR_LIMIT, "only 64");
}

// ---- However the work is done ----

BAKE_TEST(threads_budgets_and_shards_change_no_byte) {
    add_corner(app);
    uint64_t hash = hash_of(BAKE_PROBES(app, .samples = 32, .bounces = 1));
    APP lx_app *other = open_baker(fixture, LX_DEVICE_CPU, 1);
    add_corner(other);
    lx_bake_options options = OPTIONS(.samples = 32, .bounces = 1, .ray_budget = 20000);
    const char *paths[] = {fixture_path(fixture, "1"), fixture_path(fixture, "2")};
    for (uint32_t i = 0; i < 2; i++)
        assert_done(
            lx_bake_shard(other, &options, &LX_DESC(lx_shard, .index = i + 1, .count = 2, .path = paths[i]), NULL));
    assert_done(lx_merge_shards(other, &options, paths, 2, NULL));
    assert_int_equal(hash_of(reflections_of(other)), hash);
}

BAKE_TEST(a_partial_rebake_shows_both_the_new_light_and_the_kept) {
    add_quad(app, "kept", vec3(-2, 0, 0), vec3(0, 0, 4), vec3(2, 0, 0), DIFFUSE(app, 1));
    lx_entity relit = add_quad(app, "relit", vec3(2, 0, 0), vec3(0, 0, 4), vec3(2, 0, 0), DIFFUSE(app, 1));
    set_grey_sky(app, 1);
    BAKE_PROBES(app);
    set_grey_sky(app, 3);
    lx_reflections all = BAKE_PROBES(app, .only = &relit, .only_count = 1);
    assert_within(reflected(&all, vec3(-1, 1, 0), DOWN, DOWN)[0], 1, 0.02);
    assert_within(reflected(&all, vec3(1, 1, 0), DOWN, DOWN)[0], 3, 0.02);
}

RUN_TESTS(CASE(a_furnace_reads_the_same_at_every_roughness), CASE(a_small_bright_panel_spreads_as_the_ggx_lobe_does),
          CASE(outdoors_one_probe_has_the_sky_and_the_ground), CASE(a_light_counts_once_whether_it_is_baked_or_mixed),
          CASE(each_light_group_has_its_own_image_and_they_are_saved),
          CASE(a_box_follows_the_walls_of_a_turned_room_and_not_its_furniture),
          CASE(each_room_reflects_itself_and_the_next_through_its_door), CASE(a_booth_in_a_hall_has_its_own),
          CASE(of_forty_rooms_thirty_one_get_a_probe_and_one_is_kept_for_outdoors),
          CASE(a_shelter_has_a_box_that_ends_with_its_roof), CASE(a_setting_places_a_probe_and_is_saved),
          CASE(what_cannot_be_baked_is_refused), CASE(threads_budgets_and_shards_change_no_byte),
          CASE(a_partial_rebake_shows_both_the_new_light_and_the_kept))
