// The bodies as users know them: CAD solids, volume groups, regions of one material, or else the
// connected pieces of the mesh.
#pragma once

#include "mesh/incidence.h"
#include "solver/model/model.h"

typedef struct {
    const char *name; // distinct
    fs_index piece;   // the connected piece that it is a part of
    double volume;    // this and the bounds are set only if there are several bodies
    fs_vector3 lower, upper;
} fs_named_body;

// In the order of a CAD file's solids, or else of their lowest element ids.
typedef struct {
    fs_index count;
    fs_named_body *items;
    fs_index *of_elements;
    fs_bodies pieces;
} fs_named_bodies;

// The model needs its materials.
fs_status fs_find_named_bodies(fs_pool *pool, const fs_model *model, fs_named_bodies *bodies,
                               fs_error *error);

// Gives names that occur more than once a number each: "bolts (1)", "bolts (2)". `stride` is the
// distance between them in bytes.
fs_status fs_number_equal_names(fs_pool *pool, const char **names, fs_index count, size_t stride,
                                fs_error *error);
