#include "solver/fem/stencil.h"

#include "mesh/incidence.h"

// Beyond this sum of magnitudes, extrapolating would do more harm than a false strain under
// rotation.
static const double LARGEST_EXTRAPOLATION = 2;
// An offset of this share of an element is rounding, as is such a weight.
static const double NEGLIGIBLE = 1e-5;

// The ends of an element's edge, and two more corners that have an edge to the first.
static void span_tetrahedron(const fs_mesh *mesh, fs_index element, const fs_index ends[2],
                             fs_index corners[4])
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    corners[0] = ends[0];
    corners[1] = ends[1];
    for (int k = 0, count = 2; k < type->edge_count && count < 4; k++) {
        const fs_index a = nodes[type->edges[k][0]], b = nodes[type->edges[k][1]];
        if ((a == ends[0] || b == ends[0]) && a != ends[1] && b != ends[1])
            corners[count++] = a == ends[0] ? b : a;
    }
}

// The barycentric coordinates of an offset. Returns the sum of their magnitudes.
static double offset_coordinates(const fs_mesh *mesh, const fs_index corners[4], fs_vector3 offset,
                                 double coordinates[4])
{
    fs_vector3 edges[3];
    for (int k = 0; k < 3; k++)
        edges[k] = fs_subtract(mesh->positions[corners[k + 1]], mesh->positions[corners[0]]);
    const double determinant = fs_dot(edges[0], fs_cross(edges[1], edges[2]));
    coordinates[0] = 0;
    double sum = 0;
    for (int k = 0; k < 3; k++) {
        coordinates[k + 1] =
            fs_dot(offset, fs_cross(edges[(k + 1) % 3], edges[(k + 2) % 3])) / determinant;
        coordinates[0] -= coordinates[k + 1];
        sum += fabs(coordinates[k + 1]);
    }
    return sum + fabs(coordinates[0]);
}

// A node off its chord takes the linear field of the best-placed element at its edge.
void fs_mid_edge_stencil(const fs_mesh *mesh, fs_index node, bool is_linear, fs_stencil *stencil)
{
    const fs_index *ends = mesh->edge_ends[node - mesh->corner_count];
    stencil->count = 2;
    for (int k = 0; k < 2; k++) {
        stencil->corners[k] = ends[k];
        stencil->weights[k] = 0.5;
    }
    if (!is_linear)
        return;
    const fs_vector3 start = mesh->positions[ends[0]];
    const fs_vector3 offset = fs_add_scaled(fs_subtract(mesh->positions[node], start), -0.5,
                                            fs_subtract(mesh->positions[ends[1]], start));
    double least = LARGEST_EXTRAPOLATION;
    const fs_lists *around = &mesh->corner_elements;
    for (fs_index k = around->start[ends[0]]; k < around->start[ends[0] + 1]; k++) {
        const fs_index element = around->items[k];
        if (fs_place_in_element(mesh, fs_element_nodes(mesh, element), node) < 0)
            continue;
        fs_index corners[4] = {0};
        double coordinates[4];
        span_tetrahedron(mesh, element, ends, corners);
        const double size = offset_coordinates(mesh, corners, offset, coordinates);
        if (!mesh->curved[element] || size < NEGLIGIBLE) {
            stencil->count = 2;
            stencil->weights[0] = stencil->weights[1] = 0.5;
            return;
        }
        if (!(size < least))
            continue;
        least = size;
        stencil->count = 4;
        for (int a = 0; a < 4; a++) {
            stencil->corners[a] = corners[a];
            stencil->weights[a] = coordinates[a] + (a < 2 ? 0.5 : 0);
        }
    }
}

// A corner's sources as seen from it. The first weights fall with the distance; the sources that
// are added to span space start with none.
typedef struct {
    fs_vector3 origin, offsets[FS_MOST_SOURCES];
    double first_weights[FS_MOST_SOURCES];
    double reach; // the mean distance, the unit of the offsets
} neighbourhood;

// Changes the first weights by the least, so that their mean position is the corner's. The changes
// are y . (offset - centre), with y from the offsets' covariance. Where the sources lie in a line
// or a plane, a trace of the identity keeps that regular; y then points along what they lack.
static bool fit_weights(const neighbourhood *n, fs_stencil *s, fs_vector3 *y)
{
    const double trace = 1e-9;
    fs_vector3 centre = {0}, miss = {0}, rows[3] = {{trace, 0, 0}, {0, trace, 0}, {0, 0, trace}};
    for (int k = 0; k < s->count; k++) {
        centre = fs_add_scaled(centre, 1.0 / s->count, n->offsets[k]);
        miss = fs_add_scaled(miss, -n->first_weights[k], n->offsets[k]);
        s->weights[k] = n->first_weights[k];
    }
    if (fs_dot(miss, miss) < NEGLIGIBLE * NEGLIGIBLE)
        return true;
    for (int k = 0; k < s->count; k++) {
        const fs_vector3 d = fs_subtract(n->offsets[k], centre);
        rows[0] = fs_add_scaled(rows[0], d.x, d);
        rows[1] = fs_add_scaled(rows[1], d.y, d);
        rows[2] = fs_add_scaled(rows[2], d.z, d);
    }
    // Cholesky's method, which unlike Cramer's rule keeps the small pivots' digits.
    const double l10 = rows[0].y / rows[0].x, l20 = rows[0].z / rows[0].x,
                 d1 = rows[1].y - l10 * rows[0].y, l21 = (rows[1].z - l10 * rows[0].z) / d1,
                 d2 = rows[2].z - l20 * rows[0].z - l21 * l21 * d1, f1 = miss.y - l10 * miss.x;
    y->z = (miss.z - l20 * miss.x - l21 * f1) / d2;
    y->y = f1 / d1 - l21 * y->z;
    y->x = miss.x / rows[0].x - l10 * y->y - l20 * y->z;
    double change = 0;
    for (int k = 0; k < s->count; k++) {
        const double own = fs_dot(*y, fs_subtract(n->offsets[k], centre));
        s->weights[k] += own;
        change += fabs(s->weights[k]);
    }
    // The trace leaves trace * y of the miss.
    return change < 0.8 * LARGEST_EXTRAPOLATION && trace * fs_length(*y) < NEGLIGIBLE;
}

// Adds the source of the element's corners that reaches farthest along y, for its distance.
static bool add_source(const fs_mesh *mesh, const fs_coarse_nodes *nodes, fs_index element,
                       fs_vector3 y, neighbourhood *n, fs_stencil *s)
{
    const fs_lists *near = &nodes->near_kept;
    const fs_index *corners = fs_element_nodes(mesh, element);
    fs_index best = -1;
    double most = 0;
    for (int a = 0; a < fs_element_type_of(mesh, element)->corner_count; a++) {
        const bool is_kept = nodes->is_kept[corners[a]];
        const fs_index *first = is_kept ? &corners[a] : near->items + near->start[corners[a]],
                       *end = is_kept ? first + 1 : near->items + near->start[corners[a] + 1];
        for (const fs_index *source = first; source < end; source++) {
            const fs_vector3 d = fs_subtract(mesh->positions[*source], n->origin);
            const double along = fs_dot(d, y), square = fs_dot(d, d);
            bool is_better = along * along > most * square;
            for (int k = 0; k < s->count && is_better; k++)
                is_better = s->corners[k] != *source;
            if (is_better) {
                best = *source;
                most = along * along / square;
            }
        }
    }
    if (best < 0)
        return false;
    n->offsets[s->count] = fs_scale(1 / n->reach, fs_subtract(mesh->positions[best], n->origin));
    n->first_weights[s->count] = 0;
    s->corners[s->count++] = best;
    return true;
}

static void drop_negligible_weights(fs_stencil *s)
{
    int count = 0;
    double sum = 0;
    for (int k = 0; k < s->count; k++)
        if (fabs(s->weights[k]) > 0.1 * NEGLIGIBLE) {
            s->corners[count] = s->corners[k];
            sum += s->weights[count++] = s->weights[k];
        }
    s->count = count;
    for (int k = 0; k < count; k++)
        s->weights[k] /= sum;
}

static void take_near_sources(const fs_mesh *mesh, const fs_index sources[], neighbourhood *n,
                              fs_stencil *s)
{
    double sum = 0;
    for (int k = 0; k < s->count; k++) {
        s->corners[k] = sources[k];
        n->offsets[k] = fs_subtract(mesh->positions[sources[k]], n->origin);
        sum += n->first_weights[k] = 1 / fs_length(n->offsets[k]);
    }
    n->reach = s->count / sum;
    for (int k = 0; k < s->count; k++) {
        n->offsets[k] = fs_scale(1 / n->reach, n->offsets[k]);
        n->first_weights[k] /= sum;
    }
}

bool fs_corner_stencil(const fs_mesh *mesh, const fs_coarse_nodes *nodes, fs_index corner,
                       bool is_linear, fs_stencil *stencil)
{
    const fs_lists *near = &nodes->near_kept, *around = &mesh->corner_elements;
    const int count = stencil->count = near->start[corner + 1] - near->start[corner];
    if (count < 2 || count > FS_MOST_SOURCES)
        return false;
    neighbourhood n;
    fs_vector3 lacking, y;
    n.origin = mesh->positions[corner];
    take_near_sources(mesh, near->items + near->start[corner], &n, stencil);
    bool fits = fit_weights(&n, stencil, &lacking);
    if (!fits && !is_linear) {
        for (int k = 0; k < count; k++)
            stencil->weights[k] = n.first_weights[k];
        return true;
    }
    for (fs_index k = around->start[corner]; k < around->start[corner + 1] && !fits; k++) {
        stencil->count = count;
        y = lacking;
        while (!fits && stencil->count < FS_MIN(count + 2, FS_MOST_SOURCES) &&
               fs_follows_element(nodes, corner, around->items[k]) &&
               add_source(mesh, nodes, around->items[k], y, &n, stencil))
            fits = fit_weights(&n, stencil, &y);
    }
    if (fits)
        drop_negligible_weights(stencil);
    return fits;
}
