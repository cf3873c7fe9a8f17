// Tests of the public calls.
#pragma once

#include "support/test.h"

#include <luxel/luxel.h>

// Defines a test with `fixture` and `app` in scope. The app has no device.
#define APP_TEST(name)                                    \
    static void name##_in(Fixture *fixture, lx_app *app); \
    TEST(name) {                                          \
        lx_app *app = open_deviceless_app(fixture);       \
        name##_in(fixture, app);                          \
        lx_app_destroy(app);                              \
    }                                                     \
    static void name##_in(__attribute__((unused)) Fixture *fixture, lx_app *app)

lx_app *open_app(lx_app_desc desc); // Fails the test if there is none.
lx_app *open_deviceless_app(Fixture *fixture);

// These two take a call that returns a status, and need `app` in scope. `words` are in the error's message.
#define assert_done(call) check_status(app, call, LX_OK, "", __FILE__, __LINE__)
#define assert_refused(call, status, words) check_status(app, call, status, words, __FILE__, __LINE__)
void check_status(lx_app *app, lx_status got, lx_status wanted, const char *words, const char *file, int line);

// The status of a call that returns an id.
#define STATUS_OF(id) (LX_IS_NULL(id) ? lx_last_error(app)->status : LX_OK)

#define assert_same_id(a, b) assert_true(same_bytes(a, b))
#define same_bytes(a, b)                  \
    ({                                    \
        __typeof__(a) a_ = (a), b_ = (b); \
        memcmp(&a_, &b_, sizeof a_) == 0; \
    })

#define assert_vec3(v, ex, ey, ez) check_vec3(v, (lx_vec3){ex, ey, ez}, __FILE__, __LINE__)
void check_vec3(lx_vec3 got, lx_vec3 wanted, const char *file, int line);

lx_entity spawn_under(lx_app *app, lx_entity parent, const char *name);
lx_entity spawn_mesh(lx_app *app, const char *name, lx_mesh mesh, lx_material material);
lx_entity spawn_model(lx_app *app, const char *name, const char *path);
lx_world_info world_info(lx_app *app);
uint64_t live_bytes(lx_app *app);

// Writes a file in the fixture's folder, and returns its path. Each ' becomes ", for the sake of JSON.
const char *write_quoted(Fixture *fixture, const char *name, const char *text);

// Writes a .gltf whose mesh 0 is a level square of 2 m round the origin, facing up, with material 0: "grey", which is
// matt and reflects half. `members` are more of its root's, such as the nodes, quoted likewise. `roots` lists the
// scene's.
const char *write_squares(Fixture *fixture, const char *name, const char *roots, const char *members);
