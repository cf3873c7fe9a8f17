// Light groups, shadowmasks and ambient occlusion, from the command line.
#include "support/command.h"
#include "support/saved_file.h"

#define BAKE "bake scene.glb -o baked.glb --quiet --samples 4 --texels-per-meter 8 --probes off "

// A white floor, and a wall at x = 0.
static void write_scene(Fixture *fixture) {
    APP lx_app *app = open_deviceless_app(fixture);
    add_floor(app, vec3(2, 0, 0), 2, DIFFUSE(app, 1));
    add_quad(app, "wall", vec3(0, 0.5f, 0), vec3(0, 0.5f, 0), vec3(0, 0, 3), DIFFUSE(app, 0));
    save(fixture, app, "scene.glb");
}

TEST(render_weighs_the_groups_that_bake_kept_apart) {
    write_scene(fixture);
    luxel_succeeds(fixture, BAKE "--light-groups --sky 1,1,1 --sun 0,1,0,6.2832 --report report.json");
    assert_near(reported(fixture, "report.json", "bake.light_groups"), 2, 0);
    luxel_succeeds(
        fixture,
        "render baked.glb -o night.pfm --quiet --size 1x1 --eye 3.5,5,0 --target 3.5,0,0.01 --fov 1 --exposure 1 "
        "--group-weight sun=0.25 --group-weight sky=0,0,1");
    lx_vec3 pixel = pixel_of(fixture, "night.pfm", 0, 0);
    assert_near(pixel.x, 0.5, 0.01);
    assert_near(pixel.z, 1.5, 0.03);
    luxel_fails(fixture, "render baked.glb -o x.png --group-weight moon=1", 1, "the groups are: sun, sky");
    luxel_fails(fixture, "render baked.glb -o x.png --group-weight sun=1,2", 2, "NAME=WEIGHT|R,G,B");
}

TEST(the_occlusion_form_has_the_baked_occlusion_at_its_second_uvs) {
    write_scene(fixture);
    luxel_succeeds(fixture, BAKE "--sky 1,1,1");
    luxel_fails(fixture, "export baked.glb -o out.glb --form occlusion", 1, "bake it with --ambient-occlusion");
    luxel_succeeds(fixture, BAKE "--sky 1,1,1 --ambient-occlusion 0.4");
    luxel_succeeds(fixture, "export baked.glb -o out.glb --form occlusion --quiet");

    HELD GltfDocument *document = read_document(cx, fixture_path(fixture, "out.glb"));
    assert_json(document, "extensions/LUXEL_lightmap", NULL);
    APP lx_app *app = open_deviceless_app(fixture);
    add_model(app, "out", fixture_path(fixture, "out.glb"));
    const Primitive *floor = world_find(app->world, lx_find_entity(app, "floor"))->renderer->mesh->primitives;
    const TextureUse *use = &floor->material->textures[TEXTURE_OCCLUSION];
    assert_true(use->image && use->uv_set == 1);
    for (uint32_t i = 0; i < floor->geometry->vertex_count; i++) {
        Float2 uv = floor->geometry->uvs[1][i];
        size_t texel =
            (size_t)(uv.y * (float)use->image->height) * use->image->width + (size_t)(uv.x * (float)use->image->width);
        const uint8_t *bytes = (const uint8_t *)use->image->pixels + 4 * texel;
        // At its foot the wall hides half of the hemisphere, and a little less from the middle of the texel there.
        assert_near(bytes[0] / 255.0, floor->geometry->positions[i].x > 1 ? 1 : 0.55, 0.04);
    }
    // No gap between charts is left for a mipmap to read.
    const uint8_t *pixels = use->image->pixels;
    for (size_t i = 0; i < image_size(use->image); i += 4) assert_true(pixels[i] > 100 && pixels[i + 3] == 255);
}

RUN_TESTS(CASE(render_weighs_the_groups_that_bake_kept_apart),
          CASE(the_occlusion_form_has_the_baked_occlusion_at_its_second_uvs))
