// A float's bits, read as an integer, approximate its logarithm. So dropping the low bits gives a constant relative
// error, and the difference of two channels approximates their log ratio, which hardly changes across a surface.
//
// The predictor is that of Weinberger, Seroussi and Sapiro, "The LOCO-I Lossless Image Compression Algorithm", 2000.
#include "formats/packed_image.h"

#include "asset/image.h"
#include "base/vector.h"
#include "formats/bytes.h"
#include "formats/zstandard.h"

#define IDENTIFIER "LXPK"
#define ZSTANDARD_LEVEL 9

typedef struct Header {
    char identifier[4];
    uint32_t format, width, height;
} Header;

// How a format's channels become codes of up to 15 bits.
typedef struct Coding {
    uint32_t size, shift;   // The bytes of a channel, and the bits that are dropped.
    uint32_t max_code, one; // The code of the largest finite value, and the bits of 1.
} Coding;

static Coding coding_of(uint32_t format) {
    switch (format) {
    case KTX2_RGBA8_UNORM:
    case KTX2_RGBA8_SRGB: return (Coding){1, 0, 0xff, 0xff};
    case KTX2_RGBA16_SFLOAT: return (Coding){2, 3, 0x7bff >> 3, 0x3c00};
    case KTX2_RGBA32_SFLOAT: return (Coding){4, 16, 0x7f7f, 0x3f800000};
    default: return (Coding){0};
    }
}

// Green comes first, and red and blue are stored as differences from it.
static const int CHANNELS[] = {1, 0, 2};

static int code_at(const Ktx2Image *image, Coding coding, size_t texel, int channel) {
    uint32_t bits = 0;
    memcpy(&bits, (const uint8_t *)image->texels + (4 * texel + channel) * coding.size, coding.size);
    if (coding.shift) bits &= UINT32_MAX >> (33 - 8 * coding.size); // Clears the sign of -0.
    return (int)minu((bits + (1u << coding.shift >> 1)) >> coding.shift, coding.max_code);
}

static void set_bits(const Ktx2Image *image, Coding coding, size_t texel, int channel, uint32_t bits) {
    memcpy((uint8_t *)image->texels + (4 * texel + channel) * coding.size, &bits, coding.size);
}

// The median edge detector. `row[x]` is the texel to the left, and `row[x + 1]` is still the one above.
static int predict(const int16_t *row, size_t x, int corner) {
    int left = row[x], above = row[x + 1];
    return clampi(left + above - corner, mini(left, above), maxi(left, above));
}

// Each writes or reads one channel's two planes: the low bytes of its residuals, and then the high ones.
static void encode_channel(const Ktx2Image *image, int channel, int16_t *row, uint8_t *planes) {
    Coding coding = coding_of(image->format);
    size_t count = (size_t)image->width * image->height;
    for (size_t texel = 0; texel < count;) {
        int corner = 0;
        for (size_t x = 0; x < image->width; x++, texel++) {
            int value = code_at(image, coding, texel, channel) - (channel == 1 ? 0 : code_at(image, coding, texel, 1));
            int16_t residual = (int16_t)(value - predict(row, x, corner));
            uint16_t zigzag = (uint16_t)(residual < 0 ? -2 * residual - 1 : 2 * residual);
            planes[texel] = zigzag & 0xff;
            planes[count + texel] = zigzag >> 8;
            corner = row[x + 1];
            row[x + 1] = (int16_t)value;
        }
    }
}

static void decode_channel(const Ktx2Image *image, int channel, int16_t *row, const uint8_t *planes) {
    Coding coding = coding_of(image->format);
    size_t count = (size_t)image->width * image->height;
    for (size_t texel = 0; texel < count;) {
        int corner = 0;
        for (size_t x = 0; x < image->width; x++, texel++) {
            int zigzag = planes[texel] | planes[count + texel] << 8;
            int16_t value = (int16_t)(predict(row, x, corner) + (zigzag & 1 ? -(zigzag + 1) / 2 : zigzag / 2));
            int code = value + (channel == 1 ? 0 : code_at(image, coding, texel, 1));
            set_bits(image, coding, texel, channel, (uint32_t)clampi(code, 0, (int)coding.max_code) << coding.shift);
            corner = row[x + 1];
            row[x + 1] = value;
        }
    }
}

bool packed_image_encode(Context *cx, const Ktx2Image *image, Bytes *file) {
    size_t count = (size_t)image->width * image->height;
    OWNED uint8_t *planes = NEW(cx, uint8_t, 6 * count);
    OWNED int16_t *rows = planes ? NEW(cx, int16_t, 3 * (image->width + 1)) : NULL;
    if (!rows) return false;
    for (size_t i = 0; i < 3; i++)
        encode_channel(image, CHANNELS[i], rows + i * (image->width + 1), planes + 2 * i * count);
    Header header = {IDENTIFIER, image->format, image->width, image->height};
    return bytes_append(cx, file, &header, sizeof header) &&
           zstandard_compress(cx, (Span){planes, 6 * count}, ZSTANDARD_LEVEL, file);
}

bool is_packed_image(Span file) { return span_has_at(file, 0, IDENTIFIER); }

bool packed_image_measure(Context *cx, Span file, Ktx2Image *image) {
    Header header;
    if (file.size < sizeof header) return fail(cx, LX_ERROR_BAD_FILE, "the packed image is cut off");
    memcpy(&header, file.at, sizeof header);
    if (!coding_of(header.format).size)
        return fail(cx, LX_ERROR_UNSUPPORTED, "the packed image has vkFormat %u, which is not plain RGBA",
                    header.format);
    *image = (Ktx2Image){NULL, header.format, header.width, header.height};
    return image_check_size(cx, header.width, header.height);
}

bool packed_image_decode(Context *cx, Span file, Ktx2Image *image) {
    if (!packed_image_measure(cx, file, image)) return false;
    Coding coding = coding_of(image->format);
    size_t count = (size_t)image->width * image->height;
    Span frame = {file.at + sizeof(Header), file.size - sizeof(Header)};
    OWNED uint8_t *planes = zstandard_decompress(cx, frame, 6 * count);
    OWNED int16_t *rows = planes ? NEW(cx, int16_t, 3 * (image->width + 1)) : NULL;
    image->texels = rows ? mem_alloc_raw(cx, 4 * count, coding.size) : NULL;
    if (!image->texels) return false;
    for (size_t i = 0; i < 3; i++)
        decode_channel(image, CHANNELS[i], rows + i * (image->width + 1), planes + 2 * i * count);
    for (size_t texel = 0; texel < count; texel++) set_bits(image, coding, texel, 3, coding.one);
    return true;
}
