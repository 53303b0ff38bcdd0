"""The bolted joint of docs/bolted-joint.md, against statics and beam theory."""

from math import pi

import pytest
from pytest import approx

import meshes
from program import ROOT

CUTS = """sections = (
  { name = shank; on = bolt; at = (70, 0, 5); normal = (0, 0, 1); },
  { name = clamped; on = arm; at = (70, 0, 5); normal = (0, 0, 1); },
  { name = base; at = (20, 0, 0); normal = (1, 0, 0); } )"""
TIED = [
    "contacts = ()",
    'ties = ( { on = "clamped"; }, { on = "under head"; }, { on = "under nut"; } )',
    "limits = { on = tip; cases = service; max_displacement = 1; }",
]
PROBE = "probes = { name = top; at = (20, 0, 0); }"


@pytest.mark.cpu_suffices
def test_the_bolted_joint(fesolve, backend):
    case = ROOT / "cases" / "bolted.cfg"
    options = ["--set", CUTS, "--set", PROBE, "--format", "none"]
    run = fesolve.run(case, "-o", ".", *backend, *options, name="bolted")
    results = {result["name"]: result for result in run.report["results"]}
    assert run.stderr == "" and len(results) == 4 and run.report["doubts"] == []

    # The bolt carries its pretension, and the arm the opposite. The wall feels nothing of it.
    tighten = results["tighten"]
    assert tighten["sections"]["shank"]["normal_force"] == approx(20e3, rel=1e-4)
    assert tighten["sections"]["clamped"]["normal_force"] == approx(-20e3, rel=1e-4)
    assert tighten["reactions"]["wall"] == approx([0, 0, 0], abs=0.05)
    assert tighten["joints"]["under head"]["force"] == approx([0, 0, -20e3], abs=50)
    # The shank stretches and the plates yield: each at least as a bar of its widest section.
    shank = 20 / (210e3 * pi * 6**2)
    plates = (10 / 210e3 + 10 / 69e3) / (pi * (16**2 - 7**2))
    assert 1 < tighten["bolts"]["M12"]["shortening"] / (20e3 * (shank + plates)) < 2

    # At x = 20 the pull acts 10 above the base's middle, and the weight 140 away.
    design = results["design"]
    moment = 1.5 * (3000 * 10 + 200 * 140)
    assert design["sections"]["base"]["force"] == approx([4500, 0, -300], abs=0.05)
    assert design["sections"]["base"]["bending_moment"] == approx(moment, rel=1e-4)
    beam_stress = 4500 / 500 + moment / (50 * 10**2 / 6)
    assert design["probes"]["top"]["stress"][0] == approx(beam_stress, rel=0.08)
    # A tight joint keeps the working loads off its bolt.
    assert design["bolts"]["M12"]["force"] == approx(20e3, rel=0.03)

    # The plates touch only near the bolt, and the load opens them further, as it bends the base.
    joints = {name: result["joints"]["plates"] for name, result in results.items()}
    assert joints["tighten"]["area"] == approx(60 * 50 - pi * 7**2, rel=1e-3)
    assert joints["tighten"]["closed_area"] < pi * (11 + 10) ** 2  # a cone of 45 degrees
    openings = [joints[name]["max_opening"] for name in ("tighten", "service", "design")]
    assert 0 < 2 * openings[0] < openings[1] < openings[2]

    (envelope,) = run.report["envelopes"]
    assert envelope["max_displacement_case"] == "design"
    assert [limit["passed"] for limit in run.report["limits"]] == [True] * 4


def test_a_finer_mesh_keeps_the_verdict_and_narrows_the_bar_of_the_sag(fesolve):
    """Neither the jump across the bolt's cut nor the rim of a tie is an error of the mesh."""
    fine = fesolve.folder / "fine.msh"
    meshes.gmsh(ROOT / "cases" / "bolted.geo", fine, "-order", 2, "-setnumber", "h", 6)
    command = [ROOT / "cases" / "bolted.cfg", "-o", ".", "--format", "none", "--case", "service"]
    for setting in TIED:
        command += ["--set", setting]
    coarse, finer = (
        fesolve.run(*command, *options, name="bolted").report["limits"][0]
        for options in ([], ["--set", f'mesh="{fine}"'])
    )
    assert finer["value"] == approx(coarse["value"], rel=coarse["error"])
    # The error of the energy falls at least as fast as the elements' size.
    assert finer["error"] < 0.6 * coarse["error"]
