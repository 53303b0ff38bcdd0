// Functions of one variable that are given by points: straight between them, and level beyond.
#pragma once

// Abscissae ascend. A curve without points is not given.
typedef struct {
    int count;
    const double *abscissae, *values;
} fs_polyline;

// The value at x is values[first] + share * (values[second] - values[first]).
typedef struct {
    int first, second;
    double share;
} fs_table_place;

static inline fs_table_place fs_place_among(int count, const double abscissae[], double x)
{
    int first = 0;
    for (int left = count; left > 1; left -= left / 2)
        first += abscissae[first + left / 2] <= x ? left / 2 : 0;
    if (first + 1 >= count || x < abscissae[first])
        return (fs_table_place){first, first};
    return (fs_table_place){first, first + 1,
                            (x - abscissae[first]) / (abscissae[first + 1] - abscissae[first])};
}

// Of a table with `width` values in each row.
static inline double fs_value_at_place(const double rows[], int width, int column,
                                       fs_table_place place)
{
    const double first = rows[place.first * width + column];
    return first + place.share * (rows[place.second * width + column] - first);
}

static inline double fs_polyline_at(fs_polyline curve, double x)
{
    return fs_value_at_place(curve.values, 1, 0, fs_place_among(curve.count, curve.abscissae, x));
}
