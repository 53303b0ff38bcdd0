#include "solver/memory_need.h"

#include "base/platform.h"

// Fitted to the peaks of compact and thin-walled parts.
static const double BYTES_PER_NODE = 850, BYTES_PER_CORNER = 4000;

fs_status fs_check_memory_need(const fs_mesh *mesh, int order, fs_error *error)
{
    // By Euler's formula, a quadratic mesh has about 2.5 nodes for each corner and 1 for each
    // element.
    double corners = mesh->node_count, nodes = 2.5 * corners + mesh->element_count;
    if (mesh->nodes_per_element > 4) {
        nodes = mesh->node_count;
        corners = FS_MAX(nodes - mesh->element_count, 0) / 2.5;
    }
    if (order == 1)
        nodes = corners;

    const double needed = BYTES_PER_NODE * nodes + BYTES_PER_CORNER * corners,
                 limit = (double)fs_memory_limit();
    if (needed <= limit)
        return FS_OK;
    return FS_FAIL(error, FS_MACHINE_FAILED,
                   "%s: about %.0f unknowns need %.3g GB of memory, and there are %.3g GB\n"
                   "Use a coarser mesh or a larger machine.",
                   mesh->path, 3 * nodes, 1e-9 * needed, 1e-9 * limit);
}
