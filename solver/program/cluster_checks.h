// What a job needs beyond the usual, to run on a cluster.
#pragma once

#include "solver/cluster.h"
#include "solver/model/study_description.h"

// It must ask for no modes.
fs_status fs_check_study_for_cluster(const fs_study_description *study, fs_error *error);

// Each rank must have the same prepared mesh, and an element of its own.
fs_status fs_check_mesh_for_cluster(const fs_cluster *cluster, const fs_mesh *mesh,
                                    fs_error *error);
