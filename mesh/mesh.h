// A mesh of tetrahedra with its named groups.
#pragma once

#include "base/lists.h"
#include "base/vector3.h"
#include "mesh/read/id_map.h"

enum { FS_MAX_ELEMENTS = 50000000, FS_MAX_NODES = 100000000 };
#define FS_MAX_ID INT64_C(999999999999999999)

// One name may belong to several groups of different dimension; selecting it unites them.
typedef struct {
    const char *name; // a group without a name goes by its number: "361"
    int dimension;
    fs_index count;
    // Dimension 3: elements. Otherwise dimension + 1 nodes for each member: the corners of a
    // triangle in either winding, the ends of an edge, or a node. No member is listed twice.
    fs_index *members;
    bool is_node_set; // nodes that stand for the edges and faces between them too, as points do not
    // Another way to select solids that have a group under their own name: "solid 2" beside "lid",
    // or "nut" beside "nut 1" and "nut 2". Messages and lists of bodies pass over it.
    bool is_alias;
} fs_group;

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

    fs_index element_count;
    int nodes_per_element;   // 4, or 10 in the order of mesh/element/tetrahedron.h
    fs_index *element_nodes; // nodes_per_element for each element
    int64_t *element_ids;
    int32_t *material_numbers; // for each element; NULL if the file has none

    int group_count;
    fs_group *groups;

    // The rest is set by fs_mesh_prepare.
    fs_index corner_count;       // corners come first, then the mid-edge nodes
    fs_index (*edge_ends)[2];    // the corners, lower first, around node corner_count + i
    bool has_added_nodes;        // the file has no mid-edge nodes, but the mesh has
    bool *curved;                // for each element: a mid-edge node is off the middle of its edge
    fs_lists corner_elements;    // the elements at each corner, ascending
    fs_index (*neighbours)[4];   // the element across each face, or -1 at the outside
    fs_cad_verdict *cad_verdict; // what fs_has_smooth_cad_faces found
    fs_vector3 lower, upper;     // the bounding box
    const struct fs_box_tree *element_boxes; // finds the elements near a place

    fs_id_map node_map, element_map; // from ids to indices; set by fs_mesh_map_ids
} fs_mesh;

static inline const fs_index *fs_element_nodes(const fs_mesh *mesh, fs_index element)
{
    return mesh->element_nodes + (size_t)element * (size_t)mesh->nodes_per_element;
}

// Reads a mesh file, telling its format by content. Nodes and elements stay in the file's order and
// handedness, and nodes that no tetrahedron uses are still there. An element that the file repeats
// for each of its groups is kept once. `named_at` is the place that names the file, if any.
fs_status fs_mesh_read(const char *path, fs_location named_at, fs_mesh *mesh, fs_warnings *warnings,
                       fs_error *error);

enum { FS_ORDER_AS_READ = 0 };

// Makes a mesh ready for analysis: drops unused nodes, makes every element right-handed, renumbers
// elements and nodes so that neighbours in space are neighbours in memory, adds (order 2) or drops
// (order 1) mid-edge nodes, and finds the topology. The result depends on the input alone.
fs_status fs_mesh_prepare(fs_mesh *mesh, int order, fs_warnings *warnings, fs_error *error);

// Lets the nodes and elements of a prepared mesh be found by id.
fs_status fs_mesh_map_ids(fs_mesh *mesh, fs_error *error);
