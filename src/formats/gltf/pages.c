#include "formats/gltf/pages.h"

#include "base/pool.h"

// ---- Out ----

static void write_bytes(Writer *writer, json_t *object, const LightmapPage *page, uint8_t *bytes) {
    write_stored_image(writer, object, (Ktx2Image){bytes, KTX2_RGBA8_UNORM, page->width, page->height});
}

static void write_page(Writer *writer, json_t *json, const LightmapPage *page) {
    write_stored_image(writer, json, (Ktx2Image){page->light, KTX2_RGBA16_SFLOAT, page->width, page->height});
    put(writer, json, "scale", json_real(page->scale));
    if (page->direction) write_bytes(writer, object_in(writer, json, "direction"), page, page->direction);
    for (int i = 0; i < MAX_SHADOWMASKS && page->shadowmasks[i]; i++)
        write_bytes(writer, push(writer, list_in(writer, json, "shadowmasks"), json_object()), page,
                    page->shadowmasks[i]);
    if (page->occlusion) write_bytes(writer, object_in(writer, json, "occlusion"), page, page->occlusion);
}

void write_pages(Writer *writer, json_t *extension, const BakedLighting *lighting) {
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        json_t *json = push(writer, list_in(writer, extension, "pages"), json_object());
        write_page(writer, json, page);
        for (uint32_t k = 0; page->groups && k < lighting->group_count; k++) {
            json_t *item = add_group_item(writer, json, page->groups[k].light ? lighting->group_names[k].text : NULL);
            if (item) write_page(writer, item, &page->groups[k]);
        }
    }
}

// ---- In ----

// An image that has been measured, and is yet to be unpacked to one of these two.
typedef struct PendingImage {
    Json json;
    uint16_t **halves;
    uint8_t **bytes;
} PendingImage;

typedef struct Reader {
    ARRAY(PendingImage) images;
    const GltfDocument *document;
    double bytes; // That they unpack to.
} Reader;

static void reader_free(Reader *reader) { array_free(&reader->images); }

// A page that has no size yet takes the image's.
static bool add_image(Context *cx, Reader *reader, LightmapPage *page, PendingImage pending) {
    Ktx2Image image;
    if (!measure_stored_image(cx, reader->document, pending.json, &image)) return false;
    bool is_first = !page->width;
    if (is_first) page->width = image.width, page->height = image.height;
    if (image.format != (pending.halves ? KTX2_RGBA16_SFLOAT : KTX2_RGBA8_UNORM) || image.width != page->width ||
        image.height != page->height)
        return fail_field(cx, pending.json, NULL, LX_ERROR_BAD_FILE, "must be %s%s",
                          pending.halves ? "R16G16B16A16_SFLOAT" : "R8G8B8A8_UNORM",
                          is_first ? "" : ", and of its page's size");
    reader->bytes += (pending.halves ? 8.0 : 4.0) * page->width * page->height;
    return array_push(cx, &reader->images, pending);
}

static bool add_optional_image(Context *cx, Reader *reader, Json json, const char *key, LightmapPage *page,
                               uint8_t **bytes) {
    Json image;
    return field_object(cx, json, key, &image) &&
           (!image.value || add_image(cx, reader, page, (PendingImage){image, .bytes = bytes}));
}

static bool add_light(Context *cx, Reader *reader, Json json, LightmapPage *page) {
    page->scale = 1;
    return field_float(cx, json, "scale", 0, MAX_LIGHT_SCALE, &page->scale) &&
           add_image(cx, reader, page, (PendingImage){json, .halves = &page->light}) &&
           add_optional_image(cx, reader, json, "direction", page, &page->direction);
}

static bool add_page(Context *cx, Reader *reader, Json json, const BakedLighting *lighting, LightmapPage *page) {
    Json masks, groups;
    if (!add_light(cx, reader, json, page) ||
        !add_optional_image(cx, reader, json, "occlusion", page, &page->occlusion) ||
        !field_shadowmasks(cx, json, &masks) || !field_groups(cx, json, lighting, &groups) ||
        (length_of(groups) && !page_add_groups(cx, lighting, page)))
        return false;
    for (uint32_t i = 0; i < length_of(masks); i++)
        if (!add_image(cx, reader, page, (PendingImage){item_of(masks, i), .bytes = &page->shadowmasks[i]}))
            return false;
    for (uint32_t i = 0; i < length_of(groups); i++)
        if (json_is_object(item_of(groups, i).value) && !add_light(cx, reader, item_of(groups, i), &page->groups[i]))
            return false;
    return true;
}

static bool unpack_image(Context *cx, void *user, size_t index) {
    enum { HALF_SIGN = 0x8000 };
    const Reader *reader = user;
    PendingImage pending = reader->images.at[index];
    Ktx2Image image;
    if (!read_stored_image(cx, reader->document, pending.json, &image)) return false;
    if (pending.bytes) {
        *pending.bytes = image.texels;
        return true;
    }
    uint16_t *halves = *pending.halves = image.texels, not_finite = 0;
    size_t count = (size_t)4 * image.width * image.height;
    for (size_t i = 0; i < count; i++) {
        not_finite |= !half_is_finite(halves[i]);
        halves[i] = halves[i] & HALF_SIGN ? 0 : halves[i];
    }
    return !not_finite || fail_field(cx, pending.json, NULL, LX_ERROR_BAD_FILE, "has a texel that is not finite");
}

bool read_pages(Context *cx, const GltfDocument *document, Json list, BakedLighting *lighting) {
    SCOPED(reader_free) Reader reader = {.document = document};
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        if (!add_page(cx, &reader, item_of(list, i), lighting, &lighting->pages[i])) return false;
        lighting->layout->pages[i] = (PageSize){lighting->pages[i].width, lighting->pages[i].height};
    }
    return check_unpacked_size(cx, document, list, reader.bytes) &&
           parallel_for(cx, reader.images.count, unpack_image, &reader);
}
