#include "Tensors.h"

#include "Interpreter.h"
#include "kybos/Runtime/Driver.h"

#include <unordered_map>

namespace kybos::python {

/// By address. The GIL guards it, so an owner, which may die on any thread,
/// leaves its entry for a later sweep.
static auto &watched() {
  static auto *tensors =
      new std::unordered_multimap<uint64_t, std::weak_ptr<PyObject>>();
  return *tensors;
}

std::shared_ptr<void> watchTensor(nb::handle object, uint64_t address,
                                  std::shared_ptr<void> owner) {
  // A tensor from inference mode has no version.
  if (!nb::hasattr(object, "is_inference") || !nb::hasattr(object, "_version"))
    return owner;
  static size_t nextSweep = 0;
  if (watched().size() >= nextSweep) {
    std::erase_if(watched(),
                  [](auto &entry) { return entry.second.expired(); });
    nextSweep = 2 * watched().size() + 8;
  }
  Reference tensor = share(object);
  watched().emplace(address, tensor);
  return std::make_shared<std::pair<Reference, std::shared_ptr<void>>>(
      std::move(tensor), std::move(owner));
}

void noteWrite(const Array &array) {
  if (watched().empty())
    return;
  // Python may let another thread change the table.
  std::vector<Reference> tensors;
  auto [entry, end] = watched().equal_range(array.memory().handle());
  for (; entry != end; ++entry)
    if (Reference tensor = entry->second.lock())
      tensors.push_back(std::move(tensor));
  for (const Reference &tensor : tensors)
    import("torch.autograd.graph",
           "increment_version")(nb::handle(tensor.get()));
}

} // namespace kybos::python
