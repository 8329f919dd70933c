#include "shaders/compiler/overloads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "support/text.hpp"

namespace hatviz::shade {
namespace {

/// The result and then the parameters. T is any float vector, I any int vector, M any square matrix.
struct Family {
  std::string_view names;
  std::string_view signature;
};

constexpr std::array kFamilies{
    Family{
        "radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp log exp2 log2 sqrt "
        "inversesqrt abs sign floor ceil trunc round fract normalize dFdx dFdy fwidth",
        "T T"},
    Family{"atan pow mod min max step reflect", "T T T"},
    Family{"mod min max", "T T float"},
    Family{"step", "T float T"},
    Family{"clamp mix smoothstep faceforward", "T T T T"},
    Family{"clamp", "T T float float"},
    Family{"mix refract", "T T T float"},
    Family{"smoothstep", "T float float T"},
    Family{"length", "float T"},
    Family{"dot distance", "float T T"},
    Family{"cross", "vec3 vec3 vec3"},
    Family{"abs sign", "I I"},
    Family{"min max", "I I I"},
    Family{"clamp", "I I I I"},
    Family{"inverse transpose", "M M"},
    Family{"determinant", "float M"}};

/// The types of the parameters in the brackets from `open` to `end`, each followed by a space.
std::string parameter_types(const std::vector<Token>& tokens, size_t open, size_t end) {
  std::string types;
  bool is_expected = true;
  for (size_t i = open + 1; i < end; ++i) {
    if (is_expected && tokens[i].is_name() &&
        !is_among(tokens[i].text, "const in out inout lowp mediump highp")) {
      types += tokens[i].text + " ";
      is_expected = false;
    }
    is_expected |= tokens[i] == ",";
  }
  return types;
}

std::string forwarder(const std::string& name, const Family& family, size_t width,
                      std::set<std::string>& defined) {
  std::vector<std::string> types = split(family.signature, ' ');
  for (std::string& type : types) {
    if (type == "T") type = width == 1 ? "float" : fmt::format("vec{}", width);
    if (type == "I") type = width == 1 ? "int" : fmt::format("ivec{}", width);
    if (type == "M") type = fmt::format("mat{}", std::max<size_t>(width, 2));
  }
  std::string key;
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (size_t i = 1; i < types.size(); ++i) {
    key += types[i] + " ";
    arguments.push_back(fmt::format("a{}", i));
    parameters.push_back(types[i] + " " + arguments.back());
  }
  if (!defined.insert(key).second) return "";
  return fmt::format("{} {}{}({}) {{ return {}({}); }}\n", types[0], kOwnPrefix, name, join(parameters, ", "),
                     name, join(arguments, ", "));
}

}  // namespace

std::string rename_overloaded(std::vector<Token>& tokens) {
  std::map<std::string, std::set<std::string>> defined;  // each name's parameter lists
  for (size_t i = 1; i + 1 < tokens.size(); ++i) {
    if (!tokens[i - 1].is_name() || is_among(tokens[i - 1].text, "return else do") || tokens[i + 1] != "(")
      continue;
    const auto has_it = [&](const Family& family) { return is_among(tokens[i].text, family.names); };
    if (std::none_of(kFamilies.begin(), kFamilies.end(), has_it)) continue;
    const size_t end = skip_brackets(tokens, i + 1);
    defined[tokens[i].text].insert(parameter_types(tokens, i + 1, end));
    i = end - 1;  // no function is declared among another's parameters
  }
  for (size_t i = 1; i < tokens.size(); ++i) {
    if (defined.contains(tokens[i].text) && tokens[i - 1] != "." && tokens[i + 1] == "(")
      tokens[i].text.insert(0, kOwnPrefix);
  }
  std::string text;
  for (auto& [name, lists] : defined) {
    for (const Family& family : kFamilies) {
      for (size_t width = 1; width <= 4 && is_among(name, family.names); ++width)
        text += forwarder(name, family, width, lists);
    }
  }
  return text;
}

}  // namespace hatviz::shade
