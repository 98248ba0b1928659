//! Layouts as text for people.

use std::fmt;

use super::{Field, Kind, ListForm, Place, Struct, Types};

impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grouped = self.grouped();
        let others = self.iter().map(|(id, _)| id).filter(|&id| id != self.root);
        let mut separator = "";
        for id in [self.root].into_iter().chain(others) {
            let name = &self[id].name;
            let Some(structure) = self[id].as_struct() else {
                continue;
            };
            let Struct {
                size,
                discriminant,
                group_slots,
                ..
            } = structure;
            match self[id].kind {
                Kind::Record(_) => write!(f, "{separator}record {name}: {size}")?,
                Kind::Enum(_) => write!(f, "{separator}enum {name}: {discriminant}-bit ordinal")?,
                _ => write!(
                    f,
                    "{separator}union {name}: {discriminant}-bit discriminant, {size}"
                )?,
            }
            let in_group = grouped.contains(&id) && self[id].is_compound();
            if in_group {
                write!(f, "; as a group, {group_slots} column(s)")?;
            }
            writeln!(f)?;
            self.write_variants(f, structure, in_group)?;
            separator = "\n";
        }
        Ok(())
    }
}

impl Types {
    fn write_variants(
        &self,
        f: &mut fmt::Formatter<'_>,
        of: &Struct,
        in_group: bool,
    ) -> fmt::Result {
        let fields = || of.variants.iter().flat_map(|it| &it.fields);
        let names = fields().map(|it| it.name.len()).max().unwrap_or(0).min(40);
        let types = fields().map(|it| self[it.ty].name.len()).max().unwrap_or(0);
        let indent = if of.discriminant == 0 { "  " } else { "      " };
        for (ordinal, variant) in of.variants.iter().enumerate() {
            if of.discriminant > 0 {
                writeln!(f, "  {ordinal} = {}", variant.name)?;
            }
            for Field {
                name,
                ty,
                place,
                column,
            } in &variant.fields
            {
                write!(
                    f,
                    "{indent}{name:names$}  {:types$}  {place}",
                    self[*ty].name
                )?;
                if let Kind::List(_, form) = self[self.required(*ty)].kind {
                    write!(f, ", {form}")?;
                }
                match self[*ty].columns {
                    1 if in_group => write!(f, "; column {column}")?,
                    count @ 2.. if in_group => {
                        write!(f, "; columns {column}-{}", column + count - 1)?
                    }
                    _ => {}
                }
                writeln!(f)?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Data {
                presence,
                offset,
                width,
            } => {
                if let Some(bit) = presence {
                    write!(f, "present at bit {bit}, ")?;
                }
                match width {
                    0 => f.write_str("no bits"),
                    1 => write!(f, "bit {offset}"),
                    _ => write!(f, "bits {offset}-{}", offset + width - 1),
                }
            }
            Self::Slot(slot) => write!(f, "slot {slot}"),
            Self::VarColumn(slot) => write!(f, "slots {slot}-{}", slot + 1),
        }
    }
}

impl fmt::Display for ListForm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalars(element) => write!(f, "{element} list"),
            Self::Pointers => f.write_str("pointer list"),
            Self::Structs | Self::Cells(..) => f.write_str("composite list"),
            Self::Delta => f.write_str("delta block"),
            Self::Var => f.write_str("var column"),
            Self::Group => f.write_str("column group"),
        }
    }
}
