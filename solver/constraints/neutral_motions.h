// Whether loads are indifferent to a free motion.
#pragma once

#include "solver/constraints/free_motions.h"

// Each finds a motion of the linkage to which the model's loads are not, if there is one. That
// becomes the only motion of `culprit`, in the pool; otherwise the culprit has none.

// One in which the loads do work, beyond what rounding explains. `spin_forces` are the part of them
// that comes from a spin, or NULL.
fs_status fs_find_driven_motion(fs_pool *pool, const fs_step *step, const fs_free_linkage *linkage,
                                const fs_vector3 spin_forces[], fs_mechanism *culprit,
                                fs_error *error);

// One that may give the loads or the reactions a lever, as the swing of a pendulum does. Modes
// under those loads would then depend on the anchors.
fs_status fs_find_levering_motion(fs_pool *pool, const fs_step *step, const fs_rigid_parts *parts,
                                  const fs_free_linkage *linkage, const fs_vector3 spin_forces[],
                                  fs_mechanism *culprit, fs_error *error);
