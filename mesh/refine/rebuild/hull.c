#include "mesh/refine/rebuild/hull.h"

#include "base/disjoint_sets.h"
#include "mesh/measure.h"
#include "mesh/select/cad_edge.h"
#include "mesh/select/edge_kind.h"
#include "mesh/topology.h"

// Of an edge's length: a mid-edge node that is nearer to the chord may be off by rounding alone.
static const double LEAST_BULGE = 2e-3;

// Between the facets of a round inner surface. A chamfer turns by more.
static const double WIDEST_INNER_ANGLE = 41 * FS_DEGREE;

// Sums of hashes tell sets of groups apart, however many of them overlap.
static void hash_groups(const fs_mesh *mesh, uint64_t of_elements[], uint64_t of_faces[][4])
{
    for (fs_index element = 0; mesh->material_numbers && element < mesh->element_count; element++)
        of_elements[element] = fs_hash((uint64_t)mesh->material_numbers[element] << 32);
    for (int g = 0; g < mesh->group_count; g++) {
        const fs_group *group = &mesh->groups[g];
        const uint64_t hash = fs_hash((uint64_t)g + 1);
        for (fs_index k = 0; group->dimension == 3 && k < group->count; k++)
            of_elements[group->members[k]] += hash;
        for (fs_index k = 0; group->dimension == 2 && k < group->count; k++) {
            fs_face faces[2];
            const fs_index *corners = group->members + fs_group_width(group) * (size_t)k;
            for (int i = fs_find_faces(mesh, corners, faces, 2); i-- > 0;)
                of_faces[faces[i].element][faces[i].side] += hash;
        }
    }
}

static fs_hull_facet facet_of(const fs_mesh *mesh, fs_face face, uint64_t groups)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face_nodes(mesh, face, nodes);
    const fs_vector3 *x = mesh->positions;
    fs_hull_facet facet = {face, .across = {-1, -1, -1}, .groups = groups,
                           .is_inner = mesh->neighbours[face.element][face.side] >= 0};
    for (int k = 0; k < 6; k++)
        facet.nodes[k] = nodes[k];
    for (int k = 0; k < 3; k++)
        facet.size = fmax(facet.size, fs_length(fs_subtract(x[nodes[k]], x[nodes[(k + 1) % 3]])));
    facet.normal = fs_unit(
        fs_cross(fs_subtract(x[nodes[1]], x[nodes[0]]), fs_subtract(x[nodes[2]], x[nodes[0]])));
    return facet;
}

// Only counts, unless the hull has room for its facets.
static void list_facets(fs_hull *hull, const uint64_t of_elements[], uint64_t of_faces[][4])
{
    hull->count = 0;
    for (fs_index element = 0; element < hull->mesh->element_count; element++)
        for (int side = 0; side < 4; side++) {
            const fs_index other = hull->mesh->neighbours[element][side];
            const uint64_t groups = of_faces[element][side];
            if (other >= 0 &&
                (other <= element || (groups == 0 && of_elements[other] == of_elements[element])))
                continue;
            if (hull->facets)
                hull->facets[hull->count] = facet_of(hull->mesh, (fs_face){element, side}, groups);
            hull->count++;
        }
}

// From the most digits that a coordinate has. Single precision is the least that is assumed.
static double find_rounding(const fs_hull *hull)
{
    enum { FEWEST_DIGITS = 5, MOST_DIGITS = 8 };
    int digits = FEWEST_DIGITS;
    double largest = 0;
    for (fs_index i = 0; i < hull->count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const double x = fabs(fs_component(fs_facet_position(hull, &hull->facets[i], 0), axis));
            largest = fmax(largest, x);
            while (x > 1e-9 && digits < MOST_DIGITS &&
                   fabs(remainder(x * pow(10, digits - ceil(log10(x))), 1)) > 1e-6)
                digits++;
        }
    // A minus sign may take the place of a digit.
    return largest * pow(10, 1 + (hull->mesh->has_few_digits && digits < MOST_DIGITS) - digits);
}

static bool follows_curves(const fs_hull *hull)
{
    for (const fs_hull_facet *facet = hull->facets; facet < hull->facets + hull->count; facet++)
        for (int k = 0; k < 3; k++) {
            const fs_index ends[2] = {facet->nodes[k], facet->nodes[(k + 1) % 3]};
            if (fs_length(fs_offset_from_edge(hull->mesh, ends, facet->nodes[3 + k])) >
                LEAST_BULGE * facet->size + hull->rounding)
                return true;
        }
    return false;
}

// The facet that goes on over an edge, smoothly or not. Inner ones end where they meet others.
static fs_index facet_beyond(const fs_hull *hull, fs_index own, int edge)
{
    const fs_hull_facet *facet = &hull->facets[own];
    int count;
    const fs_index *around = fs_facets_at_edge(hull, facet->nodes[3 + edge], &count);
    if (count == 2 && hull->facets[around[0]].is_inner == hull->facets[around[1]].is_inner)
        return around[around[0] == own];
    if (facet->is_inner)
        return -1;
    const fs_face next = fs_outer_face_across(hull->mesh, facet->face, facet->nodes[edge],
                                              facet->nodes[(edge + 1) % 3]);
    for (fs_index k = 0; k < count; k++)
        if (hull->facets[around[k]].face.element == next.element &&
            hull->facets[around[k]].face.side == next.side)
            return around[k];
    return -1;
}

static bool runs_on(const fs_hull *hull, const fs_hull_facet *facet, int edge,
                    const fs_hull_facet *next)
{
    const fs_mesh *mesh = hull->mesh;
    const fs_index a = facet->nodes[edge], b = facet->nodes[(edge + 1) % 3];
    if (!facet->is_inner)
        return fs_meet_smoothly(mesh, facet->face, next->face, a, b);
    const fs_edge_side own = fs_edge_side_at(mesh, facet->face, a, b),
                       other = fs_edge_side_at(mesh, next->face, a, b);
    return hull->true_nodes == 6 ? fabs(fs_dot(own.normal, other.normal)) > cos(FS_SHARP_ANGLE)
                                 : -fs_dot(own.away, other.away) > cos(WIDEST_INNER_ANGLE);
}

// A sheet of inner facets is jagged if it breaks at over a third of its edges.
static fs_status link_facets(fs_hull *hull, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_index *sheets = FS_NEW(&scratch, fs_index, hull->count),
             *excess = FS_NEW(&scratch, fs_index, hull->count),
             *sheet_excess = FS_NEW(&scratch, fs_index, hull->count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < hull->count; i++)
        sheets[i] = i;
    for (fs_index i = 0; i < hull->count; i++)
        for (int edge = 0; edge < 3; edge++) {
            const fs_index j = facet_beyond(hull, i, edge);
            if (j < i)
                continue;
            fs_hull_facet *facet = &hull->facets[i], *next = &hull->facets[j];
            const bool is_smooth = runs_on(hull, facet, edge, next);
            fs_unite(sheets, i, j);
            excess[i] += is_smooth ? -1 : 2;
            for (int k = 0; is_smooth && k < 3; k++)
                if (next->nodes[3 + k] == facet->nodes[3 + edge]) {
                    facet->across[edge] = j;
                    next->across[k] = i;
                }
        }
    for (fs_index i = 0; i < hull->count; i++)
        sheet_excess[fs_root_of(sheets, i)] += excess[i];
    for (fs_index i = 0; i < hull->count; i++)
        hull->facets[i].is_jagged =
            hull->facets[i].is_inner && sheet_excess[fs_root_of(sheets, i)] >= 0;
    return FS_OK;
}

fs_status fs_find_hull(fs_pool *pool, const fs_mesh *mesh, fs_hull *hull, fs_error *error)
{
    FS_SCRATCH(scratch);
    uint64_t *of_elements = FS_NEW(&scratch, uint64_t, mesh->element_count),
             (*of_faces)[4] = FS_NEW(&scratch, uint64_t[4], mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    hash_groups(mesh, of_elements, of_faces);
    *hull = (fs_hull){mesh};
    list_facets(hull, of_elements, of_faces);
    hull->facets = FS_NEW(pool, fs_hull_facet, hull->count);
    const fs_lists edges = {hull->count, .items = FS_NEW(&scratch, fs_index[3], hull->count),
                            .length = 3};
    FS_CHECK_MEMORY(pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    list_facets(hull, of_elements, of_faces);
    for (fs_index k = 0; k < 3 * hull->count; k++)
        edges.items[k] = hull->facets[k / 3].nodes[3 + k % 3] - mesh->corner_count;
    FS_TRY(fs_lists_transpose(pool, &edges, mesh->node_count - mesh->corner_count,
                              &hull->edge_facets, NULL, error));
    hull->rounding = find_rounding(hull);
    hull->true_nodes = follows_curves(hull) ? 6 : 3;
    return link_facets(hull, error);
}

static bool is_listed(const fs_index items[], int count, fs_index item)
{
    while (count > 0 && items[count - 1] != item)
        count--;
    return count > 0;
}

void fs_begin_vicinity(const fs_hull *hull, fs_index facet, fs_vicinity *near)
{
    near->count = near->node_count = 0;
    fs_add_to_vicinity(hull, facet, near);
}

void fs_add_to_vicinity(const fs_hull *hull, fs_index facet, fs_vicinity *near)
{
    if (near->count == FS_MOST_NEAR_FACETS || is_listed(near->facets, near->count, facet))
        return;
    near->facets[near->count++] = facet;
    for (int k = 0; k < hull->true_nodes; k++) {
        const fs_index node = hull->facets[facet].nodes[k];
        if (!is_listed(near->nodes, near->node_count, node)) {
            near->nodes[near->node_count] = node;
            near->points[near->node_count++] = hull->mesh->positions[node];
        }
    }
}

void fs_widen_vicinity(const fs_hull *hull, int node_count, fs_vicinity *near)
{
    const fs_mesh *mesh = hull->mesh;
    for (int k = 0; k < near->count && near->node_count < node_count; k++)
        for (int edge = 0; edge < 3; edge++) {
            const fs_hull_facet *facet = &hull->facets[near->facets[k]];
            const fs_index next = facet->across[edge];
            if (next >= 0 && !hull->facets[next].surface &&
                !(mesh->cad_sites && !facet->is_inner &&
                  fs_is_on_cad_curve(mesh, facet->nodes[edge], facet->nodes[(edge + 1) % 3])))
                fs_add_to_vicinity(hull, next, near);
        }
}
