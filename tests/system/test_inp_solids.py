"""Decks of hexahedra, wedges and pyramids, against CalculiX and against exact answers."""

import subprocess

import numpy as np
import pytest

import solids
from calculix_files import read_dat, read_frd
from inp_decks import CLAMP, SECTION, STEEL, by_node, run_deck, step
from meshes import rotation
from program import FESOLVE
from solid_decks import all_faces, face_lines, mesh_cards

TYPES = {
    "C3D8": ("hex", 1, ""),
    "C3D8I": ("hex", 1, "I"),
    "C3D20": ("hex", 2, ""),
    "C3D20R": ("hex", 2, "R"),
    "C3D6": ("wedge", 1, ""),
    "C3D15": ("wedge", 2, ""),
}
ROLLERS = "*BOUNDARY\nxmin, 1\nymin, 2\nzmin, 3\n"
AT_ZERO = "*INITIAL CONDITIONS, TYPE=TEMPERATURE\nall, 0\n"
PRINTS = "*NODE PRINT, NSET=all\nU, RF\n*EL PRINT, ELSET=all\nS, E, ELSE, EVOL\n"
CRYSTAL = """*MATERIAL, NAME=steel
*ELASTIC, TYPE=ANISO
300000., 110000., 320000., 130000., 140000., 350000., 16000., 17000.,
18000., 90000., 20000., 21000., 22000., 23000., 140000., 25000.,
26000., 27000., 28000., 29000., 100000.
*EXPANSION, TYPE=ANISO
1e-5, 2e-5, 3e-5, 4e-6, 5e-6, 6e-6
*CONDUCTIVITY, TYPE=ANISO
50., 30., 20., 4., 5., 6.
"""
AXES = {
    "rectangular": "*ORIENTATION, NAME=grain\n1, 1, 0.5, -1, 1, 0\n",
    "cylindrical": "*ORIENTATION, NAME=grain, SYSTEM=CYLINDRICAL\n-3, -2, 0, -2, -2, 9\n",
}
TURNED = SECTION.replace("\n", ", ORIENTATION=grain\n")


def bar(kind, order, distortion=0.0):
    return solids.box(kind, (6, 2, 1.5), (3, 2, 2), order, distortion=distortion)


def temperatures(mesh, field):
    return "*TEMPERATURE\n" + "".join(f"{i}, {field(*p):e}\n" for i, p in enumerate(mesh.points, 1))


def compare(folder, text, tolerance=1e-4):
    """Both programs write the same JOB.dat, and the same mesh and nodal blocks in JOB.frd."""
    for program, name in (("ccx", "peer"), (FESOLVE.with_name("fesolve-ccx"), "job")):
        (folder / f"{name}.inp").write_text(text)
        done = subprocess.run([program, name], cwd=folder, capture_output=True, text=True)
        assert "Job finished" in done.stdout and "*ERROR" not in done.stdout, done.stdout
    (layout, tables), (peer_layout, peer_tables) = (
        read_dat(folder / f"{name}.dat") for name in ("job", "peer")
    )
    assert layout == peer_layout and tables
    for (title, ours), (_, theirs) in zip(tables, peer_tables):
        assert ours == pytest.approx(theirs, abs=tolerance * abs(theirs).max()), title
    if "FILE" not in text:
        return
    blocks, peer_blocks = (read_frd(folder / f"{name}.frd") for name in ("job", "peer"))
    assert [block.layout for block in blocks] == [block.layout for block in peer_blocks]
    assert blocks[1].rows == peer_blocks[1].rows
    for ours, theirs in zip(blocks[2:], peer_blocks[2:]):
        expected = np.array(list(theirs.rows.values()))
        found = np.array([ours.rows[node] for node in theirs.rows])
        assert found == pytest.approx(expected, abs=3 * tolerance * abs(expected).max()), ours.name


@pytest.mark.parametrize("name", TYPES)
def test_each_type_gives_calculixs_files(tmp_path, name):
    kind, order, suffix = TYPES[name]
    mesh = bar(kind, order)
    pressures = "".join(
        face_lines(mesh, side, f"P{{}}, {value}")
        for value, side in enumerate(("xmax", "ymin", "ymax", "zmin", "zmax"), 1)
    )
    loads = f"*DLOAD\n{pressures}all, GRAV, 1e8, 0, 1, 0\n*CLOAD\nxmax, 3, 0.1\n"
    requests = PRINTS + "*NODE FILE\nU, RF\n"
    warming = temperatures(mesh, lambda x, y, z: 5 if name == "C3D8I" else x * x * y - 9 * z)
    model = mesh_cards(mesh, suffix) + STEEL + SECTION + CLAMP + AT_ZERO
    compare(tmp_path, model + step(loads + requests) + step(warming))


@pytest.mark.parametrize("name", ["C3D8", "C3D20", "C3D15"])
def test_heat_with_a_turned_conductivity(tmp_path, name):
    kind, order, suffix = TYPES[name]
    mesh = bar(kind, order)
    cards = "*BOUNDARY\nxmin, 11, 11, 100\n*DFLUX\nall, BF, 50\n"
    cards += face_lines(mesh, "zmax", "S{}, 300")
    if kind == "hex":  # on wedges, ccx integrates a film with too few points
        cards += "*FILM\n" + face_lines(mesh, "ymax", "F{}, 20, 9")
    cards += "*NODE PRINT, NSET=all\nNT\n*EL PRINT, ELSET=all\nHFL\n"
    model = mesh_cards(mesh, suffix) + CRYSTAL + AXES["cylindrical"] + TURNED + AT_ZERO
    compare(tmp_path, model + step(cards, "*HEAT TRANSFER, STEADY STATE"))


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("material", [CRYSTAL, STEEL], ids=["anisotropic", "isotropic"])
def test_materials_with_axes(tmp_path, axes, material):
    model = mesh_cards(bar("hex", 2, 0.1), "R") + material + AXES[axes] + TURNED + CLAMP + AT_ZERO
    compare(tmp_path, model + step("*CLOAD\nxmax, 3, 1\n*TEMPERATURE\nall, 30\n" + PRINTS))


@pytest.mark.parametrize("axis", [1, 2, 3])
def test_an_additional_rotation_of_cylindrical_axes(fesolve, axis):
    """CalculiX refuses it, and so gets the rotated constants."""
    pairs = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]
    moduli = np.diag([2e4, 14e4, 3e4, 5e3, 3e3, 4e3])
    moduli[:3, :3] += 4e3
    places = np.array([[0, 3, 4], [3, 1, 5], [4, 5, 2]])

    def deck(turn, second_line):
        c = np.einsum("ia,jb,kc,ld,abcd->ijkl", *[turn] * 4, moduli[places][:, :, places])
        a = turn @ np.diag([3e-5, 0, 2e-5]) @ turn.T
        values = [f"{c[p + q]:.8e}" for i, q in enumerate(pairs) for p in pairs[: i + 1]]
        material = "*MATERIAL, NAME=steel\n*ELASTIC, TYPE=ANISO\n"
        material += "".join(",".join(values[i:][:8]) + "\n" for i in (0, 8, 16))
        material += "*EXPANSION, TYPE=ANISO\n" + ",".join(f"{a[p]:.8e}" for p in pairs) + "\n"
        model = mesh_cards(bar("hex", 2)) + material + AXES["cylindrical"] + second_line
        loads = "*CLOAD\nxmax, 3, 0.1\n*TEMPERATURE\nall, 30\n*NODE PRINT, NSET=all\nU\n"
        return model + TURNED + CLAMP + AT_ZERO + step(loads)

    (fesolve.folder / "peer.inp").write_text(deck(rotation(np.eye(3)[axis - 1], 30), ""))
    subprocess.run(["ccx", "peer"], cwd=fesolve.folder, capture_output=True, check=True)
    _, ((_, table),) = read_dat(fesolve.folder / "peer.dat")
    (found,) = by_node(run_deck(fesolve, deck(np.eye(3), f"{axis}, 30.\n")))
    assert found == pytest.approx(table[:, -3:], abs=1e-4 * abs(table[:, -3:]).max())


def test_conductivities_follow_abaqus_in_its_decks(fesolve):
    mesh = bar("hex", 1)
    heat = step(
        "*BOUNDARY\nxmin, 11, 11, 9\n*CFLUX\n1, 11, 1\nxmax, 11, 5\n",
        "*HEAT TRANSFER, STEADY STATE",
    )
    text = mesh_cards(mesh) + CRYSTAL + SECTION + heat
    (expected,) = by_node(run_deck(fesolve, text), "temperature")
    text = "*PREPRINT\n" + text.replace("50., 30., 20., 4., 5., 6.", "50., 4., 30., 5., 6., 20.")
    assert by_node(run_deck(fesolve, text), "temperature")[0] == pytest.approx(expected)


def assert_squeezed(run, mesh, pressure):
    (found,) = by_node(run)
    assert found == pytest.approx(-pressure * 0.4 / 210000 * mesh.points, abs=1e-9)


@pytest.mark.parametrize("order, suffix", [(1, "R"), (1, "I"), (2, "R")])
def test_every_face_of_every_shape_has_its_number(fesolve, order, suffix):
    """Each element is in balance only if each of its faces is pressed exactly once."""
    mesh = all_faces(solids.box("mixed", (4, 2, 1), (4, 2, 1), order))
    text = mesh_cards(mesh, suffix) + STEEL + SECTION + ROLLERS
    assert_squeezed(run_deck(fesolve, text + step("*DSLOAD\nevery_s, P, 70\n")), mesh, 70)


def test_mixed_shapes_on_each_back_end(fesolve, backend):
    mesh = solids.box("mixed", (4, 2, 1), (4, 2, 1), distortion=0.15)
    loads = "*DSLOAD\n" + "".join(f"{axis}max_s, P, 70\n" for axis in "xyz")
    mesh.points = np.round(mesh.points, 9)
    text = mesh_cards(mesh) + STEEL + SECTION + ROLLERS + step(loads)
    assert_squeezed(run_deck(fesolve, text, *backend), mesh, 70)


@pytest.mark.parametrize("order", [1, 2])
def test_collapsed_and_left_handed_hexahedra_keep_their_faces(fesolve, order):
    mesh = solids.box("wedge", (2, 2, 1), (2, 2, 1), order)
    cells = [[cell[a] for a in (3, 4, 5, 5, 0, 1, 2, 2)] for cell in mesh.cells]
    rows = [
        cell
        + [
            mesh.middles.get(tuple(sorted((cell[a], cell[b]))), cell[a])
            for a, b in solids.EDGES[8]
            if order == 2
        ]
        for cell in cells
    ]
    pressures = "*DLOAD\n" + "".join(f"all, P{face}, 70\n" for face in range(1, 7))
    text = mesh_cards(mesh, rows=rows) + STEEL + SECTION + ROLLERS + step(pressures)
    assert_squeezed(run_deck(fesolve, text), mesh, 70)


def test_a_linear_element_beside_a_quadratic_one(fesolve):
    mesh = all_faces(solids.box("hex", (2, 1, 1), (2, 1, 1), 2))
    rows = [mesh.element_nodes(0), mesh.cells[1]]
    text = mesh_cards(mesh, rows=rows) + STEEL + SECTION + ROLLERS
    (found,) = by_node(run_deck(fesolve, text + step("*DSLOAD\nxmax_s, P, -21\n")))
    points = mesh.points[np.unique(np.concatenate(rows))]
    assert found == pytest.approx(1e-4 * points * (1, -0.3, -0.3), abs=1e-9)


def test_water_presses_on_quadrilaterals(fesolve):
    text = mesh_cards(bar("hex", 1)) + STEEL + SECTION + CLAMP
    result = run_deck(fesolve, text + step("*DSLOAD\nymax_s, HP, 4, 1.5, 0\n")).result
    assert result["reactions"]["xmin"] == pytest.approx([0, 4 / 2 * 6 * 1.5, 0], abs=1e-5)


def test_a_bolt_of_hexahedra(fesolve):
    mesh = bar("hex", 2).with_surface("cut", lambda x, y, z: np.isclose(x, 2))
    mesh.surfaces["cut"] = [(e, face) for e, face in mesh.surfaces["cut"] if face == 3]
    text = mesh_cards(mesh, "R") + "*NODE\n999, 0, 0, 0\n" + STEEL + SECTION + ROLLERS
    text += "xmax, 1\n*PRE-TENSION SECTION, SURFACE=cut_s, NODE=999\n"
    result = run_deck(fesolve, text + step("*CLOAD\n999, 1, 30\n")).result
    assert result["reactions"]["xmax"][0] == pytest.approx(30)
    assert result["max_von_mises"] == pytest.approx(30 / 3, rel=1e-4)


@pytest.mark.parametrize("face, normal", [(3, ""), (3, "-1, 0, 0\n"), (5, "1, 0, 0\n")])
def test_both_faces_of_a_bolts_cut_are_written(tmp_path, face, normal):
    mesh = bar("hex", 2).with_surface("cut", lambda x, y, z: np.isclose(x, 2))
    mesh.surfaces["cut"] = [member for member in mesh.surfaces["cut"] if member[1] == face]
    text = mesh_cards(mesh) + "*NODE\n999, 0, 0, 0\n" + STEEL + SECTION + ROLLERS
    text += "xmax, 1\n*PRE-TENSION SECTION, SURFACE=cut_s, NODE=999\n" + normal
    compare(tmp_path, text + step("*CLOAD\n999, 1, 30\n*NODE PRINT, NSET=all\nU\n*NODE FILE\nU\n"))


def test_sections_of_hexahedra(tmp_path):
    mesh = bar("hex", 2).with_surface("cut", lambda x, y, z: np.isclose(x, 2))
    mesh.surfaces["cut"] = [(e, face) for e, face in mesh.surfaces["cut"] if face == 3]
    cards = (
        "*CLOAD\nxmax, 3, 1\nxmax, 2, 2\nxmax, 1, 3\n*SECTION PRINT, SURFACE=cut_s, NAME=cut\nSOF\n"
    )
    compare(tmp_path, mesh_cards(mesh, "R") + STEEL + SECTION + CLAMP + step(cards), 1e-3)


BENT = step("*CLOAD\nxmax, 3, 1\n*NODE PRINT, NSET=all\nU\n")
KEPT = step("*CLOAD, OP=NEW\n*BOUNDARY, FIXED\nxmax, 2, 3\n*DLOAD\nall, GRAV, 1e9, 0, 1, 0\n")


def test_fixed_nodes_stay_where_the_last_step_left_them(tmp_path):
    freed = step("*BOUNDARY, OP=NEW\nxmin, 1, 3\n*CLOAD\nxmax, 2, 1\n")
    model = mesh_cards(bar("hex", 1)) + STEEL + SECTION + CLAMP
    compare(tmp_path, model + BENT + KEPT + step("*DLOAD, OP=NEW\n") + freed)


def test_a_fixed_node_moves_a_rigid_body_along_its_own_axes(fesolve):
    """Fixing the loaded directions in place of their load changes nothing."""
    model = mesh_cards(bar("hex", 1)) + STEEL + SECTION + CLAMP + "*NODE, NSET=hub\n99, 8, 1, 0\n"
    model += "*RIGID BODY, NSET=xmax, REF NODE=99\n*TRANSFORM, NSET=hub\n1, 1, 0, 0, 1, 1\n"
    steps = step("*CLOAD\nhub, 3, 1\nhub, 2, 2\n")
    steps += step("*CLOAD, OP=NEW\n*BOUNDARY, FIXED\nhub, 2, 3\n")
    loaded, kept = by_node(run_deck(fesolve, model + steps))
    assert abs(loaded).max() > 1e-4 and kept == pytest.approx(loaded, abs=1e-8)


def test_a_printed_set_has_zeros_for_the_gaps_in_its_range(tmp_path):
    model = mesh_cards(bar("hex", 1)) + "*NODE\n60, 9, 9, 9\n*NSET, NSET=some, GENERATE\n30, 50\n"
    cards = "*CLOAD\nxmax, 3, 1\n*NODE PRINT, NSET=some\nU\n"
    compare(tmp_path, model + STEEL + SECTION + CLAMP + step(cards))


@pytest.mark.parametrize("suffix", ["", "R"])
def test_a_spin_on_curved_hexahedra(tmp_path, suffix):
    mesh = bar("hex", 2).mapped(lambda x, y, z: (x, (y + 1) * np.cos(z), (y + 1) * np.sin(z)))
    cards = "*DLOAD\nall, CENTRIF, 1e9, 0, 0, 0, 1, 0, 0\n*NODE PRINT, NSET=all\nU\n"
    mesh.points = mesh.points.round(10)
    compare(tmp_path, mesh_cards(mesh, suffix) + STEEL + SECTION + CLAMP + step(cards))


def test_what_calculix_passes_over(tmp_path):
    cards = mesh_cards(bar("hex", 1)).replace("\n1, 0, 0, 0\n", "\n1, 0., 0., , 0.\n")
    contact = (
        "*SURFACE INTERACTION, NAME=dry\n*SURFACE BEHAVIOR, PRESSURE-OVERCLOSURE=LINEAR\n1e7\n"
    )
    warming = AT_ZERO.replace("all, 0", "all, 20") + "*TEMPERATURE\nall, 50\n"
    model = ">** a bar\n" + cards + STEEL + SECTION + contact + CLAMP
    compare(tmp_path, model + step(warming + "*NODE PRINT, NSET=all\nU\n"))


@pytest.mark.parametrize("row", ["1, 0., 0., , 1.", "1, 0,5, 1,0, 0,0", "1, 0., 0., 0., 2."])
def test_a_displaced_coordinate_is_refused(fesolve, row):
    text = mesh_cards(bar("hex", 1)).replace("\n1, 0, 0, 0\n", f"\n{row}\n")
    run = run_deck(fesolve, text + STEEL + SECTION + CLAMP + step(""), status=2)
    assert "job.inp:2: expected the end of the line" in run.stderr


def test_hybrid_hexahedra_do_not_lock(fesolve):
    """A thick tube under pressure in plane strain, as Lamé solved it."""
    mesh = solids.box("hex", (1, np.pi / 2, 0.2), (12, 24, 1), origin=(1, 0, 0))
    mesh = mesh.mapped(lambda r, t, z: (r * np.cos(t), r * np.sin(t), z))
    model = STEEL.replace("210000, 0.3", "3, 0.4999") + SECTION
    model += "*BOUNDARY\nall, 3\nymin, 2\nymax, 1\n" + step("*DSLOAD\nxmin_s, P, 0.01\n")
    exact = 0.01 / 3 * 1.4999 * (0.0002 + 4) / 3
    plain, hybrid = (
        run_deck(fesolve, mesh_cards(mesh, suffix) + model).result["max_displacement"]
        for suffix in ("", "H")
    )
    assert hybrid == pytest.approx(exact, rel=0.01) and plain < exact / 2


def test_a_deck_as_the_mesh_of_a_case(fesolve):
    mesh = solids.box("mixed", (4, 2, 1), (4, 2, 1), 2)
    (fesolve.folder / "part.inp").write_text("A block\n" + mesh_cards(mesh, "R"))
    (fesolve.folder / "job.cfg").write_text(
        'mesh = "part.inp";\nmaterials = ({ young = 1000; poisson = 0; });\n'
        'supports = ({ on = "xmin"; });\nloads = ({ on = "xmax_s"; pressure = 5; });\n'
    )
    assert fesolve.run("job.cfg", name="job").result["max_displacement"] == pytest.approx(0.02)
