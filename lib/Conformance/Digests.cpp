// The bits that a seed keeps. A check first compares its values with an
// independent reference; its digest then holds every device to the same ones.

#include "Check.h"
#include "kybos/Runtime/Sha256.h"

namespace kybos::conformance {

namespace {
struct Golden {
  std::string_view name;
  std::string_view digest;
};
} // namespace

static constexpr Golden goldens[] = {
    {"exp.f32", "50d69a849494bd1b"},
    {"exp2.f32", "951e94c370508e49"},
    {"expm1.f32", "ff231d774ac7af16"},
    {"exp.f64", "2c8fc0d17d51a152"},
    {"exp2.f64", "40ee289daa227f52"},
    {"expm1.f64", "8f6477a3c70e2f6a"},
    {"sinh.f32", "5fdf69645a64d785"},
    {"cosh.f32", "5c3946bf378b74c7"},
    {"tanh.f32", "41c84518d06d8a05"},
    {"sinh.f64", "06fa0366accb37a4"},
    {"cosh.f64", "d64c97cf9767e5b8"},
    {"tanh.f64", "bb08fe9c7a89e6d3"},
    {"log.f32", "4de17140cf4418ba"},
    {"log2.f32", "01ffdf15bad6ef57"},
    {"log10.f32", "37d08f91694ab5eb"},
    {"log1p.f32", "bfaed9ef282f48a3"},
    {"log.f64", "c5943611c130633c"},
    {"log2.f64", "0a4c87ffff120417"},
    {"log10.f64", "1cdeb0787a48bf11"},
    {"log1p.f64", "dd0598f41e6d0376"},
    {"powf.f32", "bc7ecdfd1e6f3eef"},
    {"cbrt.f32", "a1dc52c26a694218"},
    {"powf.f64", "e3f534ec7ea50803"},
    {"cbrt.f64", "e61f9293a93e7bdb"},
    {"sin.f32", "a62eb185dda2564b"},
    {"cos.f32", "3b4566d374ee11cd"},
    {"tan.f32", "9df491240f6632cf"},
    {"sin.f64", "801ac3bcc6ef19a6"},
    {"cos.f64", "504e6c06b1fa2e9e"},
    {"tan.f64", "1932fe170eb1a200"},
    {"asin.f32", "370374c9b3232599"},
    {"acos.f32", "70b56a2b975b171a"},
    {"atan.f32", "bb4c09596b40beef"},
    {"atan2.f32", "2c10bf282c8cdcc3"},
    {"asin.f64", "5cdb9c74a9edabaf"},
    {"acos.f64", "c4dacea65b87cdb6"},
    {"atan.f64", "d2006967e71c3cb3"},
    {"atan2.f64", "0e94374fd2510928"},
    {"asinh.f32", "bce05bfd5d5b0ad8"},
    {"acosh.f32", "d9438474c4626249"},
    {"atanh.f32", "bdbb864ca852fc10"},
    {"asinh.f64", "2710a6a3be738cd2"},
    {"acosh.f64", "a8caecde5d234249"},
    {"atanh.f64", "99dbe47929b8d815"},
    {"hypot.f32", "2cbc674875cc0c80"},
    {"hypot.f64", "e1c1757880b459ac"},
    {"erf.f32", "7001988c9c4f312c"},
    {"erfc.f32", "0d4f58098d4f02d9"},
    {"erf.f64", "f4dfd3c79b6d1f1a"},
    {"erfc.f64", "09a4a612516d4fa1"},
    {"floor.f32", "0f29822b38b00bf0"},
    {"ceil.f32", "e497872768cf6954"},
    {"trunc.f32", "e69374f2dfb9f194"},
    {"round.f32", "54efcc3673b8ad58"},
    {"roundeven.f32", "0204add6c705df0d"},
    {"absf.f32", "0ef1265c52ccbbbf"},
    {"minimumf.f32", "fad031b927ad0702"},
    {"maximumf.f32", "fc8566b4cae848ac"},
    {"remf.f32", "c9a182a44108376b"},
    {"floor.f64", "e7a280c3bae13c69"},
    {"ceil.f64", "f018a04f8c67f84e"},
    {"trunc.f64", "2641f59a3aefae7a"},
    {"round.f64", "953835afba9a6e2b"},
    {"roundeven.f64", "16698af23c9f163c"},
    {"absf.f64", "71343433dfeddeff"},
    {"minimumf.f64", "a7335183eab878d3"},
    {"maximumf.f64", "89ccf6b4dacaf6f0"},
    {"remf.f64", "5966eb427370530b"},
    {"draw.normal.f32", "3b4081782b78a3c4"},
    {"draw.exponential.f32", "24ad8dfe946c29e2"},
    {"draw.normal.f64", "17907e317fe1af08"},
    {"draw.exponential.f64", "4fde56898d46b50a"},
    {"uniform.f32.fill", "43f2465209aff780"},
    {"uniform.f32.draw", "f77e55fa90bedbd2"},
    {"uniform.f64.fill", "ac244742873c9fd5"},
    {"uniform.f64.draw", "21b44d9b58a1b8bc"},
    {"normal.f32.fill", "ac7f5fc941a16f1d"},
    {"normal.f32.draw", "fe8ee91c2229d090"},
    {"normal.f64.fill", "cc2cdf7599c49b1f"},
    {"normal.f64.draw", "5187a8d12a067199"},
    {"exponential.f32.fill", "8e0b1b6e189ad65f"},
    {"exponential.f32.draw", "b43e5a4c7493e6c2"},
    {"exponential.f64.fill", "5d8890a0fb06a4fb"},
    {"exponential.f64.draw", "5a04bf637bdb112c"},
    {"integers.i32.fill", "d16a87455d8c7027"},
    {"integers.i32.draw", "237f7d723232f668"},
    {"integers.i64.fill", "44c1cd7b30a7292f"},
    {"integers.i64.draw", "8066ec417b6ffc36"},
    {"bernoulli.bool.fill", "f8ad5c9d613171a1"},
    {"bernoulli.bool.draw", "41beda0b2cccb0a6"},
    {"gamma.f32.fill", "1a6732d7ce03f3f1"},
    {"gamma.f32.draw", "b9e790b07cddae95"},
    {"gamma.f64.fill", "3e4ad096c60ba9ab"},
    {"gamma.f64.draw", "405e873ccfb1aea7"},
    {"beta.f32.fill", "23eebfdf26b1c635"},
    {"beta.f32.draw", "dbbc5c5cf7851c9e"},
    {"beta.f64.fill", "90e867f259f5b860"},
    {"beta.f64.draw", "2db805aa81675d54"},
    {"poisson.i64.fill", "fe5db119f19c4064"},
    {"poisson.i64.draw", "9066e1b1d016e2b4"},
    {"binomial.i64.fill", "31cd1add52b3da01"},
    {"binomial.i64.draw", "11228ed041a79a57"},
    {"special.normal.f32", "e22bfc34cb9e8a0e"},
    {"special.normal.f64", "16e1b3224f419826"},
    {"special.gamma.f32", "a39951b33c5241e1"},
    {"special.gamma.f64", "e702114212a25c20"},
    {"special.betaln.f32", "96306248bb2f7217"},
    {"special.betaln.f64", "8b4d8cd0ba278a7e"},
    {"special.gammainc.f32", "6ea1de893ff5e994"},
    {"special.gammainc.f64", "2dc0356dd229ed4d"},
    {"special.betainc.f32", "9953f0e343c97c57"},
    {"special.betainc.f64", "effcb93aeeef3754"},
    {"special.short.f32", "b9c49e1c7cd0c720"},
    {"special.short.f64", "283fa110ba4c1476"},
    {"sobol.points", "70e746871aa8821d"},
    {"sobol.draws.f32", "c34dfad122236a0f"},
    {"sobol.draws.f64", "3fb931a75cb3bc8c"},
    {"quantiles.f32", "91e755ba83f6f60e"},
    {"angles.f32", "98b15405a254201d"},
    {"chi_squares.f32", "163c7b86e27c558e"},
    {"truncated_normal.f32", "8d4b4cc3f23ecd0e"},
    {"quantiles.f64", "61a0ba874d0de302"},
    {"angles.f64", "d15fc85a150ca5aa"},
    {"chi_squares.f64", "e661cf5961a0cd74"},
    {"truncated_normal.f64", "b4bca1ad557590d2"},
    {"counts.i64", "afc28bca24f38018"},
    {"permutation.1025", "d1f2ccfd34645819"},
    {"permutation.9223372036854775807", "0d919440e5fe5c9a"},
    {"matmul.f32", "6e28c60397d8e25a"},
    {"matmul.f64", "981339109957121b"},
};

void expectDigest(const std::string &name, const Array &actual) {
  Sha256 hash;
  for (Scalar element : elementsOf(actual)) {
    bool isNan = isFloat(element.dtype()) && std::isnan(element.as<double>());
    uint64_t bits = isNan ? ~uint64_t{0} : element.bits();
    hash.update(std::as_bytes(std::span(&bits, 1)));
  }
  std::string digest = toHex(hash.digest()).substr(0, 16);
  for (const Golden &golden : goldens)
    if (golden.name == name && golden.digest == digest)
      return;
  throw Error(name + " has the digest " + digest + ", not the recorded one");
}

} // namespace kybos::conformance
