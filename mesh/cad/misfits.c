#include "mesh/cad/misfits.h"

#include "mesh/refine/patch.h"
#include "mesh/select/edge_side.h"

#include <stdlib.h>

// Shares of the length of the edges at a site. A few misfit at any size: at the tip of a cone, or
// where two faces part tangentially.
static const double NEGLIGIBLE_ON_CURVE = 0.04, NEGLIGIBLE_ON_FACE = 0.01, NEGLIGIBLE_TURNS = 0.002;

// Of the normal over a patch: beyond the first the patch is useless, and the second is aimed at.
static const double WIDEST_TURN = 115 * FS_DEGREE, FITTING_TURN = 85 * FS_DEGREE;

// Of a fourth difference, as a share of its edge: a circle has 0.016 over a right angle, and 0.002
// over half of that. The second is for the quarters of a patch.
static const double WIDEST_WRINKLE = 0.02, WIDEST_IN_QUARTER = 0.005;

typedef struct {
    double length, misfit_length;
    double log_size_sum; // weighted by length
    fs_vector3 position;
} tally;

static void count_edge(tally *at, fs_vector3 middle, double length, double size)
{
    at->length += length;
    if (!(size < length))
        return;
    at->misfit_length += length;
    at->log_size_sum += length * log(size);
    at->position = middle;
}

static double bulge_of(fs_vector3 first, fs_vector3 second, fs_vector3 middle)
{
    return fs_length(fs_subtract(middle, fs_scale(0.5, fs_add(first, second))));
}

// The least height of the element's faces.
static double width_of(const fs_index nodes[], const fs_vector3 x[])
{
    double width = INFINITY;
    for (int left_out = 0; left_out < 4; left_out++) {
        const fs_vector3 origin = x[nodes[(left_out + 1) % 4]],
                         a = fs_subtract(x[nodes[(left_out + 2) % 4]], origin),
                         b = fs_subtract(x[nodes[(left_out + 3) % 4]], origin);
        const double longest = fmax(fmax(fs_length(a), fs_length(b)), fs_length(fs_subtract(a, b)));
        width = fmin(width, fs_length(fs_cross(a, b)) / longest);
    }
    return width;
}

// A triangle folds when an edge bulges by a quarter of its height, and the bulge grows with the
// square of the length.
static double size_against_fold(double length, double bulge, double width)
{
    return bulge < width / 10 ? length : length * fmax(0.1, fmin(0.7, sqrt(width / 5 / bulge)));
}

// A fold at a curve is blamed on that, since the face beside it may be large. One at a vertex of
// the geometry is passed over.
static void count_folds(const fs_mesh *mesh, const fs_vector3 x[], fs_index element,
                        tally by_site[])
{
    const fs_element_type *type = fs_type(FS_TET10);
    const fs_index *nodes = fs_element_nodes(mesh, element), *middles = nodes + type->corner_count;
    const int32_t *sites = mesh->cad_sites;
    bool is_at_vertex = false, is_at_curve = false;
    for (int edge = 0; edge < type->edge_count; edge++)
        for (int end = 0; sites[middles[edge]] != 0 && end < 2; end++) {
            is_at_vertex |= sites[nodes[type->edges[edge][end]]] == 0;
            is_at_curve |= sites[nodes[type->edges[edge][end]]] > 0;
        }
    for (int edge = 0; !is_at_vertex && edge < type->edge_count; edge++) {
        const fs_index a = nodes[type->edges[edge][0]], b = nodes[type->edges[edge][1]],
                       middle = middles[edge];
        if (sites[middle] == 0)
            continue;
        const double length = fs_length(fs_subtract(x[a], x[b])),
                     bulge = bulge_of(x[a], x[b], x[middle]),
                     shift = fs_length(fs_subtract(x[middle], mesh->positions[middle])),
                     size = shift > 1e-3 * bulge
                                ? size_against_fold(length, bulge, width_of(nodes, x))
                                : length;
        count_edge(&by_site[sites[middle]], x[middle], length,
                   sites[middle] < 0 && is_at_curve ? length : size);
        for (int end = 0; sites[middle] < 0 && end < 2; end++)
            if (sites[end ? b : a] > 0)
                count_edge(&by_site[sites[end ? b : a]], x[middle], length, size);
    }
}

// An arc of radius r that turns through an angle bulges by r (1 - cos(angle / 2)).
static void count_turns(const fs_surface_patch *patch, tally *of_face)
{
    static const double CORNERS[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        MIDDLES[3][3] = {{0.5, 0.5, 0}, {0, 0.5, 0.5}, {0.5, 0, 0.5}};
    fs_vector3 x[3], normals[3];
    for (int a = 0; a < 3; a++) {
        x[a] = fs_patch_position(patch, CORNERS[a]);
        normals[a] = fs_patch_normal(patch, CORNERS[a]);
    }
    for (int a = 0, b = 1; a < 3; a++, b = (a + 1) % 3) {
        const fs_vector3 middle = fs_patch_position(patch, MIDDLES[a]),
                         normal = fs_patch_normal(patch, MIDDLES[a]);
        const double cosine = fs_dot(normals[a], normals[b]),
                     length = fs_length(fs_subtract(x[a], x[b])),
                     bulge = fabs(
                         fs_dot(normal, fs_subtract(middle, fs_scale(0.5, fs_add(x[a], x[b]))))),
                     radius = bulge / (1 - sqrt((1 + fmax(cosine, -1)) / 2));
        // A folded patch turns too, but within its face.
        const bool turns = cosine < cos(WIDEST_TURN) && fs_dot(normal, normals[a]) > -0.5 &&
                           fs_dot(normal, normals[b]) > -0.5 && bulge > length / 50;
        count_edge(of_face, middle, length,
                   turns ? fmin(2 * radius * sin(FITTING_TURN / 2), 0.8 * length) : length);
    }
}

// Where the curvature changes much along an edge, as at the tip of a slim ellipse, the patch misses
// the surface between its points. Their fourth difference shows that.
static void count_wrinkles(const fs_surface_patch *patch, double widest, tally *of_face)
{
    static const int STARTS[3][2] = {{0, 0}, {FS_PATCH_DEGREE, 0}, {0, FS_PATCH_DEGREE}},
                     STEPS[3][2] = {{1, 0}, {-1, 1}, {0, -1}}, WEIGHTS[] = {1, -4, 6, -4, 1};
    const fs_vector3 normal = fs_patch_normal(patch, (double[]){1.0 / 3, 1.0 / 3, 1.0 / 3});
    for (int a = 0; a < 3; a++) {
        fs_vector3 x[FS_PATCH_DEGREE + 1];
        double difference = 0;
        for (int i = 0; i <= FS_PATCH_DEGREE; i++) {
            x[i] = patch->points[fs_patch_point(STARTS[a][0] + i * STEPS[a][0],
                                                STARTS[a][1] + i * STEPS[a][1])];
            difference += WEIGHTS[i] * fs_dot(normal, fs_subtract(x[i], x[0]));
        }
        const double length = fs_length(fs_subtract(x[FS_PATCH_DEGREE], x[0]));
        count_edge(of_face, x[FS_PATCH_DEGREE / 2], length,
                   length * (fabs(difference) > widest * length ? 0.5 : 1));
    }
}

static void keep_misfit(const tally *at, int32_t site, double negligible, fs_misfits *misfits)
{
    if (at->misfit_length <= negligible * at->length)
        return;
    misfits->items[misfits->count++] = (fs_misfit){site, exp(at->log_size_sum / at->misfit_length)};
    misfits->position = at->position;
}

fs_status fs_find_misfits(fs_pool *pool, const fs_mesh *mesh, const fs_vector3 true_positions[],
                          fs_misfits *misfits, fs_error *error)
{
    FS_SCRATCH(scratch);
    int32_t last = 0;
    for (fs_index node = 0; node < mesh->node_count; node++)
        last = FS_MAX(last, abs(mesh->cad_sites[node]));
    tally *folds = FS_NEW(&scratch, tally, 2 * (size_t)last + 1),
          *turns = FS_NEW(&scratch, tally, (size_t)last + 1),
          *wrinkles = FS_NEW(&scratch, tally, (size_t)last + 1);
    *misfits = (fs_misfits){.items = FS_NEW(pool, fs_misfit, 4 * (size_t)last + 2)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        count_folds(mesh, true_positions, element, folds + last);
    for (const fs_surface_patch *p = mesh->patches; p && p < mesh->patches + mesh->patch_count; p++)
        if (p->cad_face > 0 && p->cad_face <= last) {
            count_turns(p, &turns[p->cad_face]);
            for (int k = 0; k < (p->quarters ? 4 : 1); k++)
                count_wrinkles(p->quarters ? &p->quarters[k] : p,
                               p->quarters ? WIDEST_IN_QUARTER : WIDEST_WRINKLE,
                               &wrinkles[p->cad_face]);
        }
    for (int32_t k = 1; k <= last; k++) {
        keep_misfit(&folds[last + k], k, NEGLIGIBLE_ON_CURVE, misfits);
        keep_misfit(&folds[last - k], -k, NEGLIGIBLE_ON_FACE, misfits);
        keep_misfit(&turns[k], -k, NEGLIGIBLE_TURNS, misfits);
        const int count = misfits->count;
        keep_misfit(&wrinkles[k], -k, NEGLIGIBLE_TURNS, misfits);
        misfits->items[count].is_wrinkle = misfits->count > count;
    }
    return FS_OK;
}
