// As in CalculiX, the force is the integral of the nodes' stresses over the faces, and so is only
// as accurate as they are.
#include "io/calculix/section.h"

#include "base/printable.h"
#include "mesh/element/rules.h"
#include "mesh/measure.h"
#include "mesh/select/ids.h"
#include "mesh/topology.h"
#include "mesh/write/text.h"
#include "solver/material/stress.h"

#include <string.h>

enum { REAL_WIDTH = 14, REAL_DIGITS = 7, MOST_COLUMNS = 6 };

bool fs_ccx_is_section_variable(const char *key)
{
    return strcmp(key, "SOF") == 0 || strcmp(key, "SOM") == 0 || strcmp(key, "SOAREA") == 0;
}

// CalculiX's rules, which on a quadrilateral have as many points each way as the element's.
static fs_rule_recipe rule_on(const fs_mesh *mesh, fs_face face)
{
    const fs_element_type *type = fs_element_type_of(mesh, face.element);
    if (fs_side_of(mesh, face)->corner_count < FS_MAX_FACE_CORNERS)
        return (fs_rule_recipe){.triangle = fs_is_quadratic(type) ? 3 : 1};
    const int along = (int)lround(cbrt(type->gauss.count));
    return (fs_rule_recipe){.lines = {along, along}};
}

static void add_face(const fs_mesh *mesh, const fs_stress stresses[], fs_face face,
                     fs_ccx_surface_sums *sums)
{
    const fs_element_type *type = fs_side_of(mesh, face)->type;
    fs_quadrature_point points[FS_MAX_RULE_POINTS];
    fs_index nodes[FS_MAX_FACE_NODES];
    fs_face_nodes(mesh, face, nodes);
    const int count = fs_make_rule(rule_on(mesh, face), points);
    for (fs_quadrature_point *at = points; at < points + count; at++) {
        fs_point_at_coordinates(type, at->coordinates, at->point);
        type->evaluate(type, at->coordinates, &at->basis);
        const fs_vector3 area = fs_scale(at->weight, fs_face_normal(mesh, face, at->point));
        fs_vector3 position = {0};
        fs_stress stress = {0};
        for (int a = 0; a < type->node_count; a++) {
            position = fs_add_scaled(position, at->basis.values[a], mesh->positions[nodes[a]]);
            fs_stress_accumulate(&stress, at->basis.values[a], &stresses[nodes[a]]);
        }
        fs_resultant_accumulate(&sums->load, 1,
                                fs_resultant_of(fs_traction(&stress, area), position));
        sums->area += fs_length(area);
        sums->position = fs_add_scaled(sums->position, fs_length(area), position);
        sums->normal = fs_add(sums->normal, area);
    }
}

static fs_status write_row(fs_output *output, const char *title, const double values[], int count,
                           fs_error *error)
{
    char line[MOST_COLUMNS * FS_NUMBER_WIDTH] = {0}, *end = line;
    for (int i = 0; i < count; i++)
        end = fs_put_real_column(end, values[i], REAL_WIDTH, REAL_DIGITS);
    *end = '\0';
    return fs_write_text(output, error, "\n   %s\n\n  %s\n", title, line);
}

static fs_status write_vectors(fs_output *output, const char *title, fs_vector3 a, fs_vector3 b,
                               fs_error *error)
{
    return write_row(output, title, (double[]){a.x, a.y, a.z, b.x, b.y, b.z}, 6, error);
}

fs_status fs_dat_add_sums(fs_output *output, const fs_ccx_surface_sums *sums, bool is_of_pair,
                          fs_error *error)
{
    const double share = sums->area > 0 ? 1 / sums->area : 0;
    const fs_vector3 centre = fs_scale(share, sums->position),
                     normal = fs_scale(share, sums->normal), force = sums->load.force,
                     moment = fs_subtract(sums->load.moment, fs_cross(centre, force));
    const double tension = fs_dot(force, normal), torque = fs_dot(moment, normal);
    FS_TRY(write_vectors(
        output,
        is_of_pair ? "total surface force (fx,fy,fz) and moment about the origin (mx,my,mz)"
                   : "total surface force (fx,fy,fz) and moment about the origin(mx,my,mz)",
        force, sums->load.moment, error));
    FS_TRY(write_vectors(output, "center of gravity and mean normal", centre, normal, error));
    FS_TRY(write_row(output, "moment about the center of gravity(mx,my,mz)",
                     (double[]){moment.x, moment.y, moment.z}, 3, error));
    return write_row(output,
                     is_of_pair ? "area,  normal force (+ = tension) and shear force (size)"
                                : "area, normal force (+ = tension), shear force (size), torque "
                                  "and bending moment (size)",
                     (double[]){sums->area, tension,
                                fs_length(fs_add_scaled(force, -tension, normal)), torque,
                                fs_length(fs_add_scaled(moment, -torque, normal))},
                     is_of_pair ? 3 : 5, error);
}

fs_status fs_dat_add_section(fs_output *output, const fs_ccx_frame *frame,
                             const fs_output_request *request, const char *time, fs_error *error)
{
    FS_SCRATCH(scratch);
    bool is_wanted = false;
    for (int i = 0; i < request->variable_count; i++)
        is_wanted |= fs_ccx_is_section_variable(request->variables[i]);
    if (!is_wanted || !frame->results || frame->analysis == FS_MODAL)
        return FS_OK;
    double *stresses;
    FS_TRY(fs_ccx_nodal_values(&scratch, frame, FS_CCX_STRESS, true, &stresses, error));
    fs_ccx_surface_sums sums = {0};
    for (size_t i = 0; i < request->face_count; i++) {
        fs_face face;
        if (fs_find_face_by_id(frame->model->mesh, request->faces[i], &face))
            add_face(fs_loaded_shape(frame->step)->mesh, (const fs_stress *)stresses, face, &sums);
    }
    if (sums.area == 0)
        return FS_OK;
    FS_TRY(fs_write_text(output, error, "\n\n\n statistics for surface set %s and time %s\n",
                         fs_printable(request->set).text, time));
    return fs_dat_add_sums(output, &sums, false, error);
}
