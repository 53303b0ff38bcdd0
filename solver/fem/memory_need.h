// Refusing a job that cannot fit, before any time is spent on it.
#pragma once

#include "mesh/mesh.h"
#include "solver/fem/cluster.h"
#include "solver/model/study_description.h"

// OpenBLAS reserves address space for each thread as it loads, and for its caller on the first
// call. Where a limit forbids that, it tries again for ever. So the first of these must run before
// it loads, and the second before a job takes the room.
fs_status fs_check_room_to_load(char *environment[], fs_error *error);
fs_status fs_reserve_library_memory(fs_error *error);

// For a mesh as read, to be prepared to `order` and solved by iteration.
fs_status fs_check_memory_need(const fs_mesh *mesh, int order, const fs_study_description *study,
                               const fs_cluster *cluster, fs_error *error);

// How many load cases are best solved together on this mesh: FS_COLUMNS, or 1 where that would
// take too much memory.
int fs_columns_for(const fs_mesh *mesh);

// A cluster needs more if a model of elasticity turns out to have multi-point constraints or
// springs.
fs_status fs_check_memory_for_mpc(const fs_step *step, const fs_cluster *cluster, fs_error *error);

// Whether the ranks are sure to hold a factor of the whole matrix. The same on all.
bool fs_has_room_for_factor(const fs_cluster *cluster, const fs_mesh *mesh, int unknowns_per_node);
