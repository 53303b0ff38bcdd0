"""Bodies of curved blocks, as hexahedra or tetrahedra, for the tests of contact.

A block is a grid of points at half the spacing of its cells, so that it holds the mid-edge nodes
too. Blocks become one body where their points coincide. Hexahedra may collapse into wedges.
"""

import itertools

import numpy as np
import solids
from nonlinear_models import ORDERS


def halved(levels):
    """The cells' bounds, and their middles between them."""
    return np.interp(np.arange(2 * len(levels) - 1) / 2, np.arange(len(levels)), levels)


def even(low, high, cells):
    return np.linspace(low, high, cells + 1)


def grid(xs, ys, zs):
    """A block whose cells have these bounds."""
    return np.stack(np.meshgrid(*map(halved, (xs, ys, zs)), indexing="ij"), axis=-1)


def mapped(block, function):
    return np.stack(np.broadcast_arrays(*function(*np.moveaxis(block, -1, 0))), axis=-1)


def circle(radius):
    """Outlines take a parameter from 0 to 4, which has whole values at the corners."""
    return lambda s: radius * np.exp(0.5j * np.pi * (s - 0.5))


def rectangle(half_length, half_width):
    corners = half_length * np.array([1, 1, -1, -1, 1]) + half_width * 1j * np.array(
        [-1, 1, 1, -1, -1]
    )
    return lambda s: np.interp(s, range(5), corners)


def ring(inner, outer, shares, around, zs):
    """Between two outlines, with `around` cells in each quarter."""

    def between(share, s, z):
        place = inner(s) * (1 - share) + outer(s) * share
        return place.real, place.imag, z

    return mapped(grid(shares, even(0, 4, 4 * around), zs), between)


def rod(radius, layers, around, zs):
    """The blocks of a solid cylinder along z."""
    half = 0.45 * radius
    sides = even(-half, half, around)
    outside = ring(rectangle(half, half), circle(radius), even(0, 1, layers), around, zs)
    return [grid(sides, sides, zs), outside]


def revolved(section, rs, zs, degrees, cells=1):
    """A sector about z from the x axis on. section(r, z) maps a grid onto radius and height."""

    def turned(r, angle, z):
        r, z = section(r, z)
        return r * np.cos(angle), r * np.sin(angle), z

    return mapped(grid(rs, even(0, np.radians(degrees), cells), zs), turned)


def pulled_apart(corners):
    """Six tetrahedra, as places among a hexahedron's corners. Each face is cut through its lowest
    node, so neighbours agree."""
    apex, tetrahedra = np.argmin(corners), []
    for face in (face for face in solids.FACES[8] if apex not in face):
        a, b, c, d = np.roll(face, -np.argmin(corners[list(face)]))
        tetrahedra += [[apex, a, b, c], [apex, a, c, d]]
    return tetrahedra


def body(element, blocks, random=None, **surfaces):
    """Each surface has the faces whose corners all pass its test(x, y, z). With a generator of
    random numbers, cells are cut into tetrahedra in no regular pattern."""
    points = np.vstack([block.reshape(-1, 3) for block in blocks])
    keys = np.rint((points - points.min(axis=0)) / np.ptp(points) * 999999937).astype(np.int64)
    _, kept, numbers = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    order = np.arange(len(kept)) if random is None else random.permutation(len(kept))
    points, numbers = points[kept[order]], np.argsort(order)[numbers.reshape(-1)]

    cells, middles, first = [], {}, 0
    for block in blocks:
        ids = numbers[first : first + block[..., 0].size].reshape(block.shape[:3])
        first += ids.size
        for start in itertools.product(*(range(0, count - 1, 2) for count in ids.shape)):
            places = start + 2 * solids.CUBE
            corners = ids[tuple(places.T)]
            parts = pulled_apart(corners) if element.startswith("tet") else [list(range(8))]
            cells += [corners[part] for part in parts]
            for part in parts * (ORDERS[element] == 2):
                ends = np.array(part)[np.array(solids.EDGES[len(part)])]
                edges = map(tuple, np.sort(corners[ends]).tolist())
                middles.update(zip(edges, ids[tuple(places[ends].sum(axis=1).T // 2)].tolist()))

    used = np.union1d(cells, np.array(list(middles.values()), int))
    new = dict(zip(used.tolist(), range(len(used))))
    cells, points = np.searchsorted(used, cells), points[used]
    faces = cells[:, np.array(solids.FACES[cells.shape[1]])]
    return solids.Solids(
        points,
        cells.tolist(),
        {},
        {name: np.argwhere(test(*points.T)[faces].all(axis=2)) for name, test in surfaces.items()},
        {(new[a], new[b]): new[middle] for (a, b), middle in middles.items()},
    )


def level(axis, value):
    """The test for a plane across an axis."""
    return lambda *place: np.isclose(place["xyz".index(axis)], value, rtol=1e-9, atol=1e-9)


def round_about(radius, centre=0):
    """The test for a cylinder along z, whose axis is at x = centre."""
    return lambda x, y, z: np.isclose(np.hypot(x - centre, y), radius, rtol=1e-9)
