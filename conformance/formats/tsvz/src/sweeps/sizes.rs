//! The length or count of everything in a log that has one.

use std::ops::Range;

use wireproof_core::sweep::Reach;
use wireproof_core::sweep::sizes::{self, around_powers, letters};

use super::logs::Lines;

pub(super) const MOST: usize = 1 << 17;

/// Each step up to `dense`, and both sides of each power of two up to `most`.
pub(super) fn steps(dense: usize, most: usize) -> Vec<usize> {
    let mut steps = sizes::lengths(dense);
    steps.extend(around_powers(most).into_iter().filter(|&it| it > dense + 1));
    steps
}

/// The same for what costs more: past `dense`, only where 12 and 16 bits run out.
pub(super) fn few_steps(dense: usize, reach: Reach) -> Vec<usize> {
    let mut usual = sizes::lengths(dense);
    usual.extend([4095, 4096, 4097, 65535, 65536, 65537]);
    reach.pick(usual, steps(4096, MOST))
}

pub(super) fn lengths(d: char, reach: Reach) -> Vec<Lines> {
    let mut members = Vec::new();
    let mut add = |what: &str, lengths: Vec<usize>, text: &dyn Fn(usize) -> String| {
        let lines = |n| Lines::new(format!("{what}: {n}"), text(n));
        members.extend(lengths.into_iter().filter(|&n| n > 0).map(lines));
    };
    let (all, few) = (|| steps(1024, MOST), || few_steps(128, reach));
    add("bytes in a value", all(), &|n| {
        format!("v{n}{d}{}\n", letters(n))
    });
    add("bytes in a key", all(), &|n| {
        format!("{}{d}{n}\n", letters(n))
    });
    add("bytes in a line", around_powers(MOST), &|n| {
        format!("L{n:06}{d}{}\n", letters(n.saturating_sub(9)))
    });
    add("bytes in a tombstone", few(), &|n| {
        format!("T{0}{d}1\nT{0}\n", letters(n - 1))
    });
    add("bytes in a comment", few(), &|n| {
        format!("#c{}{d}x\nc{n}{d}1\n", letters(n))
    });
    add("bytes in a marker's name", few(), &|n| {
        format!("#_{}_#{d}x\nm{n}{d}1\n", letters(n))
    });
    add("bytes in a default", few(), &|n| {
        format!("#_defaults_#{d}{d}{}\nd{n}{d}1\n#_defaults_#\n", letters(n))
    });
    add("trailing spaces", few(), &|n| {
        format!("w{n}{d}x{}\n", " ".repeat(n))
    });
    add("bytes in an unknown token", few(), &|n| {
        format!("u{n}{d}<{}><lt>\n", letters(n))
    });
    add("bytes before a token", few(), &|n| {
        format!("b{n}{d}{}<sep>\n", letters(n))
    });
    // The period is odd, so that the ends of buffers fall on each of its bytes.
    add("bytes of tokens and wide characters", few(), &|n| {
        format!("t{n}{d}{}\n", "<sep>€<LF>😀<lt>é<#>".repeat(n.div_ceil(25)))
    });
    add("tokens", sizes::lengths(256), &|n| {
        format!("n{n}{d}{}\n", "<lt>".repeat(n))
    });
    members
}

pub(super) fn widths(d: char, reach: Reach) -> Vec<Lines> {
    let cells = |columns: Range<usize>| {
        String::from_iter(columns.flat_map(|it| [d, char::from(b'a' + (it % 23) as u8)]))
    };
    // A reader may pad every row to the widest, so the narrow rows are few beside the widest.
    let mut widths = steps(64, reach.pick(4096, MOST));
    widths.extend(reach.pick(&[65535, 65536, 65537][..], &[]));
    let mut members = Vec::new();
    for n in widths.into_iter().skip(1) {
        let text = format!("w{n}{}\n", cells(0..n));
        members.push(Lines::new(format!("a row of {n} values"), text));
    }
    for n in around_powers(1024).into_iter().skip(1) {
        let (defaults, empty) = (cells(1..n + 1), d.to_string().repeat(n));
        let text = format!(
            "#_defaults_#{defaults}\nshort{n}{d}1\nempty{n}{empty}\n\
             #_fill_empty_with_default_#{d}true\nfilled{n}{empty}\n\
             #_fill_empty_with_default_#\n#_defaults_#\n"
        );
        members.push(Lines::new(format!("{n} defaults"), text));
        let text = format!("odd{n}{0}{d}<lt>{d}z\nwhite{n}{0}{d}x {d}z\n", cells(1..n));
        members.push(Lines::new(
            format!("a token or a space in column {n}"),
            text,
        ));
    }
    members
}

/// The only oddities of a log come after many rows, many columns and many bytes, where a sample misses them.
pub(super) fn late(d: char, _: Reach) -> Vec<Lines> {
    let plain = String::from_iter((0..1100).map(|n| format!("plain{n}{d}1\n")));
    let mut members = vec![Lines::new("plain rows".into(), plain)];
    for (n, oddity) in [" ", "<sep>", "<lt>sep>", "€"].into_iter().enumerate() {
        let (cells, pad) = (format!("{d}v").repeat(260), letters(4100));
        let text = format!(
            "#_strip_trailing_whites_#{d}false\nlate{n}{cells}{d}{pad}{oddity}\n#_strip_trailing_whites_#\n"
        );
        members.push(Lines::new(
            format!("{oddity:?} at the end of a wide row"),
            text,
        ));
    }
    members
}

pub(super) fn counts(d: char, _: Reach) -> Vec<Lines> {
    let mut members = keys_up_to(MOST, d);
    members.extend(repeats(1 << 16, d));
    members
}

pub(super) fn fewer_counts(d: char, reach: Reach) -> Vec<Lines> {
    let mut members = keys_up_to(reach.pick(1 << 14, MOST), d);
    members.extend(repeats(reach.pick(1 << 8, 1 << 16), d));
    members
}

/// The numbers from each step at which a table may grow up to the next.
pub(super) fn stretches(most: usize) -> Vec<Range<usize>> {
    let steps = sizes::lengths(most);
    steps.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Keys come, and some go, while the table grows. At the end, those beside each step and some of the
/// others are set again: one that the table has lost track of then stands twice.
fn keys_up_to(most: usize, d: char) -> Vec<Lines> {
    let member = |keys: Range<usize>| {
        let (mut text, mut later) = (String::new(), String::new());
        for n in keys.clone() {
            text += &format!("{n:x}{d}1{}\n", if n % 2 == 0 { "" } else { "\r" });
            if n % 7 == 0 {
                text += &format!("-{n:x}{d}1\n");
                later += &format!("-{n:x}\n");
            }
            if n < 4096 || n % 11 == 0 || n - keys.start < 2 || keys.end - n < 3 {
                later += &format!("{n:x}{d}2\n");
            }
        }
        Lines::new(format!("the keys {keys:?}"), text).then(later)
    };
    stretches(most).into_iter().map(member).collect()
}

/// Counters of versions, of deleted places and of sets of defaults.
fn repeats(most: usize, d: char) -> Vec<Lines> {
    let times =
        |count: usize, line: &dyn Fn(usize) -> String| String::from_iter((0..count).map(line));
    let updates = times(most + 1, &|n| format!("same{d}{n}\n"));
    let set_all = times(300, &|n| format!("again{n}{d}{n}\n"));
    // They come back in their order, so that it does not matter whether they keep their places.
    let churn = [set_all.clone(), times(300, &|n| format!("again{n}\n"))].concat();
    let defaults = times(most + 2, &|n| match n < 300 || n + 4 > most {
        true => format!("#_defaults_#{d}{d}{n}\nunder{n}{d}1\n"),
        false => format!("#_defaults_#{d}{n}\n"),
    });
    vec![
        Lines::new(format!("{most} updates of one key"), updates),
        Lines::new(
            "keys deleted and set again".into(),
            churn.repeat(8) + &set_all,
        ),
        Lines::new(
            format!("{most} changes of the defaults"),
            defaults + "#_defaults_#\n",
        ),
    ]
}
