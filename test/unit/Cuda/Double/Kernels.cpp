// Modules and launches.

#include "State.h"

#include <cstdio>
#include <cstring>
#include <utility>

using namespace fake;

static constexpr size_t maxRecords = 10000;

static ptx::Module compile(const char *text, const Context &context) {
  ptx::Module code = ptx::parse(text);
  if (code.target > context.capability)
    throw ptx::SyntaxError("the target is newer than the device");
  for (const auto &[name, kernel] : code.kernels)
    if (kernel.parameterBytes > maxParameterBytes)
      throw ptx::SyntaxError("'" + name + "' uses too much parameter space");
  return code;
}

Status fake::cuModuleLoadDataEx(CUmod_st **module, const void *image,
                                unsigned optionCount, JitOption *options,
                                void **values) {
  return call(__func__, [&](Lock &) {
    Context &context = currentContext();
    std::map<JitOption, void *> given;
    for (unsigned i = 0; i < optionCount; ++i)
      given[options[i]] = values[i];
    auto *log = static_cast<char *>(given[JitOption::ErrorLog]);
    auto room = reinterpret_cast<uintptr_t>(given[JitOption::ErrorLogBytes]);
    require(given.size() == 2, Status::InvalidValue, "unknown option");
    require(!log == !room, Status::InvalidValue,
            "a log needs both a buffer and its size");
    try {
      *module = state().modules.add(
          {&context, compile(static_cast<const char *>(image), context)});
    } catch (const ptx::SyntaxError &error) {
      std::snprintf(log, room, "ptxas: %s\n", error.what());
      throw Refusal{Status::InvalidPtx};
    }
  });
}

Status fake::cuModuleGetFunction(CUfunc_st **function, CUmod_st *handle,
                                 const char *name) {
  return call(__func__, [&](Lock &) {
    std::shared_ptr<Module> module = findHere(state().modules, handle);
    if (!module->code.kernels.contains(name))
      throw Refusal{Status::NotFound};
    *function =
        state().functions.add({module, &module->code.kernels.at(name), name});
  });
}

Status fake::cuModuleUnload(CUmod_st *module) {
  return call(__func__, [&](Lock &) {
    findHere(state().modules, module);
    state().modules.live.erase(module);
  });
}

/// Lets go of the lock meanwhile, as other streams go on beside a kernel.
static void execute(Lock &lock, const Function &function, ptx::Grid grid) {
  std::shared_ptr<Module> module = function.module.lock();
  require(module != nullptr, Status::LaunchFailed,
          "a module was unloaded while its kernel was pending");
  Context &context = *module->context;
  if (context.dueError != Status::Success)
    throw Refusal{context.dueError};

  std::map<Address, Block> touched;
  grid.findAllocation = [&](uint64_t address) -> ptx::Allocation {
    std::lock_guard guard(state().mutex);
    const Block *block = context.find(address, 1);
    if (!block)
      return {};
    touched.try_emplace(block->address, *block);
    return {block->address, {block->bytes.get(), block->size}};
  };
  lock.unlock();
  try {
    ptx::run(module->code, *function.kernel, grid);
  } catch (const ptx::Fault &fault) {
    lock.lock();
    throw Refusal{Status::IllegalAddress,
                  std::string("a kernel faulted at ") + fault.what()};
  }
  lock.lock();
  for (const auto &[address, block] : touched)
    require(context.blocks.contains(address), Status::IllegalAddress,
            "memory was freed while a kernel was using it");
}

Status fake::cuLaunchKernel(CUfunc_st *handle, unsigned blocks,
                            unsigned blocksY, unsigned blocksZ,
                            unsigned threads, unsigned threadsY,
                            unsigned threadsZ, unsigned sharedBytes,
                            CUstream_st *stream, void **arguments,
                            void **extra) {
  return call(__func__, [&](Lock &) {
    Function function = *state().functions.at(handle);
    std::shared_ptr<Module> module = function.module.lock();
    require(module != nullptr, Status::InvalidHandle,
            "the function's module was unloaded");
    require(module->context == &currentContext(), Status::InvalidHandle,
            "the function belongs to another context");
    const ptx::Kernel &kernel = *function.kernel;
    require(blocks >= 1 && blocks <= INT32_MAX, Status::InvalidValue,
            "a grid has from 1 to 2^31 - 1 blocks");
    require(threads >= 1 && threads <= kernel.maxThreads, Status::InvalidValue,
            "the block is empty, or larger than the kernel allows");
    require(
        blocksY == 1 && blocksZ == 1 && threadsY == 1 && threadsZ == 1 &&
            sharedBytes == 0 && !extra,
        Status::InvalidValue,
        "the double has no second dimension, dynamic shared memory or `extra`");

    // The call copies the arguments.
    ptx::Grid grid{blocks, threads,
                   std::vector<std::byte>(kernel.parameterBytes)};
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      require(arguments && arguments[i], Status::InvalidValue,
              "an argument is missing");
      auto [offset, size] = kernel.parameters[i];
      std::memcpy(&grid.parameters[offset], arguments[i], size);
    }
    enqueue(stream, [=](Lock &lock) {
      if (!state().skipsKernels)
        execute(lock, function, grid);
    });
    // Only a test that takes them needs the records, and never so many.
    if (state().launches.size() < maxRecords)
      state().launches.push_back(
          {function.name, blocks, kernel.localBytes, kernel.sharedBytes});
    state().threadsLaunched += size_t{blocks} * threads;
  });
}
