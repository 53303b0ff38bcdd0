// Motions without strain that no load drives. Anchors hold them during the solve, and take no
// force.
#pragma once

#include "solver/constraints/mechanism.h"

typedef struct {
    fs_index node;
    int member;
    double weight; // the integral of its shape function
} fs_moving_node;

// A mechanism whose motions Q are orthonormal in its nodes' weights: Q' W Q = I.
typedef struct {
    fs_mechanism mechanism;
    fs_index node_count;
    fs_moving_node *nodes;
} fs_free_linkage;

typedef struct fs_free_motions {
    int count;
    fs_free_linkage *linkages;
} fs_free_motions;

// Takes over the mechanisms, which must be the pool's too.
fs_status fs_weigh_mechanisms(fs_pool *pool, const fs_kinematics *kinematics, fs_mechanisms found,
                              fs_free_motions *motions, fs_error *error);

// What a motion of the linkage gives one of its nodes.
fs_vector3 fs_motion_at(const fs_model *model, const fs_free_linkage *linkage,
                        const double motion[], const fs_moving_node *at);

// The work of the forces in each of the linkage's motions: Q' f.
void fs_find_work(const fs_model *model, const fs_free_linkage *linkage, const fs_vector3 forces[],
                  double work[]);

// Q a, as a motion of the linkage.
void fs_combine_motions(const fs_mechanism *mechanism, const double amounts[], double motion[]);

// f -= W Q Q' f: the work that rounding and the mesh leave is spread over the volume, as inertia.
void fs_balance_linkage(const fs_model *model, const fs_free_linkage *linkage, fs_vector3 forces[]);
// u -= Q Q' W u, so that the displacements do not depend on where the anchors are.
void fs_remove_linkage_motions(const fs_model *model, const fs_free_linkage *linkage,
                               fs_vector3 displacements[]);

// The same for all of a step's free motions, if it has any.
void fs_balance_free_motions(const fs_step *step, fs_vector3 forces[]);
void fs_remove_free_motions(const fs_step *step, fs_vector3 displacements[]);
