#include "solver/fem/conditions.h"

#include "base/blocks.h"
#include "mesh/incidence.h"
#include "mesh/measure.h"
#include "solver/model/springs.h"

fs_status fs_condition_rows(fs_pool *pool, const fs_model *model, const fs_long_relations *apart,
                            fs_csr *rows, fs_error *error)
{
    size_t room = 0;
    for (fs_index i = 0; i < apart->count; i++)
        room += 3 * (size_t)apart->sums[i].count;
    fs_index *start = FS_NEW(pool, fs_index, apart->count + 1),
             *columns = FS_NEW(pool, fs_index, room), count = 0;
    double *values = FS_NEW(pool, double, room);
    FS_CHECK_MEMORY(pool, error);
    for (fs_index i = 0; i < apart->count; i++) {
        const fs_sum *sum = &apart->sums[i];
        for (const fs_equation_term *term = sum->terms; term < sum->terms + sum->count; term++)
            for (int axis = 0; axis < 3; axis++) {
                columns[count] = 3 * term->node + axis;
                values[count] = fs_component(term->coefficient, axis);
                count += values[count] != 0;
            }
        start[i + 1] = count;
    }
    *rows = (fs_csr){apart->count, 3 * fs_model_node_count(model), start, columns, values};
    return FS_OK;
}

// About that of an element at the node; for a reference point, of a mean one.
static double stiffness_at(const fs_model *model, fs_index node)
{
    const fs_mesh *mesh = model->mesh;
    if (node >= mesh->node_count)
        return model->materials[model->element_materials[0]].young *
               cbrt(model->volume / mesh->element_count);
    const fs_lists *around = &mesh->corner_elements;
    const fs_index element = around->items[around->start[fs_node_corner(mesh, node)]];
    return model->materials[model->element_materials[element]].young *
           cbrt(fs_element_volume(mesh, element));
}

// A punch over m nodes of a face is about as stiff as sqrt(m) of them.
static void make_penalty_spring(const fs_step *step, const fs_sum *sum,
                                fs_block_matrix *penalty_springs)
{
    const fs_equation_term *const end = sum->terms + sum->count;
    double weight = 0, stiffness = 0;
    for (const fs_equation_term *term = sum->terms; term < end; term++) {
        weight += fs_length(term->coefficient);
        stiffness += fs_length(term->coefficient) * stiffness_at(step->model, term->node);
    }
    double total = sqrt(sum->count) * stiffness / weight;
    // A penalty spring that is stiffer than the follower's spring would hide that spring's soft
    // motion.
    const double spring =
        fs_spring_stiffness_along(step, sum->terms->node, sum->terms->coefficient);
    if (sum->terms->node >= step->model->mesh->node_count && spring > 0)
        total = fmin(total, spring / FS_BED_IN_FLOAT);
    for (const fs_equation_term *term = sum->terms; term < end; term++) {
        const double size = fs_length(term->coefficient);
        if (size > 0)
            fs_block_add_outer(
                fs_block(penalty_springs, penalty_springs->pattern.start[term->node]),
                term->coefficient, fs_scale(total / weight / size, term->coefficient));
    }
}

fs_status fs_make_penalty_springs(fs_pool *pool, const fs_step *step,
                                  const fs_long_relations *apart, fs_block_matrix *penalty_springs,
                                  fs_error *error)
{
    const fs_index count = fs_model_node_count(step->model);
    *penalty_springs = (fs_block_matrix){{count, FS_NEW(pool, fs_index, count + 1)}, count, 3, 3};
    FS_CHECK_MEMORY(pool, error);
    fs_lists *pattern = &penalty_springs->pattern;
    for (const fs_sum *sum = apart->sums; sum < apart->sums + apart->count; sum++)
        for (fs_index i = 0; i < sum->count; i++)
            pattern->start[sum->terms[i].node + 1] = 1;
    FS_TRY(fs_lists_allocate_items(pool, pattern, error));
    for (fs_index node = 0; node < count; node++)
        if (pattern->start[node + 1] > pattern->start[node])
            pattern->items[pattern->start[node]] = node;
    FS_TRY(fs_block_matrix_allocate(pool, penalty_springs, error));
    for (fs_index i = 0; i < apart->count; i++)
        make_penalty_spring(step, &apart->sums[i], penalty_springs);
    return FS_OK;
}
