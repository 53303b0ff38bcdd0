"""The model that gives the true peaks of notched shafts, against the theory of a plain one."""

import axisymmetric
import pytest
from notched_parts import NOMINAL, tube_load


@pytest.mark.parametrize("bore", [0, 6])
@pytest.mark.parametrize("load, factor", [("tension", 1), ("bending", 1), ("torsion", 3**0.5)])
def test_a_plain_shaft_has_its_nominal_stress(tmp_path, load, factor, bore):
    script = f"""SetFactory("OpenCASCADE"); Rectangle(1) = {{{bore}, -40, 0, {10 - bore}, 80}};
        Mesh.MeshSizeMax = 2;
    """
    points, triangles, lines = axisymmetric.mesh_section(tmp_path, script)
    stress = tube_load(load, 10, bore) * axisymmetric.von_mises(points, triangles, lines, load)
    assert stress[abs(points[:, 1]) < 10].max() == pytest.approx(factor * NOMINAL, rel=1e-3)
