// Which faces of a contact lie opposite each other, and which side has the points.
#pragma once

#include "solver/constraints/mortar/search.h"
#include "solver/model/contacts.h"
#include "solver/model/model.h"

typedef struct {
    fs_tie_face *faces; // for each of the contact's
    int interface_count;
    fs_overlaps *interfaces; // one for each pair of patches, ascending; by dependent face in each
} fs_facing;

// The ground is a face's own reverse, at rest.
fs_status fs_find_facing(fs_pool *pool, const fs_model *model, const fs_mesh *deformed,
                         const fs_contact *contact, fs_facing *facing, fs_error *error);
