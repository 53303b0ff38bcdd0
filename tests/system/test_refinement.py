"""From a CAD file to converged values, with no settings for the mesh."""

import numpy as np
import pytest
from cad_parts import CUT, cad_cache, write_parts  # noqa: F401
from pytest import approx


def wedge(corners, arcs=""):
    """A sixteenth of a turn about the y axis, of a section through these (r, y)."""
    count = len(corners)
    points = "".join(f"Point({i + 1}) = {{{r}, {y}, 0}};" for i, (r, y) in enumerate(corners))
    lines = "".join(f"Line({i + 1}) = {{{i + 1}, {(i + 1) % count + 1}}};" for i in range(count))
    return f"""{points}{lines} Curve Loop(1) = {{1:{count}}}; Plane Surface(1) = {{1}}; {arcs}
        Extrude {{{{0, 1, 0}}, {{0, 0, 0}}, Pi / 8}} {{ Surface{{1}}; }}"""


def shoulder(radius):
    """From 40 to 30 in diameter."""
    corners = [(0, -80), (20, -80), (20, 0), (15 + radius, 0), (15 + radius, radius)]
    fillet = f"""Disk(9) = {{{15 + radius}, {radius}, 0, {radius}}};
        BooleanDifference{{ Surface{{1}}; Delete; }}{{ Surface{{9}}; Delete; }}"""
    return wedge([*corners, (15, radius), (15, 80), (0, 80)], fillet)


PARTS = {
    "shoulder.step": shoulder(3),
    "step.step": wedge([(0, -80), (20, -80), (20, 0), (15, 0), (15, 80), (0, 80)]),
    "cone.step": wedge([(0, -80), (20, -80), (20, -28), (15, 0), (15, 80), (0, 80)]),
    "counterbore.step": """Cylinder(1) = {0, -50, 0, 0, 100, 0, 20};
        Cylinder(2) = {0, -50, 0, 0, 50, 0, 10}; Cylinder(3) = {0, 0, 0, 0, 50, 0, 16};
        BooleanDifference{ Volume{1}; Delete; }{ Volume{2, 3}; Delete; }""",
    "cavity.step": "Box(1) = {0, 0, 0, 40, 40, 40}; Sphere(9) = {0, 0, 0, 2};" + CUT,
    "bar.step": "Box(1) = {0, 0, 0, 400, 10, 4};",
    "block.step": "Box(1) = {0, 0, 0, 20, 10, 20}; Box(2) = {0, 10, 0, 20, 10, 20};",
    "scratch.step": "Box(1) = {0, 0, 0, 100, 20, 3}; Cylinder(9) = {50, 20.49, -1, 0, 0, 5, 0.5};"
    + CUT,
    "ellipse.step": "Box(1) = {0, 0, 0, 100, 100, 3}; Disk(50) = {0, 0, -1, 10, 1};"
    "tool() = Extrude {0, 0, 5} { Surface{50}; };"
    "BooleanDifference{ Volume{1}; Delete; }{ Volume{tool(1)}; Delete; }",
    "pipe.step": wedge([(2, 0), (50, 0), (50, 20), (2, 20)]),
}
STEEL = """units = "mm-t-s";
    materials = ( { young = 210e3; poisson = 0.3; density = 7.85e-9; conductivity = 50; } );"""
SLANT = f"{{ face_at = ({5 * np.cos(np.pi / 8)}, 10, {-5 * np.sin(np.pi / 8)}); }}"
PULLED = f"""{STEEL}
    supports = ( {{ on = {{ z = 0; }}; kind = "sliding"; }}, {{ on = {SLANT}; kind = "sliding"; }},
                 {{ on = {{ y = -80; }}; kind = "sliding"; }} );
    loads = ( {{ on = {{ y = 80; }}; pressure = -100; }} );"""
SHOULDER_PEAK = 184.3  # from a converged axisymmetric run of CalculiX
CLAMPED = STEEL + "supports = ( { on = { x = 0; }; } );"


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return write_parts(tmp_path_factory.mktemp("parts"), PARTS)


def unknowns(run):
    return [each["dofs"] for each in run.report["refinements"]]


def doubts(run):
    return [doubt["kind"] for doubt in run.report["doubts"]]


def test_a_fillets_peak_converges_on_the_true_surface(solve, parts):
    run = solve(PULLED, parts / "shoulder.step")
    spot = run.result["hot_spots"][0]
    assert not spot["singular"] and not doubts(run) and not run.report["warnings"]
    assert abs(spot["von_mises"] / SHOULDER_PEAK - 1) <= spot["error"] <= 0.02
    assert unknowns(run) == sorted(unknowns(run)) and unknowns(run)[-1] == len(run.vtu.points) * 3
    x, y, z = run.vtu.points.T
    off = np.hypot(np.hypot(x, z) - 18, y - 3) - 3
    on_fillet = (abs(off) < 3e-3) & (np.hypot(x, z) < 17.5) & (y < 2.5)
    assert on_fillet.sum() > 50 and abs(off[on_fillet]).max() < 6e-4


@pytest.mark.parametrize("accuracy", [0.05, 0.005])
def test_a_cavity_meets_the_accuracy(fesolve, parts, accuracy):
    """Southwell and Gough: 2.0455 along the load, and 0.1364 round the equator."""
    case = f"""{STEEL} accuracy = {accuracy};
        supports = ( {{ on = ({{ x = 0; }}, {{ y = 0; }}, {{ z = 0; }}); kind = "sliding"; }} );
        loads = ( {{ on = {{ z = 40; }}; pressure = -1; }} );
        probes = ( {{ name = "pole"; at = (0, 0, 2); }} );"""
    run = fesolve.solve(case, parts / "cavity.step")
    peak = np.sqrt(2.0455**2 - 2.0455 * 0.1364 + 0.1364**2)
    assert run.result["max_von_mises"] == approx(peak, rel=accuracy)
    assert run.result["probes"]["pole"]["von_mises"] == approx(0.6818, abs=accuracy * peak)


@pytest.mark.parametrize("part", ["step", "cone"])
def test_a_sharp_corner_is_reported_and_not_chased(fesolve, parts, part):
    """The cone meets the shaft at 10 degrees."""
    run = fesolve.solve(PULLED, parts / f"{part}.step")
    spot = run.result["hot_spots"][0]
    assert spot["singular"] and abs(spot["position"][1]) < 5
    assert unknowns(run)[-1] < 3 * unknowns(run)[0]


@pytest.mark.parametrize("keys", ["", "mesh_size = 6;"])
def test_the_wall_of_a_bore_is_no_notch_beside_a_sharp_step(fesolve, parts, keys):
    """Williams: the stress is unbounded at the corner, though its highest node is on the wall."""
    case = f"""{STEEL} {keys} supports = ( {{ on = {{ y = -50; }}; }} );
        loads = ( {{ on = {{ y = 50; }}; pressure = -100; }} );"""
    spots = fesolve.solve(case, parts / "counterbore.step").result["hot_spots"]
    assert abs(spots[0]["position"][1]) < 5 and spots[0]["singular"]


@pytest.mark.parametrize("share, status", [(0.99, 4), (1.01, 0)])
def test_refinement_goes_on_until_a_limit_is_decided(fesolve, parts, share, status):
    case = PULLED + f"limits = ( {{ max_von_mises = {share * SHOULDER_PEAK}; }} );"
    run = fesolve.solve(case, parts / "shoulder.step", status=status)
    assert run.report["verdict"] == ("fail" if status else "pass")


def test_the_budget_ends_refinement_with_results_and_a_doubt(fesolve, parts):
    run = fesolve.solve(PULLED + "accuracy = 0.001; max_dofs = 30000;", parts / "shoulder.step")
    assert doubts(run) == ["unconverged"] and 15000 < run.report["dofs"] <= 30000
    spot = run.result["hot_spots"][0]
    assert spot["von_mises"] == approx(SHOULDER_PEAK, rel=0.01) and spot["error"] > 0.001


def test_the_last_mesh_comes_from_the_cache(fesolve, parts, tmp_path):
    case, env = PULLED + "accuracy = 0.01;", {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def outcome():
        run = fesolve.solve(case, parts / "shoulder.step", env=env)
        times = [each["seconds"] for each in run.report["refinements"]]
        return run.path(".vtu").read_bytes(), unknowns(run), 0 in times

    first, again = outcome(), outcome()
    (kept,) = (tmp_path / "cache" / "fesolve").glob("*.refined")
    kept.write_bytes(kept.read_bytes()[:-100])
    assert again == (*first[:2], True) and outcome() == (*first[:2], False)


def test_every_load_case_settles_and_is_written_once(fesolve, parts):
    cases = """load_cases = ( { name = "warm"; loads = ( { temperature_change = 50; } ); },
        { name = "pull"; loads = ( { on = { y = 80; }; pressure = -100; } ); } );
        combinations = ( { name = "both"; factors = { warm = 1; pull = 2; }; } );"""
    case = PULLED.split("loads")[0].replace("poisson", "expansion = 1e-5; poisson") + cases
    run = fesolve.solve(case, parts / "shoulder.step", "--format", "vtu,gid,csv")
    peaks = [result["max_von_mises"] / SHOULDER_PEAK for result in run.report["results"]]
    assert peaks == approx([0, 1, 2], rel=0.02, abs=1e-4)
    assert run.path(".post.res").read_text().count('"displacement"') == 3
    assert not list(fesolve.folder.glob(".*draft*"))


@pytest.mark.cpu_suffices
def test_a_cantilevers_frequencies_converge(solve, parts):
    run = solve(
        CLAMPED + 'analysis = "modal"; modes = 4; mesh_size = 60; refine = true;',
        parts / "bar.step",
    )
    per_depth = np.sqrt(210e3 / 7.85e-9 / 12) / (2 * np.pi * 400**2)
    expected = per_depth * np.array([3.516 * 4, 3.516 * 10, 22.034 * 4, 22.034 * 10])
    assert run.report["frequencies"] == approx(expected, rel=0.02)


def test_eulers_load_and_a_tips_deflection_converge(fesolve, parts):
    case = f"""{CLAMPED} mesh_size = 12; refine = true; accuracy = 0.01;
        probes = ( {{ name = "tip"; at = (400, 5, 2); }} );
        load_cases = (
          {{ name = "bend"; loads = ( {{ on = {{ x = 400; }}; force = (0, 0, 1); }} ); }},
          {{ name = "press"; analysis = "buckling"; modes = 1;
             loads = ( {{ on = {{ x = 400; }}; force = (-1, 0, 0); }} ); }} );"""
    run = fesolve.solve(case, parts / "bar.step")
    rigidity = 210e3 * 10 * 4**3 / 12
    assert run.result["max_displacement"] == approx(400**3 / 3 / rigidity, rel=0.012)
    assert run.report["buckling_factors"] == approx([np.pi**2 * rigidity / 800**2], rel=0.012)


def test_the_temperature_at_a_narrow_bore_converges(fesolve, parts):
    case = f"""{STEEL} analysis = "heat"; accuracy = 0.002;
        thermal = ( {{ on = {{ face_at = (1.9616, 10, -0.3902); }}; flux = 1000; }},
                    {{ on = {{ face_at = (49.039, 10, -9.7545); }}; temperature = 0; }} );"""
    run = fesolve.solve(case, parts / "pipe.step")
    assert run.result["max_temperature"] == approx(1000 * 2 / 50 * np.log(25), rel=0.002)


MIRRORED = """units = "mm-t-s"; materials = ( { young = 210e3; poisson = 0; } ); accuracy = 0.04;
    supports = ( { on = ({ x = 0; }, { y = 0; }, { z = 0; }); kind = "sliding"; } );"""


def test_a_shallow_scratch_is_found(fesolve, parts):
    """Under a gentle surface y(x) the stress rises by 2 H[y'], which for this arc is 4 t / pi."""
    case = MIRRORED + "loads = ( { on = { x = 100; }; pressure = -1; } );"
    run = fesolve.solve(case, parts / "scratch.step")
    assert run.result["max_von_mises"] == approx(1 + 4 * np.arccos(0.98) / np.pi, rel=0.04)


def test_the_tip_of_a_slim_ellipse_has_inglis_stress(fesolve, parts):
    case = MIRRORED + "loads = ( { on = { y = 100; }; pressure = -1; } );"
    run = fesolve.solve(case, parts / "ellipse.step")
    assert run.result["max_von_mises"] == approx(21, rel=0.05) and not doubts(run)


def test_a_small_spot_of_heat_is_found(fesolve, parts):
    """A Gaussian flux q on a half-space heats its middle by q r sqrt(pi) / 2 k."""
    case = f"""{STEEL} analysis = "heat"; bonded = true;
        thermal = ( {{ on = {{ y = 20; }}; flux = "5e4 * exp(-((x - 9)^2 + (z - 11)^2) / 0.01)"; }},
                    {{ on = {{ y = 0; }}; temperature = 0; }}, {{ source = 20; }} );"""
    run = fesolve.solve(case, parts / "block.step")
    expected = 5e4 * 0.1 * np.sqrt(np.pi) / 100 + (20 * 20**2 / 2 + 5e4 * np.pi * 0.01 / 20) / 50
    assert run.result["max_temperature"] == approx(expected, rel=0.02)


def test_the_edge_of_a_pressure_is_not_chased(fesolve, parts):
    case = f"""{STEEL} bonded = true; supports = ( {{ on = {{ y = 0; }}; }} );
        loads = ( {{ on = {{ box = ((6, 19.9, 6), (12, 20.1, 13)); }}; pressure = 10; }} );"""
    run = fesolve.solve(case, parts / "block.step")
    assert not doubts(run) and unknowns(run)[-1] < 300e3
    assert run.result["max_von_mises"] == approx(7, rel=0.2)  # Love: 0.7 p under a square


def test_a_point_load_is_not_chased(fesolve, parts):
    case = CLAMPED + "loads = ( { on = { near = (400, 0, 0); }; force = (0, 0, 1); } );"
    run = fesolve.solve(case, parts / "bar.step")
    assert not doubts(run) and unknowns(run)[-1] < 100e3


def test_the_passes_find_a_singularity_that_the_geometry_does_not_show(fesolve, parts):
    """Where a sliding support ends on a flat face, as under a rigid punch."""
    case = f"""{STEEL} bonded = true; accuracy = 0.05;
        supports = ( {{ on = ({{ y = 0; }}, {{ z = 0; }}, {{ z = 20; }},
                              {{ box = ((0, 0, 0), (0, 10, 20)); }});
                        kind = "sliding"; }} );
        loads = ( {{ on = {{ x = 20; }}; pressure = 1; }} );"""
    run = fesolve.solve(case, parts / "block.step")
    spot = run.result["hot_spots"][0]
    assert spot["singular"] and spot["position"][:2] == approx([0, 10], abs=0.5)
    assert "unconverged" not in doubts(run)


@pytest.mark.parametrize(
    "keys, words",
    [
        ("accuracy = 2;", "for 2% write 0.02"),
        ("mesh_size = 5; max_dofs = 1e5;", "Add refine = true"),
        ("order = 1;", "quadratic elements"),
        ('refine = "yes";', "refine"),
        ("max_dofs = 0;", "max_dofs"),
    ],
)
def test_bad_settings_are_refused(fesolve, parts, keys, words):
    run = fesolve.solve(keys + PULLED, parts / "shoulder.step", status=2)
    assert "case.cfg:1: " in run.stderr and words in run.stderr
