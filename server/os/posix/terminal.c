#include "os/terminal.h"

#include <string.h>

#include "base/list.h"

static const char DIGITS[] = "0123456789";

/* The order is that of Linux's strverscmp: 000, 00, 01, 010, 09, 0, 1, 9, 10. */
int terminal_compare_names(const char *a, const char *b) {
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;

    size_t start = same; /* of the number in which they differ */
    while (start && strchr(DIGITS, a[start - 1]))
        start--;

    size_t a_digits = strspn(a + start, DIGITS), b_digits = strspn(b + start, DIGITS);
    if (a_digits && b_digits && a_digits != b_digits) {
        size_t fewer = a_digits < b_digits ? a_digits : b_digits;
        if (a[start] != '0' && b[start] != '0')
            return COMPARE(a_digits, b_digits);
        if (start + fewer == same && strspn(a + start, "0") >= fewer)
            return COMPARE(b_digits, a_digits);
    }
    return COMPARE((unsigned char)a[same], (unsigned char)b[same]);
}
