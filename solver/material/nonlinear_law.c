#include "solver/material/nonlinear_law.h"

#include "base/lists.h"

#include <math.h>
#include <stdlib.h>

// Each further layer keeps a plastic strain at every Gauss point.
enum { MOST_LAYERS = 32 };

fs_law_constants fs_law_constants_at(const fs_nonlinear_law *law, double temperature)
{
    enum { WIDTH = sizeof(fs_law_constants) / sizeof(double) };
    if (law->constant_count == 1)
        return *law->constants;
    const fs_table_place place =
        fs_place_among(law->constant_count, law->constant_temperatures, temperature);
    fs_law_constants constants;
    for (int k = 0; k < WIDTH; k++)
        ((double *)&constants)[k] =
            fs_value_at_place((const double *)law->constants, WIDTH, k, place);
    return constants;
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static int sort_distinct(double numbers[], int count)
{
    qsort(numbers, (size_t)count, sizeof *numbers, compare_numbers);
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (kept == 0 || numbers[i] > numbers[kept - 1])
            numbers[kept++] = numbers[i];
    return kept;
}

static double stress_on(fs_hardening_curves given, double temperature, double strain)
{
    const fs_table_place place = given.count > 1
                                     ? fs_place_among(given.count, given.temperatures, temperature)
                                     : (fs_table_place){0};
    const double first = fs_polyline_at(given.curves[place.first], strain);
    return first + place.share * (fs_polyline_at(given.curves[place.second], strain) - first);
}

static bool is_concave(const fs_hardening *table)
{
    for (const double *row = table->shifts;
         row < table->shifts + (size_t)table->temperature_count * table->count;
         row += table->count) {
        double last = INFINITY;
        for (int k = 1; k < table->count; k++) {
            const double slope =
                (row[k] - row[k - 1]) / (table->strains[k] - table->strains[k - 1]);
            if (slope < 0 || slope > last * (1 + 1e-9))
                return false;
            last = slope;
        }
    }
    return true;
}

static fs_status tabulate(fs_pool *pool, fs_nonlinear_law *law, fs_error *error)
{
    const fs_hardening_curves both[] = {law->isotropic, law->kinematic};
    int count = 0, rows = 0;
    for (int b = 0; b < 2; b++)
        for (int t = 0; t < both[b].count; t++)
            count += both[b].curves[t].count;
    double *strains = FS_NEW(pool, double, count),
           *temperatures = FS_NEW(pool, double, both[0].count + both[1].count);
    FS_CHECK_MEMORY(pool, error);
    count = 0;
    for (int b = 0; b < 2; b++)
        for (int t = 0; t < both[b].count; t++) {
            for (int k = 0; k < both[b].curves[t].count; k++)
                strains[count++] = both[b].curves[t].abscissae[k];
            if (both[b].count > 1)
                temperatures[rows++] = both[b].temperatures[t];
        }
    count = sort_distinct(strains, count);
    rows = sort_distinct(temperatures, FS_MAX(rows, 1));

    double *radii = FS_NEW(pool, double, (size_t)rows *count),
           *shifts = law->kinematic.count > 0 ? FS_NEW(pool, double, (size_t)rows *count) : NULL;
    FS_CHECK_MEMORY(pool, error);
    for (int k = 0; k < rows * count; k++) {
        const double temperature = temperatures[k / count], strain = strains[k % count];
        radii[k] = law->isotropic.count > 0 ? stress_on(law->isotropic, temperature, strain)
                                            : stress_on(law->kinematic, temperature, 0);
        if (shifts)
            shifts[k] = stress_on(law->kinematic, temperature, strain) -
                        stress_on(law->kinematic, temperature, 0);
    }
    law->hardening = (fs_hardening){count, rows, strains, temperatures, radii, shifts};
    for (int k = 1; k < rows * count; k++)
        if (k % count > 0 && (radii[k] > radii[k - 1] || (shifts && shifts[k] > shifts[k - 1])))
            law->hardening.level_from = fmax(law->hardening.level_from, strains[k % count]);
    law->hardening.has_layers =
        shifts && law->isotropic.count == 0 && count <= MOST_LAYERS && is_concave(&law->hardening);
    return FS_OK;
}

static fs_status check_curve(fs_polyline curve, const char *material, fs_location where,
                             fs_error *error)
{
    if (curve.count == 0 || curve.abscissae[0] != 0)
        return FS_REJECT(
            error, where,
            "the plastic curve of material \"%s\" does not start at a plastic strain "
            "of 0\nGive pairs of true stress and plastic strain, from the yield stress "
            "on. Plastic strain is the total strain less stress over Young's modulus.",
            material);
    for (int k = 0; k < curve.count; k++) {
        if (k > 0 && !(curve.abscissae[k] > curve.abscissae[k - 1]))
            return FS_REJECT(error, where,
                             "in the plastic curve of material \"%s\", the strain %g follows %g\n"
                             "List the points by rising plastic strain.",
                             material, curve.abscissae[k], curve.abscissae[k - 1]);
        if (!(curve.values[k] > 0))
            return FS_REJECT(error, where,
                             "the plastic curve of material \"%s\" has the stress %g\nGive each "
                             "point as a stress above 0, and then its plastic strain.",
                             material, curve.values[k]);
    }
    return FS_OK;
}

static fs_status check_constants(const fs_nonlinear_law *law, const fs_law_constants *c,
                                 const char *material, fs_location where, fs_error *error)
{
    if (law->kind == FS_RAMBERG_OSGOOD)
        return c->yield > 0 && c->exponent >= 1 && c->offset >= 0
                   ? FS_OK
                   : FS_REJECT(
                         error, where,
                         "material \"%s\" has no valid Ramberg-Osgood curve\nThe yield stress "
                         "must be above 0, the exponent at least 1, and the offset not "
                         "negative.",
                         material);
    double shear = 2 * (c->c[1][0] + c->c[0][1]);
    for (int i = 0; i < FS_MAX_LAW_TERMS; i++) {
        shear += c->mu[i];
        if (law->kind >= FS_OGDEN && c->mu[i] != 0 && c->alpha[i] == 0)
            return FS_REJECT(error, where,
                             "term %d of material \"%s\" has alpha = 0\nGive it another exponent.",
                             i + 1, material);
        if (c->d[i] < 0 || (i == 0 && c->d[0] == 0 && law->kind != FS_HYPERFOAM))
            return FS_REJECT(error, where,
                             "material \"%s\" has d%d = %g\nGive a value above 0: the bulk modulus "
                             "is 2 / d1.",
                             material, i + 1, c->d[i]);
        if (c->poisson[i] <= -1 || c->poisson[i] >= 0.5)
            return FS_REJECT(error, where,
                             "term %d of material \"%s\" has a Poisson's ratio of %g\nIt must lie "
                             "above -1 and below 0.5.",
                             i + 1, material, c->poisson[i]);
    }
    if (law->kind == FS_ARRUDA_BOYCE && !(c->locking_stretch > 1))
        return FS_REJECT(error, where,
                         "material \"%s\" locks at a stretch of %g\nGive one above 1.", material,
                         c->locking_stretch);
    if (!(shear > 0))
        return FS_REJECT(error, where,
                         "the constants of material \"%s\" give it a shear modulus of %g\nIt must "
                         "be above 0. Check their signs and their order.",
                         material, shear);
    return FS_OK;
}

static fs_status check_elasticity(const fs_nonlinear_law *law, const char *material,
                                  fs_location where, fs_error *error)
{
    for (int k = 0; k < law->young.count; k++)
        if (!(law->young.values[k] > 0))
            return FS_REJECT(error, where,
                             "material \"%s\" has young = %g at a temperature of %g\nYoung's "
                             "modulus must be above 0.",
                             material, law->young.values[k], law->young.abscissae[k]);
    for (int k = 0; k < law->poisson.count; k++)
        if (law->poisson.values[k] <= -1 || law->poisson.values[k] >= 0.5)
            return FS_REJECT(error, where,
                             "material \"%s\" has poisson = %g at a temperature of %g\nPoisson's "
                             "ratio must lie above -1 and below 0.5.",
                             material, law->poisson.values[k], law->poisson.abscissae[k]);
    return FS_OK;
}

fs_status fs_prepare_law(fs_pool *pool, const fs_nonlinear_law *given, const char *material,
                         fs_location where, const fs_nonlinear_law **law, fs_error *error)
{
    FS_TRY(check_elasticity(given, material, where, error));
    for (int t = 0; t < given->constant_count; t++)
        FS_TRY(check_constants(given, &given->constants[t], material, where, error));
    for (int t = 0; t < given->isotropic.count; t++)
        FS_TRY(check_curve(given->isotropic.curves[t], material, where, error));
    for (int t = 0; t < given->kinematic.count; t++)
        FS_TRY(check_curve(given->kinematic.curves[t], material, where, error));
    fs_nonlinear_law *copy = FS_NEW(pool, fs_nonlinear_law, 1);
    FS_CHECK_MEMORY(pool, error);
    *copy = *given;
    *law = copy;
    return fs_is_plastic(copy) ? tabulate(pool, copy, error) : FS_OK;
}
