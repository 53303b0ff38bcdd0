#include "solver/model/rotation.h"

#include <lapack.h>

fs_rotation fs_rotation_by(fs_vector3 vector)
{
    const double angle = fs_length(vector);
    return (fs_rotation){cos(angle / 2), fs_scale(angle > 0 ? sin(angle / 2) / angle : 0, vector)};
}

fs_vector3 fs_rotation_vector(fs_rotation rotation, fs_vector3 guess)
{
    // Near a whole turn, the least disturbance decides the axis.
    const double sine = fs_length(rotation.vector);
    if (sine == 0 || (sine < 1e-2 && fs_length(guess) > M_PI))
        return guess;
    const fs_vector3 axis = fs_scale(1 / sine, rotation.vector);
    const double angle = 2 * atan2(sine, rotation.scalar);
    return fs_scale(angle + 2 * M_PI * round((fs_dot(guess, axis) - angle) / (2 * M_PI)), axis);
}

static double scalar_of(fs_rotation rotation)
{
    return rotation.scalar == 0 && fs_length(rotation.vector) == 0 ? 1 : rotation.scalar;
}

fs_rotation fs_rotation_after(fs_rotation second, fs_rotation first)
{
    const double a = scalar_of(second), b = scalar_of(first);
    return (fs_rotation){
        a * b - fs_dot(second.vector, first.vector),
        fs_add_scaled(fs_add_scaled(fs_cross(second.vector, first.vector), a, first.vector), b,
                      second.vector)};
}

void fs_rotate_block(fs_rotation rotation, const double block[9], double rotated[9])
{
    const double *b = block;
    fs_vector3 rows[3];
    for (int i = 0; i < 3; i++, b += 3)
        rows[i] = fs_rotate(rotation, (fs_vector3){b[0], b[1], b[2]});
    for (int j = 0; j < 3; j++) {
        const fs_vector3 column =
            fs_rotate(rotation, (fs_vector3){fs_component(rows[0], j), fs_component(rows[1], j),
                                             fs_component(rows[2], j)});
        for (int i = 0; i < 3; i++)
            rotated[3 * i + j] = fs_component(column, i);
    }
}

// Horn's method: the quaternion is the last eigenvector of a symmetric matrix.
fs_rotation fs_best_rotation(const fs_vector3 dyads[3])
{
    const fs_vector3 x = dyads[0], y = dyads[1], z = dyads[2];
    double matrix[4][4] = {{x.x + y.y + z.z},
                           {z.y - y.z, x.x - y.y - z.z},
                           {x.z - z.x, x.y + y.x, y.y - x.x - z.z},
                           {y.x - x.y, x.z + z.x, y.z + z.y, z.z - x.x - y.y}},
           values[4], work[32];
    matrix[0][0] *= 1 + 1e-9; // of equally good ones, as for points on a line, the smallest
    const lapack_int order = 4, work_size = 32;
    lapack_int failure; // the iteration converges on any finite matrix
    LAPACK_dsyev("V", "U", &order, matrix[0], &order, values, work, &work_size, &failure);
    return (fs_rotation){matrix[3][0], {matrix[3][1], matrix[3][2], matrix[3][3]}};
}
