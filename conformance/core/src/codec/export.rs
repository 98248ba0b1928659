//! A codec's case as plain files.

use wireproof_vectors::codec::CodecCase;

pub(crate) fn files(case: &CodecCase) -> Vec<(String, Vec<u8>)> {
    let name = |index| match case.family {
        Some(_) => format!("input-{index:04}.bin"),
        None => "input.bin".to_owned(),
    };
    let inputs = case.members().enumerate();
    let inputs = inputs.map(|(index, member)| (name(index), member.input));
    let others = [
        ("schema.td", case.source.clone().map(String::into_bytes)),
        ("value.json", case.value.as_ref().map(|it| it.to_vec())),
        ("output.bin", case.fixed_output().map(|it| it.to_vec())),
    ];
    let others = others.into_iter();
    inputs
        .chain(others.filter_map(|(name, bytes)| Some((name.to_owned(), bytes?))))
        .collect()
}
