// A result's stress and its error bars, as the corners of the mesh see them.
#pragma once

#include "solver/analysis/refinement/stalls.h"
#include "solver/analysis/refinement/stress_demands.h"
#include "solver/results/recovery/steps.h"

typedef struct {
    double *highest; // at the corner and in the middle of its edges
    double *errors;
    bool *counts; // towards the value in question
} fs_corner_field;

typedef struct {
    fs_stress_question about;
    const fs_mesh *mesh;
    fs_results *results;
    fs_stall_record *stalls;
    double level; // the highest regular stress, or the least that matters

    // For each corner.
    fs_corner_field stress;
    fs_index *tops;     // the point of its highest stress
    double *curvatures; // of a notch there
    double *unseen;     // the relative error that its elements share
} fs_stress_survey;

// Leaves the level, and which corners count, to the caller.
fs_status fs_survey_stress(fs_pool *pool, const fs_stress_question *question, fs_results *results,
                           fs_stress_survey *survey, fs_error *error);

fs_status fs_make_corner_field(fs_pool *pool, const fs_mesh *mesh, fs_corner_field *field,
                               fs_error *error);

static inline fs_index fs_surveyed_node(const fs_stress_survey *s, fs_index point)
{
    return fs_point_node(s->mesh, &s->results->points, point);
}

// The corners that answer for a stress point: the ends of its edge, or its own twice.
static inline void fs_ends_of_point(const fs_stress_survey *s, fs_index point, fs_index ends[2])
{
    const fs_index node = fs_surveyed_node(s, point), edge = node - s->mesh->corner_count;
    for (int end = 0; end < 2; end++)
        ends[end] = edge < 0 ? node : s->mesh->edge_ends[edge][end];
}

// Of a notch over one element, in radians.
static inline double fs_turn_at(const fs_stress_survey *s, fs_index corner)
{
    return s->curvatures[corner] * s->about.demands->widths[corner];
}

fs_stall fs_stall_of(const fs_stress_survey *s, fs_index corner);

// These watch for stalls: at one corner, or at all where the field's true peak may lie.
void fs_sample_corner(const fs_stress_survey *s, fs_index corner);
void fs_sample_contenders(const fs_stress_survey *s, const fs_corner_field *field, double level);

// Of a field's highest value, as shares of that.
typedef struct {
    double above, below;
    double above_all; // with the wide bars that a few ill-shaped elements always have
} fs_peak_error;

fs_peak_error fs_error_of_peak(const fs_stress_survey *s, const fs_corner_field *field,
                               double level);

// Nothing, if the aim is 0.
void fs_demand_for_peak(const fs_stress_survey *s, const fs_corner_field *field, double level,
                        fs_peak_error error, double aim);
