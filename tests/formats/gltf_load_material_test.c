// Materials and their textures.
#include "support/gltf_builder.h"

#include <avif/avif.h>
#include <webp/encode.h>

#define COLOR_TEXTURE "materials/0/pbrMetallicRoughness/baseColorTexture"
#define SPECULAR_GLOSSINESS "materials/0/extensions/KHR_materials_pbrSpecularGlossiness"

static const uint8_t RED[] = {255, 0, 0, 255}, WHITE[] = {255, 255, 255, 255};

static const Material *load_material(GltfBuilder *gltf) {
    builder_edit(gltf, PRIMITIVE "/material=0");
    builder_load(gltf);
    return builder_primitive(gltf, "thing")->material;
}

static lx_material_desc read_back(const GltfBuilder *gltf) {
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    lx_material_desc desc = LX_DESC(lx_material_desc);
    assert_int_equal(lx_get_mesh_renderer(gltf->app, builder_entity(gltf, "thing"), &renderer), LX_OK);
    assert_int_equal(renderer.material_count, 1);
    assert_int_equal(lx_get_material(gltf->app, renderer.materials[0], &desc), LX_OK);
    return desc;
}

TEST(an_empty_material_has_the_defaults_of_gltf) {
    GLTF_BUILDER(gltf);
    builder_load(gltf);
    assert_null(builder_primitive(gltf, "thing")->material);
    builder_edit(gltf, "materials=[{}]");
    load_material(gltf);
    lx_material_desc m = read_back(gltf);
    assert_floats(&m.base_color, 1, 1, 1);
    assert_floats(&m.emission_nits, 0, 0, 0);
    assert_true(m.alpha == 1 && m.alpha_mode == LX_ALPHA_OPAQUE && m.alpha_cutoff == 0.5f && !m.double_sided);
    assert_true(m.metallic == 1 && m.roughness == 1 && m.specular == 1 && m.ior == 1.5f && m.transmission == 0);
}

TEST(every_factor_is_read) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf,
                 "materials/0={'name': 'paint', 'alphaMode': 'MASK', 'alphaCutoff': 0.25, 'doubleSided': true, "
                 "'emissiveFactor': [1, 0.5, 0], 'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 1.01, 0.5], "
                 "'metallicFactor': 0.75, 'roughnessFactor': 0.125}, 'extensions': {'KHR_materials_unlit': {}, "
                 "'KHR_materials_emissive_strength': {'emissiveStrength': 40}, 'KHR_materials_ior': {'ior': 2}, "
                 "'KHR_materials_transmission': {'transmissionFactor': 0.5}, "
                 "'KHR_materials_specular': {'specularFactor': 0.25, 'specularColorFactor': [2, 1, 0]}}}");
    assert_floats(&load_material(gltf)->specular_color, 2, 1, 0);
    lx_material_desc m = read_back(gltf);
    assert_string_equal(m.name, "paint");
    assert_floats(&m.base_color, 0.1f, 0.2f, 1);
    assert_floats(&m.emission_nits, 40, 20, 0);
    assert_true(m.alpha == 0.5f && m.alpha_mode == LX_ALPHA_MASK && m.alpha_cutoff == 0.25f && m.double_sided);
    assert_true(m.metallic == 0.75f && m.roughness == 0.125f && m.specular == 0.25f);
    assert_true(m.ior == 2 && m.transmission == 0.5f && m.unlit);
}

TEST(the_layers_and_the_volume_are_read) {
    GLTF_BUILDER(gltf);
    builder_edit(
        gltf,
        "materials/0/extensions={'KHR_materials_clearcoat': {'clearcoatFactor': 1.5, 'clearcoatRoughnessFactor': "
        "0.25}, "
        "'KHR_materials_sheen': {'sheenColorFactor': [1, 0.5, 0], 'sheenRoughnessFactor': 0.75}, "
        "'KHR_materials_anisotropy': {'anisotropyStrength': 0.5, 'anisotropyRotation': -2}, "
        "'KHR_materials_iridescence': {'iridescenceFactor': 0.125, 'iridescenceIor': 2, 'iridescenceThicknessMinimum': "
        "50, 'iridescenceThicknessMaximum': 900}, "
        "'KHR_materials_diffuse_transmission': {'diffuseTransmissionFactor': 0.375, 'diffuseTransmissionColorFactor': "
        "[0, 1, 0.5]}, "
        "'KHR_materials_volume': {'thicknessFactor': 3, 'attenuationColor': [0.5, 0, 1], 'attenuationDistance': 4}}");
    const Material *m = load_material(gltf);
    assert_true(m->clearcoat == 1 && m->clearcoat_roughness == 0.25f && m->sheen_roughness == 0.75f);
    assert_true(m->anisotropy == 0.5f && m->anisotropy_radians == -2 && m->diffuse_transmission == 0.375f);
    assert_true(m->iridescence == 0.125f && m->iridescence_ior == 2);
    assert_true(m->iridescence_min_nm == 50 && m->iridescence_max_nm == 900);
    assert_true(m->thickness == 3 && m->attenuation_distance == 4);
    assert_floats(&m->sheen_color, 1, 0.5f, 0);
    assert_floats(&m->diffuse_transmission_color, 0, 1, 0.5f);
    assert_floats(&m->attenuation_color, 0.5f, 0, 1);
}

TEST(each_texture_goes_to_its_role) {
    GLTF_BUILDER(gltf);
    for (int role = 0; role < TEXTURE_ROLES; role++) builder_png(gltf, 1, 1, (uint8_t[]){(uint8_t)role, 0, 0, 255});
    builder_edit(gltf,
                 "materials/0={'normalTexture': {'index': 2, 'scale': 3}, 'emissiveTexture': {'index': 4}, "
                 "'occlusionTexture': {'index': 3, 'strength': 0.5}, 'pbrMetallicRoughness': "
                 "{'baseColorTexture': {'index': 0}, 'metallicRoughnessTexture': {'index': 1}}, "
                 "'extensions': {'KHR_materials_transmission': {'transmissionTexture': {'index': 5}}, "
                 "'KHR_materials_specular': {'specularTexture': {'index': 6}, 'specularColorTexture': {'index': 7}}, "
                 "'KHR_materials_clearcoat': {'clearcoatTexture': {'index': 8}, "
                 "'clearcoatRoughnessTexture': {'index': 9}, 'clearcoatNormalTexture': {'index': 10, 'scale': 2}}}}");
    builder_edit(gltf, "materials/0/extensions/KHR_materials_sheen={'sheenColorTexture': {'index': 11}, "
                       "'sheenRoughnessTexture': {'index': 12}}; "
                       "materials/0/extensions/KHR_materials_anisotropy/anisotropyTexture/index=13; "
                       "materials/0/extensions/KHR_materials_iridescence={'iridescenceTexture': {'index': 14}, "
                       "'iridescenceThicknessTexture': {'index': 15}}; "
                       "materials/0/extensions/KHR_materials_diffuse_transmission={'diffuseTransmissionTexture': "
                       "{'index': 16}, 'diffuseTransmissionColorTexture': {'index': 17}}; "
                       "materials/0/extensions/KHR_materials_volume/thicknessTexture/index=18");
    const Material *material = load_material(gltf);
    for (int role = 0; role < TEXTURE_ROLES; role++)
        assert_int_equal(*(const uint8_t *)material->textures[role].image->pixels, role);
    assert_true(material->normal_scale == 3 && material->occlusion_strength == 0.5f &&
                material->clearcoat_normal_scale == 2);

    for (int role = 1; role < TEXTURE_ROLES; role++) builder_edit(gltf, "images/%d/bufferView=2", role);
    load_material(gltf);
    assert_int_equal(world_info(gltf->app).texture_bytes, 4);
}

TEST(every_sampler_mode_is_read) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, COLOR_TEXTURE "/index=%d; textures/0/sampler=0", builder_png(gltf, 1, 1, RED));
    const int wraps[] = {[LX_WRAP_REPEAT] = 10497, [LX_WRAP_CLAMP] = 33071, [LX_WRAP_MIRROR] = 33648};
    const int min_filters[] = {9728, 9729, 9984, 9985, 9986, 9987};
    for (int i = 0; i < 18; i++) {
        builder_edit(gltf, "samplers/0={'wrapS': %d, 'wrapT': %d, 'magFilter': %d, 'minFilter': %d}", wraps[i % 3],
                     wraps[i / 3 % 3], i < 9 ? 9728 : 9729, min_filters[i % 6]);
        const TextureUse *use = &load_material(gltf)->textures[TEXTURE_BASE_COLOR];
        assert_int_equal(use->wrap_u, i % 3);
        assert_int_equal(use->wrap_v, i / 3 % 3);
        assert_int_equal(use->nearest, i < 9);
    }
}

TEST(a_texture_has_its_uv_set_and_transform) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, COLOR_TEXTURE "={'index': %d, 'texCoord': 1}", builder_png(gltf, 1, 1, RED));
    const TextureUse *use = &load_material(gltf)->textures[TEXTURE_BASE_COLOR];
    assert_int_equal(use->uv_set, 1);
    assert_floats(use->transform, 1, 0, 0, 0, 1, 0);

    builder_edit(gltf, COLOR_TEXTURE "/extensions/KHR_texture_transform="
                                     "{'offset': [5, 7], 'rotation': 1.5707963, 'scale': [2, 3], 'texCoord': 3}");
    use = &load_material(gltf)->textures[TEXTURE_BASE_COLOR];
    assert_int_equal(use->uv_set, 3);
    assert_floats(use->transform, 0, 3, 5, -2, 0, 7); // Anticlockwise, with v pointing down.

    builder_edit(gltf, COLOR_TEXTURE "={'index': 0, 'texCoord': 4}");
    assert_null(load_material(gltf)->textures[TEXTURE_BASE_COLOR].image);
    assert_contains(fixture->log, "baseColorTexture is left out");
}

TEST(webp_is_preferred_and_goes_by_content) {
    GLTF_BUILDER(gltf);
    const uint8_t pixels[] = {0, 255, 0, 255, 0, 0, 255, 128};
    uint8_t *webp;
    size_t size = WebPEncodeLosslessRGBA(pixels, 2, 1, 8, &webp);
    write_file(fixture, "misnamed.png", webp, size);
    WebPFree(webp);
    builder_edit(gltf,
                 COLOR_TEXTURE
                 "/index=%d; images/1={'uri': 'misnamed.png', 'mimeType': 'image/jpeg'}; "
                 "textures/0/extensions/EXT_texture_webp/source=1; extensionsRequired=['EXT_texture_webp']",
                 builder_png(gltf, 1, 1, RED));
    assert_memory_equal(load_material(gltf)->textures[TEXTURE_BASE_COLOR].image->pixels, pixels, sizeof pixels);
}

TEST(avif_needs_no_fallback) {
    GLTF_BUILDER(gltf);
    avifImage *white = avifImageCreate(2, 2, 8, AVIF_PIXEL_FORMAT_YUV400);
    avifImageAllocatePlanes(white, AVIF_PLANES_YUV);
    memset(white->yuvPlanes[AVIF_CHAN_Y], 255, 2 * (size_t)white->yuvRowBytes[AVIF_CHAN_Y]);
    avifEncoder *encoder = avifEncoderCreate();
    avifRWData file = AVIF_DATA_EMPTY;
    assert_int_equal(avifEncoderWrite(encoder, white, &file), AVIF_RESULT_OK);
    write_file(fixture, "white.avif", file.data, file.size);
    avifRWDataFree(&file);
    avifEncoderDestroy(encoder);
    avifImageDestroy(white);
    builder_edit(gltf, COLOR_TEXTURE
                 "/index=0; images/0={'uri': 'white.avif'}; "
                 "textures/0/extensions/EXT_texture_avif/source=0; extensionsRequired=['EXT_texture_avif']");
    const uint8_t *pixels = load_material(gltf)->textures[TEXTURE_BASE_COLOR].image->pixels;
    for (int i = 0; i < 16; i++) assert_near(pixels[i], 255, 2);
}

TEST(a_texture_that_cannot_be_read_is_named) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, PRIMITIVE "/material=0; " COLOR_TEXTURE "/index=%d", builder_png(gltf, 1, 1, RED));
    builder_edit(gltf, "bufferViews/2/byteLength=50; images/0/name='bricks'");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "images[0]: bricks: bad PNG");
    builder_edit(gltf, "images/0={'uri': 'maps/wood.png'}");
    builder_refuse(gltf, LX_ERROR_NOT_FOUND, "images[0].uri: cannot read \"maps/wood.png\": No such file");
    builder_edit(gltf, "images/0/uri='wood.tga'");
    write_quoted(fixture, "wood.tga", "no picture");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "images[0]: wood.tga: not a PNG");
    write_quoted(fixture, "wood.tga", "#?RADIANCE\n");
    builder_refuse(gltf, LX_ERROR_UNSUPPORTED, "wood.tga: is image/vnd.radiance, and a texture must be");
}

TEST(specular_glossiness_factors_become_a_plastic_or_a_metal) {
    GLTF_BUILDER(gltf);
    builder_edit(gltf, SPECULAR_GLOSSINESS "={'diffuseFactor': [0.5, 0.25, 0, 0.5], 'glossinessFactor': 0.75, "
                                           "'specularFactor': [0.04, 0.04, 0.04]}");
    const Material *plastic = load_material(gltf);
    assert_floats(&plastic->base_color, 0.5f, 0.25f, 0);
    assert_near(plastic->metallic, 0, 1e-4);
    assert_true(plastic->roughness == 0.25f && plastic->alpha == 0.5f);

    builder_edit(gltf, SPECULAR_GLOSSINESS "={'diffuseFactor': [0, 0, 0, 1], 'specularFactor': [1, 0.75, 0.25]}");
    const Material *gold = load_material(gltf);
    assert_floats(&gold->base_color, 1, 0.75f, 0.25f);
    assert_near(gold->metallic, 1, 1e-4);
}

TEST(specular_glossiness_textures_are_converted_texel_by_texel) {
    GLTF_BUILDER(gltf);
    builder_png(gltf, 2, 1, (uint8_t[]){200, 100, 50, 77, /**/ 0, 0, 0, 255});
    builder_png(gltf, 2, 1, (uint8_t[]){56, 56, 56, 55, /**/ 255, 220, 140, 255}); // sRGB's 56 is 4 %.
    builder_edit(gltf,
                 SPECULAR_GLOSSINESS "={'diffuseTexture': {'index': 0}, 'specularGlossinessTexture': {'index': 1}}");
    const Material *material = load_material(gltf);
    assert_memory_equal(material->textures[TEXTURE_BASE_COLOR].image->pixels,
                        ((uint8_t[]){200, 100, 50, 77, 255, 220, 140, 255}), 8);
    const uint8_t *metal = material->textures[TEXTURE_METALLIC_ROUGHNESS].image->pixels;
    assert_true(metal[1] == 200 && metal[2] == 0 && metal[5] == 0 && metal[6] == 255);

    builder_edit(gltf, SPECULAR_GLOSSINESS "={'diffuseTexture': {'index': %d}, 'specularFactor': [0, 0, 0]}",
                 builder_png(gltf, 1, 1, WHITE));
    material = load_material(gltf);
    assert_true(material->metallic == 0 && material->specular == 0);
    assert_null(material->textures[TEXTURE_METALLIC_ROUGHNESS].image);
}

RUN_TESTS(CASE(an_empty_material_has_the_defaults_of_gltf), CASE(every_factor_is_read),
          CASE(the_layers_and_the_volume_are_read), CASE(each_texture_goes_to_its_role),
          CASE(every_sampler_mode_is_read), CASE(a_texture_has_its_uv_set_and_transform), CASE(avif_needs_no_fallback),
          CASE(webp_is_preferred_and_goes_by_content), CASE(a_texture_that_cannot_be_read_is_named),
          CASE(specular_glossiness_factors_become_a_plastic_or_a_metal),
          CASE(specular_glossiness_textures_are_converted_texel_by_texel))
