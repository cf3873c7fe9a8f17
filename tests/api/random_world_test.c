// A random world, saved in either way and loaded, reads back equal through every lx_get_* call.
//
// With LUXEL_TEST_SAVE_FOLDER set, the files are also left there, for Khronos' validator.
#include "support/gltf_builder.h"
#include "support/random_world.h"
#include "support/same_worlds.h"
#include "support/scene.h"

#include <stdio.h>

enum { SEEDS = 100 };

static const char *file_path(Fixture *fixture, const char *kind, uint32_t seed, int round) {
    static char path[512];
    const char *folder = getenv("LUXEL_TEST_SAVE_FOLDER");
    snprintf(path, sizeof path, "%s/%s_%u_%d.glb", folder ? folder : fixture->folder, kind, seed, round);
    return path;
}

static lx_app *save_and_load(Fixture *fixture, lx_app *app, bool as_baked, uint32_t seed, int round) {
    const char *path = file_path(fixture, as_baked ? "baked" : "world", seed, round);
    assert_done((as_baked ? lx_save_baked : lx_save_world)(app, path));
    app = open_deviceless_app(fixture);
    if (as_baked)
        add_model(app, "file", path);
    else
        assert_done(lx_load_world(app, path));
    return app;
}

static void stop_animators(lx_app *app) {
    for (lx_entity at = {0}; at = lx_next_entity(app, at), !LX_IS_NULL(at);)
        assert_done(lx_set_animator(app, at, NULL));
}

// The second copy is saved from the first. All then play on, and return to rest, alike.
static void check_seed(Fixture *fixture, const char *model, bool as_baked, uint32_t seed) {
    lx_app *apps[3] = {open_deviceless_app(fixture)};
    build_random_world(apps[0], model, seed, as_baked);
    for (int round = 1; round < 3; round++)
        apps[round] = save_and_load(fixture, apps[round - 1], as_baked, seed, round);
    for (int step = 0; step < 4; step++) {
        for (int i = 0; i < 3; i++) {
            lx_app *app = apps[i];
            if (step == 3)
                stop_animators(app);
            else if (step)
                assert_done(lx_animate(app, 0.3 * step));
            char label[64];
            snprintf(label, sizeof label, "seed %u, copy %d, step %d", seed, i, step);
            if (i) assert_same_worlds(apps[0], app, as_baked, label);
        }
    }
    for (int i = 0; i < 3; i++) lx_app_destroy(apps[i]);
}

static void check_seeds(Fixture *fixture, bool as_baked) {
    GLTF_BUILDER(gltf);
    char model[256];
    snprintf(model, sizeof model, "%s", write_animated_model(gltf));
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        fixture->log[0] = 0;
        check_seed(fixture, model, as_baked, seed);
        if (strstr(fixture->log, "warning")) fail_msg("seed %u: %s", seed, fixture->log);
    }
}

TEST(a_saved_world_reads_back_equal) { check_seeds(fixture, false); }
TEST(a_baked_file_reads_back_equal) { check_seeds(fixture, true); }

RUN_TESTS(CASE(a_saved_world_reads_back_equal), CASE(a_baked_file_reads_back_equal))
