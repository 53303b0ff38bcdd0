// Row i of the constraint matrix is P W C: C gives each master's displacement from the independent
// directions, W holds the weights of node i's relation, and P projects on its dependent directions.
// A node with pivots is its own master, with weight 1.
#include "solver/constraints/elimination.h"
#include "solver/model/held.h"

enum { SMALLEST_THREADED = 1024 };

static bool has_links(const fs_bound_node *bound)
{
    return bound->held.count > 0 && bound->held.supports[bound->held.count - 1] == FS_LINKED;
}

static fs_relation relation_of(const fs_bound_node *bound)
{
    static const double ONE = 1;
    return bound->leaf
               ? *bound->leaf
               : (fs_relation){.master_count = 1, .masters = &bound->held.node, .weights = &ONE};
}

static bool has_source(const fs_held_node *held, fs_link_source source)
{
    return source == FS_FROM_FREE_DIRECTIONS ? held->count < 3
                                             : held->count > 0 && held->supports[0] != FS_LINKED;
}

static fs_vector3 source_part(const fs_held_node *held, fs_link_source source, fs_vector3 vector)
{
    if (source == FS_FROM_FREE_DIRECTIONS)
        return fs_free_part(held, vector);
    const fs_held_node supported = fs_without_links(*held);
    return fs_subtract(vector, fs_free_part(&supported, vector));
}

static fs_status list_masters(fs_pool *pool, const fs_solved_relations *solved, fs_lists *masters,
                              fs_error *error)
{
    *masters = (fs_lists){solved->node_count, FS_NEW(pool, fs_index, solved->node_count + 1)};
    FS_CHECK_MEMORY(pool, error);
    const fs_bound_node *bound = solved->bound;
    for (fs_index slot = 1; slot <= solved->bound_count; slot++)
        if (has_links(&bound[slot]))
            masters->start[bound[slot].held.node + 1] = relation_of(&bound[slot]).master_count;
    FS_TRY(fs_lists_allocate_items(pool, masters, error));
#pragma omp parallel for if (solved->bound_count > SMALLEST_THREADED)
    for (fs_index slot = 1; slot <= solved->bound_count; slot++)
        if (has_links(&bound[slot])) {
            const fs_relation relation = relation_of(&bound[slot]);
            memcpy(masters->items + masters->start[bound[slot].held.node], relation.masters,
                   (size_t)relation.master_count * sizeof *relation.masters);
        }
    return FS_OK;
}

// The blocks of a master's row of C, in any order and with repeats. Returns their number, and
// writes them from position `first` on if the matrix has values.
static fs_index resolve_master(const fs_solved_relations *solved, fs_index node,
                               fs_link_source source, fs_block_matrix *resolved, fs_index first)
{
    const fs_bound_node *bound = fs_bound_at(solved, node);
    fs_index k = first;
    if (has_source(&bound->held, source)) {
        for (int axis = 0; axis < 3 && resolved->values; axis++)
            fs_block_add_outer(fs_block(resolved, k), fs_axis(axis),
                               source_part(&bound->held, source, fs_axis(axis)));
        if (resolved->values)
            resolved->pattern.items[k] = node;
        k++;
    }
    for (int d = 0; d < bound->held.count; d++) {
        if (bound->held.supports[d] != FS_LINKED)
            continue;
        const fs_sum *sum = &solved->pivots.items[bound->pivots[d]].sum;
        for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++) {
            const fs_held_node *held = &fs_bound_at(solved, term->node)->held;
            if (has_source(held, source) && resolved->values) {
                resolved->pattern.items[k] = term->node;
                fs_block_add_outer(fs_block(resolved, k), bound->held.directions[d],
                                   source_part(held, source, term->coefficient));
            }
            k += has_source(held, source);
        }
    }
    return k - first;
}

static fs_status resolve_masters(fs_pool *pool, const fs_solved_relations *solved,
                                 const fs_lists *masters, fs_link_source source,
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
                     fs_block_matrix *links)
{
    const fs_relation relation = relation_of(bound);
    const fs_held_node *held = &bound->held;
    const bool is_all_linked = held->count == 3 && held->supports[0] == FS_LINKED;
    const fs_lists *sources = &resolved->pattern;
    for (fs_index j = 0; j < relation.master_count; j++)
        for (fs_index k = sources->start[relation.masters[j]];
             k < sources->start[relation.masters[j] + 1]; k++) {
            const bool is_plain =
                is_all_linked && !relation.has_blocks && !fs_has_gap_weight(&relation, j);
            double *block =
                fs_block(links, fs_block_position(&links->pattern, held->node, sources->items[k]));
            for (int i = 0; is_plain && i < 9; i++)
                block[i] += relation.weights[j] * fs_block(resolved, k)[i];
            for (int d = 0; !is_plain && d < held->count; d++) {
                if (held->supports[d] != FS_LINKED)
                    continue;
                const fs_vector3 taken = fs_master_coefficient(&relation, j, held->directions[d]);
                fs_block_add_outer(block, held->directions[d],
                                   fs_block_transpose_times(fs_block(resolved, k), taken));
            }
        }
}

fs_status fs_build_links(fs_pool *pool, const fs_solved_relations *solved, fs_link_source source,
                         fs_block_matrix *links, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_lists masters;
    fs_block_matrix resolved;
    FS_TRY(list_masters(&scratch, solved, &masters, error));
    FS_TRY(resolve_masters(&scratch, solved, &masters, source, &resolved, error));
    *links = (fs_block_matrix){.column_count = solved->node_count, .height = 3, .width = 3};
    if (resolved.pattern.start[solved->node_count] == 0)
        return FS_OK;
    FS_TRY(fs_lists_compose(pool, &masters, &resolved.pattern, solved->node_count, &links->pattern,
                            error));
    FS_TRY(fs_block_matrix_allocate(pool, links, error));
#pragma omp parallel for schedule(dynamic, 256) if (solved->bound_count > SMALLEST_THREADED)
    for (fs_index slot = 1; slot <= solved->bound_count; slot++)
        if (has_links(&solved->bound[slot]))
            fill_row(&solved->bound[slot], &resolved, links);
    return FS_OK;
}
