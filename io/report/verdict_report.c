#include "io/report/verdict_report.h"

#include "base/printable.h"
#include "io/report/rows.h"
#include "io/report/study_report.h"
#include "solver/model/doubts.h"
#include "solver/results/recovery/singularities.h"
#include "solver/results/verdict/decision.h"

enum { MOST_PRINTED_SPOTS = 4, MOST_PRINTED_DOUBTS = 20 };

static void report_singularity(cJSON *item, fs_singularity singularity)
{
    fs_json_add(item, "singular", cJSON_CreateBool(singularity != FS_SMOOTH));
    if (singularity != FS_SMOOTH)
        fs_json_text(item, "singularity", fs_singularity_name(singularity));
}

void fs_report_hot_spots(cJSON *result, const fs_mesh *mesh, const fs_results *results)
{
    cJSON *list = fs_json_add(result, "hot_spots", cJSON_CreateArray());
    for (int i = 0; i < results->hot_spot_count; i++) {
        const fs_hot_spot *spot = &results->hot_spots[i];
        cJSON *item = fs_json_add(list, NULL, cJSON_CreateObject());
        fs_json_vector(item, "position", mesh->positions[spot->peak.node]);
        fs_json_id(item, "node", mesh->node_ids[spot->peak.node]);
        fs_json_number(item, "von_mises", spot->peak.value);
        fs_json_number(item, "error", spot->error);
        report_singularity(item, spot->peak.singularity);
    }
}

void fs_report_doubts(cJSON *report, const fs_job *job)
{
    const fs_doubts doubts = fs_doubts_of(&job->warnings);
    cJSON *list = fs_json_add(report, "doubts", cJSON_CreateArray());
    for (int i = 0; i < doubts.count; i++) {
        const fs_doubt *doubt = &doubts.items[i];
        cJSON *item = fs_json_add(list, NULL, cJSON_CreateObject());
        fs_json_text(item, "kind", doubt->kind);
        if (doubt->result != FS_ALL_RESULTS) {
            fs_json_text(item, "case", fs_result_name(&job->input.study, doubt->result));
            fs_json_add(item, "ingredient",
                        cJSON_CreateBool(fs_is_ingredient(&job->input.study, doubt->result)));
        }
        fs_json_vector(item, "position", doubt->position);
        fs_json_text(item, "message", doubt->message);
        fs_json_text(item, "remedy", doubt->remedy);
    }
}

static void report_outcome(cJSON *parent, fs_verdict verdict, const char *reason)
{
    fs_json_text(parent, "verdict", fs_verdict_name(verdict));
    fs_json_text(parent, "reason", reason);
    fs_json_add(parent, "passed", cJSON_CreateBool(verdict == FS_PASSES));
}

static void report_check(cJSON *list, const fs_job *job, const fs_check *check)
{
    const fs_peak *worst = &check->worst.peak;
    cJSON *limit = fs_json_add(list, NULL, cJSON_CreateObject());
    fs_json_text(limit, "name", check->limit->entry.name);
    fs_json_text(limit, "quantity", fs_quantity_key(check->quantity));
    report_outcome(limit, check->verdict, check->reason);
    fs_json_number(limit, "limit", check->limit->bounds[check->quantity]);
    fs_json_number(limit, "value", worst->value);
    fs_json_number(limit, "error", fs_check_error(check));
    fs_json_number(limit, "margin", fs_check_margin(check));
    fs_json_text(limit, "case", fs_result_name(&job->input.study, check->worst.result));
    if (!fs_is_field(check->quantity))
        return;
    fs_json_id(limit, "node", job->mesh.node_ids[worst->node]);
    fs_json_vector(limit, "position", job->mesh.positions[worst->node]);
    if (fs_comes_from_stress(check->quantity))
        report_singularity(limit, worst->singularity);
}

void fs_report_verdict(cJSON *report, const fs_job *job)
{
    if (job->checks.count == 0)
        return;
    report_outcome(report, job->checks.verdict, job->checks.reason);
    cJSON *limits = fs_json_add(report, "limits", cJSON_CreateArray());
    for (int i = 0; i < job->checks.count; i++)
        report_check(limits, job, &job->checks.items[i]);
}

void fs_print_hot_spots(FILE *out, const fs_model *model, const fs_results *results)
{
    bool has_regular = false; // the first of those always has a row
    for (int i = 0; i < results->hot_spot_count; i++) {
        const fs_hot_spot *spot = &results->hot_spots[i];
        const bool is_regular = spot->peak.singularity == FS_SMOOTH;
        if (i >= MOST_PRINTED_SPOTS && (has_regular || !is_regular))
            continue;
        has_regular |= is_regular;
        fs_print_row(out, i == 0 ? "Hot spots" : "", "%.4g%s at %s, ", spot->peak.value,
                     fs_unit_label(fs_units_of(model).stress, "").text,
                     fs_position_label(model->mesh->positions[spot->peak.node]).text);
        if (is_regular)
            fprintf(out, "error up to %.1f%%\n", 100 * spot->error);
        else
            fprintf(out, "singular: %s\n", fs_singularity_name(spot->peak.singularity));
    }
}

void fs_print_doubts(FILE *out, const fs_job *job)
{
    const fs_study_description *study = &job->input.study;
    const fs_doubts doubts = fs_doubts_of(&job->warnings);
    for (int i = 0; i < FS_MIN(doubts.count, MOST_PRINTED_DOUBTS); i++) {
        const fs_doubt *doubt = &doubts.items[i];
        fputc('\n', out);
        fs_print_wrapped(out, "Doubt", fs_printable(doubt->message).text);
        fs_print_row(out, "", "at %s", fs_position_label(doubt->position).text);
        if (doubt->result != FS_ALL_RESULTS && study->lists_cases)
            fprintf(out, ", in \"%s\"%s", fs_printable(fs_result_name(study, doubt->result)).text,
                    fs_is_ingredient(study, doubt->result) ? ", which is only an ingredient" : "");
        fputc('\n', out);
        fs_print_wrapped(out, "", fs_printable(doubt->remedy).text);
    }
    if (doubts.count > MOST_PRINTED_DOUBTS)
        fs_print_row(out, "", "The report lists %d more.\n", doubts.count - MOST_PRINTED_DOUBTS);
    if (doubts.count > 0)
        fputc('\n', out);
}

static const char *shouted(fs_verdict verdict)
{
    return (const char *const[]){"", "pass", "UNDECIDED", "FAIL"}[verdict];
}

static void print_check(FILE *out, const fs_job *job, const fs_check *check)
{
    const fs_peak *worst = &check->worst.peak;
    fs_label title;
    snprintf(title.text, sizeof title.text, "Limit: %s", shouted(check->verdict));
    fs_print_row(out, title.text,
                 "\"%s\": %g%s against %s = %g, margin %.1f%%, error up to %.1f%%\n",
                 fs_printable(check->limit->entry.name).text, worst->value,
                 fs_quantity_unit(job, check->quantity).text, fs_quantity_key(check->quantity),
                 check->limit->bounds[check->quantity], 100 * fs_check_margin(check),
                 100 * fs_check_error(check));
    fs_print_row(out, "", "in \"%s\"%s\n",
                 fs_printable(fs_result_name(&job->input.study, check->worst.result)).text,
                 fs_quantity_place(job, check->quantity, worst->node).text);
    if (worst->singularity != FS_SMOOTH)
        fs_print_row(out, "", "by the structural stress, since %s is a singularity\n",
                     fs_singularity_name(worst->singularity));
}

void fs_print_verdict(FILE *out, const fs_job *job)
{
    for (int i = 0; i < job->checks.count; i++)
        print_check(out, job, &job->checks.items[i]);
    if (job->checks.count == 0)
        return;
    fs_label title;
    snprintf(title.text, sizeof title.text, "Verdict: %s", shouted(job->checks.verdict));
    fs_print_wrapped(out, title.text, fs_printable(job->checks.reason).text);
}
