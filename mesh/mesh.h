// A mesh of solid elements with its named groups.
#pragma once

#include "base/lists.h"
#include "base/vector3.h"
#include "mesh/element/type.h"
#include "mesh/read/id_map.h"

enum { FS_MAX_ELEMENTS = 50000000, FS_MAX_NODES = 100000000 };
#define FS_MAX_ID INT64_C(999999999999999999)

// One name may belong to several groups of different dimension; selecting it unites them.
typedef struct {
    const char *name; // a group without a name goes by its number: "361"
    int dimension;
    fs_index count;
    // Dimension 3: elements. Otherwise fs_group_width nodes for each member: the corners of a
    // face in either winding, the ends of an edge, or a node. No member is listed twice.
    fs_index *members;
    bool is_node_set; // nodes that stand for the edges and faces between them too, as points do not
    // Another way to select solids that have a group under their own name: "solid 2" beside "lid",
    // or "nut" beside "nut 1" and "nut 2". Messages and lists of bodies pass over it.
    bool is_alias;
    bool has_quadrilaterals; // so each face has four places, and a triangle's last is -1
} fs_group;

static inline int fs_group_width(const fs_group *group)
{
    return group->dimension == 3 ? 1 : group->dimension + 1 + group->has_quadrilaterals;
}

// Consecutive elements of one type.
typedef struct {
    const fs_element_type *type;
    fs_index first, count;
} fs_element_block;

typedef struct {
    bool is_known, has_creases;
} fs_cad_verdict;

// Starts zeroed; release its pool when done, after a failure too.
typedef struct {
    fs_pool pool;
    const char *path;
    const char *format;  // for people: "Gmsh 4.1 binary"
    bool has_few_digits; // the format's writers round coordinates to fit narrow fields
    bool lacks_masses;   // the file is a deck, whose point masses were not read

    fs_index node_count;
    fs_vector3 *positions;
    int64_t *node_ids;
    int64_t largest_node_id; // in the file, unused nodes included; then of the added nodes too
    // Where each corner lies on the geometry that was meshed: the number of the curve that it is
    // inside, minus that of the face, or else 0. NULL if the file does not tell.
    int32_t *cad_sites;
    bool is_of_cad_file; // so those faces are known to have no sharp edges inside
    // The true surface, if the mesh is a CAD file's and is to be refined; see refine/patch.h.
    fs_index patch_count;
    struct fs_surface_patch *patches;

    // Of a refined mesh, or else NULL; see refine/ancestry.h.
    const struct fs_first_mesh *first;
    struct fs_first_place *first_places; // for each corner
    fs_index *first_elements;            // for each element: the one that it is part of

    fs_index element_count;
    fs_type_id element_type; // of all elements, unless there are `element_types`
    uint8_t *element_types;  // an fs_type_id for each element, if they differ
    int nodes_per_element;   // the most that an element has
    fs_index *element_nodes; // that many places for each element; those beyond its nodes hold -1
    int64_t *element_ids;
    int32_t *material_numbers; // for each element; NULL if the file has none

    int group_count;
    fs_group *groups;

    // The rest is set by fs_mesh_prepare.
    int block_count;
    fs_element_block blocks[FS_SOLID_TYPE_COUNT]; // one for each type that occurs
    fs_index corner_count;                        // corners come first, then the mid-edge nodes
    fs_index (*edge_ends)[2]; // the corners, lower first, around node corner_count + i
    bool has_added_nodes;     // the file has no mid-edge nodes, but the mesh has
    bool *curved;             // for each element: its map is not affine
    fs_lists corner_elements; // the elements at each corner, ascending
    // The element across each of an element's sides, or -1 at the outside. Split faces
    // (nonconforming.h), and places beyond its sides, hold the element itself.
    fs_index (*neighbours)[FS_MAX_SIDES];
    fs_cad_verdict *cad_verdict;             // what fs_has_smooth_cad_faces found
    fs_vector3 lower, upper;                 // the bounding box
    const struct fs_box_tree *element_boxes; // finds the elements near a place

    fs_id_map node_map, element_map; // from ids to indices; set by fs_mesh_map_ids
} fs_mesh;

static inline const fs_index *fs_element_nodes(const fs_mesh *mesh, fs_index element)
{
    return mesh->element_nodes + (size_t)element * (size_t)mesh->nodes_per_element;
}

static inline const fs_element_type *fs_element_type_of(const fs_mesh *mesh, fs_index element)
{
    return fs_type(mesh->element_types ? mesh->element_types[element] : mesh->element_type);
}

// The stride of values at the Gauss points of a prepared mesh's elements.
static inline int fs_most_gauss_points(const fs_mesh *mesh)
{
    int most = 0;
    for (int b = 0; b < mesh->block_count; b++)
        most = FS_MAX(most, mesh->blocks[b].type->gauss.count);
    return most;
}

// Reads a mesh file, telling its format by content. Nodes and elements stay in the file's order and
// handedness, and nodes that no element uses are still there. An element that the file repeats
// for each of its groups is kept once. `named_at` is the place that names the file, if any.
fs_status fs_mesh_read(const char *path, fs_location named_at, fs_mesh *mesh, fs_warnings *warnings,
                       fs_error *error);

enum { FS_ORDER_AS_READ = 0 };

// Makes a mesh ready for analysis: drops unused nodes, makes every element right-handed, renumbers
// elements and nodes so that neighbours in space are neighbours in memory, adds (order 2) or drops
// (order 1) mid-edge nodes, and finds the topology. With an order, each element takes its shape's
// `linear` or `quadratic` type. The result depends on the input alone.
fs_status fs_mesh_prepare(fs_mesh *mesh, int order, fs_warnings *warnings, fs_error *error);

// Lets the nodes and elements of a prepared mesh be found by id.
fs_status fs_mesh_map_ids(fs_mesh *mesh, fs_error *error);
