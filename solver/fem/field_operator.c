#include "solver/fem/field_operator.h"

#include "solver/fem/coarse_level.h"
#include "solver/fem/conditions.h"
#include "solver/fem/memory_need.h"

static fs_blocks blocks_of(const fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
    if (!matrix->values)
        return (fs_blocks){0};
    return (fs_blocks){
        {pattern->count, matrix->column_count, pattern->start, pattern->items, matrix->values},
        matrix->height};
}

// The matrix with penalty springs in the place of its conditions.
static fs_status put_on_penalty_springs(fs_pool *pool, const fs_field_operator *a,
                                        fs_field_matrix *matrix, fs_error *error)
{
    fs_block_matrix *added = &matrix->added;
    matrix->constraints.mpc = a->stiff_mpc;
    if (added->values)
        return fs_block_matrix_add(pool, added, a->penalty_share, &a->penalty_springs, added,
                                   error);
    return fs_block_matrix_add(pool, &a->penalty_springs, a->penalty_share - 1, &a->penalty_springs,
                               added, error);
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

static fs_status assemble(void *context, bool may_coarsen, fs_assembly *assembly, fs_error *error)
{
    fs_field_operator *a = context;
    // A solver that asks for the whole matrix works in double from then on.
    a->penalty_share = may_coarsen ? a->penalty_share : FS_BED_IN_DOUBLE;
    FS_SCRATCH(scratch);
    fs_field_matrix matrix = a->matrix;
    if (a->conditions.rows > 0)
        FS_TRY(put_on_penalty_springs(&scratch, a, &matrix, error));

    fs_coarse_field level = {0};
    assembly->release = release_pool;
    assembly->memory = &a->assembly;
    FS_TRY(may_coarsen ? fs_coarse_level_create(&a->assembly, &matrix, &level, error)
                       : fs_assemble_constrained(&a->assembly, &matrix, &level.matrix, error));
    assembly->matrix = blocks_of(&level.matrix);
    assembly->interpolation = blocks_of(&level.interpolation);
    assembly->near_null_count = level.rigid_modes ? FS_RIGID_MODES : 0;
    assembly->near_null_space = level.rigid_modes;
    assembly->bodies = level.bodies;
    assembly->second_interpolation = blocks_of(&level.second_interpolation);
    assembly->second_near_null_space = level.second_rigid_modes;
    return FS_OK;
}

static fs_status find_diagonal(void *context, double *blocks, fs_error *error)
{
    const fs_field_operator *a = context;
    const size_t size = (size_t)a->terms.width * a->terms.width;
    FS_TRY(fs_sum_diagonal_blocks(&a->terms, &a->sets, blocks, error));
    const fs_lists *bedded = &a->penalty_springs.pattern;
    for (fs_index k = 0;
         a->penalty_springs.values && !a->matrix.omits_added && k < bedded->start[bedded->count];
         k++)
        for (size_t i = 0; i < size; i++)
            blocks[size * bedded->items[k] + i] +=
                a->terms.scale * a->penalty_share * fs_block(&a->penalty_springs, k)[i];
    return FS_OK;
}

fs_status fs_make_library_operator(fs_pool *pool, fs_field_operator *a, fs_operator *made,
                                   fs_error *error)
{
    const fs_model *model = a->terms.step->model;
    const fs_constraint_map *constraints = &a->matrix.constraints;
    FS_TRY(fs_lay_out_terms(pool, &a->terms, &a->sets, error));
    for (int t = 0; t < a->terms.count && fs_columns_for(model->mesh) == 1; t++)
        a->sets.sets[t].in_lanes = NULL;
    a->penalty_share = FS_BED_IN_FLOAT;
    *made = (fs_operator){.scale = a->terms.scale,
                          .added = blocks_of(&a->matrix.added),
                          .links = blocks_of(&constraints->mpc),
                          .held_count = constraints->count,
                          .held_nodes = constraints->nodes,
                          .projectors = constraints->projectors,
                          .find_diagonal = find_diagonal,
                          .assemble = assemble,
                          .coarse_node_count = fs_coarse_level_size(model),
                          .context = a,
                          .conditions = a->conditions,
                          .set_count = a->terms.count,
                          .sets = a->sets.sets};
    return FS_OK;
}
