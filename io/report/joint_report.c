#include "io/report/joint_report.h"

#include "base/printable.h"
#include "io/report/json.h"
#include "io/report/rows.h"
#include "solver/constraints/joints/joints.h"

// A result's summary shows so many; `check` and the report have all.
enum { MOST_PRINTED = 20 };

static const char *const KINDS[] = {
    [FS_BONDED] = "bonded", [FS_TIED] = "tie", [FS_UNJOINED] = "none"};

void fs_report_joints(cJSON *parent, const fs_model *model, const fs_results *results)
{
    if (results && !results->joints)
        return;
    cJSON *all = fs_json_add(parent, "joints", cJSON_CreateObject());
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &model->joints->list.items[i];
        cJSON *item = fs_json_add(all, joint->name, cJSON_CreateObject());
        fs_json_text(item, "kind", KINDS[joint->kind]);
        cJSON *bodies = fs_json_add(item, "bodies", cJSON_CreateArray());
        for (int side = 0; side < 2; side++)
            fs_json_text(bodies, NULL, fs_side_name(model, joint, side));
        fs_json_number(item, "area", joint->area);
        fs_json_number(item, "gap", joint->gap);
        fs_json_vector(item, "centroid", joint->centroid);
        if (results) {
            fs_json_vector(item, "force", results->joints[i].force);
            fs_json_vector(item, "moment", results->joints[i].moment);
        }
    }
}

static void print_geometry(FILE *out, const fs_model *model, const fs_joint *joint)
{
    static const char *const WORDS[] = {
        [FS_BONDED] = "shared nodes", [FS_TIED] = "a tie", [FS_UNJOINED] = "NOTHING"};
    const char *length = fs_units_of(model).length;
    fs_print_row(out, "joint", "\"%s\": \"%s\" and \"%s\", joined by %s\n",
                 fs_printable(joint->name).text, fs_printable(fs_side_name(model, joint, 0)).text,
                 fs_printable(fs_side_name(model, joint, 1)).text, WORDS[joint->kind]);
    if (joint->area > 0)
        fs_print_row(out, "", "area %g%s", joint->area, fs_unit_label(length, "^2").text);
    else
        fs_print_row(out, "", "only at edges or corners");
    if (joint->gap != 0)
        fprintf(out, ", %s %.3g%s", joint->gap > 0 ? "gap" : "overlap", fabs(joint->gap),
                fs_unit_label(length, "").text);
    fputc('\n', out);
}

static fs_label label_above_noise(fs_vector3 v, double scale)
{
    const double noise = 1e-5 * scale;
    fs_label label;
    snprintf(label.text, sizeof label.text, "(%.5g, %.5g, %.5g)", fabs(v.x) > noise ? v.x : 0,
             fabs(v.y) > noise ? v.y : 0, fabs(v.z) > noise ? v.z : 0);
    return label;
}

static void print_forces(FILE *out, const fs_model *model, const fs_results *results)
{
    const fs_units units = fs_units_of(model);
    const fs_index count = model->joints->unjoined.first;
    const double size = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    double scale = fs_length(results->applied.force);
    for (fs_index i = 0; i < count; i++)
        scale = fmax(scale, fs_length(results->joints[i].force) +
                                fs_length(results->joints[i].moment) / size);
    for (fs_index i = 0; i < FS_MIN(count, MOST_PRINTED); i++)
        fs_print_row(out, "Joint", "\"%s\": force %s%s, moment %s%s%s\n",
                     fs_printable(model->joints->list.items[i].name).text,
                     label_above_noise(results->joints[i].force, scale).text,
                     fs_unit_label(units.force, "").text,
                     label_above_noise(results->joints[i].moment, scale * size).text,
                     fs_unit_label(units.force, "").text, fs_unit_label(units.length, "").text);
    if (count > MOST_PRINTED)
        fs_print_row(out, "", "and %d more in the report\n", count - MOST_PRINTED);
}

void fs_print_joints(FILE *out, const fs_model *model, const fs_results *results)
{
    if (results && results->joints)
        print_forces(out, model, results);
    for (fs_index i = 0; !results && i < fs_joint_count(model); i++)
        print_geometry(out, model, &model->joints->list.items[i]);
}
