"""Judges an answer with contact from its displacements, and uses no output of the contact itself.

The elements' forces, less the loads, are what contact must have exerted. Mortar contact holds its
conditions in the mean around each node of one side, and a quadratic function is negative in places.
So forces and gaps are weighted with each corner's linear hat function, which is positive and is a
sum of the element's functions. Where either side may be that one, the better side counts.
"""

from dataclasses import dataclass

import numpy as np
from element_forces import Shape, element_forces, gauss_gradients, product_rule
from scipy.optimize import nnls
from scipy.spatial import cKDTree
from vtu import read_vtu

# Forces are shares of the sum of the loads and pretensions. Gaps are shares of the squeeze: how far
# an element on each side is compressed under the joint's highest pressure, or the nominal one.
ALLOWED = {
    # The root of the sum of squares of the forces on nodes that nothing acts on. The solver's
    # tolerance of 1e-6 on displacement becomes up to 1e-3 here, through a contrast of 1,000.
    "balance": 1e-3,
    # The same holds for the sum of the forces on two sides, and of their moments over the size.
    "action": 2e-3,
    # The hats' forces that lie outside the cones of the closed faces around them: tension, too much
    # shear, or force across a gap. A hat on a round face spans up to 60 degrees, and its force is
    # summed in turning axes, which leaves a few times (pi / 6)^3 / 24 = 0.6%.
    "cone": 2e-2,
    # The deepest mean overlap under a hat. Exact mortar leaves none where the hats are its own
    # weights. A tenth allows for other weights, and for nodes that the other side barely covers.
    "mean penetration": 0.1,
    # Between nodes, a side can follow the other only as closely as its elements allow, which is to
    # about the squeeze. This is what lies beyond the overlap that a tilt explains; see below.
    "penetration": 2,
}
OPEN = 0.1  # a hat bears nothing if its least gap is above this
POINTS = 5  # of the rule, along each side of a face


@dataclass
class Interface:
    """Two surfaces that may touch: flat ones, or with `radii` cylinders along z."""

    sides: tuple
    radii: tuple = (None, None)
    centre: float = 0  # of the cylinders, along x
    added_gap: float = 0  # what the case gives in place of the geometry's

    @property
    def bodies(self):
        return tuple(side.split(".")[0] for side in self.sides)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Side:
    """A surface, on its true shape. Under small displacement it stays where it is at rest."""

    def __init__(self, mesh, name, moves=None, radius=None, centre=0):
        self.faces = np.array([mesh.face_nodes(*face) for face in mesh.surfaces[name]])
        self.points, self.radius, self.centre = mesh.points, radius, np.array([centre, 0, 0])
        self.moves = np.zeros_like(mesh.points) if moves is None else moves
        self.shape = Shape(2, self.faces.shape[1])
        self.linear = Shape(2, self.shape.corners)
        self.at, weights = product_rule(POINTS, 2)
        if self.shape.is_simplex:
            a, b = (1 + self.at.T) / 2
            self.at, weights = np.c_[a, b * (1 - a)], weights * (1 - a) / 4
        tangents = np.einsum("fai,qak->kfqi", self.points[self.faces], self.shape.slopes(self.at))
        self.areas = np.linalg.norm(np.cross(*tangents), axis=-1) * weights
        self.every = np.arange(len(self.faces))[:, None]
        self.nodes = np.unique(self.faces)

    def sample(self, field, faces, at):
        return (self.shape.values(at)[..., None, :] @ field[self.faces[faces]])[..., 0, :]

    def place(self, faces, at):
        place = self.sample(self.points, faces, at)
        if self.radius:
            outward = (place - self.centre) * (1, 1, 0)
            place = place - outward + self.radius * unit(outward)
        return place + self.sample(self.moves, faces, at)

    def tangents(self, faces, at):
        steps = 1e-4 * np.eye(2)
        return [(self.place(faces, at + s) - self.place(faces, at - s)) / 2e-4 for s in steps]

    def normals(self, at):
        return unit(np.cross(*self.tangents(self.every, at)))

    def hit(self, origins, directions, reach):
        """Where each line meets this side: the face, the place in it, and the distance or inf."""
        middle = self.linear.nodes.mean(axis=0)
        centres = self.place(self.every, middle)[:, 0]
        faces = cKDTree(centres).query(origins, min(6, len(centres)))[1]
        at = np.broadcast_to(middle, (*faces.shape, 2))
        lines = np.broadcast_to(directions[:, None], (*faces.shape, 3))
        for _ in range(4):
            frame = np.stack([*self.tangents(faces, at), -lines], axis=-1)
            miss = origins[:, None] - self.place(faces, at)
            step = np.linalg.solve(frame + 1e-13 * reach * np.eye(3), miss[..., None])[..., 0]
            at = np.clip(at + step[..., :2], -1.5, 1.5)
        is_inside = self.linear.values(at).min(axis=-1) > -1e-6
        is_met = (
            is_inside & (np.abs(step[..., :2]).max(axis=-1) < 1e-4) & (abs(step[..., 2]) < reach)
        )
        distances = np.where(is_met, step[..., 2], np.inf)
        best = np.arange(len(faces)), distances.argmin(axis=1)
        return faces[best], at[best], distances[best]

    def under_hats(self, values):
        """The integral of each corner's hat times values at the points, by the mesh's nodes."""
        sums = np.zeros(len(self.points))
        corners = self.faces[:, : self.shape.corners]
        np.add.at(sums, corners, (values * self.areas) @ self.linear.values(self.at))
        return sums

    def hats(self):
        """For each corner, its hat's value at each node where that is not 0."""
        hats, values = {}, self.linear.values(self.shape.nodes).T
        for face in self.faces.tolist():
            for corner, row in zip(face, values):
                hats.setdefault(corner, {}).update({n: v for n, v in zip(face, row) if v > 0.1})
        return hats


class Pressed(Side):
    """A side with its gaps to the other, and the forces on it."""

    def face_up_to(self, other, displacements, added_gap):
        normals = self.normals(self.at).reshape(-1, 3)
        origins = self.place(self.every, self.at).reshape(-1, 3)
        faces, at, gaps = other.hit(origins, normals, 0.2 * np.sqrt(self.areas.sum()))
        rest = displacements - self.moves
        closing = self.sample(rest, self.every, self.at).reshape(-1, 3) - other.sample(
            rest, faces, at
        )
        self.gaps = (gaps + added_gap - np.sum(closing * normals, axis=1)).reshape(self.areas.shape)
        self.node_normals = np.zeros_like(self.points)
        np.add.at(self.node_normals, self.faces, self.normals(self.shape.nodes))
        self.node_normals[self.nodes] = unit(self.node_normals[self.nodes])
        self.hat_areas = self.under_hats(1)
        self.hat_values = self.hats()

        # Between the points the gap is less, by up to half its change from one to the next.
        met = np.ma.masked_invalid(self.gaps)
        least = (met.min(axis=1) - met.ptp(axis=1) / POINTS).filled(np.inf)
        # A rim of the other side may lie on a face and miss its points.
        rim = np.linspace(0, 1, POINTS)[:-1, None, None]
        rim = (other.linear.nodes * (1 - rim) + np.roll(other.linear.nodes, 1, 0) * rim).reshape(
            -1, 2
        )
        lines = other.normals(rim).reshape(-1, 3)
        origins = other.place(other.every, rim).reshape(-1, 3)
        faces, at, gaps = self.hit(origins, lines, 0.2 * np.sqrt(self.areas.sum()))
        closing = other.sample(rest, other.every, rim).reshape(-1, 3) - self.sample(rest, faces, at)
        np.minimum.at(least, faces, gaps + added_gap - np.sum(closing * lines, axis=1))
        self.least_gaps = np.full(len(self.points), np.inf)
        np.minimum.at(self.least_gaps, self.faces, least[:, None])

    def hat_force(self, corner, forces):
        """Each node's force is turned as its normal must be to become the corner's."""
        nodes, values = map(list, zip(*self.hat_values[corner].items()))
        own, aim, force = self.node_normals[nodes], self.node_normals[corner], forces[nodes]
        between = unit(own + aim)
        mirrored = force - 2 * between * np.sum(force * between, axis=1, keepdims=True)
        return values @ (mirrored - 2 * np.outer(mirrored @ aim, aim))

    def highest_pressure(self, forces, corners):
        pushes = (
            -self.hat_force(c, forces) @ self.node_normals[c] / self.hat_areas[c] for c in corners
        )
        return max(pushes, default=0)

    def penetrations(self):
        """In the mean under a hat, and at a point. Where tilted sides bear on an edge, a gap whose
        mean is 0 around the edge's nodes is negative there, by a third of its rise to the next."""
        gaps, corners = np.where(np.isfinite(self.gaps), self.gaps, 0), list(self.hat_values)
        met = np.ma.masked_invalid(self.gaps)
        rises = met.ptp(axis=1) * self.shape.corners / len(self.shape.nodes)
        deepest = (-met.min(axis=1) - rises / 3).filled(0).max()
        return np.max(-self.under_hats(gaps)[corners] / self.hat_areas[corners]), deepest


def cone(normal, friction):
    """The edges of a pyramid that holds the forces on a surface, and is 0.1% wider."""
    across = np.linalg.svd(normal[None])[2][1:]
    angles = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    return friction / np.cos(np.pi / 72) * np.c_[np.cos(angles), np.sin(angles)] @ across - normal


def beyond_cones(side, corner, forces, sides, friction):
    """How far a hat's force is from any that the closed sides at its corner can bear."""
    meeting = [each for each in sides if corner in each.hat_values]
    closed = [each for each in meeting if each.least_gaps[corner] < OPEN * each.squeeze]
    if len(meeting) == 1 and side.shape.corners < len(side.shape.nodes):
        force, normals = side.hat_force(corner, forces), [side.node_normals[corner]] * len(closed)
    else:
        # On an edge the forces of several sides mix, and a facet's force has no one normal.
        hat = {node: value for each in meeting for node, value in each.hat_values[corner].items()}
        force = list(hat.values()) @ forces[list(hat)]
        around = [each.faces[(each.faces == corner).any(axis=1)] for each in closed]
        share = 0.5 if len(meeting) == 1 else 1
        normals = [
            unit(share * each.node_normals[node] + (1 - share) * each.node_normals[corner])
            for each, faces in zip(closed, around)
            for node in np.unique(faces[:, : each.shape.corners])
        ]
    if not normals:
        return np.linalg.norm(force)
    edges = np.vstack([cone(n, friction) for n in np.unique(np.round(normals, 9), axis=0)])
    return nnls(edges.T, force, maxiter=100 * len(edges))[1]


def internal_forces(job, displacements, result):
    """A bolt is shortened in the elements that its plane cuts, along its turned axis."""
    mesh, forces, is_large = job.mesh, np.zeros_like(displacements), result["large_displacement"]
    for material in job.materials:
        nodes = np.array([mesh.element_nodes(each) for each in mesh.volumes[material["on"]]])
        positions, moves = mesh.points[nodes], displacements[nodes]
        if at := job.assembly.bolts.get(material["on"]):
            is_ahead = positions[..., 2] > at[2]
            cut = is_ahead.any(axis=1) & ~is_ahead.all(axis=1)
            jump = is_ahead[cut, :, None] * result["bolts"][material["on"]]["shortening"] * job.unit
            gradients, volumes = gauss_gradients(positions[cut])
            axis = np.array([0, 0, 1.0])
            for _ in range(3 * is_large):
                places = positions[cut] + moves[cut] + jump * axis
                axis = unit(np.einsum("eq,eqa,eai->i", volumes, gradients[..., 2], places))
            moves[cut] += jump * axis
        law = material["young"], material["poisson"], is_large
        np.add.at(forces, nodes, element_forces(positions, moves - moves[:, :1], *law))
    return forces


def nodal_loads(mesh, stage):
    loads = np.zeros_like(mesh.points)
    for name, force in stage.items():
        side = Side(mesh, name)
        shares = side.areas @ side.shape.values(side.at) / side.areas.sum()
        np.add.at(loads, side.faces, shares[..., None] * force)
    return loads


def measure_stage(job, displacements, result, stage):
    mesh, assembly = job.mesh, job.assembly
    forces = internal_forces(job, displacements, result) - nodal_loads(mesh, stage)
    total = sum(map(np.linalg.norm, stage.values())) + len(assembly.bolts) * assembly.pretension
    moves, pairs = displacements * result["large_displacement"], []
    for each in assembly.interfaces:
        pair = [Pressed(mesh, n, moves, r, each.centre) for n, r in zip(each.sides, each.radii)]
        for side, other in (pair, pair[::-1]):
            side.face_up_to(other, displacements, each.added_gap)
        pairs.append(pair)
    sides = [side for pair in pairs for side in pair]
    held = np.concatenate([Side(mesh, name).nodes for name in assembly.held])
    touching = np.setdiff1d(np.concatenate([side.nodes for side in sides]), held)
    forces[held] = 0
    total = max(total, np.linalg.norm(forces[touching], axis=1).sum() / len(sides) / 2)

    youngs = {material["on"]: material["young"] for material in job.materials}
    for each, pair in zip(assembly.interfaces, pairs):
        pressure = min(s.highest_pressure(forces, set(s.hat_values) - set(held)) for s in pair)
        nominal = total / min(side.areas.sum() for side in pair)
        widths = [np.sqrt(np.mean(s.areas.sum(axis=1)) * (1 + s.shape.is_simplex)) for s in pair]
        compliance = sum(width / youngs[name] for width, name in zip(widths, each.bodies))
        pair[0].squeeze = pair[1].squeeze = max(pressure, nominal) * compliance

    def beyond(side):
        corners = set(side.hat_values) - set(held)
        return sum(beyond_cones(side, corner, forces, sides, job.friction) for corner in corners)

    def unbalanced(nodes):
        """Friction across a gap that small displacement closes has that gap as its arm."""
        places = (mesh.points + moves)[nodes]
        moment = np.linalg.norm(np.cross(places - places.mean(axis=0), forces[nodes]).sum(axis=0))
        arm = np.abs(displacements - moves).max() + abs(assembly.interfaces[0].added_gap)
        moment = max(0, moment - 2 * job.friction * total * arm)
        return max(np.linalg.norm(forces[nodes].sum(axis=0)), moment / np.ptp(places, axis=0).max())

    uses = np.bincount(np.concatenate([side.nodes for side in sides]))
    apart = [np.r_[a.nodes, b.nodes] for a, b in pairs]
    depths = np.array([[np.array(side.penetrations()) / side.squeeze for side in p] for p in pairs])
    return {
        "balance": np.linalg.norm(np.delete(forces, touching, axis=0)) / total,
        "action": max(map(unbalanced, [touching] + [n for n in apart if uses[n].max() == 1]))
        / total,
        "cone": max(min(map(beyond, pair)) for pair in pairs) / total,
        "mean penetration": depths[..., 0].min(axis=1).max(),
        "penetration": depths[..., 1].max(),
    }


def measure_faults(job, run):
    """Each measure of ALLOWED, at its worst over the stages."""
    results, measures = run.report["results"], []
    for i, (result, stage) in enumerate(zip(results, job.assembly.stages, strict=True)):
        vtu = read_vtu(run.path(f".stage{i}.vtu" if len(results) > 1 else ".vtu"))
        displacements = np.full_like(job.mesh.points, np.nan)
        displacements[vtu["node_id"] - 1] = vtu["displacement"] @ job.rotation * job.unit
        measures.append(measure_stage(job, displacements, result, stage))
    return {name: np.max([each[name] for each in measures]) for name in ALLOWED}
