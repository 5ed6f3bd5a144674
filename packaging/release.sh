#!/bin/sh
# release.sh BUILD FOLDER VERSION ARCH...
# Packs what `make dist` has built into a folder, which it empties first.
set -eu
umask 022

build=$1
dist=$2
version=$3
shift 3
name=tailboard-$version
work=$dist/work
packaging=$(dirname "$0")

# Every file gets the date of the last commit, so that the same tools give the same release.
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || stat -c %Y Makefile)}"
export SOURCE_DATE_EPOCH

# pack PARENT FOLDER ARCHIVE
pack() {
    tar --create --auto-compress --file "$dist/$3" --directory "$1" --sort=name --numeric-owner \
        --owner=0 --group=0 --mode=go-w,a+rX --mtime="@$SOURCE_DATE_EPOCH" "$2"
}

# lay_out ARCH DESTDIR PREFIX
lay_out() {
    "$packaging/install.sh" install "$2" "$3" "$build/static/$1/tailboard" "$build/tailboard.1" \
        >/dev/null
}

# The folder is a prefix, to be unpacked over /usr/local. It stays beside its archive.
pack_binary() {
    folder=$name-linux-$1
    lay_out "$1" "$work/$folder" /usr/local
    mv "$work/$folder/usr/local" "$dist/$folder"
    install -D -m 644 "$work/NOTICES" "$dist/$folder/share/doc/tailboard/NOTICES"
    pack "$dist" "$folder" "$folder.tar.gz"
}

pack_debian() {
    root=$work/debian-$1
    lay_out "$1" "$root" /usr
    "$packaging/debian/package.sh" "$1" "$version" "$root" "$work/NOTICES" "$dist"
}

pack_wheel() {
    python3 -B python/backend/wheel_file.py --static "$1" "$build/static/$1/tailboard" \
        "$work/NOTICES" "$dist" >/dev/null
}

# What git tracks, or where there is no repository, what it would track.
source_files() {
    if [ -e .git ]; then
        git ls-files -z
    else
        git init --quiet --bare "$work/git"
        git --git-dir="$work/git" --work-tree=. ls-files -z --others --exclude-standard
    fi
}

pack_sources() {
    mkdir "$work/$name"
    source_files >"$work/files"
    xargs -0 cp --parents --target-directory "$work/$name" <"$work/files"
    cp -r "$build/page" "$work/$name/bundled"
    pack "$work" "$name" "$name.tar.gz"

    cp -r "$build/static/sources/packages" "$work/$name-libraries"
    pack "$work" "$name-libraries" "$name-libraries.tar"
}

rm -rf "$dist"
mkdir -p "$work"
"$packaging/static/notices.sh" "$build/static/sources" "$version" "$build/page" >"$work/NOTICES"
for arch in "$@"; do
    pack_binary "$arch"
    pack_debian "$arch"
    pack_wheel "$arch"
done
pack_sources
rm -rf "$work"

cd "$dist"
sha256sum -- *.deb *.tar *.tar.gz *.whl >SHA256SUMS
echo "In $dist:"
stat --format '%10s  %n' -- */bin/tailboard *.deb *.tar *.tar.gz *.whl SHA256SUMS
