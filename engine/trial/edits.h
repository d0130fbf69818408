#pragma once

#include "engine/io/records.h"
#include "engine/labels/outlines.h"
#include "engine/measure/result.h"
#include "engine/scene/scene.h"

/// A user's corrections, which live in the output folder: Labelme files that differ from what Phyto
/// wrote, and exclude.csv. Phyto never changes or removes them.
namespace phyto {

struct Edit {
  fs::path corrected;      ///< Empty if there is no such file.
  std::string content;     ///< Its checksum.
  bool outdated = false;   ///< It was drawn on other pixels than the photo now has.
  std::set<int> excluded;  ///< Leaf numbers; 0 is the whole photo.

  std::string fingerprint() const;
  /// Changes the scene that gave `predicted`. Returns whether it must be measured again.
  bool apply(Scene& scene, const Result& predicted) const;
};

class Edits {
 public:
  explicit Edits(fs::path folder);

  Edit of(const std::string& image, const std::string& photo_checksum) const;
  /// A note for each excluded photo that is not among the sorted `images`.
  std::vector<std::string> unmatched(const std::vector<std::string>& images) const;

 private:
  fs::path folder_;
  std::map<std::string, std::set<int>> excluded_;
};

/// Unless there is a corrected one.
void write_labelme(const fs::path& folder, const Record& record, const std::string& photo_checksum,
                   const Result& result);
void remove_unedited_labelme(const fs::path& folder, const std::string& image);

}  // namespace phyto
