/* Made-up trees of /proc and /sys, laid out as the kernel's documentation describes them. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "job/machine.h"
#include "os/sensors.h"
#include "os/usage.h"
#include "support.h"

enum { ROOT = 10, RELAY = 11, JOB = 20, WORKER = 21, OTHER = 30, FORKED = 0x40 };

static const process_family FAMILY = {ROOT, {RELAY}};

#define ZONE "sys/class/thermal/thermal_zone"
#define HWMON "sys/class/hwmon/hwmon"
#define FIELDS_18_TO_37 "20 0 1 0 5 9 9 18446744073709551615 1 1 1 0 0 0 0 0 0 0 0 0"
#define CGROUP "sys/fs/cgroup/"
#define EVENTS(kills) "low 0\nhigh 0\nmax 9\noom 5\noom_kill " #kills "\noom_group_kill 0\n"
#define CONTROL(kills) "oom_kill_disable 0\nunder_oom 0\noom_kill " #kills "\n"
#define KILLED(pid) "3,812,99,-;Out of memory: Killed process " #pid " (python) total-vm:9kB\n"

typedef struct {
    int pid, parent, flags, faults, ticks, children_ticks, anonymous_pages, file_pages;
    int exit_signal;
} fake_process;

static void write_below(const char *root, const char *name, const char *mode, const char *text) {
    char *path = must_format("%s/%s", root, name);

    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    write_file(path, mode, span_of(text));
    free(path);
}

static void put(const char *root, const char *name, const char *text) {
    write_below(root, name, "w", text);
}

static void put_of_process(const char *root, int pid, const char *name, const char *text) {
    char path[64];

    snprintf(path, sizeof path, "proc/%d/%s", pid, name);
    put(root, path, text);
}

static void put_process(const char *root, fake_process one) {
    char text[256];

    snprintf(text, sizeof text,
             "%d (a) 1 (b) S %d 1 1 0 -1 %d %d 0 0 0 %d 0 0 %d " FIELDS_18_TO_37 " %d 0\n", one.pid,
             one.parent, one.flags, one.faults, one.ticks, one.children_ticks, one.exit_signal);
    put_of_process(root, one.pid, "stat", text);
    snprintf(text, sizeof text, "99999 %d %d 1 0 1 0\n", one.anonymous_pages + one.file_pages,
             one.file_pages);
    put_of_process(root, one.pid, "statm", text);
}

static void assert_usage(usage_meter *meter, size_t members, long ticks, long pages) {
    usage used = usage_measure(meter);

    assert_int_equal(used.members.count, members);
    assert_int_equal(lround(used.cpu_s * (double)sysconf(_SC_CLK_TCK)), ticks);
    assert_int_equal(lround(used.memory_bytes / (double)sysconf(_SC_PAGESIZE)), pages);
    list_free(&used.members);
}

static void time_is_kept_as_processes_come_and_go(void **state) {
    const char *root = *state;
    usage_meter *meter = usage_meter_open(root, FAMILY);

    put_process(root, (fake_process){.pid = ROOT, .ticks = 1000});
    put_process(root, (fake_process){.pid = RELAY, .parent = ROOT, .ticks = 1000});
    put_process(root, (fake_process){.pid = OTHER, .parent = RELAY, .ticks = 1000});
    put_process(root, (fake_process){.pid = JOB, .parent = ROOT, .ticks = 5});
    assert_usage(meter, 1, 5, 0);

    put_process(root, (fake_process){.pid = WORKER, .parent = JOB, .ticks = 30});
    assert_usage(meter, 2, 35, 0);

    put_of_process(root, WORKER, "stat", "");
    put_process(root, (fake_process){.pid = JOB, .parent = ROOT, .ticks = 6, .children_ticks = 40});
    put_process(root, (fake_process){.pid = ROOT, .children_ticks = 100});
    assert_usage(meter, 1, 146, 0);
    usage_meter_close(meter);
}

static void a_process_whose_parent_was_missed_is_read_again(void **state) {
    usage_meter *meter = usage_meter_open(*state, FAMILY);

    put_process(*state, (fake_process){.pid = WORKER, .parent = JOB, .ticks = 30});
    assert_usage(meter, 0, 0, 0);
    put_process(*state, (fake_process){.pid = WORKER, .parent = ROOT, .ticks = 30});
    assert_usage(meter, 1, 30, 0);
    usage_meter_close(meter);
}

static void among_many_processes_only_new_numbers_are_tried(void **state) {
    const char *root = *state;
    usage_meter *meter = usage_meter_open(root, FAMILY);

    for (int pid = 100; pid < 140; pid++)
        put_process(root, (fake_process){.pid = pid});
    put_process(root, (fake_process){.pid = JOB, .parent = ROOT, .ticks = 1});
    put(root, "proc/loadavg", "0.20 0.18 0.12 1/80 500\n");
    assert_usage(meter, 1, 1, 0);
    assert_usage(meter, 1, 1, 0);

    put(root, "proc/loadavg", "0.20 0.18 0.12 1/80 503\n");
    put_process(root, (fake_process){.pid = 501, .parent = JOB, .ticks = 10});
    put_process(root, (fake_process){.pid = 502, .parent = JOB, .ticks = 10, .exit_signal = -1});
    assert_usage(meter, 2, 11, 0);
    put_process(root, (fake_process){.pid = 503, .parent = JOB, .ticks = 100});
    assert_usage(meter, 3, 111, 0);

    put_process(root, (fake_process){.pid = 300, .parent = JOB, .ticks = 1000});
    assert_usage(meter, 3, 111, 0);
    put(root, "proc/loadavg", "0.20 0.18 0.12 1/80 300\n");
    assert_usage(meter, 4, 1111, 0);
    usage_meter_close(meter);
}

static void shared_pages_count_once(void **state) {
    usage_meter *meter = usage_meter_open(*state, FAMILY);

    put_process(
        *state,
        (fake_process){.pid = JOB, .parent = ROOT, .anonymous_pages = 1000, .file_pages = 200});
    put_process(*state, (fake_process){.pid = WORKER,
                                       .parent = JOB,
                                       .flags = FORKED,
                                       .faults = 30,
                                       .anonymous_pages = 1010,
                                       .file_pages = 150});
    assert_usage(meter, 2, 0, 1230);

    put_process(*state, (fake_process){
                            .pid = WORKER, .parent = JOB, .faults = 30, .anonymous_pages = 1010});
    assert_usage(meter, 2, 0, 2210);
    usage_meter_close(meter);
}

/* -1 stands for no reading. */
static void assert_sensors(const char *root, long millidegrees, int throttling) {
    sensors found = sensors_find(root);
    bool is_throttled;
    double celsius;

    assert_int_equal(sensors_read_temperature(&found, &celsius) ? lround(celsius * 1000) : -1,
                     millidegrees);
    assert_int_equal(sensors_read_throttling(&found, &is_throttled) ? is_throttled : -1,
                     throttling);
    sensors_free(&found);
}

static void a_raspberry_pi_has_heat_and_throttling(void **state) {
    const char *root = *state, *flags = "sys/devices/platform/soc/soc:firmware/get_throttled";

    put(root, ZONE "0/type", "cpu-thermal\n");
    put(root, ZONE "0/temp", "84724\n");
    put(root, HWMON "1/name", "rpi_volt\n");
    put(root, HWMON "1/in0_lcrit_alarm", "1\n");
    assert_sensors(root, 84724, true);

    put(root, flags, "50000\n");
    assert_sensors(root, 84724, false);
    put(root, flags, "e0008\n");
    assert_sensors(root, 84724, true);
}

static void the_hottest_processor_counts_and_no_other_device(void **state) {
    const char *root = *state;

    put(root, HWMON "0/name", "nvme\n");
    put(root, HWMON "0/temp1_input", "90000\n");
    assert_sensors(root, -1, -1);

    put(root, ZONE "0/type", "acpitz\n");
    put(root, ZONE "0/temp", "27800\n");
    assert_sensors(root, 27800, -1);

    put(root, HWMON "1/name", "k10temp\n");
    put(root, HWMON "1/temp1_input", "61250\n");
    put(root, HWMON "2/name", "k10temp\n");
    put(root, HWMON "2/temp1_input", "55000\n");
    assert_sensors(root, 61250, -1);

    put(root, HWMON "1/temp1_input", "255000\n");
    put(root, HWMON "2/temp1_input", "");
    assert_sensors(root, -1, -1);
}

static machine *open_with_job(const char *root) {
    put_process(root, (fake_process){.pid = JOB, .parent = ROOT});
    put_process(root, (fake_process){.pid = WORKER, .parent = JOB});
    return machine_open_under(root, FAMILY, root, 1);
}

static machine *open_in_cgroup(const char *root) {
    put(root, "proc/self/cgroup", "0::/job:5\n");
    put(root, CGROUP "job:5/memory.events", EVENTS(2));
    put(root, CGROUP "job:5/cgroup.procs", "30\n10\n20\n21\n");
    return open_with_job(root);
}

static bool ends_in_memory_kill(const char *root, machine *watched) {
    put_of_process(root, JOB, "stat", "");
    put_of_process(root, WORKER, "stat", "");

    bool was_killed = machine_saw_memory_kill(watched, JOB);
    machine_close(watched);
    return was_killed;
}

static void sample(machine *watched) {
    gauge_list gauges = machine_sample(watched);
    gauges_free(&gauges);
}

static void a_rise_of_the_cgroups_count_is_a_kill(void **state) {
    assert_false(ends_in_memory_kill(*state, open_in_cgroup(*state)));

    machine *watched = open_in_cgroup(*state);
    put(*state, CGROUP "job:5/memory.events", EVENTS(3));
    put(*state, CGROUP "job:5/cgroup.procs", "30\n10\n");
    assert_true(ends_in_memory_kill(*state, watched));
}

static void a_workers_kill_counts_when_the_job_dies_of_it(void **state) {
    machine *watched = open_in_cgroup(*state);

    put(*state, CGROUP "job:5/memory.events", EVENTS(3));
    put(*state, CGROUP "job:5/cgroup.procs", "30\n10\n20\n");
    put_of_process(*state, WORKER, "stat", "");
    sample(watched);
    assert_true(ends_in_memory_kill(*state, watched));
}

static void a_count_that_others_explain_is_no_kill(void **state) {
    machine *watched = open_in_cgroup(*state);
    put(*state, CGROUP "job:5/memory.events", EVENTS(3));
    put(*state, CGROUP "job:5/cgroup.procs", "10\n");
    assert_false(ends_in_memory_kill(*state, watched));

    watched = open_in_cgroup(*state);
    put(*state, CGROUP "job:5/memory.events", EVENTS(3));
    sample(watched); /* the job is still whole */
    assert_false(ends_in_memory_kill(*state, watched));

    put(*state, "dev/kmsg", "");
    watched = open_in_cgroup(*state);
    put(*state, CGROUP "job:5/memory.events", EVENTS(3));
    put(*state, "dev/kmsg", KILLED(77));
    assert_false(ends_in_memory_kill(*state, watched));
}

static bool is_killed_in_version_1(const char *root) {
    put(root, "proc/self/cgroup", "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/\n");
    put(root, CGROUP "memory/memory.oom_control", CONTROL(0));

    machine *watched = open_with_job(root);
    put(root, CGROUP "memory/memory.oom_control", CONTROL(1));
    return ends_in_memory_kill(root, watched);
}

static void a_containers_count_is_believed_and_the_machines_is_not(void **state) {
    assert_true(is_killed_in_version_1(*state));
    put(*state, CGROUP "memory/release_agent", "");
    assert_false(is_killed_in_version_1(*state));
}

static bool is_killed_by_log(const char *root, const char *news) {
    put(root, "dev/kmsg", KILLED(20));

    machine *watched = open_with_job(root);
    write_below(root, "dev/kmsg", "a", news);
    return ends_in_memory_kill(root, watched);
}

static void the_kernels_log_must_name_one_of_the_job(void **state) {
    assert_true(is_killed_by_log(*state, KILLED(30) KILLED(20)));
    assert_true(is_killed_by_log(*state, KILLED(21)));
    assert_false(is_killed_by_log(*state, KILLED(200)));

    char *link = must_format("%s/proc/self/ns/pid", (const char *)*state);
    put(*state, "proc/self/ns/other", "");
    assert_int_equal(symlink("pid:[4026532201]", link), 0);
    assert_false(is_killed_by_log(*state, KILLED(20)));
    free(link);
}

static void one_busy_core_is_100_percent(void **state) {
    double before_s = clock_monotonic_s();
    machine *watched = open_with_job(*state);

    clock_sleep(0.2);
    put_process(*state,
                (fake_process){.pid = JOB, .parent = ROOT, .ticks = (int)sysconf(_SC_CLK_TCK) / 5});
    gauge_list gauges = machine_sample(watched);

    assert_string_equal(gauges.items[0].tag, "system/cpu_percent");
    assert_true(gauges.items[0].value <= 100);
    assert_true(gauges.items[0].value >= 100 * 0.2 / (clock_monotonic_s() - before_s));
    gauges_free(&gauges);
    machine_close(watched);
}

#define IN_FOLDER(test)                                                                            \
    cmocka_unit_test_setup_teardown(test, make_scratch_folder, remove_scratch_folder)

int machine_tests(void) {
    const struct CMUnitTest tests[] = {
        IN_FOLDER(time_is_kept_as_processes_come_and_go),
        IN_FOLDER(a_process_whose_parent_was_missed_is_read_again),
        IN_FOLDER(among_many_processes_only_new_numbers_are_tried),
        IN_FOLDER(shared_pages_count_once),
        IN_FOLDER(a_raspberry_pi_has_heat_and_throttling),
        IN_FOLDER(the_hottest_processor_counts_and_no_other_device),
        IN_FOLDER(a_rise_of_the_cgroups_count_is_a_kill),
        IN_FOLDER(a_workers_kill_counts_when_the_job_dies_of_it),
        IN_FOLDER(a_count_that_others_explain_is_no_kill),
        IN_FOLDER(a_containers_count_is_believed_and_the_machines_is_not),
        IN_FOLDER(the_kernels_log_must_name_one_of_the_job),
        IN_FOLDER(one_busy_core_is_100_percent),
    };
    return cmocka_run_group_tests_name("machine", tests, NULL, NULL);
}
