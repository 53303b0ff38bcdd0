// Small Gmsh files as users save, edit and damage them.
#include "tests/unit/support/mesh_files.h"

#include <string.h>

// Two tetrahedra with a common face. Both are in "body", and the second is in "tip" too.
static const char VERSION_2[] = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                                "$PhysicalNames\n5\n" // lines 4 and 5
                                "0 1 \"apex\"\n"
                                "1 1 \"rim\"\n"
                                "2 1 \"base\"\n"
                                "3 1 \"body\"\n"
                                "3 2 \"tip\"\n"
                                "$EndPhysicalNames\n"
                                "$Nodes\n5\n" // lines 12 and 13
                                "10 0 0 0\n"
                                "20 1 0 0\n"
                                "30 0 1 0\n"
                                "40 0 0 0.001\n"
                                "50 1 1 1\n"
                                "$EndNodes\n"
                                "$Elements\n6\n" // lines 20 and 21
                                "1 15 2 1 1 50\n"
                                "2 1 2 1 1 10 20\n"
                                "3 2 2 1 1 10 30 20\n"
                                "4 4 2 1 1 10 20 30 40\n"
                                "5 4 2 1 2 20 30 40 50\n"
                                "6 4 2 2 2 20 30 40 50\n"
                                "$EndElements\n";

static const char VERSION_4[] = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"
                                "$PhysicalNames\n5\n"
                                "0 1 \"apex\"\n"
                                "1 1 \"rim\"\n"
                                "2 1 \"base\"\n"
                                "3 1 \"body\"\n"
                                "3 2 \"tip\"\n"
                                "$EndPhysicalNames\n"
                                "$Entities\n1 1 1 2\n" // lines 12 and 13
                                "7 1 1 1 1 1\n"
                                "7 0 0 0 1 0 0 1 1 0\n"
                                "7 0 0 0 1 1 0 1 -1 1 7\n"
                                "7 0 0 0 1 1 1 1 1 1 -7\n"
                                "8 0 0 0 1 1 1 3 1 2 -2 0\n"
                                "$EndEntities\n"
                                "$Nodes\n2 5 10 50\n" // lines 20 and 21
                                "2 7 1 2\n10\n20\n"
                                "0 0 0 0.5 0.5\n"
                                "1 0 0 0.5 0.5\n"
                                "3 7 0 3\n30\n40\n50\n" // lines 27 to 30
                                "0 1 0\n"
                                "0 0 0.001\n"
                                "1 1 1\n"
                                "$EndNodes\n"
                                "$Elements\n5 5 1 5\n" // lines 35 and 36
                                "0 7 15 1\n1 50\n"
                                "1 7 1 1\n2 10 20\n"
                                "2 7 2 1\n3 10 30 20\n"
                                "3 7 4 1\n4 10 20 30 40\n"
                                "3 8 4 1\n5 20 30 40 50\n" // lines 45 and 46
                                "$EndElements\n";

static const char *const VERSIONS[] = {VERSION_2, VERSION_4};

static void assert_members(const char *name, int dimension, fs_index count, const fs_index *members)
{
    const fs_group *group = parsed_group(name, dimension);
    assert_int_equal(group->count, count);
    const size_t width = dimension == 3 ? 1 : (size_t)dimension + 1;
    assert_memory_equal(group->members, members, (size_t)count * width * sizeof *members);
}

static void assert_two_tetrahedra(const char *text)
{
    static const int64_t NODE_IDS[] = {10, 20, 30, 40, 50}, ELEMENT_IDS[] = {4, 5};
    static const fs_vector3 POSITIONS[] = {
        {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 0.001}, {1, 1, 1}};
    static const fs_index NODES[] = {0, 1, 2, 3, 1, 2, 3, 4};
    assert_ok(parse_text(text));
    assert_int_equal(parsed.node_count, 5);
    assert_int_equal(parsed.largest_node_id, 50);
    assert_memory_equal(parsed.node_ids, NODE_IDS, sizeof NODE_IDS);
    assert_memory_equal(parsed.positions, POSITIONS, sizeof POSITIONS);
    assert_int_equal(parsed.element_count, 2);
    assert_int_equal(parsed.nodes_per_element, 4);
    assert_memory_equal(parsed.element_ids, ELEMENT_IDS, sizeof ELEMENT_IDS);
    assert_memory_equal(parsed.element_nodes, NODES, sizeof NODES);
    assert_null(parsed.material_numbers);
}

static void assert_as_clean(const char *text)
{
    assert_two_tetrahedra(text);
    assert_int_equal(parse_warnings.count, 0);
    assert_int_equal(parsed.group_count, 5);
    assert_members("apex", 0, 1, (fs_index[]){4});
    assert_members("rim", 1, 1, (fs_index[]){0, 1});
    assert_members("base", 2, 1, (fs_index[]){0, 2, 1});
    assert_members("body", 3, 2, (fs_index[]){0, 1});
    assert_members("tip", 3, 1, (fs_index[]){1});
}

static void reads_files_as_editors_save_them(void **state)
{
    (void)state;
    static const char *const CHANGES[][2] = {
        {"\n", "\n"},
        {"\n", "\r\n"},
        {"\n", " \n\n \t\r\n  "},
        {"\n", "\n# a remark\n"},
        {" ", "\t "},
        {"$MeshFormat", "\xEF\xBB\xBF$MeshFormat"},
        {"$EndElements\n", "$EndElements"},
        {"Nodes", "NODES"},
        {"MeshFormat", "meshformat"},
        {"0.001", "1.D-3"},
        {"$Nodes", "$Comments\nsee $Nodes and $EndNodes\n$EndComments\n$Nodes"},
    };
    for (int version = 0; version < 2; version++)
        for (size_t i = 0; i < sizeof CHANGES / sizeof *CHANGES; i++)
            assert_as_clean(replaced(VERSIONS[version], CHANGES[i][0], CHANGES[i][1]));
}

static void names_stay_text_and_become_utf8(void **state)
{
    (void)state;
    static const char *const NAMES[][2] = {{"Träger 1 – oben", "Träger 1 – oben"},
                                           {"Tr\xE4ger\tn\xBA 1", "Träger nº 1"},
                                           {"a\"<b>&", "a\"<b>&"},
                                           {"# =1+1 $End", "# =1+1 $End"}};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        assert_ok(parse_text(replaced(VERSION_4, "base", NAMES[i][0])));
        assert_int_equal(parsed_group(NAMES[i][1], 2)->count, 1);
    }
}

static void groups_of_one_name_and_dimension_unite(void **state)
{
    (void)state;
    assert_two_tetrahedra(replaced(replaced(VERSION_2, "tip", "body"), "base", "body"));
    assert_int_equal(parsed.group_count, 4);
    assert_members("body", 3, 2, (fs_index[]){0, 1});
    assert_members("body", 2, 1, (fs_index[]){0, 2, 1});
}

static void unnamed_groups_go_by_number_and_never_unite(void **state)
{
    (void)state;
    assert_two_tetrahedra(replaced(VERSION_4, "PhysicalNames", "Ignored"));
    assert_members("2", 3, 1, (fs_index[]){1});
    assert_members("volume 1", 3, 2, (fs_index[]){0, 1});
    assert_members("surface 1", 2, 1, (fs_index[]){0, 2, 1});
}

static void reads_files_without_groups(void **state)
{
    (void)state;
    assert_two_tetrahedra(
        replaced(replaced(VERSION_4, "PhysicalNames", "Ignored"), "Entities", "Unknown"));
    assert_int_equal(parsed.group_count, 1);
    assert_members(NULL, 2, 1, (fs_index[]){0, 2, 1});

    // Saved with all elements, a 2.2 file keeps the names and loses the tags.
    assert_two_tetrahedra(replaced(replaced(VERSION_2, " 2 1 ", " 2 0 "), "4 2 2 2", "4 2 0 2"));
    assert_int_equal(parsed.group_count, 1);
    assert_int_equal(parse_warnings.count, 1);
    assert_non_null(strstr(parse_warnings.messages[0], "\"apex\""));
}

static void repeats_are_kept_once_in_any_node_order(void **state)
{
    (void)state;
    assert_as_clean(replaced(VERSION_2, "2 2 2 20 30 40 50", "2 2 2 50 30 20 40"));
    assert_as_clean(replaced(VERSION_2, "5\n10 0 0 0\n", "6\n10 0 0 0\n10 0.0 0 0\n"));
}

static void partition_cuts_do_not_join_groups(void **state)
{
    (void)state;
    const char *partitioned = replaced(VERSION_4, "$Nodes",
                                       "$PartitionedEntities\n2\n1\n99 2\n0 0 1 2\n"
                                       "9 3 7 2 1 2 0 0 0 1 1 1 1 1 0\n"
                                       "11 3 7 1 1 0 0 0 1 1 1 1 1 0\n"
                                       "12 3 8 1 2 0 0 0 1 1 1 2 1 2 0\n"
                                       "$EndPartitionedEntities\n$Nodes");
    partitioned = replaced(partitioned, "5 5 1 5\n", "6 6 1 6\n2 9 2 1\n6 20 30 40\n");
    partitioned = replaced(replaced(partitioned, "3 7 4 1", "3 11 4 1"), "3 8 4 1", "3 12 4 1");
    assert_two_tetrahedra(partitioned);
    assert_members("base", 2, 1, (fs_index[]){0, 2, 1});
    assert_members(NULL, 2, 1, (fs_index[]){1, 2, 3});
    assert_members("body", 3, 2, (fs_index[]){0, 1});
    assert_refused(replaced(partitioned, "12 3 8 1 2", "12 3 8 1 1"), 20, "only partition 1 of 2");
}

typedef struct {
    const char *old, *replacement;
    long line;
    const char *words;
} damage;

static void assert_damage_refused(const char *text, const damage list[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_refused(replaced(text, list[i].old, list[i].replacement), list[i].line,
                       list[i].words);
}

static void elements_of_several_types_are_padded(void **state)
{
    (void)state;
    const char *text =
        replaced(VERSION_2, "4 4 2 1 1 10", "4 19 2 1 1 50 10 10 10 20 30 40 50 50 10");
    assert_int_equal(parse_text(text), FS_OK);
    assert_int_equal(parsed.nodes_per_element, 13);
    assert_int_equal(parsed.element_types[0], FS_PYRAMID13);
    assert_int_equal(parsed.element_types[1], FS_TET4);
    assert_int_equal(parsed.node_ids[fs_element_nodes(&parsed, 0)[12]], 40);
    assert_int_equal(fs_element_nodes(&parsed, 1)[4], -1);
    assert_memory_failures_reported(text);
}

static void refuses_damaged_version_2(void **state)
{
    (void)state;
    static const damage LIST[] = {
        {"2.2 0 8", "3 0 8", 2, "format 3.0"},
        {"\"rim\"", "\"rim", 7, "quotation mark"},
        {"$Nodes\n5", "$Nodes\n1000000000000", 13, "not 1000000000000"},
        {"$Nodes\n5", "$Nodes\n99999999", 19,
         "99999999 nodes were announced, but they end after 5"},
        {"$Nodes\n5", "$Nodes\n4", 18, "expected $EndNodes"},
        {"0.001", "nan", 17, "finite z coordinate, not \"nan\""},
        {"0.001", "1e999", 17, "finite z coordinate"},
        {"0.001", "0,001", 17, "decimal point"},
        {" 0.001", "\u00A00.001", 17, "no-break spaces"},
        {"0.001", "0.001\x1B", 17, "control character 27"},
        {" 0.001", "", 17, "the line ends where a finite z"},
        {"50 1 1 1", "20 1 1 1", 18, "node 20 is at (1, 1, 1) here, but at (1, 0, 0) on line 15"},
        {"10 20 30 40", "10 20 30 41", 25, "element 4 uses node 41"},
        {"10 20 30 40", "10 20 30", 25, "the line ends where a node id"},
        {"10 20 30 40", "10 20 30 40 50", 25, "expected the end of the line"},
        {" 4 2 ", " 3 2 ", 0, "only a surface: triangles and quadrilaterals"},
        {"4 4 2 1 1 10", "4 140 2 1 1 10", 25, "type 140"},
        {" 4 2 ", " 2 3 ", 0, "gmsh -3"},
    };
    assert_damage_refused(VERSION_2, LIST, sizeof LIST / sizeof *LIST);
}

static void refuses_damaged_version_4(void **state)
{
    (void)state;
    static const damage LIST[] = {
        {"4.1 0 8", "4 0 8", 2, "-format msh41"},
        {"$MeshFormat", "$NOD", 1, "format 1.0"},
        {"2 5 10 50", "2 6 10 50", 21, "6 nodes are announced, but the blocks hold 5"},
        {"3 7 0 3", "3 7 0 99999999", 34, "99999999 nodes were announced"},
        {"0 0 0.001", "inf 0 0", 32, "finite x coordinate"},
        {"3 8 4 1", "2 8 4 1", 45, "dimension 2"},
        {"5 20 30 40 50", "5 20 30 40 5000000000", 46, "element 5 uses node 5000000000"},
        {"$EndElements\n", "$EndElements\n$MeshFormat\n", 48, "second mesh"},
        {"$EndElements\n", "$EndElements\n$NodeData\n1\n", 50, "ends where $EndNodeData"},
    };
    assert_damage_refused(VERSION_4, LIST, sizeof LIST / sizeof *LIST);
}

static void names_what_is_not_a_mesh(void **state)
{
    (void)state;
    assert_refused(" \r\n", 0, "empty");
    assert_refused("\x1F\x8B\x08", 0, "gzip");
    assert_refused("PK\x03\x04", 0, "zip");
    assert_refused("\xFF\xFE$", 0, "UTF-16");
    assert_refused(replaced(VERSION_2, "\n", "\r"), 0, "CR alone");
    assert_refused("\nBox(1) = {0, 0, 0, 1, 1, 1};\n", 2, "not a mesh in a format");
    assert_int_equal(parse_bytes("$\0M\0e\0", 6), FS_BAD_INPUT);
    assert_non_null(strstr(test_error.message, "UTF-16"));
}

static void reports_each_failed_allocation(void **state)
{
    (void)state;
    assert_memory_failures_reported(
        replaced(VERSION_2, "5\n10 0 0 0\n", "6\n10 0 0 0\n10 0 0 0\n"));
    assert_memory_failures_reported(replaced(VERSION_4, "PhysicalNames", "Ignored"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_files_as_editors_save_them),
        cmocka_unit_test(names_stay_text_and_become_utf8),
        cmocka_unit_test(groups_of_one_name_and_dimension_unite),
        cmocka_unit_test(unnamed_groups_go_by_number_and_never_unite),
        cmocka_unit_test(reads_files_without_groups),
        cmocka_unit_test(repeats_are_kept_once_in_any_node_order),
        cmocka_unit_test(partition_cuts_do_not_join_groups),
        cmocka_unit_test(elements_of_several_types_are_padded),
        cmocka_unit_test(refuses_damaged_version_2),
        cmocka_unit_test(refuses_damaged_version_4),
        cmocka_unit_test(names_what_is_not_a_mesh),
        cmocka_unit_test(reports_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_parsed);
}
