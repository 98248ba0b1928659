//! Rule IDs: tags such as `TDBIN-SAFE-DEPTH`, clauses such as `§4.3` and headings such as `#the-lid`.

use std::cmp::Ordering;

const APPENDIX: u64 = 1 << 32;

pub(crate) fn is_clause(id: &str) -> bool {
    id.starts_with('§')
}

pub(crate) fn is_appendix(id: &str) -> bool {
    is_clause(id) && numbers(id).next().is_some_and(|first| first >= APPENDIX)
}

pub(crate) fn is_heading(id: &str) -> bool {
    id.starts_with('#')
}

/// `TDBIN` for `TDBIN-SAFE-DEPTH`; nothing for a clause or a heading.
pub(crate) fn prefix(id: &str) -> Option<&str> {
    id.split_once('-')
        .filter(|_| !is_heading(id))
        .map(|(prefix, _)| prefix)
}

/// Every ID above this one, nearest first: `§12.2` and `§12` for `§12.2.1`.
pub(crate) fn ancestors(id: &str) -> impl Iterator<Item = &str> {
    let separator = if is_clause(id) { '.' } else { '-' };
    let id = if is_heading(id) { "" } else { id };
    id.rmatch_indices(separator).map(|(end, _)| &id[..end])
}

pub(crate) fn is_beneath(id: &str, parent: &str) -> bool {
    ancestors(id).any(|ancestor| ancestor == parent)
}

/// The parts of a clause's number. An appendix's letter sorts after every number.
pub(crate) fn numbers(clause: &str) -> impl Iterator<Item = u64> {
    clause.trim_start_matches('§').split('.').map(|part| {
        let letter = || APPENDIX + u64::from(part.bytes().next().unwrap_or(0));
        part.parse::<u32>().map_or_else(|_| letter(), u64::from)
    })
}

/// Clauses by their numbers, and tags by their spelling.
pub(crate) fn compare(left: &str, right: &str) -> Ordering {
    match is_clause(left) && is_clause(right) {
        true => numbers(left).cmp(numbers(right)),
        false => left.cmp(right),
    }
}

/// Whether a document that has just stated `previous` could state `next` without a gap.
pub(crate) fn follows(next: &str, previous: &str) -> bool {
    // Some texts call their second section 2.0.
    let [next, previous] =
        [next, previous].map(|id| Vec::from_iter(numbers(id.strip_suffix(".0").unwrap_or(id))));
    let shared = next
        .iter()
        .zip(&previous)
        .take_while(|(a, b)| a == b)
        .count();
    let opens_the_appendices =
        shared == 0 && previous[0] < APPENDIX && next[0] == APPENDIX + u64::from(b'A');
    (opens_the_appendices || next.get(shared) == Some(&(previous.get(shared).unwrap_or(&0) + 1)))
        && next[shared + 1..].iter().all(|&part| part == 1)
}

/// Accepts an ID as people type it: `[tdbin-safe-depth]`, `4.3`.
pub(crate) fn canonical(typed: &str) -> String {
    let id = typed.trim().trim_matches(['[', ']']).to_uppercase();
    match id.strip_prefix('§') {
        Some(number) => format!("§{}", number.trim()),
        None if id.starts_with(|c: char| c.is_ascii_digit()) => format!("§{id}"),
        None if is_heading(&id) => id.to_lowercase(),
        None => id,
    }
}

/// The known ID that an unknown one most likely means.
pub(crate) fn nearest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let same_style = known.filter(|id| is_clause(id) == is_clause(unknown));
    if is_clause(unknown) {
        // Clauses are near in the outline, not in spelling: §4.10 is nearer §4.6 than §4.1.
        return same_style.min_by_key(|id| {
            let pairs = || numbers(id).zip(numbers(unknown));
            let shared = pairs().take_while(|(a, b)| a == b).count();
            let gap = pairs().nth(shared).map_or(0, |(a, b)| a.abs_diff(b));
            (std::cmp::Reverse(shared), gap, id.len(), *id)
        });
    }
    let unknown = unknown.to_uppercase();
    same_style.min_by_key(|id| (strsim::osa_distance(id, &unknown), *id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_of_the_spelling_is_not_a_parent() {
        assert!(is_beneath("§1.1.2", "§1.1"));
        assert!(!is_beneath("§1.10", "§1.1"));
        assert!(is_beneath("A-PACK-WORD", "A-PACK"));
        assert!(!is_beneath("A-PACKED", "A-PACK"));
    }

    #[test]
    fn succession_allows_siblings_children_and_the_next_section() {
        for next in ["§4.4", "§4.3.1", "§5", "§5.1"] {
            assert!(follows(next, "§4.3"), "{next}");
        }
        for next in ["§4.3", "§4.5", "§4", "§5.2", "§3.1"] {
            assert!(!follows(next, "§4.3"), "{next}");
        }
    }

    #[test]
    fn the_nearest_clause_is_near_in_the_outline() {
        let known = ["§4.1", "§4.6", "§19.2", "§19.3", "A-DEPTH", "A-UTF8"];
        assert_eq!(nearest("§4.10", known.into_iter()), Some("§4.6"));
        assert_eq!(nearest("§19.2.3", known.into_iter()), Some("§19.2"));
        assert_eq!(nearest("A-DEPHT", known.into_iter()), Some("A-DEPTH"));
    }
}
