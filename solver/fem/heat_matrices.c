// The corner level's matrix is Galerkin's, Q' (K + H) Q, where Q gives all temperatures from the
// free ones at the corners. Where Q is plain interpolation, elements are assembled on their corners
// at once. Only the films and the elements at which constraints change Q go through a product.
#include "solver/fem/heat_matrices.h"

// F P, where P gives a mid-edge node the mean of its ends; without them, F on the first nodes.
static fs_status interpolate_free_nodes(fs_pool *pool, const fs_thermal_model *model, fs_index rows,
                                        fs_index columns, fs_block_matrix *matrix, fs_error *error)
{
    const fs_mesh *mesh = model->part.mesh;
    *matrix = (fs_block_matrix){{rows, FS_NEW(pool, fs_index, rows + 1)}, columns, 1, 1};
    fs_lists *pattern = &matrix->pattern;
    FS_CHECK_MEMORY(pool, error);
    for (fs_index node = 0; node < rows; node++)
        pattern->start[node + 1] = model->is_held[node] ? 0 : node < columns ? 1 : 2;
    FS_TRY(fs_lists_allocate_items(pool, pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, matrix, error));
#pragma omp parallel for
    for (fs_index node = 0; node < rows; node++)
        for (fs_index k = pattern->start[node], end = 0; k < pattern->start[node + 1]; k++, end++) {
            pattern->items[k] = node < columns ? node : mesh->edge_ends[node - columns][end];
            matrix->values[k] = node < columns ? 1 : 0.5;
        }
    return FS_OK;
}

// (I + L) basis
static fs_status add_followers(fs_pool *pool, const fs_thermal_model *model,
                               const fs_block_matrix *basis, fs_block_matrix *linked,
                               fs_error *error)
{
    fs_block_matrix followers;
    *linked = *basis;
    if (!model->links.values)
        return FS_OK;
    FS_TRY(fs_block_matrix_multiply(pool, &model->links, basis, &followers, error));
    return fs_block_matrix_add(pool, basis, 1, &followers, linked, error);
}

// B' (the chosen elements + H) B with B = (I + L) basis. It has every diagonal entry.
static fs_status reduce(fs_pool *pool, const fs_thermal_model *model,
                        const fs_conduction *conduction, const bool *chosen,
                        const fs_block_matrix *basis, fs_block_matrix *reduced, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix total, linked, transposed, identity;
    FS_TRY(fs_conduction_assemble(&scratch, conduction, false, chosen, &total, error));
    if (model->film_matrix.values)
        FS_TRY(fs_block_matrix_add(&scratch, &total, conduction->scale, &model->film_matrix, &total,
                                   error));
    FS_TRY(add_followers(&scratch, model, basis, &linked, error));
    FS_TRY(fs_block_matrix_transpose(&scratch, &linked, &transposed, error));
    FS_TRY(fs_block_matrix_galerkin(&scratch, &transposed, &total, &linked, &total, error));
    FS_TRY(fs_block_matrix_identity(&scratch, basis->column_count, 1, &identity, error));
    return fs_block_matrix_add(pool, &total, 0, &identity, reduced, error);
}

fs_status fs_assemble_heat(fs_pool *pool, const fs_thermal_model *model,
                           const fs_conduction *conduction, fs_block_matrix *matrix,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_index count = conduction->mesh->node_count;
    fs_block_matrix free_nodes;
    FS_TRY(interpolate_free_nodes(&scratch, model, count, count, &free_nodes, error));
    return reduce(pool, model, conduction, NULL, &free_nodes, matrix, error);
}

// F P E, where E gives all corners from the free ones. A master may lie on an edge whose end
// follows others in turn, so E is improved twice.
static fs_status interpolate_from_corners(fs_pool *pool, const fs_thermal_model *model,
                                          fs_block_matrix *interpolation, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->part.mesh;
    fs_block_matrix plain, expansion, free_rows;
    FS_TRY(interpolate_free_nodes(&scratch, model, mesh->node_count, mesh->corner_count, &plain,
                                  error));
    FS_TRY(interpolate_free_nodes(&scratch, model, mesh->corner_count, mesh->corner_count,
                                  &expansion, error));
    for (int round = 0; round < 2 && model->links.values; round++) {
        FS_TRY(fs_block_matrix_multiply(&scratch, &plain, &expansion, &free_rows, error));
        FS_TRY(add_followers(&scratch, model, &free_rows, &expansion, error));
        expansion.pattern.count = mesh->corner_count;
    }
    return fs_block_matrix_multiply(pool, &plain, &expansion, interpolation, error);
}

// A held node is regular if it is 0 in the plain interpolation too.
static bool is_irregular(const fs_thermal_model *model, fs_index node)
{
    const fs_mesh *mesh = model->part.mesh;
    if (!model->is_held[node])
        return false;
    if (model->links.values &&
        model->links.pattern.start[node + 1] > model->links.pattern.start[node])
        return true;
    return node >= mesh->corner_count &&
           !(model->is_held[mesh->edge_ends[node - mesh->corner_count][0]] &&
             model->is_held[mesh->edge_ends[node - mesh->corner_count][1]]);
}

// F A F
static void clear_held(const bool is_held[], fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
#pragma omp parallel for
    for (fs_index row = 0; row < pattern->count; row++)
        for (fs_index k = pattern->start[row]; k < pattern->start[row + 1]; k++)
            if (is_held[row] || is_held[pattern->items[k]])
                matrix->values[k] = 0;
}

fs_status fs_assemble_heat_on_corners(fs_pool *pool, const fs_thermal_model *model,
                                      const fs_conduction *conduction,
                                      fs_block_matrix *interpolation, fs_block_matrix *matrix,
                                      fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = conduction->mesh;
    bool *regular = FS_NEW(&scratch, bool, mesh->element_count),
         *irregular = FS_NEW(&scratch, bool, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++) {
        for (int a = 0; a < mesh->nodes_per_element; a++)
            irregular[element] |= is_irregular(model, fs_element_nodes(mesh, element)[a]);
        regular[element] = !irregular[element];
    }

    fs_block_matrix direct, reduced;
    FS_TRY(fs_conduction_assemble(&scratch, conduction, true, regular, &direct, error));
    clear_held(model->is_held, &direct);
    FS_TRY(interpolate_from_corners(pool, model, interpolation, error));
    FS_TRY(reduce(&scratch, model, conduction, irregular, interpolation, &reduced, error));
    if (mesh->corner_count == mesh->node_count)
        *interpolation = (fs_block_matrix){0};
    return fs_block_matrix_add(pool, &direct, 1, &reduced, matrix, error);
}
