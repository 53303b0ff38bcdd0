// Carries the groups over to the new numbers.
#include "mesh/label.h"
#include "mesh/prepare/steps.h"
#include "mesh/topology.h"

// A triangle's fourth place stays -1.
static void renumber_members(fs_index *members, fs_index count, const fs_index *numbers)
{
#pragma omp parallel for if (count > 4096)
    for (fs_index k = 0; k < count; k++)
        members[k] = members[k] < 0 ? -1 : numbers[members[k]];
}

// A quadrilateral with a repeated corner is a triangle.
static void collapse_faces(fs_group *group)
{
    for (size_t k = 0; group->has_quadrilaterals && k < (size_t)group->count; k++)
        if (fs_drop_repeated_corners(group->members + 4 * k, 4) == 3)
            group->members[4 * k + 3] = -1;
}

// A face that belongs to no solid element is a shell, whose stiffness we would leave out.
static fs_index count_shells(const fs_mesh *mesh, const fs_renumbering *renumbering,
                             const fs_group *group, fs_index *first_shell)
{
    const fs_index *numbers = renumbering->node_numbers;
    fs_index count = 0, first = group->count;
#pragma omp parallel for reduction(+ : count) reduction(min : first) if (group->count > 256)
    for (fs_index k = 0; k < group->count; k++) {
        const fs_index *given = group->members + fs_group_width(group) * (size_t)k;
        const fs_index corners[3] = {numbers[given[0]], numbers[given[1]], numbers[given[2]]};
        fs_face face;
        if (fs_find_faces(mesh, corners, &face, 1) == 0) {
            count++;
            first = FS_MIN(first, k);
        }
    }
    *first_shell = first;
    return count;
}

static fs_status check_faces(const fs_mesh *mesh, const fs_renumbering *renumbering,
                             const fs_group *group, fs_error *error)
{
    fs_index first;
    const fs_index count = count_shells(mesh, renumbering, group, &first);
    if (count == 0)
        return FS_OK;
    fs_error_set(
        error, fs_mesh_location(mesh), "%s",
        fs_count_label(count, group->has_quadrilaterals ? "surface element" : "triangle").text);
    if (group->name)
        fs_error_append(error, " of group \"%s\"", group->name);
    fs_error_append(
        error,
        " %s no face of any solid element, and shell elements are not supported; the first has %s\n"
        "Remove the surfaces that bound no volume. If the volume is missing, mesh it and put it "
        "in a group.",
        count == 1 ? "is" : "are",
        fs_node_label(renumbering->input, group->members[fs_group_width(group) * (size_t)first])
            .text);
    return FS_BAD_INPUT;
}

// Points and lines may be no part of any element, as the centre of a circle is not.
static void drop_lost_members(const fs_mesh *mesh, fs_group *group, fs_warnings *warnings)
{
    const size_t width = (size_t)group->dimension + 1;
    fs_index kept = 0;
    for (fs_index k = 0; k < group->count; k++) {
        const fs_index first = group->members[width * k],
                       last = group->members[width * (k + 1) - 1];
        group->members[width * kept] = first;
        group->members[width * (kept + 1) - 1] = last;
        kept += width == 1 ? first >= 0 : fs_has_edge(mesh, first, last);
    }
    if (kept < group->count)
        fs_warn(warnings, fs_mesh_location(mesh),
                "group \"%s\" loses %d of its %d %s, which belong to no solid element", group->name,
                group->count - kept, group->count, width == 1 ? "points" : "lines");
    group->count = kept;
}

fs_status fs_renumber_groups(fs_mesh *mesh, const fs_renumbering *renumbering,
                             fs_warnings *warnings, fs_error *error)
{
    fs_index *element_numbers = FS_NEW(renumbering->scratch, fs_index, mesh->element_count);
    FS_CHECK_MEMORY(renumbering->scratch, error);
#pragma omp parallel for
    for (fs_index element = 0; element < mesh->element_count; element++)
        element_numbers[renumbering->element_order[element]] = element;

    int kept = 0;
    for (int g = 0; g < mesh->group_count; g++) {
        fs_group group = mesh->groups[g];
        collapse_faces(&group);
        if (group.dimension == 2)
            FS_TRY(check_faces(mesh, renumbering, &group, error));
        if (!group.name) {
            fs_release(&mesh->pool, group.members);
            continue;
        }
        if (group.dimension == 3)
            renumber_members(group.members, group.count, element_numbers);
        else
            renumber_members(group.members, group.count * fs_group_width(&group),
                             renumbering->node_numbers);
        if (group.dimension < 2)
            drop_lost_members(mesh, &group, warnings);
        mesh->groups[kept++] = group;
    }
    mesh->group_count = kept;
    return FS_OK;
}
