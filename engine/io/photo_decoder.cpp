#include "engine/io/photo_decoder.h"

#include <boost/endian/conversion.hpp>
#include <fmt/format.h>
#include <libexif/exif-data.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/core/error.h"

namespace phyto {
namespace {

class PixelDecoder : public PhotoDecoder {
 public:
  explicit PixelDecoder(cv::Mat bgr) : bgr_(std::move(bgr)) { header.size = bgr_.size(); }
  cv::Mat decode(cv::Size /*at_least*/) const override { return bgr_; }

 private:
  cv::Mat bgr_;
};

// Transparent pixels become white ground, whatever colour hides under them.
cv::Mat on_white(const cv::Mat4b& bgra) {
  cv::Mat3b bgr(bgra.size());
  std::transform(bgra.begin(), bgra.end(), bgr.begin(), [](const cv::Vec4b& pixel) {
    const float opacity = static_cast<float>(pixel[3]) / 255;
    return cv::Vec3b(cv::Vec3f(pixel[0], pixel[1], pixel[2]) * opacity +
                     cv::Vec3f::all(255 * (1 - opacity)));
  });
  return bgr;
}

cv::Mat to_bgr8(cv::Mat pixels) {
  if (pixels.depth() == CV_16U) {
    // Cameras store 10, 12 or 14 bits in 16 without scaling them.
    double brightest = 0;
    cv::minMaxLoc(pixels.reshape(1), nullptr, &brightest);
    double white = 1023;
    while (white < brightest) white = (white * 4) + 3;
    pixels.convertTo(pixels, CV_8U, 255 / white);
  }
  if (pixels.depth() != CV_8U || pixels.channels() == 2)
    throw Error("its pixel format is not supported; save it as 8- or 16-bit RGB");
  if (pixels.channels() == 1) cv::cvtColor(pixels, pixels, cv::COLOR_GRAY2BGR);
  return pixels.channels() == 4 ? on_white(pixels) : pixels;
}

std::unique_ptr<PhotoDecoder> open_with_opencv(std::string content) {
  const cv::Mat bytes(1, static_cast<int>(content.size()), CV_8U, content.data());
  if (content.starts_with("\x89PNG") && content.size() >= 24) {
    check_pixel_limit(boost::endian::load_big_u32(bytes.data + 16),
                      boost::endian::load_big_u32(bytes.data + 20));
  }
  std::vector<int> kinds;
  std::vector<cv::Mat> blocks;
  const cv::Mat pixels = cv::imdecodeWithMetadata(bytes, kinds, blocks, cv::IMREAD_UNCHANGED);
  if (pixels.empty())
    throw Error("the file is cut short, damaged, or not JPEG, PNG, TIFF, WebP, BMP or AVIF");
  check_pixel_limit(pixels.cols, pixels.rows);
  auto decoder = open_pixels(to_bgr8(pixels));
  decoder->header.grey = pixels.channels() == 1;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const cv::Mat& block = blocks[i];
    if (kinds[i] == cv::IMAGE_METADATA_EXIF)
      decoder->header.orientation = exif_orientation(block.data, block.total());
    if (kinds[i] == cv::IMAGE_METADATA_ICCP)
      decoder->header.colour_profile.assign(block.data, block.data + block.total());
  }
  return decoder;
}

}  // namespace

std::unique_ptr<PhotoDecoder> open_pixels(cv::Mat bgr) {
  return std::make_unique<PixelDecoder>(std::move(bgr));
}

std::unique_ptr<PhotoDecoder> open_decoder(std::string content) {
  if (content.empty()) throw Error("the file is empty");
  return content.starts_with("\xFF\xD8") ? open_jpeg(std::move(content))
                                         : open_with_opencv(std::move(content));
}

int exif_orientation(const uchar* tiff, std::size_t size) {
  std::vector<uchar> block{'E', 'x', 'i', 'f', 0, 0};
  std::copy_n(tiff, size, std::back_inserter(block));
  const std::unique_ptr<ExifData, void (*)(ExifData*)> exif(
      exif_data_new_from_data(block.data(), block.size()), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (!entry || entry->size < 2) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  const ExifLong code = entry->format == EXIF_FORMAT_LONG ? exif_get_long(entry->data, order)
                                                          : exif_get_short(entry->data, order);
  return code >= 1 && code <= 8 ? static_cast<int>(code) : 1;
}

void check_pixel_limit(double width, double height) {
  if (width * height > 250e6)
    throw Error(fmt::format("{} x {} pixels is over the limit of 250 megapixels", width, height));
}

}  // namespace phyto
