// OpenEXR. tinyexr packs and unpacks the pixels. It asserts on a bad header and trusts the table of chunks, so both
// are read and checked here first.
#include "formats/image/exr_shim.h"

#include "formats/bytes.h"
#include "formats/image/readers.h"

#include "base/vector.h"

#include <float.h>
#include <stdlib.h>

enum { MAX_CHANNELS = 64, MAX_COORDINATE = 1 << 20 };
enum { FLAG_TILED = 0x200, FLAG_DEEP = 0x800, FLAG_MULTIPART = 0x1000 };

typedef struct Layout {
    EXRHeader header; // Points to the arrays that follow.
    EXRChannelInfo channels[MAX_CHANNELS];
    int stored_types[MAX_CHANNELS], wanted_types[MAX_CHANNELS];
    int rgba[4]; // The channel that gives each, or -1.
    uint32_t width, height;
    size_t pixel_size;
} Layout;

static bool damaged(Context *cx, const char *how) { return fail(cx, LX_ERROR_BAD_FILE, "bad OpenEXR: %s", how); }

static bool check(Context *cx, ExrResult result) {
    if (result == EXR_OUT_OF_MEMORY) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory, in an OpenEXR image");
    return result == EXR_DONE || damaged(cx, "the pixels are damaged");
}

// Null if the span ends before the text does.
static const char *take_text(Span *span) {
    return (const char *)span_take(span, strnlen((const char *)span->at, span->size) + 1);
}

// Colour may be in a layer, as in "ViewLayer.Combined.R". The first is taken, unless there is colour outside any.
static void assign_channel(Layout *layout, const char *name, int channel) {
    const char *dot = strrchr(name, '.');
    const char *role = dot ? dot + 1 : name;
    for (int c = 0; c < 4; c++) {
        bool free = layout->rgba[c] < 0;
        bool named = role[0] == "RGBA"[c] && !role[1];
        if ((named && (free || !dot)) || (free && c < 3 && !strcmp(role, "Y"))) layout->rgba[c] = channel;
    }
}

static bool read_channels(Context *cx, Span list, Layout *layout) {
    for (;;) {
        const char *name = take_text(&list);
        if (name && !name[0]) return true;
        const uint8_t *fields = name ? span_take(&list, 16) : NULL;
        if (!fields || load_u32(fields) > TINYEXR_PIXELTYPE_FLOAT) return damaged(cx, "a channel is malformed");
        if (load_u32(fields + 8) != 1 || load_u32(fields + 12) != 1)
            return fail(cx, LX_ERROR_UNSUPPORTED, "the OpenEXR channel %s is subsampled; save it as RGB", name);
        if (layout->header.num_channels == MAX_CHANNELS)
            return fail(cx, LX_ERROR_LIMIT, "the OpenEXR image has more than %d channels", MAX_CHANNELS);

        int channel = layout->header.num_channels++, type = (int)load_u32(fields);
        layout->channels[channel] = (EXRChannelInfo){.pixel_type = type, .x_sampling = 1, .y_sampling = 1};
        layout->stored_types[channel] = type;
        layout->wanted_types[channel] = type == TINYEXR_PIXELTYPE_UINT ? type : TINYEXR_PIXELTYPE_FLOAT;
        layout->pixel_size += type == TINYEXR_PIXELTYPE_HALF ? 2 : 4;
        if (type != TINYEXR_PIXELTYPE_UINT) assign_channel(layout, name, channel);
    }
}

static bool read_attribute(Context *cx, const char *name, Span value, Layout *layout) {
    EXRHeader *header = &layout->header;
    if (!strcmp(name, "channels")) return read_channels(cx, value, layout);
    if (!strcmp(name, "compression") && value.size == 1) header->compression_type = value.at[0];
    if (!strcmp(name, "dataWindow") && value.size == 16) memcpy(&header->data_window, value.at, 16);
    // Smaller levels follow the first one in the table of chunks, and are left unread.
    if (!strcmp(name, "tiles") && value.size == 9) {
        header->tile_size_x = (int)minu(load_u32(value.at), MAX_COORDINATE);
        header->tile_size_y = (int)minu(load_u32(value.at + 4), MAX_COORDINATE);
    }
    return true;
}

static bool check_header(Context *cx, Layout *layout) {
    const EXRHeader *header = &layout->header;
    EXRBox2i box = header->data_window;
    if (header->compression_type > TINYEXR_COMPRESSIONTYPE_PIZ)
        return fail(cx, LX_ERROR_UNSUPPORTED, "the OpenEXR image has a lossy compression; save it with ZIP or PIZ");
    if (layout->rgba[0] < 0 || layout->rgba[1] < 0 || layout->rgba[2] < 0)
        return damaged(cx, "it has neither R, G and B channels nor Y");
    if (box.min_x > box.max_x || box.min_y > box.max_y || mini(box.min_x, box.min_y) < -MAX_COORDINATE ||
        maxi(box.max_x, box.max_y) > MAX_COORDINATE)
        return damaged(cx, "its data window is out of range");
    layout->width = (uint32_t)(box.max_x - box.min_x + 1);
    layout->height = (uint32_t)(box.max_y - box.min_y + 1);
    if (header->tiled && (!header->tile_size_x || header->tile_size_x > maxi((int)layout->width, 1024) ||
                          !header->tile_size_y || header->tile_size_y > maxi((int)layout->height, 1024)))
        return damaged(cx, "its tiles' size is out of range");
    return image_check_size(cx, layout->width, layout->height);
}

static bool read_header(Context *cx, Span file, Layout *layout) {
    Span rest = file;
    if (!span_take(&rest, 8)) return damaged(cx, "the file is cut off");
    uint32_t flags = load_u32(file.at + 4);
    if (flags & (FLAG_DEEP | FLAG_MULTIPART))
        return fail(cx, LX_ERROR_UNSUPPORTED, "the OpenEXR file is deep or has several parts; save it as one image");
    // The line order stays 0: chunks say where they belong, and tinyexr would turn the others upside down.
    layout->header = (EXRHeader){.tiled = !!(flags & FLAG_TILED),
                                 .channels = layout->channels,
                                 .pixel_types = layout->stored_types,
                                 .requested_pixel_types = layout->wanted_types};
    memset(layout->rgba, -1, sizeof layout->rgba);
    for (;;) {
        const char *name = take_text(&rest);
        if (name && !name[0]) break;
        const uint8_t *size = name && take_text(&rest) ? span_take(&rest, 4) : NULL;
        const uint8_t *value = size ? span_take(&rest, load_u32(size)) : NULL;
        if (!value) return damaged(cx, "the file is cut off");
        if (!read_attribute(cx, name, (Span){value, load_u32(size)}, layout)) return false;
    }
    layout->header.header_len = (unsigned)(file.size - rest.size - 8);
    return check_header(cx, layout);
}

// Every chunk must be whole, and in its place, so that no pixel is left unwritten.
static bool check_chunks(Context *cx, Span file, const Layout *layout) {
    const EXRHeader *header = &layout->header;
    static const uint32_t ROWS_A_CHUNK[] = {1, 1, 1, 16, 32};
    uint32_t width = header->tiled ? (uint32_t)header->tile_size_x : layout->width;
    uint32_t height = header->tiled ? (uint32_t)header->tile_size_y : ROWS_A_CHUNK[header->compression_type];
    uint32_t across = (layout->width + width - 1) / width, down = (layout->height + height - 1) / height;
    size_t table = 8 + (size_t)header->header_len, prefix = header->tiled ? 20 : 8;
    if (!span_holds(file, table, (8 + prefix) * across * down)) return damaged(cx, "the file is cut off");

    for (uint32_t i = 0; i < across * down; i++) {
        uint64_t offset = load_u64(file.at + table + 8 * (size_t)i);
        if (offset < table || !span_holds(file, offset, prefix)) return damaged(cx, "the file is cut off");
        uint32_t size = load_u32(file.at + offset + prefix - 4), x = i % across, y = i / across;
        if (!span_holds(file, offset + prefix, size)) return damaged(cx, "the file is cut off");

        const uint32_t place[4] = {header->tiled ? x : (uint32_t)header->data_window.min_y + y * height, y};
        uint64_t whole =
            layout->pixel_size * minu(width, layout->width - x * width) * minu(height, layout->height - y * height);
        if (memcmp(file.at + offset, place, prefix - 4) != 0 || !size || (!header->compression_type && size < whole))
            return damaged(cx, "a chunk is out of place, or short");
    }
    return true;
}

// Copies a rectangle of planar channels, whose rows are `pitch` floats apart.
static void copy_block(const Layout *layout, const EXRTile *block, size_t pitch, const Raster *raster) {
    for (int y = 0; y < block->height; y++) {
        float *row = (float *)raster_row(raster, (size_t)block->offset_y + y) + 4 * (size_t)block->offset_x;
        for (int c = 0; c < 4; c++) {
            const float *plane = layout->rgba[c] < 0 ? NULL : (float *)block->images[layout->rgba[c]] + y * pitch;
            // NaN becomes 0, and infinity, to which a sun overflows in half floats, the largest half.
            for (int x = 0; x < block->width; x++)
                row[4 * x + c] = !plane ? 1 : plane[x] > FLT_MAX ? 65504.0f : maxf(plane[x], 0);
        }
    }
}

bool exr_read(Context *cx, Span file, Raster *raster) {
    OWNED Layout *layout = NEW(cx, Layout, 1);
    if (!layout || !read_header(cx, file, layout) || !check_chunks(cx, file, layout)) return false;
    raster->width = layout->width;
    raster->height = layout->height;
    if (!raster->pixels) return true;

    // The count of channels tells tinyexr how many planes to free after a failure.
    EXRImage image = {.num_channels = layout->header.num_channels};
    if (!check(cx, exr_shim_load(&image, &layout->header, file.at, file.size))) return false;
    if (image.images)
        copy_block(layout, &(EXRTile){.width = image.width, .height = image.height, .images = image.images},
                   layout->width, raster);
    for (int i = 0; i < image.num_tiles; i++) {
        EXRTile tile = image.tiles[i];
        tile.offset_x *= layout->header.tile_size_x;
        tile.offset_y *= layout->header.tile_size_y;
        copy_block(layout, &tile, (size_t)layout->header.tile_size_x, raster);
    }
    FreeEXRImage(&image);
    return true;
}

bool exr_encode(Context *cx, const Image *image, Bytes *file) {
    size_t count = (size_t)image->width * image->height;
    OWNED float *values = NEW(cx, float, 4 * count);
    if (!values) return false;
    EXRChannelInfo channels[4] = {{.name = "A"}, {.name = "B"}, {.name = "G"}, {.name = "R"}}; // Sorted, by rule.
    unsigned char *planes[4];
    int types[4];
    for (size_t c = 0; c < 4; c++) {
        planes[c] = (unsigned char *)(values + c * count);
        types[c] = channels[c].pixel_type = TINYEXR_PIXELTYPE_FLOAT;
        for (size_t i = 0; i < count; i++) values[c * count + i] = ((const float *)image->pixels)[4 * i + 3 - c];
    }

    EXRImage planar = {.images = planes, .width = (int)image->width, .height = (int)image->height, .num_channels = 4};
    EXRHeader header = {.channels = channels,
                        .num_channels = 4,
                        .pixel_types = types,
                        .requested_pixel_types = types,
                        .compression_type = TINYEXR_COMPRESSIONTYPE_ZIP};
    unsigned char *packed = NULL;
    size_t size = 0;
    bool ok = check(cx, exr_shim_save(&planar, &header, &packed, &size)) && bytes_append(cx, file, packed, size);
    free(packed);
    return ok;
}
