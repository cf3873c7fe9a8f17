// Reading the LUXEL_lightmap extension: probes, later versions, and files that are broken.
#include "support/saved_file.h"

#include "formats/gltf.h"
#include "formats/gltf/save/writer.h"
#include "world/describe.h"

#define OPTIONS(...) (&LX_DESC(lx_bake_options, .texels_per_meter = 4, ##__VA_ARGS__))
#define ROOT "extensions/LUXEL_lightmap"
#define ENTRIES "nodes/0/" ROOT "/primitives"

static lx_app *open_baked_box(Fixture *fixture) {
    lx_app *app = open_deviceless_app(fixture);
    add_mesh(app, "box", lx_create_box(app, NULL), (lx_material){0});
    static const uint8_t sky[4] = {1, 2, 3, 255};
    lx_texture texture = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = sky, .width = 1, .height = 1));
    lx_set_environment(app, lx_spawn(app, "sky"), &LX_DESC(lx_environment, .sky_texture = texture, .sun_lux = 1));
    mock_bake(app, OPTIONS());
    return app;
}

static void assert_not_loaded(Context *cx, const char *path, lx_status status, const char *message) {
    HELD ModelAsset *model = gltf_load(cx, path, NULL);
    if (model) fail_msg("a file loads that should fail with \"%s\"", message);
    assert_contains(cx->error.message, message);
    assert_int_equal(cx->error.status, status);
}

// A copy of a file with the member `key` of the object at `place` set to `json`.
static const char *with_member(Fixture *fixture, const char *path, const char *place, const char *key,
                               const char *json) {
    Context *cx = &fixture->cx;
    HELD GltfDocument *document = gltf_document_read(cx, path, NULL);
    assert_ok(cx, document);
    assert_false(json_object_set_new(value_at(document, place), key, json_loads(json, JSON_DECODE_ANY, NULL)));
    SCOPED(writer_close) Writer writer;
    writer_open(cx, document, &writer);
    const char *copy = fixture_path(fixture, "changed.glb");
    assert_ok(cx, writer_save(&writer, copy));
    return copy;
}

TEST(probes_come_back_with_no_lightmap_beside_them) {
    APP lx_app *app = open_deviceless_app(fixture);
    lx_entity box = add_mesh(app, "box", lx_create_box(app, NULL), (lx_material){0});
    lx_set_bake_settings(app, box, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER));
    mock_bake(app, OPTIONS());

    APP lx_app *loaded = open_deviceless_app(fixture);
    lx_entity model = add_model(loaded, "model", assert_round_trip(fixture, app, "first.glb"));
    lx_set_position(loaded, model, (lx_vec3){7, 0, 0});
    SCOPED(scene_desc_free) SceneDesc snapshot = {0};
    assert_ok(cx, world_describe(cx, loaded->world, &snapshot));
    assert_true(snapshot.probes.count == 1 && !snapshot.probes.at[0].lighting->page_count);
    assert_near(snapshot.probes.at[0].world_from_bake.m[0][3], 7, 0);
    assert_round_trip(fixture, loaded, "moved.glb");
}

TEST(probes_and_directions_are_optional) {
    APP lx_app *app = open_baked_box(fixture);
    mock_bake(app, OPTIONS(.probes = false, .directional = false));
    HELD GltfDocument *file = gltf_document_read(cx, assert_round_trip(fixture, app, "out.glb"), NULL);
    assert_ok(cx, file);
    assert_json(file, ROOT "/probes", NULL);
    assert_json(file, ROOT "/pages/0/direction", NULL);
}

// Each cell but the last eight is the first child of the one before.
static void make_chain(Context *cx, ProbeVolume *volume, uint32_t depth) {
    mem_free(volume->cells);
    volume->cell_count = 1 + 8 * depth;
    volume->cells = NEW(cx, ProbeCell, volume->cell_count);
    assert_ok(cx, volume->cells);
    for (uint32_t i = 0; i < depth; i++) volume->cells[i ? 8 * i - 7 : 0].children = 8 * i + 1;
}

// Returns what the error should say, or null past the last fault.
static const char *spoil(Context *cx, BakedLighting *lighting, int fault) {
    ProbeVolume *volume = &lighting->probes;
    make_chain(cx, volume, fault == 0 ? MAX_PROBE_DEPTH + 1 : MAX_PROBE_DEPTH);
    switch (fault) {
    case 0: return "probes.cells: cell 185 is split too deep";
    case 1: return volume->cells[3].corners[7] = volume->probe_count, "cell 3 names a probe that does not exist";
    case 2: return volume->cells[2].children = 2, "cell 2 must have its 8 children among the cells after it";
    case 3: return volume->cells[2].children = volume->cell_count - 7, "cell 2 must have its 8 children";
    case 4: return volume->cells[2].children = UINT32_MAX - 3, "cell 2 must have its 8 children";
    case 5: return volume->cells[2].children = 10, "cell 2 shares a child";
    case 6: return volume->probes[1].position.z = NAN, "probes.points: probe 1 has a number that is not finite";
    case 7: return volume->probes[1].spacing = -1, "probe 1";
    case 8: return volume->probes[4].light[8][2] = 0xfc00, "probe 4";
    case 9: return lighting->pages[0].light[5] = 0x7e00, "pages[0]: has a texel that is not finite";
    default: return NULL;
    }
}

TEST(broken_probes_and_texels_are_refused) {
    for (int fault = 0;; fault++) {
        APP lx_app *app = open_baked_box(fixture);
        const char *message = spoil(cx, world_lighting(app->world), fault);
        if (!message) {
            assert_round_trip(fixture, app, "deepest.glb");
            return;
        }
        assert_not_loaded(cx, save(fixture, app, "broken.glb"), LX_ERROR_BAD_FILE, message);
    }
}

TEST(a_broken_member_is_refused_by_name) {
    static const struct {
        const char *place, *key, *json, *message;
    } faults[] = {
        {ROOT, "version", "0", "version: must be"},
        {ROOT, "pages", "[]", "front.page"},
        {ROOT, "bakedLights", "[99]", "bakedLights"},
        {ROOT, "matrix", "[1]", "matrix"},
        {ROOT "/pages/0", "scale", "1e38", "pages[0].scale"},
        {ROOT "/pages/0", "bufferView", "0", "pages[0]"},
        {ROOT "/pages/0/direction", "bufferView", "99", "direction.bufferView"},
        {ROOT, "lightGroups", "[{\"name\": \"sun\"}, {\"name\": \"sun\"}]", "lightGroups[1].name"},
        {ROOT, "sunShadowmaskChannel", "16", "sunShadowmaskChannel"},
        {ROOT "/pages/0", "groups", "[null]", "for each of the 0 lightGroups"},
        {ROOT "/pages/0", "shadowmasks", "[{}, {}, {}, {}, {}]", "shadowmasks: has over 4 items"},
        {ROOT "/pages/0", "occlusion", "{\"bufferView\": 0}", "pages[0].occlusion"},
        {ROOT "/probes", "groups", "[{}]", "probes.groups"},
        {ROOT "/probes", "shadowmasks", "[{\"bufferView\": 99}]", "shadowmasks[0].bufferView"},
        {ROOT "/options", "denoise", "\"best\"", "options.denoise"},
        {ROOT "/environment", "towardSun", "[0, 0, 0]", "towardSun: has no length"},
        {ROOT "/environment", "skyNits", "[0, -1, 0]", "skyNits: item 1"},
        {ROOT "/probes", "size", "0", "probes.size"},
        {ROOT "/probes", "max", "[9, 8, 8]", "probes.max"},
        {ROOT "/probes", "min", "[7.5, 0, 0]", "probes.min: must not pass"},
        {ROOT, "probePlacements", "[{\"volume\": 0}]", "probePlacements[0].volume"},
        {ROOT, "probePlacements", "[{\"node\": 99}]", "probePlacements[0].node"},
        {ROOT "/probes", "cells", "null", "probes.cells"},
        {ROOT "/probes/points", "count", "2000000000", "points.count: must be from 1 to the 5"},
        {"nodes/0/" ROOT, "primitives", "[null, null]", "an entry for each of the mesh's 1 primitives"},
        {"nodes/0/" ROOT, "primitives", "[3]", "item 0 must be an object or null"},
        {ENTRIES "/0", "texCoord", "5", "TEXCOORD_5"},
        {ENTRIES "/0/front", "offset", "[1e9, 0]", "front.offset"},
    };
    APP lx_app *app = open_baked_box(fixture);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *path = save(fixture, app, "sound.glb");
        assert_not_loaded(cx, with_member(fixture, path, faults[i].place, faults[i].key, faults[i].json),
                          LX_ERROR_BAD_FILE, faults[i].message);
    }
}

TEST(a_later_release_may_add_members_but_a_later_version_is_refused) {
    APP lx_app *app = open_baked_box(fixture);
    const char *path = save(fixture, app, "out.glb");
    assert_not_loaded(cx, with_member(fixture, path, ROOT, "version", "2"), LX_ERROR_UNSUPPORTED, "use a newer Luxel");

    static const char *const PLACES[] = {ROOT, ROOT "/pages/0", ROOT "/probes", ROOT "/options", ENTRIES "/0"};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) path = with_member(fixture, path, PLACES[i], "later", "[{}]");
    HELD ModelAsset *model = gltf_load(cx, path, NULL);
    assert_ok(cx, model && model->lighting->page_count == 1);
}

// The promise that a baked file opens in every later release: this one is never written again.
TEST(a_file_of_version_1_still_opens) {
    HELD ModelAsset *model = gltf_load(cx, TESTS_FOLDER "/fuzz/baked/everything.gltf", NULL);
    assert_ok(cx, model);
    const BakedLighting *lighting = model->lighting;
    assert_true(lighting->page_count == 1 && lighting->pages[0].width == 2 && lighting->pages[0].direction);
    assert_true(lighting->probes.probe_count == 2 && lighting->probes.cell_count == 9 && lighting->environment.sky);
    assert_near(lighting->probes.probes[1].position.x, 1, 0);
    assert_near(half_to_float(lighting->probes.probes[1].light[8][2]), 0.5, 0);
    assert_near(lighting->scene_from_bake.m[0][3], 2, 0);
    const Lightmap *lightmap = model->nodes.at[0].lightmap;
    assert_near(lightmap->layout->primitives[0].sides[SIDE_BACK].offset.x, 0.5, 0);
    assert_near(lightmap->layout->mesh->primitives[0].geometry->lightmap_uvs[1].x, 0.9f, 0);
}

static lx_status try_loading(Fixture *fixture, void *path) {
    HELD ModelAsset *model = gltf_load(&fixture->cx, path, NULL);
    return model ? LX_OK : fixture->cx.error.status;
}

TEST(a_file_with_groups_masks_and_reflections_opens_and_survives_each_failed_allocation) {
    const char *path = TESTS_FOLDER "/fuzz/baked/groups_masks_reflections.gltf";
    HELD ModelAsset *model = gltf_load(cx, path, NULL);
    assert_ok(cx, model);
    const LightmapPage *page = model->lighting->pages;
    assert_true(page->shadowmasks[1] && page->occlusion && page->groups[0].direction && !page->groups[2].light);
    assert_int_equal(model->probes.count, 2);
    const ProbeVolume *volume = &model->probes.at[1].lighting->probes;
    assert_true(volume->shadowmasks[1] && volume->groups[0].lobes && !volume->groups[2].probes);
    assert_near(half_to_float(volume->reflections.images[1].radiance[2]), 0.25, 0);
    fail_each_allocation(fixture, try_loading, (void *)path);
}

TEST(loading_survives_each_failed_allocation) {
    APP lx_app *app = open_baked_box(fixture);
    fail_each_allocation(fixture, try_loading, (void *)save(fixture, app, "out.glb"));
}

RUN_TESTS(CASE(probes_come_back_with_no_lightmap_beside_them), CASE(probes_and_directions_are_optional),
          CASE(broken_probes_and_texels_are_refused), CASE(a_broken_member_is_refused_by_name),
          CASE(a_later_release_may_add_members_but_a_later_version_is_refused), CASE(a_file_of_version_1_still_opens),
          CASE(a_file_with_groups_masks_and_reflections_opens_and_survives_each_failed_allocation),
          CASE(loading_survives_each_failed_allocation))
