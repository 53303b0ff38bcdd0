#include "solver/model/state.h"

#include "base/numeric/host_vector.h"
#include "solver/model/contacts.h"
#include "solver/model/springs.h"

void fs_find_unbalanced_forces(const fs_step *step, const fs_state *solved, fs_vector3 unbalanced[])
{
    fs_combine(3 * (size_t)fs_model_node_count(step->model), &unbalanced->x, 1,
               &step->load_case.forces->x, -1, &solved->internal_forces->x);
    const fs_deformation *deformation = step->load_case.deformation;
    if (deformation && deformation->contact)
        fs_combine(3 * (size_t)fs_model_node_count(step->model), &unbalanced->x, 1, &unbalanced->x,
                   1, &deformation->contact->forces->x);
    if (step->springs.values)
        fs_block_matrix_accumulate(&step->springs, -1, &solved->displacements->x, &unbalanced->x);
    for (fs_index i = 0; deformation && i < step->spring_count; i++) {
        const fs_spring *spring = &step->spring_elements[i];
        for (int a = 0; a < spring->node_count; a++)
            unbalanced[spring->nodes[a]] =
                fs_subtract(unbalanced[spring->nodes[a]], fs_offset_force(spring, a));
    }
}
