// The points of a contact, on the shape at rest or a deformed one.
#pragma once

#include "solver/model/contacts.h"
#include "solver/model/model.h"

// The stiffness k over that of the elements on both sides. A higher one needs fewer rounds for the
// multipliers, and more iterations of multigrid in each.
enum { FS_CONTACT_FIRMNESS = 4 };

// What Newton's method needs of a point, beyond what results read.
typedef struct {
    double stiffness; // k of the augmented Lagrangian: pressure for each unit of gap
    double softness;  // a compliance of this over k, where exactness would ask too much of the mesh
    fs_curvature curvature;
    double doubt; // the angle by which the normal may be off

    double width, thickness; // of its faces, and of the thinner body under them
    double conformity;       // the share of its area in which the surfaces are parallel
    double faceting;         // how far the mesh may be from the true surfaces; only at rest
    double shift;            // what has been added to the geometry's gap
    double dip;              // by which the least gap near it is below its mean
    bool dips_at_edge;
    double levelled;    // by which a fit was changed to even out the facets, if that is much
    double gap_at_rest; // with that; infinite if it had no partner then
} fs_point_geometry;

// Its state has no forces, and all points are open.
typedef struct fs_pairing {
    fs_contact_state state;
    fs_point_geometry *geometry;
    fs_block_matrix tilts; // on the same pattern: the gradient of a field, as a column
} fs_pairing;

typedef struct fs_rest_pairing {
    fs_pairing pairing;
    double shift;   // for points that come later
    double deepest; // overlap in the geometry
} fs_rest_pairing;

// Orders points by contact, patches and node.
int fs_compare_points(const fs_contact_point *a, const fs_contact_point *b);

// The point of a state that is the same as one of another, or -1.
fs_index fs_find_point(const fs_contact_state *state, const fs_contact_point *point);

// With room for so many points and entries of the matrices.
fs_status fs_new_pairing(fs_pool *pool, const fs_model *model, fs_index point_count,
                         fs_index entry_count, fs_pairing *pairing, fs_error *error);

// One after the other. If `are_contacts`, the points take the number of their part as `contact`.
fs_status fs_join_pairings(fs_pool *pool, const fs_model *model, int count,
                           const fs_pairing parts[], bool are_contacts, fs_pairing *whole,
                           fs_error *error);

// The gaps are those of the geometry. `deformed` may be the model's own mesh.
fs_status fs_pair_faces(fs_pool *pool, const fs_model *model, const fs_mesh *deformed,
                        const fs_contact *contact, fs_pairing *pairing, fs_error *error);

// All of the model's contacts. A point is closed if it touches or overlaps.
fs_status fs_pair_at_rest(fs_pool *pool, const fs_model *model, fs_contact_state *state,
                          fs_error *error);
