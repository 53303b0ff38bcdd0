// Summed over the faces at a dependent node j, the mortar condition reads D(j) c(j) = row(j) . u,
// where c is the coefficient in Bernstein's basis: u itself at a corner, and 2 u - (ua + ub) / 2 at
// the middle of an edge a-b.
//
// A node that is barely covered, or taken by another interface, stays free. Its condition is added
// to that of a dependent neighbour, its heir, so that the dual functions still sum to 1.
#include "solver/constraints/mortar/weights.h"

#include "solver/constraints/mortar/gap.h"
#include "solver/constraints/mortar/projection.h"

#include <omp.h>

// Of a basis function's integral over one face. Below it, the weights would extrapolate far.
static const double LEAST_COVER = 0.2;

// A node that leads or follows in one interface follows in no later one, so that none comes to
// follow itself.
enum { UNUSED, LEADS, FOLLOWS };

enum { NO_HEIR = -1, FARTHEST_HEIR = 3 };

typedef struct {
    fs_index first, count; // of its overlaps
    fs_index nodes[6];     // in the interface's list
    double covered[6];
} dependent_face;

typedef struct {
    fs_index node;
    double covered;
    fs_index heir; // itself if it is dependent
    int steps;     // from its heir, in faces
} face_node;

typedef struct {
    const fs_mortar *mortar;
    fs_overlaps overlaps;
    fs_mortar_block *blocks;
    int nodes_per_face;
    fs_index face_count, node_count;
    dependent_face *faces;
    face_node *nodes;
    fs_lists conditions; // that each node holds, as 6 * face + place in it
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
    for (int a = face->node_count - 3; a < face->node_count; a++)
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
        *face = (dependent_face){.first = i, .count = 1};
        for (int a = 0; a < tie->nodes_per_face; a++) {
            const fs_index node = overlap->dependent->nodes[a];
            if (places[node] == 0) {
                tie->nodes[tie->node_count++] = (face_node){.node = node, .heir = NO_HEIR};
                places[node] = tie->node_count;
            }
            face->nodes[a] = places[node] - 1;
        }
    }
    for (fs_index i = 0; i < tie->node_count; i++)
        places[tie->nodes[i].node] = 0;
}

static void mark_masters(const interface *tie)
{
    for (fs_index i = 0; i < tie->overlaps.count; i++)
        for (int a = 0; a < tie->nodes_per_face; a++)
            raise_role(tie->mortar, tie->overlaps.items[i].master->nodes[a], LEADS);
}

static void choose_dependent_nodes(const interface *tie)
{
    for (fs_index f = 0; f < tie->face_count; f++) {
        const dependent_face *face = &tie->faces[f];
        const double whole = tie->overlaps.items[face->first].dependent->area / tie->nodes_per_face;
        for (int a = 0; a < tie->nodes_per_face; a++) {
            face_node *node = &tie->nodes[face->nodes[a]];
            node->covered += face->covered[a];
            if (face->covered[a] >= LEAST_COVER * whole && tie->mortar->roles[node->node] < LEADS) {
                node->heir = face->nodes[a];
                tie->mortar->roles[node->node] = FOLLOWS;
            }
        }
    }
}

// The best covered of the nearest. In a 6-node face only mid-edge nodes inherit, so that no corner
// depends on another dependent node.
static void choose_heirs(const interface *tie, const dependent_face *face, int steps)
{
    for (int b = tie->nodes_per_face - 3; b < tie->nodes_per_face; b++) {
        const face_node *neighbour = &tie->nodes[face->nodes[b]];
        if (neighbour->heir == NO_HEIR || neighbour->steps == steps)
            continue;
        for (int a = 0; a < tie->nodes_per_face; a++) {
            face_node *node = &tie->nodes[face->nodes[a]];
            if (node->heir == NO_HEIR ||
                (node->steps == steps &&
                 tie->nodes[neighbour->heir].covered > tie->nodes[node->heir].covered)) {
                node->heir = neighbour->heir;
                node->steps = steps;
            }
        }
    }
}

static fs_status assign_conditions(fs_pool *pool, interface *tie, fs_tied_area *area,
                                   fs_error *error)
{
    for (int steps = 1; steps <= FARTHEST_HEIR; steps++)
        for (fs_index f = 0; f < tie->face_count; f++)
            choose_heirs(tie, &tie->faces[f], steps);
    const fs_lists holders = {6 * tie->face_count,
                              .items = FS_NEW(pool, fs_index, 6 * tie->face_count), .length = 1};
    FS_CHECK_MEMORY(pool, error);
    for (fs_index k = 0; k < holders.count; k++) {
        const dependent_face *face = &tie->faces[k / 6];
        const fs_index heir =
            k % 6 < tie->nodes_per_face ? tie->nodes[face->nodes[k % 6]].heir : NO_HEIR;
        holders.items[k] = heir == NO_HEIR ? tie->node_count : heir;
        *(heir == NO_HEIR ? &area->left_out : &area->tied) += face->covered[k % 6];
    }
    return fs_lists_transpose(pool, &holders, tie->node_count + 1, &tie->conditions, NULL, error);
}

// Adds factor / D times the rows of the conditions that a dependent node holds.
static void add_rows(const interface *tie, fs_index own, double factor, fs_weighted_sum *sum)
{
    const double scale = factor / tie->nodes[own].covered;
    for (fs_index k = tie->conditions.start[own]; k < tie->conditions.start[own + 1]; k++) {
        const dependent_face *face = &tie->faces[tie->conditions.items[k] / 6];
        const int a = tie->conditions.items[k] % 6;
        for (fs_index i = face->first; i < face->first + face->count; i++)
            for (int b = 0; b < tie->nodes_per_face; b++)
                fs_add_weight(sum, tie->overlaps.items[i].master->nodes[b],
                              scale * tie->blocks[i].values[a][b]);
    }
}

// Adds factor times the displacement at both ends of an edge; `middle` is 3, 4 or 5.
static void add_edge_ends(const interface *tie, const dependent_face *face, int middle,
                          double factor, fs_weighted_sum *sum)
{
    for (int end = 0; end < 2; end++) {
        const fs_index corner = face->nodes[(middle + end) % 3];
        if (tie->nodes[corner].heir == corner)
            add_rows(tie, corner, factor, sum);
        else
            fs_add_weight(sum, tie->nodes[corner].node, factor);
    }
}

static void add_displacement(const interface *tie, fs_index own, fs_weighted_sum *sum)
{
    const bool is_middle = tie->nodes[own].node >= tie->mortar->mesh->corner_count;
    const double factor = is_middle ? 0.5 : 1;
    add_rows(tie, own, factor, sum);
    bool lacks_ends = is_middle;
    for (fs_index k = tie->conditions.start[own]; k < tie->conditions.start[own + 1]; k++) {
        const dependent_face *face = &tie->faces[tie->conditions.items[k] / 6];
        const int a = tie->conditions.items[k] % 6;
        if (face->nodes[a] == own) {
            if (lacks_ends)
                add_edge_ends(tie, face, a, 0.25, sum);
            lacks_ends = false;
            continue;
        }
        // An inherited condition brings D c of its free node.
        const double share = factor * face->covered[a] / tie->nodes[own].covered;
        fs_add_weight(sum, tie->nodes[face->nodes[a]].node, a < 3 ? -share : -2 * share);
        if (a >= 3)
            add_edge_ends(tie, face, a, share / 2, sum);
    }
}

// The overlaps of the faces whose conditions a dependent node holds. Returns their number.
static fs_index list_overlaps(const interface *tie, fs_index own, const fs_overlap *list[])
{
    fs_index count = 0;
    for (fs_index k = tie->conditions.start[own]; k < tie->conditions.start[own + 1]; k++) {
        const dependent_face *face = &tie->faces[tie->conditions.items[k] / 6];
        if (k > tie->conditions.start[own] && face == &tie->faces[tie->conditions.items[k - 1] / 6])
            continue;
        for (fs_index i = face->first; i < face->first + face->count; i++)
            list[count++] = &tie->overlaps.items[i];
    }
    return count;
}

static fs_status add_relations(const interface *tie, const fs_entry *entry, fs_equations *equations,
                               fs_error *error)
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
        if (tie->nodes[own].heir != own)
            continue;
        const size_t work = (size_t)omp_get_thread_num() * (size_t)mortar->mesh->node_count;
        fs_weighted_sum sum = {0, mortar->places + work, mortar->masters + work,
                               mortar->weights + work};
        add_displacement(tie, own, &sum);
        fs_prune_sum(&sum);
        relations[own] = (fs_relation){
            .role = "tie", .entry = entry, .node = tie->nodes[own].node, .yields = true};
        const fs_overlap **list =
            lists + (size_t)omp_get_thread_num() * (size_t)tie->overlaps.count;
        fs_bridge_gap(equations->pool, mortar->mesh, list, list_overlaps(tie, own, list),
                      gap_of_facets, &sum, &relations[own]);
        fs_store_sum(equations->pool, &sum, &relations[own]);
    }
    FS_CHECK_MEMORY(equations->pool, error);
    for (fs_index own = 0; own < tie->node_count; own++) {
        if (tie->nodes[own].heir != NO_HEIR)
            raise_role(mortar, tie->nodes[own].node, LEADS);
        if (tie->nodes[own].heir == own)
            FS_TRY(fs_add_relation(equations, relations[own], error));
    }
    return FS_OK;
}

fs_status fs_tie_interface(const fs_mortar *mortar, fs_overlaps overlaps, const fs_entry *entry,
                           fs_equations *equations, fs_tied_area *area, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_index face_count = 1;
    for (fs_index i = 1; i < overlaps.count; i++)
        face_count += overlaps.items[i].dependent != overlaps.items[i - 1].dependent;
    interface tie = {mortar,
                     overlaps,
                     FS_NEW(&scratch, fs_mortar_block, overlaps.count),
                     overlaps.items[0].dependent->node_count,
                     .faces = FS_NEW(&scratch, dependent_face, face_count),
                     .nodes = FS_NEW(&scratch, face_node, 6 * face_count)};
    FS_CHECK_MEMORY(&scratch, error);
    list_faces_and_nodes(&tie);
#pragma omp parallel for schedule(dynamic, 16)
    for (fs_index f = 0; f < tie.face_count; f++) {
        dependent_face *face = &tie.faces[f];
        fs_project_face(mortar->mesh, overlaps.items + face->first, face->count, face->covered,
                        tie.blocks + face->first);
    }
    mark_masters(&tie);
    choose_dependent_nodes(&tie);
    FS_TRY(assign_conditions(&scratch, &tie, area, error));
    return add_relations(&tie, entry, equations, error);
}
