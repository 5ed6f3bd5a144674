#!/bin/sh
# write.sh PROGRAM
# Prints the man page: tailboard.1.in, with what the program's --help says filled in.
set -eu

here=$(dirname "$0")
help=$("$1" --help)
version=$("$1" --version)
seconds=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

# GNU's date takes the time in the first way, and that of macOS in the second.
day=$(date -u -d "@$seconds" +%F 2>/dev/null || date -u -r "$seconds" +%F)

printf '%s\n' "$help" |
    awk -v version="$version" -v day="$day" -f "$here/from-help.awk" - "$here/tailboard.1.in"
