// A lug with a loose pin, mm. To write the STEP file:
//   gmsh -0 cases/lug.geo -o cases/lug.step
SetFactory("OpenCASCADE");
bore = 8; // this and the next are radii
eye = 16;
clearance = 0.02;

Box(3) = {-40, -eye, -3, 40, 2 * eye, 6};
Cylinder(4) = {0, 0, -3, 0, 0, 6, eye};
BooleanUnion(5) = { Volume{3}; Delete; }{ Volume{4}; Delete; };
Cylinder(6) = {0, 0, -4, 0, 0, 8, bore};
BooleanDifference(1) = { Volume{5}; Delete; }{ Volume{6}; Delete; };
Cylinder(2) = {0, 0, -5, 0, 0, 10, bore - clearance};
