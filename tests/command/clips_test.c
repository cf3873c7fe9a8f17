// --clip and --clip-time.
#include "support/command.h"
#include "support/gltf_builder.h"

#define VIEW " -o out.pfm --size 9x9 --eye 4.2,0.2,2 --target 4.2,0.2,0 --fov 5 --sky 0,0,0 --show albedo"

static bool shows_triangle(Fixture *fixture, const char *line) {
    luxel_succeeds(fixture, line);
    return pixel_of(fixture, "out.pfm", 4, 4).y > 0;
}

TEST(an_image_shows_a_clip_at_a_moment) {
    GLTF_BUILDER(gltf);
    builder_save(gltf);
    luxel_fails(fixture, "render scene.glb --clip-time 1" VIEW, 1, "--clip-time: scene.glb has no animations");
    int keys = builder_floats(gltf, "SCALAR", 0, 2);
    for (int i = 0; i < 2; i++)
        builder_edit(gltf,
                     "animations/%d={'name': '%s', 'samplers': [{'input': %d, 'output': %d}], "
                     "'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}]}",
                     i, i ? "stroll" : "dash", keys, builder_floats(gltf, "VEC3", 0, 0, 0, i ? 4 : 8, 0, 0));
    builder_save(gltf);
    assert_false(shows_triangle(fixture, "render scene.glb" VIEW));
    assert_true(shows_triangle(fixture, "render scene.glb --clip-time 1" VIEW));
    assert_false(shows_triangle(fixture, "render scene.glb --clip stroll --clip-time 1" VIEW));
    assert_true(shows_triangle(fixture, "render scene.glb --clip stroll --clip-time 2" VIEW));
    assert_contains(luxel_succeeds(fixture, "render scene.glb --clip 1 --clip-time 7" VIEW).out, "ends at 2 s");
    assert_true(pixel_of(fixture, "out.pfm", 4, 4).y > 0);
    luxel_fails(fixture, "render scene.glb --clip 2" VIEW, 1, "has no animation \"2\"");
    assert_contains(luxel_succeeds(fixture, "info scene.glb").out, "1: stroll, 2 s");
}

RUN_TESTS(CASE(an_image_shows_a_clip_at_a_moment))
