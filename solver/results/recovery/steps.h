// The steps of fs_recover_results, in their order. Each fills its part of the results.
#pragma once

#include "mesh/incidence.h"
#include "solver/results/results.h"

struct fs_stress_store;

// Sums run over chunks of this many terms, so that they do not depend on the number of threads.
enum { FS_SUM_CHUNK = 1024 };

static inline fs_index fs_chunk_count(fs_index term_count)
{
    return (term_count + FS_SUM_CHUNK - 1) / FS_SUM_CHUNK;
}

// Keeps the larger value; of equal ones, that of the lowest node id.
static inline void fs_consider_peak(const fs_mesh *mesh, fs_peak *peak, double value, fs_index node)
{
    if (value > peak->value ||
        (value == peak->value && mesh->node_ids[node] < mesh->node_ids[peak->node]))
        *peak = (fs_peak){.value = value, .node = node};
}

// hypot is safe at any magnitude but slow, so it serves only where squares are not.
static inline double fs_safe_length(fs_vector3 v)
{
    const double squares = fs_dot(v, v);
    return isnormal(squares) ? sqrt(squares) : hypot(hypot(v.x, v.y), v.z);
}

static inline fs_index fs_point_node(const fs_mesh *mesh, const fs_stress_points *points,
                                     fs_index point)
{
    return point < mesh->node_count ? point : points->extra_nodes[point - mesh->node_count];
}

static inline const fs_index *fs_element_points(const fs_mesh *mesh, const fs_stress_points *points,
                                                fs_index element)
{
    return points->element_points + (size_t)element * (size_t)mesh->nodes_per_element;
}

static inline int fs_element_node_count(const fs_mesh *mesh, fs_index element)
{
    return fs_element_type_of(mesh, element)->node_count;
}

static inline int fs_point_material(const fs_stress_points *points, fs_index point)
{
    return points->materials ? points->materials[point] : 0;
}

// That of a local maximum. One in a notch is the notch's own, even beside a singularity.
fs_singularity fs_singularity_of_peak(const fs_step *step, fs_index node);

// The total strain, which the results do not keep: six zeroed values for each point are set.
fs_status fs_recover_strains(const fs_step *step, const fs_results *results, double strains[],
                             fs_error *error);

fs_stress fs_recovered_stress_at(const fs_model *model, const fs_results *results,
                                 const fs_mesh_point *at);

// The plastic strain that relieves so much von Mises stress, at a given total strain.
static inline double fs_plastic_strain_of(const fs_material *material, double stress)
{
    return stress / (3 * fs_lame_mu(material));
}

// Yield strength over von Mises stress, up to FS_GREATEST_SAFETY_FACTOR; NAN without a yield
// strength. After yield it is the strain at first yield over the strain reached, and so below 1.
double fs_safety_factor(const fs_model *model, const fs_results *results, fs_index point,
                        double von_mises, double plastic_strain);

static inline bool fs_is_removed(const fs_step *step, fs_index element)
{
    return step->load_case.removed && step->load_case.removed[element];
}

// The store may be NULL.
fs_status fs_recover_stresses(fs_pool *pool, const fs_step *step,
                              const struct fs_stress_store *store, fs_results *results,
                              fs_error *error);
void fs_find_peaks(const fs_step *step, fs_results *results);
fs_status fs_find_safety_factors(fs_pool *pool, const fs_step *step, fs_results *results,
                                 fs_error *error);
fs_status fs_estimate_mesh_error(fs_pool *pool, const fs_step *step,
                                 const struct fs_stress_store *store, fs_results *results,
                                 fs_error *error);
// `shown` is NULL, or has for each corner the fs_singularity that refinement has shown there.
fs_status fs_find_hot_spots(const fs_step *step, const uint8_t shown[], fs_results *results,
                            fs_error *error);
fs_status fs_sum_resultants(fs_pool *pool, const fs_step *step, fs_results *results,
                            fs_error *error);
fs_status fs_sum_sections(fs_pool *pool, const fs_step *step, fs_results *results, fs_error *error);
fs_status fs_evaluate_probes(fs_pool *pool, const fs_step *step, fs_results *results,
                             fs_error *error); // and the points of paths
void fs_linearise_paths(const fs_step *step, fs_results *results);
