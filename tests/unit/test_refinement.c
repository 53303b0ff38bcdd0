// Refinement on a chain of unit springs between two walls, with good and bad correctors.
#include "base/numeric/host_vector.h"
#include "sparse/krylov/refinement.h"
#include "tests/unit/support/matrices.h"

#include <omp.h>

enum { SIZE = 200 };
static const double TOLERANCE = 1e-6;

static void multiply(void *context, const double *x, double *y)
{
    (void)context;
    for (int i = 0; i < SIZE; i++)
        y[i] = 2 * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < SIZE ? x[i + 1] : 0);
}

static void hold_nothing(void *context, double *x)
{
    (void)context, (void)x;
}

// Gaussian elimination for the first `count` unknowns, with the others held.
static void solve_chain(int count, double *x)
{
    for (int i = 1; i < count; i++)
        x[i] += x[i - 1] * i / (i + 1);
    for (int i = SIZE - 1; i >= 0; i--)
        x[i] = i >= count ? 0 : (x[i] + (i + 1 < count ? x[i + 1] : 0)) * (i + 1) / (i + 2);
}

// Starts zeroed for an exact corrector. All but one that gives up claim to have met their target.
typedef struct {
    int good_calls; // before the faults begin
    double scale_error, noise;
    int ignored_unknowns;
    bool returns_residual, gives_up;
    fs_status status;
    uint64_t seed;
} faults;

static fs_status correct(void *context, int count, double *const vectors[],
                         fs_correction *correction, fs_error *error)
{
    assert_int_equal(count, 1);
    double *vector = vectors[0];
    faults *f = context, slight = {.noise = 1e-3};
    correction->error = correction->target;
    correction->reached = !f->gives_up;
    if (f->good_calls-- > 0)
        f = &slight;
    if (!f->returns_residual)
        solve_chain(SIZE - f->ignored_unknowns, vector);
    const double largest = fs_largest_magnitude(SIZE, vector);
    for (int i = 0; i < SIZE; i++)
        vector[i] = (1 + f->scale_error) * vector[i] +
                    f->noise * largest / SIZE * (2 * random_uniform(&f->seed) - 1);
    return FS_FAIL(error, f->status, "the corrector broke");
}

static fs_status refine(faults f, const double *load, fs_refinement *refinement)
{
    double diagonal[SIZE];
    for (int i = 0; i < SIZE; i++)
        diagonal[i] = 2;
    const fs_system system = {SIZE, multiply, hold_nothing, hold_nothing, .diagonal = diagonal};
    *refinement =
        (fs_refinement){FS_NEW(&test_pool, double, SIZE), FS_NEW(&test_pool, double, SIZE), load};
    return fs_refine(&system, &(fs_corrector){correct, &f, .patience = 40}, TOLERANCE, 1,
                     refinement, &test_error);
}

// Whatever the corrector does, the solution stays finite, and is right if it is said to be.
static bool converges(faults f, double load_size)
{
    double *load = random_numbers(&f.seed, SIZE), exact[SIZE];
    for (int i = 0; i < SIZE; i++)
        exact[i] = load[i] = load_size * (load[i] + 0.5);
    solve_chain(SIZE, exact);
    fs_refinement refinement;
    assert_ok(refine(f, load, &refinement));
    assert_int_equal(refinement.converged, refinement.error <= TOLERANCE);
    assert_all_near(SIZE, refinement.solution, exact, refinement.converged ? 2 * TOLERANCE : 10);
    return refinement.converged;
}

static void sound_correctors_converge_for_loads_of_any_size(void **state)
{
    (void)state;
    for (int power = -100; power <= 100; power += 50) {
        assert_true(converges((faults){0}, pow(10, power)));
        assert_true(converges((faults){.noise = 0.05}, pow(10, power)));
    }
    assert_true(converges((faults){0}, 0));
}

static void useless_corrections_never_converge(void **state)
{
    (void)state;
    for (int good_calls = 0; good_calls < 2; good_calls++) {
        assert_false(converges((faults){good_calls, .scale_error = -1}, 1));
        assert_false(converges((faults){good_calls, .scale_error = NAN}, 1));
        assert_false(converges((faults){good_calls, .scale_error = INFINITY}, 1));
        assert_false(converges((faults){good_calls, .noise = 1, .gives_up = true}, 1));
    }
}

static void overstated_accuracy_is_not_believed(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 30; seed++)
        for (int good_calls = 0; good_calls < 2; good_calls++) {
            converges((faults){good_calls, .scale_error = -1 + 1e-9, .noise = 1e-9, .seed = seed},
                      1);
            converges((faults){good_calls, .scale_error = -2, .noise = 1, .seed = seed}, 1);
            converges((faults){good_calls, .scale_error = 1e6, .noise = 1e6, .seed = seed}, 1);
            converges((faults){good_calls, .noise = 100, .seed = seed}, 1);
            converges((faults){good_calls, .returns_residual = true, .seed = seed}, 1);
        }
}

// Its corrections shrink quickly, while the forces on the rest stay out of balance.
static void a_corrector_that_skips_unknowns_never_converges(void **state)
{
    (void)state;
    assert_false(converges((faults){.ignored_unknowns = SIZE / 2, .noise = 1e-3}, 1));
}

static void a_load_that_is_not_a_number_never_converges(void **state)
{
    (void)state;
    for (int at = 0; at < SIZE; at++) {
        double *load = FS_NEW(&test_pool, double, SIZE);
        load[at] = NAN;
        fs_refinement refinement;
        assert_ok(refine((faults){0}, load, &refinement));
        assert_false(refinement.converged);
    }
}

static void a_failing_corrector_is_reported(void **state)
{
    (void)state;
    uint64_t seed = 1;
    fs_refinement refinement;
    assert_int_equal(
        refine((faults){1, .status = FS_MACHINE_FAILED}, random_numbers(&seed, SIZE), &refinement),
        FS_MACHINE_FAILED);
    assert_message("the corrector broke");
    assert_false(refinement.converged);
}

static void sums_are_the_same_for_any_thread_count(void **state)
{
    (void)state;
    enum { LONG = 100003 };
    uint64_t seed = 2;
    double *x = random_numbers(&seed, LONG), *y = random_numbers(&seed, LONG), sums[2];
    x[LONG / 2] = -7;
    const int usual = omp_get_max_threads();
    for (int run = 0; run < 2; run++) {
        omp_set_num_threads(1 + 2 * run);
        sums[run] = fs_sum_of_products(LONG, x, y);
        assert_near(fs_largest_magnitude(LONG, x), 7, 0);
    }
    omp_set_num_threads(usual);
    assert_near(sums[0], plain_dot(LONG, x, y), 1e-9);
    assert_near(sums[1], sums[0], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_HOST(sound_correctors_converge_for_loads_of_any_size),
        ON_HOST(useless_corrections_never_converge),
        ON_HOST(overstated_accuracy_is_not_believed),
        ON_HOST(a_corrector_that_skips_unknowns_never_converges),
        ON_HOST(a_load_that_is_not_a_number_never_converges),
        ON_HOST(a_failing_corrector_is_reported),
        ON_HOST(sums_are_the_same_for_any_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
