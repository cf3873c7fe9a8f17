// What other programs make of an export, who read glTF and none of Luxel's settings.
#include "support/bake.h"
#include "support/gltf_builder.h"
#include "support/saved_file.h"

#include "formats/image_file.h"

// Bakes the builder's scene under a white sky, and reads its export.
static GltfDocument *exported(GltfBuilder *gltf, lx_export_form form, const lx_environment *environment) {
    Fixture *fixture = gltf->fixture;
    APP lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 1);
    lx_model_asset model = lx_load_model_with(app, builder_save(gltf), &gltf->options);
    assert_done(lx_set_model(app, lx_spawn(app, "scene"), &LX_DESC(lx_model, .asset = model)));
    set_environment(app, environment);
    bake_with(app, QUICK());
    const char *path = fixture_path(fixture, "out.glb");
    assert_done(lx_export_baked(app, lx_load_model(app, save(fixture, app, "baked.glb")), path,
                                &LX_DESC(lx_export_options, .form = form), NULL));
    return read_document(&fixture->cx, path);
}
#define WHITE_SKY (&LX_DESC(lx_environment, .sky_nits = {1, 1, 1}))

static const lx_export_form GLB_FORMS[] = {LX_EXPORT_FORM_WEB, LX_EXPORT_FORM_LIGHTMAP, LX_EXPORT_FORM_UNLIT,
                                           LX_EXPORT_FORM_ENGINE};

static Json item_named_by(const GltfDocument *document, Json object, const char *key, const char *list) {
    return gltf_item(document, list, (uint32_t)json_integer_value(member_of(object, key).value));
}

static Json primitive_of(const GltfDocument *document, uint32_t node) {
    return item_of(
        member_of(item_named_by(document, gltf_item(document, "nodes", node), "mesh", "meshes"), "primitives"), 0);
}

static Json material_of(const GltfDocument *document, uint32_t node) {
    return item_named_by(document, primitive_of(document, node), "material", "materials");
}

static Json extension_of(Json object, const char *name) { return member_of(member_of(object, "extensions"), name); }
static double number_in(Json object, const char *key) { return json_number_value(member_of(object, key).value); }

static bool is_clear_glass(Json material) {
    Json pbr = member_of(material, "pbrMetallicRoughness");
    return number_in(extension_of(material, "KHR_materials_transmission"), "transmissionFactor") == 1 &&
           has_field(pbr, "metallicFactor") && number_in(pbr, "metallicFactor") == 0 &&
           has_field(pbr, "roughnessFactor") && number_in(pbr, "roughnessFactor") == 0 &&
           !extension_of(material, "KHR_materials_unlit").value &&
           !extension_of(material, "KHR_materials_pbrSpecularGlossiness").value;
}

TEST(glass_is_stated_however_it_was_set_and_only_there) {
    static const char *const MATERIALS[] = {"{}", "{'extensions': {'KHR_materials_unlit': {}}}",
                                            "{'extensions': {'KHR_materials_pbrSpecularGlossiness': {}}}"};
    for (size_t i = 0; i < COUNT_OF(GLB_FORMS) * COUNT_OF(MATERIALS); i++) {
        GLTF_BUILDER(gltf);
        builder_edit(gltf,
                     "materials=[%s, {'extras': {'luxel_glass': true}}]; " PRIMITIVE "/material=0; "
                     "meshes/1={'primitives': [{'attributes': {'POSITION': 0}, 'material': 1}]}; "
                     "meshes/2={'primitives': [{'attributes': {'POSITION': 0}}]}; "
                     "nodes/1={'children': [2, 3, 4, 5], 'extras': {'luxel_glass': true}}; "
                     "nodes/2={'mesh': 0, 'translation': [2, 0, 0]}; "
                     "nodes/3={'mesh': 0, 'translation': [4, 0, 0], 'extras': {'luxel_mobility': 'movable'}}; "
                     "nodes/4={'mesh': 2, 'translation': [6, 0, 0]}; "
                     "nodes/5={'mesh': 2, 'translation': [8, 0, 0], 'extras': {'luxel_glass': false}}; "
                     "nodes/6={'mesh': 1, 'translation': [10, 0, 0]}; scenes/0/nodes=[0, 1, 6]",
                     MATERIALS[i / COUNT_OF(GLB_FORMS)]);
        HELD GltfDocument *document = exported(gltf, GLB_FORMS[i % COUNT_OF(GLB_FORMS)], WHITE_SKY);
        for (uint32_t node = 0; node < 7; node++) {
            bool has_material = node != 1 && has_field(primitive_of(document, node), "material");
            assert_int_equal(has_material && is_clear_glass(material_of(document, node)), node > 1 && node != 5);
        }
    }
}

// The sum of all the numbers of a UV set.
static float sum_of_set(Context *cx, const GltfDocument *document, double set) {
    OWNED GltfElements uvs = {0};
    char name[] = "TEXCOORD_0";
    name[sizeof name - 2] = (char)('0' + (int)set);
    assert_ok(cx, gltf_read_accessor(cx, document, member_of(primitive_of(document, 0), "attributes"), name, &uvs));
    float sum = 0;
    for (uint32_t i = 0; i < 2 * uvs.count; i++) sum += ((float *)uvs.data)[i];
    return sum;
}

TEST(the_lightmap_takes_the_second_set_and_textures_keep_their_uvs) {
    for (int has_color = 0; has_color < 2; has_color++) {
        GLTF_BUILDER(gltf);
        builder_png(gltf, 1, 1, (const uint8_t[]){255, 255, 255, 255});
        int first = builder_floats(gltf, "VEC2", 10, 0, 0, 0, 0, 0),
            second = builder_floats(gltf, "VEC2", 20, 0, 0, 0, 0, 0);
        builder_edit(gltf,
                     ATTRIBUTES
                     "/TEXCOORD_0=%d; " ATTRIBUTES "/TEXCOORD_1=%d; " PRIMITIVE "/material=0; "
                     "materials=[{'occlusionTexture': {'index': 0, 'texCoord': 1}, 'emissiveTexture': {'index': 0, "
                     "'extensions': {'KHR_texture_transform': {'texCoord': 1}}}}]",
                     first, second);
        if (has_color) builder_edit(gltf, "materials/0/pbrMetallicRoughness={'baseColorTexture': {'index': 0}}");
        HELD GltfDocument *document = exported(gltf, LX_EXPORT_FORM_LIGHTMAP, WHITE_SKY);
        Json material = material_of(document, 0);
        assert_near(number_in(extension_of(material, "MOZ_lightmap"), "texCoord"), 1, 0);
        assert_true(sum_of_set(cx, document, 1) < 6);
        double occlusion = number_in(member_of(material, "occlusionTexture"), "texCoord");
        Json transform = extension_of(member_of(material, "emissiveTexture"), "KHR_texture_transform");
        assert_near(occlusion, has_color ? 2 : 0, 0);
        assert_near(number_in(transform, "texCoord"), occlusion, 0);
        assert_near(sum_of_set(cx, document, occlusion), 20, 0);
        assert_near(sum_of_set(cx, document, 2 - occlusion), 10, 0);
    }
}

// The mean red of the texels that are not black, as a program reads it that applies no transfer function.
static double mean_of_image(Context *cx, const GltfDocument *document, Json holder) {
    HELD Image *image = image_decode(cx, "", document->images[json_integer_value(member_of(holder, "source").value)]);
    assert_ok(cx, image);
    double sum = 0, count = 0;
    for (size_t i = 0; i < (size_t)4 * image->width * image->height; i += 4) {
        double red =
            image->format == LX_PIXELS_RGBA8 ? ((uint8_t *)image->pixels)[i] / 255.0 : ((float *)image->pixels)[i];
        sum += red, count += red > 0;
    }
    return sum / count;
}

TEST(both_images_of_moz_lightmap_are_linear) {
    GLTF_BUILDER(gltf);
    HELD GltfDocument *document =
        exported(gltf, LX_EXPORT_FORM_LIGHTMAP, &LX_DESC(lx_environment, .sky_nits = {1, 5, 5}));
    Json lightmap = extension_of(material_of(document, 0), "MOZ_lightmap");
    Json texture = item_named_by(document, lightmap, "index", "textures");
    double intensity = number_in(lightmap, "intensity");
    assert_within(mean_of_image(cx, document, texture) * intensity, M_PI, 0.01);
    assert_within(mean_of_image(cx, document, extension_of(texture, "MOZ_texture_rgbe")) * intensity, M_PI, 0.01);
}

static Json light_of(const GltfDocument *document, uint32_t node) {
    Json lights = member_of(extension_of(document->json, "KHR_lights_punctual"), "lights");
    return item_of(lights,
                   (size_t)number_in(extension_of(gltf_item(document, "nodes", node), "KHR_lights_punctual"), "light"));
}

TEST(lights_that_are_not_baked_shine_as_they_do_in_luxel) {
    GLTF_BUILDER(gltf);
    gltf->options.light_scale = 3;
    builder_edit(gltf, "extensions={'KHR_lights_punctual': {'lights': [{'type': 'point', 'intensity': 5, "
                       "'extras': {'luxel_light_mode': 'mixed'}}]}}; "
                       "nodes/1={'extensions': {'KHR_lights_punctual': {'light': 0}}}; "
                       "nodes/2={'extensions': {'KHR_lights_punctual': {'light': 0}}, 'extras': {"
                       "'luxel_light_shape': 'rectangle', 'luxel_light_size': 2, 'luxel_light_nits': 10}}; "
                       "scenes/0/nodes=[0, 1, 2]");
    HELD GltfDocument *document =
        exported(gltf, LX_EXPORT_FORM_LIGHTMAP,
                 &LX_DESC(lx_environment, .toward_sun = {0, 0, 2}, .sun_lux = 7, .sun_mode = LX_LIGHT_MODE_MIXED));
    assert_within(number_in(light_of(document, 1), "intensity"), 15, 1e-6);
    assert_within(number_in(light_of(document, 2), "intensity"), 40, 1e-6);
    uint32_t sun = gltf_count(document, "nodes") - 1;
    assert_within(number_in(light_of(document, sun), "intensity"), 7, 1e-6);
    assert_within(json_number_value(item_of(member_of(gltf_item(document, "nodes", sun), "rotation"), 3).value), 1,
                  1e-6);
}

RUN_TESTS(CASE(glass_is_stated_however_it_was_set_and_only_there),
          CASE(the_lightmap_takes_the_second_set_and_textures_keep_their_uvs),
          CASE(both_images_of_moz_lightmap_are_linear), CASE(lights_that_are_not_baked_shine_as_they_do_in_luxel))
