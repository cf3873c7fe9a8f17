// The KTX File Format Specification 2.0, and the Khronos Data Format Specification 1.3 for the descriptor.
#include "formats/ktx2.h"

#include "asset/image.h"
#include "base/vector.h"
#include "formats/bytes.h"
#include "formats/zstandard.h"

#define IDENTIFIER "\xabKTX 20\xbb\r\n\x1a\n"

enum { SCHEME_NONE = 0, SCHEME_ZSTANDARD = 2 };

#define ZSTANDARD_LEVEL 1

// With the first entry of the level index.
typedef struct Header {
    char identifier[12];
    uint32_t format, type_size;
    uint32_t width, height, depth;
    uint32_t layer_count, face_count, level_count;
    uint32_t scheme;
    uint32_t descriptor_offset, descriptor_size;
    uint32_t key_values_offset, key_values_size;
    uint64_t global_data_offset, global_data_size;
    uint64_t level_offset, level_size, level_plain_size;
} Header;

typedef struct Descriptor {
    uint32_t total_size;
    uint32_t vendor_and_type;
    uint16_t version, block_size;
    uint8_t color_model, primaries, transfer, flags;
    uint8_t texel_block[4];
    uint8_t plane_sizes[8];
    struct Sample {
        uint16_t bit_offset;
        uint8_t last_bit, channel;
        uint8_t position[4];
        uint32_t lower, upper;
    } samples[4];
} Descriptor;

_Static_assert(sizeof(Header) == 104 && sizeof(Descriptor) == 92, "these are laid out as in the file");

// In bytes, or 0 for an unknown format.
static uint32_t channel_size(uint32_t format) {
    switch (format) {
    case KTX2_RGBA8_UNORM:
    case KTX2_RGBA8_SRGB: return 1;
    case KTX2_RGBA16_SFLOAT: return 2;
    case KTX2_RGBA32_SFLOAT: return 4;
    default: return 0;
    }
}

static size_t plain_size(const Ktx2Image *image) {
    return (size_t)4 * channel_size(image->format) * image->width * image->height;
}

static Descriptor describe(Ktx2Format format) {
    enum { MODEL_RGBSDA = 1, PRIMARIES_BT709 = 1, TRANSFER_LINEAR = 1, TRANSFER_SRGB = 2 };
    enum { CHANNEL_ALPHA = 15, IS_LINEAR = 0x10, IS_SIGNED = 0x40, IS_FLOAT = 0x80 };
    uint32_t bits = 8 * channel_size(format);
    bool floats = bits > 8, srgb = format == KTX2_RGBA8_SRGB;
    Descriptor descriptor = {.total_size = sizeof descriptor,
                             .version = 2,
                             .block_size = sizeof descriptor - sizeof descriptor.total_size,
                             .color_model = MODEL_RGBSDA,
                             .primaries = PRIMARIES_BT709,
                             .transfer = srgb ? TRANSFER_SRGB : TRANSFER_LINEAR,
                             .plane_sizes = {(uint8_t)(4 * channel_size(format))}};
    for (uint32_t c = 0; c < 4; c++) {
        uint32_t channel = c < 3 ? c : CHANNEL_ALPHA | (srgb ? IS_LINEAR : 0);
        descriptor.samples[c] = (struct Sample){.bit_offset = (uint16_t)(c * bits),
                                                .last_bit = (uint8_t)(bits - 1),
                                                .channel = (uint8_t)(channel | (floats ? IS_SIGNED | IS_FLOAT : 0)),
                                                .lower = floats ? float_bits(-1) : 0,
                                                .upper = floats ? float_bits(1) : 255};
    }
    return descriptor;
}

bool ktx2_encode(Context *cx, const Ktx2Image *image, Bytes *file) {
    Descriptor descriptor = describe(image->format);
    Header header = {.format = image->format,
                     .type_size = channel_size(image->format),
                     .width = image->width,
                     .height = image->height,
                     .face_count = 1,
                     .level_count = 1,
                     .scheme = SCHEME_ZSTANDARD,
                     .descriptor_offset = sizeof header,
                     .descriptor_size = sizeof descriptor,
                     .level_offset = sizeof header + sizeof descriptor,
                     .level_plain_size = plain_size(image)};
    memcpy(header.identifier, IDENTIFIER, sizeof header.identifier);
    size_t start = file->count;
    if (!bytes_append(cx, file, &header, sizeof header) || !bytes_append(cx, file, &descriptor, sizeof descriptor) ||
        !zstandard_compress(cx, (Span){image->texels, plain_size(image)}, ZSTANDARD_LEVEL, file))
        return false;
    header.level_size = file->count - start - header.level_offset;
    memcpy(file->at + start, &header, sizeof header);
    return true;
}

static bool damaged(Context *cx, const char *how) { return fail(cx, LX_ERROR_BAD_FILE, "bad KTX2: %s", how); }

static bool read_header(Context *cx, Span file, Header *header, Ktx2Image *image) {
    if (!span_has_at(file, 0, IDENTIFIER)) return fail(cx, LX_ERROR_BAD_FILE, "not a KTX2 image");
    if (file.size < sizeof *header) return damaged(cx, "the file is cut off");
    memcpy(header, file.at, sizeof *header);
    if (!channel_size(header->format))
        return fail(cx, LX_ERROR_UNSUPPORTED, "the KTX2 image has vkFormat %u, which is not plain RGBA",
                    header->format);
    if (header->scheme != SCHEME_NONE && header->scheme != SCHEME_ZSTANDARD)
        return fail(cx, LX_ERROR_UNSUPPORTED, "the KTX2 image has supercompression %u, not Zstandard", header->scheme);
    if (!header->width || !header->height || header->depth || header->layer_count || header->face_count != 1)
        return damaged(cx, "it is not one 2D image");
    if (!span_holds(file, header->level_offset, header->level_size)) return damaged(cx, "the file is cut off");
    *image = (Ktx2Image){NULL, header->format, header->width, header->height};
    return image_check_size(cx, header->width, header->height);
}

bool ktx2_measure(Context *cx, Span file, Ktx2Image *image) {
    Header header;
    return read_header(cx, file, &header, image);
}

bool ktx2_decode(Context *cx, Span file, Ktx2Image *image) {
    Header header;
    if (!read_header(cx, file, &header, image)) return false;
    Span level = {file.at + header.level_offset, header.level_size};
    size_t size = plain_size(image);
    if (header.level_plain_size != size || (header.scheme == SCHEME_NONE && level.size != size))
        return damaged(cx, "the level is not of the image's size");
    image->texels =
        header.scheme == SCHEME_NONE ? mem_copy(cx, level.at, size, 1) : zstandard_decompress(cx, level, size);
    return image->texels || fail_within(cx, "KTX2");
}
