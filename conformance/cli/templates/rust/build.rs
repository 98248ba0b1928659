//! Written by `wireproof init`, and needs no edit. It makes a module of each file in published/
//! that your generator wrote, and the macro `published!`, which finds the type that a request names.

use std::error::Error;
use std::{env, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=published");
    let folder = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("published");
    let (mut modules, mut arms) = (String::new(), String::new());
    for line in fs::read_to_string(folder.join("index.txt"))?.lines() {
        let [schema, layout, ref roots @ ..] = line.split(' ').collect::<Vec<_>>()[..] else {
            continue;
        };
        let module = format!("{schema}_{layout}");
        let file = folder.join(format!("{module}.rs"));
        // A generator that refuses a schema leaves no file, or an empty one.
        if fs::metadata(&file).map_or(0, |file| file.len()) == 0 {
            continue;
        }
        modules += &format!("#[allow(warnings)] #[path = {file:?}] mod {module};\n");
        for root in roots {
            arms += &format!(
                "(Some({schema:?}), Some({layout}), Some({root:?})) => $function::<{module}::{root}>(data, request),\n"
            );
        }
    }
    let dispatch = format!(
        r#"{modules}
#[allow(unused_macros)]
macro_rules! published {{
    ($function:ident) => {{
        |data, request| match (request["schema"].as_str(), request["layout"].as_u64(), request["root"].as_str()) {{
            {arms}
            _ => Err(Unsupported("not generated").into()),
        }}
    }};
}}
"#
    );
    let out = Path::new(&env::var("OUT_DIR")?).join("published.rs");
    Ok(fs::write(out, dispatch)?)
}
