// The steps of fs_mesh_prepare, in the order in which it takes them.
#pragma once

#include "mesh/mesh.h"

// Gives an element whose corners repeat the shape that it has, and refuses one that has none.
fs_status fs_collapse_elements(fs_mesh *mesh, fs_error *error);

// Keeps the first of each, in their order. Returns how many there are.
int fs_drop_repeated_corners(fs_index corners[], int count);

// An order lists the elements by their present numbers. This one follows a Hilbert curve through
// their centres.
typedef struct {
    fs_index *order;
    uint64_t *ranks; // each element's place on the curve: three bits for each level of an octree
} fs_curve_order;

fs_status fs_order_along_curve(fs_pool *pool, const fs_mesh *mesh, fs_curve_order *sorted,
                               fs_error *error);

// Rearranges the curve's order so that each part of a METIS partition is one run.
fs_status fs_order_by_parts(fs_pool *pool, const fs_mesh *mesh, const fs_curve_order *curve,
                            fs_index **order, fs_error *error);

// For each node, the first place in the order whose element has it as a corner; the number of
// elements if there is none.
void fs_find_first_uses(const fs_mesh *mesh, const fs_index *order, fs_index *first_uses);

// What links the mesh being prepared to the mesh as read.
typedef struct {
    fs_pool *scratch;
    const fs_mesh *input;
    fs_index *element_order; // the input's number of each element
    fs_index *node_numbers;  // the new number of each of the input's nodes, or -1
    fs_index *node_origins;  // the input's number of each corner
    fs_index *edge_origins;  // and of each mid-edge node, plus one; NULL if it has none
    fs_lists corners;        // of each element, in the new numbers
} fs_renumbering;

// Sorts the order by the elements' new types, and keeps it within each.
fs_status fs_form_blocks(fs_mesh *mesh, int order, fs_renumbering *renumbering, fs_error *error);

// Numbers the corners by first use, and lists the elements at each.
fs_status fs_number_corners(fs_mesh *mesh, fs_renumbering *renumbering, fs_error *error);

// Numbers the edges of quadratic elements, and fills in the nodes of each element and the ends of
// each edge.
fs_status fs_number_edges(fs_mesh *mesh, const fs_renumbering *renumbering, fs_error *error);

// Finds the input's node on each edge that has one, and refuses nodes that do not belong to exactly
// one.
fs_status fs_match_mid_edge_nodes(const fs_mesh *mesh, fs_renumbering *renumbering,
                                  fs_error *error);

// Carries over ids, positions and materials; edges without a node get one in their middle.
fs_status fs_carry_over_values(fs_mesh *mesh, const fs_renumbering *renumbering, fs_error *error);

// Puts a mid-edge node in the middle of its edge if only the file's rounding has moved it off.
void fs_straighten_rounded_edges(fs_mesh *mesh);

// Marks the curved elements, and makes all right-handed.
fs_status fs_orient_elements(fs_mesh *mesh, bool may_have_curved_edges, fs_error *error);

fs_status fs_find_neighbours(fs_mesh *mesh, fs_error *error);

// Renumbers the groups' members, and refuses faces that belong to no element.
fs_status fs_renumber_groups(fs_mesh *mesh, const fs_renumbering *renumbering,
                             fs_warnings *warnings, fs_error *error);
