// A tile of the integral image in shared memory, and the cascade packed for it.
#ifndef HATVIZ_DETECT_TILE_LAYOUT_H
#define HATVIZ_DETECT_TILE_LAYOUT_H

// The knobs of detect_tiles, as it is built.
#define DETECT_BLOCK 256
#define DETECT_WINDOWS 2
#define DETECT_SHARED_KB 32

#define DETECT_MOST_TILE_ROWS 64
// A block's pool has its tile, and then for each window a contrast, a sum and a place in each of two lists.
#define DETECT_POOL_WORDS(shared_kb) (256 * (shared_kb)-2 * DETECT_MOST_TILE_ROWS)
#define DETECT_WORDS_PER_WINDOW 3

// The tiles of the bands with one step. With a step of 2 a row holds its even columns and then its odd ones,
// so that the same corner of neighbouring windows is in neighbouring banks.
struct DetectTiling {
  int rows;  // of windows, at most
  int pitch;
  int odd_start;
  int tilted;       // where the tilted table's tile begins; 0 if there is none
  int words;        // 0 if the window is too large for a tile
  int first_stage;  // among the packed ones
};

// Below, a corner is an offset in bytes from the window's top left, and a word has two. An outcome is twice a
// short leaf, or twice a node's index plus 1. Each record is read in loads of 16 bytes.

// A Haar tree of one node, with two boxes. If they are joined, only six corners count: see joined_corners().
struct __attribute__((aligned(32))) DetectStump {
  unsigned corners[4];
  float weights[2];
  float threshold;
  int gain;  // the left leaf less the right
};

// Any other Haar node.
struct __attribute__((aligned(16))) DetectBranch {
  unsigned corners[6];
  int outcomes[2];
  float weights[3];
  float threshold;
};

// An LBP node. Its subset is 8 words of another array.
struct __attribute__((aligned(16))) DetectPattern {
  unsigned columns;  // the grid's first two corners
  unsigned strides;  // of two columns, and of a row
  int outcomes[2];
};

// Its trees are in order of kind: joined stumps, other stumps, and the rest.
struct __attribute__((aligned(16))) DetectPackedStage {
  int first_stump;
  int joined_end;  // counting the stage's trees
  int stumps_end;
  int trees;
  int first_root;  // of the rest, which are branches or patterns
  int start;       // the stumps' right leaves, less the threshold
};

#endif
