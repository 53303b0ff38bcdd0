"""Writes the meshes of solids.py as decks of both kinds."""

import numpy as np

import nastran
import solids
from inp_decks import lines_of

CARDS = {4: "CTETRA", 5: "CPYRAM", 6: "CPENTA", 8: "CHEXA"}


def nodes_of(mesh, surface):
    """Their ids."""
    return (
        np.unique(np.concatenate([mesh.face_nodes(*face) for face in mesh.surfaces[surface]])) + 1
    )


def face_lines(mesh, surface, rest):
    return "".join(f"{e + 1}, {rest.format(face + 1)}\n" for e, face in mesh.surfaces[surface])


def mesh_cards(mesh, suffix="", rows=None):
    """As inp_decks.mesh_cards. `suffix` ends the type of each hexahedron; `rows` replaces the
    elements' nodes."""
    text = "*NODE, NSET=all\n"
    for number, point in enumerate(mesh.points, 1):
        text += f"{number}, " + ", ".join(f"{x:.13g}" for x in point) + "\n"
    rows = rows or [mesh.element_nodes(element) for element in range(len(mesh.cells))]
    for number, nodes in enumerate(rows, 1):
        fields = [str(number), *(str(node + 1) for node in nodes)]
        text += f"*ELEMENT, TYPE=C3D{len(nodes)}{suffix * (len(nodes) in (8, 20))}, ELSET=all\n"
        text += ",\n".join(", ".join(fields[k : k + 16]) for k in range(0, len(fields), 16)) + "\n"
    for name in mesh.surfaces:
        text += f"*NSET, NSET={name}\n" + lines_of(nodes_of(mesh, name))
        text += f"*SURFACE, NAME={name}_s\n" + face_lines(mesh, name, "S{}")
    return text


def grids_of(mesh, element):
    """In Nastran's order, where the rising edges come before the upper ones."""
    corners, nodes = len(mesh.cells[element]), [n + 1 for n in mesh.element_nodes(element)]
    layer = corners // 2
    if corners < 6 or len(nodes) == corners:
        return nodes
    return nodes[: corners + layer] + nodes[-layer:] + nodes[corners + layer : -layer]


def bulk(mesh, form="free", blank=()):
    """The grids in `blank` are left out of the elements."""
    text = nastran.grids(mesh.points, form)
    for element, cell in enumerate(mesh.cells):
        grids = ["" if grid in blank else grid for grid in grids_of(mesh, element)]
        text += nastran.card(CARDS[len(cell)], element + 1, 1, *grids, form=form)
    return text


def pload4(number, mesh, surface, pressure, start=0):
    """`pressure` is a function of a corner's position; G1 is the face's corner `start`."""
    cards = ""
    for element, face in mesh.surfaces[surface]:
        cell, corners = mesh.cells[element], mesh.face_corners(element, face)
        if len(cell) == 5 and len(corners) == 3:
            corners = np.roll(corners, -(start % 2))
            second = next(corner for corner in corners[1:] if corner != cell[4]) + 1
        else:
            corners = np.roll(corners, -start)
            second = corners[2] + 1 if len(corners) == 4 else ""
            second = (set(cell) - set(corners)).pop() + 1 if len(cell) == 4 else second
        values = [float(pressure(*mesh.points[corner])) for corner in corners] + [""]
        cards += nastran.card("PLOAD4", number, element + 1, *values[:4], corners[0] + 1, second)
    return cards


def all_faces(mesh):
    """The mesh with a surface "every" of all faces of all elements."""
    faces = [
        (e, f) for e, cell in enumerate(mesh.cells) for f in range(len(solids.FACES[len(cell)]))
    ]
    mesh.surfaces["every"] = faces
    return mesh
