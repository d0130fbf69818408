#include "engine/io/csv.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/format.h>

#include "engine/core/names.h"
#include "engine/io/files.h"

namespace phyto {
namespace {

struct Line {
  int number = 1;
  std::vector<std::string> cells{""};
  bool open_quote = false;
};

std::vector<Line> split(std::string_view text, char separator) {
  std::vector<Line> lines(1);
  int number = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    Line& line = lines.back();
    if (letter == '\r' && next == '\n') continue;
    const bool line_end = letter == '\n' || letter == '\r';
    if (line_end) ++number;
    if (letter == '"' && line.open_quote) {
      line.open_quote = next == '"';
      if (line.open_quote) line.cells.back() += text[++i];
    } else if (letter == '"' && line.cells.back().find_first_not_of(' ') == std::string::npos) {
      line.open_quote = true;
    } else if (!line.open_quote && letter == separator) {
      line.cells.emplace_back();
    } else if (!line.open_quote && line_end) {
      lines.push_back({.number = number});
    } else {
      line.cells.back() += letter;
    }
  }
  for (Line& line : lines) {
    for (std::string& cell : line.cells) boost::trim(cell);
  }
  return lines;
}

CsvRow to_row(const Line& line, const std::vector<std::string>& columns, const fs::path& path) {
  const auto fault = [&](std::string_view cause) {
    return Error(fmt::format("{}, line {}: {}", path.string(), line.number, cause));
  };
  if (line.open_quote) throw fault("a quotation mark is never closed");
  CsvRow row{.line = line.number};
  for (std::size_t i = 0; i < line.cells.size(); ++i) {
    if (line.cells[i].empty()) continue;
    if (i >= columns.size())
      throw fault("more cells than the header has; quote text that holds the separator");
    if (!row.cells.emplace(lowered(columns[i]), line.cells[i]).second && !columns[i].empty()) {
      throw fault(fmt::format("two columns are named '{}'", columns[i]));
    }
  }
  return row;
}

}  // namespace

std::string CsvRow::text(const std::string& column) const {
  const auto found = cells.find(column);
  return found == cells.end() ? "" : found->second;
}

std::optional<double> CsvRow::number(const std::string& column) const {
  std::string digits =
      boost::trim_right_copy_if(text(column), [](char c) { return c == '%' || c == ' '; });
  if (digits.empty() || digits == "NA") return std::nullopt;
  std::ranges::replace(digits, ',', '.');
  double value = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, value);
  if (parsed.ptr != end || parsed.ec != std::errc() || !std::isfinite(value)) {
    throw Error(fmt::format("{} is '{}', which is not a number", column, text(column)));
  }
  return value;
}

std::vector<CsvRow> read_csv(const fs::path& path, const std::string& key) {
  const std::string content = read_file(path);
  const std::string_view text = without_byte_order_mark(content);
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<Line> lines = split(text, separator);
    const auto header = std::ranges::find_if(
        lines, [&](const Line& line) { return std::ranges::count(line.cells, key, lowered) > 0; });
    if (header == lines.end()) continue;
    std::vector<CsvRow> rows;
    for (auto line = header + 1; line != lines.end(); ++line) {
      if (CsvRow row = to_row(*line, header->cells, path); !row.cells.empty())
        rows.push_back(std::move(row));
    }
    return rows;
  }
  throw Error(fmt::format("{} has no column named '{}'; it must be CSV in UTF-8, with a header row",
                          path.string(), key));
}

std::string csv_text(std::string_view text) {
  std::string cell = (text.find_first_of("=+-@\t\r") == 0 ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\"\n\r\t") == std::string::npos) return cell;
  std::ostringstream out;
  out << std::quoted(cell, '"', '"');
  return out.str();
}

}  // namespace phyto
