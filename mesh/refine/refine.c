#include "mesh/refine/refine.h"

#include "mesh/refine/smoothing.h"
#include "mesh/select/edge_side.h"
#include "mesh/untangle.h"

// Inner edges become straight, since straight elements are the cheapest. Untangling bends those
// again that a thin wall needs bent.
static fs_status move_onto_surface(const fs_first_mesh *first, int64_t last_old_id,
                                   const fs_vector3 stretches[], fs_mesh *fine, fs_error *error)
{
    FS_SCRATCH(scratch);
    fine->first = first;
    fs_vector3 *x = fine->positions, *nested = FS_NEW(&scratch, fs_vector3, fine->node_count);
    bool *is_on_surface = FS_NEW(&scratch, bool, fine->node_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index node = 0; node < fine->node_count; node++) {
        const fs_first_place place = fs_first_place_of(fine, node);
        double weights[3];
        const fs_surface_patch *patch = fs_patch_at(first, &place, weights);
        nested[node] = x[node];
        is_on_surface[node] = patch != NULL;
        if (patch)
            x[node] = place.count == 1 ? first->mesh->positions[*place.corners]
                                       : fs_patch_position(patch, weights);
    }
    FS_TRY(fs_smooth_slivers(fine, is_on_surface, stretches, last_old_id, error));
#pragma omp parallel for
    for (fs_index node = fine->corner_count; node < fine->node_count; node++) {
        const fs_index *ends = fine->edge_ends[node - fine->corner_count];
        if (!is_on_surface[node])
            x[node] = fs_scale(0.5, fs_add(x[ends[0]], x[ends[1]]));
    }
    return fs_untangle(fine, is_on_surface, nested, error);
}

static fs_status refine(const fs_first_mesh *first, const fs_bisection *plan, fs_mesh *fine,
                        fs_error *error)
{
    fs_vector3 *stretches;
    FS_TRY(fs_bisect(plan, fine, &stretches, error));
    FS_TRY(move_onto_surface(first, plan->mesh->first ? plan->mesh->largest_node_id : 0, stretches,
                             fine, error));
    fs_release(&fine->pool, stretches);
    return FS_OK;
}

// An element with two faces on one smooth surface is flat along the edge between them. Cutting the
// opposite edge gives each face an element of its own.
static void find_flat_elements(const fs_first_mesh *first, bool must_part[])
{
    const fs_mesh *mesh = first->mesh;
    const fs_element_type *type = fs_type(FS_TET10);
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int edge = 0; edge < type->edge_count; edge++) {
            const int *ends = type->edges[edge]; // each side lies opposite the corner of its number
            if (mesh->neighbours[element][ends[0]] >= 0 || mesh->neighbours[element][ends[1]] >= 0)
                continue;
            const fs_index middle = fs_element_nodes(mesh, element)[type->corner_count + edge];
            const fs_first_place place = fs_first_place_of(mesh, middle);
            double weights[3];
            must_part[middle - mesh->corner_count] |=
                !fs_patch_at(first, &place, weights) &&
                fs_dot(fs_middle_normal(mesh, (fs_face){element, ends[0]}),
                       fs_middle_normal(mesh, (fs_face){element, ends[1]})) >
                    cos(FS_WIDEST_FACET_ANGLE);
        }
}

fs_status fs_begin_refinement(const fs_first_mesh *first, fs_mesh *fine, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = first->mesh;
    bool *must_part = FS_NEW(&scratch, bool, mesh->node_count - mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
    find_flat_elements(first, must_part);
    return refine(first, &(fs_bisection){mesh, .must_part = must_part}, fine, error);
}

fs_status fs_refine_mesh(const fs_bisection *plan, fs_mesh *fine, fs_error *error)
{
    const fs_mesh *mesh = plan->mesh;
    FS_TRY(refine(mesh->first, plan, fine, error));
    if (!fs_has_folds(fine))
        return FS_OK;
    fs_pool_release(&fine->pool);
    *fine = (fs_mesh){.first = mesh->first};
    return fs_bisect(&(fs_bisection){mesh}, fine, NULL, error);
}
