#include "os/terminal.h"

#include <string.h>

int terminal_compare_names(const char *a, const char *b) {
    return strverscmp(a, b);
}
