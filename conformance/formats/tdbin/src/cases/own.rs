//! A user's own types, in place of the published and the generated ones.

use arbitrary::Unstructured;
use wireproof_core::fuzz::{Options, OwnSchema};
use wireproof_tdbin::{Codec, Layout, Schema};
use wireproof_vectors::codec::CodecCase;

use super::subject::Subject;
use super::tree;
use crate::generators::value;
use crate::model::Model;
use crate::tree::OpenForm;

pub(crate) fn own_types(own: &OwnSchema, options: &Options) -> Result<Vec<CodecCase>, String> {
    let source = str::from_utf8(&own.text).map_err(|_| "it is not UTF-8")?;
    let source = source.trim_start_matches('\u{feff}');
    let schema = Schema::parse(source).map_err(|error| error.to_string())?;
    let layout = Layout::from_number(own.layout.into()).ok_or("--layout is 1 or 2")?;
    let named = Vec::from_iter(own.roots.iter().map(String::as_str));
    let choices = [named, schema.roots(), schema.names().collect()];
    let roots = choices.into_iter().find(|roots| !roots.is_empty());
    let own_type = |root: &str| {
        Codec::from_schema(&schema, root, layout).map_err(|error| error.to_string())?;
        let fields = CodecCase {
            source: Some(source.into()),
            root: Some(root.into()),
            layout: Some(own.layout),
            ..CodecCase::default()
        };
        let subject = Subject::of(&fields).expect("the schema has just been laid out");
        match obstacle(&subject, options) {
            Some(why) => Err(format!("`{root}` {why}; name other types with --root")),
            None => Ok(subject.fields),
        }
    };
    let roots = roots.ok_or("it declares no record or union without parameters")?;
    roots.into_iter().map(own_type).collect()
}

/// Why no message of a type can be judged.
fn obstacle(subject: &Subject, options: &Options) -> Option<&'static str> {
    let types = subject.codec.types();
    if subject.open.contains(&OpenForm::Refusable) {
        return Some("is or holds a type that the specification lets a codec refuse");
    }
    if !subject.open.is_empty() && !options.offers("encode") {
        return Some("holds a type whose form the specification leaves open, which needs `encode`");
    }
    let Some(plainest) = value(&mut Unstructured::new(&[]), types) else {
        return Some("requires itself, and so has no values");
    };
    if !subject.open.is_empty() {
        return None;
    }
    let mut model = Model::with_room(Model::AMPLE);
    let read = model.message(types, &tree(subject, &plainest, false).write());
    (read.is_err() || model.open.contains("tdbin-depth-count")).then_some("nests too deeply")
}
