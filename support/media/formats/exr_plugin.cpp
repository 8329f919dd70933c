// OpenEXR: half floats in linear light, with sRGB's primaries, compressed without loss.
#include "support/media/formats/exr_plugin.hpp"

#include <ImfFloatAttribute.h>
#include <ImfIO.h>
#include <ImfRgbaFile.h>
#include <ImfStringAttribute.h>
#include <ImfThreading.h>

#include <cmath>

namespace hatviz {
namespace {

/// The library writes its table of offsets in a destructor, which would swallow a failure. So failures wait
/// here.
class SinkStream final : public Imf::OStream {
 public:
  explicit SinkStream(ByteSink sink) : Imf::OStream("picture"), sink_(std::move(sink)) {}

  void write(const char* bytes, int count) override {
    try {
      if (!failure_) sink_.write({bytes, static_cast<size_t>(count)});
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
  }
  uint64_t tellp() override { return sink_.position; }
  void seekp(uint64_t position) override { sink_.position = position; }
  void require_written() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  ByteSink sink_;
  std::exception_ptr failure_;
};

float linear_light(float level) {
  if (!(level > 0)) return 0;
  return std::min(level <= 0.04045F ? level / 12.92F : std::pow((level + 0.055F) / 1.055F, 2.4F), 65504.0F);
}

class ExrEncoder final : public Encoder {
 public:
  ExrEncoder(const PictureHeader& header, ByteSink sink, ParallelFor parallel_for)
      : stream_(std::move(sink)), parallel_for_(std::move(parallel_for)) {
    Imf::Header attributes(header.size.width, header.size.height);
    if (!header.label.empty()) attributes.insert("comments", Imf::StringAttribute(header.label));
    if (header.dpi > 0) attributes.insert("xDensity", Imf::FloatAttribute(static_cast<float>(header.dpi)));
    Imf::setGlobalThreadCount(header.threads);
    file_ = std::make_unique<Imf::RgbaOutputFile>(stream_, attributes, Imf::WRITE_RGB);
  }

  // The library addresses a pixel by its row in the whole picture.
  void add(const Image& rows) override {
    const auto width = static_cast<size_t>(rows.size.width);
    std::vector<Imf::Rgba> pixels(rows.size.area());
    parallel_for_(static_cast<size_t>(rows.size.height), [&](size_t y) {
      for (size_t i = y * width; i < (y + 1) * width; ++i)
        pixels[i] = {linear_light(rows.level(i, 0)), linear_light(rows.level(i, 1)),
                     linear_light(rows.level(i, 2))};
    });
    file_->setFrameBuffer(pixels.data() - static_cast<size_t>(file_->currentScanLine()) * width, 1, width);
    file_->writePixels(rows.size.height);
    stream_.require_written();
  }

  void finish() override {
    file_.reset();
    stream_.require_written();
  }

 private:
  SinkStream stream_;
  ParallelFor parallel_for_;
  std::unique_ptr<Imf::RgbaOutputFile> file_;
};

}  // namespace

Encoder* hatviz_new_exr_encoder(const PictureHeader& header, ByteSink sink, ParallelFor parallel_for) {
  return new ExrEncoder(header, std::move(sink), std::move(parallel_for));
}

}  // namespace hatviz
