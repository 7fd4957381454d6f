// Runs the NVVM-level IR on the host, with its thread numbers replaced. The
// double runs the PTX, so where only that fails, LLVM's back end or the
// double's reading of PTX is at fault.

#include "Tools.h"
#include "kybos/Conformance/Suite.h"
#include "kybos/Jit/Jit.h"
#include "kybos/Runtime.h"
#include "kybos/Runtime/DeviceAbi.h"
#include "kybos/Runtime/JournalAbi.h"

#include <dlfcn.h>
#include <sstream>

namespace kybos {
namespace {

void replaceAll(std::string &text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos;
       at += to.size())
    text.replace(at, from.size(), to);
}

/// Adds `void run(uint64_t *arguments, int thread)`, for a grid of one block.
std::string adaptToHost(const std::string &ir, const Signature &signature) {
  std::ostringstream text;
  std::istringstream lines(ir);
  for (std::string line; std::getline(lines, line);) {
    bool isIntrinsic = line.find("@llvm.nvvm.") != std::string::npos;
    if (line.starts_with("target ") ||
        (line.starts_with("declare ") && isIntrinsic))
      continue;
    replaceAll(line, "ptx_kernel ", "");
    replaceAll(line, "syncscope(\"device\") ", "");
    replaceAll(line, "@llvm.nvvm.", "@hosted.");
    text << line << "\n";
  }
  text << R"(
@thread = internal thread_local global i32 0
define internal i32 @hosted.read.ptx.sreg.ctaid.x() { ret i32 0 }
define internal i32 @hosted.read.ptx.sreg.nctaid.x() { ret i32 1 }
define internal i32 @hosted.read.ptx.sreg.tid.x() {
  %thread = load i32, ptr @thread
  ret i32 %thread
}
; Only the other entries have barriers, and those do not run here.
define internal void @hosted.barrier.cta.sync.aligned.all(i32 %number) {
  ret void
}
define internal i32 @hosted.mulhi.ui(i32 %a, i32 %b) {
  %wideA = zext i32 %a to i64
  %wideB = zext i32 %b to i64
  %product = mul i64 %wideA, %wideB
  %shifted = lshr i64 %product, 32
  %high = trunc i64 %shifted to i32
  ret i32 %high
}
define void @run(ptr %arguments, i32 %thread) {
  store i32 %thread, ptr @thread
)";
  std::string call;
  int i = 0;
  for (bool isMemory : abi::memoryArguments(signature)) {
    std::string type = isMemory ? "ptr" : "i64", n = std::to_string(i++);
    text << "%at" << n << " = getelementptr i64, ptr %arguments, i64 " << n
         << "\n%word" << n << " = load " << type << ", ptr %at" << n << "\n";
    call += (call.empty() ? "" : ", ") + type + " %word" + n;
  }
  text << "call void @kybos_kernel(" << call << ")\nret void\n}\n";
  return text.str();
}

class HostedIr : public Provider {
public:
  std::string name() const override { return "the hosted IR"; }

  Offer offer(const LaunchRequest &request) override {
    if (request.kernel.signature().precision == Precision::Fast)
      return Decline{"the host lacks a GPU's approximate instructions"};
    if (!abi::journalSlots(request.kernel.signature()).empty())
      return Decline{"a GPU's journals are laid out and emptied differently"};
    std::shared_ptr<Executable> &known = built[request.kernel.name()];
    if (!known)
      known = build(request.kernel);
    return known;
  }

  std::map<std::string, std::shared_ptr<Executable>> built;

private:
  std::shared_ptr<Executable> build(const Kernel &kernel) {
    const Source &source = kernel.program().source();
    std::string ir = listStages(source, kernel.name(), "cuda-ptx").at("llvm");
    std::string file = folder.write(kernel.name() + ".ll",
                                    adaptToHost(ir, kernel.signature()));
    if (!runTool({KYBOS_LLC, "-O0", "--relocation-model=pic", "--filetype=obj",
                  file, "-o", file + ".o"}) ||
        !runTool({KYBOS_LINKER, "-shared", "-nostdlib", file + ".o", "-o",
                  file + ".so"}))
      throw Error("cannot build the IR for the host");
    void *library = dlopen((file + ".so").c_str(), RTLD_NOW);
    if (!library)
      throw Error(dlerror());
    auto *run =
        reinterpret_cast<void (*)(uint64_t *, int)>(dlsym(library, "run"));

    size_t count = abi::memoryArguments(kernel.signature()).size();
    auto entry = [=](abi::NativeFrame *frame) {
      abi::Report report;
      std::vector<uint64_t> arguments(abi::SlotArguments);
      arguments[abi::ReportArgument] = reinterpret_cast<uintptr_t>(&report);
      arguments[abi::FirstArgument] = frame->first;
      arguments[abi::CountArgument] = frame->count;
      arguments.insert(arguments.end(), frame->slots,
                       frame->slots + count - abi::SlotArguments);
      for (unsigned thread = 0; thread < abi::workgroupSize; ++thread)
        run(arguments.data(), thread);
      frame->failure = abi::readReport(report, frame->first);
    };
    return makeNativeExecutable(
        entry, compileFunction(source, kernel.name(), "cuda-ptx").sites);
  }

  ScratchFolder folder;
};

TEST(HostedIrTest, MeetsTheGoldenDigests) {
  setenv("KYBOS_SIMD", "scalar", 1);
  auto provider = std::make_shared<HostedIr>();
  addStandingOffloader(provider->name(),
                       [&](const Queue &) { return provider; });
  conformance::SuiteOptions options{
      [](const std::string &source) { return parseProgram(source); },
      {Device("native")}};
  if (!isFullRun())
    options.prefixes = {"math.exp", "math.trigonometry", "draws"};
  std::ostringstream table;
  EXPECT_TRUE(conformance::runSuite(options, table)) << table.str();
  EXPECT_GE(provider->built.size(), 6U);
  removeStandingOffloader(provider->name());
}

} // namespace
} // namespace kybos
