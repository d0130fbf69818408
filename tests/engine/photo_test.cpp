#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/io/find_photos.h"
#include "tests/support/support.h"

using namespace phyto;
using namespace phyto::test;

BOOST_FIXTURE_TEST_SUITE(engine_photo, Scratch)

namespace {

const cv::Mat& leaf() {
  static const cv::Mat photo =
      samples::draw({.disease = samples::Disease::blight, .size = {96, 64}}).photo;
  return photo;
}

cv::Mat decoded(const std::string& content) {
  const Photo photo = Photo::from_content(content);
  return photo.at(photo.size()).pixels;
}

std::string with_orientation(const std::string& extension, uchar code) {
  const cv::Mat1b exif(std::vector<uchar>{'M', 'M', 0, 42, 0, 0, 0,    8, 0, 1, 1, 0x12, 0,
                                          3,   0,   0, 0,  1, 0, code, 0, 0, 0, 0, 0,    0},
                       true);
  std::vector<uchar> bytes;
  cv::imencodeWithMetadata(extension, leaf(), {cv::IMAGE_METADATA_EXIF},
                           std::vector<cv::Mat>{exif.t()}, bytes);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

BOOST_AUTO_TEST_CASE(all_eight_orientations_come_upright_as_opencv_turns_them) {
  for (uchar code = 1; code <= 8; ++code) {
    for (const char* extension : {".jpg", ".png"}) {
      const std::string content = with_orientation(extension, code);
      const cv::Mat expected =
          cv::imdecode(std::vector<uchar>(content.begin(), content.end()), cv::IMREAD_COLOR);
      BOOST_TEST(expected.cols == (code > 4 ? 64 : 96));
      BOOST_TEST(difference(decoded(content), expected) == 0, extension << " " << +code);
    }
  }
}

BOOST_AUTO_TEST_CASE(lossless_formats_and_depths_give_the_same_pixels) {
  for (const char* extension : {".png", ".tiff", ".bmp", ".webp"})
    BOOST_TEST(difference(decoded(encoded(leaf(), extension)), leaf()) == 0, extension);
  for (const double white : {4095.0, 65535.0}) {
    cv::Mat deep;
    leaf().convertTo(deep, CV_16U, white / 255);
    BOOST_TEST(difference(decoded(encoded(deep, ".png")), leaf()) == 0);
  }
}

BOOST_AUTO_TEST_CASE(transparent_pixels_become_plain_ground) {
  const cv::Mat4b hidden_red(4, 4, cv::Vec4b(0, 0, 255, 0));
  BOOST_TEST(
      difference(decoded(encoded(hidden_red, ".png")), cv::Mat3b(4, 4, cv::Vec3b::all(255))) == 0);
}

BOOST_AUTO_TEST_CASE(a_reduced_decode_looks_like_a_reduced_photo) {
  const cv::Mat large = samples::draw({.size = {1001, 750}}).photo;
  cv::Mat expected;
  cv::resize(large, expected, {200, 150}, 0, 0, cv::INTER_AREA);
  const Raster reduced = Photo::from_content(encoded(large, ".jpg")).at({200, 150});
  BOOST_TEST(reduced.area == cv::Rect2d(0, 0, 1001, 750));
  BOOST_TEST(cv::PSNR(reduced.pixels, expected) > 30);
}

BOOST_AUTO_TEST_CASE(a_cut_file_is_never_a_half_grey_photo) {
  for (const std::string& whole :
       {encoded(leaf(), ".jpg"), encoded(leaf(), ".jpg", {cv::IMWRITE_JPEG_PROGRESSIVE, 1}),
        encoded(leaf(), ".png")}) {
    for (std::size_t tenths = 1; tenths < 10; ++tenths)
      CHECK_REFUSED(decoded(whole.substr(0, whole.size() * tenths / 10)), "cut short");
  }
  CHECK_REFUSED(decoded(""), "empty");
}

BOOST_AUTO_TEST_CASE(a_huge_photo_is_refused_from_its_header) {
  std::string content = encoded(leaf(), ".jpg");
  content.replace(content.find("\xFF\xC0") + 5, 4, "NNNN");
  CHECK_REFUSED(Photo::from_content(content), "250 megapixels");
}

BOOST_AUTO_TEST_CASE(the_search_skips_clutter_and_survives_link_loops) {
  for (const char* name :
       {"in/b/A.JPG", "in/a.png", "in/._a.png", "in/__MACOSX/a.png", "in/notes.txt",
        "in/out/records.sqlite", "in/out/overlays/a.png.jpg", "other/a.png"})
    write(name, "x");
  fs::create_directory_symlink(folder / "in", folder / "in/b/loop");
  BOOST_CHECK(
      (find_photos({folder / "in/"}).names == std::vector<std::string>{"a.png", "b/A.JPG"}));
  BOOST_CHECK((find_photos({folder / "in/a.png", folder / "other", folder / "other/a.png"}).names ==
               std::vector<std::string>{"in/a.png", "other/a.png"}));
}

BOOST_AUTO_TEST_SUITE_END()
