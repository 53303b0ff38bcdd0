// The bodies of a model, and its joints: the pairs of bodies that touch or nearly do.
#pragma once

#include "mesh/incidence.h"
#include "mesh/nonconforming.h"
#include "mesh/read/growing.h"
#include "solver/model/model.h"

typedef struct {
    const char *name;   // distinct
    fs_index component; // the connected component that it is a part of
    double volume;      // this and the bounds are set only if there are several bodies
    fs_vector3 lower, upper;
} fs_named_body;

// In the order of a CAD file's solids, or else of their lowest element ids.
typedef struct {
    fs_index count;
    fs_named_body *items;
    fs_index *of_elements;
    fs_bodies components;
} fs_named_bodies;

typedef enum { FS_BONDED, FS_TIED, FS_IN_CONTACT, FS_UNJOINED } fs_joint_kind;

// What a face of the first side has in common with one of the second.
typedef struct {
    fs_index bodies[2];
    fs_face faces[2];
    double points[2][FS_MAX_FACE_CORNERS]; // its centre, as a point of each
    fs_vector3 centre;
    fs_vector3 normal; // out of the first side
    double area;       // 0 where bodies share only an edge or a corner
    double gap;        // the mean; negative for an overlap
    double faceting;   // the gap or overlap that the mesh alone may leave
    int bolt;          // 1 + the nearest of the bolts that clamp it, or 0
} fs_facet;

typedef struct {
    const char *name; // distinct
    fs_joint_kind kind;
    fs_index bodies[2];
    const struct fs_tie_entry *tie; // or NULL
    int contact;                    // among the model's, if it is in contact
    double area;
    double gap; // the mean, but 0 if faceting explains it
    fs_vector3 centroid;
    fs_index facet_count; // 0 for a contact whose faces lie apart, or in one body
    fs_facet *facets;
    bool is_bolted;     // bolts clamp these two bodies, or one of them is a bolt
    const char *remedy; // if it seems to lack a bond, whatever the loads; or else NULL
    bool is_warned_of;  // by the tie that leaves it loose, in place of a doubt
} fs_joint;

// Joints that follow each other in the list, by ascending pair of bodies.
typedef struct {
    fs_index first, count;
} fs_joint_range;

// The joints that one set of a tie's relations makes.
typedef struct {
    fs_joint_range joints;
    size_t first_relation, relation_end;
    int following_side;
} fs_tied_interface;

// What a tie selects, but does not reach.
typedef struct {
    const struct fs_tie_entry *tie;
    fs_index bodies[2];
    double tied_area, area, gap;
} fs_loose_faces;

// How much ties cover at each point of a face's precise rule; see covered_faces.h.
typedef struct {
    int64_t face_key;
    double shares[FS_MAX_FACE_RULE_POINTS];
} fs_partial_cover;

typedef struct fs_joints {
    fs_named_bodies bodies;
    FS_GROWING(fs_joint) list; // bonded, tied, in contact and unjoined, in that order
    fs_joint_range bonded, contacts, unjoined; // the second runs contact by contact

    fs_index *shared_nodes;    // of several bodies, ascending
    fs_lists bodies_at_shared; // for each of those, ascending
    fs_index element_count, *elements_at_shared;

    fs_split_faces split_faces;

    FS_GROWING(fs_tied_interface) interfaces;
    FS_GROWING(fs_loose_faces) loose;
    double *covered; // as in fs_selection; NULL if nothing is
    FS_GROWING(fs_partial_cover) partial_covers;
} fs_joints;

static inline bool fs_is_same_pair(const fs_index a[2], const fs_index b[2])
{
    return (a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0]);
}

static inline fs_index fs_joint_count(const fs_model *model)
{
    return model->joints ? (fs_index)model->joints->list.count : 0;
}

static inline const char *fs_body_name(const fs_model *model, fs_index element)
{
    const fs_named_bodies *bodies = &model->joints->bodies;
    return bodies->items[bodies->of_elements[element]].name;
}

static inline const char *fs_side_name(const fs_model *model, const fs_joint *joint, int side)
{
    return model->joints->bodies.items[joint->bodies[side]].name;
}
