// Loading from memory, and in the background.
#include "support/files.h"
#include "support/font_builder.h"
#include "support/scene.h"

#include "api/app.h"
#include "formats/image_file.h"
#include "os/thread.h"

#include <limits.h>
#include <stdio.h>

// A program's own store of files, which notes what it is asked for.
typedef struct Archive {
    struct {
        const char *path;
        Span bytes;
    } files[4];
    char asked[512];
    atomic_bool is_entered;
    OsMutex gate; // A test holds it to keep a load within the callback.
} Archive;

static const void *find_in_archive(void *user, const char *path, uint64_t *size) {
    Archive *archive = user;
    archive->is_entered = true;
    os_mutex_lock(&archive->gate);
    os_mutex_unlock(&archive->gate);
    size_t used = strlen(archive->asked);
    snprintf(archive->asked + used, sizeof archive->asked - used, "%s;", path);
    for (size_t i = 0; i < COUNT_OF(archive->files) && archive->files[i].path; i++) {
        *size = archive->files[i].bytes.size;
        if (!strcmp(archive->files[i].path, path)) return archive->files[i].bytes.at;
    }
    return NULL;
}

#define TEXT(text) ((Span){(const uint8_t *)(text), strlen(text)})

static lx_source in_memory(const char *path, Span bytes, Archive *archive) {
    return LX_DESC(lx_source, .path = path, .data = bytes.at, .size = bytes.size,
                   .find_file = archive ? find_in_archive : NULL, .find_file_user = archive);
}

static const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
static const Span triangle_bin = {(const uint8_t *)corners, sizeof corners};
static const char triangle_obj[] = "mtllib paint.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl red\nf 1/1 2/1 3/1\n";

// The text lasts until the next call.
static Span triangle_gltf(const char *uri) {
    static char text[512];
    snprintf(text, sizeof text,
             "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
             "'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'buffers':[{'uri':'%s','byteLength':36}],"
             "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
             "'bufferViews':[{'buffer':0,'byteLength':36}]}",
             uri);
    with_double_quotes(text);
    return TEXT(text);
}

static Bytes encode_image(Context *cx, lx_pixel_format format) {
    HELD Image *image = image_create(cx, NULL, 3, 2, format);
    Bytes file = {0};
    assert_ok(cx, image && (format == LX_PIXELS_RGBA8 ? png_encode : hdr_encode)(cx, image, &file));
    return file;
}

static lx_world_info info_of(lx_app *app, lx_model_asset model) {
    assert_done(STATUS_OF(model));
    lx_world_info info = LX_DESC(lx_world_info);
    lx_entity entity = lx_spawn(app, NULL);
    assert_done(lx_set_model(app, entity, &LX_DESC(lx_model, .asset = model)) | lx_get_world_info(app, &info));
    assert_done(lx_despawn(app, entity));
    return info;
}

// Loads it both ways, which must agree.
static lx_world_info load_both_ways(lx_app *app, lx_source source, const lx_load_options *options) {
    lx_world_info now = info_of(app, lx_load_model_from(app, &source, options));
    lx_world_info later = info_of(app, lx_finish_loading_model(app, lx_start_loading_model(app, &source, options)));
    assert_true(later.triangles == now.triangles && later.textures == now.textures && later.voxels == now.voxels &&
                later.lightmapped == now.lightmapped);
    return now;
}

APP_TEST(a_gltf_in_memory_asks_the_program_for_its_files) {
    Archive archive = {.files = {{"levels/my data/a.bin", triangle_bin}, {"shared/100%25.bin", triangle_bin}}};
    assert_int_equal(
        load_both_ways(app, in_memory("./levels\\a.gltf", triangle_gltf("x/.././my%20data//a.bin"), &archive), NULL)
            .triangles,
        1);
    assert_string_equal(archive.asked, "levels/my data/a.bin;levels/my data/a.bin;");

    static const char *const outside[] = {"../shared/100%25.bin", "..",        "../levels2/a.bin", "/a.bin",
                                          "%2e%2e/%2e%2e/a.bin",  "file:a.bin"};
    *archive.asked = 0;
    for (size_t i = 0; i < COUNT_OF(outside); i++) {
        lx_source source = in_memory("levels/a.gltf", triangle_gltf(outside[i]), &archive);
        assert_refused(STATUS_OF(lx_load_model_from(app, &source, NULL)), LX_ERROR_FORBIDDEN_URI, "levels/a.gltf");
    }
    lx_source source = in_memory(NULL, triangle_gltf("../a.bin"), &archive);
    assert_refused(STATUS_OF(lx_load_model_from(app, &source, NULL)), LX_ERROR_FORBIDDEN_URI, "outside");
    assert_string_equal(archive.asked, "");
    source = in_memory("levels/a.gltf", triangle_gltf(outside[0]), &archive);
    assert_int_equal(load_both_ways(app, source, &LX_DESC(lx_load_options, .uri_root = ".")).triangles, 1);
}

APP_TEST(a_file_in_memory_takes_nothing_from_the_disk) {
    write_file(fixture, "a.bin", corners, sizeof corners);
    lx_source source = in_memory(fixture_path(fixture, "a.gltf"), triangle_gltf("a.bin"), NULL);
    assert_refused(STATUS_OF(lx_load_model_from(app, &source, NULL)), LX_ERROR_NOT_FOUND, "source.find_file is null");
    Archive empty = {0};
    source = in_memory(fixture_path(fixture, "a.gltf"), triangle_gltf("a.bin"), &empty);
    assert_refused(STATUS_OF(lx_load_model_from(app, &source, NULL)), LX_ERROR_NOT_FOUND, "has no such file");
    source = LX_DESC(lx_source, .path = write_file(fixture, "a.gltf", source.data, source.size));
    assert_int_equal(load_both_ways(app, source, NULL).triangles, 1);
    source.size = 5;
    assert_refused(STATUS_OF(lx_load_model_from(app, &source, NULL)), LX_ERROR_INVALID_ARGUMENT, "source.data is null");
}

APP_TEST(every_format_of_model_loads_from_memory) {
    OWNED Bytes png = encode_image(&fixture->cx, LX_PIXELS_RGBA8);
    Archive archive = {.files = {{"props/paint.mtl", TEXT("newmtl red\nmap_Kd C:\\art\\rust.png\n")},
                                 {"props/textures/rust.png", span_of(&png)}}};
    assert_int_equal(load_both_ways(app, in_memory("props/a.obj", TEXT(triangle_obj), &archive), NULL).textures, 1);
    assert_string_equal(fixture->log, "");

    static const char *const files[] = {TESTS_FOLDER "/formats/lamp_post.fbx", TESTS_FOLDER "/fuzz/vox/scene.vox",
                                        TESTS_FOLDER "/compatibility/version_1.glb"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        OWNED Bytes file = {0};
        assert_ok(&fixture->cx, file_read(&fixture->cx, files[i], SIZE_MAX, &file));
        lx_world_info wanted = info_of(app, lx_load_model(app, files[i]));
        lx_world_info got = load_both_ways(app, in_memory(NULL, span_of(&file), NULL), NULL);
        assert_true(got.triangles == wanted.triangles && got.voxels == wanted.voxels &&
                    got.lightmap_texels == wanted.lightmap_texels);
        assert_true((i == 0 ? got.triangles : i == 1 ? got.voxels : got.lightmap_texels) > 0);
    }
}

APP_TEST(textures_skies_fonts_and_worlds_load_from_memory) {
    for (lx_pixel_format format = LX_PIXELS_RGBA8; format <= LX_PIXELS_RGBA32F; format++) {
        OWNED Bytes file = encode_image(&fixture->cx, format);
        lx_source source = in_memory(NULL, span_of(&file), NULL);
        const lx_texture both[] = {lx_load_texture_from(app, &source),
                                   lx_finish_loading_texture(app, lx_start_loading_texture(app, &source))};
        for (int i = 0; i < 2; i++) {
            lx_texture_desc desc = LX_DESC(lx_texture_desc);
            assert_done(lx_get_texture(app, both[i], &desc));
            assert_true(desc.width == 3 && desc.height == 2 && desc.format == format);
        }
    }
    FontBytes font = build_font(KERNING_NONE);
    lx_load load = lx_start_loading_font(app, &LX_DESC(lx_source, .data = font.at, .size = font.size));
    memset(&font, 0, sizeof font); // It has been copied.
    lx_vec2 size;
    assert_done(lx_measure_text(app, &LX_DESC(lx_text, .font = lx_finish_loading_font(app, load), .text = "A"), &size));
    assert_near(size.x, 12, 1e-4);

    OWNED Bytes world = {0};
    assert_ok(&fixture->cx, file_read(&fixture->cx, TESTS_FOLDER "/compatibility/world_1.glb", SIZE_MAX, &world));
    lx_world_info info = LX_DESC(lx_world_info);
    assert_done(lx_load_world_from(app, &LX_DESC(lx_source, .data = world.at, .size = world.count)) |
                lx_get_world_info(app, &info));
    assert_true(info.entities > 0);
}

APP_TEST(errors_and_warnings_wait_for_the_call_that_finishes_the_load) {
    lx_source source = in_memory("a.obj", TEXT(triangle_obj), NULL);
    lx_load warns = lx_start_loading_model(app, &source, NULL);
    lx_load fails = lx_start_loading_texture(app, &LX_DESC(lx_source, .path = fixture_path(fixture, "none.png")));
    while (!lx_is_load_done(app, fails)) continue;
    assert_true(lx_is_load_done(app, warns));
    assert_string_equal(fixture->log, "");
    assert_int_equal(lx_last_error(app)->status, LX_OK);

    assert_refused(STATUS_OF(lx_finish_loading_texture(app, warns)), LX_ERROR_INVALID_ARGUMENT, "load is of a model");
    assert_int_equal(info_of(app, lx_finish_loading_model(app, warns)).triangles, 1);
    assert_contains(fixture->log, "a.obj: its materials are left plain grey");
    lx_app_info info = LX_DESC(lx_app_info);
    assert_done(lx_get_app_info(app, &info));
    assert_int_equal(info.warnings, 1);
    assert_refused(STATUS_OF(lx_finish_loading_texture(app, fails)), LX_ERROR_NOT_FOUND, "none.png");
    assert_refused(lx_cancel_load(app, fails), LX_ERROR_STALE_ID, "load");
    assert_true(lx_is_load_done(app, fails));
}

APP_TEST(loads_that_wait_their_turn_can_be_polled_and_cancelled) {
    Archive slow = {.files = {{"a.bin", triangle_bin}}}, unasked = {0};
    lx_source source = in_memory(NULL, triangle_gltf("a.bin"), &slow);
    os_mutex_lock(&slow.gate);
    lx_load first = lx_start_loading_model(app, &source, NULL);
    while (!slow.is_entered) continue;
    lx_load kept[2], dropped[2];
    for (int i = 0; i < 2; i++) {
        kept[i] = lx_start_loading_model(app, &source, NULL);
        dropped[i] =
            lx_start_loading_model(app, (lx_source[]){in_memory(NULL, triangle_gltf("a.bin"), &unasked)}, NULL);
    }
    assert_false(lx_is_load_done(app, first) || lx_is_load_done(app, kept[0]));
    assert_done(lx_cancel_load(app, dropped[1]) | lx_cancel_load(app, dropped[0]));
    lx_load last = lx_start_loading_model(app, &source, NULL);
    os_mutex_unlock(&slow.gate);
    const lx_load left[] = {last, kept[1], first, kept[0]};
    for (size_t i = 0; i < COUNT_OF(left); i++)
        assert_int_equal(info_of(app, lx_finish_loading_model(app, left[i])).triangles, 1);
    assert_false(unasked.is_entered);
}

APP_TEST(a_model_from_the_background_comes_with_its_trees_for_raycasts) {
    const lx_ray ray = {{0.2f, 0.2f, 5}, {0, 0, -1}, 10};
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, ray, NULL, &hit));
    Archive archive = {.files = {{"a.bin", triangle_bin}}};
    lx_load load = lx_start_loading_model(app, (lx_source[]){in_memory(NULL, triangle_gltf("a.bin"), &archive)}, NULL);
    assert_done(
        lx_set_model(app, lx_spawn(app, NULL), &LX_DESC(lx_model, .asset = lx_finish_loading_model(app, load))));
    assert_done(lx_raycast(app, ray, NULL, &hit));
    assert_near(hit.distance, 5, 1e-5);
    assert_int_equal(raycaster_trees_built(app->raycaster), 0);
}

// The fixture finds what leaks, and the sanitizers what is used after it is freed.
TEST(a_load_may_be_cancelled_or_its_app_destroyed_at_any_point) {
    OWNED Bytes file = {0};
    assert_ok(cx, file_read(cx, TESTS_FOLDER "/compatibility/version_1.glb", SIZE_MAX, &file));
    for (long allocations = 0; allocations < 1000; allocations += 1 + allocations / 4) {
        APP lx_app *app = open_deviceless_app(fixture);
        OWNED uint8_t *borrowed = COPY(cx, file.at, file.count);
        lx_load loads[3];
        for (int i = 0; i < 3; i++)
            loads[i] = lx_start_loading_model(
                app, &LX_DESC(lx_source, .data = i ? file.at : borrowed, .size = file.count, .borrowed = true), NULL);
        fixture->allocations_until_failure = LONG_MAX; // It counts down, and so tells how far the loads have come.
        while (LONG_MAX - fixture->allocations_until_failure < allocations && !lx_is_load_done(app, loads[1])) continue;
        assert_done(lx_cancel_load(app, loads[0]));
    }
    assert_string_equal(fixture->log, "");
}

static lx_status load_in_the_background(Fixture *fixture, void *user) {
    lx_error error;
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_NONE;
    desc.threads = 1;
    APP lx_app *app = lx_app_create(&desc, &error);
    if (!app) return error.status;
    lx_load load = lx_start_loading_model(app, user, NULL);
    return LX_IS_NULL(load) ? lx_last_error(app)->status : STATUS_OF(lx_finish_loading_model(app, load));
}

TEST(any_allocation_of_a_load_may_fail) {
    Archive archive = {.files = {{"a.bin", triangle_bin}}};
    fail_each_allocation(fixture, load_in_the_background,
                         (lx_source[]){in_memory(NULL, triangle_gltf("a.bin"), &archive)});
}

RUN_TESTS(CASE(a_gltf_in_memory_asks_the_program_for_its_files), CASE(a_file_in_memory_takes_nothing_from_the_disk),
          CASE(every_format_of_model_loads_from_memory), CASE(textures_skies_fonts_and_worlds_load_from_memory),
          CASE(errors_and_warnings_wait_for_the_call_that_finishes_the_load),
          CASE(loads_that_wait_their_turn_can_be_polled_and_cancelled),
          CASE(a_load_may_be_cancelled_or_its_app_destroyed_at_any_point),
          CASE(a_model_from_the_background_comes_with_its_trees_for_raycasts), CASE(any_allocation_of_a_load_may_fail))
