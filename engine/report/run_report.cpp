#include "engine/report/run_report.h"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "engine/core/install.h"
#include "engine/io/json.h"
#include "engine/pipeline/pipeline.h"
#include "engine/report/pages.h"
#include "engine/report/pictures.h"
#include "engine/run/records.h"

namespace phyto {
namespace {

// Failures first, then photos without a leaf, then doubts.
int urgency(const Json& photo) {
  if (photo.at("status") != "ok") return photo.at("status") == "error" ? 0 : 1;
  return photo.value("flags", "").empty() ? 3 : 2;
}

Json bars(const std::vector<std::string>& names, std::map<std::string, int>& counts) {
  int most = 1;
  for (const auto& [name, count] : counts) most = std::max(most, count);
  Json rows = Json::array();
  for (const std::string& name : names)
    rows.push_back({{"name", name}, {"count", counts[name]}, {"width", 100 * counts[name] / most}});
  return rows;
}

}  // namespace

std::string run_report(const Records& records, const Pipeline& pipeline,
                       const std::string& pipeline_name) {
  std::vector<Json> photos;
  std::map<std::string, int> grades;
  std::map<std::string, int> labels;
  std::array<int, 4> by_urgency{};
  records.for_each([&](const Record& record) {
    Json photo = Json::parse(record.rows).at("photo");
    photo["image"] = record.image;
    photo["overlay"] =
        boost::urls::encode(overlay_path(record.image), boost::urls::unreserved_chars + '/');
    photo["urgency"] = urgency(photo);
    ++by_urgency.at(urgency(photo));
    if (const std::string grade = photo.value("grade", ""); !grade.empty()) ++grades[grade];
    if (const std::string label = photo.value("label", ""); !label.empty()) ++labels[label];
    photos.push_back(std::move(photo));
  });
  std::ranges::stable_sort(photos, {},
                           [](const Json& photo) { return photo.at("urgency").get<int>(); });

  Json charts = Json::array();
  if (!grades.empty())
    charts.push_back({{"title", "Photos by grade"},
                      {"bars", bars(pipeline.measurer().scale().names(), grades)}});
  std::vector<std::string> names;
  names.reserve(labels.size());
  for (const auto& [name, count] : labels) names.push_back(name);
  if (!labels.empty())
    charts.push_back({{"title", "Photos by label"}, {"bars", bars(names, labels)}});
  return render("run.html", {{"version", version()},
                             {"pipeline", pipeline_name},
                             {"description", pipeline.spec().description},
                             {"errors", by_urgency[0]},
                             {"no_leaf", by_urgency[1]},
                             {"flagged", by_urgency[2]},
                             {"charts", charts},
                             {"photos", photos}});
}

}  // namespace phyto
