// luxel export.
#include "support/command.h"

TEST(it_prints_bytes_by_part_and_refuses_what_does_not_fit) {
    write_squares(fixture, "scene.gltf", "0", "'nodes': [{'mesh': 0}]");
    luxel_fails(fixture, "export scene.gltf -o out.glb", 1, "scene.gltf: has no baked light; bake it first");
    luxel_succeeds(fixture, "bake scene.gltf -o baked.glb --samples 1 --texels-per-meter 4 --sky 1,1,1");
    luxel_fails(fixture, "export -o out.glb", 2, "export needs the .glb");
    luxel_fails(fixture, "export baked.glb -o baked.glb", 2, "the export would overwrite the scene");
    luxel_fails(fixture, "export baked.glb -o out", 2, "--form pages writes a folder");
    luxel_fails(fixture, "export baked.glb -o out.glb --form pages", 2, "--form pages writes a folder");
    luxel_fails(fixture, "export baked.glb -o out.glb --short-indices", 2,
                "needs --form lightmap, unlit, engine or occlusion");
    luxel_fails(fixture, "export baked.glb -o out --form pages --exposure 2", 2, "--page-format png");
    luxel_fails(fixture, "export baked.glb -o no/such --form pages", 1, "no/such: cannot write");
    assert_false(file_exists(fixture, "out.glb") || file_exists(fixture, "out"));

    assert_contains(luxel_succeeds(fixture, "export baked.glb -o out.glb --report report.json").out, "  lightmaps ");
    assert_true(reported(fixture, "report.json", "export.bytes.probes") > 0);
    luxel_succeeds(fixture, "export baked.glb -o out/ --form pages --page-format png --exposure 0.5");
    assert_true(file_exists(fixture, "out/page_0.png") && file_exists(fixture, "out/probes.bin"));
}

TEST(under_strict_a_loss_writes_nothing) {
    write_squares(fixture, "scene.gltf", "0, 1",
                  "'nodes': [{'mesh': 0}, {'translation': [0, 1, 0], 'extras': {'luxel_light_mode': 'mixed'}, "
                  "'extensions': {'KHR_lights_punctual': {'light': 0}}}], "
                  "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}}");
    luxel_succeeds(fixture, "bake scene.gltf -o baked.glb --samples 1 --texels-per-meter 4 --sky 1,1,1 --probes off");
    luxel_fails(fixture, "export baked.glb -o out.glb --form unlit --strict", 1, "lack the direct light of 1 light");
    assert_false(file_exists(fixture, "out.glb"));
}

RUN_TESTS(CASE(it_prints_bytes_by_part_and_refuses_what_does_not_fit), CASE(under_strict_a_loss_writes_nothing))
