// Faces that may press on each other or on the ground, and how they do so in a state.
#pragma once

#include "base/numeric/block_matrix.h"
#include "mesh/surface/normals.h"
#include "solver/model/contact_entries.h"

enum { FS_GROUND = -1 };

typedef struct {
    fs_face face;
    int side; // 1 in an entry's other side, else 0
    fs_index body;
    fs_index patch; // faces that meet smoothly share one

    // Where the true surface lies: in the face, on a cylinder or a sphere, or on a smooth surface
    // through the corners of flat facets.
    enum { FS_AS_MESHED, FS_ROUND, FS_FACETED } shape;
    fs_face_normals normals;
    int sharpness[FS_MAX_FACE_CORNERS]; // of each corner: 1 on a sharp edge, 2 at a tip
    double width, thickness;            // the latter of the body under it
    double compliance;                  // about its element's: displacement over stress
} fs_contact_face;

// An entry of the input, or a support that can only push.
typedef struct {
    const char *name;
    const fs_contact_entry *entry; // NULL for a support
    int support;                   // or else -1
    fs_contact_law law;
    bool is_removed;
    bool is_self_contact; // a body meets itself

    fs_index face_count, patch_count;
    fs_contact_face *faces; // patch by patch
    // For each face, the sides of narrower contacts that have it too: 2 * contact + side.
    fs_lists claims;
    const struct fs_rest_pairing *at_rest;
} fs_contact;

// A model has those of its entries. A step has the same with its own laws, and then its supports'.
typedef struct fs_contacts {
    int count;
    fs_contact *items;
} fs_contacts;

typedef enum { FS_OPEN, FS_SLIPPING, FS_STICKING } fs_contact_status;

// One condition of contact: the surface around a node, as far as one patch lies opposite it. A node
// on a sharp edge, or opposite one, has several. The solver chooses which side has the nodes; the
// first of each pair below is that dependent side, and the second is the master or FS_GROUND.
typedef struct {
    int contact;
    fs_index patches[2], node;
    fs_index bodies[2];
    double area;       // its share
    fs_vector3 normal; // out of the dependent side
    double gap;        // the mean over that area, between the true surfaces

    fs_contact_status status; // without friction, a closed point slips
    double pressure;
    fs_vector3 shear; // on the master, which bears pressure * normal + shear
    fs_vector3 slip;  // of the master over the dependent side, summed while it was closed
} fs_contact_point;

typedef struct fs_contact_state {
    fs_index point_count;
    fs_contact_point *points; // in ascending order of their first three members
    // A row for each point, and a column for each of the model's nodes. The weights give the mean
    // of a field over the master, less that over the dependent side, whose part they repeat with
    // its sign as `dependent_weights`. The 3 x 3 blocks of `motion` do the same for displacements,
    // but take the normal component along the normal of each place. All three have one pattern.
    fs_block_matrix weights, dependent_weights, motion;
    fs_vector3 *forces; // on each of the model's nodes: the sum of motion' * traction * area
} fs_contact_state;

static inline fs_vector3 fs_contact_traction(const fs_contact_point *point)
{
    return fs_add_scaled(point->shear, point->pressure, point->normal);
}
