// A cantilever 600 times longer than thick, mm, in slices of six tetrahedra.
DefineConstant[ slices = 300 ];
Point(1) = {0, 0, 0};
edge[] = Extrude {0, 5, 0} { Point{1}; Layers{1}; };
root[] = Extrude {0, 0, 5} { Curve{edge[1]}; Layers{1}; };
beam[] = Extrude {3000, 0, 0} { Surface{root[1]}; Layers{slices}; };
Physical Volume("beam") = {beam[1]};
Physical Surface("root") = {root[1]};
Physical Surface("tip") = {beam[0]};
