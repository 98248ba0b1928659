//! Logs that a failing one may be shrunk to.

use wireproof_core::diagnosis::without_stretches;

use crate::record::committed;

/// A log with one kind of oddity taken out. Bytes keep their places where they can, since a fault
/// may need a size too.
pub(super) fn plainer(log: &[u8]) -> Vec<Vec<u8>> {
    let without = |is_odd: fn(u8) -> bool| {
        let plain = |&byte: &u8| if is_odd(byte) { b'a' } else { byte };
        Vec::from_iter(log.iter().map(plain))
    };
    let lines = || log.split_inclusive(|&byte| byte == b'\n');
    let lowered = lines().flat_map(|line| match line.starts_with(b"#") {
        true => line.to_ascii_lowercase(),
        false => line.to_vec(),
    });
    let rows = lines().filter(|line| !line.starts_with(b"#"));
    let uncommented = lines().flat_map(|line| match line {
        [b'#', rest @ ..] if !rest.starts_with(b"_") => [b"a", rest].concat(),
        _ => line.to_vec(),
    });
    let mut logs = vec![
        committed(log).to_vec(),
        rows.flatten().copied().collect(),
        uncommented.collect(),
        lowered.collect(),
        without(|byte| !byte.is_ascii()),
        without(|byte| byte == b'<'),
        without(|byte| byte == b'\r'),
        without(|byte| byte == b' '),
    ];
    logs.retain(|it| it != log);
    logs
}

/// A log less some lines, and a short one less some bytes.
pub(super) fn smaller(log: Vec<u8>) -> impl Iterator<Item = Vec<u8>> {
    let lines = Vec::from_iter(
        log.split_inclusive(|&byte| byte == b'\n')
            .map(<[u8]>::to_vec),
    );
    let finest = if lines.len() <= 4 { 8 } else { 0 };
    let shorter = without_stretches(log, finest).filter(|it| it.ends_with(b"\n"));
    without_stretches(lines, 8)
        .map(|lines| lines.concat())
        .chain(shorter)
}
