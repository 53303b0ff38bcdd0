// The forces of contact, summed for each pair of bodies.
#pragma once

#include "solver/results/contact/local_means.h"

// Lists the model's contact joints, and the supports that only push.
fs_status fs_list_contact_joints(fs_pool *pool, const fs_step *step, fs_contact_results *found,
                                 fs_error *error);

// With these bodies in either order; or NULL.
fs_contact_result *fs_find_contact_joint(fs_contact_results *found, int contact,
                                         const fs_index bodies[2]);

// Adds the surveyed run, and lists the pairs that only the loads have brought together.
fs_status fs_add_run_to_joints(fs_pool *pool, const fs_contact_survey *survey, fs_point_run run,
                               fs_contact_results *found, fs_error *error);

// After the last run: finds its centroid, and takes the moment about that.
void fs_centre_contact_joint(const fs_step *step, fs_contact_result *item);
