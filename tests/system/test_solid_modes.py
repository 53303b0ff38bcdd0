"""Vibration and buckling of hexahedra, wedges and pyramids, against theory and CalculiX."""

import subprocess

import numpy as np
import pytest
import solids
from pytest import approx

YOUNG, DENSITY = 210e3, 7.85e-9
STEEL = f"materials = {{ young = {YOUNG}; poisson = %g; density = {DENSITY}; }};"
CLAMP = 'supports = { on = "xmin"; };'
LENGTH, WIDTH, DEPTH = 400, 10, 5
EULER = np.pi**2 * YOUNG * WIDTH * DEPTH**3 / 12 / (2 * LENGTH) ** 2
MASS = DENSITY * LENGTH * WIDTH * DEPTH
DIRECT = ("--solver", "direct")  # the quickest for thin walls
BEAMS = [("hex", 1), ("hex", 2), ("wedge", 2), ("pyramid", 2), ("mixed", 2)]


def beam(kind, order):
    return solids.box(kind, (LENGTH, WIDTH, DEPTH), (24, 1, 1), order)


def cantilever_frequency(root, depth):
    return root**2 * depth / LENGTH**2 * np.sqrt(YOUNG / DENSITY / 12) / (2 * np.pi)


def check_cantilever(solve, kind, order):
    case = f"""{STEEL % 0} {CLAMP} order = {order}; analysis = "buckling"; modes = 1;
        probes = ( {{ name = "tip"; at = (400, 3, 2); }}, {{ name = "half"; at = (200, 3, 2); }} );
        load_cases = (
          {{ name = "rest"; analysis = "modal"; modes = 3; }},
          {{ name = "force"; loads = {{ on = "xmax"; force = (-1, 0, 0); }}; }},
          {{ name = "weight"; loads = {{ gravity = ({-1 / MASS}, 0, 0); }}; }},
          {{ name = "arm";
             loads = {{ on = "xmax"; at = (600, 5, 2.5); force = (-1, 0, 0); }}; }} );"""
    rest, force, weight, arm = solve(case, beam(kind, order)).report["results"]
    roots = [(1.875104, DEPTH), (1.875104, WIDTH), (4.694091, DEPTH)]
    assert rest["frequencies"] == approx([cantilever_frequency(*mode) for mode in roots], rel=0.005)
    assert rest["modes"][0]["effective_mass"][2] == approx(0.61308 * MASS, rel=0.002)
    assert force["buckling_factors"] == approx([EULER], rel=0.005)
    sway = {name: probe["displacement"][2] for name, probe in force["modes"][0]["probes"].items()}
    assert sway == approx({"tip": 1, "half": 1 - np.sqrt(0.5)}, rel=0.002)
    assert weight["buckling_factors"] == approx([7.8373 / (np.pi / 2) ** 2 * EULER], rel=0.005)
    # The root of t tan t = length / arm.
    assert arm["buckling_factors"] == approx([(1.076874 / (np.pi / 2)) ** 2 * EULER], rel=0.005)


def test_a_cantilever_of_hexahedra_vibrates_and_buckles(solve):
    check_cantilever(solve, *BEAMS[0])


@pytest.mark.parametrize("kind, order", BEAMS[1:])
def test_a_cantilever_of_each_shape_vibrates_and_buckles(fesolve, kind, order):
    check_cantilever(fesolve.solve, kind, order)


@pytest.mark.parametrize("kind, order", [("hex", 1), ("mixed", 2)])
def test_spin_stiffens_a_blade_and_softens_it_in_its_plane(fesolve, kind, order):
    """Southwell: the square of the frequency gains 1.193 w^2, and loses w^2 across the axis."""
    still = 2 * np.pi * np.array([cantilever_frequency(1.875104, d) for d in (DEPTH, WIDTH)])
    spin = still[0] / 2
    case = f"""{STEEL % 0} {CLAMP} order = {order}; analysis = "modal"; modes = 2;
        load_cases = ( {{ name = "still"; }}, {{ name = "spun";
          loads = {{ spin = {spin}; axis = (0, 0, 1); at = (0, 5, 0); }}; }} );"""
    results = fesolve.solve(case, beam(kind, order)).report["results"]
    before, after = (2 * np.pi * np.array(result["frequencies"]) for result in results)
    assert (after**2 - before**2) / spin**2 == approx([1.193, 0.193], abs=0.005)


def planes(axes):
    return [f'{{ name = "{a}"; on = {{ {a} = 0; }}; kind = "symmetry"; }}' for a in axes]


def quarter_ring(kind, order, radius, wall, length, cells):
    mesh = solids.box(kind, (np.pi / 2, wall, length), cells, order, origin=(0, radius, 0))
    return mesh.mapped(lambda x, y, z: (y * np.sin(x), y * np.cos(x), z))


@pytest.mark.parametrize("kind, order, cells", [("hex", 1, 16), ("mixed", 2, 12)])
def test_a_ring_buckles_at_levys_pressure(fesolve, kind, order, cells):
    """Its sides are free rims. Pressure of fixed direction would give 4 in place of 3."""
    mesh = quarter_ring(kind, order, 19.5, 1, 1, (cells, 1, 1))
    case = f"""{STEEL % 0} order = {order}; analysis = "buckling"; modes = 2;
        supports = ( {", ".join(planes("xyz"))} ); loads = {{ on = "ymax"; pressure = 1; }};"""
    factors = fesolve.solve(case, mesh, *DIRECT).report["buckling_factors"]
    assert factors == approx([3 * YOUNG / 12 / 20**3] * 2, rel=0.01)


@pytest.mark.parametrize("kind, order, cells", [("hex", 1, (8, 1, 12)), ("mixed", 2, (3, 1, 8))])
def test_an_open_pipe_squirms_at_eulers_thrust(fesolve, kind, order, cells):
    supports = ", ".join([*planes("xy"), '{ on = "zmin"; }'])
    case = f"""{STEEL % 0} order = {order}; analysis = "buckling"; modes = 1;
        supports = ( {supports} ); loads = {{ on = "ymin"; pressure = 1; }};"""
    factors = fesolve.solve(case, quarter_ring(kind, order, 9, 2, 200, cells), *DIRECT).report
    squirming = np.pi**2 * YOUNG * (11**4 - 9**4) / 4 / (4 * 200**2) / 9**2
    assert factors["buckling_factors"] == approx([squirming], rel=0.02)


@pytest.mark.parametrize("order, cells", [(1, 16), (2, 7)])
def test_a_quarter_of_a_plate_gives_the_modes_of_the_whole(fesolve, order, cells):
    """Navier's frequencies of a simply supported square, and its buckling under even pressure."""
    side, thickness = 200, 1
    supports = ", ".join([*planes("xy"), '{ on = ("xmax", "ymax"); fix = "z"; }'])
    case = f"""{STEEL % 0} order = {order}; supports = ( {supports} ); load_cases = (
        {{ name = "rest"; analysis = "modal"; modes = 6; }},
        {{ name = "pressed"; analysis = "buckling"; modes = 1;
           loads = {{ on = "xmax"; force = ({-side / 2}, 0, 0); }}; }} );"""
    mesh = solids.box("hex", (side / 2, side / 2, thickness), (cells, cells, 1), order)
    rest, pressed = fesolve.solve(case, mesh, *DIRECT).report["results"]
    rigidity = YOUNG * thickness**3 / 12
    unit = np.pi / 2 / side**2 * np.sqrt(rigidity / DENSITY / thickness)
    elastic = [frequency for frequency in rest["frequencies"] if frequency > 0]
    assert elastic == approx(unit * np.array([2, 5, 5]), rel=0.01)
    assert pressed["buckling_factors"] == approx([4 * np.pi**2 * rigidity / side**2], rel=0.01)


def test_a_roller_across_hexahedra_is_questioned_as_a_cut(fesolve):
    case = f"""{STEEL % 0} analysis = "modal"; modes = 1;
        supports = ( {{ on = "xmin"; }}, {{ on = "ymin"; fix = "y"; }} );"""
    mesh = solids.box("mixed", (40, 10, 5), (4, 2, 1), 2)
    doubts = fesolve.solve(case, mesh, status=None).report["doubts"]
    assert [doubt["kind"] for doubt in doubts] == ["symmetric_modes_only"]


def calculix_modes(folder, mesh, procedure, cards):
    lines = ["*NODE"] + [
        f"{i}, {x:.12e}, {y:.12e}, {z:.12e}" for i, (x, y, z) in enumerate(mesh.points, 1)
    ]
    lines += ["*ELEMENT, TYPE=C3D20, ELSET=BODY"]
    for element in range(len(mesh.cells)):
        row = [str(number + 1) for number in [element, *mesh.element_nodes(element)]]
        lines += [", ".join(row[:11]) + ",", ", ".join(row[11:])]
    lines += ["*MATERIAL, NAME=STEEL", "*ELASTIC", f"{YOUNG}, 0.3", "*DENSITY", f"{DENSITY}"]
    lines += ["*SOLID SECTION, ELSET=BODY, MATERIAL=STEEL", "*BOUNDARY"]
    clamped = {node for face in mesh.surfaces["xmin"] for node in mesh.face_nodes(*face)}
    lines += [f"{node + 1}, 1, 3" for node in sorted(clamped)]
    (folder / "peer.inp").write_text("\n".join([*lines, *cards, "*END STEP\n"]))
    subprocess.run(["ccx", "peer"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    rows = [line.split() for line in (folder / "peer.dat").read_text().splitlines()]
    rows = [row for row in rows if len(row) > 1 and row[0].isdigit()][:3]
    return [float(row[1 if procedure == "BUCKLE" else 3]) for row in rows]


def test_warped_hexahedra_agree_with_calculix(fesolve):
    mesh = solids.box("hex", (60, 10, 5), (5, 2, 2), 2, distortion=0.2)
    case = f"""{STEEL % 0.3} {CLAMP} modes = 3; load_cases = (
        {{ name = "rest"; analysis = "modal"; }},
        {{ name = "heavy"; analysis = "buckling"; loads = {{ gravity = (-1e8, 0, 0); }}; }} );"""
    rest, heavy = fesolve.solve(case, mesh).report["results"]
    peer = calculix_modes(fesolve.folder, mesh, "FREQUENCY", ["*STEP", "*FREQUENCY", "3"])
    assert rest["frequencies"] == approx(peer, rel=1e-5)
    cards = ["*STEP", "*BUCKLE", "3, 1e-7", "*DLOAD", "BODY, GRAV, 1e8, -1, 0, 0"]
    assert heavy["buckling_factors"] == approx(
        calculix_modes(fesolve.folder, mesh, "BUCKLE", cards), rel=1e-4
    )


RUBBER = "materials = { young = 3; poisson = 0.4999; density = 1e-9; expansion = 2e-4; };"


@pytest.mark.parametrize("kind, order", [("hex", 1), ("mixed", 2)])
def test_even_pressure_in_boxed_rubber_changes_no_frequency(fesolve, kind, order):
    """Heating it by 10 K gives a pressure of 30 times the shear modulus."""
    case = f"""{RUBBER} order = {order}; analysis = "modal"; modes = 1;
        supports = ( {{ on = ("ymin", "ymax", "zmin"); }}, {{ on = "zmax"; fix = "z"; }},
                     {{ on = ("xmin", "xmax"); fix = "x"; }} );
        load_cases = ( {{ name = "cold"; }},
                       {{ name = "warm"; loads = {{ temperature_change = 10; }}; }} );"""
    mesh = solids.box(kind, (10, 10, 10), (3, 3, 3), order)
    cold, warm = fesolve.solve(case, mesh, *DIRECT).report["results"]
    assert warm["frequencies"] == approx(cold["frequencies"], rel=0.003)


def test_rubber_under_water_is_stable(solve):
    case = f"""{RUBBER.replace("0.4999", "0.499")} supports = ( {", ".join(planes("xyz"))} );
        loads = {{ on = ("xmax", "ymax", "zmax"); pressure = 2; }};
        limits = {{ max_displacement = 0.01; }};"""
    run = solve(case, solids.box("hex", (1, 1, 1), (2, 2, 2), 2))
    assert run.result["max_displacement"] == approx(np.sqrt(3) * 2 * (1 - 2 * 0.499) / 3, rel=1e-5)
    assert (run.report["verdict"], run.report["doubts"]) == ("pass", [])


def test_a_sheared_layer_of_rubber_needs_no_large_displacement(fesolve):
    """Simple shear keeps the volume, so the bulk modulus has no part in the terms left out."""
    case = f"""{RUBBER} limits = {{ max_von_mises = 1; }};
        supports = ( {{ on = "zmin"; }}, {{ on = "zmax"; move = (0.1, 0, 0); }},
                     {{ on = ("xmin", "xmax", "ymin", "ymax"); fix = "yz"; }} );"""
    run = fesolve.solve(case, solids.box("hex", (20, 20, 2), (6, 6, 4), 2), *DIRECT, linear=False)
    assert run.result["max_von_mises"] == approx(np.sqrt(3) * 0.05, rel=1e-3)
    assert (run.report["verdict"], run.report["doubts"]) == ("pass", [])


def test_a_column_of_rubber_buckles_at_eulers_load(fesolve):
    case = f"""{RUBBER} analysis = "buckling"; modes = 1; supports = {{ on = "xmin"; }};
        loads = {{ on = "xmax"; force = (-1, 0, 0); }};"""
    run = fesolve.solve(case, solids.box("hex", (200, 10, 10), (24, 2, 2), 2), *DIRECT)
    euler = np.pi**2 * 3 * 10**4 / 12 / (2 * 200) ** 2
    assert run.report["buckling_factors"] == approx([euler], rel=0.03)
