// The stiffness that forces give to the rigid parts which the mesh lacks, as stress does to the
// elements: couplings, rods, gaps of ties, and the arms of forces, masses and springs.
#pragma once

#include "solver/analysis/equilibrium.h"
#include "solver/constraints/equations.h"

typedef struct {
    const fs_turning *turning;
    fs_vector3 dyads[3]; // the sum of force * position' over the forces on it
} fs_lever;

// Starts zeroed but for the pool.
typedef struct {
    fs_pool *pool;
    FS_GROWING(fs_lever) levers;
} fs_lever_stiffness;

// Forces that come one after another with the same turning act on one lever.
fs_status fs_add_force_on_lever(fs_lever_stiffness *stiffness, const fs_turning *turning,
                                fs_vector3 force, fs_vector3 arm, fs_error *error);

// Adds that of the model's relations, which carry these forces times the factor.
fs_status fs_add_joint_levers(fs_lever_stiffness *stiffness, const fs_model *model,
                              const fs_vector3 forces[], double factor, fs_error *error);

// An axial spring is a lever itself.
fs_status fs_add_axial_springs(fs_lever_stiffness *stiffness, const fs_step *step,
                               const fs_state *solved, double factor, fs_error *error);

// A deck's other springs keep their directions, and pull on their arms.
fs_status fs_add_spring_arms(fs_lever_stiffness *stiffness, const fs_discrete_parts *parts,
                             const fs_model *model, const fs_state *solved, double factor,
                             fs_error *error);

// Adds that of a force of fixed direction, at a point that moves with the nodes that take it.
fs_status fs_add_distributed_lever(fs_lever_stiffness *stiffness, const fs_model *model,
                                   const fs_load_distribution *distribution, fs_vector3 point,
                                   fs_vector3 force, fs_error *error);

fs_vector3 fs_moment_against(const fs_lever *lever, fs_vector3 rotation);

void fs_add_lever_forces(const fs_lever_stiffness *stiffness, const fs_vector3 displacements[],
                         fs_vector3 forces[]);
