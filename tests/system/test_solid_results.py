"""Probes, paths, sections, error bars and verdicts on hexahedra, wedges and pyramids."""

import meshes
import numpy as np
import pytest
import solids
from pytest import approx
from test_verdicts import BENT, CLAMPED, STEEL, doubts, judge, stress_limits, verdicts

SHAPES = [(kind, order) for kind in ("hex", "wedge", "pyramid") for order in (1, 2)]
HEXAHEDRA = [("hex", 1), ("hex", 2)]


@pytest.fixture
def estimate(fesolve):
    """Estimates are made from a finished solution, so one back end will do."""

    def run(case, mesh, *options, **keywords):
        order = f"order = {2 if getattr(mesh, 'middles', None) else 1};"
        return fesolve.solve(order + case, mesh, "--backend", "cpu", *options, **keywords)

    return run


def ring(kind, order, cells, radius, thickness):
    """A quarter, with x running outwards and y around."""

    def bend(x, y, z):
        return radius(x) * np.cos(y * np.pi / 2), radius(x) * np.sin(y * np.pi / 2), thickness * z

    return solids.box(kind, (1, 1, 1), (*cells, 1), order).mapped(bend)


def assert_covers(limit, truth):
    assert abs(truth / limit["value"] - 1) <= limit["error"] + 1e-3


@pytest.mark.parametrize("order", [1, 2])
def test_probes_and_paths_in_warped_elements_give_a_uniform_field(estimate, order):
    mesh = solids.box("mixed", (4, 3, 2), (4, 3, 2), order, distortion=0.2)
    places = [*np.random.default_rng(1).uniform(0, (4, 3, 2), (40, 3)), *mesh.points[-3:]]
    probes = [f'{{ name = "p{i}"; at = {tuple(at.tolist())}; }}' for i, at in enumerate(places)]
    case = f"""materials = ( {{ young = 1000; poisson = 0.25; expansion = 1e-3; }} );
        supports = ( {{ on = ("xmin", "ymin", "zmin"); kind = "symmetry"; }} );
        loads = ( {{ on = "xmax"; pressure = -10; }}, {{ temperature_change = 2; }} );
        probes = ( {", ".join(probes)} ); fields = ( "strain" );
        paths = ( {{ name = "across"; from = (0, 0, 0); to = (4, 3, 2); }} );"""
    run = estimate(case, mesh)
    strain = np.array([0.012, -0.0005, -0.0005, 0, 0, 0])
    for i, at in enumerate(places):
        probe = run.result["probes"][f"p{i}"]
        assert probe["displacement"] == approx(strain[:3] * at, abs=1e-6)
        assert probe["strain"] == approx(strain, abs=1e-6)
    assert np.abs(run.vtu.point_data["strain"] - strain).max() < 1e-6
    assert run.result["paths"]["across"]["membrane"]["von_mises"] == approx(10, rel=1e-4)
    assert run.result["mesh_error"] < 1e-3 and doubts(run.report) == []


@pytest.mark.parametrize("kind, order", [("hex", 1), ("hex", 2), ("mixed", 1), ("mixed", 2)])
def test_a_slanting_section_balances_the_loads_beyond_it(estimate, kind, order):
    """The plane x = 3.3 + (1 - z) / 2 leaves a volume of 4.7 * 4 and 5.2 * 2 of the top face."""
    case = f"""{CLAMPED} loads = ( {{ on = "zmax"; pressure = 3; }}, {{ gravity = (0, 1e9, 0); }} );
        sections = ( {{ name = "cut"; at = (3.3, 1, 1); normal = (2, 0, 1); }} );"""
    mesh = solids.box(kind, (8, 2, 2), (6, 2, 2), order, distortion=0.15)
    cut = estimate(case, mesh).result["sections"]["cut"]
    assert cut["area"] == approx(2 * np.sqrt(5)) and cut["centroid"] == approx([3.3, 1, 1])
    assert cut["force"] == approx([0, 7.85 * 4.7 * 4, -3 * 5.2 * 2], rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("kind, order", [*HEXAHEDRA, ("wedge", 2)])
def test_a_section_beside_an_edge_between_faces_of_one_support_or_pressure(estimate, kind, order):
    """The stress is a pressure of 2 in the plane z = 0, and each cut has an area of 1."""
    case = f"""{STEEL} loads = ( {{ on = ("xmax", "ymax"); pressure = 2; }} );
        supports = ( {{ on = ("xmin", "ymin", "zmin"); kind = "sliding"; }} );
        sections = ( {{ name = "held"; at = (0.1, 0.0, 0.0); normal = (1, 0, 0); }},
                     {{ name = "loaded"; at = (0.9, 0.0, 0.0); normal = (1, 0, 0); }} );"""
    mesh = solids.box(kind, (1, 1, 1), (3, 4, 3), order)
    for cut in estimate(case, mesh).result["sections"].values():
        assert cut["force"] == approx([-2, 0, 0], abs=1e-4)
        assert cut["moment"] == approx([0, 0, 0], abs=1e-4)


def test_a_section_and_a_probe_follow_curved_hexahedra(solve):
    """Lamé: with b = 2 a, u = p a^2 (1 + nu) ((1 - 2 nu) r + b^2 / r) / (E (b^2 - a^2))."""
    case = f"""{STEEL} loads = ( {{ on = "xmin"; pressure = 1; }} );
        supports = ( {{ on = ("ymin", "ymax"); kind = "symmetry"; }},
                     {{ on = ("zmin", "zmax"); fix = "z"; }} );
        probes = ( {{ name = "rim"; at = (119.94, 159.92, 7); }} );
        sections = ( {{ name = "ring"; at = (0, 0, 7); normal = (0, 0, 1); }} );"""
    result = solve(case, ring("hex", 2, (3, 6), lambda x: 100 + 100 * x, 20)).result
    radial = 1.3 * (0.4 * 199.9 + 200**2 / 199.9) / (3 * 210e3)
    assert result["probes"]["rim"]["displacement"][:2] == approx([0.6 * radial, 0.8 * radial], 1e-3)
    assert result["sections"]["ring"]["area"] == approx(7500 * np.pi, rel=1e-4)
    assert result["sections"]["ring"]["normal_force"] == approx(0.2 * 7500 * np.pi, rel=1e-3)


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize("kind, order", SHAPES)
def test_the_bars_cover_a_thick_cylinder(estimate, kind, order, layers):
    """Lamé. Elements side by side round the wall all err alike."""
    stresses = np.array([-1, 5 / 3, 0.2])
    peak = np.sqrt(np.sum((stresses - np.roll(stresses, 1)) ** 2) / 2)
    widening = 100 * (stresses[1] + 0.3 * 0.8) / 210e3
    case = f"""{STEEL} loads = ( {{ on = "xmin"; pressure = 1; }} );
        supports = ( {{ on = ("ymin", "ymax", "zmin", "zmax"); kind = "symmetry"; }} );"""
    mesh = ring(kind, order, (layers, 16), lambda x: 100 + 100 * x, 20)
    limits = f"{stress_limits(0.99 * peak)}, {{ max_displacement = {0.995 * widening}; }}"
    assert "pass" not in verdicts(judge(estimate, case, mesh, limits))


HOLED = f"""{STEEL} supports = ( {{ on = ("ymin", "ymax", "zmin"); kind = "symmetry"; }} );
    loads = ( {{ on = "xmax"; traction = ("x / 20", 0, 0); }} );"""


@pytest.mark.parametrize("kind, order", SHAPES)
def test_the_bar_covers_the_peak_at_a_hole(estimate, kind, order):
    """Kirsch's factor of 3; the plate's width adds 0.5%."""
    mesh = ring(kind, order, (6, 8), lambda x: 20**x, 0.05)
    assert_covers(judge(estimate, HOLED, mesh, stress_limits(100))["limits"][0], 3.015)


@pytest.mark.parametrize("kind", ["hex", "wedge"])
def test_a_quarter_of_a_hole_with_two_facets_has_no_sharp_corner(estimate, kind):
    run = estimate(HOLED, ring(kind, 1, (6, 2), lambda x: 20**x, 0.05))
    assert not run.result["hot_spots"][0]["singular"] and doubts(run.report) == ["coarse_mesh"]


@pytest.mark.parametrize("kind", ["hex", "wedge", "pyramid"])
def test_a_resolved_hole_raises_no_doubt(estimate, kind):
    run = estimate(HOLED, ring(kind, 2, (16, 10), lambda x: 20**x, 0.05))
    spot = run.result["hot_spots"][0]
    assert spot["von_mises"] == approx(3.015, rel=0.01) and not spot["singular"]
    assert doubts(run.report) == []


@pytest.mark.parametrize("kind, order", [*HEXAHEDRA, ("wedge", 2), ("pyramid", 2)])
def test_a_cantilever_one_element_thick_is_judged_by_beam_theory(estimate, kind, order):
    limits = f"{stress_limits(135, 97)}, {{ max_displacement = 0.35; }}"
    report = judge(estimate, BENT, solids.box(kind, (100, 10, 10), (10, 1, 1), order), limits)
    stress, _, travel = report["limits"]
    assert stress["singular"] and stress["value"] == approx(100, rel=0.05)
    assert_covers(travel, 0.3175)
    assert verdicts(report)[::2] == ["pass", "pass"] and verdicts(report)[1] != "pass"


@pytest.mark.parametrize("kind", ["wedge", "pyramid"])
def test_elements_that_lock_in_bending_pass_nothing(estimate, kind):
    """Beam theory gives 100 and 31.75."""
    case = CLAMPED + 'loads = ( { on = "xmax"; force = (0, 0, 16.6667); } );'
    limits = f"{stress_limits(95)}, {{ max_displacement = 30; }}"
    report = judge(estimate, case, solids.box(kind, (1000, 10, 10), (10, 1, 1)), limits)
    assert verdicts(report) == ["undecided", "undecided"]


@pytest.mark.parametrize(
    "kind, cells, poisson, doubt",
    [
        ("hex", (1, 1, 1), 0.3, "spanned_member"),
        ("hex", (1, 2, 2), 0.3, "spanned_member"),
        ("wedge", (1, 1, 1), 0.3, "spanned_member"),
        ("wedge", (4, 1, 1), 0.3, "locking"),
        ("wedge", (12, 2, 2), 0.49, "locking"),
        ("pyramid", (2, 1, 1), 0.49, "locking"),
    ],
)
def test_linear_elements_that_miss_bending_raise_a_doubt(estimate, kind, cells, poisson, doubt):
    """Beam theory gives 0.3 and 5e-5."""
    case = f"""materials = ( {{ young = 1e6; poisson = {poisson}; }} );
        supports = ( {{ on = "xmin"; }} ); loads = ( {{ on = "xmax"; force = (0, 1, 0); }} );"""
    limits = f"{stress_limits(0.28)}, {{ max_displacement = 4.5e-5; }}"
    report = judge(estimate, case, solids.box(kind, (50, 10, 10), cells), limits)
    assert verdicts(report) == ["undecided", "undecided"] and doubt in doubts(report)


def strip(width, lean):
    """100 long and 2 thick. The ends of its ten hexahedra lean to and fro."""

    def taper(x, y, z):
        return x + lean * (z - 1) * np.cos(np.pi * x / 10) * (abs(x - 50) < 49), y, z

    return solids.box("hex", (100, width, 2), (10, 2, 1)).mapped(taper)


def cantilever_verdicts(estimate, mesh, poisson, width, thickness, excess):
    """Its length is 100. Beam theory breaks each bound by the factor `excess`."""
    rigidity = 1e6 * width * thickness**3 / 12
    frequency = 0.5596e-4 * np.sqrt(rigidity / (width * thickness))
    euler = np.pi**2 * rigidity / 4e4
    push = excess * euler
    case = f"""materials = ( {{ young = 1e6; poisson = {poisson}; density = 1; }} );
        supports = ( {{ on = "xmin"; }} );
        load_cases = ( {{ name = "rings"; analysis = "modal"; modes = 1; }},
            {{ name = "buckles"; analysis = "buckling"; modes = 1;
               loads = ( {{ on = "xmax"; force = ({-euler}, 0, 0); }} ); }},
            {{ name = "stands"; loads = ( {{ on = "xmax"; force = ({-push}, 0, 0); }} ); }}
        );"""
    limits = f"""{{ min_frequency = {excess * frequency}; }}, {{ min_buckling_factor = {excess}; }},
        {{ max_von_mises = 1e6; cases = "stands"; }}"""
    return verdicts(judge(estimate, case, mesh, limits))


@pytest.mark.parametrize("width, lean", [(10, 1), (10, 0.35), (2.2, 0.09)])
def test_tapered_linear_hexahedra_pass_no_mode(estimate, width, lean):
    assert (
        cantilever_verdicts(estimate, strip(width, lean), 0.3, width, 2, 1.1) == ["undecided"] * 3
    )


def test_linear_hexahedra_with_little_taper_pass(estimate):
    assert cantilever_verdicts(estimate, strip(10, 0.01), 0.3, 10, 2, 0.5) == ["pass"] * 3


@pytest.mark.parametrize("poisson, cells", [(0.4999, (20, 3, 3)), (0.499, (4, 2, 2))])
def test_linear_tetrahedra_that_lock_pass_no_mode(estimate, poisson, cells):
    mesh = meshes.box((100, 6, 6), cells)
    assert cantilever_verdicts(estimate, mesh, poisson, 6, 6, 1.1) == ["undecided"] * 3


def test_the_structural_stress_in_a_curved_wall(estimate):
    """A bush whose bore is turned by u has a shear stress of 2 G u b^2 / (a (b^2 - a^2)) there."""
    case = """materials = ( { young = 2.6; poisson = 0.3; } );
        supports = ( { on = "xmax"; }, { on = ("zmin", "zmax"); fix = "z"; },
            { on = ("xmin", "ymin", "ymax"); kind = "cylindrical"; axis = (0, 0, 1); at = (0, 0, 0);
              fix = "radial"; },
            { on = "xmin"; kind = "cylindrical"; axis = (0, 0, 1); at = (0, 0, 0);
              fix = "tangential"; move = (0, 0.3, 0); } );"""
    mesh = ring("hex", 2, (3, 8), lambda x: 20 + 10 * x, 30)
    limit = judge(estimate, case, mesh, stress_limits(0.5))["limits"][0]
    assert limit["value"] == approx(0.054 * np.sqrt(3), rel=0.25) and limit["verdict"] == "pass"


def test_a_member_that_one_linear_element_spans_passes_no_frequency(estimate):
    """Beam theory gives 0.0404."""
    case = """materials = ( { young = 1e6; poisson = 0.3; density = 1; } );
        supports = ( { on = "xmin"; } ); analysis = "modal"; modes = 2;"""
    mesh = solids.box("wedge", (200, 10, 10), (1, 1, 1))
    report = judge(estimate, case, mesh, "{ min_frequency = 0.05; }")
    assert verdicts(report) == ["undecided"] and "spanned_member" in doubts(report)


@pytest.mark.parametrize("kind", ["hex", "wedge", "pyramid"])
def test_one_linear_element_suffices_for_a_bar_in_tension(estimate, kind):
    case = f"""{STEEL} supports = ( {{ on = ("xmin", "ymin", "zmin"); kind = "sliding"; }} );
        loads = ( {{ on = "xmax"; pressure = -100; }} );"""
    report = judge(estimate, case, solids.box(kind, (50, 10, 10), (1, 1, 1)), stress_limits(101))
    assert verdicts(report) == ["pass"] and doubts(report) == []


@pytest.mark.parametrize("kind, order", [*HEXAHEDRA, ("wedge", 2)])
def test_a_re_entrant_corner_is_singular(estimate, kind, order):
    """A bar steps from a depth of 20 to 10, where beam theory gives 100."""
    mesh = solids.box(kind, (80, 20, 5), (16, 4, 1), order)
    kept = [
        cell
        for cell in mesh.cells
        if not (mesh.points[list(cell)].mean(axis=0)[:2] > (30, 10)).all()
    ]
    mesh = solids.Solids(mesh.points, kept, {"body": np.arange(len(kept))}, {}, mesh.middles)
    case = CLAMPED + "loads = ( { on = { x = 80; }; force = (0, -166.667, 0); } );"
    welded = stress_limits(160, more="except = { singular = true; };")
    report = judge(estimate, case, mesh, f"{stress_limits(160)}, {welded}")
    assert verdicts(report) == ["undecided", "pass"] and "sharp_corner" in doubts(report)
    assert report["limits"][0]["value"] == approx(100, rel=0.1)


@pytest.mark.parametrize("kind, order", HEXAHEDRA)
@pytest.mark.parametrize(
    "clamps, pressure, expected",
    [('"xmin"', 0.003, []), ('("xmin", "xmax")', 0.2, ["large_displacement"])],
)
def test_only_a_strip_that_must_stretch_is_beyond_linear_theory(
    estimate, kind, order, clamps, pressure, expected
):
    """The cantilever deflects by twice its thickness, and the clamped strip by three times."""
    case = f"""{STEEL} supports = ( {{ on = {clamps}; }} );
        loads = ( {{ on = "zmax"; pressure = {pressure}; }} );"""
    mesh = solids.box(kind, (200, 10, 2), (20, 1, 1), order)
    assert doubts(judge(estimate, case, mesh, "{ max_displacement = 50; }")) == expected


@pytest.mark.parametrize("kind, order", HEXAHEDRA)
def test_the_bar_covers_the_temperature_of_a_pipe_one_element_thick(estimate, kind, order):
    case = """analysis = "heat"; materials = ( { conductivity = 1; } );
        thermal = ( { on = "xmin"; flux = 1; }, { on = "xmax"; temperature = 0; } );"""
    mesh = ring(kind, order, (1, 16), lambda x: 1 + 2 * x, 1)
    assert_covers(judge(estimate, case, mesh, "{ max_temperature = 9; }")["limits"][0], np.log(3))
