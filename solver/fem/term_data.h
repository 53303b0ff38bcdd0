// How a kind of term fills in the data that its kernels read.
#pragma once

#include "solver/fem/gauss_gradients.h"
#include "solver/fem/kernels/kernels.h"

// One element's place in its batch.
typedef struct {
    const fs_element_term *term;
    const fs_kernel_shape *shape;
    const fs_gauss_table *table;
    fs_index element;
    int form, data_count;
    double *data;
} fs_element_data_place;

static inline void fs_store(const fs_element_data_place *place, int index, double number)
{
    place->data[(size_t)index * FS_BATCH] = number;
}

typedef struct {
    int width;
    // The flags that the element needs; a batch has those of all its elements.
    int (*form_of)(const fs_model *model, const fs_element_type *type, fs_index element);
    void (*store)(const fs_element_data_place *place); // or NULL, to leave the data zero
    void (*moduli)(const fs_element_term *term, fs_index element, double c[]);
} fs_term_recipe;

// `modulus` is the largest of any material, and sets the scale.
fs_status fs_make_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                        const fs_term_recipe *recipe, double modulus, fs_terms *terms,
                        fs_error *error);

// The same for elasticity, with a way of one's own to store it.
fs_status fs_make_solid_terms(fs_pool *pool, const fs_step *step, fs_element_run run,
                              int (*form_of)(const fs_model *, const fs_element_type *, fs_index),
                              void (*store)(const fs_element_data_place *), fs_terms *terms,
                              fs_error *error);

// Stores the gradients of the reference coordinates, times the root of scale * modulus * volume
// over the number of points, from the given index on.
void fs_store_gradients(const fs_element_data_place *place, int index, double modulus);
