"""Supports, couplings, ties and joints on every element type, and meshes that do not conform."""

import numpy as np
import pytest
from program import triple

import solid_decks
import solids

YOUNG, POISSON = 1000.0, 0.3
EXACT = f"""solver_tolerance = 1e-10;
    materials = ( {{ young = {YOUNG}; poisson = {POISSON}; conductivity = 2; }} );"""
STRESS = np.array([[1.0, 4, 6], [4, 2, 5], [6, 5, 3]])
COMPONENTS = (1, 2, 3, 4, 5, 6)
PINS = """supports = ( { on = { x = 0; y = 0; z = 0; }; },
    { on = { x = 1; y = 0; z = 0; }; fix = "yz"; },
    { on = { x = 0; y = 1; z = 0; }; fix = "z"; } );"""
ROLLERS = """supports = ( { on = { x = 0; }; kind = "symmetry"; },
    { on = { y = 0; }; kind = "sliding"; }, { on = { z = 0; }; fix = "z"; } );"""

# Constraints are built on the host, and each mix of elements costs the GPU its own shaders.
ON_CPU = pytest.mark.parametrize(
    "backend", [["--backend", "cpu", "--solver", "iterative"]], ids=["cpu"]
)

# Hexahedra and pyramids have quadrilaterals across z, wedges and tetrahedra triangles. Each kind of
# face follows each other kind once, and leads it once. Those without distortion are rectangles.
LAYERS = [
    ("hex", (3, 2), 0.2),
    ("hex", (4, 3), 0.2),
    ("wedge", (2, 2), 0.2),
    ("pyramid", (2, 1), 0),
    ("hex", (3, 2), 0),
    ("tet", (3, 3), 0.2),
    ("mixed", (2, 3), 0.2),
    ("mixed", (4, 3), 0.2),
]


def tower(layers, order=1, gap=0.0):
    """Unit cubes on each other, named "b0", "b1" and so on."""
    return solids.join(
        **{
            f"b{i}": solids.box(kind, (1, 1, 1), (*cells, 1), order, (0, 0, i * (1 + gap)), skew, i)
            for i, (kind, cells, skew) in enumerate(layers)
        }
    )


def glue(count, rest=""):
    return f"ties = ( {{ on = {tuple(f'b{i}' for i in range(count))}; {rest} }} );".replace(
        "'", '"'
    )


def tractions(height):
    """The loads on a column under STRESS."""
    loads = [
        f"{{ on = {{ {'xyz'[axis]} = {place}; }}; traction = {triple(sign * STRESS[axis])}; }}"
        for axis, end in enumerate((1, 1, height))
        for place, sign in ((0, -1), (end, 1))
    ]
    return f"loads = ( {', '.join(loads)} );"


def assert_uniform(run, stress, tolerance=1e-6):
    assert np.abs(run.vtu["stress"] - stress).max() < tolerance


def assert_linear_temperature(solve, case, mesh, height):
    run = solve(
        f"""{EXACT} {case} analysis = "heat";
        thermal = ( {{ on = {{ z = 0; }}; temperature = 5; }},
                    {{ on = {{ z = {height}; }}; flux = 6; }} );""",
        mesh,
    )
    assert run.vtu["temperature"].ravel() == pytest.approx(5 + 3 * run.vtu.points[:, 2], abs=1e-7)


@ON_CPU
@pytest.mark.parametrize("order", [1, 2])
def test_uniform_stress_and_heat_cross_every_pairing_of_faces(solve, order):
    height, case = len(LAYERS), f"order = {order}; {glue(len(LAYERS))}"
    run = solve(f"{EXACT} {case} {PINS} {tractions(height)}", tower(LAYERS))
    assert_uniform(run, COMPONENTS)
    assert run.report["warnings"] == []
    assert [joint["area"] for joint in run.report["joints"].values()] == pytest.approx(
        [1] * (height - 1)
    )
    for joint in run.result["joints"].values():
        assert joint["force"] == pytest.approx(STRESS[2], abs=1e-6)
    assert_linear_temperature(solve, case, tower(LAYERS), height)


@ON_CPU
@pytest.mark.parametrize("order", [1, 2])
def test_pressure_reaches_the_bare_part_of_quadrilaterals(solve, order):
    """Each block covers a part of some faces of the base, which follows one and leads the other."""
    mesh = solids.join(
        b0=solids.box("hex", (2, 1, 1), (7, 4, 1), distortion=0.2),
        b1=solids.box("hex", (0.63, 0.58, 1), (1, 1, 1), origin=(0, 0, 1)),
        b2=solids.box("hex", (0.9, 0.31, 1), (5, 2, 1), origin=(0.8, 0.4, 1), distortion=0.2),
    )
    sides = '"b0.xmax", "b0.ymax", "b0.zmax", "b1.xmax", "b1.ymax", "b1.zmax", "b2"'
    loads = f"loads = ( {{ on = ({sides}); pressure = 2; }} );"
    run = solve(f"{EXACT} order = {order}; {glue(3)} {ROLLERS} {loads}", mesh)
    assert_uniform(run, (-2, -2, -2, 0, 0, 0))


@ON_CPU
@pytest.mark.parametrize("order", [1, 2])
def test_rigid_rotation_crosses_gaps_between_warped_and_curved_faces(solve, order):
    mesh = tower(LAYERS[:4], order, gap=0.02).mapped(
        lambda x, y, z: (x + 0.05 * y * y * z, y, z + 0.04 * z * (x * y + x * x))
    )
    supports = """
        couplings = ( { name = "foot"; on = "b0.zmin"; kind = "rigid"; at = (0, 0, 0); } );
        supports = ( { on = "foot"; turn = (0.001, 0.002, 0.003); } );"""
    run = solve(f"{EXACT} order = {order}; {glue(4, 'within = 0.1;')} {supports}", mesh)
    turned = np.cross((0.001, 0.002, 0.003), run.vtu.points)
    assert run.vtu["displacement"] == pytest.approx(turned, abs=1e-9)
    assert_uniform(run, 0)


@pytest.mark.parametrize("order, tolerance", [(1, 0.02), (2, 0.001)])
def test_tied_tubes_against_lame(solve, order, tolerance):
    def tube(radius, cells):
        return solids.box("hex", (1, 1, 0.5), (3, cells, 1), order, (radius, 0, 0)).mapped(
            lambda r, t, z: (r * np.cos(t * np.pi / 2), r * np.sin(t * np.pi / 2), z)
        )

    loads = 'loads = ( { on = "b0.xmin"; pressure = 1; } );'
    mesh = solids.join(b0=tube(1, 9), b1=tube(2, 7))
    run = solve(f"{EXACT} order = {order}; {glue(2)} {ROLLERS} {loads}", mesh)
    r = np.hypot(*run.vtu.points[:, :2].T)
    radial = ((1 - POISSON) * r + (1 + POISSON) * 9 / r) / 8 / YOUNG
    assert np.hypot(*run.vtu["displacement"][:, :2].T) == pytest.approx(radial, rel=tolerance * 2)


@ON_CPU
@pytest.mark.parametrize("order", [1, 2])
def test_foundation_and_distributing_coupling_on_mixed_faces(solve, order):
    mesh = solids.box("mixed", (1, 1, 2), (3, 2, 2), distortion=0.2)
    case = f"""{EXACT} order = {order};
        couplings = ( {{ name = "top"; on = "zmax"; kind = "distributing"; }} );
        supports = ( {{ on = "zmin"; kind = "foundation"; normal_stiffness = 500; }},
                     {{ on = "xmin"; kind = "sliding"; }}, {{ on = "ymin"; kind = "sliding"; }} );
        loads = ( {{ on = "top"; force = (0, 0, -2); }} );"""
    run = solve(case, mesh)
    sinking = 2 / 500 + 2 * run.vtu.points[:, 2] / YOUNG
    assert run.vtu["displacement"][:, 2] == pytest.approx(-sinking, abs=1e-9)


def test_mechanism_and_missing_joint_of_hexahedra(fesolve):
    case = f"""{EXACT} supports = ( {{ on = "b0.zmin"; }} );
        loads = ( {{ on = "b1.zmax"; pressure = 1; }} );"""
    run = fesolve.solve(case, tower(LAYERS[:2]), status=3)
    assert "can slide and turn in every direction" in run.stderr
    assert 'nothing joins "b0" to "b1"' in run.stderr


@ON_CPU
@pytest.mark.parametrize("order", [1, 2])
def test_quadrilaterals_that_meet_two_triangles(solve, order):
    run = solve(f"{EXACT} order = {order}; {PINS} {tractions(2)}", solids.split_column())
    assert_uniform(run, COMPONENTS)
    assert run.report["warnings"] == [] and not run.report.get("joints")
    assert_linear_temperature(solve, f"order = {order};", solids.split_column(), 2)

    mesh = solids.split_column().with_volume("low", lambda x, y, z: z < 1)
    mesh = mesh.with_volume("high", lambda x, y, z: z > 1)
    run = solve(
        f'{EXACT} order = {order}; {PINS} loads = ( {{ on = "all"; pressure = 2; }} );', mesh
    )
    assert_uniform(run, (-2, -2, -2, 0, 0, 0))
    ((name, joint),) = run.report["joints"].items()
    assert joint["area"] == pytest.approx(1)
    assert run.result["joints"][name]["force"] == pytest.approx((0, 0, -2), abs=1e-6)


@ON_CPU
@pytest.mark.parametrize("order, cells, tolerance", [(1, 8, 0.3), (2, 4, 0.08)])
def test_split_faces_do_not_lock_in_bending(solve, order, cells, tolerance):
    """Pure bending, with a peak of 1. All diagonals are parallel."""
    case = f"""{EXACT} order = {order};
        loads = ( {{ on = {{ z = {2 / cells}; }}; pressure = "2 * x - 1"; }} );
        supports = ( {{ on = {{ z = 0; }}; fix = "z"; }}, {{ on = {{ x = 0; y = 0; z = 0; }}; }},
                     {{ on = {{ x = 1; y = 0; z = 0; }}; fix = "y"; }} );"""
    run = solve(case, solids.split_column((cells, cells), 0, height=2 / cells))
    exact = np.outer(1 - 2 * run.vtu.points[:, 0], (0, 0, 1, 0, 0, 0))
    assert_uniform(run, exact, tolerance)


@ON_CPU
@pytest.mark.parametrize(
    "order, cells, verdict", [(1, 6, "pass"), (1, 7, "undecided"), (2, 7, "pass")]
)
def test_split_faces_that_are_left_untied_decide_nothing(solve, order, cells, verdict):
    """The stress is 1 everywhere."""
    case = f"""{EXACT} order = {order}; {ROLLERS} limits = ( {{ max_von_mises = 1.05; }} );
        loads = ( {{ on = {{ z = 2; }}; pressure = 1; }} );"""
    report = solve(case, solids.split_column((cells, cells), 0), status=None).report
    assert report["verdict"] == verdict
    assert [doubt["kind"] for doubt in report["doubts"]] == ["nonconforming_mesh"] * (
        verdict != "pass"
    )


def mixed_deck(mesh, is_linear, rest):
    """The elements whose centres pass is_linear(x, y, z) lose their mid-edge nodes."""
    rows = [
        cell if is_linear(*mesh.points[cell].mean(axis=0)) else mesh.element_nodes(element)
        for element, cell in enumerate(mesh.cells)
    ]
    return f"""{solid_decks.mesh_cards(mesh, rows=rows)}*MATERIAL, NAME=steel
*ELASTIC
{YOUNG}, {POISSON}
*SOLID SECTION, ELSET=all, MATERIAL=steel
{rest}*END STEP
"""


def pull(bottom, top):
    return f"""*STEP
*STATIC
*BOUNDARY
left, 1
front, 2
{bottom}, 3
*DLOAD
{top}
"""


@ON_CPU
@pytest.mark.parametrize("shape", ["box", "split", "tower"])
def test_deck_that_mixes_linear_and_quadratic_elements(fesolve, backend, shape):
    """Hanging nodes lie on supports, under the load, on split faces and on both sides of ties."""
    mesh = {
        "box": lambda: solids.box("mixed", (1, 1, 2), (3, 3, 2), 2, distortion=0.2),
        "split": lambda: solids.split_column().quadratic(),
        "tower": lambda: tower(LAYERS[-2:], 2),
    }[shape]()
    for name, axis, place in (("left", 0, 0), ("front", 1, 0), ("foot", 2, 0), ("top", 2, 2)):
        mesh = mesh.with_surface(name, lambda *x: np.abs(x[axis] - place) < 1e-12)
    tie = "*TIE, NAME=glue\nb1.zmin_s, b0.zmax_s\n" * (shape == "tower")
    step = pull("foot", solid_decks.face_lines(mesh, "top", "P{}, 2").rstrip())
    deck = mixed_deck(mesh, lambda x, y, z: (x < 0.6) != (y + z < 1.4), tie + step)
    (fesolve.folder / "case.inp").write_text(deck)
    run = fesolve.run("case.inp", *backend)
    assert_uniform(run, (0, 0, -2, 0, 0, 0), 1e-4)
    assert np.sum(list(run.result["reactions"].values()), axis=0) == pytest.approx(
        (0, 0, 2), abs=1e-5
    )
