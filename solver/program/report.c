#include "solver/program/report.h"

#include "base/printable.h"
#include "solver/program/verdicts.h"

#include <cJSON.h>
#include <inttypes.h>

// cJSON allocates from this pool and accepts NULL for what it failed to make, so one check at the
// end serves the whole report.
static fs_pool json_pool;

static void *allocate(size_t size)
{
    return fs_allocate(&json_pool, size, 1);
}

static void leave_to_pool(void *memory)
{
    (void)memory;
}

// Adds to an object, or without a key to an array.
static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    if (key)
        cJSON_AddItemToObject(parent, fs_valid_utf8(key).text, item);
    else
        cJSON_AddItemToArray(parent, item);
    return item;
}

static void add_text(cJSON *parent, const char *key, const char *text)
{
    add(parent, key, cJSON_CreateString(fs_valid_utf8(text).text));
}

static void add_number(cJSON *parent, const char *key, double value)
{
    add(parent, key, cJSON_CreateNumber(value));
}

// A double would round a large id.
static void add_id(cJSON *parent, const char *key, int64_t id)
{
    add(parent, key, cJSON_CreateRaw(fs_format(&json_pool, "%" PRId64, id)));
}

static void add_vector(cJSON *parent, const char *key, fs_vector3 v)
{
    add(parent, key, cJSON_CreateDoubleArray((const double[]){v.x, v.y, v.z}, 3));
}

static void add_bounds(cJSON *parent, fs_vector3 lower, fs_vector3 upper)
{
    cJSON *bounds = add(parent, "bounds", cJSON_CreateArray());
    add_vector(bounds, NULL, lower);
    add_vector(bounds, NULL, upper);
}

static void add_mesh(cJSON *report, const fs_job *job)
{
    const fs_mesh *mesh = &job->mesh;
    add_text(report, "mesh", mesh->path);
    add_text(report, "mesh_format", mesh->format);
    add_number(report, "nodes", mesh->node_count);
    add_number(report, "elements", mesh->element_count);
    add_number(report, "nodes_per_element", mesh->nodes_per_element);
    add_bounds(report, mesh->lower, mesh->upper);
    add_number(report, "volume", job->volume);

    cJSON *quality = add(report, "quality", cJSON_CreateObject());
    add_number(quality, "worst_shape", job->quality.worst_shape);
    add_id(quality, "worst_element", mesh->element_ids[job->quality.worst_element]);
    add_number(quality, "mean_shape", job->quality.mean_shape);
    add_number(quality, "poor_elements", job->quality.poor_count);
    add_number(quality, "curved_elements", job->quality.curved_count);
    add_number(quality, "invalid_elements", job->quality.invalid_count);
    add_number(quality, "shortest_edge", job->quality.shortest_edge);
    add_number(quality, "longest_edge", job->quality.longest_edge);
}

static void add_groups(cJSON *report, const fs_job *job)
{
    cJSON *groups = add(report, "groups", cJSON_CreateArray());
    for (int i = 0; i < job->mesh.group_count; i++) {
        cJSON *group = add(groups, NULL, cJSON_CreateObject());
        add_text(group, "name", job->mesh.groups[i].name);
        add_number(group, "dimension", job->mesh.groups[i].dimension);
        add_number(group, "count", job->mesh.groups[i].count);
    }
    cJSON *materials = add(report, "material_numbers", cJSON_CreateArray());
    for (int i = 0; i < job->material_number_count; i++) {
        cJSON *material = add(materials, NULL, cJSON_CreateObject());
        add_number(material, "number", job->material_numbers[i].number);
        add_number(material, "elements", job->material_numbers[i].element_count);
    }
}

static void add_model(cJSON *report, const fs_model *model)
{
    add_number(report, "dofs", 3.0 * model->mesh->node_count);
    if (model->mass > 0)
        add_number(report, "mass", model->mass);
    if (model->units)
        add_text(report, "units", model->units->name);
    cJSON *selections = add(report, "selections", cJSON_CreateArray());
    for (int i = 0; i < model->selection_count; i++) {
        const fs_selection_summary *summary = &model->selections[i];
        cJSON *selection = add(selections, NULL, cJSON_CreateObject());
        add_text(selection, "role", summary->role);
        add_text(selection, "name", summary->name);
        if (summary->load_case)
            add_text(selection, "load_case", summary->load_case);
        const char *const keys[] = {"nodes", "edges", "faces", "elements", "area", "volume"};
        const double values[] = {summary->node_count,    summary->edge_count, summary->face_count,
                                 summary->element_count, summary->area,       summary->volume};
        for (size_t k = 0; k < sizeof keys / sizeof *keys; k++)
            if (values[k] > 0)
                add_number(selection, keys[k], values[k]);
        add_bounds(selection, summary->lower, summary->upper);
    }
}

static void add_peak(cJSON *result, const char *key, const char *place_key, const fs_mesh *mesh,
                     fs_peak peak)
{
    add_number(result, key, peak.value);
    cJSON *place = add(result, place_key, cJSON_CreateObject());
    add_id(place, "node", mesh->node_ids[peak.node]);
    add_vector(place, "position", mesh->positions[peak.node]);
}

static void add_balance(cJSON *result, const fs_model *model, const fs_results *results)
{
    add_vector(result, "applied", results->applied.force);
    cJSON *forces = add(result, "reactions", cJSON_CreateObject());
    add_vector(result, "applied_moment", results->applied.moment);
    cJSON *moments = add(result, "reaction_moments", cJSON_CreateObject());
    for (int i = 0; i < model->support_count; i++) {
        add_vector(forces, model->support_names[i], results->reactions[i].force);
        add_vector(moments, model->support_names[i], results->reactions[i].moment);
    }
}

static void add_probes(cJSON *result, const fs_model *model, const fs_results *results)
{
    cJSON *probes = add(result, "probes", cJSON_CreateObject());
    for (int i = 0; i < model->probe_count; i++) {
        cJSON *probe = add(probes, model->probes[i].name, cJSON_CreateObject());
        add_vector(probe, "displacement", results->probes[i].displacement);
        add(probe, "stress", cJSON_CreateDoubleArray(results->probes[i].stress.values, 6));
        add_number(probe, "von_mises", results->probes[i].von_mises);
        if (model->probes[i].found.distance > 0)
            add_number(probe, "snap_distance", model->probes[i].found.distance);
    }
}

static void add_result(cJSON *list, const fs_model *model, const fs_results *results)
{
    const fs_equilibrium *equilibrium = results->equilibrium;
    const fs_singularity singularity = results->max_von_mises.singularity;
    cJSON *result = add(list, NULL, cJSON_CreateObject());
    add_text(result, "name", results->name);
    add_number(result, "iterations", equilibrium->iterations);
    add_number(result, "solver_error", equilibrium->solver_error);
    add_text(result, "solver_error_note",
             fs_solver_error_verdict(equilibrium->solver_error, model->solver_tolerance).text);
    add_number(result, "mesh_error", results->mesh_error);
    add_text(result, "mesh_error_note", fs_mesh_error_verdict(results->mesh_error).text);
    add_number(result, "strain_energy", equilibrium->strain_energy);
    add_peak(result, "max_displacement", "max_displacement_at", model->mesh,
             results->max_displacement);
    add_peak(result, "max_von_mises", "max_von_mises_at", model->mesh, results->max_von_mises);
    add(result, "max_von_mises_singular", cJSON_CreateBool(singularity != FS_SMOOTH));
    if (singularity != FS_SMOOTH)
        add_text(result, "max_von_mises_note", fs_singularity_verdict(singularity).text);
    add_balance(result, model, results);
    if (model->probe_count > 0)
        add_probes(result, model, results);
}

static void add_solution(cJSON *report, const fs_job *job)
{
    const fs_equilibrium *first = &job->solutions[0].equilibrium;
    add_text(report, "backend", first->backend);
    add_text(report, "device", first->device);
    add_text(report, "solver", first->solver);
    cJSON *results = add(report, "results", cJSON_CreateArray());
    size_t gpu_bytes = 0;
    for (int i = 0; i < job->solution_count; i++) {
        add_result(results, &job->study.models[i], &job->solutions[i].results);
        gpu_bytes = FS_MAX(gpu_bytes, job->solutions[i].equilibrium.gpu_bytes);
    }
    if (gpu_bytes > 0)
        add_number(report, "gpu_memory_bytes", (double)gpu_bytes);
}

static void add_costs_and_files(cJSON *report, const fs_job *job)
{
    cJSON *seconds = add(report, "seconds", cJSON_CreateObject());
    add_number(seconds, "total", fs_seconds() - job->began);
    for (fs_phase phase = 0; phase < FS_PHASE_COUNT; phase++)
        add_number(seconds, fs_phase_name(phase), job->progress.seconds[phase]);
    add_number(report, "peak_memory_bytes", (double)fs_peak_memory());

    cJSON *files = add(report, "files", cJSON_CreateArray()), *stale = cJSON_CreateArray();
    for (fs_output_kind kind = 0; kind < FS_OUTPUT_COUNT; kind++) {
        const char *name = fs_file_name(job->outputs.paths[kind]);
        if (kind == FS_OUTPUT_REPORT || fs_output_is_new(&job->outputs, kind))
            add_text(files, NULL, name);
        else if (fs_output_is_stale(&job->outputs, kind))
            add_text(stale, NULL, name);
    }
    if (cJSON_GetArraySize(stale) > 0)
        add(report, "stale_files", stale);
}

static cJSON *build_report(const fs_job *job)
{
    cJSON *report = cJSON_CreateObject();
    add_number(report, "status", job->status);
    add_text(report, "message", job->status == FS_OK ? "" : job->error.message);
    cJSON *warnings = add(report, "warnings", cJSON_CreateArray());
    for (int i = 0; i < job->warnings.count; i++)
        add_text(warnings, NULL, job->warnings.messages[i]);
    add_text(report, "version", FESOLVE_VERSION);
    add_text(report, "input", job->path);

    if (job->stage >= FS_JOB_HAS_MESH)
        add_mesh(report, job);
    if (job->stage == FS_JOB_HAS_MESH)
        add_groups(report, job);
    if (job->stage >= FS_JOB_HAS_MODEL)
        add_model(report, &job->model);
    if (fs_job_is_solved(job))
        add_solution(report, job);
    if (job->options->command == FS_COMMAND_SOLVE)
        add_costs_and_files(report, job);
    return report;
}

fs_status fs_report(fs_pool *pool, const fs_job *job, const char **text, fs_error *error)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, leave_to_pool});
    const char *printed = cJSON_Print(build_report(job));
    *text = printed && !fs_pool_failed(&json_pool) ? fs_format(pool, "%s\n", printed) : NULL;
    cJSON_InitHooks(NULL);
    fs_pool_release(&json_pool);
    return *text ? FS_OK : FS_OUT_OF_MEMORY(error);
}
