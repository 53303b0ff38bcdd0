// Sparse Gaussian elimination of conditions "sum of terms = 0". Each one, once the earlier pivots
// are substituted, takes a free direction of one node as its own pivot. Supported directions stay
// in the sums as symbols, so that the result holds for any prescribed values.
#include "solver/constraints/elimination.h"
#include "solver/model/constrained_node.h"

// A pivot must be this share of the largest coefficient that went into its condition. Smaller ones
// wait for a later pass, since they would magnify rounding; below the last, nothing new is said.
enum { PASSES = 4 };
static const double LEAST_PIVOTS[PASSES] = {0.1, 1e-2, 1e-3, 1e-5};
static const double ROUNDING = 1e-14;

enum { MOST_TERMS = 10000000, MOST_PRODUCTS = 100000000, TERMS_IN_PAGE = 4096 };

typedef struct {
    const fs_relation *relation;
    fs_vector3 direction;
} condition;

typedef struct {
    fs_pool *pool;
    fs_solved_relations *solved;

    // The sum at work: a coefficient for every node, and a heap of the pivots to substitute.
    fs_vector3 *coefficients;
    bool *is_listed;
    fs_index *listed, *heap;
    fs_index listed_count, heap_count;
    double scale;
    size_t first_multiple;

    fs_equation_term *page;
    fs_index page_room;
    int64_t term_count, product_count;
} eliminator;

static void push_pivot(eliminator *work, fs_index pivot)
{
    fs_index at = work->heap_count++;
    for (; at > 0 && work->heap[(at - 1) / 2] > pivot; at = (at - 1) / 2)
        work->heap[at] = work->heap[(at - 1) / 2];
    work->heap[at] = pivot;
}

static fs_index pop_earliest_pivot(eliminator *work)
{
    fs_index *heap = work->heap, at = 0;
    const fs_index earliest = heap[0], last = heap[--work->heap_count];
    for (fs_index child = 1; child < work->heap_count; at = child, child = 2 * at + 1) {
        child += child + 1 < work->heap_count && heap[child + 1] < heap[child];
        if (heap[child] > last)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return earliest;
}

// The term has no part along the directions of pivots up to `after`.
static void add_term(eliminator *work, fs_index node, fs_vector3 coefficient, fs_index after)
{
    if (!work->is_listed[node]) {
        const fs_bound_node *bound = fs_bound_at(work->solved, node);
        work->is_listed[node] = true;
        work->listed[work->listed_count++] = node;
        work->coefficients[node] = (fs_vector3){0};
        for (int d = 0; d < bound->constrained.count; d++)
            if (bound->constrained.supports[d] == FS_DEPENDENT && bound->pivots[d] > after)
                push_pivot(work, bound->pivots[d]);
    }
    work->coefficients[node] = fs_add(work->coefficients[node], coefficient);
    work->scale = fmax(work->scale, fs_length(coefficient));
}

static void begin_sum(eliminator *work)
{
    while (work->listed_count > 0)
        work->is_listed[work->listed[--work->listed_count]] = false;
    work->scale = 0;
    work->first_multiple = work->solved->multiples.count;
}

static fs_status substitute_pivots(eliminator *work, const fs_relation *relation, fs_error *error)
{
    while (work->heap_count > 0) {
        const fs_index index = pop_earliest_pivot(work);
        const fs_pivot *pivot = &work->solved->pivots.items[index];
        fs_vector3 *coefficient = &work->coefficients[pivot->node];
        const double factor = fs_dot(*coefficient, pivot->direction);
        *coefficient = fs_add_scaled(*coefficient, -factor, pivot->direction);
        if (fabs(factor) <= ROUNDING * work->scale)
            continue;
        for (const fs_equation_term *term = pivot->sum.terms;
             term < pivot->sum.terms + pivot->sum.count; term++)
            add_term(work, term->node, fs_scale(factor, term->coefficient), index);
        work->product_count += pivot->sum.count;
        if (work->solved->goal == FS_TO_TRIANGLES)
            FS_APPEND(work->pool, error, work->solved->multiples,
                      (fs_pivot_multiple){index, factor});
    }
    if (work->product_count > MOST_PRODUCTS || work->term_count > MOST_TERMS)
        return FS_REJECT(error, relation->entry->where,
                         "%s \"%s\" shares so many nodes with other ties and couplings that "
                         "resolving them takes more than %d million terms or %d million products\n"
                         "Keep their selections apart, or couple the coarser side of a tie.",
                         relation->role, relation->entry->name, MOST_TERMS / 1000000,
                         MOST_PRODUCTS / 1000000);
    return FS_OK;
}

// Keeps factor times the sum at work.
static fs_status keep_sum(eliminator *work, double factor, fs_sum *sum, fs_error *error)
{
    if (work->page_room < work->listed_count) {
        work->page_room = FS_MAX(2 * work->listed_count, TERMS_IN_PAGE);
        work->page = FS_NEW(work->pool, fs_equation_term, work->page_room);
        FS_CHECK_MEMORY(work->pool, error);
    }
    sum->terms = work->page;
    sum->count = 0;
    for (fs_index i = 0; i < work->listed_count; i++) {
        const fs_vector3 coefficient = work->coefficients[work->listed[i]];
        if (fs_length(coefficient) > ROUNDING * work->scale)
            sum->terms[sum->count++] =
                (fs_equation_term){work->listed[i], fs_scale(factor, coefficient)};
    }
    work->page += sum->count;
    work->page_room -= sum->count;
    work->term_count += sum->count;
    return FS_OK;
}

static fs_vector3 free_coefficient(const eliminator *work, fs_index node)
{
    const fs_constrained_node *constrained = &fs_bound_at(work->solved, node)->constrained;
    return constrained->count == 3 ? (fs_vector3){0}
                                   : fs_free_part(constrained, work->coefficients[node]);
}

static fs_status take_pivot(eliminator *work, condition given, fs_index node, fs_error *error)
{
    const fs_vector3 taken = free_coefficient(work, node);
    const double size = fs_length(taken);
    fs_pivot pivot = {node,
                      fs_scale(1 / size, taken),
                      {given.relation},
                      given.direction,
                      size,
                      work->first_multiple,
                      work->solved->multiples.count};
    work->coefficients[node] = fs_subtract(work->coefficients[node], taken);
    FS_TRY(keep_sum(work, -1 / size, &pivot.sum, error));
    fs_bound_node *bound = fs_bind(work->solved, node);
    bound->pivots[bound->constrained.count] = (fs_index)work->solved->pivots.count;
    fs_constrain(&bound->constrained, pivot.direction, 0, FS_DEPENDENT);
    FS_APPEND(work->pool, error, work->solved->pivots, pivot);
    return FS_OK;
}

static fs_status take_repeat(eliminator *work, const fs_relation *relation, fs_error *error)
{
    for (fs_index i = 0; i < work->listed_count; i++) {
        const fs_index node = work->listed[i];
        const fs_constrained_node supported =
            fs_without_dependent(fs_bound_at(work->solved, node)->constrained);
        fs_vector3 *coefficient = &work->coefficients[node];
        *coefficient = fs_subtract(*coefficient, fs_free_part(&supported, *coefficient));
    }
    fs_sum repeat = {relation};
    FS_TRY(keep_sum(work, 1, &repeat, error));
    if (repeat.count > 0 && !relation->joins_elements)
        FS_APPEND(work->pool, error, work->solved->repeats, repeat);
    return FS_OK;
}

// The pivot is the relation's own node if that is free to follow, or else the weightiest.
static fs_status impose(eliminator *work, condition given, double least_pivot, bool *waits,
                        fs_error *error)
{
    const fs_relation *relation = given.relation;
    begin_sum(work);
    add_term(work, relation->node, given.direction, -1);
    // A mean over many masters has small weights, and is no weaker for it.
    work->scale = relation->master_count == 0;
    for (fs_index j = 0; j < relation->master_count; j++)
        add_term(work, relation->masters[j],
                 fs_master_coefficient(relation, j, fs_scale(-1, given.direction)), -1);
    FS_TRY(substitute_pivots(work, relation, error));

    *waits = false;
    if (fs_length(free_coefficient(work, relation->node)) > LEAST_PIVOTS[0])
        return take_pivot(work, given, relation->node, error);
    fs_index node = -1;
    double largest = LEAST_PIVOTS[PASSES - 1] * work->scale;
    for (fs_index i = 0; i < work->listed_count; i++) {
        const double size = fs_length(free_coefficient(work, work->listed[i]));
        if (size > largest) {
            largest = size;
            node = work->listed[i];
        }
    }
    if (node < 0)
        return take_repeat(work, relation, error);
    *waits = largest < least_pivot * work->scale;
    return *waits ? FS_OK : take_pivot(work, given, node, error);
}

static fs_status begin_work(fs_pool *pool, fs_solved_relations *solved, size_t most_pivots,
                            eliminator *work, fs_error *error)
{
    *work = (eliminator){.pool = pool,
                         .solved = solved,
                         .coefficients = FS_NEW(pool, fs_vector3, solved->node_count),
                         .is_listed = FS_NEW(pool, bool, solved->node_count),
                         .listed = FS_NEW(pool, fs_index, solved->node_count),
                         .heap = FS_NEW(pool, fs_index, most_pivots)};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

// A pivot's sum may name directions that later pivots took.
static fs_status substitute_backwards(eliminator *work, fs_error *error)
{
    for (fs_index index = (fs_index)work->solved->pivots.count - 1; index >= 0; index--) {
        fs_sum *sum = &work->solved->pivots.items[index].sum;
        begin_sum(work);
        for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++)
            add_term(work, term->node, term->coefficient, index);
        if (work->heap_count == 0)
            continue;
        FS_TRY(substitute_pivots(work, sum->relation, error));
        FS_TRY(keep_sum(work, 1, sum, error));
    }
    return FS_OK;
}

fs_status fs_substitute_backwards(fs_pool *pool, fs_solved_relations *solved, fs_error *error)
{
    eliminator work;
    FS_TRY(begin_work(pool, solved, solved->pivots.count, &work, error));
    return substitute_backwards(&work, error);
}

static fs_status impose_all(eliminator *work, condition conditions[], size_t waiting,
                            fs_error *error)
{
    for (int pass = 0; pass < PASSES; pass++) {
        const size_t tried = waiting;
        waiting = 0;
        for (size_t i = 0; i < tried; i++) {
            bool waits;
            FS_TRY(impose(work, conditions[i], LEAST_PIVOTS[pass], &waits, error));
            if (waits)
                conditions[waiting++] = conditions[i];
        }
    }
    return FS_OK;
}

fs_status fs_choose_pivots(fs_pool *pool, const fs_step *step, const fs_relation *const relations[],
                           fs_index count, fs_solved_relations *solved, fs_error *error)
{
    eliminator work;
    condition *conditions = FS_NEW(pool, condition, 3 * (size_t)count);
    FS_TRY(begin_work(pool, solved, 3 * (size_t)count, &work, error));
    for (int takes_long = 0; takes_long < 2; takes_long++) {
        size_t listed = 0;
        for (fs_index i = 0; i < count; i++) {
            if (fs_is_long(relations[i], solved->least_masters) != takes_long)
                continue;
            fs_vector3 directions[3];
            const int direction_count = fs_relation_directions(step, relations[i], directions);
            for (int d = 0; d < direction_count; d++)
                conditions[listed++] = (condition){relations[i], directions[d]};
        }
        FS_TRY(impose_all(&work, conditions, listed, error));
    }
    return solved->goal == FS_TO_MPC ? substitute_backwards(&work, error) : FS_OK;
}
