// BC6H and ASTC pages, read back by decoders that are not Luxel's.
#include "support/bake.h"
#include "support/block_decoders.h"
#include "support/compressed_pages.h"
#include "support/files.h"
#include "support/saved_file.h"

#include "base/map.h"
#include "export/export.h"
#include "export/repack.h"
#include "formats/bytes.h"
#include "formats/gltf.h"
#include "formats/image/block_encoders.h"
#include "shaders/layout/math.h"

#include <sys/stat.h>

#define PAGES(format, ...) \
    (&LX_DESC(lx_export_options, .form = LX_EXPORT_FORM_PAGES, .page_format = (format), ##__VA_ARGS__))

static const lx_page_format FORMATS[] = {LX_PAGE_FORMAT_BC6H, LX_PAGE_FORMAT_ASTC};

static ModelAsset *load(Context *cx, const char *path) {
    ModelAsset *model = gltf_load(cx, path, NULL);
    assert_ok(cx, model);
    return model;
}

static const char *export_to(Fixture *fixture, ModelAsset *baked, const char *name, const lx_export_options *options) {
    const char *path = fixture_path(fixture, name);
    assert_ok(&fixture->cx, export_baked(&fixture->cx, baked, path, options, &(lx_export_report){0}));
    return path;
}

// Each chart has one colour, so every fetch at every level must give just that.
static void assert_charts_stay_apart(Fixture *fixture, ModelAsset *baked, lx_page_format format, uint32_t levels) {
    const char *folder = export_to(fixture, baked, "light", PAGES(format, .mip_levels = levels));
    assert_int_equal(exported_levels(folder), levels);
    for (uint32_t level = 0; level < levels; level++) {
        LevelErrors errors = measure_level(&fixture->cx, baked, folder, level);
        assert_true(errors.surface.count > 100 && errors.leak == 0);
        assert_near(errors.surface.worst, 0, 1e-5);
    }
}

// Loose charts, instances, both sides, slivers, cuts and curves.
static void add_yard(lx_app *app) {
    add_floor(app, vec3(0, 0, 0), 3, DIFFUSE(app, 0.5f));
    add_sphere(app, (lx_vec3){-2, 0.5f, 2}, 1, DIFFUSE(app, 0.5f, .base_color = {0.8f, 0.2f, 0.1f}));
    add_quad(app, "screen", vec3(2, 1, 2), vec3(0.5f, 0, 0), vec3(0, 0.7f, 0),
             DIFFUSE(app, 0.5f, .double_sided = true));
    add_box(app, "wire", vec3(0, 2.5f, 2), vec3(2, 0.002f, 0.002f), false, DIFFUSE(app, 0.5f));
    add_box(app, "house", vec3(0, 1, -1), vec3(1.1f, 1.1f, 1.1f), false, DIFFUSE(app, 0.5f));
    add_box(app, "sealed room", vec3(0, 1.1f, -1), vec3(0.9f, 0.9f, 0.9f), true, DIFFUSE(app, 0.5f));
    lx_mesh crate = lx_create_box(app, NULL);
    for (int i = 0; i < 3; i++)
        lx_set_position(app, add_mesh(app, "crate", crate, (lx_material){0}),
                        (lx_vec3){-2.4f, 0.7f + 1.2f * (float)i, 0});
    set_sky(app, vec3(2000, 3000, 5000), vec3(1, 2, 1), 100000);
}

BAKE_TEST(light_errs_by_under_two_percent_and_a_sealed_room_stays_black) {
    add_yard(app);
    BAKE(app, .texels_per_meter = 12, .samples = 8);
    assert_true(info_of(app, "sealed room").texels > 0 && largest(baked_at(app, vec3(0, 0.2f, -1), UP)) == 0);
    HELD ModelAsset *baked = load(&fixture->cx, save(fixture, app, "baked.glb"));
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        const char *folder = export_to(fixture, baked, "light", PAGES(FORMATS[i]));
        assert_true(exported_levels(folder) >= 2);
        assert_near(measure_level(&fixture->cx, baked, folder, UNCOMPRESSED).surface.p99, 0, 1e-3);
        for (uint32_t level = 0; level < 2; level++) {
            LevelErrors errors = measure_level(&fixture->cx, baked, folder, level);
            assert_true(errors.leak == 0 && errors.seams.count > 0);
            assert_near(errors.blocks.median, 0, 0.02);
            if (!level) assert_near(fmax(errors.surface.median, errors.seams.median), 0, 0.02);
        }
    }
}

BAKE_TEST(no_level_mixes_charts) {
    add_yard(app);
    bake_with(app, QUICK(.samples = 1, .page_size = 64));
    HELD ModelAsset *baked = load(&fixture->cx, save(fixture, app, "baked.glb"));
    assert_true(baked->lighting->page_count > 1);
    paint_charts(&fixture->cx, baked);
    assert_charts_stay_apart(fixture, baked, LX_PAGE_FORMAT_BC6H, 1);
    assert_charts_stay_apart(fixture, baked, LX_PAGE_FORMAT_ASTC, 2);
    assert_charts_stay_apart(fixture, baked, LX_PAGE_FORMAT_BC6H, 4);
}

// The page and the texel at a point well within a triangle of a node's first primitive.
static const LightmapPage *find_texel(const ModelNode *node, uint32_t triangle, size_t *texel) {
    const Geometry *geometry = node->mesh->primitives->geometry;
    const AtlasRect *rect = node->lightmap->layout->primitives->sides;
    const LightmapPage *page = &node->lightmap->lighting->pages[rect->page];
    vec2 uv = {0};
    for (int k = 0; k < 3; k++)
        uv += unpack2(geometry->lightmap_uvs[geometry->indices[3 * triangle + k]]) * vec3(0.3071f, 0.3313f, 0.3616f)[k];
    uv = uv * unpack2(rect->scale) + unpack2(rect->offset);
    *texel = 4 * ((size_t)(uv[1] * (float)page->height) * page->width + (size_t)(uv[0] * (float)page->width));
    return page;
}

BAKE_TEST(groups_shadowmasks_and_occlusion_move_with_the_light) {
    add_yard(app);
    const uint8_t tilted[] = {160, 128, 240, 255}; // Without a normal map, a bake has no directions.
    lx_texture bumps = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = tilted, .width = 1, .height = 1));
    add_plane(app, 1, (lx_vec3){2, 0.5f, -2}, DIFFUSE(app, 0.5f, .normal_texture = bumps));
    add_point_light(app, "lamp", (lx_vec3){2, 2, 0}, 1000);
    SET_ENVIRONMENT(app, .sky_nits = {1, 2, 3}, .toward_sun = {1, 2, 1}, .sun_lux = 9, .sun_mode = LX_LIGHT_MODE_MIXED);
    bake_with(app, QUICK(.light_groups = true, .occlusion_distance = 1));
    HELD ModelAsset *baked = load(&fixture->cx, save(fixture, app, "baked.glb"));
    export_to(fixture, baked, "light", PAGES(LX_PAGE_FORMAT_BC6H));
    HELD ModelAsset *repacked = load(&fixture->cx, fixture_path(fixture, "light/repacked.glb"));
    assert_int_equal(repacked->lighting->group_count, 3);
    size_t compared = 0;
    for (size_t i = 0; i < baked->nodes.count; i++) {
        const ModelNode *node = &baked->nodes.at[i];
        for (uint32_t k = 0; node->lightmap && k < node->mesh->primitives->geometry->triangle_count; k++, compared++) {
            size_t from, to;
            const LightmapPage *before = find_texel(node, k, &from),
                               *after = find_texel(&repacked->nodes.at[i], k, &to);
            assert_true(before->direction && before->shadowmasks[0] && before->occlusion && before->groups);
            assert_true(after->direction && after->shadowmasks[0] && after->occlusion && after->groups);
            assert_memory_equal(before->direction + from, after->direction + to, 4);
            assert_memory_equal(before->shadowmasks[0] + from, after->shadowmasks[0] + to, 4);
            assert_memory_equal(before->occlusion + from, after->occlusion + to, 4);
            for (int group = 0; group < 3; group++) {
                assert_non_null(before->groups[group].light);
                assert_non_null(after->groups[group].light);
                assert_true(before->groups[group].scale == after->groups[group].scale);
                assert_memory_equal(before->groups[group].light + from, after->groups[group].light + to, 8);
            }
        }
    }
    assert_true(compared > 100);
}

BAKE_TEST(one_mesh_may_have_its_own_uvs_at_two_sizes) {
    const lx_vec3 positions[] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {0, 1, 1}, {1, 1, 0}};
    const lx_vec2 uvs[] = {{0, 0}, {0, 0.7f}, {0.7f, 0}, {1, 1}, {1, 0.3f}, {0.3f, 1}};
    lx_mesh mesh =
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 6, .positions = positions, .lightmap_uvs = uvs));
    add_mesh(app, "small", mesh, (lx_material){0});
    lx_entity large = add_mesh(app, "large", mesh, (lx_material){0});
    lx_set_position(app, large, (lx_vec3){3, 0, 0});
    lx_set_scale(app, large, (lx_vec3){3, 3, 3});
    set_grey_sky(app, 1);
    BAKE(app, .samples = 1, .keep_uvs = true);
    HELD ModelAsset *baked = load(&fixture->cx, save(fixture, app, "baked.glb"));
    paint_charts(&fixture->cx, baked);
    assert_charts_stay_apart(fixture, baked, LX_PAGE_FORMAT_BC6H, 3);
}

BAKE_TEST(a_bake_of_probes_alone_has_no_page_to_compress) {
    lx_set_bake_settings(app, add_tile(app, "tile", 1, (lx_vec3){0}),
                         &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER));
    set_grey_sky(app, 1);
    bake_with(app, QUICK(.probes = true));
    HELD ModelAsset *baked = load(&fixture->cx, save(fixture, app, "baked.glb"));
    export_to(fixture, baked, "light", PAGES(LX_PAGE_FORMAT_BC6H));
    assert_true(size_of_file(fixture_path(fixture, "light/probes.bin")) > 0);
}

static lx_status try_export(Fixture *fixture, void *baked) {
    bool done = export_baked(&fixture->cx, baked, fixture_path(fixture, "light"), PAGES(LX_PAGE_FORMAT_BC6H),
                             &(lx_export_report){0});
    return done ? LX_OK : fixture->cx.error.status;
}

BAKE_TEST(failures_lose_nothing) {
    Context *cx = &fixture->cx;
    add_tile(app, "tile", 1, (lx_vec3){0});
    add_room(app, "room", (lx_vec3){0, 2, 0});
    add_point_light(app, "lamp", (lx_vec3){0, 2, 0}, 1);
    set_grey_sky(app, 1);
    bake_with(app, QUICK(.texels_per_meter = 2));
    const char *path = save(fixture, app, "baked.glb");
    assert_refused(lx_export_baked(app, lx_load_model(app, path), fixture_path(fixture, "light"),
                                   PAGES(LX_PAGE_FORMAT_ASTC, .mip_levels = MAX_MIP_LEVELS + 1), NULL),
                   LX_ERROR_INVALID_ARGUMENT, "mip_levels");
    HELD ModelAsset *baked = load(cx, path);
    assert_int_equal(mkdir(fixture_path(fixture, "light"), 0700), 0);
    const char *own = write_file(fixture, "light/repacked.glb", "mine", 4);
    assert_int_equal(try_export(fixture, baked), LX_ERROR_IO);
    assert_int_equal(size_of_file(own), 4);
    assert_int_equal(remove(own), 0);
    fail_each_allocation(fixture, try_export, baked);

    for (size_t i = 0; i < baked->nodes.count; i++)
        if (baked->nodes.at[i].lightmap) baked->nodes.at[i].lightmap->layout->primitives->sides->offset.x = 200;
    assert_int_equal(try_export(fixture, baked), LX_ERROR_BAD_FILE);
    assert_contains(cx->error.message, "a chart lies off page 0");
}

// Each block has two regions of BC6H's own shapes or not, and ramps of any steepness in each. So all modes are used,
// and a bit out of place in any would be a large error.
TEST(every_bc6h_mode_decodes_as_it_was_meant) {
    enum { SIDE = 256, MODES = 9 };
    OWNED uint16_t *halves = NEW(cx, uint16_t, 4 * SIDE * SIDE);
    OWNED uint8_t *blocks = NEW(cx, uint8_t, SIDE * SIDE);
    OWNED float *spans = NEW(cx, float, SIDE *SIDE / 16);
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t x = i % SIDE, y = i / SIDE, block = y / 4 * (SIDE / 4) + x / 4;
        uint64_t shape = hash_u64(block + 1);
        uint32_t span = 2u << shape % 13,
                 region = (x % 4 * (shape >> 8 & 3) + y % 4 * (shape >> 10 & 3)) > (shape >> 12 & 7);
        spans[block] = (float)span;
        for (uint32_t c = 0; c < 3; c++)
            halves[4 * i + c] = (uint16_t)(hash_u64(shape + c) % (0x7800 - 3 * span / 2) +
                                           hash_u64(shape + 4 * (region + 1) + c) % span + hash_u64(i) % span / 2);
    }
    assert_ok(cx, bc6h_encode(cx, &(Ktx2Image){halves, KTX2_RGBA16_SFLOAT, SIDE, SIDE}, blocks));
    HELD Image *decoded = decode_blocks(cx, KTX2_BC6H_UFLOAT, (Span){blocks, SIDE * SIDE}, SIDE, SIDE, NULL);
    uint32_t modes = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t block = i / SIDE / 4 * (SIDE / 4) + i % SIDE / 4, code = blocks[BLOCK_BYTES * block];
        modes |= 1u << (code & (code & 2 ? 31 : 3));
        for (uint32_t c = 0; c < 3; c++)
            assert_near(float_to_half(((float *)decoded->pixels)[4 * i + c]), halves[4 * i + c],
                        8 + 0.5f * spans[block]);
    }
    assert_int_equal(__builtin_popcount(modes), MODES);
}

TEST(the_descriptors_are_those_of_the_formats) {
    static const uint8_t blocks[5 * BLOCK_BYTES] = {[4 * BLOCK_BYTES] = 1};
    static const struct {
        Ktx2Format format;
        uint32_t descriptor[11];
    } EXPECTED[] = {
        {143, {44, 0, 0x00280002, 0x00010185, 0x0303, 16, 0, 0x807f0000, 0, 0, 0x3f800000}},
        {1000066000, {44, 0, 0x00280002, 0x000101a2, 0x0303, 16, 0, 0xc07f0000, 0, 0xbf800000, 0x3f800000}}};
    for (size_t i = 0; i < COUNT_OF(EXPECTED); i++) {
        OWNED Bytes file = {0};
        const Span levels[] = {{blocks, 4 * BLOCK_BYTES}, {blocks + 4 * BLOCK_BYTES, BLOCK_BYTES}};
        assert_ok(cx, ktx2_encode_blocks(cx, EXPECTED[i].format, 8, 8, levels, 2, &file));
        assert_memory_equal(file.at + 12, ((uint32_t[]){EXPECTED[i].format, 1, 8, 8, 0, 0, 1, 2, 0, 128, 44}), 44);
        assert_memory_equal(file.at + 80, ((uint64_t[]){192, 64, 64, 176, 16, 16}), 48);
        assert_memory_equal(file.at + 128, EXPECTED[i].descriptor, 44);
        assert_true(file.count == 256 && file.at[176] == 1);
    }
}

RUN_TESTS(CASE(light_errs_by_under_two_percent_and_a_sealed_room_stays_black), CASE(no_level_mixes_charts),
          CASE(groups_shadowmasks_and_occlusion_move_with_the_light), CASE(one_mesh_may_have_its_own_uvs_at_two_sizes),
          CASE(a_bake_of_probes_alone_has_no_page_to_compress), CASE(failures_lose_nothing),
          CASE(every_bc6h_mode_decodes_as_it_was_meant), CASE(the_descriptors_are_those_of_the_formats))
