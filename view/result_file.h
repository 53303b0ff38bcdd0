// A VTU file as a prepared mesh with fields.
#pragma once

#include "mesh/write/grid.h"
#include "solver/model/model.h"

// The grid lives in the mesh's pool. `units` may be NULL; they label the arrays that a job writes.
fs_status fs_read_result_file(const char *path, const fs_units *units, fs_mesh *mesh, fs_grid *grid,
                              fs_warnings *warnings, fs_error *error);
