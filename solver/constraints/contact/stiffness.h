// What closed points add to the tangent.
#pragma once

#include "solver/constraints/contact/tractions.h"

// The symmetric part, for these responses. With `turns` it has the stiffness of the pressure on
// surfaces that tilt and curve. It has no values if no point is closed.
fs_status fs_assemble_contact(fs_pool *pool, const fs_pairing *pairing,
                              const fs_contact_response responses[], bool turns,
                              fs_block_matrix *matrix, fs_error *error);

// Small motions about a state have no multipliers, so their points take a far higher stiffness. A
// point that slips resists none along the surface. The result has one response for each point.
fs_status fs_find_firm_responses(fs_pool *pool, const fs_contact_iterate *iterate,
                                 fs_contact_response **responses, fs_error *error);
