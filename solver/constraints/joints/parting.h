// Parts bodies that share their nodes, where a case puts them in contact.
#pragma once

#include "solver/model/description.h"

// Fills a zeroed mesh, which is then prepared and borrows from the whole one. It stays without
// elements if there is nothing to part.
fs_status fs_part_at_contacts(const fs_description *description, const fs_mesh *whole,
                              fs_mesh *parted, fs_warnings *warnings, fs_error *error);
