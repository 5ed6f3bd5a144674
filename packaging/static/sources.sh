#!/bin/sh
# sources.sh FOLDER PACKAGE...
# Fetches Debian source packages into FOLDER/packages, and unpacks each as FOLDER/PACKAGE. They come
# from wherever this system gets its own packages, and apt checks their signatures.
set -eu

folder=$(realpath -m "$1")
shift
scripts=$(realpath "$(dirname "$0")/../../scripts")
state=$folder/apt

private_apt() {
    "$scripts/private-apt.sh" "$state" "$@" -o Dir::Etc::SourceList=/dev/null \
        -o Dir::Etc::SourceParts="$state/sources"
}

# Few systems list source packages, so copy their lists with deb turned into deb-src.
derive_source_lists() {
    list='' parts=''
    eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
    for file in "$list" "$parts"*.list; do
        [ ! -r "$file" ] || sed -nE 's/^\s*deb\s/deb-src /p' "$file"
    done >"$state/sources/system.list"
    for file in "$parts"*.sources; do
        [ ! -r "$file" ] || sed 's/^Types:.*/Types: deb-src/I' "$file" >"$state/sources/${file##*/}"
    done
}

# A mirror may list a version whose files it lacks. The notices name the version that was used.
download() {
    versions=$(private_apt apt-cache showsrc --only-source "$1" | sed -n 's/^Version: //p')
    for version in $(echo "$versions" | sort -ruV); do
        private_apt apt-get source --only-source --download-only "$1=$version" >/dev/null && return
        echo "WARNING: $1 $version is out of reach. An older version may lack its fixes." >&2
        rm -f "$1"_*
    done
    cat "$state/update.log" >&2
    echo "No source of $1 could be fetched." >&2
    return 1
}

echo "Fetching Debian's sources into $folder: $*"
rm -rf "$folder"
mkdir -p "$state/sources" "$folder/packages"
cd "$folder/packages"
derive_source_lists

# Other vendors' repositories often have no sources, which matters only if the download then fails.
private_apt apt-get update >"$state/update.log" 2>&1 || true

for package in "$@"; do
    download "$package"
    dpkg-source -q --no-check --no-copy --extract "$package"_*.dsc "$folder/$package" >/dev/null
done
rm -rf "$state"
