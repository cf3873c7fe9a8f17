// Broken files: each gets one line that names the place, and costs little memory.
#include "support/gltf_builder.h"

#include "formats/gltf/load/hierarchy.h"

#include <zlib.h>

typedef struct Fault {
    const char *edits, *message;
} Fault;

static void refuse_cheaply(GltfBuilder *gltf, lx_status status, const char *message) {
    builder_refuse(gltf, status, message);
    lx_app_info info = LX_DESC(lx_app_info);
    assert_int_equal(lx_get_app_info(gltf->app, &info), LX_OK);
    assert_in_range(info.peak_bytes, 0, 16 << 20);
}

static void refuse_each(Fixture *fixture, lx_status status, const Fault *faults, size_t count) {
    for (size_t i = 0; i < count; i++) {
        GLTF_BUILDER(gltf);
        builder_edit(gltf, "%s", faults[i].edits);
        refuse_cheaply(gltf, status, faults[i].message);
    }
}

#define MATERIAL PRIMITIVE "/material=0; materials/0"
#define LIGHT "nodes/0/extensions/KHR_lights_punctual/light=0; extensions/KHR_lights_punctual/lights/0"
#define MESHOPT "bufferViews/0/extensions/EXT_meshopt_compression"

TEST(an_index_out_of_range) {
    const Fault faults[] = {
        {"scene=1", "scene: is 1, and must be an index into a list of 1"},
        {"scenes/0/nodes=[0, 1]", "scenes[0].nodes: item 1 must be an index below 1"},
        {"nodes/0/children=[-1]", "nodes[0].children: item 0 must be an index"},
        {"nodes/0/mesh=4294967296", "nodes[0].mesh: is 4294967296"},
        {"nodes/0/mesh=0.5", "nodes[0].mesh: is 0.5"},
        {"nodes/0/camera=0", "nodes[0].camera: is 0, and must be an index into a list of 0"},
        {"nodes/0/skin=0", "nodes[0].skin: is 0"},
        {"nodes/0/extensions/KHR_lights_punctual/light=0", "nodes[0].extensions.KHR_lights_punctual.light: is 0"},
        {"animations/0/channels/0/target/node=1", "animations[0].channels[0].target.node: is 1"},
        {PRIMITIVE "/material=0", "meshes[0].primitives[0].material: is 0"},
        {ATTRIBUTES "/NORMAL=2", "meshes[0].primitives[0].attributes.NORMAL: is 2"},
        {"accessors/0/count=2", "meshes[0].primitives[0].indices: index 2 is 2, and there are 2 vertices"},
        {"accessors/0/bufferView=2", "accessors[0].bufferView: is 2"},
        {"bufferViews/0/buffer=1", "bufferViews[0].buffer: is 1"},
        {MATERIAL "/normalTexture/index=0", "materials[0].normalTexture.index: is 0"},
        {MATERIAL "/normalTexture/index=0; textures/0/source=0", "textures[0].source: is 0"},
        {MATERIAL "/normalTexture/index=0; textures/0/sampler=0", "textures[0].sampler: is 0"},
        {"accessors/0/sparse={'count': 1, 'values': {'bufferView': 0}, "
         "'indices': {'bufferView': 0, 'byteOffset': 15, 'componentType': 5121}}",
         "accessors[0].sparse.indices: index 0 is 63, and there are 3 elements"},
    };
    refuse_each(fixture, LX_ERROR_BAD_FILE, faults, COUNT_OF(faults));
}

TEST(bytes_out_of_range) {
    const Fault faults[] = {
        {"buffers/0/byteLength=4e9", "buffers[0]: its data is cut off: it has 44 of 4000000000 bytes"},
        {"buffers/1/byteLength=9; bufferViews/0/buffer=1", "bufferViews[0]: lies in buffers[1], which has no data"},
        {"bufferViews/0/byteLength=45", "bufferViews[0]: ends at byte 45 of buffers[0], which has 44"},
        {"bufferViews/0/byteOffset=1.8446744073709552e19", "bufferViews[0].byteOffset: is 1.8"},
        {"bufferViews/0/byteOffset=-4", "bufferViews[0].byteOffset: is -4"},
        {"bufferViews/0/byteStride=4", "accessors[0]: has elements of 12 bytes, in a view with a stride of 4"},
        {"bufferViews/0/byteStride=16", "accessors[0]: its 3 elements end at byte 44 of a view that has 36"},
        {"accessors/0/byteOffset=4", "accessors[0]: its 3 elements end at byte 40"},
        {"accessors/0/count=1e9", "accessors[0]: its 1000000000 elements end at"},
        {"accessors/1/count=4294967299", "accessors[1].count: is 4294967299"},
        {"accessors/0/sparse/count=4", "accessors[0].sparse.count: is 4"},
        {ATTRIBUTES "/NORMAL=2; accessors/2={'bufferView': 0, 'type': 'VEC3', 'componentType': 5126, 'count': 2}",
         "attributes.NORMAL: has 2 elements, and needs 3"},
        {MESHOPT "={'buffer': 0, 'byteLength': 44, 'mode': 'ATTRIBUTES', 'count': 1e6, 'byteStride': 12}",
         "EXT_meshopt_compression: 1000000 elements of 12 bytes do not suit"},
    };
    refuse_each(fixture, LX_ERROR_BAD_FILE, faults, COUNT_OF(faults));
}

TEST(a_field_of_the_wrong_kind) {
    const Fault faults[] = {
        {"nodes={}", "nodes: must be a list of objects"},
        {"meshes=[7]", "meshes: item 0 must be an object"},
        {"extensionsRequired=[7]", "extensionsRequired: item 0 must be a string"},
        {"nodes/0/scale=[1, 1]", "nodes[0].scale: must be a list of 3 numbers"},
        {"nodes/0/translation=[0, null, 0]", "nodes[0].translation: item 1 must be a finite number"},
        {"nodes/0/rotation=[0, 0, 0, 1e39]", "nodes[0].rotation: item 3 must be a finite number"},
        {"nodes/0/matrix=[1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]", "nodes[0].matrix: its last row"},
        {ATTRIBUTES "=null", "meshes[0].primitives[0].attributes: is missing"},
        {PRIMITIVE "/mode=7", "meshes[0].primitives[0].mode: is 7"},
        {PRIMITIVE "/indices=0", "meshes[0].primitives[0].indices: must be unsigned integer scalars"},
        {PRIMITIVE "/extensions/KHR_draco_mesh_compression/bufferView=0", "is not a Draco 2.2 mesh"},
        {"accessors/0/type='VEC2'", "attributes.POSITION: accessors[0].type: has 2 components, where 3 are needed"},
        {"accessors/0/componentType=5124", "accessors[0].componentType: must be one of"},
        {"images=[{}]", "images[0].bufferView: is missing"},
        {MATERIAL "/alphaMode='CLIP'",
         "materials[0].alphaMode: is the text \"CLIP\", and must be one of OPAQUE, MASK, BLEND"},
        {LIGHT "={'type': 'area'}", "lights[0].type: is the text \"area\""},
        {LIGHT "={'type': 'point', 'intensity': -1}", "lights[0].intensity: is -1"},
    };
    refuse_each(fixture, LX_ERROR_BAD_FILE, faults, COUNT_OF(faults));
}

TEST(nodes_that_are_no_tree) {
    const Fault faults[] = {
        {"nodes/0/children=[0]", "nodes[0]: its parents form a cycle"},
        {"nodes/1/children=[2]; nodes/2/children=[1]", "nodes[1]: its parents form a cycle"},
        {"nodes/0/children=[1]; nodes/1/children=[2]; nodes/2/children=[1]", "nodes[2].children: nodes[1] is already"},
        {"nodes/0/children=[1, 1]; nodes/1={}", "nodes[1] is already a child of nodes[0]"},
    };
    refuse_each(fixture, LX_ERROR_BAD_FILE, faults, COUNT_OF(faults));
}

TEST(values_that_are_not_finite) {
    const char *attributes[] = {"POSITION", "NORMAL", "COLOR_0"};
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        GLTF_BUILDER(gltf);
        builder_edit(gltf, ATTRIBUTES "/%s=%d", attributes[i], builder_floats(gltf, "VEC3", [4] = NAN, [8] = 0));
        refuse_cheaply(gltf, LX_ERROR_BAD_FILE, ": accessors[2]: element 1 is NaN");
        builder_edit(gltf, ATTRIBUTES "/%s=%d", attributes[i], builder_floats(gltf, "VEC3", [8] = -INFINITY));
        refuse_cheaply(gltf, LX_ERROR_BAD_FILE, ": accessors[3]: element 2 is infinite");
    }
    GLTF_BUILDER(gltf);
    builder_edit(gltf, ATTRIBUTES "/POSITION=%d", builder_floats(gltf, "VEC3", [8] = 3e38f));
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "meshes[0].primitives[0]: vertex 2 has a coordinate past 1e+15");
}

TEST(counts_that_promise_gigabytes) {
    const Fault faults[] = {
        {"accessors/0/bufferView=null; accessors/0/count=1e9", "accessors[0].count: would unpack to 11445 MiB"},
        {"accessors/1/bufferView=null; accessors/1/count=3e7", "meshes[0].primitives[0]: would unpack to"},
        {"accessors/2={'type': 'VEC3', 'componentType': 5126, 'count': 1e7}; "
         "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/TRANSLATION=2",
         "EXT_mesh_gpu_instancing.attributes: would unpack to"},
        {MESHOPT "={'buffer': 0, 'byteLength': 44, 'mode': 'ATTRIBUTES', 'count': 1e9, 'byteStride': 12}",
         "EXT_meshopt_compression.count: would unpack to"},
        {"scenes/0/nodes=[1]; nodes/1={'children': [0], 'scale': [1e9, 1, 1]}; nodes/0/scale=[1e9, 1, 1]",
         "nodes[0]: is moved or scaled by more than 1e+15"},
    };
    refuse_each(fixture, LX_ERROR_LIMIT, faults, COUNT_OF(faults));

    GLTF_BUILDER(gltf);
    builder_edit(gltf, PRIMITIVE "/extensions/KHR_draco_mesh_compression/bufferView=%d",
                 builder_view(gltf, "DRACO\2\2\1\0\0\0\xff\xff\xff\x7f\3", 16)); // Of 2^28 triangles.
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "KHR_draco_mesh_compression: would unpack to");

    // 2^17 triangles, whose indices are all 0, and 2^18 vertices of 255 floats.
    const char head[] = "DRACO\2\2\1\0\0\0\x80\x80\x08\x80\x80\x10\1", attribute[] = "\1\1\0\x09\xff\0\0\0";
    size_t attribute_start = sizeof head - 1 + (3 << 17), size = attribute_start + sizeof attribute;
    OWNED char *wide = NEW(cx, char, size);
    memcpy(wide, head, sizeof head);
    memcpy(wide + attribute_start, attribute, sizeof attribute);
    builder_edit(gltf, PRIMITIVE "/extensions/KHR_draco_mesh_compression/bufferView=%d",
                 builder_view(gltf, wide, size));
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "meshes[0].primitives[0]: would unpack to 765 MiB");
}

TEST(one_thing_used_too_many_times) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "accessors/0/bufferView=null; accessors/0/count=90000; scenes=null; " PRIMITIVE
                       "={'attributes': {'POSITION': 0}, 'targets': [{'POSITION': 0}]}");
    for (int i = 0; i < 1000; i++) builder_edit(gltf, "nodes/%d={'mesh': 0, 'weights': [%d]}", i, i + 1);
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "meshes[0].primitives[0]: would unpack to");
}

TEST(patterns_that_would_take_minutes_to_match) {
    GLTF_BUILDER(gltf);
    char name[2000] = "";
    memset(name, 'a', sizeof name - 1);
    for (int i = 0; i < 100; i++)
        builder_edit(gltf, "nodes/%d/name='%s'; extensions/LUXEL_lightmap/settings/*%s%d*={}", i, name, name, i);
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "LUXEL_lightmap.settings: 100 patterns are too many, or too long");
}

// Gives the primitive `slot` a PNG of one pixel, whose header claims a square of `side`.
static void add_lying_png(GltfBuilder *gltf, int slot, uint32_t side) {
    size_t start = gltf->binary.count;
    builder_edit(gltf,
                 "materials/%d/normalTexture/index=%d; meshes/0/primitives/%d={'attributes': {'POSITION': 0}, "
                 "'material': %d}",
                 slot, builder_png(gltf, 1, 1, (uint8_t[4]){0}), slot, slot);
    uint8_t *chunk = gltf->binary.at + start + 12;
    memcpy(chunk + 4, VALUES(uint32_t, __builtin_bswap32(side), __builtin_bswap32(side)));
    memcpy(chunk + 17, VALUES(uint32_t, __builtin_bswap32((uint32_t)crc32(0, chunk, 17))));
}

TEST(images_that_promise_gigabytes) {
    GLTF_BUILDER(gltf);
    add_lying_png(gltf, 0, 60000);
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "16384");
    add_lying_png(gltf, 0, 16384);
    refuse_cheaply(gltf, LX_ERROR_BAD_FILE, "images[1]: bad PNG");
    add_lying_png(gltf, 1, 16384);
    add_lying_png(gltf, 2, 16384);
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "images[3]: would unpack to 3072 MiB");
}

TEST(nesting_has_a_limit) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "scenes=null");
    for (int i = 1; i < MAX_NODE_DEPTH; i++) builder_edit(gltf, "nodes/%d/children=[%d]", i, i - 1);
    builder_load(gltf);
    assert_int_equal(world_info(gltf->app).triangles, 1);
    builder_edit(gltf, "nodes/%d/children=[%d]", MAX_NODE_DEPTH, MAX_NODE_DEPTH - 1);
    refuse_cheaply(gltf, LX_ERROR_LIMIT, "nodes[0]: is nested more than 1024 nodes deep");

    OWNED char *text = NEW(cx, char, 1 << 20);
    memset(stpcpy(text, "{'extras': "), '[', 1000000);
    builder_refuse_file(gltf, write_quoted(fixture, "deep.gltf", text), LX_ERROR_LIMIT,
                        "JSON, byte 266: is nested more than 256 deep");
}

RUN_TESTS(CASE(an_index_out_of_range), CASE(bytes_out_of_range), CASE(a_field_of_the_wrong_kind),
          CASE(nodes_that_are_no_tree), CASE(values_that_are_not_finite), CASE(counts_that_promise_gigabytes),
          CASE(one_thing_used_too_many_times), CASE(patterns_that_would_take_minutes_to_match),
          CASE(images_that_promise_gigabytes), CASE(nesting_has_a_limit))
