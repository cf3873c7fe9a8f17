// The IES reader, and the photometric web that kernels read.
#include "support/ies.h"
#include "support/test.h"

#include "base/transform.h"
#include "formats/ies.h"

#include "shaders/light/photometric_web.h"
#include "shaders/sampling/warps.h"

static LightProfile *try_decode(Context *cx, const char *text) {
    return ies_decode(cx, (Span){(const uint8_t *)text, strlen(text)});
}

static LightProfile *decode(Context *cx, const char *text) {
    LightProfile *profile = try_decode(cx, text);
    assert_ok(cx, profile);
    return profile;
}

static float candela_along(const LightProfile *profile, vec3 direction) {
    return profile->peak_candela * web_value(profile->web.at, normalize(direction));
}

// At type C's angles.
static float candela_at(const LightProfile *profile, float vertical, float horizontal) {
    float v = radians_from(vertical), h = radians_from(horizontal);
    return candela_along(profile, vec3(sinf(v) * cosf(h), sinf(v) * sinf(h), cosf(v)));
}

TEST(type_c_has_every_symmetry) {
    static const struct {
        const char *text;
        float candela[8]; // Every 45 degrees round.
    } cases[] = {{IES_FILE(1, 2, 1, "0 180 0 7 7"), {7, 7, 7, 7, 7, 7, 7, 7}},
                 {IES_FILE(1, 2, 2, "0 180 0 90 2 2 4 4"), {2, 3, 4, 3, 2, 3, 4, 3}},
                 {IES_FILE(1, 2, 3, "0 180 0 90 180 2 2 4 4 8 8"), {2, 3, 4, 6, 8, 6, 4, 3}},
                 {IES_FILE(1, 2, 3, "0 180 90 180 270 2 2 4 4 8 8"), {4, 3, 2, 3, 4, 6, 8, 6}},
                 {IES_FILE(1, 2, 3, "0 180 270 0 90 2 2 4 4 8 8"), {4, 6, 8, 6, 4, 3, 2, 3}},
                 {IES_FILE(1, 2, 4, "0 180 0 90 180 270 2 2 4 4 6 6 8 8"), {2, 3, 4, 5, 6, 7, 8, 5}},
                 {IES_FILE(1, 2, 3, "0 180 -180 0 180 2 2 6 6 2 2"), {6, 5, 4, 3, 2, 3, 4, 5}},
                 {UNEVEN_IES, {10, 15, 20, 25, 30, 35, 40, 25}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HELD LightProfile *profile = decode(cx, cases[i].text);
        for (int k = 0; k < 8; k++) assert_near(candela_at(profile, 60, 45 * (float)k), cases[i].candela[k], 1e-4);
    }
}

TEST(there_is_no_light_outside_the_angles_that_were_measured) {
    HELD LightProfile *up = decode(cx, IES_FILE(1, 3, 1, "90 100 180 0 10 20 100"));
    assert_near(candela_at(up, 89, 0), 0, 0);
    assert_near(candela_at(up, 95, 10), 15, 1e-3);
    assert_near(candela_at(up, 140, 200), 60, 1e-3);
    assert_near(candela_along(up, vec3(0, 0, -1)), 100, 1e-3);
    HELD LightProfile *pencil = decode(cx, IES_FILE(1, 3, 1, "0 0.1 0.2 0 1000 500 0"));
    assert_near(candela_at(pencil, 0.05f, 30), 750, 0.1);
    assert_near(candela_at(pencil, 0.3f, 30), 0, 0);
}

// The value is 200 + V + H / 10. Horizontal angles run clockwise, so toward -Y.
#define FLOOD(type) IES_FILE(type, 2, 2, "-90 90 -90 90 101 281 119 299")

TEST(types_b_and_a_have_their_own_polar_axes) {
    float half = sqrtf(0.5f), root = sqrtf(0.75f);
    HELD LightProfile *b = decode(cx, FLOOD(2));
    HELD LightProfile *a = decode(cx, FLOOD(3));
    assert_near(candela_along(b, vec3(0.5f * half, -half, root * half)), 200 + 30 + 4.5, 1e-3);
    assert_near(candela_along(a, vec3(0.5f, -half * root, half * root)), 200 + 30 + 4.5, 1e-3);
    assert_near(candela_along(b, vec3(0, 0, -1)) + candela_along(a, vec3(0, 0, -1)), 0, 0);

    HELD LightProfile *quadrant = decode(cx, IES_FILE(2, 2, 2, "0 90 0 90 200 290 209 299"));
    for (int i = 0; i < 4; i++)
        assert_near(candela_along(quadrant, vec3(i & 1 ? 0.5f : -0.5f, i & 2 ? 1 : -1, root)), 234.5, 1e-3);
}

TEST(the_lumens_are_the_integral_and_the_spread_is_a_bound) {
    HELD LightProfile *even = decode(cx, IES_FILE(1, 2, 1, "0 180 0 7 7"));
    HELD LightProfile *down = decode(cx, DOWNLIGHT_IES);
    assert_near(even->lumens, 4 * M_PI * 7, 1e-4);
    assert_near(down->lumens, 200 * (M_PI - 2), 1e-3);
    const char *texts[] = {UNEVEN_IES,
                           FLOOD(2),
                           FLOOD(3),
                           IES_FILE(1, 4, 2, "0 40 70 120 0 90 1 2 9 0 1 1 3 1"),
                           IES_FILE(2, 3, 2, "-20 0 50 0 30 1 9 2 0 3 1"),
                           IES_FILE(3, 2, 3, "-9 60 0 90 180 9 5 3 3 2 1")};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        HELD LightProfile *profile = decode(cx, texts[i]);
        enum { DIRECTIONS = 50000 };
        double sum = 0;
        for (uint32_t k = 0; k < DIRECTIONS; k++) {
            vec3 direction = fibonacci_sphere(k, DIRECTIONS);
            float value = web_value(profile->web.at, direction);
            assert_true(value <= maxf(cosf(maxf(acosf(direction[2]) - profile->spread_radians, 0)), 0) + 1e-4f);
            sum += value;
        }
        assert_near(sum * profile->peak_candela * 4 * M_PI / DIRECTIONS / profile->lumens, 1, 0.005);
    }
}

// The multiplier is 2, and the ballast factor 0.9.
#define FACTORS(first_line, next) first_line "\nTILT=NONE\n2 1500 2 2 1 1 1 0 0 0\n0.9 " #next " 10\n0 90 0 100 0"

TEST(the_factors_are_those_of_the_edition) {
    static const struct {
        const char *text;
        float candela;
    } cases[] = {{FACTORS("A label of 1986", 0.5), 90}, {FACTORS("IESNA91", 0.5), 90},
                 {FACTORS("IESNA91", 0), 180},          {FACTORS("IESNA:LM-63-1995", 0.5), 180},
                 {FACTORS("IESNA:LM-63-2002", 0), 180}, {FACTORS("IES:LM-63-2019", 1.11100), 180}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HELD LightProfile *profile = decode(cx, cases[i].text);
        assert_near(profile->peak_candela, cases[i].candela, 1e-4);
    }
}

#define AFTER_TILT "1 -1 1 2 1 1 2 0 0 0 1 1 10 0 90 0 100 0"
#define TILTED "TILT=INCLUDE\n1\n3\n0 30 90\n1 0.9 0.7\n" AFTER_TILT

TEST(a_lamp_dims_as_it_is_tilted) {
    HELD LightProfile *profile = decode(cx, TILTED);
    assert_near(light_profile_candela(profile, vec3(0, -1, 0)), 100, 1e-3);
    assert_near(light_profile_candela(profile, vec3(sqrtf(0.75f), -0.5f, 0)), 80, 1e-3);
    assert_near(light_profile_candela(profile, vec3(0, 1, 0)), 70, 1e-3);
    HELD LightProfile *elsewhere = decode(cx, "TILT=lamp 2.tlt\n" AFTER_TILT);
    assert_near(light_profile_candela(elsewhere, vec3(0, 1, 0)), 100, 0);
    assert_contains(fixture->log, "\"lamp 2.tlt\", which is not read");
}

TEST(a_file_as_people_save_it_reads_as_a_clean_one) {
    static const char *const texts[] = {
        "\xef\xbb\xbfTILT=NONE\r\n1 -1 1 2 1 1 2 0 0 0\r\n1 1 10\r\n0 90\r\n0\r\n100 0\r\n\x1a",
        "[MANUFAC] M\xfcller, 25\xb0\r[_TILT] TILT=INCLUDE\r tilt = none \r" AFTER_TILT "\x1a\x1a",
        "TILT=NONE\n1,-1,1,2,1,1,2,0,0,0,\n1, 1, 10\n0,\t90.\n.0\n+1.0E+002,-0.02\nEND\n",
        "\n\nTILT=NONE\n1\n-1\n1\n2.0\n1\n1 2 0 0\n\n0 1 1\n10 0\n90 0 100\xc2\xa0\n0"};
    HELD LightProfile *clean = decode(cx, DOWNLIGHT_IES);
    uint8_t wide[2 * sizeof DOWNLIGHT_IES] = {0xff, 0xfe};
    for (size_t i = 0; DOWNLIGHT_IES[i]; i++) wide[2 + 2 * i] = (uint8_t)DOWNLIGHT_IES[i];
    for (size_t i = 0; i <= COUNT_OF(texts); i++) {
        HELD LightProfile *profile =
            i < COUNT_OF(texts) ? decode(cx, texts[i]) : ies_decode(cx, (Span){wide, sizeof wide});
        assert_ok(cx, profile);
        assert_near(profile->peak_candela, 100, 0);
        assert_int_equal(profile->web.count, clean->web.count);
        assert_memory_equal(profile->web.at, clean->web.at, clean->web.count * sizeof(float));
    }
}

TEST(a_bad_file_is_refused_with_its_cause) {
    static const char *const cases[][2] = {
        {"", "is empty"},
        {"Luminaire\r\n1\r\n1\r\n24\r\n", "no line begins with TILT="},
        {IES_FILE(1, 2, 1, "0 90 0 100"), "is cut off: a candela value is missing"},
        {IES_FILE(1, 2, 1, "0 90 0 100 0 5"), "line 7: has more numbers than its 2 x 1 angles"},
        {IES_FILE(1, 2, 1, "0 90 0\n1OO 0"), "line 8: a candela value is \"1OO\", which is no number"},
        {IES_FILE(1, 2, 1, "0 90 0 nan 0"), "which is no number"},
        {IES_FILE(1, 2, 1, "0 90 0 1e99 0"), "a candela value is inf"},
        {IES_FILE(1, 2, 1, "0 90 0 1e12 0"), "reaches 1e+12 candela"},
        {IES_FILE(1, 2, 1, "0 90 0 99,5 0"), "decimal commas"},
        {IES_FILE(1, 2, 1, "0 90 0 0 0"), "gives no light"},
        {IES_FILE(1, 2, 1, "90 0 0 1 1"), "must not be below the one before it"},
        {IES_FILE(1, 2, 1, "5 5 0 1 1"), "are all the same"},
        {IES_FILE(1, 2, 1, "0 200 0 1 1"), "a vertical angle is 200"},
        {IES_FILE(1, 2, 2, "0 90 0 120 1 1 1 1"), "span 120 degrees"},
        {IES_FILE(2, 2, 1, "0 90 0 1 1"), "only type C"},
        {IES_FILE(4, 2, 1, "0 90 0 1 1"), "line 5: the photometric type is 4"},
        {IES_FILE(1, 2.5, 1, ""), "must be whole"},
        {IES_FILE(1, 1e9, 1, ""), "must be from 2 to 4096"},
        {IES_FILE(1, 4096, 4096, ""), "the limit is 2097152 values"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(try_decode(cx, cases[i][0]));
        assert_contains(cx->error.message, cases[i][1]);
    }
}

static lx_status try_profile(Fixture *fixture, void *text) {
    HELD LightProfile *profile = try_decode(&fixture->cx, text);
    return profile ? LX_OK : fixture->cx.error.status;
}

TEST(reading_survives_failed_allocations) {
    fail_each_allocation(fixture, try_profile, (char[]){TILTED});
    fail_each_allocation(fixture, try_profile, (char[]){IES_FILE(1, 2, 2, "0 180 0 90 2 2 4 4")});
}

RUN_TESTS(CASE(type_c_has_every_symmetry), CASE(there_is_no_light_outside_the_angles_that_were_measured),
          CASE(types_b_and_a_have_their_own_polar_axes), CASE(the_lumens_are_the_integral_and_the_spread_is_a_bound),
          CASE(the_factors_are_those_of_the_edition), CASE(a_lamp_dims_as_it_is_tilted),
          CASE(a_file_as_people_save_it_reads_as_a_clean_one), CASE(a_bad_file_is_refused_with_its_cause),
          CASE(reading_survives_failed_allocations))
