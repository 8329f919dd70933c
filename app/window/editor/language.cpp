#include "app/window/editor/language.hpp"

#include <string>
#include <unordered_map>

#include "support/text.hpp"

namespace hatviz::editor {
namespace {

class Vocabulary {
 public:
  /// Each of the words, with each of the endings.
  Vocabulary& add(Style style, std::string_view words, std::initializer_list<const char*> endings = {""}) {
    for (const std::string& word : split(words, ' ')) {
      for (const char* ending : endings) styles_.emplace(word + ending, style);
    }
    return *this;
  }

  Style style_of(std::string_view word) const {
    const auto found = styles_.find(std::string(word));
    return found != styles_.end() ? found->second : Style::plain;
  }

 private:
  std::unordered_map<std::string, Style> styles_;
};

constexpr std::string_view kSharedKeywords =
    "break case const continue default do else false for if return struct switch true volatile while";
constexpr std::string_view kSharedMaths =
    "acos acosh asin asinh atan atanh ceil cos cosh exp exp2 floor fma frexp ldexp log log2 modf pow round "
    "sin "
    "sinh sqrt tan tanh trunc";

Vocabulary cuda_vocabulary() {
  return Vocabulary()
      .add(Style::keyword, kSharedKeywords)
      .add(
          Style::keyword,
          "alignas asm auto class const_cast constexpr decltype delete enum extern goto inline namespace new "
          "nullptr operator private public reinterpret_cast restrict sizeof static static_assert static_cast "
          "template this typedef typename union using __align__ __attribute__ __constant__ __device__ "
          "__forceinline__ __global__ __grid_constant__ __host__ __launch_bounds__ __managed__ __noinline__ "
          "__restrict__ __shared__ __constant __global __kernel __local __private __read_only __write_only "
          "KERNEL GLOBAL LOCAL")
      .add(Style::type, "char uchar short ushort int uint long ulong longlong ulonglong half float double",
           {"", "2", "3", "4", "8", "16"})
      .add(Style::type, "int uint", {"8_t", "16_t", "32_t", "64_t", "ptr_t"})
      .add(Style::type,
           "bool signed unsigned void size_t ptrdiff_t dim3 __half __half2 __nv_bfloat16 cudaStream_t "
           "cudaError_t "
           "cudaTextureObject_t cudaSurfaceObject_t image2d_t image3d_t sampler_t")
      .add(Style::built_in, kSharedMaths, {"", "f"})
      .add(Style::built_in, "atan2 cbrt copysign cospi erf fabs fmax fmin fmod hypot rint rsqrt sincos sinpi",
           {"", "f"})
      .add(Style::built_in, "atomic",
           {"Add", "And", "CAS", "Dec", "Exch", "Inc", "Max", "Min", "Or", "Sub", "Xor"})
      .add(Style::built_in, "atomic_", {"add", "cmpxchg", "inc", "max", "min", "sub", "xchg"})
      .add(Style::built_in,
           "__all __any __ballot __match_any __reduce_add __shfl __shfl_down __shfl_up __shfl_xor", {"_sync"})
      .add(Style::built_in, "get_global get_local", {"_id", "_size"})
      .add(Style::built_in,
           "threadIdx blockIdx blockDim gridDim warpSize abs min max printf tex2D tex3D __activemask __brev "
           "__clz "
           "__ffs __ldg __popc __syncthreads __syncwarp __threadfence __threadfence_block __expf __logf "
           "__sinf "
           "__cosf __fdividef __saturatef __float_as_int __float_as_uint __int_as_float __uint_as_float "
           "__double_as_longlong __longlong_as_double __float2half __half2float __CUDA_ARCH__ get_group_id "
           "get_num_groups barrier mem_fence CLK_LOCAL_MEM_FENCE CLK_GLOBAL_MEM_FENCE");
}

Vocabulary glsl_vocabulary() {
  return Vocabulary()
      .add(Style::keyword, kSharedKeywords)
      .add(Style::keyword, "discard flat highp in inout invariant layout lowp mediump out precision uniform")
      .add(Style::type, "bool double float int uint void samplerCube")
      .add(Style::type, "vec bvec dvec ivec uvec mat mat2x mat3x mat4x", {"2", "3", "4"})
      .add(Style::type, "sampler isampler usampler", {"2D", "3D"})
      .add(Style::built_in, kSharedMaths)
      .add(Style::built_in, "texture", {"", "Grad", "Lod", "LodOffset", "Offset", "Proj", "Size"})
      .add(Style::built_in, "pack unpack", {"Half2x16", "Snorm2x16", "Unorm2x16", "Snorm4x8", "Unorm4x8"})
      .add(Style::built_in, "iChannel", {"0", "1", "2", "3", "Resolution", "Time"})
      .add(Style::built_in,
           "abs all any clamp cross dFdx dFdy degrees determinant distance dot equal faceforward "
           "floatBitsToInt "
           "floatBitsToUint fract fwidth greaterThan greaterThanEqual intBitsToFloat inverse inversesqrt "
           "isinf "
           "isnan length lessThan lessThanEqual matrixCompMult max min mix mod normalize not notEqual "
           "outerProduct "
           "radians reflect refract roundEven sign smoothstep step texelFetch texelFetchOffset transpose "
           "uintBitsToFloat gl_FragCoord iDate iFrame iFrameRate iMouse iResolution iSampleRate iTime "
           "iTimeDelta");
}

/// Instructions, directives and registers are known by their form, so this holds only the types.
Vocabulary ptx_vocabulary() {
  return Vocabulary()
      .add(Style::type, ".b .s .u", {"8", "16", "32", "64", "128"})
      .add(Style::type, ".f16 .f16x2 .bf16 .bf16x2 .tf32 .f32 .f64 .pred");
}

}  // namespace

Language language_of_file(std::string_view name) {
  const std::string lower = to_lower(name);
  for (const char* extension : {".cu", ".cuh", ".cl", ".c", ".h", ".cpp", ".hpp"}) {
    if (lower.ends_with(extension)) return Language::cuda;
  }
  return lower.ends_with(".ptx") ? Language::ptx : Language::glsl;
}

Style style_of_word(Language language, std::string_view word) {
  static const Vocabulary cuda = cuda_vocabulary();
  static const Vocabulary glsl = glsl_vocabulary();
  static const Vocabulary ptx = ptx_vocabulary();
  return (language == Language::cuda ? cuda : language == Language::glsl ? glsl : ptx).style_of(word);
}

}  // namespace hatviz::editor
