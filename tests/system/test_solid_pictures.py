"""Pictures of hexahedra, wedges and pyramids."""

import numpy as np
import pytest
import solids
from pictures import SIZE, STAGE, legend_share, part_box, read_picture

# Under its own weight a bar sinks by a share 2s - s^2 of its top, at a height s.
WEIGHT = """
    materials = ( { young = 1000; poisson = 0; density = 1; } );
    supports = ( { on = "zmin"; } ); loads = ( { gravity = (0, 0, -1); } );
"""


def draw(program, *arguments):
    program.run("view", *arguments, *SIZE, "--png", "view.png")
    return read_picture(program.folder / "view.png")


def share_at(picture, across, up):
    top, bottom, left, right = part_box(picture)
    row, column = round(bottom + up * (top - bottom)), round(left + across * (right - left))
    return legend_share(picture, row, column)


def test_skin_and_cuts_show_the_quadratic_field_in_every_shape(fesolve):
    fesolve.solve(WEIGHT, solids.box("mixed", (8, 2, 4), (4, 1, 1)))
    field = ["case.vtu", "--field", "displacement", "--scale", "0"]
    skin = draw(fesolve, *field, "--from", "-y")
    upright = draw(fesolve, *field, "--from", "-y", "--cut", "y=0.6")
    level = draw(fesolve, *field, "--from", "z", "--cut", "z=1.2")
    for across in (0.1, 0.35, 0.6, 0.85):
        for picture in (skin, upright):
            for up in (0.2, 0.45):
                assert share_at(picture, across, up) == pytest.approx(2 * up - up**2, abs=0.03)
        assert share_at(level, across, 0.4) == pytest.approx(0.51, abs=0.03)


@pytest.mark.parametrize("order, cut", [(1, []), (2, []), (2, ["--cut", "y=0.3"])])
def test_quadrilaterals_have_no_diagonals(fesolve, order, cut):
    mesh = solids.box("hex", (3, 1, 1), (3, 1, 1), order)
    mesh.surfaces = {}
    picture = draw(fesolve, mesh.write(fesolve.folder / "bar.msh"), "--from", "-y", *cut)
    brightness = picture[STAGE].sum(axis=2)
    rows = np.flatnonzero((brightness < 750).mean(axis=1) > 0.5)
    line = brightness[rows[len(rows) // 3]]
    is_dark = line < np.median(line) - 25
    assert np.count_nonzero(is_dark[1:] & ~is_dark[:-1]) == 4


def test_a_curved_quadrilateral_is_drawn_curved(fesolve):
    """The top of one hexahedron is the parabola z = 1 + 4x(1 - x), so its side has the area 5/3."""
    mesh = solids.box("hex", (1, 1, 1), (1, 1, 1), 2)
    mesh = mesh.mapped(lambda x, y, z: (x, y, z * (1 + 4 * x * (1 - x))))
    mesh.surfaces = {}
    picture = draw(fesolve, mesh.write(fesolve.folder / "arch.msh"), "--from", "-y")
    filled = picture[STAGE][:, 80:].sum(axis=2) < 750
    assert filled.sum() / filled.sum(axis=1).max() ** 2 == pytest.approx(5 / 3, rel=0.04)
