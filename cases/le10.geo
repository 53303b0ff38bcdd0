// NAFEMS LE10, m: a quarter of a thick elliptic plate with an elliptic hole.
// Two layers, so that the outer face has a line at mid-height. The mesh is finest at point D.
DefineConstant[ h = 0.35 ];
Point(1) = {0, 0, -0.3};
Point(2) = {2, 0, -0.3};
Point(3) = {3.25, 0, -0.3};
Point(4) = {0, 2.75, -0.3};
Point(5) = {0, 1, -0.3};
Line(1) = {2, 3};
Ellipse(2) = {3, 1, 3, 4};
Line(3) = {4, 5};
Ellipse(4) = {5, 1, 2, 2};
Curve Loop(1) = {1, 2, 3, 4};
Plane Surface(1) = {1};
lower[] = Extrude {0, 0, 0.3} { Surface{1}; };
upper[] = Extrude {0, 0, 0.3} { Surface{lower[0]}; };
middle_edges[] = Boundary { Surface{lower[0]}; };

Physical Volume("plate") = {lower[1], upper[1]};
Physical Surface("top") = {upper[0]};
Physical Surface("outer") = {lower[3], upper[3]};
Physical Curve("midline") = {Abs(middle_edges[1])};

Field[1] = MathEval;
Field[1].F = Sprintf("%g * min(1, 0.1 + 0.7 * sqrt((x - 2)^2 + y^2 + (z - 0.3)^2))", h);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
