// Davidson's method for M x = mu B x without symmetry. The basis is orthonormal under the set-up's
// matrix A, and grows by the answers of A to the residuals.
#include "solver/analysis/modes/true_pairs.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/noise.h"
#include "solver/analysis/stability/rough_solve.h"

#include <lapack.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 100, ROUNDS_BETWEEN_RESTARTS = 4, GUARDS = 3, LEAST_ROOM = 120 };

// Of a direction's length: less that is new is rounding.
static const double LEAST_NEW_SHARE = 1e-7;

// Values that differ by a smaller share count as one repeated value. The mesh's flaws can make such
// a pair slightly complex.
static const double CLUSTER = 2e-3;

// The residual of a pair that only guards the others.
static const double GUARD_TOLERANCE = 0.01;

// Over the least value that counts: with a smaller residual, no such value is still to come.
static const double RESIDUAL_OF_NONE = 1e-4;

// In the first guess of each mode, in the norm of A.
static const double SHARE_OF_NOISE = 0.3;

typedef struct {
    double real, imaginary;
    int column; // of its weights; a complex pair has its real and imaginary part side by side
} ritz_value;

typedef struct {
    fs_tangent *tangent;
    const fs_true_problem *problem;
    size_t size;
    lapack_int room, order;
    double **basis, **by_m, **by_b;
    double *m, *b, *factor, *quotient, *weights; // of that order, by columns of that room
    double *real, *imaginary;
    lapack_int *pivots;
    ritz_value *values;
    double *work;
} search;

static double dot(const search *s, const double *x, const double *y)
{
    return fs_sum_of_products(s->size, x, y);
}

static double *column_of(const search *s, double *matrix, int column)
{
    return matrix + (size_t)s->room * (size_t)column;
}

// Sets the product with A, and returns x'A x.
static double energy_of(const search *s, const double *x, double *ax)
{
    fs_multiply_elasticity(s->tangent->solver, (const fs_vector3 *)x, (fs_vector3 *)ax);
    return dot(s, x, ax);
}

// Takes in the vector that follows the basis, unless nothing of it is new.
static void extend(search *s)
{
    const int last = s->order;
    double *x = s->basis[last], *bx = s->by_b[last];
    const double whole = energy_of(s, x, bx);
    double left = whole;
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < last; i++)
            fs_combine(s->size, x, 1, x, -dot(s, s->basis[i], bx), s->basis[i]);
        left = energy_of(s, x, bx);
    }
    if (!(left > LEAST_NEW_SHARE * LEAST_NEW_SHARE * whole))
        return;
    fs_combine(s->size, x, 1 / sqrt(left), x, 0, x);
    memset(s->work, 0, s->size * sizeof(double));
    s->problem->multiply(s->problem->context, x, s->by_m[last], s->work);
    fs_combine(s->size, bx, 1 / sqrt(left), bx, 1, s->work);
    for (int i = 0; i <= last; i++) {
        column_of(s, s->m, last)[i] = dot(s, s->basis[i], s->by_m[last]);
        column_of(s, s->m, i)[last] = dot(s, x, s->by_m[i]);
        column_of(s, s->b, last)[i] = dot(s, s->basis[i], bx);
        column_of(s, s->b, i)[last] = dot(s, x, s->by_b[i]);
    }
    s->order++;
}

static void restart(search *s, const fs_eigenpairs *pairs)
{
    s->order = 0;
    for (int j = 0; j < pairs->count; j++) {
        memcpy(s->basis[s->order], pairs->vectors[j], s->size * sizeof(double));
        extend(s);
    }
}

static int compare_values(const void *left, const void *right)
{
    const ritz_value *a = left, *b = right;
    return a->real != b->real ? (a->real < b->real) - (a->real > b->real) : a->column - b->column;
}

// The eigenpairs within the basis, the wanted ones first. False if LAPACK fails.
static bool project(search *s)
{
    const lapack_int area = s->room * s->room;
    lapack_int failure = 0;
    memcpy(s->factor, s->b, (size_t)area * sizeof(double));
    memcpy(s->quotient, s->m, (size_t)area * sizeof(double));
    LAPACK_dgesv(&s->order, &s->order, s->factor, &s->room, s->pivots, s->quotient, &s->room,
                 &failure);
    if (!failure)
        LAPACK_dgeev("N", "V", &s->order, s->quotient, &s->room, s->real, s->imaginary, NULL,
                     &s->room, s->weights, &s->room, s->factor, &area, &failure);
    for (int k = 0; k < s->order; k++)
        s->values[k] = (ritz_value){s->real[k], s->imaginary[k], k};
    qsort(s->values, (size_t)s->order, sizeof *s->values, compare_values);
    return !failure;
}

// sum += factor times the combination of the first `order` vectors with a column of weights
static void add_combination(const search *s, int order, double *const vectors[], int column,
                            double factor, double *sum)
{
    for (int i = 0; i < order; i++)
        fs_combine(s->size, sum, 1, sum, factor * column_of(s, s->weights, column)[i], vectors[i]);
}

// Sets x to about the answer of A to the forces in `work`, which this uses up. Gives x'A x.
static fs_status answer(const search *s, double *x, double *energy, fs_error *error)
{
    fs_tangent *t = s->tangent;
    memset(x, 0, s->size * sizeof(double));
    FS_TRY(fs_solve_roughly(t->solver, s->problem->step, FS_ROUGH_TOLERANCE, (fs_vector3 *)s->work,
                            (fs_vector3 *)x, error));
    t->iterations += fs_linear_solver_report(t->solver->linear).iterations;
    *energy = energy_of(s, x, s->work);
    return FS_OK;
}

// Appends the answer to a pair's residual if that exceeds the tolerance, and gives its relative
// size.
static fs_status correct(search *s, int order, ritz_value value, double tolerance, double *residual,
                         fs_error *error)
{
    memset(s->work, 0, s->size * sizeof(double));
    const double size = hypot(value.real, value.imaginary);
    add_combination(s, order, s->by_m, value.column, 1 / size, s->work);
    add_combination(s, order, s->by_b, value.column, -value.real / size, s->work);
    if (value.imaginary != 0)
        add_combination(s, order, s->by_b, value.column + (value.imaginary > 0 ? 1 : -1),
                        value.imaginary / size, s->work);
    double energy;
    FS_TRY(answer(s, s->basis[s->order], &energy, error));
    *residual = energy > 0 ? sqrt(energy) : INFINITY;
    if (*residual > tolerance)
        extend(s);
    return FS_OK;
}

// x'B y for two columns of weights.
static double product_of(const search *s, int order, const double *x, const double *y)
{
    double sum = 0;
    for (int j = 0; j < order; j++)
        sum += y[j] * fs_sum_of_products((size_t)order, x, column_of(s, s->b, j));
    return sum;
}

// Those of a cluster are made square to each other, and each gets x'B x = 1.
static void take_pairs(const search *s, int order, fs_eigenpairs *pairs)
{
    for (int j = 0; j < pairs->count; j++) {
        const ritz_value value = s->values[j];
        double *y = column_of(s, s->weights, value.column), *x = (double *)pairs->vectors[j];
        for (int i = j - 1; i >= 0 && s->values[i].real - value.real < CLUSTER * value.real; i--) {
            const double *other = column_of(s, s->weights, s->values[i].column);
            fs_combine((size_t)order, y, 1, y,
                       -product_of(s, order, other, y) / product_of(s, order, other, other), other);
        }
        memset(x, 0, s->size * sizeof(double));
        add_combination(s, order, s->basis, value.column,
                        1 / sqrt(fabs(product_of(s, order, y, y))), x);
        pairs->values[j] = value.real;
    }
}

static fs_correction_outcome judge(const search *s, int count)
{
    for (const ritz_value *value = s->values; value < s->values + count; value++)
        if (!(fabs(value->imaginary) < CLUSTER * value->real))
            return FS_PAIRS_FLUTTER;
    return FS_PAIRS_ARE_TRUE;
}

// The stand-in may lack a low mode altogether, which can only grow from a seed.
static fs_status add_noise(search *s, fs_eigenpairs *pairs, fs_error *error)
{
    for (int j = 0; j < pairs->count; j++) {
        double *x = (double *)pairs->vectors[j], *noise = s->basis[0], energy;
        for (size_t i = 0; i < s->size; i++)
            s->work[i] = fs_noise(s->size * (size_t)j + i);
        FS_TRY(answer(s, noise, &energy, error));
        const double own = energy_of(s, x, s->work);
        if (energy > 0)
            fs_combine(s->size, x, 1, x, own > 0 ? SHARE_OF_NOISE * sqrt(own / energy) : 1, noise);
    }
    return FS_OK;
}

static void multiply_by_correction(void *context, const double *x, double *cx)
{
    const search *s = context;
    memset(cx, 0, s->size * sizeof(double));
    s->problem->multiply(s->problem->context, x, s->by_m[0], cx);
}

static fs_status test_stability(search *s, bool *is_stable, bool *is_unstable, fs_error *error)
{
    fs_solver *solver = s->tangent->solver;
    fs_definiteness_test test = {multiply_by_correction, s, .vector = s->work, true};
    const fs_status status = fs_test_definiteness(solver->linear, &test, error);
    *is_stable = test.outcome == FS_DEFINITE;
    *is_unstable = test.outcome == FS_INDEFINITE;
    return fs_agree(solver->cluster, fs_solver_explain(solver, s->problem->step, status, error),
                    error);
}

static int count_wanted(const search *s)
{
    int count = 1;
    while (count < FS_MIN(s->problem->count, s->order) && s->values[count].real > s->problem->least)
        count++;
    return count;
}

// Sets the count of the pairs that have converged, unless it stalls.
static fs_status iterate(search *s, fs_eigenpairs *pairs, int *count, fs_error *error)
{
    const double tolerance = s->tangent->request->step->solver_tolerance;
    bool is_stable;
    FS_TRY(test_stability(s, &is_stable, &pairs->is_unstable, error));
    if (!is_stable)
        return FS_OK;
    FS_TRY(add_noise(s, pairs, error));
    restart(s, pairs);
    for (int round = 0; round < MOST_ROUNDS && s->order >= pairs->count && project(s); round++) {
        const int order = s->order, wanted = count_wanted(s);
        if (order + pairs->count > s->room) {
            take_pairs(s, order, pairs);
            restart(s, pairs);
            continue;
        }
        double worst = 0;
        for (int j = 0; j < FS_MIN(wanted + GUARDS, pairs->count); j++) {
            double residual;
            FS_TRY(correct(s, order, s->values[j], j < wanted ? tolerance : GUARD_TOLERANCE,
                           &residual, error));
            worst = j < wanted ? fmax(worst, residual) : worst;
        }
        const double first = fabs(s->values->real), least = s->problem->least;
        if (first < least && worst * first < RESIDUAL_OF_NONE * least) {
            *count = 0;
            break;
        }
        if (worst <= tolerance) {
            take_pairs(s, order, pairs);
            pairs->solve.solver_error = worst;
            *count = wanted;
            break;
        }
    }
    return FS_OK;
}

// Further vectors are zero.
static fs_status lengthen(fs_pool *pool, size_t size, int count, fs_eigenpairs *pairs,
                          fs_error *error)
{
    fs_vector3 **vectors = FS_NEW(pool, fs_vector3 *, count);
    pairs->values = FS_NEW(pool, double, count);
    for (int j = 0; vectors && j < count; j++)
        vectors[j] = j < pairs->count ? pairs->vectors[j] : FS_NEW(pool, double, size);
    FS_CHECK_MEMORY(pool, error);
    pairs->vectors = vectors;
    pairs->count = count;
    return FS_OK;
}

static double **new_vectors(fs_pool *pool, const search *s)
{
    double **vectors = FS_NEW(pool, double *, s->room);
    for (int i = 0; vectors && i < s->room; i++)
        vectors[i] = FS_NEW(pool, double, s->size);
    return vectors;
}

fs_status fs_correct_pairs(fs_tangent *t, fs_pool *pool, const fs_true_problem *problem,
                           fs_eigenpairs *pairs, fs_correction_outcome *outcome, fs_error *error)
{
    FS_SCRATCH(scratch);
    const int kept = problem->count + GUARDS;
    search s = {t, problem, 3 * (size_t)fs_model_node_count(problem->step->model),
                FS_MAX((1 + ROUNDS_BETWEEN_RESTARTS) * kept, LEAST_ROOM)};
    s.basis = new_vectors(&scratch, &s);
    s.by_m = new_vectors(&scratch, &s);
    s.by_b = new_vectors(&scratch, &s);
    double **matrices[] = {&s.m, &s.b, &s.factor, &s.quotient, &s.weights};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; i++)
        *matrices[i] = FS_NEW(&scratch, double, (size_t)s.room *(size_t)s.room);
    s.real = FS_NEW(&scratch, double, s.room);
    s.imaginary = FS_NEW(&scratch, double, s.room);
    s.pivots = FS_NEW(&scratch, lapack_int, s.room);
    s.values = FS_NEW(&scratch, ritz_value, s.room);
    s.work = FS_NEW(&scratch, double, s.size);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(lengthen(pool, s.size, kept, pairs, error));
    FS_TRY(fs_set_up_elasticity(t->solver, problem->step, error));
    int count = -1;
    t->frees_rims = true;
    const fs_status status = iterate(&s, pairs, &count, error);
    t->frees_rims = false;
    *outcome = count >= 0 ? judge(&s, count) : FS_PAIRS_STALL;
    while (pairs->count > FS_MAX(count, 0))
        fs_release(pool, pairs->vectors[--pairs->count]);
    return status;
}
