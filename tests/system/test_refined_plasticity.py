"""Refinement settles collapse factors and limited plastic strains."""

import numpy as np
import pytest
from nonlinear_models import SLIDING_CONE, case_text, element_box, sphere_sector
from pytest import approx

pytestmark = pytest.mark.cpu_suffices
YOUNG, YIELD = 200e3, 240
SHEAR_STRENGTH = YIELD / np.sqrt(3)
ENDS = {"name": "ends", "on": ("zmin", "zmax"), "fix": "z"}


def refined(**keys):
    material = {"young": YOUNG, "poisson": 0.3, "plastic": [(YIELD, 0)]}
    return case_text(materials=[material], large_displacement=False, refine=True, **keys)


def doubts(run):
    return [doubt["kind"] for doubt in run.report["doubts"]]


def last_values(run):
    return {value["name"]: value for value in run.report["refinements"][-1]["values"]}


def punch(fesolve, **keys):
    """Prandtl's, under its limit load of 2 + pi times the shear strength."""
    under_punch = {"box": [(-1, 1.999, -1), (1, 3, 2)]}
    case = refined(
        supports=[{"on": "ymin"}, {"on": ("xmin", "xmax"), "fix": "x"}, ENDS],
        loads=[{"on": under_punch, "pressure": (2 + np.pi) * SHEAR_STRENGTH}],
        analysis="collapse",
        **keys,
    )
    return fesolve.solve(case, element_box("tet10", (4, 2, 0.5), (4, 2, 1)))


def test_a_collapse_factor_meets_the_accuracy(fesolve):
    run = punch(fesolve, accuracy=0.05)
    factor, error = run.result["collapse_factor"], run.result["collapse_factor_error"]
    assert factor * (1 - error) < 1 < factor and error <= 0.05
    assert run.report["converged"] and not doubts(run)
    settled = last_values(run)["collapse factor"]
    assert (settled["value"], settled["error"]) == approx((factor, error))


def test_a_collapse_factor_that_the_budget_leaves_open_is_doubted(fesolve):
    run = punch(fesolve, max_dofs=1500)
    assert not run.report["converged"] and "unconverged" in doubts(run)
    assert run.result["collapse_factor_error"] == run.report["accuracy_reached"] > 0.02


def test_crushing_under_a_point_load_is_not_chased(fesolve):
    case = refined(
        supports=[{"on": "zmin"}],
        loads=[{"on": {"near": (1, 1, 1)}, "force": (0, 0, -10)}],
        analysis="collapse",
        max_dofs=20000,
    )
    run = fesolve.solve(case, element_box("tet10"))
    assert "falling_collapse" in doubts(run) and not run.report["converged"]
    assert run.report["refinements"][-1]["dofs"] < 10000


def test_a_limited_plastic_strain_meets_the_accuracy(fesolve):
    """Hill's hollow sphere, yielded to the radius c, has 2 Y (1 - nu) (c^3 / a^3 - 1) / E."""
    pressure = 2 * YIELD * (np.log(1.5) + (1 - 0.75**3) / 3)
    exact = 2 * YIELD * 0.7 * (1.5**3 - 1) / YOUNG
    case = refined(
        supports=[SLIDING_CONE],
        loads=[{"on": "xmin", "pressure": pressure}],
        limits=[{"name": "bore", "max_plastic_strain": 0.01}],
        accuracy=0.04,
    )
    run = fesolve.solve(case, sphere_sector("tet10", (100, 200), 3))
    settled = last_values(run)["max_plastic_strain of bore"]
    assert abs(settled["value"] / exact - 1) <= settled["error"] <= 0.04
    assert settled["value"] == run.result["max_plastic_strain"] and not doubts(run)
