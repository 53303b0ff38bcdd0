// Supports and loads from step to step. Each line of a card leaves a record for each of its
// targets, and the end of a step settles those that share a target.
#pragma once

#include "mesh/read/growing.h"
#include "mesh/read/inp/names.h"
#include "solver/model/thermal_entries.h"

typedef struct fs_inp_amplitude fs_inp_amplitude;

// Each label costs a pass over the mesh. Sets beyond so many share that of their keyword.
enum { FS_INP_MOST_LABELS = 200 };

// Each keyword has its own lists, since OP=NEW drops only that keyword's earlier records.
typedef enum {
    FS_INP_DISPLACEMENTS,
    FS_INP_FIXED_TEMPERATURES,
    FS_INP_MODE_DISPLACEMENTS, // those that Abaqus fixes in the modes of a buckling step
    FS_INP_TEMPERATURES,
    FS_INP_FILMS,
    FS_INP_SURFACE_FILMS,
    FS_INP_FIRST_SUM, // from here on, the records of one step add up
    FS_INP_FORCES = FS_INP_FIRST_SUM,
    FS_INP_FACE_LOADS,
    FS_INP_BODY_LOADS,
    FS_INP_SURFACE_LOADS,
    FS_INP_FLOWS,
    FS_INP_FLUXES,
    FS_INP_SOURCES,
    FS_INP_SURFACE_FLUXES,
    FS_INP_LIST_COUNT
} fs_inp_list;

// The variants of a load on a face. That of a nodal value is its degree of freedom.
enum { FS_INP_PRESSURE, FS_INP_TRACTION, FS_INP_HYDROSTATIC };

typedef struct {
    fs_index target; // a node, a face, an element or a body load
    int variant;
    double kept_share; // as in fs_nodal_value; 1 if it stays where the last step left it
    int label, step;
    int body_load; // its number in the history
    size_t order;
    // An amplitude scales them all, but for a film's coefficient, values[1].
    double values[FS_MAX_FACE_CORNERS];
    const fs_inp_amplitude *amplitude;
} fs_inp_record;

typedef FS_GROWING(fs_inp_record) fs_inp_records;

static inline int fs_inp_compare_keys(const fs_inp_record *a, const fs_inp_record *b)
{
    return a->target != b->target ? (a->target > b->target) - (a->target < b->target)
                                  : a->variant - b->variant;
}

// Gravity, a spin or a force for each unit of volume. Its record's value scales it.
typedef struct {
    const struct fs_inp_set *set; // or NULL for one element, or all
    fs_index element;             // -1 for all
    bool spins, is_per_volume;
    fs_vector3 direction, point;
} fs_inp_body_load;

typedef struct {
    fs_inp_records lists[FS_INP_LIST_COUNT];
    bool is_opened[FS_INP_LIST_COUNT];          // by a card of this step
    fs_inp_records saved[2][FS_INP_LIST_COUNT]; // before a perturbation, and before a load case
    fs_inp_records reached[FS_INP_LIST_COUNT];  // see fs_inp_note_reached
    size_t next_order;

    FS_GROWING(fs_entry) labels; // what the report calls a group of records
    fs_inp_names label_numbers, body_load_numbers;
    FS_GROWING(fs_inp_body_load) body_loads;
} fs_inp_history;
