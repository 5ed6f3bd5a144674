/* `tailboard --help` and `--version`. */
#include <stdio.h>

#include "base/version.h"
#include "cli/commands.h"

/* In parts, since C promises strings of only 4,095 characters. */
static const char USAGE[] =
    "tailboard follows TensorBoard logs, keeps every point and says what broke first.\n"
    "\n"
    "Usage:\n"
    "  tailboard [serve] DIR...     serve the page and the API\n"
    "  tailboard run DIR -- COMMAND...\n"
    "                               run a job that logs in DIR, and say how it ended\n"
    "  tailboard demo               train a few tiny networks, and serve them\n"
    "  tailboard check DIR...       say what went wrong first, and why\n"
    "  tailboard status DIR...      print a table of the runs\n"
    "  tailboard get DIR... ROUTE   print a route of the API, with no server\n"
    "  tailboard record DIR         write JSON Lines from the input as an event file\n"
    "  tailboard export DIR... -o FILE\n"
    "                               save the dashboard, or every scalar, as one file\n"
    "\n"
    "DIR is a folder with runs anywhere below it, or one log file.\n";

static const char READING_OPTIONS[] =
    "Options for every command that reads logs:\n"
    "  --logdir DIR        the same as DIR\n"
    "  --exclude GLOB      skip folders with this name or run name; may repeat\n"
    "  --include GLOB      read these files as text logs, wherever they are; may repeat\n"
    "  --no-text-logs      search for event files only, and not for CSV, JSON or\n"
    "                      console output\n"
    "  --ignore GLOB       leave these tags out of the verdict; may repeat\n"
    "  --role GLOB=ROLE    say what these tags are, such as loss, score, gradient or\n"
    "                      none, where their names mislead; may repeat\n"
    "  --total-steps N     the step at which training ends, if the logs do not say\n"
    "  --quiet-after T     call a run quiet after this long with no write;\n"
    "                      default: 10m, or three times its longest pause\n"
    "  --poll T            how often to look for changes that inotify misses, as on\n"
    "                      NFS; default: 1s, or more for thousands of runs\n"
    "  --no-inotify        find changes by polling alone\n"
    "  --memory SIZE       the memory for points; older ones move to a temporary\n"
    "                      file, and none is lost; default: 128M\n"
    "  --spill-dir DIR     the folder of that file; default: the first of $TMPDIR,\n"
    "                      /var/tmp, /tmp and ~/.cache that is on a disk\n"
    "  --cache-dir DIR     where to keep what was read of large logs, so that the\n"
    "                      next start reads only what is new; default:\n"
    "                      $XDG_CACHE_HOME/tailboard, or ~/.cache/tailboard\n"
    "  --cache-size SIZE   the most to keep there, such as 200M; default: 1 GB\n"
    "  --no-cache          neither read nor write the cache\n"
    "  -h, --help          print this help\n"
    "  -V, --version       print the version\n";

static const char COMMAND_OPTIONS[] =
    "For serve and demo:\n"
    "  --port N            default: 6006 or the next free port; 0 picks any\n"
    "  --host ADDRESS      default: 127.0.0.1; beyond loopback a token is needed,\n"
    "                      which is made up and printed in the URL\n"
    "  --socket PATH       listen on a Unix socket that only you can open\n"
    "  --token-file FILE   ask for the token in this file, on loopback too\n"
    "  --no-auth           ask for no token, even beyond loopback\n"
    "  --allow-host NAME   answer to this host name too, as behind a proxy; may\n"
    "                      repeat, and may be a pattern\n"
    "  --path-prefix PATH  serve everything below this path\n"
    "  --on-alert COMMAND  run this shell command, with the alert as JSON on its\n"
    "                      input, when a run diverges, crashes, goes quiet or\n"
    "                      recovers\n"
    "  --notify URL        post those alerts to ntfy, Slack, Discord or any webhook,\n"
    "                      through curl; default: $TAILBOARD_NOTIFY\n"
    "  --alert-timeout T   kill that command, or curl, after this long; default: 10s\n"
    "  --alert-on KINDS    alert on notes and warnings of these kinds too,\n"
    "                      or on finished\n"
    "\n"
    "As in TensorBoard, whose tuning flags are accepted and not needed:\n"
    "  --logdir_spec LIST  NAME:DIR,NAME:DIR; puts NAME/ before the runs of DIR\n"
    "  --bind_all          listen on every address, with a token\n"
    "  --path_prefix PATH  the same as --path-prefix\n"
    "  --reload_interval T\n"
    "                      the same as --poll\n"
    "  --window_title TEXT\n"
    "                      the page's title\n"
    "\n"
    "For check:\n"
    "  --strict            fail on warnings too\n"
    "  --fail-on KINDS     fail on notes and warnings of these kinds too\n"
    "  --max-age T         fail if nothing was written this recently\n"
    "  --follow            wait until new points diverge (status 1) or all runs go\n"
    "                      quiet (status 3); takes --on-alert, --notify and\n"
    "                      --alert-on too\n"
    "  --json              print /api/health\n"
    "\n"
    "For run, which takes --on-alert, --alert-on and --notify too:\n"
    "  --stop-on KINDS     stop the job at a finding or note of these kinds, or at\n"
    "                      any error for diverged; the exit status is then 1\n"
    "  --grace T           the time from its SIGTERM to its SIGKILL; default: 10s\n"
    "  --every T           sample the machine this often; default: 10s\n"
    "  --no-console        keep no copy of the job's output in DIR\n"
    "\n"
    "For record:\n"
    "  --suffix TEXT       end the name of each event file with this\n"
    "\n"
    "For status:\n"
    "  --watch             keep the table up to date\n"
    "  --json              print /api/runs and /api/series as one object\n"
    "\n"
    "For export:\n"
    "  -o, --output FILE   NAME.html: the dashboard, which opens with no server;\n"
    "                      NAME.csv: every scalar point\n";

static const char NOTES[] =
    "A duration T reads as 90, 90s, 10m or 2h, and a SIZE as 64M or 1G.\n"
    "KINDS lists kinds that check prints, as in overfit,collapse,slowdown.\n"
    "Exit status: 0 fine; 1 check found an error or a crash, get got an error, or\n"
    "record skipped a line;\n"
    "2 bad usage, or nothing could be read or written; 3 every run went quiet\n"
    "under check --follow. run exits as its job did.\n"
    "\n"
    "Examples:\n"
    "  tailboard runs\n"
    "  tailboard sweep/lr-* --exclude checkpoints --port 7000\n"
    "  tailboard run runs/a --stop-on diverged -- python train.py\n"
    "  tailboard check runs --max-age 30m\n"
    "  tailboard get runs '/api/scalars?tag=loss&format=csv' > loss.csv\n"
    "  echo '{\"step\": 0, \"loss\": 0.25}' | tailboard record runs/first\n"
    "  curl localhost:6006/api/health\n";

int command_help(const options *chosen) {
    (void)chosen;
    printf("%s\n%s\n%s\n%s", USAGE, READING_OPTIONS, COMMAND_OPTIONS, NOTES);
    return EXIT_SUCCESS;
}

int command_version(const options *chosen) {
    (void)chosen;
    puts("tailboard " TAILBOARD_VERSION);
    return EXIT_SUCCESS;
}
