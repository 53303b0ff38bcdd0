#include "solver/results/verdict/doubted_results.h"

#include "mesh/measure.h"
#include "solver/fem/element_stress.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/recovery/yielding.h"

// Up to here the bulk modulus is at most 100 times the shear modulus, and most elements cope.
static const double NEARLY_INCOMPRESSIBLE = 0.495;

// Of the material's stress, both as root mean squares.
static const double NOISY_MEAN_STRESS = 0.05;

static const double UNRESOLVED_PEAK = 0.12, UNRESOLVED_MODE = 0.35;

static double mean_stress(const fs_stress *stress)
{
    return (stress->values[0] + stress->values[1] + stress->values[2]) / 3;
}

// With one pressure for each element, these shapes are still too many for their nodes.
static bool may_lock(const fs_material *material, const fs_element_type *type)
{
    return !fs_projects_pressure(material) ||
           (!fs_is_quadratic(type) && type->linear != FS_HEX8_INCOMPATIBLE);
}

// Plastic flow keeps the volume too. It matters once it has outgrown the elastic strain.
static bool may_lock_in_flow(const fs_step *step, const fs_results *results, fs_index element)
{
    const fs_model *model = step->model;
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    if (fs_is_quadratic(type) || type->id == FS_HEX8_INCOMPATIBLE || type->id == FS_HEX8_REDUCED)
        return false;
    const fs_index point = fs_element_points(model->mesh, &results->points, element)[0];
    const double elastic =
        fs_plastic_strain_of(&model->materials[model->element_materials[element]],
                             fs_strength_at(model, results, point, 0));
    return fs_has_yielded(step, element) && results->max_plastic_strain.value > elastic;
}

static fs_status question_material(fs_questioned about, const fs_results *results, int material,
                                   fs_error *error)
{
    const fs_step *step = about.step;
    const fs_model *model = step->model;
    const fs_mesh *mesh = model->mesh;
    const bool flows = fs_is_plastic(model->materials[material].law);
    double noise = 0, size = 0, worst = 0;
    fs_index noisiest = 0;
    for (fs_index element = 0; element < mesh->element_count; element++) {
        if (model->element_materials[element] != material || fs_is_removed(step, element) ||
            !(flows ? may_lock_in_flow(step, results, element)
                    : may_lock(&model->materials[material], fs_element_type_of(mesh, element))))
            continue;
        fs_element_stress stress;
        fs_element_stress_of(step, results->equilibrium->displacements, element, &stress);
        const int corners = fs_element_type_of(mesh, element)->corner_count;
        for (int a = 0; a < corners; a++) {
            const fs_stress *recovered =
                &results->stresses[fs_element_points(mesh, &results->points, element)[a]];
            const double miss = fabs(mean_stress(&stress.at_nodes[a]) - mean_stress(recovered));
            noise += stress.volume / corners * miss * miss;
            size += stress.volume / corners * fs_contract(recovered, recovered);
            noisiest = miss > worst ? element : noisiest;
            worst = fmax(worst, miss);
        }
    }
    if (results->mesh_error == 0 || !(noise > pow(NOISY_MEAN_STRESS, 2) * size))
        return FS_OK;
    return fs_raise_doubt(
        about.warnings,
        (fs_doubt){"locking", about.result, FS_OF_STATICS, fs_element_centre(mesh, noisiest),
                   flows ? "Use quadratic elements, or hexahedra with incompatible modes. These "
                           "bear too much load, and show too little strain."
                   : model->materials[material].has_pointwise_pressure
                       ? "Use hybrid elements, such as C3D10H or C3D8H."
                       : "Use quadratic elements, or hexahedra."},
        error,
        "the elements lock in material \"%s\", which %s: its mean stress "
        "scatters by %.0f%% of the stress",
        model->materials[material].name,
        flows ? "flows without changing its volume" : "is nearly incompressible",
        100 * sqrt(noise / size));
}

fs_status fs_question_locking(fs_questioned about, const fs_results *results, fs_error *error)
{
    for (int i = 0; i < about.step->model->material_count; i++) {
        const fs_material *material = &about.step->model->materials[i];
        if (fs_is_plastic(material->law)
                ? results->max_plastic_strain.value > 0
                : !material->anisotropy && material->poisson > NEARLY_INCOMPRESSIBLE)
            FS_TRY(question_material(about, results, i, error));
    }
    return FS_OK;
}

// Under an even pressure, the von Mises stress is only the solver's error.
static bool is_hydrostatic(const fs_step *step, const fs_results *results, fs_peak peak)
{
    return peak.value <
           100 * step->solver_tolerance * fabs(results->principal_stresses[peak.node].y);
}

fs_status fs_question_peaks(fs_questioned about, const fs_results *results, fs_error *error)
{
    const fs_hot_spot *worst = NULL;
    double highest = 0; // that a regular spot may reach
    for (const fs_hot_spot *spot = results->hot_spots;
         spot < results->hot_spots + results->hot_spot_count; spot++)
        if (spot->peak.singularity == FS_SMOOTH && spot->peak.value * (1 + spot->error) > highest) {
            highest = spot->peak.value * (1 + spot->error);
            worst = spot;
        }
    if (!worst || worst->error <= UNRESOLVED_PEAK || highest < results->max_von_mises.value ||
        results->mesh_error == 0 || is_hydrostatic(about.step, results, worst->peak))
        return FS_OK;
    return fs_raise_doubt(
        about.warnings,
        (fs_doubt){"coarse_mesh", about.result, 0,
                   about.step->model->mesh->positions[worst->peak.node],
                   "Refine the mesh there, until the peak settles."},
        error, "the mesh does not resolve the stress peak of %.4g, which may be as high as %.4g",
        worst->peak.value, highest);
}

fs_status fs_question_lowest_mode(fs_questioned about, const fs_modes *modes, fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    const fs_mode *mode = fs_lowest_mode(modes);
    if (!mode || mode->error <= UNRESOLVED_MODE)
        return FS_OK;
    return fs_raise_doubt(
        about.warnings,
        (fs_doubt){"coarse_mesh", about.result, 0,
                   mesh->positions[fs_furthest_node(mesh, mode->shape)],
                   "Use quadratic elements, and refine the mesh where the mode bends."},
        error, "the mesh is too stiff for mode %d, whose value of %.4g may be as low as %.2g",
        mode->number, mode->value, mode->value * (1 - mode->error));
}

fs_status fs_doubt_rigid_modes(fs_questioned about, fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    return fs_raise_doubt(about.warnings,
                          (fs_doubt){"rigid_modes_only", about.result, 1 << FS_FREQUENCY,
                                     fs_scale(0.5, fs_add(mesh->lower, mesh->upper)),
                                     "Give `modes` a value of 7 or more."},
                          error,
                          "every mode that was asked for is a rigid motion of the free body");
}

fs_status fs_doubt_preload(fs_questioned about, const fs_state *solved, const char *preload,
                           fs_error *error)
{
    const fs_mesh *mesh = about.step->model->mesh;
    return fs_raise_doubt(
        about.warnings,
        (fs_doubt){
            "preload_left_out", about.result, FS_OF_STATICS,
            mesh->positions[fs_furthest_node(mesh, solved->displacements)],
            "Add a combination of the load case and its preloads, and let the limit judge that."},
        error, "the stress and displacement of \"%s\" leave out its preload \"%s\"",
        about.step->load_case.name, preload);
}

fs_status fs_doubt_unstable(fs_questioned about, const fs_found_stability *stability,
                            fs_error *error)
{
    return fs_raise_doubt(
        about.warnings,
        (fs_doubt){"unstable", about.result, FS_OF_STATICS, stability->position,
                   "Stiffen or brace the part; analysis = \"buckling\" shows how it gives way. To "
                   "follow it further, give the case an `imperfection`."},
        error, "the static result does not exist: the part buckles at %.3g times its loads",
        stability->factor);
}

fs_status fs_question_linearity(fs_questioned about, const fs_results *results,
                                const fs_second_order *second_order, bool has_error_bars,
                                fs_error *error)
{
    // A part that collapses deforms as far as it is followed; see fs_question_path.
    if (results->equilibrium->path && results->equilibrium->path->end != FS_LOAD_REACHED)
        return FS_OK;
    const fs_doubt doubt = {"large_displacement", about.result, FS_OF_STATICS,
                            about.step->model->mesh->positions[results->max_displacement.node],
                            "Solve it with large_displacement = true, or in a deck with *STEP, "
                            "NLGEOM. If the part is not meant to deform so far, stiffen it."};
    if (isinf(second_order->effect))
        return fs_raise_doubt(about.warnings, doubt, error,
                              "the part turns by %.2g radians on average, which is beyond linear "
                              "theory",
                              second_order->rotation);
    if (second_order->effect <= (has_error_bars ? FS_UNBOUNDED_EFFECT : FS_LARGE_EFFECT))
        return FS_OK;
    return fs_raise_doubt(about.warnings, doubt, error,
                          "the part deforms too far for linear theory, which leaves out a stress "
                          "of about %.0f%% of the one that it finds",
                          100 * second_order->effect);
}
