#include "health/machine_evidence.h"

#include <fnmatch.h>
#include <signal.h>

#include "base/clock.h"
#include "base/memory.h"
#include "query/backscan.h"

enum { MIN_MEMORY_SAMPLES = 4 };

static const double HOT_C = 80, FULL_BYTES = 16e6;

/* Samples tell of the start of a slowdown if they are this near it. */
static const double NEAR_ONSET_S = 30;

/* The last sample tells of a job's end if it is at most this old, or two of its intervals. */
static const double NEAR_END_S = 30;

/* Memory has grown if it ends near its peak, and above all that the first half of the job saw. */
static const double NEAR_PEAK = 0.95, GROWTH = 1.1;

typedef struct {
    const series_view *of; /* NULL if there is none */
    double value;
} reading;

/* The samples of one attempt at the job, up to its end. */
typedef struct {
    const series_view *of;
    summary figures;
    point last;
} final_samples;

static const series_view_list *gauges_of(const trial *judged, const finding *found) {
    return &judged->runs->items[found->run_index].machine;
}

static bool is_wanted(const trial *judged, const series_view *each, const char *pattern) {
    return fnmatch(pattern, each->tag->text, 0) == 0 &&
           !globs_match(judged->ignored, each->tag->text);
}

/* Takes over the message. The series may be of a run above the trial. */
static void add_evidence(finding *found, const series_view *of, double time, char *message) {
    *list_add(&found->before) =
        (evidence){label_retain(of->run), label_retain(of->tag), found->step, time, message};
}

static point_filter between(double from_time, double to_time) {
    point_filter filter = filter_all();

    filter.min_time = from_time;
    filter.max_time = to_time;
    return filter;
}

static double value_of(const point *at) {
    return number_to_double(point_value(at));
}

static double highest_of(const summary *figures) {
    return summary_has_finite(figures) ? number_to_double(figures->max.value) : NAN;
}

static reading highest_near(const trial *judged, const finding *found, const char *pattern) {
    const series_view_list *gauges = gauges_of(judged, found);
    point_filter near = between(found->time - NEAR_ONSET_S, found->time + NEAR_ONSET_S);
    reading highest = {NULL, -INFINITY};

    for (size_t i = 0; i < gauges->count; i++) {
        const series_view *each = &gauges->items[i];
        if (!is_wanted(judged, each, pattern))
            continue;

        summary figures = scan_summarize(judged->walk, each, &near);
        if (highest_of(&figures) > highest.value)
            highest = (reading){each, highest_of(&figures)};
    }
    return highest;
}

void machine_evidence_for_slowdown(const trial *judged, finding *slowdown) {
    double time = slowdown->time;
    if (!time_is_known(time))
        return;

    reading machine = highest_near(judged, slowdown, "system/temperature_c");
    reading gpu = highest_near(judged, slowdown, "system/gpu[0-9]*/temperature_c");
    reading throttled = highest_near(judged, slowdown, "system/throttled");

    if (throttled.value > 0) {
        add_evidence(slowdown, throttled.of, time, must_strdup("the machine was throttled"));
        slowdown->advice = "You could check the machine's power supply and its cooling.";
    }
    if (gpu.value >= HOT_C) {
        long gpu_number = strtol(gpu.of->tag->text + strlen("system/gpu"), NULL, 10);
        add_evidence(slowdown, gpu.of, time,
                     must_format("GPU %ld was hot, at %.0f °C", gpu_number, gpu.value));
        slowdown->advice = "You could check the GPU's fans and the flow of air around it.";
    }
    if (machine.value >= HOT_C) {
        add_evidence(slowdown, machine.of, time,
                     must_format("the machine was hot, at %.0f °C", machine.value));
        slowdown->advice = "You could cool the machine better, as with a fan or a heat sink.";
    }
}

static bool newest_until(const series_view *view, double time, located_point *found) {
    point_filter until = between(-INFINITY, time);
    backscan walk;

    backscan_start(&walk, view, &until);
    bool has_point = backscan_next(&walk, found);
    backscan_free(&walk);
    return has_point;
}

static bool read_final_samples(const trial *judged, const series_view *of, double end_time,
                               final_samples *found) {
    point_filter until = between(-INFINITY, end_time);
    located_point last;
    if (!newest_until(of, end_time, &last))
        return false;

    *found = (final_samples){of, scan_summarize(judged->walk, of, &until), last.at};

    double interval_s = (last.at.time - found->figures.low_time) / (double)found->figures.count;
    return time_is_known(found->figures.low_time) &&
           end_time - last.at.time <= fmax(NEAR_END_S, 2 * interval_s);
}

static bool find_final_samples(const trial *judged, const finding *crash, const char *tag,
                               final_samples *found) {
    const series_view_list *gauges = gauges_of(judged, crash);

    for (size_t i = 0; i < gauges->count; i++) {
        const series_view *each = &gauges->items[i];
        if (is_wanted(judged, each, tag) && read_final_samples(judged, each, crash->time, found))
            return true;
    }
    return false;
}

static void put_bytes(buffer *out, double bytes) {
    if (bytes >= 1e9)
        buffer_printf(out, "%.1f GB", bytes / 1e9);
    else
        buffer_printf(out, "%.0f MB", bytes / 1e6);
}

static char *describe_growth(const point *from, const point *to) {
    buffer message = {0};

    buffer_puts(&message, "memory had grown from ");
    put_bytes(&message, value_of(from));
    buffer_puts(&message, " to ");
    put_bytes(&message, value_of(to));
    buffer_puts(&message, " in ");
    clock_put_duration(&message, to->time - from->time);
    return buffer_take(&message);
}

static bool look_at_memory(const trial *judged, finding *crash) {
    final_samples memory;
    located_point middle;
    if (!find_final_samples(judged, crash, "system/memory_bytes", &memory) ||
        memory.figures.count < MIN_MEMORY_SAMPLES)
        return false;

    double last = value_of(&memory.last);
    point_filter first_half = between(-INFINITY, (memory.figures.low_time + memory.last.time) / 2);
    summary earlier = scan_summarize(judged->walk, memory.of, &first_half);
    bool has_grown = isfinite(last) && last >= NEAR_PEAK * highest_of(&memory.figures) &&
                     last > GROWTH * highest_of(&earlier);
    if (!has_grown || !newest_until(memory.of, first_half.max_time, &middle))
        return false;

    add_evidence(crash, memory.of, memory.last.time, describe_growth(&middle.at, &memory.last));
    return true;
}

static bool look_at_disk(const trial *judged, finding *crash) {
    final_samples disk;
    if (!find_final_samples(judged, crash, "system/disk_free_bytes", &disk))
        return false;

    double free_bytes = value_of(&disk.last);
    bool is_full = free_bytes >= 0 && free_bytes < FULL_BYTES;
    if (is_full)
        add_evidence(crash, disk.of, disk.last.time,
                     must_format("the disk was full, with %.0f MB free", free_bytes / 1e6));
    return is_full;
}

void machine_evidence_for_crash(const trial *judged, finding *crash, const outcome *ending) {
    if (!time_is_known(crash->time))
        return;

    bool has_grown = ending->kind == OUTCOME_KILLED && look_at_memory(judged, crash);
    bool is_full = look_at_disk(judged, crash);
    if (crash->advice)
        return;

    /* A lack of memory sends no other signal. */
    if (has_grown && (!ending->signal || ending->signal == SIGKILL))
        crash->advice = "You could look for something that grows with every step, such as a list "
                        "of tensors, or ask for more memory.";
    else if (is_full)
        crash->advice = "You could free some space on the disk, or keep fewer checkpoints.";
}
