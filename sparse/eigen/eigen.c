#include "sparse/eigen/eigen.h"

#include "base/numeric/noise.h"
#include "base/platform.h"
#include "sparse/eigen/ritz.h"
#include "sparse/eigen/tall.h"

#include <math.h>
#include <string.h>

enum { LEAST_CAPACITY = 64, MOST_STEPS = 500, PATIENCE = 40 };

// Early Ritz values say nothing of what the subspace has yet to find.
enum { STEPS_BEFORE_NONE = 12, STEPS_BEFORE_GIVING_UP = 5 };

// A caller's shift gains little unless the first value too is this many times smaller than the most
// negative one.
static const double EARLY_RANGE_OF_FIRST = 4;

// The pair after the wanted ones must be known this well, to show that nothing lies between.
static const double GUARD_RESIDUAL = 0.03;

// Beside the largest eigenvalue, smaller ones than this are rounding.
static const double LEAST_RATIO = 1e-12;

// The terms of an indefinite A can cancel altogether, and then all eigenvalues are their errors.
static const double LEAST_INDEFINITE = 1e-9;

// A block that ends within a cluster of values separates them only slowly, so it is doubled: after
// some steps without gain if all guards are as close as the first figure, and at a stall if one is
// as close as the second.
enum { SLOW_STEPS = 7, WIDEST_BLOCK = 256 };
static const double TIGHT_CLUSTER = 2e-3, LOOSE_CLUSTER = 0.05;

typedef struct {
    double value;    // when the residual was found
    double residual; // its norm with B^-1, which bounds the distance to an eigenvalue
} pair;

typedef struct {
    const fs_pencil *pencil;
    const fs_corrector *corrector;
    fs_step_listener *listener;
    int block; // the wanted pairs, and guards that keep the next eigenvalues out of their way
    fs_tall basis, work;
    fs_ritz ritz;
    double *small; // a block of products or weights
    pair *pairs;
    int *open;
    int steps;
    bool stalled, b_is_indefinite, needs_wider_block, gave_up;
} search;

static int block_for(int count)
{
    return (count + 2 + count / 8 + FS_COLUMNS - 1) / FS_COLUMNS * FS_COLUMNS;
}

static int capacity_for(int block)
{
    return FS_MAX(4 * block, LEAST_CAPACITY);
}

int fs_eigen_vectors_needed(int count)
{
    return capacity_for(block_for(count)) + 2 * FS_COLUMNS + count;
}

// Solves for the loads in the first work vectors, and puts the solutions behind the basis. Gives
// each load's norm with B^-1.
static fs_status solve_loads(search *s, int count, double norms[], fs_error *error)
{
    const fs_system *system = s->pencil->system;
    const size_t n = system->size;
    double *vectors[FS_COLUMNS], scales[FS_COLUMNS];
    fs_correction corrections[FS_COLUMNS];
    for (int c = 0; c < count; c++) {
        double *load = fs_tall_column(s->work, c);
        system->reduce(system->context, load);
        const double largest = fs_largest_magnitude(n, load);
        scales[c] = isnormal(largest) ? ldexp(1, ilogb(largest)) : 1;
        corrections[c] = (fs_correction){s->pencil->inner_error, 1};
        vectors[c] = fs_tall_column(s->basis, s->ritz.size + c);
        fs_combine(n, vectors[c], 1 / scales[c], load, 0, load);
        vectors[c] = isnormal(largest) ? vectors[c] : NULL;
    }
    for (int c = 0; c < count; c += s->pencil->columns)
        FS_TRY(s->corrector->solve(s->corrector->context, FS_MIN(s->pencil->columns, count - c),
                                   vectors + c, corrections + c, error));
    for (int c = 0; c < count; c++) {
        norms[c] = 0;
        if (!vectors[c])
            continue;
        const double work = fs_sum_of_products(n, fs_tall_column(s->work, c), vectors[c]);
        norms[c] = sqrt(work) * sqrt(scales[c]);
        s->stalled |= !corrections[c].reached || !isfinite(norms[c]);
        system->expand(system->context, vectors[c]);
    }
    return FS_OK;
}

// Takes in the vectors that lie behind the basis, made orthonormal to it.
static fs_status extend(search *s, int count, fs_error *error)
{
    const fs_system *system = s->pencil->system;
    const int size = s->ritz.size;
    for (bool again = false; !s->stalled; again = true) {
        const fs_tall all = fs_tall_part(s->basis, 0, size + count);
        for (int c = 0; c < count; c++) {
            if (again) // cancellation has magnified what rounding left of the constraints
                system->expand(system->context, fs_tall_column(all, size + c));
            s->pencil->multiply(s->pencil->context, fs_tall_column(all, size + c),
                                fs_tall_column(s->work, c), fs_tall_column(s->work, count + c));
        }
        FS_TRY(fs_tall_products(all, fs_tall_part(s->work, 0, 2 * count), s->small, error));
        const fs_ritz_extension added = fs_ritz_extend(&s->ritz, count, s->small, again);
        s->b_is_indefinite = added.outcome == FS_RITZ_INDEFINITE;
        s->stalled = s->b_is_indefinite || added.outcome == FS_RITZ_NOT_FINITE;
        FS_TRY(fs_tall_combine(all, added.weights, s->ritz.capacity,
                               fs_tall_part(s->basis, size, added.count), error));
        if (added.outcome == FS_RITZ_ADDED)
            break;
    }
    return FS_OK;
}

// The answers to random loads hold a share of every mode, and most of the soft ones.
static fs_status start(search *s, fs_error *error)
{
    const fs_system *system = s->pencil->system;
    for (int first = 0; first < s->block && !s->stalled; first += FS_COLUMNS) {
#pragma omp parallel for
        for (size_t i = 0; i < system->size; i++)
            for (int c = 0; c < FS_COLUMNS; c++)
                fs_tall_column(s->work, c)[i] =
                    fs_noise(i * s->block + first + c) * sqrt(system->diagonal[i]);
        double norms[FS_COLUMNS];
        FS_TRY(solve_loads(s, FS_COLUMNS, norms, error));
        FS_TRY(extend(s, FS_COLUMNS, error));
    }
    const double *guess = s->pencil->guess;
    if (!guess)
        return FS_OK;
    fs_combine(system->size, fs_tall_column(s->basis, s->ritz.size), 1, guess, 0, guess);
    return extend(s, 1, error);
}

// Adds B^-1 (A x - mu B x) for up to a block of the Ritz vectors, which lie in the first `size`
// vectors of the basis.
static fs_status improve(search *s, int size, int count, const int chosen[], fs_error *error)
{
    const fs_ritz *ritz = &s->ritz;
    for (int c = 0; c < count; c++)
        memcpy(s->small + (size_t)c * size, ritz->weights + (size_t)chosen[c] * ritz->capacity,
               (size_t)size * sizeof(double));
    const fs_tall vectors = fs_tall_part(s->basis, ritz->size, count);
    FS_TRY(fs_tall_combine(fs_tall_part(s->basis, 0, size), s->small, size, vectors, error));
    for (int c = 0; c < count; c++) {
        double *ax = fs_tall_column(s->work, c), *bx = fs_tall_column(s->work, FS_COLUMNS);
        s->pencil->multiply(s->pencil->context, fs_tall_column(vectors, c), ax, bx);
        fs_combine(s->pencil->system->size, ax, 1, ax, -ritz->values[chosen[c]], bx);
    }
    double norms[FS_COLUMNS];
    FS_TRY(solve_loads(s, count, norms, error));
    for (int c = 0; c < count; c++)
        s->pairs[chosen[c]] = (pair){ritz->values[chosen[c]], norms[c]};
    return extend(s, count, error);
}

static int tracked_count(const search *s)
{
    return FS_MIN(s->block, s->ritz.size);
}

// Ritz values only rise. One that has risen by more than its residual allows is another pair's.
static double residual_of(const search *s, int j)
{
    const pair *known = &s->pairs[j];
    const double rise = s->ritz.values[j] - known->value;
    return rise <= known->residual + 0.1 * s->pencil->tolerance * fabs(known->value)
               ? known->residual
               : INFINITY;
}

// Values up to this count as none.
static double least_value(const search *s)
{
    const double *values = s->ritz.values, range = s->pencil->range;
    const double rounding = LEAST_RATIO * fabs(values[0]);
    return range > 0 ? fmax(fmax(rounding, LEAST_INDEFINITE), -values[s->ritz.size - 1] / range)
                     : rounding;
}

static bool is_none(const search *s, int j)
{
    return s->ritz.values[j] + 3 * residual_of(s, j) <= least_value(s) &&
           s->steps >= STEPS_BEFORE_NONE;
}

// The error is at most the residual's square over the gap to the eigenvalues that the subspace does
// not resolve. Within a cluster it is at most three times the residual, if a tenth of the vector is
// the right one's. It holds for the step before the last, which leaves a margin.
static double error_of(const search *s, int j)
{
    const double value = s->ritz.values[j], residual = residual_of(s, j);
    if (value <= 0)
        return INFINITY;
    double gap = 0;
    for (int guard = s->pencil->count; guard < tracked_count(s); guard++)
        gap = FS_MAX(gap, value - FS_MAX(s->ritz.values[guard] + residual_of(s, guard), 0));
    const double bound = residual * (gap > residual / 3 ? residual / gap : 3);
    return FS_MAX(bound, s->ritz.values[j] - s->pairs[j].value) / value;
}

// How far pair j is from done; 1 is just enough.
static double shortfall(const search *s, int j)
{
    const int count = s->pencil->count;
    if (j > count || is_none(s, j))
        return 0;
    return j < count ? error_of(s, j) / s->pencil->tolerance
                     : residual_of(s, j) / (GUARD_RESIDUAL * fabs(s->ritz.values[j - 1]));
}

// Lists the pairs to improve and returns their number. Guards fill up the last block of columns. In
// a widened block they all go on, since they must come to span the cluster.
static int list_open(search *s, double *worst)
{
    const bool is_widened = s->block > block_for(s->pencil->count);
    int count = 0;
    *worst = 0;
    for (int j = 0; j < tracked_count(s); j++) {
        const double own = shortfall(s, j);
        const bool fills =
            j >= s->pencil->count && (is_widened ? count > 0 : count % FS_COLUMNS != 0);
        if (!(own <= 1) || fills)
            s->open[count++] = j;
        *worst = FS_MAX(*worst, own);
    }
    return count;
}

static fs_status restart(search *s, fs_error *error)
{
    const int spare = s->basis.count - 3 * s->block, size = s->ritz.size;
    // The most negative values would slow the search again and again.
    const double *weights =
        fs_ritz_restart(&s->ritz, s->block + spare / 3, s->pencil->range > 0 ? spare / 3 : 0);
    FS_TRY(fs_tall_combine(fs_tall_part(s->basis, 0, size), weights, s->ritz.capacity,
                           fs_tall_part(s->basis, 0, s->ritz.size), error));
    s->stalled |= !fs_ritz_solve(&s->ritz);
    return FS_OK;
}

static int found_count(const search *s, double *worst_error)
{
    int count = 0;
    *worst_error = 0;
    for (; count < FS_MIN(s->pencil->count, s->ritz.size) && !is_none(s, count); count++)
        *worst_error = FS_MAX(*worst_error, error_of(s, count));
    return count;
}

static bool should_widen(const search *s)
{
    const int count = s->pencil->count;
    const double bytes = (double)(sizeof(double) * s->basis.step * capacity_for(2 * s->block));
    if (s->ritz.size <= s->block || 2 * s->block > WIDEST_BLOCK ||
        bytes > (double)fs_memory_limit() / 2)
        return false;
    const double *values = s->ritz.values, last = values[count - 1];
    return last > least_value(s) &&
           (s->stalled ? values[count] > (1 - LOOSE_CLUSTER) * last
                       : values[s->block - 1] > (1 - TIGHT_CLUSTER) * last);
}

static bool should_give_up(const search *s)
{
    const int count = FS_MIN(s->pencil->count, s->ritz.size);
    const double *values = s->ritz.values, range = s->pencil->early_range;
    return range > 0 && s->steps >= STEPS_BEFORE_GIVING_UP &&
           fmax(EARLY_RANGE_OF_FIRST * values[0], range * values[count - 1]) <
               -values[s->ritz.size - 1];
}

static fs_status iterate(search *s, fs_error *error)
{
    double best = INFINITY, worst = 0;
    for (int last_gain = 0; !s->stalled; s->steps++) {
        s->stalled = !fs_ritz_solve(&s->ritz);
        if (s->stalled)
            break;
        double worst_error = 0;
        if (s->listener && found_count(s, &worst_error) > 0)
            s->listener(s->corrector->context, worst_error);
        const int count = list_open(s, &worst);
        s->gave_up = count > 0 && should_give_up(s);
        if (count == 0 || s->gave_up)
            break;
        if (worst < best / 2 || isinf(best))
            best = worst, last_gain = s->steps;
        s->stalled = s->steps == MOST_STEPS || s->steps > 2 * last_gain + PATIENCE;
        s->needs_wider_block =
            (s->stalled || s->steps >= last_gain + SLOW_STEPS) && should_widen(s);
        if (s->needs_wider_block)
            break;
        if (s->ritz.size + count > s->basis.count)
            FS_TRY(restart(s, error));
        fs_ritz_remember(&s->ritz, count, s->open);
        const int size = s->ritz.size;
        for (int first = 0; first < count && !s->stalled; first += FS_COLUMNS)
            FS_TRY(improve(s, size, FS_MIN(FS_COLUMNS, count - first), s->open + first, error));
    }
    return FS_OK;
}

static fs_status extract(search *s, fs_spectrum *spectrum, fs_error *error)
{
    spectrum->count = found_count(s, &spectrum->error);
    FS_TRY(fs_tall_combine(fs_tall_part(s->basis, 0, s->ritz.size), s->ritz.weights,
                           s->ritz.capacity, fs_tall_part(s->basis, 0, spectrum->count), error));
    for (int j = 0; j < spectrum->count; j++) {
        const double *vector = fs_tall_column(s->basis, j);
        spectrum->values[j] = s->ritz.values[j];
        fs_combine(s->pencil->system->size, spectrum->vectors[j], 1, vector, 0, vector);
    }
    return FS_OK;
}

static fs_status run(search *s, fs_spectrum *spectrum, fs_error *error)
{
    FS_SCRATCH(scratch);
    const int capacity = capacity_for(s->block);
    s->basis = fs_tall_create(&scratch, s->pencil->system->size, capacity);
    s->work = fs_tall_create(&scratch, s->pencil->system->size, 2 * FS_COLUMNS);
    s->ritz = fs_ritz_create(&scratch, capacity);
    s->small = FS_NEW(&scratch, double, 2 * FS_COLUMNS * capacity);
    s->pairs = FS_NEW(&scratch, pair, s->block);
    s->open = FS_NEW(&scratch, int, s->block);
    FS_CHECK_MEMORY(&scratch, error);
    for (int j = 0; j < s->block; j++)
        s->pairs[j].residual = INFINITY;
    FS_TRY(start(s, error));
    FS_TRY(iterate(s, error));
    *spectrum = (fs_spectrum){0,
                              spectrum->values,
                              spectrum->vectors,
                              .steps = spectrum->steps + s->steps,
                              .converged = !s->stalled || s->b_is_indefinite,
                              .b_is_indefinite = s->b_is_indefinite};
    return s->stalled || s->needs_wider_block || s->gave_up ? FS_OK : extract(s, spectrum, error);
}

fs_status fs_find_spectrum(const fs_pencil *pencil, const fs_corrector *corrector,
                           fs_step_listener *listener, fs_spectrum *spectrum, fs_error *error)
{
    spectrum->steps = 0;
    for (int block = block_for(pencil->count);; block *= 2) {
        search s = {pencil, corrector, listener, block};
        FS_TRY(run(&s, spectrum, error));
        if (!s.needs_wider_block)
            return FS_OK;
    }
}
