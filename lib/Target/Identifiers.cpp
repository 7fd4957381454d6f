#include "kybos/Target/Target.h"

#include "llvm/ADT/StringExtras.h"

static bool startsWithEscape(llvm::StringRef text) {
  return text.consume_front("_x") && text.size() >= 2 &&
         llvm::isHexDigit(text[0]) && llvm::isHexDigit(text[1]);
}

std::string kybos::ir::toIdentifierPart(llvm::StringRef name) {
  std::string part;
  for (; !name.empty(); name = name.drop_front())
    if (llvm::isAlnum(name[0]) || (name[0] == '_' && !startsWithEscape(name)))
      part += name[0];
    else
      part += "_x" + llvm::toHex(name.take_front(), /*LowerCase=*/true);
  return part;
}
