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

// As shares of the highest stress. The width of a beam looks like a stout member, and distorted
// elements have some false shear across it.
static const double NOTABLE_BENDING = 0.05, NOTABLE_IF_STOUT = 0.5;

// The cosine between an edge and the normal of a face that it ends at.
static const double ACROSS = 0.7;

// A member's length over its thickness.
static const double SHORTEST_MEMBER = 0.9, STOUT_MEMBER = 1.5;

static bool locks_in_bending(const fs_element_type *type)
{
    return !fs_is_quadratic(type) && !fs_is_tetrahedron(type) &&
           type->linear != FS_HEX8_INCOMPATIBLE;
}

// The false stress changes its sign from one element to the next, so averaging removes it.
fs_status fs_question_shear_locking(fs_questioned about, const fs_results *results, fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    double scatter = 0, size = 0, worst = 0;
    fs_index noisiest = 0;
    for (fs_index element = 0; results->mesh_error > 0 && element < mesh->element_count;
         element++) {
        const fs_element_type *type = fs_element_type_of(mesh, element);
        if (!locks_in_bending(type))
            continue;
        const fs_index *points = fs_element_points(mesh, &results->points, element);
        fs_element_stress stress;
        fs_element_stress_of(about.step, results->equilibrium->displacements, element, &stress);
        const double share = stress.volume / type->corner_count;
        for (int a = 0; a < type->corner_count; a++) {
            fs_stress *own = &stress.at_nodes[a];
            size += share * fs_contract(own, own);
            fs_stress_accumulate(own, -1, &results->stresses[points[a]]);
            const double miss = fs_contract(own, own);
            scatter += share * miss;
            noisiest = miss > worst ? element : noisiest;
            worst = fmax(worst, miss);
        }
    }
    if (!(scatter > pow(LOCKED_SCATTER, 2) * size))
        return FS_OK;
    return fs_raise_doubt(about.warnings,
                          (fs_doubt){"locking", about.result, FS_OF_STATICS,
                                     fs_element_centre(mesh, noisiest),
                                     "Use quadratic elements, or hexahedra."},
                          error,
                          "the linear wedges or pyramids lock: their stress scatters by %.0f%% of "
                          "itself",
                          100 * sqrt(scatter / size));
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

fs_status fs_question_spans_of_mode(fs_questioned about, const fs_modes *modes, fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    const fs_mode *mode = modes->items;
    while (mode < modes->items + modes->count && mode->value == 0)
        mode++;
    bool may_span = false;
    for (int b = 0; b < mesh->block_count; b++)
        may_span |= can_span(mesh->blocks[b].type);
    if (!may_span || mode == modes->items + modes->count)
        return FS_OK;
    fs_step unloaded = *about.step; // a mode has no initial strain
    unloaded.load_case = (fs_load_case){0};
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
