#include "solver/material/stress.h"
#include "tests/unit/support/testing.h"

static fs_vector3 random_direction(uint64_t *seed)
{
    const double x = random_uniform(seed), y = random_uniform(seed), z = random_uniform(seed);
    const fs_vector3 v = {x - 0.5, y - 0.5, z - 0.5};
    return fs_scale(1 / fs_length(v), v);
}

static fs_stress with_random_axes(fs_vector3 principal, uint64_t *seed)
{
    const fs_vector3 first = random_direction(seed),
                     across = fs_cross(first, random_direction(seed));
    const fs_vector3 second = fs_scale(1 / fs_length(across), across);
    const fs_vector3 axes[3] = {first, second, fs_cross(first, second)};
    fs_stress stress = {0};
    for (int i = 0; i < 3; i++) {
        const fs_vector3 n = axes[i];
        const fs_stress dyad = {{n.x * n.x, n.y * n.y, n.z * n.z, n.x * n.y, n.y * n.z, n.x * n.z}};
        fs_stress_accumulate(&stress, fs_component(principal, i), &dyad);
    }
    return stress;
}

static void invariants_survive_turning_and_scaling(void **state)
{
    (void)state;
    const fs_vector3 cases[] = {{3, 1, -2}, {1, 0, 0},        {0, 0, -1},
                                {2, 2, -1}, {1, 0, -1},       {1, 1, 1},
                                {0, 0, 0},  {1, 1e-9, -1e-9}, {1 + 1e-10, 1, 1}};
    const double scales[] = {1, 1e-200, 1e200};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        for (int trial = 0; trial < 300; trial++) {
            const fs_vector3 p = cases[i];
            const double scale = scales[trial % 3];
            const fs_stress stress = with_random_axes(fs_scale(scale, p), &seed);
            const fs_stress_invariants found = fs_stress_invariants_of(&stress);
            const fs_vector3 differences = {p.x - p.y, p.y - p.z, p.z - p.x};
            assert_near(found.von_mises / scale, fs_length(differences) / sqrt(2), 1e-13);
            for (int axis = 0; axis < 3; axis++)
                assert_near(fs_component(found.principal, axis) / scale, fs_component(p, axis),
                            1e-13);
            assert_true(found.principal.x >= found.principal.y);
            assert_true(found.principal.y >= found.principal.z);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(invariants_survive_turning_and_scaling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
