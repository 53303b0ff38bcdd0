#include "view/png_file.h"

#include "base/whole_file.h"

#include <png.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t size;
} byte_sink;

static void collect(png_structp png, png_bytep bytes, size_t size)
{
    byte_sink *sink = png_get_io_ptr(png);
    memcpy(sink->bytes + sink->size, bytes, size);
    sink->size += size;
}

static void keep(png_structp png)
{
    (void)png;
}

static void give_up(png_structp png, png_const_charp message)
{
    (void)message;
    png_longjmp(png, 1);
}

// One filter and light compression take a fifth of the usual time, for a somewhat larger file.
static bool compress_rows(png_structp png, png_infop info, const fs_canvas *canvas, char *software,
                          byte_sink *sink)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_write_fn(png, sink, collect, keep);
    png_set_IHDR(png, info, canvas->width, canvas->height, 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_text(png, info, &(png_text){PNG_TEXT_COMPRESSION_NONE, "Software", software}, 1);
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_compression_level(png, 4);
    png_write_info(png, info);
    png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (int y = 0; y < canvas->height; y++)
        png_write_row(png, (png_const_bytep)&canvas->pixels[(size_t)y * canvas->width]);
    png_write_end(png, NULL);
    return true;
}

static fs_status encode(fs_pool *pool, const fs_canvas *canvas, char *software, fs_file *file,
                        fs_error *error)
{
    FS_SCRATCH(scratch);
    // Four bytes a pixel leave room for rows that do not shrink at all.
    byte_sink sink = {FS_NEW(&scratch, char, 4 * (size_t)canvas->width * canvas->height + 4096)};
    FS_CHECK_MEMORY(&scratch, error);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, NULL);
    png_infop info = png_create_info_struct(png);
    const bool compressed = info && compress_rows(png, info, canvas, software, &sink);
    png_destroy_write_struct(&png, &info);
    char *bytes = compressed ? FS_NEW(pool, char, sink.size) : NULL;
    if (!bytes)
        return FS_OUT_OF_MEMORY(error);
    *file = (fs_file){.bytes = memcpy(bytes, sink.bytes, sink.size), .size = sink.size};
    return FS_OK;
}

fs_status fs_encode_png(fs_pool *pool, const fs_canvas *canvas, fs_file *file, fs_error *error)
{
    return encode(pool, canvas, FS_PNG_SOFTWARE, file, error);
}

static fs_status write_bytes(const void *context, fs_output *output, fs_error *error)
{
    (void)error;
    const fs_file *file = context;
    fs_output_write(output, file->bytes, file->size);
    return FS_OK;
}

fs_status fs_save_png(const fs_canvas *canvas, const char *path, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_file file;
    FS_TRY(encode(&scratch, canvas, FS_PNG_SOFTWARE_OF_VIEW, &file, error));
    return fs_write_whole_file(path, write_bytes, &file, error);
}
