#include "support/gltf_draft.h"

#include "support/calls.h"

#include "api/app.h"
#include "formats/image_file.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

Draft draft_open(Fixture *fixture) {
    Draft draft = {fixture, open_deviceless_app(fixture), json_object(), .options = LX_DESC(lx_load_options)};
    draft_floats(&draft, "VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0);
    draft_accessor(&draft, "SCALAR", GLTF_UNSIGNED_SHORT, VALUES(uint16_t, 0, 1, 2));
    draft_edit(&draft, "asset/version='2.0'; scenes/0/nodes=[0]; nodes/0={'name': 'thing', 'mesh': 0}; "
                       "meshes/0={'name': 'shape', 'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}");
    return draft;
}

void draft_close(Draft *draft) {
    lx_app_destroy(draft->app);
    json_decref(draft->json);
    array_free(&draft->binary);
}

static void double_quotes(char *text) {
    while ((text = strchr(text, '\''))) *text = '"';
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

void draft_edit(Draft *draft, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(text, sizeof text, format, arguments), 1, sizeof text - 1);
    va_end(arguments);
    double_quotes(text);
    for (char *rest = text; rest && *rest;) {
        char *path = strsep(&rest, "=");
        json_error_t error;
        json_t *value = json_loads(rest, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
        if (!value || !rest) fail_msg("the value for %s: %s", path, error.text);
        put_at(draft->json, path, value);
        rest += error.position;
        rest += strspn(rest, "; ");
    }
}

static int count_in(const Draft *draft, const char *list) {
    return (int)json_array_size(json_object_get(draft->json, list));
}

int draft_view(Draft *draft, const void *data, size_t size) {
    Context *cx = &draft->fixture->cx;
    int index = count_in(draft, "bufferViews");
    size_t offset = draft->binary.count;
    assert_ok(cx, bytes_append(cx, &draft->binary, data, size) && bytes_append(cx, &draft->binary, "\0\0", -size % 4));
    draft_edit(draft, "bufferViews/%d={'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu}; buffers/0/byteLength=%zu",
               index, offset, size, draft->binary.count);
    return index;
}

int draft_accessor(Draft *draft, const char *type, int component_type, const void *data, size_t size) {
    size_t width = !strcmp(type, "SCALAR") ? 1 : !strcmp(type, "MAT4") ? 16 : (size_t)(type[3] - '0');
    size_t component_size = component_type < GLTF_SHORT ? 1 : component_type < GLTF_UNSIGNED_INT ? 2 : 4;
    int index = count_in(draft, "accessors");
    draft_edit(draft, "accessors/%d={'bufferView': %d, 'type': '%s', 'componentType': %d, 'count': %zu}", index,
               draft_view(draft, data, size), type, component_type, size / width / component_size);
    return index;
}

int draft_png(Draft *draft, uint32_t width, uint32_t height, const uint8_t *rgba) {
    Context *cx = &draft->fixture->cx;
    OWNED Bytes file = {0};
    Image image = {.width = width, .height = height, .format = LX_PIXELS_RGBA8, .pixels = (void *)rgba};
    assert_ok(cx, png_encode(cx, &image, &file));
    int index = count_in(draft, "images");
    draft_edit(draft, "images/%d={'bufferView': %d, 'mimeType': 'image/png'}; textures/%d/source=%d", index,
               draft_view(draft, file.at, file.count), index, index);
    return index;
}

// Not by file_write(), which waits for the disk.
const char *draft_put_file(Draft *draft, const char *name, const void *data, size_t size) {
    const char *path = fixture_path(draft->fixture, name);
    remove(path);
    FILE *file = fopen(path, "wb");
    if (!file) fail_msg("cannot write %s", path);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *draft_put_text(Draft *draft, const char *name, const char *text) {
    OWNED char *copy = mem_string(&draft->fixture->cx, text);
    double_quotes(copy);
    return draft_put_file(draft, name, copy, strlen(copy));
}

const char *draft_save_json(Draft *draft, const char *name) {
    char *text = json_dumps(draft->json, JSON_INDENT(1));
    const char *path = draft_put_file(draft, name, text, strlen(text));
    free(text);
    return path;
}

const char *draft_save(Draft *draft) {
    Context *cx = &draft->fixture->cx;
    char *text = json_dumps(draft->json, JSON_COMPACT);
    uint32_t size = (uint32_t)strlen(text), padding = -size % 4, binary_size = (uint32_t)draft->binary.count;
    uint32_t head[] = {0x46546c67, 2, 28 + size + padding + binary_size, size + padding, 0x4e4f534a};
    OWNED Bytes file = {0};
    assert_ok(cx, bytes_append(cx, &file, head, sizeof head) && bytes_append(cx, &file, text, size) &&
                      bytes_append(cx, &file, "   ", padding) &&
                      bytes_append(cx, &file, VALUES(uint32_t, binary_size, 0x4e4942)) &&
                      bytes_append(cx, &file, draft->binary.at, binary_size));
    free(text);
    return draft_put_file(draft, "scene.glb", file.at, file.count);
}

lx_status draft_try(Draft *draft, const char *path) {
    lx_app *app = draft->app;
    if (draft->model) assert_false(lx_despawn(app, draft->root) || lx_release_model(app, draft->asset));
    draft->model = NULL;
    draft->fixture->log[0] = 0;
    draft->asset = lx_load_model_with(app, path, &draft->options);
    if (LX_IS_NULL(draft->asset)) return lx_last_error(app)->status;
    draft->model = FIND(app, models, draft->asset)->asset;
    draft->root = lx_spawn(app, NULL);
    return lx_set_model(app, draft->root, &LX_DESC(lx_model, .asset = draft->asset));
}

void draft_load_file(Draft *draft, const char *path) {
    if (draft_try(draft, path) != LX_OK) fail_msg("%s", lx_last_error(draft->app)->message);
}

void draft_refuse_file(Draft *draft, const char *path, lx_status status, const char *part) {
    lx_status result = draft_try(draft, path);
    if (result == LX_OK) fail_msg("it loads, and should fail with \"%s\"", part);
    const char *message = lx_last_error(draft->app)->message;
    assert_contains(message, part);
    assert_string_equal(lx_status_name(result), lx_status_name(status));
    assert_memory_equal(message, path, strlen(path));
    for (const char *at = message; *at; at++) assert_false(iscntrl((unsigned char)*at));
}

lx_entity draft_entity(const Draft *draft, const char *name) {
    lx_entity entity = lx_find_entity(draft->app, name);
    if (LX_IS_NULL(entity)) fail_msg("there is no entity \"%s\"", name);
    return entity;
}

const Primitive *draft_primitive(const Draft *draft, const char *name) {
    for (size_t i = 0; i < draft->model->nodes.count; i++) {
        const ModelNode *node = &draft->model->nodes.at[i];
        if (node->mesh && !strcmp(node->name, name)) return node->mesh->primitives;
    }
    fail_msg("there is no mesh on \"%s\"", name);
}

lx_light draft_light(const Draft *draft, const char *name) {
    lx_light light = LX_DESC(lx_light);
    for (lx_entity entity = {0}; entity = lx_next_entity(draft->app, entity), !LX_IS_NULL(entity);)
        if (!strcmp(lx_get_name(draft->app, entity), name) && lx_get_light(draft->app, entity, &light) == LX_OK)
            return light;
    fail_msg("there is no light \"%s\"", name);
}

lx_world_info draft_info(const Draft *draft) {
    lx_world_info info = LX_DESC(lx_world_info);
    assert_int_equal(lx_get_world_info(draft->app, &info), LX_OK);
    return info;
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
