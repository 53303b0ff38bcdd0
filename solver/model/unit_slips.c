#include "solver/model/unit_slips.h"

#include "solver/material/orthotropy.h"
#include "solver/model/units.h"

// All bounds are in SI units.

// From soft rubber to diamond, from light foam to osmium, and from 0.1 g to 100 g.
static const double STEEL_MODULUS = 210e9, LEAST_MODULUS = 5e5, GREATEST_MODULUS = 1.3e12;
static const double STEEL_DENSITY = 7850, LEAST_DENSITY = 5, GREATEST_DENSITY = 23000;
static const double EARTH_GRAVITY = 9.80665, LEAST_GRAVITY = 0.98, GREATEST_GRAVITY = 981;

// What is as dense as a metal is stiffer than this. A modulus in GPa where MPa are due is not.
static const double METAL_DENSITY = 2600, LEAST_METAL_MODULUS = 1e9;

// Annealed pure metals yield at a strain of 1e-4, and no solid bears 10 GPa.
static const double LEAST_YIELD_STRAIN = 3e-5, GREATEST_STRESS = 1e10;

static const double LEAST_GEL_MODULUS = 100;

enum { MOST_CUSTOMARY = 4 };

// A value is questioned if it lies outside the range, and would lie inside in a customary unit.
typedef struct {
    const char *key;
    double least, greatest;
    int mass_power, length_power; // of its unit; all systems have the second
    struct {
        const char *name;
        double size;
    } customary[MOST_CUSTOMARY];
} quantity;

// Up to fast water; only boiling and condensation give more.
static const quantity FILM = {
    "film", 0.1, 9999, 1, 0, {{"W/(m^2 K)", 1}, {"mW/(mm^2 K)", 1e3}, {"W/(mm^2 K)", 1e6}}};
// From a soft soil to a thin layer of metal.
static const quantity FOUNDATION = {
    "normal_stiffness", 1e5, 5e15, 1, -2, {{"N/m^3", 1}, {"N/mm^3", 1e9}}};
static const quantity ACCELERATION = {"acceleration", 0.1, INFINITY, 0, 1, {{"m/s^2", 1}}};
static const quantity CONDUCTIVITY = {
    "conductivity",
    0.003,
    5000,
    1,
    1,
    {{"W/(m K)", 1}, {"W/(mm K)", 1e3}, {"mW/(m K)", 1e-3}, {"Btu/(s in F)", 74768}}};

static quantity stress(const char *key, double least)
{
    return (quantity){key, least, GREATEST_STRESS,
                      1,   -1,    {{"MPa", 1e6}, {"psi", 6894.757}, {"Pa", 1}, {"GPa", 1e9}}};
}

typedef struct {
    const fs_units *units;
    fs_warnings *warnings;
} inquiry;

static double unit_of(const inquiry *in, int mass_power, int length_power)
{
    return pow(fs_kilograms_in(in->units), mass_power) * pow(fs_metres_in(in->units), length_power);
}

static bool is_within(const quantity *q, double value)
{
    return fabs(value) >= q->least && fabs(value) <= q->greatest;
}

// Of the customary units that would do, the message takes the one nearest the range's middle.
static void question(const inquiry *in, quantity q, const fs_entry *entry, double value)
{
    const double unit = unit_of(in, q.mass_power, q.length_power);
    if (value == 0 || is_within(&q, value * unit))
        return;
    int best = -1;
    double least_distance = INFINITY;
    for (int i = 0; i < MOST_CUSTOMARY && q.customary[i].name; i++) {
        const double meant = fabs(value) * q.customary[i].size,
                     distance = fabs(log(meant / sqrt(q.least * q.greatest)));
        if (is_within(&q, meant) && (best < 0 || distance < least_distance)) {
            best = i;
            least_distance = distance;
        }
    }
    if (best >= 0)
        fs_warn(in->warnings, entry->where,
                "%s = %g of \"%s\" is implausible in %s units; for %g %s, write %.4g", q.key, value,
                entry->name, in->units->name, value, q.customary[best].name,
                value * q.customary[best].size / unit);
}

static bool is_metal(const inquiry *in, const fs_material_entry *material)
{
    const double density = material->density * unit_of(in, 1, -3);
    return density >= METAL_DENSITY && density <= GREATEST_DENSITY;
}

static const fs_polyline *first_curve(const fs_nonlinear_law *law)
{
    return law->isotropic.count > 0 ? law->isotropic.curves : law->kinematic.curves;
}

// 0 if it does not yield.
static double first_yield_stress(const fs_nonlinear_law *law)
{
    return fs_is_plastic(law) ? first_curve(law)->values[0] : 0;
}

static void question_material(const inquiry *in, const fs_material_entry *material)
{
    const fs_entry *entry = &material->entry;
    const double modulus_unit = unit_of(in, 1, -1), density_unit = unit_of(in, 1, -3);
    const double modulus = material->young * modulus_unit;
    const double density = material->density * density_unit;
    const bool has_sound_modulus =
        modulus >= (is_metal(in, material) ? LEAST_METAL_MODULUS : LEAST_MODULUS) &&
        modulus <= GREATEST_MODULUS;
    if (modulus != 0 && !has_sound_modulus)
        fs_warn(in->warnings, entry->where,
                "young = %g of material \"%s\" is implausible in %s units, where steel has %.3g",
                material->young, entry->name, in->units->name, STEEL_MODULUS / modulus_unit);
    if (density > 0 && (density < LEAST_DENSITY || density > GREATEST_DENSITY))
        fs_warn(in->warnings, entry->where,
                "density = %g of material \"%s\" is implausible in %s units, where steel has %.3g",
                material->density, entry->name, in->units->name, STEEL_DENSITY / density_unit);
    const double least_strength =
        LEAST_YIELD_STRAIN * (has_sound_modulus ? modulus : LEAST_MODULUS);
    const double yield_stress = first_yield_stress(material->law);
    question(in, stress("the first stress in plastic", least_strength), entry, yield_stress);
    if (material->yield_strength != yield_stress)
        question(in, stress("yield_strength", least_strength), entry, material->yield_strength);
    if (fs_is_hyperelastic(material->law)) {
        const fs_law_constants *constants = material->law->constants;
        question(in, stress("c10", LEAST_GEL_MODULUS), entry, constants->c[1][0]);
        question(in, stress("mu", LEAST_GEL_MODULUS), entry,
                 constants->mu[0] + constants->mu[1] + constants->mu[2]);
    }

    // Rubbers and waxes reach 5e-4 for each degree.
    double expansion = fabs(material->expansion);
    for (int axis = 0; material->orthotropy && axis < 3; axis++)
        expansion = fmax(expansion, fabs(fs_component(material->orthotropy->expansion, axis)));
    if (expansion > 1e-3)
        fs_warn(in->warnings, entry->where,
                "expansion = %g of material \"%s\" is implausible: it is the strain for each "
                "degree, 1.2e-05 for steel",
                expansion, entry->name);
}

// One layer may stand for a contact resistance or a heat pipe, so only all together are judged.
static void question_conductivities(const inquiry *in, const fs_description *description)
{
    const fs_material_entry *best = description->materials, *poorest = best;
    for (int i = 0; i < description->material_count; i++) {
        const fs_material_entry *material = &description->materials[i];
        best = material->conductivity > best->conductivity ? material : best;
        poorest = material->conductivity < poorest->conductivity ? material : poorest;
    }
    quantity low = CONDUCTIVITY, high = CONDUCTIVITY;
    if (is_metal(in, best) || best->young * unit_of(in, 1, -1) > 5e10)
        low.least = 0.5; // below glass
    if (best->conductivity * unit_of(in, 1, 1) < low.least)
        question(in, low, &best->entry, best->conductivity);
    else if (poorest->conductivity * unit_of(in, 1, 1) > high.greatest)
        question(in, high, &poorest->entry, poorest->conductivity);
}

static void question_load(const inquiry *in, const fs_load_entry *load)
{
    const double size = fs_length(load->vector), gravity = size * unit_of(in, 0, 1);
    if (load->kind == FS_LOAD_GRAVITY && gravity > 0 &&
        (gravity < LEAST_GRAVITY || gravity > GREATEST_GRAVITY))
        fs_warn(in->warnings, load->entry.where,
                "gravity of %g is implausible in %s units, where the earth's is %.4g", size,
                in->units->name, EARTH_GRAVITY / unit_of(in, 0, 1));
    if (load->kind == FS_LOAD_ACCELERATION)
        question(in, ACCELERATION, &load->entry, size);
    const int stresses = load->kind == FS_LOAD_PRESSURE   ? 1
                         : load->kind == FS_LOAD_TRACTION ? 3
                                                          : 0;
    for (int i = 0; i < stresses; i++)
        if (!load->values[i].text && fabs(load->values[i].value) * unit_of(in, 1, -1) > 1)
            question(in, stress(stresses == 1 ? "pressure" : "traction", 1), &load->entry,
                     load->values[i].value);
}

static void question_values(const inquiry *in, const fs_description *description)
{
    for (int i = 0; i < description->material_count; i++)
        question_material(in, &description->materials[i]);
    question_conductivities(in, description);
    for (int i = 0; i < description->load_count; i++)
        question_load(in, &description->loads[i]);
    for (int i = 0; i < description->thermal_count; i++) {
        const fs_thermal_entry *thermal = &description->thermal[i];
        if (thermal->kind == FS_THERMAL_FILM && !thermal->value.text)
            question(in, FILM, &thermal->entry, thermal->value.value);
    }
    quantity tangential = FOUNDATION;
    tangential.key = "tangential_stiffness";
    for (int i = 0; i < description->support_count; i++) {
        const fs_support_entry *support = &description->supports[i];
        question(in, FOUNDATION, &support->entry, support->normal_stiffness);
        question(in, tangential, &support->entry, support->tangential_stiffness);
    }
}

// A mass is questioned if in kilograms or pounds it would be at least half the part's own.
static void question_mass(const inquiry *in, const fs_mass_entry *mass, const fs_model *model)
{
    const double WATER_DENSITY = 1000, POUND = 0.45359237;
    const double unit = fs_kilograms_in(in->units);
    if (unit == 1)
        return;
    double density = 0;
    for (int i = 0; i < model->material_count; i++)
        density = fmax(density, model->materials[i].density * unit_of(in, 1, -3));
    density = density > 0 ? fmax(density, WATER_DENSITY) : STEEL_DENSITY;
    const double part = density * model->volume * unit_of(in, 0, 3);
    const bool is_metric = unit == 1e3;
    const double customary = is_metric ? 1 : POUND;
    if (mass->mass * customary > part / 2)
        fs_warn(in->warnings, mass->entry.where,
                "mass = %g of \"%s\" is implausible in %s units, where it is %.4g kg on a part of "
                "about %.2g kg; for %g %s, write %.4g",
                mass->mass, mass->entry.name, in->units->name, mass->mass * unit, part, mass->mass,
                is_metric ? "kg" : "lb", mass->mass * customary / unit);
}

// Metal rotors burst below this speed of the rim, in m/s.
static const double GREATEST_RIM_SPEED = 700;

static void question_spin(const inquiry *in, const fs_load_entry *spin, const fs_mesh *mesh)
{
    double speed = 0;
    for (fs_index node = 0; node < mesh->corner_count; node++) {
        const fs_vector3 arm = fs_subtract(mesh->positions[node], spin->point);
        speed = fmax(speed, fs_length(fs_cross(spin->vector, arm)) * unit_of(in, 0, 1));
    }
    const double rate = fs_length(spin->vector);
    if (speed > GREATEST_RIM_SPEED)
        fs_warn(in->warnings, spin->entry.where,
                "spin = %g of \"%s\" is implausible: in radians a second it moves the rim at %.0f "
                "m/s; for %g rpm, write %.5g",
                rate, spin->entry.name, speed, rate, rate * M_PI / 30);
}

// A bound in too small a unit would let every part pass.
static void question_limit(const inquiry *in, const fs_limit_entry *limit, const fs_mesh *mesh)
{
    question(in, stress(fs_quantity_key(FS_VON_MISES), 1e3), &limit->entry,
             limit->bounds[FS_VON_MISES]);
    const double size = fs_length(fs_subtract(mesh->upper, mesh->lower));
    if (limit->bounds[FS_DISPLACEMENT] > size / 2)
        fs_warn(in->warnings, limit->entry.where,
                "max_displacement = %g of \"%s\" is implausible in %s units, where the whole part "
                "measures %.3g",
                limit->bounds[FS_DISPLACEMENT], limit->entry.name, in->units->name, size);
}

// Metals break before a true strain of 3. A curve that is only drawn on beyond that is level, or
// has risen far by then.
static void question_per_cent(const fs_material_entry *material, fs_warnings *warnings)
{
    if (!fs_is_plastic(material->law))
        return;
    const fs_polyline *curve = first_curve(material->law);
    const int last = curve->count - 1;
    if (curve->abscissae[last] > 3 && curve->values[last] > curve->values[last - 1] &&
        curve->values[last] < 4 * curve->values[0])
        fs_warn(warnings, material->entry.where,
                "a plastic strain of %g in material \"%s\" is implausible; for %g%%, write %g",
                curve->abscissae[last], material->entry.name, curve->abscissae[last],
                curve->abscissae[last] / 100);
}

void fs_question_units(const fs_study_description *study, const fs_model *model,
                       fs_warnings *warnings)
{
    for (int i = 0; study->case_count > 0 && i < study->cases->description.material_count; i++)
        question_per_cent(&study->cases->description.materials[i], warnings);
    if (!model->units)
        return;
    const inquiry in = {model->units, warnings};
    for (int c = 0; c < study->case_count; c++) {
        const fs_description *description = &study->cases[c].description;
        question_values(&in, description);
        for (int i = 0; i < description->mass_count; i++)
            question_mass(&in, &description->masses[i], model);
        for (int i = 0; i < description->load_count; i++) {
            const fs_load_entry *load = &description->loads[i];
            if (load->kind == FS_LOAD_SPIN && load->entry.region.place_count == 0)
                question_spin(&in, load, model->mesh);
        }
    }
    for (int i = 0; i < study->limit_count; i++)
        question_limit(&in, &study->limits[i], model->mesh);
}

// Tungsten melts at 3,695 K or 6,651 degrees Rankine, and no scale goes below -460.
void fs_question_heating(const fs_description *description, double lowest, double highest,
                         fs_warnings *warnings)
{
    if (!description->units)
        return;
    const inquiry in = {description->units, warnings};
    const bool is_metric = fs_metres_in(in.units) != 0.0254;
    const double temperature = lowest < -460 ? lowest : highest;
    if (temperature >= -460 && temperature < (is_metric ? 4000 : 7000))
        return;
    for (int i = 0; i < description->thermal_count; i++) {
        const fs_thermal_entry *thermal = &description->thermal[i];
        const bool is_flux = thermal->kind == FS_THERMAL_FLUX;
        if (is_flux || thermal->kind == FS_THERMAL_SOURCE)
            fs_warn(warnings, thermal->entry.where,
                    "%s of \"%s\" may be in other units: a temperature of %.4g is implausible, and "
                    "in %s units 1 W/m^%d is %.4g",
                    is_flux ? "flux" : "source", thermal->entry.name, temperature, in.units->name,
                    is_flux ? 2 : 3, 1 / unit_of(&in, 1, is_flux ? 0 : -1));
    }
}
