#include "solver/analysis/modes/load_stiffness.h"

#include "base/numeric/symmetric.h"
#include "solver/analysis/modes/couples.h"
#include "solver/analysis/modes/pressure_stiffness.h"
#include "solver/analysis/modes/seat_stiffness.h"
#include "solver/fem/stress_stiffness.h"
#include "solver/loads/bearing.h"
#include "solver/loads/body.h"
#include "solver/loads/carrier.h"
#include "solver/loads/loaded_masses.h"

static fs_status add_mass_levers(fs_load_stiffness *stiffness, const fs_load_entry *load,
                                 double factor, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = stiffness->layout->model;
    if (model->point_mass_count == 0 || load->spares_masses)
        return FS_OK;
    fs_selection part;
    FS_TRY(fs_select_loaded_elements(&scratch, model->mesh, load, &part, warnings, error));
    bool *is_loaded;
    FS_TRY(fs_find_loaded_masses(&scratch, model, load, &part, &is_loaded, warnings, error));
    const fs_force_field field = fs_force_field_of(load);
    for (int i = 0; i < model->point_mass_count; i++) {
        const fs_point_mass *point = &model->point_masses[i];
        if (is_loaded[i])
            FS_TRY(fs_add_carried_lever(
                &stiffness->levers, model, &point->carrier, point->position,
                fs_scale(factor * point->mass, fs_field_at(&field, point->position)), error));
    }
    return FS_OK;
}

static fs_status add_force_lever(fs_load_stiffness *stiffness, const fs_load_entry *load,
                                 double factor, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = stiffness->layout->model;
    fs_carrier carrier;
    if (!fs_carrier_is_reference(model, &load->entry, &carrier)) {
        fs_selection selection;
        FS_TRY(fs_select(&scratch, model->mesh, &load->entry.region, FS_SELECT_NODES_EDGES_FACES,
                         &selection, warnings, error));
        FS_TRY(fs_share_selection(&scratch, model->mesh, &selection, &carrier, error));
        fs_continue_for_force(model, load, &carrier);
    }
    return fs_add_carried_lever(&stiffness->levers, model, &carrier, load->point,
                                fs_scale(factor, load->vector), error);
}

// A pin's force passes through the bore's axis however the bore turns. So the pin is a lever that
// takes each force from the axis to the wall.
static fs_status add_pin_lever(fs_load_stiffness *stiffness, const fs_load_entry *load,
                               double factor, fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = stiffness->layout->model;
    fs_selection wall;
    fs_round_surface bore;
    fs_face_points points;
    fs_carrier carrier;
    FS_TRY(fs_select_pressed_faces(&scratch, model, load, &wall, warnings, error));
    FS_TRY(fs_find_bearing_forces(&scratch, model, load, &wall, &bore, &points, warnings, error));
    FS_TRY(fs_share_selection(&scratch, model->mesh, &wall, &carrier, error));
    fs_continue_carrier(model, NULL, &carrier);
    const fs_turning *turning = fs_turning_of_carrier(stiffness->pool, model, &carrier);
    for (size_t k = 0; k < points.count; k++)
        FS_TRY(fs_add_force_on_lever(&stiffness->levers, turning,
                                     fs_scale(-factor, points.forces[k]),
                                     fs_radius_to(&bore, points.positions[k]), error));
    return FS_OK;
}

static fs_status add_levers(fs_load_stiffness *stiffness, const fs_load_entry *load, double factor,
                            fs_warnings *warnings, fs_error *error)
{
    fs_gather_applied_moments(stiffness->layout->model, load, factor, stiffness->moments);
    switch (load->kind) {
    case FS_LOAD_FORCE:
        return load->has_point ? add_force_lever(stiffness, load, factor, warnings, error) : FS_OK;
    case FS_LOAD_BEARING:
        return add_pin_lever(stiffness, load, factor, warnings, error);
    case FS_LOAD_GRAVITY:
    case FS_LOAD_ACCELERATION:
    case FS_LOAD_SPIN:
        return add_mass_levers(stiffness, load, factor, warnings, error);
    default:
        return FS_OK;
    }
}

static fs_status add_loads(fs_load_stiffness *stiffness, const fs_description *description,
                           unsigned effects, double factor, fs_pool *scratch,
                           fs_pressed_faces *pressed, fs_warnings *warnings, fs_error *error)
{
    for (int i = 0; i < description->load_count; i++) {
        const fs_load_entry *load = &description->loads[i];
        if (effects & FS_BY_STRESS)
            FS_TRY(add_levers(stiffness, load, factor, warnings, error));
        if (effects & FS_BY_SPIN)
            FS_TRY(fs_add_spin_softening(stiffness->pool, stiffness->layout, load, factor,
                                         &stiffness->spin, warnings, error));
        if (effects & FS_BY_PRESSURE)
            FS_TRY(fs_list_pressed_faces(scratch, stiffness->layout->model, load, factor, pressed,
                                         warnings, error));
    }
    return FS_OK;
}

static fs_status add_loads_of_state(fs_load_stiffness *stiffness, const fs_loaded_state *state,
                                    unsigned effects, double factor, fs_warnings *warnings,
                                    fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_study_description *study = state->study;
    const fs_combination_entry alone = {.term_count = 1, &(fs_factored_case){state->result, 1}},
                               *sum = state->result < study->case_count
                                          ? &alone
                                          : &study->combinations[state->result - study->case_count];
    fs_pressed_faces pressed = {0};
    for (const fs_factored_case *term = sum->terms; term < sum->terms + sum->term_count; term++)
        FS_TRY(add_loads(stiffness, &study->cases[term->load_case].description, effects,
                         factor * term->factor, &scratch, &pressed, warnings, error));
    return fs_add_pressure_stiffness(stiffness->pool, stiffness->layout->model, pressed,
                                     !stiffness->leaves_rims_open, &stiffness->pressure, error);
}

static fs_status add_joints(fs_load_stiffness *stiffness, const fs_loaded_state *state,
                            double factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = state->model;
    FS_TRY(fs_add_spring_levers(&stiffness->levers, &state->study->cases->description.discrete,
                                model, state->equilibrium, factor, error));
    if (!fs_has_joint_levers(model) && model->seat_count == 0)
        return FS_OK;
    fs_relation_forces forces;
    FS_TRY(fs_find_relation_forces(&scratch, model, state->equilibrium, &forces, error));
    FS_TRY(fs_add_seat_stiffness(&stiffness->seats, model, state->equilibrium, forces.on_supports,
                                 factor, error));
    fs_gather_reaction_moments(model, &forces, factor, stiffness->moments);
    return fs_add_joint_levers(&stiffness->levers, model, forces.of_relations, factor, error);
}

fs_status fs_load_stiffness_add(fs_load_stiffness *stiffness, const fs_loaded_state *state,
                                unsigned effects, double factor, fs_warnings *warnings,
                                fs_error *error)
{
    if (!(effects & FS_BY_STRESS))
        return add_loads_of_state(stiffness, state, effects, factor, warnings, error);
    if (!stiffness->stress.data)
        FS_TRY(fs_stress_stiffness_create(stiffness->pool, stiffness->layout, &stiffness->stress,
                                          error));
    fs_stress_stiffness_add(&stiffness->stress, factor, state->model,
                            state->equilibrium->displacements);
    stiffness->levers.pool = stiffness->couples.pool = stiffness->seats.pool = stiffness->pool;
    stiffness->moments = FS_NEW(stiffness->pool, fs_vector3, state->model->reference_count);
    FS_CHECK_MEMORY(stiffness->pool, error);
    FS_TRY(add_joints(stiffness, state, factor, error));
    FS_TRY(add_loads_of_state(stiffness, state, effects, factor, warnings, error));
    return fs_add_couples(&stiffness->couples, state->model, stiffness->moments, error);
}

void fs_load_stiffness_multiply(const fs_load_stiffness *stiffness, const double *x, double *y)
{
    fs_pieces_multiply(&stiffness->stress.pieces, x, y);
    fs_add_lever_forces(&stiffness->levers, (const fs_vector3 *)x, (fs_vector3 *)y);
    fs_add_lever_forces(&stiffness->couples, (const fs_vector3 *)x, (fs_vector3 *)y);
    fs_add_node_forces(&stiffness->seats, (const fs_vector3 *)x, (fs_vector3 *)y);
    if (stiffness->pressure.values)
        fs_block_matrix_accumulate(&stiffness->pressure, 1, x, y);
    fs_add_spin_forces(&stiffness->spin, x, (fs_vector3 *)y);
}
