"""The nodal forces of elastic tetrahedra and hexahedra, from their displacements.

The elements and the law are those of docs/architecture.md, written anew in NumPy.
"""

import itertools

import numpy as np
import solids

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
CORNERS = {
    (2, 3): np.eye(3, 2, -1),
    (2, 4): SQUARE,
    (3, 4): np.eye(4, 3, -1),
    (3, 8): 2 * solids.CUBE - 1,
}


class Shape:
    """The functions of an element or a face with so many nodes, in Abaqus's order."""

    def __init__(self, dimension, count):
        corners = max(c for d, c in CORNERS if d == dimension and count in (c, self.full(d, c)))
        self.corners, self.is_simplex = corners, corners == dimension + 1
        self.nodes = CORNERS[dimension, corners]
        if count > corners:
            self.nodes = np.vstack([self.nodes, self.nodes[self.edges(dimension, corners)].mean(1)])
        order = 1 + (count > corners)
        powers = np.array(list(itertools.product(range(order + 1), repeat=dimension)))
        fits = powers.sum(1) <= order if self.is_simplex else (powers == 2).sum(1) <= 1
        self.powers = powers[fits]
        self.factors = np.linalg.inv(self.monomials(self.nodes, self.powers))

    @staticmethod
    def edges(dimension, corners):
        around = [(a, (a + 1) % corners) for a in range(corners)]
        return np.array(solids.EDGES[corners] if dimension == 3 else around)

    @classmethod
    def full(cls, dimension, corners):
        return corners + len(cls.edges(dimension, corners))

    @staticmethod
    def monomials(at, powers):
        table = np.stack([np.ones_like(at), at, at * at], axis=-1)
        return np.prod([table[..., k, power] for k, power in enumerate(powers.T)], axis=0)

    def values(self, at):
        return self.monomials(at, self.powers) @ self.factors

    def slopes(self, at):
        """By point, node and coordinate. Central differences are exact for these degrees."""
        steps = np.eye(at.shape[-1])
        return np.stack([self.values(at + s) - self.values(at - s) for s in steps], axis=-1) / 2


def product_rule(count, dimension):
    line, weights = np.polynomial.legendre.leggauss(count)
    picks = np.indices([count] * dimension).reshape(dimension, -1).T
    return line[picks], weights[picks].prod(axis=1)


def rule_of(shape):
    if shape.is_simplex:
        return (5 - 5**0.5) / 20 + np.eye(4, 3, -1) / 5**0.5, np.full(4, 1 / 24)
    return product_rule(2 if len(shape.nodes) == 8 else 3, 3)


def stress_of(gradient, young, poisson, is_large):
    """Force for each undeformed area. Large displacement takes logarithmic strain."""
    mu, lame = young / (2 + 2 * poisson), young * poisson / (1 + poisson) / (1 - 2 * poisson)
    strain = (gradient + gradient.swapaxes(-1, -2)) / 2
    if is_large:
        values, axes = np.linalg.eigh(2 * strain + gradient @ gradient.swapaxes(-1, -2))
        strain = axes * np.log1p(values)[..., None, :] / 2 @ axes.swapaxes(-1, -2)
    stress = 2 * mu * strain + lame * np.einsum("...ii,jk->...jk", strain, np.eye(3))
    return stress @ np.linalg.inv(np.eye(3) + gradient).swapaxes(-1, -2) if is_large else stress


def hourglass_forces(shape, positions, rest, young, poisson):
    """Of 8-node hexahedra, for the motion that the mean gradient leaves: Pian and Tong's varying
    stresses, in the parallelepiped of the centre. They are given for a unit of volume."""
    at, weights = product_rule(2, 3)
    tangents = np.einsum("eai,ak->eki", positions, shape.slopes(np.zeros(3)))
    terms = [
        (i, j, [k]) for k in range(3) for i in range(3) for j in range(i + 1) if k not in (i, j)
    ]
    terms += [(k, k, [k - 1, k - 2]) for k in range(3)]
    modes = np.array(
        [
            np.einsum("q,ei,ej->eqij", at[:, along].prod(axis=1), tangents[:, i], tangents[:, j])
            for i, j, along in terms
        ]
    )
    modes = modes + modes.swapaxes(-1, -2)
    strains = (1 + poisson) * modes - poisson * np.einsum("...ii,jk->...jk", modes, np.eye(3))
    compliance = np.einsum("meqij,neqij->emn", modes, strains) / (8 * young)
    gradients = np.einsum("qak,ejk->eqaj", shape.slopes(at), np.linalg.inv(tangents))
    work = np.einsum("meqij,eqaj->emai", modes, gradients) / 8
    amplitudes = np.linalg.solve(compliance, np.einsum("emai,eai->em", work, rest)[..., None])
    return np.einsum("emai,em->eai", work, amplitudes[..., 0])


def gauss_gradients(positions):
    """The functions' gradients by element, point and node; and the points' volumes."""
    shape = Shape(3, positions.shape[1])
    at, weights = rule_of(shape)
    slopes = shape.slopes(at)
    maps = np.einsum("eai,qak->eqik", positions, slopes)
    return slopes @ np.linalg.inv(maps), np.linalg.det(maps) * weights


def element_forces(positions, displacements, young, poisson, is_large):
    """By element and node. Hourglass modes turn with their element, which leaves an error of the
    order of the strain in their forces."""
    gradients, volumes = gauss_gradients(positions)
    if positions.shape[1] != 8:
        gradient = np.einsum("eai,eqaj->eqij", displacements, gradients)
        stress = stress_of(gradient, young, poisson, is_large)
        return np.einsum("eq,eqij,eqaj->eai", volumes, stress, gradients)
    volume = volumes.sum(axis=1)[:, None, None]
    means = np.einsum("eq,eqaj->eaj", volumes, gradients) / volume
    gradient = np.einsum("eai,eaj->eij", displacements, means)
    left, _, right = np.linalg.svd(np.eye(3) + gradient * is_large)
    turn = left @ right
    rest = (displacements - positions @ gradient.swapaxes(1, 2)) @ turn
    forces = hourglass_forces(Shape(3, 8), positions, rest, young, poisson) @ turn.swapaxes(1, 2)
    stress = stress_of(gradient, young, poisson, is_large) - forces.swapaxes(1, 2) @ positions
    return volume * (forces + means @ stress.swapaxes(1, 2))
