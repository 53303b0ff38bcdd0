// Conditions on the small motions of rigid pieces, and which of them are independent.
//
// A piece moves a point x by L v + w x (x - origin), with L the mesh's diagonal. Its six unknowns,
// w and then v, have no dimension.
#pragma once

#include "mesh/mesh.h"

enum { FS_RIGID_MOTIONS = 6 };

// The node does not move along the direction.
typedef struct {
    fs_index node;
    fs_vector3 direction;
    double play; // the doubt in the node's position: a shorter lever holds nothing
} fs_condition;

double fs_node_play(const fs_mesh *mesh, fs_index node);

// The condition's coefficients, in units of its play.
void fs_condition_coefficients(const fs_mesh *mesh, const fs_condition *condition,
                               fs_vector3 origin, double coefficients[FS_RIGID_MOTIONS]);

// QR with pivoting of a matrix that has a column of coefficients for each condition. It picks the
// condition that the motions left so far violate most, until none is violated by more than its
// play, and returns how many it picked. `pivots` starts zeroed; `work` holds 3 * condition_count
// + 1.
int fs_pick_conditions(int unknown_count, int condition_count, double matrix[], int pivots[],
                       double reflectors[], double work[]);

// The independent conditions on one piece. Starts zeroed; with six, the piece is fixed.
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

// Adds the three conditions of a ball joint at the node.
void fs_restraint_pin(const fs_mesh *mesh, fs_restraint *restraint, fs_index node);
