// One made-up mesh, written in each form of Gmsh's format, must come back as it was.
//
// Tetrahedron e has the nodes e to e + 9. Its block b, of varying length, is in group 1 + b % 2.
#include "tests/unit/support/mesh_files.h"

#include <inttypes.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int version;
    bool binary, big_endian;
    int size_bytes;
    int64_t id_step;
} form;

static const form FORMS[] = {
    {2, false, false, 8, 1},       {2, true, false, 4, 3},          {2, true, true, 4, 100003},
    {4, false, false, 8, 1 << 30}, {4, true, false, 8, 5000000000}, {4, true, true, 8, 1},
    {4, true, true, 4, 2},
};

typedef struct {
    form form;
    int element_count;
    FILE *stream;
} writer;

// Descending, so that no id is its index.
static int64_t node_id(const writer *w, int node)
{
    return (w->element_count + 9 - node) * w->form.id_step;
}

static fs_vector3 position(int node)
{
    return (fs_vector3){node / 7.0, -1e-9 / (node + 1), sqrt(node) * 1e5};
}

// Blocks have 1, 4, 13, 40 ... elements.
static int block_start(const writer *w, int block)
{
    int start = 0;
    for (int i = 0, length = 1; i < block; i++, length = 3 * length + 1)
        start += length;
    return FS_MIN(start, w->element_count);
}

static int block_count(const writer *w)
{
    int count = 0;
    while (block_start(w, count) < w->element_count)
        count++;
    return count;
}

static void put_integer(const writer *w, int64_t value, int bytes)
{
    if (!w->form.binary)
        fprintf(w->stream, "%" PRId64 " ", value);
    for (int i = 0; i < bytes && w->form.binary; i++)
        fputc((int)((uint64_t)value >> 8 * (w->form.big_endian ? bytes - 1 - i : i) & 0xFF),
              w->stream);
}

static void put_real(const writer *w, double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (w->form.binary)
        put_integer(w, bits, 8);
    else
        fprintf(w->stream, "%.17g ", value);
}

// Each letter of the pattern writes the next value as an int, a size or a double, or ends the row.
#define PUT(w, pattern, ...) put(w, pattern, (const double[]){__VA_ARGS__})
static void put(const writer *w, const char *pattern, const double *values)
{
    for (; *pattern; pattern++) {
        if (*pattern == 'd')
            put_real(w, *values++);
        else if (*pattern != '\n')
            put_integer(w, (int64_t)*values++, *pattern == 'i' ? 4 : w->form.size_bytes);
        else if (!w->form.binary)
            fputc('\n', w->stream);
    }
}

static void put_element_nodes(const writer *w, int element)
{
    static const int GMSH_ORDER[] = {0, 1, 2, 3, 4, 5, 6, 7, 9, 8};
    for (int i = 0; i < 10; i++)
        PUT(w, i < 9 ? "z" : "z\n", (double)node_id(w, element + GMSH_ORDER[i]));
}

// Odd blocks give each element a binary run of its own. Every element is repeated in group 3.
static void write_version_2(const writer *w)
{
    fprintf(w->stream, "$ParametricNodes\n%d\n", w->element_count + 9);
    for (int node = 0; node < w->element_count + 9; node++) {
        static const char *const PATTERNS[] = {"zdddii\n", "zdddiid\n", "zdddiidd\n", "zdddii\n"};
        const fs_vector3 at = position(node);
        const int dimension = node / 3 % 4;
        PUT(w, PATTERNS[dimension], (double)node_id(w, node), at.x, at.y, at.z, dimension, 1, 0, 0);
    }
    fprintf(w->stream, "\n$EndParametricNodes\n$Elements\n%d\n", 2 * w->element_count);
    for (int copy = 0; copy < 2; copy++) {
        for (int block = 0; block < block_count(w); block++) {
            const int start = block_start(w, block), end = block_start(w, block + 1);
            for (int e = start; e < end; e++) {
                if (w->form.binary && (block % 2 || e == start))
                    PUT(w, "iii", 11, block % 2 ? 1 : end - start, 2);
                PUT(w, w->form.binary ? "i" : "iii", 1 + e + copy * w->element_count, 11, 2);
                PUT(w, "ii", copy ? 3 : 1 + block % 2, block);
                put_element_nodes(w, e);
            }
        }
    }
}

static void write_version_4(const writer *w)
{
    const int blocks = block_count(w), node_count = w->element_count + 9;
    fputs("$Entities\n", w->stream);
    PUT(w, "zzzz\n", 0, 0, 0, blocks);
    for (int block = 0; block < blocks; block++)
        PUT(w, "iddddddziiz\n", block, 0, 0, 0, 1, 1, 1, 2, 1 + block % 2, -3, 0);
    fputs("\n$EndEntities\n$Nodes\n", w->stream);
    PUT(w, "zzzz\n", blocks, node_count, 0, 0);
    for (int block = 0; block < blocks; block++) {
        const int start = block_start(w, block);
        const int end = block + 1 < blocks ? block_start(w, block + 1) : node_count;
        PUT(w, "iiiz\n", 2, block, block % 2, end - start);
        for (int node = start; node < end; node++)
            PUT(w, "z\n", (double)node_id(w, node));
        for (int node = start; node < end; node++) {
            const fs_vector3 at = position(node);
            PUT(w, block % 2 ? "ddddd\n" : "ddd\n", at.x, at.y, at.z, 0.25, 0.75);
        }
    }
    fputs("\n$EndNodes\n$Elements\n", w->stream);
    PUT(w, "zzzz\n", blocks, w->element_count, 1, w->element_count);
    for (int block = 0; block < blocks; block++) {
        const int start = block_start(w, block), end = block_start(w, block + 1);
        PUT(w, "iiiz\n", 3, block, 11, end - start);
        for (int e = start; e < end; e++) {
            PUT(w, "z", 1 + e);
            put_element_nodes(w, e);
        }
    }
}

// The caller frees the bytes.
static char *write_file(writer *w, size_t *size)
{
    char *bytes;
    w->stream = open_memstream(&bytes, size);
    const bool old = w->form.version == 2;
    fprintf(w->stream, "$MeshFormat\n%s %d %d\n", old ? "2.2" : "4.1", w->form.binary,
            old ? 8 : w->form.size_bytes);
    if (w->form.binary)
        PUT(w, "i", 1);
    fputs("\n$EndMeshFormat\n", w->stream);
    (old ? write_version_2 : write_version_4)(w);
    fputs("\n$EndElements", w->stream);
    fclose(w->stream);
    return bytes;
}

static void assert_as_written(const writer *w)
{
    assert_int_equal(parsed.node_count, w->element_count + 9);
    assert_int_equal(parsed.largest_node_id, node_id(w, 0));
    for (int node = 0; node < parsed.node_count; node++) {
        const fs_vector3 expected = position(node);
        assert_int_equal(parsed.node_ids[node], node_id(w, node));
        assert_memory_equal(&parsed.positions[node], &expected, sizeof expected);
    }
    assert_int_equal(parsed.element_count, w->element_count);
    assert_int_equal(parsed_group("3", 3)->count, w->element_count);
    const fs_group *halves[] = {parsed_group("1", 3), parsed_group("2", 3)};
    fs_index seen[2] = {0};
    for (int block = 0; block < block_count(w); block++) {
        for (int e = block_start(w, block); e < block_start(w, block + 1); e++) {
            assert_int_equal(parsed.element_ids[e], 1 + e);
            assert_int_equal(halves[block % 2]->members[seen[block % 2]++], e);
            for (int i = 0; i < 10; i++)
                assert_int_equal(fs_element_nodes(&parsed, e)[i], e + i);
        }
    }
    assert_int_equal(halves[0]->count + halves[1]->count, w->element_count);
}

static void large_files_come_back_on_any_number_of_threads(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++) {
        writer w = {.form = FORMS[i], .element_count = 20000};
        size_t size;
        char *bytes = write_file(&w, &size);
        for (int threads = 1; threads <= 3; threads += 2) {
            omp_set_num_threads(threads);
            assert_ok(parse_bytes(bytes, size));
            assert_as_written(&w);
        }
        free(bytes);
    }
}

static void the_first_of_many_faults_is_reported(void **state)
{
    (void)state;
    writer w = {.form = FORMS[0], .element_count = 20000};
    size_t size;
    char *text = write_file(&w, &size);
    long line = 1;
    for (char *at = text; at < text + size - 100; at++)
        if (*at == '\n' && ++line >= 31234)
            at[1] = 'x';
    omp_set_num_threads(3);
    assert_refused(text, 31234, "expected an element id");
    free(text);
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++) {
        writer w = {.form = FORMS[i], .element_count = 6};
        size_t size;
        char *bytes = write_file(&w, &size);
        assert_truncations_refused(bytes, size);
        assert_as_written(&w);
        free(bytes);
    }
}

static void binary_damage_is_named(void **state)
{
    (void)state;
    writer w = {.form = {4, true, true, 8, 1}, .element_count = 6};
    size_t size;
    char *bytes = write_file(&w, &size);
    char *last_coordinate = (char *)memmem(bytes, size, "\n$EndNodes", 10) - 8;
    last_coordinate[0] = last_coordinate[1] = '\xFF';
    assert_int_equal(parse_bytes(bytes, size), FS_BAD_INPUT);
    assert_non_null(strstr(test_error.message, "finite z coordinate"));
    free(bytes);
    assert_refused("$MeshFormat\r\n4.1 1 8\r\n\1", 2, "CRLF");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_files_come_back_on_any_number_of_threads),
        cmocka_unit_test(the_first_of_many_faults_is_reported),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(binary_damage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, release_parsed);
}
