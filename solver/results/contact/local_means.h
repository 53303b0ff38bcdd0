// Carries the points of contact between two patches to the corners of either.
//
// The points' pressures swing from node to node beside an edge. So each corner takes a mean, under
// the hat function that is 1 there and 0 at the next corners.
#pragma once

#include "solver/results/contact/results.h"

// The points that two patches have with each other.
typedef struct {
    fs_index first, end;
} fs_point_run;

typedef struct {
    double area;     // of the points, under the hat
    double coverage; // their share of the hat's area in the patch
    double closed_share, sticking_share;
    double pressure, scatter, slip;
    double gap, closed_gap; // the latter over the closed points alone
} fs_local_mean;

typedef struct {
    fs_local_mean mean;              // only at corners
    const fs_contact_point *nearest; // that weighs the node most; NULL if none does
    double nearest_weight;
    bool is_own; // that point is the node's
} fs_side_node;

// One side of a run.
typedef struct {
    fs_index patch;
    fs_index count, *list; // the nodes that have a `nearest`
    fs_side_node *nodes;   // for each of the mesh's
} fs_contact_side;

typedef struct {
    const fs_step *step;
    const fs_contact_state *state;
    const fs_contact *contact;
    const fs_contact_face **faces; // by their key: those of that contact, or else NULL
    fs_contact_side sides[2];      // the dependent one and the master; the ground has no nodes
    double *closed_covers; // for each corner: the share of its hat that is closed, in all runs
    double *hats;          // work space
} fs_contact_survey;

// The corners whose hats are each half of a node's shape function.
static inline void fs_find_ends_of_node(const fs_mesh *mesh, fs_index node, fs_index ends[2])
{
    for (int end = 0; end < 2; end++)
        ends[end] =
            node < mesh->corner_count ? node : mesh->edge_ends[node - mesh->corner_count][end];
}

fs_status fs_begin_contact_survey(fs_pool *pool, const fs_step *step, fs_contact_survey *survey,
                                  fs_error *error);

fs_point_run fs_run_from(const fs_contact_state *state, fs_index first);

void fs_survey_run(fs_contact_survey *survey, fs_point_run run);

// Of a point in the surveyed run. One that the swinging pressures have only just opened counts too.
bool fs_is_in_closed_area(const fs_contact_survey *survey, fs_index point);

// Steps to the side's next face at a corner, or gives NULL. `*cursor` starts at 0.
const fs_contact_face *fs_next_face_of_side(const fs_contact_survey *survey, int side,
                                            fs_index corner, fs_index *cursor);
