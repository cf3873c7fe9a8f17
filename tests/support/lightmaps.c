#include "support/lightmaps.h"

#include "api/app.h"
#include "bake/unwrap/footprints.h"
#include "base/map.h"
#include "world/describe.h"

// Which of a page's images is read. All zeros is its light.
typedef struct ImageChoice {
    const char *group;
    bool shadowmask, occlusion;
    uint32_t index; // Of the shadowmask.
} ImageChoice;

static vec4 texel_of(const BakedLighting *lighting, const LightmapPage *page, ImageChoice choice, size_t texel) {
    if (choice.shadowmask || choice.occlusion) {
        const uint8_t *bytes = choice.shadowmask ? page->shadowmasks[choice.index] : page->occlusion;
        if (!bytes) fail_msg("the page lacks that image");
        return vec4(bytes[4 * texel], bytes[4 * texel + 1], bytes[4 * texel + 2], bytes[4 * texel + 3]) / 255;
    }
    if (choice.group) {
        uint32_t group = baked_group(lighting, choice.group);
        if (group == NO_GROUP || !page->groups) fail_msg("the page has no group %s", choice.group);
        page = &page->groups[group];
    }
    if (!page->light) return vec3(0, 0, 0);
    const uint16_t *halves = &page->light[4 * texel];
    return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2])) * page->scale;
}

static vec4 fetch(const BakedLighting *lighting, const AtlasRect *rect, ImageChoice choice, vec2 uv) {
    vec4 sum = {0};
    if (!rect_is_lit(lighting, rect)) return sum;
    const LightmapPage *page = &lighting->pages[rect->page];
    vec2 at =
        (uv * unpack2(rect->scale) + unpack2(rect->offset)) * vec2((float)page->width, (float)page->height) - 0.5f;
    for (int axis = 0; axis < 2; axis++) // As a GPU does, whose filter has 8 bits of fraction.
        if (fabsf(at[axis] - roundf(at[axis])) < 1.0f / 512) at[axis] = roundf(at[axis]);
    for (int tap = 0; tap < 4; tap++) {
        float x = floorf(at[0]) + (float)(tap & 1), y = floorf(at[1]) + (float)(tap >> 1);
        size_t texel = (size_t)clampi((int)y, 0, (int)page->height - 1) * page->width +
                       (size_t)clampi((int)x, 0, (int)page->width - 1);
        sum += texel_of(lighting, page, choice, texel) * (1 - fabsf(at[0] - x)) * (1 - fabsf(at[1] - y));
    }
    return sum;
}

static bool read_primitive(const MeshInstance *placed, uint32_t primitive, vec3 point, vec3 normal, float tolerance,
                           ImageChoice choice, vec3 *light) {
    const Geometry *geometry = placed->lightmap->layout->mesh->primitives[primitive].geometry;
    for (size_t triangle = 0; geometry->lightmap_uvs && triangle < geometry->triangle_count; triangle++) {
        vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = affine_point(&placed->world_from_local, corner_position(geometry, triangle, i));
        vec3 ab = corners[1] - corners[0], ac = corners[2] - corners[0], ap = point - corners[0],
             across = cross(ab, ac);
        float b = dot(cross(ap, ac), across) / dot(across, across),
              c = dot(cross(ab, ap), across) / dot(across, across);
        float facing = dot(normalize(across), normal);
        if (!(minf(minf(b, c), 1 - b - c) > -1e-6f && fabsf(dot(normalize(across), ap)) < tolerance &&
              fabsf(facing) > 0.9f))
            continue;
        const AtlasRect *rect =
            &placed->lightmap->layout->primitives[primitive].sides[facing > 0 ? SIDE_FRONT : SIDE_BACK];
        const uint32_t *vertices = &geometry->indices[3 * triangle];
        const Float2 *uvs = geometry->lightmap_uvs;
        *light = max3(*light, fetch(placed->lightmap->lighting, rect, choice,
                                    unpack2(uvs[vertices[0]]) * (1 - b - c) + unpack2(uvs[vertices[1]]) * b +
                                        unpack2(uvs[vertices[2]]) * c));
        return true;
    }
    return false;
}

static vec4 image_within(lx_app *app, ImageChoice choice, vec3 point, vec3 normal, float tolerance) {
    SCOPED(scene_desc_free) SceneDesc desc = {0};
    assert_ok(&app->cx, world_describe_for_bake(&app->cx, app->world, &LX_DESC(lx_bake_options), &desc));
    vec3 light = {0};
    bool found = false;
    for (size_t i = 0; i < desc.meshes.count; i++) {
        const MeshInstance *placed = &desc.meshes.at[i];
        for (uint32_t k = 0; placed->lightmap && k < placed->lightmap->layout->mesh->primitive_count; k++)
            found |= read_primitive(placed, k, point, normal, tolerance, choice, &light);
    }
    if (!found) fail_msg("no lightmap at %g, %g, %g", point[0], point[1], point[2]);
    return light;
}

vec3 baked_within(lx_app *app, vec3 point, vec3 normal, float tolerance) {
    return image_within(app, (ImageChoice){0}, point, normal, tolerance);
}

vec3 baked_at(lx_app *app, vec3 point, vec3 normal) { return baked_within(app, point, normal, 1e-4f); }

vec3 group_at(lx_app *app, const char *group, vec3 point, vec3 normal) {
    return image_within(app, (ImageChoice){.group = group}, point, normal, 1e-4f);
}

float shadowmask_at(lx_app *app, uint32_t channel, vec3 point, vec3 normal) {
    return image_within(app, (ImageChoice){.shadowmask = true, .index = channel / 4}, point, normal,
                        1e-4f)[channel % 4];
}

float occlusion_at(lx_app *app, vec3 point, vec3 normal) {
    return image_within(app, (ImageChoice){.occlusion = true}, point, normal, 1e-4f)[0];
}

const BakedLighting *baked_lighting(lx_app *app) { return world_lighting(app->world); }

static uint64_t hash_array(uint64_t hash, const void *array, size_t size) {
    return hash_bytes(hash, array, array ? size : 0);
}

static uint64_t hash_page(uint64_t hash, const LightmapPage *page) {
    size_t texels = (size_t)page->width * page->height;
    for (int i = 0; i < MAX_SHADOWMASKS; i++) hash = hash_array(hash, page->shadowmasks[i], 4 * texels);
    return hash_array(hash_array(hash_array(hash, page->light, 8 * texels), page->direction, 4 * texels),
                      page->occlusion, 4 * texels);
}

static uint64_t hash_probes(uint64_t hash, const ProbeVolume *volume) {
    for (int i = 0; i < MAX_SHADOWMASKS; i++)
        hash = hash_array(hash, volume->shadowmasks[i], 4 * (size_t)volume->probe_count);
    return hash_array(hash, volume->probes, volume->probe_count * sizeof(Probe));
}

uint64_t hash_lighting(const BakedLighting *lighting) {
    if (!lighting) return 0;
    uint64_t hash = hash_probes(0, &lighting->probes);
    const Reflections *reflections = &lighting->probes.reflections;
    for (uint32_t i = 0; i < reflections->image_count; i++)
        hash = hash_bytes(hash, reflections->images[i].radiance, 8 * (size_t)reflections->width * reflections->height);
    for (uint32_t k = 0; lighting->probes.groups && k < lighting->group_count; k++)
        hash = hash_probes(hash, &lighting->probes.groups[k]);
    for (const LightmapPage *page = lighting->pages; page < lighting->pages + lighting->page_count; page++) {
        hash = hash_page(hash, page);
        for (uint32_t k = 0; page->groups && k < lighting->group_count; k++) hash = hash_page(hash, &page->groups[k]);
    }
    return hash;
}

uint64_t baked_hash(lx_app *app) { return hash_lighting(baked_lighting(app)); }

lx_lightmap_info info_of(lx_app *app, const char *name) {
    lx_lightmap_info info = LX_DESC(lx_lightmap_info);
    assert_done(lx_get_lightmap_info(app, lx_find_entity(app, name), &info));
    return info;
}

const Lightmap *lightmap_of(lx_app *app, const char *name) {
    const Entity *entity = world_find(app->world, lx_find_entity(app, name));
    if (!entity || !entity->renderer) fail_msg("no mesh is named %s", name);
    return entity_lightmap(entity);
}

typedef struct Reader {
    const LightmapPage *page;
    Reading reading;
    double count;
} Reader;

static void read_texel(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    Reader *reader = user;
    const uint16_t *texel = &reader->page->light[4 * ((size_t)y * reader->page->width + x)];
    reader->reading.texels = hash_bytes(reader->reading.texels + float_bits(reader->page->scale), texel, 8);
    reader->reading.mean += half_to_float(texel[0]) * reader->page->scale;
    reader->count++;
}

Reading read_lightmap(lx_app *app, const char *name) {
    const Lightmap *lightmap = lightmap_of(app, name);
    if (!lightmap) fail_msg("%s has no lightmap", name);
    Reader reader = {0};
    FOR_EACH_RECT(lightmap->layout) {
        const Geometry *geometry = lightmap->layout->mesh->primitives[primitive].geometry;
        uint64_t hash =
            hash_bytes(reader.reading.layout, geometry->lightmap_uvs, geometry->vertex_count * sizeof(Float2));
        reader.reading.layout = hash_bytes(hash_bytes(hash, &rect->scale, 8), &rect->offset, 8);
        reader.page = &lightmap->lighting->pages[rect->page];
        visit_footprint(geometry, rect, (PageSize){reader.page->width, reader.page->height}, read_texel, &reader);
    }
    reader.reading.mean /= fmax(reader.count, 1);
    return reader.reading;
}

typedef struct Claims {
    const AtlasRect **readers, *rect;
    uint32_t width;
} Claims;

static void claim_texel(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    const Claims *claims = user;
    const AtlasRect **reader = &claims->readers[(size_t)y * claims->width + x];
    if (*reader && *reader != claims->rect) fail_msg("two lightmaps read texel %u, %u", x, y);
    *reader = claims->rect;
}

void check_page_ownership(lx_app *app) {
    const BakedLighting *lighting = world_lighting(app->world);
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        size_t texel_count = (size_t)page->width * page->height, read = 0;
        OWNED Claims claims = {.readers = NEW(&app->cx, const AtlasRect *, texel_count), .width = page->width};
        assert_non_null(claims.readers);
        for (const Entity *entity = world_oldest(app->world); entity; entity = entity->newer) {
            const Lightmap *lightmap = entity_lightmap(entity);
            if (!lightmap) continue;
            assert_ptr_equal(lightmap->lighting, lighting);
            FOR_EACH_RECT(lightmap->layout) {
                claims.rect = rect;
                if (rect->page == i)
                    visit_footprint(lightmap->layout->mesh->primitives[primitive].geometry, rect,
                                    (PageSize){page->width, page->height}, claim_texel, &claims);
            }
        }
        for (size_t texel = 0; texel < texel_count; texel++) {
            read += claims.readers[texel] != NULL;
            if (!claims.readers[texel] && page->light[4 * texel])
                fail_msg("page %u has stale light in texel %zu", i, texel);
        }
        if (!read) fail_msg("nothing reads page %u", i);
    }
}
