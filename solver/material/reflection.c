#include "solver/material/reflection.h"

static fs_stress reflect(const fs_stress *tensor, fs_vector3 normal)
{
    fs_vector3 images[3];
    for (int i = 0; i < 3; i++)
        images[i] = fs_add_scaled(fs_axis(i), -2 * fs_component(normal, i), normal);
    return fs_turn_tensor(tensor, images);
}

double fs_tensor_asymmetry(const fs_stress *tensor, fs_vector3 normal)
{
    fs_stress change = reflect(tensor, normal);
    fs_stress_accumulate(&change, -1, tensor);
    const double size = fs_contract(tensor, tensor);
    return size > 0 ? sqrt(fs_contract(&change, &change) / size) : 0;
}

// The rows of the compliance's root are strains that are orthonormal in energy. So are their mirror
// images if the stiffness is symmetric. Soft directions thus count as much as stiff ones.
double fs_stiffness_asymmetry(const fs_material *material, fs_vector3 normal)
{
    fs_strain images[FS_STRESS_COMPONENTS];
    double largest = 0;
    for (int i = 0; i < FS_STRESS_COMPONENTS; i++) {
        const double *r = material->anisotropy->compliance_root[i];
        images[i] = reflect(&(fs_strain){{r[0], r[1], r[2], r[3] / 2, r[4] / 2, r[5] / 2}}, normal);
        const fs_stress stress = fs_stress_from_strain(material, &images[i]);
        for (int j = 0; j <= i; j++)
            largest = fmax(largest, fabs(fs_contract(&stress, &images[j]) - (i == j)));
    }
    return largest;
}
