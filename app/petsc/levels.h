// An operator's two levels, assembled by the ranks and handed to PETSc.
#pragma once

#include "app/petsc/matrices.h"

// Starts zeroed.
typedef struct {
    fs_pool pool;
    fs_node_division nodes; // of which the own ones last
    Mat matrix;
    Mat corners, interpolation; // NULL unless the matrix has a corner level, and it is wanted
    Mat diagonal; // if only one triangle is stored, since PETSc cannot invert the blocks of that
} fs_petsc_levels;

// Without `keeps_corners`, the matrix itself gets the rigid-body modes, and a type that all of
// PETSc's preconditioners take.
fs_status fs_petsc_levels_create(const fs_operator *own, bool keeps_corners,
                                 fs_petsc_levels *levels, fs_error *error);
PetscErrorCode fs_petsc_levels_destroy(fs_petsc_levels *levels);
