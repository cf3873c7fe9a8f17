// The web form's images.
#include "formats/packed_image.h"
#include "support/test.h"

#include "base/map.h"
#include "base/vector.h"

enum { WIDTH = 257, HEIGHT = 9, COUNT = 4 * WIDTH * HEIGHT };

// A ramp over 28 stops in the first rows, and then noise over as many, with black among it.
static float light_at(int i) {
    int x = i / 4 % WIDTH, y = i / 4 / WIDTH;
    float along = y < 4 ? (float)x / WIDTH : (float)(hash_u64(i) % 1000) / 1000;
    return y >= 4 && i % 7 == 0 ? 0 : exp2f(28 * along - 13);
}

static void *round_trip(Context *cx, void *texels, Ktx2Format format) {
    OWNED Bytes file = {0};
    Ktx2Image image;
    assert_ok(cx, packed_image_encode(cx, &(Ktx2Image){texels, format, WIDTH, HEIGHT}, &file));
    assert_true(is_packed_image(span_of(&file)));
    assert_ok(cx, packed_image_decode(cx, span_of(&file), &image));
    assert_true(image.format == format && image.width == WIDTH && image.height == HEIGHT);
    return image.texels;
}

// At white, where it is finest, a step of an eight-bit image is 0.9 %. So no exposure shows a band.
TEST(light_errs_by_less_than_half_a_step_of_an_image_however_dark) {
    uint16_t halves[COUNT];
    float floats[COUNT];
    for (int i = 0; i < COUNT; i++) halves[i] = (uint16_t)float_to_half(floats[i] = light_at(i));
    halves[COUNT - 2] = 0x7bff;
    floats[COUNT - 2] = -0.0f;
    OWNED uint16_t *halves_back = round_trip(cx, halves, KTX2_RGBA16_SFLOAT);
    OWNED float *floats_back = round_trip(cx, floats, KTX2_RGBA32_SFLOAT);
    for (int i = 0; i < COUNT; i++) {
        float half = i % 4 == 3 ? 1 : half_to_float(halves[i]), whole = i % 4 == 3 ? 1 : floats[i];
        assert_near(half_to_float(halves_back[i]), half, 0.004 * half);
        assert_near(floats_back[i], whole, 0.004 * whole);
    }
}

TEST(bytes_are_exact) {
    uint8_t bytes[COUNT];
    for (int i = 0; i < COUNT; i++) bytes[i] = i % 4 == 3 ? 255 : (uint8_t)hash_u64(i);
    OWNED uint8_t *back = round_trip(cx, bytes, KTX2_RGBA8_UNORM);
    assert_memory_equal(back, bytes, COUNT);
}

TEST(a_damaged_image_is_refused) {
    OWNED Bytes file = {0};
    Ktx2Image image;
    assert_ok(cx, packed_image_encode(cx, &(Ktx2Image){(uint16_t[16]){1, 2, 3}, KTX2_RGBA16_SFLOAT, 2, 2}, &file));
    for (size_t size = 0; size < file.count; size++)
        assert_false(packed_image_decode(cx, (Span){file.at, size}, &image));
    for (size_t at = 4; at < 16; at++) {
        file.at[at] ^= 0x10;
        assert_false(packed_image_decode(cx, span_of(&file), &image));
        file.at[at] ^= 0x10;
    }
}

RUN_TESTS(CASE(light_errs_by_less_than_half_a_step_of_an_image_however_dark), CASE(bytes_are_exact),
          CASE(a_damaged_image_is_refused))
