// What the host and the attention kernels must agree on. In the portable dialect.
#ifndef HATVIZ_ATTENTION_LAYOUT_H
#define HATVIZ_ATTENTION_LAYOUT_H

#define ATTENTION_TILE 64U
#define ATTENTION_STAGES 3  // of the warpgroup kernel, whose tiles have twice the queries
#define ATTENTION_STAGE_BYTES (4 * 8192)
#define ATTENTION_MASKED (-3.0e38F)  // a logit that counts for nothing. Finite, so that differences are too

/// Q, K, V and O are [heads, n, d]. FP16 copies are padded with zeros, n and d to multiples of the tile.
struct AttentionShape {
  unsigned n;
  unsigned d;
  unsigned is_causal;
  float scale;  // log2(e) / √d, so that a weight is one exp2f
};

#endif
