#include "tests/unit/support/mesh_files.h"

#include "mesh/read/formats.h"

fs_mesh parsed;
fs_warnings parse_warnings;
static fs_pool texts;

static void forget_mesh(void)
{
    fs_pool_release(&parsed.pool);
    fs_pool_release(&parse_warnings.pool);
    parsed = (fs_mesh){0};
    parse_warnings.count = 0;
}

int release_parsed(void **state)
{
    (void)state;
    forget_mesh();
    fs_pool_release(&texts);
    return 0;
}

static fs_status parse_with_allocations(const char *bytes, size_t size, long allocations)
{
    FS_SCRATCH(pool);
    forget_mesh();
    char *copy = FS_NEW(&pool, char, size);
    const fs_file file = {"part.msh", memcpy(copy, bytes, size), size};
    fs_fail_allocation_after(allocations);
    const fs_status status = fs_mesh_parse(&file, &parsed, &parse_warnings, &test_error);
    fs_fail_allocation_after(-1);
    return status;
}

fs_status parse_bytes(const char *bytes, size_t size)
{
    return parse_with_allocations(bytes, size, -1);
}

fs_status parse_text(const char *text)
{
    return parse_bytes(text, strlen(text));
}

const char *replaced(const char *text, const char *old, const char *replacement)
{
    assert_non_null(strstr(text, old));
    const char *done = "";
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        done = fs_format(&texts, "%s%.*s%s", done, (int)(found - text), text, replacement);
    return fs_format(&texts, "%s%s", done, text);
}

void assert_refused(const char *text, long line, const char *words)
{
    if (parse_text(text) != FS_BAD_INPUT)
        fail_msg("not refused with \"%s\"", words);
    const char *place = line > 0 ? fs_format(&texts, "part.msh:%ld: ", line) : "part.msh: ";
    const char *message = test_error.message;
    if (strstr(message, place) != message || !strstr(message, words) || !strchr(message, '\n'))
        fail_msg("expected %s%s, not %s", place, words, message);
}

void assert_truncations_refused(const char *bytes, size_t whole)
{
    for (size_t size = 0; size < whole; size++)
        if (parse_bytes(bytes, size) != FS_BAD_INPUT)
            fail_msg("the first %zu of %zu bytes were accepted", size, whole);
    assert_ok(parse_bytes(bytes, whole));
}

void assert_memory_failures_reported(const char *text)
{
    long allocations = 0;
    fs_status status;
    while ((status = parse_with_allocations(text, strlen(text), allocations)) == FS_MACHINE_FAILED)
        allocations++;
    assert_ok(status);
    assert_true(allocations > 10);
    // Had that success hidden a failure, one of the next would be reported.
    for (long more = 1; more < 50; more++)
        assert_ok(parse_with_allocations(text, strlen(text), allocations + more));
}

const fs_group *parsed_group(const char *name, int dimension)
{
    for (int i = 0; i < parsed.group_count; i++) {
        const fs_group *group = &parsed.groups[i];
        const bool same = name && group->name ? !strcmp(name, group->name) : name == group->name;
        if (same && group->dimension == dimension)
            return group;
    }
    fail_msg("no group \"%s\" of dimension %d", name ? name : "", dimension);
    return parsed.groups;
}
