// A motion without strain moves every body rigidly, so the question is one of six unknowns a body.
// Bodies that are plainly fixed are set aside, and the rest fall into linkages, judged one by one.
#include "solver/constraints/mechanism.h"

#include "solver/constraints/contact/closed_state.h"
#include "solver/constraints/joints/joints.h"
#include "solver/model/contacts.h"

// Adds the loose parts that share a joint, a node or a bond, with the part. Returns the new
// count.
static fs_index add_neighbours(const fs_rigid_parts *parts, fs_index part, const fs_lists *joints,
                               const fs_lists *at_joints, bool seen[], fs_index members[],
                               fs_index count)
{
    for (fs_index k = joints->start[part]; k < joints->start[part + 1]; k++) {
        const fs_index joint = joints->items[k];
        for (fs_index m = at_joints->start[joint]; m < at_joints->start[joint + 1]; m++) {
            const fs_index other = at_joints->items[m];
            if (!seen[other] && !fs_restraint_fixes(&parts->restraints[other]))
                members[count++] = other;
            seen[other] = true;
        }
    }
    return count;
}

// Lists the loose parts that are joined to members[0], however indirectly, and returns their
// number.
static fs_index gather_linkage(const fs_rigid_parts *parts, bool seen[], fs_index members[])
{
    fs_index count = 1;
    seen[members[0]] = true;
    for (fs_index i = 0; i < count; i++) {
        count = add_neighbours(parts, members[i], &parts->nodes, &parts->at_nodes, seen, members,
                               count);
        if (parts->homes)
            count = add_neighbours(parts, members[i], &parts->bonds, &parts->in_bonds, seen,
                                   members, count);
    }
    return count;
}

fs_status fs_find_kinematics(fs_pool *pool, const fs_step *step, fs_kinematics *kinematics,
                             fs_error *error)
{
    kinematics->step = step;
    return fs_find_parts(pool, step, &step->model->joints->bodies.components, &kinematics->parts,
                         error);
}

static fs_status refuse(const fs_kinematics *kinematics, const fs_mechanism *mechanism,
                        fs_index dependent_count, fs_error *error)
{
    FS_TRY(fs_explain_mechanism(kinematics, mechanism, dependent_count,
                                "the model has no unique answer",
                                "Add supports until none is left, even where no load acts that "
                                "way. A fixed point or straight line still lets a solid turn.",
                                error));
    return FS_NO_ANSWER;
}

fs_status fs_find_mechanisms(fs_pool *pool, const fs_kinematics *kinematics, const bool stands[],
                             fs_mechanisms *found, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_rigid_parts *parts = &kinematics->parts;
    bool *seen = FS_NEW(&scratch, bool, parts->count);
    fs_index *members = FS_NEW(&scratch, fs_index, parts->count);
    FS_CHECK_MEMORY(&scratch, error);
    if (stands)
        memcpy(seen, stands, (size_t)parts->count * sizeof *seen);

    for (fs_index part = 0; part < parts->count; part++) {
        if (seen[part] || fs_restraint_fixes(&parts->restraints[part]))
            continue;
        members[0] = part;
        const fs_index count = gather_linkage(parts, seen, members);
        // Past the limit, a motion of the far end alone still proves a mechanism.
        const int judged = FS_MIN(count, FS_MAX_LINKAGE_PARTS);
        fs_mechanism mechanism;
        FS_TRY(fs_find_linkage_motions(pool, kinematics->step, parts, members + count - judged,
                                       judged, &mechanism, error));
        if (mechanism.motion_count > 0 && (!found || judged < count))
            return refuse(kinematics, &mechanism, count, error);
        if (judged < count)
            return fs_explain_linkage_limit(kinematics, part, count, error);
        if (mechanism.motion_count > 0)
            FS_APPEND(pool, error, *found, mechanism);
    }
    return FS_OK;
}

static fs_status survey(fs_pool *pool, const fs_step *step, fs_mechanisms *found, fs_error *error)
{
    fs_kinematics kinematics;
    FS_TRY(fs_find_kinematics(pool, step, &kinematics, error));
    return fs_find_mechanisms(pool, &kinematics, NULL, found, error);
}

fs_status fs_check_mechanisms(const fs_step *step, fs_error *error)
{
    FS_SCRATCH(scratch);
    if (!step->contacts)
        return survey(&scratch, step, NULL, error);
    fs_kinematics kinematics;
    FS_TRY(fs_find_kinematics(&scratch, step, &kinematics, error));
    bool *has_contact = FS_NEW(&scratch, bool, kinematics.parts.count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < step->contacts->count; i++)
        for (fs_index k = 0; k < step->contacts->items[i].face_count; k++)
            has_contact[kinematics.parts
                            .of_elements[step->contacts->items[i].faces[k].face.element]] = true;
    return fs_find_mechanisms(&scratch, &kinematics, has_contact, NULL, error);
}

fs_status fs_count_mechanisms(const fs_step *step, int *count, fs_error *error)
{
    if (fs_state_in_contact(step))
        return fs_count_motions_in_contact(step, count, error);
    FS_SCRATCH(scratch);
    fs_mechanisms found = {0};
    FS_TRY(survey(&scratch, step, &found, error));
    *count = 0;
    for (size_t i = 0; i < found.count; i++)
        *count += found.items[i].motion_count;
    return FS_OK;
}
