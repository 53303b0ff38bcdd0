// Most relations are leaves: a node's only one, on a node that no other follows. They become rows
// of the constraint matrix as they are. Only the rest need Gaussian elimination.
#include "solver/constraints/elimination.h"

#include "solver/model/held.h"
#include "solver/model/references.h"
#include "solver/model/springs.h"

// Prescribed values agree if they differ by less than this share of their size.
static const double SAME_VALUE = 1e-5;

// All that depends on the supports' directions, and not on their values.
struct fs_elimination {
    fs_index supported_count, held_count;
    const fs_held_node *supported;
    fs_held_node *held;
    fs_block_matrix links, carried;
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

static bool is_leaf(const relation_graph *graph, const fs_model *model, fs_index number,
                    fs_index least_masters)
{
    const fs_relation *relation = &graph->relations[number - 1];
    if (fs_is_long(relation, least_masters) && fs_has_stiffness(model, relation->node))
        return false;
    return graph->first_at[relation->node] == number && graph->next[number] == 0 &&
           !graph->is_master[relation->node] && fs_length(relation->direction) == 0 &&
           (fs_relation_yields(model, relation) ||
            !fs_find_held(model->held, model->held_count, relation->node));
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

static fs_status solve_relations(fs_pool *pool, const fs_model *model, fs_elimination_goal goal,
                                 fs_index least_masters, fs_solved_relations *solved,
                                 fs_error *error)
{
    relation_graph graph;
    FS_TRY(connect(pool, model, &graph, error));
    ordering order = {.states = FS_NEW(pool, uint8_t, graph.count + 1),
                      .stack = FS_NEW(pool, fs_index, graph.count),
                      .next_masters = FS_NEW(pool, fs_index, graph.count + 1),
                      .ordered = FS_NEW(pool, const fs_relation *, graph.count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index number = 1; number <= graph.count; number++)
        if (!is_leaf(&graph, model, number, least_masters))
            FS_TRY(list_masters_first(model, &graph, number, &order, error));

    *solved = (fs_solved_relations){
        .goal = goal,
        .least_masters = least_masters,
        .node_count = fs_model_node_count(model),
        .slots = FS_NEW(pool, fs_index, fs_model_node_count(model)),
        .bound =
            FS_NEW(pool, fs_bound_node, 1 + model->held_count + graph.count + 2 * order.count)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < model->held_count; i++)
        fs_bind(solved, model->held[i].node)->held = model->held[i];
    for (fs_index number = 1; number <= graph.count; number++)
        if (order.states[number] == UNSEEN) {
            fs_bound_node *bound = fs_bind(solved, graph.relations[number - 1].node);
            bound->leaf = &graph.relations[number - 1];
            fs_link_free_directions(&bound->held);
        }
    return order.count > 0
               ? fs_choose_pivots(pool, model, order.ordered, order.count, solved, error)
               : FS_OK;
}

fs_status fs_solve_relations(fs_pool *pool, const fs_model *model, fs_elimination_goal goal,
                             fs_solved_relations *solved, fs_error *error)
{
    return solve_relations(pool, model, goal, 0, solved, error);
}

fs_status fs_solve_long_relations_last(fs_pool *pool, const fs_model *model, fs_index least_masters,
                                       fs_solved_relations *solved, fs_error *error)
{
    return solve_relations(pool, model, FS_TO_PIVOTS, least_masters, solved, error);
}

fs_status fs_keep_only_supports(fs_pool *pool, const fs_model *model, fs_model *supported,
                                fs_error *error)
{
    *supported = *model;
    supported->held = FS_NEW(pool, fs_held_node, model->held_count);
    supported->held_count = 0;
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < model->held_count; i++) {
        const fs_held_node held = fs_without_links(model->held[i]);
        if (held.count > 0)
            supported->held[supported->held_count++] = held;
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

static fs_status eliminate(fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_pool *pool = model->equations->pool;
    fs_solved_relations solved;
    FS_TRY(fs_solve_relations(&scratch, model, FS_TO_LINKS, &solved, error));
    struct fs_elimination *kept = FS_NEW(pool, struct fs_elimination, 1);
    fs_held_node *supported = FS_NEW(pool, fs_held_node, model->held_count);
    fs_held_node *held = FS_NEW(pool, fs_held_node, solved.bound_count);
    FS_CHECK_MEMORY(pool, error);

    kept->supported_count = model->held_count;
    kept->supported = memcpy(supported, model->held, (size_t)model->held_count * sizeof *held);
    kept->held = held;
    for (fs_index node = 0; node < solved.node_count; node++)
        if (solved.slots[node] != 0)
            held[kept->held_count++] = fs_bound_at(&solved, node)->held;
    FS_TRY(fs_build_links(pool, &solved, FS_FROM_FREE_DIRECTIONS, &kept->links, error));
    FS_TRY(fs_build_links(pool, &solved, FS_FROM_SUPPORTED_DIRECTIONS, &kept->carried, error));
    FS_TRY(keep_repeats(pool, &solved, kept, error));
    model->equations->latest = kept;
    return FS_OK;
}

static bool serves(const struct fs_elimination *kept, const fs_model *model)
{
    bool same = kept && kept->supported_count == model->held_count;
    for (fs_index i = 0; same && i < model->held_count; i++) {
        const fs_held_node *before = &kept->supported[i], *now = &model->held[i];
        same = before->node == now->node && before->count == now->count;
        for (int d = 0; same && d < now->count; d++)
            same = fs_length(fs_subtract(before->directions[d], now->directions[d])) == 0;
    }
    return same;
}

static fs_vector3 prescribed_at(const fs_model *model, fs_index node)
{
    const fs_held_node *held = fs_find_held(model->held, model->held_count, node);
    fs_vector3 moved = {0};
    for (int d = 0; held && d < held->count; d++)
        moved = fs_add_scaled(moved, held->values[d], held->directions[d]);
    return moved;
}

// The support, other than `except`, that weighs most in the sum: by its values if `except` is -1.
static int weightiest_support(const fs_model *model, const fs_sum *sum, int except)
{
    int found = -1;
    double largest = except < 0 ? 0 : SAME_VALUE;
    for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const fs_held_node *held = fs_find_held(model->held, model->held_count, term->node);
        for (int d = 0; d < held->count; d++) {
            const double weight = fabs(fs_dot(term->coefficient, held->directions[d]) *
                                       (except < 0 ? held->values[d] : 1));
            if (held->supports[d] != except && weight > largest) {
                largest = weight;
                found = held->supports[d];
            }
        }
    }
    return found;
}

static bool is_met(const fs_model *model, const fs_sum *sum)
{
    double value = 0, weight = 0, size = 0;
    for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const fs_vector3 moved = prescribed_at(model, term->node);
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
static fs_held_node with_values(const fs_model *model, const fs_block_matrix *carried,
                                fs_held_node held)
{
    fs_vector3 moved = {0};
    for (fs_index k = carried->values ? carried->pattern.start[held.node] : 0;
         carried->values && k < carried->pattern.start[held.node + 1]; k++)
        moved = fs_add(moved, fs_block_times(fs_block(carried, k),
                                             prescribed_at(model, carried->pattern.items[k])));
    const fs_held_node *supported = fs_find_held(model->held, model->held_count, held.node);
    for (int d = 0; d < held.count; d++) {
        const bool is_linked = held.supports[d] == FS_LINKED;
        held.values[d] = is_linked ? fs_dot(moved, held.directions[d]) : supported->values[d];
        held.supports[d] = is_linked ? FS_LINKED : supported->supports[d];
    }
    return held;
}

fs_status fs_resolve_relations(fs_model *model, fs_contradiction *found, fs_error *error)
{
    *found = (fs_contradiction){0};
    if (model->equations->relations.count == model->equations->elastic_count)
        return FS_OK;
    if (!serves(model->equations->latest, model))
        FS_TRY(eliminate(model, error));
    const struct fs_elimination *kept = model->equations->latest;
    for (fs_index i = 0; i < kept->repeat_count; i++) {
        const fs_sum *sum = &kept->repeats[i];
        if (!is_met(model, sum)) {
            const int mover = weightiest_support(model, sum, -1);
            *found =
                (fs_contradiction){sum->relation, mover, weightiest_support(model, sum, mover)};
            return FS_OK;
        }
    }

    fs_held_node *held = FS_NEW(&model->pool, fs_held_node, kept->held_count);
    FS_CHECK_MEMORY(&model->pool, error);
#pragma omp parallel for if (kept->held_count > 2048)
    for (fs_index i = 0; i < kept->held_count; i++)
        held[i] = with_values(model, &kept->carried, kept->held[i]);
    model->held_count = kept->held_count;
    model->held = held;
    model->links = kept->links;
    model->carried = kept->carried;
    return FS_OK;
}

fs_status fs_eliminate_relations(const fs_description *description, fs_model *model,
                                 fs_error *error)
{
    fs_contradiction found;
    FS_TRY(fs_resolve_relations(model, &found, error));
    return found.relation ? reject_motion(description, model, found, error) : FS_OK;
}
