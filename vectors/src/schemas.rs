//! The published schemas, which a generated codec can be built from ahead of time.

use include_dir::{Dir, include_dir};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/schemas");

/// The `.td` text of the published schema with this name.
pub fn source(name: &str) -> Option<&'static str> {
    FILES.get_file(format!("{name}.td"))?.contents_utf8()
}

/// The name and text of every published schema.
pub fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES.files().filter_map(|file| {
        Some((
            file.path().to_str()?.strip_suffix(".td")?,
            file.contents_utf8()?,
        ))
    })
}
