// The integral images of a band in one pass: resizing and both prefix sums, fused.
//
// The idea: sums down the columns and then along the rows would write each table, read it and write it again.
// Here a block takes a band, in patches of ROWS x COLUMNS pixels that stay in shared memory. Its threads
// stand first for a column each, and then for a piece of a row each:
//
//     1. resize    | | | | | | | |    each thread makes its column's pixels
//     2. scan      ----- ----- ---    each sums along its piece
//     3. carry     ....> ....> ...    each adds up all that lies to the left of its piece
//     4. store     | | | | | | | |    each sums down its column, and a warp writes whole lines of the tables
//
// The gain: the tables cross memory once. The next limit is the resizing, at four loads for a pixel.
//
// Source: Crow, "Summed-Area Tables for Texture Mapping" (1984).
#include "kernels/detect/resize.h"

#define COLUMNS DETECT_INTEGRAL_BLOCK  // and as many pieces, since each thread has one
#define ROWS 16
#define PIECE 16  // the pixels in a piece of a row
#define PIECES (COLUMNS / PIECE)
// A piece's sum has 12 bits and its sum of squares 20, so one word holds both, and one addition scans both.
#define SUM_BITS 12
#define SUM_MASK ((1U << SUM_BITS) - 1)

struct __attribute__((aligned(8))) Totals {
  unsigned sum;
  unsigned squares;
};

static inline __device__ struct Totals plus_cell(struct Totals totals, unsigned cell) {
  totals.sum += cell & SUM_MASK;
  totals.squares += cell >> SUM_BITS;
  return totals;
}

KERNEL void detect_integral(GLOBAL unsigned* __restrict__ tables,
                            GLOBAL const unsigned char* __restrict__ grey, int width,
                            GLOBAL const int* __restrict__ taps,
                            GLOBAL const struct DetectBand* __restrict__ bands, int first_band,
                            struct DetectModel model) {
  __shared__ unsigned cells[ROWS][COLUMNS + 1];  // padded, so that the pieces lie in different banks
  __shared__ struct Totals before[PIECES + 1]
                                 [ROWS];  // of a row, left of a piece; the last is the next patch's
  const struct DetectBand band = bands[first_band + (int)blockIdx.x];
  const int t = (int)threadIdx.x;
  const int row = t % ROWS;
  const int piece = t / ROWS;

  for (int top = 0; top < band.rows; top += ROWS) {
    const int rows = min(ROWS, band.rows - top);
    GLOBAL const int* y_taps = taps + band.y_taps + band.first_row + top;
    for (int left = 0; left <= band.width; left += COLUMNS) {
      // 1. A piece that reaches past the band's edge repeats the last column.
      if (left + t / PIECE * PIECE <= band.width) {
        const struct Column column = column_at(taps + band.x_taps, min(left + t, band.width));
#pragma unroll 4
        for (int y = 0; y < rows; ++y) {
          const unsigned pixel = resized(grey, width, column, y_taps[y]);
          cells[y][t] = pixel + (pixel * pixel << SUM_BITS);
        }
      }
      __syncthreads();  // every pixel is there

      // 2.
      const int has_piece = row < rows && left + piece * PIECE <= band.width;
      struct Totals carry = {0, 0};
      unsigned own = 0;
      if (has_piece) {
        if (left > 0) carry = before[PIECES][row];
#pragma unroll
        for (int k = 0; k < PIECE; ++k) cells[row][piece * PIECE + k] = own += cells[row][piece * PIECE + k];
      }
      __syncthreads();  // every piece ends with its total, and the last patch's carry has been read

      // 3.
      if (has_piece) {
        for (int k = 0; k < piece; ++k) carry = plus_cell(carry, cells[row][k * PIECE + PIECE - 1]);
        before[piece][row] = carry;
        if (piece == PIECES - 1) before[PIECES][row] = plus_cell(carry, own);
      }
      __syncthreads();  // every carry is there. Until the next barrier, a thread touches only its own cells

      // 4. The column's sums go on from the row that this same thread wrote last.
      if (left + t <= band.width) {
        GLOBAL unsigned* sums = tables + ((band.table_row + top) * model.pitch + left + t);
        GLOBAL unsigned* squares = sums + model.squares;
        if (top == 0) *sums = 0;
        if (top == 0 && !model.is_lbp) *squares = 0;
        struct Totals totals = {*sums, model.is_lbp ? 0 : *squares};
#pragma unroll 4
        for (int y = 0; y < rows; ++y) {
          const struct Totals along = plus_cell(before[t / PIECE][y], cells[y][t]);
          sums += model.pitch;
          squares += model.pitch;
          *sums = totals.sum += along.sum;
          if (!model.is_lbp) *squares = totals.squares += along.squares;
        }
      }
    }
  }
}
