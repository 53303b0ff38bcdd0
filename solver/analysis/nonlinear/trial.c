#include "solver/analysis/nonlinear/trial.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/fem/initial_strain.h"
#include "solver/fem/tangent_term.h"

#include <string.h>

enum { MOST_SEARCHES = 6 };
// A step is shortened until the residual does at most this share of its first work against it.
static const double OVERSHOOT = 0.5;

static const fs_model *model_of(const fs_newton *newton)
{
    return newton->ramp.step->model;
}

static size_t unknowns_of(const fs_newton *newton)
{
    return 3 * (size_t)fs_model_node_count(model_of(newton));
}

// Locked bolts follow the ramp.
static void move_bolts(const fs_newton *newton, const fs_iterate *from, double length,
                       fs_iterate *to)
{
    for (int i = 0; i < model_of(newton)->bolt_count; i++) {
        fs_bolt_state *bolt = &to->bolts[i];
        *bolt = from->bolts[i];
        bolt->shortening = bolt->is_tightened
                               ? bolt->shortening + length * newton->step.bolts[i].shortening
                               : (1 - to->factor) * newton->ramp.first_bolts[i].shortening +
                                     to->factor * newton->ramp.ends[1]->bolts[i].shortening;
        if (newton->ramp.form.is_large)
            bolt->turning = fs_bolt_turning(model_of(newton), i, from->displacements, from->bolts);
        newton->step.bolts[i].turning = bolt->turning;
    }
}

static fs_status find_tractions(fs_newton *newton, const fs_iterate *from, fs_evaluation how,
                                fs_error *error)
{
    const double eased = newton->ramp.starts_at_rest ? fmax(1 - newton->trial.factor, 0) : 0;
    return fs_find_tractions(&(fs_traction_request){&newton->state.loaded, newton->start.contact,
                                                    newton->start.displacements, from->contact,
                                                    how.length, eased, how.ends_increment},
                             newton->trial.contact, error);
}

fs_status fs_evaluate_trial(fs_newton *newton, const fs_iterate *from, double factor,
                            fs_evaluation how, fs_error *error)
{
    fs_iterate *to = &newton->trial;
    fs_progress_begin(newton->linear.solver->progress, FS_PHASE_ASSEMBLE);
    to->factor = factor;
    to->history = newton->start.history;
    fs_displace(model_of(newton), from, how.length, newton->step.displacements, to->displacements,
                to->rotations);
    move_bolts(newton, from, how.length, to);
    fs_pool_release(&newton->state_pool);
    FS_TRY(fs_load_iterate(&newton->state_pool, &newton->ramp, to, &newton->state, error));
    newton->state.deformation.internal = from->internal;
    const fs_trial trial = {
        &newton->state.loaded, how.length != 0 ? newton->step.displacements : NULL,
        newton->step.bolts,    how.length,
        how.is_extrapolated,   how.ends_increment ? newton->spare_history : NULL,
        to->internal,          how.is_subdivided};
    fs_solid_pass pass = {to->forces, to->mismatch_forces};
    if (how.stores_tangent && !newton->state.turned.has_turned)
        pass.tangent = fs_tangent_terms_of(newton->linear.solver, &newton->state.loaded);
    FS_TRY(fs_evaluate_solid(&trial, &pass, error));
    newton->state.deformation.internal = to->internal;
    newton->is_stored = pass.tangent;
    newton->unsound = pass.unsound;
    to->sums = pass.sums;
    return to->contact && pass.unsound < 0 ? find_tractions(newton, from, how, error) : FS_OK;
}

void fs_take_trial(fs_newton *newton)
{
    const fs_iterate former = newton->current;
    newton->current = newton->trial;
    newton->trial = former;
}

// The work of an iterate's residual in the step.
static double slope_at(fs_newton *newton, const fs_iterate *iterate)
{
    fs_find_residual(&newton->state, iterate, newton->residual);
    double slope = fs_sum_of_products(unknowns_of(newton), &newton->residual->x,
                                      &newton->step.displacements->x);
    for (int i = 0; i < model_of(newton)->bolt_count; i++)
        if (iterate->bolts[i].is_tightened)
            slope += newton->step.bolts[i].shortening *
                     (fs_wanted_bolt_force(&newton->ramp, i, iterate->factor) -
                      fs_bolt_force(&newton->state.loaded, i, iterate->displacements));
    return slope;
}

double fs_slope_of_step(fs_newton *newton, const fs_iterate *iterate, double length)
{
    const double slope = slope_at(newton, iterate);
    if (!iterate->contact)
        return slope;
    const fs_multiplier_search *found = &newton->step.multipliers;
    return slope + found->work + length * found->work_rate -
           fs_sum_of_products(unknowns_of(newton), &iterate->contact->pairing.state.forces->x,
                              &newton->step.displacements->x);
}

fs_status fs_search_line(fs_newton *newton, double first_slope, fs_evaluation how, double *length,
                         fs_error *error)
{
    double lower = 0, lower_slope = first_slope, upper = how.length, upper_slope = -INFINITY;
    for (int search = 1;; search++) {
        FS_TRY(fs_evaluate_trial(newton, &newton->current,
                                 newton->current.factor + how.length * newton->step.factor, how,
                                 error));
        const bool is_sound = newton->unsound < 0;
        const double slope = !is_sound ? -INFINITY
                             : first_slope > 0
                                 ? fs_slope_of_step(newton, &newton->trial, how.length)
                                 : 0;
        const bool overshoots = slope < -OVERSHOOT * fmax(first_slope, 0);
        *length = is_sound ? how.length : 0;
        if (search == MOST_SEARCHES || (!overshoots && (search == 1 || isinf(upper_slope) ||
                                                        slope <= OVERSHOOT * first_slope)))
            return FS_OK;
        *(overshoots ? &upper : &lower) = how.length;
        *(overshoots ? &upper_slope : &lower_slope) = slope;
        const double share = isinf(upper_slope) ? 0.4 : lower_slope / (lower_slope - upper_slope);
        how.length = lower + fmin(fmax(share, 0.15), 0.85) * (upper - lower);
    }
}

fs_status fs_seat_loose_bodies(fs_newton *newton, bool lands_smoothly, fs_seating *seating,
                               fs_error *error)
{
    fs_iterate *current = &newton->current;
    fs_step turned = newton->state.turned.step;
    turned.load_case = newton->state.loaded.load_case;
    double *motion = &newton->step.displacements->x;
    memset(motion, 0, unknowns_of(newton) * sizeof *motion);
    fs_find_residual(&newton->state, current, newton->residual);
    FS_TRY(fs_seat_bodies(&turned, &newton->loose, &newton->start.contact->pairing.state,
                          newton->residual, lands_smoothly, current->contact,
                          newton->step.displacements, seating, error));
    if (!seating->has_moved)
        return FS_OK;
    fs_combine(unknowns_of(newton), &newton->seated->x, 1, &newton->seated->x, 1, motion);
    for (int i = 0; i < model_of(newton)->bolt_count; i++)
        newton->step.bolts[i].shortening = 0;
    FS_TRY(fs_evaluate_trial(newton, current, current->factor,
                             (fs_evaluation){1, .stores_tangent = true}, error));
    fs_take_trial(newton);
    return FS_OK;
}
