#include "view/page/page.h"

#include "view/page/convergence.h"
#include "view/page/load_path.h"
#include "view/page/refinement.h"

#include <string.h>

static const fs_row *rows_of(const fs_row *row, const char *key)
{
    const fs_table *table = fs_find_cell(row, key);
    return table ? table->rows : NULL;
}

static bool is_set(const fs_row *row, const char *key)
{
    const fs_cell *cell = fs_find_cell(row, key);
    return cell && cell->flag;
}

static void put_doubt(fs_page *page, const fs_row *doubt)
{
    fs_html_put(&page->html, "<p class=\"warning\"><b>Doubt:</b> %s, at ",
                fs_text_in(doubt, "message"));
    fs_show_cell(page, fs_find_cell(doubt, "position"));
    if (fs_text_in(doubt, "_case"))
        fs_html_put(&page->html, ", in “%s”%m", fs_text_in(doubt, "_case"),
                    is_set(doubt, "ingredient") ? ", which is only an ingredient" : "");
    fs_html_put(&page->html, ".\n%s</p>\n", fs_text_in(doubt, "remedy"));
}

static void put_verdict(fs_page *page, const fs_row *report)
{
    fs_html *html = &page->html;
    const char *verdict = fs_text_in(report, "verdict");
    if (!fs_find_cell(report, "results")) {
        fs_html_put(html, "<p class=\"verdict fail\"><b>Not solved.</b> %s</p>\n",
                    fs_text_in(report, "message"));
    } else if (fs_number_in(report, "status") == FS_NO_ANSWER) {
        fs_html_put(html, "<p class=\"verdict fail\"><b>Not solved to the end.</b> %s</p>\n",
                    fs_text_in(report, "message"));
    } else if (!verdict) {
        fs_html_put(html,
                    "<p class=\"verdict\"><b>Solved.</b> The case sets no limits to check.</p>\n");
    } else if (is_set(report, "passed")) {
        fs_html_put(html, "<p class=\"verdict pass\"><b>PASS.</b> Every limit is met.</p>\n");
    } else {
        fs_html_put(html, "<p class=\"verdict %m\"><b>%m.</b>", verdict,
                    fs_text_in(report, "_shouted"));
        for (const fs_row *limit = rows_of(report, "limits"); limit; limit = limit->next)
            if (!is_set(limit, "passed"))
                fs_html_put(html, "\nLimit “%s”: %s.", fs_text_in(limit, "name"),
                            fs_text_in(limit, "reason"));
        fs_html_put(html, "</p>\n");
    }
    for (const fs_row *doubt = rows_of(report, "doubts"); doubt; doubt = doubt->next)
        put_doubt(page, doubt);
    const fs_cell *warnings = fs_find_cell(report, "warnings");
    for (int i = 0; i < warnings->count; i++)
        fs_html_put(html, "<p class=\"warning\"><b>Warning:</b> %s</p>\n", warnings->texts[i]);
    fs_show_table(page, fs_find_cell(report, "limits"));
}

static void put_image(fs_html *html, const fs_picture *picture)
{
    fs_html_put(html, "<img tabindex=\"0\"%m alt=\"%s\" src=\"data:image/png;base64,",
                picture->is_main ? " class=\"wide\"" : "", picture->subject);
    fs_html_put_base64(html, &picture->png);
    fs_html_put(html, "\">\n");
}

static void put_close_up(fs_page *page, const fs_picture *picture, const fs_row *spot)
{
    fs_html *html = &page->html;
    const fs_label unit = fs_unit_of(page->units, FS_AS_STRESS);
    fs_html_put(html, "<figure>\n");
    put_image(html, picture);
    fs_html_put(html, "<figcaption><b>%s:</b> %n%m%s at ", picture->subject,
                fs_number_in(spot, "von_mises"), *unit.text ? " " : "", unit.text);
    fs_show_cell(page, fs_find_cell(spot, "position"));
    if (is_set(spot, "singular"))
        fs_html_put(html, ". Singular, at %s: its error has no bound.",
                    fs_text_in(spot, "singularity"));
    else
        fs_html_put(html, ", with an error of up to %f%%. Not singular.",
                    100 * fs_number_in(spot, "error"));
    fs_html_put(html, "</figcaption>\n</figure>\n");
}

// Those of one hot spot; or with 0, those of the whole part.
static void put_pictures(fs_page *page, const fs_gallery *gallery, const char *result, int number,
                         const fs_row *spot)
{
    for (int i = 0; i < gallery->picture_count; i++) {
        const fs_picture *picture = &gallery->pictures[i];
        if (picture->hot_spot != number || strcmp(picture->result, result) != 0)
            continue;
        if (spot)
            put_close_up(page, picture, spot);
        else
            put_image(&page->html, picture);
    }
}

static void put_chapters(fs_page *page, const fs_gallery *gallery, const fs_table *chapters)
{
    for (const fs_row *row = chapters ? chapters->rows : NULL; row; row = row->next) {
        const char *name = fs_text_in(row, "name");
        fs_html_put(&page->html, gallery->names_steps ? "<h2>%s “%s”</h2>\n" : "<h2>%s</h2>\n",
                    chapters->column.title, name);
        fs_show_facts(page, row);
        fs_put_load_path(page, row);
        fs_show_tables(page, row, true);
        fs_html_put(&page->html, "<div class=\"pictures\">\n");
        put_pictures(page, gallery, name, 0, NULL);
        int number = 1;
        for (const fs_row *spot = rows_of(row, "hot_spots"); spot; spot = spot->next)
            put_pictures(page, gallery, name, number++, spot);
        fs_html_put(&page->html, "</div>\n");
        fs_show_tables(page, row, false);
    }
}

static double part_size(const fs_row *report)
{
    const fs_cell *bounds = fs_find_cell(report, "bounds");
    double size = 0;
    for (int axis = 0; bounds && axis < 3; axis++)
        size = fmax(size, bounds->numbers[3 + axis] - bounds->numbers[axis]);
    return size;
}

void fs_write_page(const fs_row *report, const fs_units *units, const fs_gallery *gallery,
                   fs_output *output)
{
    fs_page page = {{output}, units, part_size(report)};
    fs_html_begin(&page.html, gallery->title);
    put_verdict(&page, report);
    fs_show_table(&page, fs_find_cell(report, "_overview"));
    if (gallery->is_full)
        fs_html_put(&page.html,
                    "<p><small>The page holds the first %d pictures; fesolve view shows the "
                    "rest.</small></p>\n",
                    FS_MOST_PICTURES);
    put_chapters(&page, gallery, fs_find_cell(report, "results"));
    put_chapters(&page, gallery, fs_find_cell(report, "envelopes"));
    fs_put_refinement(&page, report);
    fs_html_put(&page.html, "<h2>Model</h2>\n");
    fs_show_facts(&page, rows_of(report, "_model"));
    fs_show_tables(&page, rows_of(report, "_model"), false);
    fs_html_put(&page.html, "<h2>Solver</h2>\n");
    fs_show_facts(&page, rows_of(report, "_method"));
    fs_put_convergence(&page.html, gallery);
    fs_html_end(&page.html);
}
