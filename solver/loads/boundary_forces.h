// The nodal forces of loads on faces, lines and points.
#pragma once

#include "solver/model/applied_load.h"
#include "solver/model/model.h"

// `element` is the one on whose face the force acts, or -1.
typedef void fs_force_visitor(void *context, fs_index element, fs_index node, fs_vector3 force);

// Those of a surface, remote or nodal load, times its amplitude, in a fixed order.
fs_status fs_visit_boundary_forces(const fs_model *model, const fs_applied_load *load,
                                   fs_force_visitor *visit, void *context, fs_error *error);

// How a remote load is distributed, in a model with the given planes of symmetry.
fs_status fs_distribute_remote_load(fs_pool *pool, const fs_model *model,
                                    const fs_applied_load *load, fs_load_distribution *distribution,
                                    fs_error *error);

// The points of a partly covered face spread its exposed area over all of it. The force at point q
// is multiplied by this, which moves it to where that area is.
double fs_exposure_at(const fs_model *model, const fs_selection *selection, fs_index face, int q);
