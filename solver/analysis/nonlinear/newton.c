#include "solver/analysis/nonlinear/newton.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/nonlinear/trial.h"
#include "solver/fem/initial_strain.h"

#include <string.h>

enum { MOST_ITERATIONS = 30, MOST_SETBACKS = 5 };
// Points of contact take time to settle, which a shorter increment need not shorten.
enum { MOST_CONTACT_ITERATIONS = 100, MOST_CONTACT_SETBACKS = 12, SETBACKS_BEFORE_CAUTION = 3 };
// The errors that a linear solve may leave.
static const double ROUGH_TARGET = 0.05, FIRST_TARGET = 0.01, DEEPEST_TARGET = 1e-4;
// The tangent is kept after a smaller step, as long as the steps shrink by this ratio.
static const double SMALL_STEP = 1e-3, FAST_CONTRACTION = 0.2;
// An increment from rest may take this share of the load under which its own shape would buckle.
static const double MOST_SOFTENING = 0.3;
// Beyond this multiple of its guess, an increment may have jumped to another branch.
static const double MOST_GROWTH = 3, UNKNOWN_DEVIATION = 0.1;
// With friction, a step may have to go uphill. So one that is cut to this share is followed by a
// whole one.
static const double CREEPING = 0.05;
// A slip may move other parts by this many times itself.
static const double LEVERAGE = 10;
// As a share of the forces of contact.
static const double RELEASED_NOISE = 1e-3;
// Mismatch changes the stress only where supports leave no freedom, so it may exceed the tolerance.
static const double MISMATCH_ALLOWANCE = 100;
// Rounding leaves a strain of a rigid motion. This much, over its size, counts as no strain.
static const double RIGID_STRAIN = 1e-6;

static const fs_model *model_of(const fs_newton *newton)
{
    return newton->ramp.step->model;
}

static size_t unknowns_of(const fs_newton *newton)
{
    return 3 * (size_t)fs_model_node_count(model_of(newton));
}

static double largest_of(const fs_newton *newton, const fs_vector3 x[])
{
    return fs_largest_magnitude(unknowns_of(newton), &x->x);
}

static bool has_linear_elements(const fs_newton *newton)
{
    return fs_has_linear_elements(model_of(newton), &newton->ramp.form);
}

static fs_status linearise(fs_newton *newton, fs_load_control control, bool drops_compression,
                           fs_error *error)
{
    newton->state.deformation.drops_compression = drops_compression;
    newton->is_exact = !drops_compression;
    return fs_linearise(&newton->linear, &newton->state, &newton->current, control,
                        newton->is_stored && newton->is_exact, error);
}

fs_status fs_linearise_exactly(fs_newton *newton, fs_error *error)
{
    newton->is_stored = false;
    return newton->is_exact ? FS_OK : linearise(newton, newton->linear.control, false, error);
}

static fs_status new_step(fs_newton *newton, fs_path_step *step, fs_error *error)
{
    const fs_model *model = model_of(newton);
    *step = (fs_path_step){
        FS_NEW(&newton->pool, fs_vector3, fs_model_node_count(model)),
        model->bolt_count > 0 ? FS_NEW(&newton->pool, fs_bolt_state, model->bolt_count) : NULL};
    FS_CHECK_MEMORY(&newton->pool, error);
    return FS_OK;
}

// What the earlier solution left unbalanced must not push a body about once its contact has opened.
static void drop_noise_on_loose_bodies(fs_newton *newton, fs_vector3 released[])
{
    const size_t size = unknowns_of(newton);
    const fs_contact_iterate *contact = newton->current.contact;
    if (!contact || newton->loose.linkage.mechanism.motion_count == 0)
        return;
    double *balanced = &newton->residual->x;
    memcpy(balanced, released, size * sizeof *balanced);
    fs_balance_linkage(newton->state.turned.step.model, &newton->loose.linkage, newton->residual);
    fs_combine(size, balanced, 1, balanced, -1, &released->x);
    if (fs_sum_of_magnitudes(size, balanced) <
        RELEASED_NOISE * fs_sum_of_magnitudes(size, &contact->pairing.state.forces->x))
        fs_combine(size, &released->x, 1, &released->x, 1, balanced);
}

// What is out of balance at the start was borne by something that this step lacks.
static fs_status release_forces(fs_newton *newton, fs_error *error)
{
    fs_vector3 *released = FS_NEW(&newton->pool, double, unknowns_of(newton));
    FS_CHECK_MEMORY(&newton->pool, error);
    FS_TRY(fs_evaluate_trial(newton, &newton->start, 0, (fs_evaluation){0}, error));
    if (newton->unsound >= 0)
        return FS_OK;
    fs_take_trial(newton);
    newton->most_energy = newton->current.sums.energy;
    newton->most_displacement = largest_of(newton, newton->start.displacements);
    FS_TRY(linearise(newton, (fs_load_control){0}, true, error));
    fs_find_residual(&newton->state, &newton->current, released);
    FS_TRY(fs_reduce_forces(newton->linear.solver->linear, &released->x, error));
    fs_combine(unknowns_of(newton), &released->x, -1, &released->x, 0, &released->x);
    drop_noise_on_loose_bodies(newton, released);
    newton->ramp.released_forces = released;
    memcpy(newton->start.forces, newton->current.forces, unknowns_of(newton) * sizeof(double));
    return FS_OK;
}

fs_status fs_begin_newton(fs_newton *newton, fs_solver *solver, const fs_step *earlier,
                          const fs_step *step, bool is_large, fs_error *error)
{
    fs_pool *pool = &newton->pool;
    fs_ramp *ramp = &newton->ramp;
    newton->linear = (fs_linearisation){solver, ramp, &newton->loose};
    fs_solver_release(solver);
    FS_TRY(fs_begin_ramp(pool, earlier, step, is_large, ramp, &newton->start, error));
    FS_TRY(fs_new_iterate(pool, ramp, false, &newton->current, error));
    FS_TRY(fs_new_iterate(pool, ramp, true, &newton->trial, error));
    newton->spare_history = newton->trial.history;
    newton->residual = FS_NEW(pool, double, unknowns_of(newton));
    if (step->contacts) {
        newton->seated = FS_NEW(pool, double, unknowns_of(newton));
        FS_TRY(fs_find_loose_bodies(pool, step, &newton->loose, error));
    }
    FS_TRY(new_step(newton, &newton->step, error));
    FS_TRY(new_step(newton, &newton->last_increment, error));
    return earlier ? release_forces(newton, error) : FS_OK;
}

// The solver's set-up borrows the state.
void fs_end_newton(fs_newton *newton)
{
    if (newton->linear.solver)
        fs_solver_release(newton->linear.solver);
    fs_pool_release(&newton->linear.pool);
    fs_pool_release(&newton->state_pool);
    fs_pool_release(&newton->pool);
}

static fs_status predict(fs_newton *newton, const fs_attempt *attempt, fs_error *error)
{
    double length = attempt->extrapolation, longest = INFINITY;
    const fs_path_step *last = &newton->last_increment;
    fs_combine(unknowns_of(newton), &newton->step.displacements->x, 1, &last->displacements->x, 0,
               &last->displacements->x);
    for (int i = 0; i < model_of(newton)->bolt_count; i++)
        newton->step.bolts[i] = last->bolts[i];
    if (newton->seated && newton->ramp.form.is_large)
        FS_TRY(
            fs_longest_contact_step(newton->start.contact, last->displacements, &longest, error));
    length = fmin(length, longest);
    if (newton->seated)
        memset(newton->seated, 0, unknowns_of(newton) * sizeof(double));
    double factor = newton->start.factor + attempt->factor_step;
    if (attempt->control.stiffness > 0)
        factor -= attempt->control.stiffness * length *
                  fs_sum_of_products(unknowns_of(newton), &attempt->control.forces->x,
                                     &last->displacements->x);
    FS_TRY(fs_evaluate_trial(newton, &newton->start, fabs(factor - 1) < 1e-12 ? 1 : factor,
                             (fs_evaluation){length, true, true}, error));
    fs_take_trial(newton);
    return FS_OK;
}

typedef struct {
    double energy, displacement; // twice the one, and the largest of the other
} solution_size;

static solution_size size_of_solution(const fs_newton *newton)
{
    const fs_model *model = model_of(newton);
    double stiffness = 0;
    for (int m = 0; m < model->material_count; m++)
        stiffness = fmax(stiffness, model->materials[m].young * model->volume);
    const double span = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower)),
                 displacement = fmax(newton->most_displacement,
                                     largest_of(newton, newton->current.displacements)),
                 energy = 2 * fmax(newton->most_energy, newton->current.sums.energy);
    return (solution_size){energy + stiffness * pow(RIGID_STRAIN * displacement / span, 2),
                           fmax(displacement, 1e-3 * span * sqrt(energy / stiffness))};
}

// Far from equilibrium, compressive stress can make the tangent indefinite. It is then left out.
static fs_status find_step(fs_newton *newton, const fs_attempt *attempt, bool is_kept,
                           double target, double negligible, fs_attempt_outcome *outcome,
                           fs_error *error)
{
    // At rest, no stress balances the stiffness of the loads.
    for (int drops = newton->current.sums.energy == 0 && newton->ramp.form.is_large && !is_kept &&
                     newton->state.moving_count > 0;
         ; drops++) {
        fs_status status =
            is_kept && drops == 0 ? FS_OK : linearise(newton, attempt->control, drops, error);
        if (status == FS_OK)
            status = fs_find_newton_step(&newton->linear, &newton->state, &newton->current, target,
                                         negligible, &newton->step, error);
        if (status != FS_NO_ANSWER || newton->linear.is_definite)
            return status;
        outcome->was_indefinite = true;
        if (drops == 1 || !newton->ramp.form.is_large) {
            outcome->kind = FS_DIVERGED;
            return FS_OK;
        }
    }
}

// The largest difference of the current iterate from the start, moved by some of the last
// increment.
static double distance_from(const fs_newton *newton, double extrapolation)
{
    double *difference = &newton->residual->x;
    fs_combine(unknowns_of(newton), difference, 1, &newton->current.displacements->x, -1,
               &newton->start.displacements->x);
    fs_combine(unknowns_of(newton), difference, 1, difference, -extrapolation,
               &newton->last_increment.displacements->x);
    if (newton->seated)
        fs_combine(unknowns_of(newton), difference, 1, difference, -1, &newton->seated->x);
    return largest_of(newton, newton->residual);
}

// What lasts from one iteration to the next.
typedef struct {
    double size, contraction; // of the last step, relative to the solution and to the one before
    double least_size, guess; // the latter is the largest displacement of the guessed increment
    int setbacks;
    fs_index fewest_closed; // points of contact
    bool keeps_tangent;
    bool has_crept; // the line search left next to nothing of the last step
} iteration_memory;

// The mismatch holds far more energy than the step that removes it leaves, so the solve goes
// deeper.
static double choose_target(const fs_newton *newton, const iteration_memory *memory, int iteration,
                            solution_size solution)
{
    const double rough = iteration == 0 && memory->guess == 0 ? FIRST_TARGET : ROUGH_TARGET,
                 expected = iteration == 0 ? 0.1 : fmin(memory->size, 1),
                 mismatch = newton->current.sums.mismatch_energy;
    return mismatch > 0 ? fmax(fmin(rough, rough * expected * sqrt(solution.energy / mismatch)),
                               DEEPEST_TARGET)
                        : rough;
}

static double ratio_of(double part, double whole)
{
    return part == 0 ? 0 : fmin(part / whole, 1e3);
}

// A whole step finds the closed points fastest, but may go round in a cycle, or through a body.
static fs_status limit_step(fs_newton *newton, const iteration_memory *memory, double *length,
                            fs_error *error)
{
    const fs_contact_iterate *contact = newton->current.contact;
    double longest = INFINITY;
    if (newton->ramp.form.is_large)
        FS_TRY(fs_longest_contact_step(contact, newton->step.displacements, &longest, error));
    if (memory->setbacks >= SETBACKS_BEFORE_CAUTION || !has_linear_elements(newton))
        FS_TRY(fs_cautious_contact_step(contact, newton->step.displacements,
                                        newton->step.multipliers.energy, length, error));
    *length = fmin(*length, longest);
    return FS_OK;
}

// Sets the memory's `keeps_tangent`.
static fs_status prepare_contact(fs_newton *newton, const fs_attempt *attempt,
                                 iteration_memory *memory, fs_attempt_outcome *outcome,
                                 fs_error *error)
{
    FS_TRY(fs_seat_loose_bodies(newton, attempt->lands_smoothly && outcome->iterations == 1,
                                &outcome->seating, error));
    outcome->kind = newton->unsound < 0 ? FS_CONVERGED : FS_DIVERGED;
    memory->keeps_tangent =
        !newton->ramp.form.is_large && attempt->control.stiffness == 0 &&
        (memory->keeps_tangent || has_linear_elements(newton)) &&
        fs_contact_tangent_holds(&newton->linear.contact, newton->current.contact);
    return FS_OK;
}

// If steps shrink by a ratio, the error is ratio / (1 - ratio) times the last. Returns whether this
// step is to be the last.
static bool judge_step(const fs_newton *newton, const fs_attempt *attempt, double size,
                       double target, iteration_memory *memory, fs_attempt_outcome *outcome)
{
    const bool is_first = outcome->iterations == 1;
    memory->contraction = is_first ? 0.5 : fmax(ratio_of(size, memory->size), target);
    outcome->error = memory->contraction < 0.9
                         ? size * memory->contraction / (1 - memory->contraction)
                         : 10 * size;
    // A joint may peel open by one row of points in each iteration, whose steps shrink slowly if at
    // all.
    const fs_index closed =
        newton->current.contact ? fs_count_closed_points(newton->current.contact) : INT32_MAX;
    const bool peels = closed < memory->fewest_closed ||
                       (newton->current.contact && size < memory->least_size && size > SMALL_STEP);
    memory->setbacks = size < 0.8 * memory->least_size ? 0 : memory->setbacks + !peels;
    memory->fewest_closed = FS_MIN(memory->fewest_closed, closed);
    memory->least_size = fmin(memory->least_size, size);
    memory->size = size;
    memory->keeps_tangent = size < fmax(SMALL_STEP, 25 * attempt->tolerance) && newton->is_exact &&
                            !newton->state.turned.has_turned &&
                            (is_first || memory->contraction < FAST_CONTRACTION);
    const bool is_rounding = memory->setbacks >= 3 && size < fmax(attempt->tolerance, 1e-8);
    return (outcome->error <= attempt->tolerance && size <= sqrt(attempt->tolerance)) ||
           is_rounding;
}

// Slip and closing gaps change the way abruptly, on one and the same branch.
static bool has_outgrown(const fs_newton *newton, const fs_attempt *attempt,
                         const iteration_memory *memory)
{
    const fs_contact_iterate *contact = newton->current.contact;
    return (!contact || newton->ramp.form.is_large) &&
           distance_from(newton, 0) >
               fmax(MOST_GROWTH * memory->guess, attempt->most_share * newton->most_displacement) +
                   (contact ? LEVERAGE * fs_largest_slip(contact) : 0);
}

static fs_status iterate(fs_newton *newton, const fs_attempt *attempt, iteration_memory *memory,
                         fs_attempt_outcome *outcome, bool *is_done, fs_error *error)
{
    const int iteration = outcome->iterations++;
    const bool has_contact = newton->current.contact;
    if (has_contact)
        FS_TRY(prepare_contact(newton, attempt, memory, outcome, error));
    const solution_size solution = size_of_solution(newton);
    const double target = choose_target(newton, memory, iteration, solution);
    if (outcome->kind == FS_CONVERGED)
        FS_TRY(find_step(newton, attempt, memory->keeps_tangent, target,
                         pow(0.1 * attempt->tolerance, 2) * solution.energy, outcome, error));
    if (outcome->kind != FS_CONVERGED)
        return FS_OK;
    const double slope = fmax(fs_slope_of_step(newton, &newton->current, 0),
                              has_contact ? newton->step.multipliers.energy : -INFINITY),
                 largest = largest_of(newton, newton->step.displacements),
                 size = fmax(ratio_of(largest, solution.displacement),
                             sqrt(ratio_of(fabs(slope), solution.energy)));
    *is_done = judge_step(newton, attempt, size, target, memory, outcome);

    const bool closes_gaps = newton->state.turned.largest_gap > 0.01 * largest;
    double length = 1;
    if (has_contact)
        FS_TRY(limit_step(newton, memory, &length, error));
    // A step that mostly removes mismatch meets little residual, which is then no measure.
    const double first_slope = slope > 0 ? fmax(slope, newton->current.sums.mismatch_energy) : 0;
    // Friction has no potential, and near the end the slope of a good step may have any sign.
    const bool is_short = size < fmax(attempt->tolerance, has_contact ? 0.1 * SMALL_STEP : 0);
    FS_TRY(fs_search_line(
        newton, closes_gaps || *is_done || is_short || memory->has_crept ? 0 : first_slope,
        (fs_evaluation){length, .stores_tangent = !memory->keeps_tangent && !*is_done, *is_done,
                        attempt->is_subdivided},
        &length, error));
    memory->has_crept = has_contact && length < CREEPING;
    const double mismatch = sqrt(ratio_of(newton->trial.sums.mismatch_energy, solution.energy)),
                 violation = has_contact
                                 ? sqrt(ratio_of(newton->trial.contact->violation, solution.energy))
                                 : 0;
    *is_done &= length == 1 &&
                fmax(mismatch / MISMATCH_ALLOWANCE, violation) <= fmax(attempt->tolerance, 1e-8);
    newton->is_exact &= size < 10 * SMALL_STEP && !newton->state.turned.has_turned;
    fs_take_trial(newton);
    if (attempt->extrapolation == 0 && iteration == 0)
        outcome->softening = slope > 0 ? -newton->current.sums.stress_work / slope : 0;
    if (attempt->extrapolation == 0 && iteration < 2) // a rough solve can miss a soft motion
        memory->guess = distance_from(newton, 0);
    if (length == 0 || memory->setbacks > (has_contact ? MOST_CONTACT_SETBACKS : MOST_SETBACKS))
        outcome->kind = FS_DIVERGED;
    else if (outcome->softening > MOST_SOFTENING && newton->most_energy == 0)
        outcome->kind = FS_SOFTENING;
    else if (has_outgrown(newton, attempt, memory))
        outcome->kind = FS_OUTGROWN;
    return FS_OK;
}

fs_status fs_attempt_increment(fs_newton *newton, const fs_attempt *attempt,
                               fs_attempt_outcome *outcome, fs_error *error)
{
    FS_TRY(predict(newton, attempt, error));
    *outcome = (fs_attempt_outcome){newton->unsound < 0 ? FS_CONVERGED : FS_DIVERGED};
    iteration_memory memory = {.least_size = INFINITY,
                               fabs(attempt->extrapolation) *
                                   largest_of(newton, newton->last_increment.displacements),
                               .fewest_closed = INT32_MAX};
    for (bool is_done = false; !is_done && outcome->kind == FS_CONVERGED;) {
        FS_TRY(iterate(newton, attempt, &memory, outcome, &is_done, error));
        if (!is_done &&
            outcome->iterations == (newton->seated ? MOST_CONTACT_ITERATIONS : MOST_ITERATIONS))
            outcome->kind = FS_DIVERGED;
    }
    if (outcome->seating.leaving_body)
        outcome->kind = FS_BODY_LEFT;
    const double distance = distance_from(newton, attempt->extrapolation);
    const double scale =
        fmax(memory.guess, attempt->most_share / MOST_GROWTH * newton->most_displacement);
    outcome->deviation =
        attempt->extrapolation != 0 ? ratio_of(distance, scale) : UNKNOWN_DEVIATION;
    return FS_OK;
}

void fs_accept_increment(fs_newton *newton)
{
    const fs_iterate former = newton->start, *end = &newton->current;
    fs_path_step *last = &newton->last_increment;
    fs_combine(unknowns_of(newton), &last->displacements->x, 1, &end->displacements->x, -1,
               &former.displacements->x);
    last->factor = end->factor - former.factor;
    if (end->contact) {
        fs_combine(unknowns_of(newton), &last->displacements->x, 1, &last->displacements->x, -1,
                   &newton->seated->x);
        fs_settle_tractions(former.contact, end->contact);
    }
    for (int i = 0; i < model_of(newton)->bolt_count; i++)
        last->bolts[i].shortening =
            end->bolts[i].is_tightened ? end->bolts[i].shortening - former.bolts[i].shortening : 0;
    newton->most_energy = fmax(newton->most_energy, end->sums.energy);
    newton->most_displacement =
        fmax(newton->most_displacement, largest_of(newton, end->displacements));
    newton->start = *end;
    newton->current = former;
    newton->state.deformation.history = newton->start.history = newton->spare_history;
    newton->spare_history = former.history;
    for (int i = 0; i < model_of(newton)->bolt_count; i++)
        newton->start.bolts[i].force =
            fs_bolt_force(&newton->state.loaded, i, newton->start.displacements);
}
