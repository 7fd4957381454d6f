#include "kybos/Compiler/Gradients.h"

#include "Stages/Stages.h"
#include "Unit.h"
#include "kybos/Dialect/Dialect.h"
#include "kybos/Process/FloatModes.h"
#include "kybos/Process/Fork.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace kybos::ir;

namespace kybos {

/// Whether the text's own top level is the module's, so that an op can follow.
static bool isListOfOps(const Source &source) {
  return !isBytecode({source.text, source.name}) &&
         llvm::none_of(llvm::split(source.text, '\n'), [](StringRef line) {
           return line.ltrim().starts_with("module") ||
                  line.contains("builtin.module");
         });
}

static std::string asListOfOps(const Source &source) {
  detail::ForkDelay delay;
  detail::DefaultFloatModes modes;
  Unit unit(source);
  if (isMarkedPortable(unit.getModule()))
    throw CompileError(source.name +
                       " is a portable module, whose draws and math functions "
                       "are already expanded; take derivatives of the source "
                       "from before --kybos-portable");
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (Operation &op : unit.getModule().getOps()) {
    op.print(stream, OpPrintingFlags().enableDebugInfo().useLocalScope());
    stream << '\n';
  }
  return text;
}

static void printSymbol(raw_ostream &stream, StringRef name) {
  stream << "@\"";
  llvm::printEscapedString(name, stream);
  stream << '"';
}

static void printList(raw_ostream &stream, ArrayRef<size_t> numbers) {
  stream << '[';
  llvm::interleaveComma(numbers, stream);
  stream << ']';
}

Source requestGradient(const Source &source, const GradientRequest &request) {
  if (!symbolizeGradientMode(request.mode))
    throw ValueError(
        "a gradient's mode is 'forward', 'reverse' or 'product', not '" +
        request.mode + "'");
  if (!symbolizeGradientMethod(request.method))
    throw ValueError("a gradient's method is 'pathwise' or 'score', not '" +
                     request.method + "'");

  Source extended = source;
  if (!isListOfOps(source))
    extended.text = asListOfOps(source);
  llvm::raw_string_ostream stream(extended.text);
  printSymbol(stream << "\nkybos.gradient ", request.name);
  printSymbol(stream << " of ", request.kernel);
  printList(stream << " wrt ", request.inputs);
  if (!request.results.empty())
    printList(stream << " results ", request.results);
  stream << " mode " << request.mode << " method " << request.method << '\n';
  return extended;
}

} // namespace kybos
