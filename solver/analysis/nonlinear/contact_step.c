// With the relative motion d of a point, the set-up changes its traction t by dt = y - k S d, and
// its multiplier m by dm = t - m + dt. The law asks for J (dm - k d) instead, where J is its
// derivative. The difference is the misfit, which is linear in y.
#include "solver/analysis/nonlinear/contact_step.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "solver/constraints/contact/stiffness.h"

enum { MOST_ROUNDS = 12 };
// Of each round's solve, and of the misfit beside the step's own target.
static const double ROUND_TARGET = 0.1, MISFIT_OVER_TARGET = 2, LEAST_MISFIT = 1e-3;
// The mean change of the points' stiffness that a set-up bears.
static const double STALE = 0.1;
// Of the thinner body.
static const double DEEPEST_STEP = 0.15;

fs_status fs_linearise_contact(fs_pool *pool, const fs_step *turned, const fs_loose_bodies *loose,
                               fs_deformation *deformation, fs_contact_tangent *tangent,
                               fs_error *error)
{
    const fs_contact_iterate *contact = fs_contact_of(deformation);
    const fs_index count = deformation->contact->point_count;
    *tangent = (fs_contact_tangent){count, FS_NEW(pool, fs_contact_response, count)};
    FS_CHECK_MEMORY(pool, error);
    memcpy(tangent->responses, contact->responses, (size_t)count * sizeof *tangent->responses);
    FS_TRY(fs_assemble_contact(pool, &contact->pairing, tangent->responses,
                               deformation->is_large && !deformation->drops_compression,
                               &deformation->contact_stiffness, error));
    deformation->has_contact_stiffness = true;
    FS_TRY(fs_find_unresisted_motions(pool, turned->model, loose, &contact->pairing,
                                      tangent->responses, &tangent->unresisted, error));
    return fs_anchor_by_springs(pool, turned, &tangent->unresisted, &deformation->contact_stiffness,
                                error);
}

bool fs_contact_tangent_holds(const fs_contact_tangent *tangent, const fs_contact_iterate *contact)
{
    const fs_contact_state *state = &contact->pairing.state;
    if (!tangent->responses || tangent->point_count != state->point_count)
        return false;
    double change = 0, size = 0;
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_contact_response *then = &tangent->responses[j], *now = &contact->responses[j];
        if (then->status != now->status)
            return false;
        const fs_vector3 n = state->points[j].normal;
        for (int i = 0; i < 3 && now->status == FS_SLIPPING; i++) {
            const fs_vector3 off = fs_subtract(now->symmetric[i], then->symmetric[i]),
                             along = fs_cross(n, then->symmetric[i]);
            change += state->points[j].area * fs_dot(off, off);
            size += state->points[j].area * (fs_dot(along, along) + 1e-12);
        }
    }
    return change <= STALE * STALE * size;
}

// A displacement, and what it does at each point.
typedef struct {
    fs_vector3 *displacements, *changes, *misfits;
} search_vector;

typedef struct {
    const fs_contact_tangent *tangent;
    const fs_contact_iterate *contact;
    fs_index count;
    double *weights; // area over k, for each component
    fs_vector3 *motions;
} multiplier_job;

// Given y as the changes. The whole step also has the terms that do not depend on y.
static void find_misfits(const multiplier_job *job, bool is_whole, const search_vector *vector)
{
    const fs_contact_iterate *contact = job->contact;
    fs_find_relative_motions(&contact->pairing.state, vector->displacements, job->motions);
    for (fs_index j = 0; j < job->count; j++) {
        const fs_contact_response *law = &contact->responses[j];
        const fs_vector3 pull = fs_scale(-contact->pairing.geometry[j].stiffness, job->motions[j]),
                         change = vector->changes[j] =
                             fs_add(vector->changes[j],
                                    fs_rows_times(job->tangent->responses[j].symmetric, pull));
        fs_vector3 trial = fs_add(change, pull);
        if (is_whole)
            trial = fs_add(trial, fs_subtract(law->traction, contact->trials[j].multiplier));
        vector->misfits[j] = fs_subtract(
            fs_add_scaled(fs_rows_times(law->symmetric, trial),
                          fs_dot(contact->pairing.state.points[j].normal, trial), law->drag),
            change);
    }
}

static double weighted_product(const multiplier_job *job, const fs_vector3 a[],
                               const fs_vector3 b[])
{
    double sum = 0;
    for (fs_index j = 0; j < job->count; j++)
        sum += job->weights[j] * fs_dot(a[j], b[j]);
    return sum;
}

static void add_vector(const multiplier_job *job, size_t size, double factor,
                       const search_vector *term, const search_vector *sum)
{
    const size_t count = 3 * (size_t)job->count;
    fs_combine(size, &sum->displacements->x, 1, &sum->displacements->x, factor,
               &term->displacements->x);
    fs_combine(count, &sum->changes->x, 1, &sum->changes->x, factor, &term->changes->x);
    fs_combine(count, &sum->misfits->x, 1, &sum->misfits->x, factor, &term->misfits->x);
}

// Generalised conjugate residuals.
static fs_status reduce_misfit(fs_pool *pool, const multiplier_job *job,
                               const fs_multiplier_search *search, const search_vector *whole,
                               fs_error *error)
{
    search_vector rounds[MOST_ROUNDS];
    double sizes[MOST_ROUNDS], left = weighted_product(job, whole->misfits, whole->misfits);
    const double share = fmax(MISFIT_OVER_TARGET * search->target, LEAST_MISFIT),
                 allowed = fmax(share * share * (search->energy + left), search->negligible);
    for (int r = 0; r < MOST_ROUNDS && left > allowed; r++) {
        const search_vector *own = &rounds[r];
        rounds[r] = (search_vector){FS_NEW(pool, double, search->size),
                                    FS_NEW(pool, fs_vector3, job->count),
                                    FS_NEW(pool, fs_vector3, job->count)};
        FS_CHECK_MEMORY(pool, error);
        memcpy(own->changes, whole->misfits, (size_t)job->count * sizeof(fs_vector3));
        fs_add_traction_forces(&job->contact->pairing.state, own->changes, own->displacements);
        FS_TRY(search->solve(search->context, ROUND_TARGET, own->displacements, error));
        find_misfits(job, false, own);
        for (int i = 0; i < r; i++)
            add_vector(job, search->size,
                       -weighted_product(job, own->misfits, rounds[i].misfits) / sizes[i],
                       &rounds[i], own);
        sizes[r] = weighted_product(job, own->misfits, own->misfits);
        if (!(sizes[r] > 1e-8 * left))
            break;
        add_vector(job, search->size,
                   -weighted_product(job, whole->misfits, own->misfits) / sizes[r], own, whole);
        left = weighted_product(job, whole->misfits, whole->misfits);
    }
    return FS_OK;
}

fs_status fs_find_multipliers(const fs_contact_tangent *tangent, fs_contact_iterate *contact,
                              fs_multiplier_search *search, fs_vector3 step[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_contact_state *state = &contact->pairing.state;
    const fs_index count = state->point_count;
    const multiplier_job job = {tangent, contact, count, FS_NEW(&scratch, double, count),
                                FS_NEW(&scratch, fs_vector3, count)};
    const search_vector whole = {step, FS_NEW(&scratch, fs_vector3, count),
                                 FS_NEW(&scratch, fs_vector3, count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index j = 0; j < count; j++)
        job.weights[j] = state->points[j].area / contact->pairing.geometry[j].stiffness;
    find_misfits(&job, true, &whole);
    const double first_misfit = weighted_product(&job, whole.misfits, whole.misfits);
    FS_TRY(reduce_misfit(&scratch, &job, search, &whole, error));
    fs_find_relative_motions(state, step, job.motions);
    search->energy += first_misfit;
    search->work = search->work_rate = 0;
    for (fs_index j = 0; j < count; j++) {
        const fs_vector3 traction = contact->responses[j].traction,
                         swept = fs_scale(state->points[j].area, job.motions[j]);
        contact->directions[j] =
            fs_add(fs_subtract(traction, contact->trials[j].multiplier), whole.changes[j]);
        search->work += fs_dot(swept, traction);
        search->work_rate += fs_dot(swept, whole.changes[j]);
    }
    return FS_OK;
}

fs_status fs_longest_contact_step(const fs_contact_iterate *contact, const fs_vector3 step[],
                                  double *length, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_contact_state *state = &contact->pairing.state;
    fs_vector3 *motions = FS_NEW(&scratch, fs_vector3, state->point_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_relative_motions(state, step, motions);
    *length = INFINITY;
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_point_geometry *geometry = &contact->pairing.geometry[j];
        const double closing = -fs_dot(motions[j], state->points[j].normal),
                     room = fmax(state->points[j].gap, 0) +
                            DEEPEST_STEP * fmin(geometry->thickness, 2 * geometry->width);
        if (closing > 0)
            *length = fmin(*length, room / closing);
    }
    return FS_OK;
}

// What the points do beyond their linear response, in the whole step, at a share of it.
static double excess_work(const fs_contact_iterate *contact, const fs_vector3 motions[],
                          double length)
{
    const fs_contact_state *state = &contact->pairing.state;
    double work = 0;
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_contact_response *now = &contact->responses[j];
        const fs_vector3 change = fs_scale(length, contact->directions[j]),
                         whole = fs_add(fs_subtract(contact->trials[j].multiplier, now->traction),
                                        contact->directions[j]),
                         traction =
                             fs_respond_after(contact, j, fs_scale(length, motions[j]), change)
                                 .traction;
        work +=
            state->points[j].area *
            fs_dot(motions[j], fs_subtract(traction, fs_add_scaled(now->traction, length, whole)));
    }
    return work;
}

fs_status fs_cautious_contact_step(const fs_contact_iterate *contact, const fs_vector3 step[],
                                   double energy, double *length, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_vector3 *motions = FS_NEW(&scratch, fs_vector3, contact->pairing.state.point_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_find_relative_motions(&contact->pairing.state, step, motions);
    double lower = 0;
    *length = 1;
    if (excess_work(contact, motions, 1) > -0.5 * energy)
        return FS_OK;
    for (int k = 0; k < 30 && *length - lower > 0.02 * *length; k++) {
        const double middle = lower > 0 ? (lower + *length) / 2 : *length / 4;
        *((1.5 - middle) * energy + excess_work(contact, motions, middle) > 0 ? &lower : length) =
            middle;
    }
    return FS_OK;
}
