#include "solver/fem/field_matrix.h"

#include "solver/fem/assembly.h"

fs_status fs_assemble_in_basis(fs_pool *pool, const fs_field_matrix *a, const bool *chosen,
                               const fs_block_matrix *basis, fs_block_matrix *reduced,
                               fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_block_matrix *mpc = &a->constraints.mpc;
    fs_block_matrix total, dependent = *basis, followers, transposed, product, identity;
    FS_TRY(fs_assemble(&scratch, a->terms, chosen, &total, error));
    if (a->added.values && !a->omits_added)
        FS_TRY(fs_block_matrix_add(&scratch, &total, a->terms->scale, &a->added, &total, error));
    if (mpc->values) {
        FS_TRY(fs_block_matrix_multiply(&scratch, mpc, basis, &followers, error));
        FS_TRY(fs_block_matrix_add(&scratch, basis, 1, &followers, &dependent, error));
    }
    FS_TRY(fs_block_matrix_transpose(&scratch, &dependent, &transposed, error));
    FS_TRY(fs_block_matrix_galerkin(&scratch, &transposed, &total, &dependent, &product, error));
    FS_TRY(fs_block_matrix_identity(&scratch, basis->column_count, basis->width, &identity, error));
    return fs_block_matrix_add(pool, &product, 0, &identity, reduced, error);
}

fs_status fs_assemble_constrained(fs_pool *pool, const fs_field_matrix *a, fs_block_matrix *matrix,
                                  fs_error *error)
{
    if (fs_is_plain(a)) {
        FS_TRY(fs_assemble(pool, a->terms, NULL, matrix, error));
        fs_project_matrix(&a->constraints, matrix);
        return FS_OK;
    }
    FS_SCRATCH(scratch);
    fs_block_matrix free_directions;
    FS_TRY(fs_projection_matrix(&scratch, &a->constraints,
                                fs_model_node_count(a->terms->step->model), &free_directions,
                                error));
    return fs_assemble_in_basis(pool, a, NULL, &free_directions, matrix, error);
}
