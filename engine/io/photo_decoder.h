#pragma once

#include <memory>
#include <string>
#include <vector>

#include <opencv2/core.hpp>

namespace phyto {

/// What a photo's file says about its pixels.
struct PhotoHeader {
  cv::Size size;        ///< As stored, before any rotation.
  int orientation = 1;  ///< EXIF's code, 1 to 8.
  bool grey = false;
  std::vector<uchar> colour_profile;
  std::string date;          ///< When it was taken, as YYYY-MM-DD; empty if it does not say.
  double dots_per_inch = 0;  ///< 0 if it does not say. A camera's figure means nothing.
  bool from_camera = false;

  /// Takes what an EXIF block has, from its TIFF header on.
  void read_exif(const uchar* tiff, std::size_t length);
};

/// One photo's file, in one format.
class PhotoDecoder {
 public:
  virtual ~PhotoDecoder() = default;
  /// 8-bit BGR as stored, no smaller than `at_least`, and reduced if that is cheaper.
  virtual cv::Mat decode(cv::Size at_least) const = 0;
  /// 0 where the photo is transparent; empty if it cannot be.
  virtual cv::Mat opaque() const { return {}; }

  PhotoHeader header;
  std::shared_ptr<void> turn;
};

/// Chooses by content, not by name. Throws Error if the content is no readable photo.
std::unique_ptr<PhotoDecoder> open_decoder(std::string content);
std::unique_ptr<PhotoDecoder> open_jpeg(std::string content);
/// HEIC and AVIF.
std::unique_ptr<PhotoDecoder> open_heif(std::string_view content);
/// PNG, TIFF, WebP and BMP.
std::unique_ptr<PhotoDecoder> open_bitmap(std::string content);
/// For grey, BGR or BGRA pixels of 8 or 16 bits that are already in memory.
std::unique_ptr<PhotoDecoder> open_pixels(const cv::Mat& pixels);

bool is_jpeg(std::string_view content);

/// As the header states it. Each reads no more of the content than that.
cv::Size2d declared_size(std::string_view content);
cv::Size2d jpeg_size(std::string_view content);
cv::Size2d heif_size(std::string_view content);
cv::Size2d bitmap_size(std::string_view content);

}  // namespace phyto
