// The thick plate of NAFEMS LE10, mm, clamped on its outer face and loaded on top.
// The size falls from h to h / 10 at the top of the hole's sharper end.
SetFactory("OpenCASCADE");
DefineConstant[ h = 120, step = "nafems_le10.step" ];
Merge Str(step);
lower() = Surface In BoundingBox {-1, -1, -301, 3251, 2751, 1};
lower() -= Surface In BoundingBox {-1, -1, -301, 3251, 2751, -299};
top() = Surface In BoundingBox {-1, -1, 299, 3251, 2751, 301};
upper() = Surface In BoundingBox {-1, -1, -1, 3251, 2751, 301};
upper() -= top();
Physical Volume("body") = Volume{:};
Physical Surface("fixed") = {lower(), upper()};
Physical Surface("loaded") = top();
Field[1] = MathEval;
Field[1].F = Sprintf("%g * Min(1, 0.1 + Sqrt((x - 2000)^2 + y^2 + (z - 300)^2) / 2500)", h);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
