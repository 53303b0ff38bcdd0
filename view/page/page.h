// A job's report as one page, for people.
#pragma once

#include "solver/results/frame/table.h"
#include "view/page/gallery.h"

// The units may be NULL. A failed write shows when the output is closed.
void fs_write_page(const fs_row *report, const fs_units *units, const fs_gallery *gallery,
                   fs_output *output);
