// Applies each piece of an unassembled matrix to its rows of x; a later pass gathers the results.
//
// The kernel is the body of apply_piece, in the subset that C and GLSL share. It turns
// values[PIECE_ROWS * WIDTH] into results, and may use data_count, DATA(k), the type `real`,
// REAL(constant), UNROLL before a loop, and EXACT on a variable whose differences must be formed as
// written.

#define piece_count integers[0]

#define real float
#define REAL(constant) float(constant)
#define UNROLL
#define EXACT precise
#define DATA(k) read_data(data_offset + (k) * BATCH)
#define Numbers float[PIECE_ROWS * WIDTH]

void apply_piece(int data_offset, int data_count, Numbers values, out Numbers results);

void main() {
    int piece = group_index() * PLACES + PLACE;
    if (piece >= piece_count)
        return;

    Numbers values, results;
    for (int a = 0; a < PIECE_ROWS; a++) {
        int row = read_rows(piece * PIECE_ROWS + a);
        for (int c = 0; c < WIDTH; c++)
            values[a * WIDTH + c] = read_x(IN_COLUMN(row * WIDTH + c));
    }

    int start = read_data_start(piece / BATCH);
    apply_piece(start * BATCH + piece % BATCH, read_data_start(piece / BATCH + 1) - start, values,
                results);

    // Neighbouring invocations write neighbouring memory.
    for (int a = 0; a < PIECE_ROWS; a++)
        for (int c = 0; c < WIDTH; c++)
            write_results(IN_COLUMN((a * piece_count + piece) * WIDTH + c),
                          results[a * WIDTH + c]);
}
