// The inverses of sine, cosine and tangent, and the hyperbolic sine and cosine.
// Each polynomial interpolates the function that its comment names, at the Chebyshev nodes of the range.

// (atan(x) / x - 1) / z, of z = x^2, for |x| up to 1.
def single_atan_series : Polynomial<[
  "-0.00238699732", "0.0135077714", "-0.035871539", "0.0625016944", "-0.0865688043", "0.110337641", "-0.142785687",
  "0.199997393", "-0.333333317"]>;
def double_atan_series : Polynomial<[
  "-1.1832505417555692e-05", "0.0001368724853148122", "-0.0007518472526973822", "0.002622977891906089",
  "-0.006575683344151699", "0.012756172907694298", "-0.020238706986393514", "0.027567942297344678",
  "-0.033750132001619734", "0.03872640214042632", "-0.04308119655330471", "0.04752086773576656", "-0.05261265735709454",
  "0.05882074956371294", "-0.06666636435777692", "0.07692305354678655", "-0.09090908969557403", "0.11111111107234799",
  "-0.14285714285648404", "0.19999999999999554", "-0.3333333333333333"]>;
// (asin(x) / x - 1) / z, for |x| up to a half.
def single_asin_series : Polynomial<[
  "0.0336908472", "0.0171492384", "0.0311006627", "0.0445994015", "0.0750009454", "0.166666663"]>;
def double_asin_series : Polynomial<[
  "0.028757851367421566", "-0.014851887071247204", "0.01740087944269402", "0.005457506718640358", "0.01032281435018578",
  "0.011479177415184906", "0.013971212973552933", "0.017352392720869973", "0.02237217294214989", "0.030381944138531247",
  "0.04464285714635543", "0.07499999999998433", "0.16666666666666669"]>;
// (sinh(x) / x - 1) / z, for |x| up to 1.
def single_sinh_series : Polynomial<[
  "2.80628026e-06", "0.00019838102", "0.00833333968", "0.166666666"]>;
def double_sinh_series : Polynomial<[
  "7.746178593018827e-13", "1.6057679623801638e-10", "2.5052117695907823e-08", "2.7557319191381816e-06",
  "0.00019841269841324198", "0.008333333333333299", "0.16666666666666666"]>;

// An odd function of $x, whose square is $z.
class OddFunction<Macro series> : Macro<(ins $x, $z), (G_FMA (G_FMUL $x, $z), (series $z), $x)>;
// The constant less $x.
class Complement<string head, string tail> : Macro<(ins $x), (G_FSUB head, (G_FSUB $x, tail))>;

// What the functions need in one format. e^x overflows before `largest_exponent` + 10.
class Precision<Type type, Macro atan, Macro asin, Macro sinh, Macro from_right_angle, Macro from_straight_angle,
                string largest_exponent> {
  Type Of = type;
  Macro Atan = OddFunction<atan>;
  Macro Asin = OddFunction<asin>;
  Macro Sinh = OddFunction<sinh>;
  Macro FromRightAngle = from_right_angle;
  Macro FromStraightAngle = from_straight_angle;
  string LargestExponent = largest_exponent;
}
defvar precisions = [
  Precision<s32, single_atan_series, single_asin_series, single_sinh_series, Complement<"1.57079637", "-4.371139e-08">,
            Complement<"3.14159274", "-8.742278e-08">, "80.0">,
  Precision<s64, double_atan_series, double_asin_series, double_sinh_series,
            Complement<long_half_pi.Head, long_half_pi.Tail>, Complement<"3.141592653589793", "1.2246467991473532e-16">,
            "700.0">];

class OfEveryFloat<Opcode opcode, list<Row> rows> : Legalize<[opcode], [Scalarize<>]<Row> # rows # [through_single]<Row>>;

//===-- Inverse tangents ----------------------------------------------------===//

// The angle of a $slope of at most 1, which if $is_steep is measured from the other axis.
class AngleOfSlope<Precision p> : Macro<(ins $slope, $is_steep), (do
  (set $angle, (p.Atan $slope, (G_FMUL $slope, $slope))),
  (G_SELECT $is_steep, (p.FromRightAngle $angle), $angle))>;

def lower_atan : OfEveryFloat<G_FATAN, !foreach(p, precisions, Do<[p.Of], (exact (do
  (set $x, (G_FABS $a)),
  (set $is_steep, (G_FCMP float_ogt, $x, "1.0")),
  (G_FCOPYSIGN (AngleOfSlope<p> (G_SELECT $is_steep, (G_FDIV "1.0", $x), $x), $is_steep), $a)))>)>;

// Two zeros or two infinities have no quotient.
def lower_atan2 : OfEveryFloat<G_FATAN2, !foreach(p, precisions, Do<[p.Of], (exact (do
  (set $y, (G_FABS $a)),
  (set $x, (G_FABS $b)),
  (set $is_steep, (G_FCMP float_ogt, $y, $x)),
  (set $slope, (G_SELECT (G_FCMP float_oeq, $y, $x), (G_SELECT (G_FCMP float_oeq, $y, "0.0"), $y, "1.0"),
                         (G_FDIV (G_SELECT $is_steep, $x, $y), (G_SELECT $is_steep, $y, $x)))),
  (set $angle, (AngleOfSlope<p> $slope, $is_steep)),
  (set $is_left, (G_FCMP float_olt, (G_FCOPYSIGN (p.Of "1.0"), $b), "0.0")),
  (G_FCOPYSIGN (G_SELECT $is_left, (p.FromStraightAngle $angle), $angle), $a)))>)>;

//===-- Inverse sines -------------------------------------------------------===//

// `result` has the $angle asin(|a|), or if $is_large half of acos(|a|), whose sine is the root of (1 - |a|) / 2.
class InverseSine<Precision p, dag result> : Do<[p.Of], (exact (do
  (set $x, (G_FABS $a)),
  (set $is_large, (G_FCMP float_ogt, $x, "0.5")),
  (set $z, (G_SELECT $is_large, (G_FMA $x, "-0.5", "0.5"), (G_FMUL $x, $x))),
  (set $angle, (p.Asin (G_SELECT $is_large, (G_FSQRT $z), $x), $z)),
  (set $twice, (G_FADD $angle, $angle)),
  result))>;

def lower_asin : OfEveryFloat<G_FASIN, !foreach(p, precisions,
  InverseSine<p, (G_FCOPYSIGN (G_SELECT $is_large, (p.FromRightAngle $twice), $angle), $a)>)>;
def lower_acos : OfEveryFloat<G_FACOS, !foreach(p, precisions,
  InverseSine<p, (G_SELECT $is_large, (G_SELECT (G_FCMP float_olt, $a, "0.0"), (p.FromStraightAngle $twice), $twice),
                           (p.FromRightAngle (G_FCOPYSIGN $angle, $a)))>)>;

//===-- Hyperbolic functions ------------------------------------------------===//

// e^x / 2 + `weight` / e^x. Half of e^x may be finite where e^x is not, and is then made of its root.
class HalvedPowers<Precision p, string weight> : Macro<(ins $x), (do
  (set $is_huge, (G_FCMP float_ogt, $x, p.LargestExponent)),
  (set $power, (G_FEXP (G_SELECT $is_huge, (G_FMUL $x, "0.5"), $x))),
  (set $half, (G_FMUL $power, "0.5")),
  (G_SELECT $is_huge, (G_FMUL $half, $power), (G_FADD $half, (G_FDIV weight, $power))))>;

def lower_cosh : OfEveryFloat<G_FCOSH, !foreach(p, precisions, Do<[p.Of], (exact (HalvedPowers<p, "0.5"> (G_FABS $a)))>)>;
def lower_sinh : OfEveryFloat<G_FSINH, !foreach(p, precisions, Do<[p.Of], (exact (do
  (set $x, (G_FABS $a)),
  (G_FCOPYSIGN (G_SELECT (G_FCMP float_olt, $x, "1.0"), (p.Sinh $x, (G_FMUL $x, $x)), (HalvedPowers<p, "-0.5"> $x)), $a)))>)>;
