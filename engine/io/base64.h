#pragma once

#include <string>
#include <string_view>

namespace phyto {

std::string to_base64(std::string_view bytes);
/// Throws Error if the text is no Base64.
std::string from_base64(std::string_view text);

}  // namespace phyto
