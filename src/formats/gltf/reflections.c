#include "formats/gltf/reflections.h"

#include "formats/gltf/fields.h"
#include "formats/gltf/lighting.h"

#include <float.h>

#define PROBE(key, member, ...) \
    { key, offsetof(ReflectionProbe, member), __VA_ARGS__ }
static const Field PROBE_FIELDS[] = {PROBE("position", position, .type = FIELD_VEC3, -FLT_MAX, FLT_MAX),
                                     PROBE("rotation", rotation, .type = FIELD_VEC4, -1, 1),
                                     PROBE("min", min, .type = FIELD_VEC3, -FLT_MAX, 0),
                                     PROBE("max", max, .type = FIELD_VEC3, 0, FLT_MAX),
                                     PROBE("fadeMin", fade_min, .type = FIELD_VEC3, FLT_MIN, FLT_MAX),
                                     PROBE("fadeMax", fade_max, .type = FIELD_VEC3, FLT_MIN, FLT_MAX),
                                     PROBE("normalBias", normal_bias, .type = FIELD_FLOAT, 0, FLT_MAX),
                                     {0}};

json_t *write_reflection_probes(Writer *writer, json_t *volume, const Reflections *reflections) {
    if (!reflections->probe_count) return NULL;
    json_t *json = object_in(writer, volume, "reflections");
    put(writer, json, "size", json_integer(reflections->size));
    for (uint32_t i = 0; i < reflections->probe_count; i++)
        write_fields(writer, push(writer, list_in(writer, json, "probes"), json_object()), PROBE_FIELDS,
                     &reflections->probes[i]);
    return json;
}

void write_reflections(Writer *writer, json_t *volume, const BakedLighting *lighting) {
    const Reflections *reflections = &lighting->probes.reflections;
    json_t *json = write_reflection_probes(writer, volume, reflections);
    for (uint32_t i = 0; i < reflections->image_count; i++) {
        const ReflectionImage *image = &reflections->images[i];
        json_t *object =
            i ? add_group_item(writer, json, image->radiance ? lighting->group_names[i - 1].text : NULL) : json;
        if (!object) continue;
        put(writer, object, "scale", json_real(image->scale));
        write_stored_image(writer, object, reflection_texels(reflections, i));
    }
}

double reflection_bytes(Json volume) {
    Json json = member_of(volume, "reflections"), groups = member_of(json, "groups");
    double size = json_number_value(member_of(json, "size").value), images = 1;
    for (uint32_t i = 0; i < length_of(groups); i++) images += json_is_object(item_of(groups, i).value);
    uint32_t side = size > 0 ? (uint32_t)fmin(size, MAX_REFLECTION_SIZE) : 0;
    return 8 * images * length_of(member_of(json, "probes")) * side * reflection_tile_width(side);
}

static bool read_probe_list(Context *cx, Json json, Reflections *reflections) {
    Json list;
    if (!field_objects(cx, json, "probes", &list)) return false;
    if (!length_of(list) || length_of(list) > LX_MAX_REFLECTION_PROBES)
        return fail_field(cx, json, "probes", LX_ERROR_BAD_FILE, "must have from 1 to %d items",
                          LX_MAX_REFLECTION_PROBES);
    reflections->probes = NEW(cx, ReflectionProbe, length_of(list));
    if (!reflections->probes) return false;
    reflections->probe_count = length_of(list);
    for (uint32_t i = 0; i < length_of(list); i++) {
        for (const Field *field = PROBE_FIELDS; field->key; field++)
            if (!field_present(cx, item_of(list, i), field->key)) return false;
        if (!read_fields(cx, item_of(list, i), PROBE_FIELDS, &reflections->probes[i])) return false;
    }
    return true;
}

// It has just the rows of tiles that the probes need, which bounds what a small file can unpack to.
static bool check_layout(Context *cx, Json json, const Ktx2Image *image, Reflections *reflections) {
    uint32_t size = reflections->size, count = reflections->probe_count;
    uint32_t columns = image->width / reflection_tile_width(size);
    if (!reflections->width) reflections->width = image->width, reflections->height = image->height;
    if (image->format != KTX2_RGBA16_SFLOAT)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "must be R16G16B16A16_SFLOAT");
    if (image->width != reflections->width || image->height != reflections->height)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "must be of the size of the image of all light");
    return (columns && columns <= count && image->width == columns * reflection_tile_width(size) &&
            image->height == (count + columns - 1) / columns * size) ||
           fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "is %u x %u, which is no grid of %u tiles of %u x %u",
                      image->width, image->height, count, reflection_tile_width(size), size);
}

static bool read_radiance(Context *cx, const GltfDocument *document, Json json, ReflectionImage *image) {
    enum { HALF_SIGN = 0x8000 };
    Ktx2Image stored;
    image->scale = 1;
    if (!field_float(cx, json, "scale", 0, MAX_LIGHT_SCALE, &image->scale) ||
        !read_stored_image(cx, document, json, &stored))
        return false;
    uint16_t *halves = image->radiance = stored.texels;
    for (size_t i = 0; i < (size_t)4 * stored.width * stored.height; i++) {
        if (!half_is_finite(halves[i]))
            return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "has a texel that is not finite");
        if (halves[i] & HALF_SIGN) halves[i] = 0;
    }
    return true;
}

bool read_reflections(Context *cx, const GltfDocument *document, Json volume, BakedLighting *lighting) {
    Reflections *reflections = &lighting->probes.reflections;
    Json json, groups;
    if (!field_object(cx, volume, "reflections", &json)) return false;
    if (!json.value) return true;
    if (!field_uint(cx, json, "size", UINT32_MAX, &reflections->size) || !field_groups(cx, json, lighting, &groups) ||
        !read_probe_list(cx, json, reflections))
        return false;
    if (!is_reflection_size(reflections->size))
        return fail_field(cx, json, "size", LX_ERROR_BAD_FILE, "must be a power of two from %d to %d",
                          MIN_REFLECTION_SIZE, MAX_REFLECTION_SIZE);
    uint32_t count = 1 + length_of(groups);
    for (uint32_t i = 0; i < count; i++) {
        Ktx2Image image;
        Json object = i ? item_of(groups, i - 1) : json;
        if (!json_is_object(object.value)) continue;
        if (!measure_stored_image(cx, document, object, &image) || !check_layout(cx, object, &image, reflections))
            return false;
    }
    if (!check_unpacked_size(cx, document, json, 8.0 * count * reflections->width * reflections->height)) return false;
    reflections->images = NEW(cx, ReflectionImage, count);
    if (!reflections->images) return false;
    reflections->image_count = count;
    for (uint32_t i = 0; i < count; i++) {
        Json object = i ? item_of(groups, i - 1) : json;
        if (json_is_object(object.value) && !read_radiance(cx, document, object, &reflections->images[i])) return false;
    }
    return true;
}
