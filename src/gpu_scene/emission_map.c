#include "gpu_scene/emission_map.h"

#include "asset/texture_lookup.h"
#include "gpu_scene/asset_cache.h"
#include "shaders/material/texture.h"

#include <stdlib.h>

#define MAX_TABLE_SIDE 1024
#define FULL_BRIGHTNESS 65535.0f
#define MAX_SPLIT_ROUNDS 48
#define EVEN_ENOUGH 2.0f // A piece's RMS brightness over its mean. One that is a quarter lit has this.

// ---- The summed-area table ----

static void table_clear(SummedAreaTable *table) {
    release_from_cache(table->image);
    mem_free(table->sums);
    *table = (SummedAreaTable){0};
}

static Moments *table_entry(const SummedAreaTable *table, uint32_t column, uint32_t row) {
    return &table->sums[(size_t)row * (table->columns + 1) + column];
}

static bool table_build(Context *cx, const Image *image, const float decode[256], SummedAreaTable *table) {
    if (table->image == image && table->edits == image->edits) return true;
    table_clear(table);
    while (maxu(image->width, image->height) >> table->shift > MAX_TABLE_SIDE) table->shift++;
    table->columns = ((image->width - 1) >> table->shift) + 1;
    table->rows = ((image->height - 1) >> table->shift) + 1;
    table->sums = NEW(cx, Moments, (size_t)(table->columns + 1) * (table->rows + 1));
    if (!table->sums) return false;
    table->image = retain_in_cache(image);
    table->edits = image->edits;

    const uint8_t *texel = image->pixels;
    for (uint32_t y = 0; y < image->height; y++) {
        for (uint32_t x = 0; x < image->width; x++, texel += 4) {
            uint64_t brightness = (uint32_t)(decode[maxu(maxu(texel[0], texel[1]), texel[2])] * FULL_BRIGHTNESS);
            Moments *block = table_entry(table, (x >> table->shift) + 1, (y >> table->shift) + 1);
            block->sum += brightness;
            block->sum_of_squares += brightness * brightness;
        }
    }
    for (uint32_t row = 1; row <= table->rows; row++) {
        Moments in_row = {0};
        for (uint32_t column = 1; column <= table->columns; column++) {
            Moments *entry = table_entry(table, column, row), above = *table_entry(table, column, row - 1);
            in_row = (Moments){in_row.sum + entry->sum, in_row.sum_of_squares + entry->sum_of_squares};
            *entry = (Moments){above.sum + in_row.sum, above.sum_of_squares + in_row.sum_of_squares};
        }
    }
    return true;
}

// Two ranges of a table's columns or rows. The second is empty unless the first wraps round.
typedef struct Ranges {
    uint32_t first[2], end[2];
} Ranges;

// The blocks that lookups read, whose coordinates along one axis run from `low` to `high`.
static Ranges blocks_between(float low, float high, uint32_t size, lx_wrap wrap, bool nearest, uint32_t shift) {
    double first = floor((double)low * size - (nearest ? 0 : 0.5));
    double last = nearest ? floor((double)high * size) : ceil((double)high * size - 0.5), end = size - 1;
    if (wrap != LX_WRAP_CLAMP && last - first < end) {
        double period = floor(first / size);
        first -= period * size;
        last -= period * size;
        if (wrap == LX_WRAP_REPEAT && last > end)
            return (Ranges){{(uint32_t)first >> shift, 0},
                            {((size - 1) >> shift) + 1, ((uint32_t)(last - size) >> shift) + 1}};
        if (last > end) first = fmin(first, 2.0 * size - 1 - last); // Mirrored back over itself.
        if (wrap == LX_WRAP_MIRROR && fmod(period, 2) != 0) {
            double flipped_first = end - last;
            last = end - first;
            first = flipped_first;
        }
    } else if (wrap != LX_WRAP_CLAMP) {
        first = 0;
        last = end;
    }
    return (Ranges){{(uint32_t)fmin(fmax(first, 0), end) >> shift},
                    {((uint32_t)fmax(fmin(last, end), 0) >> shift) + 1}};
}

// The mean and the RMS brightness, from 0 to 1, in a box of texture coordinates.
static vec2 brightness_in(const SummedAreaTable *table, const TextureUse *use, Bounds box) {
    Ranges x = blocks_between(box.min[0], box.max[0], table->image->width, use->wrap_u, use->nearest, table->shift);
    Ranges y = blocks_between(box.min[1], box.max[1], table->image->height, use->wrap_v, use->nearest, table->shift);
    Moments total = {0};
    double texels = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t left = x.first[i & 1], right = x.end[i & 1], top = y.first[i >> 1], bottom = y.end[i >> 1];
        const Moments *a = table_entry(table, left, top), *b = table_entry(table, right, top);
        const Moments *c = table_entry(table, left, bottom), *d = table_entry(table, right, bottom);
        total.sum += a->sum + d->sum - b->sum - c->sum;
        total.sum_of_squares += a->sum_of_squares + d->sum_of_squares - b->sum_of_squares - c->sum_of_squares;
        texels += ldexp((double)(right - left) * (bottom - top), 2 * (int)table->shift);
    }
    return vec2((float)((double)total.sum / texels), (float)sqrt((double)total.sum_of_squares / texels)) /
           FULL_BRIGHTNESS;
}

// ---- Splitting ----

// A piece that is lit unevenly.
typedef struct Candidate {
    uint32_t piece;
    int edge;   // Its longest in texels, which runs from this corner to the next.
    float gain; // Its area times the excess of its RMS brightness over its mean: what a split could save in noise.
} Candidate;
typedef ARRAY(Candidate) Candidates;

typedef struct Splitter {
    const Geometry *geometry;
    const TextureUse *use;
    const SummedAreaTable *table;
    float decode[256];
    TrianglePieces *pieces;
} Splitter;

static float area_of(const Splitter *splitter, const TrianglePiece *piece) {
    return piece->area_share * world_area(splitter->geometry, piece->triangle, &AFFINE_IDENTITY);
}

// Sets a piece's brightness. The result has no gain if the piece is not worth splitting.
static Candidate measure(const Splitter *splitter, TrianglePiece *piece) {
    const uint32_t *vertices = &splitter->geometry->indices[3 * (size_t)piece->triangle];
    const Float2 *uvs = splitter->geometry->uvs[splitter->use->uv_set];
    Texture texture = texture_from(splitter->use);
    SurfacePoint at = {0, vertices[0], vertices[1], vertices[2], vec2(0, 0)};
    vec3 corners[3], size = vec3((float)texture.width, (float)texture.height, 0);
    Bounds box = BOUNDS_EMPTY;
    for (int i = 0; i < 3; i++) {
        at.barycentrics = unpack2(piece->corners[i]);
        vec2 uv = into_texture(texture, uvs ? INTERPOLATE(unpack2, uvs, at) : vec2(0, 0), 1);
        corners[i] = vec3(clampf(uv[0], -1e6f, 1e6f), clampf(uv[1], -1e6f, 1e6f), 0);
        box = bounds_add(box, corners[i]);
    }
    Candidate candidate = {0};
    float longest = 0;
    for (int i = 0; i < 3; i++) {
        float texels = length((corners[(i + 1) % 3] - corners[i]) * size);
        if (texels > longest) candidate.edge = i;
        longest = maxf(longest, texels);
    }
    vec2 brightness = brightness_in(splitter->table, splitter->use, box);
    piece->brightness = brightness[0];
    if (longest <= 1 && brightness[0] > 0) { // Within a texel, a lookup is a better guide than the texels round it.
        at.barycentrics = (unpack2(piece->corners[0]) + unpack2(piece->corners[1]) + unpack2(piece->corners[2])) / 3;
        float middle = largest(xyz(read_host_texture(splitter->use, splitter->geometry, at, splitter->decode)));
        piece->brightness = lerp(middle, brightness[0], 0.2f * longest);
    }
    if (longest > (float)(1u << splitter->table->shift) && brightness[1] > EVEN_ENOUGH * brightness[0])
        candidate.gain = area_of(splitter, piece) * (brightness[1] - brightness[0]);
    return candidate;
}

static int greatest_gain_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->gain != b->gain) return a->gain > b->gain ? -1 : 1;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

// Longest-edge bisection. The halves that are not black take the piece's place, and then a new one.
static bool bisect(Context *cx, const Splitter *splitter, Candidate split, Candidates *next) {
    TrianglePieces *pieces = splitter->pieces;
    const TrianglePiece whole = pieces->at[split.piece];
    int ends[] = {split.edge, (split.edge + 1) % 3};
    pieces->at[split.piece].brightness = 0;
    for (int i = 0; i < 2; i++) {
        TrianglePiece half = whole;
        half.corners[ends[i]] = pack2((unpack2(whole.corners[ends[0]]) + unpack2(whole.corners[ends[1]])) / 2);
        half.area_share /= 2;
        Candidate candidate = measure(splitter, &half);
        if (half.brightness == 0) continue;
        candidate.piece = pieces->at[split.piece].brightness == 0 ? split.piece : (uint32_t)pieces->count;
        if (candidate.piece == split.piece)
            pieces->at[split.piece] = half;
        else if (!array_push(cx, pieces, half))
            return false;
        if (candidate.gain > 0 && !array_push(cx, next, candidate)) return false;
    }
    return true;
}

static bool split_triangles(Context *cx, const Splitter *splitter, uint32_t max_splits) {
    OWNED Candidates current = {0};
    OWNED Candidates next = {0};
    double power = 0;
    for (uint32_t triangle = 0; triangle < splitter->geometry->triangle_count; triangle++) {
        TrianglePiece piece = whole_triangle(triangle);
        Candidate candidate = measure(splitter, &piece);
        candidate.piece = triangle;
        power += area_of(splitter, &piece) * piece.brightness;
        if (!array_push(cx, splitter->pieces, piece) || (candidate.gain > 0 && !array_push(cx, &current, candidate)))
            return false;
    }
    // A piece must earn its share of the budget, so the faint noise of a lossy image takes none.
    size_t limit = splitter->pieces->count + max_splits;
    for (int round = 0; round < MAX_SPLIT_ROUNDS && current.count; round++) {
        qsort(current.at, current.count, sizeof(Candidate), greatest_gain_first);
        for (size_t i = 0; i < current.count && splitter->pieces->count < limit; i++)
            if (current.at[i].gain * (double)max_splits > power && !bisect(cx, splitter, current.at[i], &next))
                return false;
        Candidates done = current;
        current = next;
        next = done;
        next.count = 0;
    }
    return true;
}

// ---- The cache ----

static void entry_free(CachedPieces *entry) {
    release_from_cache(entry->geometry);
    release_from_cache(entry->image);
    array_free(&entry->pieces);
}

const TrianglePieces *emission_map_pieces(Context *cx, EmissionMapCache *cache, const Geometry *geometry,
                                          const TextureUse *use, uint32_t max_splits) {
    Texture texture = texture_from(use);
    uint64_t key = hash_bytes(hash_u64(hash_u64(pointer_key(geometry)) + max_splits) + use->image->edits, &texture,
                              sizeof texture);
    uint32_t index = map_get(&cache->entry_by_key, key);
    if (index == MAP_ABSENT) {
        index = (uint32_t)cache->entries.count;
        OWNED TrianglePieces pieces = {0};
        Splitter splitter = {geometry, use, &cache->table, .pieces = &pieces};
        for (int byte = 0; byte < 256; byte++) splitter.decode[byte] = linear_from_srgb((float)byte / 255);
        if (!table_build(cx, use->image, splitter.decode, &cache->table) ||
            !split_triangles(cx, &splitter, max_splits) || !array_reserve(cx, &cache->entries, index + 1) ||
            !map_put(cx, &cache->entry_by_key, key, index))
            return NULL;
        cache->entries.at[cache->entries.count++] = (CachedPieces){
            key, retain_in_cache(geometry), retain_in_cache(use->image), pieces, .edits = use->image->edits};
        pieces = (TrianglePieces){0};
        cache->added++;
    }
    cache->entries.at[index].used = true;
    cache->table_is_used |= use->image == cache->table.image;
    return &cache->entries.at[index].pieces;
}

static bool is_outdated(const CachedPieces *entry) {
    return is_only_cached(entry->geometry) || is_only_cached(entry->image) || entry->edits != entry->image->edits;
}

void emission_map_cache_sweep(EmissionMapCache *cache, bool all) {
    size_t count = cache->entries.count;
    if (all) cache->cursor = 0;
    for (size_t left = smaller_size(entries_to_sweep(count, all) + 4 * cache->added, count); left; left--) {
        cache->cursor = sweep_next(cache->cursor, cache->entries.count);
        CachedPieces *entry = &cache->entries.at[cache->cursor];
        bool stays = all ? entry->used : !is_outdated(entry);
        entry->used = false;
        if (stays) continue;
        const CachedPieces *last = &cache->entries.at[--cache->entries.count];
        map_replace(&cache->entry_by_key, last->key, (uint32_t)cache->cursor);
        map_remove(&cache->entry_by_key, entry->key);
        entry_free(entry);
        *entry = *last;
    }
    if (!cache->table_is_used) table_clear(&cache->table);
    cache->table_is_used = false;
    cache->added = 0;
}

void emission_map_cache_free(EmissionMapCache *cache) {
    for (size_t i = 0; i < cache->entries.count; i++) entry_free(&cache->entries.at[i]);
    array_free(&cache->entries);
    map_free(&cache->entry_by_key);
    table_clear(&cache->table);
}
