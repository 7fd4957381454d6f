// `queue.native()`.

#include "Conversions.h"
#include "Interpreter.h"
#include "kybos/Runtime/Driver.h"
#include "kybos/Runtime/Loan.h"

#include <nanobind/stl/map.h>

namespace kybos::python {
namespace {

using Arrays = Hinted<"collections.abc.Iterable[Array]">;

std::vector<Array> toArrays(nb::handle objects) {
  if (valueIf<Array>(objects))
    refuseType("`reads` and `writes`", "lists of arrays", objects);
  std::vector<Array> arrays;
  for (nb::handle object : objects) {
    const auto *array = valueIf<Array>(object);
    if (!array)
      refuseType("what a queue lends", "a kybos.Array", object);
    arrays.push_back(*array);
  }
  return arrays;
}

Hinted<"list[dict[str, int]]"> describe(const std::vector<Array> &arrays) {
  nb::list all;
  for (const Array &array : arrays) {
    NativeHandles handles = array.memory().nativeHandles();
    handles["offset"] = array.offset() * sizeOf(array.dtype());
    all.append(handles);
  }
  return nb::object(all);
}

struct Loan {
  void begin() {
    if (turn)
      throw Error("the handles are lent already");
    turn = callRuntime(
        [&] { return std::make_shared<QueueLoan>(queue, reads, writes); });
  }

  const Loan &whileLent() const {
    if (!turn)
      throw Error("the handles are lent only inside `with queue.native()`");
    return *this;
  }

  Queue queue;
  std::vector<Array> reads;
  std::vector<Array> writes;
  std::shared_ptr<QueueLoan> turn;
};

} // namespace

void bindLoans(nb::module_ &module) {
  nb::class_<Loan>(module, "NativeHandles",
                   "What `queue.native()` lends, as integers by name.")
      .def(
          "__enter__",
          [](nb::pointer_and_handle<Loan> self)->Hinted<"typing.Self"> {
            self.p->begin();
            return nb::borrow(self.h);
          })
      .def(
          "__exit__", [](Loan &self, const nb::args &) { self.turn.reset(); },
          nb::sig("def __exit__(self, *args: object) -> None"))
      .def_prop_ro(
          "device",
          [](const Loan &self) {
            return self.whileLent().queue.device().driver().nativeHandles();
          },
          "The driver's objects, such as its context and a queue.")
      .def_prop_ro(
          "reads",
          [](const Loan &self) { return describe(self.whileLent().reads); },
          "Each array's memory, with the `offset` in bytes of its first "
          "element.")
      .def_prop_ro(
          "writes",
          [](const Loan &self) { return describe(self.whileLent().writes); },
          "As `reads`.");

  nb::borrow<nb::class_<Queue>>(nb::type<Queue>())
      .def(
          "native",
          [](const Queue &self, const Arrays &reads, const Arrays &writes) {
            return Loan{self, toArrays(reads), toArrays(writes)};
          },
          "reads"_a = nb::tuple(), "writes"_a = nb::tuple(),
          R"(A context manager that lends the driver's handles, in the queue's order.

Entering waits for earlier work, and later work starts after the block. The
block must finish what it starts, and cannot wait for Kybos.

Args:
    reads: The arrays that the block reads.
    writes: The arrays that it writes.)");
}

} // namespace kybos::python
