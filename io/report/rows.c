#include "io/report/rows.h"

#include <string.h>

enum { TITLE_WIDTH = 19, LINE_WIDTH = 100 };

void fs_print_row(FILE *out, const char *title, const char *format, ...)
{
    fprintf(out, "  %-*s ", TITLE_WIDTH, title);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
}

void fs_print_wrapped(FILE *out, const char *title, const char *words)
{
    for (const int room = LINE_WIDTH - TITLE_WIDTH - 3; *words; title = "") {
        int length = (int)strlen(words);
        if (length > room)
            for (length = room; length > 1 && words[length] != ' ';)
                length--;
        fs_print_row(out, title, "%.*s\n", length, words);
        words += length + (words[length] == ' ');
    }
}

fs_label fs_unit_label(const char *unit, const char *power)
{
    fs_label label = {0};
    if (unit)
        snprintf(label.text, sizeof label.text, " %s%s", unit, power);
    return label;
}

fs_units fs_units_of(const fs_model *model)
{
    return model->units ? *model->units : (fs_units){0};
}
