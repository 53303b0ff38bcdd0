// The solver's error against its iterations, as a drawing on a page.
#pragma once

#include "view/page/gallery.h"
#include "view/page/html.h"

void fs_put_convergence(fs_html *html, const fs_gallery *gallery);
