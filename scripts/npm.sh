#!/bin/sh
# npm.sh FOLDER
# Installs the packages that a folder's package-lock.json lists, or says what to do without them.
set -eu

# With no network, npm's own retries would take minutes.
(cd "$1" && npm ci --no-audit --no-fund --loglevel=error --fetch-retries=1 \
    --fetch-retry-mintimeout=2000) && exit

{
    echo
    echo "npm could not install the packages that $1/package.json names. It needs the network, or a"
    echo "mirror of its registry, and a cache folder that it can write."
    echo
    cat "$(dirname "$0")/other-ways.txt"
} >&2
exit 1
