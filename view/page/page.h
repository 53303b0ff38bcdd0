// A job's report as one page, for people.
#pragma once

#include "view/page/gallery.h"

// `report` is the text of the JSON report.
fs_status fs_write_page(const char *report, const fs_gallery *gallery, fs_output *output,
                        fs_error *error);
