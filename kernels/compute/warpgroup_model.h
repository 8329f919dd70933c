// What the instructions of warpgroup.h compute, as plain code for emu. Everything here finishes at once, so a
// missing wait shows only on a GPU.

#define LAUNCH_SHARED(Type, name, count) __shared__ Type name[count]

static inline void start_copy(half* to, const half* from) {
  *(float4*)to = *(const float4*)from;
}
static inline void close_copies() {}
static inline void await_earlier_copies() {}
static inline void open_products(float* /*sums*/) {}
static inline void close_products() {}
template <int Pending>
static void await_products(float* /*sums*/) {}

static inline float element_of(const Panel* panels, unsigned row, unsigned column) {
  return __half2float(panels[column / 64].values[place_in_panel(row, column % 64)]);
}

template <class Term>
static void add_terms(float* sums, unsigned count, unsigned depth, bool adds, Term term) {
  for (unsigned i = 0; i < count; ++i) {
    float sum = 0;
    for (unsigned k = depth; k < depth + 16; ++k) sum += term(row_of_sum(i), column_of_sum(i), k);
    sums[i] = adds ? sums[i] + sum : sum;
  }
}

static inline void multiply_wide(float* sums, const Panel* a, const Panel* b, unsigned depth, bool adds) {
  add_terms(sums, 128, depth, adds, [&](unsigned row, unsigned column, unsigned k) {
    return element_of(a, row, k) * element_of(b, k, column);
  });
}

static inline void multiply_transposed(float* sums, const Panel* a, const Panel* b, unsigned depth,
                                       bool adds) {
  add_terms(sums, 32, depth, adds, [&](unsigned row, unsigned column, unsigned k) {
    return element_of(a, row, k) * element_of(b, column, k);
  });
}

static inline unsigned pair_of_halves(float low, float high) {
  return __float2half(low).bits | (unsigned)__float2half(high).bits << 16;
}

static inline void multiply_held(float* sums, const unsigned* a, const Panel* b, unsigned depth) {
  float rows[2][16];  // gathered from the four threads that share them
  for (unsigned i = 0; i < 16; ++i) {
    const unsigned pair = __shfl_sync(~0U, a[depth / 4 + i / 4], threadIdx.x / 4 * 4 + i % 4);
    float* const two = rows[i / 4 % 2] + i / 8 * 8 + i % 4 * 2;
    two[0] = __half2float(__ushort_as_half((unsigned short)pair));
    two[1] = __half2float(__ushort_as_half((unsigned short)(pair >> 16)));
  }
  add_terms(sums, 32, depth, true, [&](unsigned row, unsigned column, unsigned k) {
    return rows[row / 8 % 2][k - depth] * element_of(b, k, column);
  });
}
