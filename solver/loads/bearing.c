// A pin without friction presses on the half of its bore that faces it, as the cosine of the angle
// from the force.
#include "mesh/label.h"
#include "solver/loads/face_points.h"
#include "solver/loads/kinds.h"
#include "solver/loads/symmetric.h"

// The faces' normals may lean along the axis by this mean square, as coarse facets do.
static const double LEANING = 0.04;

// Shares of the force: along the axis, and what the pressure may leave across it on a whole bore.
static const double LARGEST_AXIAL = 0.05, LARGEST_LATERAL = 0.1;

// The axis is the direction to which all normals are square. Gives the part of the force along it.
static fs_status find_axial_force(const fs_load_entry *load, const fs_face_points *points,
                                  fs_vector3 *axial, fs_error *error)
{
    fs_vector3 spread[3] = {{0}}, inverse[3], on_axis[3];
    for (size_t k = 0; k < points->count; k++)
        fs_add_dyad(spread, 1 / fs_length(points->areas[k]), points->areas[k], points->areas[k]);
    fs_pseudo_inverse(spread, LEANING * (spread[0].x + spread[1].y + spread[2].z), inverse,
                      on_axis);
    if (lround(on_axis[0].x + on_axis[1].y + on_axis[2].z) != 1)
        return FS_REJECT(error, load->entry.where,
                         "the faces of load \"%s\" do not form a cylinder\n"
                         "Select only the wall of the bore, or use `force`.",
                         load->entry.name);
    *axial = fs_rows_times(on_axis, load->vector);
    if (fs_length(*axial) > LARGEST_AXIAL * fs_length(load->vector))
        return FS_REJECT(error, load->entry.where,
                         "the bearing force of load \"%s\" has the part %s along the bore\n"
                         "A pin presses only across its axis. Give that part as a `force`.",
                         load->entry.name, fs_position_label(*axial).text);
    return FS_OK;
}

fs_status fs_apply_bearing(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                           fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selection;
    fs_face_points points;
    fs_vector3 axial, total = {0};
    FS_TRY(fs_select_outer_faces(&scratch, model, &load->entry, &selection, warnings, error));
    FS_TRY(fs_find_face_points(&scratch, model->mesh, &selection, &points, error));
    FS_TRY(find_axial_force(load, &points, &axial, error));
    const fs_vector3 radial = fs_subtract(load->vector, axial);
    const double size = fs_length(radial);
    if (size == 0)
        return FS_OK;

    double area = 0, weight = 0;
    for (size_t k = 0; k < points.count; k++) {
        const double cosine =
            -fs_dot(points.areas[k], radial) / (fs_length(points.areas[k]) * size);
        points.forces[k] = fs_scale(-FS_MAX(cosine, 0), points.areas[k]);
        total = fs_add(total, points.forces[k]);
        weight += fs_length(points.forces[k]);
        area += fs_length(points.areas[k]);
    }
    if (weight < LEANING * area)
        return FS_REJECT(error, load->entry.where,
                         "the bearing force of load \"%s\" points away from its faces\n"
                         "Select the side of the bore that the pin presses on.",
                         load->entry.name);

    // What the mesh leaves of the resultant is spread as the pressure is. A part of a bore, as at a
    // plane of symmetry, keeps its lateral force.
    const double peak = size * size / fs_dot(total, radial);
    fs_vector3 missing = fs_add_scaled(load->vector, -peak, total);
    if (fs_length(missing) > LARGEST_LATERAL * size) {
        fs_warn(
            warnings, load->entry.where,
            "load \"%s\" has only a part of the loaded half of its bore, so the pressure adds the "
            "force %s; that is right at a plane of symmetry",
            load->entry.name, fs_position_label(fs_subtract(axial, missing)).text);
        missing = axial;
    }
    for (size_t k = 0; k < points.count; k++)
        points.forces[k] = fs_add_scaled(fs_scale(peak, points.forces[k]),
                                         fs_length(points.forces[k]) / weight, missing);
    fs_apply_face_points(&points, model);
    return FS_OK;
}
