#include "solver/fem/solid_element.h"

#include "base/numeric/symmetric.h"

#include <string.h>

enum { MODES = FS_INCOMPATIBLE_MODES, MODE_UNKNOWNS = 3 * MODES, HEXAHEDRON_NODES = 8 };

static const fs_material *material_of(const fs_model *model, fs_index element)
{
    return &model->materials[model->element_materials[element]];
}

const fs_material *fs_centre_material(const fs_model *model, fs_index element,
                                      fs_material_room *room)
{
    const fs_material *material = material_of(model, element);
    if (!material->cylindrical)
        return material;
    double centre[FS_MAX_CORNERS];
    fs_basis basis;
    fs_centre_point(fs_element_type_of(model->mesh, element), centre);
    fs_basis_at(fs_element_type_of(model->mesh, element), centre, &basis);
    return fs_material_at(material, fs_element_position(model->mesh, element, basis.values), room);
}

// An element whose strain is constant, or that has one Gauss point, has one material.
const fs_material *fs_gauss_material(const fs_model *model, fs_index element,
                                     const fs_gauss_table *table, int point, fs_material_room *room)
{
    const fs_material *material = material_of(model, element);
    if (!material->cylindrical)
        return material;
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    if (type->id == FS_TET4 || type->gauss.count == 1)
        return fs_centre_material(model, element, room);
    const double *values = table->type->gauss.points[point].basis.values;
    return fs_material_at(material, fs_element_position(model->mesh, element, values), room);
}

// The integral of a function's gradient, times a weight at each point.
FS_SPECIALISED fs_vector3 weighted_gradient(const fs_gauss_gradients *at, int function,
                                            const fs_four weights[])
{
    fs_four x = {0}, y = {0}, z = {0};
    for (int g = 0; g < at->table->groups; g++) {
        fs_four weight = at->volumes[g];
        if (weights)
            weight *= weights[g];
        x += weight * at->gradients[function][g][0];
        y += weight * at->gradients[function][g][1];
        z += weight * at->gradients[function][g][2];
    }
    return (fs_vector3){FS_SUM_OF_FOUR(x), FS_SUM_OF_FOUR(y), FS_SUM_OF_FOUR(z)};
}

// The hourglass functions h are yz, zx, xy and xyz in the reference coordinates. A node's function
// has its mean gradient b, and the amplitude h(node) / 8 - b . (that of the positions) of each.
FS_SPECIALISED void assume_strain(const fs_mesh *mesh, fs_index element,
                                  const fs_element_map *centre, fs_gauss_gradients *at)
{
    const fs_index *nodes = fs_element_nodes(mesh, element);
    double signs[HEXAHEDRON_NODES][4];
    fs_vector3 warping[4] = {0}, means[HEXAHEDRON_NODES];
    const double volume = fs_gauss_volume(at);
    for (int a = 0; a < HEXAHEDRON_NODES; a++) {
        const fs_vector3 c = at->table->type->coordinates[a],
                         x = fs_subtract(mesh->positions[nodes[a]], mesh->positions[nodes[0]]);
        const double own[4] = {c.y * c.z / 8, c.z * c.x / 8, c.x * c.y / 8, c.x * c.y * c.z / 8};
        for (int k = 0; k < 4; k++)
            warping[k] = fs_add_scaled(warping[k], signs[a][k] = own[k], x);
        means[a] = fs_scale(1 / volume, weighted_gradient(at, a, NULL));
    }
    for (int a = 0; a < HEXAHEDRON_NODES; a++) {
        double h[4];
        for (int k = 0; k < 4; k++)
            h[k] = signs[a][k] - fs_dot(means[a], warping[k]);
        for (int g = 0; g < at->table->groups; g++) {
            const fs_four x = at->table->coordinates[0][g], y = at->table->coordinates[1][g],
                          z = at->table->coordinates[2][g];
            const fs_four slope[3] = {h[1] * z + h[2] * y + h[3] * (y * z),
                                      h[2] * x + h[0] * z + h[3] * (z * x),
                                      h[0] * y + h[1] * x + h[3] * (x * y)};
            FS_UNROLL
            for (int j = 0; j < 3; j++)
                at->gradients[a][g][j] = fs_component(means[a], j) +
                                         slope[0] * fs_component(centre->gradients[1], j) +
                                         slope[1] * fs_component(centre->gradients[2], j) +
                                         slope[2] * fs_component(centre->gradients[3], j);
        }
    }
    for (int g = 0; g < at->table->groups; g++)
        at->volumes[g] = volume * at->table->weights[g];
}

// A mode is the square of a reference coordinate. With the map of the centre, and divided by the
// point's volume, its gradient has the mean zero: so a uniform stress does no work on it.
FS_SPECIALISED void add_modes(const fs_mesh *mesh, fs_index element, fs_solid_element *solid)
{
    fs_gauss_gradients *at = &solid->at;
    const fs_element_map centre = fs_centre_map(mesh, element, at->table);
    if (solid->has_assumed_strain && mesh->curved[element])
        assume_strain(mesh, element, &centre, at);
    for (int g = 0; g < at->table->groups; g++) {
        const fs_four ratio = centre.volume * at->table->weights[g] / at->volumes[g];
        FS_UNROLL
        for (int k = 0; k < 3 * MODES; k++)
            at->gradients[at->count + k / 3][g][k % 3] =
                ratio * at->table->coordinates[k / 3][g] *
                fs_component(centre.gradients[1 + k / 3], k % 3);
    }
}

FS_SPECIALISED double inner_product(const fs_gauss_gradients *at, const fs_four a[],
                                    const fs_four b[])
{
    fs_four sum = {0};
    for (int g = 0; g < at->table->groups; g++)
        sum += at->volumes[g] * a[g] * b[g];
    return FS_SUM_OF_FOUR(sum);
}

// Gram and Schmidt's method, on 1 and the reference coordinates.
static void find_pressure_functions(fs_solid_element *solid)
{
    const fs_gauss_gradients *at = &solid->at;
    const int groups = at->table->groups;
    for (int k = 0; k < solid->pressure_count; k++) {
        fs_four *own = solid->pressures[k];
        for (int g = 0; g < groups; g++)
            own[g] = k == 0 ? (fs_four){1, 1, 1, 1} : at->table->coordinates[k - 1][g];
        for (int earlier = 0; earlier < k; earlier++) {
            const double overlap = inner_product(at, own, solid->pressures[earlier]);
            for (int g = 0; g < groups; g++)
                own[g] -= overlap * solid->pressures[earlier][g];
        }
        const double factor = 1 / sqrt(inner_product(at, own, own));
        for (int g = 0; g < groups; g++)
            own[g] *= factor;
    }
}

FS_SIMD_CLONES void fs_open_solid_element(const fs_model *model, fs_index element,
                                          fs_solid_element *solid)
{
    const fs_element_type *type = fs_element_type_of(model->mesh, element);
    const fs_material *material = solid->materials[0] = material_of(model, element);
    fs_find_gauss_gradients(model->mesh, element, &solid->at);
    solid->has_assumed_strain = fs_has_assumed_strain(model, type);
    solid->has_turning_axes =
        material->cylindrical && material->anisotropy && !solid->has_assumed_strain;
    if (solid->has_assumed_strain)
        solid->materials[0] = fs_centre_material(model, element, solid->rooms);
    for (int q = 0; solid->has_turning_axes && q < solid->at.table->count; q++)
        solid->materials[q] =
            fs_gauss_material(model, element, solid->at.table, q, &solid->rooms[q]);

    solid->mode_count = fs_has_incompatible_modes(type) ? MODES : 0;
    if (solid->mode_count > 0)
        add_modes(model->mesh, element, solid);
    solid->pressure_count =
        fs_projects_pressure(material) && !solid->has_assumed_strain ? fs_pressure_count(type) : 0;
    if (solid->pressure_count > 0)
        find_pressure_functions(solid);
    solid->hourglass.count = 0;
    if (fs_hourglass_mode_count(type) > 0 && fs_needs_hourglass_control(model, element))
        fs_find_hourglass_control(model, element, &solid->at, &solid->hourglass);
}

static void turning_block(const fs_solid_element *solid, int i, int j, double block[9])
{
    memset(block, 0, 9 * sizeof *block);
    for (int q = 0; q < solid->at.table->count; q++) {
        const fs_moduli tangent = fs_tangent_of(solid->materials[q]);
        const fs_vector3 a = fs_scale(FS_AT_POINT(solid->at.volumes, q),
                                      fs_gradient_at(&solid->at, i, q)),
                         b = fs_gradient_at(&solid->at, j, q);
        double dyad[9], own[9];
        for (int k = 0; k < 9; k++)
            dyad[k] = fs_component(a, k / 3) * fs_component(b, k % 3);
        fs_tangent_block(&tangent, dyad, own);
        for (int k = 0; k < 9; k++)
            block[k] += own[k];
    }
}

// The stiffness between two functions.
FS_SPECIALISED void find_block(const fs_solid_element *solid, const fs_moduli *tangent, int i,
                               int j, double block[9])
{
    if (solid->has_turning_axes) {
        turning_block(solid, i, j, block);
        return;
    }
    const fs_gauss_gradients *at = &solid->at;
    fs_four sums[9];
    fs_clear_fours(9, sums);
    for (int g = 0; g < at->table->groups; g++) {
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            sums[k] += at->volumes[g] * at->gradients[i][g][k / 3] * at->gradients[j][g][k % 3];
    }
    double dyad[9];
    FS_UNROLL
    for (int k = 0; k < 9; k++)
        dyad[k] = FS_SUM_OF_FOUR(sums[k]);
    fs_tangent_block(tangent, dyad, block);
    for (int p = 0; p < solid->pressure_count; p++) {
        const fs_vector3 a = weighted_gradient(at, i, solid->pressures[p]),
                         b = weighted_gradient(at, j, solid->pressures[p]);
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            block[k] += tangent->projected_lambda * fs_component(a, k / 3) * fs_component(b, k % 3);
    }
}

// The stiffness among `count` functions from the first on, in rows of the given length.
FS_SPECIALISED void find_matrix(const fs_solid_element *solid, int first, int count, int length,
                                double matrix[])
{
    const fs_moduli tangent = fs_tangent_of(solid->materials[0]);
    for (int i = 0; i < count; i++)
        for (int j = 0; j <= i; j++) {
            double block[9];
            find_block(solid, &tangent, first + i, first + j, block);
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                matrix[(3 * i + k / 3) * length + 3 * j + k % 3] =
                    matrix[(3 * j + k % 3) * length + 3 * i + k / 3] = block[k];
        }
}

// Gaussian elimination of the last unknowns of a square matrix, down to `kept` of them.
FS_SPECIALISED void eliminate(int size, int kept, double matrix[], double right_side[])
{
    for (int pivot = size - 1; pivot >= kept; pivot--) {
        const double *row = matrix + (size_t)pivot * size, inverse = 1 / row[pivot];
        for (int i = 0; i < pivot; i++) {
            const double factor = inverse * matrix[i * size + pivot];
            for (int j = 0; j < pivot; j++)
                matrix[i * size + j] -= factor * row[j];
            if (right_side)
                right_side[i] -= factor * right_side[pivot];
        }
    }
}

FS_SIMD_CLONES void fs_solid_matrix(const fs_solid_element *solid, double matrix[])
{
    enum { MOST = 3 * FS_MAX_NODES_PER_ELEMENT };
    const int kept = 3 * solid->at.count, size = kept + 3 * solid->mode_count;
    double whole[MOST * MOST];
    find_matrix(solid, 0, size / 3, size, whole);
    eliminate(size, kept, whole, NULL);
    for (size_t i = 0; i < (size_t)kept; i++)
        memcpy(matrix + i * kept, whole + i * size, kept * sizeof *matrix);
}

// The points' gradients gain those of some functions with these amplitudes.
FS_SPECIALISED void add_gradients(const fs_gauss_gradients *at, int first, int count,
                                  const fs_vector3 amplitudes[], bool is_first,
                                  fs_material_point points[])
{
    for (int g = 0; g < at->table->groups; g++) {
        fs_four sums[9];
        fs_clear_fours(9, sums);
        for (int a = 0; a < count; a++) {
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                sums[k] += fs_component(amplitudes[a], k / 3) * at->gradients[first + a][g][k % 3];
        }
        for (int lane = 0; lane < FS_MIN(FS_GROUP, at->table->count - g * FS_GROUP); lane++) {
            double(*gradient)[3] = points[g * FS_GROUP + lane].gradient;
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                gradient[k / 3][k % 3] =
                    is_first ? sums[k][lane] : gradient[k / 3][k % 3] + sums[k][lane];
        }
    }
}

FS_SPECIALISED void add_strains(int count, double factor, const fs_strain strains[],
                                fs_material_point points[])
{
    for (int q = 0; q < count; q++) {
        FS_UNROLL
        for (int k = 0; k < 9; k++)
            points[q].gradient[k / 3][k % 3] += factor * strains[q].values[FS_VOIGT[k / 3][k % 3]];
    }
}

// Replaces the dilatation by its projection, for the part of lambda that asks for it.
static void project_pressure(const fs_solid_element *solid, fs_solid_state *state)
{
    const fs_gauss_gradients *at = &solid->at;
    const double lambda = fs_tangent_of(solid->materials[0]).projected_lambda;
    fs_four rest[FS_MAX_GROUPS] = {0};
    for (int q = 0; q < at->table->count; q++) {
        const fs_strain strain = fs_elastic_strain(solid->materials[0], &state->points[q]);
        FS_AT_POINT(rest, q) = strain.values[0] + strain.values[1] + strain.values[2];
    }
    for (int p = 0; p < solid->pressure_count; p++) {
        const double amplitude = inner_product(at, rest, solid->pressures[p]);
        for (int g = 0; g < at->table->groups; g++)
            rest[g] -= amplitude * solid->pressures[p][g];
    }
    for (int q = 0; q < at->table->count; q++)
        for (int i = 0; i < 3; i++)
            state->stresses[q].values[i] -= lambda * FS_AT_POINT(rest, q);
}

FS_SPECIALISED void apply_law(const fs_solid_element *solid, fs_solid_state *state)
{
    const int count = solid->at.table->count;
    const fs_material uniform = *solid->materials[0]; // a copy, whose constants stay in registers
    if (solid->has_turning_axes)
        for (int q = 0; q < count; q++)
            state->stresses[q] = fs_material_stress(solid->materials[q], &state->points[q]);
    else
        for (int q = 0; q < count; q++)
            state->stresses[q] = fs_material_stress(&uniform, &state->points[q]);
    if (solid->pressure_count > 0)
        project_pressure(solid, state);
}

FS_SPECIALISED void integrate_forces(const fs_gauss_gradients *at, int first, int count,
                                     const fs_stress stresses[], fs_vector3 forces[])
{
    fs_four weighted[FS_MAX_GROUPS][FS_STRESS_COMPONENTS];
    fs_weigh_stresses(at, stresses, weighted);
    for (int a = 0; a < count; a++) {
        fs_four sums[3];
        fs_clear_fours(3, sums);
        for (int g = 0; g < at->table->groups; g++) {
            FS_UNROLL
            for (int k = 0; k < 9; k++)
                sums[k / 3] +=
                    weighted[g][FS_VOIGT[k / 3][k % 3]] * at->gradients[first + a][g][k % 3];
        }
        forces[a] =
            (fs_vector3){FS_SUM_OF_FOUR(sums[0]), FS_SUM_OF_FOUR(sums[1]), FS_SUM_OF_FOUR(sums[2])};
    }
}

// Gives the modes the amplitudes that leave no force on them.
FS_SPECIALISED void relax_modes(const fs_solid_element *solid, fs_solid_state *state)
{
    enum { SIZE = MODE_UNKNOWNS };
    const fs_gauss_gradients *at = &solid->at;
    fs_vector3 amplitudes[MODES];
    double matrix[SIZE * SIZE], *x = (double *)amplitudes;
    integrate_forces(at, at->count, MODES, state->stresses, amplitudes);
    find_matrix(solid, at->count, MODES, SIZE, matrix);
    eliminate(SIZE, 1, matrix, x);
    for (int i = 0; i < SIZE; i++) {
        for (int j = 0; j < i; j++)
            x[i] += matrix[i * SIZE + j] * x[j];
        x[i] /= -matrix[i * SIZE + i];
    }
    add_gradients(at, at->count, MODES, amplitudes, false, state->points);
    apply_law(solid, state);
}

// Hadamard's transform: from values at the eight Gauss points to eight times their parts that have
// the signs of 1, x, y, xy, z, zx, yz and xyz; or back. It takes two components at a time.
FS_SPECIALISED void transform(bool is_back, const fs_stress from[], fs_stress to[])
{
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    FS_UNROLL
    for (int c = 0; c < FS_STRESS_COMPONENTS; c += 2) {
        pair values[HEXAHEDRON_NODES];
        FS_UNROLL
        for (int m = 0; m < HEXAHEDRON_NODES; m++)
            values[m] = *(const pair *)&from[m].values[c];
        FS_UNROLL
        for (int k = 0; k < 3 * HEXAHEDRON_NODES; k++) {
            const int bit = 1 << k / HEXAHEDRON_NODES, m = k % HEXAHEDRON_NODES;
            if (m & bit)
                continue;
            const pair low = values[m], high = values[m | bit];
            values[m] = low + (is_back ? -1.0 : 1.0) * high;
            values[m | bit] = high + (is_back ? 1.0 : -1.0) * low;
        }
        FS_UNROLL
        for (int m = 0; m < HEXAHEDRON_NODES; m++)
            *(pair *)&to[m].values[c] = values[m];
    }
}

// The strain sym(a n') that cancels the stress's traction on n.
FS_SPECIALISED fs_strain free_traction(const fs_moduli *tangent, fs_vector3 n,
                                       const fs_stress *stress)
{
    const double compliance = 1 / tangent->mu;
    const fs_vector3 m = fs_scale(compliance, n);
    const double dyad[9] = {m.x * n.x, m.x * n.y, m.x * n.z, m.y * n.x, m.y * n.y,
                            m.y * n.z, m.z * n.x, m.z * n.y, m.z * n.z};
    double k[9];
    fs_tangent_block(tangent, dyad, k);
    const fs_vector3 a = {k[0], k[1], k[2]}, b = {k[3], k[4], k[5]}, c = {k[6], k[7], k[8]},
                     cofactors[3] = {fs_cross(b, c), fs_cross(c, a), fs_cross(a, b)};
    return fs_symmetric_dyad(fs_rows_times(cofactors, fs_traction(stress, m)),
                             fs_scale(-1 / fs_dot(a, cofactors[0]), n));
}

// The strain without a part along t that leaves the stress uniaxial along t.
FS_SPECIALISED fs_strain leave_uniaxial(const fs_material *material, fs_vector3 t,
                                        const fs_stress *stress)
{
    const fs_stress along = fs_symmetric_dyad(t, t);
    const fs_strain unit = fs_strain_from_stress(material, &along);
    const double size = fs_contract(stress, &unit) / fs_contract(&along, &unit);
    fs_stress change;
    FS_UNROLL
    for (int c = 0; c < FS_STRESS_COMPONENTS; c++)
        change.values[c] = size * along.values[c] - stress->values[c];
    return fs_strain_from_stress(material, &change);
}

// With assumed strain the modes are orthogonal, and each frees one part of the stress. The part
// that grows with a coordinate keeps no traction across it. That which grows with the other two
// keeps only the stress along its tangent, and that which grows with all three vanishes.
FS_SPECIALISED void relax_assumed_strain(const fs_solid_element *solid, fs_solid_state *state)
{
    const fs_material material = *solid->materials[0];
    const fs_moduli tangent = fs_whole_tangent(&material);
    fs_stress parts[HEXAHEDRON_NODES];
    fs_strain gains[HEXAHEDRON_NODES];
    transform(false, state->stresses, parts);
    fs_vector3 normals[3];
    FS_UNROLL
    for (int k = 0; k < 3; k++) {
        const fs_vector3 gradient = fs_gradient_at(&solid->at, HEXAHEDRON_NODES + k, 0);
        normals[k] = fs_scale(1 / fs_length(gradient), gradient);
    }
    FS_UNROLL
    for (int k = 0; k < 3; k++) {
        gains[1 << k] = free_traction(&tangent, normals[k], &parts[1 << k]);
        gains[7 - (1 << k)] = leave_uniaxial(
            &material, fs_cross(normals[(k + 1) % 3], normals[(k + 2) % 3]), &parts[7 - (1 << k)]);
    }
    const fs_strain last = fs_strain_from_stress(&material, &parts[7]);
    gains[0] = gains[7] = (fs_strain){0};
    fs_stress_accumulate(&gains[7], -1, &last);
    transform(true, gains, gains);
    add_strains(HEXAHEDRON_NODES, 1.0 / HEXAHEDRON_NODES, gains, state->points);
    apply_law(solid, state);
}

FS_SIMD_CLONES void fs_find_solid_stress(const fs_solid_element *solid, const fs_strain added[],
                                         fs_solid_state *state)
{
    const fs_gauss_gradients *at = &solid->at;
    add_gradients(at, 1, at->count - 1, state->displacements + 1, true, state->points);
    if (added)
        add_strains(at->table->count, 1, added, state->points);
    apply_law(solid, state);
    if (solid->has_assumed_strain)
        relax_assumed_strain(solid, state);
    else if (solid->mode_count > 0)
        relax_modes(solid, state);
}

static double hourglass_amplitude(const fs_solid_element *solid, const fs_solid_state *state,
                                  int mode)
{
    double amplitude = 0;
    for (int a = 1; a < solid->at.count; a++)
        amplitude += fs_dot(solid->hourglass.factors[mode][a], state->displacements[a]);
    return amplitude;
}

FS_SIMD_CLONES void fs_integrate_stress(const fs_gauss_gradients *at, const fs_stress stresses[],
                                        fs_vector3 forces[])
{
    integrate_forces(at, 0, at->count, stresses, forces);
}

void fs_solid_forces(const fs_solid_element *solid, const fs_solid_state *state,
                     fs_vector3 forces[])
{
    fs_integrate_stress(&solid->at, state->stresses, forces);
    for (int mode = 0; mode < solid->hourglass.count; mode++) {
        const double amplitude = hourglass_amplitude(solid, state, mode);
        for (int a = 0; a < solid->at.count; a++)
            forces[a] = fs_add_scaled(forces[a], amplitude, solid->hourglass.factors[mode][a]);
    }
}

double fs_solid_energy(const fs_solid_element *solid, const fs_solid_state *state)
{
    double work = 0;
    for (int q = 0; q < solid->at.table->count; q++) {
        const fs_strain strain = fs_elastic_strain(fs_solid_material(solid, q), &state->points[q]);
        work += FS_AT_POINT(solid->at.volumes, q) * fs_contract(&state->stresses[q], &strain);
    }
    for (int mode = 0; mode < solid->hourglass.count; mode++)
        work += pow(hourglass_amplitude(solid, state, mode), 2);
    return work / 2;
}
