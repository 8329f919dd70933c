// Source text put together from several files, and errors that point into them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace hatviz::shade {

struct Where {
  std::string file;
  int line = 1;
};

/// Reads "FILE:LINE: MESSAGE".
class SourceError : public InputError {
 public:
  SourceError(Where place, const std::string& message);

  Where where;
  std::string reason;
};

class Listing {
 public:
  /// Whole lines, of which the first is at `start`.
  void append(std::string_view lines, const Where& start);
  void append(const Listing& other);
  /// A line that gives this error if the preprocessor does not skip it.
  void append_fault(const Where& where, const std::string& message);

  const std::string& text() const { return text_; }
  /// Lines count from 1. One past either end gives the nearest.
  Where origin(int line) const;
  Where end() const { return origin(line_count_); }
  /// The first error in a compiler's log, in the spelling of glslang, Mesa, NVIDIA or Clang.
  SourceError error_from_log(std::string_view log) const;

 private:
  struct Piece {
    int first_line;
    Where start;
  };

  std::string text_;
  std::vector<Piece> pieces_;
  std::map<int, std::string> faults_;  ///< by line
  int line_count_ = 0;
};

}  // namespace hatviz::shade
