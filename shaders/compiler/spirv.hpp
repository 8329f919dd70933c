// A SPIR-V module, read into the tables that the emitter needs. Every value is seen as a flat list of words.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "shaders/project.hpp"

namespace hatviz::shade {

using Id = uint32_t;

struct Instruction {
  unsigned op = 0;
  Id type = 0;
  Id result = 0;
  std::vector<uint32_t> operands{};
  int line = 0;

  uint32_t operator[](size_t index) const { return operands.at(index); }
};

struct Type {
  /// A letter for each word: f float, i int, u unsigned, b bool. Empty for void, pointers and samplers.
  std::string words{};
  Id element = 0;  ///< of a vector, matrix or array, or what a pointer points to
  uint32_t count = 0;
  std::vector<Id> members{};
  bool is_array = false;
  bool is_pointer = false;
  bool is_sampler = false;
  Shape shape = Shape::flat;

  size_t size() const { return words.size(); }
};

struct Function {
  Instruction head;
  std::vector<Instruction> body{};  ///< from its parameters on
};

struct Spirv {
  /// Throws SourceError for what WebGL does not have, or is too large.
  Spirv(std::span<const uint32_t> words, const Listing& listing);

  const Type& type_of(Id value) const { return types.at(value_types.at(value)); }
  const Type& pointee_of(Id pointer) const { return types.at(type_of(pointer).element); }
  std::string name_of(Id id) const;
  /// The offset and type of part `index` of a composite.
  std::pair<size_t, Id> part_of(const Type& composite, uint32_t index) const;

  std::map<Id, Type> types;
  std::map<Id, Id> value_types;
  std::map<Id, std::vector<uint32_t>> constants;
  std::map<Id, std::string> names;
  std::vector<Instruction> globals;
  std::map<Id, Function> functions;
  Id entry = 0;

 private:
  bool add_type(const Instruction& instruction, const Listing& listing);
  bool add_constant(const Instruction& instruction);
};

/// In words, for one value and for all of a pixel's variables. A CPU driver keeps them on a thread's stack.
constexpr size_t kMostVariableWords = 1 << 17;

}  // namespace hatviz::shade
