#include "solver/results/contact/limits.h"

#include "mesh/topology.h"
#include "solver/results/contact/judged_pressure.h"
#include "solver/results/recovery/steps.h"
#include "solver/results/verdict/excess_stiffness.h"

#include <string.h>

// A node of its cut where the limit applies, or -1.
static fs_index node_of_bolt(const fs_mesh *mesh, const fs_stress_points *points,
                             const fs_bolt *bolt, const bool applies[])
{
    fs_peak nearest = {-INFINITY, -1};
    for (fs_index i = 0; i < bolt->cut_count; i++)
        for (int a = 0; a < fs_element_node_count(mesh, bolt->cut_elements[i]); a++) {
            const fs_index point = fs_element_points(mesh, points, bolt->cut_elements[i])[a],
                           node = fs_point_node(mesh, points, point);
            if (applies[point])
                fs_consider_peak(mesh, &nearest,
                                 -fs_length(fs_subtract(mesh->positions[node], bolt->point)), node);
        }
    return nearest.node;
}

const char *fs_bolt_at(const fs_model *model, fs_index node)
{
    for (const fs_bolt *bolt = model->bolts; bolt < model->bolts + model->bolt_count; bolt++)
        for (fs_index i = 0; i < bolt->cut_count; i++)
            if (fs_place_in_element(
                    model->mesh, fs_element_nodes(model->mesh, bolt->cut_elements[i]), node) >= 0)
                return bolt->name;
    return NULL;
}

static bool applies_to_face(const fs_mesh *mesh, const fs_stress_points *points,
                            const bool applies[], fs_face face)
{
    const fs_element_side *side = fs_side_of(mesh, face);
    for (int a = 0; a < side->corner_count; a++)
        if (applies[fs_element_points(mesh, points, face.element)[side->nodes[a]]])
            return true;
    return false;
}

static fs_status find_contact(const fs_study_description *study, const fs_model *model,
                              const fs_stress_points *points, const bool applies[], bool *is_found,
                              fs_warnings *warnings, fs_error *error)
{
    for (int c = 0; model->contacts && c < model->contacts->count; c++)
        for (fs_index i = 0; i < model->contacts->items[c].face_count && !*is_found; i++)
            *is_found = applies_to_face(model->mesh, points, applies,
                                        model->contacts->items[c].faces[i].face);
    for (int c = 0; c < study->case_count; c++)
        for (int s = 0; s < study->cases[c].description.support_count && !*is_found; s++) {
            FS_SCRATCH(scratch);
            const fs_support_entry *support = &study->cases[c].description.supports[s];
            fs_selection selection = {0};
            if (support->kind == FS_SUPPORT_COMPRESSION)
                FS_TRY(fs_select(&scratch, model->mesh, &support->entry.region,
                                 FS_SELECT_NODES_EDGES_FACES, &selection, warnings, error));
            for (fs_index i = 0; i < selection.face_count; i++)
                *is_found |= applies_to_face(model->mesh, points, applies, selection.faces[i]);
        }
    return FS_OK;
}

fs_status fs_check_joint_limit(const fs_study_description *study, const fs_model *model,
                               const fs_stress_points *points, const fs_check *check,
                               fs_warnings *warnings, fs_error *error)
{
    const bool is_of_bolts = check->quantity == FS_BOLT_FORCE;
    bool is_found = false;
    for (int i = 0; is_of_bolts && i < model->bolt_count; i++)
        is_found |= node_of_bolt(model->mesh, points, &model->bolts[i], check->applies) >= 0;
    if (!is_of_bolts)
        FS_TRY(find_contact(study, model, points, check->applies, &is_found, warnings, error));
    if (is_found)
        return FS_OK;
    return FS_REJECT(
        error, check->limit->entry.where,
        "limit \"%s\" has `%s`, but no %s lies where it applies\n%s", check->limit->entry.name,
        fs_quantity_key(check->quantity), is_of_bolts ? "bolt" : "contact",
        is_of_bolts ? "List the bolt in `bolts`, and let `on` take in the plane that cuts it."
                    : "Name the faces in `contacts`, and let `on` take them in.");
}

static void consider(const fs_mesh *mesh, fs_joint_reading *reading, fs_peak peak, double error)
{
    fs_consider_peak(mesh, &reading->peak, peak.value, peak.node);
    if (reading->peak.node == peak.node)
        reading->peak.singularity = peak.singularity;
    reading->least = fmax(reading->least, peak.value - error);
    reading->most = fmax(reading->most, peak.value + error);
}

// A bolt that is being tightened has its force exactly. A locked one shares the load with what it
// clamps, and the mesh errs in the stiffness of both.
static void read_bolts(const fs_step *step, const fs_results *results, const bool applies[],
                       fs_joint_reading *reading)
{
    const fs_model *model = step->model;
    *reading = (fs_joint_reading){{-INFINITY}, -INFINITY, -INFINITY};
    for (int i = 0; i < model->bolt_count; i++) {
        const fs_bolt_state *bolt = &step->load_case.bolts[i];
        const fs_index node =
            node_of_bolt(model->mesh, &results->points, &model->bolts[i], applies);
        if (node >= 0)
            consider(model->mesh, reading, (fs_peak){bolt->force, node},
                     bolt->is_tightened
                         ? 0
                         : fabs(bolt->force) * fs_response_error(results->mesh_error));
    }
}

fs_status fs_read_joint_quantity(const fs_step *step, const fs_results *results,
                                 const fs_check *check, fs_joint_reading *reading, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = step->model->mesh;
    const fs_contact_results *contact = results->contact;
    const fs_index first =
        (fs_index)((const bool *)memchr(check->applies, true, (size_t)results->points.count) -
                   check->applies);
    *reading = (fs_joint_reading){{0, fs_point_node(mesh, &results->points, first)}};
    if (check->quantity == FS_BOLT_FORCE && step->load_case.bolts)
        read_bolts(step, results, check->applies, reading);
    if (check->quantity == FS_BOLT_FORCE || !contact)
        return FS_OK;
    fs_judged_pressure judged = {0};
    if (check->quantity == FS_CONTACT_PRESSURE)
        FS_TRY(fs_find_judged_pressure(&scratch, step, contact, &judged, error));
    // Slip and opening are differences of displacements, so they err as a strain does.
    const double *lengths = check->quantity == FS_SLIP ? contact->slips : contact->openings;
    for (fs_index point = 0; point < results->points.count; point++) {
        const fs_index node = fs_point_node(mesh, &results->points, point);
        if (!check->applies[point])
            continue;
        if (!judged.values)
            consider(mesh, reading, (fs_peak){lengths[node], node},
                     lengths[node] * results->mesh_error);
        else if (node < mesh->corner_count)
            consider(mesh, reading,
                     (fs_peak){judged.values[node], node,
                               judged.is_at_rim[node] ? FS_AT_CONTACT_RIM : FS_SMOOTH},
                     judged.errors[node]);
    }
    return FS_OK;
}
