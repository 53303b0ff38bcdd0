// Conditions on the small motions of rigid parts, and which of them are independent.
//
// A part moves a point x by L v + w x (x - origin), with L the mesh's diagonal. Its six unknowns,
// w and then v, have no dimension.
#pragma once

#include "solver/model/model.h"

enum { FS_RIGID_MOTIONS = 6 };

// direction . displacement + couple . rotation = 0, at the position.
typedef struct {
    fs_vector3 position, direction, couple;
    double play; // the doubt in the position: a shorter lever holds nothing
} fs_condition;

// A node of the model does not move along the direction.
fs_condition fs_node_condition(const fs_model *model, fs_index node, fs_vector3 direction);

// The condition's coefficients, in units of its play.
void fs_condition_coefficients(const fs_mesh *mesh, const fs_condition *condition,
                               fs_vector3 origin, double coefficients[FS_RIGID_MOTIONS]);

// QR with pivoting of a matrix that has a column of coefficients for each condition. It picks the
// condition that the motions left so far violate most, until none is violated by more than its
// play, and returns how many it picked. `pivots` starts zeroed; `work` holds 3 * condition_count
// + 1.
int fs_pick_conditions(int unknown_count, int condition_count, double matrix[], int pivots[],
                       double reflectors[], double work[]);

// The independent conditions on one part. Starts zeroed; with six, the part is fixed.
typedef struct {
    int count;
    fs_condition conditions[FS_RIGID_MOTIONS];
} fs_restraint;

static inline bool fs_restraint_fixes(const fs_restraint *restraint)
{
    return restraint->count == FS_RIGID_MOTIONS;
}

enum { FS_MAX_NEW_CONDITIONS = 96 };

void fs_restraint_add(const fs_mesh *mesh, fs_restraint *restraint, const fs_condition conditions[],
                      int count);

// Adds the three conditions of a ball joint at a node of the mesh.
void fs_restraint_pin(const fs_mesh *mesh, fs_restraint *restraint, fs_index node);
