#include "os/terminal.h"

#include <string.h>
#include <sys/ioctl.h>

bool terminal_size(int fd, size_t *columns, size_t *rows) {
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return false;

    *columns = size.ws_col;
    *rows = size.ws_row;
    return true;
}

int terminal_compare_names(const char *a, const char *b) {
    return strverscmp(a, b);
}
