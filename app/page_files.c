#include "app/page_files.h"

#include "app/report.h"
#include "base/whole_file.h"
#include "solver/results/verdict/decision.h"
#include "view/page/html.h"
#include "view/page/page.h"

fs_status fs_draft_page(fs_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_outputs *outputs = &job->outputs;
    if (!outputs->wanted[FS_OUTPUT_PAGE] || fs_is_folder(outputs->paths[FS_OUTPUT_PAGE]) ||
        !fs_may_replace(outputs->paths[FS_OUTPUT_PAGE], outputs->writer))
        return FS_OK;
    const fs_row *report = fs_tabulate_job(&scratch, job);
    FS_CHECK_MEMORY(&scratch, error);
    fs_output draft = fs_outputs_begin_draft(outputs, FS_OUTPUT_PAGE);
    fs_write_page(report, job->run.model.units, &job->gallery, &draft);
    return fs_outputs_end_draft(outputs, FS_OUTPUT_PAGE, &draft, error);
}

fs_status fs_draft_picture_and_page(fs_job *job)
{
    fs_outputs *outputs = &job->outputs;
    const fs_file *picture = &job->gallery.lead;
    if (outputs->wanted[FS_OUTPUT_PICTURE] && picture->bytes) {
        fs_output draft = fs_outputs_begin_draft(outputs, FS_OUTPUT_PICTURE);
        fs_output_write(&draft, picture->bytes, picture->size);
        FS_TRY(fs_outputs_end_draft(outputs, FS_OUTPUT_PICTURE, &draft, &job->error));
    }
    return fs_draft_page(job, &job->error);
}

typedef struct {
    const fs_batch_table *table;
    const char *path;
} batch_index;

static void put_verdict(fs_html *html, const fs_batch_table *table)
{
    fs_verdict gravest = FS_PASSES;
    for (const fs_batch_row *row = table->rows; row < table->rows + table->count; row++)
        gravest =
            FS_MAX(gravest, row->status == FS_OK || row->status == FS_LIMIT_EXCEEDED ? row->verdict
                                                                                     : FS_FAILS);
    fs_html_put(html, "<p class=\"verdict %m\"><b>%s</b></p>\n", fs_verdict_name(gravest),
                fs_batch_table_tally(table).text);
}

static const char *const HEADINGS[FS_QUANTITY_COUNT] = {
    "Peak displacement",   "Peak von Mises",         "Least safety factor",
    "Highest temperature", "Peak plastic strain",    "Highest bolt force",
    "Largest slip",        "Largest opening",        "Peak contact pressure",
    "Lowest frequency",    "Lowest buckling factor", "Lowest collapse factor"};

static void put_row(fs_html *html, const fs_batch_row *row, const bool shown[], const char *address)
{
    fs_html_put(html, "<tr><th>");
    if (address) {
        fs_html_put(html, "<a href=\"");
        fs_html_put_address(html, address);
        fs_html_put(html, "\">");
    }
    fs_html_put(html, "%s%m</th>", row->task->title, address ? "</a>" : "");
    if (row->verdict != FS_NO_VERDICT && row->status != FS_NO_ANSWER)
        fs_html_put(html, "<td class=\"%m\">%m</td>", fs_verdict_name(row->verdict),
                    fs_verdict_name(row->verdict));
    else
        fs_html_put(html, row->status != FS_OK ? "<td class=\"fail\">not solved</td>"
                          : row->doubt_count > 0
                              ? "<td class=\"undecided\">solved, with doubts</td>"
                              : "<td>solved</td>");
    for (int i = 0; i < FS_QUANTITY_COUNT; i++)
        if (shown[i])
            fs_html_put(html,
                        isnan(row->extremes[i]) ? "<td></td>" : "<td class=\"number\">%n %s</td>",
                        row->extremes[i], fs_unit_of(row->units, fs_measure_of(i)).text);
    fs_html_put(html, "<td>%s</td></tr>\n", row->message);
}

static fs_status write_index(const void *context, fs_output *output, fs_error *error)
{
    const batch_index *index = context;
    fs_html html = {output};
    fs_html_begin(&html, fs_file_name(index->path));
    put_verdict(&html, index->table);
    fs_html_put(&html, "<div class=\"scroll\"><table>\n<thead><tr><th>Job</th><th>Verdict</th>");
    bool shown[FS_QUANTITY_COUNT] = {0};
    for (int column = 0; column < FS_QUANTITY_COUNT; column++) {
        for (int i = 0; i < index->table->count; i++)
            shown[column] |= !isnan(index->table->rows[i].extremes[column]);
        fs_html_put(&html, shown[column] ? "<th class=\"number\">%s</th>" : "", HEADINGS[column]);
    }
    fs_html_put(&html, "<th></th></tr></thead>\n");
    for (int i = 0; i < index->table->count; i++) {
        FS_SCRATCH(scratch);
        const fs_batch_row *row = &index->table->rows[i];
        put_row(&html, row, shown,
                row->page ? fs_path_from(&scratch, index->path, row->page) : NULL);
        FS_CHECK_MEMORY(&scratch, error);
    }
    fs_html_put(&html, "</table></div>\n");
    fs_html_end(&html);
    return FS_OK;
}

fs_status fs_write_index_page(const fs_batch_table *table, const char *path, fs_error *error)
{
    return fs_write_whole_file(path, write_index, &(batch_index){table, path}, error);
}
