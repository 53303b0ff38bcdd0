// The smooth face at a point: outer faces, out to the sharp edges around them.
#pragma once

#include "mesh/select/marks.h"

// Marks the face of the geometry at place->face_at, or all of the smooth face if the place takes
// tangent faces; `touching` is as for fs_mark_edge_or_face. Refuses a point that is far from the
// surface, or as near to one face as to another. Warns if the face may go on past an edge that was
// taken for sharp, and refuses it if the file shows that it does.
fs_status fs_mark_smooth_face(const fs_mesh *mesh, const fs_place *place, bool touching,
                              fs_marks *marks, fs_warnings *warnings, fs_error *error);

// Spreads from faces[0] over smooth edges, listing each face and setting its bit in its element's
// byte of `reached`. Returns the number of faces.
fs_index fs_spread_over_smooth_face(const fs_mesh *mesh, fs_face *faces, uint8_t *reached);

// Sorts the faces that this found by the faces of the geometry that they lie on: a plane, a whole
// bore, a fillet. Each entry of `is_last` says whether the face there is the last on its own.
fs_status fs_divide_smooth_face(const fs_mesh *mesh, fs_face faces[], fs_index count,
                                bool is_last[], fs_error *error);
