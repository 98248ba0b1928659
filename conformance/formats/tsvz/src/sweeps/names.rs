//! Keys, marker names and token names that a quick comparison takes for others.

use wireproof_core::sweep::Reach;
use wireproof_core::sweep::names::alike;
use wireproof_core::sweep::sizes::LANES;
use wireproof_core::sweep::sizes::letters;

use super::logs::Lines;

/// The markers that show in a row, each with a value that changes [`under_marker`]'s.
pub(super) const SWITCHES: [(&str, &str); 3] = [
    ("#_defaults_#", "other"),
    ("#_strip_trailing_whites_#", "false"),
    ("#_fill_empty_with_default_#", "true"),
];

/// A line that may be a marker, and a row that shows whether it was taken for one.
pub(super) fn under_marker(key: &str, value: &str, row: usize, d: char) -> String {
    let resets = SWITCHES.map(|(marker, _)| format!("{marker}\n")).concat();
    format!("#_defaults_#{d}x{d}y{d}z\n{key}{d}{value}\nrow{row}{d}{d}v \n{resets}")
}

pub(super) fn keys(d: char, reach: Reach) -> Vec<Lines> {
    let mut pairs = alike(reach.pick(1024, 1 << 16));
    for n in LANES {
        let (pad, rest) = (letters(n), letters(72 - n));
        let mut add = |what: &str, pair| pairs.push((format!("keys that {what} {n}"), pair));
        add(
            "differ only in byte",
            ["X", "Y"].map(|it| format!("{pad}{it}{rest}")),
        );
        add(
            "differ in the case of byte",
            ["z", "Z"].map(|it| format!("K{pad}{it}")),
        );
        add(
            "differ in a top bit after byte",
            ["é", "C)"].map(|it| format!("{pad}{it}")),
        );
        // In .nsvz this is the zero with which a short key is padded to a word.
        add(
            "differ by a delimiter after byte",
            ["", "<sep>"].map(|it| format!("D{pad}{it}")),
        );
    }
    let apart = |(n, (label, [a, b])): (usize, (String, [String; 2]))| {
        let text = format!(
            "{a}{d}1\n{b}{d}2\n\
             {a}-{d}3\n{b}-\n\
             a{n}{d}{a}\nb{n}{d}{b}\n\
             #_defaults_#{d}{d}{a}\nc{n}{d}1\n#_defaults_#{d}{d}{b}\nd{n}{d}1\n#_defaults_#\n\
             {a}+{d}4\n{b}+{d}5\n{a}+\n"
        );
        Lines::new(label, text).then(format!("{b}{d}6\n{b}+{d}7\n"))
    };
    let mut members = Vec::from_iter(pairs.into_iter().enumerate().map(apart));
    members.extend(LANES.map(|n| {
        let k = format!("S{}", letters(n));
        let text =
            format!("{k}#{d}1\n{k}<#>{d}2\n{k}<x>{d}3\n{k}<lt>x> {d}4\n{k}!<#>{d}5\n{k}!# \n");
        Lines::new(format!("one key in two spellings, after {n} bytes"), text)
    }));
    members
}

/// A name with one bit changed, or one byte left out or doubled. Bit 5 gives a letter its other case.
fn near(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (at, byte) in name.bytes().enumerate() {
        let flipped = [1, 0x10, 0x20, 0x40].map(|bit| char::from(byte ^ bit).to_string());
        let resized = [0, 2].map(|times| char::from(byte).to_string().repeat(times));
        let with = |middle: String| [&name[..at], &middle, &name[at + 1..]].concat();
        names.extend(flipped.into_iter().chain(resized).map(with));
    }
    names
}

pub(super) fn markers(d: char, _: Reach) -> Vec<Lines> {
    let is_one_field = |name: &String| !name.contains([d, '\n', '\r', '\0']);
    let mut lines = Vec::new();
    for (marker, value) in SWITCHES {
        let names = near(marker).into_iter().filter(is_one_field);
        lines.extend(names.map(|name| (name, value.to_owned())));
        let cased = near(value)
            .into_iter()
            .filter(|it| it.eq_ignore_ascii_case(value));
        lines.extend(cased.map(|value| (marker.to_owned(), value)));
    }
    let marker = |(row, (key, value)): (usize, (String, String))| {
        let label = format!("the line {key:?}, {value:?}");
        Lines::new(label, under_marker(&key, &value, row, d))
    };
    let mut members = Vec::from_iter(lines.into_iter().enumerate().map(marker));
    for token in ["<sep>", "<LF>", "<lt>", "<#>"] {
        // Whether a token's name has case is an open point, and so is a token after a bare `<`.
        let is_open = |text: &String| {
            let text = text.to_ascii_lowercase();
            ["<sep>", "<lf>", "<lt>"].contains(&&*text) || text.starts_with("<<")
        };
        let texts = near(token).into_iter().filter(is_one_field);
        members.extend(texts.filter(|text| !is_open(text)).map(|text| {
            // A token may be matched in one load where enough bytes follow it.
            let pad = letters(16);
            let line = format!("t{text}{pad}{d}{text}{pad}{d}{pad}{text}{d}{text}\n");
            Lines::new(format!("{text:?} in place of {token}"), line)
        }));
    }
    members
}
