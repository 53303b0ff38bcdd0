#include "solver/analysis/modes/load_stiffness.h"

#include "base/numeric/symmetric.h"
#include "solver/analysis/modes/couples.h"
#include "solver/analysis/modes/curved_support_stiffness.h"
#include "solver/analysis/modes/pressure_stiffness.h"
#include "solver/analysis/nonlinear/load_tangent.h"
#include "solver/constraints/relation_forces.h"
#include "solver/constraints/turned_relations.h"
#include "solver/fem/distribution.h"
#include "solver/fem/face_points.h"
#include "solver/loads/body.h"
#include "solver/loads/boundary_forces.h"
#include "solver/material/law.h"

static fs_status add_mass_levers(fs_load_stiffness *stiffness, const fs_body_load *load,
                                 double factor, fs_error *error)
{
    const fs_model *model = stiffness->layout->step->model;
    for (int i = 0; i < model->point_mass_count; i++) {
        const fs_point_mass *point = &model->point_masses[i];
        if (load->loaded_masses[i])
            FS_TRY(fs_add_distributed_lever(
                &stiffness->levers, model, &point->distribution, point->position,
                fs_scale(factor * point->mass, fs_field_at(&load->field, point->position)), error));
    }
    return FS_OK;
}

static fs_status add_force_lever(fs_load_stiffness *stiffness, const fs_applied_load *load,
                                 double factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = stiffness->layout->step->model;
    fs_load_distribution distribution;
    FS_TRY(fs_distribute_remote_load(&scratch, model, load, &distribution, error));
    return fs_add_distributed_lever(&stiffness->levers, model, &distribution, load->remote.point,
                                    fs_scale(factor, load->remote.force), error);
}

// A pin's force passes through the bore's axis however the bore turns. So the pin is a lever that
// takes each force from the axis to the wall.
static fs_status add_pin_lever(fs_load_stiffness *stiffness, const fs_applied_load *load,
                               double factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = stiffness->layout->step->model;
    fs_face_points points;
    fs_load_distribution distribution;
    FS_TRY(fs_find_face_points(&scratch, model->mesh, &load->selection, &points, error));
    FS_TRY(fs_share_selection(&scratch, model->mesh, &load->selection, &distribution, error));
    fs_mirror_distribution(model, NULL, &distribution);
    const fs_turning *turning = fs_turning_of_distribution(stiffness->pool, model, &distribution);
    for (size_t k = 0; k < points.count; k++)
        FS_TRY(fs_add_force_on_lever(&stiffness->levers, turning,
                                     fs_scale(-factor, load->surface.point_forces[k]),
                                     fs_radius_to(load->surface.bore, points.positions[k]), error));
    return FS_OK;
}

static fs_status add_levers(fs_load_stiffness *stiffness, const fs_applied_load *load,
                            double factor, fs_error *error)
{
    fs_gather_applied_moments(stiffness->layout->step->model, load, factor, stiffness->moments);
    if (load->kind == FS_REMOTE_LOAD && load->remote.has_point)
        return add_force_lever(stiffness, load, factor, error);
    if (load->kind == FS_SURFACE_LOAD && load->surface.bore)
        return add_pin_lever(stiffness, load, factor, error);
    return load->kind == FS_BODY_LOAD ? add_mass_levers(stiffness, &load->body, factor, error)
                                      : FS_OK;
}

static fs_status add_loads(fs_load_stiffness *stiffness, const fs_load_case *load_case,
                           unsigned effects, double factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = stiffness->layout->step;
    fs_pressed_faces pressed = {0};
    for (int i = 0; i < load_case->load_count; i++) {
        const fs_applied_load *load = &load_case->loads[i];
        const double scale = factor * load->amplitude;
        if (effects & FS_BY_LEVERS)
            FS_TRY(add_levers(stiffness, load, scale, error));
        if (effects & FS_BY_SPIN)
            FS_TRY(fs_add_spin_softening(stiffness->pool, stiffness->layout, load, scale,
                                         &stiffness->spin, error));
        if (effects & FS_BY_PRESSURE)
            FS_TRY(
                fs_list_pressed_faces(&scratch, step->model->mesh, load, scale, &pressed, error));
    }
    for (size_t i = 0; i < pressed.count; i++)
        stiffness->presses_rubber |= fs_is_rubber(
            &step->model->materials[step->model->element_materials[pressed.items[i].face.element]]);
    return fs_add_pressure_stiffness(stiffness->pool, step, pressed,
                                     stiffness->leaves_rims_open ? NULL : &stiffness->capped,
                                     &stiffness->pressure, error);
}

static fs_status add_joints(fs_load_stiffness *stiffness, const fs_loaded_state *state,
                            double factor, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = state->step;
    const fs_model *model = step->model;
    FS_TRY(fs_add_axial_springs(&stiffness->levers, step, state->equilibrium, factor, error));
    if (!step->load_case.deformation || !step->load_case.deformation->is_large)
        FS_TRY(fs_add_spring_arms(&stiffness->levers, &state->study->cases->description.discrete,
                                  model, state->equilibrium, factor, error));
    if (!fs_has_turning_relations(model) && step->curved_support_count == 0)
        return FS_OK;
    fs_relation_forces forces;
    FS_TRY(fs_find_relation_forces(&scratch, step, state->equilibrium, &forces, error));
    FS_TRY(fs_add_curved_support_stiffness(&stiffness->curved_supports, step, state->equilibrium,
                                           forces.on_supports, factor, error));
    fs_gather_reaction_moments(step, &forces, factor, stiffness->moments);
    return fs_add_joint_levers(&stiffness->levers, model, forces.of_relations, factor, error);
}

static fs_status add_long_levers(fs_load_stiffness *stiffness, const fs_load_tangent *tangent,
                                 fs_error *error)
{
    const fs_lever_stiffness *both[] = {&tangent->of_joints, &tangent->loads.levers};
    for (int k = 0; k < 2; k++)
        for (size_t i = 0; i < both[k]->levers.count; i++)
            FS_APPEND(stiffness->pool, error, stiffness->levers.levers, both[k]->levers.items[i]);
    return FS_OK;
}

fs_status fs_add_load_stiffness(fs_load_stiffness *stiffness, const fs_loaded_state *state,
                                unsigned effects, double factor, fs_error *error)
{
    if (effects & FS_BY_STRESS && !stiffness->stress.matrix.mesh)
        FS_TRY(fs_stress_stiffness_create(stiffness->pool, stiffness->layout, &stiffness->stress,
                                          error));
    if (state->tangent) {
        FS_TRY(add_long_levers(stiffness, state->tangent, error));
        effects &= FS_BY_SPIN;
    }
    if (effects & FS_BY_STRESS)
        fs_stress_stiffness_add(&stiffness->stress, factor, state->step,
                                state->equilibrium->displacements);
    if (effects & FS_BY_FORCES) {
        stiffness->levers.pool = stiffness->couples.pool = stiffness->curved_supports.pool =
            stiffness->pool;
        stiffness->moments =
            FS_NEW(stiffness->pool, fs_vector3, state->step->model->reference_count);
        FS_CHECK_MEMORY(stiffness->pool, error);
    }
    if (effects & FS_BY_JOINTS)
        FS_TRY(add_joints(stiffness, state, factor, error));
    FS_TRY(add_loads(stiffness, &state->step->load_case, effects, factor, error));
    return effects & FS_BY_STRESS
               ? fs_add_couples(&stiffness->couples, state->step, stiffness->moments, error)
               : FS_OK;
}

void fs_load_stiffness_multiply(const fs_load_stiffness *stiffness, bool pressure_follows,
                                const double *x, double *y)
{
    fs_element_matrix_multiply(&stiffness->stress.matrix, x, y);
    fs_add_lever_forces(&stiffness->levers, (const fs_vector3 *)x, (fs_vector3 *)y);
    fs_add_lever_forces(&stiffness->couples, (const fs_vector3 *)x, (fs_vector3 *)y);
    fs_add_node_forces(&stiffness->curved_supports, (const fs_vector3 *)x, (fs_vector3 *)y);
    if (pressure_follows && stiffness->pressure.values)
        fs_block_matrix_accumulate(&stiffness->pressure, 1, x, y);
    fs_add_spin_forces(&stiffness->spin, x, (fs_vector3 *)y);
}
