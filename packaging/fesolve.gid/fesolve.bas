*# The case file. Each interval is a load case, and conditions lie on groups.
mesh = "fesolve-mesh.dat";
units = "*GenData(Units)";
materials = (
*set var entries=0
*loop materials
*include comma.inc
  { name = "*MatProp(0)"; on = { material = *MatNum; };
    young = *MatProp(Young); poisson = *MatProp(Poisson); density = *MatProp(Density); }
*end materials
);
load_cases = (
*loop intervals
*if(LoopVar>1)
,
*endif
{ name = "*IntvData(Load_case)";
  supports = (
*set var entries=0
*set cond Support *groups
*loop groups *OnlyInCond
*include comma.inc
    { on = "*GroupName"; fix = "*cond(Fix)"; move = (*cond(Move_X), *cond(Move_Y), *cond(Move_Z)); }
*end groups
*set cond Sliding *groups
*loop groups *OnlyInCond
*include comma.inc
    { on = "*GroupName"; kind = "sliding"; move = *cond(Move); }
*end groups
  );
  loads = (
*set var entries=0
*if(IntvData(Self_weight,int)==1)
*include comma.inc
    { gravity = (*IntvData(Gravity_X), *IntvData(Gravity_Y), *IntvData(Gravity_Z)); }
*endif
*set cond Force *groups
*loop groups *OnlyInCond
*include comma.inc
    { on = "*GroupName"; force = (*cond(Force_X), *cond(Force_Y), *cond(Force_Z)); }
*end groups
*set cond Pressure *groups
*loop groups *OnlyInCond
*include comma.inc
    { on = "*GroupName"; pressure = "*cond(Pressure)"; }
*end groups
  ); }
*end intervals
);
