// What closed points add to the tangent.
#pragma once

#include "solver/constraints/contact/tractions.h"

// The symmetric part, for these responses. With `turns` it has the stiffness of the pressure on
// surfaces that tilt and curve. It has no values if no point is closed.
fs_status fs_assemble_contact(fs_pool *pool, const fs_pairing *pairing,
                              const fs_contact_response responses[], bool turns,
                              fs_block_matrix *matrix, fs_error *error);
