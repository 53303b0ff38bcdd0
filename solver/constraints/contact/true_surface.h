// The smooth surface that a face of a contact stands for, at rest or deformed.
#pragma once

#include "solver/model/contacts.h"

// Gathered once for the many points of a face. Positions are relative to an origin near it.
typedef struct {
    const fs_contact_face *face;
    const fs_element_type *type;
    bool is_deformed;
    fs_vector3 at_rest[FS_MAX_FACE_NODES], positions[FS_MAX_FACE_NODES];
} fs_face_shape;

fs_face_shape fs_face_shape_of(const fs_mesh *mesh, const fs_mesh *deformed,
                               const fs_contact_face *face, fs_index origin);

typedef struct {
    double values[FS_MAX_FACE_NODES];        // of the shape functions
    fs_vector3 gradients[FS_MAX_FACE_NODES]; // theirs, within the face
    fs_vector3 position, normal;             // of the true surface
    fs_vector3 meshed, meshed_normal;        // the same of the face
    fs_vector3 displacement, normal_at_rest;
    double area;      // that the face would have if it were stretched like this all over
    double sharpness; // interpolated from the face's corners
} fs_surface_place;

void fs_find_surface_place(const fs_face_shape *shape, const double point[],
                           fs_surface_place *place);

// The mean over the face.
fs_curvature fs_curvature_of_shape(const fs_face_shape *shape);
