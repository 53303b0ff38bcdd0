// What a refined mesh takes over from the first one.
#pragma once

#include "mesh/mesh.h"

// Gives a mesh from fs_bisect its name, groups, material numbers and sites on the geometry.
fs_status fs_inherit(fs_mesh *fine, fs_error *error);
