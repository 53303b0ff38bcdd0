// From the entries of a load case to its list of loads.
#include "solver/constraints/discrete.h"
#include "solver/fem/distribution.h"
#include "solver/loads/kinds.h"
#include "solver/loads/sum.h"
#include "solver/model/building.h"

#include <string.h>

static void *copy_of(fs_pool *pool, const void *items, fs_index count, size_t size)
{
    void *copy = count > 0 ? fs_allocate(pool, (size_t)count, size) : NULL;
    return copy ? memcpy(copy, items, (size_t)count * size) : NULL;
}

// Selecting takes arrays as long as the mesh, so the load keeps only a copy of what was found.
fs_status fs_select_for_load(const fs_load_job *job, fs_selection_kind kind, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->step->model->mesh;
    const fs_entry *entry = &job->entry->entry;
    fs_selection found;
    FS_TRY(fs_select_entry(&scratch, job->step->model, job->step->selections, "load", entry, kind,
                           &found, job->warnings, error));
    if (kind != FS_SELECT_ELEMENTS)
        FS_TRY(fs_question_mixed_places(mesh, "load", entry, &found, job->warnings, error));
    fs_pool *pool = job->load->pool;
    found.nodes = copy_of(pool, found.nodes, found.node_count, sizeof *found.nodes);
    found.edges = copy_of(pool, found.edges, found.edge_count, sizeof *found.edges);
    found.faces = copy_of(pool, found.faces, found.face_count, sizeof *found.faces);
    found.elements = found.element_count < mesh->element_count
                         ? copy_of(pool, found.elements, found.element_count, sizeof(fs_index))
                         : NULL;
    FS_CHECK_MEMORY(pool, error);
    job->load->selection = found;
    return FS_OK;
}

static fs_status build_load(const fs_load_job *job, const fs_load_entry *setters[], fs_error *error)
{
    switch (job->entry->kind) {
    case FS_LOAD_FORCE:
        return fs_build_force(job, error);
    case FS_LOAD_PRESSURE:
        return fs_build_pressure(job, error);
    case FS_LOAD_TRACTION:
        return fs_build_traction(job, error);
    case FS_LOAD_BEARING:
        return fs_build_bearing(job, error);
    case FS_LOAD_TEMPERATURE:
    case FS_LOAD_TEMPERATURE_CHANGE:
        return fs_build_temperature(job, setters, error);
    case FS_LOAD_NODAL_FORCES:
        return fs_build_nodal_forces(job, error);
    case FS_LOAD_LISTED_FACES:
        return fs_build_listed_faces(job, error);
    case FS_LOAD_NODAL_TEMPERATURES:
        return fs_build_nodal_temperatures(job, error);
    case FS_LOAD_PRETENSION:
        return fs_build_pretension(job, error);
    default:
        return fs_build_body_load(job, error);
    }
}

static fs_status mark_removed(const fs_region *region, fs_step *step, fs_warnings *warnings,
                              fs_error *error)
{
    FS_SCRATCH(scratch);
    if (region->place_count == 0)
        return FS_OK;
    const fs_mesh *mesh = step->model->mesh;
    fs_selection found;
    FS_TRY(fs_select(&scratch, mesh, region, FS_SELECT_ELEMENTS, &found, warnings, error));
    bool *removed = FS_NEW(&step->pool, bool, mesh->element_count);
    FS_CHECK_MEMORY(&step->pool, error);
    for (fs_index i = 0; i < found.element_count; i++)
        removed[found.elements[i]] = true;
    step->load_case.removed = removed;
    return FS_OK;
}

static void release_pool(void *pool)
{
    fs_pool_release(pool);
}

fs_status fs_apply_loads(const fs_description *description, fs_step *step, fs_warnings *warnings,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_load_case *load_case = &step->load_case;
    *load_case = (fs_load_case){
        "default", .loads = FS_NEW(&step->pool, fs_applied_load, description->load_count)};
    fs_pool *pool = FS_NEW(&step->pool, fs_pool, 1);
    if (pool)
        fs_on_release(&step->pool, release_pool, pool);
    FS_CHECK_MEMORY(&step->pool, error);
    FS_TRY(mark_removed(&description->removed, step, warnings, error));
    const fs_load_entry **setters = NULL;
    for (; load_case->load_count < description->load_count; load_case->load_count++) {
        const fs_load_job job = {description, &description->loads[load_case->load_count], step,
                                 &load_case->loads[load_case->load_count], warnings};
        *job.load =
            (fs_applied_load){.name = job.entry->entry.name, job.entry->entry.where, 1, pool};
        if (job.entry->kind == FS_LOAD_TEMPERATURE && !setters)
            setters = FS_NEW(&scratch, const fs_load_entry *, step->model->mesh->element_count);
        FS_CHECK_MEMORY(&scratch, error);
        FS_TRY(build_load(&job, setters, error));
    }
    FS_TRY(fs_sum_loads(step, error));
    return fs_check_unused_directions(step, error);
}
