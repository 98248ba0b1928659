//! Numbers at which the usual fast conversions go wrong.

use super::Reach;

/// Integers of each digit count and each bit count, with zeros inside, and with both signs.
pub fn integers() -> Vec<i64> {
    let mut sizes: Vec<i128> = Vec::new();
    for digits in 0..19 {
        let power = 10_i128.pow(digits);
        sizes.extend([power - 1, power, power + 1, 9 * power + 7]);
        sizes.push(1_234_567_890_987_654_321 / power);
        // One digit among zeros, in each place of a number of two and of three blocks.
        sizes.extend([12, 16, 18].map(|top| 10_i128.pow(top) + 5 * power));
    }
    for bits in [7, 8, 15, 16, 24, 31, 32, 48, 53, 62, 63] {
        sizes.extend((-1..=1).map(|step| (1 << bits) + step));
    }
    // Division by a reciprocal errs first just under a multiple, and at a large one.
    for (top, unit) in [
        (1_i128 << 32, 100),
        (1 << 32, 10_000),
        (1 << 63, 10_000),
        (1 << 63, 100_000_000),
    ] {
        sizes.extend([top / unit * unit - 1, top / unit * unit]);
    }
    let mut random = fastrand::Rng::with_seed(1);
    sizes.extend((0..63).map(|shift| i128::from(random.i64(0..) >> shift)));
    let signed = sizes.into_iter().flat_map(|size| [size, -size]);
    signed.flat_map(i64::try_from).collect()
}

/// Finite doubles that are hard to print or to read back: those at the powers of two and of ten,
/// their neighbours, and seeded ones that need every digit.
pub fn doubles(reach: Reach) -> Vec<f64> {
    let near = |it: f64| [it.next_down(), it, it.next_up()];
    let twos = (1..2047_u64).filter(|it| (1013..1090).contains(it) || it % reach.pick(31, 1) == 1);
    let twos = twos.map(|exponent| f64::from_bits(exponent << 52));
    let tens = (-323..=308_i32).filter(|it| it.abs() < 26 || it % reach.pick(11, 1) == 0);
    let tens = tens.flat_map(|exponent| format!("1e{exponent}").parse());
    let mut doubles = Vec::from_iter(twos.chain(tens).flat_map(near));
    doubles.extend([
        f64::MAX,
        f64::MIN,
        0.1 + 0.2,
        1.0 / 3.0,
        123_456.789,
        -2.5,
        0.0,
    ]);
    doubles.extend((0..52).step_by(3).map(|bit| f64::from_bits(1 << bit)));
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..reach.pick(40, 2000) {
        doubles.push(f64::from_bits(random.u64(..) & !(1 << 52)));
        doubles.push((random.f64() - 0.5) * 10_f64.powi(random.i32(-8..20)));
        doubles.push(f64::from(random.f32()));
    }
    doubles
}
