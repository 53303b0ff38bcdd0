"""Helical material axes, and planes of symmetry through anisotropic materials."""

import meshes
import numpy as np
import pytest
from pytest import approx

PLY = "young = (10, 140, 12); poisson = (0.02, 0.4, 0.3); shear = (5, 3.4, 4);"
ISOTROPIC = "young = (26, 26, 26); poisson = (0.3, 0.3, 0.3); shear = (10, 10, 10);"
SLANT = "orientation = ((1, 0, 2), (-2, 0, 1));"
PULL = 'loads = { on = "zmax"; force = (0, 0, 1e-3); };'
LIMIT = "limits = { max_displacement = 1e3; };"
CUBE = meshes.box(cells=(3, 3, 3), order=2)


def cut_at(face):
    return f'supports = ( {{ on = "zmin"; }}, {{ on = "{face}"; kind = "symmetry"; }} );'


def doubts(report):
    return [doubt for doubt in report["doubts"] if doubt["kind"] == "unsymmetric_material"]


def crystal(c11_12):
    rows = ("9", "2, 8", "2, 2, 7", f"{c11_12}, 0, 0, 3", "0, 0, 0, 0, 3", "0, 0, 1, 0, 0, 3")
    return f"stiffness = ({', '.join(rows)});"


@pytest.mark.parametrize(
    "material, face, doubted",
    [
        (PLY + SLANT, "xmin", True),
        (PLY + SLANT, "ymin", False),
        (PLY, "xmin", False),
        (ISOTROPIC + SLANT, "xmin", False),
        (crystal(1), "xmin", True),
        (crystal(0), "xmin", False),
        (PLY + "orientation = { axis = (0, 0, 1); };", "xmin", False),
        (PLY + "orientation = { at = (1e-9, 0.5, 0); axis = (0, 0, 1); };", "xmin", False),
        (PLY + "orientation = { axis = (1, 0, 0); };", "xmin", False),
        (PLY + "orientation = { at = (-1, 0, 0); axis = (0, 0, 1); };", "xmin", True),
        (PLY + "orientation = { axis = (0, 0, 1); angle = 30; };", "xmin", True),
        (PLY + "orientation = { axis = (1, 0, 0); angle = 30; };", "xmin", True),
        (PLY + "orientation = { axis = (0, 0, 1); angle = 90; };", "xmin", False),
    ],
)
def test_a_plane_of_symmetry_must_be_one_of_the_stiffness(fesolve, material, face, doubted):
    case = f"materials = {{ {material} }}; {cut_at(face)} {PULL} {LIMIT}"
    report = fesolve.solve(case, CUBE, status=None).report
    assert len(doubts(report)) == doubted
    assert report["verdict"] == ("undecided" if doubted else "pass")


def test_a_material_away_from_the_plane_has_its_own_mirror_image(fesolve):
    mesh = CUBE.with_volume("in", lambda x, y, z: x < 1 / 3)
    mesh = mesh.with_volume("out", lambda x, y, z: x > 1 / 3)
    case = f'materials = ( {{ on = "in"; {PLY} }}, {{ on = "out"; {PLY} {SLANT} }} );'
    assert doubts(fesolve.solve(case + cut_at("xmin") + PULL, mesh).report) == []


def test_expansion_counts_in_the_results_that_are_heated(fesolve):
    case = f"""materials = {{ {ISOTROPIC} {SLANT} expansion = (1e-5, 3e-5, 3e-5); }};
        {cut_at("xmin")} {LIMIT} load_cases = ( {{ name = "pull"; {PULL} }},
            {{ name = "hot"; loads = {{ temperature_change = 1; }}; }} );
        combinations = {{ name = "both"; factors = {{ pull = 1; hot = 1; }}; }};"""
    report = fesolve.solve(case, CUBE, status=None).report
    assert sorted(doubt["case"] for doubt in doubts(report)) == ["both", "hot"]
    assert report["verdict"] == "undecided"


@pytest.mark.parametrize("face, verdict", [("xmin", "undecided"), ("ymin", "pass")])
def test_conductivity_counts_in_a_heat_analysis(fesolve, face, verdict):
    case = f"""analysis = "heat"; materials = {{ conductivity = (9, 1, 1); {SLANT} }};
        supports = {{ on = "{face}"; kind = "symmetry"; }}; limits = {{ max_temperature = 100; }};
        thermal = ( {{ on = "zmin"; temperature = 0; }}, {{ on = "zmax"; flux = 1; }} );"""
    report = fesolve.solve(case, CUBE, status=None).report
    assert report["verdict"] == verdict and len(doubts(report)) == (verdict == "undecided")


def test_far_from_their_line_helical_axes_are_rotated_straight_ones(solve):
    """Radial is x there, so that axis 2 turns from y towards z."""

    def fields(orientation):
        case = f"""materials = {{ {PLY} expansion = (3e-5, 0, 2e-5); conductivity = (1, 9, 2);
                                 orientation = {orientation}; }};
            solver_tolerance = 1e-9; supports = {{ on = "zmin"; }};
            thermal = ( {{ on = "zmin"; temperature = 0; }}, {{ on = "zmax"; flux = 1; }} );
            loads = {{ temperature = "thermal"; reference_temperature = 0; }};"""
        vtu = solve(case, CUBE).vtu
        return vtu["temperature"], vtu["displacement"]

    helical = fields("{ at = (-1e6, 0, 0); axis = (0, 0, 1); angle = 30; }")
    for found, expected in zip(helical, fields(f"((1, 0, 0), (0, {np.sqrt(3)}, 1))")):
        assert found == approx(expected, abs=1e-4 * abs(expected).max())
