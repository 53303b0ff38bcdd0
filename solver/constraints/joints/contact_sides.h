// Which faces a case's contacts set against each other, so that nothing else may join them.
#pragma once

#include "solver/model/description.h"

// Outer faces. Without `between`, both sides are the same.
typedef struct {
    const fs_contact_entry *entry;
    fs_selection sides[2];
} fs_contact_sides;

// For each of the description's contacts.
fs_status fs_select_contact_sides(fs_pool *pool, const fs_description *description,
                                  const fs_mesh *mesh, fs_contact_sides **all, fs_error *error);

// The first contact that has the two faces on opposite sides, or NULL.
const fs_contact_entry *fs_contact_of_faces(const fs_contact_sides all[], int count, fs_face first,
                                            fs_face second);

// For qsort: by key, as a selection has them.
int fs_compare_faces(const void *left, const void *right);

// Without places, it takes all outer faces.
fs_status fs_select_joint_faces(fs_pool *pool, const fs_mesh *mesh, const fs_region *region,
                                fs_selection *selection, fs_warnings *warnings, fs_error *error);
