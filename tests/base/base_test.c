#include "support/test.h"

#include "base/map.h"
#include "base/pool.h"
#include "base/transform.h"

#include <dirent.h>

TEST(messages_stay_one_printable_line) {
    error_set(cx, LX_ERROR_BAD_FILE, "%s", "a\x1b[2J\nb\xff\xc2\x9b \xe2\x80\xa8 caf\xc3\xa9");
    error_prefix(cx, "node %d", 3);
    assert_string_equal(cx->error.message, "node 3: a?[2J?b??? ??? caf\xc3\xa9");
    assert_int_equal(cx->error.status, LX_ERROR_BAD_FILE);
}

TEST(an_impossible_allocation_is_an_error) {
    assert_null(mem_alloc(cx, SIZE_MAX / 2, 4));
    assert_int_equal(cx->error.status, LX_ERROR_OUT_OF_MEMORY);
}

static lx_status fill_map_and_array(Fixture *fixture, void *user) {
    (void)user;
    OWNED Map map = {0};
    OWNED Indices list = {0};
    for (uint32_t i = 0; i < 1000; i++)
        if (!map_put(&fixture->cx, &map, 7919u * (uint64_t)i, i) || !array_push(&fixture->cx, &list, i))
            return fixture->cx.error.status;
    for (uint32_t i = 0; i < 1000; i++) assert_int_equal(map_get(&map, 7919u * (uint64_t)i), list.at[i]);
    assert_int_equal(map_get(&map, 1), MAP_ABSENT);
    return LX_OK;
}

TEST(containers_survive_failed_allocations) { fail_each_allocation(fixture, fill_map_and_array, NULL); }

// Keys are put, replaced and removed at every stage of a table's growth.
TEST(a_map_keeps_its_keys_as_it_grows) {
    enum { KEYS = 150000 };
    OWNED Map map = {0};
    OWNED uint32_t *values = NEW(cx, uint32_t, KEYS);
    assert_non_null(values);
    for (uint32_t key = 0; key < KEYS; key++) {
        assert_ok(cx, map_put(cx, &map, key, values[key] = key));
        uint32_t other = (uint32_t)(hash_u64(key) % (key + 1));
        if (key % 5 == 0) assert_ok(cx, map_put(cx, &map, other, values[other] = key));
        if (key % 5 == 1) map_remove(&map, other), values[other] = MAP_ABSENT;
        if (key > 1500 && key % (map.open_slots < map.capacity ? 211 : 9973)) continue;
        size_t count = 0;
        for (uint32_t i = 0; i <= key; count += values[i++] != MAP_ABSENT)
            if (map_get(&map, i) != values[i]) fail_msg("key %u is lost at %u", i, key);
        assert_int_equal(map.count, count);
    }
}

TEST(a_block_grows_with_zeros_whatever_its_size) {
    SCOPED(context_close) Context own;
    assert_ok(&own, context_open(&own, &LX_DESC(lx_app_desc, .threads = 1)));
    size_t live = mem_live_bytes(&own), size = 0;
    uint8_t *block = NULL;
    for (size_t next = 1000; next < 20 << 20; size = next, next = 2 * next + 1) {
        block = mem_extend(&own, block, next, 1);
        assert_non_null(block);
        assert_int_equal(mem_live_bytes(&own), live + next);
        for (size_t i = 0; i < next; i += 499) assert_int_equal(block[i], i < size ? i % 251 : 0);
        for (size_t i = 0; i < next; i += 499) block[i] = i % 251;
    }
    assert_null(mem_extend(&own, block, SIZE_MAX / 8, 1));
    assert_int_equal(own.error.status, LX_ERROR_OUT_OF_MEMORY);
    assert_int_equal(block[499], 499 % 251);
    mem_free(block);
    assert_int_equal(mem_live_bytes(&own), live);
}

static bool add_index(Context *cx, void *user, size_t index) {
    (void)cx;
    *(atomic_size_t *)user += index;
    return true;
}

static bool run_inner_loop(Context *cx, void *user, size_t index) {
    return index % 100 == 70 ? fail(cx, LX_ERROR_IO, "index %zu", index) : parallel_for(cx, 10, add_index, user);
}

TEST(loops_nest_and_report_their_first_failure) {
    atomic_size_t sum = 0;
    assert_ok(cx, parallel_for(cx, 70, run_inner_loop, &sum));
    assert_int_equal(sum, 70 * 45);
    assert_false(parallel_for(cx, 1000, run_inner_loop, &sum));
    assert_string_equal(cx->error.message, "index 70");
}

TEST(a_written_file_replaces_the_earlier_one_and_leaves_no_temporary_file) {
    const char *path = fixture_path(fixture, "file");
    Span pieces[] = {{(const uint8_t *)"ab", 2}, {(const uint8_t *)"cd", 2}};
    assert_ok(cx, file_write(cx, path, pieces + 1, 1));
    assert_ok(cx, file_write(cx, path, pieces, 2));
    OWNED Bytes bytes = {0};
    assert_ok(cx, file_read(cx, path, 4, &bytes));
    assert_memory_equal(bytes.at, "abcd", 4);

    int entries = 0;
    DIR *folder = opendir(fixture->folder);
    while (readdir(folder)) entries++;
    closedir(folder);
    assert_int_equal(entries, 3);

    assert_false(file_read(cx, path, 3, &bytes));
    assert_int_equal(cx->error.status, LX_ERROR_LIMIT);
    assert_false(file_write(cx, fixture_path(fixture, "no/such/folder"), pieces, 2));
    assert_contains(cx->error.message, "no/such/folder: cannot write");
}

TEST(every_finite_half_survives_a_round_trip) {
    for (uint32_t half = 0; half < 0x7c00; half++) assert_int_equal(float_to_half(half_to_float(half)), half);
    assert_near(half_to_float(float_to_half(-1.0f / 3)), -1.0 / 3, 1e-4);
    assert_near(half_to_float(float_to_half(1e9f)), 65504, 0);
}

TEST(a_pose_survives_its_matrix) {
    Pose pose = {{1, 2, 3}, {0.5, -0.5, 0.1, 0.7}, {-2, 3, 0.5}};
    Affine matrix = affine_from_pose(&pose), inverse;
    Pose recovered = pose_from_affine(&matrix);
    Affine again = affine_from_pose(&recovered);
    assert_true(affine_invert(&matrix, &inverse));
    Affine identity = affine_multiply(&inverse, &again);
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) assert_near(identity.m[row][column], row == column, 1e-12);
}

RUN_TESTS(CASE(messages_stay_one_printable_line), CASE(an_impossible_allocation_is_an_error),
          CASE(containers_survive_failed_allocations), CASE(a_map_keeps_its_keys_as_it_grows),
          CASE(a_block_grows_with_zeros_whatever_its_size), CASE(loops_nest_and_report_their_first_failure),
          CASE(a_written_file_replaces_the_earlier_one_and_leaves_no_temporary_file),
          CASE(every_finite_half_survives_a_round_trip), CASE(a_pose_survives_its_matrix))
