// The shaders of the back end, written out for a form.
#pragma once

#include "sparse/gl/dispatch.h"

// Operands: vector<v>, scalar<s>, and values<m>, start<m>, columns<m>, sums<m> for each matrix.
// Inner product number n of the pass leaves one sum for each work group, in part n of group_sums.
void fs_generate_pass(const fs_shader_form *form, fs_source *source);

// Operands: group_sums, scalar.
void fs_generate_finish_sum(const fs_shader_form *form, fs_source *source);

// Operands: rows, data_start, data, x, results.
void fs_generate_elements(const fs_shader_form *form, fs_source *source);
void fs_generate_full(const fs_shader_form *form, fs_source *source);
