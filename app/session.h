// One run of the program, from its command line to its exit status.
#pragma once

#include "app/job.h"

// Starts zeroed but for the streams and the cluster.
typedef struct {
    FILE *out, *err;
    const fs_cluster *cluster; // or NULL
    bool as_calculix;          // set by fs_run_as_calculix
    fs_pool pool;
    fs_options options;
    fs_device *device;
    fs_studio studio;
    fs_mesh_supply meshes;
    fs_job job; // the latest
} fs_session;

// Prints all there is to say, and leaves the last job's memory and the device to be released.
fs_status fs_session_run(fs_session *session, int count, char *arguments[]);
void fs_session_release(fs_session *session);
