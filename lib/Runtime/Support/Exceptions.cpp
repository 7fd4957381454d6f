#include "kybos/Runtime/Exceptions.h"

#include <system_error>

using namespace kybos;

FileError::FileError(const std::string &action, int errorNumber)
    : Error(action + ": " + std::generic_category().message(errorNumber)),
      number(errorNumber) {}
