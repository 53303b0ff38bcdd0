// The finite-element model of steady heat conduction: (K + H) t = q, with the conduction K, the
// films and crossings H, and the nodal heat flows q.
//
// The unknown t is a node's temperature less a datum that lies near its body's temperatures, so
// that an offset such as 293.15 K costs no digits.
#pragma once

#include "mesh/read/growing.h"
#include "solver/model/crossing.h"
#include "solver/model/description.h"

// A film on one face, with the coefficient h.
typedef struct {
    fs_face face;
    int flow;                          // its place among the model's flows
    double ambient;                    // at one point
    double inflows[FS_MAX_FACE_NODES]; // into each node, while the face is at that temperature
    double conductances[FS_MAX_FACE_NODES][FS_MAX_FACE_NODES]; // the integrals of h N_a N_b
} fs_film_face;

// The heat that enters through the entries of one name.
typedef struct {
    const char *name;
    fs_thermal_kind kind; // of the first of them
    double value;
} fs_heat_flow;

// Starts zeroed and must stay where it is; release the pool of its step when done, after a failure
// too.
typedef struct {
    // Its constraints along x stand for those of the temperature, and its supports are the thermal
    // entries.
    fs_step step;
    fs_model part; // with its perfect ties alone
    const fs_description *description;

    int flow_count;
    fs_heat_flow *flows; // with what is known before the solve
    int *flow_of_entries;
    fs_index film_count;
    fs_film_face *films;
    FS_GROWING(fs_crossing) crossings;
    double *penalties;       // for each of those: the conductance that the matrix has
    bool has_firm_crossings; // whose penalty is less than their conductance

    double *datums, *inflows, *prescribed; // for each node; the last is 0 where t is free
    bool *is_fixed;                        // by a temperature or by a tie

    // With 1 x 1 blocks; `values` is NULL if there are none. The last two are as in fs_step.
    fs_block_matrix film_matrix, mpc, support_mpc;
} fs_thermal_model;

// Where contact carries heat: where it is closed in a state, or without one at rest.
typedef struct {
    const struct fs_contact_state *state;
    bool closes_all; // wherever two sides face each other, as a first guess
} fs_heat_contact;

// FS_NO_ANSWER if nothing sets the temperature of a body. It borrows from the description, from the
// contact's state and from `part`, which has the materials and the relations.
fs_status fs_build_thermal_model(const fs_description *description, const fs_model *part,
                                 fs_heat_contact contact, fs_thermal_model *model,
                                 fs_warnings *warnings, fs_error *error);
