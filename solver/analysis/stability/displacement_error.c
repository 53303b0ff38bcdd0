// The mesh error of the whole part says nothing of a thin tab on a loaded block. So a second,
// adjoint solution z answers a load f that pulls the nodes in question along their displacement u.
// The error of f . u is then the product of both solutions' errors, place by place.
#include "solver/analysis/stability/displacement_error.h"

#include "solver/analysis/stability/rough_solve.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/excess_stiffness.h"

// The load falls with this power of the displacement, so that it is no point load.
enum { FOCUS = 8 };

fs_status fs_estimate_displacement_error(fs_solver *solver, const fs_step *step,
                                         const fs_stress_points *points, const fs_state *solved,
                                         const bool applies[], double bound,
                                         fs_displacement_error *found, fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_vector3 *u = solved->displacements;
    const double most_stiffening = fs_most_stiffening(model);
    double largest = 0, work = 0;
    for (fs_index point = 0; point < points->count; point++)
        if (!applies || applies[point])
            largest = fmax(largest, fs_safe_length(u[fs_point_node(mesh, points, point)]));
    found->largest = largest;
    found->relative = NAN;
    if (most_stiffening * largest <= bound)
        return FS_OK;

    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model)),
               *adjoint = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index point = 0; point < points->count; point++) {
        const fs_index node = fs_point_node(mesh, points, point);
        if (applies && !applies[point])
            continue;
        const fs_vector3 unit = fs_scale(1 / largest, u[node]),
                         force = fs_scale(pow(fs_length(unit), FOCUS), unit);
        forces[node] = fs_add(forces[node], force);
        work += fs_dot(force, u[node]);
    }
    FS_TRY(fs_solve_roughly(solver, step, FS_ROUGH_TOLERANCE, forces, adjoint, error));
    fs_error_product product;
    FS_TRY(fs_multiply_errors(step, points, u, adjoint, &product, found->terms, error));
    found->relative = product.sum / work / fmax(1 - product.local_excess, 1 / most_stiffening);
    return FS_OK;
}
