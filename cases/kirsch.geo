// A quarter of a square plate with a hole, mm. At 30 hole diameters wide it is nearly infinite.
SetFactory("OpenCASCADE");
DefineConstant[ h = 0.5 ];
Box(1) = {0, 0, 0, 150, 150, 2};
Cylinder(2) = {0, 0, 0, 0, 0, 2, 5};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };
Physical Volume("plate") = {3};

// The mesh is finest where the stress peaks, at (0, 5).
Field[1] = MathEval;
Field[1].F = Sprintf("%g * min(30, 1 + 0.5 * sqrt(x^2 + (y - 5)^2))", h);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
