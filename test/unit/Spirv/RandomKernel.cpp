#include "Helpers.h"

#include <random>

namespace kybos::test {
namespace {

constexpr std::array<const char *, 6> types{"i1",  "i8",  "i32",
                                            "i64", "f32", "f64"};
enum Type : uint8_t { I1, I8, I32, I64, F32, F64 };

using Values = std::array<std::vector<std::string>, types.size()>;

class Author {
public:
  explicit Author(uint64_t seed) : engine(seed) {}

  std::string write() {
    text = "kybos.kernel @k(%item: i64, %in: memref<64xi64>)\n"
           "    -> (i1, i8, i32, i64, f32, f64, memref<4xi64>) {\n"
           "%row = memref.alloca() : memref<4xi64>\n";
    live[I64] = {"%item"};
    load();
    for (Type type : {I1, I8, I32, F32, F64})
      convert(I64, type);
    block(0, 60);
    std::string results;
    for (Type type : {I1, I8, I32, I64, F32, F64})
      results += live[type].back() + ", ";
    return text + "kybos.return " + results +
           "%row : i1, i8, i32, i64, f32, f64, memref<4xi64>\n}\n";
  }

private:
  size_t below(size_t end) { return engine() % end; }
  std::string oneOf(std::initializer_list<const char *> choices) {
    return choices.begin()[below(choices.size())];
  }
  Type anyType() { return static_cast<Type>(below(types.size())); }
  /// Recent values are likelier, so that most work reaches a result.
  std::string any(Type type) {
    const std::vector<std::string> &values = live[type];
    return values[values.size() - 1 - below(1 + below(values.size()))];
  }
  std::string fresh() { return "%v" + std::to_string(names++); }
  std::string emit(const std::string &op) {
    std::string name = fresh();
    text += name + " = " + op + "\n";
    return name;
  }
  std::string constant(size_t value, Type type) {
    return emit("arith.constant " + std::to_string(value) +
                (type >= F32 ? ".5 : " : " : ") + types[type]);
  }
  std::string binary(const std::string &op, const std::string &x,
                     const std::string &y, Type type) {
    return emit("arith." + op + " " + x + ", " + y + " : " + types[type]);
  }
  std::string lowBits(size_t mask) {
    std::string value = any(I64);
    return binary("andi", value, constant(mask, I64), I64);
  }
  std::string index(size_t mask) {
    return emit("arith.index_cast " + lowBits(mask) + " : i64 to index");
  }

  void load() {
    live[I64].push_back(
        emit("memref.load %in[" + index(63) + "] : memref<64xi64>"));
  }

  void useRow() {
    std::string element = "%row[" + index(3) + "] : memref<4xi64>";
    std::string before = emit("memref.load " + element), term = any(I64);
    std::string sum = binary("addi", before, term, I64);
    text += "memref.store " + sum + ", " + element + "\n";
    live[I64].push_back(before);
  }

  void convert(Type from, Type to) {
    if (from == to || (from >= F32 && to < F32))
      return;
    std::string op = from >= F32 ? (from < to ? "extf" : "truncf")
                     : to >= F32 ? oneOf({"sitofp", "uitofp"})
                     : from < to ? oneOf({"extsi", "extui"})
                                 : "trunci";
    live[to].push_back(emit("arith." + op + " " + any(from) + " : " +
                            types[from] + " to " + types[to]));
  }

  void compare(Type type) {
    std::string x = any(type), y = any(type);
    std::string op =
        type >= F32
            ? "cmpf " + oneOf({"oeq", "one", "olt", "ole", "ogt", "oge", "ord",
                               "ueq", "une", "ult", "ule", "ugt", "uge", "uno"})
            : "cmpi " + oneOf({"eq", "ne", "slt", "sle", "sgt", "sge", "ult",
                               "ule", "ugt", "uge"});
    live[I1].push_back(binary(op + ",", x, y, type));
  }

  void compute(Type type) {
    std::string x = any(type);
    std::string y = below(4) ? any(type) : constant(below(type ? 9 : 2), type);
    std::string op =
        type >= F32
            ? oneOf({"addf", "subf", "mulf", "divf", "minimumf", "maxnumf"})
            : oneOf({"addi", "subi", "muli", "andi", "ori", "xori", "shli",
                     "shrsi", "shrui", "minsi", "minui", "maxsi", "maxui",
                     "divsi", "divui", "remsi", "remui"});
    if (type < F32 && (op.starts_with("div") || op.starts_with("rem")))
      y = binary("ori", y, constant(1, type), type);
    live[type].push_back(binary(op, x, y, type));
  }

  void branch(int depth, Type type) {
    std::string result = fresh();
    text += result + " = scf.if " + any(I1) + " -> " + types[type] + " {\n";
    for (const char *end : {"} else {\n", "}\n"}) {
      Values outside = live;
      block(depth + 1, below(6));
      text += "scf.yield " + any(type) + " : " + types[type] + "\n" + end;
      live = outside;
    }
    live[type].push_back(result);
  }

  /// Both halves do work, and the result is any value of the first.
  void loop(int depth, Type type) {
    std::string trips = lowBits(3), zero = constant(0, I64);
    std::string one = constant(1, I64),
                pair = std::string("i64, ") + types[type];
    std::string result = fresh(), left = fresh(), state = fresh();
    text += result + ":2 = scf.while (" + left + " = " + trips + ", " + state +
            " = " + any(type) + ") : (" + pair + ") -> (" + pair + ") {\n";
    Values outside = live;
    auto half = [&] {
      live[I64].push_back(left);
      live[type].push_back(state);
      block(depth + 1, below(6));
      std::string value = any(type);
      live = outside;
      return value + " : " + pair + "\n";
    };
    std::string more = binary("cmpi ne,", left, zero, I64), passed = half();
    text += "scf.condition(" + more + ") " + left + ", " + passed + "} do {\n" +
            "^bb0(" + left + ": i64, " + state + ": " + types[type] + "):\n";
    std::string fewer = binary("subi", left, one, I64), next = half();
    text += "scf.yield " + fewer + ", " + next + "}\n";
    live[type].push_back(result + "#1");
  }

  void block(int depth, size_t statements) {
    for (size_t i = 0; i < statements; ++i) {
      Type type = anyType();
      size_t kind = below(depth < 3 ? 12 : 10);
      if (kind < 4)
        compute(type);
      else if (kind < 6)
        convert(anyType(), type);
      else if (kind == 6)
        compare(type);
      else if (kind == 7)
        load();
      else if (kind < 10)
        useRow();
      else if (kind == 10)
        branch(depth, type);
      else
        loop(depth, type);
    }
  }

  std::mt19937_64 engine;
  std::string text;
  Values live;
  size_t names = 0;
};

} // namespace

std::string randomKernel(uint64_t seed) { return Author(seed).write(); }

} // namespace kybos::test
