// Forces, moments, pressures and tractions.
#include "mesh/label.h"
#include "solver/fem/distribution.h"
#include "solver/loads/boundary_forces.h"
#include "solver/loads/kinds.h"
#include "solver/loads/point_values.h"
#include "solver/model/building.h"
#include "solver/model/covered_faces.h"
#include "solver/model/references.h"

fs_status fs_select_outer_faces(const fs_load_job *job, fs_error *error)
{
    const fs_entry *entry = &job->entry->entry;
    fs_selection *selection = &job->load->selection;
    FS_TRY(fs_select_for_load(job, FS_SELECT_NODES_EDGES_FACES, error));
    const fs_index selected = selection->face_count;
    fs_keep_exposed_faces(job->step->model, &entry->region, selection);
    const fs_index outer_count = selection->face_count;
    if (outer_count == 0)
        return FS_REJECT(error, entry->where,
                         "the pressure of load \"%s\" has no outer face to act on: it selects %s\n"
                         "Select a surface of the part, or use `force`.",
                         entry->name,
                         selected > 0 ? "only faces inside the part" : "only points or lines");
    if (outer_count < selected)
        fs_warn(job->warnings, entry->where,
                "%d of the %d faces of load \"%s\" lie inside the part and take no pressure",
                selected - outer_count, selected, entry->name);
    return FS_OK;
}

static fs_status check_remote_load(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_remote_load *remote = &job->load->remote;
    fs_load_distribution distribution;
    FS_TRY(fs_distribute_remote_load(&scratch, job->step->model, job->load, &distribution, error));
    if (!fs_can_carry(&distribution, remote->has_point ? remote->point : distribution.centre,
                      remote->force, remote->moment))
        return FS_REJECT(
            error, job->load->where,
            "load \"%s\" has a moment about the point or straight line that it selects, "
            "near %s\nSelect faces to carry it.",
            job->load->name, fs_position_label(distribution.centre).text);
    if (fs_length(remote->moment) > 0 || fs_length(remote->force) > 0)
        fs_mark_distribution(&distribution, job->step->singularities);
    return FS_OK;
}

// A plain force on faces is a uniform traction.
fs_status fs_build_force(const fs_load_job *job, fs_error *error)
{
    const fs_load_entry *entry = job->entry;
    const fs_step *step = job->step;
    fs_applied_load *load = job->load;
    const int reference = fs_named_reference(step->model, &entry->entry);
    if (reference < 0)
        FS_TRY(fs_select_for_load(job, FS_SELECT_NODES_EDGES_FACES, error));
    if (load->selection.face_count > 0 && !entry->has_point && fs_length(entry->moment) == 0) {
        const double area = fs_latest_selection(step->selections)->area;
        load->kind = FS_SURFACE_LOAD;
        load->surface = (fs_surface_load){fs_scale(1 / area, entry->vector)};
        return FS_OK;
    }
    load->kind = FS_REMOTE_LOAD;
    load->remote =
        (fs_remote_load){entry->vector, entry->moment, entry->has_point, entry->point, reference};
    return check_remote_load(job, error);
}

fs_status fs_build_pressure(const fs_load_job *job, fs_error *error)
{
    const fs_formula *formula = &job->entry->values[0];
    fs_applied_load *load = job->load;
    FS_TRY(fs_select_outer_faces(job, error));
    load->kind = FS_SURFACE_LOAD;
    load->surface = (fs_surface_load){.pressure = formula->text ? 0 : formula->value};
    if (!formula->text)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_face_points points;
    FS_TRY(fs_find_face_points(&scratch, job->step->model->mesh, &load->selection, &points, error));
    double *pressures = FS_NEW(load->pool, double, points.count);
    FS_CHECK_MEMORY(load->pool, error);
    load->surface.pressures = pressures;
    return fs_evaluate_on_faces(job->step->model->mesh, formula, &points, pressures, error);
}

static fs_status evaluate_traction(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = job->step->model->mesh;
    const fs_selection *selection = &job->load->selection;
    fs_face_points points;
    FS_TRY(fs_find_face_points(&scratch, mesh, selection, &points, error));
    double *values = FS_NEW(&scratch, double, points.count);
    fs_vector3 *forces = FS_NEW(job->load->pool, fs_vector3, points.count);
    FS_CHECK_MEMORY(&scratch, error);
    FS_CHECK_MEMORY(job->load->pool, error);
    for (int axis = 0; axis < 3; axis++) {
        FS_TRY(fs_evaluate_on_faces(mesh, &job->entry->values[axis], &points, values, error));
        for (size_t k = 0; k < points.count; k++)
            forces[k] =
                fs_add_scaled(forces[k], values[k] * fs_length(points.areas[k]), fs_axis(axis));
    }
    for (fs_index i = 0; selection->covered && i < selection->face_count; i++)
        for (int q = 0; q < fs_face_quadrature(mesh, selection->faces[i]).count; q++) {
            fs_vector3 *force = &forces[points.stride * i + q];
            *force = fs_scale(fs_exposure_at(job->step->model, selection, i, q), *force);
        }
    job->load->surface = (fs_surface_load){.point_forces = forces};
    return FS_OK;
}

fs_status fs_build_traction(const fs_load_job *job, fs_error *error)
{
    const fs_formula *parts = job->entry->values;
    fs_applied_load *load = job->load;
    FS_TRY(fs_select_for_load(job, FS_SELECT_NODES_EDGES_FACES, error));
    if (load->selection.face_count == 0)
        return FS_REJECT(
            error, load->where,
            "the traction of load \"%s\" has no face to act on: it selects only points "
            "or lines\nSelect a surface of the part, or use `force`.",
            load->name);
    load->kind = FS_SURFACE_LOAD;
    if (parts[0].text || parts[1].text || parts[2].text)
        return evaluate_traction(job, error);
    load->surface = (fs_surface_load){{parts[0].value, parts[1].value, parts[2].value}};
    return FS_OK;
}
