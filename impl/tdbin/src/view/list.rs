//! Lists, in every form.

use std::fmt;

use super::column::{Column, Lane};
use super::{Source, View};
use crate::body::{ListAt, Slots};
use crate::layout::{Kind, ListForm, TypeId};

/// A list inside a verified body.
#[derive(Clone, Copy)]
pub struct ListView<'a> {
    source: Source<'a>,
    item: TypeId,
    len: usize,
    storage: Storage,
}

#[derive(Clone, Copy)]
enum Storage {
    Flat(ListAt, ListForm),
    /// The rows of a column, from `start` on.
    Column {
        slots: Slots,
        start: usize,
    },
}

impl<'a> ListView<'a> {
    /// The list behind the first of `slots`.
    pub(super) fn behind(source: Source<'a>, item: TypeId, form: ListForm, slots: Slots) -> Self {
        let body = source.body;
        match form {
            ListForm::Delta => source
                .column(item, slots)
                .rows(0, source.block(slots).count),
            ListForm::Group | ListForm::Var => {
                let group = body.structure(slots);
                let slots = if form == ListForm::Var {
                    group.slots()
                } else {
                    slots
                };
                source
                    .column(item, slots)
                    .rows(0, body.field(group, 0, 64) as usize)
            }
            _ => {
                let list = body.list(slots);
                Self {
                    source,
                    item,
                    len: list.len,
                    storage: Storage::Flat(list, form),
                }
            }
        }
    }

    /// The list of type `ty` whose lengths and bytes lie behind the first two of `slots`.
    pub(super) fn var_field(source: Source<'a>, ty: TypeId, slots: Slots) -> Self {
        let Kind::List(item, _) = source.types[ty].kind else {
            unreachable!("only lists are columns")
        };
        source
            .column(item, slots)
            .rows(0, source.body.list(slots).len)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The elements in order, each in constant time.
    pub fn iter(&self) -> Items<'a> {
        self.iter_from(0, self.lane_of(0))
    }

    pub(crate) fn item(&self) -> TypeId {
        self.item
    }

    /// The column that holds the elements, and the row of the first.
    pub(crate) fn as_column(&self) -> Option<(Column<'a>, usize)> {
        match self.storage {
            Storage::Column { slots, start } => Some((self.source.column(self.item, slots), start)),
            Storage::Flat(..) => None,
        }
    }

    /// The elements from `index` on, which in a column is at `lane`.
    pub(super) fn iter_from(&self, index: usize, lane: Lane) -> Items<'a> {
        Items {
            list: *self,
            index,
            lane,
        }
    }
}

impl<'a> Column<'a> {
    pub(super) fn rows(self, start: usize, len: usize) -> ListView<'a> {
        let Self { source, ty, slots } = self;
        ListView {
            source,
            item: ty,
            len,
            storage: Storage::Column { slots, start },
        }
    }
}

impl fmt::Debug for ListView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}]", self.source.types[self.item].name, self.len)
    }
}

/// The elements of a [`ListView`].
#[derive(Clone, Debug)]
pub struct Items<'a> {
    list: ListView<'a>,
    index: usize,
    lane: Lane,
}

impl<'a> Iterator for Items<'a> {
    type Item = View<'a>;

    fn next(&mut self) -> Option<View<'a>> {
        let (
            ListView {
                source,
                item,
                len,
                storage,
            },
            index,
        ) = (self.list, self.index);
        if index == len {
            return None;
        }
        self.index += 1;
        Some(match storage {
            Storage::Column { slots, .. } => source.column(item, slots).step(&mut self.lane),
            Storage::Flat(list, ListForm::Pointers) => {
                source.pointee(item, Slots::one(list.start + index))
            }
            Storage::Flat(list, ListForm::Structs) => source.structure(item, list.structure(index)),
            Storage::Flat(list, ListForm::Cells(_, place)) => {
                source.field(item, place, list.structure(index))
            }
            Storage::Flat(list, _) => source.scalar(item, source.body.scalar(list, index)),
        })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.list.len - self.index;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Items<'_> {}
