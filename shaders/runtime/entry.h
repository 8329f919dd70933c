// The kernel round a translated shader. A warp covers 8 x 4 pixels, which keeps its threads on one path.

HV_INLINE void hv_store(GLOBAL unsigned* target, const struct ShaderFrame* frame, int x, int y, Rgba colour,
                        int discarded) {
  if (x >= frame->width || y >= frame->height) return;
#if HV_TARGET == HV_BYTES
  unsigned bytes = 0xFF000000U;
  for (int k = 0; k < 3 && !discarded; ++k)
    bytes |= (unsigned)(hv_clamp(colour.v[k], 0.0F, 1.0F) * 255.0F + 0.5F) << 8 * k;
  target[(frame->height - 1 - y) * frame->width + x] = bytes;
#else
  if (discarded && HV_TARGET != HV_LEVELS) return;
  for (int k = 0; k < 4 && discarded; ++k) colour.v[k] = 0;
  const int index = (frame->face * frame->height + y) * frame->width + x;
  for (int k = 0; k < 4 && HV_TARGET == HV_HALVES; ++k) colour.v[k] = hv_from_half(hv_to_half(colour.v[k]));
  float4 whole;
  whole.x = colour.v[0];
  whole.y = colour.v[1];
  whole.z = colour.v[2];
  whole.w = colour.v[3];
  ((GLOBAL float4*)target)[index] = whole;
#endif
}

KERNEL void HV_NAME(GLOBAL unsigned* __restrict__ target, GLOBAL const unsigned* __restrict__ texels0,
                    GLOBAL const unsigned* __restrict__ texels1, GLOBAL const unsigned* __restrict__ texels2,
                    GLOBAL const unsigned* __restrict__ texels3, GLOBAL unsigned* status,
                    const struct ShaderFrame frame) {
  if (*status != 0) return;  // another pixel has met a loop that does not end
  const Sampler channel0 = {texels0, frame.channels[0], HV_CHANNEL0};
  const Sampler channel1 = {texels1, frame.channels[1], HV_CHANNEL1};
  const Sampler channel2 = {texels2, frame.channels[2], HV_CHANNEL2};
  const Sampler channel3 = {texels3, frame.channels[3], HV_CHANNEL3};
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned t = thread % HV_TILE;
  const int column = (int)(thread / HV_TILE * 16 + ((t & 1U) | (t >> 1 & 6U) | (t >> 2 & 8U)));
  const int row = (int)(blockIdx.y * 8 + ((t >> 1 & 1U) | (t >> 3 & 2U) | (t >> 4 & 4U)));
  const int span = HV_TAPE ? 2 : 1;
  const int left = span * column;
  const int bottom = frame.first_row + span * row;
  if ((left & ~1) >= frame.width || (bottom & ~1) >= frame.height) return;  // quads stay whole

  Context c = {frame.loop_budget, 0, status, frame.pass_mark, t % 32, 0, 0, 0};
#if HV_TAPE
  Entry tape[HV_TAPE];
  for (int k = 0; k < HV_TAPE; ++k) tape[k].lanes = 0;
  c.tape = tape;
  Rgba colours[4];
  int discarded[4];
  for (int run = 0; run < 16 && (run % 4 != 0 || run == 0 || c.tape_changed); ++run) {
    if (run % 4 == 0) c.tape_changed = 0;
    c.lane = run % 4;
    c.discarded = 0;
    c.entries_made = 0;
    // In the first round slopes are still 0, and a loop that steps by one would not end. That is no fault.
    c.loop_budget = run < 4 ? min(frame.loop_budget, 4096) : frame.loop_budget;
    c.pass_mark = run < 4 ? 0 : frame.pass_mark;
    colours[run % 4] = hv_pixel(&c, frame.uniforms, &channel0, &channel1, &channel2, &channel3,
                                (float)(frame.left + left + run % 2) + 0.5F,
                                (float)(frame.bottom + bottom + run % 4 / 2) + 0.5F);
    discarded[run % 4] = c.discarded;
    // Such a loop must not keep the whole tape for trips that will never be made again.
    for (int k = 0; run < 4 && c.loop_budget < 0 && k < HV_TAPE; ++k) {
      if (tape[k].lanes == 1U << run && tape[k].order >= HV_TAPE / 16 + 4) tape[k].lanes = 0;
    }
  }
  for (int k = 0; k < 4; ++k)
    hv_store(target, &frame, left + k % 2, bottom + k / 2, colours[k], discarded[k]);
#else
  const Rgba colour = hv_pixel(&c, frame.uniforms, &channel0, &channel1, &channel2, &channel3,
                               (float)(frame.left + left) + 0.5F, (float)(frame.bottom + bottom) + 0.5F);
  hv_store(target, &frame, left, bottom, colour, c.discarded);
#endif
}
