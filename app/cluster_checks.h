// What a job needs beyond the usual, to run on a cluster.
#pragma once

#include "io/case/case.h"
#include "solver/fem/cluster.h"

// It must ask for no modes, and each rank must have read the same files, with the same changes.
fs_status fs_check_case_for_cluster(const fs_cluster *cluster, const fs_case *input,
                                    fs_error *error);

// Each rank must have the same prepared mesh, and an element of its own.
fs_status fs_check_mesh_for_cluster(const fs_cluster *cluster, const fs_mesh *mesh,
                                    fs_error *error);
