// Turns the filtered light into pages, and leaves out the sides that got none.
#include "bake/stages.h"

#include "os/clock.h"

#define HALF_ONE 0x3c00
#define LARGEST_HALF 65504.0f

// The scale is 1 where half floats can hold the light, since that is easiest for other engines.
float light_scale_for(float brightest) {
    if (brightest == 0 || (brightest >= 1.0f / 16 && brightest <= LARGEST_HALF)) return 1;
    return clampf(exp2f(ceilf(log2f(brightest < 1 ? brightest : brightest / 32768))), 0x1p-100f, MAX_LIGHT_SCALE);
}

static void store_direction(uint8_t *texel, vec3 direction, bool covered) {
    uint32_t bytes = pack_bytes(with_w(direction * 0.5f + 0.5f, covered));
    memcpy(texel, &bytes, sizeof bytes);
}

static void fill_tile(void *user, const Tile *tile) {
    const Bake *bake = user;
    const LightmapPage *page = &bake->lighting->pages[tile->page];
    FOR_EACH_TEXEL(tile) {
        uint32_t owner = bake->atlas.owners[texel];
        if (!owner) continue;
        size_t at = 4 * (size_t)((uint32_t)texel - tile->first_texel);
        vec3 light = min3(unpack4(bake->light[texel]) / page->scale, splat3(LARGEST_HALF));
        for (size_t i = 0; i < 3; i++) page->light[at + i] = (uint16_t)float_to_half(light[i]);
        page->light[at + 3] = has(owner, TOUCHED) ? HALF_ONE : 0;
        if (!page->direction) continue;
        store_direction(&page->direction[at], bake->direction ? unpack4(bake->direction[texel]) : splat3(0),
                        has(owner, TOUCHED));
    }
}

typedef struct ChartTally {
    uint32_t texels, touched;
    bool lit;
} ChartTally;

// Returns the brightest light of the page whose texels run from `first`.
static float tally_page(const Bake *bake, uint32_t first, uint32_t count, ChartTally *charts) {
    float brightest = 0;
    for (uint32_t texel = first, window = window_texels(bake); texel < first + count; texel++) {
        if (texel % window == 0) spill_trim(&bake->spill);
        uint32_t owner = bake->atlas.owners[texel];
        if (!owner) continue;
        float light = largest(unpack4(bake->light[texel]));
        charts[owner / 2].texels++;
        charts[owner / 2].touched += has(owner, TOUCHED);
        charts[owner / 2].lit |= light > 0;
        brightest = maxf(light, brightest);
    }
    return brightest;
}

// Counts each traced lightmap's texels, and marks its black sides as dark.
static bool tally_sides(Context *cx, const Atlas *atlas, const ChartTally *charts, BakedLighting *lighting) {
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        const PrimitiveSide *side = &atlas->primitive_sides.at[i];
        CacheKey *made = &side->placed->lightmap->cache_key;
        if (!i || side->placed != side[-1].placed) made->charts = made->texels = made->valid_texels = 0;
        uint32_t end = i + 1 < atlas->primitive_sides.count ? side[1].first_owner : atlas->owner_count;
        bool lit = false;
        for (const ChartTally *chart = &charts[side->first_owner / 2]; chart < &charts[end / 2]; chart++) {
            made->charts += chart->touched && (!i || side->instance != side[-1].instance); // Once for both sides.
            made->texels += chart->texels;
            made->valid_texels += chart->touched;
            lit |= chart->lit;
        }
        if (!lit && !mark_rect_dark(cx, lighting, side->rect)) return false;
    }
    return true;
}

static void finish_lightmaps(const Bake *bake) {
    double seconds_a_texel = (os_clock_seconds() - bake->rebake.started) / fmax((double)bake->report.texels, 1);
    for (size_t i = 0; i < bake->rebake.items.count; i++) {
        Lightmap *lightmap = bake->rebake.items.at[i].instance->lightmap;
        if (!lightmap) continue;
        if (!lightmap->held) lightmap->cache_key.seconds = seconds_a_texel * lightmap->cache_key.valid_texels;
    }
}

// A page on which a rebake keeps texels also keeps its scale.
static bool begin_page(Context *cx, Bake *bake, uint32_t index, float brightest) {
    LightmapPage *page = &bake->lighting->pages[index], *held = &bake->rebake.held->pages[index];
    size_t texels = (size_t)page->width * page->height;
    bool holds = held->light != NULL;
    page->scale = holds && held->scale > 0 ? held->scale : light_scale_for(brightest);
    if (holds && brightest > LARGEST_HALF * page->scale)
        log_warning(cx, "light of %g is cut to %g, the limit of page %u's scale; a whole bake chooses a new one",
                    brightest, LARGEST_HALF * page->scale, index);
    page->light = holds ? TAKE(held->light) : NEW(cx, uint16_t, 4 * texels);
    page->direction = TAKE(held->direction);
    if (!page->light) return false;
    if (page->direction || !bake->direction) return true;
    page->direction = NEW(cx, uint8_t, 4 * texels);
    if (!page->direction) return false;
    for (size_t at = 0; holds && at < 4 * texels; at += 4)
        if (page->light[at] | page->light[at + 1] | page->light[at + 2] | page->light[at + 3])
            store_direction(&page->direction[at], splat3(0), page->light[at + 3]);
    return true;
}

bool fill_pages(Context *cx, Bake *bake) {
    OWNED ChartTally *charts = NEW(cx, ChartTally, bake->atlas.owner_count / 2);
    if (!charts) return false;
    for (uint32_t i = 0, first = 0; i < bake->lighting->page_count; i++) {
        uint32_t texels = bake->lighting->pages[i].width * bake->lighting->pages[i].height;
        if (!begin_page(cx, bake, i, tally_page(bake, first, texels, charts))) return false;
        first += texels;
    }
    if (!for_each_tile(cx, bake, fill_tile, bake) || !tally_sides(cx, &bake->atlas, charts, bake->lighting))
        return false;
    finish_lightmaps(bake);
    return rebake_close(cx, &bake->rebake, bake->lighting);
}
