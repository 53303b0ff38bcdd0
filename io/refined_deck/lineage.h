// How the nodes, faces and elements of a refined mesh descend from those that a deck names by id.
#pragma once

#include "mesh/refine/ancestry.h"
#include "mesh/select.h"

typedef struct {
    fs_pool *pool; // for all that is carried over
    fs_error *error;
    const fs_mesh *first, *fine; // both find their nodes and elements by id
    int64_t largest_given_node;  // the deck knows no node with a higher id
    fs_lists parts;              // of each of the first mesh's elements
} fs_lineage;

// The deck's nodes on the edge, face or element inside which a node of the fine mesh lies, and
// their shape functions there. A node of the deck is its own only parent.
typedef struct {
    int count;
    fs_index nodes[10];
    double weights[10];
} fs_parents;

static inline bool fs_is_new_node(const fs_lineage *lineage, fs_index fine_node)
{
    return lineage->fine->node_ids[fine_node] > lineage->largest_given_node;
}

// In the first mesh; or -1, as for a reference point.
static inline fs_index fs_given_node(const fs_lineage *lineage, int64_t id)
{
    return id <= lineage->largest_given_node ? fs_id_map_find(&lineage->first->node_map, id) : -1;
}

// The deck's node between two corners of the first mesh; -1 on an edge of a linear element.
fs_index fs_given_middle(const fs_lineage *lineage, fs_index a, fs_index b);

fs_parents fs_parents_of(const fs_lineage *lineage, fs_index fine_node);

// Whether a node of the fine mesh is new, and all its parents are members.
bool fs_lies_among(const fs_lineage *lineage, fs_index fine_node, const bool is_member[]);

// The weight of a corner of the first mesh in a node of the fine one.
double fs_corner_weight(const fs_lineage *lineage, fs_index fine_node, fs_index corner);

// A copy in the lineage's pool, to be changed; NULL for lack of memory.
void *fs_copy_items(const fs_lineage *lineage, const void *items, size_t count, size_t size);
#define FS_COPY(lineage, items, count) fs_copy_items(lineage, items, count, sizeof *(items))
