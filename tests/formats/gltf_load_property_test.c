// What holds for any file: random ones, damaged ones, and loads that run out of memory.
#include "support/gltf_builder.h"

#include "base/map.h"

static const char *const SEEDS[] = {"scene.gltf", "rigged.gltf", "meshopt.gltf", "draco.gltf"};

static uint32_t roll(uint64_t *state, uint32_t sides) { return (uint32_t)(hash_u64(++*state) % sides); }

typedef struct Stored {
    int component_type;
    uint32_t size;
    int least, most;
} Stored;

// Stores whole numbers as a VEC3 accessor of a random type, stride and offset, with a random part of them sparse.
static void store_somehow(GltfBuilder *gltf, uint64_t *state, uint32_t count, float *expected) {
    static const Stored types[] = {{GLTF_BYTE, 1, -127, 127},
                                   {GLTF_UNSIGNED_BYTE, 1, 0, 255},
                                   {GLTF_SHORT, 2, -32767, 32767},
                                   {GLTF_UNSIGNED_SHORT, 2, 0, 65535}};
    Stored type = types[roll(state, COUNT_OF(types))];
    uint32_t size = 3 * type.size, stride = size + roll(state, 9), offset = roll(state, 9), sparse_count = 0;
    bool normalized = roll(state, 2);
    uint8_t dense[1024], sparse_values[512], sparse_indices[64];
    memset(dense, 0x55, sizeof dense);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t *element = dense + offset + i * stride;
        if (!roll(state, 4)) element = sparse_values + sparse_count * size, sparse_indices[sparse_count++] = (uint8_t)i;
        for (uint32_t k = 0; k < 3; k++) {
            int value = type.least + (int)roll(state, (uint32_t)(type.most - type.least + 1));
            memcpy(element + k * type.size, &value, type.size);
            expected[3 * i + k] = (float)value / (normalized ? (float)type.most : 1);
        }
    }
    int view = builder_view(gltf, dense, offset + (count - 1) * stride + size);
    builder_edit(gltf,
                 "bufferViews/%d/byteStride=%u; accessors/0={'bufferView': %d, 'byteOffset': %u, 'type': 'VEC3', "
                 "'componentType': %d, 'count': %u, 'normalized': %s}",
                 view, stride, view, offset, type.component_type, count, normalized ? "true" : "false");
    if (!sparse_count) return;
    builder_view(gltf, sparse_indices, sparse_count);
    builder_view(gltf, sparse_values, sparse_count * size);
    builder_edit(gltf,
                 "accessors/0/sparse={'count': %u, 'indices': {'bufferView': %d, 'componentType': 5121}, "
                 "'values': {'bufferView': %d}}",
                 sparse_count, view + 1, view + 2);
}

TEST(corners_are_the_same_however_they_are_stored) {
    uint64_t state = 0;
    for (int trial = 0; trial < 300; trial++) {
        GLTF_BUILDER(gltf);
        uint32_t count = 1 + roll(&state, 64), corners = 3 + 3 * roll(&state, 20), indices[60];
        float expected[3 * 64];
        store_somehow(gltf, &state, count, expected);
        for (uint32_t i = 0; i < corners; i++) indices[i] = roll(&state, count);
        builder_edit(gltf, PRIMITIVE "/indices=%d",
                     builder_accessor(gltf, "SCALAR", GLTF_UNSIGNED_INT, indices, corners * sizeof *indices));
        builder_load(gltf);
        const Geometry *geometry = builder_primitive(gltf, "thing")->geometry;
        assert_int_equal(geometry->triangle_count, corners / 3);
        for (uint32_t i = 0; i < corners; i++)
            assert_memory_equal(&geometry->positions[geometry->indices[i]], &expected[3 * indices[i]], sizeof(Float3));
    }
}

// Small whole numbers make many that mirror, shear or flatten.
TEST(any_matrix_survives_as_poses) {
    GLTF_BUILDER(gltf);
    uint64_t state = 0;
    for (int trial = 0; trial < 1000; trial++) {
        double given[16], loaded[16];
        for (int i = 0; i < 16; i++) {
            given[i] = i % 4 == 3 ? i == 15 : trial % 2 ? roll(&state, 3) - 1.0 : roll(&state, 2001) - 1000.0;
            builder_edit(gltf, "nodes/0/matrix/%d=%g", i, given[i]);
        }
        builder_load(gltf);
        assert_int_equal(lx_get_world_matrix(gltf->app, builder_entity(gltf, "thing"), loaded), LX_OK);
        for (int i = 0; i < 16; i++) assert_near(loaded[i], given[i], 1e-6);
    }
}

// Whatever the public calls read back from a model, they must also accept.
static void set_each_component_again(lx_app *app) {
    for (lx_entity entity = {0}; entity = lx_next_entity(app, entity), !LX_IS_NULL(entity);) {
        lx_light light = LX_DESC(lx_light);
        lx_camera camera = LX_DESC(lx_camera);
        lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
        lx_material_desc material = LX_DESC(lx_material_desc);
        bool refused = (lx_get_light(app, entity, &light) == LX_OK && lx_set_light(app, entity, &light)) ||
                       (lx_get_camera(app, entity, &camera) == LX_OK && lx_set_camera(app, entity, &camera));
        lx_get_mesh_renderer(app, entity, &renderer);
        for (uint32_t i = 0; i < renderer.material_count; i++)
            refused |= lx_get_material(app, renderer.materials[i], &material) == LX_OK &&
                       lx_set_material(app, renderer.materials[i], &material);
        if (refused) fail_msg("%s", lx_last_error(app)->message);
    }
}

// Puts each of some awkward values in the place of each value under `holder`, in turn.
static void spoil_each_value(GltfBuilder *gltf, json_t *holder, const json_t *awkward) {
    void *member = json_object_iter(holder);
    for (size_t i = 0; member || i < json_array_size(holder); i++, member = json_object_iter_next(holder, member)) {
        json_t *original = json_incref(member ? json_object_iter_value(member) : json_array_get(holder, i));
        for (size_t k = 0; k <= json_array_size(awkward); k++) {
            json_t *value = k < json_array_size(awkward) ? json_array_get(awkward, k) : original;
            assert_false(member ? json_object_iter_set(holder, member, value) : json_array_set(holder, i, value));
            if (value == original) continue;
            const char *path = builder_save_json(gltf, "spoilt.gltf");
            lx_status status = builder_try(gltf, path);
            assert_true(status != LX_ERROR_OUT_OF_MEMORY);
            if (status == LX_OK) set_each_component_again(gltf->app);
            if (status != LX_OK) assert_contains(lx_last_error(gltf->app)->message, path);
        }
        spoil_each_value(gltf, original, awkward);
        json_decref(original);
    }
}

TEST(a_file_with_any_one_value_spoilt_is_refused_or_sound) {
    GLTF_BUILDER(gltf);
    json_t *awkward = json_loads("[null, -1, 0, 1e9, 3e38, [\"text\"]]", 0, NULL);
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++) {
        json_decref(gltf->json);
        gltf->json = json_load_file(gltf_seed_path(fixture, SEEDS[i]), 0, NULL);
        builder_load_file(gltf, builder_save_json(gltf, "whole.gltf"));
        spoil_each_value(gltf, gltf->json, awkward);
    }
    json_decref(awkward);
}

typedef struct Load {
    const char *path;
    lx_load_options options;
} Load;

static lx_status load_and_spawn(Fixture *fixture, void *user) {
    const Load *load = user;
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_NONE;
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) return error.status;
    lx_model_asset asset = lx_load_model_with(app, load->path, &load->options);
    lx_entity root = LX_IS_NULL(asset) ? (lx_entity){0} : lx_spawn(app, "root");
    lx_status status =
        LX_IS_NULL(root) ? lx_last_error(app)->status : lx_set_model(app, root, &LX_DESC(lx_model, .asset = asset));
    lx_app_destroy(app);
    return status;
}

TEST(each_allocation_of_a_load_may_fail) {
    for (size_t i = 0; i < COUNT_OF(SEEDS); i++)
        fail_each_allocation(fixture, load_and_spawn,
                             &(Load){gltf_seed_path(fixture, SEEDS[i]), LX_DESC(lx_load_options)});

    GLTF_BUILDER(gltf);
    builder_edit(gltf, "buffers/1={'byteLength': 36, 'uri': 'a.bin'}; bufferViews/0/buffer=1; accessors/0/count=4; "
                       "accessors/0/componentType=5123");
    write_file(fixture, "a.bin", gltf->binary.at, 36);
    const char *rules = write_quoted(fixture, "rules.json", "{'th*': {'luxel_glass': true}}");
    fail_each_allocation(fixture, load_and_spawn,
                         &(Load){builder_save(gltf), LX_DESC(lx_load_options, .settings_path = rules)});
}

RUN_TESTS(CASE(corners_are_the_same_however_they_are_stored), CASE(any_matrix_survives_as_poses),
          CASE(a_file_with_any_one_value_spoilt_is_refused_or_sound), CASE(each_allocation_of_a_load_may_fail))
