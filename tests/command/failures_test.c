// Each failure is one line and the right exit code, and leaves what was there.
#include "support/command.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define QUICK " --samples 4 --texels-per-meter 4"

static void write_floor(Fixture *fixture) {
    write_squares(fixture, "floor.gltf", "0", "'nodes': [{'name': 'floor', 'mesh': 0}]");
}

static void assert_earlier_output_is_whole(Fixture *fixture, const char *name) {
    char text[64];
    read_start(fixture, name, text, sizeof text);
    assert_string_equal(text, "earlier");
    DIR *folder = opendir(fixture->folder);
    assert_non_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strstr(entry->d_name, ".part") || (strstr(entry->d_name, name) && strcmp(entry->d_name, name) != 0))
            fail_msg("%s was left behind", entry->d_name);
    closedir(folder);
}

TEST(wrong_usage_exits_with_2) {
    static const char *const lines[][2] = {
        {"", "a command is needed"},
        {"bkae", "bkae is not a command"},
        {"bake -o a.glb", "needs a scene"},
        {"bake floor.gltf", "needs -o"},
        {"bake floor.gltf -o", "-o needs a value"},
        {"bake floor.gltf -o --quiet", "-o needs a value"},
        {"bake floor.gltf -o a.png", "-o a.png"},
        {"bake floor.gltf other.gltf -o a.glb", "other.gltf"},
        {"bake floor.gltf -o a.glb --sample 4", "--sample is not a flag"},
        {"bake floor.gltf -o a.glb --eye 0,1,0", "--eye is not a flag of this command"},
        {"bake floor.gltf -o a.glb --samples many", "--samples takes a whole number"},
        {"bake floor.gltf -o a.glb --samples -1", "--samples"},
        {"bake floor.gltf -o a.glb --samples 1e30", "--samples"},
        {"bake floor.gltf -o a.glb --samples 8 --bounces 0", "--bounces"},
        {"bake floor.gltf -o a.glb --resolution 48", "--resolution"},
        {"bake floor.gltf -o a.glb --texels-per-meter nan", "--texels-per-meter"},
        {"bake floor.gltf -o a.glb --denoise yes", "builtin|off"},
        {"bake floor.gltf -o a.glb --sky 1,1", "--sky"},
        {"bake floor.gltf -o a.glb --sky -1,0,0", "--sky"},
        {"bake floor.gltf -o a.glb --sun 0,0,0,5", "--sun"},
        {"bake floor.gltf -o a.glb --scale 0", "--scale"},
        {"bake floor.gltf -o a.glb --strict=1", "--strict takes no value"},
        {"bake floor.gltf -o a.glb --report ./floor.gltf", "./floor.gltf: the report would overwrite the scene"},
        {"bake floor.gltf -o a.glb --time 14", "--time takes a time such as 14:00"},
        {"bake floor.gltf -o a.glb --time -0.2", "--time"},
        {"bake floor.gltf -o a.glb --time 25:00", "--time"},
        {"bake floor.gltf -o a.glb --time 12:75", "--time"},
        {"render floor.gltf -o a.jpg", "-o a.jpg"},
        {"render floor.gltf -o a.png --size 0x10", "--size"},
        {"render floor.gltf -o a.png --size 99999x1", "--size"},
        {"render floor.gltf -o a.png --fov 180", "--fov"},
        {"render floor.gltf -o a.png --eye 1,1,1 --target 1,1,1", "the same point"},
        {"render floor.gltf -o a.png --bounces 2", "--bounces needs --reference"},
        {"demo floor.gltf", "floor.gltf"},
    };
    write_floor(fixture);
    for (size_t i = 0; i < COUNT_OF(lines); i++) luxel_fails(fixture, lines[i][0], 2, lines[i][1]);
    assert_false(file_exists(fixture, "a.glb") || file_exists(fixture, "a.png"));
}

TEST(help_is_no_failure) {
    assert_contains(luxel_succeeds(fixture, "--help").out, "luxel render");
    assert_contains(luxel_succeeds(fixture, "--version").out, LX_VERSION);
    Outcome help = luxel_succeeds(fixture, "bake -h");
    assert_contains(help.out, "--texels-per-meter");
    assert_null(strstr(help.out, "--eye"));
}

TEST(the_manual_has_every_flag) {
    static const char *const lines[] = {"bake -h", "render -h", "info -h", "demo -h"};
    OWNED Bytes manual = {0};
    assert_ok(cx, file_read(cx, TESTS_FOLDER "/../docs/command.md", 1 << 20, &manual) && array_push(cx, &manual, 0));
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        Outcome help = luxel_succeeds(fixture, lines[i]);
        char flag[64];
        for (const char *at = help.out; (at = strstr(at + 1, "\n  --")) && sscanf(at, "%63s", flag) == 1;)
            if (!strstr((const char *)manual.at, flag)) fail_msg("docs/command.md lacks %s", flag);
    }
}

TEST(a_bad_input_is_named_and_the_earlier_output_survives) {
    write_floor(fixture);
    luxel_succeeds(fixture, "bake floor.gltf -o cut.glb" QUICK);
    assert_int_equal(truncate(fixture_path(fixture, "cut.glb"), 700), 0);
    write_quoted(fixture, "empty.glb", "");
    write_quoted(fixture, "foreign.glb", "\x89PNG\r\n\x1a\n and so on, for a while");
    write_quoted(fixture, "bare.gltf", "{'asset': {'version': '2.0'}}");
    write_quoted(fixture, "out.glb", "earlier");
    write_quoted(fixture, "out.png", "earlier");
    luxel_fails(fixture, "bake absent.glb -o out.glb", 1, "absent.glb: ");
    luxel_fails(fixture, "bake cut.glb -o out.glb", 1, "cut.glb: ");
    luxel_fails(fixture, "bake empty.glb -o out.glb", 1, "empty.glb: ");
    luxel_fails(fixture, "bake foreign.glb -o out.glb", 1, "foreign.glb: ");
    luxel_fails(fixture, "bake bare.gltf -o out.glb --strict", 1, "bare.gltf: nothing gets a lightmap");
    luxel_fails(fixture, "bake floor.gltf -o out.glb --sky absent.hdr", 1, "absent.hdr: ");
    luxel_fails(fixture, "bake floor.gltf -o out.glb --settings absent.json", 1, "absent.json: ");
    luxel_fails(fixture, "render cut.glb -o out.png", 1, "cut.glb: ");
    luxel_fails(fixture, "info .", 1, ".: ");
    assert_int_equal(unlink(fixture_path(fixture, "square.bin")), 0);
    luxel_fails(fixture, "render floor.gltf -o out.png", 1, "square.bin");
    assert_earlier_output_is_whole(fixture, "out.glb");
    assert_earlier_output_is_whole(fixture, "out.png");
}

// The scene is absent too, so the line shows which was looked at first.
TEST(an_unwritable_output_is_found_before_any_work) {
    assert_int_equal(mkdir(fixture_path(fixture, "folder.glb"), 0700), 0);
    luxel_fails(fixture, "bake absent.glb -o nowhere/out.glb", 1, "nowhere/out.glb: cannot write");
    luxel_fails(fixture, "bake absent.glb -o folder.glb", 1, "folder.glb: cannot write");
    luxel_fails(fixture, "render absent.glb -o out.png --report nowhere/a.json", 1, "nowhere/a.json: cannot write");
    luxel_fails(fixture, "demo -o nowhere/demo", 1, "nowhere/demo.glb: cannot write");
}

TEST(a_write_that_runs_out_of_room_leaves_the_earlier_output) {
    write_floor(fixture);
    write_quoted(fixture, "out.pfm", "earlier");
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}), 0);
    pid_t process = start_luxel(fixture, "render floor.gltf -o out.pfm --size 32x32 --samples 1", -1);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    Outcome outcome = finish_luxel(fixture, process);
    assert_int_equal(outcome.exit_code, 1);
    assert_contains(outcome.err, "out.pfm: ");
    assert_earlier_output_is_whole(fixture, "out.pfm");
}

TEST(strict_makes_a_warning_a_failure) {
    write_squares(fixture, "odd.gltf", "0", "'nodes': [{'mesh': 0}], 'extensionsUsed': ['ACME_sparkle']");
    write_quoted(fixture, "out.glb", "earlier");
    luxel_fails(fixture, "bake odd.gltf -o out.glb --strict" QUICK, 1, "ACME_sparkle");
    luxel_fails(fixture, "info odd.gltf --strict --quiet", 1, "ACME_sparkle");
    assert_earlier_output_is_whole(fixture, "out.glb");
    luxel_fails(fixture, "bake odd.gltf -o out.glb" QUICK, 0, "warning: odd.gltf");
    assert_string_equal(luxel_succeeds(fixture, "bake odd.gltf -o out.glb --quiet --report r.json" QUICK).out, "");
    assert_true(reported(fixture, "r.json", "warnings") == 1);
}

// Reads until the terminal has shown `words`, or the command has let go of it.
static bool terminal_shows(int screen, const char *words) {
    char text[4096] = "";
    for (size_t used = 0; !strstr(text, words);) {
        if (used > sizeof text / 2) used = strlen(memmove(text, text + used - 64, 65));
        ssize_t length = read(screen, text + used, sizeof text - 1 - used);
        if (length <= 0) return false;
        text[used += (size_t)length] = 0;
    }
    return true;
}

TEST(a_long_bake_shows_progress_and_stops_when_interrupted) {
    write_floor(fixture);
    write_quoted(fixture, "out.glb", "earlier");
    assert_int_equal(setenv("TERM", "xterm", 1), 0);
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    int terminal = open(ptsname(screen), O_RDWR | O_NOCTTY);
    pid_t process = start_luxel(fixture, "bake floor.gltf -o out.glb --samples 65536 --texels-per-meter 64", terminal);
    close(terminal);
    assert_true(terminal_shows(screen, "% ["));
    assert_int_equal(kill(process, SIGINT), 0);
    assert_true(terminal_shows(screen, "luxel: interrupted"));
    assert_int_equal(finish_luxel(fixture, process).exit_code, 1);
    close(screen);
    assert_earlier_output_is_whole(fixture, "out.glb");
}

RUN_TESTS(CASE(wrong_usage_exits_with_2), CASE(help_is_no_failure), CASE(the_manual_has_every_flag),
          CASE(a_bad_input_is_named_and_the_earlier_output_survives),
          CASE(an_unwritable_output_is_found_before_any_work),
          CASE(a_write_that_runs_out_of_room_leaves_the_earlier_output), CASE(strict_makes_a_warning_a_failure),
          CASE(a_long_bake_shows_progress_and_stops_when_interrupted))
