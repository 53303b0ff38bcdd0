// What a refined mesh takes over from the first one.
#pragma once

#include "mesh/refine/ancestry.h"
#include "mesh/select.h"

// Gives a mesh from fs_bisect its name, groups, material numbers and sites on the geometry.
fs_status fs_inherit(fs_mesh *fine, fs_error *error);

// The face of the first mesh that an outer face of a refined one is part of.
fs_face fs_first_face_of(const fs_mesh *fine, fs_face face);

// Whether all patches at an edge of the first mesh belong to that face of the geometry.
bool fs_edge_is_inside_face(const fs_first_mesh *first, const fs_first_place *edge,
                            int32_t cad_face);
