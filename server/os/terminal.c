#include "os/terminal.h"

#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/descriptor.h"

/* The second name is that of macOS. */
void terminal_use_utf8(void) {
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        setlocale(LC_CTYPE, "UTF-8");
}

bool terminal_size(int fd, size_t *columns, size_t *rows) {
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return false;

    *columns = size.ws_col;
    *rows = size.ws_row;
    return true;
}

bool terminal_open_double(int real_fd, int ends[2]) {
    struct termios modes;

    ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    const char *name =
        ends[0] >= 0 && grantpt(ends[0]) == 0 && unlockpt(ends[0]) == 0 ? ptsname(ends[0]) : NULL;
    ends[1] = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    if (ends[1] < 0 || tcgetattr(real_fd, &modes) != 0) {
        descriptor_close(&ends[0]);
        descriptor_close(&ends[1]);
        return false;
    }

    modes.c_oflag &= ~(tcflag_t)OPOST;
    tcsetattr(ends[1], TCSANOW, &modes);
    terminal_copy_size(real_fd, ends[0]);
    return true;
}

void terminal_copy_size(int from_fd, int to_fd) {
    struct winsize size;

    if (ioctl(from_fd, TIOCGWINSZ, &size) == 0)
        ioctl(to_fd, TIOCSWINSZ, &size);
}
