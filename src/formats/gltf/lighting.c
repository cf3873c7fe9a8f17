// Each part of the extension has its writing and its reading side by side.
#include "formats/gltf/lighting.h"

#include "asset/light_groups.h"
#include "base/white_point.h"
#include "formats/gltf/fields.h"
#include "formats/gltf/node_state.h"
#include "formats/gltf/pages.h"
#include "formats/gltf/probe_placements.h"
#include "formats/packed_image.h"
#include "sky/daylight.h"

#include <float.h>
#include <stdio.h>

// Evenly lit pages pack to almost nothing, so a file may unpack to much more here than elsewhere.
#define PAGE_BYTES_FLOOR (1024.0 * 1024 * 1024)
#define PAGE_BYTES_RATIO 2048

// Of a UV, and of a region's scale and offset. It keeps every texel coordinate within 32 bits.
#define MAX_UV 256

// ---- Descriptors, as tables of fields ----

#define ENVIRONMENT(key, member, ...) \
    { key, offsetof(lx_environment, member), __VA_ARGS__ }
static const Field ENVIRONMENT_FIELDS[] = {
    ENVIRONMENT("enabled", enabled, .type = FIELD_BOOL),
    ENVIRONMENT("skyNits", sky_nits, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("skyIntensity", sky_intensity, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("skyRotationDegrees", sky_rotation_degrees, .type = FIELD_FLOAT, -FLT_MAX, FLT_MAX),
    ENVIRONMENT("towardSun", toward_sun, .type = FIELD_VEC3, -FLT_MAX, FLT_MAX),
    ENVIRONMENT("sunColor", sun_color, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("sunLux", sun_lux, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("sunRadiusDegrees", sun_radius_degrees, .type = FIELD_FLOAT, 0, 90),
    ENVIRONMENT("sunMode", sun_mode, .type = FIELD_CHOICE, .choices = "baked, mixed, realtime"),
    ENVIRONMENT("showSun", show_sun, .type = FIELD_BOOL),
    ENVIRONMENT("exposure", exposure, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("autoExposure", auto_exposure, .type = FIELD_BOOL),
    ENVIRONMENT("toneMap", tone_map, .type = FIELD_CHOICE, .choices = "none, neutral, aces, standard, agx"),
    ENVIRONMENT("whiteBalanceKelvin", white_balance_kelvin, .type = FIELD_FLOAT, 0, MAX_KELVIN),
    ENVIRONMENT("whiteBalanceTint", white_balance_tint, .type = FIELD_FLOAT, -MAX_TINT, MAX_TINT),
    ENVIRONMENT("autoWhiteBalance", auto_white_balance, .type = FIELD_BOOL),
    ENVIRONMENT("showSky", show_sky, .type = FIELD_BOOL),
    ENVIRONMENT("hasClearColor", has_clear_color, .type = FIELD_BOOL),
    ENVIRONMENT("clearColor", clear_color, .type = FIELD_VEC4, 0, 1),
    ENVIRONMENT("skyBlur", sky_blur, .type = FIELD_FLOAT, 0, 1),
    ENVIRONMENT("contrast", contrast, .type = FIELD_FLOAT, 0, 4),
    ENVIRONMENT("highlightRecovery", highlight_recovery, .type = FIELD_FLOAT, 0, 1),
    ENVIRONMENT("fogMode", fog_mode, .type = FIELD_CHOICE, .choices = "none, linear, exp, exp2"),
    ENVIRONMENT("fogNits", fog_nits, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("fogDensity", fog_density, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("fogStart", fog_start, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("fogEnd", fog_end, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("fogFalloff", fog_falloff, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("hasGround", has_ground, .type = FIELD_BOOL),
    ENVIRONMENT("groundNits", ground_nits, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("painted", painted, .type = FIELD_BOOL),
    ENVIRONMENT("paintedTop", painted_top, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("paintedHorizon", painted_horizon, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("paintedSun", painted_sun, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("paintedMoon", painted_moon, .type = FIELD_VEC3, 0, FLT_MAX),
    ENVIRONMENT("paintedStars", painted_stars, .type = FIELD_FLOAT, 0, FLT_MAX),
    ENVIRONMENT("towardPaintedSun", toward_painted_sun, .type = FIELD_VEC3, -FLT_MAX, FLT_MAX),
    ENVIRONMENT("towardPaintedMoon", toward_painted_moon, .type = FIELD_VEC3, -FLT_MAX, FLT_MAX),
    {0}};

#define DAYLIGHT(key, member, ...) \
    { key, offsetof(lx_daylight, member), __VA_ARGS__ }
static const Field DAYLIGHT_FIELDS[] = {
    DAYLIGHT("weather", weather, .type = FIELD_CHOICE, .choices = "clear, overcast"),
    DAYLIGHT("turbidity", turbidity, .type = FIELD_FLOAT, 1, MAX_TURBIDITY),
    DAYLIGHT("groundAlbedo", ground_albedo, .type = FIELD_FLOAT, 0, 1),
    DAYLIGHT("northDegrees", north_degrees, .type = FIELD_FLOAT, -360, 360),
    DAYLIGHT("sunAzimuthDegrees", sun_azimuth_degrees, .type = FIELD_FLOAT, -360, 360),
    DAYLIGHT("sunElevationDegrees", sun_elevation_degrees, .type = FIELD_FLOAT, -90, 90),
    DAYLIGHT("hasPlace", has_place, .type = FIELD_BOOL),
    DAYLIGHT("latitudeDegrees", latitude_degrees, .type = FIELD_FLOAT, -90, 90),
    DAYLIGHT("longitudeDegrees", longitude_degrees, .type = FIELD_FLOAT, -180, 180),
    DAYLIGHT("year", year, .type = FIELD_UINT, FIRST_YEAR, LAST_YEAR),
    DAYLIGHT("month", month, .type = FIELD_UINT, 1, 12),
    DAYLIGHT("day", day, .type = FIELD_UINT, 1, 31),
    DAYLIGHT("hour", hour, .type = FIELD_FLOAT, 0, 24),
    DAYLIGHT("utcOffsetHours", utc_offset_hours, .type = FIELD_FLOAT, -MAX_UTC_OFFSET, MAX_UTC_OFFSET),
    {0}};

#define OPTION(key, member, ...) \
    { key, offsetof(lx_bake_options, member), __VA_ARGS__ }
static const Field OPTION_FIELDS[] = {
    OPTION("samples", samples, .type = FIELD_UINT, 0, 1 << 20),
    OPTION("noisePercent", noise_percent, .type = FIELD_FLOAT, 0, 100),
    OPTION("bounces", bounces, .type = FIELD_UINT, 0, LX_ALL_BOUNCES),
    OPTION("texelsPerMeter", texels_per_meter, .type = FIELD_FLOAT, 0, FLT_MAX),
    OPTION("maxTexels", max_texels, .type = FIELD_UINT64, 0, 0x1p53),
    OPTION("resolution", resolution, .type = FIELD_UINT, 0, UINT32_MAX),
    OPTION("pageSize", page_size, .type = FIELD_UINT, 0, MAX_IMAGE_SIDE),
    OPTION("intensity", intensity, .type = FIELD_FLOAT, 0, FLT_MAX),
    OPTION("rayMax", ray_max, .type = FIELD_FLOAT, 0, FLT_MAX),
    OPTION("shadowSoftnessDegrees", shadow_softness_degrees, .type = FIELD_FLOAT, 0, 45),
    OPTION("denoise", denoise, .type = FIELD_CHOICE, .choices = "builtin, off, oidn"),
    OPTION("seed", seed, .type = FIELD_UINT, 0, UINT32_MAX),
    OPTION("directional", directional, .type = FIELD_BOOL),
    OPTION("probes", probes, .type = FIELD_BOOL),
    OPTION("reflections", reflections, .type = FIELD_BOOL),
    OPTION("reflectionSize", reflection_size, .type = FIELD_UINT, 0, MAX_REFLECTION_SIZE),
    OPTION("keepUvs", keep_uvs, .type = FIELD_BOOL),
    OPTION("shadowmask", shadowmask, .type = FIELD_BOOL),
    OPTION("lightGroups", light_groups, .type = FIELD_BOOL),
    OPTION("occlusionDistance", occlusion_distance, .type = FIELD_FLOAT, 0, FLT_MAX),
    {0}};

#define CACHE_KEY(key, member, ...) \
    { key, offsetof(CacheKey, member), __VA_ARGS__ }
static const Field CACHE_KEY_FIELDS[] = {
    CACHE_KEY("key", key_hash, .type = FIELD_HASH),
    CACHE_KEY("ancestor", ancestor_hash, .type = FIELD_HASH),
    CACHE_KEY("shape", shape_hash, .type = FIELD_HASH),
    CACHE_KEY("settings", settings_hash, .type = FIELD_HASH),
    CACHE_KEY("reach", reach_hash, .type = FIELD_HASH),
    CACHE_KEY("ownUvs", own_uvs, .type = FIELD_BOOL),
    CACHE_KEY("resolution", resolution, .type = FIELD_UINT, 0, MAX_IMAGE_SIDE),
    CACHE_KEY("askedTexelsPerMeter", asked_density, .type = FIELD_FLOAT, 0, FLT_MAX),
    CACHE_KEY("texelsPerMeter", texels_per_meter, .type = FIELD_FLOAT, 0, FLT_MAX),
    CACHE_KEY("charts", charts, .type = FIELD_UINT, 0, UINT32_MAX),
    CACHE_KEY("texels", texels, .type = FIELD_UINT, 0, UINT32_MAX),
    CACHE_KEY("validTexels", valid_texels, .type = FIELD_UINT, 0, UINT32_MAX),
    {0}};

void write_options(Writer *writer, json_t *extension, const lx_bake_options *options) {
    json_t *object = object_in(writer, extension, "options");
    write_fields(writer, object, OPTION_FIELDS, options);
    if (options->samples == LX_AUTO_SAMPLES) json_object_del(object, "samples");
}

static bool read_options(Context *cx, Json extension, lx_bake_options *options) {
    Json json;
    if (!field_object(cx, extension, "options", &json) || !read_fields(cx, json, OPTION_FIELDS, options)) return false;
    if (options->denoise > LX_DENOISE_OFF) options->denoise = LX_DENOISE_BUILTIN; // Stored files may name "oidn".
    return true;
}

// ---- Images: objects whose "bufferView" holds a KTX2 file, or a packed image ----

void write_stored_image(Writer *writer, json_t *object, Ktx2Image image) {
    OWNED Bytes file = {0};
    if (!writer->failed && succeeds(writer, ktx2_encode(writer->cx, &image, &file)))
        put(writer, object, "bufferView", add_view(writer, TAKE(file.at), file.count));
}

bool read_stored_image(Context *cx, const GltfDocument *document, Json object, Ktx2Image *image) {
    const GltfView *view = gltf_view(cx, document, object);
    return view && ((is_packed_image(view->bytes) ? packed_image_decode : ktx2_decode)(cx, view->bytes, image) ||
                    fail_within_field(cx, object, NULL));
}

bool measure_stored_image(Context *cx, const GltfDocument *document, Json object, Ktx2Image *image) {
    const GltfView *view = gltf_view(cx, document, object);
    return view && ((is_packed_image(view->bytes) ? packed_image_measure : ktx2_measure)(cx, view->bytes, image) ||
                    fail_within_field(cx, object, NULL));
}

bool check_unpacked_size(Context *cx, const GltfDocument *document, Json images, double bytes) {
    double limit = PAGE_BYTES_FLOOR + PAGE_BYTES_RATIO * (double)document->source_bytes;
    return bytes <= limit || fail_field(cx, images, NULL, LX_ERROR_LIMIT,
                                        "would unpack to %.0f MiB, and the limit for a file of %zu bytes is %.0f MiB",
                                        bytes / 0x1p20, document->source_bytes, limit / 0x1p20);
}

// ---- The environment ----

Ktx2Image sky_texels(const Image *sky) {
    Ktx2Format format = sky->format == LX_PIXELS_RGBA8 ? KTX2_RGBA8_SRGB : KTX2_RGBA32_SFLOAT;
    return (Ktx2Image){sky->pixels, format, sky->width, sky->height};
}

void write_environment(Writer *writer, json_t *extension, const Environment *environment) {
    json_t *json = object_in(writer, extension, "environment");
    write_fields(writer, json, ENVIRONMENT_FIELDS, &environment->settings);
    if (!environment->sky) return;
    json_t *image = object_in(writer, json, "skyImage");
    write_stored_image(writer, image, sky_texels(environment->sky));
    put_name(writer, image, environment->sky->name);
    if (environment->sky->daylight)
        write_fields(writer, object_in(writer, image, "daylight"), DAYLIGHT_FIELDS, environment->sky->daylight);
}

static bool read_daylight(Context *cx, Json image, Image *sky) {
    Json json;
    if (!field_object(cx, image, "daylight", &json)) return false;
    if (!json.value) return true;
    sky->daylight = COPY(cx, &LX_DESC(lx_daylight), 1);
    return sky->daylight && read_fields(cx, json, DAYLIGHT_FIELDS, sky->daylight);
}

static bool read_sky(Context *cx, const GltfDocument *document, Json json, Image **sky) {
    OWNED Ktx2Image stored = {0};
    if (!read_stored_image(cx, document, json, &stored)) return false;
    bool floats = stored.format == KTX2_RGBA32_SFLOAT;
    if (!floats && stored.format != KTX2_RGBA8_SRGB)
        return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "must be R32G32B32A32_SFLOAT or R8G8B8A8_SRGB");
    const float *values = stored.texels;
    for (size_t i = 0; floats && i < (size_t)4 * stored.width * stored.height; i++)
        if (!(values[i] >= 0 && values[i] <= FLT_MAX))
            return fail_field(cx, json, NULL, LX_ERROR_BAD_FILE, "pixel %zu is negative, or not finite", i / 4);

    *sky = image_create(cx, gltf_name(json), stored.width, stored.height, floats ? LX_PIXELS_RGBA32F : LX_PIXELS_RGBA8);
    if (*sky) memcpy((*sky)->pixels, stored.texels, image_size(*sky));
    return *sky && read_daylight(cx, json, *sky);
}

bool read_environment(Context *cx, const GltfDocument *document, Json json, Environment *environment) {
    Json sky;
    if (!read_fields(cx, json, ENVIRONMENT_FIELDS, &environment->settings) || !field_object(cx, json, "skyImage", &sky))
        return false;
    lx_vec3 sun = environment->settings.toward_sun;
    if (sun.x == 0 && sun.y == 0 && sun.z == 0 && environment->settings.sun_lux > 0)
        return fail_field(cx, json, "towardSun", LX_ERROR_BAD_FILE, "has no length");
    return !sky.value || read_sky(cx, document, sky, &environment->sky);
}

// ---- Shadowmask channels and light groups ----

void write_shadowmask_channel(Writer *writer, json_t *object, const char *key, uint32_t channel) {
    if (channel) put(writer, object, key, json_integer(channel - 1));
}

bool read_shadowmask_channel(Context *cx, Json object, const char *key, uint32_t *channel) {
    uint32_t index = 0;
    if (!field_index(cx, object, key, MAX_SHADOWMASK_CHANNELS, &index)) return false;
    *channel = has_field(object, key) ? index + 1 : 0;
    return true;
}

static json_t *written_groups(const Writer *writer) {
    return member_of(luxel_extension((Json){writer->root, writer->root}), "lightGroups").value;
}

uint32_t written_group(const Writer *writer, const char *name) {
    const json_t *groups = written_groups(writer);
    json_t *text = json_array_size(groups) ? new_text(name) : NULL;
    uint32_t index = 0;
    while (index < json_array_size(groups) && !json_equal(json_object_get(json_array_get(groups, index), "name"), text))
        index++;
    json_decref(text);
    return index < json_array_size(groups) ? index : NO_GROUP;
}

json_t *add_group_item(Writer *writer, json_t *object, const char *name) {
    json_t *list = list_in(writer, object, "groups");
    while (!writer->failed && json_array_size(list) < json_array_size(written_groups(writer)))
        push(writer, list, json_null());
    if (!name) return NULL;
    uint32_t index = written_group(writer, name);
    bool added = json_array_set_new(list, index, json_object()) == 0 || writer->failed ||
                 fail(writer->cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    return succeeds(writer, added) ? json_array_get(list, index) : NULL;
}

bool read_group_name(Context *cx, Json object, const char *key, char *name) {
    const char *text = NULL;
    if (!field_string(cx, object, key, &text)) return false;
    if (text && strlen(text) >= LX_GROUP_NAME_SIZE)
        return fail_field(cx, object, key, LX_ERROR_BAD_FILE, "must have at most %d bytes", LX_GROUP_NAME_SIZE - 1);
    if (text) copy_group_name(name, text);
    return true;
}

static bool read_group_names(Context *cx, Json extension, BakedLighting *lighting) {
    Json list;
    GroupName names[MAX_GROUPS_IN_FILE] = {0};
    if (!field_objects(cx, extension, "lightGroups", &list)) return false;
    if (length_of(list) > MAX_GROUPS_IN_FILE)
        return fail_field(cx, extension, "lightGroups", LX_ERROR_LIMIT, "has over %d items", MAX_GROUPS_IN_FILE);
    for (uint32_t i = 0; i < length_of(list); i++) {
        if (!read_group_name(cx, item_of(list, i), "name", names[i].text)) return false;
        bool is_new = *names[i].text;
        for (uint32_t k = 0; k < i; k++) is_new &= strcmp(names[k].text, names[i].text) != 0;
        if (!is_new)
            return fail_field(cx, item_of(list, i), "name", LX_ERROR_BAD_FILE,
                              "must be there, and be no other group's");
    }
    return baked_lighting_name_groups(cx, lighting, names, length_of(list));
}

bool field_groups(Context *cx, Json object, const BakedLighting *lighting, Json *list) {
    *list = member_of(object, "groups");
    bool sound = !list->value || (json_is_array(list->value) && length_of(*list) == lighting->group_count);
    for (uint32_t i = 0; sound && i < length_of(*list); i++)
        sound = json_is_null(item_of(*list, i).value) || json_is_object(item_of(*list, i).value);
    return sound || fail_field(cx, object, "groups", LX_ERROR_BAD_FILE,
                               "must have an object or null for each of the %u lightGroups", lighting->group_count);
}

bool field_shadowmasks(Context *cx, Json object, Json *list) {
    return field_objects(cx, object, "shadowmasks", list) &&
           (length_of(*list) <= MAX_SHADOWMASKS ||
            fail_field(cx, object, "shadowmasks", LX_ERROR_BAD_FILE, "has over %d items", MAX_SHADOWMASKS));
}

// ---- Matrices ----

void write_bake_matrix(Writer *writer, json_t *extension, const Affine *scene_from_bake) {
    double columns[16] = {[15] = 1};
    bool moved = false;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            columns[4 * column + row] = scene_from_bake->m[row][column];
            moved |= scene_from_bake->m[row][column] != (row == column);
        }
    if (moved) put(writer, extension, "matrix", new_doubles(columns, 16));
}

bool read_bake_matrix(Context *cx, Json extension, Affine *scene_from_bake) {
    double columns[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    if (!field_doubles(cx, extension, "matrix", 16, columns)) return false;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) scene_from_bake->m[row][column] = columns[4 * column + row];
    return true;
}

// ---- Nodes ----

static const char *const SIDE_KEYS[SIDES] = {"front", "back"}, *const DARK_SIDE_KEYS[SIDES] = {"darkFront", "darkBack"};

void write_lightmap_entry(Writer *writer, json_t *entry, const Lightmap *lightmap, uint32_t primitive, uint32_t uv_set,
                          uint32_t first_page) {
    put(writer, entry, "texCoord", json_integer(uv_set));
    for (int side = 0; side < SIDES; side++) {
        const AtlasRect *rect = &lightmap->layout->primitives[primitive].sides[side];
        if (!has_place(rect)) continue;
        json_t *json =
            object_in(writer, entry, (rect_is_lit(lightmap->lighting, rect) ? SIDE_KEYS : DARK_SIDE_KEYS)[side]);
        put(writer, json, "page", json_integer(first_page + rect->page));
        put(writer, json, "scale", new_floats((float[]){rect->scale.x, rect->scale.y}, 2));
        put(writer, json, "offset", new_floats((float[]){rect->offset.x, rect->offset.y}, 2));
    }
}

void write_cache_key(Writer *writer, json_t *extension, const Lightmap *lightmap, uint64_t key_hash) {
    CacheKey cache_key = lightmap->cache_key;
    if (!cache_key.known) return;
    cache_key.key_hash = key_hash;
    json_t *json = object_in(writer, extension, "provenance"), *ancestors = list_in(writer, json, "ancestors");
    for (uint32_t i = 0; i < lightmap->layout->mesh->primitive_count; i++)
        push(writer, ancestors, json_integer(lightmap->layout->primitives[i].ancestor));
    write_fields(writer, json, CACHE_KEY_FIELDS, &cache_key);
    write_bake_matrix(writer, json, &cache_key.world_from_local);
}

static bool read_cache_key(Context *cx, Json extension, Lightmap *lightmap) {
    Json json, ancestors;
    CacheKey *cache_key = &lightmap->cache_key;
    if (!field_object(cx, extension, "provenance", &json) || !read_fields(cx, json, CACHE_KEY_FIELDS, cache_key) ||
        !read_bake_matrix(cx, json, &cache_key->world_from_local) ||
        !field_indices(cx, json, "ancestors", NO_INDEX, &ancestors))
        return false;
    cache_key->known = json.value && length_of(ancestors) == lightmap->layout->mesh->primitive_count;
    for (uint32_t i = 0; i < lightmap->layout->mesh->primitive_count; i++) {
        lightmap->layout->primitives[i].source = i;
        lightmap->layout->primitives[i].ancestor = cache_key->known ? index_at(ancestors, i) : i;
    }
    return true;
}

typedef struct Nodes {
    Map set_by_geometry; // The set from which each geometry's lightmap UVs have been read.
    const GltfDocument *document;
    BakedLighting *lighting;
} Nodes;

static bool read_rect(Context *cx, Json entry, int side, BakedLighting *lighting, AtlasRect *rect) {
    bool lit = has_field(entry, SIDE_KEYS[side]);
    Json json;
    float scale[2] = {1, 1}, offset[2] = {0, 0};
    if (!field_object(cx, entry, (lit ? SIDE_KEYS : DARK_SIDE_KEYS)[side], &json)) return false;
    if (!json.value) return true;
    if (!field_present(cx, json, "page") || !field_index(cx, json, "page", lighting->page_count, &rect->page) ||
        !read_floats(cx, json, "scale", 2, -MAX_UV, MAX_UV, scale) ||
        !read_floats(cx, json, "offset", 2, -MAX_UV, MAX_UV, offset))
        return false;
    *rect = (AtlasRect){true, rect->page, {scale[0], scale[1]}, {offset[0], offset[1]}, lighting->layout->rect_count++};
    return lit || mark_rect_dark(cx, lighting, rect);
}

static bool read_uvs(Context *cx, Nodes *nodes, Json entry, Json primitive_json, Geometry *geometry) {
    uint32_t set = 1, known = map_get(&nodes->set_by_geometry, pointer_key(geometry));
    if (!field_uint(cx, entry, "texCoord", UINT16_MAX, &set)) return false;
    if (known != MAP_ABSENT)
        return known == set ||
               fail_field(cx, entry, "texCoord", LX_ERROR_BAD_FILE, "is %u, and %u for the same mesh", set, known);

    char name[24];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    Json attributes = member_of(primitive_json, "attributes");
    SCOPED(gltf_primitive_close) GltfPrimitive primitive = {0};
    if (!gltf_primitive_open(cx, nodes->document, primitive_json, &primitive)) return false;
    OWNED float *uvs = gltf_primitive_floats(cx, &primitive, attributes, name, 2);
    if (!uvs) return false;
    for (size_t i = 0; i < 2 * (size_t)primitive.vertex_count; i++)
        if (fabsf(uvs[i]) > MAX_UV)
            return fail_field(cx, attributes, name, LX_ERROR_BAD_FILE, "vertex %zu lies far off the lightmap", i / 2);
    geometry->lightmap_uvs = (Float2 *)TAKE(uvs);
    return map_put(cx, &nodes->set_by_geometry, pointer_key(geometry), set);
}

static bool read_lightmap(Context *cx, Nodes *nodes, ModelNode *node) {
    Json json = gltf_item(nodes->document, "nodes", node->source_node), extension;
    if (!field_extension(cx, json, LIGHTMAP_EXTENSION, &extension)) return false;
    Json entries = member_of(extension, "primitives");
    if (!entries.value) return true;
    Json mesh = gltf_item(nodes->document, "meshes", index_from(member_of(json, "mesh").value));
    Json primitives = member_of(mesh, "primitives");
    if (length_of(entries) != length_of(primitives))
        return fail_field(cx, entries, NULL, LX_ERROR_BAD_FILE,
                          "must have an entry for each of the mesh's %u primitives; bake the original scene again",
                          length_of(primitives));

    HELD MeshLayout *layout = mesh_layout_create(cx, node->mesh);
    node->lightmap = layout ? lightmap_create(cx, layout, nodes->lighting) : NULL;
    if (!node->lightmap) return false;
    for (uint32_t i = 0; i < node->mesh->primitive_count; i++) {
        const Primitive *primitive = &node->mesh->primitives[i];
        PrimitiveLayout *lightmap = &node->lightmap->layout->primitives[i];
        Json entry = item_of(entries, primitive->slot);
        if (json_is_null(entry.value)) continue;
        if (!json_is_object(entry.value))
            return fail_field(cx, entries, NULL, LX_ERROR_BAD_FILE, "item %u must be an object or null",
                              primitive->slot);
        lightmap->baked = true;
        for (int side = 0; side < SIDES; side++)
            if (!read_rect(cx, entry, side, nodes->lighting, &lightmap->sides[side])) return false;
        if (!read_uvs(cx, nodes, entry, item_of(primitives, primitive->slot), primitive->geometry)) return false;
    }
    return read_cache_key(cx, extension, node->lightmap);
}

static bool read_nodes(Context *cx, const GltfDocument *document, Json extension, ModelAsset *model) {
    Json lights;
    uint32_t node_count = gltf_count(document, "nodes");
    OWNED bool *light_is_baked = NEW(cx, bool, node_count);
    if (!light_is_baked || !field_indices(cx, extension, "bakedLights", node_count, &lights)) return false;
    for (uint32_t i = 0; i < length_of(lights); i++) light_is_baked[index_at(lights, i)] = true;

    OWNED Nodes nodes = {.document = document, .lighting = model->lighting};
    for (size_t i = 0; i < model->nodes.count; i++) {
        ModelNode *node = &model->nodes.at[i];
        if (node->source_node == NO_INDEX || node->source_instance != NO_INDEX) continue;
        node->light_is_baked = node->has_light && light_is_baked[node->source_node];
        Json members = luxel_extension(gltf_item(document, "nodes", node->source_node));
        if (node->has_light && !read_shadowmask_channel(cx, members, "shadowmaskChannel", &node->shadowmask_channel))
            return false;
        if (node->mesh && !read_lightmap(cx, &nodes, node)) return false;
    }
    return true;
}

// ---- The root ----

static bool check_version(Context *cx, const GltfDocument *document) {
    Json extension;
    uint32_t version = 0;
    if (!field_extension(cx, document->json, LIGHTMAP_EXTENSION, &extension)) return false;
    if (!extension.value) return true;
    if (!field_uint(cx, extension, "version", UINT32_MAX, &version)) return false;
    if (!version) return fail_field(cx, extension, "version", LX_ERROR_BAD_FILE, "must be a whole number from 1");
    return version <= LIGHTMAP_VERSION || fail(cx, LX_ERROR_UNSUPPORTED,
                                               "has " LIGHTMAP_EXTENSION " version %u, and Luxel " LX_VERSION
                                               " reads up to version %d; use a newer Luxel",
                                               version, LIGHTMAP_VERSION);
}

bool gltf_read_lighting(Context *cx, const GltfDocument *document, ModelAsset *model) {
    Json extension = member_of(member_of(document->json, "extensions"), LIGHTMAP_EXTENSION), pages, environment;
    if (!check_version(cx, document) || !field_objects(cx, extension, "pages", &pages) ||
        !field_object(cx, extension, "environment", &environment))
        return false;
    if (!read_node_state(cx, document, model)) return false;
    if (!length_of(pages) && !environment.value && !has_field(extension, "probes")) return true;

    HELD LightmapLayout *layout = lightmap_layout_create(cx, length_of(pages));
    BakedLighting *lighting = model->lighting = layout ? baked_lighting_create(cx, layout) : NULL;
    return lighting && field_bool(cx, extension, "stale", &model->bake_is_stale) &&
           read_group_names(cx, extension, lighting) &&
           read_shadowmask_channel(cx, extension, "sunShadowmaskChannel", &lighting->sun_shadowmask_channel) &&
           read_options(cx, extension, &lighting->options) && read_nodes(cx, document, extension, model) &&
           read_environment(cx, document, environment, &lighting->environment) &&
           read_bake_matrix(cx, extension, &lighting->scene_from_bake) &&
           read_probe_placements(cx, document, extension, model) && read_pages(cx, document, pages, lighting);
}
