// Every kind of PNG, through libpng. Values are taken as they are stored, with no gamma or profile applied.
#include <png.h>

#include <array>
#include <csetjmp>
#include <new>

#include "support/error.hpp"
#include "support/pictures/codecs.hpp"

namespace hatviz {
namespace {

/// libpng reports an error by a jump, so the steps that it can leave hold nothing with a destructor.
class PngReader {
 public:
  explicit PngReader(std::string_view bytes)
      : rest_(bytes),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Decoded read(const PictureLimit& limit) {
    if (info_ == nullptr) throw std::bad_alloc();
    attempt([&] {
      png_set_read_fn(png_, this, take);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // `limit` has the better message
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
      png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_AS_DEFAULT,
                                  reinterpret_cast<png_const_bytep>("eXIf"), 1);
      png_read_info(png_, info_);
    });
    const size_t width = png_get_image_width(png_, info_);
    const size_t height = png_get_image_height(png_, info_);
    limit.require(static_cast<int64_t>(width), static_cast<int64_t>(height));
    Decoded decoded{Image({static_cast<int>(width), static_cast<int>(height)})};
    attempt([&] {
      png_set_expand(png_);
      png_set_strip_16(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xFF, PNG_FILLER_AFTER);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      for (size_t row = 0; row < passes * height; ++row)
        png_read_row(png_, reinterpret_cast<png_bytep>(&decoded.image.pixels[row % height * width]), nullptr);
      png_read_end(png_, info_);
    });
    png_uint_32 length = 0;
    if (png_bytep exif = nullptr; png_get_eXIf_1(png_, info_, &length, &exif) != 0)
      decoded.exif.assign(exif, exif + length);
    return decoded;
  }

 private:
  static void take(png_structp png, png_bytep bytes, size_t count) {
    std::string_view& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
    if (count > rest.size()) png_error(png, "it ends too soon");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(bytes), count));
  }

  static void fail(png_structp png, png_const_charp message) {
    auto& problem = static_cast<PngReader*>(png_get_error_ptr(png))->problem_;
    std::string_view(message).copy(problem.data(), problem.size() - 1);
    png_longjmp(png, 1);
  }

  template <class Step>
  void attempt(const Step& step) {
    if (setjmp(png_jmpbuf(png_)) == 0) return step();
    throw InputError(std::string("the PNG is damaged or cut short (") + problem_.data() + ")");
  }

  std::string_view rest_;
  std::array<char, 200> problem_{};
  png_structp png_;
  png_infop info_;
};

}  // namespace

Decoded decode_png(std::string_view bytes, const PictureLimit& limit) {
  return PngReader(bytes).read(limit);
}

}  // namespace hatviz
