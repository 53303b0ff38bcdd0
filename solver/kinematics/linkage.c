#include "solver/kinematics/linkage.h"

#include <lapack.h>

// A part of a motion this much smaller than its largest comes from rounded coordinates.
static const double NEGLIGIBLE = 1e-3;

typedef struct {
    const fs_mesh *mesh;
    const fs_rigid_pieces *pieces;
    const fs_index *members;
    int member_count;
    // Entry (i, j) with j < i ties member i to member j; entry (i, i) ties it to the ground.
    fs_restraint *joints;
} linkage;

static fs_vector3 origin_of(const linkage *links, int member)
{
    const fs_lists *nodes = &links->pieces->nodes;
    return links->mesh->positions[nodes->items[nodes->start[links->members[member]]]];
}

static int member_of(const linkage *links, fs_index piece)
{
    for (int member = 0; member < links->member_count; member++)
        if (links->members[member] == piece)
            return member;
    return -1;
}

// At each of its nodes a member is pinned to the ground if another piece there stands still, or
// else to the first member there.
static void pin_member(const linkage *links, int member)
{
    const fs_lists *nodes = &links->pieces->nodes, *at_nodes = &links->pieces->at_nodes;
    const fs_index piece = links->members[member];
    fs_restraint *joints = links->joints + member * links->member_count;
    joints[member] = links->pieces->restraints[piece];
    for (fs_index k = nodes->start[piece]; k < nodes->start[piece + 1]; k++) {
        const fs_index node = nodes->items[k];
        int first = member;
        for (fs_index m = at_nodes->start[node]; m < at_nodes->start[node + 1] && first >= 0; m++) {
            const int other = member_of(links, at_nodes->items[m]);
            first = FS_MIN(first, other);
        }
        if (first != member)
            fs_restraint_pin(links->mesh, &joints[first < 0 ? member : first], node);
    }
}

static void fill_conditions(const linkage *links, double *column)
{
    for (int i = 0; i < links->member_count; i++)
        for (int j = 0; j <= i; j++) {
            const fs_restraint *joint = &links->joints[i * links->member_count + j];
            for (int c = 0; c < joint->count;
                 c++, column += FS_RIGID_MOTIONS * links->member_count) {
                fs_condition condition = joint->conditions[c];
                fs_condition_coefficients(links->mesh, &condition, origin_of(links, i),
                                          column + FS_RIGID_MOTIONS * i);
                condition.direction = fs_scale(-1, condition.direction);
                if (j < i)
                    fs_condition_coefficients(links->mesh, &condition, origin_of(links, j),
                                              column + FS_RIGID_MOTIONS * j);
            }
        }
}

// One member's part of the null space: column c is at entries + c * stride.
typedef struct {
    double *entries;
    int count, stride;
} motion_basis;

static double *motion_at(motion_basis basis, int column)
{
    return basis.entries + column * basis.stride;
}

// The largest entry in three rows of the columns from `first` on. Near ties go to the first row.
static double find_pivot(motion_basis basis, int first, int first_row, int *pivot_row,
                         int *pivot_column)
{
    double largest = 0;
    for (int row = first_row; row < first_row + 3; row++)
        for (int column = first; column < basis.count; column++)
            if (fabs(motion_at(basis, column)[row]) > (1 + NEGLIGIBLE) * largest) {
                largest = fabs(motion_at(basis, column)[row]);
                *pivot_row = row;
                *pivot_column = column;
            }
    return largest;
}

// Moves the pivot's column to `place` and clears the pivot's row in all other columns.
static void eliminate(motion_basis basis, int row, int column, int place)
{
    double *pivot = motion_at(basis, place), *source = motion_at(basis, column);
    for (int i = 0; i < FS_RIGID_MOTIONS; i++) {
        const double displaced = pivot[i];
        pivot[i] = source[i];
        source[i] = displaced;
    }
    for (int other = 0; other < basis.count; other++) {
        double *motion = motion_at(basis, other);
        const double factor = motion[row] / pivot[row];
        for (int i = 0; i < FS_RIGID_MOTIONS && other != place; i++)
            motion[i] -= factor * pivot[i];
    }
}

static double norm_of(motion_basis basis)
{
    double squares = 0;
    for (int column = 0; column < basis.count; column++)
        for (int i = 0; i < FS_RIGID_MOTIONS; i++)
            squares += motion_at(basis, column)[i] * motion_at(basis, column)[i];
    return sqrt(squares);
}

// Gauss-Jordan elimination, on the turns first, leaves the simplest motions of the same span.
static void simplify_motions(const fs_mesh *mesh, motion_basis basis, fs_freedom *freedom)
{
    const double least = NEGLIGIBLE * norm_of(basis);
    int count = 0, rows[FS_RIGID_MOTIONS], row = 0, column = 0;
    for (int first_row = 0; first_row < FS_RIGID_MOTIONS; first_row += 3)
        while (find_pivot(basis, count, first_row, &row, &column) > least) {
            eliminate(basis, row, column, count);
            rows[count++] = row;
        }
    const double diagonal = fs_length(fs_subtract(mesh->upper, mesh->lower));
    for (int c = 0; c < count; c++) {
        const double *motion = motion_at(basis, c);
        const bool turns = rows[c] < 3;
        const fs_vector3 turn = fs_scale(turns, (fs_vector3){motion[0], motion[1], motion[2]}),
                         slide = fs_scale(diagonal, (fs_vector3){motion[3], motion[4], motion[5]});
        const double factor = copysign(1 / fs_length(turns ? turn : slide), motion[rows[c]]);
        freedom->piece_motions[c] =
            (fs_rigid_motion){fs_scale(factor, turn), fs_scale(factor, slide)};
    }
    freedom->piece_motion_count = count;
}

static void describe_freest_member(const linkage *links, motion_basis null_space,
                                   fs_freedom *freedom)
{
    motion_basis freest = null_space, basis = null_space;
    int chosen = 0;
    for (int member = 0; member < links->member_count; member++, basis.entries += FS_RIGID_MOTIONS)
        if (norm_of(basis) > (1 + NEGLIGIBLE) * norm_of(freest)) {
            freest = basis;
            chosen = member;
        }
    freedom->piece = links->members[chosen];
    freedom->origin = origin_of(links, chosen);
    simplify_motions(links->mesh, freest, freedom);
}

fs_status fs_linkage_freedom(const fs_mesh *mesh, const fs_rigid_pieces *pieces,
                             const fs_index members[], int member_count, fs_freedom *freedom,
                             fs_error *error)
{
    FS_SCRATCH(scratch);
    const linkage links = {mesh, pieces, members, member_count,
                           FS_NEW(&scratch, fs_restraint, member_count * member_count)};
    FS_CHECK_MEMORY(&scratch, error);
    int condition_count = 0;
    for (int member = 0; member < member_count; member++) {
        pin_member(&links, member);
        for (int other = 0; other <= member; other++)
            condition_count += links.joints[member * member_count + other].count;
    }

    const int unknown_count = FS_RIGID_MOTIONS * member_count;
    const int column_count = FS_MAX(condition_count, unknown_count),
              work_size = 3 * column_count + 1;
    double *matrix = FS_NEW(&scratch, double, unknown_count *column_count);
    double *reflectors = FS_NEW(&scratch, double, unknown_count);
    double *work = FS_NEW(&scratch, double, work_size);
    int *pivots = FS_NEW(&scratch, int, column_count);
    FS_CHECK_MEMORY(&scratch, error);
    fill_conditions(&links, matrix);
    const int rank =
        fs_pick_conditions(unknown_count, condition_count, matrix, pivots, reflectors, work);
    *freedom = (fs_freedom){.motion_count = unknown_count - rank};
    if (freedom->motion_count == 0)
        return FS_OK;

    // The last columns of Q are orthogonal to every condition.
    int info; // reports invalid arguments only
    LAPACK_dorgqr(&unknown_count, &unknown_count, &rank, matrix, &unknown_count, reflectors, work,
                  &work_size, &info);
    const motion_basis null_space = {matrix + rank * unknown_count, freedom->motion_count,
                                     unknown_count};
    describe_freest_member(&links, null_space, freedom);
    return FS_OK;
}
