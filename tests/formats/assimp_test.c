#include "support/gltf_builder.h"

#include "formats/assimp.h"

#include <stdio.h>

#define SQUARE "v 0 0 0\nv 2 0 0\nv 2 0 -2\nv 0 0 -2\nvt 0 0\nvt 1 0.25\n"
#define FACE "f 1/1 2/2 3/1 4/1\n"
#define FLOOR "mtllib room.mtl\n" SQUARE "o floor\nusemtl paint\n" FACE
#define PAINT "newmtl paint\nKd 0.5 0.25 0.125\n"
#define LAMP_POST TESTS_FOLDER "/formats/lamp_post.fbx"

// Two pixels each: red and blue; black and white.
static const uint8_t TGA[] = {0, 0, 2, [12] = 2, 0, 1, 0, 24, 0, 0, 0, 255, 255, 0, 0};
static const uint8_t BMP[62] = {
    'B', 'M', 62, [10] = 54, [14] = 40, [18] = 2, [22] = 1, [26] = 1, 0, 24, [57] = 255, 255, 255};
static const uint8_t RED_AND_BLUE[] = {255, 0, 0, 255, 0, 0, 255, 255};

static const Material *load_floor(GltfBuilder *gltf, const char *library) {
    write_quoted(gltf->fixture, "room.mtl", library);
    builder_load_file(gltf, write_quoted(gltf->fixture, "room.obj", FLOOR));
    return builder_primitive(gltf, "floor")->material;
}

static void make_folder(Fixture *fixture, const char *name) {
    assert_true(os_make_folder(fixture_path(fixture, name)));
}

TEST(an_obj_keeps_its_names_and_is_no_metal) {
    GLTF_BUILDER(gltf);
    write_quoted(fixture, "room.mtl",
                 PAINT "Ks 1 1 1\nNs 250\nillum 3\nnewmtl steel\nPm 1\nPr 0.25\nKe 8 4 0\nd 0.5\n");
    builder_load_file(gltf, write_quoted(fixture, "room.obj",
                                         "mtllib room.mtl\n" SQUARE "o bare\n" FACE "o floor\nusemtl paint\n" FACE
                                         "usemtl steel\n" FACE));
    assert_string_equal(fixture->log, "");
    assert_null(builder_primitive(gltf, "bare")->material);
    const Primitive *floor = builder_primitive(gltf, "floor");
    assert_int_equal(floor->geometry->vertex_count, 4);
    assert_int_equal(floor->geometry->triangle_count, 2);
    assert_floats(floor->geometry->positions, 0, 0, 0, 2, 0, 0);
    assert_floats(floor->geometry->uvs[0], 0, 1, 1, 0.75f);
    const Material *paint = floor[0].material, *steel = floor[1].material;
    assert_string_equal(paint->name, "paint");
    assert_floats(&paint->base_color, 0.5f, 0.25f, 0.125f);
    assert_floats(((float[]){paint->metallic, paint->roughness, paint->specular, paint->alpha}), 0, 0.5f, 1, 1);
    assert_floats(((float[]){steel->metallic, steel->roughness, steel->alpha}), 1, 0.25f, 0.5f);
    assert_floats(&steel->emission_nits, 8, 4, 0);
    assert_int_equal(steel->alpha_mode, LX_ALPHA_BLEND);
}

// Writes ASCII text as Notepad does: with CRLF and a byte order mark, in UTF-8 or UTF-16.
static const char *put_windows_text(GltfBuilder *gltf, const char *name, const char *text, size_t width) {
    Context *cx = &gltf->fixture->cx;
    OWNED Bytes file = {0};
    assert_ok(cx, bytes_append(cx, &file, width == 1 ? "\xef\xbb\xbf" : "\xff\xfe", 4 - width));
    for (; *text; text++)
        assert_ok(cx, (*text != '\n' || bytes_append(cx, &file, "\r", width)) &&
                          bytes_append(cx, &file, (char[]){*text, 0}, width));
    return write_file(gltf->fixture, name, file.at, file.count);
}

TEST(text_opens_as_people_save_it) {
    GLTF_BUILDER(gltf);
    for (size_t width = 1; width <= 2; width++) {
        put_windows_text(gltf, "My Room.MTL", "Kd 1 1 1\nnewmtl paint \n\tKd 0.5 0.25 0.125", width);
        builder_load_file(gltf, put_windows_text(gltf, "LEVEL.OBJ",
                                                 "mtllib .\\my room.mtl \n" SQUARE
                                                 "  o floor\n  usemtl paint\n  f 1 2 \\\n3 4",
                                                 width));
        assert_string_equal(fixture->log, "");
        assert_floats(&builder_primitive(gltf, "floor")->material->base_color, 0.5f, 0.25f, 0.125f);
        assert_int_equal(world_info(gltf->app).triangles, 2);
    }
}

TEST(textures_are_found_from_the_paths_of_another_machine) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "maps");
    make_folder(fixture, "Textures");
    write_file(fixture, "maps/Old Wood.tga", TGA, sizeof TGA);
    write_file(fixture, "Textures/tiles[1].tga", TGA, sizeof TGA);
    const char *paths[] = {
        "maps\\Old Wood.tga",         "C:\\art\\maps\\OLD WOOD.TGA", "/home/artist/maps/Old Wood.tga",
        "..\\..\\maps\\Old Wood.tga", "'maps/Old Wood.tga'",         "D:\\tiles[1].tga"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char library[200];
        snprintf(library, sizeof library, PAINT "map_Kd %s\n", paths[i]);
        const Material *material = load_floor(gltf, library);
        assert_string_equal(fixture->log, "");
        assert_floats(&material->base_color, 1, 1, 1);
        assert_memory_equal(material->textures[TEXTURE_BASE_COLOR].image->pixels, RED_AND_BLUE, 8);
    }
}

TEST(separate_maps_are_packed_into_channels) {
    GLTF_BUILDER(gltf);
    write_file(fixture, "color.tga", TGA, sizeof TGA);
    write_file(fixture, "mask.bmp", BMP, sizeof BMP);
    const Material *material =
        load_floor(gltf, PAINT "map_Kd color.tga\nmap_d mask.bmp\nmap_Pr mask.bmp\nmap_Bump mask.bmp\n");
    assert_memory_equal(material->textures[TEXTURE_BASE_COLOR].image->pixels,
                        ((uint8_t[]){255, 0, 0, 0, 0, 0, 255, 255}), 8);
    const uint8_t *packed = material->textures[TEXTURE_METALLIC_ROUGHNESS].image->pixels;
    assert_true(packed[1] == 0 && packed[5] == 255);
    assert_floats(&material->metallic, 0, 1);
    assert_null(material->textures[TEXTURE_NORMAL].image); // It is a height map.

    write_file(fixture, "color.tga", TGA, sizeof TGA - 1);
    builder_refuse_file(gltf, fixture_path(fixture, "room.obj"), LX_ERROR_BAD_FILE,
                        "color.tga: bad TGA or BMP: the file is cut off");
}

TEST(a_texture_keeps_its_offset_and_scale) {
    GLTF_BUILDER(gltf);
    write_file(fixture, "old wood.tga", TGA, sizeof TGA);
    const Material *material = load_floor(gltf, PAINT "map_Kd -s 2 4 -clamp on -o 0.5 0.25 0 old wood.tga\n");
    assert_floats(material->textures[TEXTURE_BASE_COLOR].transform, 2, 0, 0.5f, 0, 4, -3.25f);
    assert_int_equal(material->textures[TEXTURE_BASE_COLOR].wrap_u, LX_WRAP_CLAMP);
}

TEST(a_material_may_have_the_name_of_assimps_own) {
    GLTF_BUILDER(gltf);
    write_quoted(fixture, "a.mtl", PAINT);
    write_quoted(fixture, "b.mtl", "newmtl DefaultMaterial\nKd 1 0 0\n");
    builder_load_file(gltf, write_quoted(fixture, "room.obj",
                                         "mtllib a.mtl b.mtl\n" SQUARE "o floor\nusemtl DefaultMaterial\n" FACE));
    assert_floats(&builder_primitive(gltf, "floor")->material->base_color, 1, 0, 0);
}

TEST(a_missing_file_is_named_and_left_out) {
    GLTF_BUILDER(gltf);
    builder_load_file(gltf, write_quoted(fixture, "room.obj", FLOOR));
    assert_contains(fixture->log, "cannot read \"room.mtl\"");
    assert_floats(&builder_primitive(gltf, "floor")->material->metallic, 0);
    assert_floats(&load_floor(gltf, PAINT "map_Kd gone.png\n")->base_color, 0.5f, 0.25f, 0.125f);
    assert_contains(fixture->log, "a texture is left out: cannot read \"gone.png\"");
}

TEST(a_material_that_is_not_defined_is_named) {
    GLTF_BUILDER(gltf);
    const char *libraries[] = {"", "newmtl other\nKd 1 0 0\n"};
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        fixture->log[0] = 0;
        load_floor(gltf, libraries[i]);
        assert_contains(fixture->log, "no .mtl file defines, such as \"paint\"");
    }
    fixture->log[0] = 0;
    load_floor(gltf, "newmtl\tpaint\n");
    assert_string_equal(fixture->log, "");
}

TEST(only_images_that_are_used_and_within_the_folder_are_taken) {
    GLTF_BUILDER(gltf);
    make_folder(fixture, "scene");
    write_file(fixture, "private.tga", TGA, sizeof TGA);
    write_file(fixture, "scene/unused.tga", TGA, sizeof TGA);
    write_quoted(fixture, "scene/notes.txt", "a password");
    write_quoted(fixture, "scene/room.mtl",
                 PAINT "map_Kd ../private.tga\nmap_Ke notes.txt\nnewmtl spare\nmap_Kd unused.tga\n");
    const char *scene = write_quoted(fixture, "scene/room.obj", FLOOR);
    builder_load_file(gltf, scene);
    assert_contains(fixture->log, "\"../private.tga\" is outside the scene's folder");
    assert_contains(fixture->log, "\"notes.txt\" is not PNG");
    assert_int_equal(gltf_count(gltf->model->source, "images"), 0);
    gltf->options.uri_root = fixture->folder;
    builder_load_file(gltf, scene);
    assert_int_equal(gltf_count(gltf->model->source, "images"), 1);
}

// A column of the world matrix of the last entity with this name, of unit length unless it is the position.
static Float3 column(const GltfBuilder *gltf, const char *name, size_t index) {
    double m[16] = {0};
    for (lx_entity entity = {0}; entity = lx_next_entity(gltf->app, entity), !LX_IS_NULL(entity);)
        if (!strcmp(lx_get_name(gltf->app, entity), name)) lx_get_world_matrix(gltf->app, entity, m);
    vec3 v = vec3((float)m[4 * index], (float)m[4 * index + 1], (float)m[4 * index + 2]);
    return pack3(index < 3 ? normalize(v) : v);
}

TEST(an_fbx_comes_in_metres_with_y_up) {
    GLTF_BUILDER(gltf);
    builder_load_file(gltf, LAMP_POST);
    assert_string_equal(fixture->log, "");
    const Float3 places[] = {column(gltf, "post", 3), column(gltf, "post", 0), column(gltf, "lamp", 3)};
    assert_floats(places, 1, 3, -2, 0, 0, -1, 1, 3, -2.5f);
    const Float3 forwards[] = {column(gltf, "lamp", 2), column(gltf, "eye", 2)};
    assert_floats(forwards, 0, -1, 0, 1, 0, 0);

    lx_light light = builder_light(gltf, "lamp");
    assert_floats(((float[]){light.intensity, light.spot_inner_degrees, light.spot_degrees}), 2 * PI, 20, 60);
    lx_camera camera = LX_DESC(lx_camera);
    assert_int_equal(lx_get_camera(gltf->app, lx_find_main_camera(gltf->app), &camera), LX_OK);
    assert_near(camera.fov_degrees, 2 * atan(0.5) * 180 / PI, 1e-3);

    const Primitive *post = builder_primitive(gltf, "post");
    assert_ptr_equal(post, builder_primitive(gltf, "cart"));
    assert_floats(&post->material->base_color, 0.5f, 0.25f, 0.125f);
    assert_floats(&post->material->metallic, 0);
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    assert_int_equal(lx_get_bake_settings(gltf->app, builder_entity(gltf, "post"), &settings), LX_OK);
    assert_floats(&settings.density, 2);

    assert_int_equal(lx_find_clip(gltf->app, gltf->asset, "roll", &(uint32_t){0}), LX_OK);
    assert_floats(&gltf->model->clips.at[0].seconds, 2);
    assert_int_equal(world_info(gltf->app).receivers, 1);
    assert_int_equal(world_info(gltf->app).movables, 2);

    // Its bone has risen by a metre since it was bound.
    lx_hit hit = LX_DESC(lx_hit);
    assert_int_equal(lx_raycast(gltf->app,
                                (lx_ray){.origin = {10.25f, 5, -0.25f}, .direction = {0, -1, 0}, .length = 10}, NULL,
                                &hit),
                     LX_OK);
    assert_floats(&hit.distance, 4);
}

TEST(a_bad_file_is_refused_by_name) {
    GLTF_BUILDER(gltf);
    static const char *const FILES[][3] = {
        {"a.obj", "", "is empty"},
        {"a.obj", "<html>This is no scene at all.</html>", "is not an OBJ file"},
        {"a.obj", SQUARE "f 1 2 9\n", "bad OBJ"},
        {"a.obj", "v 0 0 0\nv 1 0 0\nv 0 1e99 0\nf 1 2 3\n", "not finite"},
        {"a.fbx", "version https://git-lfs.github.com/spec/v1", "Git LFS"},
        {"a.fbx", "Objects: {\nModel: 1, {\n}\nModel: 2, {\n}\nC: 'OO',1,2\nC: 'OO', 2, 1", "own ancestor"},
        {"a.fbx", "Kaydara FBX Binary  ", "bad FBX"}};
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        builder_refuse_file(gltf, write_quoted(fixture, FILES[i][0], FILES[i][1]), LX_ERROR_BAD_FILE, FILES[i][2]);
}

static lx_status load_once(Fixture *fixture, void *path) {
    OWNED Bytes file = {0};
    HELD ModelAsset *model = file_read(&fixture->cx, path, SIZE_MAX, &file)
                                 ? assimp_decode(&fixture->cx, &(lx_source){.path = path}, &file, NULL)
                                 : NULL;
    return model ? LX_OK : fixture->cx.error.status;
}

TEST(loading_survives_failed_allocations) {
    GLTF_BUILDER(gltf);
    write_file(fixture, "color.tga", TGA, sizeof TGA);
    load_floor(gltf, PAINT "map_Kd color.tga\nmap_d color.tga\nmap_Ke color.tga\n");
    fail_each_allocation(fixture, load_once, (void *)fixture_path(fixture, "room.obj"));
    fail_each_allocation(fixture, load_once, LAMP_POST);
}

RUN_TESTS(CASE(a_material_that_is_not_defined_is_named), CASE(an_obj_keeps_its_names_and_is_no_metal),
          CASE(text_opens_as_people_save_it), CASE(textures_are_found_from_the_paths_of_another_machine),
          CASE(separate_maps_are_packed_into_channels), CASE(a_texture_keeps_its_offset_and_scale),
          CASE(a_material_may_have_the_name_of_assimps_own), CASE(a_missing_file_is_named_and_left_out),
          CASE(only_images_that_are_used_and_within_the_folder_are_taken), CASE(an_fbx_comes_in_metres_with_y_up),
          CASE(a_bad_file_is_refused_by_name), CASE(loading_survives_failed_allocations))
