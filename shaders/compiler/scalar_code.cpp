#include "shaders/compiler/scalar_code.hpp"

#include <bit>
#include <cmath>
#include <utility>

namespace hatviz::shade {
namespace {

std::string literal(char kind, uint32_t word) {
  if (kind != 'f') return fmt::format("{}U", word);
  const auto value = std::bit_cast<float>(word);
  if (!std::isnormal(value) && value != 0) return fmt::format("__uint_as_float({:#x}U)", word);
  std::string text = fmt::format("{}", value);
  text += text.find_first_of(".e") == std::string::npos ? ".0F" : "F";
  return std::signbit(value) ? "(" + text + ")" : text;
}

}  // namespace

std::string Pointer::address() const {
  return offset == 0 && shift.empty() ? base : fmt::format("{} + {}{}", base, offset, shift);
}

std::string Pointer::scalar(size_t index) const {
  return fmt::format("{}[{}{}].{}", base, offset + index, shift, words[index] == 'f' ? 'f' : 'u');
}

const Scalars& ScalarCode::operator[](Id value) {
  const auto [found, is_new] = values.try_emplace(value);
  if (is_new) {
    const std::vector<uint32_t>& words = spirv.constants.at(value);
    for (size_t i = 0; i < words.size(); ++i)
      found->second.push_back(literal(spirv.type_of(value).words[i], words[i]));
  }
  return found->second;
}

std::string ScalarCode::temporary(char kind) {
  return fmt::format("{}{}", kind == 'f' ? 'f' : 'u', temporaries_[kind == 'f' ? 1 : 0]++);
}

std::string ScalarCode::let(char kind, const std::string& expression) {
  std::string name = temporary(kind);
  line("{} = {};", name, expression);
  return name;
}

std::string ScalarCode::array(size_t size, std::string name) {
  if (name.empty()) name = fmt::format("w{}", array_count_++);
  arrays_ += fmt::format("  Word {}[{}];\n", name, size);
  return name;
}

// Everything is declared first, because in C++ a goto may not pass an initialisation.
std::string ScalarCode::take_body() {
  constexpr size_t kNamesInLine = 16;
  std::string text = "{\n" + std::exchange(arrays_, "");
  for (const size_t is_float : {0, 1}) {
    const size_t count = std::exchange(temporaries_[is_float], 0);
    for (size_t i = 0; i < count; ++i) {
      const bool ends_line = i + 1 == count || (i + 1) % kNamesInLine == 0;
      if (i % kNamesInLine == 0) text += is_float != 0 ? "  float" : "  unsigned";
      text += fmt::format(" {}{}{}", "uf"[is_float], i, ends_line ? ";\n" : ",");
    }
  }
  return text + std::exchange(statements_, "") + "}\n";
}

void ScalarCode::refuse(const Instruction& instruction) const {
  throw SourceError(
      listing.origin(instruction.line),
      fmt::format("this is beyond GLSL ES 3.00, and runs only with --backend gl (SPIR-V operation {})",
                  instruction.op));
}

}  // namespace hatviz::shade
