//! The members of each sweep in `vectors/cases/jjson/sweep.toml`.

mod dates;
mod header;
mod numbers;
mod rows;
mod table;
mod text;

use wireproof_core::sweep::Sweep;

pub(crate) const ALL: &[Sweep] = &[
    Sweep::new("break-bytes", text::break_bytes),
    Sweep::new("characters", text::characters),
    Sweep::new("special-bytes", text::special_bytes),
    Sweep::new("ill-formed-strings", text::ill_formed),
    Sweep::new("field-sizes", text::field_sizes),
    Sweep::new("unwritable-strings", text::unwritable),
    Sweep::new("integers", numbers::integers),
    Sweep::new("bad-integers", numbers::bad_integers),
    Sweep::new("floats", numbers::floats),
    Sweep::new("bad-floats", numbers::bad_floats),
    Sweep::new("booleans", numbers::booleans),
    Sweep::new("unwritable-numbers", numbers::unwritable),
    Sweep::new("dates", dates::valid),
    Sweep::new("bad-dates", dates::invalid),
    Sweep::new("unwritable-dates", dates::unwritable),
    Sweep::new("names", header::names),
    Sweep::new("bad-names", header::bad_names),
    Sweep::new("repeated-names", header::repeated_names),
    Sweep::new("unwritable-columns", header::unwritable),
    Sweep::new("columns-and-schemas", header::counts),
    Sweep::new("leading-zeros", header::leading_zeros),
    Sweep::new("declared-sizes", header::declared_sizes),
    Sweep::new("row-counts", rows::counts),
    Sweep::new("list-lengths", rows::list_lengths),
    Sweep::new("depths", rows::depths),
    Sweep::new("bad-rows", rows::bad_rows),
    Sweep::new("buffer-edges", rows::buffer_edges),
    Sweep::new("history", rows::history),
];

#[cfg(test)]
mod tests {
    use wireproof_core::Suite;
    use wireproof_core::codec::CodecRules;
    use wireproof_core::fuzz::Probe;
    use wireproof_core::sweep::{Reach, Sweep, plain_cases};

    use crate::judge::Jjson;
    use crate::{JjsonSuite, model};

    /// The members get their outcomes by construction, and the model reads them by the text.
    #[test]
    fn the_model_agrees_with_every_member() {
        let cases = JjsonSuite.cases().unwrap();
        let sweeps = Vec::from_iter(cases.iter().filter(|case| Sweep::of(case).is_some()));
        assert_eq!(sweeps.len(), super::ALL.len());
        for case in sweeps
            .into_iter()
            .flat_map(|it| plain_cases(it, Reach::Usual))
        {
            let codec = case.body.codec().unwrap();
            let Some(input) = codec.input.as_ref().map(|input| input.to_vec()) else {
                continue;
            };
            match (model::document(&input, &mut Probe::default()), codec.json()) {
                (Ok(read), Some(value)) => {
                    assert!(
                        Jjson.same_value(codec, &value, &read.json().unwrap()),
                        "{}",
                        case.why
                    )
                }
                (read, _) => assert_eq!(read.is_err(), codec.reject, "{}", case.why),
            }
        }
    }
}
