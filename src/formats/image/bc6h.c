// An encoder of unsigned BC6H: the chapter "BPTC Compressed Texture Image Formats" of the Khronos Data Format
// Specification 1.3.
//
// The format interpolates the bits of half floats, which are nearly their logarithm. The fit is made in that space too,
// so an error is relative, and dark texels count as much as bright ones.
#include "formats/image/block_encoders.h"

#include "base/pool.h"
#include "shaders/layout/math.h"

#define TEXELS (BLOCK_SIDE * BLOCK_SIDE)
#define ALL_TEXELS 0xffffu
#define UNIT (64.0f / 31) // Of the space in which endpoints are interpolated, for one step of a half float.
#define LARGEST 65535

// A block that one region fits to 1 %, in the root of the mean square, is not tried with two.
#define CLOSE_ERROR (3 * TEXELS * (15 * UNIT) * (15 * UNIT))
#define PARTITIONS_TRIED 2
#define REFINEMENTS 2

// ---- The format ----

// The channels of endpoints W and X of the first region, and of Y and Z of the second.
enum { RW = 1, GW, BW, RX, GX, BX, RY, GY, BY, RZ, GZ, BZ };

// A run of a channel's bits, which is stored from bit `first` to bit `last`, either up or down.
typedef struct BitRun {
    uint8_t channel, first, last;
} BitRun;

typedef struct Mode {
    uint8_t code, code_bits, regions;
    uint8_t bits;          // Of an endpoint's channel.
    uint8_t delta_bits[3]; // Of those after W, which are differences from it. Zeros where they are stored whole.
    BitRun layout[24];
} Mode;

// Of the modes with two regions, those that favour green or blue are left out, and so are the finest, whose blocks
// one region fits.
// clang-format off
static const Mode MODES[] = {
    {0x0f, 5, 1, 16, {4, 4, 4}, {{RW,0,9}, {GW,0,9}, {BW,0,9}, {RX,0,3}, {RW,15,10}, {GX,0,3}, {GW,15,10}, {BX,0,3}, {BW,15,10}}},
    {0x0b, 5, 1, 12, {8, 8, 8}, {{RW,0,9}, {GW,0,9}, {BW,0,9}, {RX,0,7}, {RW,11,10}, {GX,0,7}, {GW,11,10}, {BX,0,7}, {BW,11,10}}},
    {0x07, 5, 1, 11, {9, 9, 9}, {{RW,0,9}, {GW,0,9}, {BW,0,9}, {RX,0,8}, {RW,10,10}, {GX,0,8}, {GW,10,10}, {BX,0,8}, {BW,10,10}}},
    {0x03, 5, 1, 10, {0}, {{RW,0,9}, {GW,0,9}, {BW,0,9}, {RX,0,9}, {GX,0,9}, {BX,0,9}}},
    {0x00, 2, 2, 10, {5, 5, 5}, {{GY,4,4}, {BY,4,4}, {BZ,4,4}, {RW,0,9}, {GW,0,9}, {BW,0,9}, {RX,0,4}, {GZ,4,4},
                                 {GY,0,3}, {GX,0,4}, {BZ,0,0}, {GZ,0,3}, {BX,0,4}, {BZ,1,1}, {BY,0,3}, {RY,0,4},
                                 {BZ,2,2}, {RZ,0,4}, {BZ,3,3}}},
    {0x0e, 5, 2, 9, {5, 5, 5},  {{RW,0,8}, {BY,4,4}, {GW,0,8}, {GY,4,4}, {BW,0,8}, {BZ,4,4}, {RX,0,4}, {GZ,4,4},
                                 {GY,0,3}, {GX,0,4}, {BZ,0,0}, {GZ,0,3}, {BX,0,4}, {BZ,1,1}, {BY,0,3}, {RY,0,4},
                                 {BZ,2,2}, {RZ,0,4}, {BZ,3,3}}},
    {0x12, 5, 2, 8, {6, 5, 5},  {{RW,0,7}, {GZ,4,4}, {BY,4,4}, {GW,0,7}, {BZ,2,2}, {GY,4,4}, {BW,0,7}, {BZ,3,4},
                                 {RX,0,5}, {GY,0,3}, {GX,0,4}, {BZ,0,0}, {GZ,0,3}, {BX,0,4}, {BZ,1,1}, {BY,0,3},
                                 {RY,0,5}, {RZ,0,5}}},
    {0x01, 2, 2, 7, {6, 6, 6},  {{GY,5,5}, {GZ,4,5}, {RW,0,6}, {BZ,0,1}, {BY,4,4}, {GW,0,6}, {BY,5,5}, {BZ,2,2},
                                 {GY,4,4}, {BW,0,6}, {BZ,3,3}, {BZ,5,4}, {RX,0,5}, {GY,0,3}, {GX,0,5}, {GZ,0,3},
                                 {BX,0,5}, {BY,0,3}, {RY,0,5}, {RZ,0,5}}},
    {0x1e, 5, 2, 6, {0},        {{RW,0,5}, {GZ,4,4}, {BZ,0,1}, {BY,4,4}, {GW,0,5}, {GY,5,5}, {BY,5,5}, {BZ,2,2},
                                 {GY,4,4}, {BW,0,5}, {GZ,5,5}, {BZ,3,3}, {BZ,5,4}, {RX,0,5}, {GY,0,3}, {GX,0,5},
                                 {GZ,0,3}, {BX,0,5}, {BY,0,3}, {RY,0,5}, {RZ,0,5}}},
};
// clang-format on

typedef struct Partition {
    uint16_t second; // A bit for each texel of the second region.
    uint8_t anchor;  // That region's texel whose index has no highest bit. The first region's is texel 0.
} Partition;

static const Partition ONE_REGION = {0, 0};
static const Partition PARTITIONS[] = {
    {0xcccc, 15}, {0x8888, 15}, {0xeeee, 15}, {0xecc8, 15}, {0xc880, 15}, {0xfeec, 15}, {0xfec8, 15}, {0xec80, 15},
    {0xc800, 15}, {0xffec, 15}, {0xfe80, 15}, {0xe800, 15}, {0xffe8, 15}, {0xff00, 15}, {0xfff0, 15}, {0xf000, 15},
    {0xf710, 15}, {0x008e, 2},  {0x7100, 8},  {0x08ce, 2},  {0x008c, 2},  {0x7310, 8},  {0x3100, 8},  {0x8cce, 15},
    {0x088c, 2},  {0x3110, 8},  {0x6666, 2},  {0x366c, 2},  {0x17e8, 8},  {0x0ff0, 8},  {0x718e, 2},  {0x399c, 2}};

static uint32_t index_bits(const Mode *mode) { return mode->regions == 1 ? 4 : 3; }

static uint32_t texels_of(const Partition *partition, size_t region) {
    return region ? partition->second : ALL_TEXELS & ~partition->second;
}

static bool is_anchor(const Partition *partition, uint32_t texel) { return !texel || texel == partition->anchor; }

// The second endpoint's share, which is a whole number of 64ths.
static float index_weight(uint32_t index, uint32_t last) {
    uint32_t weight = (64 * index + last / 2) / last;
    return (float)weight / 64;
}

static int quantize(float value, int bits) { return (int)clampf(value, 0, LARGEST) >> (16 - bits); }

static float unquantize(int code, int bits) {
    if (bits == 16 || !code) return (float)code;
    return (float)(code == (1 << bits) - 1 ? LARGEST : (2 * code + 1) << (15 - bits));
}

// ---- Lines through a region's texels ----

typedef struct Line {
    vec3 ends[2];
} Line;

#define FOR_EACH_OF(mask) \
    for (uint32_t rest = (mask), i; rest && (i = (uint32_t)__builtin_ctz(rest), 1); rest &= rest - 1)

// Along the principal axis, by power iteration, with the anchor nearer to its first end. Adds to `error` about what
// eight steps along it would leave.
static Line principal_line(const vec3 *texels, uint32_t mask, uint32_t anchor, float *error) {
    vec3 mean = {0}, covariance[3] = {0}, axis = {0};
    float count = (float)__builtin_popcount(mask), low = 0, high = 0;
    FOR_EACH_OF(mask) mean += texels[i] / count;
    FOR_EACH_OF(mask) {
        vec3 offset = texels[i] - mean;
        for (int c = 0; c < 3; c++) covariance[c] += offset * offset[c];
        if (dot(offset, offset) > dot(axis, axis)) axis = offset;
    }
    if (dot(axis, axis) < 1) return (Line){{mean, mean}};
    for (int step = 0; step < 2; step++)
        axis = normalize(covariance[0] * axis[0] + covariance[1] * axis[1] + covariance[2] * axis[2]);
    FOR_EACH_OF(mask) {
        vec3 offset = texels[i] - mean;
        float along = dot(offset, axis);
        low = minf(low, along);
        high = maxf(high, along);
        *error += dot(offset, offset) - along * along;
    }
    *error += count * (high - low) * (high - low) / (7 * 7 * 12);
    if (dot(texels[anchor] - mean, axis) > (low + high) / 2) SWAP(low, high);
    return (Line){{mean + axis * low, mean + axis * high}};
}

// Moves the ends to where these indices would err least.
static void refit_line(const vec3 *texels, uint32_t mask, const uint8_t *indices, uint32_t last, Line *line) {
    float aa = 0, ab = 0, bb = 0;
    vec3 toward_a = {0}, toward_b = {0};
    FOR_EACH_OF(mask) {
        float b = index_weight(indices[i], last), a = 1 - b;
        aa += a * a, ab += a * b, bb += b * b;
        toward_a += texels[i] * a, toward_b += texels[i] * b;
    }
    float determinant = aa * bb - ab * ab;
    if (determinant < 1e-3f) return; // All have one index.
    *line = (Line){{(toward_a * bb - toward_b * ab) / determinant, (toward_b * aa - toward_a * ab) / determinant}};
}

// ---- Blocks ----

typedef struct Block {
    const Mode *mode;
    const Partition *partition;
    int endpoints[4][3]; // Quantised, and whole.
    uint8_t indices[TEXELS];
    float error;
} Block;

// A difference that its bits cannot hold is clamped, which shows in the error.
static void quantize_endpoints(const Line *lines, Block *block, Line *stored) {
    const Mode *mode = block->mode;
    for (int end = 0; end < 2 * mode->regions; end++)
        for (int c = 0; c < 3; c++) {
            int code = quantize(lines[end / 2].ends[end % 2][c], mode->bits);
            if (end && mode->delta_bits[c]) {
                int base = block->endpoints[0][c], reach = 1 << (mode->delta_bits[c] - 1);
                code = mini(maxi(code, base - reach), base + reach - 1);
            }
            block->endpoints[end][c] = code;
            stored[end / 2].ends[end % 2][c] = unquantize(code, mode->bits);
        }
}

// Keeps the block of this mode and these lines, if it is the best yet.
static void try_block(const vec3 *texels, const Mode *mode, const Partition *partition, const Line *lines,
                      Block *best) {
    Block block = {.mode = mode, .partition = partition};
    Line stored[2] = {0};
    quantize_endpoints(lines, &block, stored);
    uint32_t last = (1u << index_bits(mode)) - 1;
    for (uint32_t i = 0; i < TEXELS && block.error < best->error; i++) {
        const Line *line = &stored[partition->second >> i & 1];
        vec3 span = line->ends[1] - line->ends[0], offset = texels[i] - line->ends[0];
        float steps = (float)last * dot(offset, span) / maxf(dot(span, span), 1);
        uint32_t most = is_anchor(partition, i) ? last / 2 : last;
        block.indices[i] = (uint8_t)clampf(steps + 0.5f, 0, (float)most);
        vec3 miss = offset - span * index_weight(block.indices[i], last);
        block.error += dot(miss, miss);
    }
    if (block.error < best->error) *best = block;
}

static Block fit_partition(const vec3 *texels, const Partition *partition) {
    size_t regions = partition->second ? 2 : 1;
    Line lines[2];
    for (size_t r = 0; r < regions; r++)
        lines[r] = principal_line(texels, texels_of(partition, r), r ? partition->anchor : 0, &(float){0});
    Block best = {.error = INFINITY};
    for (int round = 0; round <= REFINEMENTS; round++) {
        float error = best.error;
        for (const Mode *mode = MODES; mode < MODES + COUNT_OF(MODES); mode++)
            if (mode->regions == regions) try_block(texels, mode, partition, lines, &best);
        if (!(best.error < error)) break;
        for (size_t r = 0; r < regions; r++)
            refit_line(texels, texels_of(partition, r), best.indices, (1u << index_bits(best.mode)) - 1, &lines[r]);
    }
    return best;
}

static Block fit_block(const vec3 *texels) {
    Block best = fit_partition(texels, &ONE_REGION);
    if (best.error < CLOSE_ERROR) return best;
    float estimates[COUNT_OF(PARTITIONS)] = {0};
    for (size_t i = 0; i < COUNT_OF(PARTITIONS); i++)
        for (size_t r = 0; r < 2; r++) principal_line(texels, texels_of(&PARTITIONS[i], r), 0, &estimates[i]);
    for (int tried = 0; tried < PARTITIONS_TRIED; tried++) {
        size_t next = 0;
        for (size_t i = 1; i < COUNT_OF(PARTITIONS); i++)
            if (estimates[i] < estimates[next]) next = i;
        estimates[next] = INFINITY;
        Block block = fit_partition(texels, &PARTITIONS[next]);
        if (block.error < best.error) best = block;
    }
    return best;
}

typedef struct BitWriter {
    uint64_t words[2];
    uint32_t position;
} BitWriter;

static void write_bits(BitWriter *writer, uint32_t value, uint32_t count) {
    for (; count; count--, value >>= 1, writer->position++)
        writer->words[writer->position / 64] |= (uint64_t)(value & 1) << writer->position % 64;
}

static void write_block(const Block *block, uint8_t *bytes) {
    const Mode *mode = block->mode;
    BitWriter writer = {0};
    write_bits(&writer, mode->code, mode->code_bits);
    for (const BitRun *run = mode->layout; run->channel; run++) {
        int end = (run->channel - RW) / 3, c = (run->channel - RW) % 3, step = run->first <= run->last ? 1 : -1;
        int value = block->endpoints[end][c] - (end && mode->delta_bits[c] ? block->endpoints[0][c] : 0);
        for (int bit = run->first; bit != run->last + step; bit += step) write_bits(&writer, (uint32_t)value >> bit, 1);
    }
    if (mode->regions == 2) write_bits(&writer, (uint32_t)(block->partition - PARTITIONS), 5);
    for (uint32_t i = 0; i < TEXELS; i++)
        write_bits(&writer, block->indices[i], index_bits(mode) - is_anchor(block->partition, i));
    memcpy(bytes, writer.words, BLOCK_BYTES);
}

// ---- Images ----

typedef struct Encoding {
    const Ktx2Image *image;
    uint8_t *blocks;
} Encoding;

static bool encode_row(Context *cx, void *user, size_t row) {
    (void)cx;
    const Encoding *encoding = user;
    size_t width = encoding->image->width, count = width / BLOCK_SIDE;
    for (size_t column = 0; column < count; column++) {
        const uint16_t *first = (uint16_t *)encoding->image->texels + (row * width + column) * BLOCK_SIDE * 4;
        vec3 texels[TEXELS];
        for (uint32_t i = 0; i < TEXELS; i++) {
            const uint16_t *halves = first + 4 * (i / BLOCK_SIDE * width + i % BLOCK_SIDE);
            texels[i] = vec3(halves[0] + 0.5f, halves[1] + 0.5f, halves[2] + 0.5f) * UNIT; // A decoder rounds down.
        }
        Block block = fit_block(texels);
        write_block(&block, encoding->blocks + BLOCK_BYTES * (row * count + column));
    }
    return true;
}

bool bc6h_encode(Context *cx, const Ktx2Image *image, uint8_t *blocks) {
    return parallel_for(cx, image->height / BLOCK_SIDE, encode_row, &(Encoding){image, blocks});
}
