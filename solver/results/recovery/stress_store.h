// The elements' own stresses, kept from their averaging for the estimate of the mesh error. Those
// of tetrahedra are not kept, since finding them again costs less than the memory.
#pragma once

#include "solver/fem/element_stress.h"
#include "solver/model/step.h"

// An estimate needs few digits, so they are floats, in units of the element's largest.
typedef struct fs_stress_store {
    const fs_step *step;
    const fs_vector3 *displacements;
    float *values[FS_SOLID_TYPE_COUNT]; // for each block, or NULL
    struct {
        double unit, volume;
    } * scales[FS_SOLID_TYPE_COUNT];
} fs_stress_store;

fs_status fs_stress_store_create(fs_pool *pool, const fs_step *step,
                                 const fs_vector3 displacements[], fs_stress_store *store,
                                 fs_error *error);

void fs_keep_stress(const fs_stress_store *store, fs_index element,
                    const fs_element_stress *stress);

// All but the reliability.
void fs_recall_stress(const fs_stress_store *store, fs_index element, fs_element_stress *stress);
