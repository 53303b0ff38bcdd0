#include "app/mesh_supply.h"

#include "base/platform.h"
#include "solver/model/doubts.h"

#include <omp.h>
#include <string.h>

static void copy_warnings(const fs_warnings *from, int first, fs_warnings *to)
{
    for (int i = first; i < from->count; i++)
        fs_warn(to, (fs_location){0}, "%s", from->messages[i]);
}

static void release(fs_mesh *mesh, fs_warnings *warnings)
{
    fs_pool_release(&mesh->pool);
    fs_pool_release(&warnings->pool);
    *mesh = (fs_mesh){0};
    warnings->count = 0;
}

static bool is_kept(const fs_mesh_supply *supply, const char *path)
{
    return supply->kept.mesh.path && strcmp(supply->kept.mesh.path, path) == 0;
}

// Only reading happens here: METIS, which prepares a mesh, has global state.
static int read_in_background(void *context)
{
    fs_mesh_supply *supply = context;
    fs_error error;
    omp_set_num_threads(1);
    return (int)fs_mesh_read(supply->ahead.path, (fs_location){0}, &supply->ahead.mesh,
                             &supply->ahead.warnings, &error);
}

// Says whether the mesh at `path` has been read. A failure is left for the job to meet again.
static bool await(fs_mesh_supply *supply, const char *path)
{
    int status = FS_MACHINE_FAILED;
    if (supply->ahead.path)
        thrd_join(supply->ahead.thread, &status);
    const bool is_wanted = supply->ahead.path && strcmp(supply->ahead.path, path) == 0;
    supply->ahead.path = NULL;
    if (is_wanted && status == FS_OK)
        return true;
    release(&supply->ahead.mesh, &supply->ahead.warnings);
    return false;
}

bool fs_supply_lend(fs_mesh_supply *supply, const char *path, fs_mesh_form form, fs_mesh *mesh,
                    fs_quality *quality, fs_warnings *warnings)
{
    if (!is_kept(supply, path) || supply->kept.form.order != form.order ||
        !fs_cad_settings_equal(&supply->kept.form.cad, &form.cad)) {
        release(&supply->kept.mesh, &supply->kept.warnings);
        return false;
    }
    *mesh = supply->kept.mesh;
    mesh->pool = (fs_pool){0};
    *quality = supply->kept.quality;
    copy_warnings(&supply->kept.warnings, 0, warnings);
    return true;
}

fs_status fs_supply_read(fs_mesh_supply *supply, const char *path, fs_location named_at,
                         fs_mesh *mesh, fs_warnings *warnings, fs_error *error)
{
    if (!await(supply, path))
        return fs_mesh_read(path, named_at, mesh, warnings, error);
    *mesh = supply->ahead.mesh;
    supply->ahead.mesh.pool = (fs_pool){0};
    copy_warnings(&supply->ahead.warnings, 0, warnings);
    release(&supply->ahead.mesh, &supply->ahead.warnings);
    return FS_OK;
}

fs_status fs_supply_read_deck(fs_mesh_supply *supply, const char *path, fs_overrides overrides)
{
    const double began = fs_seconds();
    supply->deck.input.overrides = overrides;
    supply->deck.status =
        fs_case_read(path, &supply->deck.input, &supply->deck.warnings, &supply->deck.error);
    supply->deck.seconds = fs_seconds() - began;
    return supply->deck.status;
}

fs_status fs_supply_case(fs_mesh_supply *supply, const char *path, fs_case *input, double *seconds,
                         fs_warnings *warnings, fs_error *error)
{
    if (!supply->deck.input.path || strcmp(supply->deck.input.path, path) != 0)
        return fs_case_read(path, input, warnings, error);
    *input = supply->deck.input;
    supply->deck.input = (fs_case){0};
    copy_warnings(&supply->deck.warnings, 0, warnings);
    const fs_doubts doubts = fs_doubts_of(&supply->deck.warnings);
    for (int i = 0; i < doubts.count; i++)
        FS_TRY(fs_raise_doubt(warnings, doubts.items[i], error, "%s", doubts.items[i].message));
    *seconds += supply->deck.seconds;
    *error = supply->deck.error;
    return supply->deck.status;
}

void fs_supply_keep(fs_mesh_supply *supply, fs_mesh *mesh, fs_mesh_form form,
                    const fs_quality *quality, const fs_warnings *warnings, int first_warning)
{
    supply->kept.mesh = *mesh;
    mesh->pool = (fs_pool){0};
    supply->kept.form = form;
    supply->kept.quality = *quality;
    copy_warnings(warnings, first_warning, &supply->kept.warnings);
}

void fs_supply_read_ahead(fs_mesh_supply *supply)
{
    if (!supply->next_path || is_kept(supply, supply->next_path))
        return;
    await(supply, ""); // one that its job never came to take
    supply->ahead.path = supply->next_path;
    if (thrd_create(&supply->ahead.thread, read_in_background, supply) != thrd_success)
        supply->ahead.path = NULL;
}

void fs_supply_release(fs_mesh_supply *supply)
{
    await(supply, "");
    fs_case_release(&supply->deck.input);
    fs_pool_release(&supply->deck.warnings.pool);
    release(&supply->kept.mesh, &supply->kept.warnings);
}
