#include "engine/run/output_folder.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/core/error.h"
#include "engine/report/pictures.h"

namespace phyto {
namespace {

Error occupied(const fs::path& folder, const std::string& by) {
  return Error{
      fmt::format("{} holds {}; choose another folder, or pass --overwrite", folder.string(), by)};
}

void protect_inputs(const fs::path& folder, const std::set<fs::path>& sources) {
  const fs::path output = fs::weakly_canonical(fs::absolute(folder));
  for (const fs::path& source : sources) {
    if (const fs::path inside = source.lexically_relative(output);
        !inside.empty() && is_picture_folder(*inside.begin())) {
      throw Error(fmt::format(
          "the photo {} lies where this run would write its pictures; choose another output folder",
          source.string()));
    }
  }
}

}  // namespace

std::unique_ptr<Records> open_output(const fs::path& folder, const FoundPhotos& photos,
                                     const std::string& fingerprint, bool overwrite) {
  std::set<fs::path> sources;
  for (const std::string& name : photos.names) sources.insert(photos.root / name);
  protect_inputs(folder, sources);
  if (fs::exists(folder) && !fs::is_directory(folder))
    throw Error(folder.string() + " is a file, not a folder");
  if (!overwrite && !fs::exists(folder / records_file) && holds_files(folder))
    throw occupied(folder, "files that are not a Phyto run");
  fs::create_directories(folder);
  auto records = std::make_unique<Records>(folder / records_file);

  const bool same_pipeline = records->fact("fingerprint") == fingerprint;
  const bool same_root = records->fact("root") == photos.root;
  std::vector<std::string> outdated;
  records->for_each([&](const Record& record) {
    const bool named = std::ranges::binary_search(photos.names, record.image);
    if (overwrite || !named) outdated.push_back(record.image);
    if (overwrite) return;
    if (!same_pipeline)
      throw occupied(folder, "results from another pipeline, model or version of Phyto");
    // A photo may have been deleted, or its whole folder moved; any other would lose its result.
    if (!sources.contains(record.source) && (fs::exists(record.source) || !(same_root || named))) {
      throw occupied(folder, fmt::format("results of photos that are not among these, such as {}",
                                         record.source));
    }
  });

  // A run that is cut short must not leave the last run's tables to pass for its own.
  for (const char* file : {"run.json", "results.csv", "leaves.csv", "lesions.csv", "report.html"})
    fs::remove(folder / file);
  for (const std::string& image : outdated) {
    remove_pictures(folder, image);
    records->erase(image);
  }
  records->set_fact("fingerprint", fingerprint);
  records->set_fact("root", photos.root);
  return records;
}

}  // namespace phyto
