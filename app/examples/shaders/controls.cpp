#include "app/examples/shaders/controls.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "shaders/compiler/tokens.hpp"
#include "support/text.hpp"

namespace hatviz::shade {
namespace {

constexpr size_t kLongestComment = 400;

/// The comment after the name's declaration, and where that is among all the sources.
std::pair<size_t, std::string> comment_on(const std::string& name, const std::vector<std::string>& sources) {
  size_t passed = 0;
  for (const std::string_view source : sources) {
    for (size_t at = source.find("uniform"); at != std::string_view::npos;) {
      const size_t end = source.find('\n', at);
      const std::string_view line = source.substr(at, end - at);
      const size_t start = source.rfind('\n', at) + 1;
      const size_t mark = std::min({line.find("//"), line.find("/*"), line.size()});
      const std::vector<Token> words = tokenize(line.substr(0, mark));
      const bool is_comment = source.substr(start, at - start).find("//") != std::string_view::npos;
      if (!is_comment &&
          std::any_of(words.begin(), words.end(), [&](const Token& word) { return word == name; })) {
        const std::string_view comment = line.substr(std::min(mark + 2, line.size()), kLongestComment);
        return {passed + at, std::string(trim(comment.substr(0, comment.find("*/"))))};
      }
      at = source.find("uniform", end);
    }
    passed += source.size();
  }
  return {passed, ""};
}

struct Number {
  double value;
  size_t start;
  size_t end;
};

/// In "0-1" the dash is no sign, and in "0..1" the dots are no points.
std::vector<Number> numbers_in(std::string text) {
  for (size_t dots = text.find(".."); dots != std::string::npos; dots = text.find("..")) {
    text.replace(dots, text.find_first_not_of('.', dots) - dots,
                 std::string(std::min(text.find_first_not_of('.', dots), text.size()) - dots, '~'));
  }
  std::vector<Number> numbers;
  for (size_t at = 0; at < text.size(); ++at) {
    double value = 0;
    const bool may_start =
        (at == 0 || (std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0 && text[at - 1] != '_')) &&
        std::isalpha(static_cast<unsigned char>(text[at])) == 0;
    const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), value);
    if (!may_start || error != std::errc() || !std::isfinite(value)) continue;
    numbers.push_back({value, at, static_cast<size_t>(end - text.data())});
    at = numbers.back().end - 1;
  }
  return numbers;
}

/// Reads "0..1", "[0, 1]", "0 to 1", "0-1", "min 0 max 1", "range 0 1", "default 0.5" and "colour".
void read_comment(Control& control, const std::string& comment, bool has_initialiser) {
  const std::string lower = to_lower(comment);
  const std::vector<Number> numbers = numbers_in(lower);
  const auto ends_in = [](std::string_view text, std::initializer_list<std::string_view> endings) {
    text = text.substr(0, text.find_last_not_of(" :=(") + 1);
    return std::any_of(endings.begin(), endings.end(),
                       [&](std::string_view ending) { return text.ends_with(ending); });
  };
  const size_t components = control.initial.size();
  std::vector<double> initial;
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::string_view before = std::string_view(lower).substr(0, numbers[i].start);
    if (ends_in(before, {"default", "value"})) {
      for (; i < numbers.size() && initial.size() < components; ++i) {
        initial.push_back(numbers[i].value);
        if (lower.substr(numbers[i].end, 1) != "," || initial.size() == components) break;
      }
    } else if (!control.range && i + 1 < numbers.size() && numbers[i].value < numbers[i + 1].value) {
      const std::string_view gap =
          trim(std::string_view(lower).substr(numbers[i].end, numbers[i + 1].start - numbers[i].end));
      const bool is_listed =
          (gap.empty() || gap == "," || gap == ":") &&
          (trim(before).empty() || ends_in(before, {"[", "range", "slider"}) || trim(before).ends_with('('));
      if (is_listed || is_among(gap, ".. ... to - \xE2\x80\x93 \xE2\x80\xA6") || ends_in(gap, {"max"}))
        control.range = Range{numbers[i].value, numbers[i + 1].value};
    }
  }
  const std::string said = lower + " " + to_lower(control.name);
  control.is_colour = components >= 3 && control.kind == Parameter::Kind::real &&
                      (!control.range || control.range->high <= 1) &&
                      (said.find("color") != std::string::npos || said.find("colour") != std::string::npos ||
                       (control.range && control.range->low == 0 && control.range->high == 1));
  control.help = comment;
  if (has_initialiser) return;
  if (initial.size() == 1 || initial.size() == components) {
    for (size_t k = 0; k < components; ++k) control.initial[k] = initial[k % initial.size()];
  } else if (control.range) {
    control.initial.assign(components, std::clamp(0.0, control.range->low, control.range->high));
  }
}

}  // namespace

std::vector<Control> controls_of(const std::vector<Uniform>& uniforms,
                                 const std::vector<std::string>& sources) {
  std::multimap<size_t, Control> in_source_order;
  std::set<std::string> seen;
  for (const Uniform& uniform : uniforms) {
    if (uniform.is_standard || !seen.insert(uniform.name).second) continue;
    using Kind = Parameter::Kind;
    Control control{uniform.name, uniform.kind == 'f'   ? Kind::real
                                  : uniform.kind == 'b' ? Kind::boolean
                                                        : Kind::integer};
    for (const double value : uniform.initial) {  // the shortest decimal of the same float
      control.initial.push_back(
          uniform.kind == 'f' ? parse_real(fmt::format("{}", static_cast<float>(value))).value_or(0) : value);
    }
    if (control.kind == Kind::integer)
      control.limits = uniform.kind == 'u' ? Range{0, 0x1p32 - 1} : Range{-0x1p31, 0x1p31 - 1};
    control.initial.resize(static_cast<size_t>(uniform.components));
    const auto [position, comment] = comment_on(uniform.name, sources);
    read_comment(control, comment, !uniform.initial.empty());
    in_source_order.emplace(position, std::move(control));
  }
  std::vector<Control> controls;
  for (auto& [position, control] : in_source_order) controls.push_back(std::move(control));
  return controls;
}

}  // namespace hatviz::shade
