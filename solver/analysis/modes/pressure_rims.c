// The skew part of the stiffness of a pressure p is the integral of p t . (u x v) / 2 along the
// rim, whose tangent is t. It vanishes where a direction across the rim is fixed.
#include "solver/analysis/modes/pressure_rims.h"

#include "base/disjoint_sets.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/equations.h"
#include "solver/constraints/symmetry.h"
#include "solver/model/constrained_node.h"

#include <stdlib.h>

// Neighbouring faces whose pressures differ by a larger share have a rim between them.
static const double LARGEST_STEP = 0.25;

// An angle that rounded coordinates explain, and a weight of a relation that counts for nothing.
static const double TILT = 1e-3, LEAST_WEIGHT = 1e-3;

// Of the square of a rim's length: a smaller cap has no direction.
static const double LEAST_CAP = 1e-5;

// Items with equal keys meet: faces at an edge, or the edges of a patch at a node.
typedef struct {
    fs_index key[2], item;
} meeting;

typedef struct {
    fs_index nodes[3], face;
} rim_edge;

// Free edges that hang together.
typedef struct {
    fs_vector3 apex, area;
    double length;
    unsigned mirrors; // at which it ends
    int end_count;    // elsewhere
} rim;

typedef struct {
    fs_pool *pool;
    const fs_step *step;
    const fs_pressed_face *faces;
    fs_index face_count;
    fs_index *patches; // for each face, one nearer to the first of its patch
    FS_GROWING(rim_edge) edges;
} survey;

static int nodes_on_edge(const fs_index nodes[3])
{
    return nodes[2] < 0 ? 2 : 3;
}

static int compare_meetings(const void *left, const void *right)
{
    const meeting *a = left, *b = right;
    return a->key[0] != b->key[0]   ? a->key[0] - b->key[0]
           : a->key[1] != b->key[1] ? a->key[1] - b->key[1]
                                    : a->item - b->item;
}

static bool meets_next(const meeting list[], size_t count, size_t i)
{
    return i + 1 < count && list[i].key[0] == list[i + 1].key[0] &&
           list[i].key[1] == list[i + 1].key[1];
}

static double mean_pressure(const survey *s, fs_index face)
{
    const fs_quadrature rule = fs_side_of(s->step->model->mesh, s->faces[face].face)->type->precise;
    double mean = 0;
    for (int q = 0; q < rule.count; q++)
        mean += rule.points[q].weight * s->faces[face].pressures[q];
    return mean;
}

static bool are_alike(const survey *s, fs_index a, fs_index b)
{
    const double p = mean_pressure(s, a), q = mean_pressure(s, b);
    return fabs(p - q) <= LARGEST_STEP * fmax(fabs(p), fabs(q));
}

// Sides are numbered through the faces, with FS_MAX_FACE_CORNERS places for each.
static rim_edge edge_of(const survey *s, fs_index side)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    const fs_index face = side / FS_MAX_FACE_CORNERS, k = side % FS_MAX_FACE_CORNERS;
    const int corners = fs_side_of(s->step->model->mesh, s->faces[face].face)->corner_count,
              count = fs_face_nodes(s->step->model->mesh, s->faces[face].face, nodes);
    return (rim_edge){
        {nodes[k], nodes[(k + 1) % corners], count > corners ? nodes[corners + k] : -1}, face};
}

static fs_status find_patches(survey *s, fs_error *error)
{
    meeting *sides = FS_NEW(s->pool, meeting, FS_MAX_FACE_CORNERS * (size_t)s->face_count);
    s->patches = FS_NEW(s->pool, fs_index, s->face_count);
    FS_CHECK_MEMORY(s->pool, error);
    size_t count = 0;
    for (fs_index face = 0; face < s->face_count; face++) {
        s->patches[face] = face;
        for (int k = 0; k < fs_side_of(s->step->model->mesh, s->faces[face].face)->corner_count;
             k++) {
            const fs_index side = FS_MAX_FACE_CORNERS * face + k;
            const rim_edge edge = edge_of(s, side);
            const fs_index from = edge.nodes[0], to = edge.nodes[1];
            sides[count++] = (meeting){{FS_MIN(from, to), FS_MAX(from, to)}, side};
        }
    }
    qsort(sides, count, sizeof *sides, compare_meetings);
    for (size_t i = 0; i < count; i++) {
        const fs_index face = sides[i].item / FS_MAX_FACE_CORNERS;
        if (meets_next(sides, count, i) &&
            are_alike(s, face, sides[i + 1].item / FS_MAX_FACE_CORNERS))
            fs_unite(s->patches, face, sides[++i].item / FS_MAX_FACE_CORNERS);
        else
            FS_APPEND(s->pool, error, s->edges, edge_of(s, sides[i].item));
    }
    return FS_OK;
}

static bool is_fixed_across(const fs_step *step, fs_index node, fs_vector3 tangent)
{
    const fs_constrained_node *constrained =
        fs_find_constrained(step->constrained, step->constrained_count, node);
    int count = 0;
    double along = 0;
    for (int d = 0; constrained && d < constrained->count; d++)
        if (constrained->supports[d] >= 0) {
            count++;
            along = fs_dot(constrained->directions[d], tangent);
        }
    return count > 1 || (count == 1 && fabs(along) <= TILT);
}

// The surface goes on where a tie joins one rim to another.
static void mark_seams(const fs_equations *equations, const bool is_on_rim[], bool is_on_seam[])
{
    for (size_t i = 0; i < equations->relations.count; i++) {
        const fs_relation *relation = &equations->relations.items[i];
        for (fs_index j = 0; is_on_rim[relation->node] && j < relation->master_count; j++)
            if (is_on_rim[relation->masters[j]] &&
                (relation->has_blocks || fabs(relation->weights[j]) > LEAST_WEIGHT))
                is_on_seam[relation->node] = is_on_seam[relation->masters[j]] = true;
    }
}

static fs_status keep_free_edges(survey *s, fs_error *error)
{
    const fs_step *step = s->step;
    const fs_model *model = step->model;
    const fs_vector3 *positions = model->mesh->positions;
    bool *is_on_rim = FS_NEW(s->pool, bool, fs_model_node_count(model));
    bool *is_on_seam = FS_NEW(s->pool, bool, fs_model_node_count(model));
    FS_CHECK_MEMORY(s->pool, error);
    for (size_t i = 0; i < s->edges.count; i++)
        for (int a = 0; a < nodes_on_edge(s->edges.items[i].nodes); a++)
            is_on_rim[s->edges.items[i].nodes[a]] = true;
    mark_seams(model->equations, is_on_rim, is_on_seam);
    size_t kept = 0;
    for (size_t i = 0; i < s->edges.count; i++) {
        const fs_index *nodes = s->edges.items[i].nodes;
        const fs_vector3 tangent = fs_unit(fs_subtract(positions[nodes[1]], positions[nodes[0]]));
        bool is_fixed = true, is_seam = true;
        for (int a = 0; a < nodes_on_edge(nodes); a++) {
            is_fixed &= is_fixed_across(step, nodes[a], tangent);
            is_seam &= is_on_seam[nodes[a]];
        }
        if (!is_fixed && !is_seam)
            s->edges.items[kept++] = s->edges.items[i];
    }
    s->edges.count = kept;
    return FS_OK;
}

static fs_vector3 normal_of(const survey *s, fs_index face)
{
    return fs_unit(fs_face_normal(s->step->model->mesh, s->faces[face].face,
                                  fs_face_centre(s->step->model->mesh, s->faces[face].face)));
}

// Marks the first face of each flat patch with a free rim.
static void mark_own_caps(const survey *s, bool is_own_cap[])
{
    for (size_t i = 0; i < s->edges.count; i++)
        is_own_cap[fs_root_of(s->patches, s->edges.items[i].face)] = true;
    for (fs_index face = 0; face < s->face_count; face++) {
        const fs_index patch = fs_root_of(s->patches, face);
        if (is_own_cap[patch])
            is_own_cap[patch] =
                fs_length(fs_subtract(normal_of(s, face), normal_of(s, patch))) <= TILT;
    }
}

// Joins the edges into rims, and puts the apex of each cap between the rim's ends.
static fs_status trace_rims(const survey *s, fs_index sets[], rim rims[], fs_error *error)
{
    const size_t count = 2 * s->edges.count;
    meeting *ends = FS_NEW(s->pool, meeting, count);
    FS_CHECK_MEMORY(s->pool, error);
    for (fs_index end = 0; (size_t)end < count; end++) {
        const rim_edge *edge = &s->edges.items[end / 2];
        ends[end] = (meeting){{fs_root_of(s->patches, edge->face), edge->nodes[end % 2]}, end / 2};
        sets[end / 2] = end / 2;
        rims[end / 2].apex = s->step->model->mesh->positions[edge->nodes[0]];
    }
    qsort(ends, count, sizeof *ends, compare_meetings);
    for (size_t i = 0; i < count; i++)
        if (meets_next(ends, count, i))
            fs_unite(sets, ends[i].item, ends[i + 1].item);
    for (size_t i = 0; i < count; i++) {
        if (meets_next(ends, count, i) || (i > 0 && meets_next(ends, count, i - 1)))
            continue;
        rim *own = &rims[fs_root_of(sets, ends[i].item)];
        const fs_vector3 end = s->step->model->mesh->positions[ends[i].key[1]];
        const unsigned mirrors = fs_mirrors_through(s->step->model, end);
        own->mirrors |= mirrors;
        if (mirrors == 0)
            own->apex =
                fs_add_scaled(own->apex, 1.0 / ++own->end_count, fs_subtract(end, own->apex));
    }
    return FS_OK;
}

// Adds the triangles from the apex to the edge. With its mirror images, they have no area across a
// mirror.
static void add_to_cap(const survey *s, const rim_edge *edge, rim *own)
{
    const fs_vector3 *positions = s->step->model->mesh->positions,
                     apex = fs_onto_mirrors(s->step->model, own->mirrors, own->apex),
                     from = fs_subtract(positions[edge->nodes[0]], apex),
                     to = fs_subtract(positions[edge->nodes[1]], apex),
                     middle =
                         edge->nodes[2] >= 0 ? fs_subtract(positions[edge->nodes[2]], apex) : from;
    own->length += fs_length(fs_subtract(to, from));
    own->area = fs_add_scaled(own->area, 0.5, fs_add(fs_cross(from, middle), fs_cross(middle, to)));
    for (int i = 0; i < fs_mirror_count(s->step->model); i++) {
        const fs_vector3 normal = s->step->model->symmetry->axes[i];
        if (own->mirrors >> i & 1)
            own->area = fs_add_scaled(own->area, -fs_dot(own->area, normal), normal);
    }
}

static fs_status list_capped_edges(fs_pool *pool, const survey *s, const bool is_own_cap[],
                                   fs_capped_edges *capped, fs_error *error)
{
    const size_t count = s->edges.count;
    fs_index *sets = FS_NEW(s->pool, fs_index, count);
    rim *rims = FS_NEW(s->pool, rim, count);
    meeting *by_rim = FS_NEW(s->pool, meeting, count);
    FS_CHECK_MEMORY(s->pool, error);
    FS_TRY(trace_rims(s, sets, rims, error));
    for (fs_index i = 0; (size_t)i < count; i++) {
        by_rim[i] = (meeting){{fs_root_of(sets, i)}, i};
        add_to_cap(s, &s->edges.items[i], &rims[fs_root_of(sets, i)]);
    }
    qsort(by_rim, count, sizeof *by_rim, compare_meetings);
    for (size_t i = 0; i < count; i++) {
        const rim_edge *edge = &s->edges.items[by_rim[i].item];
        const rim *own = &rims[by_rim[i].key[0]];
        if (is_own_cap[fs_root_of(s->patches, edge->face)] ||
            !(fs_length(own->area) > LEAST_CAP * own->length * own->length))
            continue;
        fs_capped_edge listed = {nodes_on_edge(edge->nodes),
                                 .pressure = mean_pressure(s, edge->face), fs_unit(own->area),
                                 own->mirrors, !meets_next(by_rim, count, i)};
        for (int a = 0; a < listed.node_count; a++) {
            listed.nodes[a] = edge->nodes[a];
            listed.positions[a] = s->step->model->mesh->positions[edge->nodes[a]];
        }
        FS_APPEND(pool, error, *capped, listed);
    }
    return FS_OK;
}

fs_status fs_cap_free_rims(fs_pool *pool, const fs_step *step, fs_pressed_faces *pressed,
                           fs_capped_edges *capped, fs_error *error)
{
    FS_SCRATCH(scratch);
    survey s = {&scratch, step, pressed->items, (fs_index)pressed->count};
    bool *is_own_cap = FS_NEW(&scratch, bool, s.face_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(find_patches(&s, error));
    FS_TRY(keep_free_edges(&s, error));
    mark_own_caps(&s, is_own_cap);
    FS_TRY(list_capped_edges(pool, &s, is_own_cap, capped, error));
    pressed->count = 0;
    for (fs_index face = 0; face < s.face_count; face++)
        if (!is_own_cap[fs_root_of(s.patches, face)])
            pressed->items[pressed->count++] = pressed->items[face];
    return FS_OK;
}
