#include "view/page/tables.h"

#include "view/round_numbers.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_COLUMNS = 64 };

static void show_number(fs_page *page, const fs_cell *cell, int index)
{
    fs_html *html = &page->html;
    const fs_measure measure = cell->column.measure;
    const double value = fs_shown_number(cell, index);
    double size = 0; // beside a vector's largest component, rounding noise shows as 0
    for (int i = 0; i < cell->count; i++)
        size = fmax(size, fabs(cell->numbers[i]));
    if (measure == FS_AS_COUNT)
        fs_html_put(html, "%s", fs_precise_numeral(value, 15).text);
    else if (measure == FS_AS_TEMPERATURE || measure == FS_AS_FREQUENCY)
        fs_html_put(html, "%s", fs_precise_numeral(value, FS_MAX(cell->column.digits, 6)).text);
    else if (measure == FS_AS_POSITION || measure == FS_AS_BOUNDS)
        fs_html_put(html, "%s", fs_coordinate_numeral(value, page->part_size).text);
    else if (measure == FS_AS_PERCENTAGE)
        fs_html_put(html, value < 0 ? "−%f" : "%f", fabs(value));
    else
        fs_html_put(html, "%n", fs_without_noise(value, size));
}

void fs_show_cell(fs_page *page, const fs_cell *cell)
{
    fs_html *html = &page->html;
    if (cell && cell->kind == FS_CELL_ID) {
        fs_label digits;
        snprintf(digits.text, sizeof digits.text, "%" PRId64, cell->id);
        fs_html_put(html, "%s", digits.text);
    } else if (cell && cell->kind == FS_CELL_NUMBER) {
        show_number(page, cell, 0);
    } else if (cell && cell->kind == FS_CELL_NUMBERS) {
        for (int i = 0; i < cell->count; i++) {
            const bool begins_corner = i == 3 && cell->column.measure == FS_AS_BOUNDS;
            fs_html_put(html, i == 0 ? "(" : begins_corner ? ") to (" : ", ");
            show_number(page, cell, i);
        }
        fs_html_put(html, ")");
    } else if (cell && (cell->kind == FS_CELL_TEXT || cell->kind == FS_CELL_TEXTS)) {
        for (int i = 0; i < cell->count; i++)
            fs_html_put(html, i == 0 ? "%s" : ", %s", cell->texts[i]);
    }
}

// With a blank before it, and with powers raised.
static void show_unit(fs_page *page, fs_measure measure)
{
    fs_label unit = fs_unit_of(page->units, measure);
    char *power = strchr(unit.text, '^');
    if (power)
        *power = '\0';
    if (*unit.text)
        fs_html_put(&page->html, " %s", unit.text);
    if (power)
        fs_html_put(&page->html, "%m%s", power[1] == '2' ? "²" : "³", power + 2);
}

static void show_remarks(fs_page *page, const fs_row *row, const fs_cell *cell)
{
    const fs_cell *in = fs_find_remark(row, cell, "_case"),
                  *at = fs_find_remark(row, cell, "_at.position");
    if (in)
        fs_html_put(&page->html, "In “%s”%m", *in->texts, at ? ", at " : ". ");
    if (at) {
        fs_html_put(&page->html, in ? "" : "At ");
        fs_show_cell(page, at);
        fs_html_put(&page->html, ", node ");
        fs_show_cell(page, fs_find_remark(row, cell, "_at.node"));
        fs_html_put(&page->html, ". ");
    }
    fs_show_cell(page, fs_find_remark(row, cell, "_note"));
}

static void show_fact_lines(fs_page *page, const fs_row *row)
{
    for (const fs_cell *cell = row->cells; cell; cell = cell->next) {
        if (cell->kind == FS_CELL_PART)
            show_fact_lines(page, cell->rows);
        if (!cell->column.title || fs_is_table(cell))
            continue;
        const bool is_number = cell->kind == FS_CELL_NUMBER;
        fs_html_put(&page->html, "<tr><th>%s</th><td%m>", cell->column.title,
                    is_number ? " class=\"value\"" : " colspan=\"2\"");
        fs_show_cell(page, cell);
        show_unit(page, cell->column.measure);
        fs_html_put(&page->html, is_number ? "</td><td>" : "");
        show_remarks(page, row, cell);
        fs_html_put(&page->html, "</td></tr>\n");
    }
}

void fs_show_facts(fs_page *page, const fs_row *row)
{
    fs_html_put(&page->html, "<div class=\"scroll\"><table>\n");
    show_fact_lines(page, row);
    fs_html_put(&page->html, "</table></div>\n");
}

// The first cell of each titled column. One that earlier rows lack follows its left neighbour.
static int list_columns(const fs_table *table, const fs_cell *columns[MOST_COLUMNS])
{
    int count = 0;
    for (const fs_row *row = table->rows; row; row = row->next) {
        int next = 0;
        for (const fs_cell *cell = row->cells; cell && count < MOST_COLUMNS; cell = cell->next) {
            if (!cell->column.title || fs_is_table(cell))
                continue;
            int place = 0;
            while (place < count && strcmp(columns[place]->column.key, cell->column.key) != 0)
                place++;
            if (place == count) {
                for (count++; place > next; place--)
                    columns[place] = columns[place - 1];
                columns[place] = cell;
            }
            next = place + 1;
        }
    }
    return count;
}

static bool is_split(const fs_cell *first)
{
    return strchr(first->column.title, '|') != NULL;
}

static const char *class_of(const fs_cell *first)
{
    return first->kind == FS_CELL_NUMBER || is_split(first) ? " class=\"number\"" : "";
}

static void show_headings(fs_page *page, const fs_cell *first)
{
    for (const char *title = first->column.title; *title; title += *title == '|') {
        fs_label own;
        title += snprintf(own.text, sizeof own.text, "%.*s", (int)strcspn(title, "|"), title);
        fs_html_put(&page->html, "<th%m>%s<small>", class_of(first), own.text);
        show_unit(page, first->column.measure);
        fs_html_put(&page->html, "</small></th>");
    }
}

static void show_in_column(fs_page *page, const fs_cell *first, const fs_cell *cell)
{
    for (int i = 0; i < (is_split(first) ? first->count : 1); i++) {
        if (cell && cell->column.measure == FS_AS_VERDICT)
            fs_html_put(&page->html, "<td class=\"%s\">", *cell->texts);
        else
            fs_html_put(&page->html, "<td%m>", class_of(first));
        if (cell && is_split(first))
            show_number(page, cell, i);
        else
            fs_show_cell(page, cell);
        fs_html_put(&page->html, "</td>");
    }
}

void fs_show_table(fs_page *page, const fs_table *table)
{
    fs_html *html = &page->html;
    if (!table || !table->rows)
        return;
    const fs_cell *columns[MOST_COLUMNS];
    const int count = list_columns(table, columns);
    fs_html_put(html, "<h3>%s</h3>\n<div class=\"scroll\"><table>\n<thead><tr>%m",
                table->column.title, table->kind == FS_CELL_NAMED_ROWS ? "<th></th>" : "");
    for (int c = 0; c < count; c++)
        show_headings(page, columns[c]);
    fs_html_put(html, "</tr></thead>\n<tbody>\n");
    for (const fs_row *row = table->rows; row; row = row->next) {
        fs_html_put(html, row->name ? "<tr><th>%s</th>" : "<tr>", row->name);
        for (int c = 0; c < count; c++)
            show_in_column(page, columns[c], fs_find_cell(row, columns[c]->column.key));
        fs_html_put(html, "</tr>\n");
    }
    fs_html_put(html, "</tbody></table></div>\n");
}

void fs_show_tables(fs_page *page, const fs_row *row, bool preceding)
{
    for (const fs_cell *cell = row->cells; cell; cell = cell->next)
        if (cell->kind == FS_CELL_PART)
            fs_show_tables(page, cell->rows, preceding);
        else if (fs_is_table(cell) && cell->column.title &&
                 cell->column.precedes_images == preceding)
            fs_show_table(page, cell);
}
