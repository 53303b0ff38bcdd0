"""An independent model of a case, in which each entry is a nonlinear function of the unknowns.

Supports, ties and couplings are conditions, springs have stretches, and loads have potentials.
Linear theory solves the static case with the first derivatives. The stiffness that a load adds is
the second derivative of its potential, plus those of the strains, stretches and conditions, each
times its force in that solution. No stiffness is written down here: all derivatives are numerical.
"""

from dataclasses import dataclass

import numpy as np
from dense_modes import Dense
from derivatives import differentiate
from numpy.polynomial.polynomial import polyder, polyval
from scipy import linalg
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

X, Y, Z = np.eye(3)


def radon_rule():
    """Seven points on a triangle, and their shares of its area."""
    points, weights = [np.full((1, 3), 1 / 3)], [9 / 40]
    for root in (-(15**0.5), 15**0.5):
        points.append((6 + root) / 21 + np.eye(3) * (1 - (6 + root) / 7))
        weights += [(155 + root) / 1200] * 3
    return np.vstack(points), np.array(weights)


def triangle_functions(points, count):
    if count == 3:
        return points
    return np.hstack([points * (2 * points - 1), 4 * points * np.roll(points, -1, axis=1)])


def dot(a, b):
    return (a * b).sum(axis=-1)


def length(vector):
    return np.sqrt(dot(vector, vector))


def unit(vector):
    return vector / length(vector)[..., None]


def turned(rotation, arms):
    """How far a finite rotation moves the arms' ends, by the series of the exponential."""
    spin = np.cross(rotation, np.eye(3))
    return np.atleast_2d(arms) @ (spin + spin @ spin @ (np.eye(3) / 2 + spin / 6))


def couple(arms, weights, moment):
    """Forces that grow linearly from the arms' mean, and make the moment."""
    arms = arms - weights @ arms / weights.sum()
    spread = arms.T * weights @ arms
    turning = linalg.solve(np.trace(spread) * np.eye(3) - spread, moment)
    return np.cross(turning, arms) * weights[:, None]


@dataclass
class Round:
    """A sphere if the axis is zero, or else a cylinder."""

    centre: np.ndarray
    axis: np.ndarray

    def radius(self, position):
        offset = position - self.centre
        return offset - dot(offset, self.axis)[..., None] * self.axis


class Surface:
    """Faces, with arrays for their points. `values` interpolates there from `nodes`."""

    def __init__(self, mesh, names):
        names = [names] if isinstance(names, str) else names
        self.faces = mesh.face_nodes(np.vstack([mesh.surfaces[name] for name in names]))
        self.nodes, local = np.unique(self.faces, return_inverse=True)
        points, self.shares = radon_rule()
        self.shapes, *shifted = (
            triangle_functions(points + step, self.faces.shape[1])
            for step in (0, Y - X, X - Y, Z - X, X - Z)
        )
        self.slopes = [(shifted[k] - shifted[k + 1]) / 2 for k in (0, 2)]
        self.values = np.vstack(
            self.shapes @ np.eye(len(self.nodes))[local.reshape(self.faces.shape)]
        )
        self.x, outward = mesh.points[self.nodes], np.vstack(self.outward(mesh.points[self.faces]))
        self.points, self.areas, self.normals = self.values @ self.x, length(outward), unit(outward)
        self.centre = self.areas @ self.points / self.areas.sum()

    def outward(self, x):
        """The areas as vectors, from the positions of each face's nodes."""
        return np.cross(*(slope @ x for slope in self.slopes)) * self.shares[:, None] / 2


class Function:
    """From the vectors at some nodes, by sample, group and node, to numbers for each group."""

    def __init__(self, size, nodes, function):
        nodes = np.atleast_2d(nodes)
        self.size, self.unknowns = size, (3 * nodes[:, :, None] + np.arange(3)).reshape(
            len(nodes), -1
        )

        def of_samples(samples):
            values = function(samples.reshape(len(samples), 1, -1, 3).repeat(len(nodes), axis=1))
            return values.reshape(len(samples), len(nodes), -1)

        slopes, self.curvatures = differentiate(of_samples, self.unknowns.shape[1])
        self.slopes = np.zeros((*slopes.shape[:2], size))
        np.put_along_axis(self.slopes, self.unknowns[:, None], slopes, axis=2)
        self.slopes = self.slopes.reshape(-1, size)

    def curvature(self, weights):
        """The second derivative of the weighted sum of its numbers."""
        weights = np.broadcast_to(weights, len(self.slopes)).reshape(len(self.unknowns), -1)
        blocks, matrix = np.einsum("gm,gmab->gab", weights, self.curvatures), np.zeros(
            (self.size,) * 2
        )
        np.add.at(matrix, (self.unknowns[:, :, None], self.unknowns[:, None]), blocks)
        return matrix


def curvature_of(functions, weights):
    ends = np.cumsum([len(function.slopes) for function in functions])
    return sum(f.curvature(part) for f, part in zip(functions, np.split(weights, ends)))


@dataclass
class Point:
    """Its displacement and rotation are the vectors of two further nodes."""

    nodes: list
    position: np.ndarray
    surface: Surface

    def motion(self, u, position):
        """Of places that it carries rigidly; u ends with its own nodes."""
        return u[..., -2:-1, :] + turned(u[..., -1:, :], position - self.position)


class Unsound(Exception):
    """The case has no answer, or more than one."""


class EnergyModel:
    """`case` has the keys of a case file. `seat` is the shape of the mesh's curved faces.

    The further key `carriers` lists the faces that bear a force, a bearing load or a mass.
    """

    def __init__(self, mesh, case, seat):
        self.mesh, self.seat, self.material = mesh, seat, case["materials"]
        self.solid = Dense(mesh, *(self.material[key] for key in ("young", "poisson", "density")))
        self.conditions, self.springs, self.moved = [], [], []
        self.join(case)
        self.masses = [(self.points[mass["on"]], mass) for mass in case.get("masses", [])]
        self.mass = self.padded(self.solid.mass)
        for point, mass in self.masses:
            slopes = self.function(point.nodes, lambda u: point.motion(u, mass["at"])).slopes
            self.mass += mass["mass"] * slopes.T @ slopes

        for support in case["supports"]:
            self.support(support)
        self.stiffness = self.padded(self.solid.stiffness)
        for stretches, rates in self.springs:
            self.stiffness += stretches.slopes.T * rates @ stretches.slopes
        self.factor()

    def function(self, nodes, function):
        return Function(self.size, nodes, function)

    def padded(self, array):
        return np.pad(array, (0, self.size - len(array)))

    def join(self, case):
        """Faces that carry a force or a mass on an arm do so as a distributing coupling would."""
        entries = {coupling["name"]: coupling for coupling in case.get("couplings", [])}
        self.couplings = list(entries)
        entries |= {face: {"on": face, "kind": "distributing"} for face in case.get("carriers", [])}
        first = len(self.mesh.points)
        self.size, self.points = 3 * first + 6 * len(entries), {}
        for number, (name, entry) in enumerate(entries.items()):
            surface = Surface(self.mesh, entry["on"])
            nodes = [first + 2 * number, first + 2 * number + 1]
            point = self.points[name] = Point(nodes, entry.get("at", surface.centre), surface)
            self.conditions.append((self.rigid if entry["kind"] == "rigid" else self.mean)(point))
        for tie in case.get("ties", []):
            a, b = (Surface(self.mesh, side) for side in tie["between"])
            pairs = np.column_stack([a.nodes, b.nodes[cKDTree(b.x).query(a.x)[1]]])
            self.conditions.append(self.function(pairs, lambda u: u[:, :, 0] - u[:, :, 1]))

    def rigid(self, point):
        nodes = [[node, *point.nodes] for node in point.surface.nodes]
        return self.function(
            nodes, lambda u: u[:, :, :1] - point.motion(u, point.surface.x[:, None])
        )

    def mean(self, point):
        """What the point's motion leaves of the faces' has no resultant and no moment."""
        surface = point.surface
        weights = surface.values.T * surface.areas / surface.areas.sum()
        shares, arms = weights.sum(axis=1), weights @ (surface.points - surface.centre)

        def misfit(u):
            rest = u[:, :, :-2] - point.motion(u, surface.x)
            return np.stack([shares @ rest, np.cross(arms, rest).sum(axis=2)], axis=2)

        return self.function([*surface.nodes, *point.nodes], misfit)

    def work_of_moment(self, point, moment):
        """That of forces of fixed direction on the coupled nodes."""
        arms = point.surface.x
        forces = couple(arms, np.ones(len(arms)), moment)
        return lambda u: dot(forces, turned(u[:, :, -1:], arms)).sum(axis=2)

    def hold(self, nodes, function):
        """Returns its place among the conditions."""
        self.conditions.append(self.function(nodes, function))
        return len(self.conditions) - 1

    def support(self, entry):
        """Notes each condition that a `move` can give a value, with its place in that."""
        kind, moved = entry.get("kind", "fixed"), []
        point = self.points[entry["on"]] if entry["on"] in self.couplings else None
        surface = None if point else Surface(self.mesh, entry["on"])
        nodes = [point.nodes[:1]] if point else surface.nodes[:, None]
        if kind == "fixed":
            for axis in map("xyz".index, entry.get("fix", "")):
                moved.append((self.hold(nodes, lambda u: u[..., axis]), axis))
            axes = ["xyz".index(letter) for letter in entry.get("fix_rotation", "")]
            if len(axes) == 1:
                self.hold(point.nodes, self.work_of_moment(point, np.eye(3)[axes[0]]))
            elif axes:
                self.hold(point.nodes, lambda u: u[:, :, 1, axes])
        elif kind == "cylindrical":
            for name, function in self.cylindrical(surface.x).items():
                if name in entry["fix"]:
                    moved.append((self.hold(nodes, function), "rta".index(name[0])))
        elif kind == "sliding":
            moved.append((self.hold(nodes, lambda u: self.lift(surface, u[:, :, 0])), 0))
        elif kind == "foundation":
            self.bed(surface, entry["normal_stiffness"], entry["tangential_stiffness"])
        elif point:
            rates = np.concatenate([entry["stiffness"], entry["rotational_stiffness"]])
            self.springs.append((self.function(point.nodes, lambda u: u), rates))
        else:
            rates = np.outer(surface.areas / surface.areas.sum(), entry["stiffness"]).ravel()
            self.springs.append((self.function(surface.nodes, lambda u: surface.values @ u), rates))
        self.moved.append(moved)

    def cylindrical(self, x):
        """The changes of the three coordinates, as lengths."""
        start, axis = self.seat.radius(x), self.seat.axis

        def arc(u):
            end = self.seat.radius(x + u[:, :, 0])
            return length(start) * np.arctan(dot(np.cross(start, end), axis) / dot(start, end))

        return {
            "radial": lambda u: length(self.seat.radius(x + u[:, :, 0])) - length(start),
            "tangential": arc,
            "axial": lambda u: u @ axis,
        }

    def lift(self, surface, u):
        """How far each node has left its plane or round surface, outwards."""
        normals = surface.normals
        if np.allclose(normals, normals[0]):
            return u @ normals[0]
        side = np.sign(self.seat.radius(surface.points[0]) @ normals[0])
        return side * (
            length(self.seat.radius(surface.x + u)) - length(self.seat.radius(surface.x))
        )

    def bed(self, surface, normal, tangential):
        """Springs in all directions, and further ones along or across the normal."""
        normals = (
            self.lift(surface, 1e-30j * np.eye(3)[:, None].repeat(len(surface.x), 1)).imag.T * 1e30
        )
        common = min(normal, tangential)

        def stretches(u):
            slip = u - dot(u, normals)[..., None] * normals
            return surface.values @ np.concatenate(
                [u, self.lift(surface, u)[..., None], slip], axis=3
            )

        rates = np.repeat([common, normal - common, tangential - common], [3, 1, 3])
        self.springs.append(
            (self.function(surface.nodes, stretches), np.outer(surface.areas, rates).ravel())
        )

    def factor(self):
        """Finds a basis of the free motions in which the stiffness is the identity."""
        self.rows = np.vstack([condition.slopes for condition in self.conditions])
        self.inverse = linalg.pinv(self.rows, rtol=1e-9)
        free = self.free = linalg.null_space(self.rows, rcond=1e-9)
        values, vectors = linalg.eigh(free.T @ self.stiffness @ free)
        if len(values) < 20 or values[0] < 1e-9 * values[-1]:
            raise Unsound("a mechanism, or next to nothing can move")
        self.basis = free @ vectors / np.sqrt(values)

        # Conditions that imply each other can carry forces that balance. These must not matter.
        forces = np.random.default_rng(0).normal(size=len(self.rows))
        balanced = curvature_of(self.conditions, forces - self.rows @ (self.inverse @ forces))
        if abs(free.T @ balanced @ free).max() > 1e-8:
            raise Unsound("statics does not settle the reactions that the stiffness depends on")

    def elements_of(self, load):
        return self.mesh.volumes[load["on"]] if "on" in load else np.arange(len(self.mesh.elements))

    def body_potentials(self, load):
        """The potential of a unit mass is -gravity . x - (spin x radius)^2 / 2."""
        elements = self.elements_of(load)
        nodes, masses = self.mesh.elements[elements], self.solid.element_masses[elements]
        gravity, spin = load.get("gravity", 0), load.get("spin", 0) * unit(load.get("axis", X))

        def potential(x, masses):
            speed = np.cross(spin, x - load.get("at", 0))
            return -(
                (gravity * masses.sum(axis=-1)[..., None] * x) + speed * (masses @ speed) / 2
            ).sum(axis=(2, 3))

        yield self.function(nodes, lambda u: potential(self.mesh.points[nodes] + u, masses))
        for point, mass in self.masses:
            if not np.isin(point.surface.nodes, nodes).all():
                continue
            yield self.function(
                point.nodes,
                lambda u: potential(
                    mass["at"] + point.motion(u, mass["at"]), np.array([[mass["mass"]]])
                ),
            )

    def is_held_across(self, node, tangent):
        """Whether the node's own supports hold a direction that is square to the tangent."""
        own = np.isin(np.arange(self.size) // 3, node)
        rows = self.rows[self.rows[:, own].any(axis=1) & ~self.rows[:, ~own].any(axis=1)]
        rows = np.vstack([rows[:, own], np.zeros(3)])
        held = linalg.orth(rows.T, rcond=1e-6).T
        return len(held) > 1 or len(held) == 1 and abs(held[0] @ tangent) < 1e-3

    def free_rims(self, surface):
        """Each is an array of edges: their start, end and middle. Ties join coincident edges."""
        x, sides = self.mesh.points, [[0, 1, 3], [1, 2, 4], [2, 0, 5]]
        edges = np.vstack(
            [surface.faces[:, side[: surface.faces.shape[1] // 3 + 1]] for side in sides]
        )
        middles = x[edges[:, :2]].mean(axis=1)
        edges = edges[cKDTree(middles).query(middles, 2)[0][:, 1] > 1e-6]
        tangents = unit(x[edges[:, 1]] - x[edges[:, 0]])
        edges = edges[
            [not all(self.is_held_across(a, t) for a in edge) for edge, t in zip(edges, tangents)]
        ]
        touch = (edges[:, None, :2, None] == edges[:, None, :2]).any(axis=(2, 3))
        count, labels = connected_components(touch)
        return [edges[labels == k] for k in range(count)]

    def cap_potential(self, rim, pressure):
        """The volume that the rim's cap sweeps, as far as the motion of the rim tells it."""
        x = self.mesh.points[rim]
        nodes, counts = np.unique(rim[:, :2], return_counts=True)
        arms = x - self.mesh.points[nodes[counts == counts.min()]].mean(axis=0)
        area = np.cross(arms[:, 0], arms[:, -1]) + np.cross(arms[:, -1], arms[:, 1])
        normal = area.sum(axis=0)
        if length(normal) < 2e-5 * length(x[:, 1] - x[:, 0]).sum() ** 2:
            return self.function(rim, lambda u: 0 * u[:, :, 0, 0])
        normal = unit(normal)
        points, weights = np.polynomial.legendre.leggauss(3)
        powers = np.linalg.inv(np.vander([-1, 1, 0][: rim.shape[1]], increasing=True))
        shapes, slopes = (polyval(points, each).T for each in (powers, polyder(powers)))
        across = np.cross(slopes @ x, normal)
        return self.function(
            rim, lambda u: pressure / 2 * (shapes @ u @ normal * dot(shapes @ u, across)) @ weights
        )

    def capped_potentials(self, load):
        """Pressure follows as if free rims had caps. A flat surface is its own cap."""
        surface = Surface(self.mesh, load["on"])
        rims = self.free_rims(surface)
        is_flat = np.allclose(surface.normals, surface.normals[0])
        yield self.pressure_potential(load, not (is_flat and rims))
        if not is_flat:
            yield from (self.cap_potential(rim, load["pressure"]) for rim in rims)

    def pressure_potential(self, load, follows):
        """The pressure times the volume that the faces sweep, by Simpson's rule."""
        surface = Surface(self.mesh, load["on"])
        x = self.mesh.points[surface.faces]

        def potential(u):
            areas = [surface.outward(x + follows * share * u) for share in (0, 0.5, 1)]
            swept = dot(areas[0] + 4 * areas[1] + areas[2], surface.shapes @ u) / 6
            return load["pressure"] * swept.sum(axis=2)

        return self.function(surface.faces, potential)

    def turning_stiffness(self, load):
        """The true, unsymmetric matrix that a pressure adds by following a curved surface."""
        surface, matrix = Surface(self.mesh, load["on"]), np.zeros((self.size, self.size))
        if np.allclose(surface.normals, surface.normals[0]) and self.free_rims(surface):
            return matrix
        x, count = self.mesh.points[surface.faces], surface.faces.shape[1]
        unknowns = (3 * surface.faces[:, :, None] + np.arange(3)).reshape(len(x), -1)
        for k, u in enumerate(np.eye(3 * count).reshape(-1, count, 3)):
            change = surface.shapes.T @ (surface.outward(x + u) - surface.outward(x - u)) / 2
            np.add.at(matrix, (unknowns, unknowns[:, [k]]), change.reshape(len(x), -1))
        return load["pressure"] * matrix

    def bearing_potential(self, load):
        """Each force acts on the axis, at the end of an arm that turns with the bore."""
        point, force = self.points[load["on"]], load["bearing"]
        wall = point.surface
        arms = self.seat.radius(wall.points)
        forces = unit(arms) * (wall.areas * (unit(arms) @ force))[:, None]
        forces *= force @ force / (forces.sum(axis=0) @ force)

        def potential(u):
            return -dot(forces, wall.values @ u[:, :, :-1] - turned(u[:, :, -1:], arms)).sum(axis=2)

        return self.function([*wall.nodes, point.nodes[1]], potential)

    def potentials(self, load, follows):
        if "gravity" in load or "spin" in load:
            yield from self.body_potentials(load)
        elif "pressure" in load and follows is None:  # the default
            yield from self.capped_potentials(load)
        elif "pressure" in load:
            yield self.pressure_potential(load, follows)
        elif "bearing" in load:
            yield self.bearing_potential(load)
        elif "force" in load:
            point = self.points[load["on"]]
            at = load.get("at", point.position)
            yield self.function(point.nodes, lambda u: -point.motion(u, at) @ load["force"])
        elif "moment" in load and load["on"] in self.mesh.surfaces:
            surface = Surface(self.mesh, load["on"])
            forces = couple(surface.points, surface.areas, load["moment"])
            yield self.function(surface.nodes, lambda u: -dot(forces, surface.values @ u))
        elif "moment" in load:
            point = self.points[load["on"]]
            yield self.function(point.nodes, self.work_of_moment(point, -load["moment"]))

    def prescribed(self, load):
        """The conditions' values. A load with `support` moves the support of that number."""
        values = [np.zeros(len(condition.slopes)) for condition in self.conditions]
        for place, component in self.moved[load["support"]] if "support" in load else []:
            values[place][:] = load["move"][component]
        return np.concatenate(values)

    def added_stiffness(self, load, follows=True):
        potentials = list(self.potentials(load, follows))
        expansion = np.zeros(len(self.mesh.elements))
        if "temperature_change" in load:
            expansion[self.elements_of(load)] = (
                self.material["expansion"] * load["temperature_change"]
            )
        forces = self.padded(self.solid.thermal_forces(expansion))
        forces -= sum(potential.slopes.sum(axis=0) for potential in potentials)

        if potentials and linalg.norm(self.free.T @ forces) < linalg.norm(forces) / 20:
            raise Unsound("the load goes straight into the supports")
        values = self.prescribed(load)
        u = self.inverse @ values
        if not np.allclose(self.rows @ u, values):
            raise Unsound("the supports contradict each other")
        u += self.basis @ (self.basis.T @ (forces - self.stiffness @ u))
        in_solid = u[: self.solid.size]
        if in_solid @ self.solid.stiffness @ in_solid < 1e-8 * (u @ self.stiffness @ u):
            raise Unsound("the load goes straight into the springs")
        multipliers = self.inverse.T @ (forces - self.stiffness @ u)

        added = self.padded(self.solid.stiffness_of_state(in_solid, expansion))
        added += curvature_of(self.conditions, multipliers)
        added += sum(
            stretches.curvature(rates * (stretches.slopes @ u)) for stretches, rates in self.springs
        )
        return added + sum(potential.curvature(1) for potential in potentials)

    def largest_share(self, added):
        """The most by which it changes the stiffness of any motion."""
        return abs(linalg.eigvalsh(self.basis.T @ added @ self.basis)).max()

    def inverse_values(self, matrix, preload=0):
        """The eigenvalues of the matrix over the preloaded stiffness, descending."""
        pair = (self.basis.T @ each @ self.basis for each in (matrix, self.stiffness + preload))
        return linalg.eigvalsh(*pair)[::-1]

    def true_inverse_values(self, matrix, preload):
        """Their real parts, for matrices without symmetry."""
        left, right = (
            self.basis.T @ each @ self.basis for each in (self.stiffness + preload, matrix)
        )
        return np.sort(linalg.eigvals(linalg.solve(left, right)).real)[::-1]
