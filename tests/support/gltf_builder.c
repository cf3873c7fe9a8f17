#include "support/gltf_builder.h"

#include "api/app.h"
#include "formats/image_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

GltfBuilder builder_open(Fixture *fixture) {
    GltfBuilder gltf = {fixture, open_deviceless_app(fixture), json_object(), .options = LX_DESC(lx_load_options)};
    builder_floats(&gltf, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    builder_accessor(&gltf, "SCALAR", GLTF_UNSIGNED_SHORT, VALUES(uint16_t, 0, 1, 2));
    builder_edit(&gltf, "asset/version='2.0'; scenes/0/nodes=[0]; nodes/0={'name': 'thing', 'mesh': 0}; "
                        "meshes/0={'name': 'shape', 'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}");
    return gltf;
}

void builder_close(GltfBuilder *gltf) {
    lx_app_destroy(gltf->app);
    json_decref(gltf->json);
    array_free(&gltf->binary);
}

static void put_at(json_t *holder, char *path, json_t *value) {
    const char *key = strsep(&path, "/");
    size_t index = strtoul(key, NULL, 10);
    json_t *child = json_is_array(holder) ? json_array_get(holder, index) : json_object_get(holder, key);
    if (!path || !child) {
        child = !path ? value : isdigit(*path) ? json_array() : json_object();
        if (json_is_array(holder) && index == json_array_size(holder)) json_array_append(holder, json_null());
        assert_false(json_is_array(holder) ? json_array_set_new(holder, index, child)
                                           : json_object_set_new(holder, key, child));
    }
    if (path) put_at(child, path, value);
}

void builder_edit(GltfBuilder *gltf, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(text, sizeof text, format, arguments), 1, sizeof text - 1);
    va_end(arguments);
    for (char *rest = with_double_quotes(text); rest && *rest;) {
        char *path = strsep(&rest, "=");
        json_error_t error;
        json_t *value = json_loads(rest, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
        if (!value || !rest) fail_msg("the value for %s: %s", path, error.text);
        put_at(gltf->json, path, value);
        rest += error.position;
        rest += strspn(rest, "; ");
    }
}

static int count_in(const GltfBuilder *gltf, const char *list) {
    return (int)json_array_size(json_object_get(gltf->json, list));
}

int builder_view(GltfBuilder *gltf, const void *data, size_t size) {
    Context *cx = &gltf->fixture->cx;
    int index = count_in(gltf, "bufferViews");
    size_t offset = gltf->binary.count;
    assert_ok(cx, bytes_append(cx, &gltf->binary, data, size) && bytes_append(cx, &gltf->binary, "\0\0", -size % 4));
    builder_edit(gltf, "bufferViews/%d={'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}; buffers/0/byteLength=%zu",
                 index, offset, size, gltf->binary.count);
    return index;
}

int builder_accessor(GltfBuilder *gltf, const char *type, int component_type, const void *data, size_t size) {
    size_t width = !strcmp(type, "SCALAR") ? 1 : !strcmp(type, "MAT4") ? 16 : (size_t)(type[3] - '0');
    size_t component_size = component_type < GLTF_SHORT ? 1 : component_type < GLTF_UNSIGNED_INT ? 2 : 4;
    int index = count_in(gltf, "accessors");
    builder_edit(gltf, "accessors/%d={'bufferView': %d, 'type': '%s', 'componentType': %d, 'count': %zu}", index,
                 builder_view(gltf, data, size), type, component_type, size / width / component_size);
    return index;
}

int builder_png(GltfBuilder *gltf, uint32_t width, uint32_t height, const uint8_t *rgba) {
    Context *cx = &gltf->fixture->cx;
    OWNED Bytes file = {0};
    Image image = {.width = width, .height = height, .format = LX_PIXELS_RGBA8, .pixels = (void *)rgba};
    assert_ok(cx, png_encode(cx, &image, &file));
    int index = count_in(gltf, "images");
    builder_edit(gltf, "images/%d={'bufferView': %d, 'mimeType': 'image/png'}; textures/%d/source=%d", index,
                 builder_view(gltf, file.at, file.count), index, index);
    return index;
}

const char *builder_save_json(GltfBuilder *gltf, const char *name) {
    char *text = json_dumps(gltf->json, JSON_INDENT(1));
    const char *path = write_file(gltf->fixture, name, text, strlen(text));
    free(text);
    return path;
}

const char *builder_save(GltfBuilder *gltf) {
    Context *cx = &gltf->fixture->cx;
    char *text = json_dumps(gltf->json, JSON_COMPACT);
    uint32_t size = (uint32_t)strlen(text), padding = -size % 4, binary_size = (uint32_t)gltf->binary.count;
    uint32_t head[] = {0x46546c67, 2, 28 + size + padding + binary_size, size + padding, 0x4e4f534a};
    OWNED Bytes file = {0};
    assert_ok(cx, bytes_append(cx, &file, head, sizeof head) && bytes_append(cx, &file, text, size) &&
                      bytes_append(cx, &file, "   ", padding) &&
                      bytes_append(cx, &file, VALUES(uint32_t, binary_size, 0x4e4942)) &&
                      bytes_append(cx, &file, gltf->binary.at, binary_size));
    free(text);
    return write_file(gltf->fixture, "scene.glb", file.at, file.count);
}

lx_status builder_try(GltfBuilder *gltf, const char *path) {
    lx_app *app = gltf->app;
    if (gltf->model) assert_false(lx_despawn(app, gltf->root) || lx_release_model(app, gltf->asset));
    gltf->model = NULL;
    gltf->fixture->log[0] = 0;
    gltf->asset = lx_load_model_with(app, path, &gltf->options);
    if (LX_IS_NULL(gltf->asset)) return lx_last_error(app)->status;
    gltf->model = FIND(app, models, gltf->asset)->asset;
    gltf->root = lx_spawn(app, NULL);
    return lx_set_model(app, gltf->root, &LX_DESC(lx_model, .asset = gltf->asset));
}

void builder_load_file(GltfBuilder *gltf, const char *path) {
    if (builder_try(gltf, path) != LX_OK) fail_msg("%s", lx_last_error(gltf->app)->message);
}

void builder_refuse_file(GltfBuilder *gltf, const char *path, lx_status status, const char *substring) {
    lx_status result = builder_try(gltf, path);
    if (result == LX_OK) fail_msg("it loads, and should fail with \"%s\"", substring);
    const char *message = lx_last_error(gltf->app)->message;
    assert_contains(message, substring);
    assert_string_equal(lx_status_name(result), lx_status_name(status));
    assert_memory_equal(message, path, strlen(path));
    for (const char *at = message; *at; at++) assert_false(iscntrl((unsigned char)*at));
}

lx_entity builder_entity(const GltfBuilder *gltf, const char *name) {
    lx_entity entity = lx_find_entity(gltf->app, name);
    if (LX_IS_NULL(entity)) fail_msg("there is no entity \"%s\"", name);
    return entity;
}

const Primitive *builder_primitive(const GltfBuilder *gltf, const char *name) {
    for (size_t i = 0; i < gltf->model->nodes.count; i++) {
        const ModelNode *node = &gltf->model->nodes.at[i];
        if (node->mesh && !strcmp(node->name, name)) return node->mesh->primitives;
    }
    fail_msg("there is no mesh on \"%s\"", name);
}

lx_light builder_light(const GltfBuilder *gltf, const char *name) {
    lx_light light = LX_DESC(lx_light);
    for (lx_entity entity = {0}; entity = lx_next_entity(gltf->app, entity), !LX_IS_NULL(entity);)
        if (!strcmp(lx_get_name(gltf->app, entity), name) && lx_get_light(gltf->app, entity, &light) == LX_OK)
            return light;
    fail_msg("there is no light \"%s\"", name);
}

const char *gltf_seed_path(Fixture *fixture, const char *name) {
    char *path = fixture->paths[fixture->next_path++ % COUNT_OF(fixture->paths)];
    snprintf(path, sizeof fixture->paths[0], "%s/fuzz/gltf/%s", TESTS_FOLDER, name);
    return path;
}

void check_floats(const char *what, const void *values, const float *expected, size_t size, const char *file,
                  int line) {
    if (!values) fail_msg("%s is null", what);
    for (size_t i = 0; i < size / sizeof(float); i++) {
        char place[200];
        snprintf(place, sizeof place, "float %zu of %s", i, what);
        check_near(place, ((const float *)values)[i], expected[i], 1e-4 * fmax(1, fabsf(expected[i])), file, line);
    }
}
