/* One fuzz target for each parser of ours. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include <stddef.h>
#include <stdint.h>

typedef void fuzz_target(const uint8_t *data, size_t size);

/* NULL for an unknown name. A target aborts where a parser fails without a reason, or gives data that is unsound. */
fuzz_target *fuzz_find_target(const char *name);

#endif
