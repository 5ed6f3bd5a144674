#include "base/clock.h"

#include <math.h>

static double read_clock(clockid_t clock) {
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

struct timespec clock_timespec(double seconds) {
    time_t whole = (time_t)seconds;
    return (struct timespec){.tv_sec = whole, .tv_nsec = (long)((seconds - (double)whole) * 1e9)};
}

double clock_wall_s(void) {
    return read_clock(CLOCK_REALTIME);
}

double clock_monotonic_s(void) {
    return read_clock(CLOCK_MONOTONIC);
}

instant clock_now(void) {
    return (instant){clock_wall_s(), clock_monotonic_s()};
}

double clock_thread_cpu_s(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void clock_sleep(double duration_s) {
    struct timespec duration = clock_timespec(duration_s);
    nanosleep(&duration, NULL);
}

void clock_put_duration(buffer *out, double seconds) {
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"years", 365.25 * 86400}, {"days", 86400}, {"h", 3600}, {"min", 60}, {"s", 1}};
    size_t unit = 0;

    /* From two of a unit on, rounding down misleads by a third at most. */
    while (units[unit].seconds > 1 && seconds < 2 * units[unit].seconds)
        unit++;
    buffer_printf(out, "%.0f %s", floor(fmax(seconds, 0) / units[unit].seconds), units[unit].name);
}
