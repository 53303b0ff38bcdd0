#include "solver/results/recovery/singularities.h"

#include "mesh/incidence.h"
#include "mesh/notch.h"
#include "mesh/refine/ancestry.h"
#include "mesh/select/edge_kind.h"
#include "mesh/select/edge_side.h"
#include "mesh/split.h"
#include "mesh/topology.h"
#include "solver/model/constrained_node.h"

// Materials that differ by less, as two steels do, leave a singularity too weak to see.
static const double NOTABLE_CONTRAST = 0.1, NOTABLE_POISSON = 0.05;

// Closer to a singularity than so many of its radii, across its axis and along it, a notch is as
// good as flat. So is the wall of a bore where it meets a sharp step.
static const double FLAT_ACROSS = 0.45, FLAT_ALONG = 1;

const char *fs_singularity_name(fs_singularity singularity)
{
    static const char *const NAMES[] = {
        [FS_SMOOTH] = "no singularity",
        [FS_AT_TIE_RIM] = "the rim of a tie",
        [FS_AT_CONTACT_RIM] = "the sharp rim of a contact",
        [FS_AT_CLAMP] = "a clamp",
        [FS_AT_POINT_SUPPORT] = "a support on a point or line",
        [FS_AT_POINT_LOAD] = "a point load or line load",
        [FS_AT_JUMP] = "a jump in the stress, as at the edge of a load",
        [FS_AT_SHARP_CORNER] = "a sharp corner",
        [FS_AT_MATERIAL_CORNER] = "a corner between materials",
        [FS_AT_RISING_PEAK] = "a place whose stress grows with every refinement"};
    return NAMES[singularity];
}

static bool differ(double a, double b)
{
    return fabs(a - b) > NOTABLE_CONTRAST * fmax(fabs(a), fabs(b));
}

static bool materials_differ(const fs_step *step, fs_index element, fs_index other)
{
    const fs_model *model = step->model;
    const fs_material *a = &model->materials[model->element_materials[element]],
                      *b = &model->materials[model->element_materials[other]];
    return a != b &&
           (differ(a->young, b->young) || fabs(a->poisson - b->poisson) > NOTABLE_POISSON ||
            a->anisotropy || b->anisotropy ||
            (step->load_case.temperature_rises && differ(a->expansion, b->expansion)));
}

bool fs_face_is_marked(const fs_step *step, fs_face face)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    for (int a = 0, count = fs_face_nodes(step->model->mesh, face, nodes); a < count; a++)
        if (step->singularities[nodes[a]] == FS_SMOOTH)
            return false;
    return true;
}

static bool is_re_entrant(const fs_mesh *mesh, fs_face face, fs_face next, fs_index a, fs_index b)
{
    if (mesh->first)
        return fs_lies_on_re_entrant_edge(mesh, a, b);
    return fs_meet_in_crack(mesh, face, next) ||
           (fs_hollowness(mesh, face, next, a, b) > sin(FS_FLAT_ANGLE) &&
            !fs_meet_smoothly(mesh, face, next, a, b));
}

bool fs_face_is_free(const fs_step *step, fs_face face)
{
    fs_index nodes[FS_MAX_FACE_NODES];
    for (int a = 0, count = fs_face_nodes(step->model->mesh, face, nodes); a < count; a++)
        if (!fs_find_constrained(step->constrained, step->constrained_count, nodes[a]))
            return true;
    return false;
}

static fs_singularity of_geometry(const fs_step *step, fs_face face, fs_face next, fs_index a,
                                  fs_index b)
{
    if (is_re_entrant(step->model->mesh, face, next, a, b))
        return FS_AT_SHARP_CORNER;
    return materials_differ(step, face.element, next.element) &&
                   (fs_face_is_free(step, face) || fs_face_is_free(step, next))
               ? FS_AT_MATERIAL_CORNER
               : FS_SMOOTH;
}

// The mid-edge node, or in a mesh without those an end.
static fs_index middle_of(const fs_mesh *mesh, fs_face face, fs_index a, fs_index b)
{
    const fs_element_type *type = fs_element_type_of(mesh, face.element);
    if (!fs_is_quadratic(type))
        return a;
    const int edge = fs_edge_between(type, fs_corner_position(mesh, face.element, a),
                                     fs_corner_position(mesh, face.element, b));
    return fs_element_nodes(mesh, face.element)[type->corner_count + edge];
}

fs_singularity fs_singularity_along(const fs_step *step, fs_face face, fs_face next, fs_index a,
                                    fs_index b)
{
    const uint8_t *marks = step->singularities;
    const fs_singularity own = marks[middle_of(step->model->mesh, face, a, b)];
    if (own == FS_SMOOTH || marks[a] == FS_SMOOTH || marks[b] == FS_SMOOTH)
        return of_geometry(step, face, next, a, b);
    return fs_face_is_marked(step, face) && fs_face_is_marked(step, next) ? FS_SMOOTH : own;
}

// Inside the solid, an interface is singular where it has an edge.
static bool has_kinked_interface(const fs_step *step, fs_index corner)
{
    const fs_model *model = step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    fs_vector3 first = {0};
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++)
        for (int side = 0; side < fs_element_type_of(mesh, around->items[k])->side_count; side++) {
            const fs_index element = around->items[k], other = mesh->neighbours[element][side];
            const unsigned corners = fs_side_of(mesh, (fs_face){element, side})->corner_bits;
            if (other < 0 || !(corners >> fs_corner_position(mesh, element, corner) & 1) ||
                model->element_materials[element] >= model->element_materials[other] ||
                !materials_differ(step, element, other))
                continue;
            const fs_vector3 normal = fs_middle_normal(mesh, (fs_face){element, side});
            first = fs_dot(first, first) > 0 ? first : normal;
            if (fs_dot(first, normal) < cos(FS_WIDEST_FACET_ANGLE))
                return true;
        }
    return false;
}

// The corner that follows this one round the face. Over the faces at a corner, that gives each edge
// once.
static fs_index corner_after(const fs_mesh *mesh, fs_face face, fs_index corner)
{
    fs_index corners[FS_MAX_FACE_CORNERS];
    const int count = fs_face_corners(mesh, face, corners);
    int place = 0;
    while (corners[place] != corner)
        place++;
    return corners[(place + 1) % count];
}

static bool is_inside_clamp(const fs_step *step, fs_index corner)
{
    bool is_outer = false;
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(step->model->mesh, corner, &cursor, &face);) {
        if (!fs_face_is_marked(step, face))
            return false;
        is_outer = true;
    }
    return is_outer;
}

fs_singularity fs_singularity_at(const fs_step *step, fs_index node)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_singularity marked = step->singularities[node];
    if (node >= mesh->corner_count) // its edge's ends tell whether a clamp ends there
        return marked == FS_AT_CLAMP ? FS_SMOOTH : marked;
    if (marked != FS_SMOOTH)
        return marked == FS_AT_CLAMP && is_inside_clamp(step, node) ? FS_SMOOTH : marked;
    fs_singularity found = FS_SMOOTH;
    fs_face face;
    for (fs_index cursor = 0;
         found != FS_AT_SHARP_CORNER && fs_next_outer_face_at(mesh, node, &cursor, &face);) {
        const fs_index end = corner_after(mesh, face, node);
        const fs_singularity along =
            of_geometry(step, face, fs_outer_face_across(mesh, face, node, end), node, end);
        found = along != FS_SMOOTH ? along : found;
    }
    return found == FS_SMOOTH && step->model->material_count > 1 && has_kinked_interface(step, node)
               ? FS_AT_MATERIAL_CORNER
               : found;
}

// The nearest singular node of the elements that have this one, or -1.
static fs_index nearest_singular_node(const fs_step *step, fs_index node)
{
    if (fs_singularity_at(step, node) != FS_SMOOTH)
        return node;
    const fs_mesh *mesh = step->model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    fs_index nearest = -1;
    double least = INFINITY;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1]; k++) {
        const fs_index *nodes = fs_element_nodes(mesh, around->items[k]);
        if (fs_place_in_element(mesh, nodes, node) < 0)
            continue;
        for (int a = 0; a < fs_element_type_of(mesh, around->items[k])->node_count; a++) {
            const double distance =
                fs_length(fs_subtract(mesh->positions[nodes[a]], mesh->positions[node]));
            if (distance < least && fs_singularity_at(step, nodes[a]) != FS_SMOOTH) {
                nearest = nodes[a];
                least = distance;
            }
        }
    }
    return nearest;
}

fs_singularity fs_singularity_near(const fs_step *step, fs_index node)
{
    const fs_index nearest = nearest_singular_node(step, node);
    return nearest < 0 ? FS_SMOOTH : fs_singularity_at(step, nearest);
}

bool fs_is_free_notch(const fs_step *step, fs_index node)
{
    const fs_mesh *mesh = step->model->mesh;
    const fs_index corner = fs_node_corner(mesh, node),
                   other = node == corner ? node : mesh->edge_ends[node - mesh->corner_count][1];
    if (step->singularities[node] != FS_SMOOTH || (fs_singularity_at(step, corner) != FS_SMOOTH &&
                                                   fs_singularity_at(step, other) != FS_SMOOTH))
        return false;
    const fs_notch notch = fs_notch_at(mesh, node);
    const fs_index nearest = notch.curvature > 0 ? nearest_singular_node(step, node) : -1;
    if (nearest < 0)
        return notch.curvature > 0;
    const fs_vector3 radii =
        fs_scale(notch.curvature, fs_subtract(mesh->positions[nearest], mesh->positions[node]));
    return fs_length(fs_cross(notch.axis, radii)) > FLAT_ACROSS ||
           fabs(fs_dot(notch.axis, radii)) > FLAT_ALONG;
}
