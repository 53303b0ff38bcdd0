// The true surface under a CAD file's mesh, from a finer mesh of its faces that Gmsh makes.
#pragma once

#include "base/platform.h"
#include "mesh/mesh.h"

#define FS_SURFACE_EXTENSION ".surface"

// The end of a script that has made and saved a mesh of second order.
extern const char FS_SURFACE_SCRIPT[];

// Gives the mesh its patches, in a unit of `millimetres`. Its nodes must be as Gmsh wrote them.
fs_status fs_read_true_surface(const fs_file *file, double millimetres, fs_mesh *mesh,
                               fs_error *error);
