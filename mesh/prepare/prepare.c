#include "mesh/box_tree.h"
#include "mesh/label.h"
#include "mesh/prepare/steps.h"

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

static bool has_quadratic_elements(const fs_mesh *mesh)
{
    for (fs_index e = 0; e < (mesh->element_types ? mesh->element_count : 1); e++)
        if (fs_is_quadratic(fs_element_type_of(mesh, e)))
            return true;
    return false;
}

static fs_status renumber(fs_mesh *mesh, int order, fs_renumbering *renumbering, fs_error *error)
{
    const fs_mesh *input = renumbering->input;
    fs_curve_order curve;
    FS_TRY(fs_order_along_curve(renumbering->scratch, input, &curve, error));
    FS_TRY(
        fs_order_by_parts(renumbering->scratch, input, &curve, &renumbering->element_order, error));
    FS_TRY(fs_form_blocks(mesh, order, renumbering, error));
    FS_TRY(fs_number_corners(mesh, renumbering, error));
    FS_TRY(fs_number_edges(mesh, renumbering, error));
    if (mesh->node_count > mesh->corner_count && has_quadratic_elements(input))
        FS_TRY(fs_match_mid_edge_nodes(mesh, renumbering, error));
    return fs_carry_over_values(mesh, renumbering, error);
}

fs_status fs_mesh_prepare(fs_mesh *mesh, int order, fs_warnings *warnings, fs_error *error)
{
    if (mesh->element_count == 0)
        return FS_REJECT(error, fs_mesh_location(mesh),
                         "the mesh has no solid elements\nMesh the volume, not only its surface.");
    FS_TRY(fs_collapse_elements(mesh, error));

    FS_SCRATCH(scratch);
    const fs_mesh input = *mesh;
    fs_renumbering renumbering = {.scratch = &scratch, .input = &input};
    FS_TRY(renumber(mesh, order, &renumbering, error));
    find_bounds(mesh);
    const bool may_have_curved_edges = renumbering.edge_origins != NULL;
    if (may_have_curved_edges && mesh->has_few_digits)
        fs_straighten_rounded_edges(mesh);
    FS_TRY(fs_orient_elements(mesh, may_have_curved_edges, error));
    FS_TRY(fs_find_neighbours(mesh, error));
    FS_TRY(fs_enclose_elements(mesh, error));
    FS_TRY(fs_renumber_groups(mesh, &renumbering, warnings, error));

    fs_release(&mesh->pool, input.positions);
    fs_release(&mesh->pool, input.node_ids);
    fs_release(&mesh->pool, input.cad_sites);
    fs_release(&mesh->pool, input.first_places);
    fs_release(&mesh->pool, input.first_elements);
    fs_release(&mesh->pool, input.edge_ends);
    fs_release(&mesh->pool, input.element_nodes);
    fs_release(&mesh->pool, input.element_types);
    fs_release(&mesh->pool, input.element_ids);
    fs_release(&mesh->pool, input.material_numbers);
    return FS_OK;
}
