// Assembled forms of T' (K + H) T, scaled like the conduction.
#pragma once

#include "solver/fem/conduction.h"

fs_status fs_assemble_heat(fs_pool *pool, const fs_thermal_model *model,
                           const fs_conduction *conduction, fs_block_matrix *matrix,
                           fs_error *error);

// The interpolation is unset if the mesh has only corners.
fs_status fs_assemble_heat_on_corners(fs_pool *pool, const fs_thermal_model *model,
                                      const fs_conduction *conduction,
                                      fs_block_matrix *interpolation, fs_block_matrix *matrix,
                                      fs_error *error);
