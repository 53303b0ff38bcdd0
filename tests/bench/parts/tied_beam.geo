// The cantilever of cases/beam.geo in two halves, whose meshes do not match at x = 1000.
SetFactory("OpenCASCADE");
DefineConstant[ h = 5 ];
Box(1) = {0, 0, 0, 1000, 20, 20};
Box(2) = {1000, 0, 0, 1000, 20, 20};
Physical Volume("body") = {1, 2};
Physical Surface("fixed") = Surface In BoundingBox {-1, -1, -1, 1, 21, 21};
Physical Surface("loaded") = Surface In BoundingBox {1999, -1, -1, 2001, 21, 21};
MeshSize{ PointsOf{ Volume{1}; } } = 0.94 * h;
MeshSize{ PointsOf{ Volume{2}; } } = 1.07 * h;
