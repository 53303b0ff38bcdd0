// Meshes of CAD files, made by the gmsh program.
#pragma once

#include "mesh/mesh.h"

typedef enum { FS_BONDING_UNSTATED, FS_SOLIDS_BONDED, FS_SOLIDS_SEPARATE } fs_bonding;

typedef struct {
    double size;        // of the elements, in the mesh's unit; 0 to have it chosen
    double millimetres; // in the mesh's unit
    fs_bonding bonding;
    fs_location size_at;
    double bond_within; // in the mesh's unit; 0 for what an export may have lost
    bool is_first;      // of a refinement: it may be coarse, and comes with its true surface
    // Bonding would fuse an interference and close a narrow clearance. So the solids are then
    // bonded only if that moves no face; see fs_has_loose_solids.
    bool has_contacts;
} fs_cad_settings;

static inline bool fs_cad_settings_equal(const fs_cad_settings *a, const fs_cad_settings *b)
{
    return a->size == b->size && a->millimetres == b->millimetres && a->bonding == b->bonding &&
           a->bond_within == b->bond_within && a->is_first == b->is_first &&
           a->has_contacts == b->has_contacts;
}

typedef struct {
    const char *name, *extension;
    bool has_unit;
} fs_cad_format;

// By the name's ending; NULL for any other file.
const fs_cad_format *fs_cad_format_of(const char *path);

// As fs_mesh_read. The mesh has curved 10-node elements, and a group for each solid and each face.
// A solid that the file names has a second group, under that name.
fs_status fs_cad_mesh(const char *path, fs_location named_at, const fs_cad_settings *settings,
                      fs_mesh *mesh, fs_warnings *warnings, fs_error *error);

// Whether such a mesh has several solids, each meshed by itself.
bool fs_has_loose_solids(const fs_mesh *mesh);

// As fs_cad_mesh, but without a case: in millimetres, at a size that suits the part, and with the
// solids bonded if there are several and they can be. Of the settings, it reads only `is_first`.
fs_status fs_cad_preview(const char *path, fs_cad_settings *chosen, fs_mesh *mesh,
                         fs_warnings *warnings, fs_error *error);
