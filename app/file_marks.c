#include "app/file_marks.h"

#include "base/printable.h"
#include "io/market/write.h"
#include "mesh/write/export.h"
#include "view/page/html.h"
#include "view/png_file.h"

#include <ctype.h>
#include <string.h>

enum { HEAD_SIZE = 8192, TAIL_SIZE = 64 };

typedef struct {
    const char *path;
    char head[HEAD_SIZE + 1], tail[TAIL_SIZE];
    size_t head_size, tail_size;
} excerpt;

static bool read_excerpt(const char *path, excerpt *file)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return false;
    *file = (excerpt){path};
    file->head_size = fread(file->head, 1, HEAD_SIZE, stream);
    if (fseek(stream, -(long)FS_MIN(file->head_size, TAIL_SIZE), SEEK_END) == 0)
        file->tail_size = fread(file->tail, 1, TAIL_SIZE, stream);
    fclose(stream);
    return true;
}

static bool holds(const excerpt *file, const char *text)
{
    return fs_find_in_bytes(file->head, file->head_size, text);
}

static bool holds_at(const excerpt *file, size_t offset, const char *text)
{
    return strncmp(file->head + offset, text, strlen(text)) == 0;
}

// VTK itself indents, and writes an array's type before its name.
static bool has_our_arrays(const excerpt *file)
{
    return holds(file, "DataArray Name=\"node_id\" type=\"Int64\"");
}

// A grid with fields names the active one.
static bool has_fields(const excerpt *file)
{
    return has_our_arrays(file) && holds(file, "PointData ");
}

static bool has_no_fields(const excerpt *file)
{
    return has_our_arrays(file) && !has_fields(file);
}

static bool has_only_ids(const excerpt *file)
{
    return has_no_fields(file) && !holds(file, "\"material\"") && !holds(file, "\"group:");
}

// NAME.pvd lists NAME.CASE.vtu. Beyond letters and digits, XML may spell the name otherwise.
static bool lists_namesakes(const excerpt *file)
{
    const char *slash = strrchr(file->path, '/'), *name = slash ? slash + 1 : file->path;
    const char *listed = strstr(file->head, "\" file=\"");
    if (!listed)
        return holds(file, "<Collection>\n</Collection>\n");
    size_t length = 0;
    while (isalnum((unsigned char)name[length]))
        length++;
    return holds(file, "<Collection>\n<DataSet timestep=\"") &&
           strncmp(listed + strlen("\" file=\""), name, length + (name[length] == '.')) == 0;
}

static bool is_converted(const excerpt *file)
{
    return fs_find_in_bytes(file->tail, file->tail_size, FS_EXPORT_MARK);
}

static bool is_final_mesh(const excerpt *file)
{
    return fs_find_in_bytes(file->tail, file->tail_size, FS_FINAL_MESH_MARK);
}

// GiD's own meshes begin just as ours do, but ours come with their results.
static bool has_gid_results(const excerpt *file)
{
    fs_text results;
    snprintf(results.text, sizeof results.text, "%.*sres",
             (int)(strlen(file->path) - strlen("msh")), file->path);
    return !is_converted(file) && fs_bears_mark(results.text, FS_JOB_FILE);
}

static bool lists_gid_pieces(const excerpt *file)
{
    return holds(file, ".pieces/0.post.res\n");
}

// JOB.dat is CalculiX's to replace, but the name is also that of a Nastran deck or of GiD's mesh.
static bool is_no_model(const excerpt *file)
{
    static const char *const SIGNS[] = {"\nCEND",  "BEGIN BULK", "\nGRID",   "\nCTETRA",
                                        "\nCHEXA", "\nCPENTA",   "\nCPYRAM", "ElemType"};
    for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++)
        if (fs_find_in_either_case(file->head, SIGNS[i]))
            return false;
    return true;
}

static bool is_any_picture(const excerpt *file)
{
    return holds_at(file, FS_PNG_SOFTWARE_OFFSET, FS_PNG_SOFTWARE);
}

static bool is_picture_of_job(const excerpt *file)
{
    return is_any_picture(file) && !holds_at(file, FS_PNG_SOFTWARE_OFFSET, FS_PNG_SOFTWARE_OF_VIEW);
}

// Its title is its own name, and a job's page has the input's.
static bool is_index(const excerpt *file)
{
    return holds(file, ".html</title>") && !holds(file, ".cfg: ");
}

static bool is_page_of_job(const excerpt *file)
{
    return !is_index(file);
}

#define VTK_START(type) "<?xml version=\"1.0\"?>\n<VTKFile type=\"" type "\" version="

// Earlier releases' files are known by these too, so a row stays when its format changes.
static const struct {
    fs_file_role role;
    const char *ending, *start;
    bool (*confirms)(const excerpt *file); // or NULL
} MARKS[] = {
    {FS_JOB_FILE, ".vtu", VTK_START("UnstructuredGrid"), has_fields},
    {FS_JOB_FILE, ".bad-elements.vtu", VTK_START("UnstructuredGrid"), has_only_ids},
    {FS_JOB_FILE, ".pvtu", VTK_START("PUnstructuredGrid"), has_fields},
    {FS_JOB_FILE, ".pvd", VTK_START("Collection") "\"0.1\">\n", lists_namesakes},
    {FS_JOB_FILE, ".post.msh", "# encoding utf-8\nMESH \"", has_gid_results},
    {FS_JOB_FILE, ".final.msh", "$MeshFormat\n", is_final_mesh},
    {FS_JOB_FILE, ".post.res", "GiD Post Results File 1.0\nGaussPoints \"centre"},
    {FS_JOB_FILE, ".post.lst", "Merge\n./", lists_gid_pieces},
    {FS_JOB_FILE, ".csv", "\"result\",\"kind\",\"name\",\"x\","},
    {FS_JOB_FILE, ".paths.csv", "\"result\",\"path\",\"distance\",\"x\","},
    {FS_JOB_FILE, ".history.csv", "\"result\",\"increment\",\"load_factor\","},
    {FS_JOB_FILE, ".frd", ""},
    {FS_JOB_FILE, ".dat", "", is_no_model},
    {FS_JOB_FILE, ".sta", ""},
    {FS_JOB_FILE, ".png", "\x89PNG", is_picture_of_job},
    {FS_JOB_FILE, ".html", FS_PAGE_START, is_page_of_job},
    {FS_JOB_FILE, ".mtx", FS_MARKET_ARRAY},
    {FS_JOB_FILE, ".mtx", FS_MARKET_SYMMETRIC},
    {FS_BATCH_FILE, ".csv", "\"name\",\"input\",\"status\",\"dofs\","},
    {FS_BATCH_FILE, ".html", FS_PAGE_START, is_index},
    {FS_COMMAND_FILE, ".vtu", VTK_START("UnstructuredGrid"), has_no_fields},
    {FS_COMMAND_FILE, ".msh", "", is_converted},
    {FS_COMMAND_FILE, ".png", "\x89PNG", is_any_picture},
    {FS_COMMAND_FILE, ".mtx", FS_MARKET_ARRAY},
};

bool fs_bears_mark(const char *path, fs_file_role role)
{
    excerpt file;
    if (fs_file_size(path) == 0 || !read_excerpt(path, &file))
        return false;
    const size_t length = strlen(path);
    for (size_t i = 0; i < sizeof MARKS / sizeof *MARKS; i++) {
        const size_t ending = strlen(MARKS[i].ending);
        if (MARKS[i].role == role && length >= ending &&
            strcasecmp(path + length - ending, MARKS[i].ending) == 0 &&
            holds_at(&file, 0, MARKS[i].start) && (!MARKS[i].confirms || MARKS[i].confirms(&file)))
            return true;
    }
    return false;
}
