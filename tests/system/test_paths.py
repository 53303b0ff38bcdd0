"""Values along paths, linearised stress and cylindrical components, against closed forms."""

import meshes
import numpy as np
import pytest
from program import ROOT
from pytest import approx

ROLLERS = """
    supports = ( { on = { x = 0; }; fix = "x"; }, { on = { y = 0; }; fix = "y"; },
                 { on = { z = 0; }; fix = "z"; } );
    solver_tolerance = 1e-10;
"""
STEEL = "materials = ( { young = 210e3; poisson = 0.3; } );"


def von_mises(a, b, c):
    return np.sqrt(((a - b) ** 2 + (b - c) ** 2 + (c - a) ** 2) / 2)


def assert_equivalents(part, principal, **tolerance):
    assert part["von_mises"] == approx(von_mises(*principal), **tolerance)
    assert part["tresca"] == approx(np.ptp(principal), **tolerance)


def lame(a, b, pressure):
    """Radial and hoop stress are A -+ B / r^2: A, B, and the membrane and bending of 1 / r^2."""
    mean = pressure * a**2 / (b**2 - a**2)
    bending = 6 / (b - a) ** 2 * ((b**2 - a**2) / (2 * a * b) - np.log(b / a))
    return mean, mean * b**2, 1 / (a * b), bending


def test_thick_cylinder_is_linearised_as_lame_says(solve):
    case = f"""{STEEL}
        supports = ( {{ on = {{ x = 0; }}; fix = "x"; }}, {{ on = {{ y = 0; }}; fix = "y"; }},
                     {{ on = ( {{ z = 0; }}, {{ z = 15; }} ); fix = "z"; }} );
        loads = ( {{ on = "bore"; pressure = 100; }} );
        cylindrical = {{ at = (0, 0, -7); axis = (0, 0, 3); }};
        paths = ( {{ name = "all"; from = (80, 60, 5); to = (160, 120, 5); points = 5; }},
                  {{ name = "wall"; from = (80, 60, 5); to = (160, 120, 5); bending = "wall"; }} );
    """
    run = solve(case, ROOT / "cases" / "lame.msh")
    mean, size, of_membrane, of_bending = lame(100, 200, 100)
    uniform, varying = mean * np.array([1, 1, 0.6]), size * np.array([-1, 1, 0])
    membrane = uniform + varying * of_membrane
    for name, kept in ("all", 1), ("wall", np.array([0, 1, 1])):
        path = run.result["paths"][name]
        assert_equivalents(path["membrane"], membrane, rel=2e-3)
        for end, sign, radius in ("from", 1, 100), ("to", -1, 200):
            linear, total = (
                membrane + sign * kept * varying * of_bending,
                uniform + varying / radius**2,
            )
            assert_equivalents(path[end]["membrane_plus_bending"], linear, abs=0.6)
            assert_equivalents(path[end]["peak"], total - linear, abs=1.5)
            assert_equivalents(path[end]["total"], total, rel=0.01)

    def outward(radius):
        return 1.3 / 210e3 * (0.4 * mean * radius + size / radius)

    points = run.result["paths"]["all"]["points"]
    assert [point["distance"] for point in points] == approx([0, 25, 50, 75, 100], abs=1e-3)
    for point in points:
        radius = 100 + point["distance"]
        assert point["cylindrical_displacement"] == approx([outward(radius), 0, 0], abs=2e-5)
        assert point["cylindrical_stress"] == approx(
            [*(uniform + varying / radius**2), 0, 0, 0], abs=1
        )
    radii = np.hypot(*run.vtu.points.T[:2])
    assert run.vtu["cylindrical_displacement"][:, 0] == approx(outward(radii), rel=1e-3)
    assert run.vtu["cylindrical_stress"][:, 1] == approx(mean + size / radii**2, rel=0.015)


def test_vessel_agrees_with_the_cylinder_and_the_sphere(fesolve, backend):
    result = fesolve.run(ROOT / "cases" / "vessel.cfg", "-o", ".", *backend, name="vessel").result
    mean, size, of_membrane, of_bending = lame(100, 120, 20)
    varying, shell = size * np.array([-1, 1, 0]), result["paths"]["shell"]
    assert_equivalents(shell["membrane"], mean + varying * of_membrane, rel=0.005)
    for end, sign in ("from", 1), ("to", -1):
        linear = mean + varying * (of_membrane + sign * of_bending)
        assert_equivalents(shell[end]["membrane_plus_bending"], linear, rel=0.01)
    # In a sphere, hoop less radial stress is 1.5 p a^3 b^3 / ((b^3 - a^3) r^3).
    mean_of_cube = (100 + 120) / (2 * 100**2 * 120**2)
    intensity = 1.5 * 20 * 100**3 * 120**3 / (120**3 - 100**3) * mean_of_cube
    assert result["paths"]["head"]["membrane"]["von_mises"] == approx(intensity, rel=0.03)
    ring = result["sections"]["ring"]
    assert ring["area"] == approx(np.pi / 4 * (120**2 - 100**2), rel=1e-4)
    assert ring["normal_force"] == approx(20 * np.pi / 4 * 100**2, rel=1e-4)


def test_layers_are_integrated_across_their_jump(solve):
    mesh = meshes.box((4, 1, 3), (2, 1, 3))
    mesh = mesh.with_volume("stiff", lambda x, y, z: z < 1).with_volume(
        "soft", lambda x, y, z: z > 1
    )
    case = """
        materials = ( { on = "stiff"; young = 4000; poisson = 0; },
                      { on = "soft"; young = 1000; poisson = 0; } );
        supports = ( { on = "xmin"; }, { on = "xmax"; move = (0.04, 0, 0); } );
        solver_tolerance = 1e-10;
        paths = ( { name = "through"; from = (1.3, 0.4, 0); to = (1.3, 0.4, 3); points = 2; },
                  { name = "below"; from = (1.3, 0.4, 0); to = (1.3, 0.4, 1); },
                  { name = "above"; from = (1.3, 0.4, 1); to = (1.3, 0.4, 3); } );
    """
    through, below, above = solve(case, mesh).result["paths"].values()
    assert through["membrane"]["stress"][0] == approx(20, rel=1e-5)
    assert through["bending"]["stress"][0] == approx(20, rel=1e-5)
    assert through["to"]["peak"]["stress"][0] == approx(10, rel=1e-4)
    assert below["to"]["total"]["stress"][0] == approx(40)
    assert above["from"]["total"]["stress"][0] == approx(10)


def test_components_about_an_oblique_axis_and_on_it(solve):
    case = f"""{STEEL} {ROLLERS}
        loads = ( {{ on = "xmax"; pressure = -30; }}, {{ on = "ymax"; pressure = 20; }} );
        cylindrical = {{ at = (0, 0, 0); axis = (1, 1, 1); }};
        probes = ( {{ name = "off"; at = (0.2, 0.9, 0.4); }},
                   {{ name = "on"; at = (0.3, 0.3, 0.3); }} );
    """
    run = solve(case, meshes.box())
    axial = np.ones(3) / np.sqrt(3)
    for name, towards in ("off", (0.2, 0.9, 0.4)), ("on", (1, 0, 0)):
        around = np.cross(axial, towards) / np.linalg.norm(np.cross(axial, towards))
        frame, probe = (
            np.array([np.cross(around, axial), around, axial]),
            run.result["probes"][name],
        )
        stress = (frame @ np.diag([30, -20, 0]) @ frame.T)[[0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]
        assert probe["cylindrical_stress"] == approx(stress, abs=1e-6)
        assert probe["cylindrical_displacement"] == approx(frame @ probe["displacement"])
    assert run.vtu["cylindrical_stress"][:, 2] == approx(10 / 3)


def test_path_snaps_to_facets_at_its_ends_and_along_them(fesolve):
    tube = meshes.box((1, np.pi / 2, 2), (1, 6, 2), origin=(2, 0, 0))
    tube = tube.mapped(lambda r, angle, z: (r * np.cos(angle), r * np.sin(angle), z))
    case = f"""{STEEL} {ROLLERS} loads = {{ on = "zmax"; pressure = 7; }};
        paths = ( {{ name = "across"; from = (1.6, 1.2, 1); to = (2.4, 1.8, 1); }},
                  {{ name = "along"; from = (2.4, 1.8, 0); to = (2.4, 1.8, 2); }} );
    """
    run = fesolve.solve(case, tube)
    assert 'the end of path "across" is' in run.stderr and "snaps" in run.stderr
    for path in run.result["paths"].values():
        assert path["membrane"]["von_mises"] == approx(7)


def slit_block():
    """A slit from z = 1 to 1.05 runs in from x = 4 as far as x = 1."""
    block = meshes.box((4, 1, 3), (4, 1, 3))
    x, _, z = block.centres().T
    slit = meshes.Mesh(block.points, block.elements[(x < 1) | (abs(z - 1.5) > 0.5)])
    return slit.mapped(lambda x, y, z: (x, y, np.interp(z, [0, 1, 2, 3], [0, 1, 1.05, 2])))


@pytest.mark.parametrize(
    "keys, words",
    [
        ("from = (3, 0.5, 0); to = (3, 0.5, 2); points = 2;", "leaves the solid near (3, 0.5, 1.0"),
        (
            "from = (3, 0.5, 0); to = (9, 0.5, 0);",
            'the end of path "path_1" at (9, 0.5, 0) is 5 out',
        ),
        ("from = (3, 0.5, 0); to = (3, 0.5, 0);", "has no length"),
        ("from = (0, 0, 0); to = (1, 0, 0); points = 1;", "from 2 to 1001"),
        ('from = (0, 0, 0); to = (1, 0, 0); bending = "wal";', 'unknown kind of bending "wal"'),
    ],
)
def test_bad_path_is_refused(fesolve, keys, words):
    run = fesolve.solve(f"paths = {{ {keys} }}; {STEEL} {ROLLERS}", slit_block(), status=2)
    assert "case.cfg:1:" in run.stderr and words in run.stderr


def test_path_and_section_pass_through_a_tie(solve):
    left, right = meshes.box((2, 1, 1), (2, 2, 2)), meshes.box(
        (2, 1, 1), (2, 3, 3), origin=(2, 0, 0)
    )
    mesh = meshes.Mesh(
        np.vstack([left.points, right.points]),
        np.vstack([left.elements, right.elements + len(left.points)]),
    )
    case = f"""{STEEL} {ROLLERS}
        ties = {{ on = {{ x = 2; }}; }};
        loads = {{ on = {{ x = 4; }}; pressure = -9; }};
        paths = {{ name = "along"; from = (0, 0.2, 0.3); to = (4, 0.7, 0.6); }};
        sections = ( {{ name = "joint"; at = (2, 0, 0); normal = (1, 0, 0); }},
                     {{ name = "beside"; at = (1.9, 0, 0); normal = (1, 0, 0); }} );
    """
    result = solve(case, mesh).result
    assert result["paths"]["along"]["membrane"]["stress"] == approx([9, 0, 0, 0, 0, 0], abs=1e-6)
    for section in result["sections"].values():
        assert [section["area"], *section["force"]] == approx([1, 9, 0, 0], abs=1e-6)
