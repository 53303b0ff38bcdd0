// The points of a contact on the undeformed shape, with the clearance or interference it is to
// have.
#pragma once

#include "solver/constraints/contact/pairing.h"

// Sets its `at_rest`.
fs_status fs_pair_contact_at_rest(fs_pool *pool, const fs_model *model, fs_contact *contact,
                                  fs_error *error);

// Gives the points of a later pairing what was added to their gaps at rest.
void fs_shift_as_at_rest(const fs_contact *contact, fs_pairing *pairing);

// Whether any of them overlap, so that the parts are stressed before they are loaded.
bool fs_has_interference(const fs_contacts *contacts);
