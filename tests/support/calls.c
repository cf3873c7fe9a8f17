#include "support/calls.h"

#include <stdio.h>

lx_app *open_app(lx_app_desc desc) {
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) fail_msg("%s", error.message);
    return app;
}

lx_app *open_deviceless_app(Fixture *fixture) {
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_NONE;
    return open_app(desc);
}

void check_status(lx_app *app, lx_status got, lx_status wanted, const char *words, const char *file, int line) {
    const lx_error *error = lx_last_error(app);
    if (got == wanted && (got == LX_OK || (error->status == got && strstr(error->message, words)))) return;
    print_error("got %s, where %s \"%s\" is right; the latest error is %s \"%s\"\n", lx_status_name(got),
                lx_status_name(wanted), words, lx_status_name(error->status), error->message);
    _fail(file, line);
}

void check_vec3(lx_vec3 got, lx_vec3 wanted, const char *file, int line) {
    check_near("x", got.x, wanted.x, 1e-5, file, line);
    check_near("y", got.y, wanted.y, 1e-5, file, line);
    check_near("z", got.z, wanted.z, 1e-5, file, line);
}

lx_entity spawn_under(lx_app *app, lx_entity parent, const char *name) {
    lx_entity entity = lx_spawn(app, name);
    assert_done(lx_set_parent(app, entity, parent));
    return entity;
}

lx_entity spawn_mesh(lx_app *app, const char *name, lx_mesh mesh, lx_material material) {
    lx_entity entity = lx_spawn(app, name);
    assert_done(lx_set_mesh_renderer(
        app, entity, &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &material)));
    return entity;
}

lx_entity spawn_model(lx_app *app, const char *name, const char *path) {
    lx_model_asset asset = lx_load_model(app, path);
    assert_done(STATUS_OF(asset));
    lx_entity owner = lx_spawn(app, name);
    assert_done(lx_set_model(app, owner, &LX_DESC(lx_model, .asset = asset)));
    return owner;
}

lx_world_info world_info(lx_app *app) {
    lx_world_info info = LX_DESC(lx_world_info);
    assert_done(lx_get_world_info(app, &info));
    return info;
}

uint64_t live_bytes(lx_app *app) {
    lx_app_info info = LX_DESC(lx_app_info);
    assert_done(lx_get_app_info(app, &info));
    return info.live_bytes;
}

const char *write_quoted(Fixture *fixture, const char *name, const char *text) {
    const char *path = fixture_path(fixture, name);
    FILE *file = fopen(path, "w");
    if (!file) fail_msg("cannot write %s", path);
    for (; *text; text++) fputc(*text == '\'' ? '"' : *text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *write_squares(Fixture *fixture, const char *name, const char *roots, const char *members) {
    static const float corners[6][3] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}, {-1, 0, -1}, {1, 0, 1}, {1, 0, -1}};
    assert_ok(&fixture->cx, file_write(&fixture->cx, fixture_path(fixture, "square.bin"),
                                       &(Span){(const uint8_t *)corners, sizeof corners}, 1));
    char text[4096];
    snprintf(text, sizeof text,
             "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [%s]}],"
             " 'buffers': [{'uri': 'square.bin', 'byteLength': 72}], 'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
             " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3',"
             "                'min': [-1, 0, -1], 'max': [1, 0, 1]}],"
             " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
             " 'materials': [{'name': 'grey', 'extensions': {'KHR_materials_specular': {'specularFactor': 0}},"
             "   'pbrMetallicRoughness': {'baseColorFactor': [0.5, 0.5, 0.5, 1], 'metallicFactor': 0}}], %s}",
             roots, members);
    return write_quoted(fixture, name, text);
}
