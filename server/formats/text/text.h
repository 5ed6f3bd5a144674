/* Text logs: tables, JSON and console output. docs/text-logs.md says what is read. */
#ifndef FORMATS_TEXT_TEXT_H
#define FORMATS_TEXT_TEXT_H

#include "formats/format.h"

extern const format text_format;

#endif
