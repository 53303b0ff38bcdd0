// Matches the mid-edge nodes that the file gives with the edges of the mesh.
#include "mesh/label.h"
#include "mesh/prepare/steps.h"

#include <inttypes.h>

// One use of a node by an element.
typedef struct {
    fs_index element;
    int place; // among the element's nodes, plus one; 0 if there is no use
} node_use;

static const fs_index *given_nodes(const fs_renumbering *renumbering, fs_index element)
{
    return fs_element_nodes(renumbering->input, renumbering->element_order[element]);
}

static const fs_element_type *given_type(const fs_renumbering *renumbering, fs_index element)
{
    return fs_element_type_of(renumbering->input, renumbering->element_order[element]);
}

static fs_status reject_uses(const fs_mesh *mesh, const fs_renumbering *renumbering,
                             const node_use uses[2], fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    int64_t ids[2];
    fs_index nodes[2];
    bool is_corner = false;
    for (int i = 0; i < 2; i++) {
        ids[i] = input->element_ids[renumbering->element_order[uses[i].element]];
        nodes[i] = given_nodes(renumbering, uses[i].element)[uses[i].place - 1];
        is_corner |= uses[i].place <= given_type(renumbering, uses[i].element)->corner_count;
    }
    if (nodes[0] != nodes[1])
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "elements %" PRId64 " and %" PRId64 " share an edge but not the node on "
                         "it: one has node %" PRId64 ", the other %s\n"
                         "Merge the coincident nodes, or mesh the part again.",
                         ids[0], ids[1], input->node_ids[nodes[0]],
                         fs_node_label(input, nodes[1]).text);
    return FS_REJECT(error, fs_mesh_location(mesh),
                     "%s %s, in elements %" PRId64 " and %" PRId64 "\n"
                     "Check the order of the elements' nodes, or mesh the part again.",
                     fs_node_label(input, nodes[1]).text,
                     is_corner ? "is both a corner and a mid-edge node"
                               : "lies on two different edges",
                     ids[0], ids[1]);
}

// Finds the first two uses of nodes that contradict each other.
static fs_status find_contradiction(const fs_mesh *mesh, const fs_renumbering *renumbering,
                                    fs_error *error)
{
    // The last use of each node, by the input's numbers and by the new ones.
    node_use *by_input = FS_NEW(renumbering->scratch, node_use, renumbering->input->node_count);
    node_use *by_mesh = FS_NEW(renumbering->scratch, node_use, mesh->node_count);
    FS_CHECK_MEMORY(renumbering->scratch, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < given_type(renumbering, element)->node_count; a++) {
            node_use *first = &by_input[given_nodes(renumbering, element)[a]],
                     *second = &by_mesh[fs_element_nodes(mesh, element)[a]];
            const node_use now = {element, a + 1};
            if (first->element != second->element || first->place != second->place)
                return reject_uses(mesh, renumbering,
                                   (node_use[]){first->place ? *first : *second, now}, error);
            *first = *second = now;
        }
    return FS_OK;
}

// Every use of an edge writes both ways of the match. If the input contradicts itself, some use
// finds its entries overwritten, whichever thread wrote last.
fs_status fs_match_mid_edge_nodes(const fs_mesh *mesh, fs_renumbering *renumbering, fs_error *error)
{
    fs_index *numbers = renumbering->node_numbers;
    fs_index *origins = renumbering->edge_origins =
        FS_NEW(renumbering->scratch, fs_index, mesh->node_count - mesh->corner_count);
    FS_CHECK_MEMORY(renumbering->scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *nodes = fs_element_nodes(mesh, element),
                       *given = given_nodes(renumbering, element);
        const fs_element_type *type = given_type(renumbering, element);
        for (int a = type->corner_count, count = type->node_count; a < count; a++) {
#pragma omp atomic write
            numbers[given[a]] = nodes[a];
#pragma omp atomic write
            origins[nodes[a] - mesh->corner_count] = given[a] + 1;
        }
    }
    bool contradicts = false;
#pragma omp parallel for reduction(| : contradicts)
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index *nodes = fs_element_nodes(mesh, element),
                       *given = given_nodes(renumbering, element);
        const fs_element_type *type = given_type(renumbering, element);
        for (int a = 0; a < type->node_count; a++)
            contradicts |= numbers[given[a]] != nodes[a];
        for (int a = type->corner_count; a < type->node_count; a++)
            contradicts |= origins[nodes[a] - mesh->corner_count] != given[a] + 1;
    }
    return contradicts ? find_contradiction(mesh, renumbering, error) : FS_OK;
}
