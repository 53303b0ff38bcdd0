#include "io/refined_deck/lineage.h"

#include <string.h>

fs_index fs_given_middle(const fs_lineage *lineage, fs_index a, fs_index b)
{
    const fs_index middle = fs_middle_node(lineage->first, a, b);
    return lineage->first->node_ids[middle] <= lineage->largest_given_node ? middle : -1;
}

// A mid-edge node takes 4 La Lb, and half of that from each end.
fs_parents fs_parents_of(const fs_lineage *lineage, fs_index fine_node)
{
    if (!fs_is_new_node(lineage, fine_node))
        return (fs_parents){1, {fs_given_node(lineage, lineage->fine->node_ids[fine_node])}, {1}};
    const fs_first_place place = fs_first_place_of(lineage->fine, fine_node);
    fs_parents parents = {place.count};
    for (int a = 0; a < place.count; a++) {
        parents.nodes[a] = place.corners[a];
        parents.weights[a] = place.weights[a];
        for (int b = 0; b < a; b++) {
            const fs_index middle = fs_given_middle(lineage, place.corners[a], place.corners[b]);
            if (middle < 0)
                continue;
            const double weight = 4 * place.weights[a] * place.weights[b];
            parents.nodes[parents.count] = middle;
            parents.weights[parents.count++] = weight;
            parents.weights[a] -= weight / 2;
            parents.weights[b] -= weight / 2;
        }
    }
    return parents;
}

bool fs_lies_among(const fs_lineage *lineage, fs_index fine_node, const bool is_member[])
{
    // Most nodes fail at a corner, which is quicker to find than the parents.
    if (!fs_is_new_node(lineage, fine_node) ||
        !is_member[fs_first_place_of(lineage->fine, fine_node).corners[0]])
        return false;
    const fs_parents parents = fs_parents_of(lineage, fine_node);
    for (int i = 0; i < parents.count; i++)
        if (!is_member[parents.nodes[i]])
            return false;
    return true;
}

double fs_corner_weight(const fs_lineage *lineage, fs_index fine_node, fs_index corner)
{
    const fs_first_place place = fs_first_place_of(lineage->fine, fine_node);
    for (int a = 0; a < place.count; a++)
        if (place.corners[a] == corner)
            return place.weights[a];
    return 0;
}

void *fs_copy_items(const fs_lineage *lineage, const void *items, size_t count, size_t size)
{
    void *copy = fs_allocate(lineage->pool, count, size);
    return copy && count > 0 ? memcpy(copy, items, count * size) : copy;
}
