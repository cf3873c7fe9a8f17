// tests/web_tools/basis.js holds every pixel of these files to Basis Universal's own transcoder.
#include "support/gltf_builder.h"

#include "formats/bytes.h"
#include "formats/image_file.h"
#include "formats/ktx2.h"

#include <stdio.h>

// Where the specification puts things.
enum { FORMAT_AT = 12, WIDTH_AT = 20, FACES_AT = 36, SCHEME_AT = 44, DESCRIPTOR_AT = 48, GLOBAL_DATA_AT = 64 };
enum { LEVEL_AT = 80, MODEL_IN_DESCRIPTOR = 12, CHANNEL_IN_DESCRIPTOR = 31, SAMPLE_SIZE = 16 };

static const char *const SAMPLES[] = {"etc1s", "etc1s_alpha_mipmaps", "uastc", "uastc_alpha_zstandard"};

static Bytes sample(Context *cx, const char *name) {
    char path[512];
    Bytes file = {0};
    snprintf(path, sizeof path, TESTS_FOLDER "/fuzz/basis/%s.ktx2", name);
    assert_ok(cx, file_read(cx, path, SIZE_MAX, &file));
    return file;
}

static Image *decode(Context *cx, const Bytes *file) {
    Image *image = image_decode(cx, "", span_of(file));
    assert_ok(cx, image);
    return image;
}

static void assert_not_read(Context *cx, const Bytes *file, lx_status status, const char *message) {
    assert_null(image_decode(cx, "", span_of(file)));
    assert_contains(cx->error.message, message);
    assert_int_equal(cx->error.status, status);
}

// The samples were encoded from a picture whose red rises to the right, and whose green rises downward.
static lx_status decode_ramps(Fixture *fixture, void *user) {
    HELD Image *image = image_decode(&fixture->cx, "", span_of(user));
    if (!image) return fixture->cx.error.status;
    const uint8_t *pixel = image->pixels;
    double error = 0;
    for (uint32_t y = 0; y < image->height; y++)
        for (uint32_t x = 0; x < image->width; x++, pixel += 4)
            error += fabs(pixel[0] - 255.0 * x / image->width) + fabs(pixel[1] - 255.0 * y / image->height);
    assert_near(error / (2 * image->width * image->height), 0, 20);
    return LX_OK;
}

TEST(both_kinds_are_read_and_survive_failed_allocations) {
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        OWNED Bytes file = sample(cx, SAMPLES[i]);
        assert_string_equal(image_media_type(span_of(&file)), "image/ktx2");
        fail_each_allocation(fixture, decode_ramps, &file);
    }
}

TEST(plain_bytes_are_read) {
    uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    OWNED Bytes file = {0};
    assert_ok(cx, ktx2_encode(cx, &(Ktx2Image){pixels, KTX2_RGBA8_SRGB, 1, 2}, &file));
    HELD Image *image = decode(cx, &file);
    assert_memory_equal(image->pixels, pixels, sizeof pixels);
}

TEST(green_comes_back_from_alpha_and_completes_a_normal) {
    static const struct {
        const char *name;
        uint8_t sample, channel;
    } KINDS[] = {{"etc1s_alpha_mipmaps", 1, 4}, {"uastc_alpha_zstandard", 0, 5}};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        OWNED Bytes file = sample(cx, KINDS[i].name);
        HELD Image *stored = decode(cx, &file);
        file.at[load_u32(file.at + DESCRIPTOR_AT) + CHANNEL_IN_DESCRIPTOR + SAMPLE_SIZE * KINDS[i].sample] =
            KINDS[i].channel;
        HELD Image *normals = decode(cx, &file);
        for (size_t at = 0; at < image_size(stored); at += 4) {
            const uint8_t *from = (uint8_t *)stored->pixels + at, *to = (uint8_t *)normals->pixels + at;
            assert_true(to[0] == from[0] && to[1] == from[3] && to[3] == 255);
            vec3 normal = vec3(to[0], to[1], to[2]) / 127.5f - 1;
            if (to[2] > 128) assert_near(length(normal), 1, 0.01);
        }
    }
}

TEST(a_file_that_is_cut_off_is_refused) {
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        OWNED Bytes file = sample(cx, SAMPLES[i]);
        while (--file.count >= strlen(KTX2_IDENTIFIER)) assert_not_read(cx, &file, LX_ERROR_BAD_FILE, "cut off");
    }
}

TEST(damage_to_any_byte_gives_an_image_or_an_error) {
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        OWNED Bytes file = sample(cx, SAMPLES[i]);
        size_t refused = 0;
        for (size_t at = FACES_AT; at < file.count; at++) {
            file.at[at] ^= 0x45;
            cx->error = (lx_error){0};
            HELD Image *image = image_decode(cx, "", span_of(&file));
            if (!image) assert_contains(cx->error.message, "KTX2");
            refused += !image;
            file.at[at] ^= 0x45;
        }
        assert_true(refused > 10);
    }
}

TEST(each_fault_is_named) {
    OWNED Bytes uastc = sample(cx, "uastc");
    uastc.at[load_u64(uastc.at + LEVEL_AT)] = 0x45; // The reserved mode.
    assert_not_read(cx, &uastc, LX_ERROR_BAD_FILE, "a UASTC block is damaged");
    uastc.at[load_u32(uastc.at + DESCRIPTOR_AT) + MODEL_IN_DESCRIPTOR] = 167; // UASTC HDR.
    assert_not_read(cx, &uastc, LX_ERROR_UNSUPPORTED, "colour model 167; encode it as ETC1S or as UASTC");
    uastc.at[FORMAT_AT] = 145; // BC7.
    assert_not_read(cx, &uastc, LX_ERROR_UNSUPPORTED, "vkFormat 145");
    uastc.at[SCHEME_AT] = 3;
    assert_not_read(cx, &uastc, LX_ERROR_UNSUPPORTED, "supercompression 3");
    uastc.at[FACES_AT] = 6;
    assert_not_read(cx, &uastc, LX_ERROR_BAD_FILE, "not one 2D image");

    OWNED Bytes etc1s = sample(cx, "etc1s");
    memcpy(etc1s.at + WIDTH_AT, (uint32_t[]){16384, 16384}, 8);
    assert_not_read(cx, &etc1s, LX_ERROR_BAD_FILE, "a slice is damaged");
    assert_true(mem_peak_bytes(cx) < 4 << 20);
    memset(etc1s.at + load_u64(etc1s.at + GLOBAL_DATA_AT), 0xff, 2);
    assert_not_read(cx, &etc1s, LX_ERROR_BAD_FILE, "the endpoints are damaged");
}

TEST(a_gltf_texture_needs_no_fallback) {
    GLTF_BUILDER(gltf);
    OWNED Bytes file = sample(cx, "etc1s");
    HELD Image *expected = decode(cx, &file);
    write_file(fixture, "wall.ktx2", file.at, file.count);
    builder_edit(gltf, PRIMITIVE "/material=0; materials/0/pbrMetallicRoughness/baseColorTexture/index=0; "
                                 "images/0={'uri': 'wall.ktx2'}; textures/0/extensions/KHR_texture_basisu/source=0; "
                                 "extensionsUsed=['KHR_texture_basisu']; extensionsRequired=['KHR_texture_basisu']");
    builder_load(gltf);
    assert_null(strstr(fixture->log, "basisu"));
    assert_memory_equal(builder_primitive(gltf, "thing")->material->textures[TEXTURE_BASE_COLOR].image->pixels,
                        expected->pixels, image_size(expected));
}

RUN_TESTS(CASE(both_kinds_are_read_and_survive_failed_allocations), CASE(plain_bytes_are_read),
          CASE(green_comes_back_from_alpha_and_completes_a_normal), CASE(a_file_that_is_cut_off_is_refused),
          CASE(damage_to_any_byte_gives_an_image_or_an_error), CASE(each_fault_is_named),
          CASE(a_gltf_texture_needs_no_fallback))
