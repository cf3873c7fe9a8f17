#include "formats/vox/chunks.h"

#include "formats/bytes.h"

#define MOST_MODEL_SIDE 256

static Span take_bytes(Cursor *cursor, uint64_t size) {
    cursor->cut_off |= size > cursor->rest.size;
    if (cursor->cut_off) return (Span){cursor->rest.at, 0};
    Span taken = {cursor->rest.at, size};
    cursor->rest = (Span){taken.at + size, cursor->rest.size - size};
    return taken;
}

uint32_t take_u32(Cursor *cursor) {
    Span bytes = take_bytes(cursor, 4);
    return bytes.size ? load_u32(bytes.at) : 0;
}

static Span take_string(Cursor *cursor) { return take_bytes(cursor, take_u32(cursor)); }
static bool spells(Span text, const char *word) { return text.size == strlen(word) && span_has_at(text, 0, word); }

Dictionary take_dictionary(Cursor *cursor) {
    uint64_t strings = 2 * (uint64_t)take_u32(cursor);
    Span from = cursor->rest;
    while (strings-- && !cursor->cut_off) take_string(cursor);
    return (Dictionary){{from.at, cursor->cut_off ? 0 : from.size - cursor->rest.size}};
}

Span look_up(Dictionary dictionary, const char *key) {
    for (Cursor cursor = {.rest = dictionary.pairs}; cursor.rest.size;) {
        Span name = take_string(&cursor), value = take_string(&cursor);
        if (spells(name, key)) return value;
    }
    return (Span){0};
}

bool entry_is(Dictionary dictionary, const char *key, const char *value) {
    return spells(look_up(dictionary, key), value);
}

static bool take_one_of(Span *text, char first, char last) {
    if (!text->size || *text->at < first || *text->at > last) return false;
    *text = (Span){text->at + 1, text->size - 1};
    return true;
}

static double take_digits(Span *text, double value, int *count) {
    for (; take_one_of(text, '0', '9'); ++*count) value = fmin(10 * value + (text->at[-1] - '0'), 1e300);
    return value;
}

// strtod() would follow the program's locale, and needs a terminating zero.
static bool take_number(Span *text, double *value) {
    while (take_one_of(text, ' ', ' ')) {
    }
    int digits = 0, decimals = 0;
    double sign = take_one_of(text, '-', '-') ? -1 : 1, number = take_digits(text, 0, &digits), power = 0;
    if (take_one_of(text, '.', '.')) number = take_digits(text, number, &decimals);
    if (!digits && !decimals) return false;
    if (take_one_of(text, 'e', 'e')) {
        power = take_one_of(text, '-', '-') ? -1 : 1;
        take_one_of(text, '+', '+');
        power *= take_digits(text, 0, &digits);
    }
    *value = sign * fmin(number * pow(10, fmin(power - decimals, 300)), 1e9);
    return true;
}

void look_up_numbers(Dictionary dictionary, const char *key, double *values, int count) {
    Span text = look_up(dictionary, key);
    for (int i = 0; i < count && take_number(&text, &values[i]); i++) {
    }
}

static bool add_model(Context *cx, Cursor *chunk, VoxFile *file) {
    VoxModel model = {0};
    for (int axis = 0; axis < 3; axis++) {
        uint32_t side = take_u32(chunk);
        if (side > MOST_MODEL_SIDE)
            return fail(cx, LX_ERROR_BAD_FILE, "model %zu has a side of %u, and may have %d", file->models.count, side,
                        MOST_MODEL_SIDE);
        model.size[axis] = (int)side;
    }
    return array_push(cx, &file->models, model);
}

static bool add_cells(Context *cx, Cursor *chunk, VoxFile *file) {
    if (!file->models.count || file->models.at[file->models.count - 1].cells.at)
        return fail(cx, LX_ERROR_BAD_FILE, "an XYZI chunk has no SIZE chunk before it");
    file->models.at[file->models.count - 1].cells = take_bytes(chunk, 4 * (uint64_t)take_u32(chunk));
    return true;
}

static bool add_node(Context *cx, Cursor *chunk, VoxNodeKind kind, VoxFile *file) {
    uint32_t id = take_u32(chunk);
    Dictionary attributes = take_dictionary(chunk);
    return map_put(cx, &file->node_by_id, id, (uint32_t)file->nodes.count) &&
           array_push(cx, &file->nodes, (VoxNode){kind, attributes, *chunk});
}

// Others are passed over. IMAP is among them: it only orders the palette as the editor shows it.
static bool read_chunk(Context *cx, Span name, Cursor *chunk, VoxFile *file) {
    if (spells(name, "SIZE")) return add_model(cx, chunk, file);
    if (spells(name, "XYZI")) return add_cells(cx, chunk, file);
    if (spells(name, "nTRN")) return add_node(cx, chunk, VOX_TRANSFORM, file);
    if (spells(name, "nGRP")) return add_node(cx, chunk, VOX_GROUP, file);
    if (spells(name, "nSHP")) return add_node(cx, chunk, VOX_SHAPE, file);
    if (spells(name, "RGBA")) {
        file->colors = take_bytes(chunk, 4 * (uint64_t)(VOXEL_SLOTS - 1)).at;
    } else if (spells(name, "LAYR")) {
        uint32_t id = take_u32(chunk);
        return !entry_is(take_dictionary(chunk), "_hidden", "1") || map_put(cx, &file->hidden_layers, id, 0);
    } else if (spells(name, "MATL")) {
        uint32_t slot = take_u32(chunk);
        file->materials[slot < VOXEL_SLOTS ? slot : 0] = take_dictionary(chunk);
    } else if (spells(name, "MATT")) {
        uint32_t slot = take_u32(chunk);
        file->old_materials[slot < VOXEL_SLOTS ? slot : 0] = take_bytes(chunk, 8);
    } else if (spells(name, "rOBJ") || spells(name, "rLIT")) {
        Dictionary object = take_dictionary(chunk);
        if (entry_is(object, "_type", "_inf") || entry_is(object, "_type", "inf")) file->sun = object;
        if (entry_is(object, "_type", "_uni") || entry_is(object, "_type", "uni")) file->sky = object;
    }
    return true;
}

// A chunk is its name, the sizes of its content and of its children, and then those two.
static Cursor take_chunk(Cursor *cursor, Span *name, Cursor *children) {
    *name = take_bytes(cursor, 4);
    uint32_t content_size = take_u32(cursor), children_size = take_u32(cursor);
    Cursor content = {.rest = take_bytes(cursor, content_size)};
    *children = (Cursor){.rest = take_bytes(cursor, children_size)};
    return content;
}

bool vox_parse(Context *cx, Span bytes, VoxFile *file) {
    Cursor whole = {.rest = bytes}, chunks, ignored;
    if (!spells(take_bytes(&whole, 4), "VOX ")) return fail(cx, LX_ERROR_BAD_FILE, "is not a MagicaVoxel file");
    uint32_t version = take_u32(&whole);
    Span name;
    take_chunk(&whole, &name, &chunks);
    if (whole.cut_off) return fail(cx, LX_ERROR_BAD_FILE, "is cut off");
    if (version != 150 && version != 200)
        return fail(cx, LX_ERROR_UNSUPPORTED, "has version %u, and Luxel reads 150 and 200", version);
    if (!spells(name, "MAIN")) return fail(cx, LX_ERROR_BAD_FILE, "has no MAIN chunk");
    while (chunks.rest.size) {
        size_t offset = (size_t)(chunks.rest.at - bytes.at);
        Cursor chunk = take_chunk(&chunks, &name, &ignored);
        if (!chunks.cut_off && !read_chunk(cx, name, &chunk, file)) return false;
        if (chunks.cut_off || chunk.cut_off)
            return fail(cx, LX_ERROR_BAD_FILE, "the chunk at byte %zu is cut off", offset);
    }
    return true;
}

void vox_file_free(VoxFile *file) {
    array_free(&file->models);
    array_free(&file->nodes);
    map_free(&file->node_by_id);
    map_free(&file->hidden_layers);
}
