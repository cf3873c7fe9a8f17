#include "support/test.h"

static TestList *first, **end = &first;

void add_tests(TestList *list) {
    *end = list;
    end = &list->next;
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    if (getenv("LUXEL_TEST_SKIP")) cmocka_set_skip_filter(getenv("LUXEL_TEST_SKIP"));
    bool failed = false;
    for (const TestList *list = first; list; list = list->next)
        failed |= _cmocka_run_group_tests(list->file, list->tests, list->count, NULL, NULL) != 0;
    if (!fixtures_opened) print_error("no test was run\n");
    return failed || !fixtures_opened;
}
