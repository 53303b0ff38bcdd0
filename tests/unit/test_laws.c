#include "solver/material/response.h"
#include "tests/unit/support/testing.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { HISTORY = 64, TRIALS = 48 };
static const double YOUNG = 200e3, POISSON = 0.3, MU = 200e3 / 2.6, COLD = 20;

static const double STRAINS[] = {0, 0.002, 0.02, 0.8}, TEMPERATURES[] = {20, 420};
static const fs_polyline CONCAVE[] = {{4, STRAINS, (const double[]){250, 300, 380, 900}},
                                      {2, (const double[]){0, 0.05}, (const double[]){120, 200}}};
// A plateau before the hardening, as in mild steel.
static const fs_polyline STEPPED = {4, STRAINS, (const double[]){250, 251, 380, 900}},
                         LEVEL = {1, STRAINS, (const double[]){250}};
// Slopes of 2000 when cold and 1000 when hot. The second pair stiffens later, so it has no layers.
static const double FAR[] = {0, 0.1, 0.2};
static const fs_polyline STRAIGHT[] = {{2, FAR, (const double[]){240, 440}},
                                       {2, FAR, (const double[]){100, 200}}},
                         STIFFENING[] = {{3, FAR, (const double[]){240, 440, 900}},
                                         {3, FAR, (const double[]){100, 200, 500}}};

static const fs_law_constants RUBBERS[] = {
    {.c = {{0, 0.2, 0.01}, {0.6, 0.02}, {-0.03}, {0.01}}, .d = {0.02, 0.5, 2}},
    {.c = {{0, 0.1}, {0.4}}, .d = {0.04, 1, 3}}};
static const fs_law_constants NEO_HOOKE = {.c = {[1] = {0.8}}, .d = {0.002}},
                              CHAINS = {.mu = {1.2}, .locking_stretch = 2.5, .d = {0.02}},
                              OGDEN = {.mu = {0.9, 0.02, 0.1},
                                       .alpha = {1.3, 5, -2},
                                       .d = {0.02, 0.5}},
                              FOAM = {.mu = {0.5, 0.1, 0.2},
                                      .alpha = {4, -2, 1.5},
                                      .poisson = {0.1, 0, 0.3}},
                              SOFTENING = {.yield = 250, .exponent = 7, .offset = 0.43};

#define WITH(kind_, constants_) .kind = (kind_), .constant_count = 1, .constants = &(constants_)
#define YIELDING .kind = FS_VON_MISES_PLASTICITY
#define BY_TEMPERATURE                                                                             \
    .young = {2, TEMPERATURES, (const double[]){200e3, 150e3}},                                    \
    .poisson = {2, TEMPERATURES, (const double[]){0.3, 0.34}},                                     \
    .expansion = {2, TEMPERATURES, (const double[]){11e-6, 15e-6}}

static const struct {
    const char *name;
    fs_nonlinear_law law;
} LAWS[] = {
    {"Hooke", {FS_HOOKE}},
    {"Green", {FS_HOOKE}},
    {"warm Hooke", {FS_HOOKE, BY_TEMPERATURE}},
    {"perfect", {YIELDING, .isotropic = {1, NULL, &LEVEL}}},
    {"isotropic", {YIELDING, .isotropic = {1, NULL, CONCAVE}}},
    {"layers", {YIELDING, .kinematic = {1, NULL, CONCAVE}}},
    {"kinematic", {YIELDING, .kinematic = {1, NULL, &STEPPED}}},
    {"combined", {YIELDING, .isotropic = {1, NULL, &STEPPED}, .kinematic = {1, NULL, CONCAVE}}},
    {"warm isotropic", {YIELDING, BY_TEMPERATURE, .isotropic = {2, TEMPERATURES, CONCAVE}}},
    {"warm layers", {YIELDING, BY_TEMPERATURE, .kinematic = {2, TEMPERATURES, CONCAVE}}},
    {"warm straight", {YIELDING, BY_TEMPERATURE, .kinematic = {2, TEMPERATURES, STRAIGHT}}},
    {"warm stiffening", {YIELDING, BY_TEMPERATURE, .kinematic = {2, TEMPERATURES, STIFFENING}}},
    {"Ramberg-Osgood", {WITH(FS_RAMBERG_OSGOOD, SOFTENING)}},
    {"neo-Hooke", {WITH(FS_POLYNOMIAL, NEO_HOOKE)}},
    {"polynomial", {WITH(FS_POLYNOMIAL, RUBBERS[0])}},
    {"warm polynomial",
     {FS_POLYNOMIAL, .constant_count = 2, .constant_temperatures = TEMPERATURES,
      .constants = RUBBERS}},
    {"Arruda-Boyce", {WITH(FS_ARRUDA_BOYCE, CHAINS)}},
    {"Ogden", {WITH(FS_OGDEN, OGDEN)}},
    {"foam", {WITH(FS_HYPERFOAM, FOAM)}},
};

static fs_pool pool;
static fs_material materials[COUNT(LAWS)];

static int prepare_materials(void **state)
{
    (void)state;
    for (int m = 0; m < COUNT(LAWS); m++) {
        materials[m] = (fs_material){LAWS[m].name,
                                     YOUNG,
                                     POISSON,
                                     .expansion = 12e-6,
                                     .reference_temperature = COLD,
                                     .has_green_strain = strcmp(LAWS[m].name, "Green") == 0};
        assert_ok(fs_prepare_law(&pool, &LAWS[m].law, LAWS[m].name, (fs_location){0},
                                 &materials[m].law, &test_error));
        assert_true(fs_history_size(materials[m].law) <= HISTORY);
        fs_set_constants_at_rest(&materials[m]);
    }
    return 0;
}

static int release_materials(void **state)
{
    (void)state;
    fs_pool_release(&pool);
    return 0;
}

static const fs_material *material_named(const char *name)
{
    int m = 0;
    while (strcmp(materials[m].name, name) != 0)
        m++;
    return &materials[m];
}

typedef struct {
    fs_vector3 axes[3];
} frame;

static double random_signed(uint64_t *seed)
{
    return 2 * random_uniform(seed) - 1;
}

static fs_vector3 random_vector(uint64_t *seed)
{
    const double x = random_signed(seed), y = random_signed(seed), z = random_signed(seed);
    return (fs_vector3){x, y, z};
}

static frame random_frame(uint64_t *seed)
{
    const fs_vector3 a = random_vector(seed), b = fs_cross(a, random_vector(seed)),
                     first = fs_scale(1 / fs_length(a), a), second = fs_scale(1 / fs_length(b), b);
    return (frame){{first, second, fs_cross(first, second)}};
}

// The tensor that has these components along the axes.
static fs_stress turned(const fs_vector3 axes[3], fs_stress components)
{
    fs_stress sum = {0};
    for (int k = 0; k < 9; k++) {
        const fs_stress dyad = fs_symmetric_dyad(axes[k / 3], axes[k % 3]);
        fs_stress_accumulate(&sum, components.values[FS_VOIGT[k / 3][k % 3]], &dyad);
    }
    return sum;
}

// In the model's axes.
static fs_response response_at(const fs_material *material, fs_strained_point point)
{
    fs_response response;
    assert_true(fs_respond(material, &point, &response));
    if (response.has_own_axes) {
        double matrix[6][6];
        fs_stress_transformation(response.axes, matrix);
        fs_transform_moduli((const double(*)[6])matrix, response.moduli);
        response.stress = turned(response.axes, response.stress);
    }
    return response;
}

static fs_strain strain_from(const double logarithms[3], bool is_large)
{
    fs_strain strain = {0};
    for (int i = 0; i < 3; i++)
        strain.values[i] = is_large ? expm1(2 * logarithms[i]) / 2 : logarithms[i];
    return strain;
}

// A point with two increments behind it.
typedef struct {
    fs_strain earlier[2];
    fs_strained_point point;
} trial;

// Two or three principal strains are often equal, or closer than the laws can tell apart.
static trial draw_trial(const fs_material *material, int number)
{
    static const double SIZES[] = {5e-4, 5e-3, 0.05, 0.6}, GAPS[] = {0, 1e-9, 9e-7, 2e-6, 2e-5};
    uint64_t seed = (uint64_t)number + 1;
    const double size = SIZES[number % COUNT(SIZES)],
                 rise = random_uniform(&seed) < 0.5 ? 0 : 300 * random_uniform(&seed);
    trial drawn = {.point = {.is_large = number % 3 > 0,
                             .temperature = COLD + rise,
                             .temperature_rise = rise}};
    for (int k = 0; k < 3; k++) {
        double principal[3];
        for (int i = 0; i < 3; i++) {
            const double gap = GAPS[(int)(random_uniform(&seed) * COUNT(GAPS))],
                         own = size * random_signed(&seed);
            principal[i] = i > 0 && random_uniform(&seed) < 0.35 ? principal[0] + gap : own;
        }
        const frame axes = random_frame(&seed);
        *(k < 2 ? &drawn.earlier[k] : &drawn.point.strain) =
            turned(axes.axes, strain_from(principal, drawn.point.is_large));
    }
    if (number % 5 < 2) {
        drawn.point.projected_lambda = 0.8 * fs_lame_lambda(material);
        drawn.point.projected_dilatation = size * random_signed(&seed);
    }
    return drawn;
}

static fs_response response_to(const fs_material *material, trial given)
{
    double histories[3][HISTORY] = {0};
    fs_strained_point point = given.point;
    for (int k = 0; k < 2; k++) {
        point.strain = given.earlier[k];
        point.history = histories[k];
        point.next_history = histories[k + 1];
        response_at(material, point);
    }
    given.point.history = histories[2];
    return response_at(material, given.point);
}

// By an engineering strain.
static trial nudged(trial given, int component, double step)
{
    given.point.strain.values[component] += component < 3 ? step : step / 2;
    return given;
}

static double largest_modulus(const fs_response *response)
{
    double largest = 0;
    for (int k = 0; k < 36; k++)
        largest = fmax(largest, fabs(response->moduli[k / 6][k % 6]));
    return largest;
}

static double size_of(const fs_stress *tensor)
{
    return sqrt(fs_contract(tensor, tensor));
}

static void assert_agrees(const fs_material *material, int number, double value, double expected,
                          double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%s, trial %d: %.12g, not %.12g", material->name, number, value, expected);
}

static void moduli_are_the_derivative_of_stress(void **state)
{
    (void)state;
    const double step = 1e-8;
    for (int n = 0; n < COUNT(LAWS) * TRIALS; n++) {
        const fs_material *material = &materials[n / TRIALS];
        const trial drawn = draw_trial(material, n);
        const fs_response found = response_to(material, drawn);
        for (int j = 0; j < 6; j++) {
            const fs_stress above = response_to(material, nudged(drawn, j, step)).stress,
                            below = response_to(material, nudged(drawn, j, -step)).stress;
            for (int i = 0; i < 6; i++)
                assert_agrees(material, n, found.moduli[i][j],
                              (above.values[i] - below.values[i]) / (2 * step),
                              1e-6 * largest_modulus(&found));
        }
    }
}

static void elastic_stress_is_the_derivative_of_energy(void **state)
{
    (void)state;
    const double step = 1e-7;
    for (int n = 0; n < COUNT(LAWS) * TRIALS; n++) {
        const fs_material *material = &materials[n / TRIALS];
        if (material->law->kind != FS_HOOKE && !fs_is_hyperelastic(material->law))
            continue;
        const trial drawn = draw_trial(material, n);
        const fs_stress stress = response_to(material, drawn).stress;
        for (int j = 0; j < 6; j++) {
            const double gain = response_to(material, nudged(drawn, j, step)).energy -
                                response_to(material, nudged(drawn, j, -step)).energy;
            assert_agrees(material, n, stress.values[j], gain / (2 * step),
                          1e-6 * size_of(&stress) + 1e-8 * material->young);
        }
    }
}

static void turning_the_strains_turns_the_stress(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int n = 0; n < COUNT(LAWS) * TRIALS; n++) {
        const fs_material *material = &materials[n / TRIALS];
        const frame other = random_frame(&seed);
        trial drawn = draw_trial(material, n);
        const fs_response first = response_to(material, drawn);
        drawn.point.strain = turned(other.axes, drawn.point.strain);
        for (int k = 0; k < 2; k++)
            drawn.earlier[k] = turned(other.axes, drawn.earlier[k]);
        const fs_response second = response_to(material, drawn);
        const fs_stress expected = turned(other.axes, first.stress);
        for (int i = 0; i < 6; i++)
            assert_agrees(material, n, second.stress.values[i], expected.values[i],
                          1e-9 * size_of(&expected));
        assert_agrees(material, n, second.flow, first.flow, 1e-12);
    }
}

static void a_points_own_dilatation_changes_no_stress(void **state)
{
    (void)state;
    for (int n = 0; n < COUNT(LAWS) * TRIALS; n++) {
        const fs_material *material = &materials[n / TRIALS];
        trial drawn = draw_trial(material, n);
        if (material->has_green_strain)
            continue;
        drawn.point.projected_lambda = 0;
        const fs_stress whole = response_to(material, drawn).stress;
        drawn.point.projected_lambda = fs_lame_lambda(material);
        drawn.point.projected_dilatation = fs_dilatation(material, &drawn.point);
        const fs_stress projected = response_to(material, drawn).stress;
        for (int i = 0; i < 6; i++)
            assert_agrees(material, n, projected.values[i], whole.values[i],
                          1e-9 * size_of(&whole));
    }
}

// The sum of the stretches' powers.
static double sum_of_powers(const double stretches[3], double power)
{
    return pow(stretches[0], power) + pow(stretches[1], power) + pow(stretches[2], power);
}

// In the form that Abaqus and CalculiX use.
static double published_energy(fs_law_kind kind, const fs_law_constants *c, const double l[3])
{
    const double volume = l[0] * l[1] * l[2], mean = cbrt(volume),
                 shape[3] = {l[0] / mean, l[1] / mean, l[2] / mean},
                 first = sum_of_powers(shape, 2), second = sum_of_powers(shape, -2);
    if (kind == FS_ARRUDA_BOYCE) {
        const double n = c->locking_stretch * c->locking_stretch;
        return c->mu[0] * ((first - 3) / 2 + (pow(first, 2) - 9) / (20 * n) +
                           11 * (pow(first, 3) - 27) / (1050 * pow(n, 2)) +
                           19 * (pow(first, 4) - 81) / (7000 * pow(n, 3)) +
                           519 * (pow(first, 5) - 243) / (673750 * pow(n, 4))) +
               ((volume * volume - 1) / 2 - log(volume)) / c->d[0];
    }
    double energy = 0;
    for (int k = 0; k < 16; k++) {
        const int i = k / 4, j = k % 4;
        energy += c->c[i][j] * pow(first - 3, i) * pow(second - 3, j);
    }
    for (int i = 0; i < FS_MAX_LAW_TERMS; i++) {
        const double alpha = c->alpha[i], beta = c->poisson[i] / (1 - 2 * c->poisson[i]),
                     bulk =
                         beta != 0 ? (pow(volume, -alpha * beta) - 1) / beta : -alpha * log(volume);
        if (c->mu[i] != 0)
            energy += 2 * c->mu[i] / (alpha * alpha) *
                      (kind == FS_OGDEN ? sum_of_powers(shape, alpha) - 3
                                        : sum_of_powers(l, alpha) - 3 + bulk);
        if (c->d[i] > 0)
            energy += pow(volume - 1, 2 * i + 2) / c->d[i];
    }
    return energy;
}

static void hyperelastic_energies_are_the_published_ones(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int n = 0; n < COUNT(LAWS) * TRIALS; n++) {
        const fs_material *material = &materials[n / TRIALS];
        if (!fs_is_hyperelastic(material->law))
            continue;
        double logarithms[3], stretches[3];
        for (int i = 0; i < 3; i++)
            stretches[i] = exp(logarithms[i] = 0.7 * random_signed(&seed));
        const fs_strained_point point = {strain_from(logarithms, true), true, COLD};
        const double expected =
            published_energy(material->law->kind, material->law->constants, stretches);
        assert_agrees(material, n, response_at(material, point).energy, expected, 1e-10 * expected);
    }
}

static void rubber_at_rest_has_the_moduli_of_its_constants(void **state)
{
    (void)state;
    const char *names[] = {"polynomial", "Ogden"};
    const double shear[] = {2 * (0.6 + 0.2), 0.9 + 0.02 + 0.1};
    for (int k = 0; k < 2; k++) {
        const fs_material *material = material_named(names[k]);
        assert_near(fs_lame_mu(material), shear[k], 1e-10);
        assert_near(fs_lame_lambda(material) + 2 * shear[k] / 3, 2 / 0.02, 1e-8);
    }
}

// A bar under uniaxial stress, in one increment for each pull.
typedef struct {
    const fs_material *material;
    bool is_large;
    double rise, history[HISTORY];
} bar;

// The stress that belongs to the logarithmic strain. The lateral strain is found by bisection.
static double pull(bar *specimen, double strain)
{
    double next[HISTORY] = {0}, low = -1, high = 1;
    fs_strained_point point = {.is_large = specimen->is_large,
                               .temperature = COLD + specimen->rise,
                               .temperature_rise = specimen->rise,
                               .history = specimen->history,
                               .next_history = next};
    fs_stress stress = {0};
    for (int k = 0; k < 56; k++) {
        const double lateral = (low + high) / 2;
        point.strain = strain_from((double[]){strain, lateral, lateral}, point.is_large);
        stress = response_at(specimen->material, point).stress;
        *(stress.values[1] > 0 ? &high : &low) = lateral;
    }
    memcpy(specimen->history, next, sizeof next);
    return stress.values[0] * (point.is_large ? exp(2 * strain) : 1);
}

static void a_bar_follows_its_curve_and_is_level_beyond(void **state)
{
    (void)state;
    const char *names[] = {"isotropic", "layers", "kinematic", "perfect"};
    const fs_polyline curves[] = {CONCAVE[0], CONCAVE[0], STEPPED, LEVEL};
    const double plastic[] = {0, 0.001, 0.002, 0.05, 0.5, 0.9};
    for (int n = 0; n < 2 * COUNT(names); n++) {
        bar stepwise = {material_named(names[n / 2]), n % 2};
        for (int k = 0; k < COUNT(plastic); k++) {
            bar at_once = {stepwise.material, stepwise.is_large};
            const double stress = fs_polyline_at(curves[n / 2], plastic[k]),
                         strain = plastic[k] + stress / YOUNG;
            assert_near(pull(&stepwise, strain), stress, 1e-6);
            assert_near(pull(&at_once, strain), stress, 1e-6);
            assert_near(stepwise.history[FS_ACCUMULATED_AT], plastic[k], 1e-11);
        }
    }
}

static void isotropic_hardening_yields_backwards_at_the_stress_reached(void **state)
{
    (void)state;
    bar specimen = {material_named("isotropic"), true};
    assert_near(pull(&specimen, 0.002 + 300 / YOUNG), 300, 1e-6);
    assert_near(pull(&specimen, 0.002 - 300 / YOUNG), -300, 1e-6);
    assert_near(pull(&specimen, 0.002 - 0.018 - 380 / YOUNG), -380, 1e-6);
    assert_near(specimen.history[FS_ACCUMULATED_AT], 0.02, 1e-11);
}

// Masing: each branch after a reversal is the first curve, doubled in both strain and stress.
static void kinematic_loops_are_masings(void **state)
{
    (void)state;
    const double plastic[] = {0, 0.001, 0.01, 0.02, 0.03}, top = fs_polyline_at(CONCAVE[0], 0.03),
                 reach = 0.03 + top / YOUNG;
    for (int is_large = 0; is_large < 2; is_large++) {
        bar specimen = {material_named("layers"), is_large};
        pull(&specimen, reach);
        for (int branch = 0, sign = 1; branch < 4; branch++, sign = -sign)
            for (int k = 0; k < COUNT(plastic); k++) {
                const double stress = fs_polyline_at(CONCAVE[0], plastic[k]);
                assert_near(pull(&specimen, sign * (reach - 2 * (plastic[k] + stress / YOUNG))),
                            sign * (top - 2 * stress), 1e-6);
            }
    }
}

static void a_moving_surface_keeps_its_size(void **state)
{
    (void)state;
    bar specimen = {material_named("kinematic")};
    assert_near(pull(&specimen, 0.02 + 380 / YOUNG), 380, 1e-6);
    assert_near(pull(&specimen, 0.02 - 120 / YOUNG), -120, 1e-6);
    assert_near(specimen.history[FS_ACCUMULATED_AT], 0.02, 1e-11);
    assert_true(pull(&specimen, 0.02 - 130 / YOUNG) > -121);
}

static void a_bar_follows_ramberg_and_osgood(void **state)
{
    (void)state;
    for (int k = -3; k <= 5; k++) {
        bar specimen = {material_named("Ramberg-Osgood"), k % 2 != 0};
        const double stress = 100 * k;
        assert_near(pull(&specimen, stress * (1 + 0.43 * pow(stress / 250, 6)) / YOUNG), stress,
                    1e-6);
    }
}

// Half-way between the tables' temperatures. Their expansion is the secant from 0.
static void a_warm_bar_takes_the_mean_of_two_curves(void **state)
{
    (void)state;
    const char *names[] = {"warm isotropic", "warm layers"};
    const double free_strain = 13e-6 * 220 - 11e-6 * COLD,
                 stress = (380 + 120 + 80 * 0.02 / 0.05) / 2;
    for (int n = 0; n < 4; n++) {
        bar specimen = {material_named(names[n / 2]), n % 2, .rise = 200};
        assert_near(pull(&specimen, free_strain), 0, 1e-6);
        assert_near(pull(&specimen, free_strain + 100 / 175e3), 100, 1e-6);
        assert_near(pull(&specimen, free_strain + 0.02 + stress / 175e3), stress, 1e-6);
    }
}

// Hot, 150 leaves a plastic strain of 50 / 1000. Cold, the back stress is then 2000 * 0.05, so the
// bar yields at 100 - 240, and flows back by 10 / 2000 up to -150.
static void the_back_stress_follows_the_temperature(void **state)
{
    (void)state;
    const double free_strain = 15e-6 * 420 - 11e-6 * COLD;
    for (int n = 0; n < 4; n++) {
        bar specimen = {material_named(n < 2 ? "warm straight" : "warm stiffening"), n % 2, 400};
        assert_near(pull(&specimen, free_strain + 0.05 + 150 / 150e3), 150, 1e-6);
        specimen.rise = 0;
        assert_near(pull(&specimen, 0.05 - 140 / YOUNG), -140, 1e-6);
        assert_near(specimen.history[FS_ACCUMULATED_AT], 0.05, 1e-11);
        assert_near(pull(&specimen, 0.045 - 150 / YOUNG), -150, 1e-6);
        assert_near(specimen.history[FS_ACCUMULATED_AT], 0.055, 1e-11);
    }
}

// Under a rising strain, the stress lies on the present curve, whatever came before.
static void a_bar_that_warms_and_cools_changes_curves(void **state)
{
    (void)state;
    bar specimen = {material_named("warm layers")};
    assert_near(pull(&specimen, 0.002 + 300 / YOUNG), 300, 1e-6);
    specimen.rise = 400;
    assert_near(pull(&specimen, 15e-6 * 420 - 11e-6 * COLD + 0.01 + 136 / 150e3), 136, 1e-6);
    specimen.rise = 0;
    assert_near(pull(&specimen, 0.02 + 380 / YOUNG), 380, 1e-6);
}

// Prandtl and Reuss: shear that follows a pull to the yield stress Y, in the same shape, rises as
// sqrt(3) tau = Y tanh(sqrt(3) mu gamma / Y). The error of one step must be known within a factor.
static void subdivision_follows_a_corner_in_the_strain_path(void **state)
{
    (void)state;
    const fs_material *material = material_named("perfect");
    const double pulled = 250 / (3 * MU), amounts[] = {0.2, 1, 3};
    for (int k = 0; k < COUNT(amounts); k++) {
        double rest[HISTORY] = {0}, yielding[HISTORY], end[HISTORY];
        fs_strained_point point = {
            {{pulled, -pulled / 2, -pulled / 2}}, .history = rest, .next_history = yielding};
        response_at(material, point);
        point.strain.values[3] = amounts[k] * 250 / (sqrt(3) * MU) / 2;
        point.history = yielding;
        point.next_history = end;
        point.is_subdivided = true;
        const fs_response step = response_at(material, point);
        point.history = end;
        point.next_history = NULL;
        const fs_stress exact = {{250 / cosh(amounts[k]) * 2 / 3, -250 / cosh(amounts[k]) / 3,
                                  -250 / cosh(amounts[k]) / 3, 250 * tanh(amounts[k]) / sqrt(3)}};
        fs_stress one = step.stress, several = response_at(material, point).stress;
        fs_stress_accumulate(&one, -1, &exact);
        fs_stress_accumulate(&several, -1, &exact);
        const double error = sqrt(fs_squared_von_mises(&one, 1));
        assert_true(sqrt(fs_squared_von_mises(&several, 1)) < error / 4);
        assert_true(step.flow_error > error / 3 && step.flow_error < 3 * error);
    }
}

static void material_that_is_inside_out_is_refused(void **state)
{
    (void)state;
    const fs_strained_point point = {{{-0.6}}, true, COLD};
    fs_response response;
    assert_false(fs_respond(material_named("Ogden"), &point, &response));
    assert_true(isnan(fs_dilatation(material_named("Ogden"), &point)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moduli_are_the_derivative_of_stress),
        cmocka_unit_test(elastic_stress_is_the_derivative_of_energy),
        cmocka_unit_test(turning_the_strains_turns_the_stress),
        cmocka_unit_test(a_points_own_dilatation_changes_no_stress),
        cmocka_unit_test(hyperelastic_energies_are_the_published_ones),
        cmocka_unit_test(rubber_at_rest_has_the_moduli_of_its_constants),
        cmocka_unit_test(a_bar_follows_its_curve_and_is_level_beyond),
        cmocka_unit_test(isotropic_hardening_yields_backwards_at_the_stress_reached),
        cmocka_unit_test(kinematic_loops_are_masings),
        cmocka_unit_test(a_moving_surface_keeps_its_size),
        cmocka_unit_test(a_bar_follows_ramberg_and_osgood),
        cmocka_unit_test(a_warm_bar_takes_the_mean_of_two_curves),
        cmocka_unit_test(the_back_stress_follows_the_temperature),
        cmocka_unit_test(a_bar_that_warms_and_cools_changes_curves),
        cmocka_unit_test(subdivision_follows_a_corner_in_the_strain_path),
        cmocka_unit_test(material_that_is_inside_out_is_refused),
    };
    return cmocka_run_group_tests(tests, prepare_materials, release_materials);
}
