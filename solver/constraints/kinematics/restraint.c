#include "solver/constraints/kinematics/restraint.h"

#include "mesh/incidence.h"
#include "solver/constraints/face_geometry.h"
#include "solver/model/references.h"

#include <lapack.h>
#include <string.h>

// Files round coordinates to as few as 7 digits, which bends a straight hinge by up to 1e-6 of its
// distance from the origin. Far from the origin that would exceed the elements, which shows that
// the file kept more digits; there the doubt is a share of their thickness.
static const double PLAY_BY_DISTANCE = 4e-6, PLAY_BY_THICKNESS = 0.02;

static double diagonal(const fs_mesh *mesh)
{
    return fs_length(fs_subtract(mesh->upper, mesh->lower));
}

// The least height of the element over one of its sides.
static double thickness(const fs_mesh *mesh, fs_index element)
{
    double least = INFINITY;
    for (fs_face face = {element}; face.side < fs_element_type_of(mesh, element)->side_count;
         face.side++)
        least = fmin(least, fs_depth_behind(mesh, face));
    return least;
}

static double node_play(const fs_mesh *mesh, fs_index node)
{
    const fs_lists *around = &mesh->corner_elements;
    const fs_index corner = fs_node_corner(mesh, node);
    const double rounding =
        PLAY_BY_DISTANCE * fmax(fs_length(mesh->positions[node]), diagonal(mesh));
    double limit = 0;
    for (fs_index k = around->start[corner]; k < around->start[corner + 1] && limit < rounding; k++)
        limit = fmax(limit, PLAY_BY_THICKNESS * thickness(mesh, around->items[k]));
    return fmin(rounding, limit);
}

fs_condition fs_node_condition(const fs_model *model, fs_index node, fs_vector3 direction)
{
    const fs_mesh *mesh = model->mesh;
    const fs_reference_point *point = fs_reference_at(model, node);
    if (!point)
        return (fs_condition){mesh->positions[node], direction, .play = node_play(mesh, node)};
    const double play = fmin(PLAY_BY_DISTANCE * fmax(fs_length(point->position), diagonal(mesh)),
                             PLAY_BY_THICKNESS * point->length);
    if (fs_is_rotation_node(model, node))
        return (fs_condition){point->position, {0}, fs_scale(point->length, direction), play};
    return (fs_condition){point->position, direction, .play = play};
}

void fs_condition_coefficients(const fs_mesh *mesh, const fs_condition *condition,
                               fs_vector3 origin, double coefficients[FS_RIGID_MOTIONS])
{
    const fs_vector3 direction = fs_scale(1 / condition->play, condition->direction);
    const fs_vector3 turn = fs_add_scaled(
                         fs_cross(fs_subtract(condition->position, origin), direction),
                         1 / condition->play, condition->couple),
                     slide = fs_scale(diagonal(mesh), direction);
    for (int axis = 0; axis < 3; axis++) {
        coefficients[axis] = fs_component(turn, axis);
        coefficients[3 + axis] = fs_component(slide, axis);
    }
}

int fs_pick_conditions(int unknown_count, int condition_count, double matrix[], int pivots[],
                       double reflectors[], double work[])
{
    const int work_size = 3 * condition_count + 1;
    int info; // reports invalid arguments only
    LAPACK_dgeqp3(&unknown_count, &condition_count, matrix, &unknown_count, pivots, reflectors,
                  work, &work_size, &info);
    int rank = 0;
    while (rank < FS_MIN(unknown_count, condition_count) &&
           fabs(matrix[rank * (unknown_count + 1)]) > 1)
        rank++;
    return rank;
}

void fs_restraint_add(const fs_mesh *mesh, fs_restraint *restraint, const fs_condition conditions[],
                      int count)
{
    if (fs_restraint_fixes(restraint))
        return;
    enum { MOST = FS_RIGID_MOTIONS + FS_MAX_NEW_CONDITIONS };
    const int total = restraint->count + count;
    fs_condition all[MOST];
    memcpy(all, restraint->conditions, sizeof restraint->conditions);
    memcpy(all + restraint->count, conditions, (size_t)count * sizeof *conditions);

    double matrix[MOST * FS_RIGID_MOTIONS], reflectors[FS_RIGID_MOTIONS], work[3 * MOST + 1];
    int pivots[MOST] = {0};
    for (int i = 0; i < total; i++)
        fs_condition_coefficients(mesh, &all[i], all[0].position, matrix + i * FS_RIGID_MOTIONS);
    restraint->count =
        fs_pick_conditions(FS_RIGID_MOTIONS, total, matrix, pivots, reflectors, work);
    for (int i = 0; i < restraint->count; i++)
        restraint->conditions[i] = all[pivots[i] - 1];
}

void fs_restraint_pin(const fs_mesh *mesh, fs_restraint *restraint, fs_index node)
{
    if (fs_restraint_fixes(restraint))
        return;
    const double play = node_play(mesh, node);
    fs_condition pin[3];
    for (int axis = 0; axis < 3; axis++)
        pin[axis] = (fs_condition){mesh->positions[node], fs_axis(axis), .play = play};
    fs_restraint_add(mesh, restraint, pin, 3);
}
