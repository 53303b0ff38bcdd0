// Deviatoric tensors x are measured by |x| = sqrt(3/2 x : x), which for a stress is von Mises's. A
// plastic strain p along the unit n = x / |x| is the tensor 3/2 p n, and lowers the stress by
// 3 mu p n.
#include "solver/material/plasticity.h"

#include "base/lists.h"

#include <string.h>

// A point that lies on the surface but for rounding is elastic, so that unloading starts so.
static const double ON_SURFACE = 1e-9;
// Steps along the strain's path leave about this error, as a share of the stress.
static const double ERROR_OF_STEPS = 1e-4;
enum { MOST_STEPS = 16, MOST_HISTORY = FS_HARDENING_AT + 32 * FS_STRESS_COMPONENTS };

static fs_stress deviator_of(fs_stress tensor)
{
    const double mean = (tensor.values[0] + tensor.values[1] + tensor.values[2]) / 3;
    for (int i = 0; i < 3; i++)
        tensor.values[i] -= mean;
    return tensor;
}

static double size_of(const fs_stress *deviator)
{
    return sqrt(1.5 * fs_contract(deviator, deviator));
}

static fs_stress sum_of(double a, const fs_stress *x, double b, const fs_stress *y)
{
    fs_stress sum;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++)
        sum.values[i] = a * x->values[i] + b * y->values[i];
    return sum;
}

static const fs_stress *tensor_at(const double history[], int place)
{
    return (const fs_stress *)(history + place);
}

// The shear modulus loses `across` in all deviatoric directions, and `along` in that of n.
static void weaken(double across, double along, const fs_stress *n, fs_response *response)
{
    response->is_isotropic = false;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        for (int j = 0; j < FS_STRESS_COMPONENTS; j++)
            response->moduli[i][j] -= 3 * (along - across) * n->values[i] * n->values[j];
        response->moduli[i][i] -= i < 3 ? 2 * across : across;
        for (int j = 0; i < 3 && j < 3; j++)
            response->moduli[i][j] += 2 * across / 3;
    }
}

typedef struct {
    const fs_hardening *table;
    fs_table_place temperature;
    double mu;
} flow_rule;

static double radius_at(const flow_rule *rule, int k)
{
    return fs_value_at_place(rule->table->radii, rule->table->count, k, rule->temperature);
}

static double shift_at(const flow_rule *rule, int k)
{
    return rule->table->shifts
               ? fs_value_at_place(rule->table->shifts, rule->table->count, k, rule->temperature)
               : 0;
}

static double shift_after(const flow_rule *rule, double accumulated)
{
    const fs_table_place place =
        fs_place_among(rule->table->count, rule->table->strains, accumulated);
    const double first = shift_at(rule, place.first);
    return first + place.share * (shift_at(rule, place.second) - first);
}

typedef struct {
    double flow, shift, slope; // the last is that of the hardening where the return ends
} radial_return;

// Solves size - 3 mu p = radius(accumulated + p) + the shift gained, segment by segment.
static radial_return return_radially(const flow_rule *rule, double accumulated, double size)
{
    const double *strains = rule->table->strains;
    const fs_table_place place = fs_place_among(rule->table->count, strains, accumulated);
    const double first = radius_at(rule, place.first),
                 radius = first + place.share * (radius_at(rule, place.second) - first);
    radial_return found = {0};
    double excess = size - radius;
    if (!(excess > ON_SURFACE * radius))
        return found;
    for (int k = place.first; k + 1 < rule->table->count; k++) {
        const double span = strains[k + 1] - strains[k],
                     shifting = (shift_at(rule, k + 1) - shift_at(rule, k)) / span,
                     room = strains[k + 1] - accumulated - found.flow;
        found.slope = shifting + (radius_at(rule, k + 1) - radius_at(rule, k)) / span;
        const double rate = 3 * rule->mu + found.slope;
        const bool ends = excess <= rate * room;
        const double gain = ends ? excess / rate : room;
        found.flow += gain;
        found.shift += shifting * gain;
        excess -= rate * gain;
        if (ends)
            return found;
    }
    return (radial_return){found.flow + excess / (3 * rule->mu), found.shift, 0};
}

// One step takes the direction at its end for all of the flow, which truly turns towards that
// from where the straight path of the stress met the surface.
static double error_of_return(const fs_stress *start, const fs_stress *trial, double radius,
                              double lost_share)
{
    const fs_stress path = sum_of(1, trial, -1, start);
    const double a = 1.5 * fs_contract(&path, &path), b = 1.5 * fs_contract(start, &path),
                 c = 1.5 * fs_contract(start, start) - radius * radius;
    const double share = a > 0 ? fmin(fmax((sqrt(fmax(b * b - a * c, 0)) - b) / a, 0), 1) : 1;
    const fs_stress entry = sum_of(1, start, share, &path);
    const double size = size_of(&entry);
    const fs_stress turn = sum_of(size > 0 ? 1 / size : 0, &entry, -1 / size_of(trial), trial);
    return radius * size_of(&turn) * lost_share * (1 - lost_share) / 2;
}

// Both kinds of step take the history to a deviatoric strain. The response may be NULL.
//
// The centre is kept as a share of the shift that steady loading would have reached, so it follows
// the curve of the present temperature. Where that has not risen, a straight one stands in.
static void step_surface(const flow_rule *rule, const fs_strain *strain, double history[],
                         fs_response *response)
{
    const double mu = rule->mu;
    fs_stress *plastic = (fs_stress *)(history + FS_PLASTIC_STRAIN_AT),
              trial = sum_of(2 * mu, strain, -2 * mu, plastic);
    fs_stress *centre = (fs_stress *)(history + FS_HARDENING_AT);
    const double shift = rule->table->shifts ? shift_after(rule, history[FS_ACCUMULATED_AT]) : 0;
    if (rule->table->shifts)
        fs_stress_accumulate(&trial, -shift, centre);
    const double size = size_of(&trial);
    const radial_return back = return_radially(rule, history[FS_ACCUMULATED_AT], size);
    if (back.flow == 0)
        return;
    const fs_stress n = sum_of(1 / size, &trial, 0, &trial);
    history[FS_ACCUMULATED_AT] += back.flow;
    fs_stress_accumulate(plastic, 1.5 * back.flow, &n);
    if (rule->table->shifts) {
        const double reached = shift_after(rule, history[FS_ACCUMULATED_AT]),
                     share = reached != 0 ? 1 - shift / reached
                                          : back.flow / history[FS_ACCUMULATED_AT];
        *centre = sum_of(1 - share, centre, share, &n);
    }
    if (!response)
        return;
    const double lost = 3 * mu * back.flow;
    weaken(mu * lost / size, mu * 3 * mu / (3 * mu + back.slope), &n, response);
    const fs_stress path = sum_of(1, strain, -1, tensor_at(history, FS_LAST_STRAIN_AT)),
                    start = sum_of(1, &trial, -2 * mu, &path);
    response->flow_error = error_of_return(&start, &trial, size - lost - back.shift, lost / size);
}

// The share of the deviatoric strain that is plastic along segment k of the curve.
static double flowing_share(const flow_rule *rule, int k)
{
    const double relief = 3 * rule->mu * (rule->table->strains[k + 1] - rule->table->strains[k]);
    return relief / (relief + shift_at(rule, k + 1) - shift_at(rule, k));
}

// Layer k yields where the curve has its point k, and its share of mu is what the slope of stress
// against total strain loses there.
//
// The history has the plastic strain b_k that each segment of the curve has taken, and the back
// stress is the sum of 2/3 H_k b_k, with the slopes H_k of the present temperature. The layers'
// plastic strains follow: p_k - p_k+1 = (1 + H_k / 3 mu) b_k, and the last has what the b_k leave.
static void step_layers(const flow_rule *rule, const fs_strain *strain, double history[],
                        fs_response *response)
{
    const double mu = rule->mu, *strains = rule->table->strains;
    const int last = rule->table->count - 1;
    const fs_stress path = sum_of(1, strain, -1, tensor_at(history, FS_LAST_STRAIN_AT));
    fs_stress *taken = (fs_stress *)(history + FS_HARDENING_AT), gained = {0}, slip_above = {0},
              plastic = *tensor_at(history, FS_PLASTIC_STRAIN_AT);
    for (int k = 0; k < last; k++)
        fs_stress_accumulate(&plastic, -1, &taken[k]);
    double flowing_above = 1;
    for (int k = last; k >= 0; k--) {
        const double flowing = k > 0 ? flowing_share(rule, k - 1) : 0,
                     share = flowing_above - flowing,
                     limit = radius_at(rule, k) + shift_at(rule, k) + 3 * mu * strains[k];
        if (k < last)
            fs_stress_accumulate(&plastic, 1 / flowing_above, &taken[k]);
        const fs_stress trial = sum_of(2 * mu, strain, -2 * mu, &plastic);
        const double size = size_of(&trial), lost = size - limit;
        const bool yields = lost > ON_SURFACE * limit;
        const fs_stress n = sum_of(yields ? 1 / size : 0, &trial, 0, &trial),
                        slip = sum_of(lost / (2 * mu), &n, 0, &n),
                        parting = sum_of(1, &slip, -1, &slip_above);
        if (k < last)
            fs_stress_accumulate(&taken[k], flowing_above, &parting);
        fs_stress_accumulate(&gained, share, &slip);
        if (yields && response) {
            const fs_stress start = sum_of(1, &trial, -2 * mu, &path);
            weaken(share * mu * lost / size, share * mu, &n, response);
            response->flow_error += share * error_of_return(&start, &trial, limit, lost / size);
        }
        flowing_above = flowing;
        slip_above = slip;
    }
    fs_stress_accumulate((fs_stress *)(history + FS_PLASTIC_STRAIN_AT), 1, &gained);
    history[FS_ACCUMULATED_AT] += size_of(&gained) / 1.5;
}

static void step(const flow_rule *rule, const fs_strain *strain, double history[],
                 fs_response *response)
{
    (rule->table->has_layers ? step_layers : step_surface)(rule, strain, history, response);
    memcpy(history + FS_LAST_STRAIN_AT, strain, sizeof *strain);
}

// The stress, and the energy, that a plastic strain takes from Hooke's.
static void relieve(double mu, const fs_strain *deviator, const fs_strain *plastic,
                    fs_response *response)
{
    fs_stress_accumulate(&response->stress, -2 * mu, plastic);
    response->energy += mu * (fs_contract(plastic, plastic) - 2 * fs_contract(plastic, deviator));
}

void fs_yield(const fs_material *material, const fs_strained_point *point, const fs_strain *strain,
              fs_response *response)
{
    const fs_hardening *table = &material->law->hardening;
    const flow_rule rule = {
        table, fs_place_among(table->temperature_count, table->temperatures, point->temperature),
        fs_lame_mu(material)};
    const size_t size = (size_t)fs_history_size(material->law) * sizeof(double);
    const fs_strain deviator = deviator_of(*strain);
    double room[MOST_HISTORY], *history = point->next_history ? point->next_history : room;
    memcpy(history, point->history, size);
    step(&rule, &deviator, history, response);
    relieve(rule.mu, &deviator, tensor_at(history, FS_PLASTIC_STRAIN_AT), response);
    response->flow = history[FS_ACCUMULATED_AT] - point->history[FS_ACCUMULATED_AT];

    const double steps = ceil(response->flow_error / (ERROR_OF_STEPS * radius_at(&rule, 0)));
    if (!point->is_subdivided || steps <= 1)
        return;
    memcpy(history, point->history, size);
    for (int k = 1, count = (int)fmin(steps, MOST_STEPS); k <= count; k++) {
        const fs_strain reached = fs_stress_between(tensor_at(point->history, FS_LAST_STRAIN_AT),
                                                    &deviator, (double)k / count);
        step(&rule, &reached, history, NULL);
    }
}

// Newton's method on s + 3 mu p(s) = the trial stress, which is convex, from above.
void fs_soften(const fs_material *material, const fs_law_constants *constants,
               const fs_strain *strain, fs_response *response)
{
    const double mu = fs_lame_mu(material), exponent = constants->exponent,
                 factor = 3 * mu * constants->offset / material->young;
    const fs_strain deviator = deviator_of(*strain);
    const double trial = 2 * mu * size_of(&deviator) / constants->yield;
    if (trial == 0 || factor == 0)
        return;
    double stress = fmin(trial, pow(trial / factor, 1 / exponent)), softening = 0;
    double change = stress;
    while (change > 1e-15 * stress) {
        softening = factor * pow(stress, exponent - 1);
        change = (stress * (1 + softening) - trial) / (1 + exponent * softening);
        stress -= change;
    }
    const double lost = softening / (1 + softening);
    const fs_stress n = sum_of(1 / size_of(&deviator), &deviator, 0, &deviator),
                    plastic = sum_of(lost, &deviator, 0, &deviator);
    relieve(mu, &deviator, &plastic, response);
    weaken(mu * lost, mu * exponent * softening / (1 + exponent * softening), &n, response);
}
