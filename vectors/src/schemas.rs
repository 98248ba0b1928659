//! The published schemas, which a generated codec can be built from ahead of time.

use std::collections::HashMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/schemas");

/// The `.td` text of the published schema with this name.
pub fn source(name: &str) -> Option<&'static str> {
    static BY_NAME: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| all().collect());
    BY_NAME.get(name).copied()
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
