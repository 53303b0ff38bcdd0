#include "view/page/page.h"

#include "solver/model/units.h"
#include "view/page/convergence.h"
#include "view/page/result_tables.h"

#include <string.h>

static const fs_column LIMITS[] = {{"name", "Limit"},
                                   {"verdict", "Verdict", FS_AS_VERDICT},
                                   {"quantity", "Quantity"},
                                   {"value", "Value"},
                                   {"limit", "Bound"},
                                   {"unit", "Unit"},
                                   {"margin", "Margin", FS_AS_PERCENTAGE},
                                   {"error", "Error", FS_AS_PERCENTAGE},
                                   {"case", "Governing case"},
                                   {"position", "Position", FS_AS_POSITION},
                                   {"singularity", "Structural stress at"},
                                   {0}};

static const fs_column OVERVIEW[] = {{"name", "Result"},
                                     {"max_displacement", "Peak displacement", FS_AS_LENGTH},
                                     {"max_von_mises", "Peak von Mises", FS_AS_STRESS},
                                     {"min_safety_factor", "Least safety factor"},
                                     {"max_temperature", "Highest temperature", FS_AS_TEMPERATURE},
                                     {"frequencies.0", "Lowest frequency", FS_AS_FREQUENCY},
                                     {"buckling_factors.0", "Lowest buckling factor"},
                                     {"mesh_error", "Mesh error", FS_AS_PERCENTAGE},
                                     {"solver_error", "Solver error"},
                                     {0}};

static const fs_column MODEL[] = {{"input", "Input"},
                                  {"variant", "Variant"},
                                  {"mesh", "Mesh"},
                                  {"units", "Units"},
                                  {"bounds", "Bounds", FS_AS_POSITION},
                                  {"volume", "Volume", FS_AS_VOLUME},
                                  {"mass", "Mass", FS_AS_MASS},
                                  {"elements", "Elements", FS_AS_COUNT},
                                  {"nodes_per_element", "Nodes per element", FS_AS_COUNT},
                                  {"nodes", "Nodes", FS_AS_COUNT},
                                  {"dofs", "Unknowns", FS_AS_COUNT},
                                  {"quality.worst_shape", "Worst shape (1 is regular)"},
                                  {0}};

static const fs_column OVERRIDES[] = {{"path", "Key"}, {"value", "Value"}, {0}};

static const fs_column SELECTIONS[] = {{"role", "Role"},
                                       {"name", "Name"},
                                       {"load_case", "Load case"},
                                       {"nodes", "Nodes", FS_AS_COUNT},
                                       {"elements", "Elements", FS_AS_COUNT},
                                       {"area", "Area", FS_AS_AREA},
                                       {"volume", "Volume", FS_AS_VOLUME},
                                       {"bounds", "Bounds", FS_AS_POSITION},
                                       {0}};

static const fs_column JOINTS[] = {{"bodies", "Bodies"},
                                   {"kind", "Kind"},
                                   {"area", "Area", FS_AS_AREA},
                                   {"gap", "Gap", FS_AS_LENGTH},
                                   {"centroid", "Centroid", FS_AS_POSITION},
                                   {0}};

static const fs_column RUN[] = {
    {"solver", "Solver"}, {"device", "Device"}, {"seconds.total", "Time", FS_AS_SECONDS}, {0}};

// A limit gets the unit of its quantity, and names no case if there is only one.
static void complete_limits(const fs_page *page, cJSON *report, bool names_cases)
{
    cJSON *limit;
    cJSON_ArrayForEach(limit, cJSON_GetObjectItem(report, "limits"))
    {
        const char *quantity = cJSON_GetStringValue(fs_report_item(limit, "quantity"));
        const char *unit = !page->units                       ? NULL
                           : strstr(quantity, "von_mises")    ? page->units->stress
                           : strstr(quantity, "displacement") ? page->units->length
                           : strstr(quantity, "frequency")    ? "Hz"
                                                              : NULL;
        if (unit)
            cJSON_AddStringToObject(limit, "unit", unit);
        if (!names_cases)
            cJSON_DeleteItemFromObject(limit, "case");
    }
}

static const char *text_of(const cJSON *parent, const char *key)
{
    return cJSON_GetStringValue(fs_report_item(parent, key));
}

static void put_doubt(fs_page *page, const cJSON *doubt, bool names_cases)
{
    fs_html_put(&page->html, "<p class=\"warning\"><b>Doubt:</b> %s, at ",
                text_of(doubt, "message"));
    fs_put_value(page, fs_report_item(doubt, "position"), FS_AS_POSITION, 0);
    if (names_cases && text_of(doubt, "case"))
        fs_html_put(&page->html, ", in “%s”%m", text_of(doubt, "case"),
                    cJSON_IsTrue(fs_report_item(doubt, "ingredient"))
                        ? ", which is only an ingredient"
                        : "");
    fs_html_put(&page->html, ".\n%s</p>\n", text_of(doubt, "remedy"));
}

static void put_verdict(fs_page *page, const cJSON *report, bool names_cases)
{
    const cJSON *limits = fs_report_item(report, "limits"), *item;
    const char *verdict = text_of(report, "verdict");
    if (!fs_report_item(report, "results"))
        fs_html_put(&page->html, "<p class=\"verdict fail\"><b>Not solved.</b> %s</p>\n",
                    text_of(report, "message"));
    else if (!verdict)
        fs_html_put(&page->html,
                    "<p class=\"verdict\"><b>Solved.</b> The case sets no limits to check.</p>\n");
    else if (cJSON_IsTrue(fs_report_item(report, "passed")))
        fs_html_put(&page->html,
                    "<p class=\"verdict pass\"><b>PASS.</b> Every limit is met.</p>\n");
    else {
        fs_html_put(&page->html, "<p class=\"verdict %m\"><b>%m.</b>", verdict,
                    strcmp(verdict, "fail") == 0 ? "FAIL" : "UNDECIDED");
        cJSON_ArrayForEach(item, limits) if (!cJSON_IsTrue(fs_report_item(item, "passed")))
            fs_html_put(&page->html, "\nLimit “%s”: %s.", text_of(item, "name"),
                        text_of(item, "reason"));
        fs_html_put(&page->html, "</p>\n");
    }
    cJSON_ArrayForEach(item, fs_report_item(report, "doubts")) put_doubt(page, item, names_cases);
    cJSON_ArrayForEach(item, fs_report_item(report, "warnings")) fs_html_put(
        &page->html, "<p class=\"warning\"><b>Warning:</b> %s</p>\n", cJSON_GetStringValue(item));
    fs_put_table(page, "Limits", limits, LIMITS);
}

static void put_pictures(fs_page *page, const fs_gallery *gallery, const char *result)
{
    fs_html_put(&page->html, "<div class=\"pictures\">\n");
    for (int i = 0; i < gallery->picture_count; i++) {
        const fs_picture *picture = &gallery->pictures[i];
        if (strcmp(fs_valid_utf8(picture->result).text, result) != 0)
            continue;
        fs_html_put(&page->html, "<img tabindex=\"0\"%m alt=\"%s\" src=\"data:image/png;base64,",
                    picture->is_main ? " class=\"wide\"" : "", picture->subject);
        fs_html_put_base64(&page->html, &picture->png);
        fs_html_put(&page->html, "\">\n");
    }
    fs_html_put(&page->html, "</div>\n");
}

static void put_results(fs_page *page, const fs_gallery *gallery, const cJSON *results,
                        const char *kind)
{
    const cJSON *result;
    cJSON_ArrayForEach(result, results)
    {
        const char *name = cJSON_GetStringValue(fs_report_item(result, "name"));
        fs_html_put(&page->html, gallery->names_steps ? "<h2>%s “%s”</h2>\n" : "<h2>%s</h2>\n",
                    kind, name);
        fs_put_result_facts(page, result);
        put_pictures(page, gallery, name);
        fs_put_result_tables(page, result);
    }
}

static void put_report(fs_page *page, const cJSON *report, const fs_gallery *gallery)
{
    fs_html_begin(&page->html, gallery->title);
    put_verdict(page, report, gallery->names_steps);
    const cJSON *results = fs_report_item(report, "results");
    if (cJSON_GetArraySize(results) > 1)
        fs_put_table(page, "Results", results, OVERVIEW);
    if (gallery->is_full)
        fs_html_put(&page->html,
                    "<p><small>The page holds the first %d pictures; fesolve view shows the "
                    "rest.</small></p>\n",
                    FS_MOST_PICTURES);
    put_results(page, gallery, results, "Result");
    put_results(page, gallery, fs_report_item(report, "envelopes"), "Envelope");

    fs_html_put(&page->html, "<h2>Model</h2>\n");
    fs_put_facts(page, report, MODEL);
    fs_put_table(page, "Changed for this run", fs_report_item(report, "overrides"), OVERRIDES);
    fs_put_table(page, "What each entry selects", fs_report_item(report, "selections"), SELECTIONS);
    fs_put_table(page, "Joints", fs_report_item(report, "joints"), JOINTS);
    fs_html_put(&page->html, "<h2>Solver</h2>\n");
    fs_put_facts(page, report, RUN);
    fs_put_convergence(&page->html, gallery);
    fs_html_end(&page->html);
}

static double part_size(const cJSON *report)
{
    const cJSON *lower = fs_report_item(report, "bounds.0"),
                *upper = fs_report_item(report, "bounds.1");
    double size = 0;
    for (int axis = 0; axis < 3; axis++)
        size = fmax(size, cJSON_GetNumberValue(cJSON_GetArrayItem(upper, axis)) -
                              cJSON_GetNumberValue(cJSON_GetArrayItem(lower, axis)));
    return size;
}

fs_status fs_write_page(const char *report, const fs_gallery *gallery, fs_output *output,
                        fs_error *error)
{
    cJSON *root = cJSON_Parse(report);
    if (!root)
        return FS_OUT_OF_MEMORY(error);
    fs_page page = {{output}, .part_size = part_size(root)};
    const char *units = cJSON_GetStringValue(fs_report_item(root, "units"));
    const fs_status status =
        units ? fs_find_units(units, (fs_location){0}, &page.units, error) : FS_OK;
    if (status == FS_OK) {
        complete_limits(&page, root, gallery->names_steps);
        put_report(&page, root, gallery);
    }
    cJSON_Delete(root);
    return status;
}
