#include "solver/analysis/run/theory.h"

#include "base/numeric/host_vector.h"
#include "mesh/measure.h"
#include "solver/analysis/modes/factor_search.h"
#include "solver/analysis/modes/families.h"
#include "solver/fem/element_stress.h"
#include "solver/model/contacts.h"
#include "solver/model/doubts.h"
#include "solver/results/verdict/stretching.h"

// The effect in the energy norm understates that on the peak stress by up to so much.
static const double PEAK_OVER_MEAN = 1.3;
// A cantilever draws its end in by about this share of its deflection for each radian of its mean
// rotation. Other parts differ by less than the second factor.
static const double SHORTENING = 0.55, SPREAD_OF_SHORTENING = 1.6;
// A strain changes lengths, sections and pressed areas, and so the answer by up to this multiple.
static const double EFFECT_OF_STRAIN = 2;
// A strut of length L and thickness t that is free at one end buckles at a strain of (t / L)^2 / 5.
static const double EULERS_NUMBER = 5;
// If the mean stretch is this share of the mean strain, the load is mainly axial.
static const double AXIAL = 0.3;

static bool has_law(const fs_model *model, bool (*test)(const fs_nonlinear_law *law))
{
    for (int m = 0; m < model->material_count; m++)
        if (test(model->materials[m].law))
            return true;
    return false;
}

static bool is_never_linear(const fs_nonlinear_law *law)
{
    return law && law->kind == FS_RAMBERG_OSGOOD;
}

static bool lacks_linear_terms(const fs_study_run *run, int result)
{
    const fs_study_description *study = run->cases;
    const fs_combination_entry *sum =
        result >= study->case_count ? &study->combinations[result - study->case_count] : NULL;
    for (int k = 0; sum && k < sum->term_count; k++)
        if (run->solutions[sum->terms[k].load_case].lacks_linear_solution)
            return true;
    return false;
}

bool fs_is_plainly_nonlinear(const fs_study_run *run, int result)
{
    const fs_analysis *analysis = fs_result_analysis(run->cases, result);
    const fs_loading *loading = &analysis->loading;
    const fs_model *model = &run->model;
    if (!fs_has_static_solution(analysis) || loading->imperfect_mode > 0)
        return false;
    if (lacks_linear_terms(run, result))
        return true;
    if (fs_has_modes(analysis) && analysis->has_preload)
        return false;
    if (run->study.steps[result].contacts)
        return true;
    if (analysis->kind == FS_BUCKLING)
        return has_law(model, fs_depends_on_temperature) && !has_law(model, fs_is_plastic);
    return loading->theory == FS_LARGE_DISPLACEMENT || loading->seeks_collapse ||
           (loading->continues && run->solutions[analysis->preload].nonlinear) ||
           (result < run->cases->case_count &&
            run->cases->cases[result].description.removed.place_count > 0) ||
           has_law(model, is_never_linear) || has_law(model, fs_depends_on_temperature) ||
           (loading->theory != FS_SMALL_DISPLACEMENT && has_law(model, fs_is_hyperelastic)) ||
           (loading->first_increment > 0 && has_law(model, fs_is_plastic));
}

static bool yields(const fs_step *step, const fs_vector3 displacements[])
{
    const fs_model *model = step->model;
    bool found = false;
#pragma omp parallel for reduction(|| : found) schedule(static, 256)
    for (fs_index element = 0; element < model->mesh->element_count; element++) {
        const fs_nonlinear_law *law = model->materials[model->element_materials[element]].law;
        if (found || !fs_is_plastic(law))
            continue;
        fs_gauss_values at;
        fs_gauss_values_of(step, displacements, element, &at);
        for (int q = 0; q < at.count; q++)
            found = found || fs_squared_von_mises(&at.stresses[q], 1 / law->hardening.radii[0]) > 1;
    }
    return found;
}

// A bound on the axial load over that which buckles the part, negative in tension; or 0 if the load
// is not mainly axial. The thickness is that of a plate with the same volume and surface.
static double axial_share(const fs_loaded_state *state)
{
    const fs_model *model = state->step->model;
    const fs_mesh *mesh = model->mesh;
    const fs_mean_strain strain = fs_mean_strain_of(state);
    if (!(fabs(strain.stretch) > AXIAL * strain.size))
        return 0;
    double surface = 0;
    for (fs_index element = 0; element < mesh->element_count; element++)
        for (int side = 0; side < FS_MAX_SIDES; side++)
            if (mesh->neighbours[element][side] < 0)
                surface += fs_face_area(mesh, (fs_face){element, side});
    const double length = fs_length(fs_subtract(mesh->upper, mesh->lower));
    return -EULERS_NUMBER * strain.stretch * pow(length * surface / (2 * model->volume), 2);
}

// Bolts and heat can store far more than the loads do, and move the part far less.
static double energy_of_loads(const fs_loaded_state *state)
{
    const double energy = state->equilibrium->strain_energy,
                 work = fs_sum_of_products(3 * (size_t)fs_model_node_count(state->step->model),
                                           &state->step->load_case.forces->x,
                                           &state->equilibrium->displacements->x);
    return work > 0 ? fmin(energy, work / 2) : energy;
}

// Twice the energy that forces on rigid arms add to the displacement, which no element shows.
static fs_status find_lever_work(const fs_loaded_state *state, bool *has_levers, double *work,
                                 fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_model *model = state->step->model;
    const fs_vector3 *u = state->equilibrium->displacements;
    fs_load_stiffness stiffness = {&(fs_element_layout){state->step}, &scratch};
    FS_TRY(fs_add_load_stiffness(&stiffness, state,
                                 FS_BY_LEVERS | (model->reference_count > 0 ? FS_BY_JOINTS : 0), 1,
                                 error));
    *has_levers = stiffness.levers.levers.count > 0;
    *work = 0;
    if (!*has_levers)
        return FS_OK;
    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    fs_add_lever_forces(&stiffness.levers, u, forces);
    *work = fs_sum_of_products(3 * (size_t)fs_model_node_count(model), &forces->x, &u->x);
    return FS_OK;
}

// A limit's own test of stability comes later, and fails the part.
static fs_status test_column(fs_study_run *run, fs_solver *solver, const fs_mode_request *request,
                             bool *buckles)
{
    fs_stability stability;
    if (fs_is_judged(&run->checks, request->result, FS_OF_STATICS))
        return FS_OK;
    FS_TRY(fs_test_whole_stability(solver, request, 1, &stability, run->error));
    *buckles = stability.outcome == FS_BUCKLES;
    return stability.has_swaying_rim && !*buckles
               ? fs_doubt_swaying_rim(request, stability.rim_position, run->warnings, run->error)
               : FS_OK;
}

static fs_status measure_second_order(fs_study_run *run, fs_solver *solver,
                                      const fs_mode_request *request, bool *is_large)
{
    const double accuracy = run->cases->refinement.accuracy;
    fs_solution *solution = &run->solutions[request->result];
    const fs_turning_survey turning =
        fs_survey_turning(request->step, request->own->equilibrium->displacements);
    const double shortening = SHORTENING * turning.rotation, axial = axial_share(request->own);
    const double energy = energy_of_loads(request->own);
    bool has_levers;
    double lever_work;
    FS_TRY(find_lever_work(request->own, &has_levers, &lever_work, run->error));
    *is_large = shortening > SPREAD_OF_SHORTENING * accuracy ||
                EFFECT_OF_STRAIN * turning.strain > accuracy ||
                (energy > 0 && fabs(lever_work) > 2 * accuracy * energy);
    // A body on the point of sliding away would answer any force of second order without bound.
    const fs_load_path *path = request->own->equilibrium->path;
    if (*is_large || (path && path->end == FS_SLID_AWAY))
        return FS_OK;
    const bool is_judged = fs_is_judged(&run->checks, request->result, FS_OF_STATICS),
               may_matter =
                   SPREAD_OF_SHORTENING * shortening > accuracy ||
                   fmax(turning.stretching, turning.straining) > accuracy ||
                   fabs(axial) > accuracy ||
                   fabs(turning.stress_work) + fabs(lever_work) / 2 > accuracy / 2 * energy ||
                   (is_judged && turning.share_of_peak > accuracy);
    fs_second_order *found = &solution->second_order;
    *found = (fs_second_order){.rotation = turning.rotation, .is_known = !is_judged};
    if (may_matter)
        FS_TRY(fs_solve_second_order(solver, &solution->pool, request->own, &turning, INFINITY,
                                     found, run->error));
    *is_large = fmax(PEAK_OVER_MEAN * found->effect, found->displacement_change) > accuracy;
    // Arms and springs can lower the buckling load without bound.
    bool may_buckle = axial >= 1 || (axial > 0 && (has_levers || request->step->springs.values));
    if (axial <= -2) // the thrust in an open pipe's bore is like half its hoop stress, reversed
        FS_TRY(fs_find_free_rims(request->own, &may_buckle, run->error));
    return *is_large || !may_buckle ? FS_OK : test_column(run, solver, request, is_large);
}

// The loads of a buckling analysis are solved elastically, however large they are.
static fs_status question_yield(fs_study_run *run, const fs_mode_request *request)
{
    const fs_vector3 *displacements = request->own->equilibrium->displacements;
    if (!has_law(&run->model, fs_is_plastic) || !yields(request->step, displacements))
        return FS_OK;
    return fs_raise_doubt(
        run->warnings,
        (fs_doubt){"beyond_yield", request->result, FS_OF_STATICS | FS_OF_MODES,
                   run->mesh->positions[fs_furthest_node(run->mesh, displacements)],
                   "Solve these loads with analysis = \"static\" or \"collapse\"."},
        run->error,
        "the part yields under the loads of \"%s\", and its buckling analysis leaves that out",
        request->step->load_case.name);
}

fs_status fs_judge_linear_theory(fs_study_run *run, fs_solver *solver,
                                 const fs_mode_request *request, bool *is_nonlinear)
{
    const fs_analysis *analysis = request->analysis;
    const fs_loading *loading = &analysis->loading;
    *is_nonlinear = false;
    if (!request->own || request->step->base)
        return FS_OK;
    if (analysis->kind == FS_BUCKLING)
        return question_yield(run, request);
    *is_nonlinear = loading->imperfect_mode > 0 ||
                    (has_law(&run->model, fs_is_plastic) &&
                     yields(request->step, request->own->equilibrium->displacements));
    if (*is_nonlinear || loading->theory != FS_LARGE_IF_NEEDED || analysis->kind != FS_STATIC)
        return FS_OK;
    return measure_second_order(run, solver, request, is_nonlinear);
}

bool fs_starts_large(const fs_study_run *run, int result)
{
    const fs_analysis *analysis = fs_result_analysis(run->cases, result);
    const fs_loading *loading = &analysis->loading;
    if (loading->theory == FS_SMALL_DISPLACEMENT || analysis->kind == FS_BUCKLING)
        return false;
    return loading->theory == FS_LARGE_DISPLACEMENT || !run->study.steps[result].contacts ||
           loading->seeks_collapse || loading->imperfect_mode > 0 ||
           has_law(&run->model, fs_is_hyperelastic) ||
           (loading->continues && run->solutions[analysis->preload].nonlinear &&
            run->solutions[analysis->preload].nonlinear->end.loading.deformation.is_large);
}

// Slip moves the place where forces pass. That matters beside the size of the closed area.
static fs_status slides_far(const fs_step *step, double accuracy, bool *is_far, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_contact_state *state = step->load_case.deformation->contact;
    struct {
        double area, force, slip;
    } *sums = FS_NEW(&scratch, double[3], step->contacts->count);
    FS_CHECK_MEMORY(&scratch, error);
    for (const fs_contact_point *point = state->points; point < state->points + state->point_count;
         point++)
        if (point->pressure > 0) {
            sums[point->contact].area += point->area;
            sums[point->contact].force += point->area * point->pressure;
            sums[point->contact].slip += point->area * point->pressure * fs_length(point->slip);
        }
    for (int i = 0; i < step->contacts->count; i++)
        *is_far |= sums[i].slip > accuracy * sqrt(sums[i].area) * sums[i].force;
    return FS_OK;
}

fs_status fs_judge_small_sliding(fs_study_run *run, fs_solver *solver,
                                 const fs_mode_request *request, bool *is_large)
{
    const fs_load_path *path = request->own->equilibrium->path;
    *is_large = false;
    if (request->analysis->loading.theory != FS_LARGE_IF_NEEDED ||
        request->analysis->kind != FS_STATIC || path->increment_count == 0)
        return FS_OK;
    *is_large = path->increments[path->increment_count - 1].max_plastic_strain > 0;
    if (path->end != FS_SLID_AWAY) // its slip then says only how near that end the path came
        FS_TRY(slides_far(request->step, run->cases->refinement.accuracy, is_large, run->error));
    return *is_large ? FS_OK : measure_second_order(run, solver, request, is_large);
}
