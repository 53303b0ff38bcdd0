#include "io/report/reference_results.h"

#include "base/printable.h"

void fs_report_references(cJSON *result, const fs_model *model, const fs_results *results)
{
    if (model->reference_count == 0)
        return;
    cJSON *points = fs_json_add(result, "reference_points", cJSON_CreateObject());
    for (int r = 0; r < model->reference_count; r++) {
        cJSON *point = fs_json_add(points, model->references[r].name, cJSON_CreateObject());
        fs_json_vector(point, "position", model->references[r].position);
        fs_json_vector(point, "displacement", results->references[r].displacement);
        fs_json_vector(point, "rotation", results->references[r].rotation);
    }
}

void fs_print_references(FILE *out, const fs_model *model, const fs_results *results)
{
    for (int r = 0; r < model->reference_count; r++) {
        const fs_vector3 moved = results->references[r].displacement,
                         turned = results->references[r].rotation;
        fs_print_row(out, "Reference point", "\"%s\" at %s\n",
                     fs_printable(model->references[r].name).text,
                     fs_position_label(model->references[r].position).text);
        fs_print_row(out, "", "displacement (%.5g, %.5g, %.5g)%s\n", moved.x, moved.y, moved.z,
                     fs_unit_label(fs_units_of(model).length, "").text);
        fs_print_row(out, "", "rotation (%.5g, %.5g, %.5g) rad\n", turned.x, turned.y, turned.z);
    }
}
