#include "solver/constraints/long_relations.h"

#include "solver/model/constrained_node.h"
#include "solver/model/springs.h"

enum { FEWEST_MASTERS = 24, MOST_CONDITIONS = 1024 };

// In the solver's vectors for them, one for each condition.
static const double MOST_NUMBERS = 1e9;

// An upper bound. A point that only follows needs none.
static fs_index count_conditions(const fs_step *step, const bool *leads, fs_index least_masters)
{
    const fs_equations *equations = step->model->equations;
    fs_index count = 0;
    for (size_t i = 0; i < equations->relations.count - equations->elastic_count; i++) {
        const fs_relation *relation = &equations->relations.items[i];
        if (!fs_is_long(relation, least_masters))
            continue;
        const fs_index node = relation->node;
        const fs_constrained_node *constrained =
            fs_find_constrained(step->constrained, step->constrained_count, node);
        const int directions = fs_length(relation->direction) > 0 ? 1 : 3;
        if (fs_has_stiffness(step, node) || leads[node - step->model->mesh->node_count])
            count += directions;
        else if (constrained)
            count += FS_MIN(directions, fs_without_dependent(*constrained).count);
    }
    return count;
}

// Eliminated, relations of m masters cost about m iterations in all; as conditions, about one each.
// Returns the number of masters from which they are better off as conditions, or 0.
static fs_index choose_least_masters(const fs_step *step, bool *leads)
{
    const fs_model *model = step->model;
    const fs_equations *equations = model->equations;
    for (size_t i = 0; i < equations->relations.count && model->reference_count > 0; i++) {
        const fs_relation *relation = &equations->relations.items[i];
        for (fs_index j = 0; j < relation->master_count; j++)
            if (relation->masters[j] >= model->mesh->node_count)
                leads[relation->masters[j] - model->mesh->node_count] = true;
    }
    const double most = fmin(MOST_CONDITIONS, MOST_NUMBERS / (3.0 * fs_model_node_count(model)));
    for (fs_index least = FEWEST_MASTERS;; least += least / 4) {
        const fs_index count = count_conditions(step, leads, least);
        if (count <= fmin(least, most))
            return count > 0 ? least : 0;
    }
}

static void mark_terms(const fs_sum *sum, bool *carries)
{
    for (fs_index i = 0; i < sum->count; i++)
        carries[sum->terms[i].node] = true;
}

// A long pivot becomes a condition if stiffness depends on its direction: its own node's, or that
// of nodes which follow it. A pivot's sum names only directions that are free or taken later.
static void choose_conditions(const fs_step *step, const fs_solved_relations *solved,
                              fs_index least_masters, bool *carries, bool *is_condition)
{
    for (fs_index slot = 1; slot <= solved->bound_count; slot++) {
        const fs_relation *leaf = solved->bound[slot].leaf;
        for (fs_index j = 0; leaf && fs_has_stiffness(step, leaf->node) && j < leaf->master_count;
             j++)
            carries[leaf->masters[j]] = true;
    }
    for (size_t i = 0; i < solved->pivots.count; i++) {
        const fs_pivot *pivot = &solved->pivots.items[i];
        if (fs_is_long(pivot->sum.relation, least_masters))
            is_condition[i] = pivot->node < step->model->mesh->node_count || carries[pivot->node] ||
                              fs_spring_stiffness_along(step, pivot->node, pivot->direction) > 0;
        else if (fs_has_stiffness(step, pivot->node) || carries[pivot->node])
            mark_terms(&pivot->sum, carries);
    }
}

static void free_direction(fs_solved_relations *solved, fs_index pivot)
{
    fs_bound_node *bound = fs_bound_at(solved, solved->pivots.items[pivot].node);
    const fs_bound_node before = *bound;
    bound->constrained = fs_without_dependent(before.constrained);
    for (int d = bound->constrained.count; d < before.constrained.count; d++)
        if (before.pivots[d] != pivot) {
            bound->pivots[bound->constrained.count] = before.pivots[d];
            fs_constrain(&bound->constrained, before.constrained.directions[d], 0, FS_DEPENDENT);
        }
}

// The pivot's own term, less the free part of its sum.
static fs_status state_condition(fs_pool *pool, const fs_solved_relations *solved,
                                 const fs_pivot *pivot, fs_sum *sum, fs_error *error)
{
    *sum = (fs_sum){pivot->sum.relation, 1, FS_NEW(pool, fs_equation_term, pivot->sum.count + 1)};
    FS_CHECK_MEMORY(pool, error);
    sum->terms[0] = (fs_equation_term){pivot->node, pivot->direction};
    for (fs_index i = 0; i < pivot->sum.count; i++) {
        const fs_equation_term *term = &pivot->sum.terms[i];
        const fs_constrained_node *constrained = &fs_bound_at(solved, term->node)->constrained;
        if (constrained->count < 3)
            sum->terms[sum->count++] = (fs_equation_term){
                term->node, fs_free_part(constrained, fs_scale(-1, term->coefficient))};
    }
    return FS_OK;
}

static fs_status keep_constraints(fs_pool *pool, const fs_solved_relations *solved,
                                  fs_long_relations *apart, fs_error *error)
{
    apart->constrained = FS_NEW(pool, fs_constrained_node, solved->bound_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index node = 0; node < solved->node_count; node++)
        if (fs_bound_at(solved, node)->constrained.count > 0)
            apart->constrained[apart->constrained_count++] = fs_bound_at(solved, node)->constrained;
    return fs_build_mpc(pool, solved, FS_FROM_FREE_DIRECTIONS, &apart->mpc, error);
}

// A spring along other directions of such a node would fill the matrix with zeros.
static fs_status drop_unneeded_rows(fs_pool *pool, const fs_solved_relations *solved,
                                    fs_index least_masters, fs_long_relations *apart,
                                    fs_error *error)
{
    if (!apart->mpc.values)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_index *kept = FS_NEW(&scratch, fs_index, solved->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index node = 0; node < solved->node_count; node++) {
        const fs_bound_node *bound = fs_bound_at(solved, node);
        const int first = fs_without_dependent(bound->constrained).count; // long pivots come last
        const bool is_unneeded =
            !bound->leaf && first < bound->constrained.count &&
            fs_is_long(solved->pivots.items[bound->pivots[first]].sum.relation, least_masters);
        kept[node] = is_unneeded ? -1 : node;
    }
    return fs_block_matrix_take_rows(pool, &apart->mpc, kept, solved->node_count, &apart->stiff_mpc,
                                     error);
}

fs_status fs_set_long_relations_apart(fs_pool *pool, const fs_step *step, fs_long_relations *apart,
                                      fs_error *error)
{
    *apart = (fs_long_relations){0};
    if (!step->mpc.values || !step->model->equations)
        return FS_OK;
    FS_SCRATCH(scratch);
    bool *leads = FS_NEW(&scratch, bool, 2 * step->model->reference_count);
    FS_CHECK_MEMORY(&scratch, error);
    const fs_index least_masters = choose_least_masters(step, leads);
    if (least_masters == 0)
        return FS_OK;

    fs_step supported;
    fs_solved_relations solved;
    FS_TRY(fs_keep_only_supports(&scratch, step, &supported, error));
    FS_TRY(fs_solve_long_relations_last(&scratch, &supported, least_masters, &solved, error));
    bool *carries = FS_NEW(&scratch, bool, solved.node_count),
         *is_condition = FS_NEW(&scratch, bool, solved.pivots.count);
    FS_CHECK_MEMORY(&scratch, error);
    choose_conditions(step, &solved, least_masters, carries, is_condition);
    for (size_t i = 0; i < solved.pivots.count; i++)
        if (is_condition[i]) {
            free_direction(&solved, (fs_index)i);
            apart->count++;
        }
    if (apart->count == 0)
        return FS_OK;
    FS_TRY(fs_substitute_backwards(&scratch, &solved, error));

    fs_sum *sum = apart->sums = FS_NEW(pool, fs_sum, apart->count);
    FS_CHECK_MEMORY(pool, error);
    for (size_t i = 0; i < solved.pivots.count; i++)
        if (is_condition[i])
            FS_TRY(state_condition(pool, &solved, &solved.pivots.items[i], sum++, error));
    FS_TRY(keep_constraints(pool, &solved, apart, error));
    return drop_unneeded_rows(pool, &solved, least_masters, apart, error);
}
