#include "mesh/refine/halving.h"

#include "mesh/measure.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"

static double length_of(const fs_mesh *mesh, fs_index edge)
{
    const fs_index *ends = mesh->edge_ends[edge];
    return fs_length(fs_subtract(mesh->positions[ends[0]], mesh->positions[ends[1]]));
}

// Of a face or an element, by its mid-edge nodes.
static fs_index longest_edge(const fs_mesh *mesh, const fs_index middles[], int count)
{
    fs_index longest = middles[0] - mesh->corner_count;
    for (int k = 1; k < count; k++)
        if (length_of(mesh, middles[k] - mesh->corner_count) > length_of(mesh, longest))
            longest = middles[k] - mesh->corner_count;
    return longest;
}

// Rivara's rule keeps the elements in shape: one that is cut at all is cut at its longest edge too.
static void cut_longest_edges(fs_imprint_step *s)
{
    const fs_mesh *mesh = s->mesh;
    for (bool has_changed = s->is_planned; has_changed;) {
        has_changed = false;
        for (fs_index element = 0; element < mesh->element_count; element++) {
            const fs_index *middles = fs_element_nodes(mesh, element) + 4;
            for (int k = 0; k < 6; k++) {
                if (s->plan.cuts[middles[k] - mesh->corner_count] == 0)
                    continue;
                double *cut = &s->plan.cuts[longest_edge(mesh, middles, 6)];
                has_changed |= *cut == 0;
                *cut = 0.5;
                break;
            }
        }
    }
}

// Halves a face or an element that is longer than `size`, if the bound may run through it.
static void narrow_down(fs_imprint_step *s, const fs_boundary *boundary, const fs_bound *bound,
                        double size, const fs_index nodes[], int corner_count, int node_count)
{
    const fs_vector3 *x = s->mesh->positions;
    fs_vector3 centre = {0};
    double radius = 0;
    for (int a = 0; a < corner_count; a++)
        centre = fs_add_scaled(centre, 1.0 / corner_count, x[nodes[a]]);
    for (int a = 0; a < corner_count; a++)
        radius = fmax(radius, fs_length(fs_subtract(x[nodes[a]], centre)));
    // The nodes show where a bound runs, unless it is so small that it fits between them.
    double lowest = INFINITY, highest = -INFINITY;
    for (int a = 0; a < node_count; a++) {
        lowest = fmin(lowest, fs_distance_beyond(bound, x[nodes[a]]));
        highest = fmax(highest, fs_distance_beyond(bound, x[nodes[a]]));
    }
    const fs_index edge = longest_edge(s->mesh, nodes + corner_count, node_count - corner_count);
    if (length_of(s->mesh, edge) > size && highest > s->tolerance &&
        (lowest < -s->tolerance || 4 * radius > bound->span) &&
        fs_may_reach(boundary, centre, radius)) {
        s->plan.cuts[edge] = 0.5;
        s->is_planned = true;
    }
}

// Edges no longer than h cut a circle of any radius into chords that lose an area of about h^2 / 5.
// That may be a quarter of the accuracy, of the circle's area or of a smaller one that is selected.
static double size_along(const fs_bound *bound, double area, double accuracy)
{
    const double disc = M_PI * bound->radius * bound->radius;
    return bound->kind == FS_PLANE_BOUND
               ? bound->span
               : sqrt(5 * accuracy / 4 * (area > 0 ? fmin(area, disc) : disc));
}

// How far the edges of a face bend within its own plane, as they do beside a hole. A cut across the
// face bends as much, and so strays from its bound.
static double sideways_bulge(const fs_mesh *mesh, fs_face face, const fs_index nodes[6])
{
    const fs_vector3 normal = fs_middle_normal(mesh, face);
    double widest = 0;
    for (int a = 0; a < 3; a++)
        widest = fmax(widest,
                      fs_length(fs_cross(normal, fs_edge_bulge(mesh, nodes[a], nodes[(a + 1) % 3],
                                                               nodes[3 + a]))));
    return widest;
}

void fs_plan_halvings(fs_imprint_step *s, const fs_boundary *boundary, const fs_bound *bound,
                      double area)
{
    const fs_mesh *mesh = s->mesh;
    const double size = size_along(bound, area, s->imprints->accuracy),
                 allowed_bulge = fmax(s->imprints->accuracy * sqrt(area) / 4, s->tolerance);
    const bool on_faces = area > 0;
    if (size < 10 * s->tolerance)
        return;
    for (fs_index k = 0; on_faces && k < s->rest.face_count; k++) {
        fs_index nodes[FS_MAX_FACE_NODES];
        const int count = fs_face_nodes(mesh, s->rest.faces[k], nodes);
        const bool strays = mesh->curved[s->rest.faces[k].element] &&
                            sideways_bulge(mesh, s->rest.faces[k], nodes) > allowed_bulge;
        narrow_down(s, boundary, bound, strays ? 0 : size, nodes, 3, count);
    }
    for (fs_index element = 0; !on_faces && element < mesh->element_count; element++) {
        const fs_index *nodes = fs_element_nodes(mesh, element);
        bool is_in_rest = false;
        for (int a = 4; a < mesh->nodes_per_element; a++)
            is_in_rest |= s->is_in_rest[nodes[a]];
        if (is_in_rest)
            narrow_down(s, boundary, bound, size, nodes, 4, mesh->nodes_per_element);
    }
    cut_longest_edges(s);
}

void fs_halve_instead(fs_imprint_step *s, const bool is_flagged[])
{
    const fs_mesh *mesh = s->mesh;
    memset(s->plan.cuts, 0, (size_t)(mesh->node_count - mesh->corner_count) * sizeof *s->plan.cuts);
    memset(s->plan.shifts, 0, (size_t)mesh->corner_count * sizeof *s->plan.shifts);
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (is_flagged[element])
            s->plan.cuts[longest_edge(mesh, fs_element_nodes(mesh, element) + 4, 6)] = 0.5;
    cut_longest_edges(s);
}
