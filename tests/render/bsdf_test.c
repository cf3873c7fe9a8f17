// The BSDF on its own: that sampling, evaluation and the pdf agree, for each mask of lobes.
#include "support/test.h"

#include "shaders/material/bsdf.h"
#include "shaders/sampling/sampler.h"

#define SAMPLES 16384u

static const uint32_t masks[] = {LOBE_DIFFUSE, LOBE_SPECULAR, ALL_LOBES};

static Bsdf plastic(void) {
    return (Bsdf){.normal = vec3(0, 0, 1),
                  .geometric_normal = vec3(0, 0, 1),
                  .diffuse_albedo = splat3(0.4f),
                  .specular_albedo = splat3(0.25f),
                  .f0 = splat3(0.3f),
                  .energy_compensation = splat3(1),
                  .f90 = 1,
                  .alpha = 0.3f};
}

static vec2 point(uint32_t i, uint32_t dimension) { return sample_2d(sampler_for(1, 0, 0, i, 0), dimension); }

TEST(sampling_finds_the_integral_of_the_evaluation) {
    vec3 wo = vec3(0.6f, 0, 0.8f);
    for (size_t m = 0; m < COUNT_OF(masks); m++) {
        double sampled = 0, integral = 0;
        for (uint32_t i = 0; i < SAMPLES; i++) {
            sampled += bsdf_sample(plastic(), wo, point(i, 0)[0], point(i, 1), masks[m]).weight[0];
            integral += bsdf_evaluate(plastic(), wo, sample_sphere(point(i, 1)), masks[m]).value[0] * 4 * PI;
        }
        assert_true(integral > 0.2 * SAMPLES);
        assert_near(sampled / integral, 1, 0.01);
    }
}

TEST(samples_fall_in_a_cone_as_often_as_the_pdf_says) {
    vec3 wo = vec3(0.6f, 0, 0.8f), axis = vec3(-0.6f, 0, 0.8f);
    const float height = 0.05f;
    for (size_t m = 0; m < COUNT_OF(masks); m++) {
        double inside = 0, expected = 0;
        for (uint32_t i = 0; i < SAMPLES; i++) {
            inside +=
                dot(bsdf_sample(plastic(), wo, point(i, 0)[0], point(i, 1), masks[m]).direction, axis) > 1 - height;
            expected += bsdf_pdf(plastic(), wo, sample_cone(axis, height, point(i, 1)), masks[m]) * 2 * PI * height;
        }
        assert_near(inside / expected, 1, 0.03);
    }
}

TEST(a_leaning_shading_normal_loses_no_diffuse_light) {
    Bsdf bsdf = plastic();
    bsdf.normal = vec3(0.8f, 0, 0.6f);
    double albedo = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        assert_true(bsdf_sample(bsdf, bsdf.normal, 0, point(i, 1), LOBE_DIFFUSE).direction[2] >= 0);
        albedo +=
            bsdf_evaluate(bsdf, bsdf.normal, sample_sphere(point(i, 1)), LOBE_DIFFUSE).value[0] * 4 * PI / SAMPLES;
    }
    assert_near(albedo, 0.4, 0.004);
}

RUN_TESTS(CASE(sampling_finds_the_integral_of_the_evaluation), CASE(samples_fall_in_a_cone_as_often_as_the_pdf_says),
          CASE(a_leaning_shading_normal_loses_no_diffuse_light))
