// About half of the windows fail each early stage, so a warp that kept its windows would soon be mostly idle.
// Here the survivors of a few stages are packed into a list for the next launch. The last few, which face
// hundreds of trees in a stage, get a warp each. A list holds pairs: a window's place, and its contrast's
// bits.
#include "kernels/detect/windows.cu"

#define BLOCK 256
#define TEAM 32

// A block for each row: every thread sums a piece, and a scan of those totals tells it where to start.
KERNEL void detect_rows_shared(GLOBAL unsigned* tables, GLOBAL const struct DetectBand* bands,
                               struct DetectModel model) {
  __shared__ unsigned totals[BLOCK];
  __shared__ unsigned groups[16];
  const struct DetectBand band = bands[blockIdx.z];
  const int t = (int)threadIdx.x;
  const int length = (int)blockIdx.x > band.rows ? 0 : band.width + 1;
  const int piece = (length + BLOCK - 1) / BLOCK;
  const int end = min((t + 1) * piece, length);
  const int row = (int)blockIdx.y * model.squares + (band.table_row + (int)blockIdx.x) * model.pitch;
  unsigned sum = 0;
  for (int x = t * piece; x < end; ++x) sum += tables[row + x];
  totals[t] = sum;
  __syncthreads();
  sum = 0;
  for (int k = t / 16 * 16; k < t; ++k) sum += totals[k];
  if (t % 16 == 15) groups[t / 16] = sum + totals[t];
  __syncthreads();
  for (int k = 0; k < t / 16; ++k) sum += groups[k];
  for (int x = t * piece; x < end; ++x) tables[row + x] = sum += tables[row + x];
}

// One atomic on the list for the whole block. `shared` is two words.
static __forceinline__ __device__ void append(GLOBAL int* list, GLOBAL unsigned* count,
                                              LOCAL unsigned* shared, int survives, int place,
                                              float contrast) {
  const int is_first = threadIdx.x == 0 && threadIdx.y == 0;
  if (is_first) shared[0] = 0;
  __syncthreads();
  const unsigned rank = survives ? atomicAdd(shared, 1U) : 0;
  __syncthreads();
  if (is_first) shared[1] = shared[0] > 0 ? atomicAdd(count, shared[0]) : 0;
  __syncthreads();
  if (!survives) return;
  list[2 * (shared[1] + rank)] = place;
  list[2 * (shared[1] + rank) + 1] = (int)__float_as_uint(contrast);
}

KERNEL void detect_gather(GLOBAL int* list, GLOBAL unsigned* count, GLOBAL unsigned char* __restrict__ depths,
                          GLOBAL const unsigned char* __restrict__ reached,
                          GLOBAL const unsigned* __restrict__ tables,
                          GLOBAL const struct DetectBand* __restrict__ bands,
                          GLOBAL const struct DetectNode* __restrict__ nodes,
                          GLOBAL const struct DetectStage* __restrict__ stages, struct DetectModel model,
                          int end) {
  __shared__ unsigned shared[2];
  const int place = own_window(bands[blockIdx.z], model.pitch);
  int stage = place >= 0 && reached[place] == 1 && is_tried(reached, place, bands[blockIdx.z].step);
  const float contrast = stage > 0 ? contrast_at(tables + place, model) : 0.0F;
  while (stage > 0 && stage < end && passes(tables + place, nodes, stages[stage], model.is_lbp, contrast))
    ++stage;
  if (place >= 0) depths[place] = (unsigned char)stage;
  append(list, count, shared, stage == end, place, contrast);
}

// The list's length is read on the device, so the host never waits between stages. counts[round] is its
// length.
KERNEL void detect_stages(GLOBAL int* next, GLOBAL unsigned* counts, int round,
                          GLOBAL unsigned char* __restrict__ depths, GLOBAL const int* __restrict__ list,
                          GLOBAL const unsigned* __restrict__ tables,
                          GLOBAL const struct DetectNode* __restrict__ nodes,
                          GLOBAL const struct DetectStage* __restrict__ stages, struct DetectModel model,
                          int first, int end) {
  __shared__ unsigned shared[2];
  const unsigned length = counts[round];
  for (unsigned start = blockIdx.x * BLOCK; start < length; start += gridDim.x * BLOCK) {
    const unsigned i = start + threadIdx.x;
    const int place = i < length ? list[2 * i] : -1;
    const float contrast = i < length ? __uint_as_float((unsigned)list[2 * i + 1]) : 0.0F;
    int stage = first;
    while (place >= 0 && stage < end && passes(tables + place, nodes, stages[stage], model.is_lbp, contrast))
      ++stage;
    if (stage > first) depths[place] = (unsigned char)stage;
    append(next, counts + round + 1, shared, stage == end, place, contrast);
  }
}

KERNEL void detect_last_stages(GLOBAL int* next, GLOBAL unsigned* counts, int round,
                               GLOBAL unsigned char* __restrict__ depths, GLOBAL const int* __restrict__ list,
                               GLOBAL const unsigned* __restrict__ tables,
                               GLOBAL const struct DetectNode* __restrict__ nodes,
                               GLOBAL const struct DetectStage* __restrict__ stages, struct DetectModel model,
                               int first, int end) {
  __shared__ long parts[TEAM];
  const unsigned length = counts[round];
  int stage = first;
  for (unsigned i = blockIdx.x; i < length;) {
    const int place = list[2 * i];
    const float contrast = __uint_as_float((unsigned)list[2 * i + 1]);
    long sum = 0;
    for (int k = (int)threadIdx.x; k < stages[stage].count; k += TEAM)
      sum += leaf_of(tables + place, nodes, stages[stage].first + k, model.is_lbp, contrast);
    parts[threadIdx.x] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < TEAM; ++k) sum += parts[k];
    const int has_passed = sum >= stages[stage].threshold;
    stage += has_passed;
    if (threadIdx.x == 0) depths[place] = (unsigned char)stage;
    if (threadIdx.x == 0 && stage == end) next[2 * atomicAdd(counts + round + 1, 1U)] = place;
    if (!has_passed || stage == end) {
      i += gridDim.x;
      stage = first;
    }
    __syncthreads();
  }
}
