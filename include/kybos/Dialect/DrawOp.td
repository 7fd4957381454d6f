// What an entry of Distributions.td is made of, and the ops that draw from it.

#ifndef KYBOS_DIALECT_DRAWOP_TD
#define KYBOS_DIALECT_DRAWOP_TD

include "kybos/Dialect/Dialect.td"
include "kybos/Dialect/Interfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// The types that a distribution's samples may have.
class Samples<string sampleKind, list<string> drawTypes, string typesInOps> {
  // A `kybos::SampleKind`.
  string kind = sampleKind;
  // Those of a draw in Python, with the default first.
  list<string> types = drawTypes;
  // Those that only a fill can have, in words.
  string fillTypes = "";
  // Those of the op, which have no sign, in words.
  string opTypes = typesInOps;
  string exampleType = !subst("u", "i", !subst("bool", "i1", !head(types)));
  // The types of a parameter that names none. Empty for the sample's own.
  list<string> parameterTypes = [];
  // Whether the parameters are the ends of a range, as Python's `range` takes
  // them. A fill then also takes `endpoint`.
  bit isRange = false;
}

def FloatSamples : Samples<"Float", ["f32", "f64"], "an f32 or an f64">;
def BitSamples : Samples<"Word", ["u32", "u64"], "an i32 or an i64"> {
  let fillTypes = "i32 or i64";
}
def RangeSamples : Samples<"Word", ["i64", "i32", "i16", "i8", "u16", "u8"],
                           "a signed integer"> {
  let fillTypes = "u32 or u64";
  let isRange = true;
}
def TruthSamples : Samples<"Truth", ["bool"], "an i1"> {
  let fillTypes = "0 and 1 of any type";
  let parameterTypes = ["f32", "f64"];
}
def CountSamples : Samples<"Count", ["i64"], "an i64"> {
  let parameterTypes = ["f64"];
}

// The `kybos::ir::Family` whose variates a sampler is given, for samples of 32
// and of 64 bits.
class Families<string narrowFamily, string wideFamily> {
  string narrow = narrowFamily;
  string wide = wideFamily;
}

def FromWord : Families<"Word32", "Word64">;
def FromNormal : Families<"Normal32", "Normal64">;
def FromDigit : Families<"Digit", "Digit">;
def FromSubstream : Families<"Substream", "Substream">;

// The values that a parameter may have, once subnormals are flushed to zero.
class Domain<string range, string words> {
  // Such as "[0, 1)". A bound is decimal, hexadecimal or `inf`.
  string interval = range;
  // Completes "must be".
  string description = words;
}

def Finite : Domain<"(-inf, inf)", "finite">;
def NotNegative : Domain<"[0, inf)", "finite and not negative">;
def Positive : Domain<"(0, inf)", "finite and positive">;
def Probability : Domain<"[0, 1]", "from 0 to 1">;
def ZeroOrMore : Domain<"[0, inf)", "zero or more">;

// `meaning` is a phrase, `default` a number as Python writes it, and `type` is
// "i64" or "f64" where the samples are not to decide it.
class DrawParameter<string name, Domain domain, string meaning,
                    string default = "", string type = ""> {
  string parameterName = name;
  Domain parameterDomain = domain;
  string parameterMeaning = meaning;
  string defaultValue = default;
  string declaredType = type;
}

// An order between two sums of parameters, all of one type. With `finiteGap`,
// their difference must not overflow either.
class DrawRule<list<string> low, list<string> high, bit strict, bit finiteGap> {
  list<string> lesser = low;
  list<string> greater = high;
  bit isStrict = strict;
  bit needsFiniteGap = finiteGap;
  string text =
      "`" # !interleave(low, "` + `") # "` must " #
      !if(strict, "be below", "not be above") # " `" #
      !interleave(high, "` + `") # "`" #
      !if(finiteGap, ", and their difference must be finite.", ".");
}

class Below<list<string> low, list<string> high, bit finiteGap = false>
    : DrawRule<low, high, true, finiteGap>;
class NotAbove<list<string> low, list<string> high, bit finiteGap = false>
    : DrawRule<low, high, false, finiteGap>;

// A Python method that takes only the parameters without defaults. `algorithms`
// are the values of its argument `method`, where NumPy has one.
class StandardMethod<string name, string sample, list<string> algorithms = []> {
  string methodName = name;
  string draws = sample;
  list<string> algorithmNames = algorithms;
}

class Kybos_Distribution<string name, int id, Samples types,
                         Families variates> {
  string distribution = name;
  // Keys the distribution's fills, so it can never change.
  int number = id;
  Samples samples = types;
  Families families = variates;
  // What one sample is, completing "Draws".
  string draws = ?;
  // Any further sentences that a user needs.
  string details = "";
  list<DrawParameter> parameters = [];
  list<DrawRule> rules = [];
  // Whether the sampler, given no parameters, draws as it would with their
  // defaults, but with less work.
  bit hasStandardForm = !empty(parameters);
  list<StandardMethod> standardMethods = [];
  // The sample from the variate `v`, in the notation of docs/streams.md, or a
  // link to the section of the manual that gives it.
  string formula = ?;

  // The rest follows from the fields above.

  // For each parameter, the types that it may have; none for the sample's own.
  list<list<string>> operandTypes = !foreach(p, parameters,
      !if(!empty(p.declaredType), samples.parameterTypes, [p.declaredType]));
  bit spellsParameterTypes = !not(!empty(!listflatten(operandTypes)));
}

// A distribution that also has an op of its own.
class Kybos_DrawOp<string name, int id, Samples types, Families variates>
    : Kybos_Op<"rng." # name, [Kybos_ConditionallyPure, Kybos_DrawOpInterface]>,
      Kybos_Distribution<name, id, types, variates> {
  let arguments = (ins Kybos_Rng:$rng, Variadic<AnyType>:$parameters);
  let results = (outs AnyType:$value, Kybos_Rng:$next);
  let assemblyFormat = !if(spellsParameterTypes, [{
    $rng `,` $parameters attr-dict `:` type($parameters) `->` type($value)
  }], [{
    $rng (`,` $parameters^)? attr-dict `:`
    custom<DrawType>(ref($parameters), type($parameters), type($value))
  }]);
  let hasVerifier = 1;
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verify() {
      return verifyDraw(*this, getDistribution(), getValue().getType(),
                        getParameters().getTypes());
    }
  }];
  let extraClassDeclaration = [{
    const Distribution &getDistribution() {
      return ::mlir::cast<DrawOpInterface>(getOperation()).getDistribution();
    }
    /// A parameter that is out of its range fails the launch.
    bool hasEffects() { return !getParameters().empty(); }
  }];

  defvar operandList = !foreach(i, !range(parameters),
      "- `" # parameters[i].parameterName # "`" #
      !if(!empty(operandTypes[i]), "",
          ", an " # !interleave(operandTypes[i], " or an ") # ",") #
      " is " # parameters[i].parameterMeaning # "." #
      !if(samples.isRange, "",
          " It must be " # parameters[i].parameterDomain.description # "."));
  defvar exampleTypes = !foreach(choices, operandTypes,
      !head(!listconcat(choices, [samples.exampleType])));
  defvar example =
      "%value, %next = kybos.rng." # name # " " #
      !interleave(!listconcat(["%rng"],
          !foreach(p, parameters, "%" # p.parameterName)), ", ") # " : " #
      !if(spellsParameterTypes, !interleave(exampleTypes, ", ") # " -> ", "") #
      samples.exampleType;
  defvar paragraphs = [
    "The value is " # samples.opTypes # "." #
        !if(!empty(details), "", " " # details),
    !interleave(!listconcat(operandList, !foreach(r, rules, "- " # r.text)),
                "\n"),
    !if(!and(hasStandardForm, !not(!empty(parameters))),
        "The parameters may be left out together, and are then " #
        !interleave(!foreach(p, parameters, p.defaultValue), " and ") # ".", ""),
    "```mlir\n" # example # "\n```"];
  let summary = "Draw " # draws;
  let description =
      !interleave(!filter(text, paragraphs, !not(!empty(text))), "\n\n");
}

#endif // KYBOS_DIALECT_DRAWOP_TD
