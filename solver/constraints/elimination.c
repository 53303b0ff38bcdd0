// Most relations are leaves: a node's only one, on a node that no other follows. They become rows
// of the constraint matrix as they are. Only the rest need Gaussian elimination.
#include "solver/constraints/elimination.h"

#include "solver/model/constrained_node.h"
#include "solver/model/references.h"
#include "solver/model/springs.h"

// Prescribed values agree if they differ by less than this share of their size.
static const double SAME_VALUE = 1e-5;

// All that depends on the supports' directions, and not on their values.
struct fs_elimination {
    fs_index supported_count, constrained_count;
    const fs_constrained_node *supported;
    fs_constrained_node *constrained;
    fs_block_matrix mpc, support_mpc;
    fs_index repeat_count;
    fs_sum *repeats;
};

// Relations are numbered from 1 here.
typedef struct {
    const fs_relation *relations;
    fs_index count;
    fs_index *first_at, *next; // chains of the relations on each node
    bool *is_master;
} relation_graph;

static fs_status connect(fs_pool *pool, const fs_model *model, relation_graph *graph,
                         fs_error *error)
{
    const fs_index count =
        (fs_index)(model->equations->relations.count - model->equations->elastic_count);
    *graph = (relation_graph){.relations = model->equations->relations.items,
                              .count = count,
                              .first_at = FS_NEW(pool, fs_index, fs_model_node_count(model)),
                              .next = FS_NEW(pool, fs_index, count + 1),
                              .is_master = FS_NEW(pool, bool, fs_model_node_count(model))};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index number = count; number > 0; number--) {
        const fs_relation *relation = &graph->relations[number - 1];
        graph->next[number] = graph->first_at[relation->node];
        graph->first_at[relation->node] = number;
        for (fs_index j = 0; j < relation->master_count; j++)
            graph->is_master[relation->masters[j]] = true;
    }
    return FS_OK;
}

static bool is_leaf(const relation_graph *graph, const fs_step *step, fs_index number,
                    fs_index least_masters)
{
    const fs_relation *relation = &graph->relations[number - 1];
    if (fs_is_long(relation, least_masters) && fs_has_stiffness(step, relation->node))
        return false;
    return graph->first_at[relation->node] == number && graph->next[number] == 0 &&
           !graph->is_master[relation->node] && fs_length(relation->direction) == 0 &&
           (fs_relation_yields(step, relation) ||
            !fs_find_constrained(step->constrained, step->constrained_count, relation->node));
}

static fs_status refuse_cycle(const fs_model *model, const fs_relation *first,
                              const fs_relation *second, fs_error *error)
{
    return FS_REJECT(error, second->entry->where,
                     "%s \"%s\" (%s:%ld) and %s \"%s\" make %s follow itself\n"
                     "Remove one if they join the same faces, or else keep their selections apart.",
                     first->role, first->entry->name, first->entry->where.file,
                     first->entry->where.line, second->role, second->entry->name,
                     fs_model_node_label(model, first->node).text);
}

enum { UNSEEN, OPEN, LISTED };

typedef struct {
    uint8_t *states;
    fs_index *stack, *next_masters;
    fs_index count;
    const fs_relation **ordered;
} ordering;

// A search in depth, which lists a relation after those on its masters. Relations along one
// direction, and those between elements, may form a cycle without harm, and come as they are met.
static fs_status list_masters_first(const fs_model *model, const relation_graph *graph,
                                    fs_index root, ordering *order, fs_error *error)
{
    order->stack[0] = root;
    for (fs_index depth = order->states[root] == UNSEEN ? 0 : -1; depth >= 0;) {
        const fs_index number = order->stack[depth];
        const fs_relation *relation = &graph->relations[number - 1];
        order->states[number] = OPEN;
        if (order->next_masters[number] == relation->master_count ||
            fs_length(relation->direction) > 0 || relation->joins_elements) {
            order->states[number] = LISTED;
            order->ordered[order->count++] = relation;
            depth--;
            continue;
        }
        fs_index earlier = graph->first_at[relation->masters[order->next_masters[number]]];
        while (earlier != 0 && order->states[earlier] == LISTED)
            earlier = graph->next[earlier];
        if (earlier == 0)
            order->next_masters[number]++;
        else if (order->states[earlier] == OPEN)
            return refuse_cycle(model, &graph->relations[earlier - 1], relation, error);
        else
            order->stack[++depth] = earlier;
    }
    return FS_OK;
}

static fs_status solve_relations(fs_pool *pool, const fs_step *step, fs_elimination_goal goal,
                                 fs_index least_masters, fs_solved_relations *solved,
                                 fs_error *error)
{
    const fs_model *model = step->model;
    relation_graph graph;
    FS_TRY(connect(pool, model, &graph, error));
    ordering order = {.states = FS_NEW(pool, uint8_t, graph.count + 1),
                      .stack = FS_NEW(pool, fs_index, graph.count),
                      .next_masters = FS_NEW(pool, fs_index, graph.count + 1),
                      .ordered = FS_NEW(pool, const fs_relation *, graph.count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index number = 1; number <= graph.count; number++)
        if (!is_leaf(&graph, step, number, least_masters))
            FS_TRY(list_masters_first(model, &graph, number, &order, error));

    *solved = (fs_solved_relations){
        .goal = goal,
        .least_masters = least_masters,
        .node_count = fs_model_node_count(model),
        .slots = FS_NEW(pool, fs_index, fs_model_node_count(model)),
        .bound = FS_NEW(pool, fs_bound_node,
                        1 + step->constrained_count + graph.count + 2 * order.count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < step->constrained_count; i++)
        fs_bind(solved, step->constrained[i].node)->constrained = step->constrained[i];
    for (fs_index number = 1; number <= graph.count; number++)
        if (order.states[number] == UNSEEN) {
            fs_bound_node *bound = fs_bind(solved, graph.relations[number - 1].node);
            bound->leaf = &graph.relations[number - 1];
            fs_make_free_directions_dependent(&bound->constrained);
        }
    return order.count > 0 ? fs_choose_pivots(pool, step, order.ordered, order.count, solved, error)
                           : FS_OK;
}

fs_status fs_solve_relations(fs_pool *pool, const fs_step *step, fs_elimination_goal goal,
                             fs_solved_relations *solved, fs_error *error)
{
    return solve_relations(pool, step, goal, 0, solved, error);
}

fs_status fs_solve_long_relations_last(fs_pool *pool, const fs_step *step, fs_index least_masters,
                                       fs_solved_relations *solved, fs_error *error)
{
    return solve_relations(pool, step, FS_TO_PIVOTS, least_masters, solved, error);
}

fs_status fs_keep_only_supports(fs_pool *pool, const fs_step *step, fs_step *supported,
                                fs_error *error)
{
    *supported = *step;
    supported->constrained = FS_NEW(pool, fs_constrained_node, step->constrained_count);
    supported->constrained_count = 0;
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < step->constrained_count; i++) {
        const fs_constrained_node constrained = fs_without_dependent(step->constrained[i]);
        if (constrained.count > 0)
            supported->constrained[supported->constrained_count++] = constrained;
    }
    return FS_OK;
}

static fs_status keep_repeats(fs_pool *pool, const fs_solved_relations *solved,
                              struct fs_elimination *kept, fs_error *error)
{
    size_t term_count = 0;
    for (size_t i = 0; i < solved->repeats.count; i++)
        term_count += (size_t)solved->repeats.items[i].count;
    kept->repeat_count = (fs_index)solved->repeats.count;
    kept->repeats = FS_NEW(pool, fs_sum, kept->repeat_count);
    fs_equation_term *terms = FS_NEW(pool, fs_equation_term, term_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < kept->repeat_count; i++) {
        fs_sum *repeat = &kept->repeats[i];
        *repeat = solved->repeats.items[i];
        repeat->terms = memcpy(terms, repeat->terms, (size_t)repeat->count * sizeof *terms);
        terms += repeat->count;
    }
    return FS_OK;
}

static fs_status eliminate(fs_step *step, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_pool *pool = step->model->equations->pool;
    fs_solved_relations solved;
    FS_TRY(fs_solve_relations(&scratch, step, FS_TO_MPC, &solved, error));
    struct fs_elimination *kept = FS_NEW(pool, struct fs_elimination, 1);
    fs_constrained_node *supported = FS_NEW(pool, fs_constrained_node, step->constrained_count);
    fs_constrained_node *constrained = FS_NEW(pool, fs_constrained_node, solved.bound_count);
    FS_CHECK_MEMORY(pool, error);

    kept->supported_count = step->constrained_count;
    kept->supported =
        memcpy(supported, step->constrained, (size_t)step->constrained_count * sizeof *constrained);
    kept->constrained = constrained;
    for (fs_index node = 0; node < solved.node_count; node++)
        if (solved.slots[node] != 0)
            constrained[kept->constrained_count++] = fs_bound_at(&solved, node)->constrained;
    FS_TRY(fs_build_mpc(pool, &solved, FS_FROM_FREE_DIRECTIONS, &kept->mpc, error));
    FS_TRY(fs_build_mpc(pool, &solved, FS_FROM_SUPPORTED_DIRECTIONS, &kept->support_mpc, error));
    FS_TRY(keep_repeats(pool, &solved, kept, error));
    step->model->equations->latest = kept;
    return FS_OK;
}

static bool serves(const struct fs_elimination *kept, const fs_step *step)
{
    bool same = kept && kept->supported_count == step->constrained_count;
    for (fs_index i = 0; same && i < step->constrained_count; i++) {
        const fs_constrained_node *before = &kept->supported[i], *now = &step->constrained[i];
        same = before->node == now->node && before->count == now->count;
        for (int d = 0; same && d < now->count; d++)
            same = fs_length(fs_subtract(before->directions[d], now->directions[d])) == 0;
    }
    return same;
}

static fs_vector3 prescribed_at(const fs_step *step, fs_index node)
{
    const fs_constrained_node *constrained =
        fs_find_constrained(step->constrained, step->constrained_count, node);
    fs_vector3 moved = {0};
    for (int d = 0; constrained && d < constrained->count; d++)
        moved = fs_add_scaled(moved, constrained->values[d], constrained->directions[d]);
    return moved;
}

// The support, other than `except`, that weighs most in the sum: by its values if `except` is -1.
static int weightiest_support(const fs_step *step, const fs_sum *sum, int except)
{
    int found = -1;
    double largest = except < 0 ? 0 : SAME_VALUE;
    for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const fs_constrained_node *constrained =
            fs_find_constrained(step->constrained, step->constrained_count, term->node);
        for (int d = 0; d < constrained->count; d++) {
            const double weight = fabs(fs_dot(term->coefficient, constrained->directions[d]) *
                                       (except < 0 ? constrained->values[d] : 1));
            if (constrained->supports[d] != except && weight > largest) {
                largest = weight;
                found = constrained->supports[d];
            }
        }
    }
    return found;
}

static bool is_met(const fs_step *step, const fs_sum *sum)
{
    double value = 0, weight = 0, size = 0;
    for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const fs_vector3 moved = prescribed_at(step, term->node);
        value += fs_dot(term->coefficient, moved);
        weight += fs_length(term->coefficient);
        size = fmax(size, fs_length(moved));
    }
    return fabs(value) <= SAME_VALUE * fmax(weight, 1) * size;
}

static fs_status reject_motion(const fs_description *description, const fs_model *model,
                               fs_contradiction found, fs_error *error)
{
    const int mover = found.mover, rival = found.rival;
    const fs_entry *support = &description->supports[mover].entry, *joint = found.relation->entry;
    fs_error_set(error, support->where, "support \"%s\" asks for a motion that %s \"%s\" (%s:%ld)",
                 support->name, found.relation->role, joint->name, joint->where.file,
                 joint->where.line);
    if (rival >= 0) {
        const fs_entry *other = &description->supports[rival].entry;
        fs_error_append(error, " and support \"%s\" (%s:%ld)", other->name, other->where.file,
                        other->where.line);
    }
    fs_error_append(error,
                    " rule%s out at %s\nKeep their selections apart, or free that direction.",
                    rival < 0 ? "s" : "", fs_model_node_label(model, found.relation->node).text);
    return FS_BAD_INPUT;
}

// A node's supported directions have the supports' values, and its dependent ones what those carry.
static fs_constrained_node with_values(const fs_step *step, const fs_block_matrix *support_mpc,
                                       fs_constrained_node constrained)
{
    fs_vector3 moved = {0};
    for (fs_index k = support_mpc->values ? support_mpc->pattern.start[constrained.node] : 0;
         support_mpc->values && k < support_mpc->pattern.start[constrained.node + 1]; k++)
        moved = fs_add(moved, fs_block_times(fs_block(support_mpc, k),
                                             prescribed_at(step, support_mpc->pattern.items[k])));
    const fs_constrained_node *supported =
        fs_find_constrained(step->constrained, step->constrained_count, constrained.node);
    for (int d = 0; d < constrained.count; d++) {
        const bool is_dependent = constrained.supports[d] == FS_DEPENDENT;
        constrained.values[d] =
            is_dependent ? fs_dot(moved, constrained.directions[d]) : supported->values[d];
        constrained.supports[d] = is_dependent ? FS_DEPENDENT : supported->supports[d];
    }
    return constrained;
}

fs_status fs_resolve_relations(fs_step *step, fs_contradiction *found, fs_error *error)
{
    const fs_model *model = step->model;
    *found = (fs_contradiction){0};
    if (model->equations->relations.count == model->equations->elastic_count)
        return FS_OK;
    if (!serves(model->equations->latest, step))
        FS_TRY(eliminate(step, error));
    const struct fs_elimination *kept = model->equations->latest;
    for (fs_index i = 0; i < kept->repeat_count; i++) {
        const fs_sum *sum = &kept->repeats[i];
        if (!is_met(step, sum)) {
            const int mover = weightiest_support(step, sum, -1);
            *found = (fs_contradiction){sum->relation, mover, weightiest_support(step, sum, mover)};
            return FS_OK;
        }
    }

    fs_constrained_node *constrained =
        FS_NEW(&step->pool, fs_constrained_node, kept->constrained_count);
    FS_CHECK_MEMORY(&step->pool, error);
#pragma omp parallel for if (kept->constrained_count > 2048)
    for (fs_index i = 0; i < kept->constrained_count; i++)
        constrained[i] = with_values(step, &kept->support_mpc, kept->constrained[i]);
    step->constrained_count = kept->constrained_count;
    step->constrained = constrained;
    step->mpc = kept->mpc;
    step->support_mpc = kept->support_mpc;
    return FS_OK;
}

fs_status fs_eliminate_relations(const fs_description *description, fs_step *step, fs_error *error)
{
    fs_contradiction found;
    FS_TRY(fs_resolve_relations(step, &found, error));
    return found.relation ? reject_motion(description, step->model, found, error) : FS_OK;
}
