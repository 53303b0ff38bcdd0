// Choosing parts of a prepared mesh by group or by place.
#pragma once

#include "mesh/mesh.h"

// A face by the ids of its element and of its corners, in any order; a triangle repeats one. These
// stay true when the element is mirrored, or collapses into another shape.
typedef struct {
    int64_t element, corners[FS_MAX_FACE_CORNERS];
} fs_face_id;

// Nodes, elements and faces by id, in any order. Ids that the mesh lacks are passed over. Nodes
// bring the outer faces that they cover.
typedef struct {
    size_t node_count, element_count, face_count;
    const int64_t *nodes, *elements;
    const fs_face_id *faces;
} fs_id_lists;

// The conditions that are set intersect.
typedef struct {
    fs_location where;
    const char *group; // or NULL
    bool on_plane[3];  // x, y or z is given
    double plane[3];
    bool in_box, in_sphere, in_cylinder, is_near, on_face_at, has_material;
    fs_vector3 box[2]; // opposite corners, in any order
    fs_vector3 sphere_centre;
    double sphere_radius;
    fs_vector3 cylinder_ends[2];
    double cylinder_radius;
    fs_vector3 near;          // the nearest node of those that meet the other conditions
    fs_vector3 face_at;       // the outer face of the geometry there
    bool takes_tangent_faces; // and its neighbours, out to the sharp edges
    int32_t material;
    double within;          // 0 stands for 1e-6 of the mesh's diagonal
    const fs_id_lists *ids; // or NULL; it stands alone, and needs fs_mesh_map_ids
} fs_place;

// The union of its places.
typedef struct {
    int place_count;
    fs_place *places;
} fs_region;

typedef struct {
    fs_index element;
    int side; // of the element's type
} fs_face;

static inline const fs_element_side *fs_side_of(const fs_mesh *mesh, fs_face face)
{
    return &fs_element_type_of(mesh, face.element)->sides[face.side];
}

// Numbers the faces of all elements, with gaps, up to FS_MAX_SIDES times the count of elements.
static inline int64_t fs_face_key(fs_face face)
{
    return FS_MAX_SIDES * (int64_t)face.element + face.side;
}

static inline fs_face fs_face_with_key(int64_t key)
{
    return (fs_face){(fs_index)(key / FS_MAX_SIDES), (int)(key % FS_MAX_SIDES)};
}

typedef struct {
    fs_index ends[2];
    fs_index middle; // -1 between linear elements
} fs_edge;

// Each list is ascending and free of repeats. An inner face is listed from one of its sides.
typedef struct {
    fs_index node_count, edge_count, face_count, element_count;
    fs_index *nodes; // a mid-edge node follows its edge
    fs_edge *edges;  // found only if there are no faces
    fs_face *faces; // outer faces whose corners all match, and the faces of a group, inner ones too
    fs_index *elements; // by their centre, or from a group of volumes
    // Or NULL. At fs_face_key, the share of each face that other bodies cover.
    const double *covered;
} fs_selection;

// The share of a selected face's area that counts.
static inline double fs_exposed_share(const fs_selection *selection, fs_face face)
{
    return selection->covered ? 1 - selection->covered[fs_face_key(face)] : 1;
}

// What the caller will use: the other lists stay empty.
typedef enum { FS_SELECT_NODES_EDGES_FACES, FS_SELECT_ELEMENTS } fs_selection_kind;

// A place that matches nothing is an error that says what lies nearest, or which names exist.
fs_status fs_select(fs_pool *pool, const fs_mesh *mesh, const fs_region *region,
                    fs_selection_kind kind, fs_selection *selection, fs_warnings *warnings,
                    fs_error *error);

static inline void fs_keep_outer_faces(const fs_mesh *mesh, fs_selection *selection)
{
    fs_index count = 0;
    for (fs_index i = 0; i < selection->face_count; i++)
        if (mesh->neighbours[selection->faces[i].element][selection->faces[i].side] < 0)
            selection->faces[count++] = selection->faces[i];
    selection->face_count = count;
}

typedef struct {
    fs_index element;
    double point[FS_MAX_CORNERS];
    double distance; // from the given position; 0 inside the mesh
} fs_mesh_point;

// The point of the mesh, curved elements included, that is nearest to a position.
fs_mesh_point fs_mesh_locate(const fs_mesh *mesh, fs_vector3 position);
