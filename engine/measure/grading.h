#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace phyto {

/// Severity classes, read from a file. An upper bound belongs to its grade.
struct GradingScale {
  struct Grade {
    std::string name;
    double up_to_pct = 0;
  };

  std::filesystem::path file;
  std::vector<Grade> grades;  ///< Rising; the last reaches 100.

  /// A built-in scale's name, or a path that ends in ".toml".
  static GradingScale open(const std::string& name);

  std::size_t index(double severity_pct) const;
  const std::string& grade(double severity_pct) const { return grades[index(severity_pct)].name; }
  std::vector<std::string> names() const;
};

}  // namespace phyto
