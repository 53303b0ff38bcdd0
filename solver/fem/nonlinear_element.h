// A solid element at any displacement: its stress, nodal forces and tangent.
//
// The laws take Green's strain, to which the incompatible modes add. Their stress and moduli are
// then pushed forward, so that the element is a linear one on the deformed shape, with Kirchhoff's
// stress over the undeformed volume.
//
// A Newton step that turns a slender part also stretches it, to the second order. The stress of
// that would swamp the stress stiffness, and make metal yield. So the laws take the strain that the
// step's linearisation foresaw, and the `mismatch` with the true strain acts only through the
// moduli. This is Newton's method with the strain as a further unknown (Magisano, Leonetti and
// Garcea). Rubber and flowing metal keep their volume, so there the step foresees the logarithm of
// that too. The mismatch vanishes with the steps.
//
// An element's history is that of each point's law, and at its end each point's stress-free strain
// if elements can be removed. Its internal values are each point's mismatch and volume, under large
// displacement, and at their end the modes' amplitudes.
#pragma once

#include "solver/fem/solid_element.h"
#include "solver/material/response.h"
#include "solver/model/state.h"

enum { FS_MAX_STRAIN_MODES = 24 };

// The deformation is the step's. All else may be zero.
typedef struct {
    const fs_step *step;
    // The displacements have just moved by `length` times the direction, from where the internal
    // values belong. That is Newton's step, or else the whole last increment.
    const fs_vector3 *direction;
    const fs_bolt_state *bolt_direction;
    double length;
    bool is_extrapolated;

    double *next_history, *next_internal; // for all elements
    bool is_subdivided;                   // as in fs_strained_point
} fs_trial;

static inline fs_trial fs_trial_at(const fs_step *step)
{
    return (fs_trial){step};
}

// Integrals over elements. The step is the trial's direction.
typedef struct {
    double energy;          // elastic
    double mismatch_energy; // twice that of the mismatch
    double stress_work;     // twice that of the stress stiffness in the step
    double error_energy;    // twice that of the laws' errors of integration
    double dissipation;     // in this increment
    double strained_dissipation,
        hardening_dissipation;                     // times the plastic strain; where it hardens
    double most_plastic_strain, most_strain_error; // the latter of the integration
} fs_solid_sums;

typedef struct {
    fs_solid_element solid; // with the gradients by the deformed positions
    fs_solid_state state;   // the relative displacements, and Kirchhoff's stress
    bool is_large, has_mismatch;
    bool is_hookean; // isotropic, and with its material's own constants at every point
    fs_vector3 deformed_axes[FS_MAX_RULE_POINTS][3]; // the columns of the deformation gradient
    double volume_ratios[FS_MAX_RULE_POINTS];
    fs_strain strains[FS_MAX_RULE_POINTS];         // Green's, as the law took it
    fs_stress mismatch_stress[FS_MAX_RULE_POINTS]; // what the moduli make of the mismatch
    double moduli[FS_MAX_RULE_POINTS][FS_STRESS_COMPONENTS][FS_STRESS_COMPONENTS];
    double projected_lambda, dilatation_rates[FS_MAX_RULE_POINTS];

    int mode_count;
    fs_strain modes[FS_MAX_STRAIN_MODES][FS_MAX_CORNERS];         // on the deformed shape
    double mode_factor[FS_MAX_STRAIN_MODES][FS_MAX_STRAIN_MODES]; // of their stiffness
    double mode_spring;                                           // that each has by itself

    fs_vector3 mean_gradients[FS_MAX_NODES_PER_ELEMENT]; // undeformed; only with hourglass control
    fs_solid_sums sums;
} fs_nonlinear_element;

// Sets the widths that the model's elements need.
void fs_size_deformation(const fs_model *model, fs_deformation *deformation);

// False if the element is inside out, or its modes find no balance.
bool fs_deform_element(const fs_trial *trial, fs_index element, fs_nonlinear_element *deformed);

// The nodal forces of the stress, and unless `of_mismatch` is NULL those of the mismatch.
void fs_deformed_forces(const fs_nonlinear_element *deformed, fs_vector3 forces[],
                        fs_vector3 of_mismatch[]);

// The logarithmic strain at a point, which turns with the material; or Green's, if the law has it.
fs_strain fs_reported_strain(const fs_nonlinear_element *deformed, int point);
