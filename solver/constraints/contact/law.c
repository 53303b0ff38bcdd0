#include "solver/constraints/contact/law.h"

#include "base/numeric/symmetric.h"

#include <float.h>

// A tied contact holds what is this near at rest, in widths of a face.
static const double TIED_WITHIN = 0.1;

typedef struct {
    double pressure, slope;
} normal_response;

// A soft layer takes the overclosure c(p), so that the trial pressure is (1 + softness) p + k c(p).
static normal_response press(const fs_contact_law *law, double k, double softness, double trial)
{
    if (law->point_count == 0)
        return (normal_response){trial / (1 + softness), 1 / (1 + softness)};
    const double(*at)[2] = law->pressures, (*last)[2] = at + law->point_count - 2;
    while (at < last && !law->is_tied && trial > (1 + softness) * at[1][1] + k * at[1][0])
        at++;
    const double rise = at[1][1] - at[0][1],
                 slope = rise / ((1 + softness) * rise + k * (at[1][0] - at[0][0]));
    return (normal_response){at[0][1] + slope * (trial - (1 + softness) * at[0][1] - k * at[0][0]),
                             slope};
}

fs_contact_response fs_apply_contact_law(const fs_contact_law *law, fs_vector3 normal,
                                         const fs_point_geometry *geometry,
                                         const fs_contact_trial *trial)
{
    const double k = geometry->stiffness, earlier_pressure = fs_dot(trial->multiplier, normal),
                 gap = trial->gap - (law->is_tied ? geometry->gap_at_rest : 0);
    fs_contact_response response = {FS_OPEN};
    if (law->is_tied && !(geometry->gap_at_rest <= TIED_WITHIN * geometry->width))
        return response;
    const normal_response pressed = press(law, k, trial->softness, earlier_pressure - k * gap);
    const double pressure = pressed.pressure;
    if (pressure < 0 && !law->is_tied && !(trial->stays_closed && earlier_pressure > 0))
        return response;
    response = (fs_contact_response){FS_SLIPPING, fs_scale(pressure, normal)};
    fs_add_dyad(response.symmetric, pressed.slope, normal, normal);
    if (law->friction == 0 && !law->is_tied)
        return response;

    const double give = trial->softness + (law->stick_stiffness > 0 ? k / law->stick_stiffness : 0);
    const fs_vector3 shear = fs_scale(
        1 / (1 + give),
        fs_rows_times(trial->plane, fs_add_scaled(fs_add_scaled(trial->multiplier, -k, trial->slip),
                                                  give, trial->first_shear)));
    const double size = fs_length(shear),
                 bound = law->friction * (pressure < 0 ? earlier_pressure : pressure);
    const bool sticks = law->is_tied || size <= bound;
    const double share = sticks ? 1 : bound / size;
    response.status = sticks ? FS_STICKING : FS_SLIPPING;
    response.traction = fs_add_scaled(response.traction, share, shear);
    for (int i = 0; i < 3; i++)
        response.symmetric[i] =
            fs_add_scaled(response.symmetric[i], share / (1 + give), trial->plane[i]);
    if (!sticks) {
        const fs_vector3 earlier = fs_rows_times(trial->plane, trial->multiplier),
                         last =
                             fs_scale(1 / fmax(fmax(bound, fs_length(earlier)), DBL_MIN), earlier);
        fs_add_dyad(response.symmetric, -0.5 * share / (1 + give) / size, last, shear);
        fs_add_dyad(response.symmetric, -0.5 * share / (1 + give) / size, shear, last);
        response.drag = fs_scale(pressure < 0 ? 0 : law->friction * pressed.slope / size, shear);
    }
    return response;
}
