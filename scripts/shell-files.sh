#!/bin/sh
# shell-files.sh FOLDER...
# Lists the shell files at any depth: those named as one, and those whose first line names a shell.
set -eu

find "$@" -name node_modules -prune -o -type f \( -name '*.sh' -o -name '*.bash' \) -print \
    -o -type f -exec awk '/^#!.*[\/ ](ba|da)?sh( |$)/ { print FILENAME } { nextfile }' {} + | sort
