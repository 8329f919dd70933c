// OpenGL's texture sampling, in software. A texture is a plain buffer that holds level after level.

#define HV_NEAREST 0
#define HV_LINEAR 1
#define HV_MIPMAP 2

// The last three are constants of the kernel, so only the code that a channel needs is compiled.
typedef struct {
  GLOBAL const unsigned* texels;
  struct ShaderChannel size;
  int format;
  int filter;
  int repeats;
} Sampler;

typedef struct {
  unsigned offset;
  int width;
  int height;
  int depth;
} Level;

typedef struct {
  int face;
  float u;
  float v;
} FacePoint;

HV_INLINE Level hv_level(const Sampler* s, int level, int is_cube) {
  Level at = {0, s->size.width, s->size.height, s->size.depth};
  for (int i = 0; s->filter == HV_MIPMAP && i < level; ++i) {
    at.offset += (unsigned)(at.width * at.height * at.depth);
    at.width = max(at.width >> 1, 1);
    at.height = max(at.height >> 1, 1);
    if (!is_cube) at.depth = max(at.depth >> 1, 1);
  }
  return at;
}

HV_INLINE Rgba hv_texel(const Sampler* s, Level at, int x, int y, int z) {
  const unsigned index = at.offset + (unsigned)((z * at.height + y) * at.width + x);
  Rgba texel;
  if (s->format != HV_BYTES) {
    const float4 whole = ((GLOBAL const float4*)s->texels)[index];
    texel.v[0] = whole.x;
    texel.v[1] = whole.y;
    texel.v[2] = whole.z;
    texel.v[3] = whole.w;
  } else {
    const unsigned bytes = s->texels[index];
    for (int k = 0; k < 4; ++k) texel.v[k] = (float)(bytes >> 8 * k & 255U) * (1.0F / 255.0F);
  }
  return texel;
}

// A weight of 0 leaves out even an infinite neighbour, and keeps bits that a shader has packed into a float.
HV_INLINE Rgba hv_blend(Rgba a, Rgba b, float t) {
  for (int k = 0; k < 4; ++k) a.v[k] = t == 0.0F ? a.v[k] : a.v[k] + (b.v[k] - a.v[k]) * t;
  return a;
}

typedef struct {
  int low;
  int high;
  float weight;  // of high
} Taps;

HV_INLINE Taps hv_taps(const Sampler* s, float u, int size, int offset) {
  if (offset != 0) u += (float)offset / (float)size;
  float x = hv_clamp(s->repeats ? u - floorf(u) : u, 0.0F, 1.0F) * (float)size;
  Taps taps;
  if (s->filter == HV_NEAREST) {
    taps.low = taps.high = min((int)x, size - 1);
    taps.weight = 0.0F;
    return taps;
  }
  x -= 0.5F;
  const int low = (int)floorf(x);
  taps.weight = x - floorf(x);
  taps.low = low >= 0 ? low : s->repeats ? size - 1 : 0;
  taps.high = low + 1 < size ? low + 1 : s->repeats ? 0 : size - 1;
  return taps;
}

HV_INLINE Rgba hv_plane(const Sampler* s, Level at, Taps x, Taps y, int z) {
  if (s->filter == HV_NEAREST) return hv_texel(s, at, x.low, y.low, z);
  return hv_blend(hv_blend(hv_texel(s, at, x.low, y.low, z), hv_texel(s, at, x.high, y.low, z), x.weight),
                  hv_blend(hv_texel(s, at, x.low, y.high, z), hv_texel(s, at, x.high, y.high, z), x.weight),
                  y.weight);
}

HV_INLINE Rgba hv_level_flat(const Sampler* s, int level, float u, float v, float w, int du, int dv, int dw) {
  const Level at = hv_level(s, level, 0);
  return hv_plane(s, at, hv_taps(s, u, at.width, du), hv_taps(s, v, at.height, dv), 0);
}

HV_INLINE Rgba hv_level_volume(const Sampler* s, int level, float u, float v, float w, int du, int dv,
                               int dw) {
  const Level at = hv_level(s, level, 0);
  const Taps x = hv_taps(s, u, at.width, du);
  const Taps y = hv_taps(s, v, at.height, dv);
  const Taps z = hv_taps(s, w, at.depth, dw);
  return hv_blend(hv_plane(s, at, x, y, z.low), hv_plane(s, at, x, y, z.high), z.weight);
}

// Where a direction meets the cube; u and v are from -1 to 1.
HV_INLINE FacePoint hv_face_point(float x, float y, float z) {
  const float major = fmaxf(fmaxf(fabsf(x), fabsf(y)), fabsf(z));
  FacePoint p;
  p.face = fabsf(z) == major ? 4 + (z < 0.0F) : fabsf(y) == major ? 2 + (y < 0.0F) : x < 0.0F;
  p.u = hv_clamp((p.face == 0 ? -z : p.face == 1 ? z : p.face == 5 ? -x : x) / major, -1.0F, 1.0F);
  p.v = hv_clamp((p.face == 2 ? z : p.face == 3 ? -z : -y) / major, -1.0F, 1.0F);
  return p;
}

// A texel past the edge of a face is taken from the next face, so that there are no seams.
HV_INLINE Rgba hv_cube_texel(const Sampler* s, Level at, int x, int y, int face) {
  const float side = (float)at.width;
  if (min(x, y) < 0 || max(x, y) >= at.width) {
    const float u = (float)(2 * x + 1) / side - 1.0F;
    const float v = (float)(2 * y + 1) / side - 1.0F;
    const FacePoint p = hv_face_point(face == 0   ? 1.0F
                                      : face == 1 ? -1.0F
                                      : face == 5 ? -u
                                                  : u,
                                      face == 2   ? 1.0F
                                      : face == 3 ? -1.0F
                                                  : -v,
                                      face == 0   ? -u
                                      : face == 1 ? u
                                      : face == 2 ? v
                                      : face == 3 ? -v
                                      : face == 4 ? 1.0F
                                                  : -1.0F);
    face = p.face;
    x = min((int)((p.u + 1.0F) * 0.5F * side), at.width - 1);
    y = min((int)((p.v + 1.0F) * 0.5F * side), at.width - 1);
  }
  return hv_texel(s, at, x, y, face);
}

HV_INLINE Rgba hv_level_cube(const Sampler* s, int level, float u, float v, float w, int du, int dv, int dw) {
  const Level at = hv_level(s, level, 1);
  const FacePoint p = hv_face_point(u, v, w);
  const float x = (p.u * 0.5F + 0.5F) * (float)at.width;
  const float y = (p.v * 0.5F + 0.5F) * (float)at.width;
  if (s->filter == HV_NEAREST)
    return hv_texel(s, at, min((int)x, at.width - 1), min((int)y, at.width - 1), p.face);
  const float left = floorf(x - 0.5F);
  const float low = floorf(y - 0.5F);
  Rgba taps[4];
  for (int k = 0; k < 4; ++k) taps[k] = hv_cube_texel(s, at, (int)left + k % 2, (int)low + k / 2, p.face);
  // At a corner of the cube only three texels meet, and the fourth is their mean.
  const float last = (float)(at.width - 1);
  for (int k = 0; k < 4; ++k) {
    if ((k % 2 == 0 ? left >= 0.0F : left < last) || (k / 2 == 0 ? low >= 0.0F : low < last)) continue;
    for (int c = 0; c < 4; ++c)
      taps[k].v[c] = (taps[k ^ 1].v[c] + taps[k ^ 2].v[c] + taps[k ^ 3].v[c]) * (1.0F / 3.0F);
  }
  return hv_blend(hv_blend(taps[0], taps[1], x - 0.5F - left), hv_blend(taps[2], taps[3], x - 0.5F - left),
                  y - 0.5F - low);
}

#define HV_DEFINE_SAMPLE(shape)                                                                            \
  HV_INLINE Rgba hv_sample_##shape(const Sampler* s, float lod, float u, float v, float w, int du, int dv, \
                                   int dw) {                                                               \
    if (s->filter != HV_MIPMAP) return hv_level_##shape(s, 0, u, v, w, du, dv, dw);                        \
    lod = hv_clamp(lod, 0.0F, (float)(s->size.levels - 1));                                                \
    const float weight = lod - floorf(lod);                                                                \
    Rgba sum = {{0.0F, 0.0F, 0.0F, 0.0F}};                                                                 \
    for (int level = (int)lod; level <= (int)lod + (weight > 0.0F); ++level) {                             \
      const Rgba one = hv_level_##shape(s, level, u, v, w, du, dv, dw);                                    \
      sum = level == (int)lod ? one : hv_blend(sum, one, weight);                                          \
    }                                                                                                      \
    return sum;                                                                                            \
  }
HV_DEFINE_SAMPLE(flat)
HV_DEFINE_SAMPLE(volume)
HV_DEFINE_SAMPLE(cube)

// The squared length, in texels, of a step (du, dv, dw) from (u, v, w).
HV_INLINE float hv_footprint(const Sampler* s, int is_cube, float u, float v, float w, float du, float dv,
                             float dw) {
  if (is_cube) {
    const float major = fmaxf(fmaxf(fabsf(u), fabsf(v)), fabsf(w));
    const float growth = fabsf(w) == major ? dw / w : fabsf(v) == major ? dv / v : du / u;
    const float scale = 0.5F * (float)s->size.width / major;
    du = (du - u * growth) * scale;
    dv = (dv - v * growth) * scale;
    dw = (dw - w * growth) * scale;
  } else {
    du *= (float)s->size.width;
    dv *= (float)s->size.height;
    dw *= (float)s->size.depth;
  }
  return du * du + dv * dv + dw * dw;
}

HV_INLINE float hv_lod(const Sampler* s, int is_cube, float u, float v, float w, float ux, float vx, float wx,
                       float uy, float vy, float wy) {
  return 0.5F * HV_FAST(log2)(fmaxf(hv_footprint(s, is_cube, u, v, w, ux, vx, wx),
                                    hv_footprint(s, is_cube, u, v, w, uy, vy, wy)));
}

HV_INLINE float hv_own_lod(Context* c, unsigned key, const Sampler* s, int is_cube, int axes, float u,
                           float v, float w) {
  if (s->filter != HV_MIPMAP) return 0.0F;
  const Slope du = hv_slope(c, hv_key(key, 0), u);
  const Slope dv = hv_slope(c, hv_key(key, 1), v);
  Slope dw = {0.0F, 0.0F};
  if (axes == 3) dw = hv_slope(c, hv_key(key, 2), w);
  return hv_lod(s, is_cube, u, v, w, du.x, dv.x, dw.x, du.y, dv.y, dw.y);
}

// Outside the texture it gives zeros, as WebGL does.
HV_INLINE Rgba hv_fetch(const Sampler* s, unsigned level, unsigned x, unsigned y, unsigned z) {
  const Rgba nothing = {{0.0F, 0.0F, 0.0F, 0.0F}};
  if (level >= (unsigned)s->size.levels) return nothing;
  const Level at = hv_level(s, (int)level, 0);
  if (x >= (unsigned)at.width || y >= (unsigned)at.height || z >= (unsigned)at.depth) return nothing;
  return hv_texel(s, at, (int)x, (int)y, (int)z);
}

HV_INLINE unsigned hv_size(int size, unsigned level) {
  return (unsigned)max(size >> (level & 31U), 1);
}
