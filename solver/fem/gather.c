#include "solver/fem/gather.h"

#include "mesh/incidence.h"

#include <string.h>

enum { SMALLEST_THREADED = 1024, CORNERS_IN_BLOCK = 512, SMALL_SHARE = 16 };

static bool has_corner_between(const fs_index nodes[], int count, fs_index first, fs_index end)
{
    bool found = false;
    for (int a = 0; a < count; a++)
        found |= nodes[a] >= first && nodes[a] < end;
    return found;
}

// A block of corners gathers the forces on them and on the mid-edge nodes whose edge starts at one,
// so that no two blocks write to one node. It takes each element once, at its first corner there.
static void gather_block(const fs_mesh *mesh, fs_element_forces *forces_of, const void *context,
                         fs_index first, fs_vector3 forces[])
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index end = FS_MIN(first + CORNERS_IN_BLOCK, mesh->corner_count);
    for (fs_index corner = first; corner < end; corner++)
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
            const fs_index element = around->items[k], *nodes = fs_element_nodes(mesh, element);
            const fs_element_type *type = fs_element_type_of(mesh, element);
            if (has_corner_between(nodes, type->corner_count, first, corner))
                continue;
            fs_vector3 own[FS_MAX_NODES_PER_ELEMENT];
            memset(own, 0, type->node_count * sizeof *own);
            if (!forces_of(context, element, own))
                continue;
            for (int a = 0; a < type->node_count; a++) {
                const fs_index owner = fs_node_corner(mesh, nodes[a]);
                if (owner >= first && owner < end)
                    forces[nodes[a]] = fs_add(forces[nodes[a]], own[a]);
            }
        }
}

void fs_gather_element_forces(const fs_mesh *mesh, fs_element_forces *forces_of,
                              const void *context, fs_vector3 forces[])
{
#pragma omp parallel for schedule(dynamic) if (mesh->corner_count > SMALLEST_THREADED)
    for (fs_index first = 0; first < mesh->corner_count; first += CORNERS_IN_BLOCK)
        gather_block(mesh, forces_of, context, first, forces);
}

// The first chosen element from this one on, or else their count.
static fs_index next_chosen(const fs_mesh *mesh, const bool chosen[], fs_index element)
{
    const bool *found = memchr(chosen + element, true, (size_t)(mesh->element_count - element));
    return found ? (fs_index)(found - chosen) : mesh->element_count;
}

// A small share of the mesh is added up on one thread, without a pass over the rest.
void fs_gather_chosen_forces(const fs_mesh *mesh, const bool chosen[], fs_element_forces *forces_of,
                             const void *context, fs_vector3 forces[])
{
    const fs_index count = mesh->element_count;
    fs_index few = count / SMALL_SHARE;
    for (fs_index e = chosen ? next_chosen(mesh, chosen, 0) : count; e < count && few >= 0; few--)
        e = next_chosen(mesh, chosen, e + 1);
    if (!chosen || few < 0) {
        fs_gather_element_forces(mesh, forces_of, context, forces);
        return;
    }
    for (fs_index e = next_chosen(mesh, chosen, 0); e < count;
         e = next_chosen(mesh, chosen, e + 1)) {
        const fs_index *nodes = fs_element_nodes(mesh, e);
        fs_vector3 own[FS_MAX_NODES_PER_ELEMENT] = {{0}};
        if (forces_of(context, e, own))
            for (int a = 0; a < fs_element_type_of(mesh, e)->node_count; a++)
                forces[nodes[a]] = fs_add(forces[nodes[a]], own[a]);
    }
}
