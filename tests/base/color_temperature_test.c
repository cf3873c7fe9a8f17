#include "support/test.h"

#include "base/color_temperature.h"

#include "shaders/layout/math.h"

TEST(chromaticities_lie_on_the_planckian_locus) {
    static const struct {
        float kelvin, x, y;
    } locus[] = {{1000, 0.6528f, 0.3445f}, {2000, 0.5267f, 0.4133f}, {2856, 0.4476f, 0.4074f},
                 {4000, 0.3805f, 0.3768f}, {6500, 0.3135f, 0.3237f}, {10000, 0.2807f, 0.2884f},
                 {20000, 0.2565f, 0.2577f}};
    for (size_t i = 0; i < COUNT_OF(locus); i++) {
        vec3 color = xyz_from_kelvin(locus[i].kelvin);
        float sum = dot(color, splat3(1));
        assert_near(color[0] / sum, locus[i].x, 1e-3);
        assert_near(color[1] / sum, locus[i].y, 1e-3);
    }
}

TEST(every_temperature_has_unit_luminance_and_hotter_is_bluer) {
    float blueness = -1;
    for (int kelvin = MIN_KELVIN; kelvin <= MAX_KELVIN; kelvin += 100) {
        vec3 rgb = rgb_from_kelvin((float)kelvin);
        assert_near(luminance(rgb), 1, 1e-6);
        assert_true(rgb[0] > 0 && rgb[1] > 0 && rgb[2] >= 0);
        assert_true((rgb[1] + rgb[2]) / rgb[0] > blueness);
        blueness = (rgb[1] + rgb[2]) / rgb[0];
    }
    for (int channel = 0; channel < 3; channel++) assert_near(rgb_from_kelvin(6504)[channel], 1, 0.06);
}

TEST(d65_is_white) {
    vec3 rgb = rgb_from_xyz(vec3(0.3127f, 0.3290f, 0.3583f) / 0.3290f);
    for (int channel = 0; channel < 3; channel++) assert_near(rgb[channel], 1, 1e-4);
}

RUN_TESTS(CASE(chromaticities_lie_on_the_planckian_locus),
          CASE(every_temperature_has_unit_luminance_and_hotter_is_bluer), CASE(d65_is_white))
