// Supports become, at each held node, a set of orthonormal directions with prescribed values.
#include "mesh/label.h"
#include "mesh/tetrahedron.h"
#include "solver/model/steps.h"

// Directions are the same if the sine between them is below this; values, if they differ by less
// than this share of their size.
static const double SAME_DIRECTION = 1e-6, SAME_VALUE = 1e-9;

// A direction runs along a face if the sine between it and the normal is above this.
static const double ALONG_FACE = 1e-3;

// One step of Gram-Schmidt: what the held directions leave of d.u = value becomes a new one.
// Returns the support that has already settled d.u at another value, or -1.
static int hold(fs_held_node *held, fs_vector3 direction, double value, int support,
                double *settled)
{
    fs_vector3 remainder = direction;
    double size = fabs(value), largest_cosine = 0;
    int rival = -1;
    *settled = 0;
    for (int k = 0; k < held->count; k++) {
        const double cosine = fs_dot(remainder, held->directions[k]);
        remainder = fs_add_scaled(remainder, -cosine, held->directions[k]);
        *settled += cosine * held->values[k];
        size += fabs(cosine * held->values[k]);
        if (fabs(cosine) > largest_cosine) {
            largest_cosine = fabs(cosine);
            rival = held->supports[k];
        }
    }
    const double sine = fs_length(remainder);
    if (sine < SAME_DIRECTION)
        return fabs(value - *settled) > SAME_VALUE * size ? rival : -1;

    held->directions[held->count] = fs_scale(1 / sine, remainder);
    held->values[held->count] = (value - *settled) / sine;
    held->supports[held->count++] = support;
    return -1;
}

static fs_status hold_node(const fs_description *description, int index, const fs_mesh *mesh,
                           fs_held_node *held, fs_error *error)
{
    const fs_support_entry *support = &description->supports[index];
    for (int k = 0; k < support->count; k++) {
        double settled;
        const fs_vector3 along = support->directions[k];
        const int rival = hold(held, along, support->values[k], index, &settled);
        if (rival < 0)
            continue;
        const fs_entry *first = &description->supports[rival].entry;
        return FS_REJECT(error, support->entry.where,
                         "supports \"%s\" (%s:%ld) and \"%s\" move %s by different amounts along "
                         "%s: %.10g and %.10g\n"
                         "Keep their selections apart, or free that direction in one.",
                         first->name, first->where.file, first->where.line, support->entry.name,
                         fs_node_label(mesh, held->node).text, fs_position_label(along).text,
                         settled, support->values[k]);
    }
    return FS_OK;
}

// Whether the support holds the face only along its normal, as a plane of symmetry does.
static bool slides(const fs_support_entry *support, const fs_mesh *mesh, fs_face face)
{
    const fs_index *nodes = fs_element_nodes(mesh, face.element);
    const int *corners = FS_FACE_NODES[face.side];
    const fs_vector3 origin = mesh->positions[nodes[corners[0]]];
    const fs_vector3 normal = fs_cross(fs_subtract(mesh->positions[nodes[corners[1]]], origin),
                                       fs_subtract(mesh->positions[nodes[corners[2]]], origin));
    return support->count == 1 &&
           fs_length(fs_cross(support->directions[0], normal)) <= ALONG_FACE * fs_length(normal);
}

// Stress stays bounded on a sliding face, and where the whole part is held, as in plane strain.
static fs_status mark_singularities(const fs_support_entry *support, const fs_selection *selection,
                                    fs_model *model, fs_error *error)
{
    const fs_mesh *mesh = model->mesh;
    if (selection->node_count == mesh->node_count)
        return FS_OK;
    FS_SCRATCH(scratch);
    bool *on_face = FS_NEW(&scratch, bool, mesh->node_count);
    FS_CHECK_MEMORY(&scratch, error);

    bool clamps = false;
    for (fs_index i = 0; i < selection->face_count; i++) {
        const fs_face face = selection->faces[i];
        const bool is_clamped = !slides(support, mesh, face);
        clamps |= is_clamped;
        for (int a = 0; a < (mesh->nodes_per_element == 4 ? 3 : 6); a++) {
            const fs_index node = fs_element_nodes(mesh, face.element)[FS_FACE_NODES[face.side][a]];
            on_face[node] = true;
            if (is_clamped)
                fs_mark_singularity(model, node, FS_AT_CLAMP);
        }
    }
    for (fs_index i = 0; i < selection->node_count; i++)
        if (!on_face[selection->nodes[i]])
            fs_mark_singularity(model, selection->nodes[i],
                                clamps ? FS_AT_CLAMP : FS_AT_POINT_SUPPORT);
    return FS_OK;
}

// Lists the nodes whose slot is set, and replaces each such slot by the node's place in the list.
static fs_status list_held_nodes(fs_model *model, fs_index *slots, fs_error *error)
{
    for (fs_index node = 0; node < model->mesh->node_count; node++)
        model->held_count += slots[node];
    model->held = FS_NEW(&model->pool, fs_held_node, model->held_count);
    FS_CHECK_MEMORY(&model->pool, error);
    for (fs_index node = 0, listed = 0; node < model->mesh->node_count; node++)
        if (slots[node]) {
            model->held[listed].node = node;
            slots[node] = listed++;
        }
    return FS_OK;
}

fs_status fs_apply_supports(const fs_description *description, fs_model *model,
                            fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    model->support_count = description->support_count;
    model->support_names = FS_NEW(&model->pool, const char *, model->support_count);
    fs_selection *selections = FS_NEW(&scratch, fs_selection, model->support_count);
    fs_index *slots = FS_NEW(&scratch, fs_index, model->mesh->node_count);
    FS_CHECK_MEMORY(&model->pool, error);
    FS_CHECK_MEMORY(&scratch, error);

    for (int index = 0; index < model->support_count; index++) {
        const fs_support_entry *support = &description->supports[index];
        model->support_names[index] = support->entry.name;
        FS_TRY(fs_select_entry(&scratch, model, "support", &support->entry,
                               FS_SELECT_NODES_EDGES_FACES, &selections[index], warnings, error));
        FS_TRY(mark_singularities(support, &selections[index], model, error));
        for (fs_index i = 0; i < selections[index].node_count; i++)
            slots[selections[index].nodes[i]] = 1;
    }
    FS_TRY(list_held_nodes(model, slots, error));
    for (int index = 0; index < model->support_count; index++)
        for (fs_index i = 0; i < selections[index].node_count; i++)
            FS_TRY(hold_node(description, index, model->mesh,
                             &model->held[slots[selections[index].nodes[i]]], error));
    return FS_OK;
}
