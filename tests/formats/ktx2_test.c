#include "support/test.h"

#include "base/map.h"
#include "formats/bytes.h"
#include "formats/ktx2.h"

#include <zstd.h>

// Where the specification puts things.
enum { WIDTH_AT = 20, HEIGHT_AT = 24, SCHEME_AT = 44, DESCRIPTOR_AT = 48, LEVEL_AT = 80 };

static uint64_t *noise(Context *cx, size_t count) {
    uint64_t *texels = NEW(cx, uint64_t, count);
    for (size_t i = 0; i < count; i++) texels[i] = hash_u64(i / 3) & 0x0f0f0f0f0f0f0f0f;
    return texels;
}

static Bytes small_file(Context *cx) {
    OWNED uint64_t *texels = noise(cx, 35);
    Bytes file = {0};
    assert_ok(cx, ktx2_encode(cx, &(Ktx2Image){texels, KTX2_RGBA16_SFLOAT, 7, 5}, &file));
    return file;
}

static lx_status round_trip(Fixture *fixture, void *user) {
    const Ktx2Image *source = user;
    Context *cx = &fixture->cx;
    OWNED Bytes file = {0};
    Ktx2Image image;
    if (!ktx2_encode(cx, source, &file) || !ktx2_decode(cx, span_of(&file), &image)) return cx->error.status;
    assert_true(image.format == source->format && image.width == source->width && image.height == source->height);
    size_t texel_size = image.format == KTX2_RGBA32_SFLOAT ? 16 : image.format == KTX2_RGBA16_SFLOAT ? 8 : 4;
    assert_memory_equal(image.texels, source->texels, texel_size * image.width * image.height);
    mem_free(image.texels);
    return LX_OK;
}

TEST(each_format_comes_back_and_survives_failed_allocations) {
    OWNED uint64_t *texels = noise(cx, 2 * 301 * 250);
    const Ktx2Format formats[] = {KTX2_RGBA8_UNORM, KTX2_RGBA8_SRGB, KTX2_RGBA16_SFLOAT, KTX2_RGBA32_SFLOAT};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        fail_each_allocation(fixture, round_trip, &(Ktx2Image){texels, formats[i], 301, 250});
}

TEST(the_descriptor_is_that_of_half_floats) {
    static const uint32_t EXPECTED[] = {92,         0, 0x00580002, 0x00010101, 0,          8, 0, //
                                        0xc00f0000, 0, 0xbf800000, 0x3f800000, 0xc10f0010, 0, 0xbf800000, 0x3f800000,
                                        0xc20f0020, 0, 0xbf800000, 0x3f800000, 0xcf0f0030, 0, 0xbf800000, 0x3f800000};
    OWNED Bytes file = small_file(cx);
    assert_memory_equal(file.at + 12, ((uint32_t[]){97, 2, 7, 5, 0, 0, 1, 1, 2}), 36);
    assert_int_equal(load_u32(file.at + DESCRIPTOR_AT + 4), sizeof EXPECTED);
    assert_memory_equal(file.at + load_u32(file.at + DESCRIPTOR_AT), EXPECTED, sizeof EXPECTED);
}

TEST(a_level_is_one_frame_and_the_same_for_any_thread_count) {
    OWNED uint64_t *texels = noise(cx, 1400 * 600);
    Ktx2Image image = {texels, KTX2_RGBA16_SFLOAT, 1400, 600};
    OWNED Bytes file = {0};
    assert_ok(cx, ktx2_encode(cx, &image, &file));
    size_t level = load_u64(file.at + LEVEL_AT);
    assert_int_equal(ZSTD_findFrameCompressedSize(file.at + level, file.count - level), file.count - level);
    assert_int_equal(ZSTD_getFrameContentSize(file.at + level, file.count - level), 8 * 1400 * 600);
    for (uint32_t threads = 1; threads < 8; threads += 4) {
        Context other;
        assert_true(context_open(&other, &LX_DESC(lx_app_desc, .threads = threads)));
        Bytes again = {0};
        assert_ok(&other, ktx2_encode(&other, &image, &again));
        assert_int_equal(again.count, file.count);
        assert_memory_equal(again.at, file.at, file.count);
        array_free(&again);
        context_close(&other);
    }
}

TEST(a_level_may_be_stored_plain) {
    OWNED Bytes file = small_file(cx);
    OWNED uint64_t *texels = noise(cx, 35);
    memcpy(file.at + LEVEL_AT, (uint64_t[]){file.count, 280}, 16);
    file.at[SCHEME_AT] = 0;
    bytes_append(cx, &file, texels, 280);
    Ktx2Image image;
    assert_ok(cx, ktx2_decode(cx, span_of(&file), &image));
    assert_memory_equal(image.texels, texels, 280);
    mem_free(image.texels);
}

TEST(bad_files_are_refused_in_little_memory) {
    OWNED Bytes file = small_file(cx);
    Ktx2Image image;
    for (size_t size = 0; size < file.count; size++) assert_false(ktx2_decode(cx, (Span){file.at, size}, &image));

    memcpy(file.at + WIDTH_AT, (uint32_t[]){16384, 16384}, 8);
    memcpy(file.at + LEVEL_AT + 16, &(uint64_t){UINT64_C(8) << 28}, 8);
    assert_false(ktx2_decode(cx, span_of(&file), &image));
    assert_contains(cx->error.message, "not of the image's size");
    assert_true(mem_peak_bytes(cx) < 1 << 20);

    file.at[HEIGHT_AT] = 1;
    assert_false(ktx2_decode(cx, span_of(&file), &image));
    assert_int_equal(cx->error.status, LX_ERROR_LIMIT);

    file.at[SCHEME_AT] = 1;
    assert_false(ktx2_decode(cx, span_of(&file), &image));
    assert_int_equal(cx->error.status, LX_ERROR_UNSUPPORTED);
}

TEST(a_large_black_page_is_not_mistaken_for_a_false_promise) {
    OWNED uint64_t *texels = NEW(cx, uint64_t, 3000 * 3000);
    OWNED Bytes file = {0};
    assert_ok(cx, ktx2_encode(cx, &(Ktx2Image){texels, KTX2_RGBA16_SFLOAT, 3000, 3000}, &file));
    assert_true(is_suspiciously_dense(8 * 3000 * 3000, file.count));
    Ktx2Image image;
    assert_ok(cx, ktx2_decode(cx, span_of(&file), &image));
    mem_free(image.texels);
}

RUN_TESTS(CASE(each_format_comes_back_and_survives_failed_allocations), CASE(the_descriptor_is_that_of_half_floats),
          CASE(a_level_is_one_frame_and_the_same_for_any_thread_count), CASE(a_level_may_be_stored_plain),
          CASE(bad_files_are_refused_in_little_memory), CASE(a_large_black_page_is_not_mistaken_for_a_false_promise))
