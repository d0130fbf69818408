#include "engine/trial/edits.h"

#include <fmt/ranges.h>
#include <opencv2/geometry.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/data/truth.h"
#include "engine/io/csv.h"
#include "engine/io/json.h"
#include "engine/io/mask_png.h"
#include "engine/labels/readers.h"
#include "engine/report/pictures.h"

namespace phyto {
namespace {

using Polygon = std::vector<cv::Point>;

// Labelme saves every key again in its own way, so only the names and points count.
std::string shapes_checksum(const nlohmann::json& file) {
  std::string state;
  for (const auto& shape : file.at("shapes"))
    state += fmt::format("{} {}", shape.at("label").get<std::string>(),
                         shape.at("points").get<std::vector<std::vector<double>>>());
  return checksum(state);
}

// What Phyto noted in a file when it wrote it, and whether the shapes are still those.
std::pair<Json, bool> provenance(const std::string& content) try {
  const auto file = parse_json(content);
  const Json noted = file.value("phyto", nlohmann::json::object());
  return {noted, noted.value("shapes", "") == shapes_checksum(file)};
} catch (const std::exception&) {
  return {Json::object(), false};
}

// Around the pixels' outer corners. Labelme has no holes, so a slit of no width leads to each.
std::vector<Polygon> polygons_of(const cv::Mat& mask) {
  cv::Mat corners;
  cv::copyMakeBorder(mask, corners, 0, 1, 0, 1, cv::BORDER_CONSTANT);
  cv::dilate(corners, corners, cv::Mat1b(2, 2, 1));
  std::vector<Polygon> contours;
  std::vector<cv::Vec4i> family;
  cv::findContours(corners, contours, family, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  for (Polygon& contour : contours)
    cv::approxPolyDP(Polygon(contour), contour, std::min(0.9, cv::arcLength(contour, true) / 80),
                     true);
  std::vector<Polygon> polygons;
  for (std::size_t outer = 0; outer < contours.size(); ++outer) {
    if (family[outer][3] >= 0) continue;
    Polygon& polygon = polygons.emplace_back(contours[outer]);
    for (int hole = family[outer][2]; hole >= 0; hole = family[hole][0]) {
      Polygon detour = contours[hole];
      const auto nearest = std::ranges::min_element(
          polygon, {}, [&](cv::Point point) { return cv::norm(point - detour[0]); });
      detour.insert(detour.end(), {cv::Point(detour[0]), *nearest});
      polygon.insert(nearest + 1, detour.begin(), detour.end());
    }
  }
  return polygons;
}

Json shapes_of(const Result& result) {
  Json shapes = Json::array();
  const auto add = [&](const char* label, const Json& group, const cv::Mat& mask) {
    for (const Polygon& polygon : polygons_of(mask)) {
      Json points = Json::array();
      for (const cv::Point corner : polygon) {
        const cv::Point2d at = result.tissue.to_photo(cv::Rect(corner, corner)).tl();
        points.push_back({std::round(10 * at.x) / 10, std::round(10 * at.y) / 10});
      }
      shapes.push_back({{"label", label},
                        {"points", points},
                        {"group_id", group},
                        {"shape_type", "polygon"},
                        {"flags", Json::object()}});
    }
  };
  for (int leaf = 1; leaf <= std::ssize(result.leaves); ++leaf)
    add("leaf", leaf, result.leaf_ids == leaf);
  add("lesion", nullptr, result.tissue.pixels == static_cast<int>(Tissue::lesion));
  return shapes;
}

}  // namespace

std::string Edit::fingerprint() const {
  return content.empty() && excluded.empty() ? "" : fmt::format(" {} {}", content, excluded);
}

bool Edit::apply(Scene& scene, const Result& predicted) const {
  if (fingerprint().empty()) return false;
  if (outdated)
    throw Error("the photo has changed since " + corrected.string() +
                " was corrected; remove that file, or restore the photo");
  if (!corrected.empty()) {
    const Example example{
        .drawn = {std::make_shared<Outlines>(LabelFiles().read(corrected, {})), {}, true, true}};
    const Scene drawn = Truth::read(example, scene.photo).as_scene(scene.photo);
    if (scene.leaves) scene.leaves = drawn.leaves;
    if (scene.lesions) scene.lesions = drawn.lesions;
    if (!predicted.figures.label.empty())
      scene.diagnosis = {{predicted.figures.label, predicted.figures.confidence.value_or(1)}};
    scene.flags.clear();
  }
  for (const int leaf : excluded) {
    if (!scene.leaves || std::cmp_greater(leaf, scene.leaves->items.size()))
      throw Error(fmt::format("exclude.csv names its leaf {}, which it does not have", leaf));
    cv::Mat& ids = scene.leaves->ids.pixels;
    ids = ids.clone().setTo(0, leaf == 0 ? ids > 0 : ids == leaf);
  }
  // The stages' own figures are of the outlines as they were.
  std::erase_if(scene.measurements,
                [](const auto& cell) { return std::holds_alternative<double>(cell.second); });
  scene.flags.insert("edited");
  return true;
}

Edits::Edits(fs::path folder) : folder_(std::move(folder)) {
  const fs::path file = folder_ / "exclude.csv";
  for (const CsvRow& row : fs::exists(file) ? read_csv(file, "image") : std::vector<CsvRow>{}) {
    const std::string leaf = row.text("leaf");
    if (leaf.size() > 6 || leaf.find_first_not_of("0123456789") != std::string::npos)
      throw Error(
          fmt::format("{}, line {}: leaf must be a leaf's number, or empty for the whole photo",
                      file.string(), row.line));
    excluded_[written_path(row.text("image")).generic_string()].insert(std::stoi("0" + leaf));
  }
}

Edit Edits::of(const std::string& image, const std::string& photo_checksum) const {
  Edit edit;
  if (const auto found = excluded_.find(image); found != excluded_.end())
    edit.excluded = found->second;
  const fs::path file = folder_ / labelme_path(image);
  if (!fs::exists(file)) return edit;
  const std::string content = read_text(file);
  const auto [noted, unchanged] = provenance(content);
  return unchanged ? edit
                   : Edit{file, checksum(content),
                          noted.value("photo", photo_checksum) != photo_checksum, edit.excluded};
}

std::vector<std::string> Edits::unmatched(const std::vector<std::string>& images) const {
  std::vector<std::string> notes;
  for (const auto& [image, leaves] : excluded_) {
    if (!std::ranges::binary_search(images, image))
      notes.push_back("exclude.csv names " + image + ", which is not in results.csv");
  }
  return notes;
}

void write_labelme(const fs::path& folder, const Record& record, const std::string& photo_checksum,
                   const Result& result) {
  const fs::path path = fs::weakly_canonical(fs::absolute(folder / labelme_path(record.image)));
  if (result.tissue.pixels.empty() || fs::exists(path)) return;
  Json file{{"version", "5.0.0"},
            {"flags", Json::object()},
            {"shapes", shapes_of(result)},
            {"imagePath", fs::path(record.source).lexically_relative(path.parent_path())},
            {"imageData", nullptr},
            {"imageHeight", std::lround(result.tissue.area.height)},
            {"imageWidth", std::lround(result.tissue.area.width)}};
  file["phyto"] = {{"photo", photo_checksum}, {"shapes", shapes_checksum(file)}};
  write_file(path, to_text(file, -1));
}

void remove_unedited_labelme(const fs::path& folder, const std::string& image) {
  const fs::path file = folder / labelme_path(image);
  if (stays_inside(image) && fs::exists(file) && provenance(read_text(file)).second)
    fs::remove(file);
}

}  // namespace phyto
