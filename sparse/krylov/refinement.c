#include "sparse/krylov/refinement.h"

#include "base/lists.h"

#include <float.h>
#include <math.h>

enum { MOST_STEPS = 100, BALANCE_ALLOWANCE = 2 };

typedef struct {
    const fs_system *system;
    fs_refinement *result;
    double *residual, *correction, *correction_product, *direction, *direction_product;
    double curvature; // p'Ap of the last direction
    fs_error_estimate estimate;
    double total_load, last_imbalance;
    double accepted_error; // when the tolerance gave way to the aim; infinite before
    double scale;          // of the residual that is being solved for
    int setbacks;
    bool going;
} loop;

// The energy product of x with y is this, times A y.
static const double *tested(const fs_system *system, const double *x, const double *ax)
{
    return system->is_general ? ax : x;
}

static double largest_entry(const fs_system *system, const double *x)
{
    return system->weights ? fs_largest_weighted(system->size, system->weights, x)
                           : fs_largest_magnitude(system->size, x);
}

void fs_drop_rounding(size_t size, const double *load, double *residual)
{
#pragma omp parallel for if (size > FS_SMALLEST_THREADED)
    for (size_t i = 0; i < size; i++)
        residual[i] = fabs(residual[i]) <= 2 * DBL_EPSILON * fabs(load[i]) ? 0 : residual[i];
}

// Whatever the corrections say, the error's energy norm is at least |r_i| / sqrt(A_ii).
static double least_energy_error(const loop *l)
{
    if (l->system->is_general)
        return sqrt(fs_sum_of_products(l->system->size, l->residual, l->residual));
    const double *diagonal = l->system->diagonal;
    double largest = 0;
#pragma omp parallel for reduction(max : largest)
    for (size_t i = 0; i < l->system->size; i++)
        if (diagonal[i] > 0 && l->residual[i] * l->residual[i] > largest * diagonal[i])
            largest = l->residual[i] * l->residual[i] / diagonal[i];
    return sqrt(largest);
}

static void measure_solution(loop *l)
{
    const fs_system *system = l->system;
    fs_refinement *result = l->result;
    fs_norm *maximum = &l->estimate.norms[FS_MAXIMUM_NORM],
            *energy = &l->estimate.norms[FS_ENERGY_NORM];
    maximum->solution = largest_entry(system, result->solution);
    if (maximum->solution > 0)
        system->multiply(system->context, result->solution, result->product);
    else
        fs_combine(system->size, result->product, 0, result->solution, 0, result->solution);
    fs_combine(system->size, l->residual, 1, result->load, -1, result->product);
    system->reduce(system->context, l->residual);
    if (system->weights)
        fs_drop_rounding(system->size, result->load, l->residual);
    l->estimate.least_energy_error = least_energy_error(l);
    maximum->rounding = 4 * DBL_EPSILON * maximum->solution;
    const double twice_energy = fs_sum_of_products(
        system->size, tested(system, result->solution, result->product), result->product);
    result->energy = twice_energy < 0 ? 0 : twice_energy;
    const double terms =
        sqrt(fs_weighted_squares(system->size, system->diagonal, result->solution));
    // A general residual is judged beside the terms that cancel in it, and by what it can hide.
    energy->solution = system->is_general ? terms : sqrt(result->energy);
    // Roundings are independent, and their root mean square is 0.21 epsilon of the number.
    energy->rounding = 0.21 * DBL_EPSILON * terms;
}

// The net force that is out of balance, relative to the loads.
static double imbalance(const loop *l)
{
    const int components = l->system->force_components;
    double largest = 0;
    for (int c = 0; c < components && l->total_load > 0; c++)
        largest =
            FS_MAX(largest, fabs(fs_sum_of_component(l->system->size, components, c, l->residual)) /
                                l->total_load);
    return largest;
}

// Moves along the correction, made conjugate to the last direction, as far as lowers the energy.
// Returns the step's length in units of the correction, or 0 if the correction is of no use.
static double advance(loop *l, double sizes[FS_NORM_COUNT])
{
    const fs_system *system = l->system;
    const size_t n = system->size;
    system->expand(system->context, l->correction);
    system->multiply(system->context, l->correction, l->correction_product);
    const double *correction = tested(system, l->correction, l->correction_product),
                 *direction = tested(system, l->direction, l->direction_product);
    sizes[FS_MAXIMUM_NORM] = largest_entry(system, l->correction);
    sizes[FS_ENERGY_NORM] = sqrt(fs_sum_of_products(n, correction, l->correction_product));
    if (!(sizes[FS_ENERGY_NORM] > 0 && isfinite(sizes[FS_ENERGY_NORM])))
        return 0;

    const double kept =
        l->curvature > 0 ? -fs_sum_of_products(n, correction, l->direction_product) / l->curvature
                         : 0;
    fs_combine(n, l->direction, 1, l->correction, kept, l->direction);
    fs_combine(n, l->direction_product, 1, l->correction_product, kept, l->direction_product);
    l->curvature = fs_sum_of_products(n, direction, l->direction_product);
    // Once it is rounding, a general system's residual no longer tells a good step from a bad one.
    const bool as_it_is = system->is_general && fs_residual_is_rounding(&l->estimate),
               is_new = l->curvature > 1e-12 * sizes[FS_ENERGY_NORM] * sizes[FS_ENERGY_NORM];
    if (as_it_is || !is_new) { // start afresh
        fs_combine(n, l->direction, 1, l->correction, 0, l->correction);
        fs_combine(n, l->direction_product, 1, l->correction_product, 0, l->correction_product);
        l->curvature = sizes[FS_ENERGY_NORM] * sizes[FS_ENERGY_NORM];
    }
    const double length =
        as_it_is ? l->scale : fs_sum_of_products(n, direction, l->residual) / l->curvature;
    fs_combine(n, l->result->solution, 1, l->result->solution, length, l->direction);
    return length;
}

// Once the tolerance is met, no further step can fail the solution.
static void raise_aim(loop *l)
{
    fs_error_estimate *estimate = &l->estimate;
    const double aim = l->result->aim;
    if (!estimate->accepted || aim == 0 || aim >= FS_MIN(estimate->error, estimate->tolerance))
        return;
    l->accepted_error = estimate->error;
    estimate->tolerance = aim;
    estimate->accepted = false;
}

// Whether another correction is of use; if so, it is set up for the corrector.
static bool plan_step(loop *l, fs_correction *correction)
{
    const size_t n = l->system->size;
    fs_error_estimate *estimate = &l->estimate;
    raise_aim(l);
    *correction = fs_plan_correction(estimate);
    if (estimate->accepted) {
        const double now = imbalance(l), allowed = BALANCE_ALLOWANCE * estimate->tolerance;
        if (now <= allowed || now > l->last_imbalance / 2)
            return false;
        correction->target = FS_MAX(FS_MIN(correction->target, 0.5 * allowed / now), 1e-3);
        l->last_imbalance = now;
    }
    const double largest = fs_largest_magnitude(n, l->residual);
    if (largest == 0 && isfinite(l->result->energy)) {
        estimate->error = 0;
        estimate->accepted = true;
    }
    if (largest == 0 || !isfinite(largest))
        return false;
    // A power of two brings the residual into float's range without rounding it.
    l->scale = ldexp(1, ilogb(largest));
    fs_combine(n, l->correction, 1 / l->scale, l->residual, 0, l->residual);
    return true;
}

// Corrections can shrink while a soft motion stays wrong. A general system's residual bounds that.
static void heed_residual(loop *l, double residual_before)
{
    fs_error_estimate *estimate = &l->estimate;
    const double residual = estimate->least_energy_error,
                 hidden =
                     l->system->flexibility * residual / estimate->norms[FS_MAXIMUM_NORM].solution;
    if (hidden <= estimate->tolerance || fs_residual_is_rounding(estimate))
        return;
    estimate->accepted = false;
    estimate->error = FS_MAX(estimate->error, hidden);
    estimate->contracting &= residual < residual_before / 2;
}

// The estimate takes the correction as made. But a general system's step only lowers the residual,
// where rounding can outweigh the error, and so it may leave out most of the correction.
static void heed_step(loop *l, double length)
{
    fs_error_estimate *estimate = &l->estimate;
    fs_norm *maximum = &estimate->norms[FS_MAXIMUM_NORM];
    fs_combine(l->system->size, l->correction, l->scale, l->correction, -length, l->direction);
    const double left_out = largest_entry(l->system, l->correction);
    maximum->error = FS_MAX(maximum->error, left_out);
    estimate->error = FS_MAX(estimate->error, left_out / maximum->solution);
    estimate->accepted &= left_out <= estimate->tolerance * maximum->solution;
}

// Whether the loop may go on after it.
static bool take_step(loop *l, const fs_correction *correction, int patience)
{
    fs_error_estimate *estimate = &l->estimate;
    double sizes[FS_NORM_COUNT];
    const double residual_before = estimate->least_energy_error, length = advance(l, sizes);
    measure_solution(l);
    if (length == 0)
        return false;
    // A step longer than the correction shows that the correction understates the error.
    l->result->last_correction = 0;
    for (int k = 0; k < FS_NORM_COUNT; k++) {
        fs_norm *norm = &estimate->norms[k];
        norm->correction = sizes[k] * FS_MAX(l->scale, fabs(length));
        l->result->last_correction =
            FS_MAX(l->result->last_correction, norm->correction / norm->solution);
    }
    fs_error_estimate_update(estimate, correction);
    if (l->system->is_general) {
        heed_step(l, length);
        heed_residual(l, residual_before);
    }
    l->setbacks += !estimate->contracting;
    return correction->reached && !estimate->lost_in_rounding && l->setbacks <= patience;
}

static fs_status begin(fs_pool *pool, const fs_system *system, double tolerance,
                       fs_refinement *refinement, loop *l, fs_error *error)
{
    const size_t n = system->size;
    *l = (loop){system,
                refinement,
                .residual = FS_NEW(pool, double, n),
                .correction = FS_NEW(pool, double, n),
                .correction_product = refinement->product,
                .direction = FS_NEW(pool, double, n),
                .direction_product = FS_NEW(pool, double, n),
                .total_load = fs_sum_of_magnitudes(n, refinement->load),
                .last_imbalance = INFINITY,
                .accepted_error = INFINITY,
                .going = true};
    FS_CHECK_MEMORY(pool, error);
    l->estimate = fs_error_estimate_begin(tolerance, l->total_load == 0);
    refinement->last_correction = INFINITY;
    measure_solution(l);
    return FS_OK;
}

fs_status fs_refine(const fs_system *system, const fs_corrector *corrector, double tolerance,
                    int count, fs_refinement refinements[], fs_error *error)
{
    FS_SCRATCH(scratch);
    loop loops[FS_COLUMNS] = {{0}};
    for (int c = 0; c < count; c++)
        if (!refinements[c].converged)
            FS_TRY(begin(&scratch, system, tolerance, &refinements[c], &loops[c], error));

    for (int step = 0; step < MOST_STEPS; step++) {
        fs_correction corrections[FS_COLUMNS] = {{0}};
        double *vectors[FS_COLUMNS];
        bool any = false;
        for (int c = 0; c < count; c++) {
            loops[c].going = loops[c].going && plan_step(&loops[c], &corrections[c]);
            vectors[c] = loops[c].going ? loops[c].correction : NULL;
            any |= loops[c].going;
        }
        if (!any)
            break;
        FS_TRY(corrector->solve(corrector->context, count, vectors, corrections, error));
        for (int c = 0; c < count; c++)
            loops[c].going =
                loops[c].going && take_step(&loops[c], &corrections[c], corrector->patience);
    }
    for (const loop *l = loops; l < loops + count; l++)
        if (l->result) {
            l->result->error = FS_MIN(l->accepted_error, l->estimate.error);
            l->result->converged = l->estimate.accepted || isfinite(l->accepted_error);
            l->result->lost_in_rounding = l->estimate.lost_in_rounding;
        }
    return FS_OK;
}
