// .npy arrays and WAV sounds, as programs really write them.
#include "app/examples/compute/array_file.hpp"

#include <random>

#include "support/error.hpp"
#include "tests/kit/files.hpp"

namespace hatviz::test {
namespace {

using namespace std::string_literals;

template <class T>
std::string raw(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string npy_with(const std::string& type, const std::string& shape, const std::string& data,
                     const std::string& fortran = "False") {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY\1\0"s + raw({static_cast<uint16_t>(header.size())}) + header + data;
}

std::string wav_with(uint16_t format, uint16_t channels, uint16_t bits, const std::string& data,
                     uint32_t stated) {
  return "RIFF\0\0\0\0WAVELIST\3\0\0\0odd\0fmt \x10\0\0\0"s + raw({format, channels}) +
         raw<uint32_t>({8000, 0}) + raw<uint16_t>({0, bits}) + "data" + raw({stated}) + data;
}

class ArrayFiles : public ::testing::Test {
 protected:
  std::vector<float> read(const std::string& bytes, size_t floats, bool as_complex = false) const {
    write_file(folder / "DATA.BIN", bytes);
    std::vector<float> values(floats, -9);
    compute::ArrayFile(folder / "DATA.BIN").read(values, as_complex);
    return values;
  }

  TempFolder folder;
};

TEST_F(ArrayFiles, ConvertEachTypeAndOrder) {
  const auto pair = ElementsAre(1.5F, -2);
  EXPECT_THAT(read(npy_with("'<f4'", "(2,)", raw({1.5F, -2.0F})), 2), pair);
  EXPECT_THAT(read(npy_with("\"<f8\"", "(1L, 2L)", raw({1.5, -2.0})), 2), pair);
  EXPECT_THAT(read(npy_with("'<f2'", "(2,)", raw<uint16_t>({0x3E00, 0xC000})), 2), pair);
  EXPECT_THAT(read(npy_with("'>f4'", "(2,)", "\x3F\xC0\0\0\xC0\0\0\0"s), 2), pair);
  EXPECT_THAT(read(npy_with("'<f16'", "(2,)", raw<uint64_t>({3ULL << 62, 0x3FFF, 1ULL << 63, 0xC000})), 2),
              pair);
  EXPECT_THAT(read(npy_with("'<c16'", "()", raw({1.5, -2.0})), 2, true), pair);
  EXPECT_THAT(read(npy_with("'<i2'", "(2,)", raw<int16_t>({7, -3})), 4, true), ElementsAre(7, 0, -3, 0));
  EXPECT_THAT(read(npy_with("'|u1'", "(2, 3)", "\1\4\2\5\3\6", "True"), 6), ElementsAre(1, 2, 3, 4, 5, 6));
}

TEST_F(ArrayFiles, MixAndPadASound) {
  const std::string stereo = raw<int16_t>({16384, 0, -32768, -32768});
  EXPECT_THAT(read(wav_with(1, 2, 16, stereo, 8), 6, true), ElementsAre(0.25F, 0, -1, 0, 0, 0));
  EXPECT_THAT(read(wav_with(1, 2, 16, stereo, 0xFFFFFFFF), 2), ElementsAre(0.25F, -1));
  EXPECT_THAT(read(wav_with(1, 1, 8, "\x80\xC0", 2), 2), ElementsAre(0, 0.5F));
  EXPECT_THAT(read(wav_with(1, 1, 24, "\0\0\xC0"s, 3), 1), ElementsAre(-0.5F));
  EXPECT_THAT(read(wav_with(3, 1, 32, raw({0.75F}), 4), 1), ElementsAre(0.75F));
}

TEST_F(ArrayFiles, NameWhatIsWrong) {
  std::string ones;
  for (int i = 0; i < 65; ++i) ones += "1,";
  for (const auto& [bytes, cause] : std::vector<std::pair<std::string, std::string>>{
           {npy_with("'<f4'", "(3,)", raw({1.0F})), "cut short"},
           {npy_with("'<f4'", "(4294967296, 4294967296)", ""), "cut short"},
           {npy_with("'<f4'", "(0, 3)", ""), "empty"},
           {npy_with("'<f4'", "(" + ones + ")", raw({1.0F}), "True"), "more than 64 dimensions"},
           {npy_with("'|O'", "(1,)", "x"), "not a plain number"},
           {npy_with("[('x', '<f4')]", "(1,)", "xxxx"), "a record"},
           {npy_with("'<f8'", "(1,)", raw({1e300})), "too large for a float"},
           {wav_with(2, 1, 4, "xx", 2), "compressed"},
           {wav_with(1, 1, 16, "xx", 400), "cut short"},
           {"PK\3\4", ".npz"},
           {"1, 2, 3\n", "neither"}}) {
    const std::string& file = bytes;
    EXPECT_THAT([&] { read(file, 1); }, fails_with<InputError>("DATA.BIN", cause));
  }
}

TEST_F(ArrayFiles, DamagedHeadersAreRefusedOrStayInsideTheFile) {
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = round % 2 == 0 ? npy_with("'<f4'", "(2, 2)", std::string(16, 0))
                                       : wav_with(1, 2, 16, std::string(16, 0), 16);
    bytes[random() % bytes.size()] = static_cast<char>(random());
    if (round % 5 == 0) bytes.resize(random() % bytes.size());
    try {
      const compute::ArrayLayout layout =
          (round % 2 == 0 ? compute::parse_npy_header : compute::parse_wav_header)(bytes, bytes.size());
      size_t size = layout.item_bytes * std::max<size_t>(layout.channels, 1);
      for (const size_t side : layout.shape) size *= side;
      EXPECT_LE(layout.offset + size, bytes.size());
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 400);
}

}  // namespace
}  // namespace hatviz::test
