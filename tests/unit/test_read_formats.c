// What Kratos, UNV, VTK, Medit and Netgen files may hold beside the usual, and their faults.
#include "tests/unit/support/mesh_files.h"

static const char KRATOS[] =
    "Begin SubModelPart outer // a comment\n"
    "  Begin SubModelPart inner\n"
    "    Begin SubModelPartConditions\n"
    "      7\n"
    "    End SubModelPartConditions\n"
    "  End SubModelPart\n"
    "  Begin SubModelPartElements\n"
    "    7\n"
    "  End SubModelPartElements\n"
    "End SubModelPart\n"
    "Begin Nodes\n"
    "1 0 0 0\n2 1 0 0 // here too\n// and here\n3 0 1 0\n5000000000 0 0 1\n"
    "End Nodes\n"
    "Begin Conditions SurfaceLoadCondition3D3N\n"
    "7 9 1 2 3\n"
    "End Conditions\n"
    "Begin Elements SmallDisplacementElement3D4N\n"
    "7 2 1 2 3 5000000000\n"
    "End Elements";

static const char UNV[] = "    -1\n  2467\n"
                          "1 0 0 0 0 0 0 2\n# tip \xE9 \n7 4 0 0 7 2 0 0\n"
                          "2 0 0 0 0 0 0 1\n\n8 2 0 0\n"
                          "    -1\n    -1\n  2414\n        -1\n    -1\n    -1\n  2411\n"
                          "1 1 1 11\n0.0D+00 0 0\n2 1 1 11\n1 0 0\n"
                          "3 1 1 11\n0 1 0\n4 1 1 11\n0 0 1\n"
                          "    -1\n    -1\n  2412\n"
                          "2 22 1 1 7 3\n0 0 0\n1 3 4\n"
                          "9 111 1 5 7 4\n1 2 3 4\n"
                          "    -1";

static const char VTU[] =
    "<?xml version='1.0'?>\n<!-- a > b < c -->\n<VTKFile type='UnstructuredGrid'>\n"
    "<UnstructuredGrid><Piece NumberOfPoints='4' NumberOfCells='1'>\n"
    "<Points><DataArray type='Float64' NumberOfComponents='3'>\n"
    "0 0 0 1 0 0 0 1 0 0 0 1</DataArray></Points><Cells>\n"
    "<DataArray type='Int32' Name='connectivity'>0 1 2 3</DataArray>\n"
    "<DataArray type='Int32' Name='offsets'>4</DataArray>\n"
    "<DataArray type='UInt8' Name='types' format='binary'>AQAA\nAA==Cg==</DataArray></Cells>\n"
    "<CellData><DataArray type='UInt8' Name='group:a&quot;&lt;b>&amp;'>1</DataArray></CellData>\n"
    "</Piece></UnstructuredGrid></VTKFile>";

static const char VTK[] = "# vtk DataFile Version 2.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\n"
                          "POINTS 4 float\n0 0 0 1 0\n0 0 1 0 0 0 1\n"
                          "CELLS 1 5\n4 0 1 2 3\n"
                          "CELL_TYPES 1\n10";

static const char MEDIT[] = "MeshVersionFormatted 2\nDimension\n3\n"
                            "Vertices 4\n0 0 0 1\n1 0 0 1\n0 1 0 1\n0 0 1 1\n"
                            "Corners\n1\n4\n"
                            "Triangles\n1\n1 2 3 -1\n"
                            "Tetrahedra\n1\n1 2 3 4 6\n"
                            "End";

static const char NETGEN[] = "mesh3d\ndimension\n3\n"
                             "surfaceelements\n1\n1 1 1 0 3 1 2 3\n"
                             "materials\n1\n1 default\nbcnames\n2\n1\tdefault\n2\tunused\n"
                             "volumeelements\n1\n1 4 1 3 2 4\n"
                             "points\n4\n0 0 0\n1 0 0\n0 1 0\n0 0 1.5\n";

static void kratos_numbers_each_kind_by_itself(void **state)
{
    (void)state;
    assert_ok(parse_text(KRATOS));
    assert_int_equal(parsed.material_numbers[0], 2);
    assert_int_equal(parsed.node_ids[3], 5000000000);
    assert_int_equal(parsed_group("outer.inner", 2)->count, 1);
    assert_int_equal(parsed_group("outer", 2)->count, 1);
    assert_int_equal(parsed_group("outer", 3)->count, 1);
    assert_int_equal(parsed.group_count, 4);
}

static void kratos_refuses_what_would_be_dropped(void **state)
{
    (void)state;
    const char *shell = replaced(KRATOS, "Begin Conditions SurfaceLoadCondition",
                                 "Begin Elements ShellThinElement");
    assert_refused(shell, 18, "1 of ShellThinElement3D3N");
    assert_refused(replaced(KRATOS, "      7", "8"), 2, "\"outer.inner\" lists element 8");
    assert_refused(replaced(KRATOS, "7 9 1 2 3\n", "7 9 1 2 3\n7 9 1 2 5000000000\n"), 20, "id 7");
    assert_refused(replaced(KRATOS, "Begin Elements", "Begin Element"), 21, "expected Elements");
    const char *nested = "Begin SubModelPart a\n";
    for (int i = 0; i < 6; i++)
        nested = replaced(nested, "\n", "\nBegin SubModelPart a\n");
    assert_refused(nested, 33, "nested");
}

static void unv_has_groups_of_nodes_and_beams(void **state)
{
    (void)state;
    assert_ok(parse_text(UNV));
    assert_int_equal(parsed.element_ids[0], 9);
    assert_int_equal(parsed.material_numbers[0], 5);
    const fs_group *tip = parsed_group("# tip \xC3\xA9", 0), *edge = parsed_group("group 2", 1);
    assert_true(tip->is_node_set && tip->count == 2 && tip->members[0] == 3);
    assert_true(edge->members[0] == 0 && edge->members[1] == 3);

    assert_refused(replaced(UNV, "2 22 1 1 7 3\n0 0 0\n1 3 4", "2 161 1 1 7 1\n4"), 27,
                   "1 element of another type");
    assert_refused(replaced(UNV, "9 111", "9 1l1"), 30, "an element type");
    assert_refused(replaced(UNV, "1 2 3 4", "1 2 3 8"), 31, "uses node 8");
    assert_refused(replaced(UNV, "2412", "780"), 26, "old form");
}

static void vtu_is_checked_before_it_is_believed(void **state)
{
    (void)state;
    assert_ok(parse_text(VTU));
    assert_int_equal(parsed_group("a\"<b>&", 3)->count, 1);
    assert_refused(replaced(VTU, "Points='4'", "Points='1000000000000'"), 4, "count of points");
    assert_refused(replaced(VTU, "Points='4'", "Points='99999999'"), 5, "too few");
    assert_refused(replaced(VTU, "0 0 1<", "0 0 nan <"), 5, "not finite");
    assert_refused(replaced(VTU, "0 0 1<", "0 0 1,5<"), 6, "decimal point");
    assert_refused(replaced(VTU, "0 1 2 3", "0 1 2 4"), 7, "missing point");
    assert_refused(replaced(VTU, "Cg==", "CQ=="), 0, "only a surface: quadrilaterals (1)");
    assert_refused(replaced(VTU, "Cg==", "C?=="), 9, "base64");
    assert_refused(replaced(VTU, "'UnstructuredGrid'", "'PUnstructuredGrid'"), 3, "whole mesh");
    assert_refused(replaced(VTU, "Grid'>", "Grid' compressor='vtkZstdDataCompressor'>"), 3, "ZLib");
    assert_refused(replaced(VTU, "<!--", "<!DOCTYPE a [<!ENTITY b 'c'>]><!--"), 2, "DOCTYPE");
}

static void legacy_vtk_has_numbers_on_any_lines(void **state)
{
    (void)state;
    assert_ok(parse_text(VTK));
    assert_true(parsed.positions[1].x == 1 && parsed.positions[2].y == 1);
    assert_refused(replaced(VTK, "POINTS 4", "POINTS 1000000000000"), 5, "count of points");
    assert_refused(replaced(VTK, "4 0 1 2 3", "3 0 1 2 3"), 8, "counts");
    assert_refused(replaced(VTK, "\n10", "\n42"), 0, "1 polyhedron");
    assert_refused(replaced(VTK, "UNSTRUCTURED_GRID", "POLYDATA"), 4, "not a surface");
}

static void medit_references_may_be_negative(void **state)
{
    (void)state;
    assert_ok(parse_text(MEDIT));
    assert_int_equal(parsed_group("-1", 2)->count, 1);
    assert_int_equal(parsed.material_numbers[0], 6);
    assert_refused(replaced(MEDIT, "Vertices 4", "Vertices 1000000000000"), 4, "a count");
    assert_refused(replaced(MEDIT, "Corners\n1\n4", "Pyramids\n1\n1 2 3 4 1 2 0"), 11,
                   "1 solid element of order 3");
}

// A support on "default" would hold the whole body.
static void netgen_keeps_default_faces_and_volumes_apart(void **state)
{
    (void)state;
    assert_ok(parse_text(NETGEN));
    assert_int_equal(parsed_group("surface 1", 2)->count, 1);
    assert_int_equal(parsed_group("volume 1", 3)->count, 1);
    assert_int_equal(parse_warnings.count, 0);
    assert_refused(replaced(NETGEN, "4 1 3 2 4", "7 1 3 2 4 1 1 1"), 16,
                   "1 element of another type");
}

static void failures_are_reported_in_every_format(void **state)
{
    (void)state;
    const char *const texts[] = {KRATOS, UNV, VTU, VTK, MEDIT, NETGEN};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        assert_truncations_refused(texts[i], strlen(texts[i]));
        assert_memory_failures_reported(texts[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kratos_numbers_each_kind_by_itself),
        cmocka_unit_test(kratos_refuses_what_would_be_dropped),
        cmocka_unit_test(unv_has_groups_of_nodes_and_beams),
        cmocka_unit_test(vtu_is_checked_before_it_is_believed),
        cmocka_unit_test(legacy_vtk_has_numbers_on_any_lines),
        cmocka_unit_test(medit_references_may_be_negative),
        cmocka_unit_test(netgen_keeps_default_faces_and_volumes_apart),
        cmocka_unit_test(failures_are_reported_in_every_format),
    };
    return cmocka_run_group_tests(tests, NULL, release_parsed);
}
