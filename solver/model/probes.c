// Probes are found in the mesh, or on its surface if they lie just outside.
#include "solver/model/building.h"
#include "solver/model/find_requests.h"

fs_status fs_place_probes(const fs_description *description, fs_model *model, fs_warnings *warnings,
                          fs_error *error)
{
    model->probe_count = description->probe_count;
    model->probes = FS_NEW(&model->pool, fs_probe, model->probe_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (int i = 0; i < model->probe_count; i++) {
        const fs_probe_entry *entry = &description->probes[i];
        model->probes[i] = (fs_probe){.name = entry->name, .position = entry->position};
        FS_TRY(fs_snap_to_mesh(model->mesh, entry->position, "probe", entry->name, entry->where,
                               &model->probes[i].found, warnings, error));
    }
    return FS_OK;
}
