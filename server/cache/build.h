/* A checksum of the sources that read logs and save what they find. The Makefile defines it. */
#ifndef CACHE_BUILD_H
#define CACHE_BUILD_H

extern const char BUILD_CHECKSUM[];

#endif
