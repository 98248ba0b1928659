//! A part that another program rewrites in place between two requests.

use wireproof_core::sweep::sizes::letters;
use wireproof_core::sweep::{Pack, Reach};

use super::requests::answered;
use super::{joined, rows_of};
use crate::scenario::{Scenario, Step};

/// The part is longer than it was, so it looks appended to.
pub(super) fn regrown(_: Reach) -> Vec<Pack> {
    rewritten("more\t1\n", false)
}

pub(super) fn same_size(_: Reach) -> Vec<Pack> {
    rewritten("", true)
}

/// One record changes, so that a handler which compares only the ends of the old text misses some.
fn rewritten(added: &'static str, keep_time: bool) -> Vec<Pack> {
    let stores = [("s.tsvz", 0), ("s.tsvz", 5000), ("s.tsvz.gz", 0)];
    let pack = |(store, gap): (&'static str, usize)| {
        let log = ["first\t1\n", "middle\t1\n", "last\t1\n"].join(&format!("#{}\n", letters(gap)));
        Pack::of(["last", "first", "middle"], move |keys| {
            let mut steps = vec![answered("read\n", rows_of(&log, '\t'))];
            let mut text = log.clone();
            for key in keys {
                text = text.replace(&format!("{key}\t1"), &format!("{key}\t2")) + added;
                steps.push(Step {
                    write: [("$STORE".into(), text.as_str().into())].into(),
                    keep_time,
                    ..answered("read\n", rows_of(&text, '\t'))
                });
            }
            let scenario = Scenario {
                store: Some(store.into()),
                log: Some(log.as_str().into()),
                served: true,
                steps,
                ..Scenario::default()
            };
            joined(format!("the {} record changes", keys[0]), scenario)
        })
    };
    stores.map(pack).into()
}
