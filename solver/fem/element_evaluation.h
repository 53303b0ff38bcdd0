// The stages of fs_deform_element. Each returns false if the element cannot be evaluated.
#pragma once

#include "solver/fem/nonlinear_element.h"

// A point's internal values under large displacement.
typedef struct {
    fs_strain mismatch;
    double volume, first_volume; // logarithms, as the law took them: now and before the increment
} fs_point_values;
enum { FS_POINT_VALUES = sizeof(fs_point_values) / sizeof(double) };

// What one evaluation knows of an element, beside what it leaves.
typedef struct {
    const fs_trial *trial;
    const fs_deformation *deformation;
    fs_index element;
    int count;
    fs_strained_point points[FS_MAX_RULE_POINTS];
    fs_strain compatible[FS_MAX_RULE_POINTS];   // less the mismatch
    fs_strain step_squares[FS_MAX_RULE_POINTS]; // of the direction's gradient
    fs_point_values values[FS_MAX_RULE_POINTS];
    fs_vector3 inverse_rows[FS_MAX_RULE_POINTS][3]; // of the deformation gradient
} fs_evaluation;

// Sets the strains that the laws take, and turns the gradients into those of the deformed shape.
bool fs_find_point_strains(fs_evaluation *job, fs_nonlinear_element *deformed);

// Sets the stresses, moduli and sums from the element's strains.
bool fs_apply_laws(fs_evaluation *job, fs_nonlinear_element *deformed);

// The same, with the amplitudes of the modes at which the stress does no work on them.
bool fs_relax_modes(fs_evaluation *job, const fs_strain modes[][FS_MAX_CORNERS],
                    fs_nonlinear_element *deformed);
