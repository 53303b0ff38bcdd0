#include "solver/fem/constrained_system.h"

#include "base/numeric/host_vector.h"
#include "base/platform.h"
#include "solver/fem/field_matrix.h"

// A power of two, so that a constrained unknown comes out as exactly its value.
static double constraint_stiffness(const fs_block_matrix *matrix)
{
    const fs_lists *pattern = &matrix->pattern;
    double sum = 0;
    for (fs_index node = 0; node < pattern->count; node++) {
        const double *block = fs_block(matrix, fs_block_position(pattern, node, node));
        sum += block[0] + block[4] + block[8];
    }
    const double mean = sum / 3 / pattern->count;
    return isnormal(mean) ? ldexp(1, ilogb(mean)) : 1;
}

// C = I - (I + L) F = I - F - L, since L takes only free directions.
static fs_status find_complement(fs_pool *pool, const fs_constraint_map *map, fs_index nodes,
                                 fs_block_matrix *c, fs_error *error)
{
    fs_block_matrix free_directions;
    FS_TRY(fs_block_matrix_identity(pool, nodes, 3, c, error));
    FS_TRY(fs_projection_matrix(pool, map, nodes, &free_directions, error));
    FS_TRY(fs_block_matrix_add(pool, c, -1, &free_directions, c, error));
    return map->mpc.values ? fs_block_matrix_add(pool, c, -1, &map->mpc, c, error) : FS_OK;
}

// C'C joins each master of a node to all others, and is formed beside two copies.
static fs_status check_fill(const fs_step *step, fs_error *error)
{
    const fs_lists *mpc = &step->mpc.pattern;
    fs_index longest = 0;
    for (fs_index node = 0; step->mpc.values && node < mpc->count; node++)
        longest = FS_MAX(longest, mpc->start[node + 1] - mpc->start[node]);
    const double bytes = 3 * sizeof(double[9]) * (double)longest * longest;
    if (bytes <= (double)fs_memory_limit())
        return FS_OK;
    return FS_FAIL(error, FS_MACHINE_FAILED,
                   "%s: a coupling or an equation of %d nodes makes the exported matrix need %.3g "
                   "GB of memory\nLeave out the format mtx, or couple fewer nodes.",
                   step->model->path, longest, 1e-9 * bytes);
}

fs_status fs_constrained_matrix(fs_pool *pool, const fs_terms *stiffness, fs_block_matrix *matrix,
                                double *s, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_block_matrix reduced, c, transposed, square;
    const fs_step *step = stiffness->step;
    fs_field_matrix a = {stiffness, .added = step->springs};
    FS_TRY(check_fill(step, error));
    FS_TRY(fs_constraint_map_create(&scratch, 3,
                                    (fs_constraints){step->constrained_count, step->constrained},
                                    &step->mpc, &a.constraints, error));
    FS_TRY(fs_assemble_constrained(&scratch, &a, &reduced, error));
    FS_TRY(find_complement(&scratch, &a.constraints, fs_model_node_count(step->model), &c, error));
    FS_TRY(fs_block_matrix_transpose(&scratch, &c, &transposed, error));
    FS_TRY(fs_block_matrix_multiply(&scratch, &transposed, &c, &square, error));
    *s = constraint_stiffness(&reduced);
    return fs_block_matrix_add(pool, &reduced, *s, &square, matrix, error);
}

// T'(f - K g) + s C'g = T'(f - K g - s g) + s g
fs_status fs_constrained_load(const fs_field_operator *a, const fs_step *step, double s,
                              double *load, fs_error *error)
{
    const size_t size = 3 * (size_t)fs_model_node_count(step->model);
    const fs_constraints constraints = {step->constrained_count, step->constrained};
    FS_SCRATCH(scratch);
    double *g = FS_NEW(&scratch, double, size), *rest = FS_NEW(&scratch, double, size);
    FS_CHECK_MEMORY(&scratch, error);
    fs_prescribe(constraints, g);
    fs_elements_multiply(a->sets.count, a->sets.sets, g, rest);
    fs_combine(size, rest, a->terms.scale, &step->load_case.forces->x, -1, rest);
    if (step->springs.values)
        fs_block_matrix_accumulate(&step->springs, -a->terms.scale, g, rest);
    if (step->load_case.initial_forces)
        fs_combine(size, rest, 1, rest, a->terms.scale, &step->load_case.initial_forces->x);
    fs_combine(size, rest, 1, rest, -s, g);
    fs_combine(size, load, 1, rest, 0, rest);
    if (step->mpc.values) {
        fs_block_matrix transposed;
        FS_TRY(fs_block_matrix_transpose(&scratch, &step->mpc, &transposed, error));
        fs_block_matrix_accumulate(&transposed, 1, rest, load);
    }
    fs_constrain_vector(constraints, load);
    fs_combine(size, load, 1, load, s, g);
    return FS_OK;
}
