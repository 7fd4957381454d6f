#include "kybos/Jit/Gradients.h"

#include "kybos/Compiler/Gradients.h"
#include "kybos/Jit/Jit.h"

#include <algorithm>

namespace kybos {

static bool holdsFloats(const Parameter &parameter) {
  return isFloat(parameter.dtype) || isHalf(parameter.dtype);
}

static bool isNamed(const Parameter &parameter, std::string_view name) {
  std::string_view own = parameter.name;
  return own.starts_with(name) &&
         (own == name || own[name.size()] == '.' || own[name.size()] == '[');
}

static std::string offerNames(const Signature &signature) {
  std::string names;
  for (const Parameter &parameter : signature.parameters)
    if (holdsFloats(parameter))
      names += (names.empty() ? "choose from " : ", ") + parameter.name;
  return names.empty() ? "the kernel takes no floats, so make a parameter of "
                         "the number in question"
                       : names;
}

/// In the order of the names, with none twice.
static std::vector<size_t> findInputs(const Signature &signature,
                                      const std::vector<std::string> &names) {
  if (names.empty())
    throw TypeError("a gradient needs the names of parameters; " +
                    offerNames(signature));
  std::vector<size_t> inputs;
  for (const std::string &name : names) {
    bool isKnown = false, hasFloats = false;
    for (size_t i = 0; i < signature.parameters.size(); ++i) {
      if (!isNamed(signature.parameters[i], name))
        continue;
      isKnown = true;
      if (!holdsFloats(signature.parameters[i]))
        continue;
      hasFloats = true;
      if (std::ranges::count(inputs, i) == 0)
        inputs.push_back(i);
    }
    if (!isKnown)
      throw ValueError("kernel `" + signature.name + "` has no parameter `" +
                       name + "`; " + offerNames(signature));
    if (!hasFloats)
      throw TypeError("`" + name + "` of kernel `" + signature.name +
                      "` holds no floats, so nothing has a derivative by it; " +
                      offerNames(signature));
  }
  return inputs;
}

static Kernel make(const Kernel &kernel, GradientRequest request) {
  const Source &source = kernel.program().source();
  if (source.text.empty())
    throw NoCodeError("kernel `" + kernel.name() +
                      "` has no source to differentiate; compile a "
                      "kybos.gradient op into its artifact");
  request.kernel = kernel.name();
  request.name = kernel.name() + ".grad";
  while (std::ranges::count(kernel.program().kernels(), request.name,
                            &Kernel::name) != 0)
    request.name += '_';
  Source extended = requestGradient(source, request);
  return parseProgram(std::move(extended.text), std::move(extended.name))
      .kernel(request.name);
}

GradientKernel differentiate(const Sample &sample,
                             const std::vector<std::string> &names,
                             const GradientOptions &options) {
  const Signature &signature = sample.kernel().signature();
  GradientRequest request;
  try {
    request.inputs = findInputs(signature, names);
    request.results = sample.resultNumbers();
    if (request.results.empty())
      throw ValueError("the sample has no results to differentiate");
    bool namesArray = std::ranges::any_of(request.inputs, [&](size_t input) {
      return signature.parameters[input].isArray;
    });
    bool isReverse =
        options.mode ? options.mode == GradientMode::Reverse : namesArray;
    request.mode = isReverse ? "reverse" : "forward";
    request.method =
        options.method == GradientMethod::Score ? "score" : "pathwise";
    return {sample.kernel(), make(sample.kernel(), request), request.inputs,
            request.results};
  } catch (const std::exception &error) {
    // The other ranks may be waiting for this one's share.
    if (sample.world().size() > 1)
      sample.world().refuse(error.what());
    throw;
  }
}

Kernel differentiateMap(const Kernel &kernel, const std::vector<size_t> &inputs,
                        const std::vector<size_t> &results) {
  GradientRequest request;
  request.inputs = inputs;
  request.results = results;
  request.mode = "product";
  return make(kernel, request);
}

} // namespace kybos
