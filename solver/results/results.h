// What an engineer reads from a solved load case.
#pragma once

#include "solver/material/elasticity.h"
#include "solver/model/state.h"

enum { FS_GREATEST_SAFETY_FACTOR = 1000000, FS_MAX_HOT_SPOTS = 10 };

// Stress is kept for each node and material. Points 0 to node_count - 1 are the nodes; a node
// between materials has one more point for each further material.
typedef struct {
    fs_index count;
    fs_index *extra_nodes;          // the node of point node_count + i
    const fs_index *element_points; // like the mesh's element_nodes
    uint16_t *materials;            // of each point; NULL in a model of one material
} fs_stress_points;

typedef struct {
    double value;
    fs_index node;
    fs_singularity singularity; // of a stress peak, at the node or in an element that touches it
} fs_peak;

// A local maximum of the von Mises stress.
typedef struct {
    fs_peak peak;
    double error; // relative: what the mesh may leave there
} fs_hot_spot;

typedef struct {
    fs_vector3 displacement;
    fs_stress stress;
    double von_mises;
    fs_strain strain;                    // total: elastic and thermal
    double plastic_strain;               // NAN unless a material is plastic
    double safety_factor;                // as in the results' `safety_factors`
    fs_vector3 cylindrical_displacement; // this and the next: if the model has an axis
    fs_stress cylindrical_stress;
    double temperature; // this and the next: if the results have heat
    fs_vector3 heat_flux;
} fs_probe_result;

typedef struct {
    fs_vector3 displacement, rotation; // in radians
} fs_reference_result;

// What the side that the normal points to exerts on the other, about the section's centroid.
typedef struct {
    fs_vector3 centroid, normal; // under large displacement, where the material has taken them
    fs_vector3 force, moment;
    double normal_force, torque;        // along the normal: tension is positive
    double shear_force, bending_moment; // the sizes of the rest
} fs_section_result;

typedef struct {
    fs_stress membrane_plus_bending, peak, total; // the total is the sum of the other two
} fs_path_end;

typedef struct {
    fs_probe_result *points;
    fs_stress membrane, bending; // the bending is that at the start, and its opposite at the end
    fs_path_end ends[2];
} fs_path_result;

typedef struct {
    const char *name;
    const fs_state *equilibrium;

    fs_stress_points points;
    fs_stress *stresses; // this and the next two: for each point
    double *von_mises;
    fs_vector3 *principal_stresses; // descending

    // Accumulated, for each point. NULL, and no peak, unless a material is plastic.
    double *plastic_strains;
    double *material_temperatures; // likewise; NULL where each material has its reference one
    fs_peak max_plastic_strain;

    // As fs_safety_factor gives it, for each point. NULL, and no least value, if no material has a
    // yield strength.
    double *safety_factors;
    fs_peak min_safety_factor;

    // The error that the mesh leaves, estimated by stress recovery, in the energy norm and relative
    // to the whole solution's. The squares of the elements' shares sum to its square.
    double mesh_error;
    double *element_errors;
    double collapse_error; // of a path that ends in a collapse: the share that the mesh may add

    fs_peak max_displacement, max_von_mises;
    int hot_spot_count;
    fs_hot_spot hot_spots[FS_MAX_HOT_SPOTS]; // by falling stress
    fs_resultant applied;
    fs_resultant *reactions; // for each support: what it exerts on the part
    fs_probe_result *probes;
    fs_reference_result *references;
    fs_section_result *sections;
    fs_resultant *joints;        // what the second side exerts on the first, about the next
    fs_vector3 *joint_centroids; // under large displacement, where the material has taken them
    fs_path_result *paths;
    struct fs_contact_results *contact; // NULL unless the step has contacts

    // Of a heat case, or of the temperatures that a load took; or else NULL.
    const struct fs_heat_results *heat;
    bool has_only_heat; // beside the name, the solve, the points and the heat at probes and paths
} fs_results;

static inline bool fs_has_plastic_material(const fs_model *model)
{
    for (int i = 0; i < model->material_count; i++)
        if (fs_is_plastic(model->materials[i].law))
            return true;
    return false;
}

fs_status fs_recover_results(fs_pool *pool, const fs_step *step, const fs_state *equilibrium,
                             fs_results *results, fs_error *error);

// The same in two steps, since all results of a study have the same points.
fs_status fs_find_stress_points(fs_pool *pool, const fs_model *model, fs_stress_points *points,
                                fs_error *error);
fs_status fs_recover_results_at(fs_pool *pool, const fs_step *step, const fs_state *equilibrium,
                                const fs_stress_points *points, fs_results *results,
                                fs_error *error);

// The node that moves the most.
fs_index fs_furthest_node(const fs_mesh *mesh, const fs_vector3 displacements[]);

// Frees the arrays over points and elements. What a report needs stays.
void fs_release_fields(fs_pool *pool, fs_results *results);
