"""Meshes that other programs wrote, from the folder that $FESOLVE_CORPUS names.

The counts and volumes were found with meshio and other readers, with curved edges taken exactly.
"""

import json
import os
from pathlib import Path

import pytest

CORPUS = os.environ.get("FESOLVE_CORPUS")

MESHES = {  # nodes, tetrahedra, volume
    "gmsh/nutils_tet10_v22.msh": (2731, 1506, 2),
    "gmsh/nutils_tet10_v41.msh": (2650, 1453, 2),
    "gmsh/amfe_conrod_v22.msh": (1251, 4123, 3.5032615),
    "gmsh/feenox_cantilever_tet10_v41.msh": (135, 48, 0.0005),
    "gmsh/polyfem_sphere_tet10_v41_binary.msh": (1256, 683, 0.52351743),
    "gmsh/polyfem_box_cavity_v22_binary.msh": (91, 251, 1.2236641e-05),
    "gid/kratos_two_tets.post.msh": (5, 2, 0.33333333),
}


@pytest.mark.skipif(not CORPUS, reason="FESOLVE_CORPUS is not set")
@pytest.mark.parametrize("name", MESHES)
def test_counts_and_volume(fesolve, name):
    nodes, elements, volume = MESHES[name]
    facts = json.loads(fesolve.run("info", Path(CORPUS).resolve() / name, "--json").stdout)
    assert (facts["nodes"], facts["elements"]) == (nodes, elements)
    assert facts["volume"] == pytest.approx(volume, rel=5e-8)
