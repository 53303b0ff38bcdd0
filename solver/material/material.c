#include "solver/material/material.h"

const fs_material *fs_material_at(const fs_material *material, fs_vector3 position,
                                  fs_material_room *room)
{
    if (!material->cylindrical)
        return material;
    fs_vector3 axes[3];
    fs_material_axes(material->cylindrical, position, axes);
    room->material = *material;
    if (material->anisotropy) {
        fs_turn_anisotropy(material->cylindrical, axes, &room->anisotropy);
        room->material.anisotropy = &room->anisotropy;
    }
    if (material->conductivities) {
        room->conductivities = fs_turn_tensor(&material->cylindrical->conductivity, axes);
        room->material.conductivities = &room->conductivities;
    }
    return &room->material;
}
