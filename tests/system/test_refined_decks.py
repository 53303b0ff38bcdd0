"""Decks whose mesh is refined keep their meaning.

A uniform state asks for no refinement. So most decks end with a step that does, and the uniform
steps before it must stay exact on the mesh that it leaves.
"""

import subprocess

import numpy as np
import pytest

import meshes
import nastran
from calculix_files import read_dat, read_frd
from inp_decks import (
    CLAMP,
    SECTION,
    STEEL,
    face_lines,
    lines_of,
    mesh_cards,
    node_at,
    run_deck,
    step,
)
from program import FESOLVE
from vtu import read_vtu

pytestmark = pytest.mark.cpu_suffices

YOUNG = 210000
BUDGET = ("--set", "accuracy=0.002", "--set", "max_dofs=6000", "--threads", "1")
REFINE = ("--set", "refine=true", *BUDGET)
ROLLERS = "*BOUNDARY, OP=NEW\nxmin, 1\nymin, 2\nzmin, 3\n"
UNLOAD = "*CLOAD, OP=NEW\n*DLOAD, OP=NEW\n*DSLOAD, OP=NEW\n"
BENDING = step(UNLOAD + "*BOUNDARY, OP=NEW\nxmin, 1, 3\n*DLOAD\nall, GRAV, 1e7, 0, 1, 1\n")


def bar(order=2):
    return meshes.box((20, 10, 10), (2, 2, 2), order, distortion=0.2)


def nodes_of(mesh, surface):
    return np.unique(mesh.face_nodes(mesh.surfaces[surface]))


def consistent_loads(mesh, surface, traction):
    """Node ids and their loads, for a traction(x, y, z) that is linear on flat faces."""
    loads = np.zeros(len(mesh.points))
    for nodes in mesh.face_nodes(mesh.surfaces[surface]):
        corners = mesh.points[nodes[:3]]
        area = np.linalg.norm(np.cross(*(corners[1:] - corners[0]))) / 2
        values = traction(*mesh.points[nodes].T) + np.zeros(len(nodes))
        total = values[:3].sum()
        if len(nodes) == 3:
            loads[nodes] += area * (total + values) / 12
        else:
            loads[nodes[:3]] += area * (3 * values[:3] - total) / 60
            loads[nodes[3:]] += area * (total + 2 * values[3:]) / 15
    return [(node + 1, loads[node]) for node in nodes_of(mesh, surface)]


def nodal_lines(freedom, loads):
    return "".join(f"{node}, {freedom}, {value:.13g}\n" for node, value in loads)


def grids_of(run):
    """Of each result, once refinement has at least doubled the unknowns."""
    passes, results = run.report["refinements"], run.report["results"]
    assert passes[-1]["dofs"] > 2 * passes[0]["dofs"]
    return [read_vtu(run.path(f".{result['name']}.vtu")) for result in results]


def assert_tension(grid, stress):
    """Along x; a number, or one for each point."""
    expected = np.zeros_like(grid["stress"])
    expected[:, 0] = stress
    assert grid["stress"] == pytest.approx(expected, abs=1e-4 * np.abs(stress).max())


@pytest.mark.parametrize("order", [1, 2])
def test_uniform_tension_stays_exact(fesolve, order):
    mesh = bar(order)
    pull = consistent_loads(mesh, "xmax", lambda x, y, z: 21)
    outer = np.unique(mesh.face_nodes(mesh.outer_faces()))
    moved = mesh.points * (1, -0.3, -0.3) * 21 / YOUNG
    ways = [
        ROLLERS + "*CLOAD\n" + nodal_lines(1, pull),
        ROLLERS + "*DSLOAD\nxmax_s, P, -21\n",
        ROLLERS + "*DLOAD\n" + face_lines(mesh.surfaces["xmax"], "P{}, -21"),
        ROLLERS + "xmax, 1, 1, 0.002\n",
        "*BOUNDARY, OP=NEW\n"
        + "".join(f"{n + 1}, {k + 1}, , {moved[n, k]:.13g}\n" for n in outer for k in range(3)),
    ]
    steps = "".join(step(UNLOAD + way) for way in ways)
    run = run_deck(fesolve, mesh_cards(mesh) + STEEL + SECTION + steps + BENDING, *REFINE)
    for grid in grids_of(run)[:-1]:
        assert_tension(grid, 21)
    reactions = run.report["results"][0]["reactions"]
    assert reactions["xmin"] == pytest.approx([-2100, 0, 0], abs=0.01)


@pytest.mark.parametrize("order", [1, 2])
def test_linear_tractions_and_temperatures_stay_linear(fesolve, order):
    """Pure bending; and a temperature that is linear in space, which causes no stress."""
    mesh = bar(order)
    pinned = f"*BOUNDARY, OP=NEW\n1, 1, 3\n{node_at(mesh, 20, 0, 0)}, 2, 3\n"
    pinned += f"{node_at(mesh, 0, 10, 0)}, 3\n"
    ends = consistent_loads(mesh, "xmax", lambda x, y, z: y + 1)
    ends += consistent_loads(mesh, "xmin", lambda x, y, z: -y - 1)
    heated = "".join(f"{n}, {3 * y + z:.13g}\n" for n, (x, y, z) in enumerate(mesh.points, 1))
    steps = step(pinned + "*CLOAD\n" + nodal_lines(1, ends))
    steps += step(UNLOAD + "*TEMPERATURE\n" + heated) + BENDING
    run = run_deck(fesolve, mesh_cards(mesh) + STEEL + SECTION + steps, *REFINE)
    bent, warm, _ = grids_of(run)
    assert_tension(bent, bent.points[:, 1] + 1)
    assert np.abs(warm["stress"]).max() < 1e-3
    assert np.abs(warm["displacement"]).max() > 1e-3


def hot_spots_of(fesolve, mesh, held, loads):
    steps = step(held + "*CLOAD\n" + loads)
    deck = mesh_cards(mesh) + STEEL + SECTION + steps
    return run_deck(fesolve, deck, "--set", "refine=true", "--threads", "1").result["hot_spots"]


def even_bar(order):
    """The nodes of each end have their centre where its area has."""
    return meshes.box((20, 10, 10), (2, 3, 3), order)


@pytest.mark.parametrize("order", [1, 2])
def test_equal_forces_on_a_face_are_a_uniform_traction(fesolve, order):
    """Also from two sets; and forces in proportion to y are a linear traction of their moment."""
    mesh = even_bar(order)
    end = nodes_of(mesh, "xmax")
    share, arms = 2100 / len(end), mesh.points[end, 1] - 5
    halves = "*NSET, NSET=few\n" + lines_of(end[:5] + 1) + "*NSET, NSET=more\n"
    model = mesh_cards(mesh) + halves + lines_of(end[5:] + 1) + STEEL + SECTION
    pinned = f"*BOUNDARY, OP=NEW\nxmin, 1\n1, 2, 3\n{node_at(mesh, 0, 10, 0)}, 3\n"
    ways = [
        f"xmax, 1, {share}\n",
        f"few, 1, {share}\nmore, 1, {share}\n",
        nodal_lines(1, zip(end + 1, arms)),
    ]
    steps = "".join(step(UNLOAD + pinned + "*CLOAD\n" + way) for way in ways)
    whole, split, bent, _ = grids_of(run_deck(fesolve, model + steps + BENDING, *REFINE))
    assert_tension(whole, 21)
    assert_tension(split, 21)
    assert_tension(bent, (arms @ arms) / (1e4 / 12) * (bent.points[:, 1] - 5))


def test_equal_forces_on_a_graded_face_keep_their_eccentricity(fesolve):
    """The stress is F / A + F e y / I, at its highest along the edge with the most nodes."""
    mesh = even_bar(1).mapped(lambda x, y, z: (x, y * (y + 10) / 20, z))
    end = nodes_of(mesh, "xmax")
    held = f"*BOUNDARY\nxmin, 1\n1, 2, 3\n{node_at(mesh, 0, 10, 0)}, 3\n"
    peak = hot_spots_of(fesolve, mesh, held, f"xmax, 1, {2100 / len(end)}\n")[0]
    eccentricity = 5 - mesh.points[end, 1].mean()
    assert peak["von_mises"] == pytest.approx(21 * (1 + 6 * eccentricity / 10), rel=1e-3)


def test_a_point_force_among_equal_ones_stays_singular(fesolve):
    mesh = even_bar(1)
    lone = node_at(mesh, 20, 10 / 3, 10 / 3)
    loads = [(node, 2000 if node == lone else 100) for node in nodes_of(mesh, "xmax") + 1]
    peak = hot_spots_of(fesolve, mesh, ROLLERS, nodal_lines(1, loads))[0]
    assert peak["singular"] and peak["position"] == pytest.approx(mesh.points[lone - 1], abs=0.5)


def run_as_calculix(fesolve, text):
    (fesolve.folder / "job.inp").write_text(text)
    (fesolve.folder / "ccx").symlink_to(FESOLVE)
    subprocess.run(["./ccx", "job", *BUDGET], cwd=fesolve.folder, check=True, capture_output=True)
    return read_frd(fesolve.folder / "job.frd")


def sector():
    """Of a tube about the z axis."""
    return bar().mapped(lambda x, y, z: ((y + 10) * np.cos(x / 20), -(y + 10) * np.sin(x / 20), z))


def test_forces_keep_their_resultant_and_a_lone_one_its_node(fesolve):
    """Along z on a curved face, along y on a straight edge, and along x at a node of that face."""
    mesh = sector()
    forces = np.zeros_like(mesh.points)
    face = np.intersect1d(nodes_of(mesh, "ymax"), np.flatnonzero(mesh.points[:, 1] < -7))
    edge = np.intersect1d(nodes_of(mesh, "xmax"), nodes_of(mesh, "zmax"))
    lone = face[len(face) // 2]
    forces[face, 2], forces[edge, 1], forces[lone, 0] = 3, -10, 7
    loads = "".join(f"{n + 1}, {k + 1}, {forces[n, k]}\n" for n, k in np.argwhere(forces))
    without_lone = step(f"*CLOAD\n{lone + 1}, 1, 0\n")
    cards = "*BOUNDARY\nxmin, 1, 3\n*CLOAD\n" + loads + "*NODE FILE\nRF\n*REFINE MESH, LIMIT=1\nS\n"
    deck = mesh_cards(mesh) + STEEL + SECTION + step(cards) + without_lone
    nodes, _, external, rest = run_as_calculix(fesolve, deck)
    points, found = (np.array(list(block.rows.values())) for block in (nodes, external))
    clamped = np.abs(points[:, 1]) < 1e-6
    assert found[clamped].sum(axis=0) == pytest.approx(-forces.sum(axis=0), abs=0.01)
    moment = np.cross(mesh.points, forces).sum(axis=0)
    assert np.cross(points, found)[clamped].sum(axis=0) == pytest.approx(-moment, abs=0.1)
    added = found - list(rest.rows.values())
    added[list(nodes.rows).index(lone + 1), 0] -= 7
    assert added[~clamped] == pytest.approx(0, abs=1e-3)
    is_new = np.array(list(nodes.rows)) > len(mesh.points)
    assert found[is_new & ~clamped, 2].sum() > forces[:, 2].sum() / 2


def test_radial_supports_turn_with_the_new_nodes(fesolve):
    """A sector of a tube that is widened in proportion to the radius has a uniform stress."""
    mesh = sector()
    radii = np.hypot(*mesh.points[:, :2].T)
    widened = "".join(f"{n + 1}, 1, 1, {1e-4 * radii[n]:.13g}\n" for n in nodes_of(mesh, "ymin"))
    held = "*BOUNDARY\nxmin, 2\nxmax, 2\nzmin, 3\n" + widened
    stress = 1e-4 * YOUNG / 0.7
    model = mesh_cards(mesh) + "*TRANSFORM, NSET=all, TYPE=C\n0, 0, 0, 0, 0, 1\n" + STEEL + SECTION
    steps = step(held + f"*DSLOAD\nymax_s, P, {-stress}\n") + BENDING
    grid, _ = grids_of(run_deck(fesolve, model + steps, *REFINE))
    assert grid["von_mises"] == pytest.approx(stress, rel=0.02)


COUPLINGS = {
    "rigid": "*RIGID BODY, NSET=xmax, REF NODE=900\n",
    "kinematic": "*COUPLING, REF NODE=900, SURFACE=xmax_s\n*KINEMATIC\n1\n*BOUNDARY\n900, 2, 4\n",
    "distributing": "*COUPLING, REF NODE=900, SURFACE=xmax_s\n*DISTRIBUTING\n1, 6\n",
    "weights": "*ELEMENT, TYPE=DCOUP3D, ELSET=mean\n49, 900\n*DISTRIBUTING COUPLING, ELSET=mean\n",
}


@pytest.mark.parametrize("kind", COUPLINGS)
def test_couplings_take_in_the_new_nodes(fesolve, kind):
    mesh = bar()
    coupling, held = (COUPLINGS[kind] + "*BOUNDARY\n").split("*BOUNDARY\n")[:2]
    if kind == "weights":
        areas = consistent_loads(mesh, "xmax", lambda x, y, z: 1)
        coupling += "".join(f"{node}, {area:.13g}\n" for node, area in areas)
    model = mesh_cards(mesh) + "*NODE\n900, 20, 5, 5\n" + STEEL.replace("0.3", "0") + SECTION
    steps = step(CLAMP + held + "*CLOAD\n900, 1, 2100\n") + BENDING.replace(
        "OP=NEW\nxmin", "\nxmin"
    )
    grid, _ = grids_of(run_deck(fesolve, model + coupling + steps, *REFINE))
    assert_tension(grid, 21)
    assert 900 not in grid["node_id"]


def test_a_tie_keeps_its_nodes_and_its_reach(fesolve):
    """CalculiX's default tolerance spans the gap for the deck's faces, but not for finer ones."""
    halves = {
        "a": meshes.box((10, 10, 10), (1, 2, 2), 2),
        "b": meshes.box((10, 10, 10), (1, 1, 1), 2, origin=(10.02, 0, 0)),
    }
    model = mesh_cards(meshes.join(False, **halves)) + STEEL.replace("0.3", "0") + SECTION
    model += "*SURFACE, NAME=slave, TYPE=NODE\na_xmax\n*TIE, NAME=glue\nslave, b_xmin_s\n"
    steps = step(CLAMP + "*DSLOAD\nb_xmax_s, P, -21\n") + BENDING
    grid, _ = grids_of(run_deck(fesolve, model + steps.replace("\nxmin", "\na_xmin"), *REFINE))
    assert_tension(grid, 21)


def test_heat_flows_films_and_fixed_temperatures(fesolve):
    """A flux of 100 needs a gradient of 2; a film of 4 passes it at a difference of 25."""
    mesh = bar()
    flows = nodal_lines(11, consistent_loads(mesh, "xmax", lambda x, y, z: 100))
    ways = [
        "*BOUNDARY\nxmin, 11, 11, 25\n*CFLUX\n" + flows,
        "*BOUNDARY, OP=NEW\n*CFLUX, OP=NEW\n*DFLUX\n"
        + face_lines(mesh.surfaces["xmax"], "S{}, 100")
        + "*FILM\n"
        + face_lines(mesh.surfaces["xmin"], "F{}, 0, 4"),
        "*BOUNDARY\nymin, 11, 11, 0\nzmax, 11, 11, 0\n*DFLUX\nall, BF, 500\n",
    ]
    steps = "".join(step(way, "*HEAT TRANSFER, STEADY STATE") for way in ways)
    run = run_deck(fesolve, mesh_cards(mesh) + STEEL + SECTION + steps, *REFINE)
    for grid in grids_of(run)[:-1]:
        assert grid["temperature"] == pytest.approx(25 + 2 * grid.points[:, 0], abs=1e-3)


def test_a_coarse_cantilever_finds_its_frequency(fesolve):
    """Euler and Bernoulli's, which shear lowers by 0.2%. Unrefined C3D4 is far too stiff."""
    model = mesh_cards(meshes.box((200, 10, 10), (4, 1, 1))) + STEEL.replace("0.3", "0") + SECTION
    run = run_deck(fesolve, model + CLAMP + step("", "*FREQUENCY\n1"), *REFINE)
    expected = 1.8751**2 / (2 * np.pi * 200**2) * np.sqrt(YOUNG * 100 / 12 / 7.8e-9)
    assert run.report["results"][0]["modes"][0]["frequency"] == pytest.approx(expected, rel=0.005)


def test_nodal_forces_on_a_plate_with_a_hole(fesolve):
    """Howland's Kt is 3.14 on the gross section, for a hole a fifth as wide as the strip."""

    def around_hole(x, y, z):
        angle, outer = x * np.pi / 8, (np.minimum(100, 50 * (4 - x)), np.minimum(50, 25 * x))
        share = (2**y - 1) / 7
        inner = 10 * np.cos(angle), 10 * np.sin(angle)
        return *((1 - share) * a + share * b for a, b in zip(inner, outer)), -z

    mesh = meshes.box((4, 3, 2), (4, 3, 1), 2).mapped(around_hole)
    mesh = mesh.with_surface("end", lambda x, y, z: x > 99.9)
    pull = nodal_lines(1, consistent_loads(mesh, "end", lambda x, y, z: 1))
    held = "*BOUNDARY\nxmin, 2\nxmax, 1\nzmin, 3\n"
    deck = (
        mesh_cards(mesh)
        + STEEL
        + SECTION
        + step(held + "*CLOAD\n" + pull + "*REFINE MESH, LIMIT=1\nS\n")
    )
    report = run_deck(fesolve, deck, "--set", "max_dofs=20000", "--threads", "1").report
    assert len(report["refinements"]) > 1
    assert report["results"][0]["hot_spots"][0]["von_mises"] == pytest.approx(3.14, rel=0.025)


def test_nastran_forces_pressures_and_masses(fesolve):
    mesh = bar()
    pull = consistent_loads(mesh, "xmax", lambda x, y, z: 21)
    cards = nastran.bulk(mesh) + nastran.STEEL + nastran.rollers(mesh) + "CONM2,60,1,,1.-9\n"
    cards += "".join(nastran.card("FORCE", 2, n, "", round(f, 10), 1.0, 0.0, 0.0) for n, f in pull)
    cards += nastran.pload4(3, mesh, "xmax", -21.0) + nastran.spc1(4, 123, mesh, "xmin")
    cards += "GRAV,5,,1.+7,0.,1.,1.\n"
    cases = [(1, 2), (1, 3), (4, 5)]
    control = "\n".join(f"SUBCASE {n}\nSPC = {s}\nLOAD = {f}" for n, (s, f) in enumerate(cases, 1))
    for grid in grids_of(nastran.run(fesolve, nastran.deck(cards, control), *REFINE))[:-1]:
        assert_tension(grid, 21)
        assert 60 not in grid.cell_data["element_id"]


def test_calculix_files_describe_the_refined_bolt(fesolve):
    mesh = meshes.box((20, 10, 10), (2, 1, 1))
    left = np.flatnonzero(mesh.centres()[:, 0] < 10)
    on_cut = [(e, s) for e in left for s in range(4)]
    on_cut = [
        (e, s)
        for e, s in on_cut
        if all(mesh.points[mesh.elements[e, meshes.FACES[s, :3]], 0] == 10)
    ]
    model = mesh_cards(mesh) + STEEL.replace("0.3", "0") + SECTION + "*NODE\n13, 0, 0, 0\n"
    model += "*SURFACE, NAME=cut\n" + face_lines(on_cut, "S{}")
    model += "*PRE-TENSION SECTION, SURFACE=cut, NODE=13\n" + CLAMP + "xmax, 1, 3\n"
    asked = "*NODE FILE\nU\n*EL FILE\nS\n*NODE PRINT, NSET=xmin, TOTALS=ONLY\nRF\n"
    asked += "*EL PRINT, ELSET=all, TOTALS=ONLY\nEVOL\n*REFINE MESH, LIMIT=5\nS\n"
    steps = step("*CLOAD\n13, 1, 2100\n" + asked) + step("*DLOAD\nall, GRAV, 1e8, 0, 1, 1\n")
    nodes, elements, moved, stresses, *_ = run_as_calculix(fesolve, model + steps)
    assert len(elements.rows) > 4 * len(mesh.elements)
    assert {node for row in elements.rows.values() for node in row[3:]} == set(nodes.rows)
    assert set(moved.rows) == set(nodes.rows) and 13 not in nodes.rows
    assert np.array(list(stresses.rows.values()))[:, 0] == pytest.approx(21, rel=1e-3)
    for row in elements.rows.values():  # each element follows its own side of the cut
        x, u = (np.array([block.rows[node][0] for node in row[3:]]) for block in (nodes, moved))
        assert u == pytest.approx(1e-4 * (x - 20 * (x.mean() > 10)), abs=1e-6)
    (_, force), (_, volume), *_ = read_dat(fesolve.folder / "job.dat")[1]
    assert force[0] == pytest.approx([-2100, 0, 0], abs=0.1) and volume == pytest.approx(2000)


def test_a_field_of_springs_is_not_refined(fesolve):
    mesh = bar()
    springs = lines_of(f"{100 + n}, {n + 1}" for n in nodes_of(mesh, "xmax")).replace(",\n", "\n")
    model = mesh_cards(mesh) + STEEL + SECTION + "*ELEMENT, TYPE=SPRING1, ELSET=bed\n" + springs
    model += "*SPRING, ELSET=bed\n2\n100.\n"
    line = model.splitlines().index("*SPRING, ELSET=bed") + 1
    refused = run_deck(fesolve, model + BENDING, *REFINE, status=2).stderr
    assert f"job.inp:{line}: springs act all over a face" in refused and "coupling" in refused
    asking = model + BENDING.replace("*END STEP", "*REFINE MESH, LIMIT=1\nS\n*END STEP")
    report = run_deck(fesolve, asking).report
    assert "unrefined_mesh" in [doubt["kind"] for doubt in report["doubts"]]
    assert "refinements" not in report
    assert "no effect" in run_deck(fesolve, model + BENDING, *BUDGET, status=2).stderr


def test_contact_and_its_changes_are_carried_over(fesolve):
    """Two bars are pressed together, by an interference, until the pair is removed."""
    first = meshes.box((10, 10, 10), (1, 1, 1), 2)
    mesh = meshes.join(False, a=first, b=meshes.box((10, 10, 10), (1, 2, 1), 2, origin=(10, 0, 0)))
    model = (
        "*SURFACE, NAME=end, TYPE=NODE\na_xmax\n*SURFACE INTERACTION, NAME=dry\n"
        "*CONTACT PAIR, INTERACTION=dry\nend, b_xmin_s\n"
        "*CLEARANCE, SLAVE=end, MASTER=b_xmin_s, VALUE=-0.002\n"
    )
    rollers = "*BOUNDARY\na_xmin, 1\nb_xmax, 1\na_ymin, 2\nb_ymin, 2\na_zmin, 3\nb_zmin, 3\n"
    bending = (
        "*MODEL CHANGE, TYPE=CONTACT PAIR, REMOVE\nend, b_xmin_s\n"
        "*BOUNDARY, OP=NEW\na_xmin, 1, 3\nb_xmax, 1, 3\n*DLOAD\nall, GRAV, 1e7, 0, 1, 1\n"
    )
    deck = mesh_cards(mesh) + STEEL + SECTION + model + step(rollers) + step(bending)
    run = run_deck(fesolve, deck, *REFINE, "--set", "max_dofs=3000")
    assert_tension(grids_of(run)[0], -YOUNG * 0.002 / 20)
