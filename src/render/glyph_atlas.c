#include "render/glyph_atlas.h"

#define KEPT_BYTES (16u << 20) // From frame to frame.
#define MAX_BYTES (256u << 20)

static bool add_glyph(Context *cx, GlyphAtlas *atlas, Font *font, GlyphKey key, Glyph *glyph) {
    Bytes *bytes = &atlas->bytes;
    size_t start = bytes->count;
    if (start > MAX_BYTES) return fail(cx, LX_ERROR_LIMIT, "a frame's glyphs take over %u MiB", MAX_BYTES >> 20);
    static const uint8_t zeros[sizeof(uint32_t)];
    if (!bytes_append(cx, bytes, zeros, sizeof zeros) ||
        !font_rasterize(cx, font, key.glyph, key.em_pixels, (float)key.phase / GLYPH_PHASES, &glyph->bitmap, bytes) ||
        !bytes_append(cx, bytes, zeros, -bytes->count % sizeof zeros)) {
        bytes->count = start;
        return false;
    }
    glyph->word = (uint32_t)(start / sizeof(uint32_t));
    memcpy(bytes->at + start, &(uint32_t){glyph->bitmap.width | glyph->bitmap.height << 16}, sizeof(uint32_t));
    return array_push(cx, &atlas->glyphs, *glyph);
}

bool glyph_atlas_find(Context *cx, GlyphAtlas *atlas, Font *font, GlyphKey key, Glyph *glyph) {
    uint64_t hash = hash_bytes(0, &key, sizeof key);
    uint32_t index = map_get(&atlas->index_by_key, hash);
    if (index != MAP_ABSENT) *glyph = atlas->glyphs.at[index];
    return index != MAP_ABSENT || (add_glyph(cx, atlas, font, key, glyph) &&
                                   map_put(cx, &atlas->index_by_key, hash, (uint32_t)atlas->glyphs.count - 1));
}

void glyph_atlas_trim(GlyphAtlas *atlas) {
    if (atlas->bytes.count + atlas->glyphs.count * sizeof(Glyph) > KEPT_BYTES) glyph_atlas_free(atlas);
}

void glyph_atlas_free(GlyphAtlas *atlas) {
    array_free(&atlas->bytes);
    array_free(&atlas->glyphs);
    map_free(&atlas->index_by_key);
    *atlas = (GlyphAtlas){.generation = atlas->generation + 1};
}
