#include "solver/analysis/modes/rim_stiffness.h"

#include "base/blocks.h"
#include "solver/constraints/symmetry.h"

enum { POINTS = 3 }; // of Gauss's rule on an edge

typedef struct {
    double caps, springs;
} shares;

// At 1, springs would outweigh any cap. More also keeps a ring of flat section from turning inside
// out.
static const shares SHARES[] = {[FS_WITH_CAPS] = {1, 0}, [FS_WITH_SPRINGS] = {0, 4}};

typedef struct {
    const fs_capped_edge *edge;
    double values[3];    // of the shape functions
    fs_vector3 weighted; // the tangent, times half the pressure and the point's length
} rim_point;

// The points are numbered through the edges. Along each, r runs from -1 to 1.
static rim_point point_of(fs_capped_edges capped, size_t number)
{
    const fs_capped_edge *edge = &capped.items[number / POINTS];
    const int q = (int)(number % POINTS) - 1;
    const double r = q * sqrt(0.6), bend = edge->node_count == 3, middle = bend * (1 - r * r),
                 slopes[3] = {bend * r - 0.5, bend * r + 0.5, -2 * bend * r},
                 weight = edge->pressure / 2 * (q == 0 ? 8 : 5) / 9;
    rim_point at = {edge, {(1 - r - middle) / 2, (1 + r - middle) / 2, middle}};
    for (int a = 0; a < 3; a++)
        at.weighted = fs_add_scaled(at.weighted, weight * slopes[a], edge->positions[a]);
    return at;
}

static fs_vector3 motion_at(const rim_point *at, const fs_vector3 x[])
{
    fs_vector3 u = {0};
    for (int a = 0; a < at->edge->node_count; a++)
        u = fs_add_scaled(u, at->values[a], x[at->edge->nodes[a]]);
    return u;
}

// A cap with the normal n has the energy of the integral of p (u . n) (u . t x n) / 2 along its
// rim. That is exact for a rigid motion.
static fs_vector3 force_at(const rim_point *at, shares of, fs_vector3 u)
{
    const fs_vector3 normal = at->edge->normal, across = fs_cross(at->weighted, normal),
                     of_cap = fs_add_scaled(fs_scale(fs_dot(normal, u), across), fs_dot(across, u),
                                            normal),
                     of_springs = fs_length(at->weighted) > 0
                                      ? fs_cross(at->weighted, fs_cross(u, fs_unit(at->weighted)))
                                      : (fs_vector3){0};
    return fs_add_scaled(fs_scale(of.caps, of_cap), of.springs, of_springs);
}

static void add_to_matrix(const rim_point *at, shares of, fs_block_matrix *matrix)
{
    const fs_capped_edge *edge = at->edge;
    for (int k = 0; k < 3; k++) {
        const fs_vector3 force = force_at(at, of, fs_axis(k));
        for (int a = 0; a < edge->node_count; a++)
            for (int b = 0; b < edge->node_count; b++)
                fs_block_add_outer(
                    fs_block(matrix,
                             fs_block_position(&matrix->pattern, edge->nodes[a], edge->nodes[b])),
                    fs_scale(at->values[a] * at->values[b], force), fs_axis(k));
    }
}

void fs_add_cap_stiffness(fs_capped_edges capped, fs_block_matrix *matrix)
{
    for (size_t i = 0; i < POINTS * capped.count; i++) {
        const rim_point at = point_of(capped, i);
        add_to_matrix(&at, SHARES[FS_WITH_CAPS], matrix);
    }
}

void fs_set_rim_form(fs_capped_edges capped, fs_rim_form form, fs_block_matrix *matrix)
{
    for (size_t i = 0; i < POINTS * capped.count; i++) {
        const rim_point at = point_of(capped, i);
        const shares from = SHARES[at.edge->form], to = SHARES[form];
        add_to_matrix(&at, (shares){to.caps - from.caps, to.springs - from.springs}, matrix);
    }
    for (size_t i = 0; i < capped.count; i++)
        capped.items[i].form = form;
}

static void add_forces(fs_capped_edges capped, bool is_free, const fs_vector3 x[],
                       fs_vector3 forces[])
{
    for (size_t i = 0; i < POINTS * capped.count; i++) {
        const rim_point at = point_of(capped, i);
        const fs_index *nodes = at.edge->nodes;
        const fs_vector3 u = motion_at(&at, x),
                         force = fs_subtract(is_free ? fs_cross(u, at.weighted)
                                                     : force_at(&at, SHARES[FS_WITH_CAPS], u),
                                             force_at(&at, SHARES[at.edge->form], u));
        for (int a = 0; a < at.edge->node_count; a++)
            forces[nodes[a]] = fs_add_scaled(forces[nodes[a]], at.values[a], force);
    }
}

void fs_add_free_rim_forces(fs_capped_edges capped, const fs_vector3 x[], fs_vector3 forces[])
{
    add_forces(capped, true, x, forces);
}

void fs_add_capped_rim_forces(fs_capped_edges capped, const fs_vector3 x[], fs_vector3 forces[])
{
    add_forces(capped, false, x, forces);
}

// The mean over one rim, and over the mirror images that complete it.
static fs_vector3 translation_of(const fs_model *model, fs_capped_edges rim, const fs_vector3 x[])
{
    fs_vector3 sum = {0};
    double weight = 0;
    for (size_t i = 0; i < POINTS * rim.count; i++) {
        const rim_point at = point_of(rim, i);
        sum = fs_add_scaled(sum, fs_length(at.weighted), motion_at(&at, x));
        weight += fs_length(at.weighted);
    }
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_vector3 normal = model->symmetry->axes[i],
                         across = fs_scale(fs_dot(sum, normal), normal);
        if (rim.items->mirrors >> i & 1)
            sum = model->family >> i & 1 ? across : fs_subtract(sum, across);
    }
    return weight > 0 ? fs_scale(1 / weight, sum) : sum;
}

static void add_work_of_rim(const fs_model *model, fs_capped_edges rim, double factor,
                            const fs_vector3 x[], fs_rim_work *work)
{
    const fs_vector3 translation = translation_of(model, rim, x);
    for (size_t i = 0; i < POINTS * rim.count; i++) {
        const rim_point at = point_of(rim, i);
        const fs_vector3 u = motion_at(&at, x), rest = fs_subtract(u, translation),
                         normal = at.edge->normal, across = fs_cross(at.weighted, normal);
        work->of_caps += 2 * factor * fs_dot(u, normal) * fs_dot(u, across);
        work->of_sway += 2 * factor * fs_dot(rest, normal) * fs_dot(translation, across);
        work->of_shape += 2 * fabs(factor) * fs_length(at.weighted) * fs_dot(rest, rest);
    }
}

void fs_add_rim_work(const fs_model *model, fs_capped_edges capped, double factor,
                     const fs_vector3 x[], fs_rim_work *work)
{
    for (size_t first = 0, i = 0; i < capped.count; i++)
        if (capped.items[i].is_last) {
            add_work_of_rim(
                model, (fs_capped_edges){.items = capped.items + first, .count = i + 1 - first},
                factor, x, work);
            first = i + 1;
        }
}
