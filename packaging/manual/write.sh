#!/bin/sh
# write.sh PROGRAM
# Prints the man page: tailboard.1.in, with what the program's --help says filled in.
set -eu

here=$(dirname "$0")
help=$("$1" --help)
version=$("$1" --version)
day=$(date -u +%F -d "@${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}")

printf '%s\n' "$help" |
    awk -v version="$version" -v day="$day" -f "$here/from-help.awk" - "$here/tailboard.1.in"
