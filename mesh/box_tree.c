#include "mesh/box_tree.h"

#include "mesh/measure.h"

// The mid-edge nodes of an element that counts as straight lie within this share of a run's size.
static const double MARGIN = 1e-3;

// Box i encloses boxes 2i and 2i + 1. Those past the last run enclose nothing.
struct fs_box_tree {
    fs_index first_leaf;
    fs_bounds *boxes;
};

static const fs_bounds NOTHING = {{INFINITY, INFINITY, INFINITY},
                                  {-INFINITY, -INFINITY, -INFINITY}};

// A point of the surface is a mean of the corners, plus a share of each bulge. On a triangle, it is
// a mean of the corners and the edges' control points; on a quadrilateral the shares sum to 2.
static inline fs_bounds add_element(fs_bounds box, const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    fs_bounds own = NOTHING, bulges = {0};
    for (int a = 0; a < type->corner_count; a++)
        own =
            fs_unite_bounds(own, (fs_bounds){mesh->positions[nodes[a]], mesh->positions[nodes[a]]});
    if (!mesh->curved[element])
        return fs_unite_bounds(box, own);
    for (int a = type->corner_count; a < type->node_count; a++) {
        const int *ends = type->edges[a - type->corner_count];
        const fs_vector3 bulge = fs_edge_bulge(mesh, nodes[ends[0]], nodes[ends[1]], nodes[a]),
                         control = fs_add(mesh->positions[nodes[a]], bulge);
        if (fs_is_tetrahedron(type))
            own = fs_unite_bounds(own, (fs_bounds){control, control});
        else
            bulges = fs_unite_bounds(bulges, (fs_bounds){bulge, bulge});
    }
    return fs_unite_bounds(box, (fs_bounds){fs_add_scaled(own.lower, 2, bulges.lower),
                                            fs_add_scaled(own.upper, 2, bulges.upper)});
}

fs_bounds fs_element_bounds(const fs_mesh *mesh, fs_index element)
{
    return add_element(NOTHING, mesh, element);
}

static fs_bounds enclose_run(const fs_mesh *mesh, fs_index run)
{
    fs_bounds box = NOTHING;
    for (fs_index element = run * FS_RUN; element < fs_run_end(run, mesh->element_count); element++)
        box = add_element(box, mesh, element);
    return fs_widen_bounds(box, MARGIN * fs_length(fs_subtract(box.upper, box.lower)));
}

fs_status fs_enclose_elements(fs_mesh *mesh, fs_error *error)
{
    const fs_index runs = fs_run_count(mesh->element_count);
    fs_index first_leaf = 1;
    while (first_leaf < runs)
        first_leaf *= 2;
    struct fs_box_tree *tree = FS_NEW(&mesh->pool, struct fs_box_tree, 1);
    fs_bounds *boxes = FS_NEW(&mesh->pool, fs_bounds, 2 * first_leaf);
    FS_CHECK_MEMORY(&mesh->pool, error);
#pragma omp parallel for schedule(dynamic, 16) if (runs > 64)
    for (fs_index run = 0; run < first_leaf; run++)
        boxes[first_leaf + run] = run < runs ? enclose_run(mesh, run) : NOTHING;
    for (size_t i = (size_t)first_leaf - 1; i > 0; i--)
        boxes[i] = fs_unite_bounds(boxes[2 * i], boxes[2 * i + 1]);
    *tree = (struct fs_box_tree){first_leaf, boxes};
    mesh->element_boxes = tree;
    return FS_OK;
}

void fs_search_runs(const fs_mesh *mesh, double reach, fs_run_search search)
{
    enum { DEEPEST = 32 };
    const struct fs_box_tree *tree = mesh->element_boxes;
    struct waiting {
        fs_index box;
        double distance;
    } stack[DEEPEST] = {{1, search.distance(search.context, tree->boxes[1])}};
    for (int depth = 1; depth > 0;) {
        const struct waiting next = stack[--depth];
        if (next.distance > reach)
            continue;
        if (next.box >= tree->first_leaf) {
            reach = search.visit(search.context, next.box - tree->first_leaf);
            continue;
        }
        const int before = depth;
        for (fs_index half = 2 * next.box; half < 2 * next.box + 2; half++)
            if (tree->boxes[half].lower.x <= tree->boxes[half].upper.x)
                stack[depth++] =
                    (struct waiting){half, search.distance(search.context, tree->boxes[half])};
        if (depth == before + 2 && stack[before].distance < stack[before + 1].distance) {
            const struct waiting nearer = stack[before];
            stack[before] = stack[before + 1];
            stack[before + 1] = nearer;
        }
    }
}
