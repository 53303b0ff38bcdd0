// The passes of refinement on a page: a chart of each leading value against the unknowns.
#pragma once

#include "view/page/tables.h"

// Nothing if the job was not refined.
void fs_put_refinement(fs_page *page, const fs_row *report);
