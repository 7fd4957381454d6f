// What the methods of `kybos.Generator` and `kybos.Permutation` call.

#include "Conversions.h"
#include "Exchange.h"
#include "Generators.h"
#include "Interpreter.h"
#include "Tensors.h"
#include "kybos/Jit/Random.h"
#include "kybos/Runtime/SmallFills.h"

namespace kybos::python {
namespace {

/// Begins the message of what `convert` throws with "normal: `loc`: ".
template <typename Convert>
auto naming(std::string_view method, std::string_view argument,
            const Convert &convert) {
  auto blame = [&](const Error &error) {
    return std::string(method) + ": `" + std::string(argument) +
           "`: " + error.what();
  };
  try {
    return convert();
  } catch (const TypeError &error) {
    throw TypeError(blame(error));
  } catch (const ValueError &error) {
    throw ValueError(blame(error));
  } catch (const OverflowError &error) {
    throw ValueError(blame(error));
  }
}

bool isPlainSequence(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) ||
         PyRange_Check(object.ptr());
}

/// The types that are numbers of NumPy's, as `kb.f64` is, in the order of
/// DType.
const auto &scalarTypes() {
  static std::array<nb::handle, static_cast<size_t>(DType::F64) + 1> types;
  for (size_t i = 0; !types.back(); ++i)
    types[i] =
        nb::object(toNumpy(static_cast<DType>(i)).attr("type")).release();
  return types;
}

/// Quicker than asking NumPy, where it gives anything.
std::optional<DType> findScalarType(nb::handle type) {
  const auto &types = scalarTypes();
  for (size_t i = types.size(); i-- > 0;)
    if (types[i].is(type))
      return static_cast<DType>(i);
  return std::nullopt;
}

/// A call's parameters, and the float type that the typed ones ask for.
class Parameters {
public:
  Parameters(const Distribution &distribution, const nb::tuple &objects) {
    if (objects.size() > distribution.parameters.size())
      throw TypeError(std::string(distribution.name) + ": too many parameters");
    bool takesIntegers = distribution.kind == SampleKind::Word;
    values.reserve(objects.size());
    for (size_t i = 0; i < objects.size(); ++i) {
      const DistributionParameter &declared = distribution.parameters[i];
      DType wanted =
          takesIntegers ? DType::U64 : declared.dtype.value_or(DType::F64);
      values.push_back(naming(distribution.name, declared.name, [&] {
        return read(objects[i], wanted, declared);
      }));
    }
  }

  Arguments values;
  std::optional<DType> floatType;
  bool hasArrays = false;

private:
  void noteType(DType dtype, const DistributionParameter &declared) {
    if (isFloat(dtype) && !declared.dtype && floatType != DType::F64)
      floatType = dtype;
  }

  Argument read(nb::handle object, DType wanted,
                const DistributionParameter &declared) {
    // NumPy's f64 is a subclass of float.
    if (PyFloat_CheckExact(object.ptr()) || PyLong_Check(object.ptr()))
      return *toScalar(object, wanted);
    if (findScalarType(object.type()) == DType::F64) {
      noteType(DType::F64, declared);
      return *toScalar(object, wanted);
    }
    if (!nb::hasattr(object, "dtype") && !nb::hasattr(object, "__len__")) {
      if (std::optional<Scalar> number = toScalar(object, wanted))
        return *number;
      refuseType("it", "a number or an array", object);
    }
    if (PyUnicode_Check(object.ptr()) || PyBytes_Check(object.ptr()))
      refuseType("it", "a number or an array", object);
    Array array = toArray(object);
    if (!isPlainSequence(object))
      noteType(array.dtype(), declared);
    if (array.rank() == 0)
      return callRuntime([&] { return array.get({}); });
    hasArrays = true;
    return array;
  }
};

DType defaultType(const Distribution &distribution, DType floatType) {
  switch (distribution.kind) {
  case SampleKind::Float:
    return floatType;
  case SampleKind::Truth:
    return DType::Bool;
  default:
    return distribution.parameters.empty() ? DType::U32 : DType::I64;
  }
}

Shape toSize(std::string_view method, nb::handle size) {
  return naming(method, "size", [&] { return toShape(size); });
}

Array toOut(std::string_view method, nb::handle object, nb::handle size,
            std::optional<DType> dtype) {
  return naming(method, "out", [&] {
    std::optional<Array> out = toOutput(object);
    if (!out)
      refuseType("it", "an array", object);
    if (dtype && *dtype != out->dtype())
      throw TypeError("it holds " + std::string(toString(out->dtype())) +
                      ", but `dtype` is " + std::string(toString(*dtype)));
    if (!size.is_none() && toShape(size) != out->shape())
      throw ValueError(nb::str("its shape is {}, but `size` is {}")
                           .format(toTuple(out->shape()), size)
                           .c_str());
    return *out;
  });
}

/// A generator's device says where new output goes, and `out` has its place.
Placement placementFor(const Array &out, const Placement &on) {
  bool isElsewhere = on.queue() && !out.isHostOperand() &&
                     on.queue()->device() != out.device();
  return isElsewhere ? Placement() : on;
}

/// A small draw keeps the GIL, which would take longer to release.
Any draw(Generator &generator, std::string_view name,
         const Hinted<"tuple[typing.Any, ...]"> &objects, const Any &size,
         const Any &dtypeLike, const Any &outLike, const Where &device,
         bool endpoint, const Any &defaultFloat) {
  const Distribution &distribution = getDistribution(name);
  Parameters parameters(distribution, nb::cast<nb::tuple>(objects));
  Arguments &values = parameters.values;
  std::optional<DType> asked = findScalarType(dtypeLike);
  if (!asked && !dtypeLike.is_none())
    asked = naming(name, "dtype", [&] { return toDType(dtypeLike); });

  if (!outLike.is_none()) {
    Array out = toOut(name, outLike, size, asked);
    FillOptions options{placementFor(out, toPlacement(device)), endpoint};
    callRuntime(
        [&] { fill(generator, name, std::move(values), out, options); });
    return outLike;
  }
  DType dtype = asked.value_or(defaultType(
      distribution, parameters.floatType.value_or(
                        findScalarType(defaultFloat).value_or(DType::F32))));
  detail::SmallFill small{distribution, values, dtype, endpoint};
  if (size.is_none() && !parameters.hasArrays) {
    if (std::optional<Scalar> one = detail::trySampleOne(generator, small))
      return toNumber(*one);
    return toNumber(callRuntime([&] {
      return sampleOne(generator, name, std::move(values), dtype, endpoint);
    }));
  }
  Shape shape =
      size.is_none() ? broadcastShape(name, values) : toSize(name, size);
  FillOptions options{toPlacement(device), endpoint};
  if (TaskScopes scopes;
      auto filled = detail::trySample(generator, small, shape, options.on))
    return nb::cast(std::move(*filled));
  return nb::cast(callRuntime([&] {
    return sample(generator, name, std::move(values), shape, dtype, options);
  }));
}

ChoiceOptions toChoiceOptions(bool replace, nb::handle p, nb::handle device) {
  ChoiceOptions options{.replace = replace, .on = toPlacement(device)};
  if (!p.is_none())
    options.p = naming("choice", "p", [&] { return toArray(p); });
  return options;
}

void bindChoices(nb::module_ &module) {
  module.def(
      "choose_indices",
      [](Generator generator, const Integer &a, const ShapeLike &size,
         bool replace, const Any &p, const Where &device) {
        int64_t population = toInt64(a, "`a`");
        Shape shape = toSize("choice", size);
        ChoiceOptions options = toChoiceOptions(replace, p, device);
        return callRuntime(
            [&] { return choice(generator, population, shape, options); });
      },
      "generator"_a, "a"_a, "size"_a, "replace"_a, "p"_a.none(),
      "device"_a = nb::none());
  module.def(
      "choose_elements",
      [](Generator generator, const Array &a, const ShapeLike &size,
         size_t axis, bool replace, const Any &p, const Where &device) {
        Shape shape = toSize("choice", size);
        ChoiceOptions options = toChoiceOptions(replace, p, device);
        return callRuntime(
            [&] { return choice(generator, a, shape, axis, options); });
      },
      "generator"_a, "a"_a, "size"_a, "axis"_a, "replace"_a, "p"_a.none(),
      "device"_a = nb::none());
  module.def(
      "permute_range",
      [](Generator generator, const Integer &x, const Where &device) {
        int64_t size = toInt64(x, "`x`");
        Placement on = toPlacement(device);
        return callRuntime([&] { return permutation(generator, size, on); });
      },
      "generator"_a, "x"_a, "device"_a = nb::none());
  module.def(
      "shuffle",
      [](Generator generator, const Array &x, size_t axis) {
        noteWrite(x);
        callRuntime([&] { shuffle(generator, x, axis); });
      },
      "generator"_a, "x"_a, "axis"_a);
  module.def("host_queue", [] { return callRuntime(hostQueue); });
}

/// Replaces each element of a contiguous i64 array on the host.
template <int64_t (Permutation::*Lookup)(int64_t) const>
void lookUpEach(const Permutation &self, const Any &object) {
  std::optional<Array> array = toOperand(object);
  if (!array || !array->isHostOperand() || array->dtype() != DType::I64 ||
      !array->isContiguous() || array->isReadOnly())
    refuseType("the values", "a writable, contiguous array of i64", object);
  callRuntime([&] {
    for (int64_t &value :
         std::span(static_cast<int64_t *>(array->data()), array->size()))
      value = (self.*Lookup)(value);
  });
}

void bindPermutation(nb::module_ &module) {
  nb::class_<Permutation>(module, "PermutationCore")
      .def(
          "__init__",
          [](Permutation *self, const Integer &n, const Integer &seed) {
            new (self) Permutation(toInt64(n, "n"), toUint64(seed, "a seed"));
          },
          "n"_a, "seed"_a)
      .def("at", &Permutation::operator[], "index"_a)
      .def("index", &Permutation::indexOf, "value"_a)
      .def("at_each", lookUpEach < &Permutation::operator[]>, "indices"_a)
      .def("index_each", lookUpEach<&Permutation::indexOf>, "values"_a)
      .def(
          "slice",
          [](const Permutation &self, int64_t first, int64_t count,
             int64_t step, const Where &device) {
            Placement on = toPlacement(device);
            return callRuntime(
                [&] { return slice(self, first, count, step, on); });
          },
          "first"_a, "count"_a, "step"_a, "device"_a = nb::none());
}

} // namespace

void bindDraws(nb::module_ &module) {
  module.def("draw", draw, "generator"_a, "distribution"_a, "parameters"_a,
             "size"_a.none(), "dtype"_a.none(), "out"_a.none(),
             "device"_a = nb::none(), "endpoint"_a = false,
             "default_float"_a = nb::none());
  module.def(
      "reserve_positions",
      [](Generator generator, uint64_t count) {
        return callRuntime([&] { return generator.reserve(count); });
      },
      "generator"_a, "count"_a);
  bindChoices(module);
  bindPermutation(module);
}

} // namespace kybos::python
