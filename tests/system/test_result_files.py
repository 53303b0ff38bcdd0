"""What ParaView and GiD find in the result files."""

import os
from dataclasses import replace

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

import gid
import meshes
from vtu import read_vtu

# Two bars side by side, stretched by 0.001: u = (x / 1000, 0, 0), and stresses of 210 and 70.
TWO_BARS = """
units = "mm-t-s";
materials = (
  { on = "steel"; young = 210e3; poisson = 0; },
  { on = "alloy"; young = 70e3; poisson = 0; }
);
supports = ( { on = "xmin"; }, { on = "xmax"; fix = "x"; move = (0.01, 0, 0); } );
solver_tolerance = 1e-9;
"""
BENT = """
materials = (
  { on = "steel"; young = 210e3; poisson = 0.3; },
  { on = "alloy"; young = 70e3; poisson = 0.33; }
);
supports = ( { on = "xmin"; } );
loads = ( { on = "xmax"; force = (3, 2, -10); } );
"""


def two_bars(cells=(3, 2, 2), order=1):
    mesh = meshes.box((10, 2, 1), cells, order)
    mesh = mesh.with_volume("steel", lambda x, y, z: y < 1)
    return mesh.with_volume("alloy", lambda x, y, z: y > 1).shuffled()


@pytest.mark.parametrize("order, cell_type", [(1, 10), (2, 24)])
def test_vtk_finds_the_cells_and_the_values(solve, order, cell_type):
    run = solve(f"{TWO_BARS} order = {order};", two_bars())
    vtu = run.vtu
    assert list(vtu.cell_types) == [cell_type] * 72
    sizes = vtkCellSizeFilter()
    sizes.SetInputData(vtu.grid)
    sizes.Update()
    volumes = vtk_to_numpy(sizes.GetOutput().GetCellData().GetArray("Volume"))
    assert volumes == pytest.approx(20 / 72)
    if order == 2:
        middles = vtu.points[vtu.cells[:, meshes.EDGES]].mean(axis=2)
        assert vtu.points[vtu.cells[:, 4:]] == pytest.approx(middles)

    assert vtu.grid.GetPointData().GetVectors().GetName() == "displacement"
    assert vtu["displacement"] == pytest.approx(vtu.points * (1e-3, 0, 0), abs=1e-9)
    in_steel = vtu.points[vtu.cells, 1].mean(axis=1) < 1
    assert list(vtu["material"]) == list(np.where(in_steel, 1, 2))
    expected = np.zeros(len(vtu.points))
    expected[vtu.cells] = np.where(in_steel, 210, 70)[:, None]
    assert vtu["von_mises"] == pytest.approx(expected, abs=1e-4)
    assert vtu["stress"] == pytest.approx(np.outer(expected, [1, 0, 0, 0, 0, 0]), abs=1e-4)
    assert vtu["principal_stress"] == pytest.approx(np.outer(expected, [1, 0, 0]), abs=1e-4)

    ids, first, uses = np.unique(vtu["node_id"], return_index=True, return_counts=True)
    assert len(ids) == run.report["nodes"]
    assert list(uses) == list(np.where(vtu.points[first, 1] == 1, 2, 1))


def test_the_report_agrees_with_the_fields(solve):
    run = solve(BENT, two_bars())
    vtu, result = run.vtu, run.result
    assert np.linalg.norm(vtu["mesh_error"]) == pytest.approx(result["mesh_error"])
    lengths = np.linalg.norm(vtu["displacement"], axis=1)
    for key, values in (("max_von_mises", vtu["von_mises"]), ("max_displacement", lengths)):
        assert result[key] == pytest.approx(values.max())
        assert result[f"{key}_at"]["node"] == vtu["node_id"][values.argmax()]
        assert result[f"{key}_at"]["position"] == pytest.approx(vtu.points[values.argmax()])


@pytest.mark.parametrize("first_id", [1, 2**31 - 500, 2**40])
def test_both_formats_hold_the_same_under_the_inputs_ids(fesolve, first_id):
    mesh = two_bars().transformed(meshes.rotation((1, 2, 3), 30), shift=(1e3 / 3, 0, 0))
    mesh = replace(
        mesh,
        node_ids=first_id + 10 * np.arange(len(mesh.points)),
        element_ids=first_id + 3 * np.arange(len(mesh.elements)),
    )
    run = fesolve.solve(f'{BENT} units = "mm-t-s";', mesh, "--format", "vtu,gid")
    vtu = run.vtu
    for cell, element_id in zip(vtu.cells, vtu["element_id"]):
        corners = (vtu["node_id"][cell[:4]] - first_id) // 10
        assert set(corners) == set(mesh.elements[(element_id - first_id) // 3])
        assert np.array_equal(vtu.points[cell[:4]], mesh.points[corners])
        assert vtu["node_id"][cell[4:]].min() > mesh.node_ids.max()

    nodes, blocks = gid.read_mesh(run.path(".post.msh"))
    results = gid.read_results(run.path(".post.res"))
    assert [(block.name, block.materials) for block in blocks] == [("steel", {1}), ("alloy", {2})]
    assert len(nodes) == len(vtu.points)
    assert sum(len(block.elements) for block in blocks) == len(vtu.cells)
    assert results["stress"].component_names == ["XX", "YY", "ZZ", "XY", "YZ", "XZ"]
    assert (results["displacement"].unit, results["stress"].unit) == ("mm", "MPa")
    assert ("node_id" in results, "element_id" in results) == (first_id > 1, first_id > 2**31)

    def given_id(name, key):
        return int(results[name].values[key][0]) if name in results else key

    cell_of = {element_id: cell for cell, element_id in enumerate(vtu["element_id"])}
    for key, row in (element for block in blocks for element in block.elements.items()):
        cell = cell_of[given_id("element_id", key)]
        points = vtu.cells[cell]
        assert np.array_equal([nodes[node] for node in row], vtu.points[points])
        assert results["mesh_error"].values[key] == pytest.approx(vtu["mesh_error"][cell], 1e-8)
        for name in ("displacement", "stress", "von_mises", "principal_stress"):
            values = np.squeeze([results[name].values[node] for node in row])
            assert np.allclose(values, vtu[name][points], rtol=1e-8, atol=0)
        for node, node_id in zip(row, vtu["node_id"][points]):
            is_extra = "node_id" not in results and node > vtu["node_id"].max()
            assert is_extra or given_id("node_id", node) == node_id


def test_our_gid_mesh_can_be_solved_again(fesolve):
    case = "materials = ({ young = 1; poisson = 0.3; }); supports = ({ on = { x = 0; }; });"
    case += "loads = ({ on = { x = 10; }; pressure = 1; });"
    first = fesolve.solve(case, two_bars(), "--format", "gid")
    assert not first.path(".vtu").exists()
    again = fesolve.solve(case, "case.post.msh", name="again")
    assert again.result["strain_energy"] == pytest.approx(first.result["strain_energy"], 1e-5)


def test_bytes_depend_on_neither_the_run_nor_the_threads(solve):
    mesh = two_bars(cells=(24, 8, 6))  # enough rows for several blocks of text
    outcomes = []
    for threads in ("1", "3", "3"):
        drivers = {"LP_NUM_THREADS": threads}
        run = solve(BENT, mesh, "--format", "vtu,gid", "--threads", threads, env=drivers)
        del run.report["seconds"], run.report["peak_memory_bytes"]
        files = [run.path(suffix).read_bytes() for suffix in (".vtu", ".post.msh", ".post.res")]
        outcomes.append((run.report, [hash(content) for content in files]))
    assert outcomes[0] == outcomes[1] == outcomes[2]
    nodes, _ = gid.read_mesh(run.path(".post.msh"))
    assert np.array_equal(list(nodes.values()), run.vtu.points)


@pytest.mark.parametrize(
    "written, meant, in_gid",
    [
        (rb"a\"<b>&", 'a"<b>&', "a'<b>&"),
        (b"=1+1 %s%n", "=1+1 %s%n", "=1+1 %s%n"),
        ("Träger 梁".encode(), "Träger 梁", "Träger 梁"),
    ],
)
def test_names_stay_text(fesolve, written, meant, in_gid):
    case = b"""materials = ({ name = "@"; young = 1; poisson = 0; });
        supports = ({ name = "@"; on = "xmin"; }); probes = ({ name = "@"; at = (1, 1, 1); });"""
    run = fesolve.solve(case.replace(b"@", written), meshes.box(), "--format", "vtu,gid")
    assert list(run.result["reactions"]) == list(run.result["probes"]) == [meant]
    assert meant in run.stdout
    assert gid.read_mesh(run.path(".post.msh"))[1][0].name == in_gid
    assert len(run.vtu.cells) == 48


def test_control_characters_and_stray_bytes_do_not_get_out(fesolve):
    mesh = meshes.box().with_volume("red\x9b31m", lambda x, y, z: x > 0)
    case = 'materials = ({ young = 1; poisson = 0; }); supports = ({ on = "xmin"; });'
    name = os.fsdecode(b"-tr\xe4ger \x1b[2J\n")
    run = fesolve.run("--", fesolve.write(case, mesh, name), name=name)
    assert run.report["files"][0] == "-tr\\xE4ger \x1b[2J\n.vtu" and run.path(".vtu").exists()
    info = fesolve.run("info", "mesh.msh")
    failed = fesolve.run("--", fesolve.write(case.replace("xmin", "red"), mesh, name), status=2)
    assert "-tr\\xE4ger \\x1B[2J\\x0A.vtu" in run.stdout and "red\\xC2\\x9B31m" in info.stdout
    assert (run.stdout + info.stdout + failed.stderr).replace("\n", "").isprintable()


def test_invalid_elements_get_a_file_until_they_are_mended(fesolve):
    sound = meshes.box(cells=(1, 1, 1))
    flat = replace(sound, elements=np.vstack([sound.elements, [0, 1, 2, 3]]))
    case = 'materials = ({ young = 1; poisson = 0; }); supports = ({ on = "xmin"; });'
    run = fesolve.solve(case, flat, status=2)
    assert "element 7" in run.stderr and "case.bad-elements.vtu" in run.stderr
    assert run.report["files"] == ["case.bad-elements.vtu", "case.json"]
    shown = read_vtu(run.path(".bad-elements.vtu"))
    assert list(shown["element_id"]) == [7]
    assert sorted(shown["node_id"][shown.cells[0, :4]]) == [1, 2, 3, 4]
    assert np.all(shown.points[:, 0] == 0)
    assert not fesolve.solve(case, sound).path(".bad-elements.vtu").exists()
