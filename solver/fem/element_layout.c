#include "solver/fem/element_layout.h"

fs_status fs_element_layout_create(fs_pool *pool, const fs_model *model, fs_element_layout *layout,
                                   fs_error *error)
{
    *layout = (fs_element_layout){model};
    return fs_lay_out_elements(pool, model->mesh, fs_model_node_count(model), 3, &layout->pieces,
                               error);
}

fs_status fs_element_matrix_create(fs_pool *pool, const fs_element_layout *layout, int straight,
                                   int curved, fs_double_kernel *kernel, fs_element_matrix *matrix,
                                   fs_error *error)
{
    matrix->pieces = (fs_pieces){layout->pieces, .in_double = kernel};
    matrix->data = fs_allocate_element_data(pool, layout->model,
                                            (fs_number_counts){straight, curved}, &matrix->pieces);
    FS_CHECK_MEMORY(pool, error);
    return FS_OK;
}
