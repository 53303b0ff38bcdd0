#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 2, 0))) static void append(fs_error *error, const char *format,
                                                         va_list arguments)
{
    const size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

void fs_error_append(fs_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

static void begin(fs_error *error, fs_location where)
{
    error->message[0] = '\0';
    if (where.file && where.line > 0)
        fs_error_append(error, "%s:%ld: ", where.file, where.line);
    else if (where.file)
        fs_error_append(error, "%s: ", where.file);
}

void fs_error_set(fs_error *error, fs_location where, const char *format, ...)
{
    begin(error, where);
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}

void fs_warn(fs_warnings *warnings, fs_location where, const char *format, ...)
{
    if (warnings->count == FS_MAX_WARNINGS) {
        warnings->messages[FS_MAX_WARNINGS - 1] = "further warnings are not listed";
        return;
    }
    fs_error text;
    begin(&text, where);
    va_list arguments;
    va_start(arguments, format);
    append(&text, format, arguments);
    va_end(arguments);
    for (int i = 0; i < warnings->count; i++)
        if (strcmp(warnings->messages[i], text.message) == 0)
            return;
    const char *copy = fs_format(&warnings->pool, "%s", text.message);
    warnings->messages[warnings->count++] = copy ? copy : "a warning was lost for lack of memory";
}
