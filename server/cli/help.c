/* `tailboard --help`. */
#include <stdio.h>

#include "cli/commands.h"

static const char HELP[] =
    "tailboard follows TensorBoard logs, keeps every point, and says what broke first.\n"
    "\n"
    "Usage:\n"
    "  tailboard [serve] DIR... [OPTION]...   serve the page and the API for these logs\n"
    "  tailboard demo [OPTION]...             train a few tiny networks, and serve them\n"
    "\n"
    "DIR is a folder with runs anywhere below it, or one event file. It need not exist yet.\n"
    "\n"
    "Options:\n"
    "  --port N          default: 6006 or the next free port; 0 picks any\n"
    "  --host ADDRESS    a loopback address; default: 127.0.0.1\n"
    "  --logdir DIR      the same as DIR\n"
    "  --exclude GLOB    skip folders with this name or run name; may repeat\n"
    "  --ignore GLOB     leave these tags out of the health verdict; may repeat\n"
    "  --quiet-after T   call a run quiet after this long with no write; default: 10m,\n"
    "                    or three times its longest pause\n"
    "  --poll T          how often to look for changes that inotify misses, as on NFS;\n"
    "                    default: 1s, or more for thousands of runs\n"
    "  -h, --help        print this help\n"
    "  -V, --version     print the version\n"
    "\n"
    "A duration T reads as 90, 90s, 10m or 2h.\n"
    "\n"
    "Examples:\n"
    "  tailboard runs\n"
    "  tailboard sweep/lr-* --exclude checkpoints --port 7000\n"
    "  curl localhost:6006/api/health\n"
    "  curl 'localhost:6006/api/scalars?tag=loss&format=csv' > loss.csv\n";

int command_help(void) {
    fputs(HELP, stdout);
    return EXIT_SUCCESS;
}
