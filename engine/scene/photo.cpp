#include "engine/scene/photo.h"

#include <lcms2.h>

#include "engine/core/error.h"
#include "engine/core/stopwatch.h"
#include "engine/io/files.h"
#include "engine/io/photo_decoder.h"

namespace phyto {
namespace {

cv::Size turned(cv::Size size, int orientation) {
  return orientation > 4 ? cv::Size(size.height, size.width) : size;
}

cv::Mat upright(const cv::Mat& stored, int orientation) {
  cv::Mat transposed = orientation > 4 ? stored.t() : stored;
  const int mirror = (orientation - 1) % 4;
  if (mirror == 0) return transposed;
  constexpr std::array flips{1, -1, 0};
  cv::Mat flipped;
  cv::flip(transposed, flipped, flips.at(mirror - 1));
  return flipped;
}

cv::Mat in_srgb(const cv::Mat& bgr, const std::vector<uchar>& profile) {
  if (profile.empty()) return bgr;
  using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
  const Profile source(cmsOpenProfileFromMem(profile.data(), profile.size()), cmsCloseProfile);
  if (!source || cmsGetColorSpace(source.get()) != cmsSigRgbData) return bgr;
  const Profile target(cmsCreate_sRGBProfile(), cmsCloseProfile);
  const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform(
      cmsCreateTransform(source.get(), TYPE_BGR_8, target.get(), TYPE_BGR_8,
                         INTENT_RELATIVE_COLORIMETRIC, 0),
      cmsDeleteTransform);
  if (!transform) throw Error("its colour profile is damaged");
  cv::Mat converted(bgr.size(), CV_8UC3);
  for (int y = 0; y < bgr.rows; ++y)
    cmsDoTransform(transform.get(), bgr.ptr(y), converted.ptr(y), bgr.cols);
  return converted;
}

}  // namespace

Photo Photo::from_content(std::string content) {
  const Stopwatch watch;
  Photo photo(open_decoder(std::move(content)));
  photo.decoding_seconds_ = watch.seconds();
  return photo;
}

Photo Photo::open(const fs::path& path) { return from_content(read_file(path)); }

Photo::Photo(const cv::Mat& bgr) : Photo(open_pixels(bgr)) {
  if (bgr.empty() || bgr.type() != CV_8UC3) throw Error("a photo's pixels must be 8-bit BGR");
}

cv::Size Photo::size() const { return turned(decoder_->header.size, decoder_->header.orientation); }
bool Photo::is_grey() const { return decoder_->header.grey; }

Raster Photo::at(cv::Size size) const {
  if (latest_.pixels.size() == size) return latest_;
  const Stopwatch watch;
  const PhotoHeader& header = decoder_->header;
  const cv::Size stored = turned(size, header.orientation);
  if (decoded_.cols < std::min(stored.width, header.size.width) ||
      decoded_.rows < std::min(stored.height, header.size.height)) {
    decoded_ = decoder_->decode(stored);
  }
  latest_ = finish(size);
  decoding_seconds_ += watch.seconds();
  return latest_;
}

Raster Photo::preview(int longest) const {
  const int available = std::max(decoded_.cols, decoded_.rows);
  if (2 * available < longest) return at(fitted(size(), longest));
  const cv::Size wanted = fitted(size(), std::min(longest, available));
  return latest_.pixels.size() == wanted ? latest_ : finish(wanted);
}

Raster Photo::finish(cv::Size size) const {
  const PhotoHeader& header = decoder_->header;
  const cv::Mat reduced = resized(decoded_, turned(size, header.orientation));
  const cv::Mat pixels = in_srgb(upright(reduced, header.orientation), header.colour_profile);
  return {gain_ == 1 ? pixels : cv::Mat(pixels * gain_), frame()};
}

Photo Photo::lit(double gain) const {
  Photo copy(decoder_);
  copy.gain_ = gain_ * gain;
  return copy;
}

}  // namespace phyto
