// JPEG through libjpeg, at quality 95 with colour at full resolution.
#include <csetjmp>
#include <cstdio>

// clang-format off: it needs FILE
#include <jpeglib.h>
// clang-format on

#include <array>

#include "app/io/encoder.hpp"
#include "support/error.hpp"

namespace hatviz {
namespace {

/// libjpeg reports an error by a jump, and cannot pass an exception on, so its output gathers in a string.
class JpegEncoder final : public Encoder {
 public:
  JpegEncoder(PictureHeader header, ByteSink sink) : header_(std::move(header)), sink_(std::move(sink)) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) { std::longjmp(self(info->client_data).way_out_, 1); };
    jpeg_create_compress(&info_);
    destination_.init_destination = [](j_compress_ptr info) { self(info->client_data).gather(0); };
    destination_.empty_output_buffer = [](j_compress_ptr info) -> boolean {
      self(info->client_data).gather(kBlockBytes);
      return TRUE;
    };
    destination_.term_destination = [](j_compress_ptr info) {
      self(info->client_data).gather(kBlockBytes - info->dest->free_in_buffer);
    };
    info_.dest = &destination_;
  }
  JpegEncoder(const JpegEncoder&) = delete;
  JpegEncoder& operator=(const JpegEncoder&) = delete;
  ~JpegEncoder() override { jpeg_destroy_compress(&info_); }

  void add(const Image& rows) override {
    attempt([&] {
      if (info_.next_scanline == 0) start();
      for (size_t at = 0; at < rows.pixels.size(); at += info_.image_width) {
        auto* row = reinterpret_cast<JSAMPROW>(const_cast<uint32_t*>(&rows.pixels[at]));
        jpeg_write_scanlines(&info_, &row, 1);
      }
    });
  }

  void finish() override {
    attempt([&] { jpeg_finish_compress(&info_); });
  }

 private:
  static constexpr size_t kBlockBytes = 1 << 16;
  static JpegEncoder& self(void* data) { return *static_cast<JpegEncoder*>(data); }

  void start() {
    info_.image_width = static_cast<JDIMENSION>(header_.size.width);
    info_.image_height = static_cast<JDIMENSION>(header_.size.height);
    info_.input_components = 4;
    info_.in_color_space = JCS_EXT_RGBX;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, 95, TRUE);
    info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&info_, TRUE);
    if (header_.label.empty()) return;
    jpeg_write_marker(&info_, JPEG_COM, reinterpret_cast<const JOCTET*>(header_.label.data()),
                      static_cast<unsigned>(header_.label.size()));
  }

  void gather(size_t bytes) {
    gathered_.append(reinterpret_cast<const char*>(block_.data()), bytes);
    destination_.next_output_byte = block_.data();
    destination_.free_in_buffer = block_.size();
  }

  template <class Step>
  void attempt(const Step& step) {
    if (setjmp(way_out_) != 0) {
      std::array<char, JMSG_LENGTH_MAX> message{};
      errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), message.data());
      throw InputError(std::string("cannot encode the JPEG: ") + message.data());
    }
    step();
    sink_.write(gathered_);
    gathered_.clear();
  }

  PictureHeader header_;
  ByteSink sink_;
  jpeg_compress_struct info_{};
  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  std::jmp_buf way_out_{};
  std::array<JOCTET, kBlockBytes> block_{};
  std::string gathered_;
};

}  // namespace

std::unique_ptr<Encoder> make_jpeg_encoder(const PictureHeader& header, ByteSink sink) {
  return std::make_unique<JpegEncoder>(header, std::move(sink));
}

}  // namespace hatviz
