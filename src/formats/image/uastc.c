// UASTC LDR 4x4: the chapter "Universal ASTC Compressed Texture Images" of the Khronos Data Format Specification 1.4.
#include "formats/image/basis.h"

#include "base/pool.h"

#define PIXELS (BLOCK_SIDE * BLOCK_SIDE)
#define MAX_SUBSETS 3

// ---- Modes ----

// Each pixel's subset, by rows.
typedef const char Pattern[PIXELS + 1];

static Pattern ONE_SUBSET[] = {"0000000000000000"};

static Pattern TWO_SUBSETS[] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111", "1111111011101100",
    "0011011101111111", "1110110010000000", "1111111011001000", "0000000000010011", "1100100000000000",
    "0000000101111111", "1111111111101000", "1110100000000000", "1111111100000000", "0000111111111111",
    "1111111111110000", "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000", "1111011101110011",
    "0110011001100110", "1111000000001111", "1010101010101010", "1111000011110000", "1001001101101100"};

// Those that BC7 holds as three.
static Pattern OTHER_TWO_SUBSETS[] = {"0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011",
                                      "1111111100001111", "0100010001000100", "0001001111111111", "0111001100110011",
                                      "1100000000111100", "0111011100000000", "0000000011101110", "1100000000001100",
                                      "0111001100000000", "0000000111111111", "1111111111110110", "1100110011001000",
                                      "1111111110001000", "0011011011001000", "1111011100000000"};

static Pattern THREE_SUBSETS[] = {"0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
                                  "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
                                  "2012201220122012", "1111000022221111", "0022001100110022"};

typedef struct Mode {
    uint8_t code, code_bits;
    uint8_t hint_bits;     // They speed up transcoding to BC1 and ETC, and change no pixel.
    uint8_t channels;      // Luminance and alpha, RGB, or RGBA. 0 is a solid colour.
    uint8_t radix;         // An endpoint's channel has a trit (3), a quint (5) or neither (1),
    uint8_t endpoint_bits; // and then these bits.
    uint8_t weight_bits;
    uint8_t planes; // With two, one channel has weights of its own.
    uint8_t subsets, pattern_bits, pattern_count;
    Pattern *patterns;
} Mode;

#define SUBSETS(count, bits, patterns) count, bits, COUNT_OF(patterns), patterns
#define WHOLE SUBSETS(1, 0, ONE_SUBSET)

// By the specification's mode index.
static const Mode MODES[] = {
    {0x01, 4, 15, 3, 3, 6, 4, 1, WHOLE},
    {0x35, 6, 15, 3, 1, 8, 2, 1, WHOLE},
    {0x1d, 5, 15, 3, 1, 4, 3, 1, SUBSETS(2, 5, TWO_SUBSETS)},
    {0x03, 5, 15, 3, 3, 2, 2, 1, SUBSETS(3, 4, THREE_SUBSETS)},
    {0x13, 5, 15, 3, 5, 3, 2, 1, SUBSETS(2, 5, TWO_SUBSETS)},
    {0x0b, 5, 15, 3, 1, 8, 3, 1, WHOLE},
    {0x1b, 5, 15, 3, 5, 5, 2, 2, WHOLE},
    {0x07, 5, 15, 3, 5, 3, 2, 1, SUBSETS(2, 5, OTHER_TWO_SUBSETS)},
    {.code = 0x17, .code_bits = 5},
    {0x0f, 5, 23, 4, 1, 4, 2, 1, SUBSETS(2, 5, TWO_SUBSETS)},
    {0x02, 3, 17, 4, 3, 4, 4, 1, WHOLE},
    {0x00, 2, 17, 4, 3, 4, 2, 2, WHOLE},
    {0x06, 3, 17, 4, 3, 6, 3, 1, WHOLE},
    {0x1f, 5, 23, 4, 1, 8, 1, 2, WHOLE},
    {0x0d, 5, 23, 4, 1, 8, 2, 1, WHOLE},
    {0x05, 7, 23, 2, 1, 8, 4, 1, WHOLE},
    {0x15, 6, 23, 2, 1, 8, 2, 1, SUBSETS(2, 5, TWO_SUBSETS)},
    {0x25, 6, 23, 2, 1, 8, 2, 2, WHOLE},
    {0x09, 4, 15, 3, 1, 5, 5, 1, WHOLE},
};

// Null for the reserved one.
static const Mode *read_mode(BitReader *reader) {
    uint32_t bits = peek_bits(reader);
    for (const Mode *mode = MODES; mode < MODES + COUNT_OF(MODES); mode++) {
        if ((bits & ((1u << mode->code_bits) - 1)) != mode->code) continue;
        reader->position += mode->code_bits + mode->hint_bits;
        return mode;
    }
    return NULL;
}

// ---- Endpoints ----

// ASTC's "Endpoint Unquantization", in nine bits. The lowest bit mirrors the value, each of the others adds its share
// of the range, and the trit or quint fills the steps between those.
static uint8_t unquantize(const Mode *mode, uint32_t digit, uint32_t bits) {
    static const struct Range {
        uint16_t digit_step, bit_steps[5];
    } RANGES[] = {
        // By the number of bits. UASTC has even ones with a trit, and odd ones with a quint.
        [2] = {93, {0x116}},
        [3] = {26, {0x082, 0x105}},
        [4] = {22, {0x041, 0x082, 0x104}},
        [5] = {6, {0x020, 0x040, 0x080, 0x101}},
        [6] = {5, {0x010, 0x020, 0x040, 0x080, 0x101}},
    };
    if (mode->radix == 1) return (uint8_t)replicate_bits(bits, mode->endpoint_bits, 8);
    const struct Range *range = &RANGES[mode->endpoint_bits];
    uint32_t value = digit * range->digit_step, mirror = bits & 1 ? 0x1ff : 0;
    for (uint32_t i = 1; i < mode->endpoint_bits; i++) value += (bits >> i & 1) * range->bit_steps[i - 1];
    return (uint8_t)((mirror & 0x80) | (value ^ mirror) >> 2);
}

// All the trits or quints come first, packed five or three to a number.
static void read_digits(BitReader *reader, uint32_t radix, uint32_t count, uint8_t *digits) {
    uint32_t most = radix == 3 ? 5 : 3;
    for (uint32_t first = 0; first < count; first += most) {
        uint32_t size = count - first < most ? count - first : most;
        uint32_t packed = read_bits(reader, radix == 3 ? (8 * size + 4) / 5 : (7 * size + 2) / 3);
        for (uint32_t i = 0; i < size; i++, packed /= radix) digits[first + i] = (uint8_t)(packed % radix);
    }
}

// The low and the high value of each channel of each subset.
typedef struct Endpoints {
    uint8_t of[MAX_SUBSETS][4][2];
} Endpoints;

static Endpoints read_endpoints(BitReader *reader, const Mode *mode) {
    uint8_t values[sizeof(Endpoints)] = {0};
    uint32_t count = 2u * mode->channels * mode->subsets;
    if (mode->radix > 1) read_digits(reader, mode->radix, count, values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = unquantize(mode, values[i], read_bits(reader, mode->endpoint_bits));

    Endpoints endpoints;
    memset(&endpoints, 255, sizeof endpoints);
    for (size_t subset = 0; subset < mode->subsets; subset++)
        for (size_t c = 0; c < (mode->channels == 3 ? 3 : 4); c++) {
            size_t stored = mode->channels == 2 ? c / 3 : c;
            memcpy(endpoints.of[subset][c], &values[2 * (subset * mode->channels + stored)], 2);
        }
    return endpoints;
}

// ---- Blocks ----

// From 0 to 64. That of a subset's first pixel has no highest bit.
static uint32_t read_weight(BitReader *reader, const Mode *mode, bool is_anchor) {
    uint32_t weight = replicate_bits(read_bits(reader, mode->weight_bits - is_anchor), mode->weight_bits, 6);
    return weight + (weight > 32);
}

// False for a block that is not valid.
static bool decode_block(const uint8_t *bytes, PixelBlock *block) {
    enum { ALPHA = 3, NO_CHANNEL };
    BitReader reader = {.bytes = {bytes, BLOCK_BYTES}};
    const Mode *mode = read_mode(&reader);
    if (!mode) return false;
    if (!mode->channels) {
        for (int c = 0; c < 4; c++) block->pixels[0][c] = (uint8_t)read_bits(&reader, 8);
        for (int i = 1; i < PIXELS; i++) memcpy(block->pixels[i], block->pixels[0], 4);
        return true;
    }
    uint32_t pattern = read_bits(&reader, mode->pattern_bits);
    if (pattern >= mode->pattern_count) return false;
    uint32_t apart = mode->planes == 1 ? NO_CHANNEL : mode->channels == 2 ? ALPHA : read_bits(&reader, 2);
    Endpoints endpoints = read_endpoints(&reader, mode);

    uint32_t subsets_seen = 0;
    for (int i = 0; i < PIXELS; i++) {
        uint32_t subset = (uint32_t)(mode->patterns[pattern][i] - '0'), weights[2] = {0};
        for (int plane = 0; plane < mode->planes; plane++)
            weights[plane] = read_weight(&reader, mode, !(subsets_seen >> subset & 1));
        subsets_seen |= 1u << subset;
        for (uint32_t c = 0; c < 4; c++) {
            const uint8_t *ends = endpoints.of[subset][c];
            uint32_t weight = weights[c == apart];
            block->pixels[i][c] = (uint8_t)((0x101 * (ends[0] * (64 - weight) + ends[1] * weight) + 32) >> 14);
        }
    }
    return true;
}

typedef struct Decoding {
    const uint8_t *blocks;
    const Raster *raster;
} Decoding;

// The specification would have a bad block magenta, which a bake would spread over the room.
static bool decode_row(Context *cx, void *user, size_t row) {
    const Decoding *decoding = user;
    uint32_t count = blocks_along(decoding->raster->width);
    for (uint32_t x = 0; x < count; x++) {
        PixelBlock block;
        if (!decode_block(decoding->blocks + BLOCK_BYTES * (row * count + x), &block))
            return ktx2_damaged(cx, "a UASTC block is damaged");
        store_block(decoding->raster, x, (uint32_t)row, &block);
    }
    return true;
}

bool uastc_read(Context *cx, const Ktx2File *file, const Raster *raster) {
    size_t rows = blocks_along(raster->height);
    OWNED uint8_t *blocks = ktx2_unpack_level(cx, file, BLOCK_BYTES * rows * blocks_along(raster->width));
    // Without a stride it is enough to know that the blocks are all there.
    return blocks && (!raster->stride || parallel_for(cx, rows, decode_row, &(Decoding){blocks, raster}));
}
