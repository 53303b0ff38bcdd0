#include "solver/constraints/contact/pairing.h"

#include "solver/constraints/contact/facing.h"
#include "solver/constraints/contact/points.h"

#include <stdlib.h>
#include <string.h>

int fs_compare_points(const fs_contact_point *a, const fs_contact_point *b)
{
    const int differences[] = {a->contact - b->contact, a->patches[0] - b->patches[0],
                               a->patches[1] - b->patches[1], a->node - b->node};
    for (int i = 0; i < 4; i++)
        if (differences[i] != 0)
            return differences[i];
    return 0;
}

static int compare(const void *left, const void *right)
{
    return fs_compare_points(left, right);
}

fs_index fs_find_point(const fs_contact_state *state, const fs_contact_point *point)
{
    const fs_contact_point *found =
        state->point_count > 0
            ? bsearch(point, state->points, (size_t)state->point_count, sizeof *point, compare)
            : NULL;
    return found ? (fs_index)(found - state->points) : -1;
}

fs_status fs_new_pairing(fs_pool *pool, const fs_model *model, fs_index point_count,
                         fs_index entry_count, fs_pairing *pairing, fs_error *error)
{
    const fs_lists pattern = {point_count, FS_NEW(pool, fs_index, point_count + 1),
                              FS_NEW(pool, fs_index, entry_count)};
    const fs_index columns = fs_model_node_count(model);
    *pairing = (fs_pairing){{point_count,
                             FS_NEW(pool, fs_contact_point, point_count),
                             {pattern, columns, 1, 1, FS_NEW(pool, double, entry_count)},
                             {pattern, columns, 1, 1, FS_NEW(pool, double, entry_count)},
                             {pattern, columns, 3, 3, FS_NEW(pool, double[9], entry_count)}},
                            FS_NEW(pool, fs_point_geometry, point_count),
                            {pattern, columns, 3, 1, FS_NEW(pool, fs_vector3, entry_count)}};
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}

static fs_index entries_of(const fs_pairing *pairing)
{
    const fs_index count = pairing->state.point_count;
    return count > 0 ? pairing->tilts.pattern.start[count] : 0;
}

static void copy_values(const fs_block_matrix *part, fs_index first, fs_block_matrix *whole)
{
    memcpy(fs_block(whole, first), part->values,
           (size_t)part->pattern.start[part->pattern.count] * part->height * part->width *
               sizeof(double));
}

fs_status fs_join_pairings(fs_pool *pool, const fs_model *model, int count,
                           const fs_pairing parts[], bool are_contacts, fs_pairing *whole,
                           fs_error *error)
{
    fs_index points = 0, entries = 0;
    for (int i = 0; i < count; i++) {
        points += parts[i].state.point_count;
        entries += entries_of(&parts[i]);
    }
    FS_TRY(fs_new_pairing(pool, model, points, entries, whole, error));
    const fs_lists *pattern = &whole->tilts.pattern;
    points = entries = 0;
    for (const fs_pairing *part = parts; part < parts + count; part++) {
        if (part->state.point_count == 0)
            continue;
        for (fs_index j = 0; j < part->state.point_count; j++, points++) {
            whole->state.points[points] = part->state.points[j];
            if (are_contacts)
                whole->state.points[points].contact = (int)(part - parts);
            whole->geometry[points] = part->geometry[j];
            pattern->start[points + 1] = entries + part->tilts.pattern.start[j + 1];
        }
        memcpy(pattern->items + entries, part->tilts.pattern.items,
               (size_t)entries_of(part) * sizeof(fs_index));
        copy_values(&part->state.weights, entries, &whole->state.weights);
        copy_values(&part->state.dependent_weights, entries, &whole->state.dependent_weights);
        copy_values(&part->state.motion, entries, &whole->state.motion);
        copy_values(&part->tilts, entries, &whole->tilts);
        entries += entries_of(part);
    }
    return FS_OK;
}

fs_status fs_pair_faces(fs_pool *pool, const fs_model *model, const fs_mesh *deformed,
                        const fs_contact *contact, fs_pairing *pairing, fs_error *error)
{
    FS_SCRATCH(scratch);
    fs_facing facing;
    FS_TRY(fs_find_facing(&scratch, model, deformed, contact, &facing, error));
    fs_pairing *parts = FS_NEW(&scratch, fs_pairing, facing.interface_count);
    fs_point_maker maker = {model,
                            deformed,
                            contact,
                            facing.faces,
                            FS_NEW(&scratch, fs_index, model->mesh->node_count),
                            FS_NEW(&scratch, double, model->mesh->node_count)};
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < facing.interface_count; i++)
        FS_TRY(fs_make_points(&scratch, &maker, facing.interfaces[i], &parts[i], error));
    return fs_join_pairings(pool, model, facing.interface_count, parts, false, pairing, error);
}

fs_status fs_pair_at_rest(fs_pool *pool, const fs_model *model, fs_contact_state *state,
                          fs_error *error)
{
    FS_SCRATCH(scratch);
    const int count = model->contacts ? model->contacts->count : 0;
    fs_pairing whole, *parts = FS_NEW(&scratch, fs_pairing, count);
    FS_CHECK_MEMORY(&scratch, error);
    for (int i = 0; i < count; i++)
        if (model->contacts->items[i].at_rest)
            parts[i] = model->contacts->items[i].at_rest->pairing;
    FS_TRY(fs_join_pairings(pool, model, count, parts, true, &whole, error));
    *state = whole.state;
    for (fs_index j = 0; j < state->point_count; j++)
        state->points[j].status = state->points[j].gap <= 0 ? FS_STICKING : FS_OPEN;
    return FS_OK;
}
