#include "solver/model/state.h"

#include "base/numeric/host_vector.h"

void fs_find_unbalanced_forces(const fs_model *model, const fs_equilibrium *solved,
                               fs_vector3 unbalanced[])
{
    fs_combine(3 * (size_t)fs_model_node_count(model), &unbalanced->x, 1,
               &model->load_case.forces->x, -1, &solved->internal_forces->x);
    if (model->springs.values)
        fs_block_matrix_accumulate(&model->springs, -1, &solved->displacements->x, &unbalanced->x);
}
