// The text of each file in this folder, embedded by the build.
#pragma once

extern const char fs_shader_diagonal_product[], fs_shader_finish_sum[], fs_shader_full[],
    fs_shader_common[], fs_shader_pass[], fs_shader_patch_fragment[], fs_shader_patch_vertex[],
    fs_shader_elements[], fs_shader_row_product[];
