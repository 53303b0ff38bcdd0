// The load against the displacement, along the increments of a nonlinear result.
#pragma once

#include "view/page/tables.h"

// Nothing for a result without a history.
void fs_put_load_path(fs_page *page, const fs_row *result);
