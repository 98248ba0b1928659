//! Rows that take the place of others, or that say little beyond the defaults.

use wireproof_core::sweep::Reach;
use wireproof_core::sweep::sizes::{around_powers, letters};

use super::logs::Lines;

/// A row of each size over one of each other, with a neighbour that an overrun would hit.
pub(super) fn replaced(d: char, _: Reach) -> Vec<Lines> {
    let wide = |n: usize, mark: char| String::from_iter((0..=n).map(|it| format!("{d}{mark}{it}")));
    let long = |n: usize, mark: char| format!("{d}{mark}{}", letters(n));
    let escaped = |n: usize, mark: char| match mark {
        'O' => format!("{d}{}", "<lt>".repeat(n)),
        _ => format!("{d}{}", letters(n)),
    };
    type Cells<'a> = &'a dyn Fn(usize, char) -> String;
    let kinds: [(&str, usize, Cells); 3] = [
        ("values", 64, &wide),
        ("bytes", 256, &long),
        ("characters", 32, &escaped),
    ];
    let mut members = Vec::new();
    for (unit, most, cells) in kinds {
        let sizes = around_powers(most);
        for (&old, &new) in sizes
            .iter()
            .flat_map(|old| sizes.iter().map(move |new| (old, new)))
        {
            let (k, label) = (
                members.len(),
                format!("{new} more {unit} in place of {old}"),
            );
            let text = format!("{k}{}\n{k}n{d}1\n", cells(old, 'O'));
            members.push(Lines::new(label, text).then(format!("{k}{}\n", cells(new, 'N'))));
        }
    }
    members
}

/// A table at each size, nearly half and three quarters full, in which keys come, change and go for long.
pub(super) fn churn(d: char, reach: Reach) -> Vec<Lines> {
    let member = |size: usize| {
        let mut random = fastrand::Rng::with_seed(size as u64);
        let (mut text, mut live) = (String::new(), Vec::new());
        for n in 0..4 * size + 300 {
            live.push(format!("{size}-{:x}-{n}", random.u16(..)));
            text += &format!("{}{d}1\n", live[live.len() - 1]);
            if live.len() > size {
                text += &format!("{}\n", live.swap_remove(random.usize(..size)));
                text += &format!("{}{d}{n}\n", live[random.usize(..size)]);
            }
        }
        text.extend(live.iter().skip(3).map(|key| format!("{key}\n")));
        Lines::new(format!("{size} keys that come and go"), text)
    };
    let sizes = (3..=reach.pick(11, 14)).flat_map(|power| [46, 72].map(|it| (it << power) / 100));
    sizes.map(member).collect()
}

/// Each short row of empty cells, other values and the defaults `x`, `y` and `z`.
pub(super) fn sparse(d: char, _: Reach) -> Vec<Lines> {
    let mut rows = vec![String::new()];
    let mut members = Vec::new();
    for default in ["x", "y", "z", "z"] {
        let longer = |row: &String| ["", default, "v"].map(|cell| format!("{row}{d}{cell}"));
        rows = rows.iter().flat_map(longer).collect();
        for row in &rows {
            let text = format!("k{}{row}\n", members.len());
            members.push(Lines::new(format!("the row {text:?}"), text));
        }
    }
    members
}
