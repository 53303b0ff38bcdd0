"""Loads and thermal conditions on hexahedra, wedges and pyramids, against closed forms."""

import numpy as np
import pytest
import solids
from pytest import approx
from vtu import read_vtu

YOUNG, DENSITY, EXPANSION = 1000.0, 2.0, 1e-3
SOLID = f"""solver_tolerance = 1e-9; materials = {{ young = {YOUNG}; poisson = 0;
    density = {DENSITY}; expansion = {EXPANSION}; conductivity = 5; }};"""
CLAMP = 'supports = { on = "xmin"; };'
SIZE, CELLS = np.array([8.0, 4.0, 3.0]), (4, 2, 2)
MASS = DENSITY * SIZE.prod()


def block(order, distortion=0.0, kind="mixed"):
    return solids.box(kind, SIZE, CELLS, order, distortion=distortion)


def cases(order, loads):
    listed = ", ".join(
        f'{{ name = "{name}"; loads = ( {load} ); }}' for name, load in loads.items()
    )
    return f"{SOLID} order = {order}; load_cases = ( {listed} );"


def results(run):
    return {result["name"]: result for result in run.report["results"]}


def fields(run, name):
    return read_vtu(run.folder / results(run)[name]["file"])


def at(point, force, moment=(0, 0, 0)):
    return np.concatenate([force, np.cross(point, force) + moment])


SECOND_MOMENTS = (
    1e-5  # of mass: the Gauss points of a warped linear element do not give them exactly
)
DISC = "(x - 3.3)^2 + ({} - 1.4)^2 < 1.21"

# Each load, its force and moment about the origin, and how closely they are integrated.
RESULTANTS = {
    "force": ('{ on = "zmax"; force = (1, 2, 3); }', at((4, 2, 3), (1, 2, 3)), 1e-12),
    "edge": ("{ on = { x = 8; z = 3; }; force = (1, 2, 3); }", at((8, 2, 3), (1, 2, 3)), 1e-12),
    "remote": (
        '{ on = "zmax"; at = (9, -1, 7); force = (1, 2, 3); moment = (4, 5, 6); }',
        at((9, -1, 7), (1, 2, 3), (4, 5, 6)),
        1e-12,
    ),
    "pressure": (
        '{ on = "zmax"; pressure = "x * y"; }',
        at((16 / 3, 8 / 3, 3), (0, 0, -256)),
        1e-12,
    ),
    "traction": ('{ on = "ymax"; traction = ("z^2", 0, 0); }', at((4, 4, 2.25), (72, 0, 0)), 1e-12),
    "gravity": ("{ gravity = (1, 2, 3); }", at(SIZE / 2, MASS * np.array([1, 2, 3])), 1e-12),
    "spin": (
        "{ spin = 3; axis = (0, 0, 1); }",
        at((4, 2, 1.5), 9 * MASS * np.array([4, 2, 0])),
        SECOND_MOMENTS,
    ),
    "strip": (
        '{ on = "zmax"; pressure = "abs(x - 3.3) < 0.01"; }',
        at((3.3, 2, 3), (0, 0, -0.08)),
        1e-4,
    ),
    "disc on both kinds of face": (
        f'{{ on = "zmax"; pressure = "{DISC.format("y")}"; }}',
        at((3.3, 1.4, 3), (0, 0, -1.21 * np.pi)),
        1e-3,
    ),
}


@pytest.mark.parametrize("order", [1, 2])
def test_loads_on_warped_elements_have_their_resultants(fesolve, order):
    loads = {name: load for name, (load, _, _) in RESULTANTS.items()}
    found = results(fesolve.solve(cases(order, loads) + CLAMP, block(order, 0.2)))
    for name, (_, resultant, tolerance) in RESULTANTS.items():
        applied = found[name]["applied"] + found[name]["applied_moment"]
        assert applied == approx(resultant, abs=tolerance * np.abs(resultant).max()), name


def check_even_loads(solve, kind, order):
    """On 8-node faces this takes negative forces at the corners."""
    loads = {
        "force": '{ on = "zmax"; force = (0, 0, 320); }',
        "pressure": '{ on = "zmax"; pressure = -10; }',
        "traction": '{ on = "zmax"; traction = (0, 0, "10 + 0 * x"); }',
        "remote": '{ on = "zmax"; at = (4, 2, 50); force = (0, 0, 320); }',
    }
    run = solve(cases(order, loads) + 'supports = { on = "zmin"; };', block(order, 0.2, kind))
    for name in loads:
        vtu = fields(run, name)
        assert vtu["displacement"] == approx(vtu.points * (0, 0, 10 / YOUNG), abs=1e-8), name


@pytest.mark.parametrize("order", [1, 2])
def test_even_loads_stretch_every_warped_shape_evenly(fesolve, order):
    check_even_loads(fesolve.solve, "mixed", order)


def test_even_loads_stretch_warped_hexahedra_evenly(solve):
    check_even_loads(solve, "hex", 1)


def test_quadratic_elements_hang_and_bend_exactly(fesolve):
    loads = {"hang": "{ gravity = (3, 0, 0); }", "bend": '{ on = "xmax"; moment = (0, 0, 16); }'}
    run = fesolve.solve(cases(2, loads) + CLAMP, block(2))
    vtu = fields(run, "hang")
    x, y, z = vtu.points.T
    assert vtu["displacement"][:, 0] == approx(3 * DENSITY * x * (8 - x / 2) / YOUNG, abs=1e-7)
    bent = np.column_stack([-x * (y - 2), x**2 / 2, 0 * z]) / YOUNG  # the section has I = 16
    assert fields(run, "bend")["displacement"] == approx(bent, abs=1e-7)


@pytest.mark.parametrize("kind, order", [("hex", 1), ("mixed", 2)])
def test_a_linear_temperature_bends_without_stress(fesolve, kind, order):
    """It comes from a formula, or from conduction. The part floats."""
    loads = {"formula": '{ temperature = "10 * y"; }', "solved": '{ temperature = "thermal"; }'}
    case = """reference_temperature = 0; inertia_relief = true;
        thermal = ( { on = "ymin"; temperature = 0; }, { on = "ymax"; flux = 50; } );"""
    run = fesolve.solve(cases(order, loads) + case, block(order, kind=kind))
    for name, result in results(run).items():
        assert result["max_von_mises"] < 1e-6 * YOUNG * EXPANSION * 40
        vtu = fields(run, name)
        x, y, _ = vtu.points.T
        along = vtu["displacement"][:, 0]
        assert along == approx(10 * EXPANSION * (x - 4) * y, abs=1e-7), name


@pytest.mark.parametrize("order", [1, 2])
def test_a_hot_layer_within_elements_lengthens_the_block(fesolve, order):
    case = f"""{SOLID} {CLAMP} order = {order};
        loads = {{ temperature_change = "abs(x - 3.3) < 0.05 ? 100 : 0"; }};
        couplings = {{ name = "end"; on = "xmax"; kind = "distributing"; }};"""
    end = fesolve.solve(case, block(order)).result["reference_points"]["end"]
    assert end["displacement"][0] == approx(EXPANSION * 100 * 0.1, rel=1e-4)


@pytest.mark.parametrize("order", [1, 2])
def test_a_bolt_between_walls_is_shortened_by_its_stretch(fesolve, order):
    case = f"""{SOLID} order = {order}; supports = {{ on = ("xmin", "xmax"); }};
        bolts = {{ name = "stud"; on = "body"; at = (3.1, 0, 0); axis = (1, 0, 0); }};
        loads = {{ bolt = "stud"; pretension = 120; }};"""
    result = fesolve.solve(case, block(order, 0.2)).result
    assert result["bolts"]["stud"] == approx({"force": 120, "shortening": 10 * 8 / YOUNG}, rel=1e-6)
    assert result["max_von_mises"] == approx(10, rel=1e-5)


@pytest.mark.parametrize("order", [1, 2])
def test_a_free_block_with_a_point_mass_accelerates_as_a_rigid_body(fesolve, order):
    case = f"""{SOLID} order = {order}; inertia_relief = true;
        masses = {{ mass = {MASS}; at = (12, 2, 1.5); on = "xmax"; }};
        loads = {{ on = "xmin"; force = (0, 96, 0); }};"""
    relief = fesolve.solve(case, block(order, 0.2)).result["inertia_relief"]
    inertia = MASS * ((8**2 + 4**2) / 12 + 2 * 4**2)
    assert relief["centre_of_mass"] == approx([8, 2, 1.5])
    assert relief["acceleration"] == approx([0, 48 / MASS, 0], abs=1e-12)
    assert relief["angular_acceleration"] == approx(
        [0, 0, -8 * 96 / inertia], abs=SECOND_MOMENTS / 10
    )


@pytest.mark.parametrize("order", [1, 2])
def test_a_pin_presses_a_bore_of_quadrilaterals_with_a_cosine(fesolve, order):
    """On half the bore, the cosine pushes sideways with 2 / pi of the force."""
    mesh = solids.box("mixed", (np.pi, 2, 2), (12, 1, 1), order)
    mesh = mesh.mapped(lambda x, y, z: ((9 + y) * np.sin(x), (9 + y) * np.cos(x), z))
    case = f"""{SOLID} order = {order}; supports = {{ on = "ymax"; }};
        loads = {{ on = "ymin"; bearing = (0, 100, 0); }};"""
    result = fesolve.solve(case, mesh, status=None).result
    assert result["applied"] == approx([200 / np.pi, 100, 0], rel=1e-4, abs=1e-9)


def test_a_source_a_flux_and_a_film_give_a_parabola(solve):
    case = f"""{SOLID} analysis = "heat"; thermal = (
        {{ name = "core"; source = 10; }}, {{ name = "formula"; source = "20 + 0 * x"; }},
        {{ name = "top"; on = "zmax"; flux = 10; }},
        {{ name = "base"; on = "zmin"; film = 4; ambient = 20; }} );"""
    run = solve(case, block(2))
    z = run.vtu.points[:, 2]
    assert run.vtu["temperature"] == approx(45 + 20 * z - 3 * z**2, rel=1e-6)
    assert run.result["heat_flows"] == approx(dict(core=960, formula=1920, top=320, base=-3200))


@pytest.mark.parametrize("order", [1, 2])
def test_patches_of_flux_source_and_film_balance(fesolve, order):
    """The block conducts so well that it has one temperature."""
    case = f"""analysis = "heat"; materials = {{ conductivity = 1e5; }}; order = {order};
        thermal = ( {{ name = "spot"; on = "ymax"; flux = "{DISC.format("z")}"; }},
        {{ name = "core"; source = "abs(x - 3.3) < 0.05 ? 2 : 0"; }},
        {{ name = "pad"; on = "zmin"; film = "{DISC.format("y")}"; ambient = 20; }} );"""
    result = fesolve.solve(case, block(order, 0.2 if order == 1 else 0)).result
    disc = 1.21 * np.pi
    assert result["heat_flows"] == approx(dict(spot=disc, core=2.4, pad=-disc - 2.4), rel=0.003)
    assert result["max_temperature"] - 20 == approx(1 + 2.4 / disc, rel=0.003)
