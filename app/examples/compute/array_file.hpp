// The inputs of the compute examples: NumPy arrays and WAV sounds, recognised by content.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/files.hpp"

namespace hatviz::compute {

/// Where a file's numbers are, and how they are stored.
struct ArrayLayout {
  std::vector<size_t> shape;  ///< of a sound: its frames
  char kind = 'f';            ///< NumPy's: b, i, u, f or c
  size_t item_bytes = 4;
  bool is_big_endian = false;
  bool is_fortran = false;
  size_t channels = 0;  ///< 0 unless it is a sound
  uint64_t offset = 0;
};

bool is_npy(std::string_view start);
bool is_wav(std::string_view start);
/// From a file's first bytes and its whole size. These throw InputError, which does not name the file.
ArrayLayout parse_npy_header(std::string_view start, uint64_t file_bytes);
ArrayLayout parse_wav_header(std::string_view start, uint64_t file_bytes);

/// "(3, 4)"
std::string describe_shape(const std::vector<size_t>& shape);

/// Everything here throws InputError, and names the file.
class ArrayFile {
 public:
  /// Reads only the header.
  explicit ArrayFile(fs::path path);

  const std::vector<size_t>& shape() const { return layout_.shape; }
  /// The shape in so many dimensions, by adding or dropping leading ones. `role` is for the message.
  std::vector<size_t> sides(size_t rank, std::string_view role) const;
  bool is_complex() const { return layout_.kind == 'c'; }
  bool is_sound() const { return layout_.channels > 0; }

  /// As floats in C order. A sound is mixed to one channel between −1 and 1, and cut or padded with silence.
  void read(std::span<float> values, bool as_complex) const;

 private:
  fs::path path_;
  ArrayLayout layout_;
};

}  // namespace hatviz::compute
