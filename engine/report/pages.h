#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace phyto {

/// Fills one of the templates in engine/report/templates. In an .html or .svg one, all text is
/// escaped.
std::string render(const std::string& template_name, const nlohmann::ordered_json& data);

}  // namespace phyto
