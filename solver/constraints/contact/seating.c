// Rigid motions change no element's force, so this needs only the points. Each round finds the
// motions that they do not resist, and follows the load in those to where it is in balance.
#include "solver/constraints/contact/seating.h"

#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "solver/model/joints.h"
#include "solver/model/references.h"

// Loads drive a motion if their work in it is more than this share of what they could do, beyond
// what doubtful normals explain; and more than the second share for all of the model's forces.
static const double NOTABLE_SHARE = 1e-4, ROUNDING = 1e-8;
// A body has left once it has moved by this many diagonals of the model.
static const double FARTHEST = 1;
static const double LEAST_DOUBT = 3e-3; // of a normal, as an angle
enum { ROUNDS_FOR_EACH_MOTION = 4, HALVINGS = 40 };

typedef struct {
    const fs_step *step;
    const fs_loose_bodies *loose;
    const fs_contact_state *start;
    fs_contact_iterate *contact;
    fs_block_matrix mobility;
    const fs_vector3 *residual;
    double all_forces; // the sum of their magnitudes
    // For each point: its relative motion so far, less its approach along the surface; the same for
    // each unit of the round's motion; and what it bears now.
    fs_vector3 *moved, *rates;
    fs_contact_response *responses;
    double *motion, *total; // of the members, in this round and in all
    bool is_driven_hard;    // by more than errors in the normals could bear
    bool is_smooth;         // points that land have no friction yet
} seating_job;

static const fs_contact_state *state_of(const seating_job *job)
{
    return &job->contact->pairing.state;
}

static void find_rates(const seating_job *job, const double motion[])
{
    memset(job->rates, 0, (size_t)state_of(job)->point_count * sizeof *job->rates);
    fs_block_matrix_accumulate(&job->mobility, 1, motion, &job->rates->x);
}

static bool is_approaching(const seating_job *job, fs_index j)
{
    if (job->responses[j].status != FS_OPEN && !job->is_smooth)
        return false;
    const fs_index first = fs_find_point(job->start, &state_of(job)->points[j]);
    return first < 0 || job->start->points[first].status == FS_OPEN;
}

// Friction holds a point from where it lands.
static fs_vector3 counted_rate(const seating_job *job, fs_index j, fs_vector3 rate, bool approaches)
{
    const fs_vector3 n = state_of(job)->points[j].normal;
    return approaches ? fs_scale(fs_dot(n, rate), n) : rate;
}

// Over a long way, errors in the normals would wedge a shaft in its bore.
static fs_vector3 sure_rate(const seating_job *job, fs_index j)
{
    const fs_vector3 n = state_of(job)->points[j].normal;
    const double closing = fs_dot(n, job->rates[j]),
                 doubt = fmax(job->contact->pairing.geometry[j].doubt, LEAST_DOUBT);
    return fs_add_scaled(
        job->rates[j],
        job->is_driven_hard && fabs(closing) < doubt * fs_length(job->rates[j]) ? -closing : 0, n);
}

// The work of the residual in each unresisted motion, with the tractions as they are now.
static void find_drive(const seating_job *job, const fs_free_linkage *free, double drive[])
{
    const fs_contact_state *state = state_of(job);
    const fs_lists *pattern = &job->mobility.pattern;
    double changes[FS_MAX_LINKAGE_MOTIONS] = {0};
    fs_find_work(job->step->model, free, job->residual, drive);
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_vector3 force =
            fs_scale(state->points[j].area, fs_subtract(job->responses[j].traction,
                                                        fs_contact_traction(&state->points[j])));
        for (fs_index k = pattern->start[j]; k < pattern->start[j + 1]; k++)
            for (int i = 0; i < 3 * FS_RIGID_MOTIONS; i++)
                changes[FS_RIGID_MOTIONS * pattern->items[k] + i % FS_RIGID_MOTIONS] +=
                    fs_block(&job->mobility, k)[i] * fs_component(force, i / FS_RIGID_MOTIONS);
    }
    for (int k = 0; k < free->mechanism.motion_count; k++)
        drive[k] += fs_sum_of_products((size_t)fs_unknown_count(&free->mechanism), changes,
                                       fs_mechanism_motion(&free->mechanism, k));
}

typedef struct {
    double noise;            // in the work of the loads
    double largest;          // displacement
    fs_index most_moved;     // node
    double friction, slight; // the work of the one, and of loads in a motion that is slightly off
} motion_survey;

static motion_survey survey_motion(const seating_job *job)
{
    const fs_model *model = job->step->model;
    const fs_free_linkage *linkage = &job->loose->linkage;
    const fs_contact_state *state = state_of(job);
    motion_survey found = {0};
    double loads = 0, friction = 0, doubt = LEAST_DOUBT;
    for (const fs_moving_node *at = linkage->nodes; at < linkage->nodes + linkage->node_count;
         at++) {
        const double size = fs_length(fs_motion_at(model, linkage, job->motion, at));
        const double load = fs_length(job->step->load_case.forces[at->node]);
        loads += load;
        found.noise += NOTABLE_SHARE * size * (load + fs_length(state->forces[at->node]));
        if (size > found.largest && at->node < model->mesh->node_count)
            found = (motion_survey){found.noise, size, at->node};
    }

    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_vector3 traction = job->responses[j].traction;
        const double own = job->contact->pairing.geometry[j].doubt,
                     swept = state->points[j].area * fs_length(job->rates[j]);
        found.noise += own * swept * fs_length(traction);
        friction += swept * fs_length(fs_cross(traction, state->points[j].normal));
        doubt = swept * fs_length(traction) > 0 ? fmax(doubt, own) : doubt;
    }
    found.friction = friction;
    found.slight = 2 * doubt * (loads * found.largest + friction);
    // The pressure of a fit must not hide a small load. Only here is a rigid motion free of strain.
    if (!job->step->load_case.deformation->is_large)
        found.noise = fmin(found.noise, found.slight);
    if (found.largest == 0) // only reference points move
        found.largest =
            linkage->mechanism.length *
            fs_largest_magnitude((size_t)fs_unknown_count(&linkage->mechanism), job->motion);
    found.noise += ROUNDING * job->all_forces * found.largest;
    return found;
}

// Only errors in the normals let pressure work in an unresisted motion.
static double work_of_pressures(const seating_job *job)
{
    double work = 0;
    for (fs_index j = 0; j < state_of(job)->point_count; j++) {
        const fs_contact_point *point = &state_of(job)->points[j];
        work += point->area * fs_dot(job->responses[j].traction, point->normal) *
                fs_dot(job->rates[j], point->normal);
    }
    return work;
}

// How much the points' work in the motion has changed after a length of it.
static double resistance_after(const seating_job *job, const bool approaches[], double length)
{
    const fs_contact_state *state = state_of(job);
    double work = 0;
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_vector3 rate = sure_rate(job, j);
        if (fs_dot(rate, rate) == 0)
            continue;
        const fs_contact_response response = fs_respond_after(
            job->contact, j,
            fs_add_scaled(job->moved[j], length, counted_rate(job, j, rate, approaches[j])),
            (fs_vector3){0});
        work -= state->points[j].area *
                fs_dot(rate, fs_subtract(response.traction, job->responses[j].traction));
    }
    return work;
}

// Infinite if the points never bear the load.
static double length_to_balance(const seating_job *job, const bool approaches[], double drive,
                                double longest)
{
    double upper = 1e-12 * longest;
    while (resistance_after(job, approaches, upper) < drive) {
        if (upper == longest)
            return INFINITY;
        upper = fmin(4 * upper, longest);
    }
    double lower = upper / 4;
    for (int k = 0; k < HALVINGS; k++) {
        const double middle = (lower + upper) / 2,
                     resistance = resistance_after(job, approaches, middle);
        *(resistance < drive ? &lower : &upper) = middle;
        if (resistance >= drive && resistance < 1.001 * drive)
            break;
    }
    return upper;
}

static void name_body_at(const fs_model *model, fs_index node, fs_seating *seating)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index corner =
        node < mesh->corner_count ? node : mesh->edge_ends[node - mesh->corner_count][0];
    seating->leaving_body =
        fs_body_name(model, mesh->corner_elements.items[mesh->corner_elements.start[corner]]);
    seating->position = mesh->positions[node];
}

static void name_leaving_body(const seating_job *job, motion_survey survey, fs_seating *seating)
{
    const fs_contact_state *state = state_of(job);
    double force = 0, sliding = 0;
    for (fs_index j = 0; j < state->point_count; j++) {
        const double own = state->points[j].area * fs_length(job->responses[j].traction);
        if (job->mobility.pattern.start[j + 1] > job->mobility.pattern.start[j]) {
            force += own;
            sliding += own * fs_length(job->rates[j]);
        }
    }
    name_body_at(job->step->model, survey.most_moved, seating);
    seating->slides = sliding > 0.05 * force * survey.largest && force > 1e-3 * job->all_forces;
}

static fs_status seat_once(seating_job *job, bool *has_moved, fs_seating *seating, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = state_of(job)->point_count;
    fs_free_linkage free;
    FS_TRY(fs_find_unresisted_by_mobility(&scratch, job->loose, &job->contact->pairing,
                                          &job->mobility, job->responses, &free, error));
    *has_moved = false;
    if (free.mechanism.motion_count == 0)
        return FS_OK;
    double *drive = FS_NEW(&scratch, double, free.mechanism.motion_count);
    bool *approaches = FS_NEW(&scratch, bool, count);
    FS_CHECK_MEMORY(&scratch, error);
    find_drive(job, &free, drive);
    fs_combine_motions(&free.mechanism, drive, job->motion);
    find_rates(job, job->motion);
    const double work = fs_sum_of_products((size_t)free.mechanism.motion_count, drive, drive);
    const motion_survey survey = survey_motion(job);
    const double own_work = work - fmax(work_of_pressures(job), 0);
    if (!(own_work > survey.noise))
        return FS_OK;
    job->is_driven_hard = own_work + survey.friction > survey.slight;
    for (fs_index j = 0; j < count; j++)
        approaches[j] = is_approaching(job, j);
    const fs_mesh *mesh = job->step->model->mesh;
    const double span = fs_length(fs_subtract(mesh->upper, mesh->lower)),
                 length =
                     length_to_balance(job, approaches, work, FARTHEST * span / survey.largest);
    if (isinf(length)) {
        if (!job->is_smooth)
            name_leaving_body(job, survey, seating);
        return FS_OK;
    }
    for (fs_index j = 0; j < count; j++) {
        const fs_vector3 rate = counted_rate(job, j, job->rates[j], approaches[j]);
        job->contact->approaches[j] =
            fs_add_scaled(job->contact->approaches[j], length, fs_subtract(job->rates[j], rate));
        job->moved[j] = fs_add_scaled(job->moved[j], length, rate);
        job->responses[j] = fs_respond_after(job->contact, j, job->moved[j], (fs_vector3){0});
        const fs_vector3 n = state_of(job)->points[j].normal;
        fs_vector3 *rows = job->responses[j].symmetric;
        const double slope = fs_dot(n, fs_rows_times(rows, n));
        for (int i = 0; i < 3 && job->is_smooth && approaches[j]; i++)
            rows[i] = fs_scale(slope * fs_component(n, i), n);
    }
    fs_combine((size_t)fs_unknown_count(&free.mechanism), job->total, 1, job->total, length,
               job->motion);
    seating->has_moved = *has_moved = true;
    return FS_OK;
}

fs_status fs_seat_bodies(const fs_step *step, const fs_loose_bodies *loose,
                         const fs_contact_state *start, const fs_vector3 residual[],
                         bool lands_smoothly, fs_contact_iterate *contact,
                         fs_vector3 displacements[], fs_seating *seating, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_free_linkage *linkage = &loose->linkage;
    const fs_contact_state *state = &contact->pairing.state;
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    *seating = (fs_seating){0};
    if (linkage->mechanism.motion_count == 0)
        return FS_OK;
    seating_job job = {step,
                       loose,
                       start,
                       contact,
                       .residual = residual,
                       fs_sum_of_magnitudes(size, &step->load_case.forces->x) +
                           fs_sum_of_magnitudes(size, &state->forces->x) +
                           fs_sum_of_magnitudes(size, &residual->x),
                       FS_NEW(&scratch, fs_vector3, state->point_count),
                       FS_NEW(&scratch, fs_vector3, state->point_count),
                       FS_NEW(&scratch, fs_contact_response, state->point_count),
                       FS_NEW(&scratch, double, fs_unknown_count(&linkage->mechanism)),
                       FS_NEW(&scratch, double, fs_unknown_count(&linkage->mechanism))};
    FS_TRY(fs_find_mobility(&scratch, step->model, loose, state, &job.mobility, error));
    for (int pass = !lands_smoothly; pass < 2; pass++) {
        job.is_smooth = pass == 0;
        for (fs_index j = 0; j < state->point_count; j++)
            job.responses[j] = seating->has_moved
                                   ? fs_respond_after(contact, j, job.moved[j], (fs_vector3){0})
                                   : contact->responses[j];
        bool has_moved = true;
        for (int round = 0;
             has_moved && round < ROUNDS_FOR_EACH_MOTION * linkage->mechanism.motion_count; round++)
            FS_TRY(seat_once(&job, &has_moved, seating, error));
    }
    for (const fs_moving_node *at = linkage->nodes;
         seating->has_moved && at < linkage->nodes + linkage->node_count; at++)
        displacements[at->node] =
            fs_add(displacements[at->node], fs_motion_at(step->model, linkage, job.total, at));
    return FS_OK;
}

void fs_find_slipping_body(const fs_step *step, const fs_loose_bodies *loose,
                           const fs_contact_state *state, fs_index node, fs_seating *seating)
{
    const fs_lists *columns = &state->motion.pattern;
    bool slips = false, sticks = false;
    for (fs_index j = 0; j < state->point_count && loose->members[node] >= 0; j++)
        for (fs_index k = columns->start[j]; k < columns->start[j + 1]; k++)
            if (loose->members[columns->items[k]] == loose->members[node]) {
                slips |= fs_length(state->points[j].shear) > 0;
                sticks |= state->points[j].status == FS_STICKING;
            }
    *seating = (fs_seating){.slides = true};
    if (slips && !sticks)
        name_body_at(step->model, node, seating);
}
