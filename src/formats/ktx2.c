// The KTX File Format Specification 2.0, and the Khronos Data Format Specification 1.3 for the descriptor.
#include "formats/ktx2.h"

#include "asset/image.h"
#include "base/vector.h"
#include "formats/bytes.h"
#include "formats/zstandard.h"

#define ZSTANDARD_LEVEL 1

// The level index follows it.
typedef struct Header {
    char identifier[12];
    uint32_t format, type_size;
    uint32_t width, height, depth;
    uint32_t layer_count, face_count, level_count;
    uint32_t scheme;
    uint32_t descriptor_offset, descriptor_size;
    uint32_t key_values_offset, key_values_size;
    uint64_t global_data_offset, global_data_size;
} Header;

typedef struct Level {
    uint64_t offset, size, plain_size;
} Level;

typedef struct Sample {
    uint16_t bit_offset;
    uint8_t last_bit, channel;
    uint8_t position[4];
    uint32_t lower, upper;
} Sample;

// A file has only as many samples as its format.
typedef struct Descriptor {
    uint32_t total_size;
    uint32_t vendor_and_type;
    uint16_t version, block_size;
    uint8_t color_model, primaries, transfer, flags;
    uint8_t texel_block[4];
    uint8_t plane_sizes[8];
    Sample samples[4];
} Descriptor;

_Static_assert(sizeof(Header) == 80 && sizeof(Descriptor) == 92, "these are laid out as in the file");

enum { PRIMARIES_BT709 = 1, TRANSFER_LINEAR = 1, TRANSFER_SRGB = 2 };
enum { CHANNEL_ALPHA = 15, CHANNEL_BITS = 15, IS_LINEAR = 0x10, IS_SIGNED = 0x40, IS_FLOAT = 0x80 };

static uint32_t descriptor_size(uint32_t samples) { return offsetof(Descriptor, samples) + samples * sizeof(Sample); }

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

// ---- Writing ----

static Descriptor new_descriptor(Ktx2Model model, uint32_t samples, uint32_t block_bytes) {
    return (Descriptor){.total_size = descriptor_size(samples),
                        .version = 2,
                        .block_size = (uint16_t)(descriptor_size(samples) - sizeof(uint32_t)),
                        .color_model = (uint8_t)model,
                        .primaries = PRIMARIES_BT709,
                        .transfer = TRANSFER_LINEAR,
                        .plane_sizes = {(uint8_t)block_bytes}};
}

static Descriptor describe_texels(Ktx2Format format) {
    uint32_t bits = 8 * channel_size(format);
    bool floats = bits > 8, srgb = format == KTX2_RGBA8_SRGB;
    Descriptor descriptor = new_descriptor(KTX2_MODEL_RGBSDA, 4, 4 * channel_size(format));
    if (srgb) descriptor.transfer = TRANSFER_SRGB;
    for (uint32_t c = 0; c < 4; c++) {
        uint32_t channel = c < 3 ? c : CHANNEL_ALPHA | (srgb ? IS_LINEAR : 0);
        descriptor.samples[c] = (Sample){.bit_offset = (uint16_t)(c * bits),
                                         .last_bit = (uint8_t)(bits - 1),
                                         .channel = (uint8_t)(channel | (floats ? IS_SIGNED | IS_FLOAT : 0)),
                                         .lower = floats ? float_bits(-1) : 0,
                                         .upper = floats ? float_bits(1) : 255};
    }
    return descriptor;
}

static Descriptor describe_blocks(Ktx2Format format) {
    bool astc = format == KTX2_ASTC_4X4_SFLOAT;
    Descriptor descriptor = new_descriptor(astc ? KTX2_MODEL_ASTC : KTX2_MODEL_BC6H, 1, BLOCK_BYTES);
    descriptor.texel_block[0] = descriptor.texel_block[1] = BLOCK_SIDE - 1;
    descriptor.samples[0] = (Sample){.last_bit = 8 * BLOCK_BYTES - 1,
                                     .channel = astc ? IS_SIGNED | IS_FLOAT : IS_FLOAT,
                                     .lower = float_bits(astc ? -1 : 0),
                                     .upper = float_bits(1)};
    return descriptor;
}

static Header new_header(Ktx2Format format, uint32_t width, uint32_t height, uint32_t levels,
                         const Descriptor *descriptor) {
    Header header = {.format = format,
                     .type_size = maxu(channel_size(format), 1),
                     .width = width,
                     .height = height,
                     .face_count = 1,
                     .level_count = levels,
                     .descriptor_offset = sizeof header + levels * sizeof(Level),
                     .descriptor_size = descriptor->total_size};
    memcpy(header.identifier, KTX2_IDENTIFIER, sizeof header.identifier);
    return header;
}

bool ktx2_encode(Context *cx, const Ktx2Image *image, Bytes *file) {
    Descriptor descriptor = describe_texels(image->format);
    Header header = new_header(image->format, image->width, image->height, 1, &descriptor);
    header.scheme = KTX2_SCHEME_ZSTANDARD;
    Level level = {.offset = header.descriptor_offset + header.descriptor_size, .plain_size = plain_size(image)};
    size_t start = file->count;
    if (!bytes_append(cx, file, &header, sizeof header) || !bytes_append(cx, file, &level, sizeof level) ||
        !bytes_append(cx, file, &descriptor, descriptor.total_size) ||
        !zstandard_compress(cx, (Span){image->texels, plain_size(image)}, ZSTANDARD_LEVEL, file))
        return false;
    level.size = file->count - start - level.offset;
    memcpy(file->at + start + sizeof header, &level, sizeof level);
    return true;
}

// The index has the largest level first, and the data the smallest, from a multiple of a block's size.
bool ktx2_encode_blocks(Context *cx, Ktx2Format format, uint32_t width, uint32_t height, const Span *levels,
                        uint32_t level_count, Bytes *file) {
    static const uint8_t ZEROS[BLOCK_BYTES];
    Descriptor descriptor = describe_blocks(format);
    Header header = new_header(format, width, height, level_count, &descriptor);
    uint64_t end = header.descriptor_offset + header.descriptor_size, padding = -end % BLOCK_BYTES;
    end += padding;
    for (uint32_t i = 0; i < level_count; i++) end += levels[i].size;

    if (!array_reserve(cx, file, file->count + end) || !bytes_append(cx, file, &header, sizeof header)) return false;
    for (uint32_t i = 0; i < level_count; i++) {
        end -= levels[i].size;
        if (!bytes_append(cx, file, &(Level){end, levels[i].size, levels[i].size}, sizeof(Level))) return false;
    }
    if (!bytes_append(cx, file, &descriptor, descriptor.total_size) || !bytes_append(cx, file, ZEROS, padding))
        return false;
    for (uint32_t i = level_count; i--;)
        if (!bytes_append(cx, file, levels[i].at, levels[i].size)) return false;
    return true;
}

// ---- Reading ----

bool ktx2_damaged(Context *cx, const char *how) { return fail(cx, LX_ERROR_BAD_FILE, "bad KTX2: %s", how); }

static void read_descriptor(Span bytes, const Header *header, Ktx2File *file) {
    Descriptor descriptor = {0};
    if (!span_holds(bytes, header->descriptor_offset, header->descriptor_size)) return;
    memcpy(&descriptor, bytes.at + header->descriptor_offset, minu(header->descriptor_size, sizeof descriptor));
    file->model = descriptor.color_model;
    for (uint32_t i = 0; i < COUNT_OF(descriptor.samples); i++)
        if (descriptor_size(i + 1) <= sizeof descriptor.total_size + descriptor.block_size)
            file->last_channel = descriptor.samples[i].channel & CHANNEL_BITS;
}

bool ktx2_open(Context *cx, Span bytes, Ktx2File *file) {
    Header header;
    Level level;
    if (!span_has_at(bytes, 0, KTX2_IDENTIFIER)) return fail(cx, LX_ERROR_BAD_FILE, "not a KTX2 image");
    if (bytes.size < sizeof header + sizeof level) return ktx2_damaged(cx, "the file is cut off");
    memcpy(&header, bytes.at, sizeof header);
    memcpy(&level, bytes.at + sizeof header, sizeof level);
    if (!header.width || !header.height || header.depth || header.layer_count || header.face_count != 1)
        return ktx2_damaged(cx, "it is not one 2D image");
    if (!header.global_data_size) header.global_data_offset = 0;
    if (!span_holds(bytes, level.offset, level.size) ||
        !span_holds(bytes, header.global_data_offset, header.global_data_size))
        return ktx2_damaged(cx, "the file is cut off");
    *file = (Ktx2File){header.format,
                       header.scheme,
                       header.width,
                       header.height,
                       maxu(header.level_count, 1),
                       .global_data = {bytes.at + header.global_data_offset, header.global_data_size},
                       .level = {bytes.at + level.offset, level.size},
                       .level_plain_size = level.plain_size};
    read_descriptor(bytes, &header, file);
    bool is_etc1s = file->format == KTX2_BASIS && file->model == KTX2_MODEL_ETC1S;
    if (file->scheme != KTX2_SCHEME_NONE && file->scheme != (is_etc1s ? KTX2_SCHEME_BASIS_LZ : KTX2_SCHEME_ZSTANDARD))
        return fail(cx, LX_ERROR_UNSUPPORTED, "the KTX2 image has supercompression %u, not %s", file->scheme,
                    is_etc1s ? "BasisLZ" : "Zstandard");
    return image_check_size(cx, header.width, header.height);
}

void *ktx2_unpack_level(Context *cx, const Ktx2File *file, size_t size) {
    bool plain = file->scheme == KTX2_SCHEME_NONE;
    if (file->level_plain_size != size || (plain && file->level.size != size)) {
        ktx2_damaged(cx, "the level is not of the image's size");
        return NULL;
    }
    void *level = plain ? mem_copy(cx, file->level.at, size, 1) : zstandard_decompress(cx, file->level, size);
    if (!level) error_prefix(cx, "KTX2");
    return level;
}

static bool open_image(Context *cx, Span bytes, Ktx2File *file, Ktx2Image *image) {
    if (!ktx2_open(cx, bytes, file)) return false;
    if (!channel_size(file->format))
        return fail(cx, LX_ERROR_UNSUPPORTED, "the KTX2 image has vkFormat %u, which is not plain RGBA", file->format);
    *image = (Ktx2Image){NULL, file->format, file->width, file->height};
    return true;
}

bool ktx2_measure(Context *cx, Span file, Ktx2Image *image) { return open_image(cx, file, &(Ktx2File){0}, image); }

bool ktx2_decode(Context *cx, Span file, Ktx2Image *image) {
    Ktx2File opened;
    if (!open_image(cx, file, &opened, image)) return false;
    image->texels = ktx2_unpack_level(cx, &opened, plain_size(image));
    return image->texels != NULL;
}
