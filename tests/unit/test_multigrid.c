// Conjugate gradients and multigrid on Poisson's equation, which shares nothing with elasticity.
#include "sparse/multigrid/multigrid.h"
#include "tests/unit/support/matrices.h"

static fs_status leave_as_it_is(void *context, fs_device *device, fs_vector *residual,
                                fs_vector *result, fs_error *error)
{
    (void)context, (void)error;
    FS_ASSIGN(device, result, fs_times(1, residual));
    return FS_OK;
}

static fs_preconditioner make_multigrid(int side)
{
    fs_block_matrix matrix = poisson_matrix(side, 1, true);
    const fs_near_null_space constant = {1, 1, FS_NEW(&test_pool, double, side *side)};
    for (int i = 0; i < side * side; i++)
        constant.values[i] = 1;
    fs_multigrid *multigrid = FS_NEW(&test_pool, fs_multigrid, 1);
    assert_ok(
        fs_multigrid_end_by_aggregation(&test_pool, multigrid, &matrix, &constant, &test_error));
    return fs_multigrid_preconditioner(multigrid);
}

static fs_cg *start_cg(fs_device *device, const fs_block_matrix *blocks,
                       fs_preconditioner preconditioner, const double *load)
{
    fs_cg *cg = NULL;
    assert_ok(fs_cg_create(&test_pool, &sparse_test_matrix(*blocks, 1, 1)->matrix, preconditioner,
                           1, &cg, &test_error));
    float *residual = fs_cg_restart(cg, device);
    for (fs_index i = 0; i < blocks->pattern.count; i++)
        residual[i] = (float)load[i];
    return cg;
}

// Iterates until the estimated error is small, and checks the true error in the energy norm.
static fs_cg *solve_poisson(fs_device *device, int side, fs_preconditioner preconditioner)
{
    const double target = 1e-4;
    const size_t size = (size_t)side * side;
    uint64_t seed = 1;
    const fs_block_matrix blocks = poisson_matrix(side, 1, true);
    double *exact = random_numbers(&seed, size);
    for (size_t i = 0; i < size; i++)
        exact[i] +=
            side * sin(3.14 * (double)(i % side) / side) * sin(3.14 * (double)i / (double)size);
    const double *load = multiply_blocks(&blocks, exact), energy = plain_dot(size, exact, load);
    fs_cg *cg = start_cg(device, &blocks, preconditioner, load);
    do {
        assert_ok(fs_cg_step(cg, device, &test_error));
        assert_false(cg->columns->broke_down);
        assert_in_range(cg->steps, 1, 200);
    } while (fs_cg_error(cg, 0, target) > target);
    assert_near(cg->columns->energy, energy, 1e-4 * energy);

    const float *high = read_values(device, &cg->solution.values),
                *low = read_values(device, &cg->solution_remainder.values);
    double *error = FS_NEW(&test_pool, double, size);
    for (size_t i = 0; i < size; i++)
        error[i] = exact[i] - high[i] - low[i];
    assert_near(sqrt(plain_dot(size, error, multiply_blocks(&blocks, error)) / energy), 0,
                3 * target);
    return cg;
}

static void plain_cg_finds_the_solution_and_the_spectrum(void **state)
{
    enum { SIDE = 20 };
    double smallest = 0, largest = 0;
    fs_cg_spectrum(solve_poisson(*state, SIDE, (fs_preconditioner){leave_as_it_is})->columns,
                   &smallest, &largest);
    const double spread = 4 * cos(acos(-1) / (SIDE + 1));
    assert_near(smallest, 4 - spread, 1e-3);
    assert_near(largest, 4 + spread, 0.1);
}

static void cg_notices_an_indefinite_matrix(void **state)
{
    const fs_block_matrix blocks = poisson_matrix(2, 1, true);
    blocks.values[0] = -4;
    fs_cg *cg = start_cg(*state, &blocks, (fs_preconditioner){leave_as_it_is}, (double[4]){1});
    assert_ok(fs_cg_step(cg, *state, &test_error));
    assert_true(cg->columns->broke_down);
    assert_true(fs_cg_error(cg, 0, 1e-3) >= 1);
}

// Without multigrid, six times the side takes six times the iterations.
static void multigrid_iterations_do_not_grow_with_the_grid(void **state)
{
    const int few = solve_poisson(*state, 32, make_multigrid(32))->steps;
    assert_in_range(few, 1, 10);
    assert_in_range(solve_poisson(*state, 192, make_multigrid(192))->steps, 1, few + 2);
}

static void the_cycle_is_symmetric_and_positive(void **state)
{
    enum { SIDE = 70, SIZE = SIDE * SIDE };
    uint64_t seed = 2;
    const fs_preconditioner cycle = make_multigrid(SIDE);
    fs_vector *given = new_vector(SIZE, 1, 1), *result = new_vector(SIZE, 1, 1);
    double *x[2], *y[2];
    for (int n = 0; n < 2; n++) {
        x[n] = random_numbers(&seed, SIZE);
        y[n] = FS_NEW(&test_pool, double, SIZE);
        write_values(*state, &given->values, x[n]);
        assert_ok(cycle.apply(cycle.context, *state, given, result, &test_error));
        const float *values = read_values(*state, &result->values);
        for (int i = 0; i < SIZE; i++)
            y[n][i] = values[i];
        assert_true(plain_dot(SIZE, x[n], y[n]) > 0);
    }
    assert_near(plain_dot(SIZE, x[0], y[1]), plain_dot(SIZE, x[1], y[0]),
                1e-5 * plain_dot(SIZE, x[0], y[0]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(plain_cg_finds_the_solution_and_the_spectrum),
        ON_BOTH_DEVICES(cg_notices_an_indefinite_matrix),
        ON_BOTH_DEVICES(multigrid_iterations_do_not_grow_with_the_grid),
        ON_BOTH_DEVICES(the_cycle_is_symmetric_and_positive),
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
