#include "engine/run/output_folder.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/core/error.h"
#include "engine/io/folder_lock.h"
#include "engine/report/pictures.h"
#include "engine/trial/edits.h"
#include "engine/trial/summary.h"

namespace phyto {
namespace {

void protect_inputs(const fs::path& folder, const FoundPhotos& photos) {
  const fs::path output = fs::weakly_canonical(fs::absolute(folder));
  for (const std::string& name : photos.names) {
    const fs::path source = photos.root / name;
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
  protect_inputs(folder, photos);
  if (fs::exists(folder) && !fs::is_directory(folder))
    throw Error(folder.string() + " is a file, not a folder");
  if (!overwrite && !fs::exists(folder / records_file) && holds_files(folder))
    throw occupied(folder, "files that are not a Phyto run");
  fs::create_directories(folder);

  auto records = std::make_unique<Records>(folder / records_file);
  const bool same_pipeline = records->fact("fingerprint") == fingerprint;
  const bool same_root = records->fact("root") == photos.root;
  const auto is_input = [&](const std::string& name) {
    return std::ranges::binary_search(photos.names, name);
  };
  std::vector<std::string> outdated;
  std::map<std::string, std::string> renamed;
  records->for_each(Records::Rows::none, [&](const Record& record) {
    // With another input folder beside the first, the same photo has a longer name.
    const std::string name =
        fs::path(record.source).lexically_relative(photos.root).generic_string();
    if (is_input(name) && name != record.image) renamed[record.image] = name;
    if (overwrite || !(is_input(name) || is_input(record.image)))
      outdated.push_back(is_input(name) ? name : record.image);
    if (overwrite) return;
    if (!same_pipeline)
      throw occupied(folder, "results from another pipeline, model, plugin or version of Phyto");
    // A photo may have been deleted, or its whole folder moved; any other would lose its result.
    if (!is_input(name) && (fs::exists(record.source) || !(same_root || is_input(record.image))))
      throw occupied(
          folder,
          fmt::format("results of photos that are not among these, such as {} (--add keeps them)",
                      record.source));
  });

  if (!fs::exists(folder / "run.json")) remove_partial_files(folder);
  // A run that is cut short must not leave the last run's tables to pass for its own.
  for (const char* file : {"run.json", "results.csv", "leaves.csv", "lesions.csv", "report.html"})
    fs::remove(folder / file);
  for (const char* file : summary_files) fs::remove(folder / summary_folder / file);
  for (const auto& [image, name] : renamed) {
    Record record = records->find(image).value();
    move_pictures(folder, image, name);
    records->erase(std::exchange(record.image, name));
    records->put(record);
  }
  for (const std::string& image : outdated) {
    remove_pictures(folder, image);
    remove_unedited_labelme(folder, image);
    records->erase(image);
  }
  records->set_fact("fingerprint", fingerprint);
  records->set_fact("root", photos.root);
  return records;
}

std::vector<fs::path> earlier_photos(const fs::path& folder) {
  std::vector<fs::path> photos;
  if (!fs::exists(folder / records_file)) return photos;
  Records(folder / records_file).for_each(Records::Rows::none, [&](const Record& record) {
    if (fs::exists(record.source)) photos.emplace_back(record.source);
  });
  return photos;
}

}  // namespace phyto
