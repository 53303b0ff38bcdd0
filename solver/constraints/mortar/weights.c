// Summed over the faces at a dependent node j, the mortar condition reads D(j) c(j) = row(j) . u,
// where c is the coefficient in the basis of projection.h. At a corner it is u itself, and in the
// middle of an edge a-b, u = beta c + (1 - beta) (ua + ub) / 2.
//
// A node that is barely covered, or taken by another interface, stays free. Its condition is added
// to that of a dependent neighbour, its proxy, so that the dual functions still sum to 1.
#include "solver/constraints/mortar/weights.h"

#include "mesh/nonconforming.h"
#include "solver/constraints/mortar/gap.h"
#include "solver/constraints/mortar/projection.h"

#include <omp.h>

// Of a basis function's integral over one face. Below it, the weights would extrapolate far.
static const double LEAST_COVER = 0.2;

// A node that leads or follows in one interface follows in no later one, so that none comes to
// follow itself.
enum { UNUSED, LEADS, FOLLOWS };

enum { NO_PROXY = -1, FARTHEST_PROXY = 3 };

typedef struct {
    const fs_tie_face *own;
    fs_index first, count;             // of its overlaps
    fs_index nodes[FS_MAX_FACE_NODES]; // in the interface's list
    double covered[FS_MAX_FACE_NODES];
} dependent_face;

typedef struct {
    fs_index node;
    double beta; // 1 at a corner; 0 at a hanging node, which then has no condition
    double covered;
    fs_index proxy; // itself if it is dependent
    int steps;      // from its proxy, in faces
} face_node;

typedef struct {
    const fs_mortar *mortar;
    fs_overlaps overlaps;
    fs_mortar_block *blocks;
    fs_index face_count, node_count;
    dependent_face *faces;
    face_node *nodes;
    fs_lists conditions; // that each node holds, as FS_MAX_FACE_NODES * face + place in it
} interface;

fs_status fs_mortar_create(fs_pool *pool, const fs_mesh *mesh, fs_mortar *mortar, fs_error *error)
{
    const size_t work = (size_t)omp_get_max_threads() * (size_t)mesh->node_count;
    *mortar =
        (fs_mortar){mesh, FS_NEW(pool, uint8_t, mesh->node_count), FS_NEW(pool, fs_index, work),
                    FS_NEW(pool, double, work), FS_NEW(pool, fs_index, work)};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

bool fs_face_may_follow(const fs_mortar *mortar, const fs_tie_face *face)
{
    for (int a = face->node_count - face->corner_count; a < face->node_count; a++)
        if (mortar->roles[face->nodes[a]] < LEADS)
            return true;
    return false;
}

static void raise_role(const fs_mortar *mortar, fs_index node, uint8_t role)
{
    mortar->roles[node] = FS_MAX(mortar->roles[node], role);
}

static void list_faces_and_nodes(interface *tie)
{
    fs_index *places = tie->mortar->places; // counted from 1
    for (fs_index i = 0; i < tie->overlaps.count; i++) {
        const fs_overlap *overlap = &tie->overlaps.items[i];
        if (i > 0 && overlap->dependent == overlap[-1].dependent) {
            tie->faces[tie->face_count - 1].count++;
            continue;
        }
        dependent_face *face = &tie->faces[tie->face_count++];
        *face = (dependent_face){overlap->dependent, .first = i, .count = 1};
        for (int a = 0; a < face->own->node_count; a++) {
            const fs_index node = overlap->dependent->nodes[a];
            if (places[node] == 0) {
                tie->nodes[tie->node_count++] = (face_node){
                    node, fs_is_hanging_node(tie->mortar->mesh, node) ? 0 : 1, .proxy = NO_PROXY};
                places[node] = tie->node_count;
            }
            face->nodes[a] = places[node] - 1;
            double *beta = &tie->nodes[face->nodes[a]].beta;
            if (a >= face->own->corner_count)
                *beta = FS_MIN(*beta, fs_largest_beta(face->own));
        }
    }
    for (fs_index i = 0; i < tie->node_count; i++)
        places[tie->nodes[i].node] = 0;
}

static void mark_masters(const interface *tie)
{
    for (fs_index i = 0; i < tie->overlaps.count; i++)
        for (int a = 0; a < tie->overlaps.items[i].master->node_count; a++)
            raise_role(tie->mortar, tie->overlaps.items[i].master->nodes[a], LEADS);
}

// The mean of a node's B over a face that has no taper.
static double mean_of_function(const fs_tie_face *face, int place, double beta)
{
    if (place >= face->corner_count)
        return beta / 3;
    return face->node_count > face->corner_count ? 1.0 / 6 : 1.0 / face->corner_count;
}

static void choose_dependent_nodes(const interface *tie)
{
    for (fs_index f = 0; f < tie->face_count; f++) {
        const dependent_face *face = &tie->faces[f];
        for (int a = 0; a < face->own->node_count; a++) {
            face_node *node = &tie->nodes[face->nodes[a]];
            node->covered += face->covered[a];
            const double whole = face->own->area * mean_of_function(face->own, a, node->beta);
            if (whole > 0 && face->covered[a] >= LEAST_COVER * whole &&
                tie->mortar->roles[node->node] < LEADS) {
                node->proxy = face->nodes[a];
                tie->mortar->roles[node->node] = FOLLOWS;
            }
        }
    }
}

// The best covered of the nearest. In a quadratic face only mid-edge nodes inherit, and a corner
// never inherits from one of those, so that no corner depends on another dependent node.
static void choose_proxies(const interface *tie, const dependent_face *face, int steps)
{
    const fs_tie_face *own = face->own;
    for (int b = own->node_count - own->corner_count; b < own->node_count; b++) {
        const face_node *neighbour = &tie->nodes[face->nodes[b]];
        if (neighbour->proxy == NO_PROXY || neighbour->steps == steps)
            continue;
        for (int a = 0; a < face->own->node_count; a++) {
            face_node *node = &tie->nodes[face->nodes[a]];
            if (node->beta == 0)
                continue;
            if (node->proxy == NO_PROXY ||
                (node->steps == steps &&
                 tie->nodes[neighbour->proxy].covered > tie->nodes[node->proxy].covered)) {
                node->proxy = neighbour->proxy;
                node->steps = steps;
            }
        }
    }
}

static fs_status assign_conditions(fs_pool *pool, interface *tie, fs_tied_area *area,
                                   fs_error *error)
{
    for (int steps = 1; steps <= FARTHEST_PROXY; steps++)
        for (fs_index f = 0; f < tie->face_count; f++)
            choose_proxies(tie, &tie->faces[f], steps);
    const fs_lists holders = {FS_MAX_FACE_NODES * tie->face_count,
                              .items = FS_NEW(pool, fs_index, FS_MAX_FACE_NODES * tie->face_count),
                              .length = 1};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index k = 0; k < holders.count; k++) {
        const dependent_face *face = &tie->faces[k / FS_MAX_FACE_NODES];
        const fs_index proxy = k % FS_MAX_FACE_NODES < face->own->node_count
                                   ? tie->nodes[face->nodes[k % FS_MAX_FACE_NODES]].proxy
                                   : NO_PROXY;
        holders.items[k] = proxy == NO_PROXY ? tie->node_count : proxy;
        *(proxy == NO_PROXY ? &area->left_out : &area->tied) +=
            face->covered[k % FS_MAX_FACE_NODES];
    }
    return fs_lists_transpose(pool, &holders, tie->node_count + 1, &tie->conditions, NULL, error);
}

// Adds factor / D times the rows of the conditions that a dependent node holds.
static void add_rows(const interface *tie, fs_index own, double factor, fs_weighted_sum *sum)
{
    const double scale = factor / tie->nodes[own].covered;
    for (fs_index k = tie->conditions.start[own]; k < tie->conditions.start[own + 1]; k++) {
        const dependent_face *face = &tie->faces[tie->conditions.items[k] / FS_MAX_FACE_NODES];
        const int a = tie->conditions.items[k] % FS_MAX_FACE_NODES;
        for (fs_index i = face->first; i < face->first + face->count; i++)
            for (int b = 0; b < tie->overlaps.items[i].master->node_count; b++)
                fs_add_weight(sum, tie->overlaps.items[i].master->nodes[b],
                              scale * tie->blocks[i].values[a][b]);
    }
}

static void add_displacement(const interface *tie, fs_index own, double factor,
                             fs_weighted_sum *sum);

// Adds factor times the mean displacement at the ends of a mid-edge node's edge.
static void add_edge_ends(const interface *tie, const dependent_face *face, int middle,
                          double factor, fs_weighted_sum *sum)
{
    for (int end = 0; end < 2; end++) {
        const fs_index corner = face->nodes[(middle + end) % face->own->corner_count];
        if (tie->nodes[corner].proxy == corner)
            add_displacement(tie, corner, factor / 2, sum);
        else
            fs_add_weight(sum, tie->nodes[corner].node, factor / 2);
    }
}

// Adds factor times a dependent node's displacement. That of a corner needs no edge's ends.
static void add_displacement(const interface *tie, fs_index own, double factor,
                             fs_weighted_sum *sum)
{
    const double beta = tie->nodes[own].beta;
    add_rows(tie, own, factor * beta, sum);
    bool lacks_ends = beta < 1;
    for (fs_index k = tie->conditions.start[own]; k < tie->conditions.start[own + 1]; k++) {
        const dependent_face *face = &tie->faces[tie->conditions.items[k] / FS_MAX_FACE_NODES];
        const int a = tie->conditions.items[k] % FS_MAX_FACE_NODES;
        if (face->nodes[a] == own) {
            if (lacks_ends)
                add_edge_ends(tie, face, a, factor * (1 - beta), sum);
            lacks_ends = false;
            continue;
        }
        // An inherited condition brings D c of its free node.
        const face_node *free = &tie->nodes[face->nodes[a]];
        const double share =
            factor * beta * face->covered[a] / tie->nodes[own].covered / free->beta;
        fs_add_weight(sum, free->node, -share);
        if (free->beta < 1)
            add_edge_ends(tie, face, a, share * (1 - free->beta), sum);
    }
}

// The overlaps of the faces whose conditions a dependent node holds. Returns their number.
static fs_index list_overlaps(const interface *tie, fs_index own, const fs_overlap *list[])
{
    fs_index count = 0;
    for (fs_index k = tie->conditions.start[own]; k < tie->conditions.start[own + 1]; k++) {
        const dependent_face *face = &tie->faces[tie->conditions.items[k] / FS_MAX_FACE_NODES];
        if (k > tie->conditions.start[own] &&
            face == &tie->faces[tie->conditions.items[k - 1] / FS_MAX_FACE_NODES])
            continue;
        for (fs_index i = face->first; i < face->first + face->count; i++)
            list[count++] = &tie->overlaps.items[i];
    }
    return count;
}

static fs_status add_relations(const interface *tie, const fs_entry *entry, bool has_crossings,
                               fs_equations *equations, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mortar *mortar = tie->mortar;
    fs_relation *relations = FS_NEW(&scratch, fs_relation, tie->node_count);
    const fs_overlap **lists = FS_NEW(&scratch, const fs_overlap *,
                                      (size_t)omp_get_max_threads() * (size_t)tie->overlaps.count);
    FS_CHECK_MEMORY(&scratch, error);
    const double gap_of_facets = fs_gap_of_facets(tie->overlaps);
#pragma omp parallel for schedule(dynamic, 64)
    for (fs_index own = 0; own < tie->node_count; own++) {
        if (tie->nodes[own].proxy != own)
            continue;
        const size_t work = (size_t)omp_get_thread_num() * (size_t)mortar->mesh->node_count;
        fs_weighted_sum sum = {0, mortar->places + work, mortar->masters + work,
                               mortar->weights + work};
        add_displacement(tie, own, 1, &sum);
        fs_prune_sum(&sum);
        relations[own] = (fs_relation){.role = "tie",
                                       .entry = entry,
                                       .node = tie->nodes[own].node,
                                       .yields = true,
                                       .has_crossing = has_crossings};
        const fs_overlap **list =
            lists + (size_t)omp_get_thread_num() * (size_t)tie->overlaps.count;
        fs_bridge_gap(equations->pool, mortar->mesh, list, list_overlaps(tie, own, list),
                      gap_of_facets, &sum, &relations[own]);
        fs_store_sum(equations->pool, &sum, &relations[own]);
    }
    FS_CHECK_MEMORY(equations->pool, error);
    for (fs_index own = 0; own < tie->node_count; own++) {
        if (tie->nodes[own].proxy != NO_PROXY)
            raise_role(mortar, tie->nodes[own].node, LEADS);
        if (tie->nodes[own].proxy == own)
            FS_TRY(fs_add_relation(equations, relations[own], error));
    }
    return FS_OK;
}

// Adds the masters' mean less the dependent side's, over the conditions that a node holds. Returns
// their area.
static double add_jump(const interface *tie, fs_index own, fs_weighted_sum *sum)
{
    const fs_index *first = tie->conditions.items + tie->conditions.start[own],
                   *end = tie->conditions.items + tie->conditions.start[own + 1];
    double area = 0;
    for (const fs_index *k = first; k < end; k++)
        area += tie->faces[*k / FS_MAX_FACE_NODES].covered[*k % FS_MAX_FACE_NODES];
    add_rows(tie, own, tie->nodes[own].covered / area, sum);
    for (const fs_index *k = first; k < end; k++) {
        const dependent_face *face = &tie->faces[*k / FS_MAX_FACE_NODES];
        const int a = *k % FS_MAX_FACE_NODES;
        const face_node *node = &tie->nodes[face->nodes[a]];
        const double share = face->covered[a] / area / node->beta;
        fs_add_weight(sum, node->node, -share);
        for (int b = a; b < a + 2 && node->beta < 1; b++)
            fs_add_weight(sum, face->own->nodes[b % face->own->corner_count],
                          share * (1 - node->beta) / 2);
    }
    return area;
}

static fs_status add_crossings(const interface *tie, const fs_entry *entry, double conductance,
                               fs_equations *equations, fs_error *error)
{
    for (fs_index own = 0; own < tie->node_count; own++) {
        if (tie->nodes[own].proxy != own)
            continue;
        fs_weighted_sum sum = {0, tie->mortar->places, tie->mortar->masters, tie->mortar->weights};
        const double area = add_jump(tie, own, &sum);
        fs_relation jump = {0};
        fs_store_sum(equations->pool, &sum, &jump);
        FS_CHECK_MEMORY(equations->pool, error);
        FS_APPEND(
            equations->pool, error, equations->crossings,
            (fs_crossing){entry, area, conductance, jump.master_count, jump.masters, jump.weights});
    }
    return FS_OK;
}

fs_status fs_tie_interface(const fs_mortar *mortar, fs_overlaps overlaps, const fs_entry *entry,
                           double conductance, fs_equations *equations, fs_tied_area *area,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_index face_count = 1;
    for (fs_index i = 1; i < overlaps.count; i++)
        face_count += overlaps.items[i].dependent != overlaps.items[i - 1].dependent;
    interface tie = {mortar, overlaps, FS_NEW(&scratch, fs_mortar_block, overlaps.count),
                     .faces = FS_NEW(&scratch, dependent_face, face_count),
                     .nodes = FS_NEW(&scratch, face_node, FS_MAX_FACE_NODES * face_count)};
    FS_CHECK_MEMORY(&scratch, error);
    list_faces_and_nodes(&tie);
#pragma omp parallel for schedule(dynamic, 16)
    for (fs_index f = 0; f < tie.face_count; f++) {
        dependent_face *face = &tie.faces[f];
        double betas[FS_MAX_FACE_CORNERS] = {0};
        for (int a = face->own->corner_count; a < face->own->node_count; a++)
            betas[a - face->own->corner_count] = tie.nodes[face->nodes[a]].beta;
        fs_project_face(mortar->mesh, overlaps.items + face->first, face->count, betas,
                        face->covered, tie.blocks + face->first);
    }
    mark_masters(&tie);
    choose_dependent_nodes(&tie);
    FS_TRY(assign_conditions(&scratch, &tie, area, error));
    if (conductance > 0)
        FS_TRY(add_crossings(&tie, entry, conductance, equations, error));
    return add_relations(&tie, entry, conductance > 0, equations, error);
}
