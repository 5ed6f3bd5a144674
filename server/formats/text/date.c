#include "formats/text/date.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>

#include "base/hash.h"
#include "base/memory.h"

enum { MINUTE_S = 60, HOUR_S = 3600, DAY_S = 86400, MIN_YEAR = 1971, MAX_YEAR = 2200 };
enum { MAX_DATE_BYTES = 48 };

static bool take_digits(span *text, size_t count, int *value) {
    *value = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == text->size || !isdigit(text->data[i]))
            return false;
        *value = *value * 10 + (text->data[i] - '0');
    }
    *text = span_after(*text, count);
    return true;
}

static bool take_mark(span *text, const char *marks) {
    if (!text->size || !text->data[0] || !strchr(marks, text->data[0]))
        return false;
    *text = span_after(*text, 1);
    return true;
}

static bool take_part(span *text, const char *marks, int low, int high, int *value) {
    return take_mark(text, marks) && take_digits(text, 2, value) && *value >= low && *value <= high;
}

static double take_fraction(span *text) {
    span rest = *text;
    double digits = 0, scale = 1;
    int digit;

    for (bool has_mark = take_mark(&rest, ".,"); has_mark && take_digits(&rest, 1, &digit);
         *text = rest) {
        digits = scale < 1e9 ? digits * 10 + digit : digits;
        scale = scale < 1e9 ? scale * 10 : scale;
    }
    return digits / scale;
}

static bool take_zone(span *text, int *offset_s) {
    span rest = *text;
    int hours = 0, minutes = 0, sign = rest.size && rest.data[0] == '-' ? -1 : 1;

    if (!take_mark(&rest, "Z")) {
        if (!take_part(&rest, "+-", 0, 14, &hours))
            return false;
        take_mark(&rest, ":");
        if (!take_digits(&rest, 2, &minutes))
            return false;
    }
    *offset_s = sign * (hours * HOUR_S + minutes * MINUTE_S);
    *text = rest;
    return true;
}

/* Years begin in March here, so that a leap day comes last. */
static double seconds_in_utc(const struct tm *parts) {
    enum { DAYS_BEFORE_1970 = 719468 };
    int year = parts->tm_year + 1900 - (parts->tm_mon < 2), month = (parts->tm_mon + 10) % 12;
    int days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 +
               parts->tm_mday - 1;

    return (double)(days - DAYS_BEFORE_1970) * DAY_S + parts->tm_hour * HOUR_S +
           parts->tm_min * MINUTE_S + parts->tm_sec;
}

/* mktime may look at the file system, so a thread asks it once for each hour of a log. */
static double local_offset_s(struct tm parts) {
    static _Thread_local double known_hour, known_offset_s;

    parts.tm_min = parts.tm_sec = 0;
    double hour = seconds_in_utc(&parts);
    if (hour != known_hour) {
        known_hour = hour;
        known_offset_s = hour - (double)mktime(&parts);
    }
    return known_offset_s;
}

uint64_t date_hash_zone(void) {
    const char *name = getenv("TZ");
    uint64_t hash = hash_bytes(0, span_of(name ? name : ""));

    /* The machine's own zone has no name here, so it is told by its offsets over a year. */
    for (int month = 0; month < 12; month++) {
        struct tm parts = {.tm_year = 2026 - 1900, .tm_mon = month, .tm_mday = 20, .tm_isdst = -1};
        hash = hash_mix(hash, (uint64_t)mktime(&parts));
    }
    return hash;
}

size_t date_scan(span text, double *time) {
    struct tm parts = {.tm_isdst = -1};
    span rest = text;
    int offset_s;

    if (!take_digits(&rest, 4, &parts.tm_year) || parts.tm_year < MIN_YEAR ||
        parts.tm_year > MAX_YEAR || !take_part(&rest, "-/", 1, 12, &parts.tm_mon) ||
        !take_part(&rest, "-/", 1, 31, &parts.tm_mday) ||
        !take_part(&rest, " T_-", 0, 23, &parts.tm_hour) ||
        !take_part(&rest, ":-", 0, 59, &parts.tm_min) ||
        !take_part(&rest, ":-", 0, 60, &parts.tm_sec))
        return 0;

    parts.tm_year -= 1900;
    parts.tm_mon--;
    *time = seconds_in_utc(&parts) + take_fraction(&rest);
    *time -= take_zone(&rest, &offset_s) ? offset_s : local_offset_s(parts);
    return text.size - rest.size;
}

static bool read_as(const char *text, const char *form, double *time) {
    struct tm parts = {.tm_isdst = -1};
    const char *end = strptime(text, form, &parts);

    if (!end || *end || parts.tm_year + 1900 < MIN_YEAR || parts.tm_year + 1900 > MAX_YEAR)
        return false;
    *time = seconds_in_utc(&parts) - local_offset_s(parts);
    return true;
}

bool date_read(span text, double *time) {
    /* Spreadsheets drop the seconds. The last is C's and Python's ctime. */
    static const char *const FORMS[] = {
        "%Y-%m-%d %H:%M",    "%d.%m.%Y %H:%M:%S",  "%d.%m.%Y %H:%M",      "%d %b %Y %H:%M:%S",
        "%d-%b-%Y %H:%M:%S", "%b %d, %Y %H:%M:%S", "%a %b %d %H:%M:%S %Y"};
    char copy[MAX_DATE_BYTES] = "";

    if (!text.size || text.size >= sizeof copy)
        return false;
    if (date_scan(text, time) == text.size)
        return true;

    memcpy(copy, text.data, text.size);
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        if (read_as(copy, FORMS[i], time))
            return true;
    }
    return false;
}

bool date_is_ambiguous(span text) {
    int ignored;

    for (int part = 0; part < 2; part++) {
        if (!(take_digits(&text, 2, &ignored) || take_digits(&text, 1, &ignored)) ||
            !take_mark(&text, "/"))
            return false;
    }
    return take_digits(&text, 2, &ignored);
}
