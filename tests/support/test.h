// What every test needs: cmocka, and a fixture that fails a test which leaks.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail // The library's own is meant; tests have fail_msg.
#undef skip // A test that cannot run fails.
#undef fail_msg
#define fail_msg(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), __builtin_unreachable())

#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Fixture {
    Context cx;
    lx_app_desc app_desc; // With the fixture's allocator and log, for tests that make an app.
    char log[8192];       // The lines so far, each ended by a newline.
    char folder[64];      // Empty at the start, and removed at the end.
    char paths[8][256];
    unsigned next_path;
    atomic_long blocks;
    atomic_long allocations_until_failure; // The one that takes this to 0 fails. Starts at 0, so none does.
} Fixture;

int fixture_open(void **state);
int fixture_close(void **state);
extern unsigned fixtures_opened;

// `name` in the fixture's folder. The latest eight stay valid.
const char *fixture_path(Fixture *fixture, const char *name);

// Calls `attempt` with its first allocation failing, then its second, and so on until it meets no failure and succeeds.
// An attempt that meets one must return LX_ERROR_OUT_OF_MEMORY, and leave as many blocks as it found.
void fail_each_allocation(Fixture *fixture, lx_status (*attempt)(Fixture *fixture, void *user), void *user);

// Defines a test, with `fixture` and `cx` in scope. List it with CASE(name).
#define TEST(name)                                          \
    static void name##_body(Fixture *fixture, Context *cx); \
    static void name(void **state) {                        \
        Fixture *fixture = *state;                          \
        name##_body(fixture, &fixture->cx);                 \
    }                                                       \
    static void name##_body(__attribute__((unused)) Fixture *fixture, __attribute__((unused)) Context *cx)
#define CASE(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

// Lists a file's tests. A program runs those of all its files, or those that match the glob which it is given.
#define RUN_TESTS(...)                                                                 \
    static const struct CMUnitTest listed_tests[] = {__VA_ARGS__};                     \
    __attribute__((constructor)) static void add_listed_tests(void) {                  \
        static TestList list = {__FILE__, listed_tests, COUNT_OF(listed_tests), NULL}; \
        add_tests(&list);                                                              \
    }

typedef struct TestList {
    const char *file;
    const struct CMUnitTest *tests;
    size_t count;
    struct TestList *next;
} TestList;

void add_tests(TestList *list);

#define assert_ok(cx, call) ((call) ? (void)0 : fail_msg("%s failed: %s", #call, (cx)->error.message))
#define assert_near(value, expected, tolerance) check_near(#value, value, expected, tolerance, __FILE__, __LINE__)
#define assert_within(value, expected, share) assert_near(value, expected, (share) * (expected))
#define assert_contains(text, substring) \
    (strstr(text, substring) ? (void)0 : fail_msg("\"%s\" does not contain \"%s\"", text, substring))

void check_near(const char *what, double value, double expected, double tolerance, const char *file, int line);

void assert_same_file(Context *cx, const char *path, const char *other);
#define assert_same_files(fixture, name, other) \
    assert_same_file(&(fixture)->cx, fixture_path(fixture, name), fixture_path(fixture, other))
