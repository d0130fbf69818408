#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <nlohmann/json.hpp>

/// Unset is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <class AnyJson>
  static void to_json(AnyJson& json, const std::optional<T>& value) {
    json = value ? AnyJson(*value) : AnyJson();
  }
  template <class AnyJson>
  static void from_json(const AnyJson& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.template get<T>());
  }
};

namespace phyto {

using Json = nlohmann::ordered_json;

/// For text from outside. Throws Error if it is no JSON, or is nested over 64 levels deep, since
/// copying or comparing such a value would exhaust the stack.
nlohmann::json parse_json(std::string_view text);
/// Likewise, keeping the order of the keys. The Error names the file.
Json read_json(const std::filesystem::path& file);

/// File names need not be UTF-8, and must not stop a run. With no indent, there is no line end.
inline std::string to_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + (indent < 0 ? "" : "\n");
}

/// A struct's members, given by `std::tie`, as an array and back.
template <class Members>
Json to_array(const Members& members) {
  return std::apply([](const auto&... member) { return Json::array({Json(member)...}); }, members);
}
template <class Members>
void from_array(const Json& array, const Members& members) {
  std::size_t place = 0;
  std::apply([&](auto&... member) { (array.at(place++).get_to(member), ...); }, members);
}

}  // namespace phyto
