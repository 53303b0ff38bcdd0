// The output that a deck asks for, on a refined mesh.
#pragma once

#include "io/case/deck_requests.h"
#include "io/refined_deck/lineage.h"

fs_status fs_carry_requests(const fs_lineage *lineage, int step_count, fs_deck_requests *requests);
