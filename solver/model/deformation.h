// What a nonlinear state has beyond its displacements, and how it was reached.
#pragma once

#include "base/numeric/block_matrix.h"
#include "solver/material/stress.h"
#include "solver/model/model.h"
#include "solver/model/rotation.h"

typedef struct fs_deformation {
    bool is_large; // or else equilibrium holds on the undeformed shape
    const fs_vector3 *displacements;
    const fs_rotation *rotations; // of each reference point

    // The model with its nodes, reference points and point masses where they now are, and its
    // relations turned. Under small displacement it is the model itself.
    const fs_model *shape;

    // For each element in turn; see solver/fem/nonlinear_element.h. Either width may be 0.
    size_t history_width, internal_width;
    const double *history, *internal;
    bool has_removals; // of elements, in this step or an earlier one

    // For the tangent: what pressure, supports and joints add beside the springs, if anything; and
    // whether it leaves out that and the stiffness of compressive stress, to stay definite.
    fs_block_matrix load_stiffness;
    bool drops_compression;
    bool steadies_rims; // see solver/analysis/modes/pressure_rims.h

    const struct fs_contact_state *contact; // NULL unless the step has contacts
    // Within Newton's method: what its closed points add to the tangent.
    bool has_contact_stiffness;
    fs_block_matrix contact_stiffness;
} fs_deformation;

typedef struct {
    fs_vector3 displacement;
    fs_stress stress; // in the element that holds the probe
} fs_probe_reading;

// A converged increment. The factor is 0 where the step begins, and 1 at its loads.
typedef struct {
    double load_factor;
    int newton_iterations, attempts;
    double max_displacement, max_plastic_strain;
    fs_resultant applied;
    fs_resultant *reactions; // for each support
    fs_probe_reading *probes;
} fs_increment;

typedef enum {
    FS_LOAD_REACHED,
    FS_AT_MAXIMUM,       // the load falls beyond it
    FS_ON_PLATEAU,       // the part flows under a load that no longer rises
    FS_YIELDED_THROUGH,  // a whole section has 5% of plastic strain; only a collapse analysis stops
    FS_AT_BIFURCATION,   // beyond it the equilibrium is unstable
    FS_LOST_CONVERGENCE, // elements turn inside out, or the increments shrink to nothing
    FS_LIFTED_OFF,       // a body that only contact holds leaves it
    FS_SLID_AWAY,        // or slides on without end
    FS_NO_COLLAPSE,      // a collapse analysis has found none, up to very large deformation
} fs_path_end_kind;

typedef struct fs_load_path {
    int increment_count, newton_iterations;
    fs_increment *increments;
    fs_path_end_kind end;
    double load_factor;    // of the state that is the result
    double highest_factor; // the collapse factor, or the most that was borne
    double snap_factor;    // at which the part first snapped through on its way; or 0
    fs_vector3 position;   // where it gave way
    const char *cause;     // of its end, as a clause
} fs_load_path;
