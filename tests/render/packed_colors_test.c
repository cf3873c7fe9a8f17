// The precision of the G-buffer's and the denoiser's packed values.
#include "support/test.h"

#include "shaders/frame/gbuffer.h"

#define FOR_SCALES(least, most) for (float scale = least; scale < (most); scale *= 1.0371f) // NOLINT(cert-flp30-c)

static void assert_kept(vec3 unpacked, vec3 color, int bits) {
    assert_true(largest(abs3(unpacked - color)) <= 1.01f * largest(color) / (float)(1 << bits));
}

TEST(shared_exponents_keep_their_bits_of_the_largest_channel) {
    FOR_SCALES(1e-16f, 100) {
        vec3 first = vec3(1, 0.3f, 0.01f) * scale, second = vec3(0, 0.7f, 0.99999f) * (1e-14f / scale);
        AlbedoPair pair = pack_albedos(first, second);
        assert_kept(first_albedo(pair), first, 14);
        assert_kept(second_albedo(pair), second, 14);
        assert_true(second_albedo(pair)[0] == 0);
    }
    FOR_SCALES(1e-30f, BRIGHTEST_SIGNAL) {
        vec3 color = vec3(0.3f, 1, 0.01f) * scale;
        assert_kept(unpack_color(pack_color(color)), color, 16);
        assert_kept(unpack_rgbe(pack_rgbe(color)), color, 8);
    }
}

TEST(black_and_white_are_exact_and_too_much_is_clamped) {
    AlbedoPair pair = pack_albedos(splat3(1), splat3(0));
    assert_true(first_albedo(pair)[1] == 1 && largest(second_albedo(pair)) == 0 && largest(unpack_rgbe(0)) == 0);
    assert_within(first_albedo(pack_albedos(splat3(FAR_AWAY), splat3(0)))[0], 256, 1e-3);
    float brightest = unpack_color(pack_color(splat3(INFINITY)))[2];
    assert_true(brightest >= BRIGHTEST_SIGNAL && brightest < 2 * BRIGHTEST_SIGNAL);
}

TEST(short_floats_keep_a_faint_channel) {
    FOR_SCALES(1e-20f, 1e20f) {
        vec3 color = vec3(1e-9f, 1, 3e5f) * scale, unpacked = unpack_short_floats(pack_short_floats(color));
        for (int i = 0; i < 3; i++) assert_within(unpacked[i], color[i], 1.0 / (1 << 14));
    }
}

TEST(a_mirror_and_a_metal_stay_what_they_are) {
    assert_true(unpack_factor(pack_factor(SCHLICK)) == SCHLICK && unpack_factor(pack_factor(MIN_ALPHA)) <= MIN_ALPHA);
    FOR_SCALES(MIN_ALPHA, MAX_FRESNEL_IOR) assert_within(unpack_factor(pack_factor(scale)), scale, 1.0 / (1 << 12));
}

RUN_TESTS(CASE(shared_exponents_keep_their_bits_of_the_largest_channel),
          CASE(black_and_white_are_exact_and_too_much_is_clamped), CASE(short_floats_keep_a_faint_channel),
          CASE(a_mirror_and_a_metal_stay_what_they_are))
