// SPIR-V's arithmetic and GLSL's built-in functions, as scalar C.
#include <spirv/unified1/GLSL.std.450.h>

#include <optional>

#include <spirv/unified1/spirv.hpp>

#include "shaders/compiler/scalar_code.hpp"

namespace hatviz::shade {
namespace {

using Formulas = std::map<unsigned, const char*>;

// Each formula gives one component from the same component of its arguments.
// clang-format off
const Formulas& core_formulas() {
  using namespace spv;
  static const Formulas table{
      {OpFAdd, "{0} + {1}"}, {OpFSub, "{0} - {1}"}, {OpFMul, "{0} * {1}"}, {OpFDiv, "{0} / {1}"}, {OpFNegate, "-{0}"},
      {OpFMod, "hv_mod({0}, {1})"}, {OpVectorTimesScalar, "{0} * {1}"}, {OpMatrixTimesScalar, "{0} * {1}"},
      {OpIAdd, "{0} + {1}"}, {OpISub, "{0} - {1}"}, {OpIMul, "{0} * {1}"}, {OpSNegate, "0U - {0}"},
      {OpUDiv, "hv_udiv({0}, {1})"}, {OpSDiv, "hv_sdiv({0}, {1})"}, {OpUMod, "hv_umod({0}, {1})"},
      {OpSMod, "hv_smod({0}, {1})"},
      {OpShiftLeftLogical, "{0} << ({1} & 31U)"}, {OpShiftRightLogical, "{0} >> ({1} & 31U)"},
      {OpShiftRightArithmetic, "(unsigned)((int){0} >> ({1} & 31U))"},
      {OpBitwiseAnd, "{0} & {1}"}, {OpBitwiseOr, "{0} | {1}"}, {OpBitwiseXor, "{0} ^ {1}"}, {OpNot, "~{0}"},
      {OpBitCount, "hv_bit_count({0})"}, {OpBitReverse, "hv_reverse_bits({0})"},
      {OpConvertFToS, "hv_int({0})"}, {OpConvertFToU, "hv_uint({0})"},
      {OpConvertSToF, "(float)(int){0}"}, {OpConvertUToF, "(float){0}"},
      {OpIsNan, "(__float_as_uint({0}) << 1) > 0xFF000000U"}, {OpIsInf, "(__float_as_uint({0}) << 1) == 0xFF000000U"},
      {OpLogicalAnd, "{0} & {1}"}, {OpLogicalOr, "{0} | {1}"}, {OpLogicalNot, "!{0}"},
      {OpLogicalEqual, "{0} == {1}"}, {OpLogicalNotEqual, "{0} != {1}"}, {OpSelect, "{0} ? {1} : {2}"},
      {OpIEqual, "{0} == {1}"}, {OpINotEqual, "{0} != {1}"},
      {OpULessThan, "{0} < {1}"}, {OpULessThanEqual, "{0} <= {1}"},
      {OpUGreaterThan, "{0} > {1}"}, {OpUGreaterThanEqual, "{0} >= {1}"},
      {OpSLessThan, "(int){0} < (int){1}"}, {OpSLessThanEqual, "(int){0} <= (int){1}"},
      {OpSGreaterThan, "(int){0} > (int){1}"}, {OpSGreaterThanEqual, "(int){0} >= (int){1}"},
      {OpFOrdEqual, "{0} == {1}"}, {OpFUnordNotEqual, "{0} != {1}"}, {OpFOrdNotEqual, "{0} < {1} || {0} > {1}"},
      {OpFOrdLessThan, "{0} < {1}"}, {OpFOrdLessThanEqual, "{0} <= {1}"},
      {OpFOrdGreaterThan, "{0} > {1}"}, {OpFOrdGreaterThanEqual, "{0} >= {1}"}};
  return table;
}

const Formulas& library_formulas() {
  static const Formulas table{
      {GLSLstd450Round, "HV_C(rint)({0})"}, {GLSLstd450RoundEven, "HV_C(rint)({0})"}, {GLSLstd450Trunc, "HV_C(trunc)({0})"},
      {GLSLstd450Floor, "floorf({0})"}, {GLSLstd450Ceil, "HV_C(ceil)({0})"}, {GLSLstd450Fract, "{0} - floorf({0})"},
      {GLSLstd450FAbs, "fabsf({0})"}, {GLSLstd450SAbs, "(int){0} < 0 ? 0U - {0} : {0}"},
      {GLSLstd450FSign, "hv_sign({0})"}, {GLSLstd450SSign, "(int){0} < 0 ? ~0U : min({0}, 1U)"},
      {GLSLstd450Radians, "{0} * 0.017453292F"}, {GLSLstd450Degrees, "{0} * 57.29578F"},
      {GLSLstd450Sin, "HV_FAST(sin)({0})"}, {GLSLstd450Cos, "HV_FAST(cos)({0})"}, {GLSLstd450Tan, "HV_FAST(tan)({0})"},
      {GLSLstd450Asin, "HV_C(asin)({0})"}, {GLSLstd450Acos, "HV_C(acos)({0})"}, {GLSLstd450Atan, "HV_C(atan)({0})"},
      {GLSLstd450Sinh, "HV_C(sinh)({0})"}, {GLSLstd450Cosh, "HV_C(cosh)({0})"}, {GLSLstd450Tanh, "HV_C(tanh)({0})"},
      {GLSLstd450Asinh, "HV_C(asinh)({0})"}, {GLSLstd450Acosh, "HV_C(acosh)({0})"}, {GLSLstd450Atanh, "HV_C(atanh)({0})"},
      {GLSLstd450Atan2, "HV_C(atan2)({0}, {1})"}, {GLSLstd450Pow, "hv_pow({0}, {1})"},
      {GLSLstd450Exp, "HV_FAST(exp)({0})"}, {GLSLstd450Log, "HV_FAST(log)({0})"},
      {GLSLstd450Exp2, "HV_FAST(exp2)({0})"}, {GLSLstd450Log2, "HV_FAST(log2)({0})"},
      {GLSLstd450Sqrt, "HV_FAST(sqrt)({0})"}, {GLSLstd450InverseSqrt, "hv_rsqrt({0})"},
      {GLSLstd450FMin, "fminf({0}, {1})"}, {GLSLstd450FMax, "fmaxf({0}, {1})"}, {GLSLstd450FClamp, "hv_clamp({0}, {1}, {2})"},
      {GLSLstd450UMin, "min({0}, {1})"}, {GLSLstd450UMax, "max({0}, {1})"}, {GLSLstd450UClamp, "min(max({0}, {1}), {2})"},
      {GLSLstd450SMin, "(unsigned)min((int){0}, (int){1})"}, {GLSLstd450SMax, "(unsigned)max((int){0}, (int){1})"},
      {GLSLstd450SClamp, "(unsigned)min(max((int){0}, (int){1}), (int){2})"},
      {GLSLstd450FMix, "hv_mix({0}, {1}, {2})"}, {GLSLstd450Step, "{1} >= {0} ? 1.0F : 0.0F"},
      {GLSLstd450SmoothStep, "hv_smoothstep({0}, {1}, {2})"}, {GLSLstd450Fma, "fmaf({0}, {1}, {2})"},
      {GLSLstd450Ldexp, "HV_C(ldexp)({0}, (int){1})"}, {GLSLstd450FindILsb, "hv_top_bit({0} & (0U - {0}))"},
      {GLSLstd450FindUMsb, "hv_top_bit({0})"}, {GLSLstd450FindSMsb, "hv_top_bit((int){0} < 0 ? ~{0} : {0})"}};
  return table;
}

/// From a component to its bits, and back from the word shifted so that those bits are the lowest.
const Formulas& packing_formulas() {
  static const Formulas table{
      {GLSLstd450PackHalf2x16, "hv_to_half({0})"}, {GLSLstd450UnpackHalf2x16, "hv_from_half({0})"},
      {GLSLstd450PackUnorm2x16, "hv_int(HV_C(rint)(hv_clamp({0}, 0.0F, 1.0F) * 65535.0F))"},
      {GLSLstd450PackUnorm4x8, "hv_int(HV_C(rint)(hv_clamp({0}, 0.0F, 1.0F) * 255.0F))"},
      {GLSLstd450PackSnorm2x16, "(hv_int(HV_C(rint)(hv_clamp({0}, -1.0F, 1.0F) * 32767.0F)) & 65535U)"},
      {GLSLstd450PackSnorm4x8, "(hv_int(HV_C(rint)(hv_clamp({0}, -1.0F, 1.0F) * 127.0F)) & 255U)"},
      {GLSLstd450UnpackUnorm2x16, "(float)({0} & 65535U) / 65535.0F"}, {GLSLstd450UnpackUnorm4x8, "(float)({0} & 255U) / 255.0F"},
      {GLSLstd450UnpackSnorm2x16, "fmaxf((float)(short){0} / 32767.0F, -1.0F)"},
      {GLSLstd450UnpackSnorm4x8, "fmaxf((float)(signed char){0} / 127.0F, -1.0F)"}};
  return table;
}
// clang-format on

class Arithmetic {
 public:
  Arithmetic(ScalarCode& code, const Instruction& instruction)
      : code_(code),
        instruction_(instruction),
        type_(code.spirv.types.at(instruction.type)),
        first_(instruction.op == spv::OpExtInst ? 2 : 0) {}

  std::optional<Scalars> run() { return first_ == 0 ? core() : library(); }

 private:
  const Scalars& argument(size_t index) { return code_[instruction_[first_ + index]]; }
  const Type& argument_type(size_t index) const { return code_.spirv.type_of(instruction_[first_ + index]); }

  /// A scalar argument serves every component.
  Scalars each(const char* formula, const std::vector<Scalars>& arguments) {
    Scalars result;
    for (size_t i = 0; i < type_.size(); ++i) {
      const auto part = [&](size_t k) {
        return k < arguments.size() ? arguments[k][i % arguments[k].size()] : "";
      };
      result.push_back(
          code_.let(type_.words[i], fmt::format(fmt::runtime(formula), part(0), part(1), part(2), part(3))));
    }
    return result;
  }

  std::optional<Scalars> from_table(const Formulas& table, unsigned op) {
    const auto formula = table.find(op);
    if (formula == table.end()) return std::nullopt;
    std::vector<Scalars> arguments;
    for (size_t k = 0; first_ + k < instruction_.operands.size(); ++k) arguments.push_back(argument(k));
    return each(formula->second, arguments);
  }

  std::string dot(const Scalars& a, const Scalars& b) {
    std::string sum;
    for (size_t i = a.size(); i-- > 0;) sum += fmt::format("{}{} * {}", sum.empty() ? "" : " + ", a[i], b[i]);
    return code_.real(sum);
  }

  std::string length(const Scalars& v) {
    return code_.real(v.size() == 1 ? fmt::format("fabsf({})", v[0])
                                    : fmt::format("HV_FAST(sqrt)({})", dot(v, v)));
  }

  /// Of column-major matrices: `a` has that many rows, and `b` as many rows as `a` has columns.
  Scalars product(const Scalars& a, size_t rows, const Scalars& b) {
    const size_t inner = a.size() / rows;
    Scalars result;
    for (size_t i = 0; i < rows * (b.size() / inner); ++i) {
      std::string sum;
      for (size_t k = 0; k < inner; ++k)
        sum += fmt::format("{}{} * {}", k == 0 ? "" : " + ", a[k * rows + i % rows], b[i / rows * inner + k]);
      result.push_back(code_.real(sum));
    }
    return result;
  }

  std::string cofactor(const Scalars& m, size_t n, size_t column, size_t row) {
    Scalars minor;
    for (size_t i = 0; i < m.size(); ++i) {
      if (i / n != column && i % n != row) minor.push_back(m[i]);
    }
    return ((column + row) % 2 == 0 ? "" : "-") + determinant(minor, n - 1);
  }

  std::string determinant(const Scalars& m, size_t n) {
    if (n == 1) return m[0];
    Scalars cofactors;
    for (size_t row = 0; row < n; ++row) cofactors.push_back(cofactor(m, n, 0, row));
    return dot({m.begin(), m.begin() + static_cast<ptrdiff_t>(n)}, cofactors);
  }

  Scalars fold(const char* sign) {
    std::string text;
    for (const std::string& part : argument(0)) text += (text.empty() ? "" : sign) + part;
    return {code_.let('b', text)};
  }

  std::optional<Scalars> core() {
    switch (instruction_.op) {
      case spv::OpDot:
        return Scalars{dot(argument(0), argument(1))};
      case spv::OpAny:
        return fold(" | ");
      case spv::OpAll:
        return fold(" & ");
      case spv::OpBitcast:
        return each(type_.words[0] == 'f'              ? "__uint_as_float({0})"
                    : argument_type(0).words[0] == 'f' ? "__float_as_uint({0})"
                                                       : "{0}",
                    {argument(0)});
      case spv::OpVectorTimesMatrix:
        return product(argument(0), 1, argument(1));
      case spv::OpMatrixTimesVector:
      case spv::OpMatrixTimesMatrix:
        return product(argument(0), argument(0).size() / argument_type(0).count, argument(1));
      case spv::OpOuterProduct:
        return product(argument(0), argument(0).size(), argument(1));
      case spv::OpTranspose: {
        Scalars result;
        const size_t rows = argument_type(0).count;
        for (size_t i = 0; i < type_.size(); ++i)
          result.push_back(argument(0)[i % rows * type_.count + i / rows]);
        return result;
      }
      case spv::OpVectorExtractDynamic: {
        const Scalars& v = argument(0);
        std::string choice;
        for (size_t i = 0; i + 1 < v.size(); ++i)
          choice += fmt::format("(int){} <= {} ? {} : ", argument(1)[0], i, v[i]);
        return Scalars{code_.let(type_.words[0], choice + v.back())};
      }
      default:
        return from_table(core_formulas(), instruction_.op);
    }
  }

  Scalars pack(const char* formula) {
    const Scalars& from = argument(0);
    if (from.size() == 1) {
      Scalars shifted;
      for (size_t i = 0; i < type_.size(); ++i)
        shifted.push_back(fmt::format("({} >> {})", from[0], 32 / type_.size() * i));
      return each(formula, {shifted});
    }
    std::string word = "0U";
    for (size_t i = 0; i < from.size(); ++i)
      word += fmt::format(" | {} << {}", fmt::format(fmt::runtime(formula), from[i]), 32 / from.size() * i);
    return {code_.let('u', word)};
  }

  Scalars refract() {
    const std::string cosine = dot(argument(1), argument(0));
    const std::string& eta = argument(2)[0];
    const std::string k = code_.real(fmt::format("1.0F - {0} * ({0} * (1.0F - {1} * {1}))", eta, cosine));
    const std::string bend = code_.real(fmt::format("{} * {} + HV_FAST(sqrt)({})", eta, cosine, k));
    return each(fmt::format("{} < 0.0F ? 0.0F : {} * {{0}} - {} * {{1}}", k, eta, bend).c_str(),
                {argument(0), argument(1)});
  }

  Scalars inverse() {
    const Scalars& m = argument(0);
    const size_t n = type_.count;
    Scalars adjugate;
    for (size_t i = 0; i < m.size(); ++i) adjugate.push_back(cofactor(m, n, i % n, i / n));
    return each("{0} / {1}", {adjugate, {determinant(m, n)}});
  }

  std::optional<Scalars> library() {
    const unsigned function = instruction_[1];
    if (packing_formulas().contains(function)) return pack(packing_formulas().at(function));
    const Scalars& a = argument(0);
    switch (function) {
      case GLSLstd450Length:
        return Scalars{length(a)};
      case GLSLstd450Distance: {
        Scalars difference;
        for (size_t i = 0; i < a.size(); ++i) difference.push_back(code_.real(a[i] + " - " + argument(1)[i]));
        return Scalars{length(difference)};
      }
      case GLSLstd450Normalize:
        if (a.size() == 1) return each("hv_sign({0})", {a});
        return each("{0} * {1}", {a, {code_.real(fmt::format("hv_rsqrt({})", dot(a, a)))}});
      case GLSLstd450Cross: {
        const Scalars& b = argument(1);
        return each("{0} * {1} - {2} * {3}",
                    {{a[1], a[2], a[0]}, {b[2], b[0], b[1]}, {a[2], a[0], a[1]}, {b[1], b[2], b[0]}});
      }
      case GLSLstd450Reflect:
        return each("{0} - 2.0F * ({2} * {1})", {a, argument(1), {dot(argument(1), a)}});
      case GLSLstd450Refract:
        return refract();
      case GLSLstd450FaceForward:
        return each("{1} < 0.0F ? {0} : -{0}", {a, {dot(argument(2), argument(1))}});
      case GLSLstd450Determinant:
        return Scalars{determinant(a, argument_type(0).count)};
      case GLSLstd450MatrixInverse:
        return inverse();
      case GLSLstd450Modf: {
        const Scalars whole = each("HV_C(trunc)({0})", {a});
        for (size_t i = 0; i < a.size(); ++i)
          code_.line("{} = {};", code_.pointers.at(instruction_[3]).scalar(i), whole[i]);
        return each("{0} - {1}", {a, whole});
      }
      case GLSLstd450ModfStruct: {
        Scalars parts;
        for (const std::string& x : a) parts.push_back(code_.real(fmt::format("{0} - HV_C(trunc)({0})", x)));
        for (const std::string& x : a) parts.push_back(code_.real(fmt::format("HV_C(trunc)({})", x)));
        return parts;
      }
      default:
        return from_table(library_formulas(), function);
    }
  }

  ScalarCode& code_;
  const Instruction& instruction_;
  const Type& type_;
  size_t first_;  ///< the operand that is the first argument
};

}  // namespace

bool emit_arithmetic(ScalarCode& code, const Instruction& instruction) {
  std::optional<Scalars> result = instruction.type != 0 ? Arithmetic(code, instruction).run() : std::nullopt;
  if (result) code.values[instruction.result] = std::move(*result);
  return result.has_value();
}

}  // namespace hatviz::shade
