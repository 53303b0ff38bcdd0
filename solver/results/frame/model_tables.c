// What the entries of a model select, and its joints.
#include "solver/constraints/joints/joints.h"
#include "solver/constraints/ties.h"
#include "solver/results/contact/results.h"
#include "solver/results/frame/tabulation.h"

// A result's summary shows so many; `check` and the report have all.
enum { MOST_PRINTED_JOINTS = 20 };

static void put_joint_geometry(fs_row *row, const fs_model *model, const fs_joint *joint,
                               fs_vector3 centroid, bool is_titled)
{
    static const char *const KINDS[][2] = {[FS_BONDED] = {"bonded", "shared nodes"},
                                           [FS_TIED] = {"tie", "a tie"},
                                           [FS_IN_CONTACT] = {"contact", "contact"},
                                           [FS_UNJOINED] = {"none", "NOTHING"}};
    if (joint->bodies[0] >= 0 && joint->bodies[1] >= 0)
        fs_put_texts(
            row, FS_COLUMN("bodies", is_titled ? "Bodies" : NULL), 2,
            (const char *const[]){fs_side_name(model, joint, 0), fs_side_name(model, joint, 1)});
    const bool is_bond = joint->tie && joint->tie->is_bond;
    fs_put_text(row, FS_COLUMN("kind", "Kind"), KINDS[is_bond ? FS_BONDED : joint->kind][0]);
    fs_put_number(row, FS_COLUMN("area", is_titled ? "Area" : NULL, FS_AS_AREA), joint->area);
    fs_put_number(row, FS_COLUMN("gap", is_titled ? "Gap" : NULL, FS_AS_LENGTH), joint->gap);
    fs_put_vector(row,
                  FS_COLUMN("centroid", is_titled ? "Centroid" : NULL, FS_AS_POSITION, .csv = "x"),
                  centroid);
    fs_put_text(row, FS_COLUMN("_joined_by"), KINDS[joint->kind][1]);
    fs_put_flag(row, "_has_area", joint->area > 0);
    fs_put_text(row, FS_COLUMN("_without_area"),
                joint->kind == FS_IN_CONTACT ? "wherever the loads bring them together"
                                             : "only at edges or corners");
    if (joint->gap != 0)
        fs_put_number(row, FS_COLUMN(joint->gap > 0 ? "_gap" : "_overlap", NULL, FS_AS_LENGTH),
                      fabs(joint->gap));
}

// Forces up to this are the solver's error.
static double noise_of(const fs_model *model, const fs_results *results, double size)
{
    double noise = 1e-5 * fs_length(results->applied.force);
    for (fs_index i = 0; i < model->joints->unjoined.first; i++)
        noise = fmax(noise, 1e-5 * (fs_length(results->joints[i].force) +
                                    fs_length(results->joints[i].moment) / size));
    for (int i = 0; results->contact && i < results->contact->count; i++) {
        const fs_contact_result *contact = &results->contact->items[i];
        noise = fmax(noise, 1e-6 * contact->max_pressure.value * contact->closed_area);
    }
    return noise;
}

static void put_resultant(fs_row *row, fs_resultant sum, double noise, double size)
{
    fs_put_vector(
        row,
        FS_COLUMN("force", "Force on the first side", FS_AS_FORCE, .csv = "fx", .noise = noise),
        sum.force);
    fs_put_vector(row,
                  FS_COLUMN("moment", "Moment about the centroid", FS_AS_MOMENT, .csv = "mx",
                            .noise = noise * size),
                  sum.moment);
}

static void put_contact(fs_row *row, const fs_results *results, const fs_contact_result *contact)
{
    const double noise = 1e-6 * results->max_displacement.value;
    fs_put_number(row, FS_COLUMN("closed_area", "Closed area", FS_AS_AREA), contact->closed_area);
    fs_put_number(row, FS_COLUMN("max_pressure", "Peak pressure", FS_AS_STRESS),
                  contact->max_pressure.value);
    fs_put_flag(row, "max_pressure_singular", contact->max_pressure.singularity != FS_SMOOTH);
    fs_put_number(row, FS_COLUMN("max_slip", "Slip", FS_AS_LENGTH, .noise = noise),
                  contact->max_slip);
    fs_put_number(row, FS_COLUMN("max_opening", "Opening", FS_AS_LENGTH, .noise = noise),
                  contact->max_opening);
}

// Bodies that were apart at rest, or a deck's gap elements.
static void put_further_joint(fs_row *row, const fs_model *model, const fs_contact_result *contact)
{
    put_joint_geometry(
        row, model,
        &(fs_joint){.kind = FS_IN_CONTACT, .bodies = {contact->bodies[0], contact->bodies[1]}},
        contact->centroid, false);
}

static void put_pressed_supports(fs_row *row, const fs_results *results)
{
    fs_table *supports = NULL;
    for (int i = 0; i < results->contact->count; i++) {
        const fs_contact_result *contact = &results->contact->items[i];
        if (contact->support < 0)
            continue;
        if (!supports)
            supports = fs_put_table(
                row, FS_CELL_NAMED_ROWS,
                FS_COLUMN("compression_supports", "Supports that only push",
                          .wording =
                              "Support\t\"{name}\": closed area {closed_area:.4g}, pressure up to "
                              "{max_pressure:.4g}[{max_pressure_singular} (singular)]\n"
                              "slip up to {max_slip:.3g}, opening up to {max_opening:.3g}"));
        put_contact(fs_add_row(supports, contact->name), results, contact);
    }
}

static void put_joint_results(fs_row *row, const fs_model *model, const fs_results *results)
{
    static const fs_column FORCES = {
        "joints", "Joints", .csv = "joint",
        .wording = "Joint\t\"{name}\": force {force:.5g}, moment {moment:.5g}"
                   "[\nclosed area {closed_area:.4g}, pressure up to "
                   "{max_pressure:.4g}][{max_pressure_singular} (singular)]"
                   "[\nslip up to {max_slip:.3g}, opening up to {max_opening:.3g}]"};
    const fs_joints *all = model->joints;
    const fs_contact_results *contacts =
        results->contact ? results->contact : &(fs_contact_results){0};
    const double size = fs_length(fs_subtract(model->mesh->upper, model->mesh->lower)),
                 noise = noise_of(model, results, size);
    fs_table *joints =
        fs_joint_count(model) > 0 ? fs_put_table(row, FS_CELL_NAMED_ROWS, FORCES) : NULL;
    fs_index joined = 0;
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &all->list.items[i];
        fs_row *item = fs_add_row(joints, joint->name);
        fs_print_row_if(item, joint->kind != FS_UNJOINED && ++joined <= MOST_PRINTED_JOINTS);
        put_joint_geometry(item, model, joint, results->joint_centroids[i], false);
        put_resultant(item, results->joints[i], noise, size);
        if (joint->kind == FS_IN_CONTACT && results->contact)
            put_contact(item, results, &contacts->items[i - all->contacts.first]);
    }
    for (int i = 0; i < contacts->count; i++) {
        const fs_contact_result *contact = &contacts->items[i];
        if (contact->joint >= 0 || contact->support >= 0)
            continue;
        joints = joints ? joints : fs_put_table(row, FS_CELL_NAMED_ROWS, FORCES);
        fs_row *item = fs_add_row(joints, contact->name);
        fs_print_row_if(item, ++joined <= MOST_PRINTED_JOINTS);
        put_further_joint(item, model, contact);
        put_resultant(item, contact->resultant, noise, size);
        put_contact(item, results, contact);
    }
    if (joined > MOST_PRINTED_JOINTS)
        fs_put_number(row, FS_COLUMN("_more_joints", .wording = "and {} more in the report"),
                      joined - MOST_PRINTED_JOINTS);
    if (results->contact)
        put_pressed_supports(row, results);
}

void fs_tabulate_joints(fs_row *row, const fs_model *model, const fs_results *results)
{
    static const fs_column GEOMETRY = {
        "joints", "Joints",
        .wording = "joint\t\"{name}\": \"{bodies#0}\" and \"{bodies#1}\", joined by {_joined_by}\n"
                   "[{_has_area}area {area}|{_without_area}]"
                   "[, gap {_gap:.3g}][, overlap {_overlap:.3g}]"};
    if (results) {
        put_joint_results(row, model, results);
        return;
    }
    fs_table *joints = fs_put_table(row, FS_CELL_NAMED_ROWS, GEOMETRY);
    for (fs_index i = 0; i < fs_joint_count(model); i++) {
        const fs_joint *joint = &model->joints->list.items[i];
        put_joint_geometry(fs_add_row(joints, joint->name), model, joint, joint->centroid, true);
    }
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
