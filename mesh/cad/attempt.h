// The settings of one try at meshing, and what to try when it fails. Lengths are in millimetres.
#pragma once

#include "mesh/cad/bonding.h"
#include "mesh/cad/misfits.h"

static const double FS_MOST_CAD_ELEMENTS = 5e6;

typedef struct {
    double per_circle; // elements around a full circle
    double least_size;
} fs_curve_sizing;

typedef struct {
    double within;    // the distance across which solids are bonded
    bool is_adaptive; // Gmsh's slower MeshAdapt algorithm meshes the faces
    fs_curve_sizing sizing;
    int refinement_count; // of the tries that found misfits
    fs_misfits misfits;   // of all those
    bool accepts_misfits;

    // The same in all tries.
    const fs_cad_survey *survey;
    double size;
    fs_bond_reach hairline;
    bool is_first; // of a refinement
} fs_attempt;

fs_attempt fs_first_attempt(const fs_cad_survey *survey, double size, double within,
                            fs_bond_reach hairline, bool is_first);

// Meshes the solids, with the variables below.
extern const char FS_ATTEMPT_SCRIPT[];

// Gmsh's statements that set `within`, the sizes and the algorithm. NULL for lack of memory.
const char *fs_attempt_variables(fs_pool *pool, const fs_attempt *attempt);

// Whether another try may shorten the edges that misfit.
bool fs_may_refine_attempt(const fs_attempt *attempt, fs_index element_count);
fs_status fs_refine_attempt(fs_pool *pool, fs_attempt *attempt, fs_misfits misfits,
                            fs_error *error);

// After any other failure. False if nothing is left to try.
bool fs_vary_attempt(fs_attempt *attempt, bool has_bonding_failed);
