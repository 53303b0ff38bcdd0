// A bent angle of about the bracket's size, in hexahedra. Those in the bend are not affine.
DefineConstant[h = 4];
thickness = 12; radius = 12; leg = 86; width = 80;
outer = radius + thickness;

Point(1) = {outer, 0, outer};
Point(2) = {outer + leg, 0, 0}; Point(3) = {outer + leg, 0, thickness};
Point(4) = {outer, 0, 0};       Point(5) = {outer, 0, thickness};
Point(6) = {0, 0, outer};       Point(7) = {thickness, 0, outer};
Point(8) = {0, 0, outer + leg}; Point(9) = {thickness, 0, outer + leg};
Line(1) = {2, 3}; Line(2) = {4, 5}; Line(3) = {6, 7}; Line(4) = {8, 9};
Line(5) = {2, 4}; Line(6) = {3, 5}; Line(7) = {6, 8}; Line(8) = {7, 9};
Circle(9) = {4, 1, 6}; Circle(10) = {5, 1, 7};
Curve Loop(1) = {1, 6, -2, -5};  Plane Surface(1) = {1};
Curve Loop(2) = {2, 10, -3, -9}; Plane Surface(2) = {2};
Curve Loop(3) = {3, 8, -4, -7};  Plane Surface(3) = {3};

Transfinite Curve{1:4} = Round(thickness / h) + 1;
Transfinite Curve{5:8} = Round(leg / h) + 1;
Transfinite Curve{9, 10} = Round(Pi / 2 * (radius + thickness / 2) / h) + 1;
Transfinite Surface{1:3};
Recombine Surface{1:3};
Extrude {0, width, 0} { Surface{1:3}; Layers{Round(width / h)}; Recombine; }

end = outer + leg;
Physical Volume("body") = Volume{:};
Physical Surface("fixed") = Surface In BoundingBox{end - 0.1, -1, -1, end + 0.1, width + 1, outer};
Physical Surface("loaded") = Surface In BoundingBox{-1, -1, end - 0.1, outer, width + 1, end + 0.1};
