"""Known answers beside ours. The tests check these rows; run as a script, it prints their table."""

import subprocess
import sys
import tempfile
from pathlib import Path

import calculix
import meshes
import mode_verification
import numpy as np
from program import FESOLVE, ROOT, Program
from verification_row import Row

XX, YY, ZZ = 0, 1, 2


def near(values, target):
    return np.abs(values - target) < 1e-4


def run_example(fesolve, options, name):
    return fesolve.run(ROOT / "cases" / f"{name}.cfg", "-o", ".", *options, name=name)


def peer_stresses(run, young, held, loaded, pressure):
    """CalculiX's stresses at the points of the run's mesh, for Poisson's ratio 0.3."""
    mesh = meshes.Mesh(run.vtu.points.astype(float), run.vtu.cells).with_surface("loaded", loaded)
    return calculix.solve(run.folder, mesh, young, 0.3, held, {"loaded": pressure}).stress


def peak_tension(stresses):
    """The largest principal stress at any point."""
    tensors = stresses.astype(float)[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2]]]
    return np.linalg.eigvalsh(tensors).max()


def le10(fesolve, options):
    def held(x, y, z):
        outer = near(np.hypot(x / 3.25, y / 2.75), 1)
        return near(x, 0) | outer, near(y, 0) | outer, outer & near(z, 0)

    run = run_example(fesolve, options, "le10")
    peer = peer_stresses(run, 210e9, held, lambda x, y, z: near(z, 0.3), 1e6)
    peer = peer[np.linalg.norm(run.vtu.points - (2, 0, 0.3), axis=1).argmin()]
    ours = run.result["probes"]["D"]["stress"]
    return [Row("NAFEMS LE10: stress yy at D, MPa", -5.38, ours[YY] / 1e6, 0.02, peer[YY] / 1e6)]


def le11(fesolve, options):
    stress = run_example(fesolve, options, "le11").result["probes"]["A"]["stress"]
    return [Row("NAFEMS LE11: stress zz at A, MPa", -105, stress[ZZ] / 1e6, 0.02)]


def t4(fesolve, options):
    temperature = run_example(fesolve, options, "t4").result["probes"]["E"]["temperature"]
    return [Row("NAFEMS T4: temperature at E, °C", 18.3, temperature, 0.005)]


def hot_pipe(fesolve, options):
    """The temperature falls with the logarithm of the radius; the stress is in plane strain."""
    inner, outer, conductivity, film = 100, 200, 45, 2
    logarithm = np.log(outer / inner)
    drop = (220 - 20) * logarithm / (logarithm + conductivity / (film * outer))
    flow = np.pi / 2 * 15 * conductivity * drop / logarithm
    hoop = 12e-6 * 210e3 * drop / (2 * (1 - 0.3) * logarithm)
    hoop *= 1 - 2 * outer**2 / (outer**2 - inner**2) * logarithm
    result = run_example(fesolve, options, "hot_pipe").result
    stress = result["probes"]["bore"]["stress"]
    return [
        Row("Hot pipe: heat flow, mW", flow, result["heat_flows"]["steam"], 1e-4),
        Row("Hot pipe: hoop stress at the bore, MPa", hoop, stress[YY], 0.01),
    ]


def spinning_disc(fesolve, options):
    """A quarter of a thin disc with a hole, against the solution in plane stress."""
    inner, outer, young, poisson, density, spin = 50, 200, 210e3, 0.3, 7.85e-9, 1000
    hoop = density * spin**2 / 4 * ((3 + poisson) * outer**2 + (1 - poisson) * inner**2)

    def bend(x, y, z):
        radius = inner * (outer / inner) ** x
        return radius * np.cos(y), radius * np.sin(y), z

    mesh = meshes.box((1, np.pi / 2, 2), (14, 12, 1), order=2).mapped(bend)
    case = f"""
        materials = ( {{ young = {young}; poisson = {poisson}; density = {density}; }} );
        supports = ( {{ on = "ymin"; fix = "y"; }}, {{ on = "ymax"; fix = "x"; }},
                     {{ on = "zmin"; fix = "z"; }} );
        loads = ( {{ spin = {spin}; axis = (0, 0, 1); }} );
        probes = ( {{ name = "bore"; at = ({inner}, 0, 0); }} );
    """
    bore = fesolve.solve(case, mesh, *options).result["probes"]["bore"]
    growth = hoop * inner / young
    return [
        Row("Spinning disc: hoop stress at the bore, MPa", hoop, bore["stress"][YY], 0.01),
        Row("Spinning disc: growth of the bore, mm", growth, bore["displacement"][0], 1e-3),
    ]


def lame(fesolve, options):
    inner, outer, pressure, young, poisson = 100, 200, 100, 210e3, 0.3
    mean = pressure * inner**2 / (outer**2 - inner**2)
    hoop = mean * (1 + outer**2 / inner**2)
    growth = (1 + poisson) / young * mean * ((1 - 2 * poisson) * inner + outer**2 / inner)

    def held(x, y, z):
        return near(x, 0), near(y, 0), near(z, 0) | near(z, 15)

    run = run_example(fesolve, options, "lame")
    peer = peer_stresses(run, young, held, lambda x, y, z: near(np.hypot(x, y), inner), pressure)
    ours = peak_tension(run.vtu["stress"])
    bore = run.result["probes"]["bore"]
    return [
        Row("Lamé: peak hoop stress, MPa", hoop, ours, 0.01, peak_tension(peer)),
        Row("Lamé: growth of the bore, mm", growth, bore["displacement"][0], 1e-3),
    ]


def kirsch(fesolve, options):
    def held(x, y, z):
        return near(x, 0), near(y, 0), near(z, 0) | near(z, 2)

    run = run_example(fesolve, options, "kirsch")
    peer = peer_stresses(run, 210e3, held, lambda x, y, z: near(x, 150), -100)
    ours = peak_tension(run.vtu["stress"])
    return [Row("Kirsch: peak stress at the hole, MPa", 300, ours, 0.02, peak_tension(peer))]


def cantilever(fesolve, options):
    force, length, side, young = 1.23, 3000, 5, 200e3
    inertia = side**4 / 12
    deflection = force * length**3 / (3 * young * inertia)
    bending = force * length / 2 * side / 2 / inertia
    probes = run_example(fesolve, options, "cantilever").result["probes"]
    return [
        Row("Cantilever: tip deflection, mm", deflection, -probes["tip"]["displacement"][2], 1e-4),
        Row("Cantilever: stress at midspan, MPa", bending, probes["midspan"]["stress"][XX], 2e-3),
    ]


def calculix_node_by_node(fesolve, options):
    """A twisted, distorted bar with straight edges."""

    def twist(x, y, z):
        return x, y * np.cos(x / 20) - z * np.sin(x / 20), y * np.sin(x / 20) + z * np.cos(x / 20)

    mesh = meshes.box((30, 10, 8), (10, 4, 3), distortion=0.15).mapped(twist).quadratic()
    case = """
        solver_tolerance = 1e-9;
        materials = ( { young = 210e3; poisson = 0.3; } );
        supports = ( { on = "xmin"; } );
        loads = ( { on = "zmax"; pressure = 2; }, { on = "xmax"; pressure = -5; } );
    """
    vtu = fesolve.solve(case, mesh, *options).vtu
    pressures = {"zmax": 2, "xmax": -5}
    peer = calculix.solve(fesolve.folder, mesh, 210e3, 0.3, lambda x, *_: [x == 0] * 3, pressures)

    def difference(name):
        theirs = getattr(peer, name)[vtu["node_id"] - 1]
        return np.abs(vtu[name] - theirs).max() / np.abs(theirs).max()

    return [
        Row("CalculiX: largest difference in displacement", 0, difference("displacement"), 6e-7),
        Row("CalculiX: largest difference in stress", 0, difference("stress"), 2e-5),
    ]


# The element size, and the work of the load from an independent assembler on Gmsh 4.8.4's mesh.
PARTS = {
    "bracket": (3.2, 3.2306021),
    "beam": (6, 951701.7),
    "channel": (8, 3600.2323),
    "mount": (3.3, 1962.5571),
}


def mesh_part(folder, name):
    return meshes.gmsh(ROOT / "cases" / f"{name}.geo", folder / f"{name}.msh", h=PARTS[name][0])


def part_case(name):
    rubber = ', { on = "rubber"; young = 5; poisson = 0.49; }' if name == "mount" else ""
    return f"""
        materials = ( {{ on = "body"; young = 210e3; poisson = 0.3; }}{rubber} );
        supports = ( {{ on = "fixed"; }} );
        loads = ( {{ on = "loaded"; force = (300, 0, -1000); }} );
    """


def solve_part(fesolve, options, name, mesh):
    """The run and its row."""
    run = fesolve.solve(part_case(name), mesh, "--format", "none", *options)
    work = 2 * run.result["strain_energy"]
    return run, Row(f"{name.capitalize()}: f·u, N mm", PARTS[name][1], work, 1e-4)


def manufactured_solution(backend):
    """From the unit test, since a case file has no body force of such a form."""
    test = subprocess.run(
        [FESOLVE.parent / "test_convergence"], capture_output=True, text=True, check=True
    )
    lines = [line.split("|") for line in test.stdout.splitlines() if line.startswith(backend + "|")]
    return [
        Row(f"Manufactured, order {order}: {quantity}", float(reference), float(ours))
        for _, order, quantity, reference, ours in lines
    ]


PROBLEMS = [
    le10,
    le11,
    t4,
    hot_pipe,
    spinning_disc,
    lame,
    kirsch,
    cantilever,
    calculix_node_by_node,
    *mode_verification.PROBLEMS,
]


def print_table(backend="cpu"):
    options = ["--backend", backend, "--solver", "iterative"]
    with tempfile.TemporaryDirectory() as name:
        fesolve = Program(Path(name))
        rows = [row for problem in PROBLEMS for row in problem(fesolve, options)]
        rows += manufactured_solution(backend)
        for part in PARTS:
            rows.append(solve_part(fesolve, options, part, mesh_part(fesolve.folder, part))[1])
    print("| Quantity | Reference | Ours | Deviation | CalculiX's deviation |")
    print("|---|--:|--:|--:|--:|")
    for row in rows:
        ours = f"{row.ours:.7g} | {row.deviation(row.ours):+.4%}"
        ours = ours if row.reference else f"{row.ours:.1e} | "
        peer = "" if row.peer is None else f"{row.deviation(row.peer):+.4%}"
        print(f"| {row.quantity} | {row.reference:.7g} | {ours} | {peer} |")


if __name__ == "__main__":
    print_table(*sys.argv[1:])
