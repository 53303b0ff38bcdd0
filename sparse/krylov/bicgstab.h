// Corrections by BiCGStab in float, preconditioned from the right, on any device.
#pragma once

#include "sparse/krylov/iterative.h"

// Its errors are those of the residual, which is a general system's energy norm.
fs_corrector fs_bicgstab_corrector(fs_iteration *iteration);
