#include "app/case_files.h"

#include "base/printable.h"
#include "mesh/write/text.h"

#include <string.h>

enum { LONGEST_LABEL = 80, LONGEST_FILE_NAME = 255, MOST_MODE_FILES = 5000 };

// "folder/NAME." is this long.
static int stem_length(const fs_outputs *outputs)
{
    return fs_outputs_stem_length(outputs) + 1;
}

// What a terminal or some common file system would not take becomes an underscore.
static void make_label(const char *name, char label[LONGEST_LABEL + 1])
{
    int used = 0;
    for (int length; *name; name += length) {
        uint32_t character = 0;
        char letter[5] = {0};
        const int decoded = fs_utf8_decode(name, &character);
        length = FS_MAX(decoded, 1);
        memcpy(letter, name, (size_t)length);
        const bool is_safe = !strchr("/\\:*?\"<>|", *name) && (character | 1) != 0xFFFF &&
                             strcmp(fs_printable(letter).text, letter) == 0;
        const int size = is_safe ? length : 1;
        if (used + size > LONGEST_LABEL)
            break;
        memcpy(label + used, is_safe ? letter : "_", (size_t)size);
        used += size;
    }
    label[used] = '\0';
}

// Some file systems do not tell capitals from small letters.
static bool is_taken(const fs_outputs *outputs, int count, const char *path)
{
    const int stem = stem_length(outputs);
    bool taken = strcasecmp(path + stem, outputs->paths[FS_OUTPUT_BAD_ELEMENTS] + stem) == 0;
    for (int i = 0; i < count && !taken; i++)
        taken =
            outputs->cases.paths[i] && strcasecmp(path + stem, outputs->cases.paths[i] + stem) == 0;
    return taken;
}

// A label that is taken gains the file's number. `mode` is 0 for a file of no mode.
static fs_status name_file(fs_pool *pool, const char *name, int mode, int index,
                           fs_outputs *outputs, fs_error *error)
{
    char label[LONGEST_LABEL + 1];
    make_label(name, label);
    const char *stem = fs_format(pool, "%.*s%s", stem_length(outputs),
                                 outputs->paths[FS_OUTPUT_COLLECTION], label);
    if (stem && mode > 0)
        stem = fs_format(pool, "%s%smode_%d", stem, *name ? "." : "", mode);
    for (;; stem = fs_format(pool, "%s_%d", stem, index + 1)) {
        FS_CHECK_MEMORY(pool, error);
        const char *path = outputs->cases.paths[index] =
            fs_format(pool, "%s.%s", stem, outputs->cluster ? "pvtu" : "vtu");
        FS_CHECK_MEMORY(pool, error);
        if (strlen(fs_file_name(path)) > LONGEST_FILE_NAME)
            return FS_REJECT(error, (fs_location){path},
                             "this file name is too long\n"
                             "Shorten the name of the case file, or \"%s\".",
                             name);
        if (!is_taken(outputs, index, path))
            return FS_OK;
    }
}

int fs_mode_file(const fs_study_description *study, int result, int number)
{
    int index = fs_result_count(study) + study->envelope_count + number - 1;
    for (int earlier = 0; earlier < result; earlier++)
        index += fs_result_mode_count(study, earlier);
    return index;
}

static fs_status name_results(fs_pool *pool, const fs_study_description *study, fs_outputs *outputs,
                              fs_error *error)
{
    const int count = fs_result_count(study);
    for (int i = 0; i < count; i++)
        FS_TRY(name_file(pool, fs_result_name(study, i), 0, i, outputs, error));
    for (int i = 0; i < study->envelope_count; i++)
        FS_TRY(name_file(pool, study->envelopes[i].name, 0, count + i, outputs, error));
    return FS_OK;
}

static fs_status name_modes(fs_pool *pool, const fs_study_description *study, fs_outputs *outputs,
                            fs_error *error)
{
    const int count = fs_result_count(study);
    for (int result = 0, index = fs_mode_file(study, 0, 1); result < count; result++)
        for (int number = 1; number <= fs_result_mode_count(study, result); number++)
            FS_TRY(name_file(pool, count > 1 ? fs_result_name(study, result) : "", number, index++,
                             outputs, error));
    return FS_OK;
}

fs_status fs_name_case_files(fs_pool *pool, const fs_study_description *study, fs_outputs *outputs,
                             fs_error *error)
{
    const int result_count = fs_result_count(study), count = fs_mode_file(study, result_count, 1);
    const int mode_count = count - fs_mode_file(study, 0, 1);
    if ((result_count < 2 && mode_count == 0) || !outputs->wanted[fs_grid_output(outputs)])
        return FS_OK;
    if (mode_count > MOST_MODE_FILES)
        return FS_REJECT(error, (fs_location){study->cases[0].where.file},
                         "the modes of all results would fill %d files\n"
                         "Ask for at most %d modes in all, or use --format none.",
                         mode_count, MOST_MODE_FILES);
    fs_case_files *files = &outputs->cases;
    files->paths = FS_NEW(pool, const char *, count);
    files->is_begun = FS_NEW(pool, bool, count);
    files->times = FS_NEW(pool, double, count);
    files->targets = FS_NEW(pool, const char *, count);
    files->hidden = FS_NEW(pool, const char *, FS_HIDDEN_FILE_COUNT + count);
    FS_CHECK_MEMORY(pool, error);
    for (int i = 0; i < count; i++)
        files->hidden[i] = fs_format(pool, "%s", fs_case_draft_path(outputs, i).text);
    if (result_count > 1)
        FS_TRY(name_results(pool, study, outputs, error));
    FS_TRY(name_modes(pool, study, outputs, error));
    memcpy(files->hidden + count, outputs->hidden, sizeof outputs->hidden);
    files->count = count;
    outputs->wanted[fs_grid_output(outputs)] =
        result_count == 1 && !fs_result_has_only_modes(study, 0);
    outputs->wanted[FS_OUTPUT_COLLECTION] = fs_leads(outputs->cluster);
    return FS_OK;
}

void fs_put_case_file(fs_row *row, const fs_case_files *files, int index)
{
    if (fs_case_file_is_new(files, index))
        fs_put_text(row, FS_COLUMN("file"), fs_file_name(files->paths[index]));
}

// For what follows "NAME." in a file's name.
static bool is_case_file(const char *rest)
{
    const char *extension = strrchr(rest, '.');
    return extension && (strcmp(extension, ".vtu") == 0 || strcmp(extension, ".pvtu") == 0);
}

fs_status fs_find_earlier_case_files(fs_pool *pool, fs_outputs *outputs, fs_error *error)
{
    const char *collection = outputs->paths[FS_OUTPUT_COLLECTION];
    if (!fs_file_exists(collection))
        return FS_OK;
    const int stem = stem_length(outputs);
    const char *start = fs_format(pool, "%.*s", stem, collection), **paths;
    int count;
    FS_CHECK_MEMORY(pool, error);
    FS_TRY(fs_find_files(pool, start, "vtu", &paths, &count, error));
    outputs->cases.earlier = paths;
    outputs->cases.earlier_count = 0;
    for (int i = 0; i < count; i++)
        if (is_case_file(paths[i] + stem) &&
            strcmp(paths[i], outputs->paths[FS_OUTPUT_BAD_ELEMENTS]) != 0 &&
            fs_may_replace(paths[i], outputs->writer))
            paths[outputs->cases.earlier_count++] = paths[i];
    return FS_OK;
}

bool fs_case_file_is_stale(const fs_case_files *files, int earlier)
{
    for (int i = 0; i < files->count; i++)
        if (fs_case_file_is_new(files, i) && strcmp(files->paths[i], files->earlier[earlier]) == 0)
            return false;
    return true;
}

static fs_status write_step(const fs_case_files *files, int index, double time, fs_output *output,
                            fs_error *error)
{
    FS_TRY(fs_write_text(output, error, "<DataSet timestep=\"%.10g\" file=\"", time));
    fs_write_xml_attribute(output, fs_file_name(files->paths[index]));
    return fs_write_text(output, error, "\"/>\n");
}

// Whether the job is about the modes of one result, with at most one static solution beside them.
static bool has_one_spectrum(const fs_study_description *study)
{
    int spectra = 0, static_cases = 0;
    for (int result = 0; result < fs_result_count(study); result++) {
        spectra += fs_result_mode_count(study, result) > 0;
        static_cases += fs_result_mode_count(study, result) == 0;
    }
    return spectra == 1 && static_cases <= 1;
}

fs_status fs_write_collection(const fs_study_description *study, const fs_case_files *files,
                              fs_output *output, fs_error *error)
{
    FS_TRY(fs_write_text(output, error,
                         "<?xml version=\"1.0\"?>\n"
                         "<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>\n"));
    const bool by_value = has_one_spectrum(study);
    for (int result = 0, step = 0, index = fs_mode_file(study, 0, 1);
         result < fs_result_count(study); result++) {
        if (!by_value && fs_case_file_is_new(files, result))
            FS_TRY(write_step(files, result, ++step, output, error));
        for (int k = 0; k < fs_result_mode_count(study, result); k++, index++)
            if (fs_case_file_is_new(files, index))
                FS_TRY(write_step(files, index, by_value ? files->times[index] : ++step, output,
                                  error));
    }
    return fs_write_text(output, error, "</Collection>\n</VTKFile>\n");
}
