/* The unit tests that start threads. */
#include "../unit/support.h"

int main(void) {
    return budget_tests() != 0;
}
