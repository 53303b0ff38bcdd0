*# A block of the elements that are set, which have one shape.
*loop elems
*if(LoopVar==1)
End Elements
MESH dimension 3 ElemType *ElemsTypeName Nnode *ElemsNnode
Elements
*endif
*ElemsNum *ElemsConec *ElemsMat
*end elems
