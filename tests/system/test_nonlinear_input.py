"""The keys of nonlinear statics as people type them: the right answer, or the line and cause."""

from dataclasses import replace

import meshes
import pytest
from pytest import approx

BAR = meshes.box((10, 1, 1), (2, 1, 1))
ROLLERS = """supports = (
  { on = "xmin"; fix = "x"; }, { on = "ymin"; fix = "y"; }, { on = "zmin"; fix = "z"; } );
probes = { name = "tip"; at = (10, 1, 1); };"""
STEEL = "young = 200e3; poisson = 0.3;"
SOFTENING = "young = ((200e3, 20), (100e3, 420)); poisson = 0.3;"
LINEAR = "large_displacement = false;"


def pull(stress):
    return f'{{ on = "xmax"; traction = ({stress}, 0, 0); }}'


def bar(material, rest=""):
    """The material stands in line 1, and the rest in line 2."""
    return f"materials = ( {{ {material} }} );\n{rest}\n{ROLLERS}"


def strains(run):
    return [each["probes"]["tip"]["displacement"][0] / 10 for each in run.report["results"]]


def refusal(fesolve, case):
    return fesolve.run("check", fesolve.write(case, BAR), status=2).stderr


MATERIAL_FAULTS = {
    "plastic = ((0, 235), (0.2, 435));": "stress first",
    "plastic = ((0.0012, 235), (0.2, 435));": "stress first",
    "plastic = ((235, 0), (0.2, 435));": "stress of 0.2",
    "plastic = ((235, 0.0012), (435, 0.2));": "total strain",
    "plastic = ((0, 0), (235, 0.0012));": "total strain",
    "plastic = ((235e6, 0), (435e6, 0.2));": "same unit",
    "plastic = (235, 0, 435, 0.2);": "pairs of stress",
    "plastic = 235;": "pairs of stress",
    "plastic = ();": "pairs of stress",
    "plastic = ((235, 0), (435, 0,2));": "needs 2 numbers",
    "plastic = ((235, 0), (400, 0.2), (435, 0.1));": "rising plastic strain",
    "plastic = ((150, 0, 400), (235, 0, 20));": "rising temperature",
    "plastic = ((235, 0, 20), (200, 0.1, 400));": "yield stress at 0",
    "plastics = (235, 0);": '"plastic"',
    'plastic = (235, 0); hardening = "kinematik";': '"kinematic"',
    'yield_strength = 235; hardening = "isotropic";': "without `plastic`",
    "yield_strength = ((235, 20), (150, 400));": "hottest",
    "expansion = ((12e-6, 100), (14e-6, 400));": "expansion_origin = 20",
    "expansion = ((20, 12e-6), (400, 14e-6)); expansion_origin = 20;": "(expansion, temperature)",
    "neo_hooke = { c10 = 0.8; };": "cannot have `young`",
}
MATERIAL_FAULTS = {f"{STEEL} {text}": words for text, words in MATERIAL_FAULTS.items()} | {
    "young = ((20, 200e3), (400, 170e3)); poisson = 0.3;": "temperature last",
    "young = (200e3, 20, 170e3, 400); poisson = 0.3;": "parentheses of its own",
    "young = (9, 1, 1); poisson = (0, 0, 0); shear = (1, 1, 1); plastic = (1, 0);": "isotropic",
    "neo_hooke = { c10 = 0.8; d1 = 2000; };": "2 / bulk modulus",
    "neo_hooke = { C10 = 0.8; };": '"c10"',
    "neo_hooke = 0.8;": "{ c10 = ...; }",
    "neo_hookean = { c10 = 0.8; };": '"neo_hooke"',
    "neo_hooke = { c10 = 0.8; }; yeoh = { c10 = 0.8; };": "Keep one",
    "mooney_rivlin = { c10 = 0.1; c01 = -0.2; };": "shear modulus of -0.2",
    "ogden = { mu = (1, 2); alpha = 2; };": "for every term",
}
STUDY_FAULTS = {
    "large_displacement = 1;": "true, false or",
    "large_displacements = true;": '"large_displacement"',
    "increments = 2.5;": "whole number",
    'analysis = "modal"; increments = 2;': '"static" or "collapse"',
    f"{LINEAR} imperfection = 0.5;": "does not grow",
    "imperfection = { mode = 2; };": "`size` is missing",
    'load_cases = { name = "a"; after = "a"; };': "before this one",
    'load_cases = ( { name = "a"; after = "b"; }, { name = "b"; after = "a"; } );': "List each",
    'load_cases = ( { name = "press"; }, { after = "pres"; } );': '"press"',
    'load_cases = ( { name = "a"; }, { after = "a"; preload = "a"; } );': "no `preload`",
    'load_cases = ( { name = "a"; }, { after = "a"; analysis = "modal"; } );': "with `preload`",
    'load_cases = ( { name = "a"; analysis = "modal"; }, { after = "a"; } );': "not static",
    'analysis = "collapse"; load_cases = ( { name = "a"; }, { after = "a"; } );': "in collapse",
    f'load_cases = ( {{ name = "a"; }}, {{ after = "a"; {LINEAR} }} );': "cannot follow",
    'load_cases = ( { name = "a"; }, { after = "a"; imperfection = 1; } );': "first load case",
    "loads = { temperature_change = 80; };": "reference_temperature = 20",
    "load_cases = { reference_temperature = 300; };": "Move it to the top",
}


def test_faults_name_their_line_and_a_remedy(fesolve):
    for material, words in MATERIAL_FAULTS.items():
        message = refusal(fesolve, bar(material))
        assert "case.cfg:1" in message and words in message, material
    for rest, words in STUDY_FAULTS.items():
        message = refusal(fesolve, bar(SOFTENING, rest))
        assert "case.cfg:2" in message and words in message, rest


def test_implausible_constants_earn_a_warning(fesolve):
    for material, words in {
        f"{STEEL} plastic = ((235, 0), (300, 2), (360, 20));": "for 20%, write 0.2",
        f"{STEEL} plastic = ((0.235, 0), (0.435, 0.2));": "GPa, write 235",
        "neo_hooke = { c10 = 0.84e6; };": "Pa, write 0.84",
        f"{STEEL} plastic = ((235, 0), (435, 0.2), (435, 10));": None,
        "neo_hooke = { c10 = 0.01; };": None,
    }.items():
        case = fesolve.write(bar(material, f'units = "mm-t-s"; loads = {pull(1e-4)};'), BAR)
        warnings = fesolve.run("check", case).stderr
        assert words in warnings if words else "implausible" not in warnings


@pytest.mark.parametrize("rule, reversed_strain", [("isotropic", 0.05), ("kinematic", -0.05)])
def test_a_sequence_loads_releases_and_reverses(fesolve, rule, reversed_strain):
    material = f'{STEEL} plastic = [[200, 0], [400, 0.2]]; hardening = "{rule}";'
    cases = f"""{LINEAR} load_cases = ( {{ name = "a"; loads = {pull(250)}; }},
      {{ name = "b"; after = "a"; }}, {{ after = "b"; loads = {pull(-250)}; }} );"""
    run = fesolve.solve(bar(material, cases), BAR)
    elastic = 250 / 200e3
    assert strains(run) == approx([0.05 + elastic, 0.05, reversed_strain - elastic], rel=1e-3)
    assert run.result["min_safety_factor"] < 1


def test_a_sweep_changes_the_law_and_the_theory(fesolve):
    """Without d1 the bar keeps its volume, and its nominal stress is mu (s - 1 / s^2)."""
    rest = f'large_displacement = "auto"; accuracy = 0.01; loads = {pull(1.75)};'
    (fesolve.folder / "rows.csv").write_text(
        "name,materials.0.ogden.mu,large_displacement,increments\n"
        "auto,,,\nstiff,3.2,TRUE,7\nlinear,,false,\n"
    )
    case = bar("ogden = { mu = 1; alpha = 2; };", rest)
    sweep = fesolve.solve(case, BAR, "--sweep", "rows.csv")
    runs = {name: replace(sweep, name=f"case.{name}") for name in ("auto", "stiff", "linear")}
    for name, mu in ("auto", 1), ("stiff", 3.2):
        stretch = 1 + strains(runs[name])[0]
        assert mu * (stretch - stretch**-2) == approx(1.75, rel=3e-3)
    assert runs["stiff"].result["increments"] >= 7
    assert strains(runs["linear"]) == approx([1.75 / 3], rel=1e-3)


def test_constants_follow_the_temperature_of_each_load_and_combination(fesolve):
    """The table's thermal strains from 20 degrees are 1e-3 at 120, 2.4e-3 at 220, 6.4e-3 at 420."""
    material = f"{SOFTENING} expansion = ((10e-6, 120), (16e-6, 420)); expansion_origin = 20;"
    rest = f"""{LINEAR} reference_temperature = 120;
      load_cases = (
        {{ name = "pull"; loads = {pull(100)}; }},
        {{ loads = ( {pull(100)}, {{ temperature = 420; }} ); }},
        {{ name = "warm"; loads = {{ temperature_change = 50; }}; }},
        {{ name = "cast"; loads = {{ temperature = 320; reference_temperature = 420; }}; }},
        {{ loads = ( {pull(100)}, {{ temperature = "thermal"; }} );
           thermal = {{ on = "xmin"; temperature = 220; }}; }} );
      combinations = ( {{ factors = {{ warm = 2; pull = 1; }}; }},
                       {{ factors = {{ cast = 2; pull = 1; }}; }} );"""
    found = strains(fesolve.solve(bar(f"{material} conductivity = 50;", rest), BAR))
    at_220 = 100 / 150e3 + 2.4e-3
    expected = [100 / 175e3, 100 / 100e3 + 5.4e-3, 0.65e-3, -2.2e-3]
    assert found == approx([*expected, at_220 - 1e-3, at_220 - 1e-3, at_220 - 6.4e-3], rel=1e-3)


def test_the_yield_stress_follows_the_temperature(fesolve):
    material = f"{STEEL} plastic = ((300, 0, 20), (500, 0.2, 20), (100, 0, 420), (300, 0.2, 420));"
    rest = f"{LINEAR} reference_temperature = 220; loads = {pull(250)};"
    run = fesolve.solve(bar(material, rest), BAR)
    assert strains(run) == approx([0.05 + 250 / 200e3], rel=1e-3)
    assert "min_safety_factor" not in run.result


def test_a_combination_may_seek_collapse(fesolve):
    rest = f"""{LINEAR} load_cases = {{ name = "a"; loads = {pull(40)}; }};
      combinations = {{ analysis = "collapse"; factors = {{ a = 2; }}; }};"""
    run = fesolve.solve(bar(f"{STEEL} plastic = (200, 0);", rest), BAR)
    assert run.report["results"][1]["collapse_factor"] == approx(200 / 80, rel=0.01)


def test_only_rubber_or_a_request_makes_a_preload_large(fesolve):
    """The result says which theory the loads of a modal case, or of its preload, were given."""
    own = f'analysis = "modal"; modes = 1; loads = {pull(0.5)};'
    named = f"""load_cases = ( {{ name = "a"; loads = {pull(0.5)}; }},
      {{ analysis = "modal"; modes = 1; preload = "a"; %s }} );"""
    soft, rubber = "young = 3; poisson = 0.3;", "neo_hooke = { c10 = 0.5; };"
    for material, rest, is_large in [
        (soft, own, False),
        (rubber, own, True),
        (soft, named % "", False),
        (soft, named % "large_displacement = true;", True),
        (rubber, named % "", True),
    ]:
        run = fesolve.solve(bar(f"{material} density = 1e-9;", rest), BAR, linear=False)
        assert run.result["large_displacement"] == is_large
