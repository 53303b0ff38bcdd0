// A closed vessel, mm: a cylinder with radii 100 and 120, and hemispherical heads. This is a
// quarter of its upper half.
SetFactory("OpenCASCADE");
DefineConstant[ h = 18 ];
Point(1) = {0, 0, 200};
Point(2) = {100, 0, 0};
Point(3) = {120, 0, 0};
Point(4) = {120, 0, 200};
Point(5) = {0, 0, 320};
Point(6) = {0, 0, 300};
Point(7) = {100, 0, 200};
Line(1) = {2, 3};
Line(2) = {3, 4};
Circle(3) = {4, 1, 5};
Line(4) = {5, 6};
Circle(5) = {6, 1, 7};
Line(6) = {7, 2};
Curve Loop(1) = {1:6};
Plane Surface(1) = {1};
Extrude {{0, 0, 1}, {0, 0, 0}, Pi / 2} { Surface{1}; }
Physical Volume("wall") = {1};
Physical Surface("inside") = Surface In BoundingBox {-1, -1, -1, 110, 110, 310};
Mesh.MeshSizeMax = h;
