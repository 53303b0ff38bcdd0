// The conditions of steady heat conduction as an input describes them.
#pragma once

#include "solver/model/entry.h"
#include "solver/model/formula.h"

// Heat that enters the body is positive.
typedef enum {
    FS_THERMAL_TEMPERATURE, // fixed at the region's nodes
    FS_THERMAL_FLUX,        // for each unit of the faces' area
    FS_THERMAL_FILM,        // the faces take in value * (ambient - temperature)
    FS_THERMAL_SOURCE,      // for each unit of the elements' volume; all, if there are no places
    FS_THERMAL_NODAL_FLOW,  // into each of the region's nodes
} fs_thermal_kind;

// Entries of one name share a line of the heat balance.
typedef struct {
    fs_entry entry;
    fs_thermal_kind kind;
    fs_formula value;
    fs_formula ambient; // of a film

    // Or NULL. They replace the formulas, with a number for each id of the region's only place. An
    // id may then be repeated, and a film may lie inside the part.
    const double *listed_values, *listed_ambients;
} fs_thermal_entry;
