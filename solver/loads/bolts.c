#include "solver/loads/bolts.h"

#include "base/suggest.h"
#include "mesh/incidence.h"
#include "mesh/label.h"
#include "mesh/topology.h"
#include "solver/loads/kinds.h"
#include "solver/model/building.h"

#include <string.h>

// A node lies on the plane within this share of the mesh's diagonal. A fixed direction resists the
// bolt if its cosine with the axis is above the second number.
static const double ON_PLANE = 1e-6, ALONG_AXIS = 1e-3;

static bool straddle(const fs_mesh *mesh, const fs_bolt *bolt, const fs_index nodes[], int count)
{
    int ahead = 0;
    for (int a = 0; a < count; a++)
        ahead += fs_is_ahead_of_cut(mesh, bolt, nodes[a]);
    return ahead > 0 && ahead < count;
}

static bool is_cut(const fs_mesh *mesh, const fs_bolt *bolt, fs_index element)
{
    return straddle(mesh, bolt, fs_element_nodes(mesh, element),
                    fs_element_type_of(mesh, element)->node_count);
}

static fs_status reject_joint(const fs_mesh *mesh, const fs_bolt *bolt, fs_index element,
                              const char *how, fs_error *error)
{
    return FS_REJECT(error, bolt->where,
                     "the plane of bolt \"%s\" runs through where the bolt is %s, at %s\n"
                     "Put `at` on the free shank, with clearance all round it.",
                     bolt->name, how, fs_element_label(mesh, element).text);
}

static fs_status find_cut_elements(const fs_selection *selection, fs_bolt *bolt, fs_model *model,
                                   fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    double first = INFINITY, last = -INFINITY;
    fs_index count = 0;
    for (fs_index i = 0; i < selection->element_count; i++) {
        const fs_index *nodes = fs_element_nodes(mesh, selection->elements[i]);
        count += is_cut(mesh, bolt, selection->elements[i]);
        for (int a = 0; a < fs_element_type_of(mesh, selection->elements[i])->corner_count; a++) {
            const double distance = fs_distance_from_cut(mesh, bolt, nodes[a]);
            first = FS_MIN(first, distance);
            last = FS_MAX(last, distance);
        }
    }
    if (count == 0 || first >= -bolt->tolerance)
        return FS_REJECT(
            error, bolt->where,
            "the plane of bolt \"%s\" misses it: along the axis, the bolt reaches from "
            "%g to %g, counted from %s\nPut `at` on the free shank.",
            bolt->name, first, last, fs_position_label(bolt->point).text);
    bolt->cut_elements = FS_NEW(&model->pool, fs_index, count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (fs_index i = 0; i < selection->element_count; i++)
        if (is_cut(mesh, bolt, selection->elements[i]))
            bolt->cut_elements[bolt->cut_count++] = selection->elements[i];
    return FS_OK;
}

static fs_status claim_cut_elements(int index, fs_model *model, fs_error *error)
{
    const fs_bolt *bolt = &model->bolts[index];
    for (fs_index i = 0; i < bolt->cut_count; i++) {
        uint16_t *cut = &model->element_cuts[bolt->cut_elements[i]];
        if (*cut)
            return FS_REJECT(error, bolt->where,
                             "bolts \"%s\" and \"%s\" both cut %s\nGive each its own volume.",
                             model->bolts[*cut - 1].name, bolt->name,
                             fs_element_label(model->mesh, bolt->cut_elements[i]).text);
        *cut = (uint16_t)(index + 1);
    }
    return FS_OK;
}

// Another element that shares nodes of both sides with a cut one would hold the cut shut.
static fs_status check_clearance(const fs_model *model, int index, fs_index element,
                                 fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    const fs_lists *around = &mesh->corner_elements;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const fs_element_type *type = fs_element_type_of(mesh, element);
    for (int corner = 0; corner < type->corner_count; corner++)
        for (fs_index k = around->start[nodes[corner]]; k < around->start[nodes[corner] + 1]; k++) {
            const fs_index other = around->items[k];
            if (model->element_cuts[other] == index + 1)
                continue;
            fs_index shared[FS_MAX_NODES_PER_ELEMENT];
            int count = 0;
            for (int a = 0; a < type->node_count; a++)
                if (fs_place_in_element(mesh, fs_element_nodes(mesh, other), nodes[a]) >= 0)
                    shared[count++] = nodes[a];
            if (straddle(mesh, &model->bolts[index], shared, count))
                return reject_joint(mesh, &model->bolts[index], other, "joined to other elements",
                                    error);
        }
    return FS_OK;
}

// Separate cuts would share one force between them. No two bolts reach the same element.
static fs_status check_one_cut(const fs_model *model, int index, bool reached[], fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_mesh *mesh = model->mesh;
    const fs_bolt *bolt = &model->bolts[index];
    fs_index *queue = FS_NEW(&scratch, fs_index, bolt->cut_count), count = 1;
    FS_CHECK_MEMORY(&scratch, error);
    queue[0] = bolt->cut_elements[0];
    reached[queue[0]] = true;
    for (fs_index i = 0; i < count; i++)
        for (int side = 0; side < FS_MAX_SIDES; side++) {
            const fs_index next = mesh->neighbours[queue[i]][side];
            if (next >= 0 && !reached[next] && model->element_cuts[next] == index + 1) {
                reached[next] = true;
                queue[count++] = next;
            }
        }
    for (fs_index i = 0; i < bolt->cut_count; i++)
        if (!reached[bolt->cut_elements[i]])
            return FS_REJECT(error, bolt->where,
                             "the plane of bolt \"%s\" cuts it in separate places, at %s and %s\n"
                             "Give each shank an entry of its own, and narrow `on` to it.",
                             bolt->name, fs_element_label(mesh, queue[0]).text,
                             fs_element_label(mesh, bolt->cut_elements[i]).text);
    return FS_OK;
}

static fs_status cut_bolt(const fs_bolt_entry *entry, int index, bool reached[], fs_model *model,
                          fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_bolt *bolt = &model->bolts[index];
    *bolt = (fs_bolt){entry->entry.name, entry->entry.where, entry->point, entry->axis,
                      ON_PLANE * fs_length(fs_subtract(model->mesh->upper, model->mesh->lower))};
    fs_selection selection;
    FS_TRY(fs_select_entry(&scratch, model, model->selections, "bolt", &entry->entry,
                           FS_SELECT_ELEMENTS, &selection, warnings, error));
    FS_TRY(find_cut_elements(&selection, bolt, model, error));
    FS_TRY(claim_cut_elements(index, model, error));
    for (fs_index i = 0; i < bolt->cut_count; i++)
        FS_TRY(check_clearance(model, index, bolt->cut_elements[i], error));
    return check_one_cut(model, index, reached, error);
}

fs_status fs_cut_bolts(const fs_description *description, fs_model *model, fs_warnings *warnings,
                       fs_error *error)
{
    if (description->bolt_count == 0)
        return FS_OK;
    model->bolt_count = description->bolt_count;
    model->bolts = FS_NEW(&model->pool, fs_bolt, model->bolt_count);
    model->element_cuts = FS_NEW(&model->pool, uint16_t, model->mesh->element_count);
    FS_SCRATCH(scratch);
    bool *reached = FS_NEW(&scratch, bool, model->mesh->element_count);
    FS_CHECK_MEMORY(&model->pool, error);
    FS_CHECK_MEMORY(&scratch, error);
    for (int index = 0; index < model->bolt_count; index++)
        FS_TRY(cut_bolt(&description->bolts[index], index, reached, model, warnings, error));
    return FS_OK;
}

// How a node is attached to something beside its elements.
typedef struct {
    const fs_constrained_node *constrained; // or NULL
    bool leads;                             // other nodes follow it
} attachment;

static bool resists(const fs_step *step, const attachment attachments[], fs_index node,
                    fs_vector3 axis)
{
    const fs_constrained_node *constrained = attachments[node].constrained;
    bool found = attachments[node].leads;
    for (int d = 0; constrained && d < constrained->count; d++)
        found |= fabs(fs_dot(constrained->directions[d], axis)) > ALONG_AXIS;
    const fs_lists *springs = &step->springs.pattern;
    return found || (step->springs.values && springs->start[node + 1] > springs->start[node]);
}

// A cut is bridged where the plane crosses an outer face that is attached at the nodes that carry
// its area: those on its edges if it has them, or else its corners.
static fs_status check_cut_faces(const fs_step *step, const fs_bolt *bolt,
                                 const attachment attachments[], fs_error *error)
{
    const fs_mesh *mesh = step->model->mesh;
    for (fs_index i = 0; i < bolt->cut_count; i++)
        for (int side = 0; side < fs_element_type_of(mesh, bolt->cut_elements[i])->side_count;
             side++) {
            const fs_index element = bolt->cut_elements[i];
            fs_index nodes[FS_MAX_FACE_NODES];
            const int count = fs_face_nodes(mesh, (fs_face){element, side}, nodes);
            bool bridged =
                mesh->neighbours[element][side] < 0 && straddle(mesh, bolt, nodes, count);
            for (int a = count - fs_side_of(mesh, (fs_face){element, side})->corner_count;
                 a < count; a++)
                bridged = bridged && resists(step, attachments, nodes[a], bolt->axis);
            if (bridged)
                return reject_joint(mesh, bolt, element, "held, tied or coupled", error);
        }
    return FS_OK;
}

fs_status fs_check_bolt_cuts(const fs_step *step, fs_error *error)
{
    const fs_model *model = step->model;
    if (model->bolt_count == 0)
        return FS_OK;
    FS_SCRATCH(scratch);
    attachment *attachments = FS_NEW(&scratch, attachment, fs_model_node_count(model));
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index i = 0; i < step->constrained_count; i++)
        attachments[step->constrained[i].node].constrained = &step->constrained[i];
    const fs_lists *mpc = &step->mpc.pattern;
    for (fs_index k = 0; step->mpc.values && k < mpc->start[mpc->count]; k++)
        attachments[mpc->items[k]].leads = true;
    for (int i = 0; i < model->bolt_count; i++)
        FS_TRY(check_cut_faces(step, &model->bolts[i], attachments, error));
    return FS_OK;
}

static fs_status reject_unknown_bolt(const fs_load_entry *load, const fs_model *model,
                                     fs_error *error)
{
    const char *names[FS_MAX_BOLTS];
    for (int i = 0; i < model->bolt_count; i++)
        names[i] = model->bolts[i].name;
    fs_error_set(error, load->entry.where, "there is no bolt \"%s\"", load->bolt);
    if (model->bolt_count > 0)
        fs_error_suggest(error, load->bolt, "Bolts", names, model->bolt_count);
    else
        fs_error_append(error, "\nDescribe it in the case's `bolts`.");
    return FS_BAD_INPUT;
}

fs_status fs_build_pretension(const fs_load_job *job, fs_error *error)
{
    const fs_step *step = job->step;
    const fs_model *model = step->model;
    const fs_load_entry *load = job->entry;
    int index = 0;
    while (index < model->bolt_count && strcmp(model->bolts[index].name, load->bolt) != 0)
        index++;
    if (index == model->bolt_count)
        return reject_unknown_bolt(load, model, error);
    for (const fs_applied_load *other = step->load_case.loads; other < job->load; other++)
        if (other->kind == FS_BOLT_LOAD && other->pretension.bolt == index)
            return FS_REJECT(
                error, load->entry.where,
                "bolt \"%s\" is tightened twice in one load case\nGive it one pretension.",
                load->bolt);
    job->load->kind = FS_BOLT_LOAD;
    job->load->pretension = (fs_bolt_load){index, load->pretension};
    return FS_OK;
}

void fs_keep_shortenings(const fs_step *earlier, fs_step *step)
{
    for (int i = 0; i < step->model->bolt_count; i++)
        if (!step->load_case.bolts[i].is_tightened)
            step->load_case.bolts[i].shortening = earlier->load_case.bolts[i].shortening;
}
