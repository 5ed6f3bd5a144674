#include "health/machine_evidence.h"

#include <fnmatch.h>
#include <signal.h>

#include "base/clock.h"
#include "base/memory.h"
#include "health/evidence.h"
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
    const trial_series *of; /* NULL if there is none */
    double value;
} reading;

/* The samples of one attempt at the job, up to its end. */
typedef struct {
    const trial_series *of;
    series_view view; /* borrows one segment */
    summary figures;
    point last;
} final_samples;

static bool is_gauge(const trial_series *each, const char *pattern) {
    return each->view->kind == KIND_SCALAR && fnmatch(pattern, each->view->tag->text, 0) == 0;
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

static reading highest_near(const trial *judged, const char *pattern, double time) {
    point_filter near = between(time - NEAR_ONSET_S, time + NEAR_ONSET_S);
    reading highest = {NULL, -INFINITY};

    for (size_t i = 0; i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        if (!is_gauge(each, pattern))
            continue;

        summary figures = scan_summarize(judged->walk, each->view, &near);
        if (highest_of(&figures) > highest.value)
            highest = (reading){each, highest_of(&figures)};
    }
    return highest;
}

void machine_evidence_for_slowdown(const trial *judged, finding *slowdown) {
    moment at = {slowdown->step, slowdown->time};
    if (!time_is_known(at.time))
        return;

    reading machine = highest_near(judged, "system/temperature_c", at.time);
    reading gpu = highest_near(judged, "system/gpu[0-9]*/temperature_c", at.time);
    reading throttled = highest_near(judged, "system/throttled", at.time);

    if (throttled.value > 0) {
        evidence_add(judged, slowdown, throttled.of, at, must_strdup("the machine was throttled"));
        slowdown->advice = "You could check the machine's power supply and its cooling.";
    }
    if (gpu.value >= HOT_C) {
        long gpu_number = strtol(gpu.of->view->tag->text + strlen("system/gpu"), NULL, 10);
        evidence_add(judged, slowdown, gpu.of, at,
                     must_format("GPU %ld was hot, at %.0f °C", gpu_number, gpu.value));
        slowdown->advice = "You could check the GPU's fans and the flow of air around it.";
    }
    if (machine.value >= HOT_C) {
        evidence_add(judged, slowdown, machine.of, at,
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

/* Each attempt writes a file of its own, and so a segment. */
static bool read_final_samples(const trial *judged, const trial_series *of, double end_time,
                               final_samples *found) {
    point_filter until = between(-INFINITY, end_time);
    located_point last;
    if (!newest_until(of->view, end_time, &last))
        return false;

    *found = (final_samples){.of = of, .view = *of->view, .last = last.at};
    found->view.segments += last.segment_index;
    found->view.segment_count = 1;
    found->figures = scan_summarize(judged->walk, &found->view, &until);

    double interval_s = (last.at.time - found->figures.low_time) / (double)found->figures.count;
    return time_is_known(found->figures.low_time) &&
           end_time - last.at.time <= fmax(NEAR_END_S, 2 * interval_s);
}

static bool find_final_samples(const trial *judged, const char *tag, double end_time,
                               final_samples *found) {
    for (size_t i = 0; i < judged->series.count; i++) {
        const trial_series *each = &judged->series.items[i];
        if (is_gauge(each, tag) && read_final_samples(judged, each, end_time, found))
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
    if (!find_final_samples(judged, "system/memory_bytes", crash->time, &memory) ||
        memory.figures.count < MIN_MEMORY_SAMPLES)
        return false;

    double last = value_of(&memory.last);
    point_filter first_half = between(-INFINITY, (memory.figures.low_time + memory.last.time) / 2);
    summary earlier = scan_summarize(judged->walk, &memory.view, &first_half);
    bool has_grown = isfinite(last) && last >= NEAR_PEAK * highest_of(&memory.figures) &&
                     last > GROWTH * highest_of(&earlier);
    if (!has_grown || !newest_until(&memory.view, first_half.max_time, &middle))
        return false;

    evidence_add(judged, crash, memory.of, (moment){crash->step, memory.last.time},
                 describe_growth(&middle.at, &memory.last));
    return true;
}

static bool look_at_disk(const trial *judged, finding *crash) {
    final_samples disk;
    if (!find_final_samples(judged, "system/disk_free_bytes", crash->time, &disk))
        return false;

    double free_bytes = value_of(&disk.last);
    bool is_full = free_bytes >= 0 && free_bytes < FULL_BYTES;
    if (is_full)
        evidence_add(judged, crash, disk.of, (moment){crash->step, disk.last.time},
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
