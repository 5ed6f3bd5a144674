#!/bin/sh
# notices.sh SOURCES VERSION PAGE
# Prints the licences of all that a static binary holds. SOURCES is what sources.sh made, and PAGE
# is the bundled page.
set -eu

sources=$1
version=$2
page=$3

heading() {
    printf '\n\n==== %s ====\n\n' "$1"
}

# library PACKAGE LICENCE_FILE
library() {
    heading "$1 $(dpkg-parsechangelog -l "$sources/$1/debian/changelog" -S Version), from Debian"
    cat "$sources/$1/$2"
}

cat <<TEXT
This build of tailboard is linked statically with musl, cJSON, libyaml,
protobuf-c, zlib and libmicrohttpd, and with GCC's runtime under the GCC Runtime
Library Exception. Its page holds Preact, and markdown-it with the packages that
it needs.

libmicrohttpd is used under the GNU Lesser General Public License, version 2.1
or later, so you may change it and link tailboard with your version. Two files
of the same release have all the sources: tailboard-$version.tar.gz, and
tailboard-$version-libraries.tar, with the libraries as Debian's source packages.
On Debian, for amd64, arm64 or armv6:

    tar -xf tailboard-$version.tar.gz && cd tailboard-$version
    make static ARCHES=armv6
    # Change or replace build/static/sources/libmicrohttpd, and then:
    rm -r build/static/armv6 && make static ARCHES=armv6

The program is build/static/armv6/tailboard.
TEXT

printf '\n\n'
"$(dirname "$0")/../own-notices.sh" "$version" "$page"

library musl COPYRIGHT
library cjson LICENSE
library libyaml License
library protobuf-c LICENSE
library zlib LICENSE
library libmicrohttpd COPYING
heading "libmicrohttpd's copyright holders"
cat "$sources/libmicrohttpd/debian/copyright"
