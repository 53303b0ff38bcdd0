#include "app/petsc/levels.h"

#include "app/petsc/rigid_modes.h"

static void release_assembly(fs_assembly *assembly)
{
    if (assembly->release)
        assembly->release(assembly->memory);
    *assembly = (fs_assembly){0};
}

#define ASSEMBLY(name) fs_assembly name __attribute__((cleanup(release_assembly))) = {0}

static fs_status assemble(const fs_operator *own, bool on_corners, fs_assembly *assembly,
                          fs_error *error)
{
    return fs_ranks_meet(FS_AT_SET_UP, own->assemble(own->context, on_corners, assembly, error),
                         error);
}

static PetscErrorCode hand_over(fs_pool *scratch, const fs_assembly *share, MatType type,
                                fs_petsc_levels *levels)
{
    PetscBool is_triangle;
    PetscCall(fs_divide_nodes(scratch, &levels->pool, &share->matrix, &levels->nodes));
    PetscCall(fs_sum_matrix(&share->matrix, &levels->nodes, type, &levels->matrix));
    PetscCall(fs_stores_triangle(levels->matrix, &is_triangle));
    return is_triangle ? fs_sum_diagonal(&levels->nodes, &levels->diagonal) : 0;
}

static PetscErrorCode hand_over_corners(const fs_assembly *share, bool keeps_corners,
                                        fs_petsc_levels *levels)
{
    if (share->interpolation.size == 0)
        return fs_attach_rigid_modes(share, &levels->nodes, NULL, levels->matrix);
    FS_SCRATCH(scratch);
    fs_node_division corners;
    PetscCall(fs_divide_nodes(&scratch, &scratch, &share->matrix, &corners));
    PetscCall(fs_divide_interpolation(&share->interpolation, &levels->nodes, &corners,
                                      &levels->interpolation));
    if (!keeps_corners) {
        PetscCall(fs_attach_rigid_modes(share, &corners, levels->interpolation, levels->matrix));
        return MatDestroy(&levels->interpolation);
    }
    PetscCall(fs_sum_matrix(&share->matrix, &corners, MATAIJ, &levels->corners));
    return fs_attach_rigid_modes(share, &corners, NULL, levels->corners);
}

fs_status fs_petsc_levels_create(const fs_operator *own, bool keeps_corners,
                                 fs_petsc_levels *levels, fs_error *error)
{
    FS_SCRATCH(scratch);
    ASSEMBLY(share);
    FS_TRY(assemble(own, false, &share, error));
    keeps_corners &= own->coarse_node_count < share.matrix.csr.rows; // else they are all nodes
    FS_TRY(fs_ranks_conclude(hand_over(&scratch, &share, keeps_corners ? MATSBAIJ : MATAIJ, levels),
                             error));
    release_assembly(&share);
    FS_TRY(assemble(own, true, &share, error));
    return fs_ranks_conclude(hand_over_corners(&share, keeps_corners, levels), error);
}

PetscErrorCode fs_petsc_levels_destroy(fs_petsc_levels *levels)
{
    fs_pool_release(&levels->pool);
    PetscCall(MatDestroy(&levels->matrix));
    PetscCall(MatDestroy(&levels->diagonal));
    PetscCall(MatDestroy(&levels->corners));
    return MatDestroy(&levels->interpolation);
}
