// How MPI's ranks keep in step, and learn of each other's failures. See solver/fem/cluster.h.
#pragma once

#include "solver/fem/cluster.h"

#include <petscsys.h>

// Starts MPI and PETSc, and fills in all of the cluster but its solver. The cluster is usable after
// a failure too.
fs_status fs_ranks_begin(int argument_count, char *arguments[], fs_cluster *ranks, fs_error *error);

// Returns the leader's status.
fs_status fs_ranks_end(fs_status status);

// What the ranks are about to do together.
typedef enum { FS_AT_SET_UP = 1, FS_AT_SOLVE, FS_AT_END_OF_CALL } fs_checkpoint;

fs_status fs_ranks_meet(fs_checkpoint checkpoint, fs_status own, fs_error *error);

// After work that they did together in PETSc. If only some come back from it, with a failure, the
// first of those prints it and has MPI end them all.
fs_status fs_ranks_conclude(PetscErrorCode code, fs_error *error);

// For use among PETSc's calls.
#define FS_PETSC_CHECK_MEMORY(pool)                                                                \
    PetscCheck(!fs_pool_failed(pool), PETSC_COMM_SELF, PETSC_ERR_MEM, "out of memory")
