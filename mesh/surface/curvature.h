// How a surface bends.
#pragma once

#include "base/vector3.h"

// The symmetric matrix H by which the normal changes along the surface: dn = H dx. It is the second
// derivative of the distance from the surface, and positive where the normals spread apart.
typedef struct {
    fs_vector3 rows[3];
} fs_curvature;

// Of a surface that bends alike in every direction but the `straight` one, which is zero on a
// sphere.
fs_curvature fs_round_curvature(fs_vector3 normal, fs_vector3 straight, double curvature);

// The principal curvature of the larger magnitude.
double fs_greater_curvature(const fs_curvature *curvature);

// A signed distance from a surface, and the unit vector along which it grows.
typedef struct {
    double distance;
    fs_vector3 normal;
} fs_surface_offset;

// Of a point at u from where the surface has this normal and curvature. It is taken from the
// quadric n . u + (u'H u + k (n . u)^2) / 2 = 0, where k is the greater curvature. That is the
// surface itself, if it is a cylinder or a sphere.
fs_surface_offset fs_offset_from_osculating(fs_vector3 normal, const fs_curvature *curvature,
                                            fs_vector3 u);

// One over the distance of a position from an axis, or from the origin if the axis is zero. It is 0
// where that distance is only rounding.
double fs_curvature_about(fs_vector3 origin, fs_vector3 axis, fs_vector3 position);

// The least change that makes the normal change so along the velocity.
void fs_match_curvature(fs_curvature *curvature, fs_vector3 velocity, fs_vector3 change);

// From the normals at the corners of a flat triangle.
fs_curvature fs_triangle_curvature(const fs_vector3 corners[3], const fs_vector3 normals[3]);

static inline void fs_add_curvature(fs_curvature *sum, double factor, const fs_curvature *term)
{
    for (int i = 0; i < 3; i++)
        sum->rows[i] = fs_add_scaled(sum->rows[i], factor, term->rows[i]);
}
