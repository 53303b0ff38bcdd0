// The constraints u = T v + g with T = (I + L) F, for any number of unknowns at a node. F projects
// each constrained node onto its free directions, and L makes the other directions follow free
// ones.
#pragma once

#include "solver/fem/constraints.h"

typedef struct {
    int width;
    fs_index count;
    fs_index *nodes;     // the constrained ones, ascending
    double *projectors;  // their blocks of F
    fs_block_matrix mpc; // L; it has no values if there are no multi-point constraints
} fs_constraint_map;

// With a width of 1, what is constrained along x stands for the unknown.
fs_status fs_constraint_map_create(fs_pool *pool, int width, fs_constraints constraints,
                                   const fs_block_matrix *mpc, fs_constraint_map *map,
                                   fs_error *error);

static inline double *fs_projector(const fs_constraint_map *map, fs_index place)
{
    return map->projectors + (size_t)place * map->width * map->width;
}

// x = F x
void fs_project_vector(const fs_constraint_map *map, double *x);

// A = F A
void fs_project_rows(const fs_constraint_map *map, fs_block_matrix *matrix);

// A = F A F
void fs_project_matrix(const fs_constraint_map *map, fs_block_matrix *matrix);

// F itself, over so many nodes.
fs_status fs_projection_matrix(fs_pool *pool, const fs_constraint_map *map, fs_index node_count,
                               fs_block_matrix *matrix, fs_error *error);
