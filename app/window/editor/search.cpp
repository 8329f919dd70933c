#include "app/window/editor/search.hpp"

#include <utility>

#include "support/text.hpp"

namespace hatviz::editor {
namespace {

std::vector<Span> find_all(std::string_view text, std::string_view query) {
  std::vector<Span> spans;
  for (size_t at = 0; (at = text.find(query, at)) != std::string_view::npos; at += query.size())
    spans.push_back({at, at + query.size()});
  return spans;
}

}  // namespace

void Search::look_for(std::string_view query, bool matches_case) {
  query_ = query;
  matches_case_ = matches_case;
  searched_revision_.reset();
  const size_t start = document_.selection().span().begin;
  document_.move_caret(start);
  select(first_from(start));
}

const std::vector<Span>& Search::matches() const {
  const uint64_t revision = document_.buffer().revision();
  if (std::exchange(searched_revision_, revision) == revision) return matches_;
  matches_ = query_.empty()  ? std::vector<Span>()
             : matches_case_ ? find_all(document_.text(), query_)
                             : find_all(to_lower(document_.text()), to_lower(query_));
  return matches_;
}

size_t Search::first_from(size_t offset) const {
  return static_cast<size_t>(std::ranges::lower_bound(matches(), offset, {}, &Span::begin) -
                             matches().begin());
}

std::optional<size_t> Search::current() const {
  const Span selected = document_.selection().span();
  const size_t index = first_from(selected.begin);
  return index < matches().size() && matches()[index] == selected ? std::optional(index) : std::nullopt;
}

void Search::select(size_t index) {
  if (matches().empty()) return;
  const Span match = matches()[index % matches().size()];
  document_.select({match.begin, match.end});
}

void Search::select_next() {
  select(first_from(document_.selection().span().end));
}

void Search::select_previous() {
  select(first_from(document_.selection().span().begin) + matches().size() - 1);
}

void Search::replace(std::string_view replacement) {
  if (current()) document_.replace(document_.selection().span(), replacement);
  select_next();
}

size_t Search::replace_all(std::string_view replacement) {
  const std::vector<Span> found = matches();
  if (found.empty() || document_.is_read_only()) return 0;
  const Span whole{found.front().begin, found.back().end};
  const size_t start = document_.selection().span().begin;
  size_t caret = start;
  size_t done = whole.begin;
  std::string text;
  for (const Span& match : found) {
    text.append(document_.buffer().text({done, match.begin})).append(replacement);
    done = match.end;
    if (match.begin < start) caret = whole.begin + text.size() + (start - std::min(start, match.end));
  }
  document_.replace(whole, text, EditKind::other, Selection{caret, caret});
  return found.size();
}

}  // namespace hatviz::editor
