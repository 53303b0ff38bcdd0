// Small GiD files as GiD and other programs write them.
#include "tests/unit/support/mesh_files.h"

#include <string.h>

// The second block repeats nodes and brings one of its own; the third has none.
static const char BLOCKS[] = "# encoding utf-8\n"
                             "MESH \"left part\" dimension 3 ElemType Tetrahedra Nnode 4\n"
                             "Unit \"mm\"\n"
                             "# color 127 0 0\n"
                             "Coordinates\n" // line 5
                             "  1 0 0 0\n"
                             "  2 1 0 0\n"
                             "  3 0 1 0\n"
                             "  4 0 0 1\n"
                             "End Coordinates\n" // line 10
                             "Elements\n"
                             "  1 1 2 3 4 7\n"
                             "End Elements\n"
                             "MESH dimension 3 ElemType Tetrahedra Nnode 4\n"
                             "Coordinates\n" // line 15
                             "  4 0 0 1.0\n"
                             "  5000000000 1 1 1\n"
                             "End Coordinates\n"
                             "Elements\n"
                             "  2 2 3 4 5000000000\n" // line 20
                             "End Elements\n"
                             "MESH \"base\" dimension 3 ElemType Triangle Nnode 3\n"
                             "Coordinates\n"
                             "End Coordinates\n"
                             "Elements\n" // line 25
                             "  1 1 3 2 9\n"
                             "End Elements\n";

static void assert_as_clean(const char *text)
{
    static const fs_index NODES[] = {0, 1, 2, 3, 1, 2, 3, 4}, BASE[] = {0, 2, 1};
    assert_ok(parse_text(text));
    assert_int_equal(parsed.node_count, 5);
    assert_int_equal(parsed.node_ids[4], 5000000000);
    assert_near(parsed.positions[4].x, 1, 0);
    assert_int_equal(parsed.element_count, 2);
    assert_int_equal(parsed.element_ids[1], 2);
    assert_memory_equal(parsed.element_nodes, NODES, sizeof NODES);
    assert_int_equal(parsed.material_numbers[0], 7);
    assert_int_equal(parsed.material_numbers[1], 0);
    assert_int_equal(parsed.group_count, 4);
    assert_int_equal(parsed_group("left part", 3)->count, 1);
    assert_int_equal(parsed_group("7", 3)->count, 1);
    assert_memory_equal(parsed_group("base", 2)->members, BASE, sizeof BASE);
    assert_memory_equal(parsed_group("9", 2)->members, BASE, sizeof BASE);
}

static void reads_files_as_programs_save_them(void **state)
{
    (void)state;
    static const char *const CHANGES[][2] = {
        {"\n", "\n"},
        {"\n", "\r\n\r\n"},
        {"\n", " # a remark\n"},
        {"  ", "\t"},
        {"# encoding", "\xEF\xBB\xBF# encoding"},
        {"End Coordinates", "end  coordinates"},
        {"MESH", "mesh"},
        {"Tetrahedra", "TETRAHEDRA"},
        {"dimension 3 ElemType", "dimension = 3 ElemType ="},
        {"\"base\"", "base"},
        {"\nCoordinates\nEnd Coordinates", ""},
        {"9\nEnd Elements\n", "9\nEnd Elements"},
        {"1.0", "10.D-1"},
    };
    for (size_t i = 0; i < sizeof CHANGES / sizeof *CHANGES; i++) {
        assert_as_clean(replaced(BLOCKS, CHANGES[i][0], CHANGES[i][1]));
        assert_int_equal(parse_warnings.count, 0);
    }
}

static void tetrahedra_that_share_an_id_are_renumbered(void **state)
{
    (void)state;
    assert_as_clean(replaced(BLOCKS, "2 2 3 4 5000000000", "1 2 3 4 5000000000"));
    assert_int_equal(parse_warnings.count, 1);
}

static void refuses_damaged_files(void **state)
{
    (void)state;
    assert_refused(replaced(BLOCKS, "1.0", "1.5"), 16, "(0, 0, 1) on line 9");
    assert_refused(replaced(BLOCKS, "3 0 1 0", "3 0 1"), 8, "z coordinate");
    assert_refused(replaced(BLOCKS, "3 4 7", "3 4 7 8"), 12, "end of the line");
    assert_refused(replaced(BLOCKS, "3 4 7", "3 6 7"), 12, "uses node 6");
    assert_refused(replaced(BLOCKS, "Nnode 4", "Nnode 5"), 2, "4 or 10 nodes");
    assert_refused(replaced(BLOCKS, "Triangle", "Trigon"), 22, "element type");
    assert_refused(replaced(BLOCKS, "End Elements\nMESH", "MESH"), 13, "expected End");
    assert_refused(replaced(BLOCKS, "2 2 3 4 5000000000", "2 4 3 2 1 8"), 20, "has material 8");
    assert_refused(replaced(BLOCKS, "Tetrahedra Nnode 4", "Hexahedra Nnode 10"), 2,
                   "8 or 20 nodes");
    assert_refused(replaced(BLOCKS, "Triangle Nnode 3", "Sphere Nnode 1"), 26, "1 sphere");
}

static void refuses_a_plane_mesh(void **state)
{
    (void)state;
    assert_refused("MESH dimension 2 ElemType Triangle Nnode 3\nCoordinates\n1 0 0\n2 1 0\n3 0 1\n"
                   "End Coordinates\nElements\n1 1 2 3\nEnd Elements\n",
                   0, "only a surface");
}

static void refuses_every_truncation_of_a_block(void **state)
{
    (void)state;
    const char *end = strstr(BLOCKS, "End Elements") + strlen("End Elements");
    assert_truncations_refused(BLOCKS, (size_t)(end - BLOCKS));
}

static void reports_each_failed_allocation(void **state)
{
    (void)state;
    assert_memory_failures_reported(BLOCKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_programs_save_them),
        cmocka_unit_test(tetrahedra_that_share_an_id_are_renumbered),
        cmocka_unit_test(refuses_damaged_files),
        cmocka_unit_test(refuses_a_plane_mesh),
        cmocka_unit_test(refuses_every_truncation_of_a_block),
        cmocka_unit_test(reports_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_parsed);
}
