// A quarter of a slice of a thick cylinder, mm: radii 100 and 200. The mesh is finest at the bore.
SetFactory("OpenCASCADE");
DefineConstant[ h = 10 ];
Cylinder(1) = {0, 0, 0, 0, 0, 15, 200, Pi / 2};
Cylinder(2) = {0, 0, 0, 0, 0, 15, 100};
BooleanDifference(3) = { Volume{1}; Delete; }{ Volume{2}; Delete; };
Physical Volume("wall") = {3};
Physical Surface("bore") = Surface In BoundingBox {-1, -1, -1, 101, 101, 16};

Field[1] = MathEval;
Field[1].F = Sprintf("%g * ((x^2 + y^2) / 100^2)^0.75", h);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
