/* Clocks and waits, in seconds. */
#ifndef BASE_CLOCK_H
#define BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <time.h>

#include "base/buffer.h"

/* One moment by both clocks. The wall clock may jump, and the monotonic one never does. */
typedef struct {
    double wall_s, monotonic_s;
} instant;

instant clock_now(void);
double clock_wall_s(void);
double clock_monotonic_s(void);
double clock_thread_cpu_s(void);
void clock_sleep(double duration_s);
struct timespec clock_timespec(double seconds);

/* Appends a duration as a person would say it: "8 s", "12 min", "5 h" or "3 days". */
void clock_put_duration(buffer *out, double seconds);

/* The last two depend on the system, so os/ defines them. */

/* Prepares a condition for clock_wait_until. */
void clock_cond_init(pthread_cond_t *condition);

/* Returns false once the monotonic clock has passed the deadline, which may be infinite. */
bool clock_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline_s);

#endif
