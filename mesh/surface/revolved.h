// Planes, cylinders, cones, spheres and tori: a line or a circle that turns about an axis.
#pragma once

#include "mesh/round_surface.h"
#include "mesh/surface/curvature.h"

typedef enum { FS_PLANE, FS_CYLINDER, FS_CONE, FS_SPHERE, FS_TORUS } fs_revolved_kind;

typedef struct {
    fs_revolved_kind kind;
    fs_vector3 origin, axis; // the axis has unit length
    // The profile passes through this radius and height. There its normal rises by `slope`.
    double radius, height, slope, curvature;
} fs_revolved;

typedef struct {
    double radius, height;
    fs_vector3 outward; // of unit length; zero on the axis
} fs_meridian_place;

fs_meridian_place fs_meridian_place_of(const fs_revolved *surface, fs_vector3 position);
fs_surface_offset fs_offset_from_revolved(const fs_revolved *surface, fs_vector3 position);

fs_revolved fs_revolved_plane(fs_vector3 point, fs_vector3 normal);
fs_revolved fs_revolved_of_round(fs_round_surface round);

// Sets the axis of a cone or a torus roughly, from unit normals that all point to one side.
void fs_guess_axis(fs_revolved *surface, int count, const fs_vector3 points[],
                   const fs_vector3 normals[]);

// Fits a cone or a torus to points by least squares, starting from its axis.
void fs_fit_revolved(fs_revolved *surface, int count, const fs_vector3 points[]);
