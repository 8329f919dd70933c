// Complex arithmetic, and transforms of 2, 4 and 8 points in registers. In the portable dialect.
#ifndef HATVIZ_FOURIER_BUTTERFLY_H
#define HATVIZ_FOURIER_BUTTERFLY_H

static inline __device__ float2 complex_of(float x, float y) {
  const float2 z = {x, y};
  return z;
}

static inline __device__ float2 times(float2 a, float2 b) {
  return complex_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/// Leaves their sum and their difference.
static inline __device__ void butterfly2(float2* a, float2* b) {
  const float2 sum = complex_of(a->x + b->x, a->y + b->y);
  *b = complex_of(a->x - b->x, a->y - b->y);
  *a = sum;
}

static inline __device__ void butterfly4(float2* a, float2* b, float2* c, float2* d) {
  butterfly2(a, c);
  butterfly2(b, d);
  *d = complex_of(d->y, -d->x);
  butterfly2(a, b);
  butterfly2(c, d);
  const float2 second = *c;
  *c = *b;
  *b = second;
}

/// In place and in order. The radix is a constant wherever this is called, so only one branch is compiled.
static inline __device__ void butterfly(float2* v, unsigned radix) {
  if (radix == 2) butterfly2(v, v + 1);
  if (radix == 4) butterfly4(v, v + 1, v + 2, v + 3);
  if (radix != 8) return;
  const float root = 0.70710678118654752F;
  float2 even[4] = {v[0], v[2], v[4], v[6]};
  float2 odd[4] = {v[1], v[3], v[5], v[7]};
  butterfly4(even, even + 1, even + 2, even + 3);
  butterfly4(odd, odd + 1, odd + 2, odd + 3);
  odd[1] = complex_of(root * (odd[1].x + odd[1].y), root * (odd[1].y - odd[1].x));
  odd[2] = complex_of(odd[2].y, -odd[2].x);
  odd[3] = complex_of(root * (odd[3].y - odd[3].x), -root * (odd[3].x + odd[3].y));
#pragma unroll
  for (unsigned r = 0; r < 4; ++r) {
    butterfly2(even + r, odd + r);
    v[r] = even[r];
    v[r + 4] = odd[r];
  }
}

#endif
