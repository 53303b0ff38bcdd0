// Bodies that lie against each other without being joined.
#pragma once

#include "mesh/incidence.h"

// Another body whose surface lies on or in this one's, or -1. Only a sample of the faces is tried,
// so a small contact may be missed.
fs_index fs_find_touching_body(const fs_mesh *mesh, const fs_bodies *bodies, fs_index body);
