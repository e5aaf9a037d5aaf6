/* libFuzzer's entry. The variable CANDELA_FUZZ names the target. */
#include "fuzz/targets.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static fuzz_target *target;
    if (!target)
        target = fuzz_find_target(getenv("CANDELA_FUZZ"));
    if (!target)
        abort();
    target(data, size);
    return 0;
}
