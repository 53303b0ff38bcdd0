#include "mesh/label.h"

#include "mesh/measure.h"

#include <inttypes.h>
#include <stdio.h>

fs_label fs_position_label(fs_vector3 position)
{
    // Adding zero turns -0 into 0.
    fs_label label;
    snprintf(label.text, sizeof label.text, "(%.7g, %.7g, %.7g)", position.x + 0.0,
             position.y + 0.0, position.z + 0.0);
    return label;
}

fs_label fs_node_label(const fs_mesh *mesh, fs_index node)
{
    fs_label label;
    snprintf(label.text, sizeof label.text, "node %" PRId64 " at %.64s", mesh->node_ids[node],
             fs_position_label(mesh->positions[node]).text);
    return label;
}

fs_label fs_element_label(const fs_mesh *mesh, fs_index element)
{
    fs_label label;
    snprintf(label.text, sizeof label.text, "element %" PRId64 " near %.64s",
             mesh->element_ids[element], fs_position_label(fs_element_centre(mesh, element)).text);
    return label;
}

fs_label fs_count_label(int64_t count, const char *noun)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    fs_label label;
    size_t used = 0;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            label.text[used++] = ',';
        label.text[used++] = digits[i];
    }
    snprintf(label.text + used, sizeof label.text - used, " %s%s", noun, count == 1 ? "" : "s");
    return label;
}
