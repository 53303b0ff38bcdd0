#include "solver/results/verdict/linear_elements.h"

#include "mesh/measure.h"
#include "mesh/select/edge_side.h"
#include "mesh/topology.h"
#include "mesh/walk.h"
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/steps.h"

// Of the stress in those elements, both as root mean squares. The error bars of a cantilever cover
// its true values below this.
static const double LOCKED_SCATTER = 0.4;

// The mean share of the bending stiffness that is false.
static const double LOCKED_BY_TAPER = 0.08;

// As shares of the highest stress. The width of a beam looks like a stout member, and distorted
// elements have some false shear across it.
static const double NOTABLE_BENDING = 0.05, NOTABLE_IF_STOUT = 0.5;

// The cosine between an edge and the normal of a face that it ends at.
static const double ACROSS = 0.7;

// A member's length over its thickness.
static const double SHORTEST_MEMBER = 0.9, STOUT_MEMBER = 1.5;

static bool has_linear_elements(const fs_mesh *mesh)
{
    for (int b = 0; b < mesh->block_count; b++)
        if (!fs_is_quadratic(mesh->blocks[b].type))
            return true;
    return false;
}

// Over the elements at a stress point. Each is weighted by its volume over its modulus, as its
// energy is; but a false pressure counts in full, although it stores next to none.
typedef struct {
    fs_stress stress;
    double squares, weight;
} point_sums;

static void add_element(const fs_step *step, const fs_stress_points *points,
                        const fs_vector3 shape[], fs_index element, point_sums sums[])
{
    const fs_mesh *mesh = step->model->mesh;
    const int count = fs_element_type_of(mesh, element)->corner_count;
    fs_material_room room;
    fs_element_stress stress;
    fs_element_stress_of(step, shape, element, &stress);
    const double weight =
        stress.volume / count / fs_centre_material(step->model, element, &room)->young;
    for (int a = 0; a < count; a++) {
        point_sums *sum = &sums[fs_element_points(mesh, points, element)[a]];
        fs_stress_accumulate(&sum->stress, weight, &stress.at_nodes[a]);
        sum->squares += weight * fs_contract(&stress.at_nodes[a], &stress.at_nodes[a]);
        sum->weight += weight;
    }
}

// The false stress changes its sign from one element to the next, so averaging removes it.
static fs_status question_scatter(fs_questioned about, const fs_stress_points *points,
                                  const fs_vector3 shape[], unsigned quantities, const char *name,
                                  fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    if (!has_linear_elements(mesh))
        return FS_OK;
    FS_SCRATCH(scratch);
    point_sums *sums = FS_NEW(&scratch, point_sums, points->count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index element = 0; element < mesh->element_count; element++)
        if (!fs_is_quadratic(fs_element_type_of(mesh, element)))
            add_element(about.step, points, shape, element, sums);
    double scatter = 0, size = 0, worst = 0;
    fs_index noisiest = 0;
    for (fs_index point = 0; point < points->count; point++) {
        const point_sums *sum = &sums[point];
        if (!(sum->weight > 0))
            continue;
        const double miss = sum->squares - fs_contract(&sum->stress, &sum->stress) / sum->weight;
        scatter += miss;
        size += sum->squares;
        noisiest = miss > worst ? point : noisiest;
        worst = fmax(worst, miss);
    }
    if (!(scatter > pow(LOCKED_SCATTER, 2) * size))
        return FS_OK;
    return fs_raise_doubt(about.warnings,
                          (fs_doubt){"locking", about.result, quantities,
                                     mesh->positions[fs_point_node(mesh, points, noisiest)],
                                     "Use quadratic elements."},
                          error,
                          "the linear elements lock: the stress of %s scatters by %.0f%% of itself",
                          name, 100 * sqrt(scatter / size));
}

fs_status fs_question_scatter(fs_questioned about, const fs_results *results, fs_error *error)
{
    if (results->mesh_error == 0)
        return FS_OK;
    return question_scatter(about, &results->points, results->equilibrium->displacements,
                            FS_OF_STATICS, "the static result", error);
}

// A mode has no initial strain.
static fs_step without_loads(const fs_step *step)
{
    fs_step unloaded = *step;
    unloaded.load_case = (fs_load_case){0};
    return unloaded;
}

fs_status fs_question_scatter_of_mode(fs_questioned about, const fs_stress_points *points,
                                      const fs_vector3 shape[], unsigned quantities,
                                      fs_error *error)
{
    const fs_step unloaded = without_loads(about.step);
    about.step = &unloaded;
    return question_scatter(about, points, shape, quantities,
                            quantities & FS_OF_STATICS ? "the buckling mode" : "the lowest mode",
                            error);
}

// The other end of the edge that leaves a side of a hexahedron at one of its corners.
static int corner_under(const fs_element_type *type, const fs_element_side *side, int k)
{
    const int corner = side->nodes[k % 4];
    for (int edge = 0;; edge++) {
        const int a = type->edges[edge][0], b = type->edges[edge][1], other = a + b - corner;
        if ((a == corner || b == corner) && other != side->nodes[(k + 1) % 4] &&
            other != side->nodes[(k + 3) % 4])
            return other;
    }
}

// Bending stretches a trapezoid through its thickness (MacNeal, 1987). If its ends lean by an angle
// a, that adds about 2 (L tan a / t)^2 times the true stiffness, for a length L and a thickness t
// under the face.
static double stiffening_by_taper(const fs_mesh *mesh, fs_face face)
{
    const fs_element_type *type = fs_element_type_of(mesh, face.element);
    const fs_element_side *side = fs_side_of(mesh, face);
    const fs_index *nodes = fs_element_nodes(mesh, face.element);
    double most = 0;
    for (int k = 0; k < 4; k++) {
        const fs_vector3 a = mesh->positions[nodes[side->nodes[k]]],
                         b = mesh->positions[nodes[side->nodes[(k + 1) % 4]]],
                         from_a =
                             fs_subtract(mesh->positions[nodes[corner_under(type, side, k)]], a),
                         from_b = fs_subtract(
                             mesh->positions[nodes[corner_under(type, side, k + 1)]], b),
                         edge = fs_subtract(b, a);
        const double twice_depth = fs_length(fs_cross(fs_add(from_a, from_b), fs_unit(edge)));
        most = fmax(most, fabs(fs_dot(fs_subtract(from_a, from_b), edge)) / twice_depth);
    }
    return most > 0 ? 2 * pow(most / fs_thickness_under(mesh, face), 2) : 0;
}

// The shapes alone tell this. A result need not: it avoids the bending that is locked.
fs_status fs_question_taper(fs_questioned about, fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    double false_share = 0, most = 0;
    fs_index count = 0, worst = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (fs_element_type_of(mesh, element)->corner_count != 8 ||
            fs_is_quadratic(fs_element_type_of(mesh, element)))
            continue;
        double stiffening = 0;
        bool is_at_surface = false;
        for (fs_face face = {element, 0}; face.side < FS_MAX_SIDES; face.side++)
            if (mesh->neighbours[element][face.side] < 0) {
                is_at_surface = true;
                stiffening = fmax(stiffening, stiffening_by_taper(mesh, face));
            }
        count += is_at_surface;
        false_share += 1 - 1 / (1 + stiffening);
        worst = stiffening > most ? element : worst;
        most = fmax(most, stiffening);
    }
    if (!(false_share > LOCKED_BY_TAPER * count))
        return FS_OK;
    return fs_raise_doubt(
        about.warnings,
        (fs_doubt){"locking", FS_ALL_RESULTS, FS_OF_STATICS | FS_OF_MODES,
                   fs_element_centre(mesh, worst), "Use quadratic elements, or shorter ones."},
        error,
        "the linear hexahedra lock: their taper makes them up to about %.1f times "
        "too stiff in bending",
        1 + most);
}

static bool ends_at_surface(const fs_mesh *mesh, fs_index corner, fs_vector3 along)
{
    fs_face face;
    for (fs_index cursor = 0; fs_next_outer_face_at(mesh, corner, &cursor, &face);)
        if (fabs(fs_dot(fs_middle_normal(mesh, face), along)) > ACROSS)
            return true;
    return false;
}

typedef struct {
    const fs_step *step;
    const fs_vector3 *displacements;
    double peak; // of the von Mises stress
} deformation;

static bool can_span(const fs_element_type *type)
{
    return !fs_is_quadratic(type) && !fs_is_tetrahedron(type);
}

static double mean_shear(const deformation *d, fs_index element, fs_vector3 along,
                         fs_vector3 normal)
{
    const int count = fs_element_type_of(d->step->model->mesh, element)->corner_count;
    fs_element_stress stress;
    fs_element_stress_of(d->step, d->displacements, element, &stress);
    double sum = 0;
    for (int a = 0; a < count; a++)
        sum += fs_dot(fs_traction(&stress.at_nodes[a], along), normal);
    return fabs(sum) / count;
}

// A linear element has the bending moment of its middle. A mean shear s changes the bending stress
// from there to its ends by 3 s L / t, for a length L and a thickness t under the face. Returns 0
// unless that is notable.
static double missed_bending(const deformation *d, fs_face face)
{
    const fs_mesh *mesh = d->step->model->mesh;
    fs_index corners[FS_MAX_FACE_CORNERS];
    double most = 0;
    for (int k = 0, count = fs_face_corners(mesh, face, corners); k < count; k++) {
        const fs_index a = corners[k], b = corners[(k + 1) % count];
        const fs_vector3 edge = fs_subtract(mesh->positions[b], mesh->positions[a]),
                         along = fs_unit(edge);
        if (!ends_at_surface(mesh, a, along) || !ends_at_surface(mesh, b, along))
            continue;
        const double slenderness = fs_length(edge) / fs_thickness_under(mesh, face),
                     missed = 3 * slenderness *
                              mean_shear(d, face.element, along, fs_middle_normal(mesh, face));
        if (slenderness > SHORTEST_MEMBER &&
            missed > d->peak * (slenderness > STOUT_MEMBER ? NOTABLE_BENDING : NOTABLE_IF_STOUT))
            most = fmax(most, missed);
    }
    return most;
}

// With no neighbour along the member, no scatter shows this.
static fs_status question_spans(fs_questioned about, const deformation *d, unsigned quantities,
                                fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    double most = 0;
    fs_index worst = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (!can_span(fs_element_type_of(mesh, element)))
            continue;
        for (fs_face face = {element, 0}; face.side < FS_MAX_SIDES; face.side++) {
            const double missed =
                mesh->neighbours[element][face.side] < 0 ? missed_bending(d, face) : 0;
            worst = missed > most ? element : worst;
            most = fmax(most, missed);
        }
    }
    if (most == 0)
        return FS_OK;
    return fs_raise_doubt(about.warnings,
                          (fs_doubt){"spanned_member", about.result, quantities,
                                     fs_element_centre(mesh, worst),
                                     "Use quadratic elements, or several along the member."},
                          error,
                          "one linear element spans a member, and misses a bending stress of about "
                          "%.0f%% of the peak",
                          100 * most / d->peak);
}

fs_status fs_question_spans(fs_questioned about, const fs_results *results, fs_error *error)
{
    if (results->max_von_mises.value == 0)
        return FS_OK;
    const deformation d = {about.step, results->equilibrium->displacements,
                           results->max_von_mises.value};
    return question_spans(about, &d, FS_OF_STATICS, error);
}

fs_status fs_question_spans_of_mode(fs_questioned about, const fs_mode *mode, fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    bool may_span = false;
    for (int b = 0; b < mesh->block_count; b++)
        may_span |= can_span(mesh->blocks[b].type);
    if (!may_span)
        return FS_OK;
    const fs_step unloaded = without_loads(about.step);
    double squared_peak = 0;
#pragma omp parallel for reduction(max : squared_peak)
    for (fs_index element = 0; element < mesh->element_count; element++) {
        fs_element_stress stress;
        fs_element_stress_of(&unloaded, mode->shape, element, &stress);
        for (int a = 0; a < fs_element_type_of(mesh, element)->corner_count; a++)
            squared_peak = fmax(squared_peak, fs_squared_von_mises(&stress.at_nodes[a], 1));
    }
    return question_spans(about, &(deformation){&unloaded, mode->shape, sqrt(squared_peak)},
                          FS_OF_MODES, error);
}
