#include "app/window/editor/text_buffer.hpp"

#include <algorithm>

namespace hatviz::editor {

size_t TextBuffer::line_at(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(starts_, offset) - starts_.begin()) - 1;
}

Span TextBuffer::span_of(size_t line) const {
  return {starts_[line], line + 1 < starts_.size() ? starts_[line + 1] - 1 : text_.size()};
}

Span TextBuffer::whole_span_of(size_t line) const {
  return {starts_[line], line + 1 < starts_.size() ? starts_[line + 1] : text_.size()};
}

LineChange TextBuffer::replace(Span span, std::string_view inserted) {
  const size_t first = line_at(span.begin);
  const size_t last = line_at(span.end);
  std::vector<size_t> added;
  for (size_t at = 0; (at = inserted.find('\n', at)) != std::string_view::npos;)
    added.push_back(span.begin + ++at);
  for (size_t later = last + 1; later < starts_.size(); ++later)
    starts_[later] += inserted.size() - span.size();
  const auto place = starts_.erase(starts_.begin() + static_cast<ptrdiff_t>(first + 1),
                                   starts_.begin() + static_cast<ptrdiff_t>(last + 1));
  starts_.insert(place, added.begin(), added.end());
  text_.replace(span.begin, span.size(), inserted);
  ++revision_;
  return {first, last - first + 1, added.size() + 1};
}

}  // namespace hatviz::editor
