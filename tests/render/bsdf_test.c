// The BSDF on its own: each lobe in a white furnace, and a chi-square test of its samples against its pdf.
#include "support/test.h"

#include "gpu_scene/dfg_tables.h"
#include "shaders/material/layering.h"
#include "shaders/material/transmission.h"
#include "shaders/sampling/sampler.h"

#define SAMPLES 8192u
#define NORMAL vec3(0, 0, 1)

static const float COSINES[] = {1, 0.7f, 0.35f, 0.1f}, ROUGHNESSES[] = {0, 0.15f, 0.4f, 0.7f, 1};

#define FOR_VIEWS_AND_ROUGHNESSES                                                       \
    for (const float *cosine = COSINES; cosine < COSINES + COUNT_OF(COSINES); cosine++) \
        for (const float *roughness = ROUGHNESSES; roughness < ROUGHNESSES + COUNT_OF(ROUGHNESSES); roughness++)

static DfgTables tables(void) {
    static Float4 ggx[GGX_DFG_ENTRIES], sheen[DFG_SLICE_ENTRIES];
    static Float2 anisotropic[ANISOTROPIC_DFG_ENTRIES];
    if (ggx[0].x == 0) {
        fill_ggx_dfg(NULL, ggx);
        fill_sheen_dfg(sheen);
        fill_anisotropic_dfg(anisotropic);
    }
    return (DfgTables){ggx, sheen, anisotropic};
}

// A white dielectric. Further arguments are fields of MaterialInputs.
#define WHITE(rough, ...)                                             \
    ((MaterialInputs){.normal = NORMAL,                               \
                      .base_color = {1, 1, 1},                        \
                      .f0 = {0.04f, 0.04f, 0.04f},                    \
                      .specular = 1,                                  \
                      .ior = 1.5f,                                    \
                      .roughness = (rough),                           \
                      .layers.clearcoat_normal = NORMAL,              \
                      .layers.tangent = {1, 0, 0},                    \
                      .layers.diffuse_transmission_color = {1, 1, 1}, \
                      __VA_ARGS__})

static const Boundary THIN = {{1, 1, 1}, false, false}, ENTERING = {{1, 1, 1}, true, false},
                      LEAVING = {{1, 1, 1}, true, true};

static vec3 view_at(float cosine) { return vec3(0.8f * sine_from(cosine), 0.6f * sine_from(cosine), cosine); }
static Bsdf bsdf_of(MaterialInputs inputs, Boundary boundary, vec3 wo) {
    return layered_bsdf(tables(), inputs, boundary, NORMAL, wo);
}
static vec2 point(uint32_t i) { return sample_2d(sampler_for(1, 0, 0, i, 0), 0); }

// ---- White furnaces ----

// What the lobes send back of a uniform light of 1, by their samples.
static vec3 furnace(Bsdf bsdf, vec3 wo, uint32_t lobes) {
    vec3 sum = has(lobes, LOBE_DIFFUSE_TRANSMISSION) ? lobe_albedo(bsdf, LOBE_DIFFUSE_TRANSMISSION) : splat3(0);
    for (lobes &= bsdf_lobes(bsdf) & ~LOBE_DIFFUSE_TRANSMISSION; lobes; lobes &= lobes - 1) {
        uint32_t lobe = first_lobe(lobes);
        for (uint32_t i = 0; i < SAMPLES; i++)
            sum += (lobe == LOBE_TRANSMISSION ? transmission_sample(bsdf, wo, point(i))
                                              : bsdf_sample(bsdf, wo, point(i), lobe))
                       .weight /
                   (float)SAMPLES;
    }
    return sum;
}

// Each lobe sends back its albedo, and together they send back all, in the colour that they reflect most.
static void check_furnace(MaterialInputs inputs, Boundary boundary, float cosine, uint32_t expected_lobes,
                          double tolerance) {
    vec3 wo = view_at(cosine), sum = splat3(0);
    Bsdf bsdf = bsdf_of(inputs, boundary, wo);
    assert_int_equal(bsdf_lobes(bsdf) & expected_lobes, expected_lobes);
    for (uint32_t lobe = 1; lobe <= LOBE_TRANSMISSION; lobe *= 2) {
        vec3 found = furnace(bsdf, wo, lobe);
        if (!(largest(abs3(found - lobe_albedo(bsdf, lobe))) <= tolerance))
            fail_msg("lobe %u gives %g and not %g, at roughness %g and cosine %g", lobe, found[1],
                     lobe_albedo(bsdf, lobe)[1], inputs.roughness, cosine);
        sum += found;
    }
    assert_near(largest(sum), 1, tolerance);
}

TEST(dielectrics_and_metals_pass_the_furnace) {
    FOR_VIEWS_AND_ROUGHNESSES {
        for (int i = 0; i <= 3; i++)
            check_furnace(WHITE(*roughness, .metallic = (float)i / 3), THIN, *cosine, LOBE_SPECULAR, 0.007);
        const float iors[] = {1.1f, 1.33f, 2.42f, MAX_FRESNEL_IOR};
        for (size_t i = 0; i < COUNT_OF(iors); i++) {
            MaterialInputs inputs = WHITE(*roughness);
            inputs.f0 = splat3(f0_from_ior(inputs.ior = iors[i]));
            check_furnace(inputs, THIN, *cosine, LOBE_DIFFUSE | LOBE_SPECULAR, 0.02);
        }
    }
}

TEST(anisotropy_passes_the_furnace) {
    FOR_VIEWS_AND_ROUGHNESSES {
        for (int i = 0; i < 18; i++) {
            int strength = 1 + i / 2 % 3, turn = i / 6;
            MaterialInputs inputs =
                WHITE(*roughness, .metallic = (float)(i % 2), .layers.anisotropy = (float)strength / 3);
            inputs.layers.tangent = turn == 0   ? vec3(1, 0, 0)
                                    : turn == 1 ? vec3(0.8f, 0.6f, 0)
                                                : vec3(-0.5f, 0.866f, 0);
            check_furnace(inputs, THIN, *cosine, LOBE_SPECULAR, 0.025);
        }
    }
}

TEST(clearcoat_sheen_and_iridescence_pass_the_furnace) {
    FOR_VIEWS_AND_ROUGHNESSES {
        check_furnace(WHITE(0.5f, .layers.clearcoat = 1, .layers.clearcoat_roughness = *roughness), THIN, *cosine,
                      LOBE_CLEARCOAT, 0.007);
        check_furnace(WHITE(0.5f, .layers.sheen_color = {1, 1, 1}, .layers.sheen_roughness = *roughness), THIN, *cosine,
                      0, 0.02);
        check_furnace(WHITE(*roughness, .layers.iridescence = 1, .layers.film_ior = 1.8f, .layers.film_nm = 350), THIN,
                      *cosine, LOBE_SPECULAR, 0.007);
    }
}

TEST(glass_and_cloth_pass_the_furnace) {
    FOR_VIEWS_AND_ROUGHNESSES {
        const Boundary boundaries[] = {THIN, ENTERING, LEAVING};
        for (size_t i = 0; i < COUNT_OF(boundaries); i++)
            check_furnace(WHITE(*roughness, .transmission = 1), boundaries[i], *cosine, LOBE_TRANSMISSION, 0.007);
        check_furnace(WHITE(*roughness, .layers.diffuse_transmission = 0.6f), THIN, *cosine, LOBE_DIFFUSE_TRANSMISSION,
                      0.007);
    }
}

static MaterialInputs everything(float roughness) {
    return WHITE(roughness, .metallic = 0.3f, .transmission = 0.4f, .layers.clearcoat = 0.8f,
                 .layers.clearcoat_roughness = roughness, .layers.sheen_color = {0.6f, 0.6f, 0.6f},
                 .layers.sheen_roughness = 0.6f, .layers.anisotropy = 0.5f, .layers.diffuse_transmission = 0.5f);
}

TEST(all_layers_together_pass_the_furnace) {
    FOR_VIEWS_AND_ROUGHNESSES check_furnace(everything(*roughness), ENTERING, *cosine, 2 * LOBE_TRANSMISSION - 1,
                                            0.015);
}

TEST(widened_lobes_keep_their_albedo) {
    FOR_VIEWS_AND_ROUGHNESSES {
        vec3 wo = view_at(*cosine);
        Bsdf bsdf = bsdf_of(everything(*roughness), THIN, wo), wide = bsdf_widened(tables(), bsdf, wo, 0.4f);
        for (uint32_t lobe = LOBE_SPECULAR; lobe <= LOBE_CLEARCOAT; lobe *= 2) {
            assert_true(lobe_alpha(wide, lobe) == maxf(lobe_alpha(bsdf, lobe), 0.4f));
            assert_near(furnace(wide, wo, lobe)[0], lobe_albedo(bsdf, lobe)[0], 0.015);
        }
    }
}

// ---- Chi-square tests ----

enum { RINGS = 20, SECTORS = 20, STEPS = 32, DRAWS = 100000 };

// The density of a transmission lobe's samples, from the Jacobians of reflection and refraction. A sample that would
// end on the wrong side is mirrored, so each direction is reached in two ways.
static double transmission_pdf(TransmissionLobe lobe, vec3 wo, vec3 wi) {
    vec2 alpha = vec2(lobe.alpha, lobe.alpha);
    bool thin = lobe.ior == 1, passed = wi[2] < 0;
    double pdf = 0;
    for (int way = 0; way < 2; way++, wi[2] = -wi[2]) {
        vec3 sum = passed && !thin ? -(wo + wi * lobe.ior) * (lobe.ior > 1 ? 1.0f : -1.0f) : wo + wi,
             facet = normalize(sum);
        float cos_o = dot(facet, wo), cos_i = dot(facet, wi);
        if (facet[2] <= 0 || cos_o <= 0 || (refracted_cosine(lobe.ior, cos_o) > 0) != passed) continue;
        if (passed && !thin && cos_i >= 0) continue;
        double visible = ggx_distribution(alpha, facet) * 2 * cos_o / (wo[2] + ggx_smith_term(alpha, wo));
        pdf += visible * (passed && !thin ? square(lobe.ior) * -cos_i / dot(sum, sum) : 0.25 / cos_o);
    }
    return pdf;
}

// Pearson's test, over cells of the sphere. Those with few expected samples are pooled.
static void check_distribution(Bsdf bsdf, vec3 wo, uint32_t lobe) {
    double seen[RINGS][SECTORS] = {{0}}, pooled_seen = 0, pooled_expected = 0, surplus = 0, chi_square = 0, freedom = 0;
    for (uint32_t i = 0; i < DRAWS; i++) {
        vec2 u = vec2((float)(hash32(2 * i) >> 8), (float)(hash32(2 * i + 1) >> 8)) * 0x1p-24f;
        BsdfSample drawn =
            lobe == LOBE_TRANSMISSION ? transmission_sample(bsdf, wo, u) : bsdf_sample(bsdf, wo, u, lobe);
        if (drawn.pdf <= MIN_BSDF_PDF) continue;
        float polar = acosf(clampf(drawn.direction[2], -1, 1)) / PI,
              turns = atan2f(drawn.direction[1], drawn.direction[0]) / (2 * PI);
        seen[mini((int)(polar * RINGS), RINGS - 1)][(int)((turns + 1) * SECTORS) % SECTORS]++;
    }
    for (int cell = 0; cell < RINGS * SECTORS; cell++) {
        int ring = cell / SECTORS, sector = cell % SECTORS;
        double expected = 0;
        for (int step = 0; step < STEPS * STEPS; step++) {
            int row = ring * STEPS + step / STEPS, column = sector * STEPS + step % STEPS;
            float polar = ((float)row + 0.5f) * PI / (RINGS * STEPS),
                  azimuth = ((float)column + 0.5f) * 2 * PI / (SECTORS * STEPS);
            vec3 wi = vec3(sinf(polar) * cosf(azimuth), sinf(polar) * sinf(azimuth), cosf(polar));
            double pdf =
                lobe == LOBE_TRANSMISSION ? transmission_pdf(bsdf.transmission, wo, wi) : bsdf_pdf(bsdf, wo, wi, lobe);
            expected += pdf * sinf(polar) * DRAWS * 2 * PI * PI / (RINGS * SECTORS * STEPS * STEPS);
        }
        surplus += seen[ring][sector] - expected;
        if (expected < 5) {
            pooled_seen += seen[ring][sector];
            pooled_expected += expected;
            continue;
        }
        chi_square += pow(seen[ring][sector] - expected, 2) / expected;
        freedom++;
    }
    chi_square += pow(pooled_seen - pooled_expected, 2) / fmax(pooled_expected, 5);
    assert_near(surplus / DRAWS, 0, 0.006);
    // Wilson and Hilferty's normal approximation. Chance passes 4 once in 30,000 tests.
    double deviations = (cbrt(chi_square / freedom) - 1 + 2 / (9 * freedom)) / sqrt(2 / (9 * freedom));
    if (!(freedom > 20 && deviations < 4))
        fail_msg("lobe %u at cosine %g has a chi-square of %g with %g degrees of freedom", lobe, wo[2], chi_square,
                 freedom);
}

TEST(each_lobe_is_sampled_by_its_pdf) {
    for (int i = 0; i < 6; i++) {
        vec3 wo = view_at(COSINES[i % 3]);
        float roughness = i < 3 ? 0.5f : 0.9f;
        for (uint32_t lobe = LOBE_DIFFUSE; lobe <= LOBE_SHEEN; lobe *= 2)
            check_distribution(bsdf_of(everything(roughness), THIN, wo), wo, lobe);
        check_distribution(bsdf_of(WHITE(roughness), THIN, wo), wo, LOBE_SPECULAR);
        const Boundary boundaries[] = {THIN, ENTERING, LEAVING};
        for (size_t k = 0; k < COUNT_OF(boundaries); k++)
            check_distribution(bsdf_of(WHITE(0.5f + roughness / 2, .transmission = 1), boundaries[k], wo), wo,
                               LOBE_TRANSMISSION);
    }
}

// ---- Closed forms ----

TEST(a_smooth_dielectric_follows_fresnels_equations) {
    // At Brewster's angle only light that is polarised across the plane of incidence is reflected.
    vec3 wo = view_at(cosf(atanf(1.5f)));
    assert_near(bsdf_of(WHITE(0), THIN, wo).specular_albedo[0], 0.5 * pow(1.25 / 3.25, 2), 5e-4);
    MaterialInputs air = WHITE(0.3f);
    air.f0 = splat3(f0_from_ior(air.ior = 1));
    assert_int_equal(bsdf_lobes(bsdf_of(air, THIN, view_at(0.1f))), LOBE_DIFFUSE);
}

TEST(a_quarter_wave_film_cancels_the_reflection) {
    float ior = sqrtf(1.5f);
    assert_near(thin_film_reflectance(ior, 550 / (4 * ior), splat3(0.04f), 1)[1], 0, 0.002);
    assert_near(thin_film_reflectance(ior, 550 / (2 * ior), splat3(0.04f), 1)[1], 0.04, 0.003);
    assert_near(thin_film_reflectance(1.8f, 0, splat3(0.04f), 1)[1], 0.04, 0.002);
}

TEST(a_leaning_shading_normal_loses_no_diffuse_light) {
    Bsdf bsdf = diffuse_bsdf((ShadingPoint){.geometric_normal = NORMAL, .normal = {0.8f, 0, 0.6f}}, splat3(0.4f));
    double albedo = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        assert_true(bsdf_sample(bsdf, bsdf.normal, point(i), LOBE_DIFFUSE).direction[2] >= 0);
        albedo += bsdf_evaluate(bsdf, bsdf.normal, sample_sphere(point(i)), LOBE_DIFFUSE).value[0] * 4 * PI / SAMPLES;
    }
    assert_near(albedo, 0.4, 0.004);
}

RUN_TESTS(CASE(dielectrics_and_metals_pass_the_furnace), CASE(anisotropy_passes_the_furnace),
          CASE(clearcoat_sheen_and_iridescence_pass_the_furnace), CASE(glass_and_cloth_pass_the_furnace),
          CASE(all_layers_together_pass_the_furnace), CASE(widened_lobes_keep_their_albedo),
          CASE(each_lobe_is_sampled_by_its_pdf), CASE(a_smooth_dielectric_follows_fresnels_equations),
          CASE(a_quarter_wave_film_cancels_the_reflection), CASE(a_leaning_shading_normal_loses_no_diffuse_light))
