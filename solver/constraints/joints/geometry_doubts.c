// A missing weld and a designed clearance look alike. A narrow gap counts as designed where it runs
// all round a shank, or where it borders on a joint that sets the two bodies' distance: their own,
// or theirs with a third, such as a pin or a spacer.
#include "solver/constraints/joints/questions.h"

#include "mesh/cad.h"
#include "mesh/label.h"
#include "mesh/topology.h"
#include "solver/constraints/joints/patches.h"
#include "solver/constraints/joints/unjoined.h"
#include "solver/constraints/ties.h"
#include "solver/model/contacts.h"
#include "solver/model/doubts.h"

// Shares of the bodies' size: a gap that may be a flaw, and one that is none.
static const double NARROW = 0.02, HAIRLINE = 1e-4;

// The length of the mean normal of faces that run all round, and of faces that are plane.
static const double ALL_ROUND = 0.3, PLANE = 0.999;

// An overlap counts on this share of a tie's area; on the larger one, if only the mean tells it
// from faceting.
static const double NOTABLE_SHARE = 0.1, LARGE_SHARE = 0.3;

// It must exceed these shares of the joint's width, and of its distance from the origin.
static const double LEAST_FIT = 2e-5, FEW_DIGITS = 2e-6;

typedef struct {
    double area, gap, least_gap, faceting;
    fs_vector3 normal;   // this and the gap and the faceting are means
    fs_vector3 position; // of the least gap
} extent;

static void add_facet(const fs_facet *facet, extent *sum)
{
    if (sum->area == 0 || facet->gap < sum->least_gap) {
        sum->least_gap = facet->gap;
        sum->position = facet->centre;
    }
    sum->area += facet->area;
    const double share = facet->area / sum->area;
    sum->gap += share * (facet->gap - sum->gap);
    sum->faceting += share * (facet->faceting - sum->faceting);
    sum->normal = fs_add_scaled(sum->normal, share, fs_subtract(facet->normal, sum->normal));
}

static fs_status question_interference(const fs_model *model, const fs_joint *joint, int *count,
                                       fs_warnings *warnings, fs_error *error)
{
    const double least = LEAST_FIT * sqrt(joint->area) + FEW_DIGITS * fs_length(joint->centroid);
    extent overlap = {0}, in_the_mean = {0};
    for (const fs_facet *facet = joint->facets; facet < joint->facets + joint->facet_count;
         facet++) {
        if (-facet->gap > facet->faceting + least)
            add_facet(facet, &overlap);
        if (-facet->gap > fs_mean_faceting(model->mesh, facet) + least)
            add_facet(facet, &in_the_mean);
    }
    if (in_the_mean.area >= LARGE_SHARE * joint->area)
        overlap = in_the_mean;
    if (overlap.area < NOTABLE_SHARE * joint->area)
        return FS_OK;
    // One plane face grips nothing, so it may be a flaw of the drawing.
    const bool is_plane = fs_length(overlap.normal) > PLANE;
    if (is_plane && (joint->tie->within > 0 ||
                     -overlap.gap < HAIRLINE * fs_size_of_pair(model->joints, joint->bodies)))
        return FS_OK;
    const char *remedy =
        is_plane ? fs_format(
                       &warnings->pool,
                       "If the overlap is a flaw of the drawing, trim it, or accept it with "
                       "the tie's %s. If the bodies are pressed together, name them in `contacts`.",
                       fs_reach_key(joint->tie))
                 : "For a press fit, name the bodies in `contacts`, and in no tie. If no fit is "
                   "meant, draw both bodies to "
                   "one size.";
    FS_CHECK_MEMORY(&warnings->pool, error);
    ++*count;
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"interference", FS_ALL_RESULTS, FS_OF_MECHANICS, overlap.position, remedy},
        error,
        "\"%s\" and \"%s\" overlap by %.3g near %s; tie \"%s\" joins them as they lie, and leaves "
        "out "
        "the stress of that fit",
        fs_side_name(model, joint, 0), fs_side_name(model, joint, 1), -overlap.gap,
        fs_position_label(overlap.position).text, joint->tie->entry.name);
}

typedef struct {
    const fs_model *model;
    bool has_heat;
    fs_lists at_corners; // the places in `joints` and its two sides, for the joined faces there
    const fs_joint **joints;
    bool *is_dependent;      // for each node: by a coupling, an equation or a spring
    fs_index *stamps, stamp; // for each body: the last patch whose first side is joined to it
} surroundings;

// Gap elements carry force between the faces, as relations do.
static void mark_nodes_of_gaps(const fs_model *model, bool is_dependent[])
{
    for (int i = 0; model->contacts && i < model->contacts->count; i++) {
        const fs_contact_entry *entry = model->contacts->items[i].entry;
        for (size_t k = 0; k < 2 * entry->gap_count; k++) {
            const fs_index node =
                fs_id_map_find(&model->mesh->node_map, entry->gaps[k / 2].nodes[k % 2]);
            if (node >= 0)
                is_dependent[node] = true;
        }
    }
}

static fs_status list_joined_faces(fs_pool *pool, surroundings *around, fs_error *error)
{
    const fs_model *model = around->model;
    const fs_joint *list = model->joints->list.items, *end = list + model->joints->unjoined.first;
    size_t most = 0;
    for (const fs_joint *joint = list; joint < end; joint++)
        most += (size_t)joint->facet_count;
    fs_lists corners = {.start = FS_NEW(pool, fs_index, 2 * most + 1),
                        .items = FS_NEW(pool, fs_index, 2 * most * FS_MAX_FACE_CORNERS)};
    around->joints = FS_NEW(pool, const fs_joint *, most);
    around->stamps = FS_NEW(pool, fs_index, model->joints->bodies.count);
    around->is_dependent = FS_NEW(pool, bool, fs_model_node_count(model));
    FS_CHECK_MEMORY(pool, error);
    for (const fs_joint *joint = list; joint < end; joint++)
        for (fs_index k = 0; k < 2 * joint->facet_count; k++) {
            if (joint->facets[k / 2].area == 0)
                continue;
            const fs_index start = corners.start[corners.count];
            corners.start[corners.count + 1] =
                start + fs_face_corners(model->mesh, joint->facets[k / 2].faces[k % 2],
                                        corners.items + start);
            around->joints[corners.count++ / 2] = joint;
        }
    for (size_t i = 0; i < model->equations->relations.count; i++) {
        const fs_relation *relation = &model->equations->relations.items[i];
        for (fs_index j = -1;
             !relation->yields && !relation->joins_elements && j < relation->master_count; j++)
            around->is_dependent[j < 0 ? relation->node : relation->masters[j]] = true;
    }
    mark_nodes_of_gaps(model, around->is_dependent);
    return fs_lists_transpose(pool, &corners, model->mesh->corner_count, &around->at_corners, NULL,
                              error);
}

typedef struct {
    bool own_tie, own_bond, third_body; // the joints that it borders on; a contact is as a tie
    bool is_dependent[2];
} borders;

static void note_corner(surroundings *around, const fs_joint *joint, int side, fs_index corner,
                        borders *found)
{
    for (fs_index k = around->at_corners.start[corner]; k < around->at_corners.start[corner + 1];
         k++) {
        const fs_joint *beside = around->joints[around->at_corners.items[k] / 2];
        const int own = around->at_corners.items[k] % 2;
        const fs_index partner = beside->bodies[!own];
        if (beside->bodies[own] != joint->bodies[side])
            continue;
        if (partner == joint->bodies[!side])
            *(beside->kind == FS_BONDED ? &found->own_bond : &found->own_tie) = true;
        else if (side == 0)
            around->stamps[partner] = around->stamp;
        else
            found->third_body |= around->stamps[partner] == around->stamp;
    }
}

static borders borders_of(surroundings *around, const fs_joint *joint, const fs_index facets[],
                          fs_index count)
{
    borders found = {0};
    around->stamp++;
    for (int side = 0; side < 2; side++)
        for (fs_index i = 0, nodes[FS_MAX_FACE_NODES]; i < count; i++)
            for (int a = fs_face_nodes(around->model->mesh, joint->facets[facets[i]].faces[side],
                                       nodes);
                 a-- > 0;) {
                found.is_dependent[side] |= around->is_dependent[nodes[a]];
                if (nodes[a] < around->model->mesh->corner_count)
                    note_corner(around, joint, side, nodes[a], &found);
            }
    return found;
}

// Faces that touch may be left loose on purpose too: beside a tie, or around a bolt.
static bool is_designed(surroundings *around, const fs_joint *joint, const extent *patch,
                        const fs_index facets[], fs_index count)
{
    const double size = fs_size_of_pair(around->model->joints, joint->bodies),
                 play = patch->faceting + HAIRLINE * size;
    if (patch->least_gap > NARROW * size + patch->faceting)
        return true;
    const borders found = borders_of(around, joint, facets, count);
    const bool is_all_round = fs_length(patch->normal) < ALL_ROUND;
    if (found.is_dependent[0] && found.is_dependent[1] && !around->has_heat)
        return true;
    if (patch->gap > play)
        return is_all_round || found.own_tie || found.own_bond || found.third_body;
    return patch->gap >= -play &&
           (found.own_tie || (joint->is_bolted && (found.own_bond || is_all_round)));
}

// A round number a little above the gap.
static double reach_over(double gap)
{
    const double step = pow(10, floor(log10(1.2 * gap)) - 1);
    return ceil(1.2 * gap / step) * step;
}

static const char *remedy_for(fs_pool *pool, const fs_model *model, double gap, double widest)
{
    const bool is_cad = fs_cad_format_of(model->mesh->path) != NULL;
    if (gap < 0)
        return "Trim or unite the bodies so that they only touch, and join them. For a press fit, "
               "name them in `contacts`.";
    if (gap == 0)
        return is_cad ? "If they are joined, set bonded = true, or name them in `ties`. If they "
                        "only bear on each other, name them in `contacts`."
                      : "If they are joined, name them in `ties` (in a deck: *TIE), or mesh them "
                        "as one (in Gmsh: BooleanFragments). If they only bear on each other, "
                        "name them in `contacts` (in a deck: *CONTACT PAIR).";
    return fs_format(
        pool,
        is_cad
            ? "If they are joined, close the gap with bonded = true and "
              "bond_within = %g. If they may come to bear on each other, name them in `contacts`."
            : "If they are joined, name them in `ties` with within = %g (in a "
              "deck: *TIE, with that POSITION TOLERANCE). If they may come to bear on each other, "
              "name them in `contacts`.",
        reach_over(widest));
}

static double gap_beyond_faceting(const extent *patch)
{
    return fabs(patch->gap) > patch->faceting ? patch->gap : 0;
}

static fs_status doubt_patch(const fs_model *model, const fs_joint *joint, const extent *patch,
                             fs_warnings *warnings, fs_error *error)
{
    const double gap = gap_beyond_faceting(patch);
    const char *finding =
        gap == 0
            ? "touch"
            : fs_format(&warnings->pool, gap > 0 ? "are %.3g apart" : "overlap by %.3g", fabs(gap));
    FS_CHECK_MEMORY(&warnings->pool, error);
    return fs_raise_doubt(
        warnings,
        (fs_doubt){"unjoined", FS_ALL_RESULTS, FS_OF_EVERYTHING, patch->position, joint->remedy},
        error, "\"%s\" and \"%s\" %s over an area of %.4g near %s, and nothing joins them there",
        fs_side_name(model, joint, 0), fs_side_name(model, joint, 1), finding, patch->area,
        fs_position_label(patch->position).text);
}

// Of the patches that seem to lack a joint, the largest stands for all.
static fs_status question_unjoined(surroundings *around, fs_joint *joint, int *count,
                                   fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_lists patches;
    FS_TRY(fs_find_patches(&scratch, around->model->mesh, joint, -2, &patches, error));
    extent largest = {0};
    double widest = 0;
    for (fs_index p = 0; p < patches.count; p++) {
        const fs_index *facets = patches.items + patches.start[p],
                       facet_count = patches.start[p + 1] - patches.start[p];
        extent patch = {0};
        for (fs_index i = 0; i < facet_count; i++)
            add_facet(&joint->facets[facets[i]], &patch);
        if (is_designed(around, joint, &patch, facets, facet_count))
            continue;
        largest = patch.area > largest.area ? patch : largest;
        for (fs_index i = 0; i < facet_count; i++)
            widest = fmax(widest, joint->facets[facets[i]].gap);
    }
    if (largest.area == 0)
        return FS_OK;
    joint->remedy =
        remedy_for(&warnings->pool, around->model, gap_beyond_faceting(&largest), widest);
    FS_CHECK_MEMORY(&warnings->pool, error);
    return !joint->is_warned_of && ++*count <= FS_MOST_JOINT_DOUBTS
               ? doubt_patch(around->model, joint, &largest, warnings, error)
               : FS_OK;
}

static void warn_of_loose(const fs_loose_faces *loose, fs_warnings *warnings)
{
    fs_warn(
        warnings, loose->tie->entry.where,
        "tie \"%s\" joins an area of %.3g and leaves %.3g loose, where the gap is up to %.3g; a "
        "larger %s would join that too",
        loose->tie->entry.name, loose->tied_area, loose->area, loose->gap,
        fs_reach_key(loose->tie));
}

static fs_status question_all_unjoined(const fs_description *description, fs_model *model,
                                       fs_warnings *warnings, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_joint_range range = model->joints->unjoined;
    surroundings around = {model,
                           description->needs_no_stiffness || description->thermal_count > 0};
    FS_TRY(list_joined_faces(&scratch, &around, error));
    for (int i = 0, count = 0; i < range.count; i++)
        FS_TRY(question_unjoined(&around, &model->joints->list.items[range.first + i], &count,
                                 warnings, error));
    return FS_OK;
}

// A deck's tie warns of what it leaves loose, as in CalculiX. A case's does so only where no doubt
// says it.
fs_status fs_question_joints(const fs_description *description, fs_model *model,
                             fs_warnings *warnings, fs_error *error)
{
    fs_joints *joints = model->joints;
    for (int i = 0, count = 0; i < joints->unjoined.first && count < FS_MOST_JOINT_DOUBTS; i++)
        if (joints->list.items[i].kind == FS_TIED)
            FS_TRY(question_interference(model, &joints->list.items[i], &count, warnings, error));
    for (size_t i = 0; i < joints->loose.count; i++) {
        fs_joint *joint = fs_unjoined_between(joints, joints->loose.items[i].bodies);
        if (joint && fs_tie_is_of_deck(joints->loose.items[i].tie))
            joint->is_warned_of = true;
    }
    if (joints->unjoined.count > 0)
        FS_TRY(question_all_unjoined(description, model, warnings, error));
    for (size_t i = 0; i < joints->loose.count; i++) {
        const fs_joint *joint = fs_unjoined_between(joints, joints->loose.items[i].bodies);
        if (!joint || !joint->remedy || joint->is_warned_of)
            warn_of_loose(&joints->loose.items[i], warnings);
    }
    return FS_OK;
}
