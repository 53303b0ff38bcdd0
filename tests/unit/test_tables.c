// One set of tables, as a summary and as JSON.
#include "io/report/json.h"
#include "io/report/summary.h"
#include "solver/model/units.h"
#include "tests/unit/support/testing.h"

#include <cJSON.h>
#include <stdlib.h>

// A name that looks like wording, and like a path of keys.
#define NAME "a.b {force}[|]"

static fs_row *make_report(fs_pool *pool)
{
    fs_row *report = fs_new_row(pool);
    fs_row *result = fs_add_row(fs_put_table(report, FS_CELL_CHAPTERS, FS_COLUMN("results")), NULL);
    fs_put_number(result, FS_COLUMN("work.done", "Work", FS_AS_ENERGY), 2.5);
    fs_table *pins = fs_put_table(
        fs_put_part(result, "_part"), FS_CELL_NAMED_ROWS,
        FS_COLUMN("pins", .heading = "Pins\t",
                  .wording = "\"{name}\": {force:.3g}, [slips by {_slip:.1f}|sticks]"));
    for (int i = 0; i < 3; i++) {
        fs_row *pin = fs_add_row(pins, (const char *const[]){NAME, "second", "third"}[i]);
        fs_print_row_if(pin, i < 2);
        fs_put_vector(pin, FS_COLUMN("force", NULL, FS_AS_FORCE, .noise = 0.01),
                      (fs_vector3){12.34, 0.005, -i});
        if (i == 1)
            fs_put_number(pin, FS_COLUMN("_slip", NULL, FS_AS_PERCENTAGE), 0.125);
    }
    return report;
}

static void the_summary_words_each_row(void **state)
{
    (void)state;
    FS_SCRATCH(pool);
    const fs_units *units;
    assert_ok(fs_find_units("m-kg-s", (fs_location){0}, &units, &test_error));
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fs_print_summary(out, make_report(&pool), units);
    fclose(out);
    assert_string_equal(text,
                        "  Work                2.5 J\n"
                        "  Pins                \"" NAME "\": (12.3, 0, 0) N, sticks\n"
                        "                      \"second\": (12.3, 0, -1) N, slips by 12.5%\n");
    free(text);
}

static void json_has_every_row_and_digit_but_no_private_cell(void **state)
{
    (void)state;
    FS_SCRATCH(pool);
    const char *text;
    assert_ok(fs_format_json(&pool, make_report(&pool), &text, &test_error));
    char *bare = fs_format(&pool, "%s", text);
    cJSON_Minify(bare);
    assert_string_equal(bare, "{\"results\":[{\"work\":{\"done\":2.5},\"pins\":{"
                              "\"" NAME "\":{\"force\":[12.34,0.005,0]},"
                              "\"second\":{\"force\":[12.34,0.005,-1]},"
                              "\"third\":{\"force\":[12.34,0.005,-2]}}}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_summary_words_each_row),
        cmocka_unit_test(json_has_every_row_and_digit_but_no_private_cell)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
