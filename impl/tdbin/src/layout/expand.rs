//! Expands aliases and generics into the concrete types that a root reaches.

use std::collections::HashMap;

use super::expansion_budget::ExpansionBudget;
use super::{Field, Kind, Layout, ListForm, Place, Struct, Type, TypeId, Types, Variant};
use crate::error::{Code, Error, Result};
use crate::syntax::{self, Declaration, Definition, FieldSyntax, Location, Name, Schema, TypeName};

/// Generic arguments can double a name's length at each level.
const LONGEST_NAME: usize = 120;

/// Returns the types, not yet placed, and where each was declared or first named.
pub(super) fn expand(
    schema: &Schema,
    root: &str,
    layout: Layout,
) -> Result<(Types, Vec<Location>)> {
    let mut expander = Expander {
        schema,
        types: Vec::new(),
        locations: Vec::new(),
        known: HashMap::new(),
        unfilled: Vec::new(),
        budget: ExpansionBudget::new(schema.bytes),
    };
    let root = expander.resolve(&syntax::parse_type(root)?, Scope::default())?;
    // A queue, so that a long chain of declarations costs no stack.
    while let Some((id, declaration, arguments)) = expander.unfilled.pop() {
        let scope = Scope {
            declaration: Some(declaration),
            arguments: &arguments,
        };
        expander.types[id.index()].kind = expander.define(declaration, scope)?;
    }
    let Expander {
        types, locations, ..
    } = expander;
    let Type { name, .. } = &types[root.index()];
    // [TDBIN-MSG-BARE]
    if types[root.index()].as_struct().is_none() {
        let message = format_args!("`{name}` is neither a record nor a union");
        return Err(Location::ROOT
            .error(Code::NoWireForm, message)
            .under("TDBIN-MSG-BARE"));
    }
    Ok((
        Types {
            types,
            root,
            layout,
        },
        locations,
    ))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Head<'a> {
    BuiltIn(&'a str),
    Declared(usize),
    InnerOption,
}

/// The declaration being expanded, and what its parameters stand for.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    declaration: Option<&'a Declaration>,
    arguments: &'a [TypeId],
}

struct Expander<'a> {
    schema: &'a Schema,
    types: Vec<Type>,
    locations: Vec<Location>,
    known: HashMap<(Head<'static>, Vec<TypeId>), TypeId>,
    unfilled: Vec<(TypeId, &'a Declaration, Vec<TypeId>)>,
    budget: ExpansionBudget,
}

impl Expander<'_> {
    fn resolve(&mut self, ty: &TypeName, scope: Scope<'_>) -> Result<TypeId> {
        self.budget.enter(&ty.name)?;
        let id = self.look_up(ty, scope)?;
        self.budget.leave();
        Ok(id)
    }

    fn look_up(&mut self, ty: &TypeName, scope: Scope<'_>) -> Result<TypeId> {
        let name = &ty.name;
        if let Some(&index) = scope
            .declaration
            .and_then(|it| it.parameters.get(&name.text))
        {
            check_arity(ty, 0)?;
            return Ok(scope.arguments[index]);
        }
        let schema = self.schema;
        let declared = schema.find(&name.text);
        let Some(index) = declared.filter(|&it| !schema.declarations[it].restates_option()) else {
            return self.built_in(ty, scope);
        };
        let declaration = &schema.declarations[index];
        check_arity(ty, declaration.parameters.len())?;
        let arguments = ty.arguments.iter().map(|it| self.resolve(it, scope));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        if let Definition::Alias(target) = &declaration.body {
            // [TDBIN-SCHEMA-ALIAS]
            let scope = Scope {
                declaration: Some(declaration),
                arguments: &arguments,
            };
            return self.resolve(target, scope);
        }
        let fresh = TypeId(self.types.len() as u32);
        // [TDBIN-SCHEMA-MONO] One type for each list of arguments.
        let id = self.intern(
            Head::Declared(index),
            &declaration.name,
            &arguments,
            Kind::Unit,
        )?;
        if id == fresh {
            self.unfilled.push((id, declaration, arguments));
        }
        Ok(id)
    }

    fn built_in(&mut self, ty: &TypeName, scope: Scope<'_>) -> Result<TypeId> {
        let name = &ty.name;
        let (head, kind) = match name.text.as_str() {
            "Unit" => ("Unit", Kind::Unit),
            "Bool" => ("Bool", Kind::Bool),
            "Int" => ("Int", Kind::Int),
            "Float" => ("Float", Kind::Float),
            "DateTime" => ("DateTime", Kind::DateTime),
            "Uuid" => ("Uuid", Kind::Uuid),
            "Decimal" => ("Decimal", Kind::Decimal),
            "String" => ("String", Kind::String),
            "Bytes" => ("Bytes", Kind::Bytes),
            "List" | "Option" => {
                check_arity(ty, 1)?;
                let inner = self.resolve(&ty.arguments[0], scope)?;
                return self.wrap(name, inner);
            }
            // [TDBIN-SCHEMA]
            _ => return Err(no_wire_form(name)),
        };
        check_arity(ty, 0)?;
        self.intern(Head::BuiltIn(head), name, &[], kind)
    }

    /// Makes `List<inner>` or `Option<inner>`, as `name` says.
    fn wrap(&mut self, name: &Name, mut inner: TypeId) -> Result<TypeId> {
        if name.text == "List" {
            let kind = Kind::List(inner, ListForm::Pointers);
            return self.intern(Head::BuiltIn("List"), name, &[inner], kind);
        }
        // [TDBIN-PRIM-OPTION] An option directly inside another is an ordinary union.
        if let Kind::Option(value) = self.types[inner.index()].kind {
            let value = self.as_option_again(value)?;
            let some = variant("Some", true, vec![field("0", value)]);
            let variants = vec![some, variant("None", false, Vec::new())];
            let kind = Kind::Union(Struct {
                is_option: true,
                ..Struct::new(variants)
            });
            inner = self.intern(Head::InnerOption, name, &[value], kind)?;
        }
        self.intern(Head::BuiltIn("Option"), name, &[inner], Kind::Option(inner))
    }

    /// Undoes `wrap`'s change to a union: a variant's field holds an option in the plain way.
    fn as_option_again(&mut self, id: TypeId) -> Result<TypeId> {
        match &self.types[id.index()].kind {
            Kind::Union(union) if union.is_option => {
                let name = Name {
                    text: "Option".to_owned(),
                    location: self.locations[id.index()],
                };
                self.wrap(&name, union.variants[0].fields[0].ty)
            }
            _ => Ok(id),
        }
    }

    fn intern(
        &mut self,
        head: Head<'static>,
        name: &Name,
        arguments: &[TypeId],
        kind: Kind,
    ) -> Result<TypeId> {
        let key = (head, arguments.to_vec());
        if let Some(&id) = self.known.get(&key) {
            return Ok(id);
        }
        self.budget.add_type(name, arguments)?;
        let id = TypeId(self.types.len() as u32);
        let full_name = self.full_name(&name.text, arguments);
        self.types.push(Type {
            name: full_name,
            kind,
            columns: 0,
            pointer_plan: Default::default(),
        });
        self.locations.push(name.location);
        self.known.insert(key, id);
        Ok(id)
    }

    fn full_name(&self, head: &str, arguments: &[TypeId]) -> String {
        let names: Vec<&str> = arguments
            .iter()
            .map(|it| &*self.types[it.index()].name)
            .collect();
        let mut name = match names[..] {
            [] => head.to_owned(),
            _ => format!("{head}<{}>", names.join(", ")),
        };
        if name.len() > LONGEST_NAME {
            name = format!("{}...", &name[..LONGEST_NAME]);
        }
        name
    }

    fn define(&mut self, declaration: &Declaration, scope: Scope<'_>) -> Result<Kind> {
        match &declaration.body {
            Definition::Record(fields) => Ok(Kind::Record(Struct::new(vec![variant(
                "",
                false,
                self.fields(fields, scope)?,
            )]))),
            Definition::Union(declared) => {
                let mut variants = Vec::new();
                for it in declared {
                    self.budget.step(&it.name)?;
                    variants.push(variant(
                        &it.name.text,
                        it.tuple,
                        self.fields(&it.fields, scope)?,
                    ));
                }
                // [TDBIN-UNION-ENUM]
                let bare = variants.iter().all(|it| it.fields.is_empty());
                Ok(if bare { Kind::Enum } else { Kind::Union }(Struct::new(
                    variants,
                )))
            }
            Definition::Alias(_) => unreachable!("an alias is replaced where it is named"),
        }
    }

    fn fields(&mut self, fields: &[FieldSyntax], scope: Scope<'_>) -> Result<Vec<Field>> {
        let resolve = |it: &FieldSyntax| {
            self.budget.copy(&it.name);
            Ok(field(&it.name.text, self.resolve(&it.ty, scope)?))
        };
        fields.iter().map(resolve).collect()
    }
}

fn field(name: &str, ty: TypeId) -> Field {
    Field {
        name: name.to_owned(),
        ty,
        place: Place::Slot(0),
        column: 0,
    }
}

fn variant(name: &str, tuple: bool, fields: Vec<Field>) -> Variant {
    Variant {
        name: name.to_owned(),
        tuple,
        fields,
        ..Variant::default()
    }
}

fn check_arity(ty: &TypeName, wanted: usize) -> Result<()> {
    let (Name { text, location }, given) = (&ty.name, ty.arguments.len());
    if given == wanted {
        return Ok(());
    }
    let message = format_args!("`{text}` takes {wanted} type argument(s), not {given}");
    Err(location.error(Code::WrongArity, message))
}

fn no_wire_form(Name { text, location }: &Name) -> Error {
    let reason = match text.as_str() {
        "Map" | "Any" => "has no wire form",
        _ if text.starts_with(|c: char| c.is_ascii_lowercase()) => {
            "is not declared (letter case counts, and built-in names start with a capital)"
        }
        _ => "is not declared",
    };
    location.error(Code::NoWireForm, format_args!("`{text}` {reason}"))
}
