// What several tests of stability come to together.
#include "solver/analysis/modes/stability.h"
#include "tests/unit/support/matrices.h"

static fs_stability buckling_at(fs_pool *pool, double factor)
{
    return (fs_stability){FS_BUCKLES, .factor = factor, FS_NEW(pool, fs_vector3, 1)};
}

static fs_stability_outcome with_stall(double factor, bool stalls_first)
{
    FS_SCRATCH(pool);
    const fs_stability tests[] = {buckling_at(&pool, factor), {FS_UNTESTED}};
    fs_stability all = {FS_STABLE};
    fs_merge_stability(&pool, &all, tests[stalls_first]);
    fs_merge_stability(&pool, &all, tests[!stalls_first]);
    fs_merge_stability(&pool, &all, (fs_stability){FS_STABLE});
    assert_true(all.factor == factor);
    return all.outcome;
}

static void only_certain_buckling_makes_up_for_a_stall(void **state)
{
    (void)state;
    for (int stalls_first = 0; stalls_first < 2; stalls_first++) {
        assert_int_equal(with_stall(5, stalls_first), FS_UNTESTED);
        assert_int_equal(with_stall(0.5, stalls_first), FS_BUCKLES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_certain_buckling_makes_up_for_a_stall)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
