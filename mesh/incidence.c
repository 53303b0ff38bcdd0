#include "mesh/incidence.h"

#include "mesh/nonconforming.h"

enum { NO_LABEL = INT32_MAX };

// The least label at the node above the given one.
static fs_index next_label(const fs_mesh *mesh, const fs_index labels[], fs_index node,
                           fs_index above)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    fs_index next = NO_LABEL;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k];
        if (labels[element] > above && labels[element] < next &&
            fs_place_in_element(mesh, fs_element_nodes(mesh, element), node) >= 0)
            next = labels[element];
    }
    return next;
}

// Returns how many labels there are, and stores them if `found` is given.
static fs_index collect_labels(const fs_mesh *mesh, const fs_index labels[], fs_index node,
                               fs_index found[])
{
    fs_index count = 0;
    for (fs_index label = next_label(mesh, labels, node, -1); label != NO_LABEL;
         label = next_label(mesh, labels, node, label), count++)
        if (found)
            found[count] = label;
    return count;
}

fs_status fs_mesh_labels_at_nodes(fs_pool *pool, const fs_mesh *mesh, const fs_index labels[],
                                  fs_lists *at_nodes, fs_error *error)
{
    fs_index *start = FS_NEW(pool, fs_index, mesh->node_count + 1);
    FS_CHECK_MEMORY(pool, error);
    *at_nodes = (fs_lists){mesh->node_count, .start = start};

    // Nearly every mid-edge node lies by a corner with a single label, and needs no search.
    fs_index *counts = start + 1;
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        counts[corner] = collect_labels(mesh, labels, corner, NULL);
#pragma omp parallel for
    for (fs_index node = mesh->corner_count; node < mesh->node_count; node++)
        counts[node] =
            counts[fs_node_corner(mesh, node)] == 1 ? 1 : collect_labels(mesh, labels, node, NULL);
    FS_TRY(fs_lists_allocate_items(pool, at_nodes, error));

    const fs_lists *around = &mesh->corner_elements;
#pragma omp parallel for schedule(dynamic, 4096)
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const fs_index corner = fs_node_corner(mesh, node);
        if (start[corner + 1] - start[corner] == 1)
            at_nodes->items[start[node]] = labels[around->items[around->start[corner]]];
        else
            collect_labels(mesh, labels, node, at_nodes->items + start[node]);
    }
    return FS_OK;
}

// Disjoint sets that threads unite at once. A parent always precedes its child, so a set's root is
// its first element in whatever order they work.
typedef _Atomic fs_index parent_link;

static fs_index root_of(parent_link parents[], fs_index element)
{
    for (;;) {
        const fs_index parent = atomic_load_explicit(&parents[element], memory_order_relaxed);
        const fs_index ancestor = atomic_load_explicit(&parents[parent], memory_order_relaxed);
        if (ancestor == parent)
            return parent;
        atomic_store_explicit(&parents[element], ancestor, memory_order_relaxed);
        element = ancestor;
    }
}

static void unite(parent_link parents[], fs_index a, fs_index b)
{
    for (;;) {
        a = root_of(parents, a);
        b = root_of(parents, b);
        fs_index later = FS_MAX(a, b);
        if (a == b || atomic_compare_exchange_strong(&parents[later], &later, FS_MIN(a, b)))
            return;
    }
}

fs_status fs_mesh_find_bodies(fs_pool *pool, const fs_mesh *mesh, fs_bodies *bodies,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    parent_link *parents = FS_NEW(&scratch, parent_link, mesh->element_count);
    fs_index *labels = FS_NEW(pool, fs_index, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);

#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        atomic_init(&parents[element], element);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++) {
            const fs_index neighbour = mesh->neighbours[element][side];
            if (neighbour >= 0 && neighbour < element)
                unite(parents, element, neighbour);
        }
    fs_split_faces split;
    FS_TRY(fs_find_split_faces(&scratch, mesh, &split, error));
    for (fs_index k = 0; k < 2 * split.count; k++)
        unite(parents, split.items[k / 2].quadrilateral.element,
              split.items[k / 2].triangles[k % 2].element);
    fs_index count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        const fs_index parent = atomic_load_explicit(&parents[element], memory_order_relaxed);
        labels[element] = parent == element ? count++ : labels[parent];
    }
    *bodies = (fs_bodies){count, labels};
    return FS_OK;
}
