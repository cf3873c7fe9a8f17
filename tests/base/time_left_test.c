// The estimate of the time that is left, by a clock that the test turns.
#include "support/test.h"

#include "base/time_left.h"

typedef struct Told {
    unsigned count;
    double at[16], end[16]; // When each line came, and when it said that the work would end.
} Told;

// Reports ten times a second, until the fraction reaches 1.
static Told watch(double (*fraction_at)(double seconds)) {
    TimeLeft estimate = {0};
    Told told = {0};
    for (int tick = 0; fraction_at(tick / 10.0) < 1; tick++) {
        double seconds = tick / 10.0, now = 5000 + seconds;
        time_left_update(&estimate, now, (float)fraction_at(seconds));
        if (!time_left_take_news(&estimate, now)) continue;
        assert_true(told.count < COUNT_OF(told.at));
        told.at[told.count] = seconds;
        told.end[told.count++] = seconds + time_left_seconds(&estimate, now);
    }
    return told;
}

static double steady(double seconds) { return seconds / 600; }
static double brief(double seconds) { return seconds / 15; }
static double all_night(double seconds) { return seconds / 40000; }
static double in_batches(double seconds) { return floor(seconds / 8) * 8 / 400; }
static double after_compiling(double seconds) { return fmax(seconds - 30, 0) / 300; }
static double resumed(double seconds) { return seconds > 0 ? 0.7 + seconds / 1000 : 0; }
static double slowing(double seconds) { return seconds < 20 ? seconds / 200 : 0.1 + (seconds - 20) / 1000; }

static void check_one_line(double (*fraction_at)(double), double by, double end) {
    Told told = watch(fraction_at);
    assert_int_equal(told.count, 1);
    assert_true(told.at[0] <= by);
    assert_near(told.end[0], end, 0.001 * end);
}

TEST(long_work_gets_one_early_line) {
    check_one_line(steady, 20, 600);
    check_one_line(all_night, 40, 40000);
    check_one_line(in_batches, 30, 400);
}

TEST(short_work_gets_none) { assert_int_equal(watch(brief).count, 0); }

TEST(a_slow_start_and_work_done_earlier_are_not_measured) {
    check_one_line(after_compiling, 50, 330);
    check_one_line(resumed, 35, 300);
}

TEST(an_estimate_that_proves_far_out_is_corrected) {
    Told told = watch(slowing);
    assert_in_range(told.count, 2, 4);
    assert_near(told.end[0], 200, 1);
    for (unsigned i = 1; i < told.count; i++) assert_true(told.end[i] > told.end[i - 1]);
    assert_near(told.end[told.count - 1], 920, 0.3 * 920);
}

TEST(nothing_is_known_without_progress_and_time_left_is_never_negative) {
    TimeLeft estimate = {0};
    for (int second = 0; second < 100; second++) time_left_update(&estimate, second, 0.5f);
    assert_true(time_left_seconds(&estimate, 100) < 0);
    time_left_update(&estimate, 100, 0.625f);
    time_left_update(&estimate, 110, 0.75f);
    assert_near(time_left_seconds(&estimate, 115), 15, 1e-9);
    assert_near(time_left_seconds(&estimate, 999), 0, 0);
}

RUN_TESTS(CASE(long_work_gets_one_early_line), CASE(short_work_gets_none),
          CASE(a_slow_start_and_work_done_earlier_are_not_measured), CASE(an_estimate_that_proves_far_out_is_corrected),
          CASE(nothing_is_known_without_progress_and_time_left_is_never_negative))
