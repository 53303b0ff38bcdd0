"""What the benchmark solves: the jobs, how each one's mesh is made, and the named sets."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PARTS = Path(__file__).resolve().parent / "parts"

FORCE = (300, 0, -1000)  # the total on the group "loaded"; the group "fixed" is clamped


@dataclass(frozen=True)
class Material:
    group: str
    young: float
    poisson: float


STEEL = Material("body", 210e3, 0.3)
STEEL_DENSITY = 7.85e-9
RUBBER = Material("rubber", 5, 0.49)


@dataclass(frozen=True)
class Meshed:
    """Gmsh meshes a geometry, which may import a STEP file of the corpus."""

    geometry: Path
    size: float
    order: int
    step: str | None = None


@dataclass(frozen=True)
class Refined:
    """Each element of another job's mesh is cut in eight."""

    base: Job


class Reference(NamedTuple):
    """The work f.u that an independent assembler gives on Gmsh 4.8.4's mesh of so many unknowns."""

    unknowns: int
    work: float


def further_loads(case: int) -> str:
    """Forces, pressures and gravity in turn. No case is a sum of the others: the directions
    wind around a cone, and each force and pressure acts on another part of the bracket."""
    direction = (0.8 * math.cos(2.4 * case), 0.8 * math.sin(2.4 * case), -0.6)
    force = tuple(round(1000 * each) for each in direction)
    gravity = tuple(round(9810 * each) for each in direction)
    lug = f"{{ x = 0; box = ((0, 0, {3 * case}), (0, 80, {3 * case + 30})); }}"
    plate = f"{{ z = 12; box = (({4 * case + 14}, 0, 12), ({4 * case + 40}, 80, 12)); }}"
    return (
        f"{{ gravity = {gravity}; }}, {{ on = {plate}; pressure = 0.01; }}",
        f"{{ on = {lug}; force = {force}; }}",
        f"{{ on = {plate}; pressure = 1; }}",
    )[case % 3]


@dataclass(frozen=True)
class Job:
    """Its mesh is NAME.msh. NAME_20_cases has the same mesh, and the same first load case."""

    name: str
    recipe: Meshed | Refined
    reference: Reference | None = None
    materials: tuple[Material, ...] = (STEEL,)
    joints: str = ""  # ties and couplings, as the case file has them
    loaded: str = "loaded"
    load_cases: int = 1
    deck: str = ""  # NAME_bdf is NAME as a deck of that format
    analysis: str = "static"  # if not, the name ends in it
    modes: int = 0
    order: int = 2

    @property
    def mesh_name(self) -> str:
        name = self.name.removesuffix(f"_{self.deck or self.analysis}")
        return name.removesuffix(f"_{self.load_cases}_cases") + ".msh"

    def loads_text(self) -> str:
        first = f'{{ on = "{self.loaded}"; force = {FORCE}; }}'
        loads = [first, *map(further_loads, range(1, self.load_cases))]
        cases = [f"loads = ( {each} );" for each in loads]
        listed = ",\n".join(f"{{ {case} }}" for case in cases)
        return f"load_cases = ( {listed} );" if self.load_cases > 1 else cases[0]

    def with_modes(self, analysis: str, modes: int) -> Job:
        name = f"{self.name}_{analysis}"
        return replace(self, name=name, reference=None, analysis=analysis, modes=modes)

    def case_text(self) -> str:
        is_modal = self.analysis == "modal"
        density = f" density = {STEEL_DENSITY};" if self.load_cases > 1 or is_modal else ""
        modes = f'analysis = "{self.analysis}"; modes = {self.modes};\n' if self.modes else ""
        order = "order = 1;\n" if self.order == 1 else ""
        materials = ", ".join(
            f'{{ on = "{each.group}"; young = {each.young}; poisson = {each.poisson};{density} }}'
            for each in self.materials
        )
        return (
            f'mesh = "{self.mesh_name}";\n{order}'
            "large_displacement = false;\n"
            f"materials = ( {materials} );\n"
            'supports = ( { on = "fixed"; } );\n'
            f"{'' if is_modal else self.loads_text()}\n{modes}{self.joints}"
        )


def example(part: str, suffix: str, size: float, order: int, known: Reference | None = None) -> Job:
    materials = (STEEL, RUBBER) if part == "mount" else (STEEL,)
    recipe = Meshed(ROOT / "cases" / f"{part}.geo", size, order)
    return Job(f"{part}_{suffix}", recipe, known, materials)


def imported(part: str, step: str, size: float) -> list[Job]:
    return [
        Job(f"{part}_tet{nodes}", Meshed(PARTS / f"{part}.geo", size, order, step))
        for order, nodes in ((1, 4), (2, 10))
    ]


BRACKET_1M = example("bracket", "1m", 1.62, 1, Reference(1_009_794, 3.258373))
BRACKET_2M = example("bracket", "2m", 1.23, 1)
TIED_BEAM = Job(
    "tied_beam_1m",
    Meshed(PARTS / "tied_beam.geo", 2.48, 1),
    joints="ties = ( { on = { x = 1000; }; } );\n",
)
COUPLED_BRACKET = Job(
    "coupled_bracket_1m",
    BRACKET_1M.recipe,
    joints='couplings = ( { name = "pin"; on = "loaded"; at = (7, 40, 66); kind = "rigid"; } );\n',
    loaded="pin",
)

SETS = {
    "tiny": [example("beam", "tiny", 50, 1)],
    "small": [
        example("bracket", "small", 3.2, 2, Reference(157_146, 3.2306021)),
        example("beam", "small", 6, 2, Reference(119_925, 951701.7)),
        example("channel", "small", 8, 2, Reference(118_785, 3600.2323)),
        example("mount", "small", 3.3, 2, Reference(108_528, 1962.5571)),
    ],
    "1m": [
        BRACKET_1M,
        example("beam", "1m", 2.6, 1, Reference(1_055_589, 951773.5)),
        example("channel", "1m", 2.75, 1, Reference(978_495, 3625.839)),
        example("mount", "1m", 1.5, 1, Reference(943_320, 1977.0417)),
    ],
    "hexahedra": [
        BRACKET_1M,
        Job("angle_hex8_1m", Meshed(PARTS / "angle.geo", 0.85, 1), order=1),
        Job("angle_hex20_1m", Meshed(PARTS / "angle.geo", 1.37, 1)),
    ],
    "joined": [TIED_BEAM, COUPLED_BRACKET],
    "cases": [BRACKET_1M, replace(BRACKET_1M, name="bracket_1m_20_cases", load_cases=20)],
    "decks": [BRACKET_1M]
    + [replace(BRACKET_1M, name=f"bracket_1m_{deck}", deck=deck) for deck in ("inp", "bdf")],
    "large": [example("bracket", "4m", 1.0, 1, Reference(3_870_168, 3.261115))],
    "scaling": [BRACKET_1M, Job("bracket_16m", Refined(BRACKET_2M))],
    "untuned": imported("onshape", "onshape_part.step", 3.85)
    + imported("le10", "nafems_le10.step", 74),
}
SETS["modes"] = [
    SETS["small"][0].with_modes("modal", 10),
    BRACKET_1M.with_modes("modal", 10),
    SETS["1m"][2].with_modes("buckling", 3),
]
SETS["modes_tiny"] = [SETS["tiny"][0].with_modes(kind, 2) for kind in ("modal", "buckling")]
JOBS = {job.name: job for jobs in (*SETS.values(), [BRACKET_2M]) for job in jobs}
# A batch repeats its jobs in turn.
BATCHES = {
    "batch": SETS["small"],
    "batch_tiny": [*SETS["tiny"], example("bracket", "tiny", 12, 1)],
}


def select(names: list[str]) -> list[Job]:
    """The jobs of these sets and names, each once, in the order given."""
    jobs = (job for name in names for job in SETS.get(name) or [JOBS[name]])
    return list(dict.fromkeys(jobs))
