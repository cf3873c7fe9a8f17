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

static void store_bytes(uint8_t *texel, vec3 rgb, bool covered) {
    uint32_t bytes = pack_bytes(with_w(rgb, covered));
    memcpy(texel, &bytes, sizeof bytes);
}

static void store_direction(uint8_t *texel, vec3 direction, bool covered) {
    store_bytes(texel, direction * 0.5f + 0.5f, covered);
}

typedef struct TexelLight {
    vec3 light, direction;
} TexelLight;

static TexelLight light_of_group(const GroupTexels *group, uint32_t texel) {
    return (TexelLight){unpack4(group->light[texel]), group->direction ? unpack4(group->direction[texel]) : splat3(0)};
}

static TexelLight all_light(const Bake *bake, uint32_t texel) {
    if (bake->group_count == 1) return light_of_group(bake->groups, texel);
    TexelLight sum = {0};
    FOR_EACH_GROUP(bake) {
        TexelLight own = light_of_group(group, texel);
        sum.light += own.light;
        sum.direction += own.direction * luminance(own.light);
    }
    sum.direction /= maxf(luminance(sum.light), 1e-30f);
    return sum;
}

static void store_light(const LightmapPage *page, size_t at, TexelLight texel, bool covered) {
    if (!page->light) return;
    vec3 light = min3(texel.light / page->scale, splat3(LARGEST_HALF));
    for (size_t i = 0; i < 3; i++) page->light[at + i] = (uint16_t)float_to_half(light[i]);
    page->light[at + 3] = covered ? HALF_ONE : 0;
    if (page->direction) store_direction(&page->direction[at], texel.direction, covered);
}

static void fill_tile(void *user, const Tile *tile) {
    const Bake *bake = user;
    const LightmapPage *page = &bake->lighting->pages[tile->page];
    FOR_EACH_TEXEL(tile) {
        uint32_t owner = bake->atlas.owners[texel];
        if (!owner) continue;
        size_t at = 4 * (size_t)((uint32_t)texel - tile->first_texel);
        bool covered = has(owner, TOUCHED);
        store_light(page, at, all_light(bake, (uint32_t)texel), covered);
        for (uint32_t i = 0; i < light_group_count(bake); i++)
            store_light(&page->groups[i], at, light_of_group(&bake->groups[i], (uint32_t)texel), covered);
        for (uint32_t i = 0; i < bake->shadowmask_count; i++)
            store_shadowmask(bake, i, bake->shadowmasks[i][texel], &page->shadowmasks[i][at]);
        if (bake->occlusion) store_bytes(&page->occlusion[at], splat3(saturate(bake->occlusion[texel].x)), covered);
    }
}

typedef struct ChartTally {
    uint32_t texels, touched;
    uint32_t lit; // With none it holds nothing: a side that is lit only by mixed lights still has its shadowmask.
} ChartTally;

typedef struct Brightest {
    float of_all, of_group[MAX_LIGHT_GROUPS];
} Brightest;

typedef struct Tallies {
    const Bake *bake;
    ChartTally *charts;
    Brightest *tiles;
} Tallies;

static void add_to_chart(ChartTally *chart, ChartTally part) {
    if (!part.texels) return;
    atomic_add(chart->texels, part.texels);
    atomic_add(chart->touched, part.touched);
    atomic_add(chart->lit, part.lit);
}

// Threads share the charts' tallies, so each adds a run of one chart's texels at a time.
static void tally_tile(void *user, const Tile *tile) {
    const Tallies *tallies = user;
    const Bake *bake = tallies->bake;
    Brightest brightest = {0};
    ChartTally run = {0};
    uint32_t chart = 0;
    FOR_EACH_TEXEL(tile) {
        uint32_t owner = bake->atlas.owners[texel];
        if (!owner) continue;
        if (owner / 2 != chart) {
            add_to_chart(&tallies->charts[chart], run);
            chart = owner / 2;
            run = (ChartTally){0};
        }
        run.texels++;
        run.touched += has(owner, TOUCHED);
        run.lit = run.lit || bake->occlusion || !texel_is_black(bake, (uint32_t)texel);
        brightest.of_all = maxf(largest(all_light(bake, (uint32_t)texel).light), brightest.of_all);
        for (uint32_t i = 0; i < light_group_count(bake); i++)
            brightest.of_group[i] = maxf(largest(unpack4(bake->groups[i].light[texel])), brightest.of_group[i]);
    }
    add_to_chart(&tallies->charts[chart], run);
    tallies->tiles[tile - bake->atlas.tiles.at] = brightest;
}

// Of the page whose tiles start at `*tile`, which it moves past them.
static Brightest brightest_of_page(const Tallies *tallies, uint32_t page, size_t *tile) {
    const Atlas *atlas = &tallies->bake->atlas;
    Brightest brightest = {0};
    for (; *tile < atlas->tiles.count && atlas->tiles.at[*tile].page == page; ++*tile) {
        brightest.of_all = maxf(tallies->tiles[*tile].of_all, brightest.of_all);
        for (uint32_t i = 0; i < MAX_LIGHT_GROUPS; i++)
            brightest.of_group[i] = maxf(tallies->tiles[*tile].of_group[i], brightest.of_group[i]);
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
            lit |= chart->lit > 0;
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
static bool begin_light(Context *cx, uint32_t index, LightmapPage *page, LightmapPage *held, float brightest,
                        bool directional) {
    size_t texels = (size_t)page->width * page->height;
    bool holds = held->light != NULL;
    page->scale = holds && held->scale > 0 ? held->scale : light_scale_for(brightest);
    if (holds && brightest > LARGEST_HALF * page->scale)
        log_warning(cx, "light of %g is cut to %g, the limit of page %u's scale; a whole bake chooses a new one",
                    brightest, LARGEST_HALF * page->scale, index);
    page->light = holds ? TAKE(held->light) : NEW(cx, uint16_t, 4 * texels);
    page->direction = TAKE(held->direction);
    if (!page->light) return false;
    if (page->direction || !directional) return true;
    page->direction = NEW(cx, uint8_t, 4 * texels);
    if (!page->direction) return false;
    for (size_t at = 0; holds && at < 4 * texels; at += 4)
        if (page->light[at] | page->light[at + 1] | page->light[at + 2] | page->light[at + 3])
            store_direction(&page->direction[at], splat3(0), page->light[at + 3]);
    return true;
}

static bool begin_image(Context *cx, const LightmapPage *page, uint8_t **held, uint8_t **image) {
    *image = *held ? TAKE(*held) : NEW(cx, uint8_t, 4 * (size_t)page->width * page->height);
    return *image;
}

static bool begin_page(Context *cx, Bake *bake, uint32_t index, Brightest brightest) {
    LightmapPage *page = &bake->lighting->pages[index], *held = &bake->rebake.held->pages[index];
    bool directional = false;
    FOR_EACH_GROUP(bake) directional |= group->direction != NULL;
    if (!begin_light(cx, index, page, held, brightest.of_all, directional)) return false;
    for (uint32_t i = 0; i < light_group_count(bake); i++) {
        bool is_lit = brightest.of_group[i] > 0 || held->groups[i].light;
        if (is_lit &&
            !begin_light(cx, index, &page->groups[i], &held->groups[i], brightest.of_group[i], page->direction))
            return false;
    }
    for (uint32_t i = 0; i < bake->shadowmask_count; i++)
        if (!begin_image(cx, page, &held->shadowmasks[i], &page->shadowmasks[i])) return false;
    return !bake->occlusion || begin_image(cx, page, &held->occlusion, &page->occlusion);
}

bool fill_pages(Context *cx, Bake *bake) {
    OWNED ChartTally *charts = NEW(cx, ChartTally, bake->atlas.owner_count / 2);
    OWNED Brightest *tiles = NEW(cx, Brightest, bake->atlas.tiles.count);
    Tallies tallies = {bake, charts, tiles};
    if (!charts || !tiles || !for_each_tile(cx, bake, tally_tile, &tallies)) return false;
    size_t tile = 0;
    for (uint32_t i = 0; i < bake->lighting->page_count; i++)
        if (!begin_page(cx, bake, i, brightest_of_page(&tallies, i, &tile))) return false;
    if (!for_each_tile(cx, bake, fill_tile, bake) || !tally_sides(cx, &bake->atlas, charts, bake->lighting))
        return false;
    finish_lightmaps(bake);
    return rebake_close(cx, &bake->rebake, bake->lighting);
}
