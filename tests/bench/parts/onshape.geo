// A lug on a base plate from a CAD system, mm. The size falls from h to h / 10 at the lug's foot.
SetFactory("OpenCASCADE");
DefineConstant[ h = 5, step = "onshape_part.step" ];
Merge Str(step);
Physical Volume("body") = Volume{:};
Physical Surface("fixed") = Surface In BoundingBox {-42, -64, -10, 42, 64, -9};
Physical Surface("loaded") = Surface In BoundingBox {60, -26, 66, 112, 26, 67};
Field[1] = MathEval;
Field[1].F = Sprintf("%g * Min(1, 0.1 + Sqrt((x - 41.3)^2 + (z - 9.5)^2 + (Abs(y) - 25.4)^2) / 80)", h);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
Mesh.MeshSizeFromPoints = 0;
