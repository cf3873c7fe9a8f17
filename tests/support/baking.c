#include "support/baking.h"

#include "app/app.h"
#include "base/map.h"
#include "support/devices.h"
#include "world/snapshot.h"

static lx_vec3 public_from(vec3 v) { return (lx_vec3){v[0], v[1], v[2]}; }

lx_app *open_baker(Fixture *fixture, lx_device_kind kind, uint32_t threads) {
    lx_app_desc desc = test_app_desc(fixture, kind);
    desc.width = desc.height = 1;
    if (threads) desc.threads = threads;
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) fail_msg("%s", error.message);
    return app;
}

static void put_quad(lx_vec3 *corners, vec3 centre, vec3 u, vec3 v) {
    const vec3 round[] = {centre - u - v, centre + u - v, centre + u + v,
                          centre - u - v, centre + u + v, centre - u + v};
    for (int i = 0; i < 6; i++) corners[i] = public_from(round[i]);
}

static lx_entity add_quads(lx_app *app, const char *name, const lx_vec3 *corners, uint32_t quads,
                           lx_material material) {
    const lx_vec2 square[] = {{0, 1}, {1, 1}, {1, 0}, {0, 1}, {1, 0}, {0, 0}};
    lx_vec2 uvs[36];
    for (size_t i = 0; i < COUNT_OF(uvs); i++) uvs[i] = square[i % 6];
    return spawn_mesh(
        app, name,
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 6 * quads, .positions = corners, .uvs = uvs)),
        material);
}

lx_entity add_quad(lx_app *app, const char *name, vec3 centre, vec3 u, vec3 v, lx_material material) {
    lx_vec3 corners[6];
    put_quad(corners, centre, u, v);
    return add_quads(app, name, corners, 1, material);
}

lx_entity add_floor(lx_app *app, vec3 centre, float half, lx_material material) {
    return add_quad(app, "floor", centre, vec3(half, 0, 0), vec3(0, 0, -half), material);
}

lx_entity add_box(lx_app *app, const char *name, vec3 centre, vec3 half, bool inward, lx_material material) {
    lx_vec3 corners[6][6];
    const vec3 axes[] = {vec3(half[0], 0, 0), vec3(0, half[1], 0), vec3(0, 0, half[2])};
    for (int face = 0; face < 6; face++) {
        float side = face < 3 ? 1 : -1;
        put_quad(corners[face], centre + axes[face % 3] * side, axes[(face + 1) % 3] * (inward ? -side : side),
                 axes[(face + 2) % 3]);
    }
    return add_quads(app, name, (const lx_vec3 *)corners, 6, material);
}

static void aim(lx_app *app, lx_entity entity, vec3 position, vec3 target) {
    bool upright = fabsf(normalize(target - position)[1]) > 0.99f;
    assert_done(lx_set_position(app, entity, public_from(position)));
    assert_done(lx_look_at(app, entity, public_from(target), (lx_vec3){0, !upright, upright}));
}

lx_entity add_light(lx_app *app, vec3 position, vec3 toward, const lx_light *light) {
    lx_entity entity = lx_spawn(app, "lamp");
    aim(app, entity, position, position + toward);
    assert_done(lx_set_light(app, entity, light));
    return entity;
}

void set_sky(lx_app *app, vec3 nits, vec3 toward_sun, float sun_lux) {
    assert_done(lx_set_environment(app, lx_spawn(app, "sky"),
                                   &LX_DESC(lx_environment, .sky_nits = public_from(nits),
                                            .toward_sun = public_from(toward_sun), .sun_lux = sun_lux)));
}

void make_movable(lx_app *app, lx_entity entity) {
    assert_done(lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE)));
}

void add_corner(lx_app *app) {
    const uint8_t tilted[] = {160, 128, 240, 255};
    lx_texture bumps = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = tilted, .width = 1, .height = 1));
    add_floor(app, vec3(-1, 0, 0), 1, MATT(app, 0.6f, .normal_texture = bumps));
    add_floor(app, vec3(1, 0, 0), 1, MATT(app, 0.6f));
    add_quad(app, "wall", vec3(0, 1, -1), vec3(2, 0, 0), vec3(0, 1, 0), MATT(app, 0, .base_color = {0.8f, 0.2f, 0.1f}));
    add_box(app, "block", vec3(0.5f, 0.2f, 0), vec3(0.3f, 0.3f, 0.3f), false, MATT(app, 0.5f, .double_sided = true));
    add_quad(app, "panel", vec3(-1, 1, 0), vec3(0.2f, 0, 0), vec3(0, 0, 0.2f),
             MATT(app, 0, .emission_nits = {5, 5, 5}));
    add_light(app, vec3(1, 1.5f, 0.5f), DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 2, .radius = 0.1f));
    set_sky(app, vec3(0.3f, 0.4f, 0.5f), vec3(1, 2, 1), 2);
}

lx_bake_report bake_with(lx_app *app, const lx_bake_options *options) {
    lx_bake_report report = LX_DESC(lx_bake_report);
    assert_done(lx_bake_all(app, options, &report));
    return report;
}

static vec3 fetch(const BakedLighting *lighting, const Region *region, vec2 uv) {
    vec3 sum = {0};
    if (!region->lit) return sum;
    const LightmapPage *page = &lighting->pages[region->page];
    vec2 at =
        (uv * unpack2(region->scale) + unpack2(region->offset)) * vec2((float)page->width, (float)page->height) - 0.5f;
    for (int tap = 0; tap < 4; tap++) {
        float x = floorf(at[0]) + (float)(tap & 1), y = floorf(at[1]) + (float)(tap >> 1);
        size_t texel = (size_t)clampi((int)y, 0, (int)page->height - 1) * page->width +
                       (size_t)clampi((int)x, 0, (int)page->width - 1);
        for (size_t i = 0; i < 3; i++)
            sum[i] += half_to_float(page->light[4 * texel + i]) * (1 - fabsf(at[0] - x)) * (1 - fabsf(at[1] - y));
    }
    return sum * page->scale;
}

static bool read_primitive(const PlacedMesh *placed, uint32_t primitive, vec3 point, vec3 normal, vec3 *light) {
    const Geometry *geometry = placed->lightmap->mesh->primitives[primitive].geometry;
    for (size_t triangle = 0; geometry->lightmap_uvs && triangle < geometry->triangle_count; triangle++) {
        vec3 corners[3];
        for (int i = 0; i < 3; i++)
            corners[i] = affine_point(&placed->world_from_local, corner_position(geometry, triangle, i));
        vec3 ab = corners[1] - corners[0], ac = corners[2] - corners[0], ap = point - corners[0],
             across = cross(ab, ac);
        float b = dot(cross(ap, ac), across) / dot(across, across),
              c = dot(cross(ab, ap), across) / dot(across, across);
        float facing = dot(normalize(across), normal);
        if (!(minf(minf(b, c), 1 - b - c) > -1e-6f && fabsf(dot(normalize(across), ap)) < 1e-4f &&
              fabsf(facing) > 0.9f))
            continue;
        const Region *region = &placed->lightmap->primitives[primitive].sides[facing > 0 ? SIDE_FRONT : SIDE_BACK];
        const uint32_t *vertices = &geometry->indices[3 * triangle];
        const Float2 *uvs = geometry->lightmap_uvs;
        *light = max3(*light, fetch(placed->lightmap->lighting, region,
                                    unpack2(uvs[vertices[0]]) * (1 - b - c) + unpack2(uvs[vertices[1]]) * b +
                                        unpack2(uvs[vertices[2]]) * c));
        return true;
    }
    return false;
}

vec3 baked_at(lx_app *app, vec3 point, vec3 normal) {
    SCOPED(snapshot_free) Snapshot snapshot = {0};
    assert_ok(&app->cx, world_snapshot(&app->cx, app->world, &snapshot));
    vec3 light = {0};
    bool found = false;
    for (size_t i = 0; i < snapshot.meshes.count; i++) {
        const PlacedMesh *placed = &snapshot.meshes.at[i];
        for (uint32_t k = 0; placed->lightmap && k < placed->lightmap->mesh->primitive_count; k++)
            found |= read_primitive(placed, k, point, normal, &light);
    }
    if (!found) fail_msg("no lightmap at %g, %g, %g", point[0], point[1], point[2]);
    return light;
}

const BakedLighting *baked_lighting(lx_app *app) { return world_lighting(app->world); }

uint64_t baked_hash(lx_app *app) {
    const BakedLighting *lighting = baked_lighting(app);
    if (!lighting) return 0;
    uint64_t hash = hash_bytes(0, lighting->probes.probes, lighting->probes.probe_count * sizeof(Probe));
    for (uint32_t i = 0; i < lighting->page_count; i++) {
        const LightmapPage *page = &lighting->pages[i];
        size_t texels = (size_t)page->width * page->height;
        hash = hash_bytes(hash_bytes(hash, page->light, 8 * texels), page->direction, page->direction ? 4 * texels : 0);
    }
    return hash;
}

vec3 seen_from(lx_app *app, vec3 eye, vec3 target, const lx_render_options *options) {
    lx_entity camera = lx_find_entity(app, "eye");
    if (LX_IS_NULL(camera)) {
        camera = lx_spawn(app, "eye");
        assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 1, .near_plane = 0.01f)));
    }
    aim(app, camera, eye, target);
    Float4 pixel;
    assert_done(lx_set_render_options(app, options));
    assert_done(lx_render(app));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, &pixel, sizeof pixel));
    return vec3(pixel.x, pixel.y, pixel.z);
}
