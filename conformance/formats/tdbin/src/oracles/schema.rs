//! Raw schema text.

use wireproof_tdbin::layout::{Place, Struct, Types};
use wireproof_tdbin::{Codec, Error, Layout, Position, Schema, compat, manifest};

use super::{TIGHT, laws, note_refusal};
use wireproof_core::fuzz::Probe;

/// A struct of no words, whose every field reads as its default.
const EMPTY_ROOT: [u8; 8] = [0xfc, 0xff, 0xff, 0xff, 0, 0, 0, 0];

pub(super) fn check(input: &[u8], probe: &mut Probe) {
    let source = String::from_utf8_lossy(input);
    if let Some(text) = manifest::in_our_syntax(input)
        && let Ok(types) = manifest::parse(text)
    {
        assert_eq!(
            manifest::render(&types),
            text,
            "a manifest is read as another"
        );
    }
    let schema = match Schema::parse(&source) {
        Ok(schema) => schema,
        Err(error) => return refused(&source, &error, probe),
    };
    let Some(root) = schema.names().last() else {
        return;
    };
    probe.useful();
    for layout in [Layout::Rows, Layout::Columns] {
        match Codec::from_schema(&schema, root, layout) {
            Ok(codec) => accepted(&source, root, &codec.with_limits(TIGHT), probe),
            Err(error) => refused(&source, &error, probe),
        }
    }
}

fn refused(source: &str, error: &Error, probe: &mut Probe) {
    note_refusal(error, probe);
    if let Position::Source { line, column } = *error.position() {
        let lines = source.replace("\r\n", "\n");
        let text = lines.split(['\n', '\r']).nth(line as usize - 1);
        let inside = text.is_some_and(|text| column as usize <= text.chars().count() + 1);
        assert!(inside, "the error lies outside the text: {error}");
    }
}

fn accepted(source: &str, root: &str, codec: &Codec, probe: &mut Probe) {
    let (types, text) = (codec.types(), codec.manifest());
    probe.stands_for(text.len());
    probe.rule("TDBIN-SCHEMA");
    probe.rule("TDBIN-REC-ALLOC");
    types
        .iter()
        .filter_map(|(_, ty)| ty.as_struct())
        .for_each(|layout| is_first_fit(types, layout));

    let on_windows = format!(
        "\u{feff}{}",
        source.trim_start_matches('\u{feff}').replace('\n', "\r\n")
    );
    let again = Codec::new(&on_windows, root, types.layout()).map(|it| it.hash());
    assert_eq!(again, Ok(codec.hash()), "line ends changed the schema");

    probe.rule("TDBIN-SCHEMA-CANON");
    assert!(
        !text.contains(char::is_whitespace),
        "the manifest has blank space"
    );
    let frozen = manifest::parse(&text).expect("a manifest can be read back");
    assert_eq!(
        compat::compare(&frozen, types),
        [],
        "a schema differs from its own manifest"
    );

    if let Ok(default) = codec.decode(&EMPTY_ROOT)
        && let Ok(body) = codec.encode(&default)
    {
        probe.rule("TDBIN-REC-SHORT");
        laws::comes_back(codec, &default, &body);
    }
}

/// Allocates each variant again, by trying every offset in turn.
fn is_first_fit(types: &Types, layout: &Struct) {
    let (mut bits, mut slots) = (layout.discriminant, 0);
    for variant in &layout.variants {
        let mut taken = vec![(0, layout.discriminant)];
        let mut claim = |width: u32| {
            let free = |at: &u32| {
                taken
                    .iter()
                    .all(|&(start, end)| at + width <= start || end <= *at)
            };
            let at = (0..)
                .map(|step| step * width)
                .find(free)
                .expect("there is always room");
            taken.push((at, at + width));
            bits = bits.max(at + width);
            at
        };
        let mut next_slot = 0;
        for field in &variant.fields {
            let value = types.required(field.ty);
            let expected = match (types[value].width(), field.place) {
                (Some(width), _) => {
                    let presence = (value != field.ty).then(|| claim(1));
                    Place::Data {
                        presence,
                        offset: if width == 0 { 0 } else { claim(width) },
                        width,
                    }
                }
                (None, Place::VarColumn(_)) => {
                    next_slot += 2;
                    Place::VarColumn(next_slot - 2)
                }
                (None, _) => {
                    next_slot += 1;
                    Place::Slot(next_slot - 1)
                }
            };
            assert_eq!(
                field.place, expected,
                "{} is not where first fit puts it",
                field.name
            );
        }
        slots = slots.max(next_slot);
    }
    let size = (
        u32::from(layout.size.data),
        usize::from(layout.size.pointers),
    );
    assert_eq!(
        size,
        (bits.div_ceil(64), slots),
        "the sections have other sizes"
    );
}
