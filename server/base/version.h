#ifndef BASE_VERSION_H
#define BASE_VERSION_H

#define TAILBOARD_VERSION "0.2.0"

#endif
