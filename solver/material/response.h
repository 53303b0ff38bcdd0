// Stress and its tangent at a point of any material, at small or large strain.
//
// Every law is one of small strain. At large strain it takes the logarithmic strain
// ln(I + 2 E) / 2 of Green's strain E in its place, and the chain rule gives the second
// Piola-Kirchhoff stress (Miehe, Apel and Lambrecht). Plastic and thermal strains simply add there,
// and its trace is the logarithm of the volume ratio.
#pragma once

#include "solver/material/law.h"

// A plastic point's history: these, and then the tensors that give the back stress at any
// temperature; see plasticity.c.
enum {
    FS_ACCUMULATED_AT = 0,
    FS_PLASTIC_STRAIN_AT = 1,
    FS_LAST_STRAIN_AT = 7,
    FS_HARDENING_AT = 13
};

static inline int fs_history_size(const fs_nonlinear_law *law)
{
    if (!fs_is_plastic(law))
        return 0;
    const fs_hardening *table = &law->hardening;
    return FS_HARDENING_AT +
           FS_STRESS_COMPONENTS * (table->has_layers ? table->count - 1 : table->shifts != NULL);
}

typedef struct {
    fs_strain strain; // Green's, or the small strain
    bool is_large;
    double temperature, temperature_rise;

    const double *history; // where the increment began
    double *next_history;  // or NULL; where it ends
    bool is_subdivided;    // that follows the strain's straight path in several steps

    // If not 0, this part of lambda acts on the given dilatation in the place of the point's own.
    double projected_lambda, projected_dilatation;
} fs_strained_point;

// Tensors have their components along `axes`. The moduli are by engineering strain, and hold the
// projected dilatation constant.
typedef struct {
    bool has_own_axes; // or else they are the model's, and not set
    fs_vector3 axes[3];
    fs_stress stress;
    double moduli[FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS];
    double dilatation_rate; // its derivative by the logarithm of the volume ratio

    double energy;     // that unloading would give back, for each unit of undeformed volume
    double flow;       // the plastic strain that the increment has added
    double flow_error; // of one step for the whole increment, as a von Mises stress
    bool is_isotropic; // the moduli are, at small strain
} fs_response;

// False if the material is inside out, or strained beyond the range of double.
bool fs_respond(const fs_material *material, const fs_strained_point *point, fs_response *response);

// The logarithm of the volume ratio.
double fs_logarithmic_volume(const fs_strain *green);

// The change of volume that the law's bulk modulus acts on. NAN if the material is inside out.
double fs_dilatation(const fs_material *material, const fs_strained_point *point);

// That of free expansion, over a rise that ends at this temperature.
fs_strain fs_free_expansion(const fs_material *material, double temperature, double rise);

// Sets the elastic constants and the expansion to those at rest, at the reference temperature.
void fs_set_constants_at_rest(fs_material *material);

// The matrix that takes a stress along three vectors, of any length, to the model's axes.
void fs_stress_transformation(const fs_vector3 axes[3], double matrix[6][6]);

// moduli = matrix moduli matrix'
void fs_transform_moduli(const double matrix[6][6], double moduli[6][6]);
