#include "io/calculix/frame.h"

#include "solver/model/references.h"

#include <stdlib.h>
#include <string.h>

const fs_ccx_naming FS_CCX_NAMES[FS_CCX_VARIABLE_COUNT] = {
    {"U", 3, FS_AT_NODES, "DISP", "D", "displacements (vx,vy,vz) for set "},
    {"NT", 1, FS_AT_NODES, "NDTEMP", "T", "temperatures for set "},
    {"S", 6, FS_AT_GAUSS_POINTS, "STRESS", "S",
     "stresses (elem, integ.pnt.,sxx,syy,szz,sxy,sxz,syz) for set "},
    {"E", 6, FS_AT_GAUSS_POINTS, "TOSTRAIN", "E",
     "strains (elem, integ.pnt.,exx,eyy,ezz,exy,exz,eyz) for set "},
    {"ME", 6, FS_AT_GAUSS_POINTS, "MESTRAIN", "ME",
     "mechanical strains (elem, integ.pnt.,exx,eyy,ezz,exy,exz,eyz) for set "},
    {"RF", 3, FS_AT_NODES, "FORC", "F", "forces (fx,fy,fz) for set ",
     "total force (fx,fy,fz) for set "},
    {"PEEQ", 1, FS_AT_GAUSS_POINTS, "PE", "PE",
     "equivalent plastic strain (elem, integ.pnt.,pe)for set "},
    // CalculiX has no blank before the set's name here.
    {"HFL", 3, FS_AT_GAUSS_POINTS, "FLUX", "F", "heat flux (elem, integ.pnt.,qx,qy,qz) for set"},
    {"RFL", 1, FS_AT_NODES, "RFL", "RFL", "heat generation for set ",
     "total heat generation for set "},
    {"ELSE", 1, FS_FOR_ELEMENTS, NULL, NULL, "internal energy (element, energy) for set ",
     "total internal energy for set "},
    {"EVOL", 1, FS_FOR_ELEMENTS, NULL, NULL, "volume (element, volume) for set ",
     "total volume for set "},
};

static bool card_gives(fs_output_card card, const fs_ccx_naming *names)
{
    if (card == FS_NODE_FILE || card == FS_ELEMENT_FILE)
        return names->block != NULL;
    return (card == FS_NODE_PRINT) == (names->place == FS_AT_NODES);
}

fs_ccx_variable fs_ccx_find_variable(fs_output_card card, const char *key)
{
    for (fs_ccx_variable variable = 0; variable < FS_CCX_VARIABLE_COUNT; variable++)
        if (strcmp(FS_CCX_NAMES[variable].key, key) == 0 &&
            card_gives(card, &FS_CCX_NAMES[variable]))
            return variable;
    return FS_CCX_VARIABLE_COUNT;
}

bool fs_ccx_obeys_hooke(const fs_step_requests *stage, const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (model->materials[i].law)
            return false;
    return !stage->has_increments;
}

bool fs_ccx_frame_has(const fs_ccx_frame *frame, fs_ccx_variable variable)
{
    switch (variable) {
    case FS_CCX_TEMPERATURE:
        return frame->temperatures != NULL;
    case FS_CCX_HEAT_FLUX:
    case FS_CCX_HEAT_FLOW:
        return frame->heat != NULL;
    case FS_CCX_PLASTIC_STRAIN:
        return frame->results && frame->results->plastic_strains;
    case FS_CCX_STRAIN_ENERGY:
        return frame->results && fs_ccx_obeys_hooke(frame->stage, frame->model);
    case FS_CCX_VOLUME:
        return true;
    case FS_CCX_VARIABLE_COUNT:
        return false;
    default:
        return frame->results != NULL;
    }
}

static fs_index find_reference_node(const fs_model *model, int64_t id)
{
    for (int i = 0; i < model->reference_count; i++)
        if (model->references[i].id == id)
            return fs_reference_node(model, i);
    return -1;
}

fs_index fs_ccx_find_node(const fs_ccx_frame *frame, int64_t id)
{
    const fs_index node = fs_id_map_find(&frame->model->mesh->node_map, id);
    if (node >= 0)
        return node;
    for (size_t i = 0; i < frame->deck->rotation_node_count; i++) {
        if (frame->deck->rotation_nodes[i].node != id)
            continue;
        const fs_index centre =
            find_reference_node(frame->model, frame->deck->rotation_nodes[i].centre);
        return centre < 0 ? -1 : centre + 1;
    }
    return find_reference_node(frame->model, id);
}

static int compare_with_axes(const void *id, const void *entry)
{
    const int64_t wanted = *(const int64_t *)id, node = ((const fs_node_axes *)entry)->node;
    return (wanted > node) - (wanted < node);
}

const fs_vector3 *fs_ccx_node_axes(const fs_ccx_frame *frame, int64_t id)
{
    if (frame->deck->node_axes_count == 0)
        return NULL;
    const fs_node_axes *found = bsearch(&id, frame->deck->node_axes, frame->deck->node_axes_count,
                                        sizeof *found, compare_with_axes);
    return found ? found->axes : NULL;
}
