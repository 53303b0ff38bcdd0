// The load factor is prescribed for as long as that works. Near a maximum it falls with the loads'
// work instead (see fs_load_control), which also passes plateaus and snap-through.
//
// Stability is tested at the end. Only if that fails, or a tangent on the way was indefinite, is
// the path followed again with a test at every increment.
#include "solver/analysis/nonlinear/load_path.h"

#include "base/numeric/host_vector.h"
#include "mesh/measure.h"
#include "solver/analysis/equilibrium.h"
#include "solver/analysis/modes/motion.h"
#include "solver/analysis/nonlinear/path_record.h"
#include "solver/results/verdict/path_ends.h"

#include <string.h>

static const double FIRST_STEP = 0.25;
// Of increments before the last: they only lead the way, and are points of a curve.
static const double WAY_TOLERANCE = 1e-3, CONTROLLED_TOLERANCE = 2e-4;
// The error of the laws' integration in one increment, in the energy norm. Each history is
// corrected for it, which the next increment brings into equilibrium. Only the last one's error
// stays.
static const double FLOW_TOLERANCE = 2e-3, LAST_FLOW_TOLERANCE = 8e-4;
// The same at the worst point, as a share of the highest plastic strain that is expected.
static const double STRAIN_TOLERANCE = 1.5e-3, LEAST_STRAIN = 1e-4;
// How far an increment should end from its guess: in displacement, and under control in the factor.
static const double USUAL_DEVIATION = 0.6, FACTOR_DEVIATION = 0.015;
// What an increment may add to the displacement unforeseen. Under small displacement there is only
// one branch.
static const double ELASTIC_SHARE = 0.3, PLASTIC_SHARE = 1, CONVEX_SHARE = 6;
// As shares of the factor: the shortest increment, and that which places a bifurcation.
static const double SHORTEST_STEP = 1e-5, BIFURCATION_STEP = 2e-3, NOTABLE_FALL = 2e-3;
// The control is this many times as stiff as the part's secant; more where the load falls steeply.
static const double FIRST_CONTROL = 2, STIFFEST_CONTROL = 256;
static const double FIRST_WORK = 0.2; // that its first increment adds, as a share
// On a plateau the factor rises by less than this share of what the work does, both relative.
static const double PLATEAU = 3e-3, NEAR_LIMIT = 0.03, SOFTENED = 0.3;
// A mesh's own flaws can lead a perfect part round its bifurcation. The path then has a kink: after
// its last stiff increment, the work grows by the second ratio and the factor by less than the
// third.
static const double STIFF = 0.5, WORK_PAST_KINK = 1.5, FACTOR_PAST_KINK = 1.02;
static const double COLLAPSE_STRAIN = 0.05;
// Past a maximum, the search for a higher load ends at so much more plastic strain.
static const double STRAIN_PAST_MAXIMUM = 0.25;
// Friction remembers the way, so where that is not straight, increments are at most this long.
static const double STRAIGHT = 2e-2, FRICTION_STEP = 0.2;
// The load at which a body leaves is found to this share of itself, or of the whole.
// Where friction gives way gradually, Newton's method fails first, and the rough share suffices.
static const double LEAVING_STEP = 4e-4, ROUGH_LEAVING_STEP = 3e-3, LEAST_LEAVING = 1e-4;
// An increment that is too long by less than this share of itself stands.
static const double LEAST_ADMISSIBLE = 0.7;
enum { MOST_FAILURES = 30, MOST_INCREMENTS_PAST_MAXIMUM = 200 };

typedef struct {
    const fs_path_request *request;
    fs_newton newton;
    fs_pool *pool;
    fs_load_path *path;
    fs_state solved; // how the last increment was
    int room;        // for increments
    fs_vector3 *first_displacements, *control_forces;

    bool is_careful;  // every increment is tested
    bool is_unproven; // the last one was not
    bool must_repeat, is_over;
    double step;                        // of the factor, before the control takes its part
    double control;                     // 0 while the factor is prescribed
    int failures, attempts, iterations; // since the last increment
    bool was_unstable, is_straight;
    bool may_have_limit;             // where only contact is nonlinear, a failure is no sign of one
    bool is_erratic;                 // contact has made the last increment no guide to the next
    double stiffness;                // in the last increment, over the secant's
    double stiff_factor, stiff_work; // after the last stiff increment

    fs_iterate peak; // at the highest factor, once the path has fallen from that
    bool has_peak;
    int peak_number;
    fs_path_findings findings;
    double leaving_factor; // the lowest at which a body has left its contacts; or infinite
    fs_seating leaving;
} path_job;

static const fs_model *model_of(const path_job *job)
{
    return job->request->step->model;
}

static size_t unknowns_of(const path_job *job)
{
    return 3 * (size_t)fs_model_node_count(model_of(job));
}

static double work_in(const path_job *job, const fs_vector3 motion[])
{
    return fs_sum_of_products(unknowns_of(job), &job->control_forces->x, &motion->x);
}

static double work_so_far(const path_job *job)
{
    return work_in(job, job->newton.start.displacements) - work_in(job, job->first_displacements);
}

static double flow_error_of(const path_job *job, const fs_iterate *end)
{
    const fs_solid_sums *sums = &end->sums;
    return sums->error_energy > 0
               ? sqrt(sums->error_energy / (2 * fmax(sums->energy, job->newton.most_energy)))
               : 0;
}

// A collapse analysis that follows another state goes to its own loads first, and then scales them.
static bool is_on_way_to_loads(const path_job *job)
{
    return job->newton.ramp.scales_beyond && job->path->highest_factor < 1;
}

static fs_attempt plan(path_job *job)
{
    const fs_loading *loading = &job->request->loading;
    const fs_newton *newton = &job->newton;
    const double factor = newton->start.factor, last = newton->last_increment.factor,
                 left = loading->seeks_collapse && !is_on_way_to_loads(job) ? INFINITY : 1 - factor,
                 largest = loading->largest_increment > 0
                               ? loading->largest_increment * fmax(factor, 1)
                               : INFINITY;
    const double share = !job->request->is_large               ? CONVEX_SHARE
                         : newton->ramp.form.history_width > 0 ? PLASTIC_SHARE
                                                               : ELASTIC_SHARE;
    fs_attempt attempt = {job->step = fmin(fmin(job->step, largest), job->leaving_factor - factor),
                          .tolerance =
                              isfinite(job->leaving_factor) ? LEAVING_STEP / 4 : WAY_TOLERANCE,
                          share, !loading->has_fixed_increments};
    attempt.lands_smoothly = job->failures % 2 == 1;
    const double work = job->control > 0 ? work_so_far(job) : 0;
    if (work > 0) {
        const double stiffness = job->control * job->path->highest_factor / work,
                     before = last + stiffness * work_in(job, newton->last_increment.displacements);
        attempt.extrapolation = before > 0 ? job->step / before : 0;
        attempt.control = (fs_load_control){stiffness, job->control_forces};
        attempt.tolerance = CONTROLLED_TOLERANCE;
        if (attempt.extrapolation * last < left)
            return attempt;
        attempt.control.stiffness = 0;
        attempt.factor_step = left;
    }
    const double stretched = loading->has_fixed_increments || isfinite(job->leaving_factor)
                                 ? job->step
                                 : fmin(1.3 * job->step, largest);
    const double flow_error = flow_error_of(job, &newton->start),
                 tail = flow_error > 0 && attempt.is_subdivided
                            ? 0.7 * last * sqrt(LAST_FLOW_TOLERANCE / flow_error)
                            : INFINITY;
    const double longest = (1 + 1e-9) * fmax(stretched, attempt.factor_step);
    if (left - tail <= longest && left > 1.8 * tail && tail > 0) {
        attempt.factor_step = left - tail;
    } else if (left <= longest) {
        attempt.factor_step = left;
        attempt.tolerance = job->request->step->solver_tolerance;
        attempt.is_subdivided = false;
    } else if (left < 2 * job->step && job->step < largest && !loading->has_fixed_increments &&
               isinf(job->leaving_factor)) {
        attempt.factor_step = left / 2;
    }
    attempt.extrapolation = last > 0 && !job->is_erratic ? attempt.factor_step / last : 0;
    return attempt;
}

// The mean plastic strain where the part flows, if that flow takes most of the loads' work.
static double strain_of_mechanism(const fs_iterate *iterate, double work)
{
    const fs_solid_sums *sums = &iterate->sums;
    return sums->dissipation > 0.5 * fabs(iterate->factor * work)
               ? sums->strained_dissipation / sums->dissipation
               : 0;
}

// The highest plastic strain at the end of the path, if it goes on as in this attempt.
static double expected_strain(const path_job *job)
{
    const fs_iterate *start = &job->newton.start, *end = &job->newton.current;
    const double strain = end->sums.most_plastic_strain,
                 gain = strain - start->sums.most_plastic_strain,
                 steps = (1 - end->factor) / (end->factor - start->factor);
    if (job->request->loading.seeks_collapse || job->control > 0)
        return fmax(strain, 2 * COLLAPSE_STRAIN);
    return fmax(strain + gain * steps, LEAST_STRAIN);
}

// The step that would just have been accurate enough, over the attempt's.
static double admissible_share(const path_job *job, const fs_attempt *attempt)
{
    const fs_newton *newton = &job->newton;
    const fs_iterate *start = &newton->start, *end = &newton->current;
    if (job->request->loading.has_fixed_increments)
        return INFINITY;
    double share = sqrt((attempt->is_subdivided ? FLOW_TOLERANCE : LAST_FLOW_TOLERANCE) /
                        flow_error_of(job, end));
    share =
        fmin(share, sqrt(STRAIN_TOLERANCE * expected_strain(job) / end->sums.most_strain_error));
    if (attempt->control.stiffness > 0) {
        const double guess = start->factor + attempt->extrapolation * newton->last_increment.factor;
        share = fmin(
            share, sqrt(FACTOR_DEVIATION * job->path->highest_factor / fabs(end->factor - guess)));
        if (end->factor > 1 && (!job->request->loading.seeks_collapse || is_on_way_to_loads(job)))
            share = fmin(share, 0.99 * LEAST_ADMISSIBLE * (1 - start->factor) /
                                    (end->factor - start->factor));
    }
    const double strain = strain_of_mechanism(end, work_in(job, end->displacements) -
                                                       work_in(job, start->displacements));
    if (job->request->loading.seeks_collapse && strain > 1.03 * COLLAPSE_STRAIN) {
        const double before = fmin(strain_of_mechanism(start, 0), 0.99 * COLLAPSE_STRAIN);
        share = fmin(share, fmin(0.99 * LEAST_ADMISSIBLE,
                                 1.15 * (COLLAPSE_STRAIN - before) / (strain - before)));
    }
    return share;
}

static void end_path(path_job *job, fs_path_end_kind kind)
{
    job->path->end = job->has_peak ? FS_AT_MAXIMUM : kind;
    job->is_over = true;
}

// Shortens the next attempt, or takes control of the work in the place of the factor.
static void cut_back(path_job *job, const fs_attempt *attempt, double share, bool has_failed)
{
    const double scale = fmax(job->path->highest_factor, 1e-9);
    const bool is_controlled = attempt->control.stiffness > 0;
    job->failures += has_failed;
    job->step = share * (is_controlled || job->control == 0 ? attempt->factor_step : job->step);
    const bool may_be_limit = (job->failures >= 2 && !job->was_unstable) ||
                              (job->control == 0 && job->stiffness < SOFTENED);
    if (has_failed && may_be_limit && job->may_have_limit && work_so_far(job) > 0) {
        job->step = job->control == 0 ? FIRST_CONTROL * FIRST_WORK * scale : job->step;
        job->control = job->control == 0 ? FIRST_CONTROL : fmin(2 * job->control, STIFFEST_CONTROL);
    }
    const double shortest =
        job->was_unstable && job->is_straight ? BIFURCATION_STEP : SHORTEST_STEP;
    if (job->step < share * shortest * scale || job->attempts > MOST_FAILURES)
        end_path(job, job->stiffness < NEAR_LIMIT ? FS_AT_MAXIMUM
                      : job->was_unstable         ? FS_AT_BIFURCATION
                                                  : FS_LOST_CONVERGENCE);
}

static bool has_found_leaving(const path_job *job)
{
    return job->leaving_factor - job->newton.start.factor <=
           fmax(LEAVING_STEP * job->newton.start.factor, LEAST_LEAVING);
}

// The end is bisected. Only a failure in a short increment counts, since a long one may pass over
// what would have held the body.
static void narrow_leaving(path_job *job, const fs_attempt_outcome *outcome)
{
    job->leaving = outcome->seating;
    job->leaving_factor = job->newton.current.factor;
    job->step = (job->leaving_factor - job->newton.start.factor) /
                (job->path->increment_count > 0 ? 2 : 16);
    if (has_found_leaving(job))
        end_path(job, job->leaving.slides ? FS_SLID_AWAY : FS_LIFTED_OFF);
}

// After a failed attempt.
static void look_for_gross_slip(path_job *job, const fs_attempt *attempt)
{
    const fs_newton *newton = &job->newton;
    if (attempt->factor_step > ROUGH_LEAVING_STEP * newton->start.factor || newton->unsound >= 0)
        return;
    fs_find_slipping_body(
        job->request->step, &newton->loose, &newton->current.contact->pairing.state,
        fs_furthest_node(model_of(job)->mesh, newton->step.displacements), &job->leaving);
    if (job->leaving.leaving_body)
        end_path(job, FS_SLID_AWAY);
}

static fs_status keep_peak(path_job *job, fs_error *error)
{
    fs_newton *newton = &job->newton;
    if (!job->peak.displacements)
        FS_TRY(fs_new_iterate(&newton->pool, &newton->ramp, true, &job->peak, error));
    FS_TRY(fs_copy_iterate(&newton->ramp, &newton->start, &job->peak, error));
    job->has_peak = true;
    job->peak_number = job->path->increment_count;
    return FS_OK;
}

static bool has_gone_far(const path_job *job, const fs_vector3 since[])
{
    const fs_mesh *mesh = model_of(job)->mesh;
    double *change = &job->newton.residual->x;
    fs_combine(unknowns_of(job), change, 1, &job->newton.start.displacements->x, -1, &since->x);
    return fs_largest_magnitude(unknowns_of(job), change) >
           fs_length(fs_subtract(mesh->upper, mesh->lower));
}

// After an increment. Under large displacement, a part may stiffen again beyond a plateau or a
// fall.
static void look_for_end(path_job *job)
{
    const fs_iterate *at = &job->newton.start;
    const fs_path_step *last = &job->newton.last_increment;
    fs_load_path *path = job->path;
    const bool seeks_collapse = job->request->loading.seeks_collapse,
               has_fallen = at->factor < (1 - NOTABLE_FALL) * path->highest_factor;
    const double work = work_in(job, last->displacements), strain = strain_of_mechanism(at, work);
    const bool is_level = strain > 0 && work > 0 &&
                          last->factor * work_so_far(job) < PLATEAU * at->factor * work &&
                          at->sums.hardening_dissipation < 0.05 * at->sums.dissipation;
    const double stiffness = last->factor * work_so_far(job) / (at->factor * work);
    job->stiffness = work > 0 ? stiffness : 1;
    if (job->stiffness > STIFF) {
        job->stiff_factor = at->factor;
        job->stiff_work = work_so_far(job);
    }
    const bool is_at_kink = seeks_collapse && job->request->is_large &&
                            job->request->loading.imperfect_mode == 0 && strain == 0 &&
                            !job->has_peak && job->stiffness <= STIFF &&
                            at->factor < FACTOR_PAST_KINK * job->stiff_factor;
    job->findings.keeps_softest = is_at_kink; // that of the straight part
    if (has_fallen && path->snap_factor == 0)
        path->snap_factor = path->highest_factor;
    if (at->factor == 1 && !seeks_collapse)
        end_path(job, FS_LOAD_REACHED);
    else if (has_fallen &&
             (seeks_collapse || has_gone_far(job, job->peak.displacements) ||
              at->sums.most_plastic_strain >
                  job->peak.sums.most_plastic_strain + STRAIN_PAST_MAXIMUM ||
              path->increment_count > job->peak_number + MOST_INCREMENTS_PAST_MAXIMUM))
        end_path(job, FS_AT_MAXIMUM);
    else if (is_level && !has_fallen &&
             (seeks_collapse || (!job->request->is_large && at->factor < 1 - PLATEAU) ||
              strain > 1)) {
        end_path(job, FS_ON_PLATEAU);
        path->end = FS_ON_PLATEAU;
    } else if (seeks_collapse && strain >= 0.99 * COLLAPSE_STRAIN)
        end_path(job, FS_YIELDED_THROUGH);
    else if (is_at_kink && work_so_far(job) > WORK_PAST_KINK * job->stiff_work)
        end_path(job, FS_AT_BIFURCATION);
    else if (seeks_collapse && ((has_gone_far(job, job->first_displacements) && stiffness > 0.9) ||
                                at->factor > 1e12))
        end_path(job, FS_NO_COLLAPSE);
    else if (path->increment_count == FS_MAX_INCREMENTS)
        end_path(job, FS_LOST_CONVERGENCE);
}

static fs_status record(path_job *job, fs_error *error)
{
    fs_newton *newton = &job->newton;
    fs_load_path *path = job->path;
    if (path->increment_count == job->room) {
        fs_increment *more = FS_NEW(job->pool, fs_increment, job->room = 2 * job->room + 8);
        FS_CHECK_MEMORY(job->pool, error);
        for (int i = 0; i < path->increment_count; i++)
            more[i] = path->increments[i];
        fs_release(job->pool, path->increments);
        path->increments = more;
    }
    FS_TRY(fs_record_increment(job->pool, &newton->state, &newton->start, path, error));
    path->increments[path->increment_count - 1].newton_iterations = job->iterations;
    path->increments[path->increment_count - 1].attempts = job->attempts;
    path->load_factor = newton->start.factor;
    fs_progress *progress = newton->linear.solver->progress;
    progress->increment = path->increment_count;
    progress->load_factor = path->load_factor;
    return FS_OK;
}

static bool has_friction(const path_job *job)
{
    const fs_contacts *contacts = job->request->step->contacts;
    for (int i = 0; contacts && i < contacts->count; i++)
        if (contacts->items[i].law.friction > 0)
            return !job->request->loading.has_fixed_increments;
    return false;
}

static double growth_after(const path_job *job, const fs_attempt_outcome *outcome,
                           double admissible)
{
    if (job->request->loading.has_fixed_increments)
        return job->control > 0 ? 2 : fmin(2, job->request->loading.first_increment / job->step);
    const double most = job->failures > 0               ? 1
                        : outcome->deviation < STRAIGHT ? 4
                        : outcome->iterations <= 6      ? 2
                                                        : 1;
    return fmax(fmin(fmin(most, 0.85 * admissible), sqrt(USUAL_DEVIATION / outcome->deviation)),
                0.5);
}

// The way so far says nothing of the next increment, and all of the loads' work now counts.
static void begin_scaling(path_job *job)
{
    if (work_in(job, job->newton.start.displacements) > 0)
        memset(job->first_displacements, 0, unknowns_of(job) * sizeof(double));
    job->newton.last_increment.factor = job->control = 0;
    job->step = FIRST_STEP;
}

static fs_status accept(path_job *job, const fs_attempt *attempt, const fs_attempt_outcome *outcome,
                        double admissible, fs_error *error)
{
    fs_newton *newton = &job->newton;
    fs_load_path *path = job->path;
    const double factor = newton->current.factor;
    if (factor < path->highest_factor && !job->has_peak)
        FS_TRY(keep_peak(job, error));
    job->has_peak &= factor < path->highest_factor;
    path->highest_factor = fmax(path->highest_factor, factor);
    fs_accept_increment(newton);
    FS_TRY(record(job, error));
    job->step = attempt->factor_step;
    job->step *= growth_after(job, outcome, admissible);
    if (has_friction(job) && outcome->deviation > STRAIGHT && job->control == 0)
        job->step = fmin(job->step, FRICTION_STEP * fmax(factor, 1));
    if (factor >= job->leaving_factor)
        job->leaving_factor = INFINITY;
    if (isfinite(job->leaving_factor))
        job->step = (job->leaving_factor - factor) / (has_found_leaving(job) ? 1 : 2);
    job->is_straight = outcome->deviation < 0.1;
    job->is_erratic = job->request->step->contacts && outcome->deviation > USUAL_DEVIATION;
    job->failures = job->attempts = job->iterations = 0;
    job->solved.solver_error = outcome->error;
    look_for_end(job);
    if (job->control > 0 && !job->has_peak &&
        newton->last_increment.factor > 0.6 * attempt->factor_step)
        job->control = 0;
    memcpy(job->control_forces, newton->state.force_rates, unknowns_of(job) * sizeof(double));
    if (factor == 1 && newton->ramp.scales_beyond && !job->is_over)
        begin_scaling(job);
    if (job->is_over || !job->request->observe)
        return FS_OK;
    fs_state solved = job->solved;
    solved.displacements = newton->start.displacements;
    solved.internal_forces = newton->start.forces;
    solved.strain_energy = newton->start.sums.energy;
    return job->request->observe(job->request->context, &newton->ramp, &newton->state, &solved);
}

// The falling side of a maximum is unstable anyway.
static fs_status test_stability(path_job *job, const fs_attempt_outcome *outcome, bool *is_stable,
                                fs_error *error)
{
    const double factor = job->newton.current.factor;
    *is_stable = true;
    if (!job->request->is_large || factor < job->path->highest_factor)
        return FS_OK;
    if (!(job->is_careful || job->control > 0 || outcome->was_indefinite || factor == 1)) {
        job->is_unproven = true;
        return FS_OK;
    }
    FS_TRY(fs_test_equilibrium(&job->newton, job->request->description, is_stable, &job->findings,
                               error));
    job->must_repeat = !*is_stable && job->is_unproven;
    job->is_unproven = false;
    job->is_careful |= !*is_stable;
    return FS_OK;
}

static fs_status advance(path_job *job, fs_error *error)
{
    fs_newton *newton = &job->newton;
    const fs_attempt attempt = plan(job);
    fs_attempt_outcome outcome;
    FS_TRY(fs_attempt_increment(newton, &attempt, &outcome, error));
    job->attempts++;
    job->iterations += outcome.iterations;
    job->path->newton_iterations += outcome.iterations;
    if (outcome.kind == FS_BODY_LEFT) {
        narrow_leaving(job, &outcome);
        return FS_OK;
    }
    if (outcome.kind != FS_CONVERGED) {
        const bool softens = outcome.kind == FS_SOFTENING;
        job->was_unstable &= outcome.was_indefinite;
        job->may_have_limit |=
            job->request->is_large && (outcome.was_indefinite || outcome.kind == FS_OUTGROWN);
        cut_back(job, &attempt, softens ? 0.2 / outcome.softening : 0.3, !softens);
        if (newton->seated && job->control == 0 && newton->start.factor > LEAST_LEAVING)
            look_for_gross_slip(job, &attempt);
        return FS_OK;
    }
    if (job->path->increment_count == 0)
        memcpy(job->control_forces, newton->state.force_rates, unknowns_of(job) * sizeof(double));
    const double admissible = admissible_share(job, &attempt);
    if (admissible < LEAST_ADMISSIBLE) {
        cut_back(job, &attempt, fmax(0.85 * admissible, 0.1), false);
        return FS_OK;
    }
    fs_release(job->pool, job->solved.device);
    FS_TRY(fs_describe_solve(job->pool, newton->linear.solver, &job->solved, error));
    job->solved.path = job->path;
    bool is_stable;
    FS_TRY(test_stability(job, &outcome, &is_stable, error));
    job->was_unstable = !is_stable;
    if (is_stable)
        return accept(job, &attempt, &outcome, admissible, error);
    cut_back(job, &attempt, 0.4, true);
    return FS_OK;
}

static void end_job(path_job *job)
{
    fs_end_newton(&job->newton);
}

static fs_status finish(path_job *job, fs_pool *fields, fs_end_state *result, fs_error *error)
{
    fs_newton *newton = &job->newton;
    fs_load_path *path = job->path;
    const fs_iterate *end = job->has_peak ? &job->peak : &newton->start;
    fs_solver_release(newton->linear.solver);
    if (path->end == FS_LOAD_REACHED && job->request->observe)
        FS_TRY(fs_name_unresisted_motions(&newton->loose, &newton->linear.contact.unresisted,
                                          newton->linear.solver->warnings, error));
    path->load_factor = end->factor;
    path->snap_factor = path->end == FS_LOAD_REACHED ? path->snap_factor : 0;
    result->state = job->solved;
    FS_TRY(fs_keep_path_end(fields, &newton->ramp, end, result, error));
    result->findings = job->findings;
    if (path->end != FS_AT_BIFURCATION || path->increment_count == 0)
        FS_RELEASE(fields, result->findings.softest);
    path->cause = fs_words_for_path_end(path->end).cause;
    if (path->end == FS_LIFTED_OFF || path->end == FS_SLID_AWAY) {
        path->cause = fs_format(job->pool, "\"%s\" %s", job->leaving.leaving_body, path->cause);
        FS_CHECK_MEMORY(job->pool, error);
        path->position = job->leaving.position;
    } else if (result->findings.softest)
        path->position = fs_place_of_largest(model_of(job)->mesh, job->findings.softest);
    else if (path->end == FS_LOST_CONVERGENCE && newton->unsound >= 0)
        path->position = fs_element_centre(model_of(job)->mesh, newton->unsound);
    else if (path->end != FS_LOAD_REACHED || path->snap_factor > 0)
        path->position = fs_place_of_failure(&result->step, newton->last_increment.displacements);
    return FS_OK;
}

// Sets `is_careful` if the path must be followed again.
static fs_status follow(fs_solver *solver, const fs_path_request *request, fs_pool *pool,
                        fs_pool *fields, bool *is_careful, fs_end_state *result, fs_error *error)
{
    const fs_loading *loading = &request->loading;
    fs_load_path *path = (fs_load_path *)result->state.path;
    path_job job __attribute__((cleanup(end_job))) = {
        request,
        .pool = pool,
        path,
        {.backend = "cpu", .solver = "iterative", .path = path},
        .is_careful = *is_careful,
        .stiffness = 1,
        .leaving_factor = INFINITY,
        .step = loading->first_increment > 0 ? loading->first_increment : FIRST_STEP};
    *path = (fs_load_path){.newton_iterations = path->newton_iterations};
    fs_newton *newton = &job.newton;
    FS_TRY(
        fs_begin_newton(newton, solver, request->earlier, request->step, request->is_large, error));
    job.may_have_limit =
        !request->step->contacts || loading->seeks_collapse || newton->ramp.form.history_width > 0;
    newton->ramp.scales_beyond = loading->seeks_collapse && request->earlier;
    job.first_displacements = FS_NEW(&newton->pool, double, unknowns_of(&job));
    job.control_forces = FS_NEW(&newton->pool, double, unknowns_of(&job));
    job.findings.softest = FS_NEW(fields, double, unknowns_of(&job));
    job.solved.device = fs_format(pool, "none");
    FS_CHECK_MEMORY(fields, error);
    FS_CHECK_MEMORY(&newton->pool, error);
    FS_CHECK_MEMORY(pool, error);
    memcpy(job.first_displacements, newton->start.displacements,
           unknowns_of(&job) * sizeof(double));
    if (request->is_blocked)
        end_path(&job, FS_LOST_CONVERGENCE);
    while (!job.is_over && !job.must_repeat)
        FS_TRY(advance(&job, error));
    job.solved.iterations = result->state.iterations += newton->linear.iterations;
    *is_careful = job.must_repeat || job.is_unproven;
    return *is_careful ? FS_OK : finish(&job, fields, result, error);
}

fs_status fs_follow_load_path(fs_solver *solver, const fs_path_request *request, fs_pool *pool,
                              fs_pool *fields, fs_end_state *result, fs_error *error)
{
    result->state = (fs_state){.path = FS_NEW(pool, fs_load_path, 1)};
    FS_CHECK_MEMORY(pool, error);
    bool is_careful = request->loading.seeks_collapse || request->loading.imperfect_mode > 0;
    fs_status status = follow(solver, request, pool, fields, &is_careful, result, error);
    if (status == FS_OK && is_careful)
        status = follow(solver, request, pool, fields, &is_careful, result, error);
    solver->progress->increment = 0;
    solver->progress->load_factor = 0;
    return status;
}
