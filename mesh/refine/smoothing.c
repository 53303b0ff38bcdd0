// A tetrahedron's distortion is the sum of its squared edges to the power 3/2, over its volume, and
// 1 if it is regular. It is measured with any stretch taken out. The inner corners of distorted
// elements descend on the sum of their elements' squared distortions.
#include "mesh/refine/smoothing.h"

#include "mesh/measure.h"
#include "mesh/topology.h"

#include <string.h>

static const double OF_REGULAR = 124.7; // 6^(3/2) * 6 sqrt(2)

// The first sweeps mend the elements above the first distortion, and the rest those above the
// second.
static const double POOR = 5, SLIVER = 20;
enum { SWEEPS = 2, MOST_SWEEPS = 10, TRIALS = 4 };

// The volume is blended with that of this distortion, so that an element that is inside out has a
// finite one, which falls as it turns back.
static const double FLAT = 100;

typedef struct {
    fs_vector3 *positions;
    const fs_mesh *mesh;
    const bool *is_on_surface;
    const fs_vector3 *stretches;
    fs_lists corners, stars;
    bool *is_stirred; // for each corner: it has a new edge, or has just moved
} smoothing;

// Shrinks space along an axis of unit length, or with a factor above 1 expands it.
typedef struct {
    fs_vector3 axis;
    double factor;
} squeeze;

static squeeze squeeze_at(const smoothing *s, fs_index corner)
{
    const double square = fs_dot(s->stretches[corner], s->stretches[corner]);
    return square > 0 ? (squeeze){fs_unit(s->stretches[corner]), sqrt(1 - square)}
                      : (squeeze){.factor = 1};
}

static fs_vector3 squeezed(squeeze by, fs_vector3 v)
{
    return fs_add_scaled(v, (by.factor - 1) * fs_dot(by.axis, v), by.axis);
}

// The tangent at one end of an edge. Inner edges are going to be straight.
static fs_vector3 tangent_of(const smoothing *s, const fs_index nodes[], int from, int to)
{
    const fs_index middle = nodes[4 + fs_edge_between(fs_type(FS_TET10), from, to)];
    const fs_vector3 chord = fs_subtract(s->positions[nodes[to]], s->positions[nodes[from]]);
    return s->is_on_surface[middle]
               ? fs_add_scaled(chord, 4, fs_edge_bulge(s->mesh, nodes[from], nodes[to], middle))
               : chord;
}

// With its gradient by the squeezed position of one corner. If the opposite face is curved, the
// least Jacobian at that face's corners stands for the volume.
static double distortion_of(const smoothing *s, squeeze by, fs_index element, int place,
                            fs_vector3 position, fs_vector3 *gradient)
{
    const fs_index *nodes = fs_element_nodes(s->mesh, element);
    const int *side = fs_type(FS_TET10)->sides[place].nodes;
    fs_vector3 to[3], sum = {0};
    double squares = 0;
    bool is_curved = false;
    for (int k = 0; k < 3; k++) {
        to[k] = squeezed(by, fs_subtract(s->positions[nodes[side[k]]], position));
        sum = fs_add(sum, to[k]);
        squares += 4 * fs_dot(to[k], to[k]);
        is_curved |= s->is_on_surface[nodes[side[3 + k]]];
    }
    squares -= fs_dot(sum, sum);
    fs_vector3 normal = fs_cross(fs_subtract(to[1], to[0]), fs_subtract(to[2], to[0]));
    double jacobian = fs_dot(normal, to[0]);
    for (int k = 0; is_curved && k < 3; k++) {
        const fs_vector3 own =
            fs_cross(squeezed(by, tangent_of(s, nodes, side[k], side[(k + 1) % 3])),
                     squeezed(by, tangent_of(s, nodes, side[k], side[(k + 2) % 3])));
        if (k == 0 || fs_dot(own, to[k]) < jacobian) {
            jacobian = fs_dot(own, to[k]);
            normal = own;
        }
    }
    const double regular = squares * sqrt(squares) / OF_REGULAR, share = jacobian / 6 / regular,
                 root = sqrt(share * share + 1 / (FLAT * FLAT)), distortion = 2 / (share + root);
    *gradient = fs_scale(distortion / root, fs_add_scaled(fs_scale(1 / (6 * regular), normal),
                                                          -3 * share / squares, sum));
    return distortion;
}

static double cost_at(const smoothing *s, squeeze by, fs_index corner, fs_vector3 position,
                      fs_vector3 *gradient)
{
    double sum = 0;
    *gradient = (fs_vector3){0};
    for (fs_index k = s->stars.start[corner]; k < s->stars.start[corner + 1]; k++) {
        const fs_index element = s->stars.items[k];
        fs_vector3 own;
        const double distortion = distortion_of(
            s, by, element, fs_corner_position(s->mesh, element, corner), position, &own);
        sum += distortion * distortion;
        *gradient = fs_add_scaled(*gradient, 2 * distortion, own);
    }
    return sum;
}

// For a lone sliver, the first step adds a quarter to its height. Steps grow while they succeed.
static void move_corner(const smoothing *s, fs_index corner)
{
    const squeeze by = squeeze_at(s, corner), back = {by.axis, 1 / by.factor};
    fs_vector3 gradient, *position = &s->positions[corner];
    double cost = cost_at(s, by, corner, *position, &gradient),
           length = cost / fs_length(gradient) / 2;
    // Among elements that are inside out, the cost would also fall by running away.
    const fs_index *nodes = fs_element_nodes(s->mesh, s->stars.items[s->stars.start[corner]]);
    const double longest_step =
        fs_length(squeezed(by, fs_subtract(s->positions[nodes[*nodes == corner]], *position))) / 2;
    for (int trial = 0; trial < TRIALS && isfinite(length); trial++) {
        length = fmin(length, longest_step);
        const fs_vector3 tried =
            fs_add_scaled(*position, -length, squeezed(back, fs_unit(gradient)));
        fs_vector3 next_gradient;
        const double next = cost_at(s, by, corner, tried, &next_gradient);
        length *= next < cost ? 1.5 : 0.25;
        if (next < cost) {
            *position = tried;
            cost = next;
            gradient = next_gradient;
        }
    }
}

enum { COLOURS = 63, IDLE = COLOURS };

// Each corner takes the first colour that no neighbour has, so those of one colour can move at
// once.
static fs_index colour_of(const smoothing *s, const fs_index colours[], fs_index corner)
{
    uint64_t taken = 0;
    for (fs_index k = s->stars.start[corner]; k < s->stars.start[corner + 1]; k++)
        for (int a = 0; a < 4; a++) {
            const fs_index other = s->corners.items[4 * (size_t)s->stars.items[k] + a];
            taken |= (uint64_t)(other < corner) << colours[other];
        }
    return __builtin_ctzll(~taken | (uint64_t)1 << IDLE);
}

static fs_status move_corners(const smoothing *s, atomic_bool is_due[], bool *has_moved,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists colours = {s->mesh->corner_count,
                              .items = FS_NEW(&scratch, fs_index, s->mesh->corner_count), 1};
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index corner = 0; corner < colours.count; corner++)
        colours.items[corner] = is_due[corner] && !s->is_on_surface[corner]
                                    ? colour_of(s, colours.items, corner)
                                    : IDLE;
    fs_lists by_colour;
    FS_TRY(fs_lists_transpose(&scratch, &colours, COLOURS + 1, &by_colour, NULL, error));
    *has_moved = by_colour.start[IDLE] > 0;
    for (int colour = 0; colour < COLOURS && by_colour.start[colour] < by_colour.start[IDLE];
         colour++) {
#pragma omp parallel for schedule(dynamic, 8)
        for (fs_index k = by_colour.start[colour]; k < by_colour.start[colour + 1]; k++)
            move_corner(s, by_colour.items[k]);
    }
    for (fs_index corner = 0; corner < colours.count; corner++)
        s->is_stirred[corner] = colours.items[corner] != IDLE;
    return FS_OK;
}

// Marks the corners of the elements that have changed, and are too distorted.
static void find_due_corners(const smoothing *s, double most, atomic_bool is_due[])
{
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index element = 0; element < s->mesh->element_count; element++) {
        const fs_index *nodes = s->corners.items + 4 * (size_t)element;
        int inner = -1;
        bool is_stirred = false;
        for (int a = 0; a < 4; a++) {
            inner = s->is_on_surface[nodes[a]] ? inner : a;
            is_stirred |= s->is_stirred[nodes[a]];
        }
        if (inner >= 0 && is_stirred &&
            distortion_of(s, squeeze_at(s, nodes[inner]), element, inner,
                          s->positions[nodes[inner]], &(fs_vector3){0}) > most)
            for (int a = 0; a < 4; a++)
                atomic_store_explicit(&is_due[nodes[a]], true, memory_order_relaxed);
    }
}

fs_status fs_smooth_slivers(fs_mesh *mesh, const bool is_on_surface[], const fs_vector3 stretches[],
                            int64_t last_old_id, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists corners = {mesh->element_count,
                              .items = FS_NEW(&scratch, fs_index, 4 * (size_t)mesh->element_count),
                              4};
    atomic_bool *is_due = FS_NEW(&scratch, atomic_bool, mesh->corner_count);
    FS_CHECK_MEMORY(&scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int a = 0; a < 4; a++)
            corners.items[4 * (size_t)element + a] = fs_element_nodes(mesh, element)[a];
    smoothing s = {mesh->positions, mesh,
                   is_on_surface,   stretches,
                   corners,         .is_stirred = FS_NEW(&scratch, bool, mesh->corner_count)};
    FS_CHECK_MEMORY(&scratch, error);
    FS_TRY(fs_lists_transpose(&scratch, &corners, mesh->corner_count, &s.stars, NULL, error));
    for (fs_index node = mesh->corner_count; node < mesh->node_count; node++)
        for (int end = 0; end < 2 && mesh->node_ids[node] > last_old_id; end++)
            s.is_stirred[mesh->edge_ends[node - mesh->corner_count][end]] = true;
    bool has_moved = true;
    for (int sweep = 0; sweep < MOST_SWEEPS && has_moved; sweep++) {
        memset(is_due, 0, (size_t)mesh->corner_count * sizeof *is_due);
        find_due_corners(&s, sweep < SWEEPS ? POOR : SLIVER, is_due);
        FS_TRY(move_corners(&s, is_due, &has_moved, error));
    }
    return FS_OK;
}
