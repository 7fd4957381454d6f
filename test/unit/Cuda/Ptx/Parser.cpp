#include "Warp.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

using namespace ptx;

bool Opcode::has(std::string_view modifier) const {
  return std::ranges::count(modifiers, modifier) != 0;
}

static std::optional<Type> parseType(std::string_view name) {
  if (name == "pred")
    return Type{1};
  for (unsigned width : {8, 16, 32, 64})
    if (!name.empty() && std::strchr("bsuf", name[0]) &&
        name.substr(1) == std::to_string(width))
      return Type{width, name[0] == 's', name[0] == 'f'};
  return std::nullopt;
}

namespace {

class Parser {
public:
  explicit Parser(std::string_view text) : rest(text) { take(); }
  Module parseModule();

private:
  [[noreturn]] void fail(const std::string &problem) const {
    throw SyntaxError("line " + std::to_string(line) + ": " + problem);
  }
  std::string take();
  bool accept(std::string_view wanted) {
    return token == wanted && (take(), true);
  }
  void expect(std::string_view wanted) {
    if (!accept(wanted))
      fail("expected '" + std::string(wanted) + "', not '" + token + "'");
  }
  uint64_t takeNumber();
  Kernel::Parameter parseVariable(Space space, size_t &used);
  void parseEntry();
  void parseStatement();
  void parseOperand(Instruction &instruction);
  uint32_t takeRegister();
  uint32_t constant(uint64_t bits);
  void decode(Opcode opcode, Instruction &instruction) const;

  std::string_view rest;
  std::string token;
  unsigned line = 1;
  Module module;
  std::map<std::string, uint64_t> addresses;
  Kernel kernel;
  std::map<std::string, uint32_t> registers;
  std::map<std::string, size_t> labels;
  std::map<size_t, std::string> branches;
};

} // namespace

std::string Parser::take() {
  while (!rest.empty() && (std::isspace(rest[0]) || rest.starts_with("//"))) {
    line += rest[0] == '\n';
    rest.remove_prefix(rest[0] == '/' ? std::min(rest.find('\n'), rest.size())
                                      : 1);
  }
  if (rest.empty() && token.empty())
    fail("the text ends too soon");
  size_t length = 0;
  while (length < rest.size() &&
         (std::isalnum(rest[length]) || std::strchr("_$%.", rest[length])))
    ++length;
  std::string taken = std::move(token);
  token = rest.substr(0, std::max<size_t>(length, 1));
  rest.remove_prefix(token.size());
  return taken;
}

uint64_t Parser::takeNumber() {
  if (accept("-"))
    return -takeNumber();
  if (!std::isdigit(token[0]))
    fail("expected a number, not '" + token + "'");
  if (token.starts_with("0f") || token.starts_with("0d"))
    return std::stoull(take().substr(2), nullptr, 16);
  return std::stoull(take(), nullptr, 0);
}

/// Places a variable after the `used` bytes of its space.
Kernel::Parameter Parser::parseVariable(Space space, size_t &used) {
  size_t alignment = accept(".align") ? takeNumber() : 1;
  std::optional<Type> type = parseType(take().substr(1));
  if (!type)
    fail("expected a type");
  while (token.starts_with('.'))
    if (take() == ".align")
      takeNumber();
  std::string name = take();
  size_t element = type->width / 8, size = element;
  if (accept("[")) {
    size *= takeNumber();
    expect("]");
  }
  alignment = std::max(alignment, element);
  size_t offset = (used + alignment - 1) / alignment * alignment;
  used = offset + size;
  addresses[name] = static_cast<uint64_t>(space) << spaceShift | offset;

  if (space == Space::Module) {
    module.data.resize(used);
    if (accept("=")) {
      bool isList = accept("{");
      for (size_t at = offset; at < used && (at == offset || accept(","));
           at += element) {
        uint64_t bits = takeNumber();
        std::memcpy(&module.data[at], &bits, element);
      }
      if (isList)
        expect("}");
    }
  }
  return {offset, size};
}

uint32_t Parser::constant(uint64_t bits) {
  auto [entry, isNew] =
      registers.try_emplace(std::to_string(bits), kernel.registers.size());
  if (isNew)
    kernel.registers.push_back(bits);
  return entry->second;
}

uint32_t Parser::takeRegister() {
  if (token == "-" || std::isdigit(token[0]))
    return constant(takeNumber());
  if (addresses.contains(token))
    return constant(addresses[take()]);
  if (!registers.contains(token))
    fail("unknown symbol '" + token + "'");
  return registers[take()];
}

void Parser::parseOperand(Instruction &instruction) {
  if (accept("{")) {
    do
      instruction.operands.push_back(takeRegister());
    while (accept(","));
    return expect("}");
  }
  bool isAddress = accept("[");
  instruction.operands.push_back(takeRegister());
  if (!isAddress)
    return;
  if (accept("+"))
    instruction.offset = static_cast<int64_t>(takeNumber());
  expect("]");
}

void Parser::decode(Opcode opcode, Instruction &instruction) const {
  std::string whole = opcode.name;
  opcode.name = whole.substr(0, whole.find('.'));
  for (size_t dot = whole.find('.'); dot != std::string::npos;) {
    size_t next = whole.find('.', dot + 1);
    std::string part = whole.substr(dot + 1, next - dot - 1);
    dot = next;
    if (std::optional<Type> type = parseType(part)) {
      instruction.type = *type;
      if (instruction.result.width == 0)
        instruction.result = *type;
    } else {
      opcode.modifiers.push_back(part);
    }
  }
  if (opcode.name == "bra")
    instruction.flow = Instruction::Flow::Branch;
  else if (whole == "bar.sync")
    instruction.flow = Instruction::Flow::Barrier;
  else if (opcode.name == "ret" || opcode.name == "exit")
    instruction.flow = Instruction::Flow::Exit;
  else if (Execute movement = decodeMovement(opcode, instruction))
    instruction.execute = movement;
  else if (Execute arithmetic = decodeArithmetic(opcode, instruction))
    instruction.execute = arithmetic;
  else
    fail("unknown instruction '" + whole + "'");
}

void Parser::parseStatement() {
  if (accept(".local")) {
    parseVariable(Space::Local, kernel.localBytes);
  } else if (accept(".shared")) {
    parseVariable(Space::Shared, kernel.sharedBytes);
  } else if (accept(".pragma")) {
    while (token != ";")
      take();
  } else if (accept(".reg")) {
    auto declare = [&](const std::string &name) {
      registers[name] = kernel.registers.size();
      kernel.registers.push_back(uint64_t{0x0101010101010101} * garbage);
    };
    take();
    do {
      std::string name = take();
      if (!accept("<")) {
        declare(name);
        continue;
      }
      for (size_t count = takeNumber(); count-- > 0;)
        declare(name + std::to_string(count));
      expect(">");
    } while (accept(","));
  } else {
    Instruction instruction{.line = line};
    instruction.isGuarded = accept("@");
    if (instruction.isGuarded) {
      instruction.isGuardNegated = accept("!");
      instruction.guard = takeRegister();
    }
    Opcode opcode{take()};
    if (accept(":")) {
      labels[opcode.name] = kernel.instructions.size();
      return;
    }
    if (opcode.name.starts_with("bra")) {
      branches[kernel.instructions.size()] = take();
    } else if (token != ";") {
      parseOperand(instruction);
      opcode.destinations = instruction.operands.size();
      while (accept(","))
        parseOperand(instruction);
    }
    decode(opcode, instruction);
    kernel.instructions.push_back(std::move(instruction));
  }
  expect(";");
}

void Parser::parseEntry() {
  std::string name = take();
  kernel = {.registers = std::vector<uint64_t>(Specials + 1)};
  registers = {{"%tid.x", Thread},
               {"%ntid.x", BlockSize},
               {"%ctaid.x", Block},
               {"%nctaid.x", GridSize},
               {"_", Specials}};
  expect("(");
  while (accept(".param")) {
    kernel.parameters.push_back(
        parseVariable(Space::Parameter, kernel.parameterBytes));
    accept(",");
  }
  expect(")");
  if (accept(".maxntid"))
    for (kernel.maxThreads = takeNumber(); accept(",");)
      kernel.maxThreads *= takeNumber();
  expect("{");
  for (int depth = 1; depth > 0;) {
    if (accept("{"))
      ++depth;
    else if (accept("}"))
      --depth;
    else
      parseStatement();
  }
  for (const auto &[place, label] : std::exchange(branches, {})) {
    if (!labels.contains(label))
      fail("unknown label '" + label + "'");
    kernel.instructions[place].target = labels[label];
  }
  kernel.instructions.push_back({.flow = Instruction::Flow::Exit});
  module.kernels[name] = std::move(kernel);
}

Module Parser::parseModule() {
  expect(".version");
  std::string version = take();
  std::erase(version, '.');
  module.version = std::stoi(version);
  expect(".target");
  if (!token.starts_with("sm_"))
    fail("unknown target '" + token + "'");
  module.target = std::stoi(take().substr(3));
  expect(".address_size");
  expect("64");
  while (!token.empty()) {
    accept(".visible");
    if (accept(".entry")) {
      parseEntry();
      continue;
    }
    if (!accept(".const"))
      expect(".global");
    size_t used = module.data.size();
    parseVariable(Space::Module, used);
    expect(";");
  }
  return std::move(module);
}

Module ptx::parse(std::string_view text) { return Parser(text).parseModule(); }
