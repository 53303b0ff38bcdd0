// The meshes of a batch. The next job's file is read in the background while this job solves, and
// a job on the same mesh as the last one gets it ready prepared.
#pragma once

#include "io/case/case.h"
#include "mesh/quality.h"

#include <threads.h>

// What decides a prepared mesh, beside its file.
typedef struct {
    int order;
    fs_cad_settings cad;
} fs_mesh_form;

// Starts zeroed.
typedef struct {
    const char *next_path; // the mesh of the job after this one; NULL if there is none

    struct {
        const char *path; // NULL unless the thread has been started
        thrd_t thread;
        fs_mesh mesh;
        fs_warnings warnings;
    } ahead;

    struct {
        fs_mesh mesh; // without a path unless there is one
        fs_mesh_form form;
        fs_quality quality;
        fs_warnings warnings;
    } kept;

    // The search for clashes needs a deck's includes and steps, and leaves the first job's here.
    struct {
        fs_case input; // without a path unless there is one
        fs_status status;
        fs_error error;
        fs_warnings warnings;
        double seconds;
    } deck;
} fs_mesh_supply;

// If the kept mesh is the one asked for, lends it with its warnings. Otherwise it is released.
bool fs_supply_lend(fs_mesh_supply *supply, const char *path, fs_mesh_form form, fs_mesh *mesh,
                    fs_quality *quality, fs_warnings *warnings);

// As fs_mesh_read, but the work may have been done already.
fs_status fs_supply_read(fs_mesh_supply *supply, const char *path, fs_location named_at,
                         fs_mesh *mesh, fs_warnings *warnings, fs_error *error);

// Reads the first job's deck into the supply.
fs_status fs_supply_read_deck(fs_mesh_supply *supply, const char *path, fs_overrides overrides);

// As fs_case_read, but the work may have been done already: then its time is added to `seconds`.
fs_status fs_supply_case(fs_mesh_supply *supply, const char *path, fs_case *input, double *seconds,
                         fs_warnings *warnings, fs_error *error);

// Takes over the pool of a prepared mesh, which stays valid until the next fs_supply_lend. The
// quality must be in that pool, and the mesh's warnings are those from `first_warning` on.
void fs_supply_keep(fs_mesh_supply *supply, fs_mesh *mesh, fs_mesh_form form,
                    const fs_quality *quality, const fs_warnings *warnings, int first_warning);

// Starts to read the next job's mesh, unless that is the kept one.
void fs_supply_read_ahead(fs_mesh_supply *supply);

void fs_supply_release(fs_mesh_supply *supply);
