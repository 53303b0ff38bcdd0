// Contact as an input describes it.
#pragma once

#include "solver/model/entry.h"

// Zero is the default of each: hard and without friction.
typedef struct {
    double friction;
    double stick_stiffness; // shear stress for each unit of motion before it slips; 0 if rigid
    // A soft contact has pressure against overclosure, which is the negative gap. Both rise, from a
    // first pressure of 0. There are at least two points, and the last slope goes on.
    int point_count;
    const double (*pressures)[2];
    bool is_tied; // what touches at rest neither opens nor slips; a soft one has the first slope
} fs_contact_law;

// Two nodes of a deck that may press on each other. Its law gives forces, as if for a unit of area.
typedef struct {
    int64_t nodes[2];
    fs_vector3 direction; // of unit length; the second node opens the gap by moving along it
    double clearance;
} fs_gap_entry;

// The load cases of a study list the same contacts, which may differ in `law` and `is_removed`.
typedef struct fs_contact_entry {
    fs_entry entry;
    // Without places, the entry's region has both sides: every pair of bodies in it, or else one
    // body against itself.
    fs_region other_side;
    bool has_name; // that the user gave it
    size_t gap_count;
    const fs_gap_entry *gaps; // in the place of faces

    fs_contact_law law;
    bool is_removed;
    bool gives_way; // to entries of fewer faces, and to later ones of as many

    bool has_interference; // it replaces the geometry's; a clearance is negative
    double interference;
    double adjusts_within; // if not 0, all overlaps, and gaps up to this size, count as touching
    double conductance;    // heat flux for each degree, where it is closed; 0 if perfect
} fs_contact_entry;
