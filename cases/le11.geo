// NAFEMS LE11, m: a quarter of a cylinder that tapers into a sphere. The mesh is finest at point A.
DefineConstant[ h = 0.2 ];
Point(1) = {0, 0, 0};
Point(2) = {1, 0, 0};
Point(3) = {1.4, 0, 0};
Point(4) = {1.4 * Cos(Pi / 6), 0, 0.7};
Point(5) = {1, 0, 1.39};
Point(6) = {1, 0, 1.79};
Point(7) = {Sqrt(0.5), 0, 1.79};
Point(8) = {Sqrt(0.5), 0, Sqrt(0.5)};
Line(1) = {2, 3};
Circle(2) = {3, 1, 4};
Line(3) = {4, 5};
Line(4) = {5, 6};
Line(5) = {6, 7};
Line(6) = {7, 8};
Circle(7) = {8, 1, 2};
Curve Loop(1) = {1:7};
Plane Surface(1) = {1};
quarter[] = Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Surface{1}; };
Physical Volume("wall") = {quarter[1]};

Field[1] = MathEval;
Field[1].F = Sprintf("%g * min(1, 0.15 + 1.2 * sqrt((x - 1)^2 + y^2 + z^2))", h);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
