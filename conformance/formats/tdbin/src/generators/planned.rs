//! Schemas of nothing but the lists that layout 2 has a plan for, which a general schema seldom is.

use arbitrary::Unstructured;

use super::ROOT;
use wireproof_core::fuzz::Choose;

const SCALARS: [&str; 8] = [
    "Bool", "Int", "String", "Float", "Bytes", "Uuid", "Decimal", "DateTime",
];

/// The text of such a schema, whose root is [`ROOT`].
pub fn planned_schema(u: &mut Unstructured<'_>) -> String {
    let mut planned = Planned {
        declarations: Vec::new(),
    };
    let field = |index| match u.below(8) {
        0 => format!(
            "f{index}: List<{}>",
            u.pick(&["Int", "String", "Bytes", "Float", "Int"])
        ),
        1 => format!("f{index}: Option<List<{}>>", planned.compound(u, 0)),
        2 => format!("f{index}: List<Int>"),
        _ => format!("f{index}: List<{}>", planned.compound(u, 0)),
    };
    let fields = Vec::from_iter((0..2).map(field));
    let kept = 1 + u.below(2);
    format!(
        "type {ROOT} {{ {} }}\n{}",
        fields[..kept].join(", "),
        planned.declarations.concat()
    )
}

struct Planned {
    declarations: Vec<String>,
}

impl Planned {
    fn declare(&mut self, keyword: &str, members: &[String]) -> String {
        let name = format!("T{}", self.declarations.len());
        self.declarations
            .push(format!("{keyword} {name} {{ {} }}\n", members.join(", ")));
        name
    }

    fn compound(&mut self, u: &mut Unstructured<'_>, nesting: usize) -> String {
        let (is_union, count) = (u.once_in(3), 1 + u.below(4));
        let member = |index| match index {
            _ if !is_union => format!("f{index}: {}", self.column(u, nesting + 1)),
            _ if index + 1 < count && u.once_in(2) => format!("V{index}"),
            _ => format!("V{index}({})", self.column(u, nesting + 1)),
        };
        let members = Vec::from_iter((0..count).map(member));
        self.declare(if is_union { "union" } else { "type" }, &members)
    }

    fn column(&mut self, u: &mut Unstructured<'_>, nesting: usize) -> String {
        let optional = u.once_in(4);
        let required = match u.below(8) {
            5 => {
                let variants =
                    Vec::from_iter((0..u.pick(&[3, 1, 2, 17])).map(|index| format!("V{index}")));
                self.declare("union", &variants)
            }
            6 if nesting < 3 => format!("List<{}>", self.column(u, nesting + 1)),
            7 if nesting < 3 => self.compound(u, nesting),
            _ => u.pick(&SCALARS).to_owned(),
        };
        if optional && required != "Int" {
            format!("Option<{required}>")
        } else {
            required
        }
    }
}
