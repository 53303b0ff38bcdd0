"""Case files from dictionaries, and the small meshes that the nonlinear tests share."""

import meshes
import numpy as np
import solids

ORDERS = {
    **dict.fromkeys(("tet4", "hex8", "wedge6", "pyramid5"), 1),
    **dict.fromkeys(("tet10", "hex20", "wedge15", "pyramid13"), 2),
}
ROLLERS = [{"on": f"{axis}min", "fix": axis} for axis in "xyz"]
SLIDING_SIDES = {"name": "sides", "on": ("ymin", "ymax"), "kind": "sliding"}
SLIDING_CONE = SLIDING_SIDES | {"on": ("ymin", "ymax", "zmin", "zmax")}


def setting(value):
    """Dictionaries, lists and numbers in the syntax of a case file."""
    if isinstance(value, dict):
        return "{ " + "".join(f"{key} = {setting(each)}; " for key, each in value.items()) + "}"
    if isinstance(value, (list, tuple)) or np.ndim(value) > 0:
        return "(" + ", ".join(map(setting, value)) + ")"
    if isinstance(value, str):
        return f'"{value}"'
    return str(value).lower() if isinstance(value, (bool, int)) else repr(float(value))


def case_text(**keys):
    return "".join(f"{key} = {setting(value)};\n" for key, value in keys.items())


def in_sequence(stages):
    """Load cases, each of which starts where the one before it ended."""
    return [
        {"name": f"stage{i}", **stage, **({"after": f"stage{i - 1}"} if i else {})}
        for i, stage in enumerate(stages)
    ]


def probes_at(**points):
    return [{"name": name, "at": point} for name, point in points.items()]


def moved(result, probe):
    return np.array(result["probes"][probe]["displacement"])


def element_box(element, size=(1, 1, 1), cells=(1, 1, 1), **keywords):
    """The case needs `order = ORDERS[element]`."""
    kind = element.rstrip("0123456789")
    if kind == "tet":
        return meshes.box(size, cells, ORDERS[element], **keywords)
    return solids.box(kind, size, cells, ORDERS[element], **keywords)


def unmerged(**bodies):
    if isinstance(next(iter(bodies.values())), meshes.Mesh):
        return meshes.join(merge=False, **bodies)
    return solids.join(**bodies)


def sector(element, radii, degrees, length, cells):
    """Of a tube along z, from the x axis on. "xmin" is its bore, and "ymin" and "ymax" its cuts."""
    size = (radii[1] - radii[0], np.radians(degrees), length)
    mesh = element_box(element, size, cells, origin=(radii[0], 0, 0))
    return mesh.mapped(lambda r, angle, z: (r * np.cos(angle), r * np.sin(angle), z))


def sphere_sector(element, radii, layers):
    """A narrow pyramid out of a hollow sphere, with an edge on the x axis and the bore "xmin"."""
    size = (radii[1] - radii[0], 0.1, 0.1)
    mesh = element_box(element, size, (layers, 1, 1), origin=(radii[0], 0, 0))
    return mesh.mapped(
        lambda r, y, z: r * np.array([1 + 0 * r, y, z]) / np.sqrt(1 + y**2 + z**2)
    )
