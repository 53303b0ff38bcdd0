// A lap joint, mm: an arm on a base plate, with one M12 bolt through both.
// The three bodies are meshed apart, so their meshes do not match where they touch.
SetFactory("OpenCASCADE");
DefineConstant[ h = 12 ];
x = 70;     // of the bolt's axis
hole = 7;   // this and the next two are radii
head = 11;
clamp = 16; // head plus half a plate: as far as the bolt presses the plates together
e = 0.01;

Box(1) = {0, -25, -10, 100, 50, 10};
Box(2) = {40, -25, 0, 120, 50, 10};
// One cut through both plates would make them share the edges that cross.
For plate In {1:2}
  Cylinder(3) = {x, 0, -11, 0, 0, 22, hole};
  BooleanDifference{ Volume{plate}; Delete; }{ Volume{3}; Delete; }
EndFor

// Each plate gets the outlines of the head and of the clamped ring, which make its mesh finer there.
For plate In {1:2}
  For ring In {0:1}
    disk = news;
    Disk(disk) = {x, 0, ring * (20 * plate - 30), ring ? head : clamp};
    gap = news;
    Disk(gap) = {x, 0, ring * (20 * plate - 30), hole};
    BooleanDifference{ Surface{disk}; Delete; }{ Surface{gap}; Delete; }
    BooleanFragments{ Volume{plate}; Delete; }{ Surface{disk}; Delete; }
  EndFor
EndFor

Cylinder(4) = {x, 0, -10, 0, 0, 20, 6};
Cylinder(5) = {x, 0, 10, 0, 0, 8, head};
Cylinder(6) = {x, 0, -18, 0, 0, 8, head};
BooleanUnion(7) = { Volume{4}; Delete; }{ Volume{5, 6}; Delete; };

Physical Volume("base") = {1};
Physical Volume("arm") = {2};
Physical Volume("bolt") = {7};
Physical Surface("wall") = Surface In BoundingBox {-e, -26, -11, e, 26, 1};
Physical Surface("tip") = Surface In BoundingBox {160 - e, -26, -1, 160 + e, 26, 11};
Physical Surface("clamped") = Surface In BoundingBox {x - clamp - 1, -clamp - 1, -e, x + clamp + 1, clamp + 1, e};
Physical Surface("under head") = Surface In BoundingBox {x - head - 1, -head - 1, 10 - e, x + head + 1, head + 1, 10 + e};
Physical Surface("under nut") = Surface In BoundingBox {x - head - 1, -head - 1, -10 - e, x + head + 1, head + 1, -10 + e};
Mesh.MeshSizeMax = h;
Mesh.MeshSizeFromCurvature = 120 / h;
