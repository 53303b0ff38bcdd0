"""Hexahedra, wedges and pyramids in every format that is read or written.

VTK judges what was read: the mesh is converted to VTU, where each cell must have a positive volume
and each mid-edge node must lie on its edge.
"""

import re

import meshes
import numpy as np
import pytest
import solids
from gid_template import GID_EDGES, SHAPES
from solids import EDGES, pairs
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridWriter
from vtu import read_vtu

SIZE = (4, 2, 1)
# Hexahedra beside wedges, 1 x 2 x 1; the cube above the hexahedra has pyramids and tetrahedra.
EXTRUDED = """
    Point(1) = {0, 0, 0};
    Extrude {1, 0, 0} { Point{1}; Layers{2}; }
    Extrude {0, 1, 0} { Curve{1}; Layers{2}; Recombine; }
    bricks[] = Extrude {0, 0, 1} { Surface{5}; Layers{2}; Recombine; };
    Physical Surface("base") = {5};
    Physical Volume("body") = {bricks[1]};
    If (parts > 1)
        side[] = Extrude {0, -1, 0} { Curve{1}; Layers{1}; };
        wedges[] = Extrude {0, 0, 1} { Surface{side[1]}; Layers{2}; Recombine; };
        Physical Surface("base") += {side[1]};
        Physical Volume("body") += {wedges[1]};
    EndIf
    If (parts > 2)
        above[] = Extrude {0, 0, 1} { Surface{bricks[0]}; };
        Physical Volume("body") += {above[1]};
    EndIf
"""
NETGEN_EDGES = {
    4: pairs("01 02 03 12 13 23"),
    5: pairs("01 32 30 12 04 14 24 34"),
    6: pairs("01 02 12 03 14 25 34 35 45"),
    8: pairs("01 23 30 12 45 67 74 56 04 15 26 37"),
}
# All nodes in turn; "00" is corner 0.
UNV_NODES = {
    4: pairs("00 01 11 12 22 20 03 13 23 33"),
    5: pairs("00 01 11 12 22 23 33 30 04 14 24 34 44"),
    6: pairs("00 01 11 12 22 20 03 14 25 33 34 44 45 55 53"),
    8: pairs("00 01 11 12 22 23 33 30 04 15 26 37 44 45 55 56 66 67 77 74"),
}
UNV_TYPES = {4: 111, 10: 118, 5: 312, 13: 114, 6: 112, 15: 113, 8: 115, 20: 116}


def mixed(order):
    return solids.box("mixed", SIZE, (4, 2, 1), order)


def sizes(grid, name):
    measure = vtkCellSizeFilter()
    measure.SetInputData(grid)
    measure.Update()
    return vtk_to_numpy(measure.GetOutput().GetCellData().GetArray(name))


def assert_sound(vtu, volume):
    """Returns the counts of nodes that the solids have."""
    counts, total = set(), 0
    for index, size in enumerate(sizes(vtu.grid, "Volume")):
        cell = vtu.grid.GetCell(index)
        if cell.GetCellDimension() == 3:
            assert size > 0
            counts.add(cell.GetNumberOfPoints())
            # VTK 9.1 doubles the volume of a quadratic pyramid.
            x = vtu.points[vtu.cells[index][:5]]
            is_pyramid = cell.GetNumberOfFaces() == 5 and cell.GetNumberOfEdges() == 8
            base = np.cross(x[2] - x[0], x[3] - x[1]) / 2
            total += base @ (x[4] - x[:4].mean(axis=0)) / 3 if is_pyramid else size
        for edge in range(0 if cell.IsLinear() else cell.GetNumberOfEdges()):
            a, b, middle = (vtu.points[cell.GetEdge(edge).GetPointId(k)] for k in range(3))
            assert np.abs(a + b - 2 * middle).max() < 1e-9
    assert total == pytest.approx(volume)
    return counts


def converted(fesolve, path, name="read.vtu"):
    assert fesolve.run("convert", path, name).stderr == ""
    return fesolve.folder / name


def group_area(vtu, name):
    return sizes(vtu.grid, "Area")[vtu[f"group:{name}"] == 1].sum()


def all_counts(order):
    return {4, 5, 6, 8} if order == 1 else {10, 13, 15, 20}


@pytest.mark.parametrize(
    "order, incomplete", [(1, 0), (2, 0), (2, 1)], ids=["linear", "complete", "serendipity"]
)
def test_files_that_gmsh_writes(fesolve, order, incomplete):
    """Gmsh leaves pyramids out of UNV, and in release 4.8 wedges too out of Medit's files."""
    source = fesolve.folder / "part.geo"
    source.write_text(f"{EXTRUDED} Mesh.SecondOrderIncomplete = {incomplete};")
    counts = [8, 6, 5, 4] if order == 1 else [20, 15, 13, 10]
    for name, options, parts, base in [
        ("4.msh", ["-bin"], 3, "base"),
        ("2.msh", ["-format", "msh22"], 3, "base"),
        ("a.vtk", [], 3, "1"),
        ("a.unv", [], 2, "base"),
        ("a.mesh", [], 1, "5"),
    ]:
        path = meshes.gmsh(source, fesolve.folder / name, *options, order=order, parts=parts)
        vtu = read_vtu(converted(fesolve, path))
        assert assert_sound(vtu, parts) == set(counts[: parts + (parts == 3)]), name
        assert group_area(vtu, base) == pytest.approx(min(parts, 2)), name


def row(*numbers):
    return " ".join(map(str, numbers)) + "\n"


def node_rows(mesh, with_ids=True):
    return "".join(row(*[i][:with_ids], *x) for i, x in enumerate(mesh.points.tolist(), 1))


def listed(mesh, edges):
    """The id, the number of corners and the node ids of each element."""
    for number, cell in enumerate(mesh.cells, 1):
        yield number, len(cell), [node + 1 for node in mesh.nodes(cell, edges[len(cell)])]


def top_faces(mesh):
    for number, face in enumerate(mesh.surfaces["zmax"], 1000):
        yield number, [node + 1 for node in mesh.face_nodes(*face)]


def gid_text(mesh, edges=GID_EDGES):
    text = "MESH dimension 3 ElemType Point Nnode 1\nCoordinates\n"
    text += f"{node_rows(mesh)}End Coordinates\nElements\nEnd Elements\n"
    block = "MESH {} dimension 3 ElemType {} Nnode {}\nElements\n{}End Elements\n"
    for number, corners, nodes in listed(mesh, edges):
        text += block.format("", SHAPES[corners], len(nodes), row(number, *nodes))
    for number, nodes in top_faces(mesh):
        shape = "Quadrilateral" if len(nodes) % 4 == 0 else "Triangle"
        text += block.format("top", shape, len(nodes), row(number, *nodes))
    return text


def gid_text_as_kratos_wrote_it(mesh):
    return gid_text(mesh, {**GID_EDGES, 8: EDGES[8]})


def kratos_text(mesh):
    text = f"Begin Nodes\n{node_rows(mesh)}End Nodes\n"
    for number, _, nodes in listed(mesh, GID_EDGES):
        text += f"Begin Elements SmallDisplacementElement3D{len(nodes)}N\n"
        text += f"{row(number, 1, *nodes)}End Elements\n"
    for number, nodes in top_faces(mesh):
        text += f"Begin Conditions SurfaceLoadCondition3D{len(nodes)}N\n"
        text += f"{row(number, 0, *nodes)}End Conditions\n"
    members = "".join(row(number) for number, _ in top_faces(mesh))
    text += f"Begin SubModelPart top\nBegin SubModelPartConditions\n{members}"
    return text + "End SubModelPartConditions\nEnd SubModelPart\n"


def netgen_text(mesh):
    faces = [row(1, 1, 1, 0, len(nodes), *nodes) for _, nodes in top_faces(mesh)]
    cells = [row(1, len(nodes), *nodes) for _, _, nodes in listed(mesh, NETGEN_EDGES)]
    return (
        f"mesh3d\ndimension\n3\nsurfaceelements\n{len(faces)}\n{''.join(faces)}"
        f"volumeelements\n{len(cells)}\n{''.join(cells)}"
        f"points\n{len(mesh.points)}\n{node_rows(mesh, False)}bcnames\n1\n1 top\nendmesh\n"
    )


def medit_text(mesh):
    """Quadratic solids have nodes inside too, for which the first node stands in."""
    keywords = {4: "Tetrahedra", 5: "Pyramids", 6: "Prisms", 8: "Hexahedra", 10: "TetrahedraP2"}
    keywords |= {14: "PyramidsP2", 18: "PrismsP2", 27: "HexahedraQ2"}
    vertices = node_rows(mesh, False).replace("\n", " 0\n")
    text = f"MeshVersionFormatted 2\nDimension 3\nVertices\n{len(mesh.points)}\n{vertices}"
    for _, _, nodes in listed(mesh, EDGES):
        nodes += [1] * {13: 1, 15: 3, 20: 7}.get(len(nodes), 0)
        text += f"{keywords[len(nodes)]}\n1\n{row(*nodes, 0)}"
    for face in mesh.surfaces["zmax"]:
        corners = np.array(mesh.face_corners(*face)) + 1
        text += f"{'Triangles' if len(corners) == 3 else 'Quadrilaterals'}\n1\n{row(*corners, 7)}"
    return text + "End\n"


def unv_text(mesh):
    def columns(*numbers):
        lines = (numbers[at:][:8] for at in range(0, len(numbers), 8))
        return "".join("".join(f"{n:10d}" for n in line) + "\n" for line in lines)

    def element(number, kind, corners, places):
        ends = [sorted((corners[a], corners[b])) for a, b in places]
        middles = mesh.middles or {}
        nodes = [a if a == b else middles[a, b] for a, b in ends if a == b or middles]
        return columns(number, kind(len(nodes)), 1, 0, 7, len(nodes)) + columns(*np.add(nodes, 1))

    nodes = (columns(i, 1, 1, 11) + row(*x) for i, x in enumerate(mesh.points.tolist(), 1))
    cells = [element(i, UNV_TYPES.get, c, UNV_NODES[len(c)]) for i, c in enumerate(mesh.cells, 1)]
    group = columns(1, 0, 0, 0, 0, 0, 0, len(mesh.surfaces["zmax"])) + "top\n"
    for number, face in enumerate(mesh.surfaces["zmax"], 1000):
        corners = mesh.face_corners(*face)
        around = UNV_NODES[8][:8] if len(corners) == 4 else UNV_NODES[4][:6]
        cells.append(element(number, {3: 41, 6: 42, 4: 44, 8: 45}.get, corners, around))
        group += columns(8, number, 0, 0)
    sets = {2411: "".join(nodes), 2412: "".join(cells), 2467: group}
    return "".join(f"    -1\n  {number}\n{text}    -1\n" for number, text in sets.items())


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize(
    "text_of",
    [gid_text, gid_text_as_kratos_wrote_it, kratos_text, netgen_text, medit_text, unv_text],
)
def test_each_formats_order_of_nodes(fesolve, text_of, order):
    (fesolve.folder / "part").write_text(text_of(mixed(order)))
    vtu = read_vtu(converted(fesolve, "part"))
    assert assert_sound(vtu, 8) == all_counts(order)
    assert group_area(vtu, "7" if text_of is medit_text else "top") == pytest.approx(8)


def lagrange(kind, count):
    cell = kind()
    cell.GetPointIds().SetNumberOfIds(count)
    cell.GetPoints().SetNumberOfPoints(count)
    cell.SetUniformOrderFromNumPoints(count)
    cell.Initialize()
    return cell


def test_vtks_own_cells(fesolve):
    """Each is its reference cell, in a place of its own."""
    cubes = [model.vtkVoxel(), model.vtkTriQuadraticHexahedron()]
    cubes += [model.vtkBiQuadraticQuadraticHexahedron(), lagrange(model.vtkLagrangeHexahedron, 27)]
    wedges = [model.vtkWedge(), model.vtkQuadraticWedge(), model.vtkBiQuadraticQuadraticWedge()]
    wedges += [lagrange(model.vtkLagrangeWedge, 18)]
    pyramids = [model.vtkPyramid(), model.vtkQuadraticPyramid()]
    grid, points = model.vtkUnstructuredGrid(), []
    for place, cell in enumerate(cubes + wedges + pyramids):
        count = cell.GetNumberOfPoints()
        grid.InsertNextCell(cell.GetCellType(), count, range(len(points), len(points) + count))
        x = np.reshape(cell.GetParametricCoords(), (-1, 3))
        if cell in pyramids:  # whose coordinates are those of a cube
            x[:, :2] *= 1 - x[:, 2:]
        points += list(x + (2 * place, 0, 0))
    grid.SetPoints(vtkPoints())
    grid.GetPoints().SetData(numpy_to_vtk(np.array(points), deep=True))
    writer = vtkXMLUnstructuredGridWriter()
    writer.SetInputData(grid)
    writer.SetFileName(str(fesolve.folder / "cells.vtu"))
    writer.Write()
    fesolve.run("convert", "cells.vtu", "read.vtu")
    vtu = read_vtu(fesolve.folder / "read.vtu")
    assert assert_sound(vtu, 4 + 4 / 2 + 2 / 3) == {8, 20, 6, 15, 5, 13}


@pytest.mark.parametrize("order", [1, 2])
def test_conversions_keep_elements_and_groups(fesolve, order):
    mesh = mixed(order).with_volume("left", lambda x, y, z: x < 2)
    path = mesh.transformed(np.diag([1, 1, -1])).write(fesolve.folder / "part.msh")
    first = read_vtu(converted(fesolve, path, "first.vtu"))
    for name in ("a.vtu", "b.gid.msh", "c.msh"):
        path = converted(fesolve, path, name)
    path = meshes.gmsh(path, fesolve.folder / "d.msh", "-save", "-format", "msh22", order=order)
    for last in (read_vtu(converted(fesolve, name, f"{name}.vtu")) for name in ("c.msh", "d.msh")):
        assert assert_sound(last, 8) == all_counts(order)
        assert group_area(last, "zmax") == pytest.approx(8)
        assert last["group:left"].sum() == len(mesh.volumes["left"])
    kept = read_vtu(fesolve.folder / "c.msh.vtu")
    for vtu in (first, kept):
        for element in mesh.volumes["body"]:
            (cell,) = np.flatnonzero(vtu["element_id"] == element + 1)
            assert set(vtu["node_id"][vtu.cells[cell]] - 1) == set(mesh.element_nodes(element))


@pytest.mark.parametrize("order", [1, 2])
def test_results_for_paraview_and_gid(fesolve, order):
    """Two materials side by side are stretched by 0.01, so the stress jumps between them."""
    case = f"""order = {order};
        materials = ( {{ young = 100; poisson = 0; on = "front"; }},
                      {{ young = 300; poisson = 0; on = "back"; }} );
        supports = ( {{ on = "xmin"; }}, {{ on = "xmax"; fix = "x"; move = (0.04, 0, 0); }} );"""
    mesh = solids.box("mixed", SIZE, (4, 2, 1)).with_volume("front", lambda x, y, z: y < 1)
    mesh = mesh.with_volume("back", lambda x, y, z: y > 1)
    fesolve.solve(case, mesh, "--format", "vtu,gid")
    run = fesolve.solve(case, mesh, "--format", "vtu,gid")  # replaces its own files
    assert assert_sound(run.vtu, 8) == all_counts(order)
    for cell, material in zip(run.vtu.cells, run.vtu["material"]):
        assert run.vtu["stress"][cell, 0] == pytest.approx(2 * material - 1, rel=1e-4)
    again = read_vtu(converted(fesolve, run.path(".post.msh")))
    assert assert_sound(again, 8) == all_counts(order)

    results = run.path(".post.res").read_text()
    shape_of_set = dict(re.findall(r'^GaussPoints "(.*)" ElemType (\w+)', results, re.M))
    values = re.findall(
        r'^Result "(\w+)".*OnGaussPoints "(.*)"\n(?s:.*?)Values\n([^E]*)', results, re.M
    )
    found = {
        int(line.split()[0]): shape_of_set[points]
        for name, points, lines in values
        for line in lines.splitlines()
        if name == values[0][0]
    }
    assert found == {number: SHAPES[len(cell)] for number, cell in enumerate(mesh.cells, 1)}


def test_a_quadrilateral_that_is_no_face_is_a_shell(fesolve):
    mesh = solids.box("hex", SIZE, (1, 1, 1))
    shell = 'MESH "web" dimension 3 ElemType Quadrilateral Nnode 4\nElements\n'
    shell += row(9, *(mesh.cells[0][a] + 1 for a in (0, 1, 6, 7))) + "End Elements\n"
    (fesolve.folder / "part").write_text(gid_text(mesh) + shell)
    message = fesolve.run("info", "part", status=2).stderr
    assert "web" in message and "shell" in message


def test_invalid_elements_of_a_mixed_mesh_are_written_for_viewing(fesolve):
    mesh = mixed(2)
    middle = mesh.element_nodes(0)[8]
    mesh.points[middle] += (0, 3, 0)
    case = 'materials = ( { young = 1; poisson = 0; } ); supports = ( { on = "xmin"; } );'
    fesolve.solve(case + 'loads = ( { on = "xmax"; pressure = 1; } );', mesh, status=2)
    (path,) = fesolve.folder.glob("*.vtu")
    vtu = read_vtu(path)
    assert vtu["element_id"].tolist() == [1] and len(vtu.points) == 20
    assert set(vtu["node_id"] - 1) == set(mesh.element_nodes(0))
