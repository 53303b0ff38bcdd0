// Row i of the constraint matrix is P W C: C gives each master's displacement from the independent
// directions, W holds the weights of node i's relation, and P projects on its dependent directions.
// A node with pivots is its own master, with weight 1.
#include "solver/constraints/elimination.h"
#include "solver/model/constrained_node.h"

enum { SMALLEST_THREADED = 1024 };

static bool has_mpc(const fs_bound_node *bound)
{
    return bound->constrained.count > 0 &&
           bound->constrained.supports[bound->constrained.count - 1] == FS_DEPENDENT;
}

static fs_relation relation_of(const fs_bound_node *bound)
{
    static const double ONE = 1;
    return bound->leaf ? *bound->leaf
                       : (fs_relation){.master_count = 1,
                                       .masters = &bound->constrained.node,
                                       .weights = &ONE};
}

static bool has_source(const fs_constrained_node *constrained, fs_mpc_source source)
{
    return source == FS_FROM_FREE_DIRECTIONS
               ? constrained->count < 3
               : constrained->count > 0 && constrained->supports[0] != FS_DEPENDENT;
}

static fs_vector3 source_part(const fs_constrained_node *constrained, fs_mpc_source source,
                              fs_vector3 vector)
{
    if (source == FS_FROM_FREE_DIRECTIONS)
        return fs_free_part(constrained, vector);
    const fs_constrained_node supported = fs_without_dependent(*constrained);
    return fs_subtract(vector, fs_free_part(&supported, vector));
}

static fs_status list_masters(fs_pool *pool, const fs_solved_relations *solved, fs_lists *masters,
                              fs_error *error)
{
    *masters = (fs_lists){solved->node_count, FS_NEW(pool, fs_index, solved->node_count + 1)};
    FS_CHECK_MEMORY(pool, error);
    const fs_bound_node *bound = solved->bound;
    for (fs_index slot = 1; slot <= solved->bound_count; slot++)
        if (has_mpc(&bound[slot]))
            masters->start[bound[slot].constrained.node + 1] =
                relation_of(&bound[slot]).master_count;
    FS_TRY(fs_lists_allocate_items(pool, masters, error));
#pragma omp parallel for if (solved->bound_count > SMALLEST_THREADED)
    for (fs_index slot = 1; slot <= solved->bound_count; slot++)
        if (has_mpc(&bound[slot])) {
            const fs_relation relation = relation_of(&bound[slot]);
            memcpy(masters->items + masters->start[bound[slot].constrained.node], relation.masters,
                   (size_t)relation.master_count * sizeof *relation.masters);
        }
    return FS_OK;
}

// The blocks of a master's row of C, in any order and with repeats. Returns their number, and
// writes them from position `first` on if the matrix has values.
static fs_index resolve_master(const fs_solved_relations *solved, fs_index node,
                               fs_mpc_source source, fs_block_matrix *resolved, fs_index first)
{
    const fs_bound_node *bound = fs_bound_at(solved, node);
    fs_index k = first;
    if (has_source(&bound->constrained, source)) {
        for (int axis = 0; axis < 3 && resolved->values; axis++)
            fs_block_add_outer(fs_block(resolved, k), fs_axis(axis),
                               source_part(&bound->constrained, source, fs_axis(axis)));
        if (resolved->values)
            resolved->pattern.items[k] = node;
        k++;
    }
    for (int d = 0; d < bound->constrained.count; d++) {
        if (bound->constrained.supports[d] != FS_DEPENDENT)
            continue;
        const fs_sum *sum = &solved->pivots.items[bound->pivots[d]].sum;
        for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++) {
            const fs_constrained_node *constrained = &fs_bound_at(solved, term->node)->constrained;
            if (has_source(constrained, source) && resolved->values) {
                resolved->pattern.items[k] = term->node;
                fs_block_add_outer(fs_block(resolved, k), bound->constrained.directions[d],
                                   source_part(constrained, source, term->coefficient));
            }
            k += has_source(constrained, source);
        }
    }
    return k - first;
}

static fs_status resolve_masters(fs_pool *pool, const fs_solved_relations *solved,
                                 const fs_lists *masters, fs_mpc_source source,
                                 fs_block_matrix *resolved, fs_error *error)
{
    const fs_index node_count = solved->node_count;
    fs_index *start = FS_NEW(pool, fs_index, node_count + 1);
    FS_CHECK_MEMORY(pool, error);
    *resolved = (fs_block_matrix){{node_count, start}, node_count, 3, 3};
    for (fs_index k = 0; k < masters->start[node_count]; k++)
        start[masters->items[k] + 1] = 1;
#pragma omp parallel for if (solved->bound_count > SMALLEST_THREADED)
    for (fs_index node = 0; node < node_count; node++)
        if (start[node + 1])
            start[node + 1] = resolve_master(solved, node, source, resolved, 0);
    FS_TRY(fs_lists_allocate_items(pool, &resolved->pattern, error));
    FS_TRY(fs_block_matrix_allocate(pool, resolved, error));
#pragma omp parallel for if (solved->bound_count > SMALLEST_THREADED)
    for (fs_index node = 0; node < node_count; node++)
        if (start[node + 1] > start[node])
            resolve_master(solved, node, source, resolved, start[node]);
    return FS_OK;
}

static void fill_row(const fs_bound_node *bound, const fs_block_matrix *resolved,
                     fs_block_matrix *mpc)
{
    const fs_relation relation = relation_of(bound);
    const fs_constrained_node *constrained = &bound->constrained;
    const bool is_all_dependent =
        constrained->count == 3 && constrained->supports[0] == FS_DEPENDENT;
    const fs_lists *sources = &resolved->pattern;
    for (fs_index j = 0; j < relation.master_count; j++)
        for (fs_index k = sources->start[relation.masters[j]];
             k < sources->start[relation.masters[j] + 1]; k++) {
            const bool is_plain =
                is_all_dependent && !relation.has_blocks && !fs_has_gap_weight(&relation, j);
            double *block = fs_block(
                mpc, fs_block_position(&mpc->pattern, constrained->node, sources->items[k]));
            for (int i = 0; is_plain && i < 9; i++)
                block[i] += relation.weights[j] * fs_block(resolved, k)[i];
            for (int d = 0; !is_plain && d < constrained->count; d++) {
                if (constrained->supports[d] != FS_DEPENDENT)
                    continue;
                const fs_vector3 taken =
                    fs_master_coefficient(&relation, j, constrained->directions[d]);
                fs_block_add_outer(block, constrained->directions[d],
                                   fs_block_transpose_times(fs_block(resolved, k), taken));
            }
        }
}

fs_status fs_build_mpc(fs_pool *pool, const fs_solved_relations *solved, fs_mpc_source source,
                       fs_block_matrix *mpc, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_lists masters;
    fs_block_matrix resolved;
    FS_TRY(list_masters(&scratch, solved, &masters, error));
    FS_TRY(resolve_masters(&scratch, solved, &masters, source, &resolved, error));
    *mpc = (fs_block_matrix){.column_count = solved->node_count, .height = 3, .width = 3};
    if (resolved.pattern.start[solved->node_count] == 0)
        return FS_OK;
    FS_TRY(fs_lists_compose(pool, &masters, &resolved.pattern, solved->node_count, &mpc->pattern,
                            error));
    FS_TRY(fs_block_matrix_allocate(pool, mpc, error));
#pragma omp parallel for schedule(dynamic, 256) if (solved->bound_count > SMALLEST_THREADED)
    for (fs_index slot = 1; slot <= solved->bound_count; slot++)
        if (has_mpc(&solved->bound[slot]))
            fill_row(&solved->bound[slot], &resolved, mpc);
    return FS_OK;
}
