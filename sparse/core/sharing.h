// Divides the rows of a stored matrix between a GPU and the CPU.
//
// A product fetches x, starts the GPU on the first rows, multiplies the others on the CPU
// meanwhile, and sends those to the GPU. Vectors stay there.
#pragma once

#include "sparse/core/expression.h"

// As fs_share_rows; the share comes back as chosen. The matrix lies in the pool, whose operands the
// device drops, and changes in place. A CPU device leaves it as it is.
fs_status fs_matrix_share(fs_pool *pool, fs_device *device, fs_matrix *matrix, double *cpu_share,
                          fs_error *error);
