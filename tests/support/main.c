#include "support/test.h"

#include "base/glob.h"

#include <stdio.h>

static TestList *first, **end = &first;

void add_tests(TestList *list) {
    *end = list;
    end = &list->next;
}

// LUXEL_TEST_SKIP has globs, with commas between them.
static bool is_left_out(const char *name) {
    for (const char *rest = getenv("LUXEL_TEST_SKIP"); rest && *rest; rest += *rest == ',') {
        char pattern[128];
        size_t size = strcspn(rest, ",");
        snprintf(pattern, sizeof pattern, "%.*s", (int)size, rest);
        if (glob_matches(pattern, name)) return true;
        rest += size;
    }
    return false;
}

static bool run_list(const TestList *list) {
    struct CMUnitTest *kept = calloc(list->count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < list->count; i++)
        if (!is_left_out(list->tests[i].name)) kept[count++] = list->tests[i];
    bool passed = kept && _cmocka_run_group_tests(list->file, kept, count, NULL, NULL) == 0;
    free(kept);
    return passed;
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    bool failed = false;
    for (const TestList *list = first; list; list = list->next) failed |= !run_list(list);
    if (!fixtures_opened) print_error("no test was run\n");
    return failed || !fixtures_opened;
}
