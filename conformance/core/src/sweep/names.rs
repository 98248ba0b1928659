//! Pairs of names that a table may take for one.

use super::sizes::around_powers;

/// For each common 32-bit hash, with its usual seed: two names of one length that it maps to one value.
pub const COLLIDING: &[(&str, [&str; 2])] = &[
    ("FNV-1", ["rsygeoga", "uomycuep"]),
    ("FNV-1a", ["uresplte", "tgwtwhho"]),
    ("FNV-1a 64, low half", ["qxbxwmwm", "fswbwlpr"]),
    ("FNV-1a 64, folded", ["ydkwfxio", "dvkdsefr"]),
    ("times 31", ["ftapaxyt", "vlysbymu"]),
    ("djb2", ["xunjdgib", "zoixorhh"]),
    ("djb2 with xor", ["ktazpwse", "tejgvkmy"]),
    ("sdbm", ["hocotgnt", "cwqqmrna"]),
    ("one-at-a-time", ["xgrzkvaj", "tifdqjvw"]),
    ("CRC-32", ["dcqsrzvm", "pxdawarf"]),
    ("CRC-32C", ["ygetmtzs", "zyjgjvml"]),
    ("Adler-32", ["uyjhnbzc", "gzzsdhlg"]),
    ("MurmurHash3", ["xrdlkrfy", "unuauvch"]),
    ("xxHash32", ["mjvyqrkp", "znvqiotw"]),
];

/// Pairs of lower-case names, each with what makes them alike: a hash, or all but one byte of up to
/// `longest`. No name stands twice.
pub fn alike(longest: usize) -> Vec<(String, [String; 2])> {
    let collide = |&(hash, pair): &(&str, [&str; 2])| {
        let label = format!("names that collide under {hash}");
        (label, pair.map(str::to_owned))
    };
    let mut pairs = Vec::from_iter(COLLIDING.iter().map(collide));
    for length in around_powers(longest).into_iter().skip(1) {
        let (prefix, suffix, end) = ("p".repeat(length), "s".repeat(length), "m".repeat(length));
        let mut pair =
            |what, names| pairs.push((format!("names that {what} {length} bytes"), names));
        pair(
            "share their first",
            ["a", "b"].map(|last| format!("{prefix}{last}")),
        );
        pair(
            "share their last",
            ["a", "b"].map(|first| format!("{first}{suffix}")),
        );
        pair(
            "differ between two ends of",
            ["a", "b"].map(|it| format!("{end}{it}{end}")),
        );
        let stem = format!("{}z", "q".repeat(length - 1));
        pair("differ by a letter added to", [format!("{stem}x"), stem]);
    }
    pairs
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// The hash of eight bytes, short of any last step that maps values one to one.
    fn hash(which: &str, name: &[u8]) -> u32 {
        let bytes = name.iter().map(|&byte| u32::from(byte));
        let fold = |start, step: &dyn Fn(u32, u32) -> u32| bytes.clone().fold(start, step);
        let times = |by: u32| fold(0, &|h, b| h.wrapping_mul(by).wrapping_add(b));
        let crc = |polynomial: u32| {
            let shift = |h: u32, _| (h >> 1) ^ (polynomial * (h & 1));
            fold(!0, &|h, b| (0..8).fold(h ^ b, shift))
        };
        let wide = name.iter().fold(0xcbf2_9ce4_8422_2325_u64, |h, &b| {
            (h ^ u64::from(b)).wrapping_mul(0x100_0000_01b3)
        });
        let words = name
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_le_bytes(word));
        match which {
            "FNV-1" => fold(0x811c_9dc5, &|h, b| h.wrapping_mul(0x100_0193) ^ b),
            "FNV-1a" => fold(0x811c_9dc5, &|h, b| (h ^ b).wrapping_mul(0x100_0193)),
            "FNV-1a 64, low half" => wide as u32,
            "FNV-1a 64, folded" => (wide ^ (wide >> 32)) as u32,
            "times 31" => times(31),
            "djb2" => times(33),
            "djb2 with xor" => fold(5381, &|h, b| h.wrapping_mul(33) ^ b),
            "sdbm" => times(65599),
            "one-at-a-time" => fold(0, &|h, b| {
                let h = h.wrapping_add(b).wrapping_mul(1025);
                h ^ (h >> 6)
            }),
            "CRC-32" => crc(0xedb8_8320),
            "CRC-32C" => crc(0x82f6_3b78),
            "Adler-32" => fold(1, &|h, b| h + b + (((h & 0xffff) + b) << 16)),
            "MurmurHash3" => words.fold(0, |h: u32, word| {
                let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15);
                let h = (h ^ word.wrapping_mul(0x1b87_3593)).rotate_left(13);
                h.wrapping_mul(5).wrapping_add(0xe654_6b64)
            }),
            "xxHash32" => words.fold(374_761_393 + 8, |h: u32, word| {
                let h = h.wrapping_add(word.wrapping_mul(3_266_489_917));
                h.rotate_left(17).wrapping_mul(668_265_263)
            }),
            _ => unreachable!("{which}"),
        }
    }

    #[test]
    fn each_pair_collides_and_no_name_stands_twice() {
        for (which, [a, b]) in COLLIDING {
            assert_eq!(
                hash(which, a.as_bytes()),
                hash(which, b.as_bytes()),
                "{which}"
            );
        }
        let names = Vec::from_iter(alike(256).into_iter().flat_map(|(_, pair)| pair));
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len());
    }
}
