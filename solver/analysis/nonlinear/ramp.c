#include "solver/analysis/nonlinear/ramp.h"

#include "base/numeric/host_vector.h"
#include "solver/constraints/free_motions.h"
#include "solver/loads/free_body.h"
#include "solver/loads/moved_loads.h"
#include "solver/loads/sum.h"
#include "solver/model/references.h"

#include <string.h>

// Inertia is that of the undeformed body, so it takes a few rounds to balance a deformed one.
enum { ROUNDS_OF_RELIEF = 8 };

static size_t nodes_of(const fs_ramp *ramp)
{
    return (size_t)fs_model_node_count(ramp->step->model);
}

fs_status fs_new_iterate(fs_pool *pool, const fs_ramp *ramp, bool has_history, fs_iterate *iterate,
                         fs_error *error)
{
    const fs_model *model = ramp->step->model;
    const size_t nodes = nodes_of(ramp), elements = (size_t)model->mesh->element_count;
    *iterate =
        (fs_iterate){.displacements = FS_NEW(pool, fs_vector3, nodes),
                     FS_NEW(pool, fs_rotation, model->reference_count),
                     model->bolt_count > 0 ? FS_NEW(pool, fs_bolt_state, model->bolt_count) : NULL,
                     has_history ? FS_NEW(pool, double, ramp->form.history_width *elements) : NULL,
                     FS_NEW(pool, double, ramp->form.internal_width *elements),
                     FS_NEW(pool, fs_vector3, nodes),
                     ramp->form.is_large ? FS_NEW(pool, fs_vector3, nodes) : NULL};
    FS_CHECK_MEMORY(pool, error);
    return ramp->step->contacts ? fs_new_contact_iterate(pool, ramp->step, &iterate->contact, error)
                                : FS_OK;
}

fs_status fs_copy_iterate(const fs_ramp *ramp, const fs_iterate *from, fs_iterate *to,
                          fs_error *error)
{
    const fs_model *model = ramp->step->model;
    const size_t size = nodes_of(ramp) * sizeof(fs_vector3),
                 elements = (size_t)model->mesh->element_count * sizeof(double);
    to->factor = from->factor;
    to->sums = from->sums;
    memcpy(to->displacements, from->displacements, size);
    memcpy(to->forces, from->forces, size);
    memcpy(to->rotations, from->rotations, (size_t)model->reference_count * sizeof(fs_rotation));
    memcpy(to->history, from->history, ramp->form.history_width * elements);
    memcpy(to->internal, from->internal, ramp->form.internal_width * elements);
    if (to->bolts)
        memcpy(to->bolts, from->bolts, (size_t)model->bolt_count * sizeof(fs_bolt_state));
    return to->contact ? fs_copy_contact_iterate(model, from->contact, to->contact, error) : FS_OK;
}

void fs_displace(const fs_model *model, const fs_iterate *from, double length,
                 const fs_vector3 step[], fs_vector3 displacements[], fs_rotation rotations[])
{
    fs_combine(3 * (size_t)fs_model_node_count(model), &displacements->x, 1,
               &from->displacements->x, length, &step->x);
    for (int r = 0; r < model->reference_count; r++) {
        const fs_vector3 turn =
            fs_scale(length / model->references[r].length, step[fs_reference_node(model, r) + 1]);
        rotations[r] = fs_rotation_after(fs_rotation_by(turn), from->rotations[r]);
    }
}

// A history only grows at its end. Internal values start anew where the theory changes.
static fs_status take_over(const fs_ramp *ramp, const fs_step *earlier, fs_iterate *start,
                           fs_error *error)
{
    const fs_model *model = ramp->step->model;
    const fs_deformation *before = earlier->load_case.deformation;
    const size_t elements = (size_t)model->mesh->element_count;
    memcpy(start->displacements, before->displacements, nodes_of(ramp) * sizeof(fs_vector3));
    memcpy(start->rotations, before->rotations, model->reference_count * sizeof(fs_rotation));
    for (size_t e = 0; e < elements; e++)
        memcpy(start->history + e * ramp->form.history_width,
               before->history + e * before->history_width, before->history_width * sizeof(double));
    if (before->is_large == ramp->form.is_large)
        memcpy(start->internal, before->internal,
               before->internal_width * elements * sizeof(double));
    for (int i = 0; i < model->bolt_count; i++)
        start->bolts[i] = ramp->first_bolts[i] = earlier->load_case.bolts[i];
    return start->contact && before->contact
               ? fs_copy_contact_iterate(model, fs_contact_of(before), start->contact, error)
               : FS_OK;
}

static fs_status add_forces(const fs_model *model, const fs_load_case *list, fs_vector3 forces[],
                            fs_error *error)
{
    for (int i = 0; i < list->load_count; i++)
        FS_TRY(fs_add_load_forces(model, &list->loads[i], forces, error));
    return FS_OK;
}

static fs_status sum_dead_loads(fs_pool *pool, fs_ramp *ramp, int end, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_load_case dead;
    ramp->dead_forces[end] = FS_NEW(pool, fs_vector3, nodes_of(ramp));
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(fs_list_ramped_loads(&scratch, ramp, &ramp->form, end, FS_DEAD_LOADS, &dead, error));
    FS_TRY(add_forces(ramp->step->model, &dead, ramp->dead_forces[end], error));
    for (int i = 0; ramp->form.is_large && i < dead.load_count; i++) {
        if (dead.loads[i].spin_square != 0 && !ramp->layout.step)
            FS_TRY(fs_element_layout_create(pool, ramp->step, &ramp->layout, error));
        FS_TRY(fs_add_spin_softening(pool, &ramp->layout, &dead.loads[i], dead.loads[i].amplitude,
                                     &ramp->spins[end], error));
    }
    return FS_OK;
}

fs_status fs_begin_ramp(fs_pool *pool, const fs_step *earlier, const fs_step *step, bool is_large,
                        fs_ramp *ramp, fs_iterate *start, fs_error *error)
{
    static const fs_load_case REST = {0};
    const fs_model *model = step->model;
    *ramp = (fs_ramp){
        step,
        {earlier ? &earlier->load_case : &REST, &step->load_case},
        {is_large, .has_removals = step->load_case.removed ||
                                   (earlier && earlier->load_case.deformation->has_removals)},
        .first_supports = FS_NEW(pool, fs_constrained_node, step->constrained_count),
        FS_NEW(pool, fs_bolt_state, model->bolt_count),
        .starts_at_rest = !earlier};
    fs_size_deformation(model, &ramp->form);
    FS_TRY(fs_new_iterate(pool, ramp, true, start, error));
    if (earlier)
        FS_TRY(take_over(ramp, earlier, start, error));
    fs_deformation first = ramp->form;
    first.displacements = start->displacements;
    fs_measure_supports(step, &first, ramp->first_supports);
    for (int i = 0; i < model->bolt_count; i++)
        start->bolts[i].is_tightened = step->load_case.bolts[i].is_tightened;
    for (int end = 0; end < 2; end++)
        FS_TRY(sum_dead_loads(pool, ramp, end, error));
    return FS_OK;
}

static bool is_gone(const fs_ramp *ramp, int end, double factor)
{
    return end == 0 && factor >= 1 && ramp->scales_beyond;
}

static double weight_of(const fs_ramp *ramp, int end, double factor)
{
    return end == 1 ? factor : is_gone(ramp, end, factor) ? 0 : 1 - factor;
}

fs_status fs_list_ramped_loads(fs_pool *pool, const fs_ramp *ramp,
                               const fs_deformation *deformation, double factor, unsigned kinds,
                               fs_load_case *list, fs_error *error)
{
    const int room = fs_most_moved_loads(ramp->ends[0]) + fs_most_moved_loads(ramp->ends[1]);
    *list = (fs_load_case){.loads = FS_NEW(pool, fs_applied_load, room)};
    FS_CHECK_MEMORY(pool, error);
    for (int end = 0; end < 2; end++)
        if (weight_of(ramp, end, factor) != 0)
            FS_TRY(fs_move_loads(pool, ramp->step->model, deformation, ramp->ends[end],
                                 weight_of(ramp, end, factor), kinds, list, error));
    return FS_OK;
}

fs_status fs_add_ramped_spin(const fs_ramp *ramp, double factor, const fs_vector3 x[],
                             fs_vector3 forces[], fs_error *error)
{
    for (int end = 0; ramp->layout.step && end < 2; end++) {
        FS_SCRATCH(scratch);
        fs_vector3 *own = FS_NEW(&scratch, fs_vector3, nodes_of(ramp));
        FS_CHECK_MEMORY(&scratch, error);
        fs_add_spin_forces(&ramp->spins[end], &x->x, own);
        fs_combine(3 * nodes_of(ramp), &forces->x, 1, &forces->x, weight_of(ramp, end, factor),
                   &own->x);
    }
    return FS_OK;
}

double fs_wanted_bolt_force(const fs_ramp *ramp, int bolt, double factor)
{
    return weight_of(ramp, 0, factor) * ramp->first_bolts[bolt].force +
           factor * ramp->ends[1]->bolts[bolt].force;
}

// An end without temperatures of its own is free of thermal stress.
static fs_status ramp_temperatures(fs_pool *pool, const fs_ramp *ramp, double factor,
                                   fs_load_case *loads, fs_error *error)
{
    const size_t count = fs_gauss_value_count(ramp->step->model->mesh);
    const fs_load_case *const *ends = ramp->ends;
    if (ends[0]->temperature_rises || ends[1]->temperature_rises)
        loads->temperature_rises = FS_NEW(pool, double, count);
    if (ends[0]->temperatures || ends[1]->temperatures)
        loads->temperatures = FS_NEW(pool, double, count);
    FS_CHECK_MEMORY(pool, error);
    double *rises = loads->temperature_rises, *temperatures = loads->temperatures;
    for (int end = 0; end < 2; end++) {
        const double weight = end == 0 ? 1 - factor : factor;
        const bool counts = !is_gone(ramp, end, factor);
        const int given =
            ends[end]->temperatures && (counts || !ends[1]->temperatures) ? end : 1 - end;
        const fs_load_case *heated = ends[given];
        if (ends[end]->temperature_rises && counts)
            fs_combine(count, rises, 1, rises, weight, ends[end]->temperature_rises);
        if (temperatures)
            fs_combine(count, temperatures, 1, temperatures, weight, heated->temperatures);
        if (temperatures && (given != end || !counts))
            fs_combine(count, temperatures, 1, temperatures, -weight, heated->temperature_rises);
    }
    return FS_OK;
}

static fs_status ramp_supports(fs_pool *pool, const fs_ramp *ramp, double factor, fs_step *loaded,
                               fs_error *error)
{
    loaded->constrained = FS_NEW(pool, fs_constrained_node, loaded->constrained_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < loaded->constrained_count; i++) {
        fs_constrained_node *own = &loaded->constrained[i];
        *own = ramp->step->constrained[i];
        for (int d = 0; d < own->count; d++)
            own->values[d] = weight_of(ramp, 0, factor) * ramp->first_supports[i].values[d] +
                             factor * own->values[d];
    }
    return FS_OK;
}

// The forces of one end, as the part now lies, are added to the state's.
static fs_status add_end(fs_pool *pool, const fs_ramp *ramp, int end, double factor,
                         fs_loading_state *state, fs_error *error)
{
    FS_SCRATCH(scratch);
    const size_t size = 3 * nodes_of(ramp);
    fs_vector3 *own = FS_NEW(&scratch, fs_vector3, nodes_of(ramp));
    fs_load_case moving;
    FS_TRY(fs_list_ramped_loads(&scratch, ramp, &state->deformation, end, FS_MOVING_LOADS, &moving,
                                error));
    FS_TRY(add_forces(ramp->step->model, &moving, own, error));
    state->moving_count += moving.load_count;
    if (moving.load_count > 0) {
        if (!state->moving_forces)
            state->moving_forces = FS_NEW(pool, fs_vector3, nodes_of(ramp));
        FS_CHECK_MEMORY(pool, error);
        double *sum = &state->moving_forces->x;
        fs_combine(size, sum, 1, sum, weight_of(ramp, end, factor), &own->x);
    }
    fs_combine(size, &own->x, -1, &own->x, -1, &ramp->dead_forces[end]->x);
    FS_TRY(fs_add_ramped_spin(ramp, end, state->deformation.displacements, own, error));
    if (end == 0 && ramp->released_forces)
        fs_combine(size, &own->x, 1, &own->x, -1, &ramp->released_forces->x);
    double *forces = &state->loaded.load_case.forces->x, *rates = &state->force_rates->x;
    fs_combine(size, forces, 1, forces, -weight_of(ramp, end, factor), &own->x);
    fs_combine(size, rates, 1, rates, end == 0 ? 1 : -1, &own->x);
    return FS_OK;
}

static void relieve(const fs_step *turned, fs_vector3 forces[], fs_body_motion *acceleration)
{
    for (int round = 0; turned->free_body && round < ROUNDS_OF_RELIEF; round++) {
        const fs_body_motion part = fs_balance_by_inertia(turned, forces);
        *acceleration = (fs_body_motion){fs_add(acceleration->linear, part.linear),
                                         fs_add(acceleration->angular, part.angular)};
    }
    fs_balance_free_motions(turned, forces);
}

fs_status fs_load_iterate(fs_pool *pool, const fs_ramp *ramp, const fs_iterate *iterate,
                          fs_loading_state *state, fs_error *error)
{
    *state = (fs_loading_state){ramp->form, *ramp->step,
                                .force_rates = FS_NEW(pool, fs_vector3, nodes_of(ramp))};
    fs_deformation *deformation = &state->deformation;
    deformation->displacements = iterate->displacements;
    deformation->rotations = iterate->rotations;
    deformation->history = iterate->history;
    deformation->internal = iterate->internal;
    deformation->contact = iterate->contact ? &iterate->contact->pairing.state : NULL;
    fs_step *loaded = &state->loaded;
    loaded->pool = (fs_pool){0};
    loaded->load_case = (fs_load_case){
        ramp->ends[1]->name, .forces = FS_NEW(pool, fs_vector3, nodes_of(ramp)),
        .bolts = iterate->bolts, .removed = ramp->ends[1]->removed, .deformation = deformation};
    FS_TRY(ramp_temperatures(pool, ramp, iterate->factor, &loaded->load_case, error));
    FS_TRY(ramp_supports(pool, ramp, iterate->factor, loaded, error));
    FS_TRY(fs_turn_step(pool, loaded, deformation, &state->turned, error));
    deformation->shape = state->turned.step.model;
    for (int end = is_gone(ramp, 0, iterate->factor); end < 2; end++)
        FS_TRY(add_end(pool, ramp, end, iterate->factor, state, error));
    relieve(&state->turned.step, loaded->load_case.forces, &loaded->load_case.acceleration);
    relieve(&state->turned.step, state->force_rates, &(fs_body_motion){0});
    return FS_OK;
}

fs_step fs_step_of_state(const fs_loading_state *state)
{
    fs_step step = state->turned.step;
    step.pool = (fs_pool){0};
    step.model = state->loaded.model;
    step.load_case = state->loaded.load_case;
    return step;
}
