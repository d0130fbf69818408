#pragma once

#include <stdexcept>

namespace phyto {

/// A fault the user can act on. The message names the item, the cause and, if any, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace phyto
