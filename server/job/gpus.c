#include "job/gpus.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "os/program.h"

#define QUERY "--query-gpu=index,uuid,utilization.gpu,memory.used,temperature.gpu,power.draw"
#define MAX_GPUS 64
#define MAX_LINE_BYTES 256
#define MAX_READS 16 /* in one sample; they empty a full pipe */
#define READ_BYTES 4096
#define MAX_RESTARTS 5
#define SHORTEST_LOOP_S 0.1
#define LONGEST_LOOP_S 3600

/* The columns after the index and the UUID. */
static const struct {
    const char *name;
    double scale;
} COLUMNS[] = {
    {"utilization_percent", 1},
    {"memory_bytes", 1024 * 1024},
    {"temperature_c", 1},
    {"power_w", 1},
};

typedef struct {
    bool is_new;
    double values[COUNT_OF(COLUMNS)]; /* NaN for "[N/A]" and the like */
} reading;

struct gpus {
    char *path;
    char loop_option[32];
    char *setting;       /* a copy of CUDA_VISIBLE_DEVICES, cut into `visible` */
    string_list visible; /* empty for all */

    program reporter; /* its pid is 0 once it is given up */
    bool has_reported;
    int restarts;

    char line[MAX_LINE_BYTES];
    size_t line_size;
    reading latest[MAX_GPUS];
};

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \r");
}

static double parse_number(const char *field) {
    char *end;
    double value = strtod(field, &end);

    return end != field && !*skip_spaces(end) && isfinite(value) ? value : NAN;
}

static bool is_uuid(const char *entry) {
    return strncmp(entry, "GPU-", strlen("GPU-")) == 0;
}

/* CUDA reads the list up to its first bad entry, such as -1. A slice of a GPU, "MIG-…", does not
 * say which GPU it is of, so then all are shown. Returns whether any is visible.
 */
static bool read_visible(gpus *watched) {
    const char *setting = getenv("CUDA_VISIBLE_DEVICES");
    if (!setting || strstr(setting, "MIG-"))
        return true;

    char *rest = watched->setting = must_strdup(setting);
    for (const char *entry; (entry = text_take_part(&rest, ","));) {
        entry = skip_spaces(entry);
        if (!isdigit((unsigned char)*entry) && !is_uuid(entry))
            break;
        *list_add(&watched->visible) = entry;
    }
    return watched->visible.count > 0;
}

/* The number by which the job knows a GPU, or MAX_GPUS or more if it does not. */
static size_t number_in_job(const gpus *watched, double index, const char *uuid) {
    if (!watched->visible.count)
        return index >= 0 && index < MAX_GPUS ? (size_t)index : MAX_GPUS;

    for (size_t i = 0; i < watched->visible.count; i++) {
        const char *entry = watched->visible.items[i];
        if (is_uuid(entry) ? strncmp(uuid, entry, strlen(entry)) == 0
                           : parse_number(entry) == index)
            return i;
    }
    return MAX_GPUS;
}

/* nvidia-smi prints its errors among the readings. */
static void take_line(gpus *watched, char *line) {
    double index = parse_number(text_take_part(&line, ","));
    const char *uuid = text_take_part(&line, ",");
    reading taken = {.is_new = true};

    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        if (!line)
            return;
        taken.values[i] = parse_number(text_take_part(&line, ",")) * COLUMNS[i].scale;
    }

    size_t number = number_in_job(watched, index, skip_spaces(uuid));
    if (number < MAX_GPUS && !line) {
        watched->latest[number] = taken;
        watched->has_reported = true;
    }
}

static void take_byte(gpus *watched, char byte) {
    bool fits = watched->line_size < MAX_LINE_BYTES;

    if (byte != '\n') {
        if (fits)
            watched->line[watched->line_size++] = byte;
        return;
    }
    if (fits) {
        watched->line[watched->line_size] = '\0';
        take_line(watched, watched->line);
    }
    watched->line_size = 0;
}

/* Returns false at the end of the output. */
static bool read_output(gpus *watched) {
    char bytes[READ_BYTES];

    for (int i = 0; i < MAX_READS; i++) {
        ssize_t size = read(watched->reporter.output_fd, bytes, sizeof bytes);
        if (size <= 0)
            return size < 0;
        for (ssize_t at = 0; at < size; at++)
            take_byte(watched, bytes[at]);
    }
    return true;
}

static void start_reporter(gpus *watched) {
    const char *arguments[] = {watched->path, QUERY, "--format=csv,noheader,nounits",
                               watched->loop_option, NULL};

    watched->has_reported = false;
    watched->line_size = 0;
    program_start(&watched->reporter, arguments, "");
}

/* It reports twice for each sample, so that none goes without as the two clocks drift. */
gpus *gpus_open(double every_s) {
    gpus *watched = must_zalloc(1, sizeof *watched);
    double loop_s = fmin(fmax(every_s / 2, SHORTEST_LOOP_S), LONGEST_LOOP_S);

    watched->path = program_find("nvidia-smi");
    if (!watched->path || !read_visible(watched)) {
        gpus_close(watched);
        return NULL;
    }
    snprintf(watched->loop_option, sizeof watched->loop_option, "--loop-ms=%d",
             (int)(loop_s * 1000));
    start_reporter(watched);
    return watched;
}

static void add_reading(gauge_list *gauges, size_t number, const reading *latest) {
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++)
        if (!isnan(latest->values[i]))
            *list_add(gauges) = (gauge){must_format("system/gpu%zu/%s", number, COLUMNS[i].name),
                                        latest->values[i]};
}

void gpus_sample(gpus *watched, gauge_list *gauges) {
    if (!watched || !watched->reporter.pid)
        return;

    if (!read_output(watched)) {
        program_end(&watched->reporter, 0);
        if (watched->has_reported && watched->restarts++ < MAX_RESTARTS)
            start_reporter(watched);
    }
    for (size_t i = 0; i < MAX_GPUS; i++) {
        if (watched->latest[i].is_new)
            add_reading(gauges, i, &watched->latest[i]);
        watched->latest[i].is_new = false;
    }
}

void gpus_close(gpus *watched) {
    if (!watched)
        return;
    if (watched->reporter.pid)
        program_end(&watched->reporter, 0);
    list_free(&watched->visible);
    free(watched->setting);
    free(watched->path);
    free(watched);
}
