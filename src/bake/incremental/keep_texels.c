// Copies the texels that a partial rebake keeps. It takes only those that a lightmap reads, so nothing stays of
// receivers that have gone.
#include "asset/light_groups.h"
#include "bake/stages.h"
#include "bake/unwrap/footprints.h"

#define ALL_BYTES UINT32_MAX

typedef struct ImageCopy {
    const uint8_t *from;
    uint8_t *to;
    size_t texel_size;
    uint32_t copied; // A bit for each byte of a texel. The others become 255.
} ImageCopy;

typedef struct PageCopy {
    const LightmapPage *page;
    ImageCopy images[2 * (1 + MAX_LIGHT_GROUPS) + MAX_SHADOWMASKS + 1];
    uint32_t count;
} PageCopy;

static void copy_texel(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    const PageCopy *copy = user;
    for (const ImageCopy *image = copy->images; image < copy->images + copy->count; image++) {
        size_t at = image->texel_size * ((size_t)y * copy->page->width + x);
        for (size_t i = 0; i < image->texel_size; i++)
            image->to[at + i] = has(image->copied, 1u << i) ? image->from[at + i] : 255;
    }
}

static size_t channel_count(const PageCopy *copy) { return 4 * (size_t)copy->page->width * copy->page->height; }

static bool add_bytes(Context *cx, PageCopy *copy, const uint8_t *from, uint8_t **to, uint32_t copied) {
    if (!*to) *to = NEW(cx, uint8_t, channel_count(copy));
    copy->images[copy->count++] = (ImageCopy){from, *to, 4, from ? copied : 0};
    return *to;
}

static bool add_light(Context *cx, PageCopy *copy, const LightmapPage *from, LightmapPage *to) {
    if (!from->light) return true;
    if (!to->light) to->light = NEW(cx, uint16_t, channel_count(copy));
    to->scale = from->scale;
    copy->images[copy->count++] =
        (ImageCopy){(const uint8_t *)from->light, (uint8_t *)to->light, 4 * sizeof *to->light, ALL_BYTES};
    return to->light && (!from->direction || add_bytes(cx, copy, from->direction, &to->direction, ALL_BYTES));
}

static bool refuse(Context *cx, const RebakeItem *item, const char *lacking) {
    const char *name = item->instance->name;
    return fail(cx, LX_ERROR_INVALID_ARGUMENT,
                "\"%s\" was baked without %s, and a partial rebake keeps its texels; bake the whole scene once", name,
                lacking);
}

bool keep_texels(Context *cx, Bake *bake, const RebakeItem *item, uint32_t primitive, const AtlasRect *rect,
                 uint32_t page) {
    const BakedLighting *former = item->former->lighting, *held = bake->rebake.held;
    const LightmapPage *from = &former->pages[rect->page];
    LightmapPage *to = &held->pages[page];
    bool has_occlusion = bake->options.occlusion_distance > 0;
    if (to->groups && !from->groups) return refuse(cx, item, "light groups");
    if (has_occlusion && !from->occlusion) return refuse(cx, item, "ambient occlusion");

    PageCopy copy = {.page = to};
    if (!add_light(cx, &copy, from, to) ||
        (has_occlusion && !add_bytes(cx, &copy, from->occlusion, &to->occlusion, ALL_BYTES)))
        return false;
    for (uint32_t i = 0; i < bake->shadowmask_count; i++)
        if (!add_bytes(cx, &copy, from->shadowmasks[i], &to->shadowmasks[i], bake->kept_channels >> 4 * i))
            return false;
    for (uint32_t i = 0; to->groups && i < held->group_count; i++) {
        uint32_t group = baked_group(former, held->group_names[i].text);
        if (group != NO_GROUP && !add_light(cx, &copy, &from->groups[group], &to->groups[i])) return false;
    }
    visit_footprint(item->former->layout->mesh->primitives[primitive].geometry, rect, (PageSize){to->width, to->height},
                    copy_texel, &copy);
    return true;
}
