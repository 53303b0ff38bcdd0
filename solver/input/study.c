#include "solver/input/study.h"

fs_status fs_read_study(const fs_settings *from, fs_setting *root, const fs_description *common,
                        fs_study_description *study)
{
    (void)root;
    study->cases = FS_NEW(from->pool, fs_load_case_entry, 1);
    FS_CHECK_MEMORY(from->pool, from->error);
    study->cases[study->case_count++] =
        (fs_load_case_entry){{common->path}, "default", .description = *common};
    return FS_OK;
}
