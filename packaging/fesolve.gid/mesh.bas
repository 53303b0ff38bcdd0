*# The mesh. A group becomes a block of its faces or, if it has none, of its nodes.
*# A face has four corners: a triangle repeats its first.
*set var solids=operation(nelem(tetrahedra)+nelem(hexahedra)+nelem(prism)+nelem(pyramid))
*if(nelem!=solids)
*MessageBox fesolve takes solid elements alone. Mesh the volumes, and no surface or line.
*endif
*realformat "%.16e"
MESH dimension 3 ElemType Point Nnode 1
Coordinates
*loop nodes
*NodesNum *NodesCoord(1,real) *NodesCoord(2,real) *NodesCoord(3,real)
*end nodes
End Coordinates
Elements
*if(nelem(tetrahedra)>0)
*set elems(tetrahedra)
*include elements.inc
*endif
*if(nelem(hexahedra)>0)
*set elems(hexahedra)
*include elements.inc
*endif
*if(nelem(prism)>0)
*set elems(prism)
*include elements.inc
*endif
*if(nelem(pyramid)>0)
*set elems(pyramid)
*include elements.inc
*endif
*set elems(all)
End Elements
*loop groups
*set group *GroupName *faces
*if(GroupNumEntities>0)
MESH "*GroupName" dimension 3 ElemType Quadrilateral Nnode 4
Elements
*loop faces *OnlyInGroup
*FaceElemsNum *tcl(lrange [join [lrepeat 2 [GiD_Mesh get element *FaceElemsNum face_linear *FaceIndex]]] 0 3)
*end faces
*else
*set group *GroupName *nodes
MESH "*GroupName" dimension 3 ElemType Point Nnode 1
Elements
*loop nodes *OnlyInGroup
*NodesNum *NodesNum
*end nodes
*endif
End Elements
*end groups
