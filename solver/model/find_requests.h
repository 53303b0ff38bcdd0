// Finding in the mesh the probes, sections and paths that an input asks for.
#pragma once

#include "mesh/select/place.h"
#include "solver/model/model.h"
#include "solver/model/request_entries.h"

double fs_longest_edge(const fs_mesh *mesh, fs_index element);

// From how far outside an element a point snaps to it.
double fs_snap_reach(const fs_mesh *mesh, fs_index element);

// Finds a position in the mesh, or on its surface, with a warning, if it lies just outside. `role`
// reads like "probe".
fs_status fs_snap_to_mesh(const fs_mesh *mesh, fs_vector3 position, const char *role,
                          const char *name, fs_location where, fs_mesh_point *found,
                          fs_warnings *warnings, fs_error *error);

fs_status fs_place_section(fs_pool *pool, const fs_mesh *mesh, const fs_section_entry *entry,
                           fs_section *section, fs_warnings *warnings, fs_error *error);

// The elements must have their materials.
fs_status fs_place_path(fs_model *model, const fs_path_entry *entry, fs_path *path,
                        fs_warnings *warnings, fs_error *error);

fs_status fs_place_requests(const fs_request_entries *entries, fs_model *model,
                            fs_warnings *warnings, fs_error *error);
