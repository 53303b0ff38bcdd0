#include "sparse/gl/source.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fs_source_print(fs_source *source, const char *format, ...)
{
    const size_t room = FS_SOURCE_SIZE - source->length;
    va_list arguments;
    va_start(arguments, format);
    const size_t length = (size_t)vsnprintf(source->text + source->length, room, format, arguments);
    va_end(arguments);
    if (length < room)
        source->length += length;
    else
        source->overflowed = true;
}

void fs_source_include(fs_source *source, const char *file, const char *text)
{
    const size_t begin = source->length;
    fs_source_print(source, "%s", text);
    if (source->part_count == FS_SOURCE_PARTS)
        return;
    source->parts[source->part_count].file = file;
    source->parts[source->part_count].begin = begin;
    source->parts[source->part_count++].end = source->length;
}

// Drivers start a complaint with "0:LINE" or "0(LINE)".
static long first_line_named(const char *log)
{
    for (const char *at = strchr(log, '0'); at; at = strchr(at + 1, '0'))
        if (at[1] == ':' || at[1] == '(')
            return strtol(at + 2, NULL, 10);
    return 0;
}

static fs_status explain(const fs_source *source, const char *log, fs_error *error)
{
    fs_location where = {"generated shader", first_line_named(log)};
    size_t begin = 0;
    for (long line = 1; line < where.line && begin < source->length; begin++)
        line += source->text[begin] == '\n';
    for (int p = 0; p < source->part_count; p++) {
        if (begin < source->parts[p].begin || begin >= source->parts[p].end)
            continue;
        where = (fs_location){source->parts[p].file, 1};
        for (size_t at = source->parts[p].begin; at < begin; at++)
            where.line += source->text[at] == '\n';
    }
    const char *line = source->text + begin;
    fs_error_set(
        error, where,
        "the GPU's driver rejects a shader\n    %.*s\n%s\nUse --backend cpu, and report this "
        "with the output of `fesolve devices`.",
        (int)strcspn(line, "\n"), line, log);
    return FS_MACHINE_FAILED;
}

GLuint fs_source_start_compiling(const fs_source *source)
{
    const char *text = source->text;
    const GLuint shader = glCreateShader(GL_COMPUTE_SHADER), program = glCreateProgram();
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glLinkProgram(program);
    glDeleteShader(shader); // it goes when the program does
    return program;
}

fs_status fs_source_finish_compiling(const fs_source *source, GLuint program, fs_error *error)
{
    if (source->overflowed)
        return FS_FAIL(error, FS_MACHINE_FAILED, "a shader is longer than %d bytes",
                       FS_SOURCE_SIZE);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked)
        return FS_OK;
    char log[2048] = "";
    GLuint shader = 0;
    GLint compiled = GL_FALSE;
    glGetAttachedShaders(program, 1, NULL, &shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled)
        glGetProgramInfoLog(program, sizeof log, NULL, log);
    else
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
    FS_TRY(fs_gl_check(error));
    return explain(source, log, error);
}
