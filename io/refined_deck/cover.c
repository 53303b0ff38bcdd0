#include "io/refined_deck/cover.h"

#include "mesh/topology.h"

typedef struct {
    fs_pool *pool;
    const fs_lineage *lineage;
    const fs_loading *loading;
    fs_cover *cover;
    bool *is_on_outside; // for each node of the first mesh
    bool *is_integrated; // for each of the fine one: the piece of an edge around it
} search;

fs_cell_nodes fs_nodes_of_cell(const fs_lineage *lineage, const fs_loaded_cell *cell)
{
    fs_cell_nodes found = {cell->count};
    for (int a = 0; a < cell->count; a++) {
        found.nodes[a] = cell->corners[a];
        for (int b = 0; b < a; b++) {
            found.nodes[found.count] = fs_given_middle(lineage, cell->corners[a], cell->corners[b]);
            found.count += found.nodes[found.count] >= 0;
        }
    }
    const bool is_quadratic = found.count == cell->count * (cell->count + 1) / 2;
    found.deciding = is_quadratic && cell->count > 2 ? cell->count : 0;
    return found;
}

// A component of a load on a curved face may vanish along one edge, and a bending load along any
// line.
static bool is_covered(const search *s, const fs_cell_nodes *cell)
{
    int loaded = 0, across = 0;
    for (int i = cell->deciding; i < cell->count; i++) {
        const fs_loading loading = s->loading[cell->nodes[i]];
        if (loading < (cell->deciding > 0 ? FS_LOADED_ACROSS : FS_LOADED_WITH_ZERO))
            return false;
        loaded += loading == FS_LOADED;
        across += loading == FS_LOADED_ACROSS;
    }
    return loaded >= (across > 0 ? 2 : 1);
}

static fs_quadrature rule_for(int corner_count)
{
    static const fs_quadrature_point GAUSS[] = {
        {5.0 / 18, {0.8872983346207417, 0.1127016653792583}},
        {8.0 / 18, {0.5, 0.5}},
        {5.0 / 18, {0.1127016653792583, 0.8872983346207417}}};
    return corner_count == 2 ? (fs_quadrature){3, GAUSS}
                             : fs_type(corner_count == 3 ? FS_TRI6 : FS_TET10)->precise;
}

// Length, area or volume, up to a factor. nodes[a][b] lies between the corners a and b.
static double stretch_at(const fs_mesh *mesh, int count, fs_index nodes[4][4], const double point[])
{
    const fs_vector3 *x = mesh->positions;
    fs_vector3 slopes[4] = {0}; // along each L
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++)
            slopes[a] = fs_add_scaled(slopes[a], 4 * point[b] - (a == b),
                                      fs_subtract(x[nodes[a][b]], x[nodes[0][0]]));
    const fs_vector3 along = fs_subtract(slopes[1], slopes[0]),
                     normal = fs_cross(along, fs_subtract(slopes[2], slopes[0]));
    return count == 2   ? fs_length(along)
           : count == 3 ? fs_length(normal)
                        : fabs(fs_dot(normal, fs_subtract(slopes[3], slopes[0])));
}

static fs_status integrate_piece(const search *s, const fs_index piece[], fs_loaded_cell *cell,
                                 fs_load_layer *layer)
{
    const int count = cell->count;
    fs_index nodes[4][4] = {0};
    double weights[4][4] = {0}; // of the cell's corners in the piece's
    for (int a = 0; a < count; a++)
        for (int b = 0; b < count; b++) {
            nodes[a][b] = a == b ? piece[a] : fs_middle_node(s->lineage->fine, piece[a], piece[b]);
            weights[a][b] = fs_corner_weight(s->lineage, piece[a], cell->corners[b]);
        }
    if (count == 2 && s->is_integrated[nodes[0][1]])
        return FS_OK;
    s->is_integrated[nodes[0][1]] |= count == 2;

    double integrals[4][4][4] = {0};
    const fs_quadrature rule = rule_for(count);
    for (const fs_quadrature_point *at = rule.points; at < rule.points + rule.count; at++) {
        const double *point = at->point,
                     measure = at->weight * stretch_at(s->lineage->fine, count, nodes, point);
        double linear[4] = {0};
        for (int k = 0; k < count * count; k++)
            linear[k % count] += point[k / count] * weights[k / count][k % count];
        for (int k = 0; k < count * count; k++) {
            const int a = k / count, b = k % count;
            const double shape = a == b ? point[a] * (2 * point[a] - 1) : 4 * point[a] * point[b];
            cell->overlaps[a][b] += measure * linear[a] * linear[b];
            for (int c = 0; c < count; c++)
                integrals[a][b][c] += measure * shape * linear[c];
        }
    }
    for (int a = 0; a < count; a++)
        for (int b = 0; b <= a; b++)
            for (int c = 0; c < count; c++)
                FS_APPEND(s->pool, s->lineage->error, layer->shares,
                          (fs_load_share){nodes[a][b], cell->corners[c], integrals[a][b][c]});
    return FS_OK;
}

// The cell between those of an element's corners whose bits are set.
static fs_loaded_cell cell_of(const fs_mesh *mesh, fs_index element, unsigned corner_bits)
{
    fs_loaded_cell cell = {0};
    for (int a = 0; a < 4; a++)
        if (corner_bits >> a & 1)
            cell.corners[cell.count++] = fs_element_nodes(mesh, element)[a];
    return cell;
}

// A cell joins if it is covered, and has a load that no earlier layer takes.
static fs_status try_cell(const search *s, fs_index element, unsigned corner_bits,
                          fs_load_layer *layer)
{
    const fs_lists *parts = &s->lineage->parts;
    const fs_load_layer **takers = s->cover->takers;
    fs_loaded_cell cell = cell_of(s->lineage->first, element, corner_bits);
    const fs_cell_nodes own = fs_nodes_of_cell(s->lineage, &cell);
    bool has_own_load = false;
    for (int i = own.deciding; i < own.count; i++)
        has_own_load |= !takers[own.nodes[i]] || takers[own.nodes[i]] == layer;
    if (!has_own_load || !is_covered(s, &own))
        return FS_OK;
    for (int i = 0; i < own.count; i++)
        takers[own.nodes[i]] = takers[own.nodes[i]] ? takers[own.nodes[i]] : layer;
    for (fs_index k = parts->start[element], piece[4]; k < parts->start[element + 1]; k++)
        if (fs_find_piece(s->lineage->fine, parts->items[k], cell.count, cell.corners, piece))
            FS_TRY(integrate_piece(s, piece, &cell, layer));
    FS_APPEND(s->pool, s->lineage->error, layer->cells, cell);
    return FS_OK;
}

static fs_status try_cells_of(const search *s, fs_index element, int kind)
{
    const fs_element_type *type = fs_type(FS_TET10);
    fs_load_layer *layer = &s->cover->layers[kind];
    if (kind == FS_IN_ELEMENTS)
        return try_cell(s, element, 15, layer);
    for (int edge = 0; kind == FS_ON_EDGES && edge < type->edge_count; edge++)
        FS_TRY(
            try_cell(s, element, 1U << type->edges[edge][0] | 1U << type->edges[edge][1], layer));
    for (int side = 0; kind != FS_ON_EDGES && side < type->side_count; side++) {
        const fs_index neighbour = s->lineage->first->neighbours[element][side];
        if (kind == FS_ON_OUTER_FACES ? neighbour < 0 : neighbour > element)
            FS_TRY(try_cell(s, element, type->sides[side].corner_bits, layer));
    }
    return FS_OK;
}

// Loads on faces may happen to cover an element, but not one with a node inside the part.
static bool is_body_load(const search *s, const fs_index elements[], size_t count)
{
    const fs_mesh *mesh = s->lineage->first;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (fs_face face = {element, 0}; face.side < 4; face.side++) {
            fs_index nodes[FS_MAX_FACE_NODES];
            if (mesh->neighbours[element][face.side] < 0)
                for (int a = fs_face_nodes(mesh, face, nodes); a-- > 0;)
                    s->is_on_outside[nodes[a]] = true;
        }
    for (size_t k = 0; k < count; k++) {
        const fs_loaded_cell cell = cell_of(mesh, elements[k], 15);
        const fs_cell_nodes own = fs_nodes_of_cell(s->lineage, &cell);
        for (int i = own.deciding; i < own.count; i++)
            if (!s->is_on_outside[own.nodes[i]] && is_covered(s, &own))
                return true;
    }
    return false;
}

fs_status fs_find_cover(fs_pool *pool, const fs_lineage *lineage, const fs_loading loading[],
                        fs_cover *cover)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = lineage->first;
    *cover = (fs_cover){.takers = FS_NEW(pool, const fs_load_layer *, mesh->node_count)};
    const search s = {pool,
                      lineage,
                      loading,
                      cover,
                      FS_NEW(&scratch, bool, mesh->node_count),
                      FS_NEW(&scratch, bool, lineage->fine->node_count)};
    FS_CHECK_MEMORY(pool, lineage->error);
    FS_CHECK_MEMORY(&scratch, lineage->error);
    FS_GROWING(fs_index) near = {0};
    for (fs_index element = 0; element < mesh->element_count; element++) {
        int loaded = 0;
        for (int a = 0; a < mesh->nodes_per_element; a++)
            loaded += loading[fs_element_nodes(mesh, element)[a]] == FS_LOADED;
        if (loaded > 0)
            FS_APPEND(&scratch, lineage->error, near, element);
    }
    for (int kind = is_body_load(&s, near.items, near.count) ? FS_IN_ELEMENTS : FS_ON_OUTER_FACES;
         kind < FS_LAYER_COUNT; kind++)
        for (size_t k = 0; k < near.count; k++)
            FS_TRY(try_cells_of(&s, near.items[k], kind));
    return FS_OK;
}
