// The true surface under a CAD file's mesh, from a finer mesh of its faces that Gmsh makes.
#pragma once

#include "base/platform.h"
#include "mesh/mesh.h"

// The end of a script that has made and saved a mesh of second order. It saves two more files.
extern const char FS_SURFACE_SCRIPT[];
#define FS_SURFACE_EXTENSION ".surface"
#define FS_NARROW_EXTENSION ".narrow"

// Gives the mesh its patches, in a unit of `millimetres`. Its nodes must be as Gmsh wrote them.
fs_status fs_read_true_surface(const fs_file files[2], double millimetres, fs_mesh *mesh,
                               fs_error *error);
