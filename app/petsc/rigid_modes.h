// The rigid-body modes, for PETSc's multigrid.
#pragma once

#include "app/petsc/nodes.h"

#include <petscmat.h>

// Sets the near null space from the assembly's vectors, after an interpolation if there is one.
PetscErrorCode fs_attach_rigid_modes(const fs_assembly *assembly, const fs_node_division *coarse,
                                     Mat interpolation, Mat matrix);
