#include "app/petsc/rigid_modes.h"

// Gram and Schmidt's. Supports may leave too little of a mode to keep.
static PetscErrorCode orthonormalise(Vec modes[], int count, bool *is_new)
{
    PetscReal before, after;
    PetscCall(VecNorm(modes[count], NORM_2, &before));
    for (int m = 0; m < count; m++) {
        PetscScalar overlap;
        PetscCall(VecDot(modes[count], modes[m], &overlap));
        PetscCall(VecAXPY(modes[count], -overlap, modes[m]));
    }
    PetscCall(VecNormalize(modes[count], &after));
    *is_new = after > 1e-8 * before;
    return 0;
}

PetscErrorCode fs_attach_rigid_modes(const fs_assembly *assembly, const fs_node_division *coarse,
                                     Mat interpolation, Mat matrix)
{
    if (assembly->near_null_count == 0)
        return 0;
    Vec given, *modes;
    int count = 0;
    PetscCall(MatCreateVecs(matrix, &given, NULL));
    PetscCall(VecDuplicateVecs(given, assembly->near_null_count, &modes));
    PetscCall(VecDestroy(&given));
    PetscCall(MatCreateVecs(interpolation ? interpolation : matrix, &given, NULL));
    for (size_t m = 0; m < (size_t)assembly->near_null_count; m++) {
        bool is_new = false;
        PetscCall(fs_take_own_entries(
            coarse, assembly->near_null_space + m * coarse->node_count * coarse->width, given));
        PetscCall(interpolation ? MatMult(interpolation, given, modes[count])
                                : VecCopy(given, modes[count]));
        PetscCall(orthonormalise(modes, count, &is_new));
        count += is_new;
    }
    if (count >= coarse->width) {
        MatNullSpace space;
        PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, count, modes, &space));
        PetscCall(MatSetNearNullSpace(matrix, space));
        PetscCall(MatNullSpaceDestroy(&space));
    }
    PetscCall(VecDestroy(&given));
    return VecDestroyVecs(assembly->near_null_count, &modes);
}
