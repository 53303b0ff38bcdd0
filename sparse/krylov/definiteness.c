#include "sparse/krylov/definiteness.h"

#include "base/numeric/noise.h"
#include "sparse/eigen/tall.h"

#include <lapack.h>
#include <math.h>
#include <string.h>

// Each direction is made conjugate to this many before it, since the solves are rough.
enum { MEMORY = 8 };

enum { STEPS_BEFORE_TOO_STIFF = 4, MOST_STEPS = 400, MOST_DIRECTIONS = 200 };

// In the norm of A^-1. With the diagonal D, the load's share of an eigenvector v scatters by
// sqrt(v'D v / v'A v): about 1 for the stiffest motions, and 30 to 1e6 for one that can buckle.
static const double LAST_RESIDUAL = 0.01;

// A smaller x'B x / x'A x cannot be told from 0.
static const double LEAST_CURVATURE = 1e-9;

static const double DEEPEST_SOLVE = 1e-3, UNSYMMETRIC_SOLVE = 0.01, ROUGHEST_SOLVE = 0.2;

typedef struct {
    const fs_system *system;
    double scale;
    fs_definiteness_test *test;
    double *residual, *work;
    fs_tall directions, products; // p, and T'B p; the last MEMORY + 1 in turn
    double curvatures[MEMORY + 1];
    bool stalled; // the corrector has
} descent;

// Sets T'B x, and returns x'A x.
static double multiply(const descent *d, const double *x, double *bx)
{
    const fs_system *system = d->system;
    system->multiply(system->context, x, bx);
    const double energy = fs_sum_of_products(system->size, x, bx);
    d->test->multiply(d->test->context, x, d->work);
    fs_combine(system->size, bx, 1, bx, d->scale, d->work);
    system->reduce(system->context, bx);
    return energy;
}

static void start(const descent *d)
{
    const fs_system *system = d->system;
    const size_t size = system->size;
#pragma omp parallel for if (size > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++)
        d->residual[i] = fs_noise(i) * sqrt(system->diagonal[i]);
    system->reduce(system->context, d->residual);
    if (fs_largest_magnitude(size, d->test->vector) == 0)
        return;
    double *product = fs_tall_column(d->products, 0);
    multiply(d, d->test->vector, product);
    fs_combine(size, d->residual, 1, d->residual, -1, product);
}

// Sets x to about A^-1 times the residual, and gives the residual's norm; NaN if that fails.
static fs_status precondition(const descent *d, const fs_corrector *corrector, double target,
                              double *x, double *norm, fs_error *error)
{
    const fs_system *system = d->system;
    const double largest = fs_largest_magnitude(system->size, d->residual);
    *norm = largest == 0 ? 0 : NAN;
    if (!isnormal(largest))
        return FS_OK;
    const double unit = ldexp(1, ilogb(largest));
    fs_correction correction = {target, 1};
    fs_combine(system->size, x, 1 / unit, d->residual, 0, d->residual);
    FS_TRY(corrector->solve(corrector->context, 1, &x, &correction, error));
    if (correction.reached)
        *norm = sqrt(unit * fs_sum_of_products(system->size, d->residual, x));
    system->expand(system->context, x);
    return FS_OK;
}

// Goes to the least energy along the step's direction, and returns p'B p / p'A p.
static double descend(descent *d, int step)
{
    const size_t size = d->system->size;
    const int place = step % (MEMORY + 1);
    double *p = fs_tall_column(d->directions, place), *bp = fs_tall_column(d->products, place);
    for (int earlier = FS_MAX(step - MEMORY, 0); earlier < step; earlier++) {
        const int k = earlier % (MEMORY + 1);
        const double overlap = fs_sum_of_products(size, p, fs_tall_column(d->products, k));
        fs_combine(size, p, 1, p, -overlap / d->curvatures[k], fs_tall_column(d->directions, k));
    }
    d->system->expand(d->system->context, p);
    const double energy = multiply(d, p, bp),
                 curvature = d->curvatures[place] = fs_sum_of_products(size, p, bp);
    if (curvature > LEAST_CURVATURE * energy) {
        const double length = fs_sum_of_products(size, p, d->residual) / curvature;
        fs_combine(size, d->test->vector, 1, d->test->vector, length, p);
        fs_combine(size, d->residual, 1, d->residual, -length, bp);
    }
    return curvature / energy;
}

static fs_status iterate(descent *d, const fs_corrector *corrector, fs_error *error)
{
    fs_definiteness_test *test = d->test;
    double target = DEEPEST_SOLVE, expected = INFINITY; // of the solve, and of the norm
    for (int step = 0; step < MOST_STEPS; step++) {
        double *direction = fs_tall_column(d->directions, step % (MEMORY + 1)), norm;
        FS_TRY(precondition(d, corrector, target, direction, &norm, error));
        d->stalled = !isfinite(norm);
        if (norm <= LAST_RESIDUAL)
            test->outcome = FS_DEFINITE;
        if (d->stalled || norm <= LAST_RESIDUAL)
            break;
        const double ratio = descend(d, step);
        test->stiffening = fmax(test->stiffening, ratio);
        if (ratio <= LEAST_CURVATURE) {
            test->outcome = FS_INDEFINITE;
            fs_combine(d->system->size, test->vector, 1, direction, 0, direction);
            break;
        }
        if (test->most_stiffening > 0 && test->stiffening > test->most_stiffening &&
            step >= STEPS_BEFORE_TOO_STIFF) {
            test->outcome = FS_TOO_STIFF;
            break;
        }
        // It does not pay to solve more deeply than B differs from A, or than is left to go.
        const double difference =
            fmax(fabs(ratio - 1), norm > 3 * expected ? norm / expected * target : 0);
        expected = norm * fmax(target, fmin(difference, 1));
        target = fmax(difference, LAST_RESIDUAL / (2 * expected));
        target = fmin(fmax(target, DEEPEST_SOLVE), ROUGHEST_SOLVE);
    }
    return FS_OK;
}

// The directions p of Arnoldi's method, their products T'B p, and the problem in their span.
typedef struct {
    double *directions[MOST_DIRECTIONS], *products[MOST_DIRECTIONS];
    double load[MOST_DIRECTIONS], lengths[MOST_DIRECTIONS];
    double matrix[MOST_DIRECTIONS][MOST_DIRECTIONS], mass[MOST_DIRECTIONS][MOST_DIRECTIONS],
        factor[MOST_DIRECTIONS][MOST_DIRECTIONS]; // by columns
} subspace;

static bool has_positive_spectrum(subspace *s, lapack_int order)
{
    const lapack_int lead = MOST_DIRECTIONS, room = lead * lead;
    double real[MOST_DIRECTIONS], imaginary[MOST_DIRECTIONS], divisors[MOST_DIRECTIONS];
    lapack_int failure = 0;
    LAPACK_dggev("N", "N", &order, *s->matrix, &lead, *s->mass, &lead, real, imaginary, divisors,
                 NULL, &lead, NULL, &lead, *s->factor, &room, &failure);
    for (int k = 0; k < order && !failure; k++)
        failure = !(real[k] * divisors[k] > 0);
    return !failure;
}

// The load is the test's vector.
static void take_direction(const descent *d, subspace *s, int j)
{
    const size_t size = d->system->size;
    double *p = s->directions[j], *bp = s->products[j];
    const double scale = 1 / sqrt(multiply(d, p, bp));
    for (size_t i = 0; i < size; i++) {
        p[i] *= scale;
        bp[i] *= scale;
        d->work[i] = d->system->diagonal[i] * p[i];
    }
    s->load[j] = fs_sum_of_products(size, p, d->test->vector);
    for (int i = 0; i <= j; i++) {
        s->mass[i][j] = s->mass[j][i] = fs_sum_of_products(size, s->directions[i], d->work);
        s->matrix[j][i] = fs_sum_of_products(size, s->directions[i], bp);
        s->matrix[i][j] = fs_sum_of_products(size, p, s->products[i]);
    }
}

// Leaves a residual that is square to all directions. False if there is none.
static bool balance_load(const descent *d, subspace *s, lapack_int order)
{
    const lapack_int lead = MOST_DIRECTIONS, one = 1;
    lapack_int pivots[MOST_DIRECTIONS], failure = 0;
    memcpy(s->factor, s->matrix, sizeof s->factor);
    memcpy(s->lengths, s->load, sizeof s->lengths);
    LAPACK_dgesv(&order, &one, *s->factor, &lead, pivots, s->lengths, &lead, &failure);
    for (int k = 0; k < order; k++)
        fs_combine(d->system->size, d->residual, 1, k == 0 ? d->test->vector : d->residual,
                   -s->lengths[k], s->products[k]);
    return !failure;
}

// Arnoldi's method balances the random load only once its directions span every motion that does
// not resist. The eigenvalues are then those of a vibration in these directions, with the diagonal
// as its mass. Those of inverse(A) B would not do: their signs depend on A unless B is symmetric.
static fs_status iterate_unsymmetric(descent *d, const fs_corrector *corrector, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t size = d->system->size;
    subspace *s = FS_NEW(&scratch, subspace, 1);
    FS_CHECK_MEMORY(&scratch, error);
    memcpy(d->test->vector, d->residual, size * sizeof(double));
    for (int j = 0; j < MOST_DIRECTIONS; j++) {
        s->directions[j] = FS_NEW(&scratch, double, size);
        s->products[j] = FS_NEW(&scratch, double, size);
        FS_CHECK_MEMORY(&scratch, error);
        double norm;
        FS_TRY(precondition(d, corrector, UNSYMMETRIC_SOLVE, s->directions[j], &norm, error));
        d->stalled = !isfinite(norm);
        if (norm <= LAST_RESIDUAL)
            d->test->outcome = has_positive_spectrum(s, j) ? FS_DEFINITE : FS_INDEFINITE;
        if (d->stalled || norm <= LAST_RESIDUAL)
            break;
        take_direction(d, s, j);
        if (!balance_load(d, s, j + 1))
            break;
    }
    memset(d->test->vector, 0, size * sizeof(double));
    return FS_OK;
}

static fs_status judge(void *context, const fs_corrector *corrector, bool *stalled, fs_error *error)
{
    descent *d = context;
    start(d);
    FS_TRY((d->test->is_unsymmetric ? iterate_unsymmetric : iterate)(d, corrector, error));
    *stalled = d->stalled;
    return FS_OK;
}

fs_status fs_judge_definiteness(fs_linear_solver *solver, double scale, fs_definiteness_test *test,
                                fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_system *system = &solver->matrix->equations;
    descent d = {system,
                 scale,
                 test,
                 FS_NEW(&scratch, double, system->size),
                 FS_NEW(&scratch, double, system->size),
                 fs_tall_create(&scratch, system->size, MEMORY + 1),
                 fs_tall_create(&scratch, system->size, MEMORY + 1),
                 .stalled = true};
    FS_CHECK_MEMORY(&scratch, error);
    test->outcome = FS_UNPROVEN;
    test->stiffening = 1;
    const fs_solver_task task = {judge, &d, DEEPEST_SOLVE * DEEPEST_SOLVE,
                                 .reports_progress = true};
    fs_setup_begin_case(solver);
    while (d.stalled && solver->next_method != FS_NO_METHOD)
        FS_TRY(fs_setup_run(solver, &task, error));
    return FS_OK;
}
