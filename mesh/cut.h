// What a plane cuts from the elements and faces of a prepared mesh.
#pragma once

#include "mesh/mesh.h"

typedef struct {
    fs_vector3 point, normal; // the normal has length 1
    double tolerance;         // what is this close lies in the plane
} fs_plane;

static inline double fs_height_above(const fs_plane *plane, fs_vector3 position)
{
    const double height = fs_dot(fs_subtract(position, plane->point), plane->normal);
    return fabs(height) <= plane->tolerance ? 0 : height;
}

// Some of its nodes lie above the plane, and some do not.
bool fs_is_cut(const fs_mesh *mesh, const fs_plane *plane, fs_index element);

// An area or a volume, and its first moment about the plane's point.
typedef struct {
    double size;
    fs_vector3 moment;
} fs_region_measure;

// The area in which the plane meets a cut element, curved or not.
fs_region_measure fs_cut_area(const fs_mesh *mesh, const fs_plane *plane, fs_index element);

// What lies above the plane, in units of the whole, of an element or of the face with these three
// or four corners. Both take edges as straight.
fs_region_measure fs_element_share_above(const fs_mesh *mesh, const fs_plane *plane,
                                         fs_index element);
fs_region_measure fs_face_share_above(const fs_mesh *mesh, const fs_plane *plane,
                                      const fs_index corners[], int corner_count);
