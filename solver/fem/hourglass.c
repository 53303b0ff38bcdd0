#include "solver/fem/hourglass.h"

#include <string.h>

// A neighbour with less than this share of the element's modulus does not restrain it.
static const double SOFTEST_NEIGHBOUR = 0.1;

static const fs_material *material_of(const fs_model *model, fs_index element)
{
    return &model->materials[model->element_materials[element]];
}

// The reference axis that a side lies across.
static int axis_of_side(const fs_element_type *type, int side)
{
    fs_vector3 sum = {0};
    for (int a = 0; a < type->sides[side].corner_count; a++)
        sum = fs_add(sum, type->coordinates[type->sides[side].nodes[a]]);
    return sum.z != 0 ? 2 : sum.y != 0;
}

// Wedges can twist together in a column, but not side by side.
bool fs_needs_hourglass_control(const fs_model *model, fs_index element)
{
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    const double least = SOFTEST_NEIGHBOUR * material_of(model, element)->young;
    bool is_joined[3] = {false, false, false};
    for (int side = 0; side < type->side_count; side++) {
        const fs_index other = model->mesh->neighbours[element][side];
        if (other >= 0 && material_of(model, other)->young >= least)
            is_joined[axis_of_side(type, side)] = true;
    }
    if (type->id == FS_WEDGE6_REDUCED)
        return !is_joined[0] && !is_joined[1];
    return is_joined[0] + is_joined[1] + is_joined[2] < 2;
}

typedef struct {
    const fs_element_type *type;
    fs_vector3 offsets[FS_MAX_NODES_PER_ELEMENT], mean_gradients[FS_MAX_NODES_PER_ELEMENT];
    fs_vector3 tangents[3]; // at the centre, along the reference coordinates
    double stiffness;       // shear modulus times volume
} element_shape;

// Adds the functional: direction . (the sum of pattern[a] u[a]), where u is the displacement less
// the linear field of its mean gradient.
static void add_pattern(const element_shape *shape, const double pattern[], fs_vector3 direction,
                        fs_vector3 factor[])
{
    fs_vector3 of_positions = {0};
    for (int a = 0; a < shape->type->node_count; a++)
        of_positions = fs_add_scaled(of_positions, pattern[a], shape->offsets[a]);
    for (int a = 0; a < shape->type->node_count; a++)
        factor[a] = fs_add_scaled(
            factor[a], pattern[a] - fs_dot(shape->mean_gradients[a], of_positions), direction);
}

// The pattern that gives a field's amplitude of x_i (3 x_j^2 - 1), or of that times x_k.
static void cubic_pattern(const fs_element_type *type, int i, int j, bool is_odd, double pattern[])
{
    for (int a = 0; a < type->node_count; a++) {
        const fs_vector3 c = type->coordinates[a];
        const double across = fs_component(c, 3 - i - j),
                     bulge = a < type->corner_count ? 0.5 : -(fs_component(c, j) == 0);
        pattern[a] = bulge * fs_component(c, i) * (is_odd ? across : 1) / 12;
    }
}

// Along the tangents t, the modes are u . t_i = x_i (3 x_j^2 - 1) and u . t_j = -x_j (3 x_i^2 - 1),
// and the same times x_k. Their strains are (3 x^2 - 1) / t^2, whose square has the mean 0.8 / t^4.
static void control_hexahedron(const element_shape *shape, int mode, fs_vector3 factor[])
{
    const int axes[2] = {(mode + 1) % 3, (mode + 2) % 3};
    const bool is_odd = mode >= 3;
    double squares[2], pattern[FS_MAX_NODES_PER_ELEMENT];
    for (int side = 0; side < 2; side++)
        squares[side] = fs_dot(shape->tangents[axes[side]], shape->tangents[axes[side]]);
    const double size = sqrt(1.6 * shape->stiffness / (is_odd ? 3 : 1));
    for (int side = 0; side < 2; side++) {
        const double share = squares[1 - side] / hypot(squares[0], squares[1]) / squares[side];
        cubic_pattern(shape->type, axes[side], axes[1 - side], is_odd, pattern);
        add_pattern(shape, pattern,
                    fs_scale((side ? -size : size) * share, shape->tangents[axes[side]]), factor);
    }
}

// The mode is a twist of one triangle against the other, which the triangle's polar moment resists.
static void control_wedge(const element_shape *shape, fs_vector3 factor[])
{
    const fs_vector3 *t = shape->tangents, third = fs_subtract(t[1], t[0]);
    const double gyration = (fs_dot(t[0], t[0]) + fs_dot(t[1], t[1]) + fs_dot(third, third)) / 36,
                 size =
                     sqrt(shape->stiffness * gyration) / (2 * fs_dot(fs_cross(t[0], t[1]), t[2]));
    add_pattern(shape, (double[]){0.5, -0.5, 0, -0.5, 0.5, 0}, fs_scale(size, t[1]), factor);
    add_pattern(shape, (double[]){0.5, 0, -0.5, -0.5, 0, 0.5}, fs_scale(-size, t[0]), factor);
}

static double least_shear_modulus(const fs_material *material)
{
    if (!material->anisotropy)
        return fs_lame_mu(material);
    const double(*c)[6] = material->anisotropy->compliance;
    return 1 / fmax(c[3][3], fmax(c[4][4], c[5][5]));
}

void fs_find_hourglass_control(const fs_model *model, fs_index element,
                               const fs_gauss_gradients *at, fs_hourglass_control *control)
{
    const fs_mesh *mesh = model->mesh;
    const fs_index *nodes = fs_element_nodes(mesh, element);
    const double volume = fs_gauss_volume(at);
    element_shape shape = {at->table->type,
                           .stiffness = least_shear_modulus(material_of(model, element)) * volume};
    for (int a = 0; a < at->count; a++) {
        shape.offsets[a] = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        for (int q = 0; q < at->table->count; q++)
            shape.mean_gradients[a] =
                fs_add_scaled(shape.mean_gradients[a], FS_AT_POINT(at->volumes, q) / volume,
                              fs_gradient_at(at, a, q));
        for (int k = 0; k < 3 && a < shape.type->corner_count; k++)
            shape.tangents[k] = fs_add_scaled(
                shape.tangents[k], fs_component(at->table->centre_slopes[a], k), shape.offsets[a]);
    }
    memset(control, 0, sizeof *control);
    control->count = fs_hourglass_mode_count(shape.type);
    if (shape.type->id == FS_WEDGE6_REDUCED)
        control_wedge(&shape, control->factors[0]);
    else
        for (int mode = 0; mode < control->count; mode++)
            control_hexahedron(&shape, mode, control->factors[mode]);
}
