#include "io/report/csv_files.h"

#include "base/csv.h"
#include "solver/constraints/joints/joints.h"

// A job with heat has further columns, at the end.
typedef struct {
    const fs_model *model;
    const fs_results *results;
    bool has_heat_columns;
} row_source;

static void put_titles(fs_csv *csv, const char *const titles[])
{
    for (; *titles; titles++)
        fs_csv_text(csv, *titles);
}

// NULL leaves the cells empty, here and below.
static void put_vector(fs_csv *csv, const fs_vector3 *vector)
{
    for (int axis = 0; axis < 3; axis++)
        fs_csv_number(csv, vector ? fs_component(*vector, axis) : NAN);
}

static void put_tensor(fs_csv *csv, const fs_stress *tensor)
{
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        fs_csv_number(csv, tensor ? tensor->values[i] : NAN);
}

static void put_value_titles(fs_csv *csv, const fs_model *model)
{
    put_titles(csv, (const char *const[]){"ux", "uy", "uz", "sxx", "syy", "szz", "sxy", "syz",
                                          "sxz", "von_mises", "exx", "eyy", "ezz", "exy", "eyz",
                                          "exz", "safety_factor", NULL});
    if (model->requests.cylinder.is_given)
        put_titles(csv, (const char *const[]){"ur", "ut", "ua", "srr", "stt", "saa", "srt", "sta",
                                              "sra", NULL});
}

static void put_mechanics(fs_csv *csv, const fs_model *model, const fs_probe_result *values)
{
    put_vector(csv, values ? &values->displacement : NULL);
    put_tensor(csv, values ? &values->stress : NULL);
    fs_csv_number(csv, values ? values->von_mises : NAN);
    put_tensor(csv, values ? &values->strain : NULL);
    fs_csv_number(csv, values ? values->safety_factor : NAN);
    if (model->requests.cylinder.is_given) {
        put_vector(csv, values ? &values->cylindrical_displacement : NULL);
        put_tensor(csv, values ? &values->cylindrical_stress : NULL);
    }
}

static void put_values(fs_csv *csv, const row_source *source, const fs_probe_result *values)
{
    put_mechanics(csv, source->model, source->results->has_only_heat ? NULL : values);
    if (source->has_heat_columns) {
        const bool has_heat = values && source->results->heat;
        fs_csv_number(csv, has_heat ? values->temperature : NAN);
        put_vector(csv, has_heat ? &values->heat_flux : NULL);
    }
}

typedef struct {
    const char *kind, *name;
    fs_vector3 position; // of a probe, or the point that a moment is about
    const fs_vector3 *force, *moment;
    const fs_probe_result *values;
    const fs_heat_flow *flow;
} row;

static void put_row(fs_csv *csv, const row_source *source, row content)
{
    fs_csv_text(csv, source->results->name);
    fs_csv_text(csv, content.kind);
    fs_csv_text(csv, content.name);
    put_vector(csv, content.flow ? NULL : &content.position);
    put_vector(csv, content.force);
    put_vector(csv, content.moment);
    put_values(csv, source, content.values);
    if (source->has_heat_columns)
        fs_csv_number(csv, content.flow ? content.flow->value : NAN);
    fs_csv_end_row(csv);
}

static void put_items(fs_csv *csv, const row_source *source)
{
    const fs_model *model = source->model;
    const fs_results *results = source->results;
    for (int i = 0; i < model->probe_count; i++)
        put_row(csv, source,
                (row){"probe", model->probes[i].name, model->probes[i].position,
                      .values = &results->probes[i]});
    for (int i = 0; results->heat && i < results->heat->flow_count; i++)
        put_row(csv, source,
                (row){"heat_flow", results->heat->flows[i].name, .flow = &results->heat->flows[i]});
    if (results->has_only_heat)
        return;
    for (int i = 0; i < model->support_count; i++)
        put_row(csv, source,
                (row){"reaction", model->support_names[i], .force = &results->reactions[i].force,
                      .moment = &results->reactions[i].moment});
    for (int i = 0; i < model->requests.section_count; i++)
        put_row(csv, source,
                (row){"section", model->requests.sections[i].name,
                      model->requests.sections[i].centroid, &results->sections[i].force,
                      &results->sections[i].moment});
    for (fs_index i = 0; results->joints && i < fs_joint_count(model); i++)
        put_row(csv, source,
                (row){"joint", model->joints->list.items[i].name,
                      model->joints->list.items[i].centroid, &results->joints[i].force,
                      &results->joints[i].moment});
}

static void put_paths(fs_csv *csv, const row_source *source)
{
    const fs_model *model = source->model;
    const fs_results *results = source->results;
    for (int i = 0; i < model->requests.path_count; i++) {
        const fs_path *path = &model->requests.paths[i];
        for (int k = 0; k < path->point_count; k++) {
            const fs_vector3 position = fs_path_position(path, path->points[k].share);
            fs_csv_text(csv, results->name);
            fs_csv_text(csv, path->name);
            fs_csv_number(csv, path->points[k].share * fs_path_length(path));
            put_vector(csv, &position);
            put_values(csv, source, &results->paths[i].points[k]);
            fs_csv_end_row(csv);
        }
    }
}

typedef void result_writer(fs_csv *csv, const row_source *source);

static fs_status draft(fs_job *job, fs_output_kind kind, const char *const titles[],
                       result_writer *put_result)
{
    fs_output file = fs_outputs_begin_draft(&job->outputs, kind);
    fs_csv csv = {.output = &file};
    put_titles(&csv, titles);
    put_value_titles(&csv, &job->model);
    const bool has_heat = job->heat.count > 0;
    if (has_heat)
        put_titles(&csv, (const char *const[]){"temperature", "qx", "qy", "qz",
                                               kind == FS_OUTPUT_CSV ? "heat_flow" : NULL, NULL});
    fs_csv_end_row(&csv);
    for (int i = 0; i < job->solution_count; i++)
        if (!fs_result_has_only_modes(&job->input.study, i))
            put_result(&csv,
                       &(row_source){&job->study.models[i], &job->solutions[i].results, has_heat});
    fs_csv_flush(&csv);
    return fs_outputs_end_draft(&job->outputs, kind, &file, &job->error);
}

fs_status fs_draft_csv_files(fs_job *job)
{
    static const char *const item_titles[] = {"result", "kind", "name", "x",  "y",  "z", "fx",
                                              "fy",     "fz",   "mx",   "my", "mz", NULL};
    static const char *const path_titles[] = {"result", "path", "distance", "x", "y", "z", NULL};
    if (!job->options->csv)
        return FS_OK;
    FS_TRY(draft(job, FS_OUTPUT_CSV, item_titles, put_items));
    return job->model.requests.path_count > 0
               ? draft(job, FS_OUTPUT_PATHS_CSV, path_titles, put_paths)
               : FS_OK;
}
