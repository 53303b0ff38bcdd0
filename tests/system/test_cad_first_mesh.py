"""Parts that are hard to mesh, and what is said of those that cannot be."""

import math
import re

import pytest
from cad_parts import CUT, STEEL, cad_cache, check, write_parts  # noqa: F401
from pytest import approx


def prism(*corners):
    count = len(corners)
    points = "".join(f"Point({k + 1}) = {{{x}, {y}, 0}};" for k, (x, y) in enumerate(corners))
    lines = "".join(f"Line({k + 1}) = {{{k + 1}, {(k + 1) % count + 1}}};" for k in range(count))
    face = f"Curve Loop(1) = {{1:{count}}}; Plane Surface(1) = {{1}};"
    return points + lines + face + "Extrude{0, 0, 5}{ Surface{1}; }"


PARTS = {
    "slot.step": "Box(1) = {0, 0, 0, 60, 8, 10}; Cylinder(9) = {30, -1, 10, 0, 10, 0, 0.15};" + CUT,
    "ledge.step": "Cylinder(1) = {0, 0, 0, 0, 0, 3, 20}; Cylinder(9) = {0, 0, 3, 0, 0, 3, 19.95};"
    "BooleanUnion{ Volume{1}; Delete; }{ Volume{9}; Delete; }",
    "cone.step": "Cone(1) = {0, 0, 0, 0, 0, 40, 15, 0};",
    "crossed.brep": prism((0, 0), (30, 20), (30, 0), (0, 10)),
    "pierced.brep": "Box(1) = {0, 0, 0, 20, 20, 20}; Box(2) = {15.3, 5.1, 5.2, 9, 9, 9};"
    "Delete{ Volume{1, 2}; } Surface Loop(11) = {1:6}; Surface Loop(12) = {7:12};"
    "Geometry.OCCAutoFix = 0; Volume(1) = {11, 12};",
}
HELD = STEEL + 'supports = ( { on = "face 1"; } );'


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return write_parts(tmp_path_factory.mktemp("parts"), PARTS)


@pytest.mark.parametrize(
    "part, settings, volume, tolerance",
    [
        ("slot.step", 'units = "m-kg-s";', (4800 - math.pi * 0.15**2 * 4) * 1e-9, 1e-6),
        ("ledge.step", 'units = "mm-t-s"; mesh_size = 8;', 3 * math.pi * (400 + 19.95**2), 1e-4),
        ("cone.step", 'units = "mm-t-s";', math.pi * 15**2 * 40 / 3, 2e-4),
    ],
)
def test_hard_parts_keep_their_shape_without_a_warning(
    fesolve, parts, part, settings, volume, tolerance
):
    found = check(fesolve, HELD + settings, parts / part)
    assert found["volume"] == approx(volume, rel=tolerance, abs=0)
    assert not [text for text in found["warnings"] if re.search("Jacobian|surface", text)]


def test_a_face_whose_edges_cross_is_named(fesolve, parts):
    message = check(fesolve, HELD, parts / "crossed.brep", status=2)["message"]
    assert re.search(r'"face \d", around \(15, 10, [05]\), gets no elements', message)


def test_faces_that_cut_each_other_are_named(fesolve, parts):
    message = check(fesolve, HELD, parts / "pierced.brep", status=2)["message"]
    assert re.search(r'meshes of "face \d+" and "face \d+" cross at \(20, ', message)
