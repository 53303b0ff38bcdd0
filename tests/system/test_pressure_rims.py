"""Pressure on a surface with a free rim, and the stability of rings that nothing holds there."""

import meshes
import numpy as np
import pytest
from pytest import approx
from test_modes import BUCKLING, CLAMP, POISSON, STEEL, YOUNG
from test_symmetry import listed, planes, ring

ROD = meshes.box((1000, 10, 10), (10, 1, 1), 2)
LIMIT = "limits = { max_displacement = 1e3; };"
LEVY = 3 * YOUNG * 0.5**3 / 12 / 20**3  # for a wall of 0.5 and a radius of 20


def test_a_rod_that_pressure_pulls_is_stable(solve):
    case = STEEL + CLAMP + LIMIT + 'loads = { on = "xmax"; pressure = -150; };'
    report = solve(case, meshes.box((400, 10, 10), (8, 1, 1), 2)).report
    assert report["verdict"] == "pass" and report["doubts"] == []


@pytest.mark.parametrize("kind, key", [("modal", "frequencies"), ("buckling", "buckling_factors")])
def test_pressure_on_the_end_of_a_rod_is_a_force(fesolve, kind, key):
    case = f'{STEEL} {CLAMP} analysis = "{kind}"; modes = 1;'
    pressed, forced = (
        fesolve.solve(case + f'loads = {{ on = "xmax"; {load} }};', ROD).report[key]
        for load in ("pressure = -150;", "force = (15000, 0, 0);")
    )
    assert pressed == approx(forced, rel=1e-5)


def test_pressure_on_a_domed_end_does_not_buckle_a_rod_in_tension(fesolve):
    def bulge(x, y, z):
        return x + (x / 1000) ** 40 * (50 - (y - 5) ** 2 - (z - 5) ** 2) / 20, y, z

    case = STEEL + CLAMP + LIMIT + 'loads = { on = "xmax"; pressure = -150; };'
    assert fesolve.solve(case, ROD.mapped(bulge)).report["verdict"] == "pass"


def pipe(length, cells):
    """A quarter of a cantilever with the radii 9 and 11, and the pressure at which it squirms."""
    mesh = meshes.box((np.pi / 2, 2, length), (3, 1, cells), 2)
    mesh = mesh.mapped(lambda x, y, z: ((9 + y) * np.sin(x), (9 + y) * np.cos(x), z))
    return mesh, np.pi**2 * YOUNG * (11**4 - 9**4) / 4 / (4 * length**2) / 9**2


PIPE_CASE = listed(planes("xy") + ['{ on = "zmin"; }']) + "loads = ( %s );"


@pytest.mark.cpu_suffices
def test_an_open_pipe_squirms_when_the_thrust_in_its_bore_is_eulers_load(solve):
    mesh, squirming = pipe(200, 8)
    run = solve(BUCKLING + "modes = 1;" + PIPE_CASE % '{ on = "ymin"; pressure = 1; }', mesh)
    assert run.report["buckling_factors"] == approx([squirming], rel=0.02)


def test_a_pipe_that_bears_the_thrust_of_its_cap_does_not_squirm(fesolve):
    mesh, squirming = pipe(1500, 15)
    pressure = 15 * squirming
    loads = f"""{{ on = "ymin"; pressure = {pressure}; }},
                {{ on = "zmax"; pressure = {-pressure * 81 / 40}; }}"""
    assert fesolve.solve(STEEL + LIMIT + PIPE_CASE % loads, mesh).report["verdict"] == "pass"


@pytest.mark.parametrize("pieces", [1, 2])
def test_a_ring_with_free_sides_keeps_levys_pressure(fesolve, pieces):
    """Two pieces are tied, and each has a load of its own."""
    a = ring(90 / pieces, wall=0.5, length=1, cells=12 // pieces)
    mesh, ties = meshes.join(a=a), ""
    if pieces == 2:
        b = ring(45, wall=0.5, length=1, cells=7).transformed(meshes.rotation((0, 0, 1), -45))
        mesh, ties = (
            meshes.join(merge=False, a=a, b=b),
            'ties = { between = ("a.xmax", "b.xmin"); };',
        )
    loads = ", ".join(f'{{ on = "{name}.ymax"; pressure = 1; }}' for name in "ab"[:pieces])
    case = f"{BUCKLING} modes = 1; {listed(planes('xyz'))} {ties} loads = ( {loads} );"
    factors = fesolve.solve(case, mesh).report["buckling_factors"]
    assert factors == approx([LEVY], rel=0.03)


def test_flat_sides_are_one_surface_however_they_are_listed(fesolve):
    """Suction all round a bar leaves a force that presses its end."""
    mesh = meshes.box((10, 10, 300), (1, 1, 6), 2)
    case = BUCKLING.replace(str(POISSON), "0") + "modes = 1;" + PIPE_CASE
    loads = '{ on = "xmax"; pressure = -1; }, { on = "ymax"; pressure = -1; }'
    euler = np.pi**2 * YOUNG * 20**2 / 12 / (4 * 300**2)
    assert fesolve.solve(case % loads, mesh).report["buckling_factors"] == approx([euler], rel=0.02)


RUBBER = "materials = ( { neo_hooke = { c10 = 0.5; d1 = 0.002; }; density = 1e-9; } );"
LARGE, AUTO = "large_displacement = true;", 'large_displacement = "auto";'


def short_ring(degrees):
    """With a radius of 20, and free rims. A quarter is half as long, for a plane of symmetry."""
    if degrees == 90:
        return ring(90, wall=2, length=2, cells=6), listed(planes("xyz"))
    halves = [
        ring(180, wall=2, length=4, cells=10).transformed(meshes.rotation((0, 0, 1), 10) * mirror)
        for mirror in ([1, 1, 1], [-1, 1, 1])
    ]
    return meshes.join(a=halves[0], b=halves[1]), "inertia_relief = true;"


def on_ring(degrees, side):
    return f'"{side}"' if degrees == 90 else f'("a.{side}", "b.{side}")'


@pytest.mark.cpu_suffices
@pytest.mark.parametrize("degrees", [90, 360])
def test_a_short_ring_with_free_rims_bears_inner_pressure(solve, degrees):
    """A thin ring that is stretched by s has the hoop stress G (s^2 - 1 / s) - p / 4."""
    mesh, supports = short_ring(degrees)
    stretch = 1.15
    wall = 2 / stretch**0.5
    pressure = (stretch**2 - 1 / stretch) / ((20 * stretch - wall / 2) / wall + 1 / 4)
    loads = f"loads = {{ on = {on_ring(degrees, 'ymin')}; pressure = {pressure}; }};"
    run = solve(RUBBER + supports + loads + "probes = { at = (0, 20, 2); };", mesh)
    assert run.result["probes"]["probe_1"]["displacement"][1] == approx(3, rel=0.02)
    assert "open_end" not in [doubt["kind"] for doubt in run.report["doubts"]]


def test_linear_theory_finds_a_short_ring_stable_under_inner_pressure(fesolve):
    mesh, supports = short_ring(90)
    case = STEEL + LIMIT + 'large_displacement = false; loads = { on = "ymin"; pressure = 300; };'
    assert fesolve.solve(case + supports, mesh).report["verdict"] == "pass"


def test_outer_pressure_stops_a_ring_with_free_rims_at_levys_pressure(fesolve):
    loads = f'loads = {{ on = "ymax"; pressure = {2 * LEVY}; }};'
    mesh = ring(90, wall=0.5, length=1, cells=12)
    run = fesolve.solve(STEEL + LARGE + listed(planes("xyz")) + loads, mesh, status=3)
    assert run.result["load_factor"] == approx(0.5, rel=0.03)


def test_an_open_pipe_is_not_taken_far_beyond_its_flutter(fesolve):
    """It is Beck's column, which has no other equilibrium, but flutters at 20.05 EI / L^2."""
    mesh, squirming = pipe(600, 12)
    flutter = squirming * 20.05 / (np.pi**2 / 4)
    case = STEEL + LARGE + PIPE_CASE % f'{{ on = "ymin"; pressure = {2 * flutter}; }}'
    assert fesolve.solve(case, mesh, status=3).result["load_factor"] == approx(0.5, rel=0.15)


@pytest.mark.cpu_suffices
def test_a_free_ring_spins_as_stably_as_a_supported_one(solve):
    """The hoop stress is the density times the square of the speed."""
    mesh, supports = short_ring(360)
    stretch = 1.1
    spin = np.sqrt((stretch**2 - 1 / stretch) / 1e-9) / (20 * stretch)
    loads = f"loads = {{ spin = {spin}; axis = (0, 0, 1); }}; probes = {{ at = (0, 20, 2); }};"
    result = solve(RUBBER + supports + loads, mesh).result
    assert result["probes"]["probe_1"]["displacement"][1] == approx(2, rel=0.02)


THIN_RING = ring(90, wall=0.5, length=0.25, cells=12)  # an eighth, with a square section


def ring_case(analysis, modes, side, pressure, material=STEEL):
    loads = f'loads = {{ on = "{side}"; pressure = {pressure}; }};' if pressure else ""
    return f'{material} analysis = "{analysis}"; modes = {modes}; {listed(planes("xyz"))} {loads}'


@pytest.mark.parametrize("side, share", [("ymin", 10), ("ymax", -0.5)])
def test_pressure_changes_a_rings_frequencies_in_and_out_of_its_plane(fesolve, side, share):
    """With n waves, either square rises by the share p R^3 / ((n^2 - 1) EI)."""
    free, pressed = (
        np.array(fesolve.solve(ring_case("modal", 14, side, p), THIN_RING).report["frequencies"])
        for p in (0, abs(share) * LEVY)
    )
    waves = np.repeat([2, 3], 4)
    assert list(pressed[:6]) == [0] * 6
    assert pressed[6:] == approx(free[6:] * np.sqrt(1 + 3 * share / (waves**2 - 1)), rel=0.015)


def test_a_ring_that_its_preload_buckles_is_said_to(fesolve):
    run = fesolve.solve(ring_case("modal", 8, "ymax", 1.2 * LEVY), THIN_RING, status=3)
    assert "the preload buckles the part" in run.stderr


def test_inner_pressure_does_not_buckle_a_short_ring(fesolve):
    report = fesolve.solve(ring_case("buckling", 1, "ymin", 1), short_ring(90)[0]).report
    assert report["buckling_factors"] == []


def test_an_inflated_rubber_ring_vibrates_on_its_tension(fesolve):
    """Without bending stiffness, two waves in its plane have omega^2 = 2.4 p / (rho t R)."""
    pressure, material = 1e-3, RUBBER.replace("0.002", "0.1")
    report = fesolve.solve(ring_case("modal", 10, "ymin", pressure, material), THIN_RING).report
    assert report["frequencies"][:6] == [0] * 6 and report["doubts"] == []
    in_plane = np.sqrt(2.4 * pressure / (1e-9 * 0.5 * 20)) / (2 * np.pi)
    assert report["frequencies"][8:] == approx([in_plane] * 2, rel=0.02)


@pytest.mark.parametrize("settings", [AUTO, LIMIT + AUTO, LIMIT + LARGE])
@pytest.mark.parametrize("share", [0.7, 2])
def test_an_open_pipe_is_in_doubt_beyond_eulers_load(fesolve, settings, share):
    mesh, squirming = pipe(600, 12)
    case = STEEL + settings + PIPE_CASE % f'{{ on = "ymin"; pressure = {share * squirming}; }}'
    report = fesolve.solve(case, mesh, status=4 if LIMIT in settings and share > 1 else 0).report
    assert ("open_end" in [doubt["kind"] for doubt in report["doubts"]]) == (share > 1)
