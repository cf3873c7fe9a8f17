// Materials that are hidden from some kinds of ray, in bakes, frames and saved worlds.
#include "support/bake.h"
#include "support/files.h"

#include <stdio.h>

#define SUN_LUX 3

// A square one metre above the floor, with a form factor of 0.554 from beneath its middle. It emits green.
static lx_app *open_roof(Fixture *fixture, const char *member) {
    static const float corners[6][3] = {{-1, 1, -1}, {1, 1, 1}, {-1, 1, 1}, {-1, 1, -1}, {1, 1, -1}, {1, 1, 1}};
    write_file(fixture, "roof.bin", corners, sizeof corners);
    char text[1024];
    snprintf(text, sizeof text,
             "{'asset': {'version': '2.0'}, 'nodes': [{'mesh': 0}], 'buffers': [{'uri': 'roof.bin', 'byteLength': 72}],"
             " 'bufferViews': [{'buffer': 0, 'byteLength': 72}],"
             " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 6, 'type': 'VEC3'}],"
             " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'material': 0}]}],"
             " 'materials': [{'pbrMetallicRoughness': {'baseColorFactor': [0, 0, 0, 1]}, 'emissiveFactor': [0, 1, 0],"
             "                'extensions': {'LUXEL_lightmap': {'%s': true}}}]}",
             member);
    write_quoted(fixture, "roof.gltf", text);
    lx_app *app = open_file(fixture, "roof.gltf");
    add_floor(app, vec3(0, 0, 0), 0.5f, DIFFUSE(app, 0));
    add_light(app, vec3(0, 5, 0), DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_DIRECTIONAL, .intensity = SUN_LUX, .color = {1, 0, 0}));
    set_sky(app, vec3(0, 0, 1), UP, 0);
    return app;
}

// Each channel tells of one thing: red of the sun, green of the roof's emission, and blue of the sky.
static void check_roof(Fixture *fixture, const char *member, vec3 expected, float green_seen) {
    lx_app *app = open_roof(fixture, member);
    BAKE(app, .samples = 256);
    vec3 baked = baked_at(app, vec3(0, 0, 0), UP);
    for (int i = 0; i < 3; i++) assert_near(baked[i], expected[i], 0.02);
    assert_near(seen_from(app, vec3(0, 0.5f, 0), vec3(0.1f, 1, 0), AS_BAKED)[1], green_seen, 0.02);

    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
    lx_app_destroy(app);
    lx_app *reopened = open_file(fixture, "world.glb");
    BAKE(reopened, .samples = 256);
    baked = baked_at(reopened, vec3(0, 0, 0), UP);
    for (int i = 0; i < 2; i++) assert_near(baked[i], expected[i], 0.02);
    lx_app_destroy(reopened);
}

TEST(what_cameras_miss_still_blocks_and_gives_light) {
    check_roof(fixture, "hiddenFromCamera", vec3(0, 0.554f, 0.446f), 0);
}

TEST(what_diffuse_rays_miss_still_casts_a_lights_shadow) { check_roof(fixture, "hiddenFromDiffuse", vec3(0, 0, 1), 1); }

TEST(what_shadow_rays_miss_still_blocks_the_sky) {
    check_roof(fixture, "hiddenFromShadow", vec3(SUN_LUX / PI, 0.554f, 0.446f), 1);
}

RUN_TESTS(CASE(what_cameras_miss_still_blocks_and_gives_light),
          CASE(what_diffuse_rays_miss_still_casts_a_lights_shadow), CASE(what_shadow_rays_miss_still_blocks_the_sky))
