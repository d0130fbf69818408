#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace phyto {

using Json = nlohmann::ordered_json;

/// File names need not be UTF-8, and must not stop a run.
inline std::string to_text(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace phyto
