#include "solver/model/references.h"

#include <stdio.h>
#include <string.h>

int fs_named_reference(const fs_model *model, const fs_entry *entry)
{
    const fs_place *place = entry->region.places;
    if (entry->region.place_count != 1 || !place->group || place->on_plane[0] ||
        place->on_plane[1] || place->on_plane[2] || place->in_box || place->in_sphere ||
        place->in_cylinder || place->is_near || place->on_face_at || place->has_material)
        return -1;
    for (int r = 0; r < model->reference_count; r++)
        if (strcmp(model->references[r].name, place->group) == 0)
            return r;
    return -1;
}

fs_label fs_model_node_label(const fs_model *model, fs_index node)
{
    if (node < model->mesh->node_count)
        return fs_node_label(model->mesh, node);
    fs_label label;
    snprintf(label.text, sizeof label.text, "the reference point at %.100s",
             fs_position_label(fs_model_position(model, node)).text);
    return label;
}
