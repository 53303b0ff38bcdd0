"""Forces through plane sections, against statics."""

import meshes
import numpy as np
import pytest
from pytest import approx

CLAMPED = """
    materials = ( { young = 210e3; poisson = 0.3; density = 1e-6; } );
    supports = ( { on = "xmin"; } );
    solver_tolerance = 1e-10;
"""
TIP_FORCE = 'loads = ( { on = "xmax"; force = (70, 20, -100); } );'


def beam():
    return meshes.box((40, 6, 4), (7, 3, 2), distortion=0.2)


def sections(**planes):
    entry = '{{ name = "{}"; at = ({}, 3, 2); normal = {}; }}'
    return f"sections = ( {', '.join(entry.format(k, *v) for k, v in planes.items())} );"


@pytest.mark.parametrize("order", [1, 2])
def test_cantilever_carries_its_tip_force_through_every_plane(solve, order):
    planes = {
        "root": (0, (1, 0, 0)),
        "between nodes": (13.7, (5, 0, 0)),
        "oblique": (21, (2, 1, -1)),
        "backwards": (30, (-1, 0, 0)),
        "tip": (40, (1, 0, 0)),
    }
    run = solve(f"{CLAMPED} {TIP_FORCE} order = {order}; {sections(**planes)}", beam())
    for name, (x, normal) in planes.items():
        section, normal = run.result["sections"][name], normal / np.linalg.norm(normal)
        force = np.sign(normal[0]) * np.array([70, 20, -100])
        moment = np.cross([40 - x, 0, 0], force)
        assert section["area"] == approx(24 / abs(normal[0]), rel=1e-12)
        assert section["centroid"] == approx([x, 3, 2], abs=1e-10)
        assert section["force"] == approx(force, abs=1e-5)
        assert section["moment"] == approx(moment, abs=1e-4)
        assert section["normal_force"] == approx(force @ normal, abs=1e-5)
        assert section["torque"] == approx(moment @ normal, abs=1e-4)
    root = run.result["sections"]["root"]
    assert root["shear_force"] == approx(np.hypot(20, 100))
    assert root["bending_moment"] == approx(40 * np.hypot(20, 100))
    assert "force: normal 70, shear 101.98" in run.stdout


@pytest.mark.parametrize("order", [1, 2])
def test_spread_loads_count_up_to_the_plane_itself(solve, order):
    places = {"root": 0, "early": 2.1, "middle": 17.3, "late": 39, "tip": 40}
    case = f"""{CLAMPED} order = {order};
        load_cases = (
          {{ name = "own"; loads = {{ gravity = (0, 0, -1e4); }}; }},
          {{ name = "use"; loads = ( {{ on = "zmax"; pressure = 0.5; }},
                                     {{ on = "xmax"; force = (0, 0, -50); }} ); }} );
        combinations = ( {{ name = "both"; factors = {{ own = 10; use = 2; }}; }} );
        {sections(**{name: (x, (1, 0, 0)) for name, x in places.items()})}
    """
    results = solve(case, beam(), "--format", "none").report["results"]
    for result, per_length, at_tip in zip(results, (0.24, 3, 8.4), (0, 50, 100)):
        for name, x in places.items():
            section, rest = result["sections"][name], 40 - x
            moment = per_length * rest**2 / 2 + at_tip * rest
            assert section["force"] == approx([0, 0, -per_length * rest - at_tip], abs=1e-5)
            assert section["moment"] == approx([0, moment, 0], abs=1e-4)


def test_reactions_of_a_face_that_crosses_the_plane_count_up_to_it(solve):
    case = f"""
        materials = ( {{ young = 1e3; poisson = 0.3; }} ); solver_tolerance = 1e-10;
        supports = ( {{ on = "xmin"; fix = "x"; }}, {{ on = "ymin"; fix = "y"; }},
                     {{ on = "zmin"; fix = "z"; }} );
        loads = ( {{ on = "zmax"; pressure = 3; }}, {{ on = "xmax"; pressure = -2; }} );
        {sections(oblique=(17, (4, 0, 3)))}
    """
    section = solve(case, beam()).result["sections"]["oblique"]
    assert section["force"] == approx([30 * 2 * 0.8, 0, 30 * -3 * 0.6], abs=1e-6)
    assert section["moment"] == approx([0, 0, 0], abs=1e-5)


def test_section_within_a_selection_takes_one_of_two_arms(solve):
    block = meshes.box((4, 3, 1), (4, 3, 1))
    x, y, _ = block.centres().T
    fork = meshes.Mesh(block.points, block.elements[(x < 1) | (abs(y - 1.5) > 0.5)])
    case = """
        materials = ( { young = 1e3; poisson = 0.3; } ); solver_tolerance = 1e-10;
        supports = ( { on = { x = 0; }; } );
        loads = ( { on = { box = ((4, 0, 0), (4, 1, 1)); }; force = (5, 0, 0); },
                  { on = { box = ((4, 2, 0), (4, 3, 1)); }; force = (-3, 0, 0); } );
        sections = (
          { name = "both"; at = (2.5, 0, 0); normal = (1, 0, 0); },
          { name = "one"; at = (2.5, 0, 0); normal = (1, 0, 0);
            on = { box = ((0, 2, 0), (4, 3, 1)); }; } );
    """
    both, one = solve(case, fork).result["sections"].values()
    assert (both["area"], both["normal_force"], both["moment"][2]) == approx((2, 2, 8))
    assert (one["area"], one["normal_force"], one["centroid"][1]) == approx((1, -3, 2.5))


def test_free_body_carries_the_inertia_of_its_rest(solve):
    case = f"""
        materials = ( {{ young = 210e3; poisson = 0.3; density = 1e-6; }} ); inertia_relief = true;
        loads = ( {{ on = "xmax"; force = (80, 0, 10); }} );
        {sections(cut=(13, (1, 0, 0)))}
    """
    run = solve(case, meshes.box((40, 6, 4), (20, 1, 1)))
    force, share = run.result["sections"]["cut"]["force"], 13 / 40
    # The turning adds a load that is linear along the beam, of mean 0.
    turning = 10 * 20 * 12 / (40**2 + 4**2) * 20 * (share**2 - share)
    assert force == approx([80 * share, 0, 10 * share + turning], abs=0.015)


def test_free_expansion_sends_no_force_through_a_section(solve):
    case = f"""
        materials = ( {{ young = 1e5; poisson = 0.3; expansion = 1e-5; }} );
        solver_tolerance = 1e-10;
        supports = ( {{ on = "xmin"; }} );
        loads = ( {{ temperature_change = "x * z"; }} );
        {sections(middle=(17, (1, 0, 0)))}
    """
    section = solve(case, beam()).result["sections"]["middle"]
    assert section["force"] + section["moment"] == approx([0] * 6, abs=1e-4)


@pytest.mark.parametrize(
    "entry, words",
    [
        ("at = (50, 0, 0); normal = (1, 0, 0);", "through (50, 0, 0) cuts no element"),
        ("at = (0, 0, 0); normal = (1, 1, 0);", "cuts no element"),
        ("at = (5, 0, 0); normal = (0, 0, 0);", "`normal` has no direction"),
        ("at = (5, 0, 0);", "`normal` is missing"),
        (
            "at = (5, 0, 0); normal = (1, 0, 0); on = { box = ((30, 0, 0), (40, 6, 4)); };",
            "none of the elements in its `on`",
        ),
    ],
)
def test_section_without_an_area_is_refused(fesolve, entry, words):
    run = fesolve.solve(f"sections = {{ {entry} }}; {CLAMPED} {TIP_FORCE}", beam(), status=2)
    assert "case.cfg:1:" in run.stderr and words in run.stderr


def layers():
    """The beam as three layers whose meshes do not match."""
    cells = {"low": (5, 2, 1), "middle": (7, 3, 2), "high": (9, 2, 1)}
    return meshes.join(
        merge=False,
        **{
            name: meshes.box((40, 6, 4 / 3), counts, origin=(0, 0, 4 / 3 * i))
            for i, (name, counts) in enumerate(cells.items())
        },
    )


GLUE = 'ties = ( { between = ("low", "middle"); }, { between = ("middle", "high"); } );'


@pytest.mark.parametrize("order", [1, 2])
def test_a_plane_across_ties_balances_the_load(solve, order):
    planes = {"square": (13.7, (1, 0, 0)), "oblique": (21, (2, 1, -1)), "back": (30, (-1, 0, 0))}
    case = CLAMPED.replace('"xmin"', "{ x = 0; }") + TIP_FORCE.replace('"xmax"', "{ x = 40; }")
    run = solve(f"{case} {GLUE} order = {order}; {sections(**planes)}", layers())
    for name, (x, normal) in planes.items():
        section, force = run.result["sections"][name], np.sign(normal[0]) * np.array([70, 20, -100])
        assert section["force"] == approx(force, abs=1e-4)
        assert section["moment"] == approx(np.cross([40 - x, 0, 0], force), abs=1e-3)


@pytest.mark.parametrize("order", [1, 2])
def test_one_tied_layer_carries_its_share_of_a_uniform_shear(solve, order):
    case = """
        materials = ( { young = 210e3; poisson = 0.3; } );
        solver_tolerance = 1e-10;
        supports = ( { on = { z = 0; }; } );
        loads = ( { on = { z = 4; }; traction = (5, 0, 0); },
                  { on = { x = 0; }; traction = (0, 0, -5); },
                  { on = { x = 40; }; traction = (0, 0, 5); } );
        sections = ( { on = "low"; at = (13.7, 0, 0); normal = (1, 0, 0); },
                     { on = "middle"; at = (13.7, 0, 0); normal = (1, 0, 0); },
                     { on = ("middle", "high"); at = (13.7, 0, 0); normal = (1, 0, 0); } );
    """
    found = solve(f"{case} {GLUE} order = {order};", layers()).result["sections"]
    for section, area in zip(found.values(), (8, 8, 16)):
        assert section["force"] == approx([0, 0, 5 * area], abs=1e-4)


@pytest.mark.parametrize("order", [1, 2])
def test_a_beam_that_settles_evenly_on_a_foundation_carries_nothing(solve, order):
    bed = '{ on = "zmin"; kind = "foundation"; normal_stiffness = 900; tangential_stiffness = 9; }'
    case = CLAMPED.replace('{ on = "xmin"; }', bed).replace("0.3", "0")
    case += 'loads = ( { on = "zmax"; pressure = 2; } );'
    planes = sections(forth=(13.7, (1, 0, 0)), back=(30, (-1, 0, 0)))
    for section in solve(f"{case} order = {order}; {planes}", beam()).result["sections"].values():
        assert section["force"] + section["moment"] == approx([0] * 6, abs=1e-4)


def test_a_foundation_under_the_edge_of_a_tie_counts_once(solve):
    bed = '{ on = { y = 0; }; kind = "spring"; stiffness = 1e5; }'
    case = CLAMPED.replace('{ on = "xmin"; }', bed).replace("0.3", "0")
    case += f"{GLUE} order = 1; loads = ( {{ on = {{ y = 6; }}; pressure = 2; }} );"
    result = solve(case + sections(cut=(13.7, (1, 0, 0))), layers()).result
    assert result["sections"]["cut"]["force"] == approx([0, 0, 0], abs=1e-4)
