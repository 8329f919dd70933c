// The body of a C function in which every SPIR-V value is a list of scalar expressions.
#pragma once

#include <fmt/core.h>

#include "shaders/compiler/spirv.hpp"

namespace hatviz::shade {

using Scalars = std::vector<std::string>;

/// Words of a variable, from `offset` plus the run-time `shift` on.
struct Pointer {
  std::string base;
  size_t offset = 0;
  std::string shift{};
  std::string words{};  ///< the letters of what it points to

  std::string address() const;
  std::string scalar(size_t index) const;
};

/// Floats are `float`; everything else is `unsigned`.
class ScalarCode {
 public:
  ScalarCode(const Spirv& module, const Listing& source) : spirv(module), listing(source) {}

  const Scalars& operator[](Id value);
  /// Assigns the expression to a new temporary, and gives its name. `kind` is as in Type::words.
  std::string let(char kind, const std::string& expression);
  std::string real(const std::string& expression) { return let('f', expression); }
  std::string temporary(char kind);
  /// The name of a new array of words.
  std::string array(size_t size, std::string name = "");
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    statements_ += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }
  void label(const std::string& name) { statements_ += name + ":;\n"; }
  /// The declarations and statements so far, between braces. The next function starts empty.
  std::string take_body();
  [[noreturn]] void refuse(const Instruction& instruction) const;

  const Spirv& spirv;
  const Listing& listing;
  std::map<Id, Scalars> values;
  std::map<Id, Pointer> pointers;

 private:
  std::string statements_;
  std::string arrays_;
  std::array<size_t, 2> temporaries_{};  ///< unsigned, float
  size_t array_count_ = 0;
};

/// Each writes the instruction and returns true, if it is of its kind.
bool emit_arithmetic(ScalarCode& code, const Instruction& instruction);
/// `key` is an expression that tells this use of a derivative from any other by the same pixel.
bool emit_sampling(ScalarCode& code, const Instruction& instruction, const std::string& key);

}  // namespace hatviz::shade
