#include "mesh/box_tree.h"
#include "mesh/label.h"
#include "mesh/prepare/steps.h"

#include <inttypes.h>

static int repeated_corner(const fs_index nodes[])
{
    for (int a = 1; a < 4; a++)
        for (int b = 0; b < a; b++)
            if (nodes[a] == nodes[b])
                return a;
    return -1;
}

static fs_status check_distinct_corners(const fs_mesh *mesh, fs_error *error)
{
    fs_index first = mesh->element_count;
#pragma omp parallel for reduction(min : first)
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (repeated_corner(fs_element_nodes(mesh, element)) >= 0)
            first = FS_MIN(first, element);
    if (first == mesh->element_count)
        return FS_OK;
    const fs_index *nodes = fs_element_nodes(mesh, first);
    return FS_REJECT(error, fs_mesh_location(mesh),
                     "%s is flat: it names node %" PRId64 " twice\n"
                     "Remove the element, or mesh the part again.",
                     fs_element_label(mesh, first).text,
                     mesh->node_ids[nodes[repeated_corner(nodes)]]);
}

static void find_bounds(fs_mesh *mesh)
{
    double lower[3] = {INFINITY, INFINITY, INFINITY}, upper[3] = {-INFINITY, -INFINITY, -INFINITY};
#pragma omp parallel for reduction(min : lower[:3]) reduction(max : upper[:3])
    for (fs_index node = 0; node < mesh->node_count; node++)
        for (int axis = 0; axis < 3; axis++) {
            lower[axis] = FS_MIN(lower[axis], fs_component(mesh->positions[node], axis));
            upper[axis] = FS_MAX(upper[axis], fs_component(mesh->positions[node], axis));
        }
    mesh->lower = (fs_vector3){lower[0], lower[1], lower[2]};
    mesh->upper = (fs_vector3){upper[0], upper[1], upper[2]};
}

static fs_status renumber(fs_mesh *mesh, fs_renumbering *renumbering, fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    fs_curve_order curve;
    FS_TRY(fs_order_along_curve(renumbering->scratch, input, &curve, error));
    FS_TRY(
        fs_order_by_parts(renumbering->scratch, input, &curve, &renumbering->element_order, error));
    FS_TRY(fs_number_corners(mesh, renumbering, error));
    if (mesh->nodes_per_element == 10)
        FS_TRY(fs_number_edges(mesh, renumbering, error));
    if (mesh->nodes_per_element == 10 && input->nodes_per_element == 10)
        FS_TRY(fs_match_mid_edge_nodes(mesh, renumbering, error));
    return fs_carry_over_values(mesh, renumbering, error);
}

fs_status fs_mesh_prepare(fs_mesh *mesh, int order, fs_warnings *warnings, fs_error *error)
{
    if (mesh->element_count == 0)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "the mesh has no tetrahedra\nMesh the volume, not only its surface.");
    FS_TRY(check_distinct_corners(mesh, error));

    FS_SCRATCH(scratch);
    const fs_mesh input = *mesh;
    fs_renumbering renumbering = {.scratch = &scratch, .input = &input};
    if (order != FS_ORDER_AS_READ)
        mesh->nodes_per_element = order == 1 ? 4 : 10;
    mesh->element_type = mesh->nodes_per_element == 4 ? FS_TET4 : FS_TET10;
    mesh->block_count = 1;
    mesh->blocks[0] = (fs_element_block){fs_type(mesh->element_type), 0, mesh->element_count};
    mesh->has_added_nodes = mesh->nodes_per_element > input.nodes_per_element;
    FS_TRY(renumber(mesh, &renumbering, error));
    find_bounds(mesh);
    const bool may_be_curved = input.nodes_per_element == 10 && mesh->nodes_per_element == 10;
    if (may_be_curved && mesh->has_few_digits)
        fs_straighten_rounded_edges(mesh);
    FS_TRY(fs_orient_elements(mesh, may_be_curved, error));
    FS_TRY(fs_find_neighbours(mesh, error));
    FS_TRY(fs_enclose_elements(mesh, error));
    FS_TRY(fs_renumber_groups(mesh, &renumbering, warnings, error));

    fs_release(&mesh->pool, input.positions);
    fs_release(&mesh->pool, input.node_ids);
    fs_release(&mesh->pool, input.cad_sites);
    fs_release(&mesh->pool, input.element_nodes);
    fs_release(&mesh->pool, input.element_ids);
    fs_release(&mesh->pool, input.material_numbers);
    return FS_OK;
}
