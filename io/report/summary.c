#include "io/report/summary.h"

#include "app/case_files.h"
#include "app/view_command.h"
#include "base/printable.h"
#include "io/report/accuracy_notes.h"
#include "io/report/feature_report.h"
#include "io/report/heat_report.h"
#include "io/report/joint_report.h"
#include "io/report/load_results.h"
#include "io/report/mode_report.h"
#include "io/report/reference_results.h"
#include "io/report/request_summary.h"
#include "io/report/rows.h"
#include "io/report/study_report.h"
#include "io/report/verdict_report.h"
#include "mesh/label.h"

static const char *const MEMBERS[4] = {"node", "edge", "face", "element"}; // by dimension

static void print_mesh(FILE *out, const fs_job *job)
{
    const fs_mesh *mesh = &job->mesh;
    const fs_units units = fs_units_of(&job->model);
    fs_print_row(out, "Mesh", "%s (%s)\n", fs_printable(mesh->path).text, mesh->format);
    fs_print_row(out, "", "%s of %d nodes, %s", fs_count_label(mesh->element_count, "element").text,
                 mesh->nodes_per_element, fs_count_label(mesh->node_count, "node").text);
    if (job->stage >= FS_JOB_HAS_MODEL)
        fprintf(out, ", %s", fs_count_label(fs_job_unknowns(job), "unknown").text);
    fputc('\n', out);

    const fs_vector3 size = fs_subtract(mesh->upper, mesh->lower);
    fs_print_row(out, "Size", "%g x %g x %g%s, volume %g%s", size.x, size.y, size.z,
                 fs_unit_label(units.length, "").text, job->volume,
                 fs_unit_label(units.length, "^3").text);
    if (job->model.mass > 0)
        fprintf(out, ", mass %g%s", job->model.mass, fs_unit_label(units.mass, "").text);
    fputc('\n', out);
}

static void print_bounds(FILE *out, const char *title, fs_vector3 lower, fs_vector3 upper)
{
    fs_print_row(out, title, "from %s to %s\n", fs_position_label(lower).text,
                 fs_position_label(upper).text);
}

static void print_quality(FILE *out, const fs_job *job)
{
    const fs_quality *quality = &job->quality;
    print_bounds(out, "Bounds", job->mesh.lower, job->mesh.upper);
    fs_print_row(out, "Edge length", "%g to %g%s; %s\n", quality->shortest_edge,
                 quality->longest_edge, fs_unit_label(fs_units_of(&job->model).length, "").text,
                 fs_count_label(quality->curved_count, "curved element").text);
    fs_print_row(out, "Element shape", "mean %.2f, where 1 is regular and 0 is flat; %s, %s\n",
                 quality->mean_shape, fs_count_label(quality->poor_count, "poor one").text,
                 fs_count_label(quality->invalid_count, "invalid one").text);
    fs_print_row(out, "", "worst %.2g: %s\n", quality->worst_shape,
                 fs_element_label(&job->mesh, quality->worst_element).text);
}

static void print_groups(FILE *out, const fs_job *job)
{
    if (job->mesh.group_count == 0)
        fs_print_row(out, "Groups", "none: select by place\n");
    for (int i = 0; i < job->mesh.group_count; i++) {
        const fs_group *group = &job->mesh.groups[i];
        fs_print_row(out, i == 0 ? "Groups" : "", "\"%s\": %s", fs_printable(group->name).text,
                     fs_count_label(group->count, MEMBERS[group->dimension]).text);
        if (job->features.groups && job->features.groups[i].size > 0) {
            fputs(", ", out);
            fs_print_extent(out, group->dimension, &job->features.groups[i]);
        }
        fputc('\n', out);
    }
    for (int i = 0; i < job->material_number_count; i++)
        fs_print_row(out, i == 0 ? "Material numbers" : "", "%d: %s\n",
                     job->material_numbers[i].number,
                     fs_count_label(job->material_numbers[i].element_count, "element").text);
    if (job->features.face_count > 0)
        fs_print_smooth_faces(out, &job->features);
}

static void print_selection(FILE *out, const fs_selection_summary *selection, const char *length)
{
    const fs_index counts[4] = {selection->node_count, selection->edge_count, selection->face_count,
                                selection->element_count};
    fs_print_row(out, selection->role, "\"%s\"", fs_printable(selection->name).text);
    if (selection->load_case)
        fprintf(out, " in \"%s\"", fs_printable(selection->load_case).text);
    for (int dimension = 3, shown = 0; dimension >= 0; dimension--)
        if (counts[dimension] > 0)
            fprintf(out, "%s %s", shown++ ? "," : ":",
                    fs_count_label(counts[dimension], MEMBERS[dimension]).text);
    if (selection->area > 0)
        fprintf(out, ", area %g%s", selection->area, fs_unit_label(length, "^2").text);
    if (selection->gap > 0)
        fprintf(out, ", gap up to %.3g%s", selection->gap, fs_unit_label(length, "").text);
    if (selection->volume > 0)
        fprintf(out, ", volume %g%s", selection->volume, fs_unit_label(length, "^3").text);
    fputc('\n', out);
    print_bounds(out, "", selection->lower, selection->upper);
}

static void print_selections(FILE *out, const fs_job *job)
{
    fputc('\n', out);
    for (int i = 0; i < job->model.selection_count; i++)
        print_selection(out, &job->model.selections[i], fs_units_of(&job->model).length);
    fs_print_joints(out, &job->model, NULL);
    fs_print_request_places(out, &job->model);
    fs_print_doubts(out, job);
    if (job->status == FS_OK)
        fputs("\n  The case is ready to solve.\n", out);
}

// Rounding noise beside the largest force would only distract, so it shows as 0.
static void print_force(FILE *out, const char *title, fs_vector3 force, double noise,
                        const char *name)
{
    fs_print_row(out, title, "%s", "");
    for (int axis = 0; axis < 3; axis++) {
        const double component = fs_component(force, axis);
        fprintf(out, "%13.6g", fabs(component) <= noise ? 0 : component);
    }
    if (name)
        fprintf(out, "   \"%s\"", fs_printable(name).text);
    fputc('\n', out);
}

static void print_balance(FILE *out, const fs_model *model, const fs_results *results)
{
    fs_vector3 sum = results->applied.force;
    double largest = fmax(fs_length(sum), model->load_case.initial_force_size);
    for (int i = 0; i < model->support_count; i++) {
        sum = fs_add(sum, results->reactions[i].force);
        largest = fmax(largest, fs_length(results->reactions[i].force));
    }
    const char *unit = fs_units_of(model).force;
    fs_label title;
    snprintf(title.text, sizeof title.text, "Force%s%s", unit ? " in " : "", unit ? unit : "");
    fs_print_row(out, title.text, "%13s%13s%13s\n", "x", "y", "z");
    print_force(out, "  applied", results->applied.force, 1e-7 * largest, NULL);
    for (int i = 0; i < model->support_count; i++)
        print_force(out, "  reaction", results->reactions[i].force, 1e-7 * largest,
                    model->support_names[i]);
    fs_print_row(out, "  out of balance", "%13.1g%13.1g%13.1g\n", sum.x, sum.y, sum.z);
}

static void print_peaks(FILE *out, const fs_model *model, const fs_results *results)
{
    const fs_units units = fs_units_of(model);
    const fs_peak displacement = results->max_displacement, stress = results->max_von_mises;
    fs_print_row(out, "Peak displacement", "%g%s, %s\n", displacement.value,
                 fs_unit_label(units.length, "").text,
                 fs_node_label(model->mesh, displacement.node).text);
    fs_print_row(out, "Peak von Mises", "%g%s, %s\n", stress.value,
                 fs_unit_label(units.stress, "").text,
                 fs_node_label(model->mesh, stress.node).text);
    if (stress.singularity != FS_SMOOTH)
        fs_print_wrapped(out, "", fs_singularity_note(stress.singularity).text);
    fs_print_hot_spots(out, model, results);
    fs_print_row(out, "Strain energy", "%g%s\n", results->equilibrium->strain_energy,
                 fs_unit_label(units.energy, "").text);
    fs_print_references(out, model, results);
    fs_print_requests(out, model, results);
    fs_print_joints(out, model, results);
}

static void print_result(FILE *out, const fs_model *model, const fs_results *results)
{
    if (results->has_only_heat) {
        fs_print_heat_case(out, model, results);
        return;
    }
    fs_print_heat(out, model, results);
    print_balance(out, model, results);
    fs_print_load_results(out, model);
    fputc('\n', out);
    print_peaks(out, model, results);
    fputc('\n', out);
    fs_print_wrapped(out, "Accuracy",
                     fs_solver_error_note(model, results->equilibrium->solver_error).text);
    fs_print_wrapped(out, "", fs_mesh_error_note(results->mesh_error).text);
}

static void print_results(FILE *out, const fs_job *job)
{
    const fs_study_description *study = &job->input.study;
    for (int i = 0; i < job->solution_count; i++) {
        fputc('\n', out);
        if (study->lists_cases)
            fprintf(out, "%s \"%s\"\n", i < study->case_count ? "Load case" : "Combination",
                    fs_printable(fs_result_name(study, i)).text);
        if (!fs_result_has_only_modes(study, i))
            print_result(out, &job->study.models[i], &job->solutions[i].results);
        fs_print_modes(out, job, i);
    }
    fs_print_study(out, job);
    fs_print_doubts(out, job);
    fs_print_verdict(out, job);
}

static void print_method(FILE *out, const fs_job *job)
{
    const fs_equilibrium *first = &job->solutions[0].equilibrium;
    int iterations = 0;
    for (int i = 0; i < job->solution_count; i++)
        iterations +=
            job->solutions[i].equilibrium.iterations + job->solutions[i].modes.solve.iterations;
    fs_print_row(out, "Solver", "%s, %s, on %s\n", first->solver,
                 fs_count_label(iterations, "iteration").text, fs_printable(first->device).text);
    fs_print_row(out, "Time", "%.3f s, with at most %.0f MB of memory", fs_seconds() - job->began,
                 (double)fs_job_peak_memory(job) / 1e6);
    for (fs_phase phase = 0; phase < FS_PHASE_COUNT; phase++) {
        const bool opens_row = phase == FS_PHASE_READ || phase == FS_PHASE_SOLVE;
        fputs(opens_row ? "\n" : ", ", out);
        if (opens_row)
            fs_print_row(out, "", "%s", "");
        fprintf(out, "%s %.3f", fs_phase_name(phase), job->progress.seconds[phase]);
    }
    fputc('\n', out);
}

// Only the first file of a list shows the title.
static void print_file(FILE *out, const char **title, const char *path)
{
    fs_print_row(out, *title, "%s\n", fs_printable(path).text);
    *title = "";
}

static void print_new_files(FILE *out, const fs_outputs *outputs)
{
    const char *title = "Written";
    for (int i = 0; i < outputs->cases.count; i++)
        if (fs_case_file_is_new(&outputs->cases, i))
            print_file(out, &title, outputs->cases.paths[i]);
    for (fs_output_kind kind = 0; kind < FS_OUTPUT_COUNT; kind++)
        if (fs_output_is_new(outputs, kind))
            print_file(out, &title, outputs->paths[kind]);
}

static void print_stale_files(FILE *out, const fs_outputs *outputs)
{
    const char *title = "From an earlier run";
    for (int i = 0; i < outputs->cases.earlier_count; i++)
        if (fs_case_file_is_stale(&outputs->cases, i))
            print_file(out, &title, outputs->cases.earlier[i]);
    for (fs_output_kind kind = 0; kind < FS_OUTPUT_COUNT; kind++)
        if (fs_output_is_stale(outputs, kind))
            print_file(out, &title, outputs->paths[kind]);
}

static void print_solve(FILE *out, const fs_job *job)
{
    if (fs_job_is_solved(job)) {
        print_results(out, job);
        print_method(out, job);
    }
    if (job->outputs.published[FS_OUTPUT_REPORT]) {
        print_new_files(out, &job->outputs);
        print_stale_files(out, &job->outputs);
    }
}

void fs_print_summary(FILE *out, const fs_job *job)
{
    if (job->stage >= FS_JOB_HAS_MESH)
        print_mesh(out, job);
    if (job->options->command == FS_COMMAND_SOLVE) {
        print_solve(out, job);
    } else if (job->stage >= FS_JOB_HAS_MESH) {
        print_quality(out, job);
        if (job->stage == FS_JOB_HAS_MESH)
            print_groups(out, job);
        else
            print_selections(out, job);
    }
    if (job->options->sparsity && job->status == FS_OK)
        fs_print_sparsity(out, job);
}
