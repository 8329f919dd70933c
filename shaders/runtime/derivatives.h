// dFdx and dFdy, which compare a value with that of the neighbours in a quad of 2 x 2 pixels.
//
// With HV_SHUFFLE, a quad is four lanes of a warp, as in a GPU's own rasteriser.
// Otherwise one thread runs all four pixels. Each writes its values on a tape, and the quad is run again
// until the tape no longer changes: twice, or more where one derivative depends on another. An entry's key is
// a hash of the calls and loop counts that led to it, so neighbours that take different paths cannot get out
// of step.

typedef struct {
  unsigned key;
  unsigned short lanes;  // a bit for each that has written
  unsigned short order;  // among the entries that its first writer made
  float values[4];
} Entry;

typedef struct {
  int loop_budget;
  int discarded;
  GLOBAL unsigned* status;
  unsigned pass_mark;
  unsigned lane;
  Entry* tape;
  int tape_changed;
  int entries_made;
} Context;

typedef struct {
  float x;
  float y;
} Slope;

HV_INLINE unsigned hv_key(unsigned key, unsigned step) {
  key = (key ^ key >> 15) * 0x2C1B3C6DU + step;
  return (key ^ key >> 13) * 0x297A2D39U;
}

// Where a neighbour did not come this way, the slope towards it is 0.
HV_INLINE Slope hv_slope(Context* c, unsigned key, float value) {
  Slope slope = {0.0F, 0.0F};
#if HV_SHUFFLE
  const unsigned active = __activemask();
  const float beside = __shfl_xor_sync(active, value, 1);
  const float above = __shfl_xor_sync(active, value, 2);
  if (active >> (c->lane ^ 1U) & 1U) slope.x = c->lane & 1U ? value - beside : beside - value;
  if (active >> (c->lane ^ 2U) & 1U) slope.y = c->lane & 2U ? value - above : above - value;
#elif HV_TAPE
  for (unsigned probe = 0; probe < 8; ++probe) {
    Entry* entry = c->tape + ((key >> 16) + probe) % HV_TAPE;
    if (entry->lanes != 0 && entry->key != key) continue;
    const unsigned lane = c->lane;
    if ((entry->lanes >> lane & 1U) == 0 || __float_as_uint(entry->values[lane]) != __float_as_uint(value))
      c->tape_changed = 1;
    if (entry->lanes == 0) entry->order = (unsigned short)c->entries_made++;
    entry->key = key;
    entry->lanes |= 1U << lane;
    entry->values[lane] = value;
    if (entry->lanes >> (lane ^ 1U) & 1U) slope.x = entry->values[lane | 1U] - entry->values[lane & 2U];
    if (entry->lanes >> (lane ^ 2U) & 1U) slope.y = entry->values[lane | 2U] - entry->values[lane & 1U];
    break;
  }
#endif
  return slope;
}

HV_INLINE void hv_stuck(Context* c, unsigned line) {
  if (HV_TAPE && c->pass_mark == 0) {
    c->tape_changed = 1;
  } else if (*c->status == 0) {
    *c->status = c->pass_mark | line;
  }
}
