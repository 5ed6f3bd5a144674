#!/bin/sh
# private-apt.sh STATE TOOL ARGUMENT...
# Runs apt-get or apt-cache with its package lists in a folder of the build. The system's own may
# be absent or stale, and only root can renew them.
set -eu

state=$1
tool=$2
shift 2

if ! command -v "$tool" >/dev/null; then
    echo "This target takes packages from Debian, and needs $tool for that." >&2
    exit 1
fi

mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
exec "$tool" -qq -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
