#include "solver/analysis/nonlinear/tangent_product.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/analysis/modes/tangent.h"
#include "solver/constraints/deformed_model.h"
#include "solver/loads/moved_loads.h"
#include "solver/loads/sum.h"
#include "solver/model/references.h"

#include <string.h>

// The step of a finite difference, as a share of the model's size.
static const double DIFFERENCE = 1e-8;
// Inertia is that of the undeformed body, so it takes a few rounds to find its mean axes.
enum { ROUNDS_OF_PROJECTION = 3 };

static const fs_model *model_of(const fs_linearisation *linear)
{
    return linear->ramp->step->model;
}

static size_t unknowns_of(const fs_linearisation *linear)
{
    return 3 * (size_t)fs_model_node_count(model_of(linear));
}

static double dot(const fs_linearisation *linear, const fs_vector3 a[], const fs_vector3 b[])
{
    return fs_sum_of_products(unknowns_of(linear), &a->x, &b->x);
}

static void add_scaled(const fs_linearisation *linear, fs_vector3 sum[], double factor,
                       const fs_vector3 term[])
{
    fs_combine(unknowns_of(linear), &sum->x, 1, &sum->x, factor, &term->x);
}

double fs_bolt_work(const fs_bolt_tangent *bolt, const fs_vector3 x[])
{
    double work = 0;
    for (size_t k = 0; k < bolt->count; k++)
        work += fs_dot(bolt->forces[k].force, x[bolt->forces[k].node]);
    return work;
}

void fs_add_bolt_forces(const fs_bolt_tangent *bolt, double shortening, fs_vector3 y[])
{
    for (size_t k = 0; k < bolt->count; k++)
        y[bolt->forces[k].node] =
            fs_add_scaled(y[bolt->forces[k].node], shortening, bolt->forces[k].force);
}

// The exact stiffness of the moving loads, by a finite difference, less that in the set-up.
static fs_status add_moving_loads(const fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[],
                                  fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_linearisation *linear = p->linear;
    const fs_model *model = model_of(linear);
    const double largest = fs_largest_magnitude(unknowns_of(linear), &x->x),
                 length = DIFFERENCE *
                          fs_length(fs_subtract(model->mesh->upper, model->mesh->lower)) / largest;
    if (!p->state->moving_forces || largest == 0)
        return FS_OK;
    fs_vector3 *u = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model)),
               *forces = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    fs_rotation *rotations = FS_NEW(&scratch, fs_rotation, model->reference_count);
    FS_CHECK_MEMORY(&scratch, error);
    fs_displace(model, p->iterate, length, x, u, rotations);
    fs_deformation near = {true, u, rotations};
    fs_model *shape;
    fs_load_case moving;
    FS_TRY(fs_deform_model(&scratch, model, &near, &shape, error));
    near.shape = shape;
    FS_TRY(fs_list_ramped_loads(&scratch, linear->ramp, &near, p->iterate->factor, FS_MOVING_LOADS,
                                &moving, error));
    for (int i = 0; i < moving.load_count; i++)
        FS_TRY(fs_add_load_forces(model, &moving.loads[i], forces, error));
    add_scaled(linear, forces, -1, p->state->moving_forces);
    add_scaled(linear, y, -1 / length, forces);
    if (linear->loads.loads.pressure.values)
        fs_block_matrix_accumulate(&linear->loads.loads.pressure, -1, &x->x, &y->x);
    return FS_OK;
}

// A moment M that keeps its direction has the skew stiffness t x M / 2 against a turn t.
static void add_turning_moments(const fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[])
{
    const fs_model *model = model_of(p->linear);
    for (int r = 0; p->state->deformation.is_large && r < model->reference_count; r++) {
        const fs_index node = fs_reference_node(model, r) + 1;
        y[node] = fs_add_scaled(y[node], 0.5 / fs_node_unit(model, node),
                                fs_cross(x[node], p->state->loaded.load_case.forces[node]));
    }
}

static void add_control(const fs_linearisation *linear, const fs_vector3 rates[],
                        const fs_vector3 x[], fs_vector3 y[])
{
    if (linear->control.stiffness == 0)
        return;
    add_scaled(linear, y, linear->control.stiffness * dot(linear, linear->control.forces, x),
               rates);
    fs_block_matrix_accumulate(&linear->control_springs, -1, &x->x, &y->x);
}

static fs_status add_rest(const fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[],
                          fs_error *error)
{
    const fs_linearisation *linear = p->linear;
    const fs_load_stiffness *loads = &linear->loads.loads;
    const bool is_exact = p->form == FS_EXACT_FORM;
    if (!is_exact || !linear->is_definite) // at rest, no stress balances the spin's softening
        FS_TRY(fs_add_ramped_spin(linear->ramp, p->iterate->factor, x, y, error));
    add_control(linear, is_exact ? p->state->force_rates : linear->control.forces, x, y);
    for (int b = 0; is_exact && b < linear->bolt_count; b++)
        fs_add_bolt_forces(&linear->bolts[b],
                           -fs_bolt_work(&linear->bolts[b], x) / linear->bolts[b].stiffness, y);
    if (p->state->deformation.drops_compression)
        return FS_OK;
    fs_add_lever_forces(&linear->loads.of_joints, x, y);
    if (is_exact) {
        add_turning_moments(p, x, y);
        return add_moving_loads(p, x, y, error);
    }
    fs_add_lever_forces(&loads->levers, x, y);
    if (p->form == FS_FREE_RIM_FORM)
        fs_add_free_rim_forces(loads->capped, x, y);
    if (p->form == FS_CAPPED_FORM)
        fs_add_capped_rim_forces(loads->capped, x, y);
    return FS_OK;
}

// Anchors only stand in for a free body's mean axes. Its tangent acts on the motion without
// momentum, and inertia balances the forces.
fs_status fs_multiply_rest(fs_newton_problem *p, const fs_vector3 x[], fs_error *error)
{
    const fs_linearisation *linear = p->linear;
    const fs_step *step = &p->state->turned.step;
    memset(p->rest, 0, unknowns_of(linear) * sizeof(double));
    if (p->is_supported || !p->state->deformation.is_large ||
        !(step->free_body || step->free_motions))
        return add_rest(p, x, p->rest, error);
    FS_SCRATCH(scratch);
    fs_vector3 *work = FS_NEW(&scratch, double, unknowns_of(linear));
    FS_CHECK_MEMORY(&scratch, error);
    add_scaled(linear, work, 1, x);
    for (int round = 0; round < ROUNDS_OF_PROJECTION; round++)
        fs_remove_unsupported_motions(step, work);
    fs_multiply_elasticity(linear->solver, work, p->rest);
    FS_TRY(add_rest(p, work, p->rest, error));
    for (int round = 0; round < ROUNDS_OF_PROJECTION; round++)
        fs_balance_unsupported_motions(step, p->rest);
    fs_multiply_elasticity(linear->solver, x, work);
    add_scaled(linear, p->rest, -1, work);
    return FS_OK;
}

fs_status fs_multiply_tangent(fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[],
                              fs_error *error)
{
    FS_TRY(fs_multiply_rest(p, x, error));
    fs_multiply_elasticity(p->linear->solver, x, y);
    add_scaled(p->linear, y, 1, p->rest);
    return FS_OK;
}
