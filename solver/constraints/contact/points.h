// The points of two patches that lie opposite each other: one for each node of the dependent one.
#pragma once

#include "solver/constraints/contact/pairing.h"
#include "solver/constraints/mortar/search.h"

typedef struct {
    const fs_model *model;
    const fs_mesh *deformed;
    const fs_contact *contact;
    const fs_tie_face *faces; // for each of the contact's
    // For each node of the mesh. Both start zeroed, and are left so.
    fs_index *places;
    double *whole_areas;
} fs_point_maker;

fs_status fs_make_points(fs_pool *pool, const fs_point_maker *maker, fs_overlaps overlaps,
                         fs_pairing *made, fs_error *error);
