// The values of a static or thermal result. A new scalar is one call here.
#include "solver/results/contact/results.h"
#include "solver/results/frame/tabulation.h"
#include "solver/results/heat/results.h"
#include "solver/results/recovery/singularities.h"

enum { MOST_PRINTED_SPOTS = 4 };

// Forces and heat flows balance only to the solver's tolerance.
static const double NOISE = 1e-6;

static void put_peak(fs_row *row, fs_column column, const fs_model *model, fs_peak peak)
{
    fs_put_peak(row, column, model->mesh, peak.value, peak.node);
}

static void put_heat_balance(fs_row *row, const fs_heat_results *heat)
{
    static const char *const KINDS[] = {[FS_THERMAL_TEMPERATURE] = "temperature",
                                        [FS_THERMAL_FLUX] = "flux",
                                        [FS_THERMAL_FILM] = "film",
                                        [FS_THERMAL_SOURCE] = "source",
                                        [FS_THERMAL_NODAL_FLOW] = "at nodes"};
    double sum = 0, largest = 0;
    for (int i = 0; i < heat->flow_count; i++) {
        sum += heat->flows[i].value;
        largest = fmax(largest, fabs(heat->flows[i].value));
    }
    fs_table *flows = fs_put_table(row, FS_CELL_NAMED_ROWS,
                                   FS_COLUMN("heat_flows", "Heat balance", .csv = "heat_flow",
                                             .heading = "Heat flow[ in {:u}]\tinto the part\n",
                                             .wording = "  {_kind}\t{:13}   \"{name}\""));
    for (int i = 0; i < heat->flow_count; i++) {
        fs_row *flow = fs_add_row(flows, heat->flows[i].name);
        fs_put_text(flow, FS_COLUMN("_kind"), KINDS[heat->flows[i].kind]);
        fs_put_number(flow,
                      FS_COLUMN("", "Flow into the part", FS_AS_POWER, .csv = "heat_flow",
                                .noise = NOISE * largest),
                      heat->flows[i].value);
    }
    fs_put_number(row, FS_COLUMN("_heat_imbalance", .wording = "  out of balance\t{:13.1g}\n\n"),
                  sum);
}

static void put_heat(fs_row *row, const fs_model *model, const fs_heat_results *heat)
{
    const int digits = fs_temperature_digits(heat);
    put_heat_balance(row, heat);
    put_peak(row,
             FS_COLUMN("max_temperature", "Highest temperature", FS_AS_TEMPERATURE, .severity = 1,
                       .digits = digits),
             model, heat->max_temperature);
    put_peak(
        row,
        FS_COLUMN("min_temperature", "Lowest temperature", FS_AS_TEMPERATURE, .digits = digits),
        model, heat->min_temperature);
    put_peak(row, FS_COLUMN("max_heat_flux", "Peak heat flux", FS_AS_HEAT_FLUX), model,
             heat->max_flux);
}

static void put_balance(fs_row *row, const fs_step *step, const fs_results *results)
{
    const fs_resultant *applied = &results->applied;
    fs_vector3 sum = applied->force;
    double force = fmax(fs_length(sum), 0.1 * step->load_case.initial_force_size);
    double moment = fs_length(applied->moment);
    for (int i = 0; i < step->support_count; i++) {
        sum = fs_add(sum, results->reactions[i].force);
        force = fmax(force, fs_length(results->reactions[i].force));
        moment = fmax(moment, fs_length(results->reactions[i].moment));
    }
    for (size_t i = 0; results->contact && i < results->contact->list.count; i++) {
        const fs_contact_result *contact = &results->contact->list.items[i];
        force = fmax(force, 0.1 * contact->max_pressure.value * contact->closed_area);
    }
    const double lever =
        fmax(fs_length(step->model->mesh->lower), fs_length(step->model->mesh->upper));
    force = fmax(force, moment / lever);
    moment = force * lever;
    fs_put_vector(row,
                  FS_COLUMN("applied", "Applied force", FS_AS_FORCE,
                            "Force[ in {:u}]\t            x            y            z\n"
                            "  applied\t{:13}",
                            .noise = NOISE * force),
                  applied->force);
    fs_put_vector(
        row,
        FS_COLUMN("applied_moment", "Applied moment", FS_AS_MOMENT, "", .noise = NOISE * moment),
        applied->moment);
    fs_table *forces =
        fs_put_table(row, FS_CELL_NAMED_ROWS,
                     FS_COLUMN("reactions", "Reactions, with moments about the origin",
                               .csv = "reaction", .wording = "  reaction\t{:13}   \"{name}\""));
    fs_table *moments = fs_put_table(row, FS_CELL_NAMED_ROWS, FS_COLUMN("reaction_moments"));
    for (int i = 0; i < step->support_count; i++) {
        const fs_resultant *reaction = &results->reactions[i];
        fs_row *item = fs_add_row(forces, step->support_names[i]);
        fs_put_vector(item, FS_COLUMN("_about", .csv = "x"), (fs_vector3){0});
        fs_put_vector(item,
                      FS_COLUMN("", "Fx|Fy|Fz", FS_AS_FORCE, .csv = "fx", .noise = NOISE * force),
                      reaction->force);
        fs_put_vector(
            item,
            FS_COLUMN("_moment", "Mx|My|Mz", FS_AS_MOMENT, .csv = "mx", .noise = NOISE * moment),
            reaction->moment);
        fs_put_vector(fs_add_row(moments, step->support_names[i]), FS_COLUMN(""), reaction->moment);
    }
    fs_put_vector(row, FS_COLUMN("_imbalance", .wording = "  out of balance\t{:13.1g}"), sum);
}

// What solving settles about the loads.
static void put_solved_loads(fs_row *row, const fs_step *step)
{
    const fs_load_case *loads = &step->load_case;
    if (loads->bolts) {
        fs_table *bolts = fs_put_table(row, FS_CELL_NAMED_ROWS,
                                       FS_COLUMN("bolts", "Bolts", .heading = "Bolt force\t",
                                                 .wording = "{force} in \"{name}\""));
        for (int i = 0; i < step->model->bolt_count; i++) {
            fs_row *bolt = fs_add_row(bolts, step->model->bolts[i].name);
            fs_put_number(bolt, FS_COLUMN("force", "Force", FS_AS_FORCE), loads->bolts[i].force);
            fs_put_number(bolt, FS_COLUMN("shortening", "Shortening", FS_AS_LENGTH),
                          loads->bolts[i].shortening);
        }
    }
    if (!step->free_body)
        return;
    fs_put_vector(row,
                  FS_COLUMN("inertia_relief.centre_of_mass", "Centre of mass", FS_AS_POSITION, ""),
                  step->free_body->centre);
    fs_put_vector(row,
                  FS_COLUMN("inertia_relief.acceleration", "Its acceleration",
                            .wording = "Acceleration\t{} of the centre of mass"),
                  loads->acceleration.linear);
    fs_put_vector(row,
                  FS_COLUMN("inertia_relief.angular_acceleration", "Angular acceleration",
                            .wording = "{} about it"),
                  loads->acceleration.angular);
}

static void put_peaks(fs_row *row, const fs_model *model, const fs_results *results)
{
    put_peak(row, FS_COLUMN("max_displacement", "Peak displacement", FS_AS_LENGTH, .severity = 1),
             model, results->max_displacement);
    put_peak(row,
             FS_COLUMN("max_von_mises", "Peak von Mises stress", FS_AS_STRESS, "Peak von Mises\t",
                       .severity = 1),
             model, results->max_von_mises);
    const fs_singularity singularity = results->max_von_mises.singularity;
    fs_put_flag(row, "max_von_mises_singular", singularity != FS_SMOOTH);
    if (results->plastic_strains && results->plastic_strains[results->max_von_mises.node] > 0)
        fs_put_note(row, "max_von_mises_note",
                    "The material has yielded there, so judge it by its plastic strain.");
    else if (singularity != FS_SMOOTH)
        fs_put_note(row, "max_von_mises_note",
                    "This peak lies at %s, a singularity: refinement will not settle it. Judge the "
                    "stress a little way off.",
                    fs_singularity_name(singularity));
}

static void put_plastic_strain(fs_row *row, const fs_model *model, const fs_results *results)
{
    const fs_column column = {"max_plastic_strain", "Peak plastic strain", .severity = 1,
                              .digits = 4};
    const fs_peak peak = results->max_plastic_strain;
    if (peak.value > 0)
        put_peak(row, column, model, peak);
    else if (results->plastic_strains)
        fs_put_number(row, column, 0);
    else if (results->equilibrium->path)
        fs_put_number(row, FS_COLUMN(column.key), 0);
    if (peak.value > 0)
        fs_put_flag(row, "max_plastic_strain_singular", peak.singularity != FS_SMOOTH);
    if (peak.singularity != FS_SMOOTH)
        fs_put_note(row, "max_plastic_strain_note",
                    "This peak lies at %s, a singularity: it grows as the mesh is refined.",
                    fs_singularity_name(peak.singularity));
}

static void put_contact_pressure(fs_row *row, const fs_model *model, fs_peak peak)
{
    const fs_column column = {"max_contact_pressure", "Peak contact pressure", FS_AS_STRESS,
                              "Contact pressure\t", .severity = 1};
    if (peak.value > 0)
        put_peak(row, column, model, peak);
    else
        fs_put_number(row, column, 0);
    fs_put_flag(row, "max_contact_pressure_singular", peak.singularity != FS_SMOOTH);
    if (peak.singularity != FS_SMOOTH)
        fs_put_note(row, "max_contact_pressure_note",
                    "This peak lies at %s, a singularity: it grows as the mesh is refined.",
                    fs_singularity_name(peak.singularity));
}

static void put_hot_spots(fs_row *row, const fs_mesh *mesh, const fs_results *results)
{
    fs_table *spots = fs_put_table(
        row, FS_CELL_LIST,
        FS_COLUMN("hot_spots", "Hot spots", .heading = "Hot spots\t", .precedes_images = true,
                  .wording = "{von_mises:.4g} at {position}, [singular: {singularity}|"
                             "error up to {error:.1f}]"));
    bool has_regular = false; // the first of those is always printed
    for (int i = 0; i < results->hot_spot_count; i++) {
        const fs_peak *peak = &results->hot_spots[i].peak;
        const bool is_regular = peak->singularity == FS_SMOOTH;
        fs_row *spot = fs_add_row(spots, NULL);
        fs_print_row_if(spot, i < MOST_PRINTED_SPOTS || (is_regular && !has_regular));
        has_regular |= is_regular;
        fs_put_number(spot, FS_COLUMN("von_mises", "von Mises", FS_AS_STRESS), peak->value);
        fs_put_number(spot, FS_COLUMN("error", "Error", FS_AS_PERCENTAGE),
                      results->hot_spots[i].error);
        fs_put_vector(spot, FS_COLUMN("position", "Position", FS_AS_POSITION),
                      mesh->positions[peak->node]);
        fs_put_id(spot, FS_COLUMN("node"), mesh->node_ids[peak->node]);
        fs_put_flag(spot, "singular", !is_regular);
        fs_put_text(spot, FS_COLUMN("singularity", "Singular at"),
                    is_regular ? NULL : fs_singularity_name(peak->singularity));
    }
}

static void put_references(fs_row *row, const fs_model *model, const fs_results *results)
{
    if (model->reference_count == 0)
        return;
    fs_table *points = fs_put_table(
        row, FS_CELL_NAMED_ROWS,
        FS_COLUMN("reference_points", "Reference points",
                  .wording = "Reference point\t\"{name}\" at {position}\n"
                             "displacement {displacement:.5g}\nrotation {rotation:.5g}"));
    for (int r = 0; r < model->reference_count; r++) {
        fs_row *point = fs_add_row(points, model->references[r].name);
        fs_put_vector(point, FS_COLUMN("position", "Position", FS_AS_POSITION),
                      model->references[r].position);
        fs_put_vector(point, FS_COLUMN("displacement", "Displacement", FS_AS_LENGTH),
                      results->references[r].displacement);
        fs_put_vector(point, FS_COLUMN("rotation", "Rotation", FS_AS_ANGLE),
                      results->references[r].rotation);
    }
}

static void put_solver_error(fs_row *row, const fs_step *step, const fs_state *solve)
{
    const double tolerance = step->solver_tolerance;
    const bool is_combination = solve->error_bound.displacement > 0;
    fs_put_number(row, FS_COLUMN("iterations"), solve->iterations);
    fs_put_number(
        row,
        FS_COLUMN("solver_error", "Solver error", .wording = "\nAccuracy\t{solver_error_note}"),
        solve->solver_error);
    if (is_combination && solve->solver_error > tolerance)
        fs_put_note(
            row, "solver_error_note",
            "The load cases are each solved to %g, but they cancel, so their errors may reach "
            "%.3g%% of what is left. A lower solver_tolerance resolves more of it.",
            tolerance, 100 * solve->solver_error);
    else
        fs_put_note(row, "solver_error_note",
                    "The solver left an error of about %.1g of the answer; %g is allowed.",
                    solve->solver_error, tolerance);
}

static void put_mesh_error(fs_row *row, double error, bool is_refined)
{
    fs_put_number(row, FS_COLUMN("mesh_error", "Mesh error", FS_AS_PERCENTAGE, "{mesh_error_note}"),
                  error);
    fs_put_note(row, "mesh_error_note",
                "The mesh leaves an error of about %.1f%% in the stress, over the whole part. %s",
                100 * error,
                error < 0.05 || is_refined
                    ? "That says nothing of the peaks, whose own errors stand with the hot spots."
                : error < 0.15 ? "Refine where the field mesh_error is large before you rely on "
                                 "stresses there."
                               : "That is too coarse for stresses: refine where the field "
                                 "mesh_error is large.");
}

fs_status fs_fill_result_frame(fs_pool *pool, fs_result_frame *frame, fs_error *error)
{
    fs_row *row = frame->values;
    const fs_step *step = frame->step;
    const fs_model *model = step->model;
    const fs_results *results = frame->results;
    const fs_load_path *path = results->equilibrium->path;
    if (path)
        fs_tabulate_path_end(row, frame->analysis, path, results->collapse_error);
    if (results->heat)
        put_heat(row, model, results->heat);
    if (results->has_only_heat) {
        fs_tabulate_requests(row, model, results);
        put_solver_error(row, step, results->equilibrium);
        return fs_add_result_fields(pool, frame, error);
    }
    if (results->heat)
        fs_put_wording(row, "\n");
    put_balance(row, step, results);
    put_solved_loads(row, step);
    fs_put_wording(row, "\n");
    put_peaks(row, model, results);
    put_plastic_strain(row, model, results);
    if (results->contact)
        put_contact_pressure(row, model, results->contact->max_pressure);
    put_hot_spots(row, model->mesh, results);
    FS_TRY(fs_add_result_fields(pool, frame, error));
    fs_put_number(row, FS_COLUMN("strain_energy", "Strain energy", FS_AS_ENERGY),
                  results->equilibrium->strain_energy);
    put_references(row, model, results);
    if (fs_has_yield_strength(model))
        put_peak(row, FS_COLUMN("min_safety_factor", "Least safety factor", .severity = -1), model,
                 results->min_safety_factor);
    if (fs_has_yield_strength(model) && results->max_plastic_strain.value > 0)
        fs_put_note(row, "min_safety_factor_note",
                    "The part has yielded, so this is the strain at first yield over the strain "
                    "reached.%s",
                    path && path->end == FS_LOAD_REACHED
                        ? " Its margin against collapse needs analysis = \"collapse\"."
                        : "");
    fs_tabulate_requests(row, model, results);
    if (results->joints || results->contact)
        fs_tabulate_joints(row, model, results);
    put_solver_error(row, step, results->equilibrium);
    put_mesh_error(row, results->mesh_error, frame->model->mesh->first);
    fs_tabulate_increments(row, frame->analysis, step, path);
    if (results->heat) {
        fs_put_number(row, FS_COLUMN("heat_iterations"), results->heat->solve.iterations);
        fs_put_number(
            row, FS_COLUMN("heat_solver_error", "Solver error of the temperature", .wording = ""),
            results->heat->solve.solver_error);
    }
    return FS_OK;
}
