*# The mesh. A group becomes a block of its faces or, if it has none, of its nodes.
*if(nelem!=nelem(tetrahedra))
*MessageBox fesolve takes tetrahedra alone. Mesh the volumes with them, and no surface or line.
*endif
*realformat "%.16e"
MESH dimension 3 ElemType Tetrahedra Nnode *nnode
Coordinates
*loop nodes
*NodesNum *NodesCoord(1,real) *NodesCoord(2,real) *NodesCoord(3,real)
*end nodes
End Coordinates
Elements
*loop elems
*ElemsNum *ElemsConec *ElemsMat
*end elems
End Elements
*loop groups
*set group *GroupName *faces
*if(GroupNumEntities>0)
MESH "*GroupName" dimension 3 ElemType Triangle Nnode 3
Elements
*loop faces *OnlyInGroup
*FaceElemsNum *tcl(GiD_Mesh get element *FaceElemsNum face_linear *FaceIndex)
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
