// How a load changes the stiffness: through the stress that it causes in elements and levers,
// through reactions and pressure that follow a surface, and through spin, whose pull grows with the
// distance from the axis.
#pragma once

#include "solver/analysis/equilibrium.h"
#include "solver/analysis/modes/lever_stiffness.h"
#include "solver/analysis/modes/rim_stiffness.h"
#include "solver/analysis/modes/spin_softening.h"
#include "solver/fem/stress_stiffness.h"
#include "solver/model/study_description.h"

// A load case or combination with its static solution.
typedef struct {
    const fs_study_description *study;
    int result;
    const fs_step *step;
    const fs_state *equilibrium;
    // Or NULL. Of a state of large displacement, whose tangent has all but its long levers and
    // spins.
    const struct fs_load_tangent *tangent;
} fs_loaded_state;

typedef struct {
    const fs_element_layout *layout;
    fs_pool *pool;
    bool leaves_rims_open; // see solver/analysis/modes/pressure_rims.h
    fs_stress_stiffness stress;
    fs_lever_stiffness levers, couples;
    fs_node_stiffness curved_supports;
    fs_vector3 *moments;      // on each reference point, of the state that was added last
    fs_block_matrix pressure; // `values` is NULL if there is none
    fs_capped_edges capped;
    bool presses_rubber;
    fs_spin_softening spin;
} fs_load_stiffness;

// Stress in the elements, with the couples of moments; forces in joints and on curved supports; and
// those on the levers of loads.
enum { FS_BY_STRESS = 1, FS_BY_JOINTS = 2, FS_BY_LEVERS = 4, FS_BY_FORCES = 7 };
enum { FS_BY_PRESSURE = 8, FS_BY_SPIN = 16, FS_BY_ALL = 31 };

// Adds the chosen effects of the state, times the factor. The stiffness starts zeroed but for the
// first three members. A state that has a tangent adds what that leaves out, with a factor of 1.
fs_status fs_add_load_stiffness(fs_load_stiffness *stiffness, const fs_loaded_state *state,
                                unsigned effects, double factor, fs_error *error);

// Sets y to the product with x, which is a pool's memory. Some stress must have been added.
void fs_load_stiffness_multiply(const fs_load_stiffness *stiffness, bool pressure_follows,
                                const double *x, double *y);
