// PETSc's Krylov method and multigrid, as a cluster's solver.
#pragma once

#include "solver/fem/cluster.h"

void fs_krylov_begin(fs_cluster *ranks);

// All ranks call it together.
void fs_krylov_end(void);
