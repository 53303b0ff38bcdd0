#include "io/report/report.h"

#include "app/case_files.h"
#include "io/report/accuracy_notes.h"
#include "io/report/feature_report.h"
#include "io/report/heat_report.h"
#include "io/report/joint_report.h"
#include "io/report/json.h"
#include "io/report/load_results.h"
#include "io/report/mode_report.h"
#include "io/report/reference_results.h"
#include "io/report/request_report.h"
#include "io/report/study_report.h"
#include "io/report/verdict_report.h"

static void add_mesh(cJSON *report, const fs_job *job)
{
    const fs_mesh *mesh = &job->mesh;
    fs_json_text(report, "mesh", mesh->path);
    fs_json_text(report, "mesh_format", mesh->format);
    fs_json_number(report, "nodes", mesh->node_count);
    fs_json_number(report, "elements", mesh->element_count);
    fs_json_number(report, "nodes_per_element", mesh->nodes_per_element);
    fs_report_bounds(report, mesh->lower, mesh->upper);
    fs_json_number(report, "volume", job->volume);

    cJSON *quality = fs_json_add(report, "quality", cJSON_CreateObject());
    fs_json_number(quality, "worst_shape", job->quality.worst_shape);
    fs_json_id(quality, "worst_element", mesh->element_ids[job->quality.worst_element]);
    fs_json_number(quality, "mean_shape", job->quality.mean_shape);
    fs_json_number(quality, "poor_elements", job->quality.poor_count);
    fs_json_number(quality, "curved_elements", job->quality.curved_count);
    fs_json_number(quality, "invalid_elements", job->quality.invalid_count);
    fs_json_number(quality, "shortest_edge", job->quality.shortest_edge);
    fs_json_number(quality, "longest_edge", job->quality.longest_edge);
}

static void add_groups(cJSON *report, const fs_job *job)
{
    cJSON *groups = fs_json_add(report, "groups", cJSON_CreateArray());
    for (int i = 0; i < job->mesh.group_count; i++) {
        cJSON *group = fs_json_add(groups, NULL, cJSON_CreateObject());
        fs_json_text(group, "name", job->mesh.groups[i].name);
        fs_json_number(group, "dimension", job->mesh.groups[i].dimension);
        fs_json_number(group, "count", job->mesh.groups[i].count);
        if (job->features.groups && job->features.groups[i].size > 0)
            fs_report_extent(group, job->mesh.groups[i].dimension, &job->features.groups[i]);
    }
    if (job->features.face_count > 0)
        fs_report_smooth_faces(report, &job->features);
    cJSON *materials = fs_json_add(report, "material_numbers", cJSON_CreateArray());
    for (int i = 0; i < job->material_number_count; i++) {
        cJSON *material = fs_json_add(materials, NULL, cJSON_CreateObject());
        fs_json_number(material, "number", job->material_numbers[i].number);
        fs_json_number(material, "elements", job->material_numbers[i].element_count);
    }
}

static void add_model(cJSON *report, const fs_model *model)
{
    if (model->mass > 0)
        fs_json_number(report, "mass", model->mass);
    if (model->units)
        fs_json_text(report, "units", model->units->name);
    cJSON *selections = fs_json_add(report, "selections", cJSON_CreateArray());
    for (int i = 0; i < model->selection_count; i++) {
        const fs_selection_summary *summary = &model->selections[i];
        cJSON *selection = fs_json_add(selections, NULL, cJSON_CreateObject());
        fs_json_text(selection, "role", summary->role);
        fs_json_text(selection, "name", summary->name);
        if (summary->load_case)
            fs_json_text(selection, "load_case", summary->load_case);
        const char *const keys[] = {"nodes", "edges", "faces", "elements", "area", "volume", "gap"};
        const double values[] = {
            summary->node_count, summary->edge_count, summary->face_count, summary->element_count,
            summary->area,       summary->volume,     summary->gap};
        for (size_t k = 0; k < sizeof keys / sizeof *keys; k++)
            if (values[k] > 0)
                fs_json_number(selection, keys[k], values[k]);
        fs_report_bounds(selection, summary->lower, summary->upper);
    }
}

static void add_balance(cJSON *result, const fs_model *model, const fs_results *results)
{
    fs_json_vector(result, "applied", results->applied.force);
    cJSON *forces = fs_json_add(result, "reactions", cJSON_CreateObject());
    fs_json_vector(result, "applied_moment", results->applied.moment);
    cJSON *moments = fs_json_add(result, "reaction_moments", cJSON_CreateObject());
    for (int i = 0; i < model->support_count; i++) {
        fs_json_vector(forces, model->support_names[i], results->reactions[i].force);
        fs_json_vector(moments, model->support_names[i], results->reactions[i].moment);
    }
}

static void add_result(cJSON *result, const fs_model *model, const fs_results *results)
{
    const fs_equilibrium *equilibrium = results->equilibrium;
    const fs_singularity singularity = results->max_von_mises.singularity;
    fs_json_text(result, "name", results->name);
    fs_json_number(result, "iterations", equilibrium->iterations);
    fs_json_number(result, "solver_error", equilibrium->solver_error);
    fs_json_text(result, "solver_error_note",
                 fs_solver_error_note(model, equilibrium->solver_error).text);
    fs_report_heat(result, model, results);
    if (results->has_only_heat) {
        fs_report_requests(result, model, results);
        return;
    }
    fs_json_number(result, "mesh_error", results->mesh_error);
    fs_json_text(result, "mesh_error_note", fs_mesh_error_note(results->mesh_error).text);
    fs_json_number(result, "strain_energy", equilibrium->strain_energy);
    fs_json_peak(result, "max_displacement", "max_displacement_at", model->mesh,
                 results->max_displacement);
    fs_json_peak(result, "max_von_mises", "max_von_mises_at", model->mesh, results->max_von_mises);
    fs_json_add(result, "max_von_mises_singular", cJSON_CreateBool(singularity != FS_SMOOTH));
    if (singularity != FS_SMOOTH)
        fs_json_text(result, "max_von_mises_note", fs_singularity_note(singularity).text);
    fs_report_hot_spots(result, model->mesh, results);
    add_balance(result, model, results);
    fs_report_references(result, model, results);
    fs_report_requests(result, model, results);
    fs_report_joints(result, model, results);
    fs_report_load_results(result, model);
}

static void add_solution(cJSON *report, const fs_job *job)
{
    const fs_equilibrium *first = &job->solutions[0].equilibrium;
    fs_json_text(report, "backend", first->backend);
    fs_json_text(report, "device", first->device);
    fs_json_text(report, "solver", first->solver);
    if (job->options->cluster)
        fs_json_number(report, "ranks", job->options->cluster->rank.count);
    cJSON *results = fs_json_add(report, "results", cJSON_CreateArray());
    size_t gpu_bytes = 0;
    for (int i = 0; i < job->solution_count; i++) {
        cJSON *result = fs_json_add(results, NULL, cJSON_CreateObject());
        if (!fs_result_has_only_modes(&job->input.study, i))
            add_result(result, &job->study.models[i], &job->solutions[i].results);
        fs_report_case_file(result, &job->outputs.cases, i);
        fs_report_modes(result, job, i);
        gpu_bytes = FS_MAX(gpu_bytes, job->solutions[i].modes.solve.gpu_bytes);
        gpu_bytes = FS_MAX(gpu_bytes, job->solutions[i].equilibrium.gpu_bytes);
    }
    fs_report_governing_modes(report, job);
    fs_report_study(report, job);
    fs_report_verdict(report, job);
    if (gpu_bytes > 0)
        fs_json_number(report, "gpu_memory_bytes", (double)gpu_bytes);
}

static void add_costs_and_files(cJSON *report, const fs_job *job)
{
    cJSON *seconds = fs_json_add(report, "seconds", cJSON_CreateObject());
    fs_json_number(seconds, "total", fs_seconds() - job->began);
    for (fs_phase phase = 0; phase < FS_PHASE_COUNT; phase++)
        fs_json_number(seconds, fs_phase_name(phase), job->progress.seconds[phase]);
    fs_json_number(report, "peak_memory_bytes", (double)fs_job_peak_memory(job));

    cJSON *files = fs_json_add(report, "files", cJSON_CreateArray()), *stale = cJSON_CreateArray();
    const fs_case_files *cases = &job->outputs.cases;
    for (int i = 0; i < cases->count; i++)
        if (fs_case_file_is_new(cases, i))
            fs_json_text(files, NULL, fs_file_name(cases->paths[i]));
    for (int i = 0; i < cases->earlier_count; i++)
        if (fs_case_file_is_stale(cases, i))
            fs_json_text(stale, NULL, fs_file_name(cases->earlier[i]));
    for (fs_output_kind kind = 0; kind < FS_OUTPUT_COUNT; kind++) {
        const char *name = fs_file_name(job->outputs.paths[kind]);
        if (kind == FS_OUTPUT_REPORT || fs_output_is_new(&job->outputs, kind))
            fs_json_text(files, NULL, name);
        else if (fs_output_is_stale(&job->outputs, kind))
            fs_json_text(stale, NULL, name);
    }
    if (cJSON_GetArraySize(stale) > 0)
        fs_json_add(report, "stale_files", stale);
}

static void add_changes(cJSON *report, const fs_task *task)
{
    if (task->variant)
        fs_json_text(report, "variant", task->variant->name);
    if (task->overrides.count == 0)
        return;
    cJSON *list = fs_json_add(report, "overrides", cJSON_CreateArray());
    for (int i = 0; i < task->overrides.count; i++) {
        cJSON *item = fs_json_add(list, NULL, cJSON_CreateObject());
        fs_json_text(item, "path", task->overrides.items[i].path);
        fs_json_text(item, "value", task->overrides.items[i].value);
    }
}

static cJSON *build_report(const fs_job *job)
{
    cJSON *report = cJSON_CreateObject();
    fs_json_number(report, "status", job->status);
    fs_json_text(report, "message", job->status == FS_OK ? "" : job->error.message);
    cJSON *warnings = fs_json_add(report, "warnings", cJSON_CreateArray());
    for (int i = 0; i < job->warnings.count; i++)
        fs_json_text(warnings, NULL, job->warnings.messages[i]);
    fs_json_text(report, "version", FESOLVE_VERSION);
    fs_json_text(report, "input", job->task->path);
    FS_SCRATCH(scratch);
    const fs_writer writer = job->outputs.writer;
    const char *input = writer.report ? fs_input_from_report(&scratch, writer) : NULL;
    if (input)
        fs_json_text(report, FS_INPUT_FROM_REPORT, input);
    add_changes(report, job->task);

    if (job->stage >= FS_JOB_HAS_MESH)
        add_mesh(report, job);
    if (job->stage == FS_JOB_HAS_MESH)
        add_groups(report, job);
    if (job->stage >= FS_JOB_HAS_MODEL) {
        fs_json_number(report, "dofs", (double)fs_job_unknowns(job));
        add_model(report, &job->model);
        fs_report_joints(report, &job->model, NULL);
        fs_report_doubts(report, job);
    }
    if (fs_job_is_solved(job))
        add_solution(report, job);
    if (job->options->command == FS_COMMAND_SOLVE)
        add_costs_and_files(report, job);
    return report;
}

fs_status fs_report(fs_pool *pool, const fs_job *job, const char **text, fs_error *error)
{
    fs_json_begin();
    return fs_json_end(pool, build_report(job), text, error);
}
