#include "solver/constraints/contact/tractions.h"

#include "base/blocks.h"
#include "base/numeric/host_vector.h"
#include "base/numeric/symmetric.h"
#include "solver/constraints/contact/rest.h"
#include "solver/model/constrained_node.h"

#include <string.h>

// Of the master's weights: where supports hold this share too, they bear what contact would.
static const double HELD_SHARE = 0.1, HELD_SOFTNESS = 0.5;

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

static fs_status allocate(const fs_model *model, fs_contact_iterate *iterate, fs_error *error)
{
    fs_pool *pool = &iterate->pool;
    const fs_index count = iterate->pairing.state.point_count;
    iterate->pairing.state.forces = FS_NEW(pool, fs_vector3, fs_model_node_count(model));
    iterate->trials = FS_NEW(pool, fs_contact_trial, count);
    iterate->responses = FS_NEW(pool, fs_contact_response, count);
    iterate->directions = FS_NEW(pool, fs_vector3, count);
    iterate->approaches = FS_NEW(pool, fs_vector3, count);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

fs_status fs_new_contact_iterate(fs_pool *pool, const fs_step *step, fs_contact_iterate **iterate,
                                 fs_error *error)
{
    fs_contact_iterate *made = *iterate = FS_NEW(pool, fs_contact_iterate, 1);
    FS_CHECK_MEMORY(pool, error);
    fs_on_release(pool, release_pool, &made->pool);
    FS_CHECK_MEMORY(pool, error);
    made->contacts = step->contacts;
    FS_TRY(fs_new_pairing(&made->pool, step->model, 0, 0, &made->pairing, error));
    return allocate(step->model, made, error);
}

// Supports that only push may differ from one load case to the next. The later one's number, or -1.
static int same_contact(const fs_contacts *earlier, int index, const fs_contacts *later)
{
    const fs_contact *own = &earlier->items[index];
    for (int i = 0; i < later->count; i++)
        if (own->entry ? i == index
                       : !later->items[i].entry && strcmp(later->items[i].name, own->name) == 0)
            return i;
    return -1;
}

fs_status fs_copy_contact_iterate(const fs_model *model, const fs_contact_iterate *from,
                                  fs_contact_iterate *to, fs_error *error)
{
    fs_pool_release(&to->pool);
    FS_TRY(fs_join_pairings(&to->pool, model, 1, &from->pairing, false, &to->pairing, error));
    FS_TRY(allocate(model, to, error));
    fs_contact_state *state = &to->pairing.state;
    const size_t count = (size_t)state->point_count;
    memcpy(state->forces, from->pairing.state.forces,
           (size_t)fs_model_node_count(model) * sizeof(fs_vector3));
    memcpy(to->trials, from->trials, count * sizeof *to->trials);
    memcpy(to->responses, from->responses, count * sizeof *to->responses);
    for (fs_index j = 0, latest = -1; j < (fs_index)count; j++) {
        const int contact = same_contact(from->contacts, state->points[j].contact, to->contacts);
        if (contact < latest || contact < 0) {
            state->point_count = j;
            break;
        }
        latest = state->points[j].contact = contact;
    }
    return FS_OK;
}

void fs_find_relative_motions(const fs_contact_state *state, const fs_vector3 displacements[],
                              fs_vector3 motions[])
{
    memset(motions, 0, (size_t)state->point_count * sizeof *motions);
    fs_block_matrix_accumulate(&state->motion, 1, &displacements->x, &motions->x);
}

void fs_add_traction_forces(const fs_contact_state *state, const fs_vector3 tractions[],
                            fs_vector3 forces[])
{
    const fs_lists *pattern = &state->motion.pattern;
    for (fs_index j = 0; j < state->point_count; j++) {
        const fs_vector3 force = fs_scale(state->points[j].area, tractions[j]);
        for (fs_index k = pattern->start[j]; k < pattern->start[j + 1] && fs_dot(force, force) > 0;
             k++)
            forces[pattern->items[k]] =
                fs_add(forces[pattern->items[k]],
                       fs_block_transpose_times(fs_block(&state->motion, k), force));
    }
}

static fs_status pair_all(const fs_step *step, bool has_moved, fs_contact_iterate *to,
                          fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_deformation *deformation = step->load_case.deformation;
    const fs_contacts *contacts = step->contacts;
    fs_pairing *parts = FS_NEW(&scratch, fs_pairing, contacts->count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < contacts->count; i++) {
        const fs_contact *contact = &contacts->items[i];
        if (contact->is_removed)
            continue;
        parts[i] = contact->at_rest->pairing;
        if (!has_moved || contact->face_count == 0)
            continue;
        FS_TRY(fs_pair_faces(&scratch, step->model, deformation->shape->mesh, contact, &parts[i],
                             error));
        fs_shift_as_at_rest(contact, &parts[i]);
    }
    fs_pool_release(&to->pool);
    FS_TRY(fs_join_pairings(&to->pool, step->model, contacts->count, parts, true, &to->pairing,
                            error));
    return allocate(step->model, to, error);
}

static fs_vector3 held_part(const fs_step *step, fs_index node, fs_vector3 direction)
{
    const fs_constrained_node *found =
        fs_find_constrained(step->constrained, step->constrained_count, node);
    if (!found)
        return (fs_vector3){0};
    const fs_constrained_node supported = fs_without_dependent(*found);
    return fs_subtract(direction, fs_free_part(&supported, direction));
}

static bool holds_master(const fs_step *step, const fs_contact_state *state, fs_index j,
                         fs_vector3 direction)
{
    const fs_lists *pattern = &state->weights.pattern;
    double held = 0, all = 0;
    for (fs_index k = pattern->start[j]; k < pattern->start[j + 1]; k++) {
        const double weight = state->weights.values[k] - state->dependent_weights.values[k];
        all += weight * weight;
        held += weight * weight * fs_dot(direction, held_part(step, pattern->items[k], direction));
    }
    return held >= HELD_SHARE * all;
}

// Where supports hold both sides, as on a plane of symmetry, a condition would repeat theirs.
static void leave_to_supports(const fs_step *step, const fs_contact_state *state, fs_index j,
                              fs_contact_trial *trial)
{
    const fs_contact_point *point = &state->points[j];
    for (int i = 0; i < 3; i++)
        trial->plane[i] = fs_add_scaled(fs_axis(i), -fs_component(point->normal, i), point->normal);
    const fs_constrained_node *own =
        fs_find_constrained(step->constrained, step->constrained_count, point->node);
    if (!own || step->contacts->items[point->contact].face_count == 0)
        return;
    for (int d = 0; d < own->count && own->supports[d] >= 0; d++) {
        const fs_vector3 along = fs_rows_times(trial->plane, own->directions[d]);
        if (fs_dot(along, along) > 0.5 && holds_master(step, state, j, own->directions[d]))
            fs_add_dyad(trial->plane, -1 / fs_dot(along, along), along, along);
    }
    trial->is_held = fs_dot(point->normal, held_part(step, point->node, point->normal)) > 0.5 &&
                     holds_master(step, state, j, point->normal);
    if (trial->is_held)
        trial->softness = HELD_SOFTNESS;
}

// By the least rotation that takes one normal to the other.
static fs_vector3 turned(fs_vector3 vector, fs_vector3 from, fs_vector3 to)
{
    const fs_vector3 sum = fs_add(from, to);
    return fs_add_scaled(
        fs_add_scaled(vector, -fs_dot(sum, vector) / fmax(1 + fs_dot(from, to), 1e-9), sum),
        2 * fs_dot(from, vector), to);
}

static fs_index find_same(const fs_contact_state *state, const fs_contact_point *point,
                          fs_index guess)
{
    return guess < state->point_count && fs_compare_points(&state->points[guess], point) == 0
               ? guess
               : fs_find_point(state, point);
}

static void inherit(const fs_traction_request *request, fs_index j, fs_contact_iterate *to)
{
    fs_contact_point *point = &to->pairing.state.points[j];
    const fs_contact_iterate *from = request->from;
    const fs_index same = find_same(&from->pairing.state, point, j),
                   first = find_same(&request->start->pairing.state, point, j);
    if (same >= 0) {
        const fs_vector3 normal = from->pairing.state.points[same].normal;
        to->trials[j].multiplier = turned(
            fs_add_scaled(from->trials[same].multiplier, request->length, from->directions[same]),
            normal, point->normal);
        to->approaches[j] = from->approaches[same];
    }
    if (first >= 0) {
        const fs_contact_point *then = &request->start->pairing.state.points[first];
        to->trials[j].first_shear = turned(then->shear, then->normal, point->normal);
        point->slip = turned(then->slip, then->normal, point->normal);
    }
}

// Returns its traction.
static fs_vector3 respond(const fs_traction_request *request, fs_index j, fs_vector3 motion,
                          fs_vector3 change, fs_contact_iterate *to)
{
    const fs_step *step = request->step;
    fs_contact_point *point = &to->pairing.state.points[j];
    const fs_point_geometry *geometry = &to->pairing.geometry[j];
    const fs_contact *contact = &step->contacts->items[point->contact];
    fs_contact_trial *trial = &to->trials[j];
    const bool slides_far = step->load_case.deformation->is_large && contact->face_count > 0;
    trial->stays_closed = slides_far && !request->is_last;
    if (!slides_far)
        point->gap += fs_dot(point->normal, motion);
    trial->gap = point->gap -
                 (contact->law.is_tied ? 0 : request->eased_share * fmin(geometry->gap_at_rest, 0));
    trial->softness = geometry->softness;
    leave_to_supports(step, &to->pairing.state, j, trial);
    inherit(request, j, to);
    trial->slip = fs_rows_times(trial->plane, fs_subtract(change, to->approaches[j]));
    const fs_contact_response response = to->responses[j] =
        fs_apply_contact_law(&contact->law, point->normal, geometry, trial);
    point->status = response.status;
    point->pressure = fs_dot(response.traction, point->normal);
    point->shear = fs_rows_times(trial->plane, response.traction);
    if (response.status == FS_SLIPPING)
        point->slip = fs_add(point->slip, trial->slip);
    return response.traction;
}

fs_status fs_find_tractions(const fs_traction_request *request, fs_contact_iterate *to,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = request->step;

    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    const fs_vector3 *u = step->load_case.deformation->displacements;
    FS_TRY(pair_all(step,
                    step->load_case.deformation->is_large && fs_largest_magnitude(size, &u->x) > 0,
                    to, error));
    fs_contact_state *state = &to->pairing.state;
    fs_vector3 *increment = FS_NEW(&scratch, double, size),
               *motions = FS_NEW(&scratch, fs_vector3, state->point_count),
               *changes = FS_NEW(&scratch, fs_vector3, state->point_count),
               *tractions = FS_NEW(&scratch, fs_vector3, state->point_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_combine(size, &increment->x, 1, &u->x, -1, &request->first_displacements->x);
    fs_find_relative_motions(state, u, motions);
    fs_find_relative_motions(state, increment, changes);
    to->violation = 0;
    for (fs_index j = 0; j < state->point_count; j++) {
        tractions[j] = respond(request, j, motions[j], changes[j], to);
        const fs_vector3 off = fs_subtract(tractions[j], to->trials[j].multiplier);
        to->violation +=
            state->points[j].area * fs_dot(off, off) / to->pairing.geometry[j].stiffness;
    }
    fs_add_traction_forces(state, tractions, state->forces);
    return FS_OK;
}

void fs_settle_tractions(const fs_contact_iterate *start, fs_contact_iterate *end)
{
    for (fs_index j = 0; j < end->pairing.state.point_count; j++) {
        const fs_contact_point *point = &end->pairing.state.points[j];
        const fs_index first = find_same(&start->pairing.state, point, j);
        end->directions[j] = end->trials[j].multiplier = fs_contact_traction(point);
        end->approaches[j] = (fs_vector3){0};
        if (first < 0)
            continue;
        const fs_contact_point *then = &start->pairing.state.points[first];
        end->directions[j] = fs_subtract(
            end->directions[j], turned(fs_contact_traction(then), then->normal, point->normal));
    }
}

fs_index fs_count_closed_points(const fs_contact_iterate *iterate)
{
    fs_index count = 0;
    for (fs_index j = 0; j < iterate->pairing.state.point_count; j++)
        count += iterate->responses[j].status != FS_OPEN;
    return count;
}

double fs_largest_slip(const fs_contact_iterate *iterate)
{
    double largest = 0;
    for (fs_index j = 0; j < iterate->pairing.state.point_count; j++)
        if (iterate->responses[j].status == FS_SLIPPING)
            largest = fmax(largest, fs_length(iterate->trials[j].slip));
    return largest;
}

fs_contact_response fs_respond_after(const fs_contact_iterate *iterate, fs_index point,
                                     fs_vector3 motion, fs_vector3 multiplier_change)
{
    const fs_contact_point *at = &iterate->pairing.state.points[point];
    fs_contact_trial trial = iterate->trials[point];
    trial.gap += fs_dot(at->normal, motion);
    trial.slip = fs_add(trial.slip, fs_rows_times(trial.plane, motion));
    trial.multiplier = fs_add(trial.multiplier, multiplier_change);
    return fs_apply_contact_law(&iterate->contacts->items[at->contact].law, at->normal,
                                &iterate->pairing.geometry[point], &trial);
}
