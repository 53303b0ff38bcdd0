#include "io/report/study_report.h"

#include "app/case_files.h"
#include "app/solutions.h"
#include "base/printable.h"
#include "io/report/rows.h"

static void report_extremes(cJSON *parent, const fs_job *job, const bool covers[])
{
    for (fs_quantity quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++) {
        const fs_extreme extreme = fs_job_extreme(job, quantity, covers);
        if (!extreme.result)
            continue;
        const char *key = fs_quantity_key(quantity);
        fs_label place_key, case_key;
        snprintf(place_key.text, sizeof place_key.text, "%s_at", key);
        snprintf(case_key.text, sizeof case_key.text, "%s_case", key);
        if (fs_is_field(quantity))
            fs_json_peak(parent, key, place_key.text, &job->mesh,
                         (fs_peak){.value = extreme.value, .node = extreme.node});
        else
            fs_json_number(parent, key, extreme.value);
        fs_json_text(parent, case_key.text, extreme.result);
    }
}

static void report_envelope(cJSON *list, const fs_job *job, int index)
{
    const fs_study_description *study = &job->input.study;
    const fs_envelope_entry *entry = &study->envelopes[index];
    cJSON *envelope = fs_json_add(list, NULL, cJSON_CreateObject());
    fs_json_text(envelope, "name", entry->name);
    cJSON *cases = fs_json_add(envelope, "cases", cJSON_CreateArray());
    for (int result = 0; result < job->solution_count; result++)
        if (entry->covers[result])
            fs_json_text(cases, NULL, fs_result_name(study, result));
    report_extremes(envelope, job, entry->covers);
    fs_report_case_file(envelope, &job->outputs.cases, job->solution_count + index);
}

void fs_report_study(cJSON *report, const fs_job *job)
{
    const int envelope_count = job->input.study.envelope_count;
    cJSON *envelopes =
        envelope_count > 0 ? fs_json_add(report, "envelopes", cJSON_CreateArray()) : NULL;
    for (int i = 0; i < envelope_count; i++)
        report_envelope(envelopes, job, i);
}

fs_label fs_quantity_unit(const fs_job *job, fs_quantity quantity)
{
    const fs_units units = fs_units_of(&job->model);
    const char *const names[FS_QUANTITY_COUNT] = {
        units.length, units.stress, [FS_FREQUENCY] = units.name ? "Hz" : NULL};
    return fs_unit_label(names[quantity], "");
}

fs_text fs_quantity_place(const fs_job *job, fs_quantity quantity, fs_index node)
{
    fs_text place = {0};
    if (fs_is_field(quantity))
        snprintf(place.text, sizeof place.text, ", %s", fs_node_label(&job->mesh, node).text);
    return place;
}

static void print_extremes(FILE *out, const fs_job *job, const bool covers[])
{
    static const char *const titles[FS_QUANTITY_COUNT] = {
        "Peak displacement",   "Peak von Mises",   "Least safety factor",
        "Highest temperature", "Lowest frequency", "Buckling factor"};
    for (fs_quantity quantity = 0; quantity < FS_QUANTITY_COUNT; quantity++) {
        const fs_extreme extreme = fs_job_extreme(job, quantity, covers);
        if (extreme.result)
            fs_print_row(out, titles[quantity], "%g%s in \"%s\"%s\n", extreme.value,
                         fs_quantity_unit(job, quantity).text, fs_printable(extreme.result).text,
                         fs_quantity_place(job, quantity, extreme.node).text);
    }
}

void fs_print_study(FILE *out, const fs_job *job)
{
    const fs_study_description *study = &job->input.study;
    for (int i = 0; i < study->envelope_count; i++) {
        fprintf(out, "\nEnvelope \"%s\"\n", fs_printable(study->envelopes[i].name).text);
        print_extremes(out, job, study->envelopes[i].covers);
    }
    if (study->lists_cases || study->envelope_count > 0) {
        fputs("\nAll results\n", out);
        print_extremes(out, job, NULL);
    }
}
