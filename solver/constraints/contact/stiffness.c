// With the relative motion B u, the points give B' (area k C) B. To second order, a slip d changes
// the gap by d'H d / 2 - d . G u, for the curvature H and the tilt G u of the surface. So the
// matrix is [B; G]' [area (k C - p H) B + area p G; area p (I - n n') B].
#include "solver/constraints/contact/stiffness.h"

#include "base/blocks.h"
#include "base/numeric/symmetric.h"

#include <string.h>

static void fill_rows(const fs_pairing *pairing, fs_index j, const fs_contact_response *response,
                      bool turns, fs_index row, fs_block_matrix *left, fs_block_matrix *right)
{
    const fs_contact_point *point = &pairing->state.points[j];
    const fs_point_geometry *geometry = &pairing->geometry[j];
    const fs_lists *pattern = &pairing->tilts.pattern;
    const fs_index length = pattern->start[j + 1] - pattern->start[j];
    const double force = turns ? point->area * point->pressure : 0;
    fs_vector3 plane[3], moduli[3];
    for (int i = 0; i < 3; i++)
        plane[i] = fs_add_scaled(fs_axis(i), -fs_component(point->normal, i), point->normal);
    for (int i = 0; i < 3; i++)
        moduli[i] = fs_add_scaled(
            fs_scale(point->area * geometry->stiffness, response->symmetric[i]), -force,
            fs_rows_times(plane, fs_rows_times(geometry->curvature.rows, plane[i])));
    for (int i = 0; i < 3; i++)
        plane[i] = fs_scale(force, plane[i]);
    const fs_index first = left->pattern.start[row];
    for (int half = 0; half <= turns; half++)
        left->pattern.start[row + half + 1] = first + (half + 1) * length;
    for (fs_index k = 0; k < length; k++) {
        const fs_index from = pattern->start[j] + k, at = first + k;
        const double *motion = fs_block(&pairing->state.motion, from);
        left->pattern.items[at] = pattern->items[from];
        memcpy(fs_block(left, at), motion, sizeof(double[9]));
        fs_block_multiply(3, 3, 3, &moduli->x, motion, fs_block(right, at));
        if (!turns)
            continue;
        const fs_vector3 tilt =
            fs_rows_times(plane, *(fs_vector3 *)fs_block(&pairing->tilts, from));
        left->pattern.items[at + length] = pattern->items[from];
        fs_block_add_outer(fs_block(right, at), tilt, point->normal);
        fs_block_add_outer(fs_block(left, at + length),
                           *(fs_vector3 *)fs_block(&pairing->tilts, from), point->normal);
        fs_block_multiply(3, 3, 3, &plane->x, motion, fs_block(right, at + length));
    }
}

fs_status fs_assemble_contact(fs_pool *pool, const fs_pairing *pairing,
                              const fs_contact_response responses[], bool turns,
                              fs_block_matrix *matrix, fs_error *error)
{
    FS_SCRATCH(scratch);
    const fs_lists *pattern = &pairing->tilts.pattern;
    fs_index rows = 0, entries = 0;
    for (fs_index j = 0; j < pairing->state.point_count; j++)
        if (responses[j].status != FS_OPEN) {
            rows += 1 + turns;
            entries += (1 + turns) * (pattern->start[j + 1] - pattern->start[j]);
        }
    *matrix = (fs_block_matrix){0};
    if (rows == 0)
        return FS_OK;
    fs_block_matrix left = {{rows, FS_NEW(&scratch, fs_index, rows + 1),
                             FS_NEW(&scratch, fs_index, entries)},
                            pairing->tilts.column_count,
                            3,
                            3,
                            FS_NEW(&scratch, double[9], entries)},
                    right = left, transposed;
    right.values = FS_NEW(&scratch, double[9], entries);
    FS_CHECK_MEMORY(&scratch, error);
    for (fs_index j = 0, row = 0; j < pairing->state.point_count; j++)
        if (responses[j].status != FS_OPEN) {
            fill_rows(pairing, j, &responses[j], turns, row, &left, &right);
            row += 1 + turns;
        }
    FS_TRY(fs_block_matrix_transpose(&scratch, &left, &transposed, error));
    FS_TRY(fs_block_matrix_multiply(pool, &transposed, &right, matrix, error));
    fs_block_matrix_mirror(matrix);
    return FS_OK;
}
