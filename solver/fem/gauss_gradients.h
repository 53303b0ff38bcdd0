// The gradients of an element's shape functions at its Gauss points. The points lie in groups of
// four, which the processor takes at once; the last group is filled up with points of no weight.
#pragma once

#include "base/simd.h"
#include "mesh/element/map.h"

enum {
    FS_GROUP = 4,
    FS_MAX_GROUPS = (FS_MAX_RULE_POINTS + FS_GROUP - 1) / FS_GROUP,
    FS_INCOMPATIBLE_MODES = 3,
};

typedef double fs_four
    __attribute__((vector_size(FS_GROUP * sizeof(double)), aligned(sizeof(double)), may_alias));

#define FS_AT_POINT(groups, point) ((groups)[(point) / FS_GROUP][(point) % FS_GROUP])
#define FS_SUM_OF_FOUR(four) (((four)[0] + (four)[2]) + ((four)[1] + (four)[3]))

// Unlike an initialiser, this lets the sums stay in registers.
FS_SPECIALISED void fs_clear_fours(int count, fs_four sums[])
{
    FS_UNROLL
    for (int k = 0; k < count; k++)
        sums[k] = (fs_four){0};
}

// A type's Gauss rule, in groups. Slopes are along the reference coordinates.
typedef struct {
    const fs_element_type *type;
    int count, groups;
    fs_four weights[FS_MAX_GROUPS], coordinates[3][FS_MAX_GROUPS];
    fs_four slopes[FS_MAX_GROUPS][FS_MAX_NODES_PER_ELEMENT][3];
    fs_vector3 centre_slopes[FS_MAX_CORNERS]; // of the linear element's functions
} fs_gauss_table;

// The rule that integrates a type. That is its own, but the 8-node hexahedron with one Gauss point
// needs eight to control its hourglass modes.
const fs_gauss_table *fs_gauss_table_of(const fs_element_type *type);

// The map of the element's corners at its centre: an affine element's map everywhere.
fs_element_map fs_centre_map(const fs_mesh *mesh, fs_index element, const fs_gauss_table *table);

typedef struct {
    const fs_gauss_table *table;
    fs_four volumes[FS_MAX_GROUPS];       // that each point stands for
    fs_four inverse[FS_MAX_GROUPS][3][3]; // the gradients of the reference coordinates
    int count;                            // of functions
    fs_four gradients[FS_MAX_NODES_PER_ELEMENT][FS_MAX_GROUPS][3];
} fs_gauss_gradients;

// Sets the volumes and the inverse Jacobians alone.
void fs_map_gauss_points(const fs_mesh *mesh, fs_index element, const fs_gauss_table *table,
                         fs_gauss_gradients *at);

void fs_find_gauss_gradients(const fs_mesh *mesh, fs_index element, fs_gauss_gradients *at);

static inline double fs_gauss_volume(const fs_gauss_gradients *at)
{
    fs_four sum = at->volumes[0];
    for (int g = 1; g < at->table->groups; g++)
        sum += at->volumes[g];
    return FS_SUM_OF_FOUR(sum);
}

static inline fs_vector3 fs_gradient_at(const fs_gauss_gradients *at, int function, int point)
{
    const fs_four *gradient = at->gradients[function][point / FS_GROUP];
    const int lane = point % FS_GROUP;
    return (fs_vector3){gradient[0][lane], gradient[1][lane], gradient[2][lane]};
}
