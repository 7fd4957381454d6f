#include "Call.h"

#include "Conversions.h"
#include "Exchange.h"
#include "Interpreter.h"

namespace kybos::python {
namespace {

std::string quote(nb::handle name) {
  return "`" + nb::cast<std::string>(name) + "`";
}

[[noreturn]] void refuseCall(const CompiledKernel &compiled,
                             const std::string &problem) {
  std::string names;
  for (nb::handle name : compiled.names)
    names += ", " + nb::cast<std::string>(name);
  throw TypeError("kernel `" + compiled.name + "` is launched with (items" +
                  names + "), but " + problem);
}

Items toItems(const CompiledKernel &compiled, const nb::args &positional) {
  if (positional.empty())
    refuseCall(compiled, "the items are missing, which must come first");
  nb::handle items = positional[0];
  if (!PyRange_Check(items.ptr())) {
    if (!PyIndex_Check(items.ptr()) || PyBool_Check(items.ptr()) ||
        (!PyLong_Check(items.ptr()) &&
         nb::len(nb::getattr(items, "shape", nb::tuple())) != 0))
      refuseType("the items", "an integer count or a range", items);
    return toInt64(items, "the item count");
  }
  if (toInt64(items.attr("step"), "a range's step") != 1)
    throw ValueError("a range of items must have a step of 1");
  return Items::range(toInt64(items.attr("start"), "the first item"),
                      toInt64(items.attr("stop"), "the end of the items"));
}

decltype(LaunchOptions::generator) toGenerator(nb::handle object) {
  if (object.is_none())
    return {};
  if (const auto *generator = valueIf<Generator>(object))
    return *generator;
  if (const auto *state = valueIf<GeneratorState>(object))
    return *state;
  refuseType("generator", "a kybos.Generator or the state of one", object);
}

/// The runtime checks the types, the rank and whether it can be written.
Argument toArgument(nb::handle object, const Parameter &parameter) {
  if (const auto *tally = parameter.collector == Collector::Tally
                              ? valueIf<Tally>(object)
                              : nullptr)
    return *tally;
  if (const auto *bank = parameter.collector == Collector::Bank
                             ? valueIf<Bank>(object)
                             : nullptr)
    return *bank;
  if (parameter.collector != Collector::None)
    throw TypeError((parameter.collector == Collector::Tally
                         ? "expected a kb.Tally, got "
                         : "expected a kb.Bank, got ") +
                    typeName(object));
  if (parameter.isArray)
    if (std::optional<Array> array =
            parameter.isWritten ? toOutput(object) : toOperand(object))
      return std::move(*array);
  if (std::optional<Scalar> scalar = toScalar(object, parameter.dtype))
    return *scalar;
  throw TypeError(
      (parameter.isArray ? "expected an array of " : "expected a scalar of ") +
      std::string(toString(parameter.dtype)) + ", got " + typeName(object) +
      (parameter.isArray ? "; convert it with kb.asarray" : ""));
}

Argument convertArgument(const CompiledKernel &compiled, size_t index,
                         nb::handle object) {
  auto subject = [&] {
    return "argument " + quote(compiled.names[index]) + " of kernel `" +
           compiled.name + "`";
  };
  try {
    return toArgument(object, compiled.kernel.signature().parameters[index]);
  } catch (const TypeError &error) {
    throw TypeError(subject() + ": " + error.what());
  } catch (const ValueError &error) {
    throw ValueError(subject() + ": " + error.what());
  } catch (const OverflowError &error) {
    throw OverflowError(subject() + ": " + error.what());
  } catch (const nb::python_error &error) {
    error.value().attr("add_note")("in " + subject());
    throw;
  }
}

void checkKeyword(const CompiledKernel &compiled, nb::handle keyword,
                  size_t positionalCount) {
  for (size_t i = compiled.firstKeyword; i < compiled.names.size(); ++i) {
    if (!keyword.equal(compiled.names[i]))
      continue;
    if (i < positionalCount)
      refuseCall(compiled, quote(keyword) + " was given twice");
    return;
  }
  refuseCall(compiled, "it got the unexpected keyword " + quote(keyword));
}

void warnIfUnbalanced(int64_t count, const LaunchOptions &options) {
  uint32_t replicates = 0;
  if (const auto *generator = std::get_if<Generator>(&options.generator))
    replicates = generator->getState().replicates;
  else if (const auto *state = std::get_if<GeneratorState>(&options.generator))
    replicates = state->replicates;
  if (replicates != 0)
    import("kybos._sobol", "warn_if_unbalanced")(count, replicates);
}

/// A notebook, and whatever else has replaced `sys.stdout`, must see it.
void printInPython(std::string_view text) {
  if (!text.empty())
    callPython([&] {
      import("builtins", "print")(decode(text), "end"_a = "", "flush"_a = true);
    });
}

} // namespace

Call::Call(const CompiledKernel &compiled, const nb::args &positional,
           const nb::kwargs &keywords)
    : items(toItems(compiled, positional)) {
  size_t given = positional.size() - 1;
  if (given > compiled.firstKeywordOnly)
    refuseCall(compiled,
               "it got " + std::to_string(given) +
                   " positional arguments after the items, and takes " +
                   std::to_string(compiled.firstKeywordOnly));
  for (auto [keyword, value] : keywords) {
    auto name = nb::cast<std::string_view>(keyword);
    if (name == "generator")
      options.generator = toGenerator(value);
    else if (name == "device")
      options.on = toPlacement(value);
    else if (name == "progress")
      showsProgress = static_cast<bool>(nb::bool_(value));
    else
      checkKeyword(compiled, keyword, given);
  }

  if (!compiled.kernel.signature().prints.empty())
    options.print = printInPython;

  arguments.reserve(compiled.names.size());
  for (size_t i = 0; i < compiled.names.size(); ++i) {
    nb::handle name = compiled.names[i];
    nb::handle value = i < given ? nb::handle(positional[i + 1])
                                 : PyDict_GetItem(keywords.ptr(), name.ptr());
    if (!value)
      value = PyDict_GetItem(compiled.defaults.ptr(), name.ptr());
    if (!value)
      refuseCall(compiled, quote(name) + " is missing");
    arguments.push_back(convertArgument(compiled, i, value));
  }
  if (compiled.kernel.signature().takesRng &&
      !PyRange_Check(positional[0].ptr()))
    warnIfUnbalanced(items.count, options);
}

} // namespace kybos::python
