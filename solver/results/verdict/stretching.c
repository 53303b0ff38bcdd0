#include "solver/results/verdict/stretching.h"

#include "solver/model/references.h"
#include "solver/results/verdict/displacement_gradient.h"

enum { SAMPLES = 2048 };

// Of the part's diagonal.
static const double FAR_APART = 0.25;

// The mean positive Gaussian curvature over the mean squared curvature: 1/2 for a sphere.
static const double DOMED = 0.05;

// The dropped strain over the linear one, where the strain energy is, is about w / 2t for a plate,
// and half the strain for a block of rubber. The stress changes by up to these multiples of it.
static const double OF_SLENDER = 0.4, OF_SOFT = 2;

typedef struct {
    double volume, squared_rotation, shear_energy, doming, squared_curvature;
    double linear_energy,
        mixed_energy;               // of the linear strain with itself, and with the dropped one
    double turning_energy;          // and with that one's part from rotation
    double most_dropped, most_kept; // stresses
    double stress_work, strained_energy;
} integrals;

// The gradient of the rotation has a wall's curvatures as its components, and their determinant as
// its second invariant.
static void add_curvature(const fs_mesh *mesh, fs_index element, const fs_vector3 rotations[],
                          integrals *sum)
{
    const fs_element_type *type = fs_element_type_of(mesh, element);
    fs_vector3 at_corners[FS_MAX_CORNERS] = {{0}};
    for (int a = 0; a < type->corner_count; a++)
        for (int q = 0; q < type->gauss.count; q++)
            at_corners[a] = fs_add_scaled(at_corners[a], type->extrapolation[a][q], rotations[q]);
    double centre[FS_MAX_CORNERS];
    fs_centre_point(type, centre);
    fs_basis basis;
    fs_basis_at(fs_type(type->linear), centre, &basis);
    const fs_element_map map = fs_element_map_at(mesh, element, centre);
    const fs_gradient gradient = fs_gradient_of(&map, &basis, type->corner_count, at_corners);
    const fs_vector3 *columns = gradient.columns;
    double trace = 0, trace_of_square = 0;
    for (int j = 0; j < 3; j++) {
        trace += fs_component(columns[j], j);
        for (int i = 0; i < 3; i++)
            trace_of_square += fs_component(columns[j], i) * fs_component(columns[i], j);
        sum->squared_curvature += map.volume * fs_dot(columns[j], columns[j]);
    }
    sum->doming += map.volume * fmax((trace * trace - trace_of_square) / 2, 0);
}

static void add_element(const fs_step *step, const fs_vector3 displacements[], fs_index element,
                        integrals *sum)
{
    const fs_model *model = step->model;
    const fs_material *material = &model->materials[model->element_materials[element]];
    const double mu = fs_lame_mu(material);
    fs_vector3 rotations[FS_MAX_RULE_POINTS];
    fs_gradient gradients[FS_MAX_RULE_POINTS];
    double volumes[FS_MAX_RULE_POINTS];
    fs_find_displacement_gradients(step, displacements, element, gradients, volumes);
    for (int q = 0; q < fs_element_type_of(model->mesh, element)->gauss.count; q++) {
        const fs_gradient h = gradients[q];
        const fs_strain square = fs_symmetric_product(&h, &h), linear = fs_linear_strain(&h);
        const double dropped = sqrt(fs_contract(&square, &square)) / 2,
                     kept = sqrt(fs_contract(&linear, &linear));
        const double weight = volumes[q];
        rotations[q] = (fs_vector3){(h.columns[1].z - h.columns[2].y) / 2,
                                    (h.columns[2].x - h.columns[0].z) / 2,
                                    (h.columns[0].y - h.columns[1].x) / 2};
        sum->most_dropped = fmax(sum->most_dropped, mu * dropped);
        sum->most_kept = fmax(sum->most_kept, mu * kept);
        const fs_stress stress = fs_stress_from_strain(material, &linear);
        sum->stress_work += weight * fs_contract(&stress, &square) / 2;
        sum->volume += weight;
        sum->squared_rotation += weight * fs_dot(rotations[q], rotations[q]);
        sum->shear_energy += weight * mu * dropped * dropped;
        sum->linear_energy += weight * mu * kept * kept;
        sum->strained_energy += weight * mu * kept * kept * kept;
        sum->turning_energy += weight * mu * kept * fs_dot(rotations[q], rotations[q]) / sqrt(2);
        sum->mixed_energy += weight * mu * kept * dropped;
    }
    add_curvature(model->mesh, element, rotations, sum);
}

static bool is_supported_far_apart(const fs_step *step)
{
    const fs_model *model = step->model;
    const double far = FAR_APART * fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    const fs_constrained_node *first = NULL;
    for (const fs_constrained_node *constrained = step->constrained;
         constrained < step->constrained + step->constrained_count; constrained++) {
        if (constrained->supports[0] < 0)
            continue;
        first = first ? first : constrained;
        if (fs_length(fs_subtract(fs_model_position(model, constrained->node),
                                  fs_model_position(model, first->node))) > far)
            return true;
    }
    return false;
}

fs_turning_survey fs_survey_turning(const fs_step *step, const fs_vector3 displacements[])
{
    const fs_index count = step->model->mesh->element_count, stride = count / SAMPLES | 1;
    integrals sum = {0};
    for (fs_index element = 0; element < count; element += stride)
        add_element(step, displacements, element, &sum);
    const bool may_stretch = sum.doming > DOMED * sum.squared_curvature || step->springs.values ||
                             is_supported_far_apart(step);

    return (fs_turning_survey){
        sqrt(sum.squared_rotation / sum.volume),
        sum.strained_energy / sum.linear_energy,
        stride * sum.shear_energy,
        sum.most_dropped / sum.most_kept,
        stride * sum.stress_work,
        may_stretch ? OF_SLENDER * sum.turning_energy / sum.linear_energy : 0,
        OF_SOFT * (sum.mixed_energy - sum.turning_energy) / sum.linear_energy};
}
