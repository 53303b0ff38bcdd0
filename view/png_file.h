// A canvas as a PNG file.
#pragma once

#include "base/platform.h"
#include "view/canvas.h"

// Our pictures name the program at this place, behind the signature, the header and a keyword.
#define FS_PNG_SOFTWARE "fesolve"
#define FS_PNG_SOFTWARE_OF_VIEW "fesolve view" // of a picture that is no job's result
enum { FS_PNG_SOFTWARE_OFFSET = 50 };

// The bytes belong to the pool.
fs_status fs_encode_png(fs_pool *pool, const fs_canvas *canvas, fs_file *file, fs_error *error);

// Whole or not at all.
fs_status fs_save_png(const fs_canvas *canvas, const char *path, fs_error *error);
