// The output that a deck in CalculiX's format asks for.
#pragma once

#include "mesh/select.h"

typedef enum {
    FS_NODE_FILE,
    FS_ELEMENT_FILE,
    FS_NODE_PRINT,
    FS_ELEMENT_PRINT,
    FS_SECTION_PRINT,
    FS_CONTACT_FILE,
    FS_CONTACT_PRINT,
    FS_OUTPUT_CARD_COUNT
} fs_output_card;

typedef enum { FS_NO_TOTALS, FS_WITH_TOTALS, FS_ONLY_TOTALS } fs_totals;

typedef struct {
    fs_location where;
    fs_output_card card;
    const char *set; // in capitals; NULL if the card names none
    size_t id_count;
    const int64_t *ids; // the set's, ascending: elements for FS_ELEMENT_PRINT, or else nodes
    size_t face_count;
    const fs_face_id *faces; // in place of those, for FS_SECTION_PRINT
    int variable_count;
    const char **variables; // in capitals: "U", "RF"
    fs_totals totals;
    bool is_global; // if not, a node with axes of its own is given in those
    // For FS_CONTACT_PRINT with SLAVE, which is its `set`: the master's name, their contact, and
    // the slave's side of that.
    const char *master;
    int contact, side;
} fs_output_request;

// The requests in force in one step, those that it inherits included. A nonlinear step may be
// divided into stages, each of which is a load case.
typedef struct {
    int step;               // from 1
    double step_start;      // in total time
    double start, duration; // of the stage, in the step's time. A jump of the loads takes none
    bool has_increments;    // of its own; if not, the step counts as one
    int frequency;          // every so many increments are written; if 0, none is for that reason
    bool ends_step, ends_at_time_point;
    int request_count;
    const fs_output_request *requests;
} fs_step_requests;

typedef struct {
    int64_t node;
    fs_vector3 axes[3];
} fs_node_axes;

// The *ORIENTATION of a section, in which its tensors are printed. Both are NULL without one.
typedef struct {
    const char *name; // in capitals
    const struct fs_orthotropy *axes;
} fs_section_axes;

// The translations of `node` stand for the rotations of the reference point `centre`.
typedef struct {
    int64_t node, centre;
} fs_rotation_node;

// CalculiX cuts a bolt by giving the elements on its surface's side a copy of each node there.
typedef struct {
    int64_t node, copy;
    int bolt;
    bool copy_is_ahead; // of the bolt's plane
} fs_split_node;

typedef struct {
    size_t heading_count;
    const char **heading;          // its lines
    bool only_checks;              // *NO ANALYSIS, in the first step
    const fs_step_requests *steps; // for each load case; NULL in a deck of another format
    size_t node_axes_count, rotation_node_count;
    const fs_node_axes *node_axes; // by ascending node
    const fs_rotation_node *rotation_nodes;
    const fs_section_axes *section_axes; // for each material
    size_t split_node_count;
    const fs_split_node *split_nodes; // by ascending copy
} fs_deck_requests;
