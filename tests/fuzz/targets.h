#pragma once

#include <map>
#include <string>

namespace phyto::test {

/// Each hands any bytes to a parser, and checks what comes of them. It may throw Error; any other
/// exception is a fault. Its first inputs are in the folder of its name under `seeds`.
const std::map<std::string, void (*)(const std::string& bytes)>& fuzz_targets();

}  // namespace phyto::test
