// The fields, sections and paths that an input asks for.
#pragma once

#include "solver/model/requests.h"

enum { FS_MAX_SECTIONS = 1000, FS_MAX_PATHS = 200, FS_MAX_PATH_POINTS = 1001 };

typedef struct {
    fs_location where;
    const char *name;
    fs_region region;            // every element if it has no places
    fs_vector3 position, normal; // the normal has length 1
} fs_section_entry;

typedef struct {
    fs_location where;
    const char *name;
    fs_vector3 from, to;
    int point_count;
    bool bends_in_wall_only;
} fs_path_entry;

typedef struct {
    unsigned optional_fields; // a bit for each that `fields` names
    fs_cylinder_axis cylinder;
    int section_count, path_count;
    fs_section_entry *sections;
    fs_path_entry *paths;
} fs_request_entries;
