#include "solver/constraints/kinematics/linkage.h"

#include "solver/constraints/equations.h"
#include "solver/model/constrained_node.h"
#include "solver/model/references.h"

#include <lapack.h>

// A part of a motion this much smaller than its largest comes from rounded coordinates.
static const double NEGLIGIBLE = 1e-3;

typedef struct {
    const fs_step *step;
    const fs_rigid_parts *parts;
    const fs_index *members;
    int member_count;
    // Entry (i, j) with j < i ties member i to member j; entry (i, i) ties it to the ground.
    fs_restraint *joints;
} linkage;

static fs_vector3 origin_of(const linkage *chain, int member)
{
    const fs_lists *nodes = &chain->parts->nodes;
    return fs_model_position(chain->step->model,
                             nodes->items[nodes->start[chain->members[member]]]);
}

static int member_of(const linkage *chain, fs_index part)
{
    for (int member = 0; member < chain->member_count; member++)
        if (chain->members[member] == part)
            return member;
    return -1;
}

// At each of its nodes a member is pinned to the ground if another part there stands still, or
// else to the first member there.
static void pin_member(const linkage *chain, int member)
{
    const fs_lists *nodes = &chain->parts->nodes, *at_nodes = &chain->parts->at_nodes;
    const fs_index part = chain->members[member];
    fs_restraint *joints = chain->joints + member * chain->member_count;
    joints[member] = chain->parts->restraints[part];
    for (fs_index k = nodes->start[part]; k < nodes->start[part + 1]; k++) {
        const fs_index node = nodes->items[k];
        int first = member;
        for (fs_index m = at_nodes->start[node]; m < at_nodes->start[node + 1] && first >= 0; m++) {
            const int other = member_of(chain, at_nodes->items[m]);
            first = FS_MIN(first, other);
        }
        if (first != member)
            fs_restraint_pin(chain->step->model->mesh, &joints[first < 0 ? member : first], node);
    }
}

static void fill_conditions(const linkage *chain, double *column)
{
    for (int i = 0; i < chain->member_count; i++)
        for (int j = 0; j <= i; j++) {
            const fs_restraint *joint = &chain->joints[i * chain->member_count + j];
            for (int c = 0; c < joint->count;
                 c++, column += FS_RIGID_MOTIONS * chain->member_count) {
                fs_condition condition = joint->conditions[c];
                fs_condition_coefficients(chain->step->model->mesh, &condition, origin_of(chain, i),
                                          column + FS_RIGID_MOTIONS * i);
                condition.direction = fs_scale(-1, condition.direction);
                condition.couple = fs_scale(-1, condition.couple);
                if (j < i)
                    fs_condition_coefficients(chain->step->model->mesh, &condition,
                                              origin_of(chain, j), column + FS_RIGID_MOTIONS * j);
            }
        }
}

// Columns of conditions on all members.
typedef struct {
    int unknown_count, count, room, rank;
    double *columns, *factors, *reflectors, *work;
    int *pivots;
} condition_matrix;

// Factorises the columns, and keeps only the independent ones.
static void pick_columns(condition_matrix *matrix)
{
    const size_t height = (size_t)matrix->unknown_count, size = height * sizeof(double);
    memcpy(matrix->factors, matrix->columns, (size_t)matrix->count * size);
    memset(matrix->pivots, 0, (size_t)matrix->count * sizeof *matrix->pivots);
    matrix->count = matrix->rank =
        fs_pick_conditions(matrix->unknown_count, matrix->count, matrix->factors, matrix->pivots,
                           matrix->reflectors, matrix->work);
    fs_indices_sort(matrix->pivots, matrix->rank);
    for (int i = 0; i < matrix->rank; i++)
        memmove(matrix->columns + i * height, matrix->columns + (matrix->pivots[i] - 1) * height,
                size);
}

static void add_to_column(const linkage *chain, const fs_condition *condition, fs_index part,
                          double sign, double column[])
{
    const int member = member_of(chain, part);
    if (member < 0)
        return;
    double coefficients[FS_RIGID_MOTIONS];
    fs_condition_coefficients(chain->step->model->mesh, condition, origin_of(chain, member),
                              coefficients);
    for (int i = 0; i < FS_RIGID_MOTIONS; i++)
        column[FS_RIGID_MOTIONS * member + i] += sign * coefficients[i];
}

// All terms of a general relation are measured by one play, so that they can cancel.
static void add_general_terms(const linkage *chain, const fs_relation *bond, fs_vector3 direction,
                              double column[])
{
    const fs_index *homes = chain->parts->homes;
    const fs_condition own = fs_node_condition(chain->step->model, bond->node, direction);
    add_to_column(chain, &own, homes[bond->node], -1, column);
    for (fs_index j = 0; j < bond->master_count; j++) {
        fs_condition share = fs_node_condition(chain->step->model, bond->masters[j],
                                               fs_master_coefficient(bond, j, direction));
        share.play = own.play;
        add_to_column(chain, &share, homes[bond->masters[j]], 1, column);
    }
}

// Any other holds when all its nodes move as one part, so only the motion of each master relative
// to the part of the relation's node counts.
static void add_bond(const linkage *chain, const fs_relation *bond, condition_matrix *matrix)
{
    const fs_step *step = chain->step;
    const fs_index *homes = chain->parts->homes;
    fs_vector3 directions[3];
    const int count = fs_relation_directions(step, bond, directions);
    for (int d = 0; d < count; d++) {
        if (matrix->count == matrix->room)
            pick_columns(matrix);
        double *column = matrix->columns + (size_t)matrix->count++ * matrix->unknown_count;
        memset(column, 0, (size_t)matrix->unknown_count * sizeof *column);
        if (bond->is_general)
            add_general_terms(chain, bond, directions[d], column);
        for (fs_index j = 0; !bond->is_general && j < bond->master_count; j++) {
            const fs_condition share = fs_node_condition(
                step->model, bond->masters[j], fs_master_coefficient(bond, j, directions[d]));
            add_to_column(chain, &share, homes[bond->masters[j]], 1, column);
            add_to_column(chain, &share, homes[bond->node], -1, column);
        }
    }
}

// A bond is added for the first of its parts that is a member.
static void add_bonds(const linkage *chain, int member, condition_matrix *matrix)
{
    const fs_lists *bonds = &chain->parts->bonds, *in_bonds = &chain->parts->in_bonds;
    const fs_index part = chain->members[member];
    for (fs_index k = bonds->start[part];
         k < bonds->start[part + 1] && matrix->rank < matrix->unknown_count; k++) {
        const fs_index *first = in_bonds->items + in_bonds->start[bonds->items[k]];
        while (member_of(chain, *first) < 0)
            first++;
        if (*first == part)
            add_bond(chain, &chain->step->model->equations->relations.items[bonds->items[k]],
                     matrix);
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
static void simplify_motions(double length, motion_basis basis, fs_freedom *freedom)
{
    const double least = NEGLIGIBLE * norm_of(basis);
    int count = 0, rows[FS_RIGID_MOTIONS], row = 0, column = 0;
    for (int first_row = 0; first_row < FS_RIGID_MOTIONS; first_row += 3)
        while (find_pivot(basis, count, first_row, &row, &column) > least) {
            eliminate(basis, row, column, count);
            rows[count++] = row;
        }
    for (int c = 0; c < count; c++) {
        const double *motion = motion_at(basis, c);
        const bool turns = rows[c] < 3;
        const fs_vector3 turn = fs_scale(turns, (fs_vector3){motion[0], motion[1], motion[2]}),
                         slide = fs_scale(length, (fs_vector3){motion[3], motion[4], motion[5]});
        const double factor = copysign(1 / fs_length(turns ? turn : slide), motion[rows[c]]);
        freedom->part_motions[c] =
            (fs_rigid_motion){fs_scale(factor, turn), fs_scale(factor, slide)};
    }
    freedom->part_motion_count = count;
}

static motion_basis basis_of(const fs_mechanism *mechanism, int member)
{
    return (motion_basis){mechanism->motions + FS_RIGID_MOTIONS * member, mechanism->motion_count,
                          fs_unknown_count(mechanism)};
}

fs_freedom fs_freest_part(const fs_rigid_parts *parts, const fs_mechanism *mechanism)
{
    int chosen = 0;
    double largest = 0;
    for (int member = 0; member < mechanism->member_count; member++) {
        const double size = norm_of(basis_of(mechanism, member)) *
                            (mechanism->members[member] < parts->solid_count ? 1 : NEGLIGIBLE);
        if (size > (1 + NEGLIGIBLE) * largest) {
            largest = size;
            chosen = member;
        }
    }
    double entries[FS_MAX_LINKAGE_MOTIONS][FS_RIGID_MOTIONS];
    for (int motion = 0; motion < mechanism->motion_count; motion++)
        memcpy(entries[motion], motion_at(basis_of(mechanism, chosen), motion), sizeof *entries);
    fs_freedom freedom = {mechanism->members[chosen], mechanism->origins[chosen]};
    simplify_motions(mechanism->length,
                     (motion_basis){*entries, mechanism->motion_count, FS_RIGID_MOTIONS}, &freedom);
    return freedom;
}

static fs_status keep_motions(fs_pool *pool, const linkage *chain, const double null_space[],
                              fs_mechanism *mechanism, fs_error *error)
{
    const fs_mesh *mesh = chain->step->model->mesh;
    const size_t size = (size_t)mechanism->motion_count * fs_unknown_count(mechanism);
    mechanism->length = fs_length(fs_subtract(mesh->upper, mesh->lower));
    mechanism->members = FS_NEW(pool, fs_index, chain->member_count);
    mechanism->origins = FS_NEW(pool, fs_vector3, chain->member_count);
    mechanism->motions = FS_NEW(pool, double, size);
    FS_CHECK_MEMORY(pool, error);
    for (int member = 0; member < chain->member_count; member++) {
        mechanism->members[member] = chain->members[member];
        mechanism->origins[member] = origin_of(chain, member);
    }
    memcpy(mechanism->motions, null_space, size * sizeof *null_space);
    return FS_OK;
}

fs_status fs_find_linkage_motions(fs_pool *pool, const fs_step *step, const fs_rigid_parts *parts,
                                  const fs_index members[], int member_count,
                                  fs_mechanism *mechanism, fs_error *error)
{
    FS_SCRATCH(scratch);
    const linkage chain = {step, parts, members, member_count,
                           FS_NEW(&scratch, fs_restraint, member_count * member_count)};
    FS_CHECK_MEMORY(&scratch, error);
    int condition_count = 0;
    for (int member = 0; member < member_count; member++) {
        pin_member(&chain, member);
        for (int other = 0; other <= member; other++)
            condition_count += chain.joints[member * member_count + other].count;
    }

    const int unknown_count = FS_RIGID_MOTIONS * member_count;
    const int room = condition_count + 2 * unknown_count + FS_MAX_NEW_CONDITIONS,
              work_size = 3 * room + 1;
    condition_matrix matrix = {unknown_count,
                               condition_count,
                               room,
                               .columns = FS_NEW(&scratch, double, (size_t)room *unknown_count),
                               .factors = FS_NEW(&scratch, double, (size_t)room *unknown_count),
                               .reflectors = FS_NEW(&scratch, double, unknown_count),
                               .work = FS_NEW(&scratch, double, work_size),
                               .pivots = FS_NEW(&scratch, int, room)};
    FS_CHECK_MEMORY(&scratch, error);
    fill_conditions(&chain, matrix.columns);
    for (int member = 0; parts->homes && member < member_count; member++)
        add_bonds(&chain, member, &matrix);
    pick_columns(&matrix);
    const int rank = matrix.rank;
    *mechanism = (fs_mechanism){member_count, unknown_count - rank};
    if (mechanism->motion_count == 0)
        return FS_OK;

    // The last columns of Q are orthogonal to every condition.
    int info; // reports invalid arguments only
    LAPACK_dorgqr(&unknown_count, &unknown_count, &rank, matrix.factors, &unknown_count,
                  matrix.reflectors, matrix.work, &work_size, &info);
    return keep_motions(pool, &chain, matrix.factors + rank * unknown_count, mechanism, error);
}
