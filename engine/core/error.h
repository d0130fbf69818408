#pragma once

#include <stdexcept>
#include <string>

namespace phyto {

/// A fault the user can act on. The message names the item, the cause and, if any, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Pixels are decoded when a stage first asks for them, but their damage is not that stage's fault.
class DamagedPhoto : public Error {
 public:
  using Error::Error;
};

/// Within a `catch`, what was thrown, in words. A plugin may throw anything.
inline std::string current_cause() try { throw; } catch (const std::bad_alloc&) {
  return "there is not enough memory; allow more, or pass fewer --threads";
} catch (const std::exception& error) {
  return error.what();
} catch (const char* text) {
  return text;
} catch (...) {
  return "it threw something other than a std::exception";
}

}  // namespace phyto
