// Applies each element of a set to its rows of x; a later pass gathers the results.
//
// The kernel is the body of apply_element, in the subset that C and GLSL share. It turns
// values[ELEMENT_NODES * WIDTH] into results, and may use data_count, DATA(k), the type `real`,
// REAL(constant), UNROLL before a loop, and EXACT on a variable whose differences must be formed as
// written.

#define element_count integers[0]
#define first_result integers[2]
#define PIECE_ROWS ELEMENT_NODES

#define real float
#define REAL(constant) float(constant)
#define UNROLL
#define EXACT precise
#define DATA(k) read_data(data_offset + (k) * BATCH)
#define Numbers float[ELEMENT_NODES * WIDTH]

void apply_element(int data_offset, int data_count, Numbers values, out Numbers results);

void main() {
    int element = group_index() * PLACES + PLACE;
    if (element >= element_count)
        return;

    Numbers values, results;
    for (int a = 0; a < ELEMENT_NODES; a++) {
        int row = read_rows(element * ELEMENT_NODES + a);
        for (int c = 0; c < WIDTH; c++)
            values[a * WIDTH + c] = read_x(IN_COLUMN(row * WIDTH + c));
    }

    int start = read_data_start(element / BATCH);
    apply_element(start * BATCH + element % BATCH, read_data_start(element / BATCH + 1) - start, values,
                results);

    // Neighbouring invocations write neighbouring memory.
    for (int a = 0; a < ELEMENT_NODES; a++)
        for (int c = 0; c < WIDTH; c++)
            write_results(IN_COLUMN((first_result + a * element_count + element) * WIDTH + c),
                          results[a * WIDTH + c]);
}
