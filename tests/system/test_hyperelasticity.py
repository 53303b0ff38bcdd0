"""Rubber, against the derivatives of its energies and closed forms."""

import numpy as np
import pytest
from nonlinear_models import (
    ORDERS,
    ROLLERS,
    SLIDING_CONE,
    SLIDING_SIDES,
    case_text,
    element_box,
    moved,
    probes_at,
    sector,
    sphere_sector,
)
from pytest import approx
from scipy.optimize import brentq

cpu_suffices = pytest.mark.cpu_suffices
LAWS = {
    "neo_hooke": {"c10": 0.84, "d1": 0.024},
    "mooney_rivlin": {"c10": 0.4, "c01": 0.1, "d1": 0.002},
    "yeoh": {"c10": 0.5, "c20": -0.01, "c30": 0.002, "d1": 0.05, "d2": 0.01, "d3": 0.001},
    "ogden": {"mu": (0.41, 0.003, 0.01), "alpha": (1.3, 5, -2), "d1": 0.01},
}
# With a shear modulus of 1, and nearly incompressible.
GUM = {"neo_hooke": {"c10": 0.5, "d1": 4e-4}, "density": 1e-9}


def energy(constants, stretches):
    volume = np.prod(stretches)
    shape = stretches / volume ** (1 / 3)
    first, second = np.sum(shape**2) - 3, np.sum(shape**-2) - 3
    terms = {"c10": first, "c20": first**2, "c30": first**3, "c01": second}
    total = sum(constants.get(name, 0) * term for name, term in terms.items())
    for mu, alpha in zip(constants.get("mu", ()), constants.get("alpha", ())):
        total += 2 * mu / alpha**2 * (np.sum(shape**alpha) - 3)
    return total + sum((volume - 1) ** (2 * i) / constants.get(f"d{i}", np.inf) for i in (1, 2, 3))


def principal_stresses(constants, stretches):
    """Cauchy's, with the energy's derivatives from a complex step."""
    slopes = [energy(constants, stretches + 1e-20j * step).imag / 1e-20 for step in np.eye(3)]
    return np.array(slopes) * stretches / np.prod(stretches)


def stress_when_stretched(constants, *given):
    """The other directions are free. In the report's order."""

    def stresses(free):
        return principal_stresses(constants, np.array([*given, free, free][:3]))

    constant_volume = np.prod(given) ** (-1 / (3 - len(given)))
    free = brentq(lambda each: stresses(each)[2], 0.9 * constant_volume, 1.3 * constant_volume)
    return np.r_[stresses(free), 0, 0, 0]


def stress_when_sheared(constants, shear):
    gradient = np.array([(1, 0, shear), (0, 1, 0), (0, 0, 1)])
    squares, axes = np.linalg.eigh(gradient @ gradient.T)
    stress = axes * principal_stresses(constants, np.sqrt(squares)) @ axes.T
    return stress[(0, 1, 2, 0, 1, 0), (0, 1, 2, 1, 2, 2)]


def stretching(*stretches):
    moves = np.diag([*stretches, 1, 1][:3]) - np.eye(3)
    return ROLLERS + [
        {"on": f"{axis}max", "fix": axis, "move": move}
        for axis, move in zip("xyz"[: len(stretches)], moves)
    ]


def assert_stress(run, expected):
    assert abs(run.vtu["stress"] - expected).max() < 1e-3 * abs(expected).max()


@pytest.mark.parametrize("law, element", zip(LAWS, ["tet10", "hex8", "hex20", "wedge15"]))
def test_uniaxial_tension(solve, law, element):
    case = case_text(order=ORDERS[element], materials=[{law: LAWS[law]}], supports=stretching(3))
    run = solve(case, element_box(element, cells=(2, 2, 1), distortion=0.15))
    assert_stress(run, stress_when_stretched(LAWS[law], 3))


@cpu_suffices
@pytest.mark.parametrize(
    "stretches", [(0.8,), (2, 2), (2, 1)], ids=["pressed", "biaxial", "planar"]
)
@pytest.mark.parametrize("law", LAWS)
def test_other_stretches(solve, law, stretches):
    case = case_text(materials=[{law: LAWS[law]}], supports=stretching(*stretches))
    assert_stress(solve(case, element_box("tet10")), stress_when_stretched(LAWS[law], *stretches))


@cpu_suffices
@pytest.mark.parametrize("law", LAWS)
def test_simple_shear(solve, law):
    supports = [{"on": "zmin"}, {"on": "zmax", "move": (1.5, 0, 0)}]
    case = case_text(order=1, materials=[{law: LAWS[law]}], supports=supports)
    assert_stress(solve(case, element_box("hex8")), stress_when_sheared(LAWS[law], 1.5))


def balloon_pressure(stretch):
    """Green and Zerna's, by the stretch of the bore, for radii of 10 and 12."""
    outside = np.cbrt(1 + (stretch**3 - 1) / 1.2**3)
    return 2 / outside + 0.5 / outside**4 - 2 / stretch - 0.5 / stretch**4


def solve_balloon(solve, element, pressure, **keys):
    case = case_text(
        order=ORDERS[element],
        materials=[GUM],
        supports=[SLIDING_CONE],
        loads=[{"on": "xmin", "pressure": pressure}],
        probes=probes_at(bore=(10, 0, 0)),
        **keys,
    )
    return solve(case, sphere_sector(element, (10, 12), 3)).result


@cpu_suffices
@pytest.mark.parametrize("element", ["hex8", "hex20", "tet10"])
def test_a_balloon_grows(solve, element):
    result = solve_balloon(solve, element, balloon_pressure(1.2))
    assert moved(result, "bore")[0] == approx(2, rel=0.01)


@cpu_suffices
def test_a_balloon_bears_a_greatest_pressure(solve):
    result = solve_balloon(solve, "hex20", 0.1, analysis="collapse")
    greatest = balloon_pressure(np.linspace(1, 2, 1000)).max()
    assert result["path_end"] == "maximum"
    assert 0.1 * result["collapse_factor"] == approx(greatest, rel=0.005)


@cpu_suffices
def test_a_thick_hose_swells_to_twice_its_bore(solve):
    """Rivlin's solution in plane strain, for radii of 10 and 20."""
    inside, outside = 2, np.sqrt(1 + 3 / 4)
    pressure = np.log(inside / outside) + (outside**-2 - inside**-2) / 2
    case = case_text(
        materials=[GUM],
        supports=[SLIDING_SIDES, {"on": ("zmin", "zmax"), "fix": "z"}],
        loads=[{"on": "xmin", "pressure": pressure}],
        probes=probes_at(bore=(10, 0, 0)),
    )
    result = solve(case, sector("hex20", (10, 20), 10, 2, (6, 1, 1))).result
    assert moved(result, "bore")[0] == approx(10, rel=0.005)


@cpu_suffices
def test_a_stretched_band_sounds_like_a_string(solve):
    """At twice its length the force is mu A (2 - 1/4), and f = sqrt(force / (m L)) / 2."""
    pin = {"fix": "xyz", "fix_rotation": "x"}
    case = case_text(
        large_displacement=True,
        materials=[GUM],
        couplings=[
            {"name": name, "on": face, "kind": "distributing"}
            for name, face in (("near", "xmin"), ("far", "xmax"))
        ],
        supports=[{"on": "near", **pin}, {"on": "far", **pin}],
        load_cases=[
            {"name": "stretch", "supports": [{"on": "far", "move": (40, 0, 0), **pin}]},
            {"name": "pluck", "analysis": "modal", "preload": "stretch", "modes": 2},
        ],
    )
    stretch, pluck = solve(case, element_box("hex20", (40, 1, 1), (10, 1, 1))).report["results"]
    assert stretch["reactions"]["far"][0] == approx(1.75, rel=0.002)
    assert pluck["frequencies"] == approx([np.sqrt(1.75 / (40e-9 * 80)) / 2] * 2, rel=0.005)
