// The faces of contacts and of supports that only push.
#pragma once

#include "solver/model/contacts.h"
#include "solver/model/description.h"

bool fs_has_contact(const fs_description *description);

// The model needs its bodies and ties. Gaps between nodes are left to the steps.
fs_status fs_build_contacts(const fs_description *description, fs_model *model,
                            fs_warnings *warnings, fs_error *error);

// Gives the step the model's contacts with the description's laws, and those of its supports.
fs_status fs_take_contacts(const fs_description *description, fs_step *step, fs_warnings *warnings,
                           fs_error *error);
