/* Makes a program believe that its processor has no optional instructions. */
#ifndef ARM_NO_CRC_H
#define ARM_NO_CRC_H

#include <sys/auxv.h>

#define getauxval(type) ((type) == AT_HWCAP || (type) == AT_HWCAP2 ? 0 : getauxval(type))

#endif
