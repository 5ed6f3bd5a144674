#!/bin/sh
# Checks what the server's files include and name. docs/architecture.md gives the reasons.
set -eu
cd "$(dirname "$0")/../../server"

# A folder includes only itself and those before it.
order="base os sample store query load formats cache tail health alerts api http export terminal
    record job demo cli"

# Outside os/: the headers of C, of POSIX, of the compiler, and of our libraries.
portable="ctype errno float inttypes limits locale math signal stdalign stdarg stdatomic stdbool
    stddef stdint stdio stdlib string time wchar
    arpa/inet dirent fcntl fnmatch ftw netdb poll pthread strings
    sys/resource sys/socket sys/stat
    sys/statvfs sys/types sys/un sys/wait unistd
    arm_acle nmmintrin
    cjson/cJSON microhttpd yaml zlib"

# shellcheck disable=SC2016 # the quoted text is awk's
find . -name '*.[ch]' | sort | xargs awk -v order="$(echo "$order" | xargs)" \
    -v portable="$(echo "$portable" | xargs)" '
    function complain(message) {
        printf "server/%s:%d: %s\n", file, FNR, message
        failed = 1
    }

    # A format is reached through the table. Only those that write event files, and the search
    # for text logs, use one directly.
    function may_include_format(name) {
        return index(file, name) == 1 || file == "formats/table.c" ||
            (name == "formats/text/" && (folder == "tail" || folder == "job")) ||
            (name == "formats/tfevents/" && (folder == "record" || folder == "job" || folder == "demo"))
    }

    BEGIN {
        for (i = split(order, names); i > 0; i--) rank[names[i]] = i
        for (i = split(portable, names); i > 0; i--) is_portable["<" names[i] ".h>"] = 1
    }

    FNR == 1 {
        file = substr(FILENAME, 3)
        folder = substr(file, 1, index(file, "/") - 1)
        if (!(folder in rank)) complain("its folder has no place in the order of tests/layers/check.sh")
    }

    /^#include </ && folder != "os" && !($2 in is_portable) {
        complain($2 " is not POSIX: put its calls in os/")
    }

    /^#include "[^"]*\// {
        split(substr($2, 2), parts, "/")
        if (rank[parts[1]] > rank[folder])
            complain(folder "/ must not include " parts[1] "/, which comes after it")
        if (parts[1] == "formats" && parts[3] && !may_include_format("formats/" parts[2] "/"))
            complain("reach " parts[2] " through formats/table.h")
        if ($2 == "\"store/model.h\"" && folder != "store" && file != "query/view_parts.h")
            complain("read the store through query/view.h")
    }

    /Tf__|TF__|tf__|ProtobufC|pb-c\.h/ && index(file, "formats/tfevents/") != 1 {
        complain("only formats/tfevents/ may name a protobuf type")
    }

    END { exit failed }
'
