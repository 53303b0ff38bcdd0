// A stub axle on a flange, in mm. This makes axle.step:
//   gmsh -0 cases/axle.geo -o cases/axle.step
SetFactory("OpenCASCADE");
DefineConstant[ r = 2 ]; // the fillet between journal and shoulder

// The outline, from the back of the flange to the tip. It turns about x.
Point(1) = {0, 0, 0};
Point(2) = {0, 45, 0};
Point(3) = {12, 45, 0};
Point(4) = {14, 43, 0};
Point(5) = {14, 25, 0};
Point(6) = {20, 25, 0};
Point(7) = {20, 19, 0};
Point(8) = {35, 19, 0};
Point(9) = {35, 12.5 + r, 0};
Point(10) = {35 + r, 12.5 + r, 0};
Point(11) = {35 + r, 12.5, 0};
Point(12) = {83, 12.5, 0};
Point(13) = {85, 10.5, 0};
Point(14) = {85, 0, 0};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {3, 4};
Line(4) = {4, 5};
Circle(5) = {5, 6, 7};
Line(6) = {7, 8};
Line(7) = {8, 9};
Circle(8) = {9, 10, 11};
Line(9) = {11, 12};
Line(10) = {12, 13};
Line(11) = {13, 14};
Line(12) = {14, 1};
Curve Loop(1) = {1:12};
Plane Surface(1) = {1};
body() = Extrude {{1, 0, 0}, {0, 0, 0}, 2 * Pi} { Surface{1}; };
Delete { Surface{1}; Curve{12}; Point{6, 10}; }

For i In {0:3}
  angle = (i + 0.5) * Pi / 2;
  Cylinder(10 + i) = {-1, 34 * Cos(angle), 34 * Sin(angle), 16, 0, 0, 4.5};
EndFor
BooleanDifference{ Volume{body(1)}; Delete; }{ Volume{10:13}; Delete; }
