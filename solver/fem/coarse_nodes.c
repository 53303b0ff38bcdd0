#include "solver/fem/coarse_nodes.h"

#include "mesh/topology.h"

#include <string.h>

// An edge is short up to this many times its element's shortest.
static const double LONGEST_SHORT_EDGE = 2.6;

typedef enum { UNDECIDED, IN_FRONT, DROPPED, KEPT } corner_state;

// Sets of an element's corners, with a bit for each.
typedef uint8_t corner_sets[FS_MAX_CORNERS];

typedef struct {
    const fs_mesh *mesh;
    fs_coarse_nodes *nodes;
    corner_sets *near;                         // for each element and corner
    corner_sets adjacent[FS_SOLID_TYPE_COUNT]; // along one edge
    uint8_t *states;
    uint8_t *source_counts; // of near kept corners, up to 2
    fs_index *last_source;  // plus one
    fs_index *front, front_start, front_end;
    fs_index *kept, kept_count;
} selection;

static bool join_short_edges(const fs_mesh *mesh, fs_index element, corner_sets near)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double squares[FS_MAX_EDGES], least = INFINITY, most = 0;
    for (int k = 0; k < type->edge_count; k++) {
        const fs_vector3 edge = fs_subtract(mesh->positions[nodes[type->edges[k][0]]],
                                            mesh->positions[nodes[type->edges[k][1]]]);
        squares[k] = fs_dot(edge, edge);
        least = FS_MIN(least, squares[k]);
        most = FS_MAX(most, squares[k]);
    }
    const double limit = LONGEST_SHORT_EDGE * LONGEST_SHORT_EDGE * least;
    const unsigned all = (1U << type->corner_count) - 1;
    for (int a = 0; a < type->corner_count; a++)
        near[a] = (uint8_t)(most <= limit ? all : 1U << a);
    for (int k = 0; k < type->edge_count && most > limit; k++) {
        const unsigned joined = near[type->edges[k][0]] | near[type->edges[k][1]];
        for (int a = 0; a < type->corner_count && squares[k] <= limit; a++)
            near[a] = joined >> a & 1 ? (uint8_t)joined : near[a];
    }
    return near[0] != all;
}

static void weigh_elements(const fs_terms *terms, fs_coarse_nodes *nodes)
{
    const fs_mesh *mesh = terms->step->model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const int size = terms->width * terms->width;
    const double size_of_part = cbrt(terms->step->model->volume); // brings the moduli into range
#pragma omp parallel for
    for (fs_index e = 0; e < mesh->element_count; e++) {
        double moduli[9 * FS_SLOT * FS_SLOT], least = INFINITY;
        terms->terms->moduli(terms->terms, e, moduli);
        for (int k = 0; k < 3; k++) // the least along the axes, so shear's and not the bulk's
            for (int i = 0; i < size; i += terms->width + 1)
                least = fmin(least, moduli[4 * k * size + i]);
        nodes->stiffness[e] = (float)(least * size_of_part);
    }
#pragma omp parallel for
    for (fs_index corner = 0; corner < mesh->corner_count; corner++)
        for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
            nodes->stiffest[corner] =
                FS_MAX(nodes->stiffest[corner], nodes->stiffness[around->items[k]]);
}

// Lists the corners that can follow a kept one, each once, and returns their number.
static fs_index list_followers(const selection *s, fs_index corner, fs_index followers[])
{
    const fs_lists *around = &s->mesh->corner_elements;
    fs_index count = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k], *nodes = fs_element_nodes(s->mesh, element);
        for (unsigned bits = s->near[element][fs_corner_position(s->mesh, element, corner)]; bits;
             bits &= bits - 1) {
            const fs_index other = nodes[__builtin_ctz(bits)];
            if (s->states[other] == KEPT || s->last_source[other] == corner + 1 ||
                !fs_follows_element(s->nodes, other, element))
                continue;
            s->last_source[other] = corner + 1;
            followers[count++] = other;
        }
    }
    return count;
}

static void put_in_front(selection *s, fs_index corner)
{
    if (s->states[corner] != UNDECIDED)
        return;
    s->states[corner] = IN_FRONT;
    s->front[s->front_end++] = corner;
}

// The front goes on along the mesh's lines: to the far end of a long edge, and past that of a short
// one, which has just been dropped. That keeps a grid's coarse corners on a grid.
static void advance_front(selection *s, fs_index corner, bool may_pass)
{
    const fs_lists *around = &s->mesh->corner_elements;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index element = around->items[k], *nodes = fs_element_nodes(s->mesh, element);
        const int own = fs_corner_position(s->mesh, element, corner);
        const unsigned adjacent = s->adjacent[fs_element_type_of(s->mesh, element)->id][own];
        for (unsigned bits = may_pass ? adjacent : adjacent & s->near[element][own]; bits;
             bits &= bits - 1) {
            const fs_index other = nodes[__builtin_ctz(bits)];
            put_in_front(s, other);
            if (may_pass && s->last_source[other] == corner + 1 && s->source_counts[other] == 1) {
                s->last_source[other] = 0;
                advance_front(s, other, false);
            }
        }
    }
}

// `followers` grows by one list for each kept corner.
static fs_status keep(fs_pool *pool, selection *s, fs_index corner, fs_lists *followers,
                      size_t *room, fs_error *error)
{
    const fs_lists *around = &s->mesh->corner_elements;
    const fs_index first = followers->start[s->kept_count];
    const size_t most =
        first + (size_t)FS_MAX_CORNERS * (around->start[corner + 1] - around->start[corner]);
    if (most > *room) {
        fs_index *items = FS_NEW(pool, fs_index, *room = 2 * most);
        FS_CHECK_MEMORY(pool, error);
        followers->items = memcpy(items, followers->items, (size_t)first * sizeof *items);
    }
    s->states[corner] = KEPT;
    const fs_index end = first + list_followers(s, corner, followers->items + first);
    for (fs_index k = first; k < end; k++) {
        const fs_index other = followers->items[k];
        s->states[other] = DROPPED;
        s->source_counts[other] = s->source_counts[other] > 0 ? 2 : 1;
    }
    s->kept[s->kept_count++] = corner;
    followers->start[s->kept_count] = end;
    return FS_OK;
}

// Fronts start at a body's own corners if it has any, so that its faces are kept.
static fs_status select_corners(fs_pool *pool, selection *s, fs_lists *followers, fs_error *error)
{
    const fs_index count = s->mesh->corner_count, *start = s->mesh->corner_elements.start;
    size_t room = 4 * (size_t)count;
    *followers = (fs_lists){0, FS_NEW(pool, fs_index, count + 1), FS_NEW(pool, fs_index, room)};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index corner = 0; corner < count; corner++)
        if (s->states[corner] == KEPT)
            FS_TRY(keep(pool, s, corner, followers, &room, error));
    for (int pass = 0; pass < 2; pass++)
        for (fs_index seed = 0; seed < count; seed++) {
            if (pass == 1 || start[seed + 1] - start[seed] == 1)
                put_in_front(s, seed);
            while (s->front_start < s->front_end) {
                const fs_index corner = s->front[s->front_start++];
                if (s->states[corner] != IN_FRONT)
                    continue;
                FS_TRY(keep(pool, s, corner, followers, &room, error));
                advance_front(s, corner, true);
            }
        }
    // A corner with one source lies between none, as on the last face of an odd number of layers.
    for (fs_index corner = 0; corner < count; corner++)
        if (s->states[corner] == DROPPED && s->source_counts[corner] < 2)
            FS_TRY(keep(pool, s, corner, followers, &room, error));
    followers->count = s->kept_count;
    return FS_OK;
}

static void look_at_elements(selection *s, bool is_second_level)
{
    const fs_mesh *mesh = s->mesh;
    for (const fs_element_block *b = mesh->blocks; b < mesh->blocks + mesh->block_count; b++) {
        const fs_index end = b->first + b->count;
        if (!fs_is_coarsened(is_second_level ? fs_type(b->type->linear) : b->type)) {
            for (fs_index e = b->first; e < end; e++)
                for (int a = 0; a < b->type->corner_count; a++)
                    s->states[fs_element_nodes(mesh, e)[a]] = KEPT;
            continue;
        }
        for (int k = 0; k < b->type->edge_count; k++)
            for (int side = 0; side < 2; side++)
                s->adjacent[b->type->id][b->type->edges[k][side]] |= 1U
                                                                     << b->type->edges[k][1 - side];
#pragma omp parallel for
        for (fs_index e = b->first; e < end; e++)
            s->nodes->is_stretched[e] = join_short_edges(mesh, e, s->near[e]);
    }
}

fs_status fs_choose_coarse_nodes(fs_pool *pool, const fs_terms *terms, bool is_second_level,
                                 fs_coarse_nodes *nodes, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = terms->step->model->mesh;
    const fs_index count = mesh->corner_count;
    *nodes = (fs_coarse_nodes){FS_NEW(pool, bool, count),
                               .is_stretched = FS_NEW(pool, bool, mesh->element_count)};
    if (terms->step->model->material_count > 1) {
        nodes->stiffness = FS_NEW(pool, float, mesh->element_count);
        nodes->stiffest = FS_NEW(pool, float, count);
    }
    selection s = {mesh,
                   nodes,
                   FS_NEW(&scratch, corner_sets, mesh->element_count),
                   .states = FS_NEW(&scratch, uint8_t, count),
                   .source_counts = FS_NEW(&scratch, uint8_t, count),
                   .last_source = FS_NEW(&scratch, fs_index, count),
                   .front = FS_NEW(&scratch, fs_index, count),
                   .kept = FS_NEW(&scratch, fs_index, count)};
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    if (nodes->stiffness)
        weigh_elements(terms, nodes);
    look_at_elements(&s, is_second_level);

    fs_lists followers, *near = &nodes->near_kept;
    FS_TRY(select_corners(&scratch, &s, &followers, error));
    FS_TRY(fs_lists_transpose(pool, &followers, count, near, NULL, error));
#pragma omp parallel for
    for (fs_index corner = 0; corner < count; corner++) {
        nodes->is_kept[corner] = s.states[corner] == KEPT;
        for (fs_index k = near->start[corner]; k < near->start[corner + 1]; k++)
            near->items[k] = s.kept[near->items[k]];
    }
    return FS_OK;
}

// A grid keeps an eighth of its corners, and a thin or unstructured mesh more.
fs_index fs_expect_coarse_nodes(const fs_mesh *mesh)
{
    double kept = 0;
    for (const fs_element_block *b = mesh->blocks; b < mesh->blocks + mesh->block_count; b++)
        kept += (fs_is_coarsened(b->type) ? 0.2 : 1) * b->count;
    return (fs_index)ceil(kept / mesh->element_count * mesh->corner_count);
}
