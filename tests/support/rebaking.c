#include "support/rebaking.h"

#include "app/app.h"
#include "bake/footprints.h"

static lx_entity add_shape(lx_app *app, const char *name, lx_mesh mesh, bool double_sided, lx_vec3 position) {
    lx_material material = lx_create_material(
        app, &LX_DESC(lx_material_desc, .base_color = {0.5f, 0.5f, 0.5f}, .metallic = 0, .double_sided = double_sided));
    lx_entity entity = spawn_mesh(app, name, mesh, material);
    assert_done(lx_set_position(app, entity, position));
    return entity;
}

lx_entity add_tile(lx_app *app, const char *name, float side, lx_vec3 position) {
    return add_shape(app, name, lx_create_ground(app, &LX_DESC(lx_ground_desc, .width = side, .height = side)), false,
                     position);
}

lx_entity add_room(lx_app *app, const char *name, lx_vec3 position) {
    return add_shape(app, name, lx_create_box(app, &LX_DESC(lx_box_desc, .size = 2)), true, position);
}

lx_entity add_lamp(lx_app *app, const char *name, lx_vec3 position, float candela) {
    lx_entity lamp = lx_spawn(app, name);
    assert_done(lx_set_position(app, lamp, position));
    assert_done(lx_set_light(app, lamp, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = candela)));
    return lamp;
}

void set_grey_sky(lx_app *app, float nits) {
    lx_entity sky = lx_find_main_environment(app);
    if (LX_IS_NULL(sky)) sky = lx_spawn(app, "sky");
    assert_done(lx_set_environment(app, sky, &LX_DESC(lx_environment, .sky_nits = {nits, nits, nits})));
}

lx_entity spawn_file(Fixture *fixture, lx_app *app, const char *name) {
    lx_model_asset asset = lx_load_model(app, fixture_path(fixture, name));
    assert_done(STATUS_OF(asset));
    lx_entity owner = lx_spawn(app, name);
    assert_done(lx_set_model(app, owner, &LX_DESC(lx_model, .asset = asset)));
    return owner;
}

lx_app *open_file(Fixture *fixture, const char *name) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    spawn_file(fixture, app, name);
    return app;
}

lx_lightmap_info info_of(lx_app *app, const char *name) {
    lx_lightmap_info info = LX_DESC(lx_lightmap_info);
    assert_done(lx_get_lightmap_info(app, lx_find_entity(app, name), &info));
    return info;
}

const Lightmap *lightmap_of(lx_app *app, const char *name) {
    const Entity *entity = world_find(app->world, lx_find_entity(app, name));
    if (!entity || !entity->renderer) fail_msg("no mesh is named %s", name);
    return entity->renderer->lightmap;
}

typedef struct Reader {
    const LightmapPage *page;
    Reading reading;
    double count;
} Reader;

static void read_cell(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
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
    FOR_EACH_REGION(lightmap) {
        const Geometry *geometry = lightmap->mesh->primitives[primitive].geometry;
        uint64_t hash =
            hash_bytes(reader.reading.layout, geometry->lightmap_uvs, geometry->vertex_count * sizeof(Float2));
        reader.reading.layout = hash_bytes(hash_bytes(hash, &region->scale, 8), &region->offset, 8);
        reader.page = &lightmap->lighting->pages[region->page];
        visit_footprint(geometry, region, (PageSize){reader.page->width, reader.page->height}, read_cell, &reader);
    }
    reader.reading.mean /= fmax(reader.count, 1);
    return reader.reading;
}

typedef struct Claims {
    const Region **readers, *region;
    uint32_t width;
} Claims;

static void claim_cell(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    (void)triangle;
    const Claims *claims = user;
    const Region **reader = &claims->readers[(size_t)y * claims->width + x];
    if (*reader && *reader != claims->region) fail_msg("two lightmaps read texel %u, %u", x, y);
    *reader = claims->region;
}

void check_pages_are_tidy(lx_app *app) {
    const BakedLighting *lighting = world_lighting(app->world);
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        size_t cells = (size_t)page->width * page->height, read = 0;
        OWNED Claims claims = {.readers = NEW(&app->cx, const Region *, cells), .width = page->width};
        assert_non_null(claims.readers);
        for (const Entity *entity = world_oldest(app->world); entity; entity = entity->newer) {
            const Lightmap *lightmap = entity->renderer ? entity->renderer->lightmap : NULL;
            if (!lightmap) continue;
            assert_ptr_equal(lightmap->lighting, lighting);
            FOR_EACH_REGION(lightmap) {
                claims.region = region;
                if (region->page == i)
                    visit_footprint(lightmap->mesh->primitives[primitive].geometry, region,
                                    (PageSize){page->width, page->height}, claim_cell, &claims);
            }
        }
        for (size_t cell = 0; cell < cells; cell++) {
            read += claims.readers[cell] != NULL;
            if (!claims.readers[cell] && page->light[4 * cell])
                fail_msg("page %u has stale light in cell %zu", i, cell);
        }
        if (!read) fail_msg("nothing reads page %u", i);
    }
}
