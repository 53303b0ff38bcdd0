#include "solver/material/response.h"

#include "solver/material/hyperelasticity.h"
#include "solver/material/logarithm.h"
#include "solver/material/plasticity.h"

#include <string.h>

FS_SIMD_CLONES void fs_stress_transformation(const fs_vector3 axes[3], double matrix[6][6])
{
    FS_UNROLL
    for (int k = 0; k < FS_STRESS_COMPONENTS; k++) {
        const fs_stress column =
            k < 3 ? fs_symmetric_dyad(axes[k], axes[k])
                  : fs_symmetric_dyad(axes[k - 3], fs_scale(2, axes[(k - 2) % 3]));
        FS_UNROLL
        for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
            matrix[i][k] = column.values[i];
    }
}

// result = (matrix moduli)'
FS_SPECIALISED void transform_rows(const double matrix[restrict 6][6],
                                   const double moduli[restrict 6][6], double result[restrict 6][6])
{
    FS_UNROLL
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        fs_stress row = {0};
        FS_UNROLL
        for (int k = 0; k < FS_STRESS_COMPONENTS; k++)
            fs_stress_accumulate(&row, matrix[i][k], (const fs_stress *)moduli[k]);
        FS_UNROLL
        for (int j = 0; j < FS_STRESS_COMPONENTS; j++)
            result[j][i] = row.values[j];
    }
}

FS_SIMD_CLONES void fs_transform_moduli(const double matrix[6][6], double moduli[6][6])
{
    double half[6][6];
    transform_rows(matrix, (const double(*)[6])moduli, half);
    transform_rows(matrix, (const double(*)[6])half, moduli);
}

// `room` takes a copy if the constants change with temperature. Its expansion is then the secant
// over the rise.
static const fs_material *at_temperature(const fs_material *material, double temperature,
                                         double rise, fs_material *room)
{
    const fs_nonlinear_law *law = material->law;
    if (!law || law->young.count + law->poisson.count + law->expansion.count == 0)
        return material;
    *room = *material;
    if (law->young.count > 0)
        room->young = fs_polyline_at(law->young, temperature);
    if (law->poisson.count > 0)
        room->poisson = fs_polyline_at(law->poisson, temperature);
    if (law->expansion.count > 0) {
        const double free_at = temperature - rise,
                     now = fs_polyline_at(law->expansion, temperature),
                     change = now - fs_polyline_at(law->expansion, free_at);
        room->expansion = now + (rise != 0 ? change * (free_at - law->expansion_origin) / rise : 0);
    }
    return room;
}

fs_strain fs_free_expansion(const fs_material *material, double temperature, double rise)
{
    fs_material room;
    const fs_strain per_degree =
        fs_thermal_strain(at_temperature(material, temperature, rise, &room));
    fs_strain strain = {0};
    fs_stress_accumulate(&strain, rise, &per_degree);
    return strain;
}

void fs_set_constants_at_rest(fs_material *material)
{
    fs_material room;
    *material = *at_temperature(material, material->reference_temperature, 0, &room);
    if (!fs_is_hyperelastic(material->law))
        return;
    const fs_law_constants constants =
        fs_law_constants_at(material->law, material->reference_temperature);
    fs_response rest;
    fs_stretch(material->law->kind, &constants, (double[3]){0}, &rest);
    const double lambda = rest.moduli[0][1], mu = rest.moduli[3][3];
    material->young = mu * (3 * lambda + 2 * mu) / (lambda + mu);
    material->poisson = lambda / (2 * (lambda + mu));
}

static double trace_of(const fs_strain *strain)
{
    return strain->values[0] + strain->values[1] + strain->values[2];
}

static bool is_stretched(const fs_material *material, const fs_strained_point *point)
{
    return point->is_large && fs_is_hyperelastic(material->law);
}

// The bulk modulus of rubber acts on J - 1. That of any other material acts on ln J.
static double dilatation_from(const fs_material *material, const fs_strained_point *point,
                              double trace)
{
    const double elastic = trace - 3 * material->expansion * point->temperature_rise;
    return is_stretched(material, point) ? expm1(elastic) : elastic;
}

double fs_logarithmic_volume(const fs_strain *green)
{
    const double *e = green->values, trace = trace_of(green),
                 second = (trace * trace - fs_contract(green, green)) / 2,
                 third = e[0] * (e[1] * e[2] - e[4] * e[4]) - e[3] * (e[3] * e[2] - e[4] * e[5]) +
                         e[5] * (e[3] * e[4] - e[1] * e[5]);
    return log1p(2 * trace + 4 * second + 8 * third) / 2;
}

double fs_dilatation(const fs_material *material, const fs_strained_point *point)
{
    fs_material room;
    material = at_temperature(material, point->temperature, point->temperature_rise, &room);
    return dilatation_from(material, point,
                           point->is_large ? fs_logarithmic_volume(&point->strain)
                                           : trace_of(&point->strain));
}

static void project_pressure(const fs_material *material, const fs_strained_point *point,
                             double trace, fs_response *response)
{
    const double own = dilatation_from(material, point, trace),
                 pressure = point->projected_lambda * (point->projected_dilatation - own),
                 rate = is_stretched(material, point) ? 1 + own : 1,
                 stiffness = (is_stretched(material, point) ? pressure * rate : 0) -
                             point->projected_lambda * rate * rate;
    response->dilatation_rate = rate;
    response->energy -= pressure * (point->projected_dilatation - own) / 2;
    for (int i = 0; i < 3; i++) {
        response->stress.values[i] += pressure * rate;
        for (int j = 0; j < 3; j++)
            response->moduli[i][j] += stiffness;
    }
}

FS_SPECIALISED void respond_in_small(const fs_material *material, const fs_strained_point *point,
                                     fs_strain strain, fs_response *response)
{
    const fs_strain per_degree = fs_thermal_strain(material);
    fs_stress_accumulate(&strain, -point->temperature_rise, &per_degree);
    const fs_moduli tangent = fs_whole_tangent(material);
    FS_UNROLL
    for (int k = 0; k < 36; k++)
        response->moduli[k / 6][k % 6] = fs_modulus(&tangent, k / 6, k % 6);
    response->stress = fs_stress_from_strain(material, &strain);
    response->energy = fs_contract(&response->stress, &strain) / 2;
    if (fs_is_plastic(material->law))
        fs_yield(material, point, &strain, response);
    if (material->law && material->law->kind == FS_RAMBERG_OSGOOD) {
        const fs_law_constants constants = fs_law_constants_at(material->law, point->temperature);
        fs_soften(material, &constants, &strain, response);
    }
}

FS_SPECIALISED void respond_along_axes(const fs_material *material, const fs_strained_point *point,
                                       const fs_principal_strains *principal, fs_response *response)
{
    if (fs_is_hyperelastic(material->law)) {
        const fs_law_constants constants = fs_law_constants_at(material->law, point->temperature);
        double strains[3];
        for (int i = 0; i < 3; i++)
            strains[i] = principal->logarithms[i] - material->expansion * point->temperature_rise;
        fs_stretch(material->law->kind, &constants, strains, response);
        return;
    }
    respond_in_small(material, point, fs_logarithmic_strain(principal), response);
    const fs_vector3 *a = principal->axes, rows[3] = {{a[0].x, a[1].x, a[2].x},
                                                      {a[0].y, a[1].y, a[2].y},
                                                      {a[0].z, a[1].z, a[2].z}};
    double matrix[6][6];
    fs_stress_transformation(rows, matrix);
    response->stress = fs_map_tensor((const double(*)[6])matrix, &response->stress);
    if (!response->is_isotropic)
        fs_transform_moduli((const double(*)[6])matrix, response->moduli);
}

FS_SIMD_CLONES bool fs_respond(const fs_material *material, const fs_strained_point *point,
                               fs_response *response)
{
    fs_material room;
    material = at_temperature(material, point->temperature, point->temperature_rise, &room);
    response->flow = response->flow_error = 0;
    response->is_isotropic = !material->anisotropy;
    response->has_own_axes =
        point->is_large && (!material->has_green_strain || point->projected_lambda != 0 ||
                            (material->law && material->law->kind != FS_HOOKE));
    fs_principal_strains principal;
    double trace = trace_of(&point->strain);
    if (!response->has_own_axes) {
        respond_in_small(material, point, point->strain, response);
    } else if (fs_find_principal_strains(&point->strain, &principal)) {
        respond_along_axes(material, point, &principal, response);
        trace = principal.logarithms[0] + principal.logarithms[1] + principal.logarithms[2];
    } else {
        return false;
    }
    if (point->projected_lambda != 0)
        project_pressure(material, point, trace, response);
    if (response->has_own_axes) {
        memcpy(response->axes, principal.axes, sizeof principal.axes);
        fs_apply_chain_rule(&principal, response);
    }
    return isfinite(response->energy + response->moduli[0][0]);
}
