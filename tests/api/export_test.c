// lx_export_baked(). tests/engines checks the same files from outside.
#include "support/bake.h"
#include "support/files.h"
#include "support/saved_file.h"

#include "formats/gltf/accessor.h"
#include "formats/image_file.h"
#include "formats/ktx2.h"
#include "shaders/layout/math.h"

#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORM(name, ...) (&(lx_export_options){lx_export_options_DEFAULTS, .form = LX_EXPORT_FORM_##name, __VA_ARGS__})

static lx_model_asset saved(Fixture *fixture, lx_app *app) {
    return lx_load_model(app, save(fixture, app, "baked.glb"));
}

static lx_model_asset baked_corner(Fixture *fixture, lx_app *app) {
    add_corner(app);
    BAKE(app, .probes = true, .samples = 2, .texels_per_meter = 8);
    return saved(fixture, app);
}

static int files_in(const char *path) {
    DIR *folder = opendir(path);
    int count = -2;
    while (folder && readdir(folder)) count++;
    if (folder) closedir(folder);
    return count;
}

BAKE_TEST(bad_arguments_are_refused) {
    const char *path = fixture_path(fixture, "out.glb");
    add_corner(app);
    assert_refused(lx_export_baked(app, saved(fixture, app), path, NULL, NULL), LX_ERROR_NOT_FOUND,
                   "baked.glb: has no baked light; bake it first");
    add_quad(app, "strip", vec3(0, -1, 0), vec3(70, 0, 0), vec3(0, 0, -0.1f), DIFFUSE(app, 1));
    BAKE(app, .samples = 1, .texels_per_meter = 8);
    lx_model_asset baked = saved(fixture, app);
    assert_int_equal(lx_export_baked(NULL, baked, path, NULL, NULL), LX_ERROR_INVALID_ARGUMENT);
    assert_refused(lx_export_baked(app, (lx_model_asset){0}, path, NULL, NULL), LX_ERROR_STALE_ID, "baked");
    assert_refused(lx_export_baked(app, baked, NULL, NULL, NULL), LX_ERROR_INVALID_ARGUMENT, "path");
    assert_refused(lx_export_baked(app, baked, path, FORM(WEB, .form = 9), NULL), LX_ERROR_INVALID_ARGUMENT, "form");
    assert_refused(lx_export_baked(app, baked, path, FORM(UNLIT, .exposure = NAN), NULL), LX_ERROR_INVALID_ARGUMENT,
                   "exposure");
    assert_refused(lx_export_baked(app, baked, path, FORM(UNLIT, .detail = 16), NULL), LX_ERROR_LIMIT, "detail of 16");
    assert_int_equal(files_in(fixture->folder), 1);
}

BAKE_TEST(the_web_form_is_small_and_luxel_draws_it_as_the_bake) {
    lx_export_report report = LX_DESC(lx_export_report);
    assert_done(lx_export_baked(app, baked_corner(fixture, app), fixture_path(fixture, "web.glb"), NULL, &report));
    assert_int_equal(report.total_bytes, size_of_file(fixture_path(fixture, "web.glb")));
    assert_true(report.total_bytes < size_of_file(fixture_path(fixture, "baked.glb")));
    assert_true(report.geometry_bytes && report.lightmap_bytes && report.probe_bytes && report.other_bytes < 200);
    APP lx_app *other = open_file(fixture, "web.glb");
    const lx_render_options *options = &LX_DESC(lx_render_options, .show = LX_SHOW_LIGHTMAP);
    for (int i = 0; i < 10; i++) {
        vec3 eye = vec3(0.1f, 3, 0.4f), target = vec3(0.17f * (float)i - 0.8f, 0, 0.3f);
        vec3 expected = seen_from(app, eye, target, options);
        assert_true(length(expected) > 0);
        assert_near(length(seen_from(other, eye, target, options) - expected), 0, 0.005 * length(expected));
    }
}

static float page_value(Context *cx, Span file, lx_page_format format, size_t index) {
    if (format == LX_PAGE_FORMAT_KTX2) {
        OWNED Ktx2Image halves = {0};
        assert_ok(cx, ktx2_decode(cx, file, &halves));
        return half_to_float(((uint16_t *)halves.texels)[index]);
    }
    HELD Image *decoded = image_decode(cx, "", file);
    assert_ok(cx, decoded);
    if (format != LX_PAGE_FORMAT_PNG) return ((float *)decoded->pixels)[index];
    return linear_from_srgb((float)((uint8_t *)decoded->pixels)[index] / 255);
}

BAKE_TEST(a_page_in_each_format_times_its_scale_is_the_light) {
    static const float TOLERANCES[] = {0, 0, 0.01f, 0.04f};
    lx_model_asset baked = baked_corner(fixture, app);
    const LightmapPage *page = &baked_lighting(app)->pages[0];
    for (lx_page_format format = 0; format <= LX_PAGE_FORMAT_PNG; format++) {
        assert_done(lx_export_baked(app, baked, fixture->folder, FORM(PAGES, .page_format = format), NULL));
        json_t *manifest = json_load_file(fixture_path(fixture, "manifest.json"), 0, NULL);
        const char *uri;
        double scale;
        int node, width;
        assert_int_equal(json_unpack(manifest, "{s[{sssFsi}]s[{si}]}", "pages", "uri", &uri, "scale", &scale, "width",
                                     &width, "nodes", "node", &node),
                         0);
        assert_int_equal(width, page->width);
        OWNED Bytes file = {0};
        assert_ok(&fixture->cx, file_read(&fixture->cx, fixture_path(fixture, uri), SIZE_MAX, &file));
        json_decref(manifest);
        for (size_t texel = 0; texel < (size_t)page->width * page->height; texel += 23) {
            size_t index = 4 * texel + texel % 3;
            float light = half_to_float(page->light[index]) * page->scale;
            assert_near(page_value(&fixture->cx, span_of(&file), format, index) * scale, light,
                        TOLERANCES[format] * (light + 0.05));
        }
    }
}

BAKE_TEST(reflection_probes_reach_the_web_and_pages_forms) {
    Context *cx = &fixture->cx;
    lx_model_asset baked = baked_corner(fixture, app);
    assert_done(lx_export_baked(app, baked, fixture_path(fixture, "web.glb"), NULL, NULL));
    APP lx_app *other = open_file(fixture, "web.glb");
    lx_reflections own = LX_DESC(lx_reflections), packed = own;
    assert_done(lx_get_reflections(app, NULL, &own));
    assert_done(lx_get_reflections(other, NULL, &packed));
    assert_memory_equal(packed.probes, own.probes, own.probe_count * sizeof *own.probes);

    for (lx_page_format format = 0; format <= LX_PAGE_FORMAT_PNG; format++) {
        assert_done(lx_export_baked(app, baked, fixture->folder, FORM(PAGES, .page_format = format), NULL));
        json_t *manifest = json_load_file(fixture_path(fixture, "manifest.json"), 0, NULL), *probes;
        const char *uri;
        double scale;
        assert_int_equal(json_unpack(manifest, "{s{s{sssFso}}}", "probes", "reflections", "uri", &uri, "scale", &scale,
                                     "probes", &probes),
                         0);
        assert_int_equal(json_array_size(probes), own.probe_count);
        OWNED Bytes file = {0};
        assert_ok(cx, file_read(cx, fixture_path(fixture, uri), SIZE_MAX, &file));
        json_decref(manifest);
        lx_page_format stored = format == LX_PAGE_FORMAT_PNG ? LX_PAGE_FORMAT_HDR : format;
        for (size_t i = 1; i < (size_t)4 * own.width * own.size; i += (size_t)4 * 211) {
            float radiance = half_to_float(own.radiance[i]) * own.scale;
            assert_near(half_to_float(packed.radiance[i]) * packed.scale, radiance, 0.004 * radiance + 1e-6);
            assert_near(page_value(cx, span_of(&file), stored, i) * scale, radiance, 0.02 * radiance + 1e-6);
        }
    }
}

// The texels of an 8-bit image that the manifest names.
static void assert_data_file(Fixture *fixture, const json_t *image, const LightmapPage *page, const uint8_t *texels) {
    OWNED Bytes file = {0};
    const char *uri = json_string_value(json_object_get(image, "uri"));
    assert_non_null(uri);
    assert_ok(&fixture->cx, file_read(&fixture->cx, fixture_path(fixture, uri), SIZE_MAX, &file));
    HELD Image *decoded = image_decode(&fixture->cx, "", span_of(&file));
    assert_ok(&fixture->cx, decoded);
    assert_memory_equal(decoded->pixels, texels, (size_t)4 * page->width * page->height);
}

BAKE_TEST(groups_shadowmasks_and_occlusion_reach_the_forms_that_can_use_them) {
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0.5f));
    add_box(app, "block", vec3(0, 0.3f, 0), vec3(0.3f, 0.3f, 0.3f), false, DIFFUSE(app, 0.5f));
    add_light(app, vec3(1, 1, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_MIXED));
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .toward_sun = {1, 1, 1}, .sun_lux = 3, .sun_mode = LX_LIGHT_MODE_MIXED);
    bake_with(app, QUICK(.probes = true, .light_groups = true, .occlusion_distance = 1));
    lx_model_asset baked = saved(fixture, app);
    const LightmapPage *page = baked_lighting(app)->pages;
    size_t channels = (size_t)4 * page->width * page->height;

    assert_done(lx_export_baked(app, baked, fixture_path(fixture, "web.glb"), NULL, NULL));
    APP lx_app *web = open_file(fixture, "web.glb");
    const BakedLighting *packed = world_active_lighting(web->world, &(Affine){0});
    assert_null(packed->pages->occlusion);
    assert_memory_equal(packed->pages->shadowmasks[0], page->shadowmasks[0], channels);
    for (uint32_t group = 0; group < 3; group++) {
        assert_memory_equal(packed->probes.groups[group].probes, baked_lighting(app)->probes.groups[group].probes,
                            packed->probes.probe_count * sizeof(Probe));
        assert_non_null(packed->probes.reflections.images[1 + group].radiance);
        for (size_t i = 0; i < channels; i += 4) {
            float light = half_to_float(page->groups[group].light[i]);
            assert_near(half_to_float(packed->pages->groups[group].light[i]), light, 0.004 * light + 1e-6);
        }
    }

    assert_done(lx_export_baked(app, baked, fixture->folder, FORM(PAGES), NULL));
    json_t *manifest = json_load_file(fixture_path(fixture, "manifest.json"), 0, NULL), *mask, *occlusion, *groups,
           *images;
    int sun_channel, channel, group;
    assert_int_equal(json_unpack(manifest, "{s[{s[o]soso}]sis[{sisi}]s{s{so}}}", "pages", "shadowmasks", &mask,
                                 "occlusion", &occlusion, "groups", &groups, "sunShadowmaskChannel", &sun_channel,
                                 "sources", "shadowmaskChannel", &channel, "lightGroup", &group, "probes",
                                 "reflections", "groups", &images),
                     0);
    assert_true(sun_channel == 0 && channel == 1 && group == 2 && json_array_size(images) == 3);
    assert_data_file(fixture, mask, page, page->shadowmasks[0]);
    assert_data_file(fixture, occlusion, page, page->occlusion);
    assert_string_equal(json_string_value(json_object_get(json_array_get(groups, 1), "uri")), "page_0_group_1.ktx2");
    json_decref(manifest);
    OWNED Bytes file = {0};
    OWNED Ktx2Image sky = {0};
    assert_ok(&fixture->cx, file_read(&fixture->cx, fixture_path(fixture, "page_0_group_1.ktx2"), SIZE_MAX, &file) &&
                                ktx2_decode(&fixture->cx, span_of(&file), &sky));
    assert_memory_equal(sky.texels, page->groups[1].light, 2 * channels);

    assert_done(lx_export_baked(app, baked, fixture_path(fixture, "engine.glb"), FORM(ENGINE), NULL));
    HELD GltfDocument *engine = read_document(&fixture->cx, fixture_path(fixture, "engine.glb"));
    assert_json(engine, "extensions/LUXEL_engine/lightGroups/2", "{'name': 'lamps'}");
    assert_non_null(value_at(engine, "extensions/LUXEL_engine/pages/0/shadowmasks/0/bufferView"));
    assert_non_null(value_at(engine, "extensions/LUXEL_engine/pages/0/groups/2/bufferView"));
    assert_non_null(value_at(engine, "extensions/LUXEL_engine/probes/reflections/groups/2/bufferView"));
}

APP_TEST(short_indices_split_a_large_primitive_and_lose_no_triangle) {
    enum { COUNT = 3 * 25000 };
    OWNED lx_vec3 *positions = NEW(&fixture->cx, lx_vec3, COUNT);
    for (int i = 0; i < COUNT; i++) positions[i] = (lx_vec3){(float)i, 0, i % 3 == 1};
    lx_mesh large = lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = COUNT, .positions = positions));
    make_movable(app, add_mesh(app, "large", large, DIFFUSE(app, 1)));
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 1));
    mock_bake(app, &BAKE_OPTIONS());
    const char *path = fixture_path(fixture, "out.glb");
    assert_done(lx_export_baked(app, saved(fixture, app), path, FORM(LIGHTMAP, .short_indices = true), NULL));

    HELD GltfDocument *document = gltf_document_read(&fixture->cx, path, NULL);
    Json primitives = member_of(gltf_item(document, "meshes", 0), "primitives");
    uint32_t next = 0;
    assert_int_equal(length_of(primitives), 2);
    for (uint32_t i = 0; i < 2; i++) {
        OWNED GltfElements indices = {0};
        OWNED GltfElements vertices = {0};
        Json primitive = item_of(primitives, i);
        assert_true(
            gltf_read_accessor(&fixture->cx, document, primitive, "indices", &indices) &&
            gltf_read_accessor(&fixture->cx, document, member_of(primitive, "attributes"), "POSITION", &vertices));
        assert_int_equal(indices.component_type, GLTF_UNSIGNED_SHORT);
        for (uint32_t k = 0; k < indices.count; k++)
            assert_near(((lx_vec3 *)vertices.data)[((uint16_t *)indices.data)[k]].x, next++, 0);
    }
    assert_int_equal(next, COUNT);
}

static bool stop_at_the_last(void *user, const char *stage, float fraction) {
    (void)user, (void)fraction;
    return strcmp(stage, "write") != 0;
}

BAKE_TEST(a_failure_leaves_nothing_new_and_an_earlier_export_whole) {
    lx_model_asset baked = baked_corner(fixture, app);
    char folder[256];
    snprintf(folder, sizeof folder, "%s", fixture_path(fixture, "out"));
    for (lx_export_form form = 0; form <= LX_EXPORT_FORM_ENGINE; form++)
        assert_refused(lx_export_baked(app, baked, folder, FORM(WEB, .form = form, .progress = stop_at_the_last), NULL),
                       LX_ERROR_CANCELLED, "cancelled");

    // As on a full disk: the pages fit, and the probes do not.
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, usual.rlim_max});
    lx_status status = lx_export_baked(app, baked, folder, FORM(PAGES), NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_refused(status, LX_ERROR_IO, "probes.bin: cannot write");
    assert_int_equal(files_in(fixture->folder), 1);

    assert_done(lx_export_baked(app, baked, folder, FORM(PAGES), NULL));
    write_quoted(fixture, "out/page_0.ktx2", "earlier");
    write_quoted(fixture, "out/mine.txt", "mine");
    assert_int_equal(unlink(fixture_path(fixture, "out/manifest.json")), 0);
    assert_int_equal(mkdir(fixture_path(fixture, "out/manifest.json"), 0777), 0);
    int count = files_in(folder);
    assert_refused(lx_export_baked(app, baked, folder, FORM(PAGES), NULL), LX_ERROR_IO, "manifest.json: cannot write");
    assert_int_equal(size_of_file(fixture_path(fixture, "out/page_0.ktx2")), 7);
    assert_int_equal(rmdir(fixture_path(fixture, "out/manifest.json")), 0);
    assert_done(lx_export_baked(app, baked, folder, FORM(PAGES), NULL));
    assert_int_equal(files_in(folder), count);
    assert_true(size_of_file(fixture_path(fixture, "out/page_0.ktx2")) > 7);
}

typedef struct Attempt {
    lx_app *app;
    lx_model_asset baked;
    lx_export_form form;
} Attempt;

static lx_status try_export(Fixture *fixture, void *user) {
    static const char *const NAMES[] = {"web.glb", "lightmap.glb", "unlit.glb", "pages", "engine.glb"};
    const Attempt *attempt = user;
    int count = files_in(fixture->folder);
    lx_status status = lx_export_baked(attempt->app, attempt->baked, fixture_path(fixture, NAMES[attempt->form]),
                                       FORM(WEB, .form = attempt->form), NULL);
    assert_int_equal(files_in(fixture->folder), count + (status == LX_OK));
    return status;
}

TEST(a_failed_allocation_is_an_error) {
    APP lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 1);
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0.5f, .double_sided = true));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    BAKE(app, .probes = true, .samples = 1, .texels_per_meter = 2);
    Attempt attempt = {app, saved(fixture, app), 0};
    for (; attempt.form <= LX_EXPORT_FORM_ENGINE; attempt.form++) fail_each_allocation(fixture, try_export, &attempt);
}

RUN_TESTS(CASE(bad_arguments_are_refused), CASE(the_web_form_is_small_and_luxel_draws_it_as_the_bake),
          CASE(a_page_in_each_format_times_its_scale_is_the_light),
          CASE(reflection_probes_reach_the_web_and_pages_forms),
          CASE(groups_shadowmasks_and_occlusion_reach_the_forms_that_can_use_them),
          CASE(short_indices_split_a_large_primitive_and_lose_no_triangle),
          CASE(a_failure_leaves_nothing_new_and_an_earlier_export_whole), CASE(a_failed_allocation_is_an_error))
