// What the curves and faces of the geometry tell about an edge of its mesh. Needs mesh->cad_sites.
#pragma once

#include "mesh/select/edge_side.h"

// Whether each face of the geometry is smooth, as in a CAD model. Those that Gmsh makes of an STL
// file, of another mesh's groups or of a compound may have sharp edges inside.
bool fs_has_smooth_cad_faces(const fs_mesh *mesh);

bool fs_is_inside_cad_face(const fs_mesh *mesh, fs_index a, fs_index b);

// Where that is false, an edge to a point of the geometry may still cut across a face. This tells.
bool fs_is_on_cad_curve(const fs_mesh *mesh, fs_index a, fs_index b);

// Of the circle through the origin, u and v.
fs_vector3 fs_circle_centre(fs_vector3 u, fs_vector3 v);

// Whether the edge lies between two parts of one cylinder, along its axis.
bool fs_is_seam(const fs_mesh *mesh, const fs_edge_side sides[2]);

// Moves an edge of a curve on by one, past ends[1], and gives a face beside it. Stops at a point.
bool fs_step_along_curve(const fs_mesh *mesh, fs_index ends[2], fs_face *beside);

// As the rim of a hole is, and a seam is not.
bool fs_is_on_bent_curve(const fs_mesh *mesh, fs_index a, fs_index b);

// Near how many of the sides the triangles of its face meet at wider angles than regular facets do.
int fs_count_crumpled(const fs_mesh *mesh, const fs_edge_side sides[2]);
