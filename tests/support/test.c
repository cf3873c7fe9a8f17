#include "support/test.h"

#include "os/machine.h"
#include "os/path.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_FOLDERS 1000 // That earlier processes of the same id may have left.

static void *counting_allocate(void *user, void *block, size_t size) {
    Fixture *fixture = user;
    if (!size) {
        fixture->blocks -= block != NULL;
        free(block);
        return NULL;
    }
    if (--fixture->allocations_until_failure == 0) return NULL;
    fixture->blocks += block == NULL;
    return realloc(block, size);
}

static void keep_line(void *user, lx_log_level level, const char *line) {
    Fixture *fixture = user;
    size_t used = strlen(fixture->log);
    snprintf(fixture->log + used, sizeof fixture->log - used, "%s%s\n", level == LX_LOG_WARNING ? "warning: " : "",
             line);
}

unsigned fixtures_opened;

int fixture_open(void **state) {
    fixtures_opened++;
    static char setting[] = "GALLIVM_PERF=nopt"; // lavapipe takes longer to optimise a kernel than a test to run it.
    if (!getenv("GALLIVM_PERF")) putenv(setting);
    Fixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture) return 1;
    *state = fixture;
    fixture->app_desc = LX_DESC(lx_app_desc, .device = LX_DEVICE_CPU, .threads = 2, .log = keep_line,
                                .log_user = fixture, .allocate = counting_allocate, .allocate_user = fixture);
    OS_PATH char *parent = os_path_resolve("/tmp"); // Wine has it too.
    unsigned attempt = 0;
    do snprintf(fixture->folder, sizeof fixture->folder, "%s/luxel-test-%u-%u", parent, os_process_id(), attempt++);
    while (!os_make_folder(fixture->folder) && attempt < MOST_FOLDERS);
    return attempt == MOST_FOLDERS || !context_open(&fixture->cx, &fixture->app_desc);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return !os_remove_file(path) && !os_remove_folder(path);
}

int fixture_close(void **state) {
    Fixture *fixture = *state;
    context_close(&fixture->cx);
    long leaked = fixture->blocks;
    if (leaked) print_error("%ld blocks were never freed\n", leaked);
    nftw(fixture->folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(fixture);
    return leaked != 0;
}

const char *fixture_path(Fixture *fixture, const char *name) {
    char path[sizeof fixture->paths[0]];
    snprintf(path, sizeof path, "%s/%s", fixture->folder, name);
    return memcpy(fixture->paths[fixture->next_path++ % COUNT_OF(fixture->paths)], path, sizeof path);
}

void fail_each_allocation(Fixture *fixture, lx_status (*attempt)(Fixture *fixture, void *user), void *user) {
    for (long nth = 1;; nth++) {
        long blocks = fixture->blocks;
        fixture->allocations_until_failure = nth;
        lx_status status = attempt(fixture, user);
        bool met_failure = atomic_exchange(&fixture->allocations_until_failure, 0) <= 0;
        if (status != (met_failure ? LX_ERROR_OUT_OF_MEMORY : LX_OK))
            fail_msg("with allocation %ld failing, the result is %s", nth, lx_status_name(status));
        if (!met_failure) return;
        if (fixture->blocks != blocks)
            fail_msg("with allocation %ld failing, %ld blocks leak", nth, fixture->blocks - blocks);
    }
}

void check_near(const char *what, double value, double expected, double tolerance, const char *file, int line) {
    if (fabs(value - expected) <= tolerance) return;
    print_error("%s is %g, and should be within %g of %g\n", what, value, tolerance, expected);
    _fail(file, line);
}

void assert_same_file(Context *cx, const char *path, const char *other) {
    OWNED Bytes a = {0};
    OWNED Bytes b = {0};
    assert_ok(cx, file_read(cx, path, SIZE_MAX, &a) && file_read(cx, other, SIZE_MAX, &b));
    assert_int_equal(a.count, b.count);
    assert_true(!memcmp(a.at, b.at, a.count));
}
