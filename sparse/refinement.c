#include "sparse/refinement.h"

#include "base/lists.h"

#include <float.h>
#include <math.h>

enum { MOST_STEPS = 100, SMALLEST_THREADED = 20000 };

// Float cannot be trusted far below the first; above the second, corrections say too little.
static const double TIGHTEST_TARGET = 2e-4, LOOSEST_TARGET = 0.05;
static const double CONTRACTION = 0.5;

double fs_sum_of_products(size_t size, const double *x, const double *y)
{
    enum { SHARES = 128 };
    double sums[SHARES], total = 0;
#pragma omp parallel for if (size > SMALLEST_THREADED)
    for (size_t share = 0; share < SHARES; share++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = size * share / SHARES; i < size * (share + 1) / SHARES; i++)
            sum += x[i] * y[i];
        sums[share] = sum;
    }
    for (int share = 0; share < SHARES; share++)
        total += sums[share];
    return total;
}

double fs_largest_magnitude(size_t size, const double *x)
{
    // NaN counts as infinite: a comparison would drop it, and the maximum so far with it.
    double largest = 0;
#pragma omp parallel for simd reduction(max : largest) if (parallel : size > SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++)
        largest = FS_MAX(largest, isnan(x[i]) ? INFINITY : fabs(x[i]));
    return largest;
}

// target = a x + b y
static void combine(size_t size, double *target, double a, const double *x, double b,
                    const double *y)
{
#pragma omp parallel for simd if (parallel : size > SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++)
        target[i] = a * x[i] + b * y[i];
}

// What is known in one norm; all absolute.
typedef struct {
    double solution;   // its size
    double rounding;   // corrections below this are noise
    double correction; // the last, before the loop scaled it
    double error;
} norm;

enum { MAXIMUM, ENERGY, NORM_COUNT };

typedef struct {
    const fs_system *system;
    const double *load;
    double tolerance;
    fs_refinement *result;
    double *residual, *correction, *correction_product, *direction, *direction_product;
    double curvature; // p'Ap of the last direction
    norm norms[NORM_COUNT];
    double last_ratio, last_inner_error;
} loop;

static void measure_solution(loop *l)
{
    const fs_system *system = l->system;
    fs_refinement *result = l->result;
    norm *maximum = &l->norms[MAXIMUM], *energy = &l->norms[ENERGY];
    system->multiply(system->context, result->solution, result->product);
    combine(system->size, l->residual, 1, l->load, -1, result->product);
    system->project(system->context, l->residual);

    maximum->solution = fs_largest_magnitude(system->size, result->solution);
    maximum->rounding = 16 * DBL_EPSILON * maximum->solution;
    result->energy = FS_MAX(fs_sum_of_products(system->size, result->solution, result->product), 0);
    energy->solution = sqrt(result->energy);
    energy->rounding = DBL_EPSILON * maximum->solution * sqrt(system->trace);
}

// Moves along the correction, made conjugate to the last direction, as far as lowers the energy.
// Returns the step's length in units of the correction, or 0 if the correction is of no use.
static double advance(loop *l, double sizes[NORM_COUNT])
{
    const fs_system *system = l->system;
    const size_t n = system->size;
    system->project(system->context, l->correction);
    system->multiply(system->context, l->correction, l->correction_product);
    sizes[MAXIMUM] = fs_largest_magnitude(n, l->correction);
    sizes[ENERGY] = sqrt(fs_sum_of_products(n, l->correction, l->correction_product));
    if (!(sizes[ENERGY] > 0 && isfinite(sizes[ENERGY])))
        return 0;

    const double kept =
        l->curvature > 0
            ? -fs_sum_of_products(n, l->correction, l->direction_product) / l->curvature
            : 0;
    combine(n, l->direction, 1, l->correction, kept, l->direction);
    combine(n, l->direction_product, 1, l->correction_product, kept, l->direction_product);
    l->curvature = fs_sum_of_products(n, l->direction, l->direction_product);
    if (!(l->curvature > 1e-12 * sizes[ENERGY] * sizes[ENERGY])) { // nothing new: start afresh
        combine(n, l->direction, 1, l->correction, 0, l->correction);
        combine(n, l->direction_product, 1, l->correction_product, 0, l->correction_product);
        l->curvature = sizes[ENERGY] * sizes[ENERGY];
    }
    const double length = fs_sum_of_products(n, l->direction, l->residual) / l->curvature;
    combine(n, l->result->solution, 1, l->result->solution, length, l->direction);
    return length;
}

// A rigid motion has no energy beyond rounding, so there only displacements are compared.
static double relative(const norm *n, double size)
{
    return n->solution > 16 * n->rounding ? size / n->solution : 0;
}

// Whatever the corrections say, the error's energy norm is at least |r_i| / sqrt(A_ii).
static double least_error(const loop *l)
{
    const fs_system *system = l->system;
    const norm *energy = &l->norms[ENERGY];
    const double least = fs_largest_magnitude(system->size, l->residual) /
                         sqrt(system->trace / (double)system->size);
    return least > 16 * energy->rounding ? relative(energy, least) : 0;
}

// If corrections shrink by a ratio below one half, the error is ratio / (1 - ratio) times the last.
// Returns whether they do.
static bool estimate_error(loop *l, const double sizes[NORM_COUNT], const fs_correction *inner)
{
    double ratio = 0;
    bool open[NORM_COUNT];
    for (int k = 0; k < NORM_COUNT; k++) {
        norm *n = &l->norms[k];
        n->error = sizes[k] <= n->rounding && inner->reached ? sizes[k] : n->error + sizes[k];
        open[k] = !(relative(n, n->error) <= l->tolerance);
        if (open[k])
            ratio = FS_MAX(ratio, n->correction > 0 ? sizes[k] / n->correction : INFINITY);
        n->correction = sizes[k];
    }

    // The ratio tells how well the previous correction was solved for. This one may have been
    // solved more loosely, and one good ratio after a bad one may be luck.
    double expected = FS_MAX(FS_MAX(ratio, l->last_ratio), inner->error);
    if (l->last_inner_error > 0)
        expected = FS_MAX(expected, ratio * inner->error /
                                        FS_MAX(l->last_inner_error, 0.1 * TIGHTEST_TARGET));
    l->last_ratio = isfinite(ratio) ? ratio : 0;
    l->last_inner_error = inner->error;

    l->result->error = least_error(l);
    for (int k = 0; k < NORM_COUNT; k++) {
        norm *n = &l->norms[k];
        if (open[k])
            n->error = inner->reached && expected < CONTRACTION
                           ? expected / (1 - expected) * sizes[k]
                           : INFINITY;
        l->result->error = FS_MAX(l->result->error, relative(n, n->error));
    }
    return ratio < CONTRACTION;
}

// What remains to be gained, split evenly over as few corrections as float allows.
static fs_correction plan_correction(const loop *l, int step)
{
    double error = l->result->error;
    if (!isfinite(error))
        error = step == 1
                    ? l->last_inner_error * relative(&l->norms[ENERGY], l->norms[ENERGY].correction)
                    : 1;
    const double gain = FS_MIN(0.4 * l->tolerance / error, LOOSEST_TARGET);
    const double count = FS_MAX(ceil(log(gain) / log(TIGHTEST_TARGET)), step == 0 ? 2 : 1);
    return (fs_correction){FS_MIN(pow(gain, 1 / count), LOOSEST_TARGET), FS_MIN(error, 1)};
}

fs_status fs_refine(const fs_system *system, const fs_corrector *corrector, const double *load,
                    double tolerance, fs_refinement *refinement, fs_error *error)
{
    const size_t n = system->size;
    FS_SCRATCH(scratch);
    loop l = {system,
              load,
              tolerance,
              refinement,
              .residual = FS_NEW(&scratch, double, n),
              .correction = FS_NEW(&scratch, double, n),
              .correction_product = refinement->product,
              .direction = FS_NEW(&scratch, double, n),
              .direction_product = FS_NEW(&scratch, double, n),
              .norms = {{.error = INFINITY}, {.error = INFINITY}}};
    FS_CHECK_MEMORY(&scratch, error);
    refinement->error = INFINITY;
    refinement->converged = false;
    measure_solution(&l);

    for (int step = 0, setbacks = 0; step < MOST_STEPS && setbacks <= corrector->patience; step++) {
        const double largest = fs_largest_magnitude(n, l.residual);
        if (largest == 0 && isfinite(refinement->energy)) {
            refinement->error = 0;
            break;
        }
        if (!isfinite(largest))
            break;
        // A power of two brings the residual into float's range without rounding it.
        const double scale = ldexp(1, ilogb(largest));
        fs_correction inner = plan_correction(&l, step);
        combine(n, l.correction, 1 / scale, l.residual, 0, l.residual);
        FS_TRY(corrector->solve(corrector->context, l.correction, &inner, error));

        double sizes[NORM_COUNT];
        const double length = advance(&l, sizes);
        measure_solution(&l);
        if (length == 0)
            break;
        // A step longer than the correction shows that the correction understates the error.
        for (int k = 0; k < NORM_COUNT; k++)
            sizes[k] *= FS_MAX(scale, fabs(length));
        setbacks += !estimate_error(&l, sizes, &inner) && step > 0;
        if (refinement->error <= tolerance || !inner.reached)
            break;
    }
    refinement->converged = refinement->error <= tolerance;
    return FS_OK;
}
