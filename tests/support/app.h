// Opening an app for a test, and checking what the public calls return.
#pragma once

#include "support/test.h"

#include <luxel/luxel.h>

// These fail the test if there is no app.
lx_app *open_app(lx_app_desc desc);
lx_app *open_deviceless_app(Fixture *fixture);

// `APP lx_app *app = open_deviceless_app(fixture)` is destroyed with its scope.
void close_app(lx_app **app);
#define APP SCOPED(close_app)

// Defines a test with `fixture` and `app` in scope. `open` is an expression that gives the app.
#define TEST_WITH_APP(name, open)                         \
    static void name##_in(Fixture *fixture, lx_app *app); \
    TEST(name) {                                          \
        APP lx_app *app = open;                           \
        name##_in(fixture, app);                          \
    }                                                     \
    static void name##_in(__attribute__((unused)) Fixture *fixture, lx_app *app)
#define APP_TEST(name) TEST_WITH_APP(name, open_deviceless_app(fixture))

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

lx_world_info world_info(lx_app *app);
lx_bake_progress bake_progress(lx_app *app);
uint64_t live_bytes(lx_app *app);
