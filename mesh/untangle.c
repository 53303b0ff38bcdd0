// An element's Jacobian J at a point is linear in the position of any one node. So each node in
// turn takes Gauss-Newton steps on the sum of (AIM - J / mean J)^2, over the points where J falls
// short.
#include "mesh/untangle.h"

#include "mesh/incidence.h"
#include "mesh/measure.h"

enum { CORNERS = 4, NODES = 10, MIDDLES = 15, SAMPLES = MIDDLES + 4 };
enum { SWEEPS = 12, SWEEPS_WITHOUT_CORNERS = 3, MOST_RETREATS = 45 };

// Shares of an element's mean Jacobian: below the first it is mended, and below the last it
// retreats.
static const double POOR = 0.25, AIM = 0.4, FOLDED = 0.002;

// A node keeps this share of its way from the sound position the first time, and later less.
static const double KEPT_IN_RETREAT = 0.95, LEAST_KEPT = 0.8;

typedef struct {
    fs_mesh *mesh;
    const bool *is_on_surface;
    const fs_vector3 *sound;
    fs_vector3 slopes[SAMPLES][NODES]; // of the shape functions
    double *scales;                    // each element's mean Jacobian; 0 until it is needed
    fs_lists stars;                    // the elements at each node
    bool *is_listed;                   // for each element
    fs_index *poor, poor_count;
} mending;

// At the corners, in the middle of each edge, each face and the element, and at the Gauss points.
static void find_slopes(mending *m)
{
    const fs_element_type *type = fs_type(FS_TET10);
    for (unsigned set = 1; set <= SAMPLES; set++) {
        const double weight = 1.0 / __builtin_popcount(set);
        fs_basis basis;
        if (set > MIDDLES)
            basis = type->gauss.points[set - MIDDLES - 1].basis;
        else
            type->evaluate(type,
                           fs_scale(weight, (fs_vector3){set >> 1 & 1, set >> 2 & 1, set >> 3 & 1}),
                           &basis);
        for (int a = 0; a < NODES; a++)
            m->slopes[set - 1][a] = basis.slopes[a];
    }
}

static void find_tangents(const mending *m, fs_index element, int sample, fs_vector3 tangents[3])
{
    const fs_index *nodes = fs_element_nodes(m->mesh, element);
    tangents[0] = tangents[1] = tangents[2] = (fs_vector3){0};
    for (int a = 1; a < NODES; a++) {
        const fs_vector3 x = fs_subtract(m->mesh->positions[nodes[a]], m->mesh->positions[*nodes]),
                         slope = m->slopes[sample][a];
        tangents[0] = fs_add_scaled(tangents[0], slope.x, x);
        tangents[1] = fs_add_scaled(tangents[1], slope.y, x);
        tangents[2] = fs_add_scaled(tangents[2], slope.z, x);
    }
}

// The least Jacobian over the scale.
static double soundness_of(const mending *m, fs_index element)
{
    double least = INFINITY, sum = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        fs_vector3 t[3];
        find_tangents(m, element, sample, t);
        const double jacobian = fs_dot(t[0], fs_cross(t[1], t[2]));
        least = FS_MIN(least, jacobian);
        sum += fabs(jacobian);
    }
    if (m->scales[element] == 0)
        m->scales[element] = sum / SAMPLES;
    return sum > 0 ? least / m->scales[element] : 0;
}

// A node's bulge changes the Jacobian by at most 4 |bulge| times the area of the faces, relative to
// 6 V. Most elements pass on that.
static bool is_nearly_straight(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double bulges = 0, longest = 0;
    for (int edge = 0; edge < NODES - CORNERS; edge++) {
        const int *ends = fs_type(FS_TET10)->edges[edge];
        const fs_vector3 chord =
            fs_subtract(mesh->positions[nodes[ends[0]]], mesh->positions[nodes[ends[1]]]);
        bulges +=
            fs_length(fs_edge_bulge(mesh, nodes[ends[0]], nodes[ends[1]], nodes[CORNERS + edge]));
        longest = FS_MAX(longest, fs_dot(chord, chord));
    }
    return 2 * bulges * longest < 3 * fs_corner_volume(mesh, element) / 2;
}

typedef struct {
    double shortfall;
    fs_vector3 descent, hessian[3]; // halved
} penalty;

static void add_penalty(const mending *m, fs_index element, fs_index node, penalty *sum)
{
    const int place = fs_place_in_element(m->mesh, fs_element_nodes(m->mesh, element), node);
    for (int sample = 0; sample < SAMPLES; sample++) {
        fs_vector3 t[3];
        find_tangents(m, element, sample, t);
        const fs_vector3 slope = m->slopes[sample][place], across = fs_cross(t[1], t[2]);
        const double shortfall = AIM - fs_dot(t[0], across) / m->scales[element];
        if (!(shortfall > 0))
            continue;
        const fs_vector3 gradient = fs_scale(
            1 / m->scales[element],
            fs_add_scaled(fs_add_scaled(fs_scale(slope.x, across), slope.y, fs_cross(t[2], t[0])),
                          slope.z, fs_cross(t[0], t[1])));
        sum->shortfall += shortfall * shortfall;
        sum->descent = fs_add_scaled(sum->descent, shortfall, gradient);
        for (int i = 0; i < 3; i++)
            sum->hessian[i] = fs_add_scaled(sum->hessian[i], fs_component(gradient, i), gradient);
    }
}

static penalty penalty_at(const mending *m, fs_index node)
{
    penalty sum = {0};
    for (fs_index k = m->stars.start[node]; k < m->stars.start[node + 1]; k++) {
        if (m->scales[m->stars.items[k]] == 0)
            soundness_of(m, m->stars.items[k]);
        add_penalty(m, m->stars.items[k], node, &sum);
    }
    return sum;
}

// Damping keeps the node from sliding far in a direction that hardly helps.
static void improve_node(const mending *m, fs_index node)
{
    penalty now = penalty_at(m, node);
    fs_vector3 *h = now.hessian, *position = &m->mesh->positions[node], start = *position;
    const double damping = 0.05 * (h[0].x + h[1].y + h[2].z);
    if (!(damping > 0))
        return;
    for (int i = 0; i < 3; i++)
        h[i] = fs_add_scaled(fs_scale(1 / damping, h[i]), 1, fs_axis(i));
    const fs_vector3 step = fs_scale(1 / (damping * fs_dot(h[0], fs_cross(h[1], h[2]))),
                                     (fs_vector3){fs_dot(now.descent, fs_cross(h[1], h[2])),
                                                  fs_dot(now.descent, fs_cross(h[2], h[0])),
                                                  fs_dot(now.descent, fs_cross(h[0], h[1]))});
    for (int halvings = 0; halvings < 3; halvings++) {
        *position = fs_add_scaled(start, 1.0 / (1 << halvings), step);
        if (penalty_at(m, node).shortfall < now.shortfall)
            return;
    }
    *position = start;
}

// Lists the elements at a node that has moved.
static void list_star(mending *m, fs_index node)
{
    for (fs_index k = m->stars.start[node]; k < m->stars.start[node + 1]; k++)
        if (!m->is_listed[m->stars.items[k]]) {
            m->is_listed[m->stars.items[k]] = true;
            m->poor[m->poor_count++] = m->stars.items[k];
        }
}

static void keep_poor(mending *m)
{
    fs_index kept = 0;
    for (fs_index k = 0; k < m->poor_count; k++) {
        m->is_listed[m->poor[k]] = soundness_of(m, m->poor[k]) < POOR;
        if (m->is_listed[m->poor[k]])
            m->poor[kept++] = m->poor[k];
    }
    m->poor_count = kept;
}

// Over the inner nodes, from that place on, of the listed elements below a soundness.
static void sweep(mending *m, int first_place, double bound)
{
    for (fs_index k = 0, count = m->poor_count; k < count; k++) {
        const fs_index *nodes = fs_element_nodes(m->mesh, m->poor[k]);
        if (soundness_of(m, m->poor[k]) >= bound)
            continue;
        for (int a = NODES; a-- > first_place;)
            if (!m->is_on_surface[nodes[a]]) {
                improve_node(m, nodes[a]);
                list_star(m, nodes[a]);
            }
    }
    keep_poor(m);
}

static void move_back(mending *m, fs_index node, double kept)
{
    fs_vector3 *position = &m->mesh->positions[node];
    *position = fs_add_scaled(m->sound[node], kept, fs_subtract(*position, m->sound[node]));
    list_star(m, node);
}

// The sound positions of the inner nodes are the best guess, if the surface is near its own.
static void restore_inner_nodes(mending *m)
{
    for (fs_index k = 0, count = m->poor_count; k < count; k++)
        for (int a = 0; a < NODES; a++) {
            const fs_index node = fs_element_nodes(m->mesh, m->poor[k])[a];
            if (!m->is_on_surface[node])
                move_back(m, node, 0);
        }
    keep_poor(m);
}

// False if nothing is folded. Small steps come first, to keep the surface near its place.
static bool retreat(mending *m, int round)
{
    bool has_folds = false;
    for (fs_index k = 0, count = m->poor_count; k < count; k++) {
        const fs_index element = m->poor[k];
        if (soundness_of(m, element) >= FOLDED)
            continue;
        has_folds = true;
        for (int a = 0; a < NODES; a++)
            move_back(m, fs_element_nodes(m->mesh, element)[a],
                      fmax(pow(KEPT_IN_RETREAT, round + 1), LEAST_KEPT));
        m->scales[element] = 0;
    }
    keep_poor(m);
    return has_folds;
}

fs_status fs_untangle(fs_mesh *mesh, const bool is_on_surface[], const fs_vector3 sound[],
                      fs_error *error)
{
    FS_SCRATCH(scratch);
    mending m = {mesh, is_on_surface, sound};
    m.scales = FS_NEW(&scratch, double, mesh->element_count);
    m.is_listed = FS_NEW(&scratch, bool, mesh->element_count);
    m.poor = FS_NEW(&scratch, fs_index, mesh->element_count);
    FS_CHECK_MEMORY(&scratch, error);
    find_slopes(&m);
#pragma omp parallel for schedule(dynamic, 1024)
    for (fs_index element = 0; element < mesh->element_count; element++)
        m.is_listed[element] =
            !is_nearly_straight(mesh, element) && soundness_of(&m, element) < POOR;
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (m.is_listed[element])
            m.poor[m.poor_count++] = element;
    if (m.poor_count == 0)
        return FS_OK;
    FS_TRY(fs_lists_transpose(
        &scratch, &(fs_lists){mesh->element_count, .items = mesh->element_nodes, .length = NODES},
        mesh->node_count, &m.stars, NULL, error));

    for (int round = 0; round < 2; round++)
        restore_inner_nodes(&m);
    for (int round = 0; round < SWEEPS; round++)
        sweep(&m, round < SWEEPS_WITHOUT_CORNERS ? CORNERS : 0,
              round < SWEEPS_WITHOUT_CORNERS ? POOR : POOR / 2);
    for (int round = 0; round < MOST_RETREATS && retreat(&m, round); round++)
        if (round < SWEEPS)
            sweep(&m, CORNERS, FOLDED);
    return FS_OK;
}

bool fs_has_folds(const fs_mesh *mesh)
{
    mending m = {(fs_mesh *)mesh};
    find_slopes(&m);
    bool has_folds = false;
#pragma omp parallel for schedule(dynamic, 1024) reduction(| : has_folds)
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int sample = is_nearly_straight(mesh, element) ? SAMPLES : MIDDLES; sample < SAMPLES;
             sample++) {
            fs_vector3 t[3];
            find_tangents(&m, element, sample, t);
            has_folds |= !(fs_dot(t[0], fs_cross(t[1], t[2])) > 0);
        }
    return has_folds;
}
