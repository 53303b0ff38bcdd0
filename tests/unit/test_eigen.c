// The eigensolver on pencils whose eigenvalues are known, with multigrid as its corrector.
#include "sparse/eigen/eigen.h"
#include "sparse/krylov/iterative.h"
#include "sparse/multigrid/multigrid.h"
#include "tests/unit/support/matrices.h"

#include <omp.h>
#include <stdlib.h>

static const double TOLERANCE = 1e-6;

// With Poisson's matrix L: A = I - mixed * L and B = L - softening * I. So an eigenvalue s of L
// gives mu = sign * (1 - mixed * s) / (s - softening).
typedef struct {
    int side;
    double sign, mixed, softening;
    fs_block_matrix poisson;
} problem;

static void apply_poisson(void *context, const double *x, double *y)
{
    const problem *p = context;
    memset(y, 0, (size_t)p->side * p->side * sizeof *y);
    fs_block_matrix_accumulate(&p->poisson, 1, x, y);
}

static void multiply(void *context, const double *x, double *ax, double *bx)
{
    const problem *p = context;
    apply_poisson(context, x, bx);
    for (int i = 0; i < p->side * p->side; i++) {
        ax[i] = p->sign * (x[i] - p->mixed * bx[i]);
        bx[i] -= p->softening * x[i];
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it has the type of one that holds something
static void hold_nothing(void *context, double *x)
{
    (void)context, (void)x;
}

static bool always(void *context, int iterations, double error)
{
    (void)context, (void)iterations, (void)error;
    return true;
}

static fs_spectrum room_for(int count, int size)
{
    double **vectors = FS_NEW(&test_pool, double *, count);
    for (int j = 0; j < count; j++)
        vectors[j] = FS_NEW(&test_pool, double, size);
    return (fs_spectrum){0, FS_NEW(&test_pool, double, count), vectors};
}

static fs_spectrum find(fs_device *device, problem *p, int count, int columns)
{
    const int size = p->side * p->side;
    p->poisson = poisson_matrix(p->side, 1, true);
    const fs_near_null_space constant = {1, 1, FS_NEW(&test_pool, double, size)};
    for (int i = 0; i < size; i++)
        constant.values[i] = 1;
    fs_multigrid *multigrid = FS_NEW(&test_pool, fs_multigrid, 1);
    assert_ok(fs_multigrid_end_by_aggregation(&test_pool, multigrid, &p->poisson, &constant,
                                              &test_error));
    fs_iteration iteration = {&test_pool, &sparse_test_matrix(p->poisson, 1, 1)->matrix,
                              fs_multigrid_preconditioner(multigrid), device, .go_on = always};
    const fs_corrector corrector = fs_iterative_corrector(&iteration);
    const fs_system system = {size, apply_poisson, hold_nothing, hold_nothing, p, constant.values};
    const fs_pencil pencil = {&system, multiply,  p,
                              count,   TOLERANCE, p->mixed != 0 || p->sign < 0 ? 1000 : 0,
                              0.1,     columns};
    fs_spectrum spectrum = room_for(count, size);
    assert_ok(fs_find_spectrum(&pencil, &corrector, NULL, &spectrum, &test_error));
    assert_true(spectrum.converged);
    return spectrum;
}

static int descending(const void *a, const void *b)
{
    return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static void check(const problem *p, fs_spectrum spectrum, int count)
{
    const int size = p->side * p->side;
    double *exact = FS_NEW(&test_pool, double, size), *ax = FS_NEW(&test_pool, double, size),
           *bx = FS_NEW(&test_pool, double, size);
    for (int i = 0; i < size; i++) {
        const int along = 1 + i % p->side, across = 1 + i / p->side;
        const double angle = acos(-1) / (p->side + 1),
                     s = 4 - 2 * cos(along * angle) - 2 * cos(across * angle);
        exact[i] = p->sign * (1 - p->mixed * s) / (s - p->softening);
    }
    qsort(exact, size, sizeof *exact, descending);
    assert_int_equal(spectrum.count, count);
    for (int j = 0; j < count; j++) {
        assert_near(spectrum.values[j], exact[j], TOLERANCE * exact[j]);
        multiply((void *)p, spectrum.vectors[j], ax, bx);
        assert_near(plain_dot(size, spectrum.vectors[j], ax), exact[j], TOLERANCE * exact[j]);
        for (int i = 0; i < count; i++)
            assert_near(plain_dot(size, spectrum.vectors[i], bx), i == j, 1e-8);
    }
}

// Most of a square's eigenvalues are double.
static void no_repeated_value_is_skipped(void **state)
{
    problem p = {30, 1};
    check(&p, find(*state, &p, 10, FS_COLUMNS), 10);
}

static void any_count_in_blocks_or_singly(void **state)
{
    for (int count = 1; count < 45; count += 7) {
        problem p = {26, 1, .softening = 0.02};
        check(&p, find(*state, &p, count, count % 2 ? FS_COLUMNS : 1), count);
    }
}

static void a_small_problem_gives_all_that_it_has(void **state)
{
    for (int side = 1; side <= 5; side++) {
        problem p = {side, 1};
        check(&p, find(*state, &p, 20, FS_COLUMNS), FS_MIN(20, side * side));
    }
}

// L's lowest eigenvalues are 0.021, 0.051 twice, 0.082 and 0.102 twice.
static void positive_values_run_out(void **state)
{
    problem p = {30, 1, .mixed = 1 / 0.09};
    check(&p, find(*state, &p, 6, FS_COLUMNS), 4);
    p = (problem){30, -1};
    check(&p, find(*state, &p, 3, FS_COLUMNS), 0);
}

// The highest eigenvalues of L lie close, and the negative end is a hundred times farther.
static void positive_values_are_found_beside_larger_negative_ones(void **state)
{
    problem p = {8, -1, .mixed = 1 / 6.0};
    check(&p, find(*state, &p, 3, FS_COLUMNS), 3);
}

enum { CLUSTER = 60, DIAGONAL_SIZE = 4 * CLUSTER };

static double clustered_value(int i)
{
    const int group = i / CLUSTER;
    return (1 - 5e-4 * pow((double)(i % CLUSTER) / CLUSTER, 2)) / pow(1 + group, 2);
}

static void multiply_clustered(void *context, const double *x, double *ax, double *bx)
{
    (void)context;
    for (int i = 0; i < DIAGONAL_SIZE; i++) {
        ax[i] = clustered_value(i) * x[i];
        bx[i] = x[i];
    }
}

static fs_status solve_roughly(void *context, int count, double *const vectors[],
                               fs_correction corrections[], fs_error *error)
{
    (void)context, (void)error;
    for (int c = 0; c < count; c++) {
        corrections[c].reached = true;
        for (int i = 0; vectors[c] && i < DIAGONAL_SIZE; i++)
            vectors[c][i] *= 1 + 0.2 * sin(1.7 * i);
    }
    return FS_OK;
}

static void a_cluster_wider_than_the_block_is_resolved(void **state)
{
    (void)state;
    double *ones = FS_NEW(&test_pool, double, DIAGONAL_SIZE);
    for (int i = 0; i < DIAGONAL_SIZE; i++)
        ones[i] = 1;
    const fs_system system = {DIAGONAL_SIZE, NULL, hold_nothing, hold_nothing, NULL, ones};
    const fs_pencil pencil = {&system, multiply_clustered, NULL, 3, TOLERANCE, 0, 0.2, FS_COLUMNS};
    fs_spectrum spectrum = room_for(3, DIAGONAL_SIZE);
    assert_ok(
        fs_find_spectrum(&pencil, &(fs_corrector){solve_roughly}, NULL, &spectrum, &test_error));
    assert_int_equal(spectrum.count, 3);
    for (int j = 0; j < 3; j++)
        assert_near(spectrum.values[j], clustered_value(j), TOLERANCE);
}

static void an_indefinite_right_side_is_noticed(void **state)
{
    problem p = {30, 1, .softening = 0.0215};
    assert_true(find(*state, &p, 3, FS_COLUMNS).b_is_indefinite);
}

static void the_bits_do_not_depend_on_the_thread_count(void **state)
{
    const int usual = omp_get_max_threads();
    problem p = {80, 1};
    omp_set_num_threads(1);
    const fs_spectrum one = find(*state, &p, 5, FS_COLUMNS);
    omp_set_num_threads(3);
    const fs_spectrum three = find(*state, &p, 5, FS_COLUMNS);
    omp_set_num_threads(usual);
    assert_memory_equal(one.vectors[4], three.vectors[4], sizeof(double[80 * 80]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH_DEVICES(no_repeated_value_is_skipped),
        ON_DEVICE(any_count_in_blocks_or_singly, use_cpu),
        ON_BOTH_DEVICES(a_small_problem_gives_all_that_it_has),
        ON_BOTH_DEVICES(positive_values_run_out),
        ON_BOTH_DEVICES(positive_values_are_found_beside_larger_negative_ones),
        ON_DEVICE(a_cluster_wider_than_the_block_is_resolved, use_cpu),
        ON_BOTH_DEVICES(an_indefinite_right_side_is_noticed),
        ON_DEVICE(the_bits_do_not_depend_on_the_thread_count, use_cpu),
    };
    return cmocka_run_group_tests(tests, NULL, close_devices);
}
