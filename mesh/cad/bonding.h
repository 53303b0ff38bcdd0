// Joins the solids of a CAD file where they touch, or nearly do. All lengths are in millimetres.
#pragma once

#include "mesh/cad/solid_names.h"

// The largest of each that is closed.
typedef struct {
    double gap, overlap;
} fs_bond_reach;

// What an export from a CAD program may have lost.
fs_bond_reach fs_hairline_reach(const fs_cad_source *source, const fs_cad_survey *survey);

// Part of a script. It bonds `solids()` across the distance `within`, or stops with an error that
// fs_is_bonding_error knows. It adds to `bonded_area`, and raises `shift` to the most that a shared
// face can have moved.
extern const char FS_BONDING_SCRIPT[];
bool fs_is_bonding_error(const fs_error *error);

// Whether solids share faces once they are bonded across this distance, and all keep their shapes.
fs_status fs_bonds_exactly(const fs_cad_source *source, const fs_cad_survey *survey, double within,
                           bool *is_exact, fs_error *error);

// The distance to try when one has failed. The last is 0.
double fs_next_bonding_distance(double failed, fs_bond_reach hairline);

typedef struct {
    int solids[2];
    double depth; // the mean; 0 if no solids overlap
    fs_vector3 position;
} fs_overlap;

// Overlaps of less than `negligible` are passed over.
fs_status fs_find_deepest_overlap(const fs_cad_source *source, const fs_cad_survey *survey,
                                  double negligible, fs_overlap *deepest, fs_error *error);

// The message is in a unit of `millimetres`.
fs_status fs_refuse_overlap(const fs_cad_source *source, const fs_solid_name names[],
                            const fs_overlap *overlap, double millimetres, fs_error *error);
