#include "io/case/refusals.h"

#include "base/lists.h"

#include <stdio.h>
#include <string.h>

void fs_note_refusal(fs_refusals *refusals, const char *name, fs_location where,
                     const fs_error *error)
{
    const int listed = FS_MIN(refusals->count, FS_MAX_REFUSALS);
    for (int i = 0; i < listed; i++)
        if (strncmp(refusals->names[i], name, sizeof *refusals->names - 1) == 0)
            return;
    if (listed == 0)
        refusals->first = *error;
    if (listed < FS_MAX_REFUSALS) {
        snprintf(refusals->names[listed], sizeof *refusals->names, "%s", name);
        refusals->places[listed] = where;
    }
    refusals->count = listed + 1;
}

fs_status fs_report_refusals(const fs_refusals *refusals, fs_status status, fs_error *error)
{
    if (refusals->count == 0 || (status != FS_OK && status != FS_BAD_INPUT))
        return status;
    *error = refusals->first;
    for (int i = 1; i < FS_MIN(refusals->count, FS_MAX_REFUSALS); i++) {
        const fs_location where = refusals->places[i];
        const bool is_elsewhere = strcmp(where.file, refusals->places[0].file) != 0;
        fs_error_append(error, "%s%s (%s%s%ld)", i == 1 ? "\nNot supported either: " : ", ",
                        refusals->names[i], is_elsewhere ? where.file : "line ",
                        is_elsewhere ? ":" : "", where.line);
    }
    if (refusals->count > 1)
        fs_error_append(error, refusals->count > FS_MAX_REFUSALS ? " and more." : ".");
    return FS_BAD_INPUT;
}
