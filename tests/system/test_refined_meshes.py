"""`refine = true` on mesh files, whose true surface is rebuilt from their nodes."""

import meshes
import notches
import numpy as np
import pytest
import solids

STEEL = "{ young = 210e3; poisson = 0.3; }"
MIRRORS = ", ".join(f'{{ on = {{ {axis} = 0; }}; kind = "symmetry"; }}' for axis in "xyz")
CUT = "BooleanDifference{ Volume{1}; Delete; }{ Volume{2}; Delete; }"

# A VTK file or a deck tells nothing of the geometry's faces, and a Gmsh file does.
FORMS = pytest.mark.parametrize("order, suffix", [(1, "vtk"), (1, "msh"), (2, "inp")])


def mesh_of(fesolve, script, size, around=10, order=1, suffix="vtk"):
    """With `around` elements to a full circle."""
    geometry = fesolve.folder / "part.geo"
    geometry.write_text(
        f"""SetFactory("OpenCASCADE"); {script}
        Mesh.MeshSizeMax = {size}; Mesh.MeshSizeFromCurvature = {around};
        """
    )
    return meshes.gmsh(geometry, geometry.with_suffix("." + suffix), "-v", 1, order=order)


def pulled(length):
    return f"""materials = ( {STEEL} ); supports = ( {MIRRORS} );
        loads = ( {{ on = {{ y = {length}; }}; pressure = -100; }} );"""


def refined(fesolve, case, mesh, accuracy=0.02, **keywords):
    keys = f"refine = true; accuracy = {accuracy}; max_dofs = 60000;"
    return fesolve.solve(case + keys, mesh, "--backend", "cpu", **keywords)


def doubts(run):
    return [doubt["kind"] for doubt in run.report.get("doubts", [])]


def assert_peak(run, expected, share=0.02):
    spot = run.result["hot_spots"][0]
    assert not spot["singular"] and "guessed_surface" not in doubts(run)
    assert spot["von_mises"] == pytest.approx(expected, rel=share)


def plate(hole):
    return f"""Rectangle(1) = {{0, 0, 0, 100, 100}}; {hole}
        BooleanDifference(3) = {{ Surface{{1}}; Delete; }}{{ Surface{{2}}; Delete; }};
        Extrude {{0, 0, 0.5}} {{ Surface{{3}}; }}"""


@FORMS
def test_kirsch(fesolve, order, suffix):
    mesh = mesh_of(fesolve, plate("Disk(2) = {0, 0, 0, 4};"), 25, 12, order, suffix)
    assert_peak(refined(fesolve, pulled(100), mesh), 300)


def test_elliptical_hole(fesolve):
    """Inglis: 1 + 2 a / b. An ellipse is none of the surfaces that are recognised."""
    mesh = mesh_of(fesolve, plate("Disk(2) = {0, 0, 0, 4, 3};"), 25, 24)
    assert_peak(refined(fesolve, pulled(100), mesh), 100 * (1 + 2 * 4 / 3))


def test_coarse_free_form_is_doubted(fesolve):
    """Also once the mesh has been cut along a place."""
    mesh = mesh_of(fesolve, plate("Disk(2) = {0, 0, 0, 4, 3};"), 25, 13)
    halves = ", ".join(
        f"{{ on = {{ y = 100; box = (({x}, 99, -1), ({end}, 101, 1)); }}; pressure = -100; }}"
        for x, end in [(-1, 37), (37, 101)]
    )
    case = f"materials = ( {STEEL} ); supports = ( {MIRRORS} ); loads = ( {halves} );"
    assert "guessed_surface" in doubts(refined(fesolve, case, mesh, 0.01))


def test_mesh_is_the_same_on_any_number_of_threads(fesolve):
    mesh = mesh_of(
        fesolve, "Cylinder(1) = {1, 2, 3, 20, 7, 5, 9}; Sphere(2) = {0, 0, 0, 12};" + CUT, 8
    )
    case = """refine = true; max_dofs = 100;
        materials = { young = 1e5; poisson = 0.3; density = 1; };
        supports = { on = { face_at = (21, 9, 8); }; }; loads = { gravity = (0, 0, -1); };"""
    saved = set()
    for threads in "12":
        fesolve.solve(case, mesh, "--format", "msh", "--threads", threads)
        saved.add(next(fesolve.folder.glob("*.final.msh")).read_bytes())
    assert len(saved) == 1


def test_hole_of_six_facets_is_singular(fesolve):
    corners = "".join(
        f"Point({11 + k}) = {{{4 * np.cos(k * np.pi / 3)}, {4 * np.sin(k * np.pi / 3)}, 0}};"
        for k in range(6)
    )
    sides = "".join(f"Line({11 + k}) = {{{11 + k}, {11 + (k + 1) % 6}}};" for k in range(6))
    hole = corners + sides + "Curve Loop(9) = {11:16}; Plane Surface(2) = {9};"
    run = refined(fesolve, pulled(100), mesh_of(fesolve, plate(hole), 25), 0.1)
    assert run.result["hot_spots"][0]["singular"]


def test_lame_from_straight_quadratic_elements(fesolve):
    tube = f"""Cylinder(1) = {{0, 0, 0, 0, 0, 30, 200, Pi / 2}};
        Cylinder(2) = {{0, 0, 0, 0, 0, 30, 100}}; {CUT} Mesh.SecondOrderLinear = 1;"""
    case = f"""materials = ( {STEEL} ); supports = ( {MIRRORS} );
        loads = ( {{ on = {{ face_at = (70.7, 70.7, 15); }}; pressure = 100; }} );"""
    hoop, radial = 500 / 3, -100
    run = refined(fesolve, case, mesh_of(fesolve, tube, 60, order=2))
    assert_peak(run, np.sqrt(hoop**2 - hoop * radial + radial**2))


@FORMS
def test_shoulder(fesolve, order, suffix):
    """Kt is from an axisymmetric model. The fillet is a torus between a plane and a cylinder."""
    notch = notches.Notch("shoulder", 20, 15, 3)
    script = notch.section() + "Extrude {{0, 1, 0}, {0, 0, 0}, Pi / 2} { Surface{1}; }"
    mesh = mesh_of(fesolve, script + "Physical Volume(1) = {1};", 12, 8, order, suffix)
    run = refined(fesolve, notches.case(notch), mesh, 0.04)
    assert_peak(run, 184.3, 0.03)
    x, y, z = run.vtu.points.T
    radius = np.hypot(x, z)
    gap = (np.hypot(radius - 18, y - 3) - 3)[(radius < 18) & (y < 3)]
    assert -2e-4 * 3 < gap.min() and np.sum(gap < 2e-4 * 3) > 200


def test_spherical_cavity(fesolve):
    """Southwell's stresses at the equator, for a Poisson's ratio of 0.3."""
    along, around = 100 * 22.5 / 11, 100 * 1.5 / 11
    mesh = mesh_of(
        fesolve, f"Box(1) = {{0, 0, 0, 50, 50, 50}}; Sphere(2) = {{0, 0, 0, 5}}; {CUT}", 20, 12
    )
    assert_peak(
        refined(fesolve, pulled(50), mesh), np.sqrt(along**2 - along * around + around**2)
    )


def test_interface_of_two_materials(fesolve):
    """Under pressure all round, a spherical inclusion has a uniform pressure of its own."""
    script = """Box(1) = {0, 0, 0, 50, 50, 50}; Sphere(2) = {0, 0, 0, 5, 0, Pi / 2, Pi / 2};
        BooleanFragments{ Volume{1}; Delete; }{ Volume{2}; Delete; }
        Physical Volume("core") = {2}; Physical Volume("rest") = {3};"""
    loads = ", ".join(f"{{ on = {{ {axis} = 50; }}; pressure = 100; }}" for axis in "xyz")
    case = f"""materials = ( {{ on = "rest"; young = 210e3; poisson = 0.3; }},
                           {{ on = "core"; young = 70e3; poisson = 0.3; }} );
        supports = ( {MIRRORS} ); loads = ( {loads} );"""
    bulk, core, shear = 210e3 / 1.2, 70e3 / 1.2, 210e3 / 2.6
    inside = 100 * core / bulk * (3 * bulk + 4 * shear) / (3 * core + 4 * shear)
    run = refined(fesolve, case, mesh_of(fesolve, script, 20, 12, suffix="msh"), 0.04)
    assert_peak(run, 1.5 * (100 - inside), 0.04)


def test_shallow_chamfer_stays_sharp(fesolve):
    """The hollow kink of 20 degrees is less than the facets of a coarse fillet make."""
    outline = [(0, 0), (12, 0), (12, 20), (10, 25.5), (10, 50), (0, 50)]
    script = "".join(f"Point({k + 1}) = {{{x}, {y}, 0}};" for k, (x, y) in enumerate(outline))
    script += "".join(f"Line({k + 1}) = {{{k + 1}, {(k + 1) % 6 + 1}}};" for k in range(6))
    script += "Curve Loop(1) = {1:6}; Plane Surface(1) = {1}; Extrude {0, 0, 1} { Surface{1}; }"
    run = refined(fesolve, pulled(50), mesh_of(fesolve, script, 7), 0.1)
    assert run.result["hot_spots"][0]["singular"]
    x, y, _ = run.vtu.points.T
    assert np.max(x - np.interp(y, [20, 25.5], [12, 10])) < 1e-5


def test_hexahedra_are_refused(fesolve):
    run = refined(fesolve, pulled(1), solids.box("hex"), status=2)
    assert "only tetrahedra can be refined" in run.stderr and "hexahedra" in run.stderr
