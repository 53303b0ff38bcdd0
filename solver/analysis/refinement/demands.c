#include "solver/analysis/refinement/demands.h"

#include <stdio.h>

// A pass aims below the tolerance, since a further one for the few places that miss costs more.
static const double AIM = 0.7;

// Estimates from a coarse mesh do not reach further than the first; the second halves some edge.
static const double LEAST_FACTOR = 0.25, MOST_FACTOR = 0.9;

// As a share of the accuracy.
static const double FINEST_TOLERANCE = 0.125;

// A change is evidence once the estimate has fallen by the first ratio. The second is Roache's
// factor of safety. Two meshes may agree by chance, so the last share of the estimate stays.
static const double TELLING_RATIO = 1.3, COVERAGE_OF_CHANGE = 1.25, LEAST_OF_ESTIMATE = 0.2;

const fs_settling_value *fs_earlier_value(const fs_demands *demands, const fs_settling_value *value,
                                          int passes_ago)
{
    if (passes_ago > demands->pass_number)
        return NULL;
    const fs_pass *pass = &demands->passes[demands->pass_number - passes_ago];
    const int guess = demands->passes[demands->pass_number].value_count; // the order seldom changes
    for (int i = 0; i < pass->value_count; i++) {
        const fs_settling_value *other = &pass->values[(guess + i) % pass->value_count];
        if (other->result == value->result && other->item == value->item)
            return other;
    }
    return NULL;
}

static fs_status list_value(fs_demands *demands, const fs_settling_value *value, fs_error *error)
{
    fs_pass *pass = &demands->passes[demands->pass_number];
    if (pass->value_count == pass->value_capacity) {
        pass->value_capacity = FS_MAX(2 * pass->value_capacity, 8);
        fs_settling_value *values = FS_NEW(demands->pool, fs_settling_value, pass->value_capacity);
        FS_CHECK_MEMORY(demands->pool, error);
        for (int i = 0; i < pass->value_count; i++)
            values[i] = pass->values[i];
        fs_release(demands->pool, pass->values);
        pass->values = values;
    }
    pass->values[pass->value_count++] = *value;
    return FS_OK;
}

// Richardson's extrapolation, with the error taken to fall as its estimate does. Where that has not
// halved, the last change itself is the error.
static double extrapolated_error(const fs_settling_value *value, const fs_settling_value *earlier)
{
    if (!earlier || value->estimate == 0)
        return 0;
    const double change = fabs(value->value - earlier->value) / value->scale;
    return change / fmax(earlier->estimate / value->estimate - 1, 1);
}

// The same from the latest mesh that was clearly coarser, but at least that change. NAN without
// one.
static double error_from_change(const fs_demands *demands, const fs_settling_value *value)
{
    for (int ago = 1; ago <= demands->pass_number; ago++) {
        const fs_settling_value *earlier = fs_earlier_value(demands, value, ago);
        if (earlier && earlier->estimate > TELLING_RATIO * value->estimate)
            return fmax(COVERAGE_OF_CHANGE * fabs(value->value - earlier->value) / value->scale /
                            fmin(earlier->estimate / value->estimate - 1, 1),
                        LEAST_OF_ESTIMATE * value->estimate);
    }
    return NAN;
}

fs_status fs_settle_value(fs_demands *demands, fs_settling_value *value, double tolerance,
                          double *aim, fs_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value->name, sizeof value->name, format, arguments);
    va_end(arguments);
    const fs_settling_value *earlier = fs_earlier_value(demands, value, 1);
    value->estimate = value->error;
    const double shown = value->rests_on_change ? error_from_change(demands, value) : NAN;
    value->error = isnan(shown) ? fmax(value->error, extrapolated_error(value, earlier)) : shown;
    // One mesh alone must be well within the tolerance.
    value->is_settled = value->error <= (earlier ? tolerance : tolerance / 2);
    *aim = value->is_settled ? 0 : fmin(AIM * tolerance, AIM * value->estimate);
    return list_value(demands, value, error);
}

double fs_deciding_tolerance(const fs_demands *demands, double margin)
{
    const double needed = 0.9 * margin;
    return needed < FINEST_TOLERANCE * demands->accuracy ? demands->accuracy
                                                         : fmin(needed, demands->accuracy);
}

void fs_demand_size(fs_demands *demands, fs_index corner, double factor)
{
    if (!(factor < 1))
        return;
    demands->factors[corner] =
        fmin(demands->factors[corner], fmax(fmin(factor, MOST_FACTOR), LEAST_FACTOR));
    demands->is_unmet = true;
}

// With sizes times f, a term of quadratic elements falls as f^4, and their number grows as f^-3.
// The fewest then have equal terms: f^7 = level / term.
static double factor_for(double term, double level)
{
    return term > level ? pow(level / term, 1.0 / 7) : 1;
}

void fs_demand_less_energy(fs_demands *demands, const double terms[], double share)
{
    const fs_index count = demands->mesh->corner_count;
    double whole = 0, level = 0;
    for (fs_index corner = 0; corner < count; corner++) {
        whole += terms[corner];
        level = fmax(level, terms[corner]);
    }
    if (!(share < 1 && whole > 0))
        return;
    // What is left grows as level^(4/7) at the most, so these steps approach the level from above.
    const double wanted = fmax(share, pow(2 * LEAST_FACTOR, 4)) * whole;
    for (double left = whole; left > 1.05 * wanted;) {
        level *= pow(wanted / left, 7.0 / 4);
        left = 0;
        for (fs_index corner = 0; corner < count; corner++)
            left += terms[corner] * pow(factor_for(terms[corner], level), 4);
    }
    for (fs_index corner = 0; corner < count; corner++)
        if (factor_for(terms[corner], level) < MOST_FACTOR || terms[corner] > whole / 100)
            fs_demand_size(demands, corner, factor_for(terms[corner], level));
}
