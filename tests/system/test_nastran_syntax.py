"""Nastran's fields, continuations, includes and coordinate systems, and what is refused."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

import nastran
from meshes import box, gmsh, rotation
from nastran import STEEL, bulk, card, deck, displacements, grids, pload4, rollers, tetrahedra
from program import ROOT

BAR = box((4, 1, 1), (2, 1, 1), order=2)
REST = STEEL + rollers(BAR) + pload4(2, BAR, "xmax", -100.0)
STRETCHED = BAR.points * (1, -0.25, -0.25) * 100 / 200000
SMALL = deck(bulk(BAR, "small") + REST)


def with_tabs(text):
    lines = [[line[k : k + 8].strip() for k in range(0, 72, 8)] for line in text.splitlines()]
    return "".join("\t".join(line).rstrip() + "\n" for line in lines)


def with_marks(text):
    return re.sub(r"\n {8}", lambda m: f"+A{m.start():<6}\n+A{m.start():<6}", text)


FORMS = {
    "free": deck(bulk(BAR) + REST),
    "small": SMALL,
    "large": deck(bulk(BAR, "large") + REST),
    "tabs": deck(with_tabs(bulk(BAR, "small")) + REST),
    "marks": deck(with_marks(bulk(BAR, "small")) + REST),
    "free marks": deck(bulk(BAR).replace("\n,", ",+E\n+E,") + REST),
    "free, overlong": deck(bulk(BAR).replace("\n,", ",") + REST),
    "free, indented": deck(bulk(BAR).replace(",", " , ").replace("GRID", "  GRID") + REST),
    "meshio": SMALL.replace("CTETRA ", "CTETRA_"),
    "windows": "\ufeff" + SMALL.replace("\n", "\r\n").rstrip(),
    "small letters": SMALL.lower(),
    "comments": SMALL.replace("\n", " $ a, b\n\n$ Träger\n   \n"),
    "touching": SMALL.replace(
        "MAT1,1,200000.,,0.25,8.-9,1.-5,20.", "MAT1           12.0000+58.0000D4"
    ),
    "exponents": SMALL.replace("200000.,,0.25", ".2+6,,2.5-1").replace("-100.", "-1.E+2"),
    "long numbers": SMALL.replace("200000.", "200000.00000000000000000000000"),
    "repeated grids": deck(grids(BAR.points[:5]) + bulk(BAR) + REST),
    "after the end": SMALL + "DMIG,K1,0,6\nanything\n",
    "idle tables": deck(bulk(BAR) + REST + "MATT1,1,5\nTABLEM1,5\n,0.,1.,ENDT\nMDLPRM,HDF5,0\n"),
    "Femap, Patran": deck(
        bulk(BAR) + REST + "PARAM,ALTRED,NO\nDTI,UNITS,1\n", solution="SESTATICS"
    ),
    "idle cards": deck(bulk(BAR) + REST + "PSHELL,7,1,1.\nPLOAD2,9,1.,1\nFORCE,8,1,,1.,1.\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_writing_gives_the_same_bar(fesolve, form):
    assert displacements(nastran.run(fesolve, FORMS[form]).vtu) == pytest.approx(STRETCHED)


def test_includes_nest_and_may_hold_any_section(fesolve):
    parts = fesolve.folder / "my parts"
    parts.mkdir()
    (parts / "control.dat").write_text("SPC = 1\nLOAD = 2\n")
    (parts / "grids.dat").write_text(grids(BAR.points))
    (parts / "mesh.bdf").write_text(f"BEGIN BULK\ninclude grids.dat\n{tetrahedra(BAR)}ENDDATA\n")
    control, mesh = "INCLUDE 'my parts\\control.dat'", "INCLUDE 'my parts/\n     mesh.bdf'\n"
    run = nastran.run(fesolve, deck(REST + mesh, control))
    assert displacements(run.vtu) == pytest.approx(STRETCHED)
    assert "mesh.bdf:27 has ended" in nastran.run(fesolve, deck(mesh + REST), status=2).stderr

    (parts / "grids.dat").write_text("$\nGRID,1,,x\n")
    run = nastran.run(fesolve, deck(REST + mesh, control), status=2)
    assert 'grids.dat:2: GRID needs a finite number as a coordinate, not "x"' in run.stderr


def cylindrical(points):
    x, y, z = points.T
    return np.column_stack([np.hypot(x, y), np.degrees(np.arctan2(y, x)), z])


def spherical(points):
    radius, longitude, z = cylindrical(points).T
    return np.column_stack([np.hypot(radius, z), np.degrees(np.arctan2(radius, z)), longitude])


@pytest.mark.parametrize("kind, convert", [("R", np.array), ("C", cylindrical), ("S", spherical)])
@pytest.mark.parametrize("by_grids", [False, True])
def test_grids_in_a_system_that_rests_on_another(fesolve, kind, convert, by_grids):
    axes, origin, shift = rotation((1, 2, 3), 40), np.array([1.0, -2, 3]), np.array([5.0, 6, 7])
    points = np.array([origin, origin + 2 * axes[:, 2], origin + axes @ (3, 0, 1)]) - shift
    systems = card("CORD2R", 8, "", *shift, *shift + (0, 0, 1), *shift + (1, 0, 0))
    if by_grids:
        systems += "".join(card("GRID", 901 + i, 8, *point) for i, point in enumerate(points))
        systems += card(f"CORD1{kind}", 7, 901, 902, 903)
    else:
        systems += card(f"CORD2{kind}", 7, 8, *points.ravel())
    mesh = grids(convert((BAR.points - origin) @ axes)) + "GRDSET,,7\n" + tetrahedra(BAR)
    run = nastran.run(fesolve, deck(mesh + systems + REST))
    assert run.vtu.points[np.argsort(run.vtu["node_id"])] == pytest.approx(BAR.points, abs=1e-12)


def test_a_long_file_is_read_in_pieces_and_its_faults_are_found_by_line(fesolve):
    mesh = box((12, 11, 11), (12, 11, 11))
    text = bulk(mesh) + "ENDDATA\n"
    (fesolve.folder / "part.nas").write_text(text)
    facts = json.loads(fesolve.run("info", "part.nas", "--json", "--threads", "2").stdout)
    assert (facts["elements"], facts["volume"]) == (len(mesh.elements), pytest.approx(1452))
    for element in (7000, 8500):
        text = text.replace(f"CTETRA,{element},1,", f"CTETRA,{element},1,99999,")
    (fesolve.folder / "part.nas").write_text(text)
    message = fesolve.run("info", "part.nas", "--threads", "2", status=2).stderr
    assert f"part.nas:{len(mesh.points) + 7000}: CTETRA 7000 uses grid 99999" in message


@pytest.mark.parametrize("form", [0, 1, 2])
def test_triangles_from_gmsh_are_groups_in_a_mesh_but_shells_in_a_deck(fesolve, form):
    geometry = fesolve.folder / "bar.geo"
    geometry.write_text(
        'SetFactory("OpenCASCADE"); Box(1) = {0, 0, 0, 4, 1, 1}; Mesh.MeshSizeMin = 2;'
        "Physical Volume(7) = {1}; Physical Surface(3) = {1}; Physical Surface(4) = {2};"
        f"Mesh.BdfFieldFormat = {form}; Mesh.SaveElementTagType = 2;\n"
    )
    mesh = gmsh(geometry, fesolve.folder / "bar.bdf")
    case = """materials = ( { on = { material = 7; }; young = 1000; poisson = 0; } );
        supports = ( { on = "3"; } ); loads = ( { on = "4"; pressure = 5; } );"""
    assert fesolve.solve(case, mesh).result["max_displacement"] == pytest.approx(0.02)
    run = nastran.run(fesolve, deck(STEEL + "INCLUDE 'bar.bdf'\n"), status=2)
    assert re.search(r"bar.bdf:\d+: CTRIA6 \d+ is a shell element", run.stderr)


def test_rounded_coordinates_leave_the_straight_edges_of_a_large_mesh_straight(fesolve):
    mesh = box((12, 12, 12), (12, 12, 12), order=2).transformed(rotation((1, 2, 3), 40))
    mesh.points[mesh.elements[:1, 4]] += 2e-4  # this edge is meant to be curved
    rows = (f"GRID,{i},,{x:.6e},{y:.6e},{z:.6e}\n" for i, (x, y, z) in enumerate(mesh.points, 1))
    (fesolve.folder / "part.bdf").write_text("".join(rows) + tetrahedra(mesh) + "ENDDATA\n")
    at_edge = (mesh.elements == mesh.elements[0, 4]).sum()
    assert f"; {at_edge} curved elements" in fesolve.run("info", "part.bdf").stdout


def test_a_deck_that_serves_as_a_mesh_says_what_is_left_out(fesolve):
    (fesolve.folder / "job.bdf").write_text(deck(bulk(BAR) + "RBE2,99,1,123,2\n"))
    assert "RBE2 and the other joints" in fesolve.run("info", "job.bdf").stderr


def test_a_mesh_needs_no_enddata_below_another_card(fesolve):
    for end, status in (STEEL, 0), ("", 2), ("CTET", 2):
        (fesolve.folder / "part.blk").write_text(bulk(BAR) + end)
        assert ("ENDDATA" in fesolve.run("info", "part.blk", status=status).stderr) == bool(status)


def test_a_file_that_is_only_a_mesh_can_be_viewed(fesolve):
    (fesolve.folder / "part.nas").write_text(bulk(BAR) + "ENDDATA\n")
    assert "only a mesh" in fesolve.run("view", "part.nas", "--png", "a.png").stderr
    assert (fesolve.folder / "a.png").exists()


def test_a_dat_file_whose_subcases_each_collect_the_same_sets(fesolve):
    cards = "MPC,4,2,1,1.,1,1,-1.\nMPCADD,5,4\nMPCADD,6,4\n"
    control = "SPC = 1\nLOAD = 2\nSUBCASE 1\nMPC = 5\nSUBCASE 2\nMPC = 6"
    (fesolve.folder / "job.dat").write_text(deck(bulk(BAR) + REST + cards, control))
    results = fesolve.run("job.dat", name="job").report["results"]
    assert [each["strain_energy"] for each in results] == pytest.approx([0.1, 0.1])


def test_output_requests_are_listed(fesolve):
    control = (
        "TITLE = a, b,\nSPC = 1\nSET 5 = 1, 2,\n 3\nDISP(PLOT) = 5\nLOAD=2\nOUTPUT(PLOT)\nFIND"
    )
    run = nastran.run(fesolve, deck(bulk(BAR) + REST + "PARAM,POST,-1\n", control))
    assert "SET, DISP, OUTPUT, PARAM POST" in run.stderr
    assert displacements(run.vtu) == pytest.approx(STRETCHED)


def test_settings_of_any_dialect_for_output_and_solvers_are_skipped(fesolve):
    control = "SPC = 1\nLOAD = 2\nOTEMP = 1\nJINTEG(PRINT) = 7\nENTHALPY = ALL\nPARAM,OGRDSET,1"
    names = "PARTGEOMOUT PARTMASSOUT SPARSEITERTOL KGGCPCH OP2FMT PRTGPL RESVINER".split()
    cards = "".join(f"PARAM,{name},1\n" for name in names) + "PARAM,LGDISP,OFF\n"
    run = nastran.run(fesolve, "DBCLEAN VERSION=1\n" + deck(bulk(BAR) + REST + cards, control))
    assert all(name in run.stderr for name in [*names, "DBCLEAN", "JINTEG", "ENTHALPY"])
    assert displacements(run.vtu) == pytest.approx(STRETCHED)
    assert not run.report["doubts"]


def test_an_unknown_parameter_is_a_doubt(fesolve):
    run = nastran.run(fesolve, deck(bulk(BAR) + REST + "PARAM,WTMAS,.1\n"))
    assert [doubt["kind"] for doubt in run.report["doubts"]] == ["unknown_parameter"]


def test_one_run_names_all_that_is_refused(fesolve):
    cards = "PARAM,CK1,2.\nCGAP,1\nCGAP,2\nMATS1,1\n"
    text = deck(bulk(BAR) + REST + cards, "SPC = 1\nBCONTACT = ALL\nNSM = 1")
    message = re.sub(r"line \d+", "", nastran.run(fesolve, text, status=2).stderr)
    assert ":4: BCONTACT is not a supported command" in message
    assert "either: NSM (), PARAM CK1 (), CGAP (), MATS1 ()." in message


BAD_CARDS = {
    "MATS1,1,,PLASTIC": "MATS1 describes a nonlinear material",
    "BGSET,1,2,3": "contact or glue",
    "BEGIN SUPER=1": "BEGIN",
    "CFOO,1": "CFOO is not a supported card",
    "=,*1,=": "Replication",
    "CBAR,99,1,1,2": "CBAR 99 is a beam or rod element",
    "CHEXA,99,1,1,2,3,4,5,6": "a grid",
    "CTETRA,99,1,1,2,3,4,5,6,7,8,9,10,11": "has more than 10 grids",
    "CTETRA,99,1,1,2,3,777": "uses grid 777",
    "PARAM,LGDISP,1": "PARAM LGDISP is not supported",
    "PARAM,INREL,-1": "only as -2",
    "SUPORT,1,123": "SUPORT",
    "PLOAD2,2,1.,1": "PLOAD2 is not a supported load",
    "PLOAD4,2,1,1.,,,,1,1": "names no face of tetrahedron 1",
    "FORCE,2,777,,1.,1.": "names grid 777",
    "FORCE,2,1,5,1.,1.": "names coordinate system 5",
    "FORCE,2,1,,1.,1.,0.,0.,3.": 'has "3." beyond',
    "FORCE          2       1             1,5      1.": "decimal point",
    "FORCE 2 1 0 1.5 1.": "8 columns",
    "FORCE,2,1,,1.e999,1.": "a finite number",
    "MOMENT,2,1,,1.,1.": "the nodes of solid elements have none",
    "SPCD,2,1,4,.1": "turns grid 1, but",
    "DTI,SETREE": "DTI is not a supported card",
    "SPC1,1,127,1": "digits from 1 to 6",
    "SPC1,1,1,9,THRU,2": "backwards",
    "SPC1,1,1,1,2,3,4,5,6,+A\n+B,7": 'lacks its continuation "+A"',
    "SPC1,1,1,1,2,3,4,5,6,+A": 'lacks its continuation "+A"',
    "SPCADD,1,5": "no card has the SPC set 5",
    "LOAD,2,1.,1.,3\nLOAD,3,1.,1.,2": "contains itself",
    "LOAD,2,1.,1.,3\nFORCE,3,1,,1.,1.": "shares its number 2",
    "MAT1,1,1.,,.3": "of an earlier material",
    "GRID,1,,9.,9.,9.": "node 1 is at (9, 9, 9) here",
    "GRID,999,4": "names coordinate system 4",
    "CORD2R,4,4,,,,,,1.\n,1.": "depends on itself",
    "CORD2R,4,,,,,,,1.\n,,,2.": "on one line",
    "INCLUDE 'job.bdf'": "includes itself",
    "INCLUDE 'none.bdf'": "cannot read",
    "\0\0\0\0": "zero bytes",
}


@pytest.mark.parametrize("cards", BAD_CARDS, ids=repr)
def test_a_bad_card_is_named_with_its_line(fesolve, cards):
    text = deck(f"{bulk(BAR)}{REST}{cards}\n")
    message = nastran.run(fesolve, text, status=2).stderr
    first = text[: text.rindex(cards)].count("\n") + 1
    assert BAD_CARDS[cards] in message
    assert any(f"job.bdf:{first + k}: " in message for k in range(cards.count("\n") + 1))


BAD_EDITS = [
    ("SOL 101", "SOL 106", ":1: SOL 106 asks for nonlinear analysis"),
    ("SOL 101", "SOL 101\nALTER 5", ":2: ALTER is not a supported command"),
    ("SOL 101", "SOL 103", "no subcase has a METHOD"),
    ("BEGIN BULK", "TEMP(MAT) = 1\nBEGIN BULK\nMATT1,1,5", ":7: MATT1 describes a material that"),
    ("CEND\n", "", ":2: SOL or CEND is missing"),
    ("LOAD = 2", "LOAD = 2\nNLPARM = 1", ":5: NLPARM is not a supported command"),
    ("LOAD = 2", "OUTPUT(POST)\nBCONTACT = 1", ":5: BCONTACT is not a supported command"),
    ("LOAD = 2", "OUTPUT(PLOT)\nSUBCASE 1\nLAOD = 2", ":6: LAOD"),
    ("BEGIN BULK", "SUBCASE 1\nSUBCASE 2\nMPC=1\nBEGIN BULK\nMPC,1,9,1,1.,8,1,1.", ":6: this sub"),
    ("LOAD = 2", "LAOD = 2", ":4: LAOD"),
    ("LOAD = 2", "LOAD = 3", ":4: no card has the load set 3"),
    ("LOAD = 2", "LOAD = 2, 3", ":4: LOAD needs one whole number"),
    ("LOAD = 2", "LOAD = 2\nLOAD = 3", ":5: LOAD is given twice"),
    ("LOAD = 2", "SUBCASE 1\nSUBCASE 1", ":5: SUBCASE 1 needs a number of its own"),
    ("LOAD = 2", "SUBCASE 1\nSUBCOM 2", ":5: this SUBCOM combines nothing"),
    ("LOAD = 2", "SUBCASE 1\nSUBCASE 2\nSTATSUB = 1", ":6: STATSUB would stiffen"),
    ("BEGIN BULK\n", "", "Put a line BEGIN BULK"),
    ("ENDDATA\n", "", "ends without ENDDATA"),
    ("PSOLID,1,1", "PSOLID,2,1", "CTETRA names PSOLID 1"),
    ("PSOLID,1,1", "PSOLID,1,1,,,,,PFLUID", "describes a fluid"),
    ("200000.,,0.25", "200000.,,", "needs two of E, G and NU"),
    ("CTETRA         2", "CTETRA         1", "the same EID"),
    ("CTETRA         2       1", "CTETRA         2        ", "CTETRA 2 has no PID"),
]


@pytest.mark.parametrize("old, new, message", BAD_EDITS)
def test_a_bad_deck_is_refused(fesolve, old, new, message):
    assert message in nastran.run(fesolve, SMALL.replace(old, new), status=2).stderr


def test_the_example_gives_the_deflection_of_a_beam(fesolve):
    run = fesolve.run(ROOT / "cases" / "lever.bdf", "-o", ".", name="lever")
    pull, bend, both = run.report["results"]
    assert pull["strain_energy"] == pytest.approx(1000**2 * 100 / (2 * 210e3 * 100))
    assert bend["strain_energy"] == pytest.approx(5000**2 * 100 / (2 * 210e3 * 10**4 / 12))
    assert both["applied"] == pytest.approx([1350, 0, 0])


CORPUS = Path(os.environ.get("FESOLVE_CORPUS", ""), "bdf").resolve()
needs_corpus = pytest.mark.skipif("FESOLVE_CORPUS" not in os.environ, reason="there is no corpus")


@needs_corpus
@pytest.mark.parametrize(
    "name, nodes, elements, volume",
    [
        ("solid_bending.bdf", 72, 186, 6),
        ("autodesk_9zk6b5uuo.bdf", 117, 36, 0.12000001),
        ("simple_example_tet10.bdf", 14, 2, 0.00099868091),
        ("patran_cubov.bdf", 446, 1813, 2),
        ("comsol_twoblocks.nas", 119, 358, 3),
    ],
)
def test_meshes_of_other_programs(fesolve, name, nodes, elements, volume):
    facts = json.loads(fesolve.run("info", CORPUS / name, "--json").stdout)
    assert (facts["nodes"], facts["elements"]) == (nodes, elements)
    assert facts["volume"] == pytest.approx(volume, rel=5e-8)


@needs_corpus
@pytest.mark.parametrize(
    "name, node, largest",
    [("solid_bending", 23, 0.0123762), ("autodesk_9zk6b5uuo", 24, 3.41155e-5)],
)
def test_decks_of_other_programs_give_nastrans_displacement(fesolve, backend, name, node, largest):
    run = fesolve.run(CORPUS / f"{name}.bdf", "--case", "subcase_1", "-o", ".", *backend, name=name)
    assert run.result["max_displacement"] == pytest.approx(largest, rel=1e-5)
    assert np.linalg.norm(displacements(run.vtu), axis=1).argmax() + 1 == node


@needs_corpus
@pytest.mark.parametrize(
    "name, status, message",
    [
        ("autodesk_9zk6b5uuo.bdf", 3, 'load case "subcase_3"'),
        ("simple_example_tet10.bdf", 2, ":2: SOL 111 asks for frequency response"),
        ("comsol_twoblocks.nas", 2, "only a mesh"),
        ("patran_cubov.bdf", 0, "skipped output requests"),
    ],
)
def test_outcome_of_the_other_decks(fesolve, name, status, message):
    assert message in fesolve.run(CORPUS / name, "-o", ".", status=status).stderr


@pytest.mark.parametrize(
    "job, doubted",
    [
        ('analysis = "modal"; modes = 1;', True),
        ("loads = { gravity = (0, 0, -1); };", True),
        ("loads = { on = { z = 0; }; pressure = 1e-3; };", False),
        ("loads = { gravity = (0, 0, -1); }; masses = { on = { z = 0; }; mass = 1; };", False),
    ],
)
def test_the_masses_of_a_deck_that_serves_as_a_mesh_are_missed(fesolve, job, doubted):
    (fesolve.folder / "job.bdf").write_text(deck(bulk(BAR) + "CONM2,99,1,,5.\n"))
    case = f"""mesh = "job.bdf"; materials = {{ young = 1e5; poisson = 0.3; density = 1; }};
        supports = {{ on = {{ x = 0; }}; }}; {job}"""
    doubts = fesolve.solve(case).report["doubts"]
    assert any(doubt["kind"] == "load_left_out" for doubt in doubts) == doubted
