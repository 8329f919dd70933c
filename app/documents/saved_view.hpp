// A view as it is stored: in a bookmark or a preset, inside a PNG, and as part of the JSON report.
#pragma once

#include "app/core/example.hpp"
#include "app/documents/reach.hpp"
#include "support/files.hpp"

namespace hatviz {

// Of a picture that is held whole.
constexpr int kLargestSide = 32768;
constexpr size_t kMostPixels = size_t{1} << 28;
constexpr int kLargestPosterSide = 131072;
constexpr double kLatestTime = 1e9;
constexpr size_t kMostKeyframes = 500;

/// "1280x720", up to a poster's size. Throws InputError with the range; `what` names the source in it.
Size parse_resolution(std::string_view text, std::string_view what);
bool fits_whole(Size size);

/// Where a step of a film slows down.
enum class Ease { none, in, out, in_out };
constexpr std::array<std::string_view, 4> kEaseNames{"none", "in", "out", "in-out"};
constexpr Range kKeyframeSeconds{0.001, 1e6};

/// A state that a film passes through.
struct Keyframe {
  Params params;
  double time = 0;  ///< unless it is later than the clock's at the last one, the clock just runs
  std::optional<double> seconds{};  ///< from the last one
  Ease ease = Ease::none;           ///< on the way from the last one
  bool centres_early = false;       ///< likewise: see Navigator::approach()

  bool operator==(const Keyframe&) const = default;
};

struct SavedView {
  const Example* example;
  Params params;
  std::optional<Size> resolution{};
  double time = 0;
  std::string title{};
  std::string warning{};  ///< about the file that it came from; never stored
  std::optional<double> fps{};
  std::vector<Keyframe> keyframes{};  ///< after this state
  std::string rendered_by{};          ///< "BACKEND/KERNEL", unless that kernel is the default
  int bit_depth = 8;
  bool loops = false;  ///< its film ends where it began
  Reach reach{};       ///< of the file that it came from; never stored
};

std::string to_text(const SavedView& view);
/// What a PNG of it carries: nothing, if that would lead to what the picture hides.
std::string text_for_picture(const SavedView& view);
std::string to_preset(const SavedView& view);
/// Whether --save means a preset by this name.
bool is_preset_name(const fs::path& path);
/// From either text, a report, or a PNG, which lies in that folder. Throws InputError.
SavedView parse_view(std::string_view bytes, const fs::path& folder = {});
/// Throws InputError, naming the file.
SavedView load_view(const fs::path& path);

/// The kinds of file that can hold a view.
enum class ViewFile { none, preset, json, png };
/// By its first bytes.
ViewFile view_file_of(const fs::path& path);
/// A damaged PNG counts, so that loading it names the damage.
bool png_holds_view(const fs::path& png);

}  // namespace hatviz
