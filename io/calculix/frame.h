// One state of a model, and CalculiX's variables in it.
#pragma once

#include "io/case/deck_requests.h"
#include "solver/model/analysis.h"
#include "solver/results/heat/results.h"
#include "solver/results/modes.h"
#include "solver/results/results.h"

// In the order of their blocks in a .frd file.
typedef enum {
    FS_CCX_DISPLACEMENT,
    FS_CCX_TEMPERATURE,
    FS_CCX_STRESS,
    FS_CCX_STRAIN,
    FS_CCX_MECHANICAL_STRAIN,
    FS_CCX_FORCE,
    FS_CCX_PLASTIC_STRAIN,
    FS_CCX_HEAT_FLUX,
    FS_CCX_HEAT_FLOW,
    FS_CCX_STRAIN_ENERGY,
    FS_CCX_VOLUME,
    FS_CCX_VARIABLE_COUNT
} fs_ccx_variable;

// Where a .dat file gives a variable.
typedef enum { FS_AT_NODES, FS_AT_GAUSS_POINTS, FS_FOR_ELEMENTS } fs_ccx_place;

typedef struct {
    const char *key; // in a deck
    int component_count;
    fs_ccx_place place;
    const char *block, *component_prefix; // in a .frd file; NULL if it has none
    const char *title, *total_title;      // in a .dat file; the second is NULL if it has no total
} fs_ccx_naming;

extern const fs_ccx_naming FS_CCX_NAMES[FS_CCX_VARIABLE_COUNT];

// The variable with this key, if the card can give it; otherwise FS_CCX_VARIABLE_COUNT.
fs_ccx_variable fs_ccx_find_variable(fs_output_card card, const char *key);

// The solution of a step, or one of its modes.
typedef struct {
    const fs_deck_requests *deck;
    const fs_step_requests *stage;
    int increment; // of the step, from 1
    fs_analysis_kind analysis;
    double time;         // the total
    const fs_mode *mode; // or NULL

    const fs_description *description;
    const fs_model *model;
    const fs_step *step;
    const fs_stress_points *points;
    const fs_results *results;   // NULL without displacements; the internal forces may be left out
    const fs_heat_results *heat; // or NULL
    const double *temperatures;  // at the nodes, or NULL
} fs_ccx_frame;

// The strain energy is known only where the stress gives it.
bool fs_ccx_obeys_hooke(const fs_step_requests *stage, const fs_model *model);

bool fs_ccx_frame_has(const fs_ccx_frame *frame, fs_ccx_variable variable);

// The model's node with this id, which may belong to a reference point; or -1.
fs_index fs_ccx_find_node(const fs_ccx_frame *frame, int64_t id);

// The axes that the deck gives a node, or NULL.
const fs_vector3 *fs_ccx_node_axes(const fs_ccx_frame *frame, int64_t id);

// The components at each of the model's nodes, then at the copy of each split node. Tensors are xx
// yy zz xy yz xz. Unless `is_global`, they are in the axes of the node or the material.
fs_status fs_ccx_nodal_values(fs_pool *pool, const fs_ccx_frame *frame, fs_ccx_variable variable,
                              bool is_global, double **values, fs_error *error);

// The same for each Gauss point of an element, or the first for the whole. Returns their count.
int fs_ccx_element_values(const fs_ccx_frame *frame, fs_ccx_variable variable, bool is_global,
                          fs_index element, fs_stress values[FS_MAX_RULE_POINTS]);
