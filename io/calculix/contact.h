// CalculiX's variables of contact. It gives them on a pair's first surface, the slave, whichever
// side has the solver's points.
#pragma once

#include "io/calculix/frame.h"
#include "io/calculix/section.h"

typedef enum {
    FS_CCX_CONTACT_MOTION,
    FS_CCX_CONTACT_STRESS,
    FS_CCX_CONTACT_ENERGY,
    FS_CCX_CONTACT_COUNT,
    FS_CCX_PAIR_FORCE,
    FS_CCX_PAIR_NORMAL_FORCE,
    FS_CCX_PAIR_SHEAR_FORCE,
    FS_CCX_NO_CONTACT_VARIABLE
} fs_ccx_contact_variable;

// The variable with this key, if the request can give it.
fs_ccx_contact_variable fs_ccx_find_contact_variable(const fs_output_request *request,
                                                     const char *key);

// Modes have none.
bool fs_ccx_frame_has_contact(const fs_ccx_frame *frame);

enum { FS_CCX_CONTACT_COMPONENTS = 6 };

// For each node, numbered as by fs_ccx_nodal_values. All are 0 but at the closed nodes of slaves.
typedef struct {
    bool *is_closed;
    // The gap and the slave's slip; the pressure and the shear on the master. Slip and shear each
    // have two components along the master.
    double (*values)[FS_CCX_CONTACT_COMPONENTS];
    double *energies; // stored by a soft law and by a stick slope
    double total_energy;
} fs_ccx_contact_values;

fs_status fs_ccx_find_contact_values(fs_pool *pool, const fs_ccx_frame *frame,
                                     fs_ccx_contact_values *found, fs_error *error);

// What acts on the closed part of the request's slave.
fs_ccx_surface_sums fs_ccx_sum_over_slave(const fs_ccx_frame *frame,
                                          const fs_output_request *request,
                                          fs_ccx_contact_variable variable);
