// Attention as it is defined, O = softmax(Q·transpose(K) / √d) · V, in three kernels for each head. The n×n
// scores go to global memory and come back four times, and at n = 32768 they take 4 GB.
#include "kernels/attention/layout.h"

static __device__ float logit(GLOBAL const float* q, GLOBAL const float* k, struct AttentionShape shape,
                              unsigned query, unsigned key) {
  if (shape.is_causal != 0 && key > query) return ATTENTION_MASKED;
  float sum = 0;
  for (unsigned i = 0; i < shape.d; ++i) sum += q[query * shape.d + i] * k[key * shape.d + i];
  return sum * shape.scale;
}

// One thread for each pair of a query and a key.
KERNEL void attention_scores(GLOBAL float* scores, GLOBAL const float* q, GLOBAL const float* k,
                             struct AttentionShape shape, unsigned head, unsigned first) {
  const unsigned query = (first + blockIdx.y) * blockDim.y + threadIdx.y;
  const unsigned key = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned start = head * shape.n * shape.d;
  if (query < shape.n && key < shape.n)
    scores[(unsigned long)query * shape.n + key] = logit(q + start, k + start, shape, query, key);
}

// One thread for each row. The largest score is taken off first: exp(1000) overflows, and exp(0) does not.
KERNEL void attention_softmax(GLOBAL float* scores, unsigned n, unsigned first) {
  const unsigned query = (first + blockIdx.x) * blockDim.x + threadIdx.x;
  if (query >= n) return;
  scores += (unsigned long)query * n;
  float largest = ATTENTION_MASKED;
  for (unsigned key = 0; key < n; ++key) largest = max(largest, scores[key]);
  float total = 0;
  for (unsigned key = 0; key < n; ++key) {
    scores[key] = exp2f(scores[key] - largest);
    total += scores[key];
  }
  for (unsigned key = 0; key < n; ++key) scores[key] /= total;
}

// One thread for each element of the output.
KERNEL void attention_mix(GLOBAL float* o, GLOBAL const float* weights, GLOBAL const float* v,
                          struct AttentionShape shape, unsigned head, unsigned first) {
  const unsigned query = (first + blockIdx.y) * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (query >= shape.n || column >= shape.d) return;
  const unsigned start = head * shape.n * shape.d + column;
  weights += (unsigned long)query * shape.n;
  float sum = 0;
  for (unsigned key = 0; key < shape.n; ++key) sum += weights[key] * v[start + key * shape.d];
  o[start + query * shape.d] = sum;
}

// For the picture: the logits of evenly spaced queries and keys, in bits.
KERNEL void attention_map(GLOBAL float* cells, GLOBAL const float* q, GLOBAL const float* k,
                          struct AttentionShape shape, unsigned head, unsigned side) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned start = head * shape.n * shape.d;
  if (i < side * side)
    cells[i] = logit(q + start, k + start, shape, (unsigned)((unsigned long)(i / side) * shape.n / side),
                     (unsigned)((unsigned long)(i % side) * shape.n / side));
}

// Then each as a share of the largest in its row.
KERNEL void attention_map_rows(GLOBAL float* cells, unsigned side) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= side) return;
  cells += row * side;
  float largest = ATTENTION_MASKED;
  for (unsigned i = 0; i < side; ++i) largest = max(largest, cells[i]);
  for (unsigned i = 0; i < side; ++i) cells[i] = max(cells[i] - largest, -1000.0F);
}
