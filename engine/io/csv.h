#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace phyto {

struct CsvRow {
  int line = 0;
  std::map<std::string, std::string> cells;  ///< By lower-case column name; no empty cells.

  std::string text(const std::string& column) const;
  /// Accepts a decimal comma and a percent sign. Throws Error if the cell is not a number.
  std::optional<double> number(const std::string& column) const;
};

/// The rows under the header, which is the first row with a cell named `key`. Cells may be parted
/// by commas, semicolons or tabs. Empty rows are left out.
std::vector<CsvRow> read_csv(const std::filesystem::path& path, const std::string& key);

/// Text as one CSV cell, with an apostrophe first if a spreadsheet would run it as a formula.
std::string csv_text(std::string_view text);

}  // namespace phyto
