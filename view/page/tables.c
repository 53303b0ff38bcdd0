#include "view/page/tables.h"

#include "view/round_numbers.h"

#include <string.h>

const cJSON *fs_report_item(const cJSON *parent, const char *key)
{
    for (; parent && *key; key += *key == '.') {
        char part[64];
        const size_t length = strcspn(key, ".");
        snprintf(part, sizeof part, "%.*s", (int)length, key);
        parent = cJSON_IsArray(parent) ? cJSON_GetArrayItem(parent, *part - '0')
                                       : cJSON_GetObjectItemCaseSensitive(parent, part);
        key += length;
    }
    return parent;
}

double fs_size_of_value(const cJSON *value)
{
    double size = cJSON_IsNumber(value) ? fabs(value->valuedouble) : 0;
    for (const cJSON *item = cJSON_IsArray(value) ? value->child : NULL; item; item = item->next)
        size = fmax(size, fs_size_of_value(item));
    return size;
}

void fs_put_value(fs_page *page, const cJSON *value, fs_measure measure, double size)
{
    fs_html *html = &page->html;
    if (cJSON_IsArray(value)) {
        const bool is_vector = cJSON_IsNumber(value->child);
        fs_html_put(html, is_vector ? "(" : "");
        for (const cJSON *item = value->child; item; item = item->next) {
            fs_put_value(page, item, measure, fmax(size, fs_size_of_value(value)));
            fs_html_put(html, !item->next ? "" : cJSON_IsArray(item) ? " to " : ", ");
        }
        fs_html_put(html, is_vector ? ")" : "");
    } else if (!cJSON_IsNumber(value)) {
        fs_html_put(html, "%s", cJSON_GetStringValue(value));
    } else if (measure == FS_AS_COUNT) {
        char digits[32];
        snprintf(digits, sizeof digits, "%.0f", value->valuedouble);
        fs_html_put(html, "%s", digits);
    } else if (measure == FS_AS_TEMPERATURE || measure == FS_AS_FREQUENCY) {
        fs_html_put(html, "%s", fs_precise_numeral(value->valuedouble, 6).text);
    } else if (measure == FS_AS_POSITION) {
        fs_html_put(html, "%s", fs_coordinate_numeral(value->valuedouble, page->part_size).text);
    } else if (measure == FS_AS_PERCENTAGE) {
        fs_html_put(html, value->valuedouble < 0 ? "−%f" : "%f", 100 * fabs(value->valuedouble));
    } else {
        fs_html_put(html, "%n", fs_without_noise(value->valuedouble, size));
    }
}

void fs_put_unit(fs_page *page, fs_measure measure)
{
    fs_html *html = &page->html;
    const fs_units *units = page->units;
    if (measure == FS_AS_PERCENTAGE || measure == FS_AS_SECONDS)
        fs_html_put(html, measure == FS_AS_SECONDS ? " s" : " %%");
    if (!units)
        return;
    const char *const words[][2] = {[FS_AS_LENGTH] = {units->length},
                                    [FS_AS_POSITION] = {units->length},
                                    [FS_AS_AREA] = {units->length, "²"},
                                    [FS_AS_VOLUME] = {units->length, "³"},
                                    [FS_AS_MASS] = {units->mass},
                                    [FS_AS_FORCE] = {units->force},
                                    [FS_AS_MOMENT] = {units->force, units->length},
                                    [FS_AS_STRESS] = {units->stress},
                                    [FS_AS_ENERGY] = {units->energy},
                                    [FS_AS_POWER] = {units->power},
                                    [FS_AS_HEAT_FLUX] = {units->heat_flux},
                                    [FS_AS_FREQUENCY] = {"Hz"},
                                    [FS_AS_VERDICT] = {NULL}};
    if (words[measure][0])
        fs_html_put(html, measure == FS_AS_MOMENT ? " %s %s" : " %s%s", words[measure][0],
                    words[measure][1]);
}

static const cJSON *remark(const cJSON *object, const char *key, const char *ending)
{
    char path[128];
    snprintf(path, sizeof path, "%s%s", key, ending);
    return fs_report_item(object, path);
}

static void put_remarks(fs_page *page, const cJSON *object, const char *key)
{
    const cJSON *in = remark(object, key, "_case"), *at = remark(object, key, "_at");
    if (in)
        fs_html_put(&page->html, "In “%s”%m", cJSON_GetStringValue(in), at ? ", at " : ". ");
    if (at) {
        fs_html_put(&page->html, in ? "" : "At ");
        fs_put_value(page, fs_report_item(at, "position"), FS_AS_POSITION, 0);
        fs_html_put(&page->html, ", node ");
        fs_put_value(page, fs_report_item(at, "node"), FS_AS_COUNT, 0);
        fs_html_put(&page->html, ". ");
    }
    fs_html_put(&page->html, "%s", cJSON_GetStringValue(remark(object, key, "_note")));
}

void fs_put_facts(fs_page *page, const cJSON *object, const fs_column facts[])
{
    fs_html_put(&page->html, "<div class=\"scroll\"><table>\n");
    for (const fs_column *fact = facts; fact->key; fact++) {
        const cJSON *value = fs_report_item(object, fact->key);
        if (!value)
            continue;
        fs_html_put(&page->html, "<tr><th>%s</th><td%m>", fact->title,
                    cJSON_IsNumber(value) ? " class=\"value\"" : " colspan=\"2\"");
        fs_put_value(page, value, fact->measure, 0);
        fs_put_unit(page, fact->measure);
        fs_html_put(&page->html, cJSON_IsNumber(value) ? "</td><td>" : "");
        put_remarks(page, object, fact->key);
        fs_html_put(&page->html, "</td></tr>\n");
    }
    fs_html_put(&page->html, "</table></div>\n");
}

// NULL if no row has the column.
static const cJSON *first_in_column(const cJSON *rows, const fs_column *column)
{
    const cJSON *value = NULL;
    for (const cJSON *row = rows->child; row && !value; row = row->next)
        value = fs_report_item(row, column->key);
    return value;
}

static const char *class_of(const cJSON *value)
{
    return cJSON_IsNumber(value) ? " class=\"number\"" : "";
}

// Forces and heat balance only to the solver's tolerance, so what is that small beside the others
// is noise.
static double noise_size(const cJSON *rows, const cJSON *row, const fs_column columns[],
                         const fs_column *column)
{
    if (column->measure != FS_AS_FORCE && column->measure != FS_AS_MOMENT &&
        column->measure != FS_AS_POWER)
        return 0;
    double size = 0;
    for (const cJSON *other = rows->child; other; other = other->next)
        size = fmax(size, fs_size_of_value(fs_report_item(other, column->key)));
    for (const fs_column *beside = columns; beside->key; beside++)
        if (beside->measure == column->measure)
            size = fmax(size, fs_size_of_value(fs_report_item(row, beside->key)));
    return size;
}

static void put_row(fs_page *page, const cJSON *rows, const cJSON *row, const fs_column columns[])
{
    fs_html_put(&page->html, row->string ? "<tr><th>%s</th>" : "<tr>", row->string);
    for (const fs_column *column = columns; column->key; column++) {
        if (!first_in_column(rows, column))
            continue;
        const cJSON *value = fs_report_item(row, column->key);
        if (column->measure == FS_AS_VERDICT)
            fs_html_put(&page->html, "<td class=\"%m\">", cJSON_GetStringValue(value));
        else
            fs_html_put(&page->html, "<td%m>", class_of(value));
        fs_put_value(page, value, column->measure, noise_size(rows, row, columns, column));
        fs_html_put(&page->html, "</td>");
    }
    fs_html_put(&page->html, "</tr>\n");
}

void fs_put_table(fs_page *page, const char *heading, const cJSON *rows, const fs_column columns[])
{
    fs_html *html = &page->html;
    if (!rows || !rows->child)
        return;
    if (heading)
        fs_html_put(html, "<h3>%s</h3>\n", heading);
    fs_html_put(html, "<div class=\"scroll\"><table>\n<thead><tr>%m",
                cJSON_IsObject(rows) ? "<th></th>" : "");
    for (const fs_column *column = columns; column->key; column++) {
        const cJSON *first = first_in_column(rows, column);
        if (!first)
            continue;
        fs_html_put(html, "<th%m>%s<small>", cJSON_IsNumber(first) ? class_of(first) : "",
                    column->title);
        fs_put_unit(page, column->measure);
        fs_html_put(html, "</small></th>");
    }
    fs_html_put(html, "</tr></thead>\n<tbody>\n");
    for (const cJSON *row = rows->child; row; row = row->next)
        put_row(page, rows, row, columns);
    fs_html_put(html, "</tbody></table></div>\n");
}
