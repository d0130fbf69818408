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
};

/// One photo's file, in one format.
class PhotoDecoder {
 public:
  virtual ~PhotoDecoder() = default;

  /// 8-bit BGR as stored, no smaller than `at_least`, and reduced if that is cheaper.
  virtual cv::Mat decode(cv::Size at_least) const = 0;

  PhotoHeader header;
};

/// Chooses by content, not by name. Throws Error if the content is no readable photo.
std::unique_ptr<PhotoDecoder> open_decoder(std::string content);
std::unique_ptr<PhotoDecoder> open_jpeg(std::string content);
/// For pixels already in memory.
std::unique_ptr<PhotoDecoder> open_pixels(cv::Mat bgr);

/// The orientation in an EXIF block that starts at its TIFF header.
int exif_orientation(const uchar* tiff, std::size_t size);
/// Throws Error over 250 megapixels.
void check_pixel_limit(double width, double height);

}  // namespace phyto
