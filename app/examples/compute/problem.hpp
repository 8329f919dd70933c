// One compute example at one size: its arrays, its kernels' launches, its reference and its picture.
#pragma once

#include "app/core/capabilities/block_layout.hpp"
#include "app/core/example.hpp"
#include "kernels/compute/chart_layout.h"
#include "kernels/compute/schedule.hpp"

namespace hatviz::compute {

constexpr double kFloatTolerance = 1e-5;
/// A derived bound goes no higher, so that a check can always fail.
constexpr double kLoosestTolerance = 0.1;
/// FP16 rounds to within this share of a value, or to within kHalfFloor of it.
constexpr double kHalfRounding = 0x1p-11;
constexpr double kHalfFloor = 0x1p-25;

/// Of floats, in C order. An input is read from the file that the parameter of its name gives, if any.
struct Array {
  std::string_view name;
  std::vector<size_t> shape;
  bool is_complex = false;

  /// Not an integer, since an absurd size must not wrap round.
  double floats() const;
};

struct OnDevice {
  std::span<const Buffer<float>> inputs;
  const Buffer<float>& output;
};
using OnHost = std::span<const std::vector<float>>;

/// How large an array's finite values are.
struct Scale {
  float typical;  ///< few are larger
  float peak;
};

struct Panel {
  std::string title;
  std::string note;
  const DeviceSpan* values;
  ChartPanel layout;  ///< without its place in the picture
};

/// What a picture is drawn from.
struct ChartSource {
  Device& device;
  const Schedule& schedule;
  const KernelVariant& kernel;
  OnDevice arrays;
  std::vector<Scale> scales;  ///< of the inputs, and then the output
  Buffer<float>& cells;       ///< for an array that only the picture needs
};

struct Panels {
  Panel main;
  Panel first;
  Panel second;
  ChartPanel errors;  ///< how to lay out an array shaped like the output
};

class Problem {
 public:
  virtual ~Problem() = default;

  virtual void generate(size_t input, std::span<float> values) const = 0;
  virtual void schedule(Schedule& schedule, const KernelVariant& kernel, OnDevice arrays) const = 0;
  /// For an example that memory limits: copies the first input to the output.
  virtual bool schedule_copy(Schedule& /*schedule*/, OnDevice /*arrays*/) const { return false; }
  virtual Sequential reference(OnHost arrays, std::span<double> result) const = 0;
  /// The largest error that a right kernel may have, as a share of the largest result.
  virtual double tolerance(const KernelVariant& /*kernel*/, OnHost /*arrays*/, double /*largest*/) const {
    return kFloatTolerance;
  }
  virtual Panels draw(const ChartSource& source) const = 0;
  /// `areas` are those of the main panel, the first and the second.
  virtual BlockMap block_map(OnDevice arrays, std::span<const Rectangle> areas) const = 0;

  std::vector<Array> inputs;
  Array output;
  std::string size_text;
  double work = 0;  ///< per second, this is in `unit`
  std::string_view unit = "GFLOP/s";
  double extra_host_bytes = 0;  ///< that the reference or a table needs
};

/// Evenly spread between −1 and 1, and the same everywhere for the same arguments.
inline float noise(uint64_t seed, uint64_t index) {
  uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15 + (seed + 1) * 0xD1B54A32D192ED03;  // SplitMix64's mixing
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<float>(static_cast<int32_t>(bits >> 32)) * 0x1p-31F;
}

/// An array in rows, of which a panel shows those cells.
BlockMap::Input shown_input(const DeviceSpan& memory, const BlockMap::Projection& shown,
                            size_t element_bytes = sizeof(float));
/// For an output in rows, or parts of a split sum that are stacked like it.
std::function<Patch(uint64_t)> stored_in_rows(int64_t columns, int64_t count);
/// A heat map of signed values.
ChartPanel signed_map(size_t rows, size_t columns, float scale);
/// The largest length of `count` vectors, whose starts and elements lie these strides apart.
double largest_norm(std::span<const float> values, size_t count, size_t start_stride, size_t length,
                    size_t stride);

}  // namespace hatviz::compute
