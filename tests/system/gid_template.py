"""Expands GiD's .bas templates, as its manual describes the commands that ours use."""

import operator
import re
from dataclasses import dataclass, field

import numpy as np

from solids import pairs

COMPARISONS = {"==": operator.eq, "!=": operator.ne, ">": operator.gt}
SHAPES = {4: "Tetrahedra", 5: "Pyramid", 6: "Prism", 8: "Hexahedra"}  # by the number of corners
GID_EDGES = {
    4: pairs("01 12 20 03 13 23"),
    5: pairs("01 12 23 30 04 14 24 34"),
    6: pairs("01 12 20 03 14 25 34 45 53"),
    8: pairs("01 12 23 30 04 15 26 37 45 56 67 74"),
}
CALL = r"(\w+)(?:\(([^()]*)\))?"


class MessageBox(Exception):
    """The template stops GiD with a message."""


def read_fields(path, heading):
    """The default of each field, by the name of each block that starts with `heading`."""
    blocks = re.findall(rf"^{heading}:? ?(\S*)\n(.*?)^END ", path.read_text(), re.M | re.S)
    question = r"QUESTION: ([^#\n]+).*\nVALUE: (\S+)\n"
    return {name: dict(re.findall(question, body)) for name, body in blocks}


def filled(defaults, values):
    assert set(values) <= set(defaults), "the problem type has no such field"
    return {**defaults, **{key: str(value) for key, value in values.items()}}


@dataclass
class Project:
    """What a user has made in GiD. The mesh's surfaces are groups, and so are `node_groups`."""

    mesh: object
    materials: dict  # name: (element indices, fields)
    intervals: list  # (fields, [(condition, group, fields)])
    node_groups: dict = field(default_factory=dict)
    other_elements: int = 0


class Expansion:
    def __init__(self, folder, project):
        self.folder, self.project, self.mesh = folder, project, project.mesh
        self.problem = read_fields(folder / "fesolve.prb", "PROBLEM DATA")[""]
        self.interval = read_fields(folder / "fesolve.prb", "INTERVAL DATA")[""]
        self.materials = read_fields(folder / "fesolve.mat", "MATERIAL")
        self.conditions = read_fields(folder / "fesolve.cnd", "CONDITION")
        self.settings = {"realformat": "%13.5e"}
        self.variables = {}

    def text(self, name):
        scope = {
            "nelem": lambda kind=None: len(self.elements(kind))
            + (0 if kind else self.project.other_elements),
            "gendata": self.problem.__getitem__,
        }
        return "".join(self.run(self.lines(name), scope))

    def elements(self, kind):
        shapes = [SHAPES[len(cell)].lower() for cell in self.mesh.cells]
        return [i for i, shape in enumerate(shapes) if kind in (None, "all", shape)]

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def value(self, call, scope):
        name, arguments = re.fullmatch(CALL, call).groups()
        if name.isdigit():
            return int(name)
        found = {**scope, **self.variables}[name.lower()]
        if not callable(found):
            return found
        key, _, kind = (arguments or "").partition(",")
        found = found(key) if key else found()
        return {"": lambda same: same, "int": int, "real": float}[kind](found)

    def shown(self, value):
        if isinstance(value, str):
            return value
        if isinstance(value, float):
            return self.settings["realformat"] % value
        return "".join(f" {number:7d}" for number in np.atleast_1d(value))

    def substituted(self, line, scope):
        def corners(match):
            element, face = int(match[1]) - 1, int(match[2]) - 1
            return self.shown(np.array(2 * self.mesh.face_corners(element, face))[:4] + 1)

        line = re.sub(rf"\*(?!tcl)({CALL})", lambda m: self.shown(self.value(m[1], scope)), line)
        face = r"\[GiD_Mesh get element +(\d+) face_linear +(\d+)\]"
        line = re.sub(rf"\*tcl\(lrange \[join \[lrepeat 2 {face}\]\] 0 3\)", corners, line)
        assert "*tcl" not in line
        return line + "\n"

    def group_members(self):
        name, kind = self.settings["group"]
        if kind == "faces":
            return self.mesh.surfaces.get(name, [])
        return self.project.node_groups[name]

    def rounds(self, loop, scope):
        """What each round of a loop adds to the scope."""
        project, mesh = self.project, self.mesh
        if loop == "nodes":
            for number, point in enumerate(mesh.points, 1):
                yield {"nodesnum": number, "nodescoord": lambda axis: point[int(axis) - 1]}
        elif loop == "elems":
            materials = np.zeros(len(mesh.cells), int)
            for number, (elements, _) in enumerate(project.materials.values(), 1):
                materials[elements] = number
            for i in self.elements(self.settings.get("elems")):
                corners = mesh.cells[i]
                nodes = np.array(mesh.nodes(corners, GID_EDGES[len(corners)])) + 1
                row = {"elemsnum": i + 1, "elemsconec": nodes, "elemsmat": materials[i]}
                yield {**row, "elemstypename": SHAPES[len(corners)], "elemsnnode": len(nodes)}
        elif loop == "materials":
            for number, (name, (_, values)) in enumerate(project.materials.items(), 1):
                fields = {"0": name, **filled(self.materials[name], values)}
                yield {"matnum": number, "matprop": fields.__getitem__}
        elif loop == "intervals":
            for values, assigned in project.intervals:
                yield {"intvdata": filled(self.interval, values).__getitem__, "assigned": assigned}
        elif loop == "groups":
            for name in [*mesh.surfaces, *project.node_groups]:
                yield {"groupname": name, "groupnumentities": lambda: len(self.group_members())}
        elif loop == "groups *onlyincond":
            defaults = self.conditions[self.settings["cond"]]
            for condition, name, values in scope["assigned"]:
                if condition == self.settings["cond"]:
                    yield {"groupname": name, "cond": filled(defaults, values).__getitem__}
        elif loop == "faces *onlyingroup":
            yield from (
                {"faceelemsnum": e + 1, "faceindex": f + 1} for e, f in self.group_members()
            )
        else:
            assert loop == "nodes *onlyingroup"
            yield from ({"nodesnum": node + 1} for node in self.group_members())

    def run(self, lines, scope):
        lines = iter(lines)
        for line in lines:
            if match := re.fullmatch(r"\*loop (.*)", line):
                (body,) = branches(lines)
                for number, added in enumerate(self.rounds(match[1].lower(), scope), 1):
                    yield from self.run(body, {**scope, **added, "loopvar": number})
            elif match := re.fullmatch(r"\*if\((.*?)(==|!=|>)(.*)\)", line):
                holds = COMPARISONS[match[2]](*(self.value(match[i], scope) for i in (1, 3)))
                yield from self.run([*branches(lines), []][0 if holds else 1], scope)
            elif match := re.fullmatch(r"\*include (.*)", line):
                yield from self.run(self.lines(match[1]), scope)
            elif match := re.fullmatch(r"\*set var (\w+)=(?:(\d+)|operation\((.*)\))", line):
                terms = (match[2] or match[3]).split("+")
                self.variables[match[1]] = sum(self.value(term, scope) for term in terms)
            elif match := re.fullmatch(r"\*set group \*GroupName \*(faces|nodes)", line):
                self.settings["group"] = scope["groupname"], match[1]
            elif match := re.fullmatch(r"\*set cond (\w+) \*groups", line):
                self.settings["cond"] = match[1]
            elif match := re.fullmatch(r"\*set elems\((\w+)\)", line):
                self.settings["elems"] = match[1]
            elif match := re.fullmatch(r'\*realformat "(.*)"', line):
                self.settings["realformat"] = match[1]
            elif line.startswith("*MessageBox "):
                raise MessageBox(line)
            elif not line.startswith("*#"):
                yield self.substituted(line, scope)


def branches(lines):
    """Takes the lines up to the end of a loop or a condition, split at its *else."""
    parts, depth = [[]], 0
    for line in lines:
        depth += line.startswith(("*loop", "*if")) - line.startswith("*end")
        if depth < 0:
            return parts
        if depth == 0 and line == "*else":
            parts.append([])
        else:
            parts[-1].append(line)
    raise AssertionError("a block has no end")


def write_calculation_files(folder, project, stem):
    """NAME.bas gives STEM.dat, and the other templates STEM-1.dat and so on."""
    others = sorted(path.name for path in folder.glob("*.bas") if path.stem != folder.stem)
    for number, name in enumerate([f"{folder.stem}.bas", *others]):
        path = stem.with_name(stem.name + (f"-{number}.dat" if number else ".dat"))
        path.write_text(Expansion(folder, project).text(name), encoding="utf-8")
