// A quarter of a round plate, mm, in one layer of wedges. The mesh is finest at the rim.
Point(1) = {0, 0, 0, 25};
Point(2) = {150, 0, 0, 8};
Point(3) = {0, 150, 0, 8};
Line(1) = {1, 2};
Circle(2) = {2, 1, 3};
Line(3) = {3, 1};
Curve Loop(1) = {1, 2, 3};
Plane Surface(1) = {1};
plate[] = Extrude {0, 0, 1} { Surface{1}; Layers{1}; Recombine; };
Physical Volume("plate") = {plate[1]};
Physical Surface("rim") = {plate[3]};
Mesh.SecondOrderIncomplete = 1;
