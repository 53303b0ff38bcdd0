// What linear theory has left out of a static result.
#pragma once

#include <stdbool.h>

typedef struct {
    double effect;               // relative, in the energy norm; infinite for large rotations
    double *stress_errors;       // for each element, the von Mises value of the change; or NULL
    double *displacement_errors; // for each node, the change in its distance; or NULL
    double rotation;             // the root mean square, in radians
    double displacement_change;  // the largest, over the largest displacement
    bool is_known;               // so that it need not be estimated again
} fs_second_order;

// From the first of these on, linear theory is a poor guide to the part. From the second on, the
// estimate is too poor for an error bar.
static const double FS_LARGE_EFFECT = 0.2, FS_UNBOUNDED_EFFECT = 0.5;
