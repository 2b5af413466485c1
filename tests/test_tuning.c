/* The tuning file: what it sets, what it refuses, and how it is rewritten. */
#include "base/file.h"
#include "internal.h"
#include "support.h"

#include <sys/stat.h>
#include <unistd.h>

#define START "ferry-tuning 1\n"

enum { GROUP, UNROLLED };

static const fy_preset presets[] = {
    {"default", {{1, FY_OFF}}}, {"vendor nvidia", {{8}}}, {"device Other", {{64}}}, {0}};
static const fy_op_family toy = {
    "toy", {{"group", {1, 2, 4, 8, 16, 32, 64}}, {"unrolled", {FY_OFF, FY_ON}}}, presets};

static const fy_device gpu = {.about = {.name = "NVIDIA H200", .kind = FERRY_DEVICE_GPU},
                              .maker = "nvidia",
                              .architecture = {"sm_90"}};
static const fy_device cpu = {.about = {.name = "Odd [#2] # name ", .kind = FERRY_DEVICE_CPU},
                              .maker = "other"};

static ferry_status load(const char *text) {
    write_file(tuning_file(), text);
    return ferry_tuning_reload();
}

static int32_t value_for(const fy_device *device, int knob) {
    return fy_tuning_for(device, &toy).values[knob];
}

static void expect_text(const char *path, const char *wanted) {
    fy_text text = {0};

    assert_int_equal(fy_file_read(path, MIB, &text), 0);
    assert_string_equal(fy_text_string(&text), wanted);
    fy_text_free(&text);
}

static int forget_file(void **state __attribute__((unused))) {
    remove(tuning_file());
    setenv("FERRY_TUNING_FILE", tuning_file(), 1);
    return (int)ferry_tuning_reload();
}

#undef TEST
#define TEST(name) cmocka_unit_test_teardown(name, forget_file)

CASE(shipped_presets_are_among_the_choices) {
    for (const fy_op_family *const *each = fy_op_families; *each; each++) {
        for (int i = 0; (*each)->knobs[i].name; i++) {
            const fy_knob *knob = &(*each)->knobs[i];
            for (int k = 1; k < fy_knob_count(knob); k++)
                assert_true(knob->choices[k - 1] < knob->choices[k]);
            for (const fy_preset *preset = (*each)->presets; preset->scope; preset++) {
                int32_t value = preset->tuning.values[i];
                bool needed = !strcmp(preset->scope, "default");
                if ((value || needed) && fy_knob_position(knob, value) < 0)
                    fail_msg("%s.%s is %d for %s", (*each)->name, knob->name, value, preset->scope);
            }
        }
    }
}

CASE(the_narrowest_scope_wins_and_the_file_before_presets) {
    static const struct {
        const char *text;
        int gpu, cpu;
    } cases[] = {
        {START "end", 8, 1},
        {START "[default]\ntoy.group = 2\nend", 8, 2},
        {START "[kind cpu]\ntoy.group = 4\n[default]\ntoy.group = 2\nend", 8, 4},
        {START "[kind gpu]\ntoy.group = 4\nend", 8, 1},
        {START "[vendor nvidia]\ntoy.group = 4\nend", 4, 1},
        {START "[architecture sm_90]\ntoy.group = 16\n[vendor nvidia]\ntoy.group = 4\nend", 16, 1},
        {START "[device NVIDIA H200]\ntoy.group=32\n[architecture sm_90]\ntoy.group=16\nend", 32,
         1},
        {START "[device NVIDIA H20]\ntoy.group = 32\nend", 8, 1},
        {START "[device Odd [_2] _ name] # [x]\ntoy.group = 2\ntoy.group = 16\nend", 8, 16},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        OK(load(cases[i].text));
        assert_int_equal(value_for(&gpu, GROUP), cases[i].gpu);
        assert_int_equal(value_for(&cpu, GROUP), cases[i].cpu);
        assert_int_equal(value_for(&gpu, UNROLLED), FY_OFF);
    }
}

CASE(what_editors_and_later_releases_write_is_fine) {
    OK(load("\xEF\xBB\xBF# mine\r\nferry-tuning 1\r\n\r\n [ default ] \r\n\ttoy.group\t=4 # why\r\n"
            "toy.unrolled = on\r\ntoy.later = 1.5x\r\nlater.group = 3\r\nend # done\r\n\r\n"));
    assert_int_equal(value_for(&cpu, GROUP), 4);
    assert_int_equal(value_for(&cpu, UNROLLED), FY_ON);
    OK(load(START "[default]\ntoy.unrolled = 2\nend\n"));
    assert_int_equal(value_for(&cpu, UNROLLED), FY_ON);
}

static int32_t shipped_value(const fy_device *device, const char *family, const char *knob) {
    for (const fy_op_family *const *each = fy_op_families; *each; each++) {
        for (int i = 0; (*each)->knobs[i].name; i++) {
            if (!strcmp((*each)->name, family) && !strcmp((*each)->knobs[i].name, knob))
                return fy_tuning_for(device, *each).values[i];
        }
    }
    return 0;
}

CASE(version_1_opens) {
    setenv("FERRY_TUNING_FILE", built_path("data/tuning-1.txt"), 1);
    OK(ferry_tuning_reload());
    assert_int_equal(shipped_value(&gpu, "scan", "group"), 256);
    assert_int_equal(shipped_value(&cpu, "scan", "group"), 64);
}

CASE(a_damaged_file_is_named_and_ignored_whole) {
#define GOOD START "[default]\ntoy.group = 4\n"
    static const char *const cases[][3] = {
        {"", "line 1", "cut short"},
        {"[default]\nend\n", "line 1", "starts with `ferry-tuning 1`"},
        {"ferry-tuning 0\nend\n", "line 1", "starts with"},
        {START "toy.group = 4\nend\n", "line 2", "needs a section"},
        {GOOD, "line 3", "`end` is missing"},
        {GOOD "toy.group 4\nend\n", "line 4", "FAMILY.KNOB = VALUE"},
        {GOOD "group = 4\nend\n", "line 4", "FAMILY.KNOB = VALUE"},
        {GOOD "toy.group =\nend\n", "line 4", "FAMILY.KNOB = VALUE"},
        {GOOD "[devise X]\nend\n", "line 4", "a section is"},
        {GOOD "[device ]\nend\n", "line 4", "a section is"},
        {GOOD "[default\nend\n", "line 4", "a section is"},
        {GOOD "end\nend\n", "line 5", "after `end`"},
        {GOOD "scan.group = 63\nend\n", "line 4: scan.group is 63", "256"},
        {GOOD "scan.group = on\nend\n", "line 4", "must be one of"},
        {GOOD "[device Absent]\nscan.group = 4294967552\nend\n", "line 5", "4294967552"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        OK(load(GOOD "end\n"));
        assert_int_equal(value_for(&cpu, GROUP), 4);
        FAILS(load(cases[i][0]), FERRY_ERROR_FILE, tuning_file(), cases[i][1], cases[i][2]);
        assert_int_equal(value_for(&cpu, GROUP), 1);
    }
    FAILS(load("ferry-tuning 2\n{}"), FERRY_ERROR_UNSUPPORTED, tuning_file(), "version 2");
}

CASE(every_truncation_is_noticed) {
    char text[] = START "[default]\ntoy.group = 16\nend";

    for (size_t size = sizeof text - 1; size--;) {
        text[size] = '\0';
        FAILS(load(text), FERRY_ERROR_FILE, "line");
    }
}

CASE(what_is_no_text_file_is_refused) {
    write_file(tuning_file(), START "end\n");
    assert_int_equal(truncate(tuning_file(), 100), 0);
    FAILS(ferry_tuning_reload(), FERRY_ERROR_FILE, "line 3", "zero byte");
    assert_int_equal(truncate(tuning_file(), MIB + 1), 0);
    FAILS(ferry_tuning_reload(), FERRY_ERROR_FILE, tuning_file(), "too large", "1 MiB");
    setenv("FERRY_TUNING_FILE", ".", 1);
    FAILS(ferry_tuning_reload(), FERRY_ERROR_FILE, "cannot read", "directory");
    setenv("FERRY_TUNING_FILE", "/dev/null", 1);
    OK(ferry_tuning_reload());
}

CASE(saving_keeps_everything_else) {
    OK(fy_tuning_save(&cpu, &toy, &(fy_tuning){{4, FY_ON}}));
    expect_text(tuning_file(),
                START "[device Odd [_2] _ name]\ntoy.group = 4\ntoy.unrolled = on\nend\n");
    assert_int_equal(value_for(&cpu, GROUP), 4);

    write_file(tuning_file(), "ferry-tuning 1\r\n[device NVIDIA H200]\r\ntoy.group = 2\r\n"
                              "toy.later = x\r\n\r\n# mine\r\n[default]\r\ntoy.group = 2\r\nend");
    OK(fy_tuning_save(&gpu, &toy, &(fy_tuning){{64, FY_OFF}}));
    expect_text(tuning_file(), "ferry-tuning 1\r\n[device NVIDIA H200]\r\ntoy.later = x\r\n"
                               "toy.group = 64\r\ntoy.unrolled = off\r\n\r\n# mine\r\n"
                               "[default]\r\ntoy.group = 2\r\nend");
    assert_int_equal(value_for(&gpu, GROUP), 64);
    assert_int_equal(value_for(&cpu, GROUP), 2);
}

CASE(saving_leaves_a_damaged_or_newer_file_alone) {
    write_file(tuning_file(), START "[default]\n");
    FAILS(fy_tuning_save(&gpu, &toy, &presets[0].tuning), FERRY_ERROR_FILE, "cut short");
    expect_text(tuning_file(), START "[default]\n");
    write_file(tuning_file(), "ferry-tuning 2\n");
    FAILS(fy_tuning_save(&gpu, &toy, &presets[0].tuning), FERRY_ERROR_UNSUPPORTED, "version 2");
    expect_text(tuning_file(), "ferry-tuning 2\n");
}

CASE(saving_follows_a_link) {
    struct stat about;

    write_file("kept", START "end\n");
    assert_int_equal(symlink("kept", tuning_file()), 0);
    OK(fy_tuning_save(&gpu, &toy, &presets[0].tuning));
    assert_true(!lstat(tuning_file(), &about) && S_ISLNK(about.st_mode));
    assert_int_equal(value_for(&gpu, GROUP), 1);
}

CASE(the_environment_gives_the_place) {
    char *here = getcwd(NULL, 0);
    char *home = fy_string_duplicate(getenv("HOME") ? getenv("HOME") : "");

    unsetenv("FERRY_TUNING_FILE");
    setenv("HOME", here, 1);
    setenv("XDG_CONFIG_HOME", here, 1);
    OK(fy_tuning_save(&gpu, &toy, &presets[0].tuning));
    assert_int_equal(access("ferry/tuning.txt", R_OK), 0);
    setenv("XDG_CONFIG_HOME", "relative", 1);
    OK(fy_tuning_save(&gpu, &toy, &presets[0].tuning));
    assert_int_equal(access(".config/ferry/tuning.txt", R_OK), 0);

    unsetenv("HOME");
    OK(ferry_tuning_reload());
    assert_int_equal(value_for(&gpu, GROUP), 8);
    FAILS(fy_tuning_save(&gpu, &toy, &presets[0].tuning), FERRY_ERROR_FILE, "FERRY_TUNING_FILE");
    setenv("HOME", home, 1);
    free(home);
    free(here);
}

CASE(a_trial_overrides_one_device_until_it_ends) {
    fy_tuning_try(&gpu, &toy, &(fy_tuning){{32, FY_ON}});
    assert_int_equal(value_for(&gpu, GROUP), 32);
    assert_int_equal(value_for(&cpu, GROUP), 1);
    fy_tuning_try(NULL, NULL, NULL);
    assert_int_equal(value_for(&gpu, GROUP), 8);
}

static void *look_for_mixtures(void *found) {
    for (int i = 0; i < 100000; i++) {
        fy_tuning tuning = fy_tuning_for(&cpu, &toy);
        if ((tuning.values[GROUP] == 4) != (tuning.values[UNROLLED] == FY_ON))
            *(bool *)found = true;
    }
    return NULL;
}

CASE(a_reload_is_seen_whole_by_other_threads) {
    bool mixed = false;
    fy_thread thread;

    assert_true(fy_thread_start(&thread, look_for_mixtures, &mixed));
    for (int i = 0; i < 100; i++)
        load(i % 2 ? START "end" : START "[default]\ntoy.group = 4\ntoy.unrolled = on\nend");
    fy_thread_join(thread);
    assert_false(mixed);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        TEST(shipped_presets_are_among_the_choices),
        TEST(the_narrowest_scope_wins_and_the_file_before_presets),
        TEST(what_editors_and_later_releases_write_is_fine),
        TEST(version_1_opens),
        TEST(a_damaged_file_is_named_and_ignored_whole),
        TEST(every_truncation_is_noticed),
        TEST(what_is_no_text_file_is_refused),
        TEST(saving_keeps_everything_else),
        TEST(saving_leaves_a_damaged_or_newer_file_alone),
        TEST(saving_follows_a_link),
        TEST(the_environment_gives_the_place),
        TEST(a_trial_overrides_one_device_until_it_ends),
        TEST(a_reload_is_seen_whole_by_other_threads),
    };
    start_tests(argc, argv, false);
    return end_tests(cmocka_run_group_tests(tests, NULL, NULL));
}
