#include "io/report/mode_report.h"

#include "app/case_files.h"
#include "app/solutions.h"
#include "io/report/rows.h"
#include "solver/analysis/modes/preloads.h"
#include "solver/constraints/symmetry.h"

// A share of the total mass that is the solver's error, and is printed as 0.
static const double NOISE = 5e-4;

static const char *list_key(fs_analysis_kind kind)
{
    return kind == FS_MODAL ? "frequencies" : "buckling_factors";
}

static void report_values(cJSON *parent, fs_analysis_kind kind, const fs_modes *modes)
{
    cJSON *values = fs_json_add(parent, list_key(kind), cJSON_CreateArray());
    for (int i = 0; i < modes->count; i++)
        fs_json_number(values, NULL, modes->items[i].value);
}

static void report_directions(cJSON *parent, const char *key, const double values[])
{
    cJSON *list = fs_json_add(parent, key, cJSON_CreateArray());
    for (int d = 0; d < FS_MODE_DIRECTIONS; d++)
        fs_json_number(list, NULL, values[d]);
}

static double mass_share(const fs_modes *modes, const fs_mode *mode, int direction)
{
    const double total = modes->total_mass[direction];
    return total > 0 ? pow(mode->participation[direction], 2) / total : 0;
}

static void report_masses(cJSON *item, const fs_modes *modes, const fs_mode *mode)
{
    double masses[FS_MODE_DIRECTIONS], shares[FS_MODE_DIRECTIONS];
    for (int d = 0; d < FS_MODE_DIRECTIONS; d++) {
        masses[d] = pow(mode->participation[d], 2);
        shares[d] = mass_share(modes, mode, d);
    }
    report_directions(item, "participation", mode->participation);
    report_directions(item, "effective_mass", masses);
    report_directions(item, "effective_mass_share", shares);
}

static const char *symmetry_of(const fs_mode *mode, int mirror)
{
    return mode->family >> mirror & 1 ? "antisymmetric" : "symmetric";
}

static void report_mirrors(cJSON *entry, const fs_model *model)
{
    cJSON *planes = fs_json_add(entry, "symmetry_planes", cJSON_CreateObject());
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_symmetry_plane *mirror = &model->symmetry->mirrors[i];
        cJSON *plane = fs_json_add(planes, mirror->name, cJSON_CreateObject());
        fs_json_vector(plane, "at", fs_onto_mirrors(model, 1U << i, (fs_vector3){0}));
        fs_json_vector(plane, "normal", mirror->normal);
    }
}

static void report_mode(cJSON *list, const fs_job *job, int result, const fs_mode *mode)
{
    const fs_analysis_kind kind = fs_result_analysis(&job->input.study, result)->kind;
    cJSON *item = fs_json_add(list, NULL, cJSON_CreateObject());
    fs_json_number(item, "number", mode->number);
    fs_json_number(item, fs_mode_value_key(kind), mode->value);
    fs_json_number(item, "error", mode->error);
    const fs_model *model = &job->study.models[result];
    cJSON *symmetry =
        fs_mirror_count(model) > 0 ? fs_json_add(item, "symmetry", cJSON_CreateObject()) : NULL;
    for (int i = 0; i < fs_mirror_count(model); i++)
        fs_json_text(symmetry, model->symmetry->mirrors[i].name, symmetry_of(mode, i));
    if (kind == FS_MODAL)
        report_masses(item, &job->solutions[result].modes, mode);
    cJSON *probes =
        job->model.probe_count > 0 ? fs_json_add(item, "probes", cJSON_CreateObject()) : NULL;
    for (int i = 0; i < job->model.probe_count; i++)
        fs_json_vector(fs_json_add(probes, job->model.probes[i].name, cJSON_CreateObject()),
                       "displacement", mode->probes[i]);
    fs_report_case_file(item, &job->outputs.cases,
                        fs_mode_file(&job->input.study, result, mode->number));
}

void fs_report_modes(cJSON *entry, const fs_job *job, int result)
{
    const fs_analysis *analysis = fs_result_analysis(&job->input.study, result);
    const fs_modes *modes = &job->solutions[result].modes;
    if (!fs_has_modes(analysis))
        return;
    const bool stands_alone = !fs_has_static_solution(analysis);
    if (stands_alone)
        fs_json_text(entry, "name", fs_result_name(&job->input.study, result));
    fs_json_number(entry, stands_alone ? "iterations" : "mode_iterations", modes->solve.iterations);
    fs_json_number(entry, stands_alone ? "solver_error" : "mode_solver_error",
                   modes->solve.solver_error);
    report_values(entry, analysis->kind, modes);
    if (analysis->kind == FS_MODAL) {
        fs_json_number(entry, "rigid_modes", modes->rigid_count);
        report_directions(entry, "total_mass", modes->total_mass);
    }
    if (modes->reversed_factor < 0)
        fs_json_number(entry, "reversed_buckling_factor", modes->reversed_factor);
    if (fs_mirror_count(&job->study.models[result]) > 0)
        report_mirrors(entry, &job->study.models[result]);
    cJSON *list = fs_json_add(entry, "modes", cJSON_CreateArray());
    for (int i = 0; i < modes->count; i++)
        report_mode(list, job, result, &modes->items[i]);
}

void fs_report_governing_modes(cJSON *report, const fs_job *job)
{
    for (fs_analysis_kind kind = FS_MODAL; kind <= FS_BUCKLING; kind++) {
        const fs_modes *governing = NULL;
        for (int i = 0; i < job->solution_count; i++) {
            const fs_modes *modes = &job->solutions[i].modes;
            if (fs_result_analysis(&job->input.study, i)->kind == kind &&
                (!governing || fs_lowest_mode_value(modes) < fs_lowest_mode_value(governing)))
                governing = modes;
        }
        if (governing)
            report_values(report, kind, governing);
    }
}

static void print_shares(FILE *out, const double shares[])
{
    for (int d = 0; d < FS_MODE_DIRECTIONS; d++)
        fprintf(out, shares[d] < NOISE ? "%7.0f" : "%7.1f", 100 * shares[d]);
}

// A letter for each mirror ends the mode's row.
static void print_family(FILE *out, const fs_model *model, const fs_mode *mode)
{
    for (int i = 0; i < fs_mirror_count(model); i++)
        fprintf(out, "%s%c", i == 0 ? "  " : "", mode->family >> i & 1 ? 'A' : 'S');
    fputc('\n', out);
}

static void print_mirrors(FILE *out, const fs_model *model)
{
    fs_print_row(out, "Symmetry",
                 "These are the modes of the whole part, which is %u times the mesh.\n",
                 fs_family_count(model));
    fs_print_row(out, "", "S is symmetric and A antisymmetric about");
    for (int i = 0; i < fs_mirror_count(model); i++)
        fprintf(out, "%s \"%s\"", i == 0 ? "" : ", then",
                fs_printable(model->symmetry->mirrors[i].name).text);
    fputs(".\n", out);
}

static fs_label mode_title(const fs_mode *mode)
{
    fs_label title;
    snprintf(title.text, sizeof title.text, "  mode %d", mode->number);
    return title;
}

static void print_value(FILE *out, const fs_mode *mode)
{
    char error[16];
    snprintf(error, sizeof error, "+-%.*f%%", mode->error < 0.0995 ? 1 : 0, 100 * mode->error);
    fs_print_row(out, mode_title(mode).text, "%13.7g%8s", mode->value, error);
}

static void print_frequencies(FILE *out, const fs_model *model, const fs_modes *modes)
{
    double sums[FS_MODE_DIRECTIONS] = {0}, shares[FS_MODE_DIRECTIONS];
    fs_print_row(out, "Natural modes", "%13s%11s%s\n", "frequency", "",
                 "effective mass in % of the total");
    fs_print_row(out, "", "%13s%15s%7s%7s%7s%7s%7s\n", model->units ? "in Hz" : "", "x", "y", "z",
                 "rx", "ry", "rz");
    for (const fs_mode *mode = modes->items; mode < modes->items + modes->count; mode++) {
        for (int d = 0; d < FS_MODE_DIRECTIONS; d++)
            sums[d] += shares[d] = mass_share(modes, mode, d);
        print_value(out, mode);
        print_shares(out, shares);
        print_family(out, model, mode);
    }
    fs_print_row(out, "  together", "%21s", "");
    print_shares(out, sums);
    fputc('\n', out);
    if (modes->rigid_count > 0)
        fs_print_row(out, "Rigid modes", "%d, with frequency 0: %s\n", modes->rigid_count,
                     "free motions, which count as modes");
}

static void print_factors(FILE *out, const fs_model *model, const fs_modes *modes)
{
    fs_print_row(out, "Buckling", "%13s\n", modes->count > 0 ? "load factor" : "none");
    for (const fs_mode *mode = modes->items; mode < modes->items + modes->count; mode++) {
        print_value(out, mode);
        print_family(out, model, mode);
    }
    if (modes->reversed_factor < 0)
        fs_print_row(out, "  reversed load", "%13.7g\n", modes->reversed_factor);
}

void fs_print_modes(FILE *out, const fs_job *job, int result)
{
    const fs_study_description *study = &job->input.study;
    const fs_analysis *analysis = fs_result_analysis(study, result);
    const fs_modes *modes = &job->solutions[result].modes;
    if (!fs_has_modes(analysis))
        return;
    if (fs_has_static_solution(analysis))
        fputc('\n', out);
    const fs_model *model = &job->study.models[result];
    if (analysis->kind == FS_MODAL)
        print_frequencies(out, model, modes);
    else
        print_factors(out, model, modes);
    if (fs_mirror_count(model) > 0 && modes->count > 0)
        print_mirrors(out, model);
    if (analysis->kind == FS_MODAL && analysis->is_loaded)
        fs_print_row(out, "Preload", "the loads above\n");
    int preloads[FS_MAX_LOAD_CASES];
    for (int i = 0, count = fs_list_preloads(study, result, preloads); i < count; i++)
        fs_print_row(out, "Preload", "load case \"%s\"\n",
                     fs_printable(fs_result_name(study, preloads[i])).text);
    fs_print_row(out, "Accuracy", "The solver left an error of about %.1g in these values.\n",
                 modes->solve.solver_error);
    if (modes->count > 0)
        fs_print_row(out, "", "The percentages beside them are what the mesh may leave.\n");
}
