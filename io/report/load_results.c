#include "io/report/load_results.h"

#include "base/printable.h"

void fs_report_load_results(cJSON *result, const fs_model *model)
{
    const fs_load_case *loads = &model->load_case;
    cJSON *bolts = loads->bolts ? fs_json_add(result, "bolts", cJSON_CreateObject()) : NULL;
    for (int i = 0; loads->bolts && i < model->bolt_count; i++) {
        cJSON *bolt = fs_json_add(bolts, model->bolts[i].name, cJSON_CreateObject());
        fs_json_number(bolt, "force", loads->bolts[i].force);
        fs_json_number(bolt, "shortening", loads->bolts[i].shortening);
    }
    if (!model->free_body)
        return;
    cJSON *relief = fs_json_add(result, "inertia_relief", cJSON_CreateObject());
    fs_json_vector(relief, "centre_of_mass", model->free_body->centre);
    fs_json_vector(relief, "acceleration", loads->acceleration.linear);
    fs_json_vector(relief, "angular_acceleration", loads->acceleration.angular);
}

void fs_print_load_results(FILE *out, const fs_model *model)
{
    const fs_load_case *loads = &model->load_case;
    const char *force_unit = fs_units_of(model).force;
    for (int i = 0; loads->bolts && i < model->bolt_count; i++)
        fs_print_row(out, i == 0 ? "Bolt force" : "", "%g%s in \"%s\"\n", loads->bolts[i].force,
                     fs_unit_label(force_unit, "").text, fs_printable(model->bolts[i].name).text);
    if (!model->free_body)
        return;
    fs_print_row(out, "Acceleration", "%s of the centre of mass\n",
                 fs_position_label(loads->acceleration.linear).text);
    fs_print_row(out, "", "%s about it\n", fs_position_label(loads->acceleration.angular).text);
}
