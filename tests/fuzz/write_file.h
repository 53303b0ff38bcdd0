// For fuzz targets whose reader takes a path.
#pragma once

#include <stdio.h>
#include <stdlib.h>

static void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        abort();
}
