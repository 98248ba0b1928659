//! Each special byte in each lane of the blocks that a scanner takes at once.

use wireproof_core::sweep::Reach;
use wireproof_core::sweep::sizes::LANES;
use wireproof_core::sweep::sizes::letters;
use wireproof_core::sweep::utf8::{EDGES, WIDE};

use super::logs::Lines;

/// A text that has `oddity` after `lane` bytes and before `tail` more, for each lane and some tails.
pub(super) fn placed(oddity: &str, reach: Reach) -> impl Iterator<Item = (String, String)> {
    let tails: &[usize] = reach.pick(&[0, 3, 64], &[0, 1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64]);
    let place = move |lane, tail| {
        let label = format!("{oddity:?} after {lane} bytes and before {tail}");
        (label, [&letters(lane), oddity, &letters(tail)].concat())
    };
    LANES.flat_map(move |lane| tails.iter().map(move |&tail| place(lane, tail)))
}

/// Each text alone in a key and alone in a value, so that nothing else leads its line off the fast path.
fn in_key_and_value(texts: impl Iterator<Item = (String, String)>, d: char) -> Vec<Lines> {
    let lines = |(n, (label, text))| Lines::new(label, format!("{text}{d}1\n{n:07}{d}{text}\n"));
    texts.enumerate().map(lines).collect()
}

pub(super) fn tokens(d: char, reach: Reach) -> Vec<Lines> {
    let tokens = ["<sep>", "<LF>", "<lt>", "<#>", "<x>", "<lt>sep>", "<se"];
    let single = tokens.into_iter().flat_map(|token| placed(token, reach));
    let apart = |gap| {
        let label = format!("two tokens {gap} bytes apart");
        (label, format!("<lt>{}<sep>", letters(gap)))
    };
    // Escaping makes these up to five times as long, which a buffer has to have room for.
    let dense = tokens[..3].iter().flat_map(|token| {
        let run = move |count: usize| (format!("{token} {count} times"), token.repeat(count) + ".");
        [3, 5, 17, 33, 65, 257, 1025].map(run)
    });
    in_key_and_value(single.chain(LANES.map(apart)).chain(dense), d)
}

/// Bytes that word-wide tests mistake for special ones, by a borrow or by the top bit.
pub(super) fn characters(d: char, reach: Reach) -> Vec<Lines> {
    let is_data = |it: &char| ![d, '\n', '\r', '\0', '<', '#', '\u{feff}'].contains(it);
    let in_lanes = WIDE.into_iter().chain(['\t', ',', '|']).filter(is_data);
    let in_lanes = in_lanes.flat_map(|it| Vec::from_iter(placed(&format!("{it}."), reach)));
    let mut members = in_key_and_value(in_lanes.chain(placed(".#", reach)), d);

    // These hold each continuation byte and each lead of two bytes.
    let leads = (4..32).filter_map(|high| char::from_u32(high << 6));
    let all = ('\x01'..='\u{bf}').chain(leads).chain(EDGES.chars());
    for (n, c) in all.filter(is_data).enumerate() {
        members.extend((0..8).map(|shift| {
            let (label, pad) = (format!("{c:?} beside each special byte"), letters(shift));
            let text = format!("{c}{n}{pad}:{c}{d}{c}{pad}{c}{d}{c}<lt>{c}{d}{pad}{c}\n");
            Lines::new(label, text)
        }));
    }
    members
}

pub(super) fn line_ends(d: char, reach: Reach) -> Vec<Lines> {
    let mut members = Vec::new();
    for (ending, end, k) in [("LF", "\n", 'L'), ("CRLF", "\r\n", 'C')] {
        for n in LANES.chain(120..=136) {
            let (pad, run) = (letters(n), d.to_string().repeat(n + 1));
            let kinds = [
                ("a value", format!("{k}v{n:03}{d}{pad}{end}")),
                ("an empty cell", format!("{k}e{pad}{d}{end}")),
                ("a tombstone", format!("{k}{pad}{d}1{end}{k}{pad}{end}")),
                ("a comment", format!("#{k}{pad}{d}x{end}{k}c{n}{d}1{end}")),
                ("delimiters", format!("{k}d{n:03}{run}x{run}{end}")),
                ("blank lines", format!("{}{k}b{n}{d}1{end}", end.repeat(n))),
            ];
            let lines = |(what, text)| Lines::new(format!("{ending} after {what}, size {n}"), text);
            members.extend(kinds.map(lines));
        }
    }
    // No CR ends a row here: the original draft may lose that one.
    let inner =
        |(n, (label, text))| Lines::new(label, format!("{text}{d}1\n{n:07}{d}{text}{d}z\n"));
    members.extend(placed("\r", reach).enumerate().map(inner));
    members
}

pub(super) fn whitespace(d: char, _: Reach) -> Vec<Lines> {
    let whites = if d == '\t' { " " } else { " \t\t" };
    let mut members = Vec::new();
    for run in LANES.skip(1) {
        let white = String::from_iter(whites.chars().cycle().skip(run).take(run));
        for before in [0, 1, 7, 8, 72 - run] {
            let (k, pad) = (format!("{run}-{before}"), letters(before));
            let field = format!("{pad}{white}");
            let text = format!(
                "{k}{field}{d}{field}{d}{field}x{d}{pad}<sep>{white}{d}{field}\n\
                 {k}g{d}1\n{k}g{white}\n\
                 #_strip_trailing_whites_#{d}false\n{k}o{field}{d}{field}\n#_strip_trailing_whites_#\n"
            );
            let label = format!("{run} blanks after {before} bytes");
            members.push(Lines::new(label, text));
        }
    }
    members
}
