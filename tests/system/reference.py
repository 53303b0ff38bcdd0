"""An independent solver for random_models.Model, in long double, on straight-sided elements.

K u is formed element by element from differences of displacement, so that a large rigid motion
leaves no rounding in the residual. A sparse factor in double serves only as the preconditioner.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import cKDTree

from meshes import EDGES

LONG = np.longdouble
MOST_DIRECTIONS = 150


def shape_derivatives(order):
    """dN/dL by Gauss point, barycentric coordinate L and node; the points weigh the same."""
    if order == 1:
        return np.eye(4, dtype=LONG)[None]
    root = np.sqrt(LONG(5))
    points = (5 - root) / 20 + np.eye(4) * root / 5
    derivatives = np.zeros((4, 4, 10), LONG)
    derivatives[:, range(4), range(4)] = 4 * points - 1
    for node, (a, b) in enumerate(EDGES, 4):
        derivatives[:, a, node], derivatives[:, b, node] = 4 * points[:, b], 4 * points[:, a]
    return derivatives


def pointwise_lame(poisson):
    """Above 0.45, lambda / mu at a point. The rest of lambda acts on the mean dilatation."""
    return 5 + 80 * (0.5 - poisson)


class Reference:
    """Holds `displacement`, and its `uncertainty`: the relative size of the last correction."""

    def __init__(self, model):
        self.order = model.traits["order"]
        self.mesh = model.mesh.quadratic() if self.order == 2 else model.mesh
        self.points = self.mesh.points.astype(LONG)
        corners = self.points[self.mesh.elements[:, :4]]
        edges = corners[:, 1:] - corners[:, :1]
        normals = np.cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]])
        self.volumes = (edges[:, 0] * normals[:, 0]).sum(axis=1) / 6
        normals = np.concatenate([-normals.sum(axis=1, keepdims=True), normals], axis=1)
        slopes = normals.transpose(0, 2, 1) / (6 * self.volumes[:, None, None])
        # By element, Gauss point, axis and node.
        self.gradients = slopes[:, None] @ shape_derivatives(self.order)

        young, poisson, self.density = (
            np.array([material[key] for material in model.materials], LONG)[model.material_of]
            for key in ("young", "poisson", "density")
        )
        self.weighted_shear = young / (2 + 2 * poisson) * self.volumes / self.gradients.shape[1]
        lame = 2 * poisson / (1 - 2 * poisson)
        pointwise = np.where(poisson > 0.45, pointwise_lame(poisson), lame)
        self.weighted_lame = self.weighted_shear * pointwise
        self.weighted_mean_lame = self.weighted_shear * (lame - pointwise)
        self.unknowns = 3 * self.mesh.elements[:, :, None] + np.arange(3)
        count = self.unknowns.size
        self.scatter = sparse.csr_matrix(
            (np.ones(count, LONG), (self.unknowns.ravel(), np.arange(count)))
        )
        self.solve(model)

    def strains_and_stresses(self, displacement):
        """At the Gauss points; the stresses are multiplied by the points' volumes."""
        nodal = displacement[self.unknowns]
        gradient = self.gradients @ (nodal - nodal[:, :1])[:, None]
        strain = (gradient + gradient.swapaxes(2, 3)) / 2
        stress = 2 * self.weighted_shear[:, None, None, None] * strain
        dilatation = np.trace(strain, axis1=2, axis2=3)
        pressure = self.weighted_lame[:, None] * dilatation
        pressure += (self.weighted_mean_lame * dilatation.mean(axis=1))[:, None]
        stress[:, :, range(3), range(3)] += pressure[:, :, None]
        return strain, stress

    def internal_forces(self, displacement):
        stress = self.strains_and_stresses(displacement)[1]
        count, nodes = self.mesh.elements.shape
        forces = self.gradients.reshape(count, -1, nodes).swapaxes(1, 2) @ stress.reshape(
            count, -1, 3
        )
        forces[:, 0] = -forces[:, 1:].sum(axis=1)
        return self.scatter @ forces.ravel()

    def norms(self, displacement):
        """The maximum norm and the energy norm."""
        strain, stress = self.strains_and_stresses(displacement)
        return np.array([abs(displacement).max(), np.sqrt((strain * stress).sum())])

    def nodal_loads(self, loads):
        total = np.zeros_like(self.points)
        for load in loads:
            if "gravity" in load:
                shares = np.array([5] * 4 if self.order == 1 else [-1] * 4 + [4] * 6, LONG) / 20
                masses = np.outer(self.density * self.volumes, shares)
                np.add.at(total, self.mesh.elements, masses[:, :, None] * load["gravity"])
                continue
            nodes = self.mesh.face_nodes(self.mesh.surfaces[load["on"]])
            a, b, c = self.points[nodes[:, :3].T]
            outward = np.cross(b - a, c - a) / 2
            areas = np.sqrt((outward**2).sum(axis=1, keepdims=True))
            if "force" in load:
                forces = areas / areas.sum() * load["force"]
            else:
                forces = -load["pressure"] * outward
            # The corners of a 6-node triangle take none of a uniform traction.
            np.add.at(total, nodes[:, -3:], forces[:, None] / 3)
        return total.ravel()

    def factor(self, free):
        """Solves with K in double, its diagonal raised a little so that no pivot vanishes."""
        g = self.gradients.astype(float)
        flat = g.reshape(*g.shape[:2], -1)
        pairs = (flat.swapaxes(1, 2) @ flat).reshape(len(g), *g.shape[2:], *g.shape[2:])
        pairs = pairs.transpose(0, 2, 1, 4, 3)  # element, node a, axis i, node b, axis j
        dots = np.einsum("eakbk->eab", pairs)[:, :, None, :, None] * np.eye(3)[:, None]
        lame, shear = (
            modulus.astype(float).reshape(-1, 1, 1, 1, 1)
            for modulus in (self.weighted_lame, self.weighted_shear)
        )
        blocks = lame * pairs + shear * (pairs.swapaxes(2, 4) + dots)
        mean = g.mean(axis=1).swapaxes(1, 2)
        weight = g.shape[1] * self.weighted_mean_lame.astype(float)
        blocks += np.einsum("e,eai,ebj->eaibj", weight, mean, mean)
        rows, columns = np.broadcast_arrays(
            self.unknowns[:, :, :, None, None], self.unknowns[:, None, None]
        )
        matrix = sparse.csc_matrix((blocks.ravel(), (rows.ravel(), columns.ravel())))
        matrix = matrix[free][:, free]
        matrix.setdiag(matrix.diagonal() * (1 + 1e-15))
        options = {"SymmetricMode": True}
        return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options).solve

    def correction(self, residual, free, precondition, reduction):
        """Conjugate directions, until three steps in a row add less than `reduction`.

        Returns None if they never do.
        """
        total, directions, energy, small_steps = np.zeros_like(residual), [], 0, 0
        while small_steps < 3 and residual[free].any():
            if len(directions) == MOST_DIRECTIONS:
                return None
            direction = np.zeros_like(residual)
            direction[free] = precondition(residual[free].astype(float))
            for earlier, product, curvature in directions:
                direction -= direction @ product / curvature * earlier
            product = self.internal_forces(direction)
            curvature = direction @ product
            if curvature <= 0:
                break
            directions.append((direction, product, curvature))
            length = direction @ residual / curvature
            total += length * direction
            residual = residual - length * product
            energy += length**2 * curvature
            is_small = abs(length * direction).max() <= reduction * abs(total).max()
            is_small &= length**2 * curvature <= reduction**2 * energy
            small_steps = small_steps + 1 if is_small else 0
        return total

    def solve(self, model):
        held, moves = np.zeros(self.points.shape, bool), np.zeros_like(self.points)
        for support in model.supports:
            nodes = np.unique(self.mesh.face_nodes(self.mesh.surfaces[support["on"]]))
            axes = ["xyz".index(letter) for letter in support.get("fix", "xyz")]
            held[np.ix_(nodes, axes)] = True
            moves[np.ix_(nodes, axes)] = support.get("move", np.zeros(3))[axes]
        free, loads = np.flatnonzero(~held), self.nodal_loads(model.loads)
        precondition = self.factor(free)
        self.displacement, self.uncertainty = moves.ravel(), np.inf
        for reduction in (1e-11, 1e-4, 1e-4, 1e-4):
            residual = loads - self.internal_forces(self.displacement)
            correction = self.correction(residual, free, precondition, reduction)
            if correction is None:
                break
            self.displacement = self.displacement + correction
            self.sizes = self.norms(self.displacement)
            self.uncertainty = float((self.norms(correction) / self.sizes).max())
            if self.uncertainty < 1e-10:
                break

    def errors(self, points, displacement):
        """Relative errors in both norms, of a displacement given at the nodes in any order."""
        nearest = cKDTree(points).query(self.mesh.points)[1]
        assert len(set(nearest)) == len(nearest)
        difference = displacement[nearest].ravel() - self.displacement
        return (self.norms(difference) / self.sizes).astype(float)
