// Forces, moments, pressures and tractions.
#include "mesh/label.h"
#include "mesh/measure.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/shared_nodes.h"
#include "solver/constraints/joints/tied_faces.h"
#include "solver/fem/distribution.h"
#include "solver/loads/kinds.h"
#include "solver/loads/point_values.h"
#include "solver/model/steps.h"

enum { SMALLEST_THREADED = 1024 };

typedef struct {
    int count;
    fs_vector3 forces[FS_MAX_FACE_NODES];
} face_forces;

void fs_apply_face_points(const fs_face_points *points, fs_model *model)
{
    fs_vector3 *forces = model->load_case.forces;
    for (fs_index i = 0; i < points->selection->face_count; i++) {
        const fs_face face = points->selection->faces[i];
        const fs_quadrature rule = fs_face_quadrature(model->mesh, face);
        fs_index nodes[FS_MAX_FACE_NODES];
        for (int a = 0, count = fs_face_nodes(model->mesh, face, nodes); a < count; a++) {
            fs_vector3 force = {0};
            for (int q = 0; q < rule.count; q++)
                force = fs_add_scaled(force, rule.points[q].basis.values[a],
                                      points->forces[points->stride * i + q]);
            forces[nodes[a]] = fs_add(forces[nodes[a]], force);
            fs_count_load_in_joints(model, face.element, nodes[a], force);
        }
    }
}

static fs_status load_exposed_parts(fs_model *model, const fs_selection *selection,
                                    fs_vector3 traction, double pressure, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_face_points points;
    FS_TRY(fs_find_face_points(&scratch, model->mesh, selection, &points, error));
    for (size_t k = 0; k < points.count; k++)
        points.forces[k] = fs_add_scaled(fs_scale(fs_length(points.areas[k]), traction), -pressure,
                                         points.areas[k]);
    fs_shift_to_exposed_parts(model, &points);
    fs_apply_face_points(&points, model);
    return FS_OK;
}

// Applies the traction t - p n. Faces are integrated side by side, then added up in their order.
static fs_status load_faces(fs_model *model, const fs_selection *selection, fs_vector3 traction,
                            double pressure, fs_error *error)
{
    if (selection->covered)
        return load_exposed_parts(model, selection, traction, pressure, error);
    FS_SCRATCH(scratch);
    face_forces *loads = FS_NEW(&scratch, face_forces, selection->face_count);
    FS_CHECK_MEMORY(&scratch, error);

#pragma omp parallel for if (selection->face_count > SMALLEST_THREADED)
    for (fs_index i = 0; i < selection->face_count; i++) {
        double areas[FS_MAX_FACE_NODES];
        fs_vector3 normals[FS_MAX_FACE_NODES];
        loads[i].count = fs_face_node_shares(model->mesh, selection->faces[i], areas, normals);
        for (int a = 0; a < loads[i].count; a++)
            loads[i].forces[a] = fs_add_scaled(fs_scale(areas[a], traction), -pressure, normals[a]);
    }
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        const fs_index *nodes = fs_element_nodes(model->mesh, face.element);
        for (int a = 0; a < loads[i].count; a++) {
            const fs_index node = nodes[fs_side_of(model->mesh, face)->nodes[a]];
            model->load_case.forces[node] =
                fs_add(model->load_case.forces[node], loads[i].forces[a]);
            fs_count_load_in_joints(model, face.element, node, loads[i].forces[a]);
        }
    }
    return FS_OK;
}

static fs_status select_faces(fs_pool *pool, fs_model *model, const fs_entry *entry,
                              fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    FS_TRY(fs_select_entry(pool, model, "load", entry, FS_SELECT_NODES_EDGES_FACES, selection,
                           warnings, error));
    return fs_question_mixed_places(model->mesh, "load", entry, selection, warnings, error);
}

fs_status fs_select_outer_faces(fs_pool *pool, fs_model *model, const fs_entry *entry,
                                fs_selection *selection, fs_warnings *warnings, fs_error *error)
{
    FS_TRY(select_faces(pool, model, entry, selection, warnings, error));
    const fs_index selected = selection->face_count;
    fs_keep_exposed_faces(model, &entry->region, selection);
    const fs_index outer_count = selection->face_count;
    if (outer_count == 0)
        return FS_REJECT(error, entry->where,
                         "the pressure of load \"%s\" has no outer face to act on: it selects %s\n"
                         "Select a surface of the part, or use `force`.",
                         entry->name,
                         selected > 0 ? "only faces inside the part" : "only points or lines");
    if (outer_count < selected)
        fs_warn(warnings, entry->where,
                "%d of the %d faces of load \"%s\" lie inside the part and take no pressure",
                selected - outer_count, selected, entry->name);
    return FS_OK;
}

// The carrier has the shares of one face after another, and each face counts for its own body.
static fs_status count_carried_in_joints(const fs_load_entry *load, fs_vector3 point,
                                         const fs_selection *selection, fs_carrier carrier,
                                         fs_model *model, fs_error *error)
{
    if (!model->load_case.joint_loads || selection->face_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    fs_vector3 *forces = FS_NEW(&scratch, fs_vector3, model->mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < selection->face_count; i++, carrier.shares += carrier.share_count) {
        carrier.share_count = fs_side_of(model->mesh, selection->faces[i])->node_count;
        fs_carry(model, &carrier, point, load->vector, load->moment, forces);
        for (fs_index a = 0; a < carrier.share_count; a++) {
            const fs_index node = carrier.shares[a].node;
            fs_count_load_in_joints(model, selection->faces[i].element, node, forces[node]);
            forces[node] = (fs_vector3){0};
        }
    }
    return FS_OK;
}

fs_status fs_apply_force(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                         fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_carrier carrier;
    const bool has_moment = fs_length(load->moment) > 0;
    fs_selection selection = {0};
    if (!fs_carrier_is_reference(model, &load->entry, &carrier)) {
        FS_TRY(select_faces(&scratch, model, &load->entry, &selection, warnings, error));
        const double area = model->selections[model->selection_count - 1].area;
        if (selection.face_count > 0 && !load->has_point && !has_moment)
            return load_faces(model, &selection, fs_scale(1 / area, load->vector), 0, error);
        FS_TRY(fs_share_selection(&scratch, model->mesh, &selection, &carrier, error));
        fs_continue_for_force(model, load, &carrier);
    }
    const fs_vector3 point = load->has_point ? load->point : carrier.centre;
    if (!fs_can_carry(&carrier, point, load->vector, load->moment))
        return FS_REJECT(
            error, load->entry.where,
            "load \"%s\" has a moment about the point or straight line that it selects, "
            "near %s\nSelect faces to carry it.",
            load->entry.name, fs_position_label(carrier.centre).text);
    fs_carry(model, &carrier, point, load->vector, load->moment, model->load_case.forces);
    if (has_moment || fs_length(load->vector) > 0)
        fs_mark_carrier(&carrier, model);
    return count_carried_in_joints(load, point, &selection, carrier, model, error);
}

// The load's values are a pressure, or the components of a traction.
static fs_status integrate_values(const fs_load_entry *load, const fs_selection *selection,
                                  fs_model *model, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_face_points points;
    FS_TRY(fs_find_face_points(&scratch, model->mesh, selection, &points, error));
    double *values = FS_NEW(&scratch, double, points.count);
    FS_CHECK_MEMORY(&scratch, error);
    const bool is_pressure = load->kind == FS_LOAD_PRESSURE;
    for (int i = 0; i < (is_pressure ? 1 : 3); i++) {
        FS_TRY(fs_evaluate_on_faces(model->mesh, &load->values[i], &points, values, error));
        for (size_t k = 0; k < points.count; k++)
            points.forces[k] =
                is_pressure ? fs_scale(-values[k], points.areas[k])
                            : fs_add_scaled(points.forces[k],
                                            values[k] * fs_length(points.areas[k]), fs_axis(i));
    }
    fs_shift_to_exposed_parts(model, &points);
    fs_apply_face_points(&points, model);
    return FS_OK;
}

fs_status fs_apply_pressure(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selection;
    FS_TRY(fs_select_outer_faces(&scratch, model, &load->entry, &selection, warnings, error));
    return load->values[0].text
               ? integrate_values(load, &selection, model, error)
               : load_faces(model, &selection, (fs_vector3){0}, load->values[0].value, error);
}

fs_status fs_apply_traction(const fs_load_entry *load, fs_model *model, fs_warnings *warnings,
                            fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_selection selection;
    FS_TRY(select_faces(&scratch, model, &load->entry, &selection, warnings, error));
    if (selection.face_count == 0)
        return FS_REJECT(
            error, load->entry.where,
            "the traction of load \"%s\" has no face to act on: it selects only points "
            "or lines\nSelect a surface of the part, or use `force`.",
            load->entry.name);
    return integrate_values(load, &selection, model, error);
}
