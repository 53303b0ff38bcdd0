"""Stress where elements nearly fold at any size: at a cone's tip, and where faces part
tangentially."""

import numpy as np
import pytest
from cad_parts import CUT, cad_cache, write_parts  # noqa: F401
from pytest import approx

PARTS = {
    "cone.step": "Cone(1) = {0, 0, 0, 0, 0, 40, 15, 0};",
    # A bar whose fillet runs out into a feather edge at y = 10.
    "feather.step": "Box(1) = {-10, -10, 0, 10, 20, 20}; Cylinder(9) = {0, 10, -1, 0, 0, 22, 10};"
    + CUT,
    # The same edge as a lip on a wider bar. Its first mesh is coarser.
    "lip.step": "Box(1) = {-10, -10, 0, 20, 10, 40}; Box(3) = {-10, 0, 0, 10, 10, 40};"
    "Cylinder(4) = {0, 10, -1, 0, 0, 42, 10};"
    "BooleanDifference(9) = { Volume{3}; Delete; }{ Volume{4}; Delete; };"
    "BooleanUnion{ Volume{1}; Delete; }{ Volume{9}; Delete; }",
}
FREE = """units = "mm-t-s"; inertia_relief = true; large_displacement = false;
    materials = { young = 200e3; poisson = 0.3; density = 7.8e-9; };"""


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return write_parts(tmp_path_factory.mktemp("parts"), PARTS)


def bent_by(stress, length=20):
    """Tractions on the ends that are linear in x and y are the stress all along a bar."""
    ends = (f'{{ on = {{ z = {z}; }}; pressure = "-({stress})"; }}' for z in (0, length))
    return f"{FREE} loads = ({', '.join(ends)});"


def test_pressure_all_round_leaves_its_error_at_a_cones_tip(fesolve, parts):
    """The exact stress is -p in every direction, on any shape."""
    case = (
        "mesh_size = 6; loads = { on = { box = ((-20, -20, -1), (20, 20, 41)); }; pressure = 1; };"
    )
    grid = fesolve.solve(FREE + case, parts / "cone.step").vtu
    errors = np.abs(grid["stress"] - [-1, -1, -1, 0, 0, 0]).max(axis=1)
    assert errors.max() < 0.1
    assert errors[grid.points[:, 2] < 36].max() < 0.01


def test_a_feather_edge_makes_no_false_peak(fesolve, parts):
    """The stress falls from 100 at the bar's back to 0 at the edge."""
    result = fesolve.solve(bent_by("50 - 5 * y"), parts / "feather.step").result
    assert [spot["position"][1] for spot in result["hot_spots"]] == approx([-10])
    assert result["hot_spots"][0]["von_mises"] == approx(100, rel=1e-3)


def test_the_bar_of_a_fixed_mesh_covers_a_feather_edge(fesolve, parts):
    """The stress rises from 0 at the bar's back to 100 at the edge."""
    result = fesolve.solve(bent_by("50 + 5 * y") + "mesh_size = 4;", parts / "feather.step").result
    spot = result["hot_spots"][0]
    assert spot["von_mises"] == approx(100, abs=spot["error"] * spot["von_mises"])


@pytest.mark.cpu_suffices
def test_refinement_finds_the_peak_on_a_feather_edge(fesolve, parts):
    """The stress is 150 there, and regular."""
    run = fesolve.solve(bent_by("50 + 10 * y", length=40), parts / "lip.step")
    spot = run.result["hot_spots"][0]
    assert run.report["converged"] and not spot["singular"]
    assert spot["error"] <= 0.02
    assert spot["von_mises"] == approx(150, rel=spot["error"])
