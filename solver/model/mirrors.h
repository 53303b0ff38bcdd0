// Planes of symmetry: the whole part is the mesh with its mirror images.
//
// Each mode of the whole part is symmetric or antisymmetric about each mirror. One such choice for
// all mirrors is a family, and has bit i set if it is antisymmetric about mirror i. A static state
// belongs to family 0.
#pragma once

#include "mesh/read/growing.h"
#include "solver/model/description.h"

enum { FS_MAX_MIRRORS = 3 };

typedef struct {
    const char *name; // that of its first support, with a number if that has several planes
    int support;
    fs_vector3 point, normal; // the normal points out of the mesh

    // NULL, unless the plane is a guess: for each support, whether it holds faces in the plane
    // along their normal.
    const bool *rollers;
} fs_symmetry_plane;

typedef FS_GROWING(fs_symmetry_plane) fs_plane_list;

typedef struct fs_symmetry {
    int support_count; // of this kind, in the description

    // A mirror is a plane that is square to all others, and has the whole mesh behind it.
    int mirror_count;
    fs_symmetry_plane mirrors[FS_MAX_MIRRORS];
    fs_vector3 axes[3]; // orthonormal; the mirrors' normals come first

    // Or NULL: the first plane that is no mirror, and one that is not square to it.
    const fs_symmetry_plane *stray, *skew;
} fs_symmetry;

// What rounded coordinates may do: tilt a plane by this angle.
#define FS_MIRROR_TILT 1e-3

// In units of what rounding may do, and positive on the side without mesh.
double fs_height_over_plane(const fs_mesh *mesh, const fs_symmetry_plane *plane, fs_vector3 point);

// Whether a face with this point and this outward normal lies in the plane.
bool fs_plane_has_face(const fs_mesh *mesh, const fs_symmetry_plane *plane, fs_vector3 point,
                       fs_vector3 normal);

// The guessed mirror that a support stands for where it holds a node that way, or -1.
int fs_guessed_mirror(const fs_model *model, int support, fs_index node, fs_vector3 direction);

static inline int fs_mirror_count(const fs_model *model)
{
    return model->symmetry ? model->symmetry->mirror_count : 0;
}

// Also the number of copies of the mesh in the whole part.
static inline unsigned fs_family_count(const fs_model *model)
{
    return 1U << fs_mirror_count(model);
}

static inline bool fs_is_mirror_support(const fs_model *model, int support)
{
    bool found = false;
    for (int i = 0; i < fs_mirror_count(model); i++)
        found |= model->symmetry->mirrors[i].rollers
                     ? model->symmetry->mirrors[i].rollers[support]
                     : model->symmetry->mirrors[i].support == support;
    return found;
}

// Sets of mirrors have a bit for each.
unsigned fs_mirrors_through(const fs_model *model, fs_vector3 point);

// The mirror that a face with this point and this outward normal lies in, or -1.
int fs_mirror_of_face(const fs_model *model, fs_vector3 point, fs_vector3 normal);

// The nearest point that lies on all these mirrors.
fs_vector3 fs_onto_mirrors(const fs_model *model, unsigned mirrors, fs_vector3 point);

// Puts a point exactly on the mirrors that it lies on within rounding.
static inline fs_vector3 fs_snap_to_mirrors(const fs_model *model, fs_vector3 point)
{
    return fs_onto_mirrors(model, fs_mirrors_through(model, point), point);
}

// What the model's family allows of a translation or a rotation of a point on these mirrors. On a
// mirror, symmetry leaves translations along it and the rotation about its normal; antisymmetry
// leaves the other three.
fs_vector3 fs_allowed_translation(const fs_model *model, unsigned mirrors, fs_vector3 translation);
fs_vector3 fs_allowed_rotation(const fs_model *model, unsigned mirrors, fs_vector3 rotation);

// Replaces a symmetric tensor by the mean of it and its images in these mirrors.
void fs_mirror_tensor(const fs_model *model, unsigned mirrors, fs_vector3 rows[3]);

// The family's share of a rigid motion about the origin. The shares of all families sum to it.
fs_body_motion fs_share_of_motion(const fs_model *model, fs_body_motion motion);
