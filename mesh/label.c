#include "mesh/label.h"

#include "mesh/measure.h"

#include <inttypes.h>
#include <stdio.h>

fs_label fs_position_label(fs_vector3 position)
{
    // A component that is only the rounding of the others shows as 0, and so does -0.
    const double noise = 1e-12 * fmax(fabs(position.x), fmax(fabs(position.y), fabs(position.z)));
    double shown[3];
    for (int axis = 0; axis < 3; axis++) {
        const double value = fs_component(position, axis);
        shown[axis] = value == 0 || fabs(value) < noise ? 0 : value;
    }
    fs_label label;
    snprintf(label.text, sizeof label.text, "(%.7g, %.7g, %.7g)", shown[0], shown[1], shown[2]);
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
