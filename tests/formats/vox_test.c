// .vox files, made here and found again by rays. A cell is a metre.
#include "support/scene.h"

#include "formats/vox.h"
#include "shaders/layout/math.h"

#include <stdio.h>

typedef struct VoxFile {
    uint8_t bytes[4096];
    size_t size, chunk;
} VoxFile;

static void put(VoxFile *vox, const void *data, size_t size) {
    memcpy(vox->bytes + vox->size, data, size);
    vox->size += size;
    uint32_t content = (uint32_t)(vox->size - vox->chunk - 12), children = (uint32_t)vox->size - 20;
    if (vox->chunk && vox->size >= vox->chunk + 12) memcpy(vox->bytes + vox->chunk + 4, &content, 4);
    if (vox->size >= 20) memcpy(vox->bytes + 16, &children, 4);
}

#define WORDS(vox, ...) put(vox, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

static void begin(VoxFile *vox, const char *name) {
    if (!vox->size) put(vox, "VOX \310\0\0\0MAIN\0\0\0\0\0\0\0\0", 20);
    vox->chunk = vox->size;
    put(vox, name, 4);
    WORDS(vox, 0, 0);
}

// From "key=value,key=value,".
static void put_dictionary(VoxFile *vox, const char *text) {
    int count = 0;
    for (const char *at = text; *at; at++) count += *at == ',';
    WORDS(vox, count);
    for (size_t size; *text; text += size + 1) {
        size = strcspn(text, "=,");
        WORDS(vox, (int32_t)size);
        put(vox, text, size);
    }
}

// With one voxel.
static void add_vox_model(VoxFile *vox, lx_cell size, lx_cell at, uint8_t slot) {
    begin(vox, "SIZE");
    WORDS(vox, size.x, size.y, size.z);
    begin(vox, "XYZI");
    WORDS(vox, 1);
    put(vox, (uint8_t[]){(uint8_t)at.x, (uint8_t)at.y, (uint8_t)at.z, slot}, 4);
}

static void add_transform(VoxFile *vox, int id, int child, int layer, const char *frame) {
    begin(vox, "nTRN");
    WORDS(vox, id, 0, child, -1, layer, 1);
    put_dictionary(vox, frame);
}

static void add_shape(VoxFile *vox, int id, int model) {
    begin(vox, "nSHP");
    WORDS(vox, id, 0, 1, model, 0);
}

static void add_entry(VoxFile *vox, const char *chunk, int id, const char *text) {
    begin(vox, chunk);
    if (id >= 0) WORDS(vox, id);
    put_dictionary(vox, text);
}

static lx_model_asset load(Fixture *fixture, lx_app *app, const VoxFile *vox, uint32_t frame, bool as_meshes) {
    const char *path = fixture_path(fixture, "scene.vox");
    assert_ok(&fixture->cx, file_write(&fixture->cx, path, &(Span){vox->bytes, vox->size}, 1));
    return lx_load_model_with(
        app, path, &LX_DESC(lx_load_options, .voxel_size = 1, .voxel_frame = frame, .voxels_as_meshes = as_meshes));
}

static lx_entity spawn(Fixture *fixture, lx_app *app, const VoxFile *vox, uint32_t frame, bool as_meshes) {
    lx_entity root = lx_spawn(app, "root");
    assert_done(lx_set_model(app, root, &LX_DESC(lx_model, .asset = load(fixture, app, vox, frame, as_meshes))));
    return root;
}

// The middle is in the file's axes.
static lx_hit hit_at(lx_app *app, float x, float y, float z) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{x + 0.1f, z + 0.7f, -y + 0.2f}, {0, -1, 0}, 0.5f}, NULL, &hit));
    if (!LX_IS_NULL(hit.entity)) assert_near(hit.distance, 0.2, 1e-4);
    return hit;
}

static lx_voxel_material material_at(lx_app *app, lx_hit hit, uint8_t slot) {
    lx_volume volume = LX_DESC(lx_volume);
    lx_voxel_material material = LX_DESC(lx_voxel_material);
    assert_done(lx_get_volume(app, hit.entity, &volume));
    assert_done(lx_get_voxel_material(app, volume.voxels, slot, &material));
    return material;
}

APP_TEST(a_model_lands_right_in_each_of_the_48_turns) {
    const float centred[] = {2 + 0.5f - 1, 0 + 0.5f - 2, 3 + 0.5f - 2}, moved[] = {7, -3, 11};
    int turns = 0;
    for (int bits = 0; bits < 128; bits++) {
        int columns[] = {bits & 3, bits >> 2 & 3, 3 - (bits & 3) - (bits >> 2 & 3)};
        if (columns[0] == 3 || columns[1] == 3 || columns[0] == columns[1]) continue;
        VoxFile vox = {0};
        char frame[64];
        snprintf(frame, sizeof frame, "_r=%d,_t=7 -3 11,", bits);
        add_vox_model(&vox, (lx_cell){3, 4, 5}, (lx_cell){2, 0, 3}, 9);
        add_transform(&vox, 0, 1, -1, frame);
        add_shape(&vox, 1, 0);
        float at[3];
        for (int row = 0; row < 3; row++)
            at[row] = (bits >> (4 + row) & 1 ? -1.0f : 1.0f) * centred[columns[row]] + moved[row];
        for (int as_meshes = 0; as_meshes < 2; as_meshes++) {
            lx_entity root = spawn(fixture, app, &vox, 0, as_meshes);
            assert_same_id(hit_at(app, at[0], at[1], at[2]).model, root);
            assert_done(lx_despawn(app, root));
        }
        turns++;
    }
    assert_int_equal(turns, 48);
}

static VoxFile two_model_scene(void) {
    VoxFile vox = {0};
    for (uint8_t slot = 1; slot <= 3; slot++) add_vox_model(&vox, (lx_cell){1, 1, 1}, (lx_cell){0}, slot);
    add_transform(&vox, 0, 1, -1, "_r=17,"); // A quarter turn about z: x goes to y.
    begin(&vox, "nGRP");
    WORDS(&vox, 1, 0, 3, 2, 4, 6);
    for (int i = 0; i < 3; i++) {
        add_transform(&vox, 2 + 2 * i, 3 + 2 * i, i, i == 0 ? "_t=10 0 0," : i == 1 ? "_t=0 0 5," : "");
        add_shape(&vox, 3 + 2 * i, i);
    }
    add_entry(&vox, "LAYR", 2, "_hidden=1,");
    return vox;
}

APP_TEST(a_group_turns_its_children_and_a_hidden_layer_stays_hidden) {
    VoxFile vox = two_model_scene();
    spawn(fixture, app, &vox, 0, false);
    assert_int_equal(hit_at(app, -0.5f, 10.5f, 0.5f).slot, 1);
    assert_int_equal(hit_at(app, -0.5f, 0.5f, 5.5f).slot, 2);
    assert_int_equal(world_info(app).voxels, 2);
}

APP_TEST(the_largest_model_loads_centred_with_the_default_palette) {
    VoxFile vox = {0};
    add_vox_model(&vox, (lx_cell){256, 256, 256}, (lx_cell){255, 255, 255}, 255);
    spawn(fixture, app, &vox, 0, false);
    lx_hit hit = hit_at(app, 127.5f, 127.5f, 255.5f);
    assert_int_equal(hit.slot, 255);
    assert_vec3(material_at(app, hit, 1).color, 1, 1, 1);
    assert_vec3(material_at(app, hit, 6).color, 1, 1, 0);
    assert_vec3(material_at(app, hit, 226).color, 0, linear_from_srgb(0xee / 255.0f), 0);
    assert_near(material_at(app, hit, 255).color.z, linear_from_srgb(0x11 / 255.0f), 1e-6);
    assert_true(LX_IS_NULL(lx_find_main_environment(app)));
}

APP_TEST(colours_materials_and_light_are_the_files) {
    VoxFile vox = {0};
    add_vox_model(&vox, (lx_cell){2, 2, 2}, (lx_cell){1, 1, 0}, 5);
    begin(&vox, "RGBA");
    put(&vox, (uint32_t[256]){[4] = 0xff0000ff}, 1024);
    begin(&vox, "IMAP");
    put(&vox, (uint8_t[256]){5, 4, 3, 2, 1}, 256);
    add_entry(&vox, "MATL", 2, "_type=_emit,_emit=0.5,_flux=2,");
    add_entry(&vox, "MATL", 3, "_type=_glass,_trans=9e-1,_ior=0.5,");
    add_entry(&vox, "MATL", 4, "_type=_metal,_weight=0.25,_rough=0.5,");
    add_entry(&vox, "MATL", 5, "_type=_media,");
    add_entry(&vox, "rOBJ", -1, "_type=_inf,_i=2,_angle=90 0,");
    add_entry(&vox, "rOBJ", -1, "_type=_uni,_i=0.5,_k=0 0 255,");
    spawn(fixture, app, &vox, 0, false);
    lx_hit hit = hit_at(app, 0.5f, 0.5f, 0.5f);
    assert_vec3(material_at(app, hit, (uint8_t)hit.slot).color, 1, 0, 0);
    assert_near(material_at(app, hit, 2).nits, 16, 1e-5);
    assert_near(material_at(app, hit, 3).alpha, 0.1, 1e-6);
    assert_near(material_at(app, hit, 3).ior, 1.5, 1e-6);
    assert_int_equal(material_at(app, hit, 4).kind, LX_VOXEL_METAL);
    assert_near(material_at(app, hit, 4).metallic, 0.25, 0);
    assert_contains(fixture->log, "colour 5 has a material that Luxel lacks, \"cloud\"");

    lx_environment light = LX_DESC(lx_environment);
    assert_done(lx_get_environment(app, lx_find_main_environment(app), &light));
    assert_vec3(light.toward_sun, 0, 1, 0);
    assert_vec3(light.sky_nits, 0, 0, 1);
    assert_near(light.sun_lux, 2 * PI, 1e-5);
    assert_near(light.sky_intensity, 0.5, 0);
}

APP_TEST(a_frame_chooses_the_model_and_moves_between_keys) {
    VoxFile vox = {0};
    for (uint8_t slot = 1; slot <= 2; slot++) add_vox_model(&vox, (lx_cell){1, 1, 1}, (lx_cell){0}, slot);
    lx_entity root = spawn(fixture, app, &vox, 1, false);
    assert_int_equal(hit_at(app, 0, 0, 0.5f).slot, 2);
    assert_done(lx_despawn(app, root));

    begin(&vox, "nTRN");
    WORDS(&vox, 0, 0, 1, -1, -1, 2);
    put_dictionary(&vox, "_f=0,");
    put_dictionary(&vox, "_f=10,_t=20 0 0,");
    begin(&vox, "nSHP");
    WORDS(&vox, 1, 0, 2, 0, 0, 1);
    put_dictionary(&vox, "_f=4,");
    for (uint32_t frame = 3; frame <= 4; frame++) {
        spawn(fixture, app, &vox, frame, false);
        assert_int_equal(hit_at(app, 2 * (float)frame + 0.5f, 0.5f, 0.5f).slot, frame - 2);
    }
    lx_model_info info = LX_DESC(lx_model_info);
    assert_done(lx_get_model_info(app, load(fixture, app, &vox, 0, false), &info));
    assert_int_equal(info.voxel_frames, 11);
}

// The shape loops every three frames, while its transform moves and then turns.
APP_TEST(the_clip_shows_each_frame_as_loading_that_frame_does) {
    VoxFile vox = {0};
    for (uint8_t slot = 1; slot <= 2; slot++) add_vox_model(&vox, (lx_cell){1, 1, 1}, (lx_cell){0}, slot);
    begin(&vox, "nTRN");
    WORDS(&vox, 0, 0, 1, -1, -1, 3);
    put_dictionary(&vox, "_f=9,_t=14 0 0,");
    put_dictionary(&vox, "_f=0,");
    put_dictionary(&vox, "_f=7,_t=14 0 0,_r=17,");
    begin(&vox, "nSHP");
    WORDS(&vox, 1);
    put_dictionary(&vox, "_loop=1,");
    WORDS(&vox, 2, 0, 0, 1);
    put_dictionary(&vox, "_f=2,");
    for (int i = 0; i < 2 * 12; i++) {
        uint32_t frame = (uint32_t)i / 2, shown = frame % 10;
        lx_entity root = spawn(fixture, app, &vox, i % 2 ? shown : 5, i % 4 > 1);
        if (i % 2 == 0) assert_done(lx_set_animator(app, root, &LX_DESC(lx_animator, .seconds = (frame + 1e-6) / 12)));
        lx_hit hit = hit_at(app, 2 * (float)minu(shown, 7) + (shown == 7 || shown == 8 ? -0.5f : 0.5f), 0.5f, 0.5f);
        assert_string_equal(lx_get_name(app, hit.entity), shown % 3 == 2 ? "model 1" : "model 0");
        assert_int_equal(world_info(app).voxels + world_info(app).triangles / 12, 1);
        assert_done(lx_despawn(app, root));
    }
}

APP_TEST(damaged_files_are_refused) {
    VoxFile vox = two_model_scene();
    vox.size -= 3;
    assert_refused(STATUS_OF(load(fixture, app, &vox, 0, false)), LX_ERROR_BAD_FILE, "scene.vox: is cut off");
    vox = two_model_scene();
    add_transform(&vox, 3, 0, -1, "");
    assert_refused(STATUS_OF(load(fixture, app, &vox, 0, false)), LX_ERROR_BAD_FILE, "cycle");
    add_shape(&vox, 3, 3);
    assert_refused(STATUS_OF(load(fixture, app, &vox, 0, false)), LX_ERROR_BAD_FILE, "model 3, which is not there");
    add_vox_model(&vox, (lx_cell){1, 1, 1}, (lx_cell){0, 1, 0}, 1);
    assert_refused(STATUS_OF(load(fixture, app, &vox, 0, false)), LX_ERROR_BAD_FILE, "outside its size");
}

static lx_status decode_scene(Fixture *fixture, void *user) {
    const VoxFile *vox = user;
    HELD ModelAsset *model = vox_decode(&fixture->cx, "vox", (Span){vox->bytes, vox->size}, &LX_DESC(lx_load_options));
    return model ? LX_OK : fixture->cx.error.status;
}

TEST(a_failed_allocation_is_an_error) {
    VoxFile vox = two_model_scene();
    fail_each_allocation(fixture, decode_scene, &vox);
}

RUN_TESTS(CASE(a_model_lands_right_in_each_of_the_48_turns),
          CASE(a_group_turns_its_children_and_a_hidden_layer_stays_hidden),
          CASE(the_largest_model_loads_centred_with_the_default_palette),
          CASE(colours_materials_and_light_are_the_files), CASE(the_clip_shows_each_frame_as_loading_that_frame_does),
          CASE(a_frame_chooses_the_model_and_moves_between_keys), CASE(damaged_files_are_refused),
          CASE(a_failed_allocation_is_an_error))
