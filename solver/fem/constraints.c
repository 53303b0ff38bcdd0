#include "solver/fem/constraints.h"

// Projects the three numbers x[0], x[step], x[2 * step].
static void project(const fs_held_node *held, double *x, size_t step)
{
    fs_vector3 free = {x[0], x[step], x[2 * step]};
    for (int d = 0; d < held->count; d++)
        free = fs_add_scaled(free, -fs_dot(free, held->directions[d]), held->directions[d]);
    for (int axis = 0; axis < 3; axis++)
        x[axis * step] = held->count == 3 ? 0 : fs_component(free, axis);
}

static void project_columns(const fs_held_node *held, double *block)
{
    for (int j = 0; j < 3; j++)
        project(held, block + j, 3);
}

static void project_rows(const fs_held_node *held, double *block)
{
    for (size_t i = 0; i < 3; i++)
        project(held, block + 3 * i, 1);
}

// Elimination may leave two held directions not quite square, so the free one is formed anew.
void fs_free_projector(const fs_held_node *held, double block[9])
{
    if (held->count == 2) {
        const fs_vector3 free = fs_unit(fs_cross(held->directions[0], held->directions[1]));
        for (int k = 0; k < 9; k++)
            block[k] = fs_component(free, k / 3) * fs_component(free, k % 3);
        return;
    }
    for (int k = 0; k < 9; k++)
        block[k] = k % 4 == 0;
    project_columns(held, block);
}

void fs_constrain_vector(fs_constraints constraints, double *x)
{
    for (const fs_held_node *held = constraints.nodes; held < constraints.nodes + constraints.count;
         held++)
        project(held, x + 3 * (size_t)held->node, 1);
}

void fs_prescribe(fs_constraints constraints, double *x)
{
    fs_constrain_vector(constraints, x);
    for (const fs_held_node *held = constraints.nodes; held < constraints.nodes + constraints.count;
         held++)
        for (int d = 0; d < held->count; d++)
            for (int axis = 0; axis < 3; axis++)
                x[(size_t)held->node * 3 + axis] +=
                    held->values[d] * fs_component(held->directions[d], axis);
}

void fs_constrain_matrix(fs_constraints constraints, fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
    for (const fs_held_node *held = constraints.nodes; held < constraints.nodes + constraints.count;
         held++)
        for (fs_index k = pattern->start[held->node]; k < pattern->start[held->node + 1]; k++) {
            project_columns(held, fs_block(matrix, k));
            project_rows(
                held, fs_block(matrix, fs_block_position(pattern, pattern->items[k], held->node)));
        }
}

void fs_constrain_matrix_rows(fs_constraints constraints, fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
    for (const fs_held_node *held = constraints.nodes; held < constraints.nodes + constraints.count;
         held++)
        for (fs_index k = pattern->start[held->node]; k < pattern->start[held->node + 1]; k++)
            project_columns(held, fs_block(matrix, k));
}

fs_status fs_reduce_stiffness(fs_pool *pool, const fs_model *model, double scale,
                              const fs_block_matrix *stiffness, const fs_block_matrix *basis,
                              fs_block_matrix *reduced, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix total = *stiffness, linked = *basis, followers, transposed, product, identity;
    if (model->springs.values)
        FS_TRY(fs_block_matrix_add(&scratch, stiffness, scale, &model->springs, &total, error));
    if (model->links.values) {
        FS_TRY(fs_block_matrix_multiply(&scratch, &model->links, basis, &followers, error));
        FS_TRY(fs_block_matrix_add(&scratch, basis, 1, &followers, &linked, error));
    }
    FS_TRY(fs_block_matrix_transpose(&scratch, &linked, &transposed, error));
    FS_TRY(fs_block_matrix_galerkin(&scratch, &transposed, &total, &linked, &product, error));
    FS_TRY(fs_block_matrix_identity(&scratch, basis->column_count, 3, &identity, error));
    return fs_block_matrix_add(pool, &product, 0, &identity, reduced, error);
}
