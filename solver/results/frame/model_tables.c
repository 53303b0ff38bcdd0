// What the entries of a model select, and its joints.
#include "solver/constraints/joints/joints.h"
#include "solver/results/frame/tabulation.h"

// A result's summary shows so many; `check` and the report have all.
enum { MOST_PRINTED_JOINTS = 20 };

static void put_joint_geometry(fs_row *row, const fs_model *model, const fs_joint *joint,
                               fs_vector3 centroid, bool is_titled)
{
    static const char *const KINDS[][2] = {[FS_BONDED] = {"bonded", "shared nodes"},
                                           [FS_TIED] = {"tie", "a tie"},
                                           [FS_UNJOINED] = {"none", "NOTHING"}};
    fs_put_texts(
        row, FS_COLUMN("bodies", is_titled ? "Bodies" : NULL), 2,
        (const char *const[]){fs_side_name(model, joint, 0), fs_side_name(model, joint, 1)});
    fs_put_text(row, FS_COLUMN("kind", "Kind"), KINDS[joint->kind][0]);
    fs_put_number(row, FS_COLUMN("area", is_titled ? "Area" : NULL, FS_AS_AREA), joint->area);
    fs_put_number(row, FS_COLUMN("gap", is_titled ? "Gap" : NULL, FS_AS_LENGTH), joint->gap);
    fs_put_vector(row,
                  FS_COLUMN("centroid", is_titled ? "Centroid" : NULL, FS_AS_POSITION, .csv = "x"),
                  centroid);
    fs_put_text(row, FS_COLUMN("_joined_by"), KINDS[joint->kind][1]);
    fs_put_flag(row, "_has_area", joint->area > 0);
    if (joint->gap != 0)
        fs_put_number(row, FS_COLUMN(joint->gap > 0 ? "_gap" : "_overlap", NULL, FS_AS_LENGTH),
                      fabs(joint->gap));
}

void fs_tabulate_joints(fs_row *row, const fs_model *model, const fs_results *results)
{
    static const fs_column GEOMETRY = {
        "joints", "Joints",
        .wording = "joint\t\"{name}\": \"{bodies#0}\" and \"{bodies#1}\", joined by {_joined_by}\n"
                   "[{_has_area}area {area}|only at edges or corners]"
                   "[, gap {_gap:.3g}][, overlap {_overlap:.3g}]"};
    static const fs_column FORCES = {
        "joints", "Joints", .csv = "joint",
        .wording = "Joint\t\"{name}\": force {force:.5g}, moment {moment:.5g}"};
    const fs_index joined = results ? model->joints->unjoined.first : 0;
    const double size = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower));
    double noise = results ? 1e-5 * fs_length(results->applied.force) : 0;
    for (fs_index i = 0; i < joined; i++)
        noise = fmax(noise, 1e-5 * (fs_length(results->joints[i].force) +
                                    fs_length(results->joints[i].moment) / size));
    fs_table *joints = fs_put_table(row, FS_CELL_NAMED_ROWS, results ? FORCES : GEOMETRY);
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        fs_row *item = fs_add_row(joints, model->joints->list.items[i].name);
        const fs_joint *joint = &model->joints->list.items[i];
        put_joint_geometry(item, model, joint,
                           results ? results->joint_centroids[i] : joint->centroid, !results);
        if (!results)
            continue;
        fs_print_row_if(item, i < FS_MIN(joined, MOST_PRINTED_JOINTS));
        fs_put_vector(
            item,
            FS_COLUMN("force", "Force on the first side", FS_AS_FORCE, .csv = "fx", .noise = noise),
            results->joints[i].force);
        fs_put_vector(item,
                      FS_COLUMN("moment", "Moment about the centroid", FS_AS_MOMENT, .csv = "mx",
                                .noise = noise * size),
                      results->joints[i].moment);
    }
    if (joined > MOST_PRINTED_JOINTS)
        fs_put_number(row, FS_COLUMN("_more_joints", .wording = "and {} more in the report"),
                      joined - MOST_PRINTED_JOINTS);
}

static void put_if_positive(fs_row *row, fs_column column, double value)
{
    if (value > 0)
        fs_put_number(row, column, value);
}

void fs_tabulate_model(fs_row *row, const fs_model *model)
{
    fs_table *selections = fs_put_table(
        row, FS_CELL_LIST,
        FS_COLUMN("selections", "What each entry selects", .heading = "\n",
                  .wording = "{role}\t\"{name}\"[ in \"{load_case}\"]: [{elements:=element}, ]"
                             "[{faces:=face}, ][{edges:=edge}, ][{nodes:=node}, ][area {area}, ]"
                             "[gap up to {gap:.3g}, ][volume {volume}, ]\b\nfrom {bounds}"));
    for (size_t i = 0; i < model->selections->count; i++) {
        const fs_selection_summary *selection = &model->selections->items[i];
        fs_row *item = fs_add_row(selections, NULL);
        fs_put_text(item, FS_COLUMN("role", "Role"), selection->role);
        fs_put_text(item, FS_COLUMN("name", "Name"), selection->name);
        fs_put_text(item, FS_COLUMN("load_case", "Load case"), selection->load_case);
        put_if_positive(item, FS_COLUMN("nodes", "Nodes", FS_AS_COUNT), selection->node_count);
        put_if_positive(item, FS_COLUMN("edges"), selection->edge_count);
        put_if_positive(item, FS_COLUMN("faces"), selection->face_count);
        put_if_positive(item, FS_COLUMN("elements", "Elements", FS_AS_COUNT),
                        selection->element_count);
        put_if_positive(item, FS_COLUMN("area", "Area", FS_AS_AREA), selection->area);
        put_if_positive(item, FS_COLUMN("volume", "Volume", FS_AS_VOLUME), selection->volume);
        put_if_positive(item, FS_COLUMN("gap", NULL, FS_AS_LENGTH), selection->gap);
        fs_put_bounds(item, selection->lower, selection->upper);
    }
    fs_tabulate_joints(row, model, NULL);
    fs_tabulate_requests(row, model, NULL);
}
