// What passes between the window and an example that runs the user's own code.
#pragma once

#include <array>
#include <bitset>
#include <map>
#include <memory>
#include <optional>

#include "app/examples/parameter.hpp"
#include "support/file_watch.hpp"
#include "support/geometry.hpp"

namespace hatviz {

/// Text in the editor that is not saved. It counts only while the file still holds `base`.
struct Draft {
  std::string base;
  std::string text;
};
using Drafts = std::map<std::string, Draft>;  ///< by SourceText::name

/// What only a window knows. Presses are counted, so that none is lost with a scene that is never drawn.
struct Live {
  bool is_playing = false;
  std::optional<Point> hover{};
  uint32_t clicks = 0;
  std::bitset<256> keys_down{};  ///< by JavaScript key code
  std::array<uint8_t, 256> key_presses{};
  uint64_t file_changes = 0;
  std::shared_ptr<const Drafts> drafts{};

  bool operator==(const Live&) const = default;
};

struct SourceText {
  std::string name;  ///< as messages call it
  std::string title;
  std::string text;         ///< as stored, with plain line ends
  fs::path path{};          ///< empty unless it is a file of its own
  std::string file_name{};  ///< in a copy that is saved as a folder
  std::string appendix{};   ///< what such a copy needs after the text
};

/// A value of the user's own, which the `set` parameter holds.
struct Control {
  std::string name;
  Parameter::Kind kind = Parameter::Kind::real;
  std::optional<Range> range{};
  bool is_colour = false;
  std::vector<double> initial{};
  std::string help{};
  Range limits{-3e38, 3e38};  ///< of its type
};

/// The value that `settings`, which reads "NAME=1;OTHER=1,0,0", gives the control. "NAME=1@0.25" goes a
/// quarter of the way to 1 from the value so far. Throws InputError.
std::vector<double> value_of(const Control& control, std::string_view settings);
/// The settings with the control's value changed.
std::string with_value(std::string_view settings, const Control& control, const std::vector<double>& value);
/// The settings at a share of the way from one to the other.
std::string settings_between(std::string_view from, std::string_view to, double share);
/// Throws InputError for a name that no control has, or a value that does not suit it.
void require_valid(std::string_view settings, const std::vector<Control>& controls);

/// The user's code and its state, for the panels. Immutable once published.
struct Workbench {
  struct Problem {
    std::string file;  ///< empty if it has no place in the source
    int line = 0;
    std::string message;

    std::string describe() const {
      return file.empty() ? message : file + ":" + std::to_string(line) + ": " + message;
    }
  };

  std::string subject;  ///< the value of the `shader` parameter that this is about
  std::vector<SourceText> texts{};
  std::vector<SourceText> generated{};
  std::vector<Control> controls{};
  std::vector<std::string> views{};  ///< the choices of `view` that exist
  std::vector<FileState> watched{};
  std::string packed{};  ///< the code that runs, as the `source` parameter would hold it
  std::optional<Problem> problem{};
  bool is_compiling = false;
  bool has_picture = false;
  bool reads_keys = false;
};

}  // namespace hatviz
