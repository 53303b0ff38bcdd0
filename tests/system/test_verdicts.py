"""Pass, fail and undecided: error bars, singular spots, stability, and the doubts of statics."""

import csv

import meshes
import notches
import numpy as np
import pytest
from program import ROOT
from pytest import approx

STEEL = "materials = ( { young = 210e3; poisson = 0.3; density = 7.85e-9; } );\n"
CLAMPED = STEEL + "supports = ( { on = { x = 0; }; } );\n"
# Beam theory gives 100 at the clamp, and 0.3175 at the tip.
BENT = CLAMPED + "loads = ( { on = { x = 100; }; force = (0, 0, -166.667); } );\n"


def bar(cells=(20, 2, 2), size=(100, 10, 10)):
    return meshes.box(size, cells)


def judge(solve, case, mesh, limits, *options, **keywords):
    """The report, whose status, verdicts and `passed` must agree."""
    run = solve(f"{case} limits = ( {limits} );", mesh, *options, status=None, **keywords)
    report = run.report
    assert run.status == (0 if report["verdict"] == "pass" else 4), run.stderr
    for item in (report, *report["limits"]):
        assert item["passed"] == (item["verdict"] == "pass") and item["reason"]
    return report


def verdicts(report):
    return [limit["verdict"] for limit in report["limits"]]


def doubts(report):
    return [doubt["kind"] for doubt in report["doubts"]]


def stress_limits(*bounds, more=""):
    return ", ".join(f"{{ max_von_mises = {bound}; {more} }}" for bound in bounds)


def test_the_axisymmetric_model_gives_the_published_peaks(tmp_path):
    """Converged runs of CalculiX."""
    for notch, peak in zip(notches.NOTCHES, (184.3, 356)):
        assert notches.true_peak(tmp_path, notch) == approx(peak, rel=0.005)


@pytest.mark.parametrize("index, fineness", [(0, 2), (1, 0), (5, 0), (7, 1)])
@pytest.mark.cpu_suffices
def test_the_error_bar_of_a_notch_covers_its_peak(solve, tmp_path, index, fineness):
    notch = notches.NOTCHES[index]
    peak = notches.true_peak(tmp_path, notch)
    mesh = notches.mesh_quarter(tmp_path, notch, *notches.MESHES[fineness])
    report = judge(solve, notches.case(notch), mesh, stress_limits(0.99 * peak, 2 * peak, 50))
    spots = report["results"][0]["hot_spots"]
    assert not spots[0]["singular"]
    assert abs(peak / spots[0]["von_mises"] - 1) < spots[0]["error"]
    assert np.all(np.diff([spot["von_mises"] for spot in spots]) <= 0)
    assert verdicts(report)[0] != "pass" and verdicts(report)[1:] == ["pass", "fail"]


@pytest.mark.parametrize("index, fineness, expected", [(1, 0, ["coarse_mesh"]), (0, 2, [])])
@pytest.mark.cpu_suffices
def test_without_limits_an_unresolved_peak_is_a_doubt(solve, tmp_path, index, fineness, expected):
    notch = notches.NOTCHES[index]
    mesh = notches.mesh_quarter(tmp_path, notch, *notches.MESHES[fineness])
    run = solve(notches.case(notch), mesh)
    assert doubts(run.report) == expected and "verdict" not in run.report
    assert ("Doubt" in run.stdout) == bool(expected)


@pytest.mark.parametrize("cells", [(10, 1, 1), (20, 2, 2), (50, 5, 5)])
@pytest.mark.cpu_suffices
def test_at_a_clamp_the_structural_stress_decides_alone(solve, cells):
    report = judge(solve, BENT, bar(cells), stress_limits(115, 88))
    assert verdicts(report) == ["pass", "fail"] and doubts(report) == []
    assert report["limits"][0]["value"] == approx(100, rel=0.06)
    assert report["limits"][0]["singular"] and report["results"][0]["hot_spots"][0]["singular"]


@pytest.mark.cpu_suffices
def test_the_peak_under_a_point_load_is_not_judged(solve):
    """A beam of 40 on two lines, with 100 by beam theory."""
    case = f"""{STEEL}
        supports = ( {{ on = {{ x = 0; z = 0; }}; }}, {{ on = {{ x = 40; z = 0; }}; fix = "z"; }} );
        loads = ( {{ on = {{ near = (20, 5, 10); }}; force = (0, 0, -1666.67); }} );"""
    report = judge(solve, case, bar((24, 6, 6), (40, 10, 10)), stress_limits(150, 80))
    assert report["results"][0]["max_von_mises"] > 400
    assert verdicts(report) == ["pass", "fail"]


@pytest.mark.cpu_suffices
def test_the_face_opposite_a_point_load_keeps_its_peak(solve):
    """A quarter of a plate on four edges, for which Woinowsky-Krieger gives over 160."""
    case = f"""{STEEL} loads = ( {{ on = {{ x = 0; y = 0; z = 8; }}; force = (0, 0, -1000); }} );
        supports = ( {{ on = ("xmin", "ymin"); kind = "symmetry"; }},
                     {{ on = ({{ x = 100; z = 0; }}, {{ y = 100; z = 0; }}); fix = "z"; }} );"""
    report = judge(solve, case, bar((20, 20, 2), (100, 100, 8)), stress_limits(130))
    assert report["verdict"] != "pass" and report["limits"][0]["value"] > 130


@pytest.mark.cpu_suffices
def test_a_pad_near_a_clamp_keeps_its_peak(solve):
    """Under a small patch of pressure on a large body, von Mises stress passes half of it."""
    mesh = bar((12, 12, 12), (96, 96, 96)).with_surface(
        "pad", lambda x, y, z: (z == 96) & (abs(y - 48) < 9) & (abs(x - 24) < 9)
    )
    case = CLAMPED + 'loads = ( { on = "pad"; pressure = 500; } );'
    assert judge(solve, case, mesh, stress_limits(235))["limits"][0]["value"] > 250


@pytest.mark.cpu_suffices
def test_a_fillet_far_smaller_than_its_elements_does_not_pass(solve, tmp_path):
    notch = notches.Notch("shoulder", 20, 15, 0.05)
    peak = notches.true_peak(tmp_path, notch)
    mesh = notches.mesh_quarter(tmp_path, notch, 5, 6)
    report = judge(solve, notches.case(notch), mesh, stress_limits(0.85 * peak))
    assert report["limits"][0]["value"] < 0.4 * peak and report["verdict"] == "undecided"


@pytest.mark.cpu_suffices
def test_a_neck_is_judged_by_its_section(solve):
    """It carries 100, and the peaks at its corners are far higher."""
    mesh = meshes.join(
        left=meshes.box((12, 20, 20), (6, 10, 10), origin=(0, -6, -6)),
        neck=meshes.box((2, 8, 8), (1, 4, 4), origin=(12, 0, 0)),
        right=meshes.box((12, 20, 20), (6, 10, 10), origin=(14, -6, -6)),
    )
    case = CLAMPED + "loads = ( { on = { x = 26; }; force = (6400, 0, 0); } );"
    report = judge(solve, case, mesh, stress_limits(90, more="except = { singular = true; };"))
    assert report["results"][0]["max_von_mises"] > 150
    assert report["limits"][0]["value"] == approx(100, rel=0.25) and not report["passed"]


def test_a_material_without_a_strength_leaves_the_safety_factor_undecided(solve):
    mesh = (
        bar().with_volume("far", lambda x, y, z: x > 50).with_volume("near", lambda x, y, z: x < 50)
    )
    case = (
        BENT.replace(STEEL, "")
        + """materials = ( { on = "far"; young = 210e3; poisson = 0.3; },
        { on = "near"; young = 210e3; poisson = 0.3; yield_strength = 355; } );"""
    )
    limits = '{ min_safety_factor = 2; }, { min_safety_factor = 2; on = "near"; }'
    report = judge(solve, case, mesh, limits)
    assert verdicts(report) == ["undecided", "pass"] and doubts(report) == ["unknown_strength"]


def stepped_bar():
    """Of section 10 x 10, standing out of a block twice as wide and high."""
    return meshes.join(
        block=meshes.box((20, 20, 20), (8, 8, 8), origin=(0, -5, -5)),
        bar=meshes.box((30, 10, 10), (12, 4, 4), origin=(20, 0, 0)),
    )


@pytest.mark.cpu_suffices
def test_a_sharp_corner_leaves_more_than_a_third_undecided(solve):
    case = CLAMPED + "loads = ( { on = { x = 50; }; pressure = -100; } );"
    excepted = stress_limits(150, 80, more="except = { singular = true; };")
    listed = stress_limits(150, more="except = ({ singular = true; }, { x = 0; });")
    report = judge(
        solve, case, stepped_bar(), f"{stress_limits(400, 250, 80)}, {excepted}, {listed}"
    )
    assert verdicts(report) == ["pass", "undecided", "fail", "pass", "fail", "pass"]
    assert report["verdict"] == "fail" and doubts(report) == ["sharp_corner"]
    assert report["doubts"][0]["position"][0] == approx(20)
    assert report["results"][0]["hot_spots"][0]["singularity"] == "a sharp corner"


@pytest.mark.cpu_suffices
def test_stress_along_a_sharp_corner_is_not_raised(solve):
    """A tee in tension."""
    mesh = meshes.join(
        flange=meshes.box((120, 30, 10), (24, 6, 2), origin=(0, -10, 0)),
        web=meshes.box((120, 10, 20), (24, 2, 4), origin=(0, 0, 10)),
    )
    case = CLAMPED + "loads = ( { on = { x = 120; }; pressure = -100; } );"
    assert judge(solve, case, mesh, stress_limits(140))["verdict"] == "pass"


@pytest.mark.cpu_suffices
def test_a_stub_too_short_for_the_extrapolation_is_still_judged(solve):
    """Its section carries 100, and the block beside it far less."""
    mesh = meshes.join(
        block=meshes.box((40, 50, 50), (8, 10, 10), origin=(0, -20, -20)),
        stub=meshes.box((5, 10, 10), (1, 2, 2), origin=(40, 0, 0)),
    )
    case = CLAMPED + "loads = ( { on = { x = 45; }; pressure = -100; } );"
    limit = stress_limits(95, more="except = { singular = true; };")
    assert judge(solve, case, mesh, limit)["verdict"] != "pass"


@pytest.mark.parametrize("young, expected", [(70e3, "undecided"), (205e3, "pass")])
@pytest.mark.cpu_suffices
def test_a_corner_between_unlike_materials_is_singular(solve, young, expected):
    mesh = bar((16, 4, 4), (40, 10, 10)).with_volume("far", lambda x, y, z: x > 20)
    mesh = mesh.with_volume("near", lambda x, y, z: x < 20)
    case = f"""
        materials = ( {{ on = "near"; young = 210e3; poisson = 0.3; }},
                      {{ on = "far"; young = {young}; poisson = 0.3; }} );
        supports = ( {{ on = "xmin"; }} ); loads = ( {{ on = "xmax"; pressure = -100; }} );"""
    assert judge(solve, case, mesh, stress_limits(200))["verdict"] == expected


def test_singular_goes_with_no_other_condition(fesolve):
    limits = stress_limits(1, more="except = { singular = true; x = 0; };")
    run = fesolve.solve(f"{BENT} limits = ( {limits} );", bar(), status=2)
    assert "case.cfg:4: `singular` goes with no other condition" in run.stderr


EULER = np.pi**2 * 210e3 * 10**4 / 12 / (2 * 400) ** 2


def strut(share, across=0, more=""):
    """A cantilever of 400 under a share of Euler's load."""
    force = (-share * EULER, 0, across)
    return CLAMPED + f"loads = ( {{ on = {{ x = 400; }}; force = {force}; }} ); {more}"


def column(cells=(16, 1, 1)):
    return bar(cells, (400, 10, 10))


@pytest.mark.parametrize("analysis", ["static", "buckling"])
@pytest.mark.parametrize("limit", ["max_von_mises = 200", "max_displacement = 10"])
def test_a_result_that_is_unstable_fails(solve, analysis, limit):
    more = f'analysis = "{analysis}";'
    report = judge(solve, strut(1.25, more=more), column(), f"{{ {limit}; }}")
    assert report["verdict"] == "fail" and "buckles" in report["reason"]
    assert doubts(report) == ["unstable"] and "0.8" in report["reason"]
    assert judge(solve, strut(0.8, more=more), column(), f"{{ {limit}; }}")["verdict"] == "pass"


def test_half_a_strut_buckles_across_its_plane_of_symmetry(solve):
    """The whole is 10 thick in y, and 30 in z."""
    case = f"""{STEEL} supports = ( {{ on = "xmin"; }}, {{ on = "ymin"; kind = "symmetry"; }} );
        loads = ( {{ on = "xmax"; force = ({-1.25 * 1.5 * EULER}, 0, 0); }} );"""
    report = judge(solve, case, bar((16, 1, 2), (400, 5, 30)), stress_limits(200))
    assert report["verdict"] == "fail" and "buckles" in report["reason"]


def test_a_combination_is_tested_for_stability_as_a_whole(solve):
    load = f'loads = ( {{ on = "xmax"; force = ({-0.4 * EULER}, 0, 0); }} );'
    case = f"""{CLAMPED} load_cases = ( {{ name = "a"; {load} }}, {{ name = "b"; {load} }} );
        combinations = ( {{ name = "light"; factors = {{ a = 1; b = 1; }}; }},
                         {{ name = "heavy"; factors = {{ a = 1.5; b = 1.5; }}; }} );"""
    limits = [stress_limits(200, more=f'cases = "{name}";') for name in ("light", "heavy")]
    assert verdicts(judge(solve, case, column(), ", ".join(limits))) == ["pass", "fail"]


@pytest.mark.parametrize("share", [0.15, 0.6])
def test_a_strut_bends_further_than_linear_theory_says(solve, share):
    """A beam-column's moment is F tan(kL) / k, and its deflection F (tan kL - kL) / (P k)."""
    angle, force = np.pi / 2 * np.sqrt(share), 20
    stress = share * EULER / 100 + force * 400 * np.tan(angle) / angle / (1000 / 6)
    travel = force * 400 * (np.tan(angle) / angle - 1) / (share * EULER)
    limits = f"{stress_limits(0.98 * stress)}, {{ max_displacement = {0.98 * travel}; }}"
    report = judge(solve, strut(share, force), column((40, 2, 2)), limits)
    assert all(limit["value"] < limit["limit"] for limit in report["limits"])
    assert verdicts(report) == ["undecided"] * 2


def beside_a_pulled_block(mesh, case):
    """The block holds nearly all of the strain energy, and has no error."""
    both = meshes.join(part=mesh, block=meshes.box((100, 100, 100), origin=(0, 200, 0)))
    pull = '{ on = "block.xmax"; pressure = -150; }, '
    return case.replace("loads = ( ", "loads = ( " + pull), both


@pytest.mark.cpu_suffices
def test_a_loaded_block_does_not_hide_the_bending_of_a_strut(solve):
    angle = np.pi / 2 * np.sqrt(0.8)
    travel = 20 * 400 * (np.tan(angle) / angle - 1) / (0.8 * EULER)
    case, mesh = beside_a_pulled_block(column(), strut(0.8, 20))
    limit = f'{{ on = "part"; max_displacement = {0.9 * travel}; }}'
    assert judge(solve, case, mesh, limit)["verdict"] == "undecided"


@pytest.mark.cpu_suffices
def test_a_loaded_block_does_not_hide_the_stiffness_of_a_coarse_tab(solve):
    case, mesh = beside_a_pulled_block(column(), strut(0, 20, "order = 1;"))
    travel = 20 * 400**3 / (3 * 210e3 * 10**4 / 12)
    report = judge(solve, case, mesh, f'{{ on = "part"; max_displacement = {0.9 * travel}; }}')
    assert report["limits"][0]["value"] < 0.2 * travel and report["verdict"] == "undecided"


@pytest.mark.cpu_suffices
def test_a_thin_strip_of_stiff_elements_is_not_taken_for_stable(solve):
    """Euler's load is 2.16."""
    case = CLAMPED + 'order = 1; loads = ( { on = "xmax"; force = (-4, 0, 0); } );'
    report = judge(solve, case, bar((40, 2, 1), (1000, 50, 1)), stress_limits(200))
    assert report["verdict"] == "undecided" and "buckling" in report["reason"]


def test_an_ingredient_may_buckle(solve):
    case = f"""{CLAMPED}
        combinations = ( {{ name = "both"; factors = {{ push = 1; pull = 1; }}; }} );
        load_cases = (
          {{ name = "push"; loads = ( {{ on = "xmax"; force = ({-1.2 * EULER}, 0, 0); }} ); }},
          {{ name = "pull"; loads = ( {{ on = "xmax"; force = ({0.7 * EULER}, 0, 0); }} ); }} );"""
    report = judge(solve, case, column(), stress_limits(200))
    assert report["verdict"] == "pass" and doubts(report) == ["unstable"]


def test_a_stress_without_its_preload_does_not_pass(solve):
    """Each load gives 150."""
    load = 'loads = ( { on = "xmax"; force = (-15e3, 0, 0); } );'
    case = f"""{CLAMPED} analysis = "buckling"; modes = 1;
        load_cases = ( {{ name = "a"; {load} }}, {{ name = "b"; preload = "a"; {load} }} );"""
    report = judge(solve, case, bar((6, 2, 2), (30, 10, 10)), stress_limits(235))
    assert report["verdict"] == "undecided" and doubts(report) == ["preload_left_out"]


def test_a_moderate_second_order_effect_passes_with_a_wide_margin(solve):
    report = judge(solve, strut(0.3, 20), column(), stress_limits(235))
    assert report["verdict"] == "pass" and doubts(report) == []


def test_stiff_elements_decide_no_buckling_factor(solve):
    more = 'order = 1; analysis = "buckling"; modes = 1;'
    limits = f"{{ min_buckling_factor = 3; }}, {stress_limits(1e4)}"
    report = judge(solve, strut(1.1, more=more), column(), limits)
    assert report["limits"][0]["value"] > 3 and verdicts(report) == ["undecided"] * 2
    assert doubts(report) == ["locking", "coarse_mesh"]


@pytest.mark.parametrize("order, cells, widest", [(2, 10, 0.03), (1, 30, 0.45)])
def test_the_error_bar_of_a_frequency_covers_it(solve, order, cells, widest):
    """Euler and Bernoulli's cantilever, less 0.2% for shear and rotary inertia."""
    exact = 0.998 * 1.8751**2 / (2 * np.pi * 200**2) * np.sqrt(210e3 * 100 / 12 / 7.85e-9)
    case = CLAMPED.replace("0.3", "0") + f'analysis = "modal"; modes = 2; order = {order};'
    mesh = bar((2 * cells, cells // 10, cells // 10), (200, 10, 10))
    for mode in solve(case, mesh).result["modes"]:
        assert 0 < 1 - exact / mode["frequency"] + 1e-3 < mode["error"] + 2e-3 < widest


@pytest.mark.parametrize("order, expected", [(1, ["undecided", "pass"]), (2, ["fail", "pass"])])
def test_the_error_bar_of_a_temperature_covers_it(solve, order, expected):
    """A source in a bar that is held at both ends gives q L^2 / 8k = 100 between two nodes."""
    case = f"""analysis = "heat"; order = {order}; materials = ( {{ conductivity = 1; }} );
        thermal = ( {{ on = ("xmin", "xmax"); temperature = 0; }}, {{ source = 8; }} );"""
    limits = "{ max_temperature = 99; }, { max_temperature = 130; }"
    assert verdicts(judge(solve, case, bar((5, 1, 1), (10, 1, 1)), limits)) == expected


def plate(pressure):
    """A quarter of a clamped square plate of 200 x 200 x 4."""
    return f"""{STEEL} loads = ( {{ on = "zmax"; pressure = {pressure}; }} );
        supports = ( {{ on = ("xmax", "ymax"); }}, {{ on = "xmin"; kind = "symmetry"; }},
                     {{ on = "ymin"; kind = "symmetry"; }} );"""


@pytest.mark.cpu_suffices
def test_a_plate_that_deflects_by_its_thickness_is_beyond_linear_theory(solve):
    """It deflects by 1.6 times the pressure."""
    mesh = meshes.box((100, 100, 4), (6, 6, 1))
    for pressure, is_large in (0.25, False), (5, True):
        run = solve(plate(pressure), mesh, linear=False)
        assert (run.result["large_displacement"], doubts(run.report)) == (is_large, [])
    run = solve(plate(5), mesh, "-q")
    assert doubts(run.report) == ["large_displacement"] and run.stderr.startswith("doubt: ")
    limits = "{ max_displacement = 100; }, { max_displacement = 6; }"
    assert verdicts(judge(solve, plate(5), mesh, limits)) == ["undecided"] * 2


@pytest.mark.parametrize("far_end, expected", [("yz", []), ("xyz", ["large_displacement"])])
def test_a_strip_stretches_only_between_ends_that_cannot_come_closer(solve, far_end, expected):
    case = f"""{STEEL} loads = ( {{ on = "zmax"; pressure = 0.8; }} );
        supports = ( {{ on = "xmin"; }}, {{ on = "xmax"; fix = "{far_end}"; }} );"""
    mesh = bar((16, 1, 1), (200, 12, 3))
    assert doubts(solve(case, mesh).report) == expected
    assert doubts(solve(case, mesh, linear=False).report) == []


@pytest.mark.parametrize("on", ['"xmax"', '"tip"'])
@pytest.mark.cpu_suffices
def test_a_cantilever_may_deflect_by_many_times_its_thickness(solve, on):
    """Its tip turns by 0.09 radians, with or without a rigid coupling there."""
    case = f"""{CLAMPED} loads = ( {{ on = {on}; force = (0, 0, -0.4); }} );"""
    if on == '"tip"':
        case += 'couplings = ( { name = "tip"; on = "xmax"; kind = "rigid"; } );'
    limits = f"{{ max_displacement = 13; }}, {stress_limits(115)}"
    report = judge(solve, case, bar((60, 2, 1), (200, 5, 1)), limits, linear=False)
    assert report["verdict"] == "pass" and doubts(report) == []


def test_an_ingredient_sets_no_verdict(solve):
    """Each case alone bends the strip too far, and together they nearly cancel."""
    case = f"""{STEEL} supports = ( {{ on = ("xmin", "xmax"); }} );
        load_cases = ( {{ name = "down"; loads = ( {{ on = "zmax"; pressure = 0.8; }} ); }},
                       {{ name = "up"; loads = ( {{ on = "zmin"; pressure = 0.76; }} ); }} );
        combinations = ( {{ name = "both"; factors = {{ down = 1; up = 1; }}; }} );"""
    mesh = bar((16, 1, 1), (200, 12, 3))
    report = judge(solve, case, mesh, "{ max_displacement = 15; }")
    assert report["verdict"] == "pass"
    assert [(d["case"], d["ingredient"]) for d in report["doubts"]] == [
        ("down", True),
        ("up", True),
    ]
    assert judge(solve, case, mesh, "{ max_displacement = 3; }")["verdict"] == "fail"
    named = '{ max_displacement = 15; cases = "up"; }'
    assert judge(solve, case, mesh, named)["verdict"] == "undecided"


@pytest.mark.parametrize(
    "poisson, order, expected", [(0.49, 1, []), (0.499, 1, ["locking"]), (0.499, 2, [])]
)
@pytest.mark.cpu_suffices
def test_elements_that_lock_are_a_doubt(fesolve, backend, poisson, order, expected):
    change = f"materials.[0].poisson={poisson}"
    case = ROOT / "cases" / "lame.cfg"
    run = fesolve.run(
        case, "--set", change, "--set", f"order={order}", "-o", ".", *backend, name="lame"
    )
    assert [kind for kind in doubts(run.report) if kind != "coarse_mesh"] == expected


def test_the_verdict_is_in_the_summary_the_table_and_the_page(fesolve, tmp_path):
    mesh = stepped_bar().write(tmp_path / "mesh.msh").name
    case = CLAMPED + "loads = ( { on = { x = 50; }; pressure = -100; } );"
    names = {"pass": 400, "undecided": 250, "fail": 80}
    cases = [
        fesolve.write(f"{case} limits = ( {stress_limits(bound)} );", mesh, name)
        for name, bound in names.items()
    ]
    run = fesolve.run(*cases, "--format", "html", status=4)
    assert "3 of 3 solved, 1 of them beyond a limit, 1 undecided." in run.stdout
    with open(tmp_path / "batch.csv") as table:
        rows = list(csv.DictReader(table))
    assert [(row["limits"], row["doubts"]) for row in rows] == list(zip(names, "010"))
    for name in names:
        assert f"verdict: {name}" in run.stdout.lower()
        page = (tmp_path / f"{name}.html").read_text(encoding="utf-8")
        assert f'<p class="verdict {name}"><b>{name.upper()}.</b>' in page
        assert ("<b>Doubt:</b>" in page) == (name == "undecided") and "Hot spots" in page
        assert f'<td class="{name}">{name}</td>' in (tmp_path / "batch.html").read_text(
            encoding="utf-8"
        )


@pytest.mark.parametrize(
    "name",
    "autofrettage bracket bracket_modes column hot_pipe kirsch lame le10 le11".split()
    + ["t4", "vessel"],
)
def test_the_examples_raise_no_doubt(fesolve, name):
    run = fesolve.run(ROOT / "cases" / f"{name}.cfg", "-o", ".", "--format", "none", name=name)
    assert [doubt for doubt in run.report["doubts"] if not doubt.get("ingredient")] == []
