#!/bin/sh
# unpack.sh FOLDER PACKAGE...
# Unpacks Debian packages into a folder of the build, with the libraries that they need and this
# machine lacks. It installs nothing, so no service starts, and it needs no root.
set -eu

folder=$(realpath -m "$1")
shift

if ! command -v apt-get >/dev/null; then
    echo "This target takes $* from Debian, and needs apt-get for that." >&2
    exit 1
fi

echo "Unpacking from Debian into $folder: $*"
state=$folder/apt
rm -rf "$folder"
mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
cd "$state"

# The system's package lists may be absent or stale, and only root can renew them.
private_apt() {
    apt-get -qq -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
        -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

# A source that is out of reach matters only if the download then fails.
private_apt update || true

# Of what apt would install with them, only shared libraries are needed: not scripts for web pages.
libraries=$(private_apt install --simulate --no-install-recommends "$@" |
    awk '$1 == "Inst" && $2 ~ /^lib/ && !/ \[all\]\)/ { print $2 }')

# shellcheck disable=SC2086
private_apt download "$@" $libraries
for archive in ./*.deb; do
    dpkg-deb --extract "$archive" "$folder"
done
rm -rf "$state"
