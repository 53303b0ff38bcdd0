// Places that list ids.
#pragma once

#include "mesh/select/marks.h"

// Whether the mesh has the face. One that has collapsed to an edge or a point is not there.
bool fs_find_face_by_id(const fs_mesh *mesh, fs_face_id id, fs_face *face);

void fs_flag_listed_elements(const fs_mesh *mesh, const fs_id_lists *ids, fs_marks *flags);

void fs_mark_listed(const fs_mesh *mesh, const fs_id_lists *ids, fs_marks *marks);
