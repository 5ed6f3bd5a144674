#!/bin/sh
# Prints the folder of the active conda environment, or else of Homebrew, if the libraries are
# installed there. A compiler need not search either by itself.
set -eu

for prefix in "${CONDA_PREFIX:-}" "$(brew --prefix 2>/dev/null)"; do
    if [ -n "$prefix" ] && [ -f "$prefix/include/microhttpd.h" ]; then
        echo "$prefix"
        exit
    fi
done
