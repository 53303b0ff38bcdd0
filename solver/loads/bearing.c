// A pin without friction presses on the half of its bore that faces it, as the cosine of the angle
// from the force.
#include "mesh/label.h"
#include "solver/loads/kinds.h"
#include "solver/model/constrained_node.h"
#include "solver/model/doubts.h"
#include "solver/model/mirrors.h"

// Of the radius: how far a corner may lie off the cylinder.
static const double LARGEST_MISFIT = 0.05;

// Of the force: its part along the axis, and what the pressure may leave across it on a whole bore.
static const double LARGEST_AXIAL = 0.01, LARGEST_LATERAL = 0.1;

// Faces whose mean cosine is below this only graze the loaded half.
static const double LEAST_COSINE = 0.02;

static fs_status fit_bore(const fs_load_entry *load, const fs_mesh *mesh,
                          const fs_selection *selection, fs_round_surface *bore, fs_error *error)
{
    *bore = fs_fit_cylinder(mesh, selection->faces, selection->face_count);
    if (!isfinite(bore->misfit) || bore->misfit > LARGEST_MISFIT * bore->radius)
        return FS_REJECT(error, load->entry.where,
                         "the faces of load \"%s\" do not form a cylinder\n"
                         "Select only the wall of one bore, or use `force`.",
                         load->entry.name);
    if (fabs(fs_dot(load->vector, bore->axis)) > LARGEST_AXIAL * fs_length(load->vector))
        return FS_REJECT(
            error, load->entry.where,
            "the bearing force of load \"%s\" has a part along the bore, whose axis is %s\n"
            "A pin presses only across its axis. Give that part as a `force`.",
            load->entry.name, fs_position_label(bore->axis).text);
    return FS_OK;
}

// The radial direction that leads into the solid, so that facets cause no torque.
static fs_vector3 inwards(const fs_round_surface *bore, const fs_face_points *points, size_t k)
{
    const fs_vector3 radial = fs_unit(fs_radius_to(bore, points->positions[k]));
    return fs_scale(fs_dot(radial, points->areas[k]) > 0 ? -1 : 1, radial);
}

// The other half of a bore balances what the pressure leaves across a mirror between them.
static fs_vector3 along_mirrors(const fs_model *model, const fs_round_surface *bore,
                                fs_vector3 load, fs_vector3 force)
{
    for (int i = 0; i < fs_mirror_count(model); i++) {
        const fs_symmetry_plane *mirror = &model->symmetry->mirrors[i];
        const fs_vector3 normal = mirror->normal;
        if (fabs(fs_dot(normal, bore->axis)) <= LARGEST_AXIAL &&
            fabs(fs_dot(normal, load)) <= LARGEST_AXIAL * fs_length(load) &&
            fabs(fs_dot(normal, fs_radius_to(bore, mirror->point))) <=
                LARGEST_MISFIT * bore->radius)
            force = fs_add_scaled(force, -fs_dot(force, normal), normal);
    }
    return force;
}

// A support that fixes the bore's own nodes that way takes it, as a plane of symmetry does.
static fs_status question_side_force(const fs_step *step, const fs_load_entry *load,
                                     const fs_face_points *points, fs_vector3 force,
                                     fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool *is_loaded = FS_NEW(&scratch, bool, fs_model_node_count(step->model));
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < points->selection->node_count; i++)
        is_loaded[points->selection->nodes[i]] = true;
    for (fs_index i = 0; i < step->constrained_count; i++) {
        const fs_constrained_node constrained = fs_without_dependent(step->constrained[i]);
        if (is_loaded[constrained.node] &&
            fs_length(fs_free_part(&constrained, force)) < LARGEST_LATERAL * fs_length(force))
            return FS_OK;
    }
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"side_force", FS_ALL_RESULTS, FS_OF_MECHANICS, points->positions[0],
                   "Select all of the half that the pin presses on. If the bore is open there, "
                   "give a `force` on the faces that the pin touches."},
        error,
        "load \"%s\" has only a part of the loaded half of its bore, so the pressure adds the "
        "force %s",
        load->entry.name, fs_position_label(force).text);
}

static fs_status find_forces(const fs_load_job *job, const fs_round_surface *bore,
                             const fs_face_points *points, fs_vector3 forces[], fs_error *error)
{
    const fs_step *step = job->step;
    const fs_load_entry *load = job->entry;
    const fs_vector3 axial = fs_scale(fs_dot(load->vector, bore->axis), bore->axis);
    const fs_vector3 radial = fs_subtract(load->vector, axial);
    const double size = fs_length(radial);
    if (size == 0)
        return FS_OK;

    fs_vector3 total = {0};
    double area = 0, weight = 0;
    for (size_t k = 0; k < points->count; k++) {
        const fs_vector3 direction = inwards(bore, points, k);
        const double cosine = fs_dot(direction, radial) / size;
        forces[k] = fs_scale(FS_MAX(cosine, 0) * fs_length(points->areas[k]), direction);
        total = fs_add(total, forces[k]);
        weight += fs_length(forces[k]);
        area += fs_length(points->areas[k]);
    }
    if (weight < LEAST_COSINE * area)
        return FS_REJECT(error, load->entry.where,
                         "the bearing force of load \"%s\" points away from its faces\n"
                         "Select the side of the bore that the pin presses on.",
                         load->entry.name);

    // What the mesh leaves of the resultant is spread as the pressure is. A part of a bore, as at a
    // plane of symmetry, keeps its lateral force.
    const double peak = size * size / fs_dot(total, radial);
    fs_vector3 missing =
        along_mirrors(step->model, bore, load->vector, fs_add_scaled(load->vector, -peak, total));
    if (fs_length(missing) > LARGEST_LATERAL * size) {
        FS_TRY(question_side_force(step, load, points, fs_subtract(axial, missing), job->warnings,
                                   error));
        missing = axial;
    }
    for (size_t k = 0; k < points->count; k++)
        forces[k] =
            fs_add_scaled(fs_scale(peak, forces[k]), fs_length(forces[k]) / weight, missing);
    return FS_OK;
}

fs_status fs_build_bearing(const fs_load_job *job, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_applied_load *load = job->load;
    fs_face_points points;
    FS_TRY(fs_select_outer_faces(job, error));
    FS_TRY(fs_find_face_points(&scratch, job->step->model->mesh, &load->selection, &points, error));
    fs_round_surface *bore = FS_NEW(load->pool, fs_round_surface, 1);
    fs_vector3 *forces = FS_NEW(load->pool, fs_vector3, points.count);
    FS_CHECK_MEMORY(load->pool, error);
    load->kind = FS_SURFACE_LOAD;
    load->surface = (fs_surface_load){.point_forces = forces, .bore = bore};
    FS_TRY(fit_bore(job->entry, job->step->model->mesh, &load->selection, bore, error));
    return find_forces(job, bore, &points, forces, error);
}
