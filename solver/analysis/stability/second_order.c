// With H = grad u, the Green strain adds e2 = H'H / 2 to the linear strain. The next term of the
// solution follows from K u2 = -(Kg u + B'C e2), for the load's stiffness Kg, and adds the stress
// C (B u2 + e2). Most of e2 is only the shortening of chords, which u2 takes up without stress, as
// in a cantilever. What is left stretches a plate, or bends a strut further.
#include "solver/analysis/stability/second_order.h"

#include "base/numeric/host_vector.h"
#include "solver/analysis/stability/rough_solve.h"
#include "solver/constraints/equations.h"
#include "solver/fem/element_stress.h"
#include "solver/fem/gather.h"
#include "solver/fem/initial_strain.h"
#include "solver/model/references.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/results.h"
#include "solver/results/verdict/displacement_gradient.h"

// A cantilever that turns by this much on average deflects 5% less than linear theory says.
static const double LARGE_ROTATION = 0.25;

// Of the highest stress: less need not join the error bars.
static const double NOTABLE_EFFECT = 0.02, NOTABLE_STRETCHING = 0.04, NOTABLE_STRAINING = 0.4;

// Strain energy below this share of that of the initial strain may be the solver's error.
static const double SHARE_OF_INITIAL_ENERGY = 1e-3;

// A term of the second order that is so much larger than the first is that of a rigid motion.
static const double LARGEST_BOUND = 1e4;

typedef struct {
    const fs_step *step;
    const fs_vector3 *first, *second; // the terms of the displacement; the second may be NULL
} expansion;

// The strain e2 at the Gauss points. In a linear element it is that of the mean gradient, since the
// rest is the false shear of bending, whose square no displacement could relax. Rubber resists a
// change of its true volume, whose second term is (tr H)^2 / 2 - strain : strain more than tr e2.
static void find_dropped_strains(const expansion *e, fs_index element, fs_strain strains[])
{
    const fs_model *model = e->step->model;
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    const bool is_rubber = fs_is_rubber(&model->materials[model->element_materials[element]]);
    fs_gradient gradients[FS_MAX_RULE_POINTS], mean = {0};
    double volumes[FS_MAX_RULE_POINTS];
    fs_find_displacement_gradients(e->step, e->first, element, gradients, volumes);
    for (int q = 0; q < type->gauss.count && !fs_is_quadratic(type); q++)
        for (int j = 0; j < 3; j++)
            mean.columns[j] = fs_add_scaled(mean.columns[j], type->gauss.points[q].weight,
                                            gradients[q].columns[j]);
    for (int q = 0; q < type->gauss.count; q++) {
        const fs_gradient *h = fs_is_quadratic(type) ? &gradients[q] : &mean;
        const fs_strain square = fs_symmetric_product(h, h);
        strains[q] = (fs_strain){0};
        fs_stress_accumulate(&strains[q], 0.5, &square);
        if (!is_rubber)
            continue;
        const fs_strain linear = fs_linear_strain(h);
        const double trace = linear.values[0] + linear.values[1] + linear.values[2];
        fs_stress_accumulate(&strains[q], (trace * trace / 2 - fs_contract(&linear, &linear)) / 3,
                             &(fs_strain){{1, 1, 1}});
    }
}

typedef struct {
    double energy, von_mises; // the latter is the mean
} element_measure;

static element_measure measure_element(const expansion *e, fs_index element)
{
    fs_strain dropped[FS_MAX_RULE_POINTS];
    fs_gauss_values at;
    find_dropped_strains(e, element, dropped);
    fs_gauss_values_with(e->step->model, e->second, dropped, element, &at, NULL);
    element_measure sum = {0};
    for (int q = 0; q < at.count; q++) {
        sum.energy += at.volumes[q] * fs_contract(&at.stresses[q], &at.strains[q]) / 2;
        sum.von_mises += sqrt(fs_squared_von_mises(&at.stresses[q], 1)) / at.count;
    }
    return sum;
}

// An idealised support or load resists the turning of its own face, which no real one would.
static bool touches_idealisation(const fs_step *step, fs_index element)
{
    const fs_index *nodes = fs_element_nodes(step->model->mesh, element);
    for (int a = 0; a < fs_element_type_of(step->model->mesh, element)->corner_count; a++)
        if (step->singularities[nodes[a]] != FS_SMOOTH)
            return true;
    return false;
}

// Returns the energy of the second strain.
static double measure(const expansion *e, double von_mises[])
{
    enum { CHUNKS = 64 };
    const fs_index count = e->step->model->mesh->element_count, size = count / CHUNKS + 1;
    double sums[CHUNKS] = {0}, energy = 0;
#pragma omp parallel for schedule(dynamic)
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        for (fs_index element = chunk * size; element < FS_MIN((chunk + 1) * size, count);
             element++) {
            if (touches_idealisation(e->step, element))
                continue;
            const element_measure own = measure_element(e, element);
            sums[chunk] += own.energy;
            von_mises[element] = own.von_mises;
        }
    for (int chunk = 0; chunk < CHUNKS; chunk++)
        energy += sums[chunk];
    return energy;
}

static bool element_forces(const void *context, fs_index element, fs_vector3 forces[])
{
    const expansion *e = context;
    fs_strain dropped[FS_MAX_RULE_POINTS];
    fs_gauss_values at;
    find_dropped_strains(e, element, dropped);
    fs_gauss_values_with(e->step->model, e->second, dropped, element, &at, forces);
    return true;
}

// A node at r from the point of a rigid coupling that turns by w moves on by w x (w x r) / 2.
static void follow_rigid_couplings(const fs_model *model, const fs_vector3 first[],
                                   fs_vector3 second[])
{
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        if (relation->node >= model->mesh->node_count || relation->master_count != 2 ||
            !relation->turning || !fs_is_rotation_node(model, relation->masters[1]))
            continue;
        const fs_reference_point *point = fs_reference_at(model, relation->masters[1]);
        const fs_vector3 turn = fs_scale(1 / point->length, first[relation->masters[1]]),
                         lever =
                             fs_subtract(model->mesh->positions[relation->node], point->position);
        second[relation->node] = fs_scale(0.5, fs_cross(turn, fs_cross(turn, lever)));
    }
}

static fs_status find_forces(fs_pool *pool, const fs_loaded_state *state, const expansion *e,
                             fs_vector3 forces[], fs_error *error)
{
    const size_t size = 3 * (size_t)fs_model_node_count(e->step->model);
    fs_element_layout layout;
    fs_load_stiffness softening = {&layout, pool};
    FS_TRY(fs_element_layout_create(pool, e->step, &layout, error));
    FS_TRY(fs_add_load_stiffness(&softening, state, FS_BY_ALL, 1, error));
    fs_load_stiffness_multiply(&softening, true, &e->first->x, &forces->x);
    fs_gather_element_forces(e->step->model->mesh, element_forces, e, forces);
    fs_combine(size, &forces->x, -1, &forces->x, 0, &forces->x);
    return FS_OK;
}

static fs_status solve_second_term(fs_solver *solver, const fs_loaded_state *state,
                                   double tolerance, fs_vector3 second[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_step *step = state->step;
    const fs_index count = fs_model_node_count(step->model);
    const expansion e = {step, state->equilibrium->displacements, second};
    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, count);
    fs_vector3 *relaxation = FS_NEW(&scratch, fs_vector3, count);
    FS_CHECK_MEMORY(&scratch, error);
    follow_rigid_couplings(step->model, e.first, second);
    FS_TRY(find_forces(&scratch, state, &e, forces, error));
    FS_TRY(fs_solve_roughly(solver, step, tolerance, forces, relaxation, error));
    fs_combine(3 * (size_t)count, &second->x, 1, &second->x, 1, &relaxation->x);
    return FS_OK;
}

static fs_status estimate_by_solving(fs_solver *solver, fs_pool *pool, const fs_loaded_state *state,
                                     double energy, double tolerance, double series,
                                     fs_second_order *found, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = state->step->model->mesh;
    fs_vector3 *second = FS_NEW(&scratch, fs_vector3, fs_model_node_count(state->step->model));
    double *errors = found->stress_errors = FS_NEW(pool, double, mesh->element_count);
    found->displacement_errors = FS_NEW(pool, double, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(solve_second_term(solver, state, tolerance, second, error));
    const expansion e = {state->step, state->equilibrium->displacements, second};
    found->effect = series * sqrt(measure(&e, errors) / energy);
    fs_combine((size_t)mesh->element_count, errors, series, errors, 0, errors);
    found->displacement_change = series * fs_length(second[fs_furthest_node(mesh, second)]) /
                                 fs_length(e.first[fs_furthest_node(mesh, e.first)]);
    // To the third order, the energy of the second stiffens the part.
#pragma omp parallel for
    for (fs_index node = 0; node < mesh->node_count; node++) {
        const double travel = fs_length(e.first[node]),
                     further = fs_length(fs_add_scaled(e.first[node], series, second[node]));
        found->displacement_errors[node] =
            fabs(further - travel) + 2 * pow(found->effect, 2) * travel;
    }
    return FS_OK;
}

fs_status fs_solve_second_order(fs_solver *solver, fs_pool *pool, const fs_loaded_state *state,
                                const fs_turning_survey *turning, double buckling_factor,
                                fs_second_order *found, fs_error *error)
{
    const fs_step *step = state->step;
    double energy = state->equilibrium->strain_energy;
    if (fs_has_initial_strain(step) && !step->load_case.deformation)
        energy += SHARE_OF_INITIAL_ENERGY * fs_initial_energy(step);
    const double bound = sqrt(turning->shear_energy / energy);
    found->is_known = true;
    if (!(bound < LARGEST_BOUND))
        return FS_OK;
    // Each further term is smaller by the share of the buckling load that the part bears.
    return estimate_by_solving(solver, pool, state, energy,
                               fmin(FS_ROUGH_TOLERANCE, NOTABLE_EFFECT / bound),
                               1 / (1 - 1 / buckling_factor), found, error);
}

fs_status fs_estimate_second_order(fs_solver *solver, fs_pool *pool, const fs_loaded_state *state,
                                   double buckling_factor, bool is_rough, fs_second_order *found,
                                   fs_error *error)
{
    if (found->is_known && isinf(buckling_factor))
        return FS_OK;
    const fs_turning_survey turning =
        fs_survey_turning(state->step, state->equilibrium->displacements);
    fs_release(pool, found->stress_errors);
    fs_release(pool, found->displacement_errors);
    *found = (fs_second_order){turning.rotation > LARGE_ROTATION ? INFINITY : 0,
                               .rotation = turning.rotation};
    const bool is_worth_solving =
        is_rough
            ? (turning.stretching > NOTABLE_STRETCHING || turning.straining > NOTABLE_STRAINING) &&
                  turning.shear_energy > pow(FS_LARGE_EFFECT, 2) * state->equilibrium->strain_energy
            : turning.share_of_peak > NOTABLE_EFFECT || isfinite(buckling_factor);
    if (isinf(found->effect) || !is_worth_solving)
        return FS_OK;
    return fs_solve_second_order(solver, pool, state, &turning, buckling_factor, found, error);
}
