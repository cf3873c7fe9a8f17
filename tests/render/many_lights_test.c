// Selecting from more lights than a pixel samples.
#include "support/frame.h"

#include "shaders/light/many_lights.h"

// A ring of lamps 2 m over the floor and 2 m from its middle, of 1 candela in all. Returns the lux there.
static float light_a_ring(lx_app *app, uint32_t count) {
    static lx_point_light lamps[3 * CANDIDATE_BATCH];
    for (uint32_t i = 0; i < count; i++) {
        float angle = 2 * PI * (float)i / (float)count;
        lamps[i] = LX_DESC(lx_point_light, .position = {2 * cosf(angle), 2, 2 * sinf(angle)},
                           .intensity = (i % 2 ? 1.5f : 0.5f) / (float)count, .range = 0);
    }
    assert_done(lx_set_point_lights(app, lamps, count, sizeof *lamps));
    return 1 / (8 * sqrtf(2));
}

static void add_white_floor(lx_app *app) {
    add_orthographic_camera(app, vec3(0, 1, 0), vec3(0, 0, -1), 0.01f);
    add_plane(app, 8, (lx_vec3){0}, DIFFUSE(app, 1));
    set_grey_sky(app, 0);
}

FRAME_TEST(a_whole_batch_of_lights_has_no_noise_where_nothing_casts_a_shadow) {
    add_white_floor(app);
    SET_NO_BOUNCES();
    for (uint32_t count = 10; count <= CANDIDATE_BATCH; count += CANDIDATE_BATCH - 10) {
        float lux = light_a_ring(app, count);
        Frame frame = render_frame(app);
        for (int x = 0; x < SIDE; x++) assert_within(frame.radiance[MIDDLE][x].x, lux / PI, 0.002);
    }
}

FRAME_TEST(several_batches_of_lights_all_count) {
    add_white_floor(app);
    for (uint32_t samples = 1; samples <= OFFLINE_SAMPLES; samples *= OFFLINE_SAMPLES) {
        SET_NO_BOUNCES(.samples = samples);
        float lux = light_a_ring(app, 2 * CANDIDATE_BATCH + 10);
        Frame frame = render_frame(app);
        assert_within(mean_red(&frame), lux / PI, samples == 1 ? 0.02 : 0.002);
    }
}

RUN_TESTS(DEVICE_CASES(a_whole_batch_of_lights_has_no_noise_where_nothing_casts_a_shadow),
          DEVICE_CASES(several_batches_of_lights_all_count))
