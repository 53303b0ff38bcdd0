#include "solver/analysis/nonlinear/tangent_product.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/elastic_operator.h"
#include "solver/constraints/deformed_model.h"
#include "solver/loads/moved_loads.h"
#include "solver/loads/sum.h"
#include "solver/model/references.h"

#include <string.h>

// The step of a finite difference, as a share of the model's size.
static const double DIFFERENCE = 1e-8;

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
    if (!p->state->moving_forces || largest == 0 || p->state->deformation.drops_compression)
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
    if (linear->loads.pressure.values)
        fs_block_matrix_accumulate(&linear->loads.pressure, -1, &x->x, &y->x);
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

void fs_add_control_forces(const fs_linearisation *linear, const fs_vector3 rates[],
                           const fs_vector3 x[], fs_vector3 y[])
{
    if (linear->control.stiffness == 0)
        return;
    add_scaled(linear, y, linear->control.stiffness * dot(linear, linear->control.forces, x),
               rates);
    fs_block_matrix_accumulate(&linear->control_springs, -1, &x->x, &y->x);
}

fs_status fs_multiply_tangent(fs_newton_problem *p, const fs_vector3 x[], fs_vector3 y[],
                              fs_error *error)
{
    const fs_linearisation *linear = p->linear;
    const size_t size = unknowns_of(linear);
    memset(p->rest, 0, size * sizeof(double));
    FS_TRY(add_moving_loads(p, x, p->rest, error));
    FS_TRY(fs_add_ramped_spin(linear->ramp, p->iterate->factor, x, p->rest, error));
    if (!p->state->deformation.drops_compression) {
        fs_add_lever_forces(&linear->loads.of_joints, x, p->rest);
        add_turning_moments(p, x, p->rest);
    }
    fs_add_control_forces(linear, p->state->force_rates, x, p->rest);
    for (const fs_bolt_tangent *bolt = linear->bolts;
         bolt && bolt < linear->bolts + linear->bolt_count; bolt++)
        fs_add_bolt_forces(bolt, -fs_bolt_work(bolt, x) / bolt->stiffness, p->rest);
    fs_multiply_elasticity(linear->solver, x, y);
    add_scaled(linear, y, 1, p->rest);
    return FS_OK;
}
