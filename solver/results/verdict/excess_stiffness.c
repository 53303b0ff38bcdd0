// An eigenvalue is too high by the energy of its shape's error. As in the mesh error of a static
// result, that is estimated by how far the elements' stresses lie from their mean at a node; the
// corners alone tell this well enough, in one pass.
#include "solver/results/verdict/excess_stiffness.h"

#include "base/numeric/host_vector.h"
#include "mesh/measure.h"
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/corner_ranges.h"
#include "solver/results/recovery/energy_norm.h"
#include "solver/results/recovery/imbalance.h"
#include "solver/results/recovery/mean_square.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/recovery/steps.h"

// These make the bars cover the true error; see docs/verification.md.
static const double COVERAGE_OF_LINEAR_ELEMENTS = 1.25, COVERAGE_OF_IMBALANCE = 2,
                    COVERAGE_OF_MESH_ERROR = 2;

// Sums over the elements at a stress point, each weighted by a corner's share of its volume, and by
// its reliability.
typedef struct {
    fs_stress stress; // in energy coordinates
    double squares, weight;
    double volume;    // times the coverage
    double energy;    // the corner's share of the elements' own x'K x
    double imbalance; // and of the energy of that
} corner_sums;

typedef struct {
    const fs_step *step;
    const fs_stress_points *points;
    const fs_vector3 *shape;
    corner_sums *sums;       // for the corners, then for the points past the nodes
    const double *recovered; // the stress, where imbalances need it
} shape_survey;

static void add_element(const void *context, fs_index element, fs_corner_range owned)
{
    const shape_survey *s = context;
    const fs_mesh *mesh = s->step->model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element),
                   *points = fs_element_points(mesh, s->points, element);
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_material_room room;
    const fs_compliance_roots roots =
        fs_compliance_roots_of(fs_centre_material(s->step->model, element, &room), 1);
    fs_element_stress stress;
    fs_element_stress_of(s->step, s->shape, element, &stress);
    fs_imbalance found[FS_MAX_SIDES];
    const int count =
        fs_find_imbalances(s->step->model, element, FS_STRESS_COMPONENTS,
                           (const double *)stress.at_nodes, s->recovered, points, found);
    const double imbalance = count > 0 ? fs_mean_square_of_imbalances(count, found, roots) : 0;
    for (int a = 0; a < type->corner_count; a++)
        stress.at_nodes[a] = fs_energy_coordinates(&stress.at_nodes[a], roots);
    const double share = stress.volume / type->corner_count, weight = share * stress.reliability,
                 energy = share * fs_mean_square(fs_type(type->linear), stress.at_nodes);
    for (int a = 0; a < type->corner_count; a++) {
        if (!fs_owns_corner(owned, nodes[a]))
            continue;
        const fs_index skipped = points[a] == nodes[a] ? 0 : mesh->node_count - mesh->corner_count;
        corner_sums *sums = &s->sums[points[a] - skipped];
        fs_stress_accumulate(&sums->stress, weight, &stress.at_nodes[a]);
        sums->squares += weight * fs_squared_length(&stress.at_nodes[a]);
        sums->weight += weight;
        sums->volume += share * (fs_is_quadratic(type) ? 1 : COVERAGE_OF_LINEAR_ELEMENTS);
        sums->energy += energy;
        sums->imbalance += weight * imbalance * COVERAGE_OF_IMBALANCE;
    }
}

static fs_index count_corner_points(const fs_mesh *mesh, const fs_stress_points *points)
{
    return mesh->corner_count + points->count - mesh->node_count;
}

static fs_index corner_of(const fs_mesh *mesh, const fs_stress_points *points,
                          fs_index corner_point)
{
    return corner_point < mesh->corner_count
               ? corner_point
               : fs_node_corner(mesh, points->extra_nodes[corner_point - mesh->corner_count]);
}

// The corners' own come first.
static void note_term(const fs_mesh *mesh, const fs_stress_points *points, fs_index corner_point,
                      double term, double terms[])
{
    const fs_index corner = corner_of(mesh, points, corner_point);
    if (terms)
        terms[corner] = term + (corner_point == corner ? 0 : terms[corner]);
}

// Unless the shape is the model's own solution, no initial strain is taken off it.
static fs_status survey_shape(fs_pool *pool, const fs_step *step, const fs_stress_points *points,
                              const fs_vector3 shape[], bool is_solution, corner_sums **sums,
                              fs_error *error)
{
    fs_step unloaded = *step;
    unloaded.load_case = (fs_load_case){0};
    *sums = FS_NEW(pool, corner_sums, count_corner_points(step->model->mesh, points));
    FS_CHECK_MEMORY(pool, error);
    FS_SCRATCH(scratch);
    shape_survey survey = {is_solution ? step : &unloaded, points, shape, *sums};
    FS_TRY(fs_recover_for_imbalances(&scratch, fs_stress_field(survey.step, shape), points,
                                     &survey.recovered, error));
    return fs_visit_by_corners(step->model->mesh, NULL, add_element, &survey, error);
}

// The energy of the error there.
static double scatter_of(const corner_sums *sums)
{
    if (!(sums->weight > 0))
        return 0;
    const double scatter = (sums->squares - fs_squared_length(&sums->stress) / sums->weight) *
                           sums->volume / sums->weight;
    return fmax(scatter, 0) + sums->imbalance;
}

fs_status fs_estimate_excess_stiffness(const fs_step *step, const fs_stress_points *points,
                                       const fs_vector3 shape[], double stiffness, double *share,
                                       double terms[], fs_error *error)
{
    const fs_model *model = step->model;
    FS_SCRATCH(scratch);
    const size_t size = 3 * (size_t)fs_model_node_count(model);
    double *spring_forces = step->springs.values ? FS_NEW(&scratch, double, size) : NULL;
    corner_sums *sums;
    FS_TRY(survey_shape(&scratch, step, points, shape, false, &sums, error));
    double scatter = 0, energy = 0;
    for (fs_index i = 0; i < count_corner_points(model->mesh, points); i++) {
        scatter += scatter_of(&sums[i]);
        note_term(model->mesh, points, i, scatter_of(&sums[i]), terms);
        energy += sums[i].energy;
    }
    if (spring_forces) {
        fs_block_matrix_accumulate(&step->springs, 1, &shape->x, spring_forces);
        energy += fs_sum_of_products(size, &shape->x, spring_forces);
    }
    *share = fmin(scatter / energy, 1 - 1 / fs_most_stiffening(model));
    if (stiffness > 0)
        *share = fmin(*share * energy / stiffness, 1);
    return FS_OK;
}

fs_status fs_multiply_errors(const fs_step *step, const fs_stress_points *points,
                             const fs_vector3 solution[], const fs_vector3 adjoint[],
                             fs_error_product *product, double terms[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = step->model->mesh;
    corner_sums *own, *other;
    FS_TRY(survey_shape(&scratch, step, points, solution, true, &own, error));
    FS_TRY(survey_shape(&scratch, step, points, adjoint, false, &other, error));
    *product = (fs_error_product){0};
    for (fs_index i = 0; i < count_corner_points(mesh, points); i++) {
        const double term = sqrt(scatter_of(&own[i])) * sqrt(scatter_of(&other[i]));
        product->sum += term;
        note_term(mesh, points, i, term, terms);
        // Refinement leaves the error at the singularities, where it is large without any locking.
        const bool is_left =
            mesh->first && fs_singularity_at(step, corner_of(mesh, points, i)) != FS_SMOOTH;
        if (term > 0 && !is_left)
            product->local_excess +=
                term * fmin(term / (sqrt(own[i].energy) * sqrt(other[i].energy)), 2);
    }
    product->local_excess /= product->sum > 0 ? product->sum : 1;
    return FS_OK;
}

// Linear elements resist bending by the shear that it leaves in them.
double fs_most_stiffening(const fs_model *model)
{
    const fs_mesh *mesh = model->mesh;
    bool is_quadratic = true;
    for (int b = 0; b < mesh->block_count; b++)
        is_quadratic &= fs_is_quadratic(mesh->blocks[b].type);
    if (is_quadratic)
        return 10;
    double area = 0, triangle_count = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            if (mesh->neighbours[element][side] < 0) {
                area += fs_face_area(mesh, (fs_face){element, side});
                triangle_count += fs_side_of(mesh, (fs_face){element, side})->corner_count - 2;
            }
    const double thickness = 2 * model->volume / area, squared_size = 4 * area / triangle_count;
    return 100 * fmax(squared_size / (thickness * thickness), 1);
}

double fs_response_error(double mesh_error)
{
    const double excess = fmin(COVERAGE_OF_MESH_ERROR * mesh_error * mesh_error, 0.99);
    return excess / (1 - excess);
}
