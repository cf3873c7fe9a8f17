#include "support/command.h"

static float sum_of(lx_vec3 color) { return color.x + color.y + color.z; }

TEST(the_demo_bakes_a_lit_room_with_no_warning) {
    luxel_succeeds(fixture, "demo -o room --quality draft --size 64x36 --strict");
    assert_true(file_exists(fixture, "room.png"));
    luxel_succeeds(fixture, "render room.glb -o light.pfm --size 64x36 --samples 1 --show lightmap");
    lx_vec3 beside_lamp = pixel_of(fixture, "light.pfm", 46, 10), far_corner = pixel_of(fixture, "light.pfm", 24, 8);
    assert_true(sum_of(far_corner) > 0.1f);
    assert_true(sum_of(beside_lamp) > 1.5f * sum_of(far_corner));
    assert_true(beside_lamp.x > 1.3f * beside_lamp.z);
}

RUN_TESTS(CASE(the_demo_bakes_a_lit_room_with_no_warning))
