// ETC1S under BasisLZ: the appendices "BasisLZ Global Data" and "BasisLZ/ETC1S Bitstream Specification" of the KTX File
// Format Specification 2.0. A block is an index into a codebook of endpoints, and one into a codebook of selectors.
#include "formats/image/basis.h"

#include "base/vector.h"

// ---- Huffman codes, canonical as in RFC 1951 ----

#define MAX_CODE_LENGTH 16
#define MAX_SYMBOLS (1 << 14)

typedef struct Huffman {
    uint16_t counts[MAX_CODE_LENGTH + 1]; // Of the codes of each length.
    uint16_t symbols[MAX_SYMBOLS];        // In the order of their codes.
} Huffman;

// Damage sticks, so the reading goes on with harmless values and is checked at its end.
typedef struct Stream {
    BitReader bits;
    bool damaged;
} Stream;

static bool is_sound(const Stream *stream) {
    return !stream->damaged && stream->bits.position <= 8 * stream->bits.bytes.size;
}

static uint32_t mark_damaged(Stream *stream) {
    stream->damaged = true;
    return 0;
}

static void build_huffman(const uint8_t *lengths, uint32_t count, Huffman *table) {
    uint32_t next = 0;
    for (uint32_t length = 1; length <= MAX_CODE_LENGTH; length++) {
        uint32_t first = next;
        for (uint32_t symbol = 0; symbol < count; symbol++)
            if (lengths[symbol] == length) table->symbols[next++] = (uint16_t)symbol;
        table->counts[length] = (uint16_t)(next - first);
    }
}

static uint32_t read_symbol(Stream *stream, const Huffman *table) {
    uint32_t bits = peek_bits(&stream->bits), shorter = 0, rank = 0; // Its rank among the codes that are not shorter.
    for (uint32_t length = 1; length <= MAX_CODE_LENGTH; length++, bits >>= 1) {
        rank = 2 * rank + (bits & 1);
        if (rank < table->counts[length]) {
            stream->bits.position += length;
            return table->symbols[shorter + rank];
        }
        rank -= table->counts[length];
        shorter += table->counts[length];
    }
    return mark_damaged(stream);
}

// The lengths of its codes are themselves in a Huffman code, with four more symbols for runs.
static void read_huffman(Stream *stream, Huffman *table) {
    static const uint8_t ORDER[] = {17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16};
    static const struct Run {
        uint8_t bits, least;
        bool repeats; // The length before it. Else it is of unused symbols.
    } RUNS[] = {{3, 3, false}, {7, 11, false}, {2, 3, true}, {7, 7, true}};
    uint8_t first_lengths[COUNT_OF(ORDER)] = {0}, lengths[MAX_SYMBOLS] = {0};
    uint32_t count = read_bits(&stream->bits, 14), sent = count ? read_bits(&stream->bits, 5) : 0;
    if (sent > COUNT_OF(ORDER)) sent = mark_damaged(stream);
    for (uint32_t i = 0; i < sent; i++) first_lengths[ORDER[i]] = (uint8_t)read_bits(&stream->bits, 3);
    build_huffman(first_lengths, COUNT_OF(ORDER), table);

    for (uint32_t at = 0; at < count && !stream->damaged;) {
        uint32_t symbol = read_symbol(stream, table);
        if (symbol <= MAX_CODE_LENGTH) {
            lengths[at++] = (uint8_t)symbol;
            continue;
        }
        const struct Run *run = &RUNS[symbol - MAX_CODE_LENGTH - 1];
        uint32_t size = run->least + read_bits(&stream->bits, run->bits);
        uint8_t length = run->repeats && at ? lengths[at - 1] : 0;
        if (size > count - at || (run->repeats && !length)) size = mark_damaged(stream);
        memset(lengths + at, length, size);
        at += size;
    }
    build_huffman(lengths, count, table);
}

// A number in chunks of `bits`, lowest first, each followed by a bit that says whether there is another.
static uint32_t read_chunks(Stream *stream, uint32_t bits) {
    uint32_t value = 0;
    for (uint32_t shift = 0; shift < 32; shift += bits) {
        value |= read_bits(&stream->bits, bits) << shift;
        if (!read_bits(&stream->bits, 1)) return value;
    }
    return mark_damaged(stream);
}

// ---- Global data ----

typedef struct GlobalHeader {
    uint16_t endpoint_count, selector_count;
    uint32_t endpoints_size, selectors_size, tables_size, extended_size;
} GlobalHeader;

// One follows the header for each level.
typedef struct ImageDesc {
    uint32_t flags;
    struct SliceRange {
        uint32_t offset, size;
    } color, alpha;
} ImageDesc;

// The RGB that each of a selector's four values gives.
typedef struct Endpoint {
    uint8_t colors[4][3];
} Endpoint;

// Those of slices. Until they have been read, the codebooks use their room.
enum { PREDICTIONS, ENDPOINT_DELTAS, SELECTORS, SELECTOR_RUNS, TABLES };

#define MAX_HISTORY (1 << 13)

typedef struct Codebooks {
    uint32_t endpoint_count, selector_count, history_size;
    Huffman tables[TABLES];
    Endpoint endpoints[UINT16_MAX];
    uint32_t selectors[UINT16_MAX]; // Two bits a pixel, by rows, from the lowest.
} Codebooks;

static Endpoint make_endpoint(const uint32_t color[3], uint32_t intensity) {
    static const int MODIFIERS[8][2] = {{2, 8}, {5, 17}, {9, 29}, {13, 42}, {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    const int *modifiers = MODIFIERS[intensity];
    const int steps[] = {-modifiers[1], -modifiers[0], modifiers[0], modifiers[1]};
    Endpoint endpoint;
    for (int i = 0; i < 4; i++)
        for (int c = 0; c < 3; c++)
            endpoint.colors[i][c] = (uint8_t)mini(maxi((int)replicate_bits(color[c], 5, 8) + steps[i], 0), 255);
    return endpoint;
}

// Each is a difference from the one before. A channel has a table for low, for middle and for high values.
static bool read_endpoints(Span bytes, Codebooks *books) {
    Stream stream = {.bits = {.bytes = bytes}};
    for (int i = 0; i < TABLES; i++) read_huffman(&stream, &books->tables[i]);
    bool grey = read_bits(&stream.bits, 1);
    uint32_t color[3] = {16, 16, 16}, intensity = 0;
    for (uint32_t i = 0; i < books->endpoint_count && is_sound(&stream); i++) {
        intensity = (intensity + read_symbol(&stream, &books->tables[3])) % 8;
        for (int c = 0; c < 3; c++) {
            const Huffman *table = &books->tables[(color[c] > 9) + (color[c] > 21)];
            color[c] = grey && c ? color[0] : (color[c] + read_symbol(&stream, table)) % 32;
        }
        books->endpoints[i] = make_endpoint(color, intensity);
    }
    return is_sound(&stream);
}

// Unless they are raw, each after the first is the exclusive or with the one before.
static bool read_selectors(Span bytes, Codebooks *books) {
    Stream stream = {.bits = {.bytes = bytes}};
    if (read_bits(&stream.bits, 2)) return false;
    bool raw = read_bits(&stream.bits, 1);
    if (!raw) read_huffman(&stream, books->tables);
    for (uint32_t i = 0; i < books->selector_count && is_sound(&stream); i++) {
        bool coded = !raw && i;
        uint32_t selector = coded ? books->selectors[i - 1] : 0;
        for (int row = 0; row < BLOCK_SIDE; row++)
            selector ^= (coded ? read_symbol(&stream, books->tables) & 0xff : read_bits(&stream.bits, 8)) << 8 * row;
        books->selectors[i] = selector;
    }
    return is_sound(&stream);
}

static bool read_tables(Span bytes, Codebooks *books) {
    Stream stream = {.bits = {.bytes = bytes}};
    for (int i = 0; i < TABLES; i++) read_huffman(&stream, &books->tables[i]);
    books->history_size = read_bits(&stream.bits, 13);
    return is_sound(&stream);
}

static bool read_global_data(Context *cx, const Ktx2File *file, ImageDesc *image, Codebooks *books) {
    GlobalHeader header;
    Span rest = file->global_data;
    const uint8_t *start = span_take(&rest, sizeof header + (size_t)file->level_count * sizeof *image);
    if (!start) return ktx2_damaged(cx, "the global data is cut off");
    memcpy(&header, start, sizeof header);
    memcpy(image, start + sizeof header, sizeof *image);
    Span endpoints = {span_take(&rest, header.endpoints_size), header.endpoints_size};
    Span selectors = {span_take(&rest, header.selectors_size), header.selectors_size};
    Span tables = {span_take(&rest, header.tables_size), header.tables_size};
    if (!endpoints.at || !selectors.at || !tables.at) return ktx2_damaged(cx, "the global data is cut off");

    books->endpoint_count = header.endpoint_count;
    books->selector_count = header.selector_count;
    return ((header.endpoint_count && read_endpoints(endpoints, books)) ||
            ktx2_damaged(cx, "the endpoints are damaged")) &&
           ((header.selector_count && read_selectors(selectors, books)) ||
            ktx2_damaged(cx, "the selectors are damaged")) &&
           (read_tables(tables, books) || ktx2_damaged(cx, "the Huffman tables are damaged"));
}

// ---- Slices: the blocks of the colour, or of alpha ----

#define MAX_BLOCKS_ALONG (MAX_IMAGE_SIDE / BLOCK_SIDE)

typedef struct Slice {
    Stream stream;
    uint8_t predictions[MAX_BLOCKS_ALONG / 2]; // For each 2 x 2 blocks of this pair of rows: two bits a block.
    uint32_t last_predictions, last_endpoint;
    uint64_t prediction_run, selector_run;   // How many more repeat the last.
    uint16_t endpoints[2][MAX_BLOCKS_ALONG]; // Of the latest even and odd row.
    uint16_t history[MAX_HISTORY];           // Recent selectors. New ones enter its second half in turn,
    uint32_t next_in_history;                // and each use moves one halfway to the front.
} Slice;

static uint32_t read_predictions(Slice *slice, const Codebooks *books) {
    enum { RUN = 256, LEAST_RUN = 3 };
    if (!slice->prediction_run) {
        uint32_t symbol = read_symbol(&slice->stream, &books->tables[PREDICTIONS]);
        if (symbol != RUN) return slice->last_predictions = symbol;
        slice->prediction_run = (uint64_t)read_chunks(&slice->stream, 4) + LEAST_RUN;
    }
    slice->prediction_run--;
    return slice->last_predictions;
}

static uint32_t read_endpoint_index(Slice *slice, const Codebooks *books, uint32_t x, uint32_t y) {
    enum { LEFT, ABOVE, ABOVE_LEFT };
    if (x % 2 == 0 && y % 2 == 0) slice->predictions[x / 2] = (uint8_t)read_predictions(slice, books);
    const uint16_t *above = slice->endpoints[(y + 1) % 2];
    uint32_t index;
    switch (slice->predictions[x / 2] >> (4 * (y % 2) + 2 * (x % 2)) & 3) {
    case LEFT: index = x ? slice->last_endpoint : mark_damaged(&slice->stream); break;
    case ABOVE: index = y ? above[x] : mark_damaged(&slice->stream); break;
    case ABOVE_LEFT: index = x && y ? above[x - 1] : mark_damaged(&slice->stream); break;
    default:
        index = slice->last_endpoint + read_symbol(&slice->stream, &books->tables[ENDPOINT_DELTAS]);
        index %= books->endpoint_count;
    }
    slice->endpoints[y % 2][x] = (uint16_t)index;
    return slice->last_endpoint = index;
}

// A symbol names a selector, or past those a place in the history, or past those a run of the history's first.
static uint32_t read_selector_index(Slice *slice, const Codebooks *books) {
    enum { LONG_RUN = 63, LEAST_RUN = 3 };
    if (slice->selector_run) {
        slice->selector_run--;
        return slice->history[0];
    }
    uint32_t symbol = read_symbol(&slice->stream, &books->tables[SELECTORS]);
    if (symbol < books->selector_count) {
        slice->history[slice->next_in_history++] = (uint16_t)symbol;
        if (slice->next_in_history >= books->history_size) slice->next_in_history = books->history_size / 2;
        return symbol;
    }
    uint32_t place = symbol - books->selector_count;
    if (place > books->history_size || !books->history_size) return mark_damaged(&slice->stream);
    if (place < books->history_size) {
        SWAP(slice->history[place], slice->history[place / 2]);
        return slice->history[place / 2];
    }
    uint32_t run = read_symbol(&slice->stream, &books->tables[SELECTOR_RUNS]);
    slice->selector_run = (uint64_t)(run == LONG_RUN ? read_chunks(&slice->stream, 7) : run) + LEAST_RUN - 1;
    return slice->history[0];
}

// Alpha is the green of its own slice.
static void read_block(Slice *slice, const Codebooks *books, uint32_t x, uint32_t y, bool alpha, PixelBlock *block) {
    const Endpoint *endpoint = &books->endpoints[read_endpoint_index(slice, books, x, y)];
    uint32_t selector = books->selectors[read_selector_index(slice, books)];
    for (size_t i = 0; i < COUNT_OF(block->pixels); i++, selector >>= 2) {
        const uint8_t *color = endpoint->colors[selector & 3];
        if (!alpha) memcpy(block->pixels[i], color, 3);
        block->pixels[i][3] = alpha ? color[1] : 255;
    }
}

static bool open_slice(Context *cx, Span level, struct SliceRange range, const Codebooks *books, Slice *slice) {
    if (!span_holds(level, range.offset, range.size)) return ktx2_damaged(cx, "a slice lies outside its level");
    slice->stream.bits.bytes = (Span){level.at + range.offset, range.size};
    slice->next_in_history = books->history_size / 2;
    return true;
}

bool etc1s_read(Context *cx, const Ktx2File *file, const Raster *raster) {
    enum { IS_P_FRAME = 2 };
    if (file->scheme != KTX2_SCHEME_BASIS_LZ) return ktx2_damaged(cx, "it is ETC1S, and not compressed with BasisLZ");
    ImageDesc image = {0};
    OWNED Codebooks *books = NEW(cx, Codebooks, 1);
    OWNED Slice *color = books ? NEW(cx, Slice, 1) : NULL;
    OWNED Slice *alpha = color ? NEW(cx, Slice, 1) : NULL;
    if (!alpha || !read_global_data(cx, file, &image, books) ||
        !open_slice(cx, file->level, image.color, books, color) ||
        (image.alpha.size && !open_slice(cx, file->level, image.alpha, books, alpha)))
        return false;
    if (image.flags & IS_P_FRAME) return ktx2_damaged(cx, "it is a frame of a video");

    for (uint32_t y = 0; y < blocks_along(raster->height); y++) {
        for (uint32_t x = 0; x < blocks_along(raster->width); x++) {
            PixelBlock block;
            read_block(color, books, x, y, false, &block);
            if (image.alpha.size) read_block(alpha, books, x, y, true, &block);
            store_block(raster, x, y, &block);
        }
        if (!is_sound(&color->stream) || !is_sound(&alpha->stream)) return ktx2_damaged(cx, "a slice is damaged");
    }
    return true;
}
