#!/bin/sh
# package.sh ARCH VERSION ROOT NOTICES OUTDIR
# Makes a Debian package of a static build that is installed under ROOT/usr. It depends on nothing,
# so it suits any release of Debian, Ubuntu or Raspberry Pi OS. Only --notify needs curl.
set -eu

arch=$1
version=$2
root=$3
notices=$4
here=$(dirname "$0")
docs=$root/usr/share/doc/tailboard
maintainer=${MAINTAINER:-The tailboard authors <tailboard@example.org>}

# On Raspberry Pi OS, armhf means ARMv6.
[ "$arch" != armv6 ] || arch=armhf

install -D -m 644 "$notices" "$docs/copyright"
install -D -m 644 "$here/lintian-overrides" "$root/usr/share/lintian/overrides/tailboard"
install -m 644 -t "$docs" docs/*.md
cat >"$docs/changelog" <<TEXT
tailboard ($version) unstable; urgency=medium

  * Release $version.

 -- $maintainer  $(date -uR -d "@$SOURCE_DATE_EPOCH")
TEXT
gzip -9n "$docs/changelog" "$root/usr/share/man/man1/tailboard.1"

install -D -m 755 -t "$root/DEBIAN" "$here/postinst" "$here/prerm" "$here/postrm"
(cd "$root" && find usr -type f | LC_ALL=C sort | xargs md5sum >DEBIAN/md5sums)
cat >"$root/DEBIAN/control" <<TEXT
Package: tailboard
Version: $version
Architecture: $arch
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Recommends: curl
Section: science
Priority: optional
Description: training monitor that reads TensorBoard logs
 tailboard follows the event files that PyTorch, Keras and TensorFlow write,
 keeps every point, and says whether a run is all right and what broke first.
 It serves a dashboard and a JSON API, and also works from a terminal.
 .
 The package has a systemd unit, which it neither enables nor starts.
TEXT

dpkg-deb --root-owner-group -Zxz --build "$root" "$5" >/dev/null
