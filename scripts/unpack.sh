#!/bin/sh
# unpack.sh FOLDER PACKAGE...
# Unpacks Debian packages into a folder of the build, with the libraries that they need and this
# machine lacks. It installs nothing, so no service starts, and it needs no root.
set -eu

folder=$(realpath -m "$1")
shift
scripts=$(realpath "$(dirname "$0")")
state=$folder/apt

private_apt() {
    "$scripts/private-apt.sh" "$state" apt-get "$@"
}

echo "Unpacking from Debian into $folder: $*"
rm -rf "$folder"
mkdir -p "$state"
cd "$state"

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
