#include "tests/unit/support/testing.h"

fs_error test_error;

double random_uniform(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return ldexp((double)(*seed >> 11), -53);
}
