#include "mesh/quality.h"

#include "mesh/element/map.h"
#include "mesh/label.h"
#include "mesh/measure.h"

#define POOR_SHAPE 0.1

typedef enum { SOUND, INVERTED_AT_CORNER, FOLDED, FLAT, CONDITIONS } element_condition;

typedef struct {
    double shape;
    double shortest_edge, longest_edge;
    element_condition condition;
} element_quality;

// The corner at which the Jacobian is smallest, and the volume that it stands for.
static int weakest_corner(const fs_mesh *mesh, fs_index element, double *volume)
{
    int weakest = 0;
    *volume = INFINITY;
    for (int corner = 0; corner < fs_element_type_of(mesh, element)->corner_count; corner++) {
        double point[FS_MAX_CORNERS] = {0};
        point[corner] = 1;
        const double here = fs_element_map_at(mesh, element, point).volume;
        if (here < *volume) {
            *volume = here;
            weakest = corner;
        }
    }
    return weakest;
}

static element_condition curved_condition(const fs_mesh *mesh, fs_index element, double rounding)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_quadrature rule =
        fs_type(fs_is_quadratic(type) ? type->quadratic : type->linear)->gauss;
    for (int q = 0; q < rule.count; q++) {
        const double volume = (fs_is_tetrahedron(type) || rule.count != type->gauss.count
                                   ? fs_element_map_at(mesh, element, rule.points[q].point)
                                   : fs_element_map_from(mesh, element, &rule.points[q].basis))
                                  .volume;
        if (!(volume > rounding))
            return volume < -rounding ? FOLDED : FLAT;
    }
    double volume;
    weakest_corner(mesh, element, &volume);
    return volume < -rounding ? INVERTED_AT_CORNER : SOUND;
}

static element_quality assess_tetrahedron(const fs_mesh *mesh, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_vector3 origin = mesh->positions[nodes[0]];
    const fs_vector3 a = fs_subtract(mesh->positions[nodes[1]], origin),
                     b = fs_subtract(mesh->positions[nodes[2]], origin),
                     c = fs_subtract(mesh->positions[nodes[3]], origin);
    const fs_vector3 edges[6] = {a, b, c, fs_subtract(a, b), fs_subtract(b, c), fs_subtract(c, a)};
    double squares[6], shortest = INFINITY, longest = 0;
    for (int k = 0; k < 6; k++) {
        squares[k] = fs_dot(edges[k], edges[k]);
        shortest = FS_MIN(shortest, squares[k]);
        longest = FS_MAX(longest, squares[k]);
    }
    element_quality quality = {.shortest_edge = sqrt(shortest), .longest_edge = sqrt(longest)};

    // The inradius is 3 V / area, and the circumradius |a^2 b x c + b^2 c x a + c^2 a x b| / 12 V.
    const fs_vector3 bc = fs_cross(b, c), ca = fs_cross(c, a), ab = fs_cross(a, b);
    const double volume = fs_dot(a, bc) / 6;
    const double area =
        (fs_length(bc) + fs_length(ca) + fs_length(ab) + fs_length(fs_add(bc, fs_add(ca, ab)))) / 2;
    const double moment = fs_length(
        fs_add_scaled(fs_add_scaled(fs_scale(squares[0], bc), squares[1], ca), squares[2], ab));

    // Moving a corner by d changes the volume by up to d / 3 times the opposite face; the triple
    // product itself rounds in proportion to the cube of the edges.
    const double rounding =
        fs_position_rounding(origin) * area / 3 + 2 * DBL_EPSILON * longest * quality.longest_edge;
    if (volume > rounding)
        quality.shape = 108 * volume * volume / (area * moment);
    if (mesh->curved[element])
        quality.condition = curved_condition(mesh, element, rounding);
    else
        quality.condition = volume > rounding ? SOUND : FLAT;
    return quality;
}

// The shape is the least scaled Jacobian: at a corner, the volume that the unit vectors along its
// three edges span, over that in a regular element. Stretching does not harm such elements.
static element_quality assess_by_corners(const fs_mesh *mesh, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    const fs_index *nodes = fs_element_nodes(mesh, element);
    element_quality quality = {.shape = 1, .shortest_edge = INFINITY};
    fs_vector3 along[FS_MAX_EDGES];
    for (int edge = 0; edge < type->edge_count; edge++) {
        const fs_vector3 chord = fs_subtract(mesh->positions[nodes[type->edges[edge][1]]],
                                             mesh->positions[nodes[type->edges[edge][0]]]);
        const double length = fs_length(chord);
        along[edge] = fs_scale(length > 0 ? 1 / length : 0, chord);
        quality.shortest_edge = FS_MIN(quality.shortest_edge, length);
        quality.longest_edge = FS_MAX(quality.longest_edge, length);
    }
    for (const fs_element_corner *at = type->corners; at < type->corners + type->corner_count; at++)
        if (at->regular_volume != 0)
            quality.shape =
                fmin(quality.shape, fs_dot(along[at->edges[0]],
                                           fs_cross(along[at->edges[1]], along[at->edges[2]])) /
                                        at->regular_volume);
    quality.shape = fmax(quality.shape, 0);

    const double size = quality.longest_edge;
    const double rounding =
        size * size * (fs_position_rounding(mesh->positions[nodes[0]]) + 2 * DBL_EPSILON * size);
    if (quality.shape < POOR_SHAPE || fs_has_curved_edges(mesh, element))
        quality.condition = curved_condition(mesh, element, rounding);
    return quality;
}

static element_quality assess(const fs_mesh *mesh, fs_index element)
{
    return fs_is_tetrahedron(fs_element_type_of(mesh, element)) ? assess_tetrahedron(mesh, element)
                                                                : assess_by_corners(mesh, element);
}

bool fs_element_is_valid(const fs_mesh *mesh, fs_index element)
{
    return assess(mesh, element).condition < FOLDED;
}

// Over a run of elements. Until the end, mean_shape holds a sum.
typedef struct {
    fs_quality quality;
    fs_index counts[CONDITIONS], firsts[CONDITIONS];
} survey;

static const survey EMPTY_SURVEY = {
    .quality = {.worst_shape = INFINITY, .shortest_edge = INFINITY}};

static survey survey_elements(const fs_mesh *mesh, fs_index start, fs_index end)
{
    survey found = EMPTY_SURVEY;
    fs_quality *quality = &found.quality;
    for (fs_index element = start; element < end; element++) {
        const element_quality one = assess(mesh, element);
        if (one.shape < quality->worst_shape) {
            quality->worst_shape = one.shape;
            quality->worst_element = element;
        }
        quality->mean_shape += one.shape;
        quality->poor_count += one.shape < POOR_SHAPE;
        quality->curved_count += fs_has_curved_edges(mesh, element);
        quality->shortest_edge = FS_MIN(quality->shortest_edge, one.shortest_edge);
        quality->longest_edge = FS_MAX(quality->longest_edge, one.longest_edge);
        if (found.counts[one.condition]++ == 0)
            found.firsts[one.condition] = element;
    }
    return found;
}

static void append_survey(survey *whole, const survey *part)
{
    fs_quality *quality = &whole->quality;
    if (part->quality.worst_shape < quality->worst_shape) {
        quality->worst_shape = part->quality.worst_shape;
        quality->worst_element = part->quality.worst_element;
    }
    quality->mean_shape += part->quality.mean_shape;
    quality->poor_count += part->quality.poor_count;
    quality->curved_count += part->quality.curved_count;
    quality->shortest_edge = fmin(quality->shortest_edge, part->quality.shortest_edge);
    quality->longest_edge = fmax(quality->longest_edge, part->quality.longest_edge);
    for (int condition = 0; condition < CONDITIONS; condition++) {
        if (whole->counts[condition] == 0)
            whole->firsts[condition] = part->firsts[condition];
        whole->counts[condition] += part->counts[condition];
    }
}

static survey survey_mesh(const fs_mesh *mesh)
{
    enum { CHUNKS = 256 };
    survey parts[CHUNKS], whole = EMPTY_SURVEY;
    const fs_index size = mesh->element_count / CHUNKS + 1;
#pragma omp parallel for schedule(dynamic)
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        parts[chunk] =
            survey_elements(mesh, chunk * size, FS_MIN((chunk + 1) * size, mesh->element_count));
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        append_survey(&whole, &parts[chunk]);
    whole.quality.mean_shape /= mesh->element_count;
    whole.quality.invalid_count = whole.counts[FLAT] + whole.counts[FOLDED];
    return whole;
}

static void warn_of_inverted_corners(const fs_mesh *mesh, const survey *found,
                                     fs_warnings *warnings)
{
    const fs_index element = found->firsts[INVERTED_AT_CORNER];
    double volume;
    const fs_index node = fs_element_nodes(mesh, element)[weakest_corner(mesh, element, &volume)];
    fs_warn(warnings, fs_mesh_location(mesh),
            "%s is so %s that its Jacobian is negative at a corner, %s (%d such in all)\n"
            "It is solved, but refine the mesh there if the stress nearby matters.",
            fs_element_label(mesh, element).text,
            fs_has_curved_edges(mesh, element) ? "curved" : "distorted",
            fs_node_label(mesh, node).text, found->counts[INVERTED_AT_CORNER]);
}

static fs_status reject_invalid(const fs_mesh *mesh, const survey *found, fs_error *error)
{
    if (found->counts[FLAT] > 0)
        fs_error_set(error, fs_mesh_location(mesh), "%s is flat: it has no volume",
                     fs_element_label(mesh, found->firsts[FLAT]).text);
    else
        fs_error_set(error, fs_mesh_location(mesh),
                     "%s is folded: its Jacobian is negative at a Gauss point",
                     fs_element_label(mesh, found->firsts[FOLDED]).text);
    if (found->quality.invalid_count > 1)
        fs_error_append(error, "; in all, %d elements are flat or folded",
                        found->quality.invalid_count);
    fs_error_append(error,
                    found->counts[FLAT] > 0 || !fs_has_curved_edges(mesh, found->firsts[FOLDED])
                        ? "\nMesh the part again with the mesher's optimisation on."
                        : "\nRefine the mesh where the surface curves tightly, or optimise "
                          "its high-order elements (Mesh.HighOrderOptimize in Gmsh).");
    return FS_BAD_INPUT;
}

fs_status fs_mesh_check_quality(fs_pool *pool, const fs_mesh *mesh, fs_quality *quality,
                                fs_warnings *warnings, fs_error *error)
{
    const survey found = survey_mesh(mesh);
    *quality = found.quality;
    if (quality->invalid_count == 0) {
        if (found.counts[INVERTED_AT_CORNER] > 0)
            warn_of_inverted_corners(mesh, &found, warnings);
        return FS_OK;
    }

    quality->invalid_elements = FS_NEW(pool, fs_index, quality->invalid_count);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index element = 0, listed = 0;
         element < mesh->element_count && listed < quality->invalid_count; element++)
        if (!fs_element_is_valid(mesh, element))
            quality->invalid_elements[listed++] = element;
    return reject_invalid(mesh, &found, error);
}
