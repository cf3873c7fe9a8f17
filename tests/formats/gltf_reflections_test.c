// A file's reflection probes are checked before an engine or a program indexes their image by them.
#include "support/gltf_builder.h"

#include "formats/ktx2.h"

#define REFLECTIONS "extensions/LUXEL_lightmap/probes/reflections"

// Adds a view with an image of one tile, all of one half float.
static int add_tile_image(GltfBuilder *gltf, uint16_t half) {
    enum { WIDTH = 96, HEIGHT = 64, HALVES = 4 * WIDTH * HEIGHT };
    Context *cx = &gltf->fixture->cx;
    OWNED uint16_t *texels = NEW(cx, uint16_t, HALVES);
    OWNED Bytes file = {0};
    for (size_t i = 0; i < HALVES; i++) texels[i] = half;
    assert_ok(cx, ktx2_encode(cx, &(Ktx2Image){texels, KTX2_RGBA16_SFLOAT, WIDTH, HEIGHT}, &file));
    return builder_view(gltf, file.at, file.count);
}

TEST(what_does_not_fit_is_refused_with_its_place) {
    static const char *const CASES[][2] = {{"size=100", "reflections.size: must be a power of two"},
                                           {"size=128", "is 96 x 64, which is no grid of 1 tiles of 192 x 128"},
                                           {"probes=[]", "reflections.probes: must have from 1 to 64"},
                                           {"probes/0={'position': [0, 0, 0]}", "probes[0].rotation"},
                                           {"probes/0/min=[1, 0, 0]", "probes[0].min"},
                                           {"probes/0/fadeMax=[1, 0, 1]", "probes[0].fadeMax"},
                                           {"groups=[null]", "reflections.groups"},
                                           {"bufferView=3", "has a texel that is not finite"},
                                           {"bufferView=0", "reflections"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        GLTF_BUILDER(gltf);
        int image = add_tile_image(gltf, 0x3c00);
        assert_int_equal(add_tile_image(gltf, 0x7c00), 3);
        builder_edit(
            gltf,
            "extensions={'LUXEL_lightmap': {'version': 1, 'probes': {'origin': [0, 0, 0], 'size': 1}}}; " REFLECTIONS
            "={'size': 64, 'bufferView': %d, 'probes': [{'position': [0, 0, 0], 'rotation': [0, 0, 0, 1], "
            "'min': [-1, -1, -1], 'max': [1, 1, 1], 'fadeMin': [1, 1, 1], 'fadeMax': [1, 1, 1], "
            "'normalBias': 0}]}; " REFLECTIONS "/%s",
            image, CASES[i][0]);
        builder_refuse(gltf, LX_ERROR_BAD_FILE, CASES[i][1]);
    }
}

TEST(volumes_that_together_would_fill_the_memory_are_refused_before_any_is_read) {
#define FOUR(item) item ", " item ", " item ", " item
#define VOLUME "{'reflections': {'size': 512, 'probes': [" FOUR(FOUR(FOUR("0"))) "]}}"
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "extensions={'LUXEL_lightmap': {'version': 1, 'environment': {}, 'probePlacements': [{}], "
                       "'probeVolumes': [" FOUR(VOLUME) ", " VOLUME ", " VOLUME "]}}");
    builder_refuse(gltf, LX_ERROR_LIMIT, "probeVolumes: would unpack to 1152 MiB");
}

TEST(the_setting_is_true_or_a_size_and_is_not_inherited) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, "nodes/0/extras={'luxel_reflection_probe': [1, 2, 3]}; nodes/0/children=[1]; "
                       "nodes/1={'name': 'child'}");
    builder_load(gltf);
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    lx_resolve_bake_settings(gltf->app, builder_entity(gltf, "thing"), &settings);
    assert_true(settings.reflection_probe);
    assert_vec3(settings.reflection_box, 1, 2, 3);
    lx_resolve_bake_settings(gltf->app, builder_entity(gltf, "child"), &settings);
    assert_false(settings.reflection_probe);
    builder_edit(gltf, "nodes/0/extras={'luxel_reflection_probe': [1, 0, 3]}");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "must be true, false, or three lengths");
}

RUN_TESTS(CASE(what_does_not_fit_is_refused_with_its_place),
          CASE(volumes_that_together_would_fill_the_memory_are_refused_before_any_is_read),
          CASE(the_setting_is_true_or_a_size_and_is_not_inherited))
