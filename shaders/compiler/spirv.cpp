#include "shaders/compiler/spirv.hpp"

#include <fmt/core.h>

#include <spirv/unified1/spirv.hpp>

namespace hatviz::shade {
namespace {

constexpr size_t kHeaderWords = 5;

Instruction decode(std::span<const uint32_t> words) {
  Instruction instruction{words[0] & spv::OpCodeMask};
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(static_cast<spv::Op>(instruction.op), &has_result, &has_type);
  size_t at = 1;
  if (has_type) instruction.type = words[at++];
  if (has_result) instruction.result = words[at++];
  instruction.operands.assign(words.begin() + static_cast<ptrdiff_t>(at), words.end());
  return instruction;
}

}  // namespace

Spirv::Spirv(std::span<const uint32_t> words, const Listing& listing) {
  Function* function = nullptr;
  int line = 1;
  for (size_t at = kHeaderWords; at < words.size();) {
    const size_t length = words[at] >> spv::WordCountShift;
    if (length == 0 || at + length > words.size())
      throw SourceError(listing.origin(line), "an array or a name is too long to compile");
    Instruction instruction = decode(words.subspan(at, length));
    at += length;
    instruction.line = line;
    if (instruction.type != 0) value_types[instruction.result] = instruction.type;
    if (add_type(instruction, listing) || add_constant(instruction)) continue;
    switch (instruction.op) {
      case spv::OpLine:
        line = static_cast<int>(instruction[1]);
        break;
      case spv::OpNoLine:
        break;
      case spv::OpName:
        names[instruction[0]] = reinterpret_cast<const char*>(&instruction.operands.at(1));
        break;
      case spv::OpEntryPoint:
        entry = instruction[1];
        break;
      case spv::OpFunction:
        function = &(functions[instruction.result] = {instruction});
        break;
      case spv::OpFunctionEnd:
        function = nullptr;
        break;
      default:
        if (function != nullptr) {
          function->body.push_back(std::move(instruction));
        } else if (instruction.op == spv::OpVariable) {
          globals.push_back(std::move(instruction));
        }
    }
  }
}

bool Spirv::add_type(const Instruction& instruction, const Listing& listing) {
  const auto refuse = [&](const std::string& what) {
    throw SourceError(listing.origin(instruction.line), what);
  };
  const auto append = [&](Type& type, const Type& part, size_t count) {
    if (part.is_sampler) refuse("a sampler cannot be kept in an array or a structure");
    if (type.size() + part.size() * count > kMostVariableWords)
      refuse(fmt::format("an array holds more than {} numbers", kMostVariableWords));
    for (size_t i = 0; i < count; ++i) type.words += part.words;
  };
  Type type;
  switch (instruction.op) {
    case spv::OpTypeVoid:
    case spv::OpTypeFunction:
      break;
    case spv::OpTypeBool:
      type.words = "b";
      break;
    case spv::OpTypeInt:
    case spv::OpTypeFloat:
      if (instruction[0] != 32) refuse("only 32-bit numbers are supported, as in WebGL");
      type.words = instruction.op == spv::OpTypeFloat ? "f" : instruction[1] != 0 ? "i" : "u";
      break;
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
    case spv::OpTypeArray:
      type.is_array = instruction.op == spv::OpTypeArray;
      type.element = instruction[0];
      type.count = type.is_array ? constants.at(instruction[1]).at(0) : instruction[1];
      append(type, types.at(type.element), type.count);
      break;
    case spv::OpTypeStruct:
      type.members = instruction.operands;
      for (const Id member : type.members) append(type, types.at(member), 1);
      break;
    case spv::OpTypePointer:
      type.is_pointer = true;
      type.element = instruction[1];
      break;
    case spv::OpTypeImage:
      type.is_sampler = true;
      type.shape = instruction[1] == spv::DimCube ? Shape::cube
                   : instruction[1] == spv::Dim3D ? Shape::volume
                                                  : Shape::flat;
      break;
    case spv::OpTypeSampledImage:
      type = types.at(instruction[0]);
      break;
    default:
      return false;
  }
  types[instruction.result] = std::move(type);
  return true;
}

bool Spirv::add_constant(const Instruction& instruction) {
  std::vector<uint32_t> words;
  switch (instruction.op) {
    case spv::OpConstant:
      words = instruction.operands;
      break;
    case spv::OpConstantTrue:
      words = {1};
      break;
    case spv::OpConstantFalse:
    case spv::OpConstantNull:
    case spv::OpUndef:
      words.resize(types.at(instruction.type).size());
      break;
    case spv::OpConstantComposite:
      for (const Id part : instruction.operands)
        words.insert(words.end(), constants.at(part).begin(), constants.at(part).end());
      break;
    default:
      return false;
  }
  constants[instruction.result] = std::move(words);
  return true;
}

std::string Spirv::name_of(Id id) const {
  const auto found = names.find(id);
  return found != names.end() ? found->second.substr(0, found->second.find('(')) : "";
}

std::pair<size_t, Id> Spirv::part_of(const Type& composite, uint32_t index) const {
  if (composite.members.empty())
    return {std::min(index, composite.count - 1) * types.at(composite.element).size(), composite.element};
  size_t offset = 0;
  for (uint32_t i = 0; i < index; ++i) offset += types.at(composite.members.at(i)).size();
  return {offset, composite.members.at(index)};
}

}  // namespace hatviz::shade
